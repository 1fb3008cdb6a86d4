//! What each operator and function does. Durations are counts of days or of months.

use std::fmt;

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
    /// The checker rules this out. It is an error, not a panic, in case the checker is wrong.
    Mistyped,
}

type Computed<T = Decimal> = Result<T, Failure>;

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "division by zero (guard it, as in `if b = 0 then 0 else a / b`)",
            Self::Overflow => "overflow: the result has more than 28 digits before the point",
            Self::Underflow => "underflow: the result is not zero, but is too small for 28 decimal places",
            Self::NotWhole => "days, months and decimal places must be whole numbers",
            Self::NoSuchDate => "there is no such day in the years 0 to 9999",
            Self::EmptyList => "the list is empty (guard it, as in `if count(a) = 0 then 0 else max(a)`)",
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

/// Rounds half to even. Negative places round to tens, hundreds and so on.
pub fn decimal(value: Decimal, places: Decimal) -> Computed {
    let places = whole(places)?.clamp(-30, 28);
    let Ok(dropped @ 1..) = u32::try_from(i64::from(value.scale()) - places) else { return Ok(value) };
    let Some(unit) = 10i128.checked_pow(dropped).filter(|_| dropped <= 30) else { return Ok(Decimal::ZERO) };
    let (below, rest) = (value.mantissa().div_euclid(unit), value.mantissa().rem_euclid(unit));
    let rounded = below + i128::from(2 * rest > unit || (2 * rest == unit && below % 2 != 0));
    let mantissa = rounded * 10i128.pow((-places).max(0) as u32);
    Decimal::try_from_i128_with_scale(mantissa, places.max(0) as u32).map_err(|_| Failure::Overflow)
}

fn whole(value: Decimal) -> Computed<i64> {
    number::to_integer(value).ok_or(if value.is_integer() { Failure::Overflow } else { Failure::NotWhole })
}

fn in_calendar(day: Option<Date>) -> Computed<Date> {
    day.filter(|day| day.year() >= 0).ok_or(Failure::NoSuchDate)
}

pub fn add_days(day: Date, days: Decimal) -> Computed<Date> {
    in_calendar(date::from_days(date::to_days(day).saturating_add(whole(days)?)))
}

/// Clamps to the end of a shorter month.
pub fn add_months(day: Date, months: Decimal) -> Computed<Date> {
    let span = jiff::Span::new().try_months(whole(months)?).ok();
    in_calendar(span.and_then(|span| day.checked_add(span).ok()))
}

pub fn days_after(days: Decimal, day: Date) -> Computed<Date> {
    add_days(day, days)
}

pub fn months_after(months: Decimal, day: Date) -> Computed<Date> {
    add_months(day, months)
}

pub fn subtract_days(day: Date, days: Decimal) -> Computed<Date> {
    add_days(day, negate(days))
}

pub fn subtract_months(day: Date, months: Decimal) -> Computed<Date> {
    add_months(day, negate(months))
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

pub fn min<T: Ord>(items: impl IntoIterator<Item = T>) -> Computed<T> {
    items.into_iter().min().ok_or(Failure::EmptyList)
}

pub fn max<T: Ord>(items: impl IntoIterator<Item = T>) -> Computed<T> {
    items.into_iter().max().ok_or(Failure::EmptyList)
}

pub fn any(items: impl IntoIterator<Item = bool>) -> bool {
    items.into_iter().any(|item| item)
}

pub fn all(items: impl IntoIterator<Item = bool>) -> bool {
    items.into_iter().all(|item| item)
}

pub fn contains(text: &str, part: &str) -> bool {
    text.contains(part)
}

pub fn starts_with(text: &str, part: &str) -> bool {
    text.starts_with(part)
}

pub fn ends_with(text: &str, part: &str) -> bool {
    text.ends_with(part)
}

pub fn string_length(text: &str) -> Decimal {
    text.chars().count().into()
}
