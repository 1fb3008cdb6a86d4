//! What each operator and function does.

mod clocks;
mod growth;
mod numbers;
mod strings;
mod times;

use std::fmt;

pub use clocks::*;
pub use growth::*;
pub use numbers::*;
pub use strings::*;
pub use times::*;

use crate::error::ErrorKind;
use crate::temporal::Temporal;
use crate::{Date, Decimal, date, number};

/// Why a value cannot be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    DivisionByZero,
    Overflow,
    Underflow,
    NotWhole,
    NoSuchDate,
    EmptyList,
    Null,
    Undefined,
    NoLogarithm,
    NoSpread,
    OutOfRange,
    Places,
    Malformed,
    TooLarge,
    TooCostly,
    /// Only in language 1, which has no budget.
    TooManyTurns,
    MixedClocks,
    MixedZones,
    UnknownZone,
    NoSuchOffset,
    PlacedTwice,
    UnexpectedMonths,
    /// With the day of the constant's first value.
    NotYetInForce(Date),
    /// The argument for a parameter of type `integer`.
    NotAnInteger,
    /// The checker rules this out. It is an error, not a panic, in case the checker is wrong.
    Mistyped,
}

type Computed<T = Decimal> = Result<T, Failure>;

impl Failure {
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::TooCostly => ErrorKind::TooCostly,
            Self::NotYetInForce(_) => ErrorKind::NoMatch,
            _ => ErrorKind::Arithmetic,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "division by zero (guard it, as in `if b = 0 then 0 else a / b`)",
            Self::Overflow => "overflow: the result has more than 28 digits before the point",
            Self::Underflow => "underflow: the result is not zero, but is too small for 28 decimal places",
            Self::NotWhole => "days, months, positions, decimal places and the ends of a loop must be whole numbers",
            Self::NoSuchDate => "there is no such day in the years 0 to 9999",
            Self::EmptyList => "the list is empty (guard it, as in `if count(a) = 0 then 0 else max(a)`)",
            Self::Null => "a value that it needs is null",
            Self::Undefined => "a negative number has no root",
            Self::NoLogarithm => "only a number above zero has a logarithm",
            Self::NoSpread => "`stddev` needs two numbers or more (guard it with `count`)",
            Self::Places => "`format number` writes from 0 to 28 decimal places",
            Self::OutOfRange => "a position, a length or a part of a time is out of range",
            Self::Malformed => "a string does not hold a value of the type that is wanted",
            Self::TooLarge => "the result has more than four million characters or values",
            Self::TooCostly => {
                let millions = crate::limits::STEPS / 1_000_000;
                let help = "split the case, or do less for each item of its lists";
                return write!(f, "the case takes more than {millions} million steps ({help})");
            }
            Self::TooManyTurns => "its nested loops would take more than ten million turns",
            Self::MixedClocks => {
                return write!(
                    f,
                    "it compares a time that has an offset with one that has none ({})",
                    super::clocks::HELP
                );
            }
            Self::MixedZones => {
                let message = "it compares a time of day in a zone with one that is not in that zone";
                return write!(f, "{message} ({})", super::clocks::ZONE_HELP);
            }
            Self::UnknownZone => {
                "a computed string names a time zone (name it in the policy, as in `date and time(day, time, zone)`)"
            }
            Self::NoSuchOffset => "an offset must be whole minutes, and at most 18 hours",
            Self::PlacedTwice => "a time that is given a zone has an offset or a zone already",
            Self::UnexpectedMonths => {
                "`duration` is given years and months where it reads days and time (give the fact the type `months`)"
            }
            Self::NotYetInForce(first) => {
                return write!(f, "a constant that it reads has no value before {first}");
            }
            Self::NotAnInteger => "a function that takes an integer is given a fraction",
            Self::Mistyped => "a value does not have the type that was checked, which is a bug in Spine",
        })
    }
}

#[inline]
pub fn add(a: Decimal, b: Decimal) -> Computed {
    a.checked_add(b).ok_or(Failure::Overflow)
}

#[inline]
pub fn subtract(a: Decimal, b: Decimal) -> Computed {
    a.checked_sub(b).ok_or(Failure::Overflow)
}

#[inline]
pub fn multiply(a: Decimal, b: Decimal) -> Computed {
    let product = a.checked_mul(b).ok_or(Failure::Overflow)?;
    if product.is_zero() && !a.is_zero() && !b.is_zero() { Err(Failure::Underflow) } else { Ok(product) }
}

