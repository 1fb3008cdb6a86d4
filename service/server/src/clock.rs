//! Time as the store holds it: milliseconds since 1970.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;

use crate::problem::{Problem, Result};

pub const DAY_MS: i64 = 86_400_000;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// The nearest time that can be written. The last is 9999-12-30T22:00:00Z, so that it has a date in every zone.
fn writable(time: i64) -> i64 {
    time.clamp(Timestamp::MIN.as_second() * 1000, Timestamp::MAX.as_second() * 1000)
}

pub fn timestamp(time: i64) -> Timestamp {
    Timestamp::from_millisecond(writable(time)).unwrap_or(Timestamp::MAX)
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
///
/// The end of the year 9999, which people write for "never", is the last time that can be written.
pub fn span(name: &str, value: &str) -> Result<[i64; 2]> {
    // An offset's `+` arrives as a space unless it was encoded.
    if let Some(instant) = instant(value).or_else(|| instant(&value.replace(' ', "+"))) {
        return Ok([writable(instant); 2]);
    }
    let Some(day) = day(value) else {
        return Err(Problem::invalid(name, "write a day as 2026-03-31, or an instant as 2026-03-31T17:00:00Z"));
    };
    let midnight = in_utc(day.into());
    Ok([midnight, midnight + DAY_MS - 1].map(writable))
}

pub fn day(text: &str) -> Option<Date> {
    // jiff would also read a date out of a time, and drop the rest.
    text.parse().ok().filter(|_| text.len() == "2026-03-31".len())
}

/// It is read in pieces, since a `Timestamp` refuses the last day of 9999.
fn instant(text: &str) -> Option<i64> {
    let pieces = Pieces::parse(text).ok()?;
    let offset = i64::from(pieces.to_numeric_offset()?.seconds()) * 1000;
    Some(in_utc(pieces.date().to_datetime(pieces.time()?)) - offset)
}

fn in_utc(time: DateTime) -> i64 {
    time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_millis() as i64
}
