//! The operators that give a number, a boolean, a date or a time without making values of their operands.

use std::cmp::Ordering;

use super::place::Place;
use super::{Code, Form, Prepared, budget, lists};
use crate::Date;
use crate::budget::Charge;
use crate::feel::eval::Scope;
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::feel::ops::{self, Failure};
use crate::feel::plan::Mark;
use crate::feel::shortcuts::Rounded;
use crate::feel::syntax::{Comparison, Test};
use crate::scaled::Number;
use crate::temporal::Temporal;
use crate::value::Value;

pub(super) trait Scalar: Copy + Send + Sync + 'static {
    /// Only a fact that a condition was to rule out can be null.
    fn of_value(value: &Value) -> Result<Self, Failure>;

    /// `None` if it has no quicker form.
    fn code(expr: &Expr) -> Option<Code<Self>>;
}

macro_rules! scalars {
    ($($ty:ty: $variant:ident($inner:ident) => $taken:expr, $code:ident;)*) => {$(
        impl Scalar for $ty {
            #[inline(always)]
            fn of_value(value: &Value) -> Result<Self, Failure> {
                match value {
                    Value::$variant($inner) => Ok($taken),
                    Value::Null => Err(Failure::Null),
                    _ => Err(Failure::Mistyped),
                }
            }

            fn code(expr: &Expr) -> Option<Code<Self>> {
                $code(expr)
            }
        }
    )*};
}

scalars! {
    Number: Number(value) => Number::of(*value), number;
    bool: Boolean(value) => *value, boolean;
    Date: Date(value) => *value, date;
    Temporal: Temporal(value) => *value, temporal;
}

fn unary<A: Scalar, T: Scalar>(
    operand: &Expr,
    op: impl Fn(A) -> Result<T, Failure> + Send + Sync + 'static,
) -> Code<T> {
    let operand = Code::of(operand);
    Code::by(move |scope| op(operand.get(scope)?))
}

fn binary<A: Scalar, B: Scalar, T: Scalar>(
    left: &Expr,
    right: &Expr,
    op: impl Fn(A, B) -> Result<T, Failure> + Send + Sync + 'static,
) -> Code<T> {
    match (Code::of(left), Code::of(right)) {
        (left, Code::Literal(right)) => Code::by(move |scope| op(left.get(scope)?, right)),
        (left, right) => Code::by(move |scope| op(left.get(scope)?, right.get(scope)?)),
    }
}

fn is_number(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Number | Type::Days)
}

fn number(expr: &Expr) -> Option<Code<Number>> {
    if let Some(Rounded { value, divisor, rounding, places }) = expr.as_rounded() {
        return Some(match divisor {
            Some(divisor) => binary(value, divisor, move |a: Number, b| a.round_over(b, rounding, places)),
            None => unary(value, move |value: Number| value.round(rounding, places)),
        });
    }
    if let Some((from, to)) = expr.as_years_between() {
        return Some(binary(from, to, |from, to| Ok(ops::years_between(from, to).into())));
    }
    let (operation, arguments) = match &expr.op {
        Op::Count(list) => return Some(lists::count(list)),
        Op::Call(function, arguments) => (function.operation, &arguments[..]),
        _ => return None,
    };
    Some(match (operation, arguments) {
        (Operation::Add, [a, b]) => binary(a, b, Number::plus),
        (Operation::Subtract, [a, b]) => binary(a, b, Number::minus),
        (Operation::Multiply, [a, b]) => binary(a, b, Number::times),
        (Operation::Divide, [a, b]) => binary(a, b, Number::over),
        (Operation::Compare, [a, b]) if is_number(a) => binary(a, b, |a: Number, b| Ok(a.compared(b))),
        (Operation::Negate, [a]) => unary(a, |a: Number| Ok(a.negated())),
        (Operation::Abs, [a]) => unary(a, |a: Number| Ok(a.abs())),
        (Operation::Integer, [a]) => unary(a, Number::whole),
        (Operation::Years, [a]) => unary(a, |months| Ok(ops::years(months).into())),
        (Operation::DaysBetween, [a, b]) => binary(a, b, |a, b| Ok(ops::days_between(a, b).into())),
        (Operation::Sum, [list]) => lists::sum(list),
        (Operation::Min | Operation::Max, [list]) => match (&list.op, operation == Operation::Min) {
            (Op::List(items), true) if items.len() == 2 => binary(&items[0], &items[1], |a: Number, b| Ok(a.min(b))),
            (Op::List(items), false) if items.len() == 2 => binary(&items[0], &items[1], |a: Number, b| Ok(a.max(b))),
            (_, true) => lists::extreme(list, Number::min),
            (_, false) => lists::extreme(list, Number::max),
        },
        _ => return None,
    })
}

fn date(expr: &Expr) -> Option<Code<Date>> {
    let Op::Call(function, arguments) = &expr.op else { return None };
    Some(match (function.operation, &arguments[..]) {
        (Operation::AddMonths, [a, b]) => binary(a, b, ops::add_months),
        (Operation::SubtractMonths, [a, b]) => binary(a, b, ops::subtract_months),
        (Operation::InForce, [a, b]) => binary(a, b, ops::in_force),
        _ => return None,
    })
}