#[inline]
pub fn divide(a: Decimal, b: Decimal) -> Computed {
    if b.is_zero() {
        return Err(Failure::DivisionByZero);
    }
    let quotient = a.checked_div(b).ok_or(Failure::Overflow)?;
    if quotient.is_zero() && !a.is_zero() { Err(Failure::Underflow) } else { Ok(quotient) }
}

#[inline]
pub fn negate(a: Decimal) -> Decimal {
    if a.is_zero() { Decimal::ZERO } else { -a }
}

#[inline]
pub fn not(a: bool) -> bool {
    !a
}

#[inline]
pub fn abs(a: Decimal) -> Decimal {
    a.abs()
}

#[inline]
pub fn floor(a: Decimal) -> Decimal {
    a.floor()
}

#[inline]
pub fn ceiling(a: Decimal) -> Decimal {
    negate(negate(a).floor())
}

#[inline]
pub(super) fn whole(value: Decimal) -> Computed<i64> {
    number::to_integer(value).ok_or_else(|| if value.is_integer() { Failure::Overflow } else { Failure::NotWhole })
}

fn in_calendar(day: Option<Date>) -> Computed<Date> {
    day.filter(|day| day.year() >= 0).ok_or(Failure::NoSuchDate)
}

pub fn add_days(day: Date, days: Decimal) -> Computed<Date> {
    in_calendar(date::from_days(date::to_days(day).saturating_add(whole(days)?)))
}

#[inline]
pub fn add_months(day: Date, months: Temporal) -> Computed<Date> {
    moved_by_months(day, whole(months.amount)?, 0)
}

/// Clamps to the end of a shorter month.
#[inline]
fn moved_by_months(day: Date, months: i64, first_year: i16) -> Computed<Date> {
    let since_year_0 = (i64::from(day.year()) * 12 + i64::from(day.month()) - 1).saturating_add(months);
    if !(i64::from(first_year) * 12..=i64::from(Date::MAX.year()) * 12 + 11).contains(&since_year_0) {
        return Err(Failure::NoSuchDate);
    }
    let (year, month) = (since_year_0.div_euclid(12) as i16, since_year_0.rem_euclid(12) as i8 + 1);
    let last = Date::new(year, month, 1).map_err(|_| Failure::NoSuchDate)?.days_in_month();
    Date::new(year, month, day.day().min(last)).map_err(|_| Failure::NoSuchDate)
}

pub fn days_after(days: Decimal, day: Date) -> Computed<Date> {
    add_days(day, days)
}

pub fn months_after(months: Temporal, day: Date) -> Computed<Date> {
    add_months(day, months)
}

pub fn subtract_days(day: Date, days: Decimal) -> Computed<Date> {
    add_days(day, negate(days))
}

#[inline]
pub fn subtract_months(day: Date, months: Temporal) -> Computed<Date> {
    moved_by_months(day, whole(months.amount)?.saturating_neg(), 0)
}

#[inline]
pub fn days_between(later: Date, earlier: Date) -> Decimal {
    (date::to_days(later) - date::to_days(earlier)).into()
}

pub fn parse_date(text: &str) -> Computed<Date> {
    in_calendar(date::parse(text))
}

pub fn make_date(year: Decimal, month: Decimal, day: Decimal) -> Computed<Date> {
    let parts = (whole(year)?.try_into(), whole(month)?.try_into(), whole(day)?.try_into());
    let (Ok(year), Ok(month), Ok(day)) = parts else { return Err(Failure::NoSuchDate) };
    in_calendar(Date::new(year, month, day).ok())
}

pub fn sum(items: impl IntoIterator<Item = Decimal>) -> Computed {
    items.into_iter().try_fold(Decimal::ZERO, add)
}

#[inline]
pub fn min<T: Ord>(items: impl IntoIterator<Item = T>) -> Computed<T> {
    items.into_iter().min().ok_or(Failure::EmptyList)
}

#[inline]
pub fn max<T: Ord>(items: impl IntoIterator<Item = T>) -> Computed<T> {
    items.into_iter().max().ok_or(Failure::EmptyList)
}

#[inline]
pub fn any(items: impl IntoIterator<Item = bool>) -> bool {
    items.into_iter().any(|item| item)
}

#[inline]
pub fn all(items: impl IntoIterator<Item = bool>) -> bool {
    items.into_iter().all(|item| item)
}

/// -1, 0 or 1.
#[inline]
pub fn compare<T: Ord>(a: T, b: T) -> Decimal {
    number::of_integer(a.cmp(&b) as i64)
}

/// Three-valued `or` if `decisive` is true, and `and` if it is false.
#[inline]
pub fn connect(decisive: bool, left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(decisive) || right == Some(decisive) { Some(decisive) } else { left.and(right) }
}
