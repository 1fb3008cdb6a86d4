//! What more can be known of a value, for deciding a case on partial facts.
//!
//! The sets that formulas carry decide which policies are valid and what code is generated, so they do without this.

use super::calls::is_whole;
use super::members::few_members;
use super::{everything, numbers, whole};
use crate::domain::{Cut, Interval, Ordered, Set};
use crate::feel::expr::{Expr, Type};
use crate::feel::functions::{Function, Operation};
use crate::feel::ops;
use crate::value::Value;
use crate::{Date, Decimal};

/// A function is tried on this many arguments at most: each day of a year.
const MOST_TRIED: usize = 366;

/// Which way a function goes as one of its arguments rises.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slope {
    Rises,
    Falls,
}

/// A set that holds whatever a call gives when it does not fail.
pub(super) fn of_call(function: &Function, arguments: &[Expr], sets: &[Set]) -> Option<Set> {
    use Operation::*;
    use Slope::*;
    if arguments.iter().any(|argument| argument.nullable) {
        return None;
    }
    match function.operation {
        Year | Years | Days => between_ends(function, sets, &[Rises]),
        AddDays | DaysAfter | AddMonths | MonthsAfter => between_ends(function, sets, &[Rises, Rises]),
        SubtractDays | SubtractMonths => between_ends(function, sets, &[Rises, Falls]),
        MonthsBetween => between_ends(function, sets, &[Falls, Rises]),
        Modulo => tried(function, sets).or_else(|| of_modulo(&sets[0], &sets[1])),
        Month | Day | Weekday | DayOfYear | WeekOfYear | DayOfWeek | MonthOfYear | Months | Hours | Minutes
        | Seconds => tried(function, sets).or_else(|| of_part(function.operation, &arguments[0], &sets[0])),
        Not | Odd | Even | StringLength | UpperCase | LowerCase | StartsWith | EndsWith | Contains => {
            tried(function, sets)
        }
        _ => None,
    }
}

/// Every result of a function of one or two arguments, if those have few values and it fails on none.
fn tried(function: &Function, sets: &[Set]) -> Option<Set> {
    let firsts = few_members(&sets[0], MOST_TRIED)?;
    let results: Result<Vec<Value>, _> = match sets.get(1) {
        None => firsts.iter().map(|only| (function.apply)(&[only])).collect(),
        Some(second) => {
            let seconds = few_members(second, MOST_TRIED / firsts.len().max(1))?;
            let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| [first, second]));
            pairs.map(|pair| (function.apply)(&pair)).collect()
        }
    };
    Some(everything(&function.result).only(&results.ok()?))
}

/// For a function with whole results. An end at which it fails, by leaving the calendar, gives no bound.
fn between_ends(function: &Function, sets: &[Set], slopes: &[Slope]) -> Option<Set> {
    let ends: Vec<[Option<Value>; 2]> = sets.iter().map(ends).collect::<Option<_>>()?;
    let extreme = |towards: Slope| {
        let corner = ends.iter().zip(slopes).map(|(ends, &slope)| ends[usize::from(slope == towards)].as_ref());
        (function.apply)(&corner.collect::<Option<Vec<_>>>()?).ok()?.ordinal()
    };
    let least = extreme(Slope::Falls).unwrap_or(Decimal::MIN);
    let most = extreme(Slope::Rises).unwrap_or(Decimal::MAX);
    Some(whole([Interval::closed(least, most)]))
}

/// Values that no member is below, and above.
fn ends(set: &Set) -> Option<[Option<Value>; 2]> {
    let Set::Ordered(ordered) = set else { return None };
    let Interval { low, high } = ordered.hull()?;
    let (least, most) = if is_whole(set) {
        let least = if low.after { low.at.floor().checked_add(Decimal::ONE)? } else { low.at.ceil() };
        let most = if high.after { high.at.floor() } else { high.at.ceil().checked_sub(Decimal::ONE)? };
        (least, most)
    } else {
        (low.at, high.at)
    };
    Some([least, most].map(|end| Some(ordered.value(end)).filter(|value| value.ordinal() == Some(end))))
}

/// It lies between zero and the divisor.
fn of_modulo(value: &Set, divisor: &Set) -> Option<Set> {
    let (Set::Ordered(values), Set::Ordered(divisors)) = (value, divisor) else { return None };
    let (own, by) = (values.hull()?, divisors.hull()?);
    let is_positive = own.low.at >= Decimal::ZERO && by.low.at >= Decimal::ZERO;
    if is_positive && own.high <= by.low {
        return Some(value.clone());
    }
    let are_whole = is_whole(value) && is_whole(divisor);
    // Where the signs differ the divisor is added, and a tiny fraction can round away.
    let is_exact = are_whole || is_positive;
    let low = if by.low.at < Decimal::ZERO { Cut { at: by.low.at, after: is_exact } } else { Cut::before(0.into()) };
    let high = if by.high.at > Decimal::ZERO { Cut { at: by.high.at, after: !is_exact } } else { Cut::after(0.into()) };
    Some(numbers([Interval { low, high }], are_whole.then_some(0)))
}

/// A part of any date, time or duration.
fn of_part(operation: Operation, of: &Expr, set: &Set) -> Option<Set> {
    let is_duration = matches!(of.ty, Type::Duration | Type::Months);
    let is_positive = matches!(set, Set::Ordered(Ordered { intervals, .. })
        if intervals.first().is_some_and(|first| first.low.at >= Decimal::ZERO));
    let below = |limit: i64| Interval {
        low: if is_duration && !is_positive { Cut::after((-limit).into()) } else { Cut::before(Decimal::ZERO) },
        high: Cut::before(limit.into()),
    };
    Some(match operation {
        Operation::Months => whole([below(12)]),
        Operation::Hours if is_duration || of.as_path().is_some() => whole([below(24)]),
        // A computed time can have so many decimal places that the last moment of a day rounds up to hour 24.
        Operation::Hours => whole([below(25)]),
        Operation::Minutes => whole([below(60)]),
        Operation::Seconds => numbers([below(60)], None),
        Operation::DayOfYear => whole([Interval::closed(1.into(), 366.into())]),
        Operation::WeekOfYear => whole([Interval::closed(1.into(), 53.into())]),
        Operation::DayOfWeek => {
            Set::Listed((1..=7).map(|day| ops::day_of_week(Date::constant(2001, 1, day)).into()).collect())
        }
        Operation::MonthOfYear => {
            Set::Listed((1..=12).map(|month| ops::month_of_year(Date::constant(2001, month, 1)).into()).collect())
        }
        _ => return None,
    })
}
