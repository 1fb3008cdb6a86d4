//! Reading times and durations: strictly from JSON, and in FEEL's own spelling from a policy.

use super::write::Offset;
use super::{DAY, FEEL_WIDEST_OFFSET, MOST_PLACES, Temporal, Unit};
use crate::zone::{self, Zone};
use crate::{Date, Decimal, date, json, number, text};

impl Unit {
    /// RFC 3339, but that the offset may be left out. It takes a zone's name only inside [`zone::reading`].
    pub fn parse(self, text: &str) -> Option<Temporal> {
        self.parse_unzoned(text).or_else(|| {
            let (text, name) = text.split_once('@')?;
            self.parse_in(text, zone::readable(name)?)
        })
    }

    fn parse_unzoned(self, text: &str) -> Option<Temporal> {
        match self {
            Self::Time => time(text).map(|(amount, offset)| Temporal { unit: self, amount, offset, zone: None }),
            Self::DateTime => {
                let (day, clock) = text.split_once(['T', 't'])?;
                let (amount, offset) = time(clock)?;
                Some(Temporal {
                    unit: self,
                    amount: amount + Decimal::from(date::to_days(date::parse(day)?) * DAY),
                    offset,
                    zone: None,
                })
            }
            Self::Duration | Self::Months => {
                let rest = text
                    .strip_prefix('-')
                    .unwrap_or(text)
                    .strip_prefix('P')
                    .filter(|rest| !rest.is_empty() && !rest.ends_with('T'))?;
                let (days, clock) = rest.split_once('T').unwrap_or((rest, ""));
                let amount = match self {
                    Self::Months => sum_of(rest, &[('Y', 12), ('M', 1)])?,
                    _ => sum_of(days, &[('W', 7 * DAY), ('D', DAY)])?
                        .checked_add(sum_of(clock, &[('H', 3600), ('M', 60), ('S', 1)])?)?,
                };
                Temporal::new(self, if text.starts_with('-') { Decimal::ZERO - amount } else { amount }, None)
            }
        }
    }

    /// Why `parse` refused the text.
    pub fn refusal(self, text: &str) -> String {
        let hint = match text.split_once('@') {
            _ if !self.has_clock() => "",
            Some((time, _)) if self.parse(time).is_some() => ": give its offset, since only a policy can name a zone",
            _ if with_colon(text).is_some_and(|text| self.parse(&text).is_some()) => {
                ": its offset needs a colon, as in +02:00"
            }
            _ => "",
        };
        self.mismatch(text) + hint
    }

    fn mismatch(self, text: &str) -> String {
        format!("{} is not {}, such as \"{}\"", json::quoted(&text::clip(text)), self.description(), self.example())
    }

    /// As FEEL has it, from XML Schema: with 24:00:00 and years before 0, and with no leap second. A date-time may be
    /// a date alone, and an offset may lack its colon.
    pub fn parse_feel(self, text: &str) -> Option<Temporal> {
        let (amount, offset) = match self {
            Self::Months => return self.parse_unzoned(text),
            Self::Duration => return self.parse_unzoned(text).or_else(|| self.parse_unzoned(&text.replace(".S", "S"))),
            Self::Time => feel_time(text).map(|(amount, offset, _)| (amount, offset))?,
            Self::DateTime => {
                let (day, clock) = text.split_once(['T', 't']).unwrap_or((text, "00:00:00"));
                let (amount, offset, is_next_day) = feel_time(clock)?;
                let day = date::to_days(signed_date(day)?) + i64::from(is_next_day);
                (amount + Decimal::from(day * DAY), offset)
            }
        };
        Temporal::new(self, amount, offset)
    }

    /// The same in a policy's own text, which may name a zone.
    pub fn parse_literal(self, text: &str) -> Result<Temporal, String> {
        let parsed = match text.split_once('@').filter(|_| self.has_clock()) {
            Some((time, name)) => self.parse_in(time, zone::find(name)?),
            None => self.parse_feel(text),
        };
        parsed.ok_or_else(|| self.mismatch(text))
    }

    /// A value that a policy writes as plain text: as a fact is written, or else with a zone or a year before 0.
    pub(crate) fn parse_plain(self, text: &str) -> Result<Temporal, String> {
        match self.parse(text) {
            Some(parsed) => Ok(parsed),
            None if text.contains('@') || text.starts_with('-') => self.parse_literal(text),
            None => Err(self.refusal(text)),
        }
    }

