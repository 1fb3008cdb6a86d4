//! Time as the store holds it: milliseconds since 1970.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::problem::{Problem, Result};

const DAY_MS: i64 = 86_400_000;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn timestamp(time: i64) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or(Timestamp::UNIX_EPOCH)
}

/// RFC 3339, as records write it.
pub fn text(time: i64) -> String {
    format!("{:.3}", timestamp(time))
}

/// A time that has passed is no time at all.
pub fn duration(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.try_into().unwrap_or(0))
}

/// The first and last millisecond of a day or an instant, which is the parameter `name`.
pub fn span(name: &str, value: &str) -> Result<[i64; 2]> {
    // An offset's `+` arrives as a space unless it was encoded.
    let instant = value.parse::<Timestamp>().or_else(|_| value.replace(' ', "+").parse());
    // jiff would also read a date out of a time that has no offset.
    let day = value.parse::<Date>().ok().filter(|_| value.len() == "2026-03-31".len());
    match (instant, day.map(|day| day.duration_since(Date::constant(1970, 1, 1)).as_secs() * 1000)) {
        (Ok(instant), _) => Ok([instant.as_millisecond(); 2]),
        (_, Some(midnight)) => Ok([midnight, midnight + DAY_MS - 1]),
        _ => Err(Problem::invalid(name, "write a day as 2026-03-31, or an instant as 2026-03-31T17:00:00Z")),
    }
}
