//! What each function can give, and how it can fail, from the sets of its arguments.

use super::{Surveyor, everything, length, numbers, whole};
use crate::domain::{Cut, Interval, Ordered, Set};
use crate::feel::expr::{Expr, Type};
use crate::feel::functions::{ListOperation, Operation};
use crate::feel::ops::{self, Failure, Rounding};
use crate::value::Value;
use crate::{Decimal, number};

/// The least positive decimal.
const TINY: Decimal = Decimal::from_parts(1, 0, 0, false, 28);

trait Operator: Fn(Decimal, Decimal) -> Result<Decimal, Failure> + Copy {}

impl<F: Fn(Decimal, Decimal) -> Result<Decimal, Failure> + Copy> Operator for F {}

impl Operation {
    /// How it rounds, if it takes a value and a number of decimal places.
    pub fn rounding(self) -> Option<Rounding> {
        Some(match self {
            Self::Decimal => Rounding::HalfEven,
            Self::RoundUp => Rounding::Up,
            Self::RoundDown => Rounding::Down,
            Self::RoundHalfUp => Rounding::HalfUp,
            Self::RoundHalfDown => Rounding::HalfDown,
            Self::FloorTo => Rounding::Floor,
            Self::CeilingTo => Rounding::Ceiling,
            _ => return None,
        })
    }

    pub fn is_rounding(self) -> bool {
        self.rounding().is_some()
    }
}

impl<'a> Surveyor<'a> {
    /// `None` if nothing is known of the result beyond its type.
    pub(super) fn call(&mut self, operation: Operation, arguments: &'a [Expr], sets: &[Set]) -> Option<Set> {
        use Operation::*;
        let up_to = |least: i64, most: i64| whole([Interval::closed(least.into(), most.into())]);
        Some(match operation {
            Compare => {
                let hulls = if let [Set::Ordered(a), Set::Ordered(b)] = sets { a.hull().zip(b.hull()) } else { None };
                let least = |a: Interval, b: Interval| i64::from(a.low >= b.high) - i64::from(a.low.at < b.high.at);
                let (least, most) = hulls.map_or((-1, 1), |(a, b)| (least(a, b), -least(b, a)));
                up_to(least, most)
            }
            Month => up_to(1, 12),
            Day => up_to(1, 31),
            Weekday => up_to(1, 7),
            StringLength => up_to(0, i64::MAX),
            Year | DayOfYear | WeekOfYear | Days | Hours | Minutes | Years | Months => {
                Set::Ordered(Ordered::integers())
            }
            Matches | MatchesWith => Set::booleans(),
            Integer => {
                if !is_whole(&sets[0]) {
                    self.may_fail(Failure::NotAnInteger);
                }
                sets[0].intersect(&Set::Ordered(Ordered { step: Some(1.into()), ..Ordered::numbers() }))
            }
            InForce => {
                let Some(&Value::Date(first)) = arguments[1].as_literal() else { return None };
                let in_force = Set::from_day(first);
                if !sets[0].is_subset(&in_force) {
                    self.may_fail(Failure::NotYetInForce(first));
                }
                sets[0].intersect(&in_force)
            }
            _ => return self.arithmetic(operation, arguments, sets),
        })
    }

