//! Gives each expression a type, and refuses what could be null where null has no meaning.

use super::expr::{Expr, Op, Type};
use super::path::Path;
use super::syntax::{Ast, Comparison, Name, Syntax, Test};
use super::{Problem, functions, scan};
use crate::diagnostic::Code;
use crate::domain::Set;
use crate::shape::Object;
use crate::value::Value;
use crate::{number, text};

type Checked<T = Expr> = Result<T, Problem>;

/// A column, as the outputs of its table see it.
pub struct Named<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub nullable: bool,
    pub set: &'a Set,
}

pub struct Checker<'a> {
    text: &'a str,
    facts: &'a Object,
    columns: &'a [Named<'a>],
    /// Facts and columns that the enclosing conditions have shown not to be null.
    present: Vec<Op>,
}

/// Checks the parse of `text`. A column hides a fact of the same name.
pub fn expression(text: &str, ast: &Ast, facts: &Object, columns: &[Named<'_>]) -> Checked {
    Checker { text, facts, columns, present: Vec::new() }.check(ast)
}

impl Checker<'_> {
    fn source(&self, ast: &Ast) -> String {
        text::clip(&self.text[ast.at.clone()]).into_owned()
    }

    fn check(&mut self, ast: &Ast) -> Checked {
        match &ast.syntax {
            Syntax::Literal(value) => Ok(Expr::new(Type::of_literal(value), Op::Literal(value.clone()))),
            Syntax::Path(names) => self.path(names),
            Syntax::List(items) => self.list(items),
            Syntax::Call(name, arguments) => self.call(ast, name, arguments),
            Syntax::And(left, right) => self.connective(left, right, true, Op::And),
            Syntax::Or(left, right) => self.connective(left, right, false, Op::Or),
            Syntax::If(condition, then, otherwise) => self.conditional(condition, then, otherwise),
            Syntax::Passes(value, tests) => self.passes(value, tests),
        }
    }

    fn path(&self, names: &[Name]) -> Checked {
        let written = names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".");
        if let Some(index) = self.columns.iter().position(|column| column.name == written) {
            let (column, op) = (&self.columns[index], Op::Column(index));
            return Ok(Expr { ty: column.ty.clone(), nullable: column.nullable && !self.present.contains(&op), op });
        }
        let path = Path::resolve(self.facts, names).map_err(|mut problem| {
            if let Some(column) = text::nearest(&written, self.columns.iter().map(|column| column.name)) {
                problem.help = format!("did you mean the column `{column}`?");
            }
            problem
        })?;
        let is_present =
            |prefix| self.present.iter().any(|known| matches!(known, Op::Fact(known) if known.starts_with(prefix)));
        let nullable = path.nullable_prefix().is_some_and(|prefix| !is_present(prefix));
        Ok(Expr { ty: path.ty.clone(), nullable, op: Op::Fact(path) })
    }

    /// Checks an expression that must not be null.
    fn definite(&mut self, ast: &Ast) -> Checked {
        let expr = self.check(ast)?;
        if expr.nullable { Err(self.may_be_null(ast)) } else { Ok(expr) }
    }

    fn may_be_null(&self, ast: &Ast) -> Problem {
        let source = self.source(ast);
        let help = format!("guard it: `if {source} = null then ... else ...`");
        Problem::new(Code::TypeMismatch, &ast.at, format!("`{source}` may be null here"), help)
    }

    fn mismatch(&self, ast: &Ast, found: &Type, expected: impl std::fmt::Display) -> Problem {
        let message = format!("expected {expected}, but `{}` is {found}", self.source(ast));
        Problem::new(
            Code::TypeMismatch,
            &ast.at,
            message,
            "change the expression, or the declared type of what it reads",
        )
    }

    fn condition(&mut self, ast: &Ast) -> Checked {
        let expr = self.definite(ast)?;
        if expr.ty == Type::Boolean { Ok(expr) } else { Err(self.mismatch(ast, &expr.ty, Type::Boolean)) }
    }

    fn assuming(&mut self, condition: &Expr, is: bool, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let before = self.present.len();
        note_present(condition, is, &mut self.present);
        let checked = check(self);
        self.present.truncate(before);
        checked
    }

    fn connective(
        &mut self,
        left: &Ast,
        right: &Ast,
        goes_on_if: bool,
        join: fn(Box<Expr>, Box<Expr>) -> Op,
    ) -> Checked {
        let left = self.condition(left)?;
        let right = self.assuming(&left, goes_on_if, |checker| checker.condition(right))?;
        Ok(Expr::new(Type::Boolean, join(left.into(), right.into())))
    }

    fn conditional(&mut self, condition: &Ast, then_ast: &Ast, otherwise_ast: &Ast) -> Checked {
        let condition = self.condition(condition)?;
        let then = self.assuming(&condition, true, |checker| checker.scalar(then_ast))?;
        let otherwise = self.assuming(&condition, false, |checker| checker.scalar(otherwise_ast))?;
        let ty = then.ty.unify(&otherwise.ty).ok_or_else(|| self.mismatch(otherwise_ast, &otherwise.ty, &then.ty))?;
        if ty == Type::Null {
            return Err(self.mismatch(otherwise_ast, &ty, "a value in one branch at least"));
        }
        Ok(Expr {
            ty,
            nullable: then.nullable || otherwise.nullable,
            op: Op::If(condition.into(), then.into(), otherwise.into()),
        })
    }

    fn scalar(&mut self, ast: &Ast) -> Checked {
        let expr = self.check(ast)?;
        if expr.ty.is_scalar() { Ok(expr) } else { Err(self.mismatch(ast, &expr.ty, "a single value")) }
    }

    fn list(&mut self, asts: &[Ast]) -> Checked {
        let (mut ty, mut items) = (Type::Null, Vec::new());
        for ast in asts {
            let item = self.scalar(ast)?;
            if item.nullable {
                return Err(self.may_be_null(ast));
            }
            ty = ty.unify(&item.ty).ok_or_else(|| self.mismatch(ast, &item.ty, &ty))?;
            items.push(item);
        }
        Ok(Expr::new(Type::List(ty.into()), Op::List(items)))
    }

    fn passes(&mut self, ast: &Ast, tests: &[Test<Ast>]) -> Checked {
        if let [Test::Compare(comparison, end)] = tests {
            let checked_for_null = [(ast, end), (end, ast)].into_iter().find(|(_, other)| other.is_null());
            if let Some((value, _)) = checked_for_null.filter(|_| !comparison.is_ordering()) {
                return self.null_test(value, *comparison == Comparison::Equal);
            }
            let is_in = *comparison == Comparison::Equal && self.text[ast.at.end..end.at.start].contains("in");
            if is_in && matches!(&end.syntax, Syntax::Path(names) if matches!(self.path(names)?.ty, Type::List(_))) {
                return self.holds(end, ast);
            }
        }
        let value = self.scalar(ast)?;
        let mut check_end = |comparison: Comparison, end: &Ast| {
            let checked = self.scalar(end)?;
            let ty = value.ty.unify(&checked.ty).filter(|_| value.ty != Type::Null);
            let ty = ty.ok_or_else(|| self.mismatch(end, &checked.ty, &value.ty))?;
            match comparison.is_ordering() {
                true if value.nullable => Err(self.may_be_null(ast)),
                true if checked.nullable => Err(self.may_be_null(end)),
                true if ty == Type::Boolean => Err(self.mismatch(ast, &ty, "something that has an order")),
                true => Ok(checked),
                false => {
                    self.spelling(&value, &checked, end).and(self.spelling(&checked, &value, ast)).map(|()| checked)
                }
            }
        };
        let tests = tests.iter().map(|test| test.try_map(&mut check_end)).collect::<Checked<_>>()?;
        Ok(Expr::new(Type::Boolean, Op::Passes(value.into(), tests)))
    }

    fn null_test(&mut self, ast: &Ast, is_null: bool) -> Checked {
        let value = self.check(ast)?;
        if value.ty == Type::Null || matches!(value.op, Op::List(_)) {
            return Err(self.mismatch(ast, &value.ty, "a fact to compare with null"));
        }
        let test = Expr::new(Type::Boolean, Op::IsNull(value.into()));
        let not = functions::overloads("not").next().filter(|_| !is_null);
        Ok(match not {
            Some(not) => Expr::new(Type::Boolean, Op::Call(not, vec![test])),
            None => test,
        })
    }

    fn holds(&mut self, list_ast: &Ast, value_ast: &Ast) -> Checked {
        let (list, value) = (self.definite(list_ast)?, self.scalar(value_ast)?);
        match &list.ty {
            Type::List(item) if !matches!(**item, Type::Other | Type::Null) => {
                item.unify(&value.ty).ok_or_else(|| self.mismatch(value_ast, &value.ty, item))?;
                self.spelling(&list, &value, value_ast)?;
                Ok(Expr::new(Type::Boolean, Op::Holds(list.into(), value.into())))
            }
            other => Err(self.mismatch(list_ast, other, "a list of values")),
        }
    }

    /// Refuses a word that the closed set on the other side of a comparison does not have.
    fn spelling(&self, closed: &Expr, word: &Expr, ast: &Ast) -> Checked<()> {
        let set = match &closed.op {
            Op::Fact(path) if !closed.is_open_string() => path.set(),
            Op::Column(index) => Some(self.columns[*index].set),
            _ => None,
        };
        match (set, word.as_literal()) {
            (Some(Set::Listed(values)), Some(word @ Value::String(_))) if !values.contains(word) => {
                Err(unknown_value(word, values, ast))
            }
            _ => Ok(()),
        }
    }

    fn call(&mut self, ast: &Ast, name: &Name, asts: &[Ast]) -> Checked {
        let literal = match asts {
            [Ast { syntax: Syntax::Literal(Value::String(text)), at, .. }] => Some((text, at)),
            _ => None,
        };
        match (name.text.as_str(), asts, literal) {
            ("date", _, Some((text, at))) => {
                return Ok(Expr::new(Type::Date, Op::Literal(scan::date_literal(text, at)?)));
            }
            ("duration", _, Some((text, at))) => return duration(text, at),
            ("list contains", [list, value], _) => return self.holds(list, value),
            ("count", [list_ast], _) => {
                let list = self.definite(list_ast)?;
                return match list.ty {
                    Type::List(_) => Ok(Expr::new(Type::Number, Op::Count(list.into()))),
                    _ => Err(self.mismatch(list_ast, &list.ty, "a list")),
                };
            }
            (other, ..) if other.starts_with(char::is_alphabetic) && !functions::names().contains(&other) => {
                let help = text::nearest(other, functions::names()).map_or_else(
                    || format!("the functions are {}", functions::names().join(", ")),
                    |near| format!("did you mean `{near}`?"),
                );
                return Err(Problem::new(
                    Code::Unsupported,
                    &name.at,
                    format!("Spine's FEEL has no function `{other}`"),
                    help,
                ));
            }
            _ => {}
        }
        let mut arguments = match asts {
            [_, _, ..] if functions::gathers_arguments(&name.text) => vec![self.list(asts)?],
            _ => asts.iter().map(|ast| self.definite(ast)).collect::<Checked<_>>()?,
        };
        if name.text == "date" && matches!(&arguments[..], [Expr { ty: Type::Date, .. }]) {
            return Ok(arguments.remove(0));
        }
        let fitting = |loosely| {
            functions::overloads(&name.text).find(|function| {
                let pairs = || function.parameters.iter().zip(&arguments);
                function.parameters.len() == arguments.len()
                    && pairs().all(|(parameter, argument)| parameter.accepts(&argument.ty, loosely))
            })
        };
        let function =
            fitting(false).or_else(|| fitting(true)).ok_or_else(|| no_overload(ast, &name.text, &arguments))?;
        Ok(Expr::new(function.result.clone(), Op::Call(function, arguments)))
    }
}

