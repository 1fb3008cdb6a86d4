//! Times and durations from text, and the offsets and zones of times.

use super::{Computed, Failure, make_time, on_day};
use crate::temporal::{FEEL_WIDEST_OFFSET, Temporal, Unit, parse_offset};
use crate::zone::Zone;
use crate::{Date, Decimal, number};

type Timed = Computed<Temporal>;

fn parse(unit: Unit, text: &str) -> Timed {
    unit.parse_feel(text).ok_or_else(|| if text.contains('@') { Failure::UnknownZone } else { Failure::Malformed })
}

pub fn parse_time(text: &str) -> Timed {
    parse(Unit::Time, text)
}

pub fn parse_date_time(text: &str) -> Timed {
    parse(Unit::DateTime, text)
}

pub fn parse_time_of_language_1(text: &str) -> Timed {
    Unit::Time.parse(text).ok_or(Failure::Malformed)
}

pub fn parse_date_time_of_language_1(text: &str) -> Timed {
    Unit::DateTime.parse(text).or_else(|| Unit::DateTime.parse(&format!("{text}T00:00:00"))).ok_or(Failure::Malformed)
}

pub fn parse_duration(text: &str) -> Timed {
    let failure = || if Unit::Months.parse(text).is_some() { Failure::UnexpectedMonths } else { Failure::Malformed };
    Unit::Duration.parse_feel(text).ok_or_else(failure)
}

pub fn parse_months(text: &str) -> Timed {
    Unit::Months.parse(text).ok_or(Failure::Malformed)
}

/// The same reading, on the clock that `like` is on.
pub fn placed(time: Temporal, like: Temporal) -> Timed {
    if time.offset.is_some() || time.zone.is_some() {
        return Err(Failure::PlacedTwice);
    }
    Ok(Temporal { amount: time.amount - Decimal::from(like.offset.unwrap_or(0)), ..like })
}

fn midnight_at(offset: Option<i32>) -> Timed {
    let offset = offset.ok_or(Failure::NoSuchOffset)?;
    Temporal::new(Unit::Time, (-offset).into(), Some(offset)).ok_or(Failure::NoSuchOffset)
}

pub fn make_time_at(hour: Decimal, minute: Decimal, second: Decimal, offset: Temporal) -> Timed {
    let seconds = number::to_integer(offset.amount).and_then(|seconds| i32::try_from(seconds).ok());
    let is_offset = |seconds: &i32| seconds % 60 == 0 && (-FEEL_WIDEST_OFFSET..=FEEL_WIDEST_OFFSET).contains(seconds);
    placed(make_time(hour, minute, second)?, midnight_at(seconds.filter(is_offset))?)
}

pub fn on_day_at(day: Date, time: Temporal, offset: &str) -> Timed {
    on_day(day, placed(time, midnight_at(parse_offset(offset))?)?)
}

/// The same instant, with another offset.
pub fn seen_at(instant: Temporal, offset: &str) -> Timed {
    instant.offset.ok_or(Failure::MixedClocks)?;
    let offset = parse_offset(offset).ok_or(Failure::NoSuchOffset)?;
    Temporal::new(Unit::DateTime, instant.amount, Some(offset)).ok_or(Failure::NoSuchDate)
}

pub fn has_offset(time: Temporal) -> bool {
    time.offset.is_some()
}

/// The checker makes it null where there is none.
pub fn offset_of(time: Temporal) -> Temporal {
    Temporal { unit: Unit::Duration, amount: time.offset.unwrap_or(0).into(), offset: None, zone: None }
}

/// The checker makes it null where it is empty.
pub fn zone_of(time: Temporal) -> &'static str {
    time.zone.map_or("", Zone::name)
}

pub fn are_identical(a: Temporal, b: Temporal) -> bool {
    a.is_identical(b)
}
