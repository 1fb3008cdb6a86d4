//! The interpreter for typed expressions.

use std::borrow::Cow;

use super::expr::{Expr, Op};
use super::ops::Failure;
use super::syntax::Test;
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub facts: &'a [Value],
    pub columns: &'a [Cow<'a, Value>],
}

impl<'a> Scope<'a> {
    pub fn of_facts(facts: &'a [Value]) -> Self {
        Self { facts, columns: &[] }
    }

    #[inline]
    pub fn eval(self, expr: &'a Expr) -> Result<Cow<'a, Value>, Failure> {
        match &expr.op {
            Op::Literal(value) => Ok(Cow::Borrowed(value)),
            Op::Fact(path) => Ok(path.get(self.facts)),
            Op::Column(index) => Ok(Cow::Borrowed(&*self.columns[*index])),
            _ => self.compute(expr),
        }
    }

    fn compute(self, expr: &'a Expr) -> Result<Cow<'a, Value>, Failure> {
        Ok(Cow::Owned(match &expr.op {
            Op::Literal(_) | Op::Fact(_) | Op::Column(_) => return self.eval(expr),
            Op::If(condition, then, otherwise) => {
                return self.eval(if self.is_true(condition)? { then } else { otherwise });
            }
            Op::List(items) => {
                Value::List(items.iter().map(|item| self.eval(item).map(Cow::into_owned)).collect::<Result<_, _>>()?)
            }
            Op::Call(function, arguments) => match &arguments[..] {
                [a, b] => (function.apply)(&[&*self.eval(a)?, &*self.eval(b)?])?,
                _ => {
                    let values = arguments.iter().map(|argument| self.eval(argument)).collect::<Result<Vec<_>, _>>()?;
                    (function.apply)(&values.iter().map(|value| &**value).collect::<Vec<_>>())?
                }
            },
            Op::And(left, right) => (self.is_true(left)? && self.is_true(right)?).into(),
            Op::Or(left, right) => (self.is_true(left)? || self.is_true(right)?).into(),
            Op::IsNull(value) => self.eval(value)?.is_null().into(),
            Op::Passes(value, tests) => self.passes(&*self.eval(value)?, tests)?.into(),
            Op::Count(list) => Value::Number(items(&*self.eval(list)?)?.len().into()),
            Op::Holds(list, value) => items(&*self.eval(list)?)?.contains(&*self.eval(value)?).into(),
        }))
    }

    fn is_true(self, expr: &'a Expr) -> Result<bool, Failure> {
        Ok(*self.eval(expr)? == Value::Boolean(true))
    }

    fn passes(self, value: &Value, tests: &'a [Test<Expr>]) -> Result<bool, Failure> {
        'tests: for test in tests {
            for (comparison, end) in test.ends() {
                if comparison.holds(value, &*self.eval(end)?) != Some(true) {
                    continue 'tests;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}

fn items(list: &Value) -> Result<&[Value], Failure> {
    if let Value::List(items) = list { Ok(items) } else { Err(Failure::Mistyped) }
}