    fn arithmetic(&mut self, operation: Operation, arguments: &'a [Expr], sets: &[Set]) -> Option<Set> {
        let ordered = |index: usize| if let Set::Ordered(ordered) = sets.get(index)? { Some(ordered) } else { None };
        let a = ordered(0)?;
        let constant = arguments.get(1).and_then(Expr::as_literal).and_then(Value::ordinal);
        let sum_places = || Some(a.places()?.max(ordered(1)?.places()?));
        Some(match operation {
            Operation::Add => self.corners(a, ordered(1)?, sum_places(), ops::add),
            Operation::Subtract | Operation::DaysBetween => self.corners(a, ordered(1)?, sum_places(), ops::subtract),
            Operation::Multiply => {
                self.corners(a, ordered(1)?, a.places().zip(ordered(1)?.places()).map(|(a, b)| a + b), ops::multiply)
            }
            Operation::Divide => {
                let reciprocal =
                    constant.and_then(|divisor| ops::divide(Decimal::ONE, divisor).ok()).map(|exact| exact.normalize());
                let is_exact =
                    |reciprocal: &Decimal| reciprocal.scale() < 10 && constant.is_some_and(is_power_of_2_and_5);
                let places =
                    a.places().zip(reciprocal.filter(is_exact)).map(|(places, reciprocal)| places + reciprocal.scale());
                self.corners(a, ordered(1)?, places, ops::divide)
            }
            Operation::Negate => self.corners(a, a, a.places(), |a, _| Ok(ops::negate(a))),
            Operation::Abs => self.corners(a, a, a.places(), |a, _| Ok(ops::abs(a))),
            Operation::Floor => self.corners(a, a, Some(0), |a, _| Ok(ops::floor(a))),
            Operation::Ceiling => self.corners(a, a, Some(0), |a, _| Ok(ops::ceiling(a))),
            Operation::Sum => {
                // Whole bounds, because each partial sum may round outwards.
                let (hull, (fewest, most)) = (a.hull()?, length(&arguments[0]));
                let items = Ordered::numbers().restrict([Interval::closed(hull.low.at.floor(), hull.high.at.ceil())]);
                let counts = Ordered::integers().restrict([Interval::closed(fewest, most)]);
                let Set::Ordered(total) =
                    self.corners(&Ordered { step: Some(Decimal::ONE), ..items }, &counts, None, ops::multiply)
                else {
                    return None;
                };
                numbers(total.hull(), a.places())
            }
            Operation::Min | Operation::Max => {
                if length(&arguments[0]).0.is_zero() {
                    self.may_fail(Failure::EmptyList);
                }
                Set::Ordered(a.clone())
            }
            _ => {
                let rounding = operation.rounding()?;
                let places = u32::try_from(number::to_integer(constant?)?).ok()?;
                self.corners(a, ordered(1)?, Some(places), |value, places| rounding.apply(value, places))
            }
        })
    }

    /// The sum, the least or the greatest of a list whose items are written out.
    pub(super) fn of_items(&mut self, operation: Operation, items: &'a [Expr]) -> Option<Set> {
        // Deciding by type means that no item is surveyed twice, so nested calls stay linear.
        if items.is_empty() || items.iter().any(|item| !matches!(everything(&item.ty), Set::Ordered(_))) {
            return None;
        }
        let sets: Vec<Set> = items.iter().map(|item| self.set(item)).collect();
        sets.into_iter().reduce(|all, item| {
            let (Set::Ordered(a), Set::Ordered(b)) = (&all, &item) else { return everything(&items[0].ty) };
            let [ours, theirs] = [a, b].map(|set| set.hull().unwrap_or(Interval::ALL));
            let reach = match operation {
                Operation::Sum => {
                    return self.corners(a, b, a.places().zip(b.places()).map(|(a, b)| a.max(b)), ops::add);
                }
                Operation::Max => Interval { low: ours.low.max(theirs.low), ..Interval::ALL },
                _ => Interval { high: ours.high.min(theirs.high), ..Interval::ALL },
            };
            match all.union(&item) {
                Set::Ordered(either) => Set::Ordered(either.restrict([reach])),
                other => other,
            }
        })
    }

    /// Applies an operator that is monotonic wherever neither operand changes sign.
    fn corners(&mut self, a: &Ordered, b: &Ordered, places: Option<u32>, op: impl Operator) -> Set {
        let mut intervals = Vec::new();
        for (xs, ys) in pieces(a).into_iter().flat_map(|xs| pieces(b).into_iter().map(move |ys| (xs, ys))) {
            let corners = xs.into_iter().flat_map(|x| ys.map(|y| (x, y)));
            let results: Vec<Decimal> = corners.filter_map(|(x, y)| self.saturated(op, x, y)).collect();
            if let Some((&low, &high)) = results.iter().min().zip(results.iter().max()) {
                let low = if low == TINY { Cut::after(Decimal::ZERO) } else { Cut::before(low) };
                let high = if high == -TINY { Cut::before(Decimal::ZERO) } else { Cut::after(high) };
                intervals.push(Interval { low, high });
            }
        }
        numbers(intervals, places)
    }