fn temporal(expr: &Expr) -> Option<Code<Temporal>> {
    let Op::Call(function, arguments) = &expr.op else { return None };
    (function.operation == Operation::MonthsBetween).then(|| binary(&arguments[0], &arguments[1], ops::months_between))
}

fn boolean(expr: &Expr) -> Option<Code<bool>> {
    Some(match &expr.op {
        Op::And(left, right) | Op::Or(left, right) if !left.nullable && !right.nullable => {
            let (left, right) = (Code::<bool>::of(left), Code::<bool>::of(right));
            match expr.op {
                Op::And(..) => Code::by(move |scope| Ok(left.get(scope)? && right.get(scope)?)),
                _ => Code::by(move |scope| Ok(left.get(scope)? || right.get(scope)?)),
            }
        }
        Op::Call(function, arguments) => match function.operation {
            Operation::Not => unary(&arguments[0], |value: bool| Ok(!value)),
            Operation::Any => lists::holds(&arguments[0], Value::Boolean(true), false),
            Operation::All => lists::holds(&arguments[0], Value::Boolean(false), true),
            _ => return None,
        },
        Op::IsNull(value) => match value.as_path() {
            Some(path) => {
                let place = Place::outer(path).filter(|_| !value.is_narrowed())?;
                Code::by(move |scope| Ok(place.get(scope).is_null()))
            }
            None => {
                let value = Prepared::of(value);
                Code::by(move |scope| Ok(value.run(scope)?.is_null()))
            }
        },
        Op::Holds(list, wanted) if !wanted.ty.holds_times() => lists::holds(list, wanted.as_literal()?.clone(), false),
        Op::Each(each, number, list, body) => lists::search(*each == Each::Some, *number, list, body)?,
        Op::Passes(value, tests) => passes(value, tests)?,
        _ => return None,
    })
}

/// For each of less, equal and greater, whether the comparison holds.
fn accepted(comparison: Comparison) -> [bool; 3] {
    [-1, 0, 1].map(|order: i64| comparison.holds(&order.into(), &0.into()) == Some(true))
}

fn passes(value: &Expr, tests: &[Test<Expr>]) -> Option<Code<bool>> {
    let is_definite = !value.nullable && tests.iter().flat_map(Test::ends).all(|(_, end)| !end.nullable);
    match value.ty {
        Type::Number | Type::Days if is_definite => Some(ordered::<Number>(value, tests)),
        Type::Date if is_definite => Some(ordered::<Date>(value, tests)),
        _ if value.ty.holds_times() => None,
        _ => {
            let [Test::Compare(comparison, end)] = tests else { return None };
            Some(compared(*comparison, value, end))
        }
    }
}

fn compared(comparison: Comparison, value: &Expr, end: &Expr) -> Code<bool> {
    // A string that pays to be read is still read where it lies.
    let [(value, ours), (end, theirs)] = [value, end].map(|side| match &side.op {
        Op::Marked(Mark::Charge(charge), part) => (Prepared::of(part), Some(*charge)),
        _ => (Prepared::of(side), None),
    });
    let pay = |scope: &Scope<'_>, charge: Option<Charge>, side: &Value| match charge {
        Some(charge) => budget(scope)?.charge(charge, side),
        None => Ok(()),
    };
    match (value, end, comparison) {
        // The commonest test of all, as in `status = "eligible"`.
        (
            Prepared(Form::Read(value)),
            Prepared(Form::Read(Place::Literal(Value::String(word)))),
            Comparison::Equal | Comparison::NotEqual,
        ) if theirs.is_none() => {
            let is_wanted = comparison == Comparison::Equal;
            Code::by(move |scope| {
                let value = value.get(scope);
                pay(scope, ours, value)?;
                Ok((value.as_str() == Some(&word)) == is_wanted)
            })
        }
        (value, end, _) => Code::by(move |scope| {
            let value = value.run(scope)?;
            pay(scope, ours, &value)?;
            let end = end.run(scope)?;
            pay(scope, theirs, &end)?;
            Ok(comparison.holds(&value, &end) == Some(true))
        }),
    }
}

fn ordered<T: Scalar + Ord>(value: &Expr, tests: &[Test<Expr>]) -> Code<bool> {
    let holds = |accepted: [bool; 3], order: Ordering| accepted[(order as i8 + 1) as usize];
    if let [Test::Compare(comparison, end)] = tests {
        let accepted = accepted(*comparison);
        return binary(value, end, move |value: T, end: T| Ok(holds(accepted, value.cmp(&end))));
    }
    let ends = |test: &Test<Expr>| test.ends().map(|(comparison, end)| (accepted(comparison), Code::of(end))).collect();
    let (value, tests) = (Code::<T>::of(value), tests.iter().map(ends).collect::<Vec<Vec<(_, Code<T>)>>>());
    Code::by(move |scope| {
        let value = value.get(scope)?;
        'tests: for ends in &tests {
            for (accepted, end) in ends {
                if !holds(*accepted, value.cmp(&end.get(scope)?)) {
                    continue 'tests;
                }
            }
            return Ok(true);
        }
        Ok(false)
    })
}
