//! Times and durations as Pydantic and zod write them, where that is not as FEEL does.

use super::Format;
use crate::temporal::{DAY, Temporal, Unit};
use crate::{Decimal, number};

/// The lengths that Pydantic gives a year and a month. It writes 400 days as `P1Y35D`.
const DAYS: [(char, i64); 4] = [('Y', 365 * DAY), ('M', 30 * DAY), ('W', 7 * DAY), ('D', DAY)];
const CLOCK: [(char, i64); 3] = [('H', 3600), ('M', 60), ('S', 1)];

/// How each of zod's patterns for a date-time begins.
const ZOD_DATE: &str = concat!(
    r"^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-",
    r"(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T",
);
/// `z.iso.time()`, and the same with `precision: 0`.
const ZOD_TIMES: [&str; 2] =
    [r"^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?$", r"^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d$"];

/// `z.iso.duration()`. zod gives a year or a month no length.
pub const ZOD_DURATION: &str =
    r"^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$";

/// zod says that a time is local by its pattern alone. Only a pattern that takes what Spine writes gives a format.
pub fn of_pattern(source: &str, matches: impl Fn(&str) -> bool) -> Option<Format> {
    if ZOD_TIMES.contains(&source) {
        return Some(Format::Local(Unit::Time));
    }
    (source.starts_with(ZOD_DATE) && matches("2027-03-31T09:30:00")).then_some(Format::AnyDateTime)
}

/// Reads any spelling that some format allows.
pub fn parse(unit: Unit, text: &str) -> Option<Temporal> {
    match unit {
        Unit::Duration => unit.parse(text).or_else(|| duration(text)),
        Unit::Months => unit.parse(text),
        // A local time may leave out its seconds.
        Unit::Time | Unit::DateTime => {
            unit.parse(text).or_else(|| unit.parse(&format!("{text}:00")).filter(|time| time.offset.is_none()))
        }
    }
}

/// Whether a duration counts any years or months.
pub fn has_months(text: &str) -> bool {
    let days = text.split_once('T').map_or(text, |(days, _)| days);
    days.rfind(['Y', 'M']).is_some_and(|end| days[..end].contains(|c| matches!(c, '1'..='9')))
}

/// ISO 8601, with a sign.
fn duration(text: &str) -> Option<Temporal> {
    let rest = text.strip_prefix(['-', '+']).unwrap_or(text).strip_prefix('P')?;
    if rest.is_empty() || rest.ends_with('T') {
        return None;
    }
    let (days, clock) = rest.split_once('T').unwrap_or((rest, ""));
    let size = seconds(days, &DAYS)?.checked_add(seconds(clock, &CLOCK)?)?;
    let amount = if text.starts_with('-') { Decimal::ZERO - size } else { size };
    Temporal::new(Unit::Duration, amount, None)
}

fn seconds(mut rest: &str, units: &[(char, i64)]) -> Option<Decimal> {
    // More than this, and a product might be rounded.
    const MOST_PLACES: usize = 12;
    let mut total = Decimal::ZERO;
    for &(unit, size) in units {
        let Some((digits, after)) = rest.split_once(unit) else { continue };
        let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, "0"));
        if !number::is_digits(whole) || !number::is_digits(fraction) || fraction.len() > MOST_PLACES {
            return None;
        }
        let count = number::parse(&format!("{whole}.{fraction}")).ok()?;
        total = total.checked_add(count.checked_mul(size.into())?)?;
        rest = after;
    }
    rest.is_empty().then_some(total)
}