/// Notes what cannot be null, given that `condition` came out as `is`.
fn note_present(condition: &Expr, is: bool, present: &mut Vec<Op>) {
    let is_definite =
        |test: &Test<Expr>| test.ends().all(|(comparison, end)| comparison != Comparison::NotEqual && !end.nullable);
    match (&condition.op, is) {
        (Op::IsNull(value), false) => present.push(value.op.clone()),
        (Op::Passes(value, tests), true) if tests.iter().all(is_definite) => present.push(value.op.clone()),
        (Op::Call(function, arguments), _) if function.rust == "not" => note_present(&arguments[0], !is, present),
        (Op::And(left, right), true) | (Op::Or(left, right), false) => {
            note_present(left, is, present);
            note_present(right, is, present);
        }
        _ => {}
    }
}

pub(super) fn unknown_value(word: &Value, values: &[Value], ast: &Ast) -> Problem {
    let help = text::suggest(word.as_str().unwrap_or_default(), values.iter().filter_map(Value::as_str));
    Problem::new(Code::UnknownValue, &ast.at, format!("{word} is not one of the values"), help)
}

fn no_overload(ast: &Ast, name: &str, arguments: &[Expr]) -> Problem {
    let given: Vec<String> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
    let help = match (name, arguments) {
        ("+" | "-", [Expr { ty: Type::Date, .. }, Expr { ty: Type::Number, .. }]) => {
            "give the number a unit: `n * duration(\"P1D\")` or `n * duration(\"P1M\")`".to_owned()
        }
        ("duration", _) => "it takes one literal, such as \"P30D\"; multiply that by a number".to_owned(),
        ("count", _) => "it takes one list".to_owned(),
        ("list contains", _) => "it takes a list and a value".to_owned(),
        _ => {
            let takes = |function: &functions::Function| {
                function.parameters.iter().map(|one| one.ty().to_string()).collect::<Vec<_>>().join(" and ")
            };
            format!("it takes {}", functions::overloads(name).take(3).map(takes).collect::<Vec<_>>().join("; or "))
        }
    };
    let given = if given.is_empty() { "nothing".to_owned() } else { given.join(" and ") };
    Problem::new(Code::TypeMismatch, &ast.at, format!("`{name}` cannot be applied to {given}"), help)
}

/// An ISO 8601 duration of years and months, or of weeks and days.
fn duration(text: &str, at: &std::ops::Range<usize>) -> Checked {
    let count = |units: [(char, i64); 2]| {
        let mut rest = text.strip_prefix('-').unwrap_or(text).strip_prefix('P').filter(|rest| !rest.is_empty())?;
        let mut total = 0;
        for (unit, size) in units {
            if let Some((digits, after)) = rest.split_once(unit).filter(|(digits, _)| number::is_digits(digits)) {
                (total, rest) = (total + i64::from(digits.parse::<u32>().ok()?) * size, after);
            }
        }
        rest.is_empty().then_some(Op::Literal(if text.starts_with('-') { -total } else { total }.into()))
    };
    let months = count([('Y', 12), ('M', 1)]).map(|op| Expr::new(Type::Months, op));
    months.or_else(|| count([('W', 7), ('D', 1)]).map(|op| Expr::new(Type::Days, op))).ok_or_else(|| {
        let help =
            "write years and months (\"P1Y6M\") or weeks and days (\"P90D\"); add the two kinds one after the other";
        Problem::new(
            Code::InvalidValue,
            at,
            format!("\"{}\" is not a duration that a date can take", text::clip(text)),
            help,
        )
    })
}
