//! Gives each expression a type, and refuses what could be null where null has no meaning.

mod calls;
mod comparisons;
mod structures;

pub(crate) use calls::{converted, temporal_literal};
pub(super) use comparisons::unknown_value;

use super::Problem;
use super::expr::{Expr, Op, Type};
use super::functions::{self, Operation};
use super::path::Path;
use super::syntax::{Ast, Comparison, Name, Syntax, Test};
use crate::diagnostic::Code;
use crate::domain::Set;
use crate::language::Language;
use crate::shape::Object;
use crate::value::Value;
use crate::{limits, text};

type Checked<T = Expr> = Result<T, Problem>;

/// A column, as the outputs and cells of its table see it.
pub struct Named<'a> {
    pub name: &'a str,
    /// Its value: the column itself, or else its expression again.
    pub expr: Expr,
    pub set: &'a Set,
}

/// What an expression can read. A column hides a fact of the same name.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub facts: &'a Object,
    pub columns: &'a [Named<'a>],
    /// Whether a null where none may be is an error at run time, rather than at load.
    pub null_fails: bool,
    /// The table's outputs. It cannot read them, and an error says so.
    pub outputs: &'a [String],
    pub language: Language,
}

impl<'a> Context<'a> {
    pub fn of_facts(facts: &'a Object, language: Language) -> Self {
        Self { facts, columns: &[], null_fails: false, outputs: &[], language }
    }
}

struct Checker<'a> {
    text: &'a str,
    context: Context<'a>,
    /// By number, from the outermost.
    locals: Vec<Local>,
    /// What the enclosing conditions have shown not to be null.
    present: Vec<Op>,
}

struct Local {
    name: String,
    ty: Type,
    /// Whether its fields are in scope too, as an item's are in a filter.
    is_open: bool,
}

/// Checks the parse of `text`.
pub fn expression(text: &str, ast: &Ast, context: Context<'_>) -> Checked {
    Checker { text, context, locals: Vec::new(), present: Vec::new() }.check(ast)
}

