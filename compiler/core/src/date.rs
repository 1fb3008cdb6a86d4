//! Calendar dates as ISO text and as day numbers.

use jiff::SignedDuration;
use jiff::civil::Date;

const EPOCH: Date = Date::constant(1970, 1, 1);
const SECONDS_A_DAY: i64 = 86_400;

/// Whether the text is laid out as `YYYY-MM-DD`, be it a real day or not.
pub fn is_iso(text: &[u8]) -> bool {
    let fits = |(at, byte): (usize, &u8)| if at == 4 || at == 7 { *byte == b'-' } else { byte.is_ascii_digit() };
    text.len() == 10 && text.iter().enumerate().all(fits)
}

/// Reads exactly `YYYY-MM-DD`. jiff's own parser would also take a date-time and drop its time.
#[inline]
pub fn parse(text: &str) -> Option<Date> {
    parse_bytes(text.as_bytes())
}

pub fn parse_bytes(text: &[u8]) -> Option<Date> {
    let number = |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + i16::from(digit - b'0'));
    let bytes = Some(text).filter(|bytes| is_iso(bytes))?;
    Date::new(number(&bytes[..4]), number(&bytes[5..7]) as i8, number(&bytes[8..]) as i8).ok()
}

/// Why `parse` refused the text.
pub fn refusal(text: &str) -> String {
    let why = if is_iso(text.as_bytes()) { "a day in the calendar" } else { "a date written as YYYY-MM-DD" };
    format!("{} is not {why}", crate::json::quoted(&crate::text::clip(text)))
}

/// Days since 1970-01-01.
#[inline]
pub fn to_days(date: Date) -> i64 {
    date.duration_since(EPOCH).as_secs() / SECONDS_A_DAY
}

pub fn from_days(days: i64) -> Option<Date> {
    EPOCH.checked_add(SignedDuration::from_secs(days.checked_mul(SECONDS_A_DAY)?)).ok()
}