    /// The result of an operator, or the nearest value to it if it is out of reach.
    fn saturated(&mut self, op: impl Operator, x: Decimal, y: Decimal) -> Option<Decimal> {
        let failure = match op(x, y) {
            Ok(result) => return Some(result),
            Err(failure) => failure,
        };
        if failure == Failure::DivisionByZero {
            (self.failure, self.fault) = (Some(failure), Some(failure));
            return None;
        }
        self.may_fail(failure);
        let magnitude = if failure == Failure::Underflow { TINY } else { Decimal::MAX };
        let unit = |operand: Decimal| if operand.is_sign_negative() { Decimal::NEGATIVE_ONE } else { Decimal::ONE };
        Some(if op(unit(x), unit(y)).ok()?.is_sign_negative() { -magnitude } else { magnitude })
    }
}

/// Whether a function that the survey does not follow can fail only for size, given its arguments.
pub(super) fn is_safe(operation: Operation, arguments: &[Expr], sets: &[Set]) -> bool {
    use Operation::*;
    let within = |at: usize, allowed: Set| sets.get(at).is_some_and(|set| set.is_subset(&allowed));
    let places = || whole([Interval::closed((-28).into(), 28.into())]);
    match operation {
        AddDays | SubtractDays => is_whole(&sets[1]),
        DaysAfter => is_whole(&sets[0]),
        Times => arguments[1].ty != Type::Months || is_whole(&sets[0]),
        Scaled => arguments[0].ty != Type::Months || is_whole(&sets[1]),
        TimesMonths | MonthsScaled => true,
        MonthsDivided => sets[1] != Set::Open && !sets[1].contains(&0.into()),
        FormatNumber | FormatGrouped => within(1, whole([Interval::closed(0.into(), 28.into())])),
        Log => within(0, numbers([Interval { low: Cut::after(0.into()), ..Interval::ALL }], None)),
        Stddev => length(&arguments[0]).0 > 1.into(),
        Product => !length(&arguments[0]).0.is_zero(),
        Modulo => sets[1] != Set::Open && !sets[1].contains(&0.into()),
        Add | Subtract | Multiply | Sum | Concatenate | Join | JoinWith | Replace | ReplaceWith => true,
        Later | LaterBy | Earlier | Between | Reversed | Size | DaysAsDuration | DayOf | MonthsBetween => true,
        AddMonths | AddDuration | MonthsAfter | SubtractMonths | SubtractDuration => true,
        _ => operation.is_rounding() && within(1, places()),
    }
}

/// How a function of lists can fail other than for size, given its arguments.
pub(super) fn list_failure(operation: ListOperation, sets: &[Set]) -> Option<Failure> {
    use ListOperation::*;
    match operation {
        ItemAt => (!is_whole(&sets[1])).then_some(Failure::NotWhole),
        Sublist | Remove | InsertBefore | Replace | Counted => Some(Failure::OutOfRange),
        Append | Concatenate | Union | Reverse | Flatten | IndexOf | Mode | Split | String => None,
    }
}

/// Closed bounds on the negative members, on zero and on the positive members.
fn pieces(set: &Ordered) -> Vec<[Decimal; 2]> {
    let least = set.step.unwrap_or(TINY);
    let signs = [
        Interval::closed(Decimal::MIN, -least),
        Interval::closed(Decimal::ZERO, Decimal::ZERO),
        Interval::closed(least, Decimal::MAX),
    ];
    signs.into_iter().filter_map(|sign| set.restrict([sign]).hull()).map(|hull| [hull.low.at, hull.high.at]).collect()
}

/// Whether dividing by it always gives a decimal that ends.
fn is_power_of_2_and_5(divisor: Decimal) -> bool {
    let mut rest = divisor.mantissa().unsigned_abs();
    for prime in [2, 5] {
        while rest > 0 && rest.is_multiple_of(prime) {
            rest /= prime;
        }
    }
    rest == 1
}

pub fn is_whole(set: &Set) -> bool {
    matches!(set, Set::Ordered(set) if set.places() == Some(0))
}