impl Checker<'_> {
    fn source(&self, ast: &Ast) -> String {
        text::clip(&self.text[ast.at.clone()]).into_owned()
    }

    fn check(&mut self, ast: &Ast) -> Checked {
        let expr = match &ast.syntax {
            Syntax::Literal(value) => Expr::literal(value.clone()),
            Syntax::Path(names) => self.path(names)?,
            Syntax::Field(of, name) => self.field_of(of, name)?,
            Syntax::List(items) => self.list(items)?,
            Syntax::Context(entries) => self.context(entries, None)?,
            Syntax::Filter(list, condition) => self.filter(list, condition)?,
            Syntax::Each(each, name, list, body) => self.each(*each, name, list, body)?,
            Syntax::Call(name, arguments) => self.call(ast, name, arguments)?,
            Syntax::Function(..) => {
                let message = "Spine's FEEL does not have functions of your own, except as the order of `sort`";
                return Err(Problem::new(Code::Unsupported, &ast.at, message, "write its body where it is called"));
            }
            Syntax::And(left, right) => self.connective(left, right, true, Op::And)?,
            Syntax::Or(left, right) => self.connective(left, right, false, Op::Or)?,
            Syntax::If(condition, then, otherwise) => self.conditional(condition, then, otherwise)?,
            Syntax::Passes(value, tests) => self.passes(value, tests)?,
        };
        if expr.ty.size() > 2 * limits::SUBSCHEMAS {
            return Err(Problem::new(
                Code::Limit,
                &ast.at,
                "this value has too many fields, counting those inside others",
                "compute less in one expression",
            ));
        }
        Ok(expr)
    }

    fn path(&self, names: &[Name]) -> Checked {
        let written = names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".");
        let column = |name: &str| {
            self.context.columns.iter().find(|column| column.name == name).map(|column| column.expr.clone())
        };
        // A column `order` of the fact `order.total` leaves the rest of that fact in scope.
        let parent = || column(&names[0].text).filter(|_| self.context.facts.position(&names[0].text).is_none());
        // `?` is read as the name of its column, which nothing can then hide.
        let subject = column(&names[0].text).filter(|_| self.text.get(names[0].at.clone()) == Some("?"));
        let (start, read) = match (subject.or_else(|| self.local(&names[0].text)), column(&written)) {
            (Some(local), _) => (local, 1),
            (_, Some(column)) => (column, names.len()),
            _ => parent().map_or_else(|| self.fact(names, &written), |column| Ok((column, 1)))?,
        };
        names[read..].iter().try_fold(self.narrowed(start), |of, name| self.field(of, name))
    }

    fn local(&self, name: &str) -> Option<Expr> {
        self.locals.iter().enumerate().rev().find_map(|(number, local)| {
            let whole = Expr::of(&local.ty, Op::Local(number));
            match whole.ty.field(name).filter(|_| local.is_open) {
                Some(field) => Some(Expr::of(&field.or_null(whole.nullable), Op::Field(whole.into(), name.into()))),
                None => (local.name == name).then_some(whole),
            }
        })
    }

    /// The fact, and how many of the names lead to it. Any more are properties, such as `.year`.
    fn fact(&self, names: &[Name], written: &str) -> Checked<(Expr, usize)> {
        let root = &names[0];
        let is_named = |output: &&String| text::fold(output) == text::fold(&root.text) || **output == written;
        if self.context.facts.position(&root.text).is_none()
            && let Some(output) = self.context.outputs.iter().find(is_named)
        {
            let message = format!("`{output}` is an output, and a table cannot read its own outputs");
            let help = "compute it in an input column, which outputs can read; a fact of that name needs a column too";
            return Err(Problem::new(Code::UnknownName, &root.at, message, help));
        }
        let resolve = |count: usize| Path::resolve(self.context.facts, &names[..count]).map(|path| (path, count));
        let with_property = |problem| match names.split_last() {
            Some((last, [_, ..])) if functions::is_property(&last.text) => {
                resolve(names.len() - 1).ok().filter(|(path, _)| path.ty.is_scalar()).ok_or(problem)
            }
            _ => Err(problem),
        };
        let (path, read) = resolve(names.len()).or_else(with_property).map_err(|mut problem| {
            if let Some(column) = text::nearest(written, self.context.columns.iter().map(|column| column.name)) {
                problem.help = format!("did you mean the column `{column}`?");
            }
            problem
        })?;
        Ok((Expr::of_path(path), read))
    }

    /// Makes use of what the enclosing conditions have shown.
    fn narrowed(&self, expr: Expr) -> Expr {
        let is_present = |known: &Op| match (known, expr.as_path().and_then(Path::nullable_prefix)) {
            (Op::Fact(known), Some(prefix)) => known.starts_with(prefix),
            _ => *known == expr.op,
        };
        match expr.op {
            _ if !expr.nullable || !self.present.iter().any(is_present) => expr,
            Op::Fact(_) | Op::Column(_) => Expr { nullable: false, ..expr },
            _ => expr.required(),
        }
    }

    /// Checks an expression that must not be null.
    fn definite(&mut self, ast: &Ast) -> Checked {
        let expr = self.check(ast)?;
        self.made_definite(expr, ast)
    }

    fn made_definite(&self, expr: Expr, ast: &Ast) -> Checked {
        if expr.nullable && !self.context.null_fails { Err(self.may_be_null(ast)) } else { Ok(expr.required()) }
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

    /// A boolean, which may be null.
    fn condition(&mut self, ast: &Ast) -> Checked {
        let expr = self.check(ast)?;
        if matches!(expr.ty, Type::Boolean | Type::Null) {
            Ok(Expr { ty: Type::Boolean, ..expr })
        } else {
            Err(self.mismatch(ast, &expr.ty, Type::Boolean))
        }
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
        Ok(Expr { ty: Type::Boolean, nullable: left.nullable || right.nullable, op: join(left.into(), right.into()) })
    }

    fn conditional(&mut self, condition: &Ast, then_ast: &Ast, otherwise_ast: &Ast) -> Checked {
        let condition = self.condition(condition)?;
        let then = self.assuming(&condition, true, |checker| checker.check(then_ast))?;
        let otherwise = self.assuming(&condition, false, |checker| checker.check(otherwise_ast))?;
        let ty = then.ty.unify(&otherwise.ty).ok_or_else(|| self.mismatch(otherwise_ast, &otherwise.ty, &then.ty))?;
        if ty == Type::Null {
            return Err(self.mismatch(otherwise_ast, &ty, "a value in one branch at least"));
        }
        let (then, otherwise) = (converted(then, &ty), converted(otherwise, &ty));
        Ok(Expr {
            ty,
            nullable: then.nullable || otherwise.nullable,
            op: Op::If(condition.into(), then.into(), otherwise.into()),
        })
    }

    /// Applies `apply` unless an operand is null, in which case the result is null.
    fn unless_null(&self, operands: Vec<Expr>, apply: impl FnOnce(Vec<Expr>) -> Checked) -> Checked {
        let mut bound = Vec::new();
        let bind = |operand: Expr| {
            if !operand.nullable {
                return operand;
            }
            let local = Expr { ty: operand.ty.clone(), nullable: true, op: Op::Local(self.locals.len() + bound.len()) };
            bound.push((operand, local.clone()));
            local.required()
        };
        let applied = apply(operands.into_iter().map(bind).collect())?;
        Ok(bound.into_iter().enumerate().rfold(applied, |inner, (at, (operand, local))| {
            let ty = inner.ty.clone();
            let guarded = Op::If(
                Expr::new(Type::Boolean, Op::IsNull(local.into())).into(),
                Expr::literal(Value::Null).into(),
                inner.into(),
            );
            Expr::with_local(self.locals.len() + at, operand, Expr { ty, nullable: true, op: guarded })
        }))
    }
}

/// Notes what cannot be null, given that `condition` did not come out as the opposite of `is`.
fn note_present(condition: &Expr, is: bool, present: &mut Vec<Op>) {
    let is_definite =
        |test: &Test<Expr>| test.ends().all(|(comparison, end)| comparison != Comparison::NotEqual && !end.nullable);
    match (&condition.op, is) {
        (Op::IsNull(value), false) => present.push(value.op.clone()),
        (Op::Passes(value, tests), true) if tests.iter().all(is_definite) => present.push(value.op.clone()),
        (Op::Call(function, arguments), _) if function.operation == Operation::Not => {
            note_present(&arguments[0], !is, present)
        }
        (Op::And(left, right), true) | (Op::Or(left, right), false) => {
            note_present(left, is, present);
            note_present(right, is, present);
        }
        _ => {}
    }
}
