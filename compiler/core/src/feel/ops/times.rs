//! Arithmetic on times, date-times and durations, and the parts of these and of dates.

use super::{Computed, Failure, add, add_days, divide, moved_by_months, multiply, negate, subtract, whole};
use crate::temporal::{DAY, Temporal, Unit};
use crate::{Date, Decimal, date, number};

type Timed = Computed<Temporal>;

fn make(unit: Unit, amount: Decimal, offset: Option<i32>) -> Timed {
    let failure = match unit {
        Unit::Months if !amount.is_integer() => Failure::NotWhole,
        Unit::DateTime | Unit::Time => Failure::NoSuchDate,
        _ => Failure::Overflow,
    };
    Temporal::new(unit, amount, offset).ok_or(failure)
}

/// Adds a duration to one of its own kind, or to a time or a date-time. A time wraps at midnight.
pub fn later(start: Temporal, by: Temporal) -> Timed {
    if (start.unit, by.unit) == (Unit::DateTime, Unit::Months) {
        return months_later(start, whole(by.amount)?);
    }
    let moved = Temporal { amount: add(start.amount, by.amount)?, ..start };
    let amount = if start.unit == Unit::Time { time_of(moved).amount } else { moved.amount };
    let later = match start.zone {
        Some(zone) => Temporal::zoned(start.unit, amount, zone).ok_or(Failure::NoSuchDate)?,
        None => make(start.unit, amount, start.offset)?,
    };
    // Only a date-time that is before the year 0 already may move about there.
    let is_too_early = start.unit == Unit::DateTime && amount.is_sign_negative() && later.date().is_none();
    if is_too_early && start.date().is_some() { Err(Failure::NoSuchDate) } else { Ok(later) }
}

/// The same reading of the clock, in another month.
fn months_later(start: Temporal, months: i64) -> Timed {
    let day = start.signed_date().ok_or(Failure::NoSuchDate)?;
    let day = moved_by_months(day, months, if day.year() < 0 { Date::MIN.year() } else { 0 })?;
    on_day_preferring(day, zoned_time_of(start), start.offset)
}

pub fn later_by(by: Temporal, start: Temporal) -> Timed {
    later(start, by)
}

pub fn earlier(start: Temporal, by: Temporal) -> Timed {
    later(start, reversed(by)?)
}

pub fn reversed(duration: Temporal) -> Timed {
    make(duration.unit, negate(duration.amount), None)
}

pub fn size(duration: Temporal) -> Timed {
    make(duration.unit, duration.amount.abs(), None)
}

pub fn between(later: Temporal, earlier: Temporal) -> Timed {
    make(Unit::Duration, subtract(later.amount, earlier.amount)?, None)
}

pub fn scaled(duration: Temporal, factor: Decimal) -> Timed {
    make(duration.unit, multiply(duration.amount, factor)?, None)
}

pub fn times(factor: Decimal, duration: Temporal) -> Timed {
    scaled(duration, factor)
}

/// To the nanosecond.
pub fn divided(duration: Temporal, divisor: Decimal) -> Timed {
    make(duration.unit, divide(duration.amount, divisor)?.round_dp(9), None)
}

/// What is left of a month is dropped.
fn whole_months(amount: Decimal) -> Timed {
    // A third of twelve months is four, though a third has only so many digits.
    make(Unit::Months, amount.round_dp(9).trunc(), None)
}

pub fn months_scaled(months: Temporal, factor: Decimal) -> Timed {
    whole_months(multiply(months.amount, factor)?)
}

pub fn times_months(factor: Decimal, months: Temporal) -> Timed {
    months_scaled(months, factor)
}

pub fn months_divided(months: Temporal, divisor: Decimal) -> Timed {
    whole_months(divide(months.amount, divisor)?)
}

/// The day on which a dated constant is read, unless its `first` value is later.
#[inline]
pub fn in_force(day: Date, first: Date) -> Computed<Date> {
    if day < first { Err(Failure::NotYetInForce(first)) } else { Ok(day) }
}

pub fn ratio(a: Temporal, b: Temporal) -> Computed {
    divide(a.amount, b.amount)
}

pub fn days_as_duration(days: Decimal) -> Timed {
    make(Unit::Duration, multiply(days, DAY.into())?, None)
}

/// The day that it is, that long after the date's midnight.
pub fn add_duration(day: Date, duration: Temporal) -> Computed<Date> {
    add_days(day, duration.local().0.into())
}

pub fn subtract_duration(day: Date, duration: Temporal) -> Computed<Date> {
    add_duration(day, reversed(duration)?)
}

