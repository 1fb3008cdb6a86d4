//! A plan made ready for a loaded policy to run many times: closures over slots, with numbers as scaled integers.
//!
//! Invariant: it gives the value or the failure that [`Scope::run`] does, for the same steps. A part that has
//! no quicker form here is handed to that interpreter.

mod lists;
mod place;
mod scalars;

use std::borrow::Cow;
use std::fmt;

use place::Place;
use scalars::Scalar;

use super::eval::Scope;
use super::expr::{Expr, Op, Type};
use super::functions::{Function, ListOperation, Operation};
use super::ops::Failure;
use super::pattern;
use super::plan::Mark;
use crate::Date;
use crate::budget::{Budget, Slots};
use crate::language::{Language, Meaning};
use crate::scaled::Number;
use crate::value::Value;

type Run<T> = Box<dyn Fn(&Scope<'_>) -> Result<T, Failure> + Send + Sync>;

/// Code for a value of any type. Its scope must have a budget.
pub struct Prepared(Form);

#[repr(u8)] // A plain tag is quicker to test than one hidden in a field. So too for `Code` and `Place`.
enum Form {
    Read(Place),
    Number(Code<Number>),
    Boolean(Code<bool>),
    Date(Code<Date>),
    Run(Run<Value>),
}

/// Code for a scalar that is never null. Half of any expression is leaves, which take no call.
#[repr(u8)]
enum Code<T> {
    Literal(T),
    Read(Place),
    Run(Run<T>),
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Prepared")
    }
}

fn budget<'a>(scope: &Scope<'a>) -> Result<&'a Budget, Failure> {
    scope.budget().ok_or(Failure::Mistyped)
}

impl Prepared {
    /// `earlier` are the plans of the columns that it can read.
    pub fn new(plan: &Expr, earlier: &[&Expr], language: Language) -> Self {
        // Old records are only replayed, so their language is not made quick.
        if language.has(Meaning::Budget) {
            Self::of(&plan.shortened(earlier))
        } else {
            Self::interpreted(plan, language)
        }
    }

