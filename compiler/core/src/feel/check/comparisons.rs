//! Comparisons, `in` and `between`.

use super::{Checked, Checker, converted};
use crate::diagnostic::Code;
use crate::domain::Set;
use crate::feel::Problem;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::feel::syntax::{Ast, Comparison, Test};
use crate::text;
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn passes(&mut self, ast: &Ast, tests: &[Test<Ast>]) -> Checked {
        if let [Test::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), end)] = tests
            && let Some((value, _)) = [(ast, end), (end, ast)].into_iter().find(|(_, other)| other.is_null())
        {
            return self.null_test(value, *comparison == Comparison::Equal);
        }
        let value = self.check(ast)?;
        let checked = tests.iter().map(|test| test.try_map(|_, end| self.check(end))).collect::<Checked<Vec<_>>>()?;
        if let ([Test::Compare(Comparison::Equal, end)], [Test::Compare(_, list)]) = (tests, &checked[..])
            && self.text.get(ast.at.end..end.at.start).is_none_or(|sign| sign.trim() != "=")
        {
            if list.ty.item().is_some_and(|item| item.join(&value.ty).is_some()) {
                return self.holds(self.made_definite(list.clone(), end)?, end, value, ast);
            }
            if let Some(within) = self.within(&value, list) {
                return within;
            }
        }

        let mut ty = value.ty.clone();
        for ((comparison, end), (_, end_ast)) in
            checked.iter().flat_map(Test::ends).zip(tests.iter().flat_map(Test::ends))
        {
            ty = ty
                .unify(&end.ty)
                .filter(|_| value.ty != Type::Null)
                .ok_or_else(|| self.mismatch(end_ast, &end.ty, &value.ty))?;
            match comparison.is_ordering() {
                true if ty == Type::Boolean || !ty.is_scalar() => {
                    return Err(self.mismatch(ast, &ty, "something that has an order"));
                }
                true if end.ty == Type::Null || (end.nullable && !matches!(tests, [Test::Compare(..)])) => {
                    return Err(self.may_be_null(end_ast));
                }
                true => {}
                false => self.spelling(&value, end, end_ast).and(self.spelling(end, &value, ast))?,
            }
        }
        let value = converted(value, &ty);
        let tests = checked
            .iter()
            .map(|test| test.try_map(|_, end| Ok(converted(end.clone(), &ty))))
            .collect::<Checked<Vec<_>>>()?;
        let passes = |value: Expr, tests| Ok(Expr::new(Type::Boolean, Op::Passes(value.into(), tests)));
        let orderings = || tests.iter().flat_map(Test::ends).map(|(comparison, _)| comparison.is_ordering());
        // An ordering with null is null.
        match &tests[..] {
            [Test::Compare(comparison, end)] if comparison.is_ordering() => self
                .unless_null(vec![value, end.clone()], |mut operands| {
                    passes(operands.remove(0), vec![Test::Compare(*comparison, operands.remove(0))])
                }),
            _ if orderings().all(|is_ordering| is_ordering) => {
                self.unless_null(vec![value], |mut operands| passes(operands.remove(0), tests.clone()))
            }
            _ if orderings().any(|is_ordering| is_ordering) => passes(self.made_definite(value, ast)?, tests),
            _ => passes(value, tests),
        }
    }

    fn null_test(&mut self, ast: &Ast, is_null: bool) -> Checked {
        let value = self.check(ast)?;
        if value.ty == Type::Null {
            return Ok(Expr::literal(is_null.into()));
        }
        let test = Expr::new(Type::Boolean, Op::IsNull(value.into()));
        Ok(if is_null { test } else { Expr::new(Type::Boolean, Op::Call(Operation::Not.function(), vec![test])) })
    }

    pub(super) fn holds(&self, list: Expr, list_ast: &Ast, value: Expr, value_ast: &Ast) -> Checked {
        let item = list
            .ty
            .item()
            .filter(|item| **item != Type::Other)
            .ok_or_else(|| self.mismatch(list_ast, &list.ty, "a list of values"))?;
        let value = converted(value, item);
        item.join(&value.ty).ok_or_else(|| self.mismatch(value_ast, &value.ty, item))?;
        self.spelling(&list, &value, value_ast)?;
        Ok(Expr::new(Type::Boolean, Op::Holds(list.into(), value.into())))
    }

    /// Refuses a word that the closed set on the other side of a comparison does not have.
    fn spelling(&self, closed: &Expr, word: &Expr, ast: &Ast) -> Checked<()> {
        let set = match &closed.op {
            Op::Fact(path) if !closed.is_open_string() => path.set(),
            Op::Column(index) => Some(self.context.columns[*index].set),
            _ => None,
        };
        match (set, word.as_literal()) {
            (Some(Set::Listed(values)), Some(word @ Value::String(_))) if !values.contains(word) => {
                Err(unknown_value(word, values, ast))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn unknown_value(word: &Value, values: &[Value], ast: &Ast) -> Problem {
    let help = text::suggest(word.as_str().unwrap_or_default(), values.iter().filter_map(Value::as_str));
    Problem::new(Code::UnknownValue, &ast.at, format!("{word} is not one of the values"), help)
}