pub fn day_of(instant: Temporal) -> Computed<Date> {
    instant.date().ok_or(Failure::NoSuchDate)
}

/// It keeps the offset, and no zone.
pub fn time_of(instant: Temporal) -> Temporal {
    let amount = instant.local().1 - Decimal::from(instant.offset.unwrap_or(0));
    Temporal { unit: Unit::Time, amount, offset: instant.offset, zone: None }
}

/// It keeps the zone in place of the offset, if there is one.
pub fn zoned_time_of(instant: Temporal) -> Temporal {
    match instant.zone {
        Some(_) => Temporal { unit: Unit::Time, amount: instant.local().1, offset: None, ..instant },
        None => time_of(instant),
    }
}

pub fn on_day(day: Date, time: Temporal) -> Timed {
    on_day_preferring(day, time, None)
}

fn on_day_preferring(day: Date, time: Temporal, offset: Option<i32>) -> Timed {
    let made = make(Unit::DateTime, add(time.amount, (date::to_days(day) * DAY).into())?, time.offset)?;
    time.zone.map_or(Ok(made), |zone| made.placed_in(zone, offset).ok_or(Failure::NoSuchDate))
}

pub fn make_time(hour: Decimal, minute: Decimal, second: Decimal) -> Timed {
    let is_below = |value: Decimal, limit: i64| value >= Decimal::ZERO && value < limit.into();
    let is_valid =
        is_below(hour, 24) && is_below(minute, 60) && is_below(second, 60) && hour.is_integer() && minute.is_integer();
    if is_valid {
        make(Unit::Time, (hour * Decimal::from(60) + minute) * Decimal::from(60) + second, None)
    } else {
        Err(Failure::OutOfRange)
    }
}

/// The whole months from one day to another.
#[inline]
pub fn months_between(from: Date, to: Date) -> Timed {
    let months = i64::from(to.year() - from.year()) * 12 + i64::from(to.month() - from.month());
    let is_short = i64::from(to.day() - from.day()).signum() == -months.signum();
    let whole = months - if is_short { months.signum() } else { 0 };
    Ok(Temporal { unit: Unit::Months, amount: number::of_integer(whole), offset: None, zone: None })
}

/// The [`years`] of [`months_between`], which is how a policy finds an age.
#[inline]
pub fn years_between(from: Date, to: Date) -> i64 {
    // Two days of the year are less than 512 apart here, so the division drops an unfinished year, either way.
    let place = |day: Date| i64::from(day.year()) * 512 + i64::from(day.month()) * 32 + i64::from(day.day());
    (place(to) - place(from)) / 512
}

#[inline]
pub fn year(day: Date) -> Decimal {
    day.year().into()
}

#[inline]
pub fn month(day: Date) -> Decimal {
    day.month().into()
}

#[inline]
pub fn day(day: Date) -> Decimal {
    day.day().into()
}

pub fn weekday(day: Date) -> Decimal {
    day.weekday().to_monday_one_offset().into()
}

pub fn day_of_year(day: Date) -> Decimal {
    day.day_of_year().into()
}

pub fn week_of_year(day: Date) -> Decimal {
    day.iso_week_date().week().into()
}

pub fn day_of_week(day: Date) -> &'static str {
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
        [day.weekday().to_monday_zero_offset() as usize]
}

pub fn month_of_year(day: Date) -> &'static str {
    [
        "January",
        "February",
        "March",
        "April",
        "May",
        "June",
        "July",
        "August",
        "September",
        "October",
        "November",
        "December",
    ][day.month() as usize - 1]
}

/// The parts of a negative duration are negative.
fn signed(of: Temporal, part: impl Into<Decimal>) -> Decimal {
    if of.unit == Unit::Duration && of.amount < Decimal::ZERO { negate(part.into()) } else { part.into() }
}

pub fn days(of: Temporal) -> Decimal {
    signed(of, of.parts().0)
}

pub fn hours(of: Temporal) -> Decimal {
    signed(of, of.parts().1)
}

pub fn minutes(of: Temporal) -> Decimal {
    signed(of, of.parts().2)
}

pub fn seconds(of: Temporal) -> Decimal {
    signed(of, of.parts().3)
}

#[inline]
pub fn years(of: Temporal) -> Decimal {
    number::of_integer(number::to_integer(of.amount).unwrap_or(0) / 12)
}

#[inline]
pub fn months(of: Temporal) -> Decimal {
    number::of_integer(number::to_integer(of.amount).unwrap_or(0) % 12)
}
