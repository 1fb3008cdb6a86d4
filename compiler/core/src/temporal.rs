//! Times, date-times and the two kinds of duration. Each is an exact place on a number line.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Date, Decimal, date, number};

pub const DAY: i64 = 86_400;
const WIDEST_OFFSET: i32 = 23 * 3600 + 59 * 60;
/// With these, any date-time still fits in a `Decimal`.
const MOST_PLACES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Time,
    DateTime,
    Duration,
    Months,
}

/// Whether a time has an offset. One that has none is on some local clock, and is no known instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Clock {
    Local,
    Offset,
}

impl Clock {
    /// As in "it has ...".
    pub fn description(self) -> &'static str {
        match self {
            Self::Local => "no offset",
            Self::Offset => "an offset",
        }
    }
}

/// Values are compared by their amounts, so equal instants are equal whatever their offsets.
/// That means something only if both are on one [`Clock`], which [`crate::feel::clocks`] sees to.
#[derive(Clone, Copy, Debug)]
pub struct Temporal {
    pub unit: Unit,
    /// Months, or seconds: from midnight or 1970 for a time or a date-time, in UTC if it has an offset.
    pub amount: Decimal,
    pub offset: Option<i32>,
}

impl Unit {
    pub fn name(self) -> &'static str {
        ["time", "date-time", "duration", "months"][self as usize]
    }

    pub fn example(self) -> &'static str {
        ["09:30:00Z", "2027-03-31T09:30:00Z", "P1DT2H", "P1Y2M"][self as usize]
    }

    pub fn example_on(self, clock: Clock) -> &'static str {
        if clock == Clock::Local { self.example().trim_end_matches('Z') } else { self.example() }
    }

    /// Whether its values are points in time, which may have an offset.
    pub fn has_clock(self) -> bool {
        matches!(self, Self::Time | Self::DateTime)
    }

    pub fn description(self) -> &'static str {
        ["a time", "a date-time", "a duration of days and time", "a duration in months"][self as usize]
    }

    /// Bounds on the amount. An offset can take a time outside its own day.
    pub fn bounds(self, clock: Option<Clock>) -> (i64, i64) {
        let widest = if clock == Some(Clock::Local) { 0 } else { i64::from(WIDEST_OFFSET) };
        match self {
            Self::Time => (-widest, DAY + widest),
            Self::DateTime => {
                (date::to_days(Date::constant(0, 1, 1)) * DAY - widest, (date::to_days(Date::MAX) + 1) * DAY + widest)
            }
            Self::Duration | Self::Months => (-(1 << 50), 1 << 50),
        }
    }

    pub fn parse(self, text: &str) -> Option<Temporal> {
        match self {
            Self::Time => time(text).map(|(amount, offset)| Temporal { unit: self, amount, offset }),
            Self::DateTime => {
                let (day, clock) = text.split_once(['T', 't'])?;
                let (amount, offset) = time(clock)?;
                Some(Temporal {
                    unit: self,
                    amount: amount + Decimal::from(date::to_days(date::parse(day)?) * DAY),
                    offset,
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
        format!(
            "{} is not {}, such as \"{}\"",
            crate::json::quoted(&crate::text::clip(text)),
            self.description(),
            self.example()
        )
    }

    /// A value with this amount, in UTC if that can be written.
    pub fn at(self, amount: Decimal) -> Option<Temporal> {
        let offsets = if self.has_clock() { [0, WIDEST_OFFSET, -WIDEST_OFFSET].map(Some) } else { [None; 3] };
        offsets.into_iter().find_map(|offset| Temporal::new(self, amount, offset))
    }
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

impl Temporal {
    /// `None` if it cannot be written: past the calendar, or a fraction of a month.
    pub fn new(unit: Unit, amount: Decimal, offset: Option<i32>) -> Option<Self> {
        let (new, (low, high)) = (Self { unit, amount, offset }, unit.bounds(None));
        let is_valid = amount >= low.into()
            && amount < high.into()
            && match unit {
                Unit::Time => new.local().0 == 0,
                Unit::DateTime => new.date().is_some(),
                Unit::Duration => true,
                Unit::Months => amount.is_integer(),
            };
        is_valid.then_some(new)
    }

    /// Whether its text can be read back. A computed one may have too many decimal places.
    #[inline]
    pub fn is_readable(self) -> bool {
        self.amount.scale() as usize <= MOST_PLACES
    }

    /// A duration has none.
    #[inline]
    pub fn clock(self) -> Option<Clock> {
        self.unit.has_clock().then_some(if self.offset.is_some() { Clock::Offset } else { Clock::Local })
    }

    /// On the clock of its own offset: the day number, and the seconds into that day.
    pub fn local(self) -> (i64, Decimal) {
        let whole = number::to_integer(self.amount.floor()).unwrap_or(0) + i64::from(self.offset.unwrap_or(0));
        (whole.div_euclid(DAY), Decimal::from(whole.rem_euclid(DAY)) + (self.amount - self.amount.floor()))
    }

    pub fn date(self) -> Option<Date> {
        date::from_days(self.local().0).filter(|day| day.year() >= 0)
    }

    /// The days, hours, minutes and seconds of a duration's size, or of a time on its own clock.
    pub fn parts(self) -> (i64, i64, i64, Decimal) {
        let (days, seconds) =
            if self.unit == Unit::Duration { Self { amount: self.amount.abs(), ..self } } else { self }.local();
        let minutes = number::to_integer(seconds.floor()).unwrap_or(0) / 60;
        (days, minutes / 60, minutes % 60, (seconds - Decimal::from(minutes * 60)).normalize())
    }
}

/// ISO 8601.
impl fmt::Display for Temporal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, hours, minutes, seconds) = self.parts();
        let sign = if self.amount < Decimal::ZERO { "-" } else { "" };
        let part = |count: Decimal, unit: &str| if count.is_zero() { String::new() } else { format!("{count}{unit}") };
        match self.unit {
            Unit::Months if self.amount.is_zero() => f.write_str("P0M"),
            Unit::Duration if self.amount.is_zero() => f.write_str("PT0S"),
            Unit::Months => {
                let months = number::to_integer(self.amount.abs()).unwrap_or(0);
                write!(f, "{sign}P{}{}", part((months / 12).into(), "Y"), part((months % 12).into(), "M"))
            }
            Unit::Duration => {
                let clock = part(hours.into(), "H") + &part(minutes.into(), "M") + &part(seconds, "S");
                write!(f, "{sign}P{}{}{clock}", part(days.into(), "D"), if clock.is_empty() { "" } else { "T" })
            }
            Unit::Time | Unit::DateTime => {
                if let Some(day) = self.date().filter(|_| self.unit == Unit::DateTime) {
                    write!(f, "{day}T")?;
                }
                write!(f, "{hours:02}:{minutes:02}:{}{seconds}", if seconds < Decimal::TEN { "0" } else { "" })?;
                match self.offset {
                    None => Ok(()),
                    Some(0) => f.write_str("Z"),
                    Some(offset) => write!(
                        f,
                        "{}{:02}:{:02}",
                        if offset < 0 { '-' } else { '+' },
                        offset.abs() / 3600,
                        offset.abs() / 60 % 60
                    ),
                }
            }
        }
    }
}

impl PartialEq for Temporal {
    fn eq(&self, other: &Self) -> bool {
        self.amount == other.amount
    }
}

impl Eq for Temporal {}

impl PartialOrd for Temporal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Temporal {
    fn cmp(&self, other: &Self) -> Ordering {
        self.amount.cmp(&other.amount)
    }
}

impl Hash for Temporal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.amount.hash(state);
    }
}