    /// The value, if it is a fact that needs no computing.
    #[inline]
    pub fn fact<'a>(&self, facts: &'a [Value]) -> Option<&'a Value> {
        if let Form::Read(place) = &self.0 { place.among(facts) } else { None }
    }

    #[inline]
    fn run<'a>(&'a self, scope: &Scope<'a>) -> Result<Cow<'a, Value>, Failure> {
        match &self.0 {
            Form::Read(place) => Ok(Cow::Borrowed(place.get(scope))),
            _ => self.owned(scope).map(Cow::Owned),
        }
    }

    #[inline(always)]
    pub fn owned(&self, scope: &Scope<'_>) -> Result<Value, Failure> {
        match &self.0 {
            Form::Read(place) => Ok(place.get(scope).clone()),
            Form::Number(code) => code.get(scope).map(Value::from),
            Form::Boolean(code) => code.get(scope).map(Value::Boolean),
            Form::Date(code) => code.get(scope).map(Value::Date),
            Form::Run(run) => run(scope),
        }
    }

    fn by(run: impl Fn(&Scope<'_>) -> Result<Value, Failure> + Send + Sync + 'static) -> Self {
        Self(Form::Run(Box::new(run)))
    }

    fn interpreted(expr: &Expr, language: Language) -> Self {
        let expr = expr.clone();
        Self::by(move |scope| scope.in_language(language).eval(&expr).map(Cow::into_owned))
    }

    fn of(expr: &Expr) -> Self {
        match (Place::of(expr), &expr.ty, expr.nullable) {
            (Some(place), ..) if !expr.is_narrowed() => Self(Form::Read(place)),
            (_, Type::Number | Type::Days, false) => Self(Form::Number(Code::of(expr))),
            (_, Type::Boolean, false) => Self(Form::Boolean(Code::of(expr))),
            (_, Type::Date, false) => Self(Form::Date(Code::of(expr))),
            _ => Self::computed(expr),
        }
    }

    /// By values alone, whatever its type.
    fn computed(expr: &Expr) -> Self {
        if let Some(list) = lists::collected(expr) {
            return list;
        }
        match &expr.op {
            Op::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (Code::is_true(condition), Self::of(then), Self::of(otherwise));
                Self::by(move |scope| if condition.get(scope)? { then.owned(scope) } else { otherwise.owned(scope) })
            }
            Op::Let(number, value, body) => {
                let (number, value, body) = (*number, Self::of(value), Self::of(body));
                Self::by(move |scope| scope.binding(number, &*value.run(scope)?, |scope| body.owned(scope)))
            }
            Op::Required(value) => {
                let value = Self::of(value);
                Self::by(move |scope| Some(value.owned(scope)?).filter(|value| !value.is_null()).ok_or(Failure::Null))
            }
            Op::Marked(mark, part) => Self::marked(mark, Self::of(part)),
            Op::Call(function, arguments) if !function.compares_times => Self::call(function, arguments),
            Op::Field(of, name) => {
                let (of, name) = (Self::of(of), name.clone());
                Self::by(move |scope| Ok(super::lists::field(&*of.run(scope)?, &name)))
            }
            Op::ListCall(function, arguments) if function.operation == ListOperation::ItemAt => {
                let (list, position) = (Self::of(&arguments[0]), Code::<Number>::of(&arguments[1]));
                Self::by(move |scope| {
                    let list = list.run(scope)?;
                    let position = position.get(scope)?.decimal();
                    Ok(super::lists::nth(super::lists::items(&list)?, position)?.cloned().unwrap_or(Value::Null))
                })
            }
            _ => Self::interpreted(expr, Language::CURRENT),
        }
    }

    fn marked(mark: &Mark, part: Self) -> Self {
        let once = |slots: &Slots, slot: usize, part: &Self, scope: &Scope<'_>| match slots.get(slot) {
            Some(value) => Ok(value),
            None => Ok(slots.keep(slot, part.owned(scope)?)),
        };
        match mark.clone() {
            Mark::Kept(slot) => Self::by(move |scope| once(&budget(scope)?.kept, slot, &part, scope)),
            Mark::Shared(slot) => Self::by(move |scope| once(&budget(scope)?.shared, slot, &part, scope)),
            Mark::Keeping(slots) => Self::by(move |scope| {
                budget(scope)?.kept.forget_all(&slots);
                part.owned(scope)
            }),
            paid => Self::by(move |scope| {
                let value = part.owned(scope)?;
                paid.pay(&value, budget(scope)?).map(|()| value)
            }),
        }
    }

    fn call(function: &'static Function, arguments: &[Expr]) -> Self {
        let literal = |place: usize| arguments.get(place).and_then(Expr::as_literal).and_then(Value::as_str);
        let compiled = |flags: usize| pattern::compiled(literal(1)?, literal(flags).unwrap_or_default()).ok();
        let mut operands: Vec<Self> = arguments.iter().map(Self::of).collect();
        if matches!(function.operation, Operation::Matches | Operation::MatchesWith)
            && let Some(pattern) = compiled(2)
        {
            let text = operands.swap_remove(0);
            return Self::by(move |scope| {
                Ok(pattern.is_match(text.run(scope)?.as_str().ok_or(Failure::Mistyped)?)?.into())
            });
        }
        if matches!(function.operation, Operation::Replace | Operation::ReplaceWith)
            && let Some(pattern) = compiled(3)
        {
            return Self::by(move |scope| {
                let (text, replacement) = (operands[0].run(scope)?, operands[2].run(scope)?);
                let (text, replacement) = text.as_str().zip(replacement.as_str()).ok_or(Failure::Mistyped)?;
                Ok(pattern.replace(text, replacement)?.into())
            });
        }
        Self::by(move |scope| match &operands[..] {
            [only] => (function.apply)(&[&*only.run(scope)?]),
            [first, second] => (function.apply)(&[&*first.run(scope)?, &*second.run(scope)?]),
            _ => {
                let values = operands.iter().map(|operand| operand.run(scope)).collect::<Result<Vec<_>, _>>()?;
                (function.apply)(&values.iter().map(|value| &**value).collect::<Vec<_>>())
            }
        })
    }
}

impl<T: Scalar> Code<T> {
    #[inline(always)]
    fn get(&self, scope: &Scope<'_>) -> Result<T, Failure> {
        match self {
            Self::Run(run) => run(scope),
            Self::Literal(value) => Ok(*value),
            Self::Read(place) => T::of_value(place.get(scope)),
        }
    }

    fn by(run: impl Fn(&Scope<'_>) -> Result<T, Failure> + Send + Sync + 'static) -> Self {
        Self::Run(Box::new(run))
    }

    fn of(expr: &Expr) -> Self {
        if let Some(value) = expr.as_literal().and_then(|value| T::of_value(value).ok()) {
            return Self::Literal(value);
        }
        if let Some(place) = Place::of(expr) {
            return Self::Read(place);
        }
        match &expr.op {
            Op::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (Code::is_true(condition), Self::of(then), Self::of(otherwise));
                Self::by(move |scope| if condition.get(scope)? { &then } else { &otherwise }.get(scope))
            }
            Op::Let(number, value, body) => {
                let (number, value, body) = (*number, Prepared::of(value), Self::of(body));
                Self::by(move |scope| scope.binding(number, &*value.run(scope)?, |scope| body.get(scope)))
            }
            Op::Marked(Mark::Spend(steps), part) => {
                let (steps, part) = (*steps, Self::of(part));
                Self::by(move |scope| {
                    let value = part.get(scope)?;
                    budget(scope)?.spend(steps).map(|()| value)
                })
            }
            _ => T::code(expr).unwrap_or_else(|| {
                let computed = Prepared::computed(expr);
                Self::by(move |scope| T::of_value(&computed.owned(scope)?))
            }),
        }
    }
}

impl Code<bool> {
    /// Null is not true.
    fn is_true(condition: &Expr) -> Self {
        if !condition.nullable {
            return Self::of(condition);
        }
        let condition = Prepared::of(condition);
        Self::by(move |scope| Ok(matches!(*condition.run(scope)?, Value::Boolean(true))))
    }
}
