//! Time as the store holds it: milliseconds since 1970.

use std::time::Duration;

use jiff::Timestamp;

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