    /// An offset stands before the zone only for the second time that its clock shows a reading.
    fn parse_in(self, text: &str, zone: Zone) -> Option<Temporal> {
        let clock_at = text.find(['T', 't']).unwrap_or(0);
        let offset_at = text[clock_at..].find(['Z', '+', '-']).map_or(text.len(), |at| clock_at + at);
        let (reading, offset) = text.split_at(offset_at);
        let local = self.parse_feel(reading).filter(|local| self.has_clock() && local.offset.is_none())?;
        if offset.is_empty() {
            return local.placed_in(zone, None);
        }
        let (_, second) = zone.offsets_showing(number::to_integer(local.amount.floor())?);
        let second = second.filter(|second| self == Self::DateTime && Offset(*second).to_string() == offset)?;
        local.placed_in(zone, Some(second))
    }

    /// Whether some letters of a duration's text call for this kind.
    pub fn is_marked_in(self, part: &str) -> bool {
        let is_of_days = part.contains(['W', 'D', 'T', 'H', 'S']);
        match self {
            Self::Duration => is_of_days,
            Self::Months => part.contains('Y') || (part.contains('M') && !is_of_days),
            Self::Time | Self::DateTime => false,
        }
    }
}

/// `Z` or `+02:00`, in seconds.
pub fn parse_offset(text: &str) -> Option<i32> {
    feel_time(&format!("00:00:00{text}")).filter(|_| text.starts_with(['Z', '+', '-']))?.1
}

fn signed_date(text: &str) -> Option<Date> {
    let Some(digits) = text.strip_prefix('-') else { return date::parse(text) };
    let day = date::parse(digits).filter(|day| day.year() > 0)?;
    Date::new(-day.year(), day.month(), day.day()).ok()
}

/// The text with `+02:00` at its end, if it has `+0200` there.
fn with_colon(text: &str) -> Option<String> {
    let (rest, offset) = text.split_at_checked(text.len().checked_sub(5)?)?;
    let digits = offset.strip_prefix(['+', '-']).filter(|digits| number::is_digits(digits))?;
    Some(format!("{rest}{}:{}", &offset[..3], &digits[2..]))
}

/// What [`time`] gives, and whether it is the midnight that ends the day.
fn feel_time(text: &str) -> Option<(Decimal, Option<i32>, bool)> {
    if let Some(rest) = text.strip_prefix("24:00:00") {
        let (amount, offset, _) = feel_time(&format!("00:00:00{rest}"))?;
        return (amount == Decimal::from(-offset.unwrap_or(0))).then_some((amount, offset, true));
    }
    let (amount, offset) = time(text).or_else(|| time(&with_colon(text)?))?;
    let is_leap = text.get(6..8) == Some("60");
    (!is_leap && offset.unwrap_or(0).abs() <= FEEL_WIDEST_OFFSET).then_some((amount, offset, false))
}

fn seconds(text: &str) -> Option<Decimal> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_plain = number::is_digits(whole) && number::is_digits(fraction) && fraction.len() <= MOST_PLACES;
    number::parse(text).ok().filter(|_| is_plain)
}

fn sum_of(mut rest: &str, units: &[(char, i64)]) -> Option<Decimal> {
    let mut total = Decimal::ZERO;
    for &(unit, size) in units {
        if let Some((digits, after)) = rest.split_once(unit) {
            let count = seconds(digits).filter(|_| unit == 'S' || number::is_digits(digits))?;
            (total, rest) = (total.checked_add(count.checked_mul(size.into())?)?, after);
        }
    }
    rest.is_empty().then_some(total)
}

/// RFC 3339's time, whose offset may be left out: seconds from midnight in UTC, and the offset.
fn time(text: &str) -> Option<(Decimal, Option<i32>)> {
    let two_digits = |digits: &str, most: i32| {
        digits.parse::<i32>().ok().filter(|&value| digits.len() == 2 && number::is_digits(digits) && value <= most)
    };
    let hours_and_minutes = |clock: &str| {
        clock
            .split_once(':')
            .and_then(|(hour, minute)| Some(two_digits(hour, 23)? * 3600 + two_digits(minute, 59)? * 60))
    };
    let (clock, zone) = text.split_at(text.find(['Z', 'z', '+', '-']).unwrap_or(text.len()));
    let offset = match zone.split_at_checked(1) {
        None => None,
        Some(("Z" | "z", "")) => Some(0),
        Some(("+", east)) => Some(hours_and_minutes(east)?),
        Some(("-", west)) => Some(-hours_and_minutes(west)?),
        _ => return None,
    };
    let (clock, second) = clock.rsplit_once(':')?;
    let minute = hours_and_minutes(clock)? - offset.unwrap_or(0);
    // A leap second counts as the one before it.
    let is_leap =
        two_digits(second.split('.').next()?, if i64::from(minute).rem_euclid(DAY) == DAY - 60 { 60 } else { 59 })?
            == 60;
    Some((seconds(second)? + Decimal::from(minute - i32::from(is_leap)), offset))
}
