//! Times, date-times and the two kinds of duration. Each is an exact place on a number line.

mod parse;
mod write;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

pub use parse::parse_offset;

use crate::zone::Zone;
use crate::{Date, Decimal, date, number};

pub const DAY: i64 = 86_400;
pub const WIDEST_OFFSET: i32 = 23 * 3600 + 59 * 60;
/// A fact may have a wider offset than FEEL can make.
pub const FEEL_WIDEST_OFFSET: i32 = 18 * 3600;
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
    /// A time of day in a zone. With no date it has no offset, so it is comparable only within its zone.
    Zone(Zone),
}

impl Clock {
    /// As in "it has ...".
    pub fn description(self) -> String {
        match self {
            Self::Local => "no offset".to_owned(),
            Self::Offset => "an offset".to_owned(),
            Self::Zone(zone) => format!("the zone {}", zone.name()),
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
    /// A date-time then has the zone's offset at that instant, and a time has none.
    pub zone: Option<Zone>,
}

impl Unit {
    pub fn name(self) -> &'static str {
        ["time", "date-time", "duration", "months"][self as usize]
    }

    pub fn example(self) -> &'static str {
        ["09:30:00Z", "2027-03-31T09:30:00Z", "P1DT2H", "P1Y2M"][self as usize]
    }

    pub fn example_on(self, clock: Clock) -> &'static str {
        if clock == Clock::Offset { self.example() } else { self.example().trim_end_matches('Z') }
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
        let widest = if matches!(clock, None | Some(Clock::Offset)) { i64::from(WIDEST_OFFSET) } else { 0 };
        match self {
            Self::Time => (-widest, DAY + widest),
            Self::DateTime => (date::to_days(Date::MIN) * DAY - widest, (date::to_days(Date::MAX) + 1) * DAY + widest),
            Self::Duration | Self::Months => (-(1 << 50), 1 << 50),
        }
    }

    /// A value with this amount, in UTC if that can be written.
    pub fn at(self, amount: Decimal) -> Option<Temporal> {
        let offsets = if self.has_clock() { [0, WIDEST_OFFSET, -WIDEST_OFFSET].map(Some) } else { [None; 3] };
        offsets.into_iter().find_map(|offset| Temporal::new(self, amount, offset))
    }
}

impl Temporal {
    /// `None` if it cannot be written: past the calendar, or a fraction of a month.
    pub fn new(unit: Unit, amount: Decimal, offset: Option<i32>) -> Option<Self> {
        let (new, (low, high)) = (Self { unit, amount, offset, zone: None }, unit.bounds(None));
        let is_valid = amount >= low.into()
            && amount < high.into()
            && match unit {
                Unit::Time => new.local().0 == 0,
                Unit::DateTime => new.signed_date().is_some(),
                Unit::Duration => true,
                Unit::Months => amount.is_integer(),
            };
        is_valid.then_some(new)
    }

    /// The date-time at an instant, or the time that the zone's clock shows.
    pub fn zoned(unit: Unit, amount: Decimal, zone: Zone) -> Option<Self> {
        let instant = number::to_integer(amount.floor())?;
        let offset = (unit == Unit::DateTime).then(|| zone.offset_at(instant));
        let new = Self::new(unit, amount, offset).filter(|_| offset.unwrap_or(0).abs() <= WIDEST_OFFSET)?;
        Some(Self { zone: Some(zone), ..new })
    }

    /// A local reading as that of a zone. One that the clock skips moves on by the length of the gap. One that it
    /// shows twice is the first, unless the second has the `preferred` offset.
    pub fn placed_in(self, zone: Zone, preferred: Option<i32>) -> Option<Self> {
        if self.unit == Unit::Time {
            return Self::zoned(self.unit, self.amount, zone);
        }
        let (first, second) = zone.offsets_showing(number::to_integer(self.amount.floor())?);
        let offset = second.filter(|_| second == preferred).unwrap_or(first);
        Self::zoned(self.unit, self.amount - Decimal::from(offset), zone)
    }

    /// Equal, and written alike too.
    pub fn is_identical(self, other: Self) -> bool {
        (self.unit, self.amount, self.offset, self.zone) == (other.unit, other.amount, other.offset, other.zone)
    }

    /// Whether its text can be read as a fact. A computed one may have too many decimal places, a zone, or a year
    /// before 0.
    #[inline]
    pub fn is_readable(self) -> bool {
        let is_early = self.unit == Unit::DateTime && self.amount.is_sign_negative() && self.date().is_none();
        self.amount.scale() as usize <= MOST_PLACES && self.zone.is_none() && !is_early
    }

    /// A duration has none.
    #[inline]
    pub fn clock(self) -> Option<Clock> {
        let clock = if self.offset.is_some() { Clock::Offset } else { self.zone.map_or(Clock::Local, Clock::Zone) };
        self.unit.has_clock().then_some(clock)
    }

    /// On the clock of its own offset: the day number, and the seconds into that day.
    pub fn local(self) -> (i64, Decimal) {
        let whole = number::to_integer(self.amount.floor()).unwrap_or(0) + i64::from(self.offset.unwrap_or(0));
        (whole.div_euclid(DAY), Decimal::from(whole.rem_euclid(DAY)) + (self.amount - self.amount.floor()))
    }

    /// A date is never before the year 0, though a date-time may be.
    pub fn date(self) -> Option<Date> {
        self.signed_date().filter(|day| day.year() >= 0)
    }

    pub fn signed_date(self) -> Option<Date> {
        date::from_days(self.local().0)
    }

    /// The days, hours, minutes and seconds of a duration's size, or of a time on its own clock.
    pub fn parts(self) -> (i64, i64, i64, Decimal) {
        let (days, seconds) =
            if self.unit == Unit::Duration { Self { amount: self.amount.abs(), ..self } } else { self }.local();
        let minutes = number::to_integer(seconds.floor()).unwrap_or(0) / 60;
        (days, minutes / 60, minutes % 60, (seconds - Decimal::from(minutes * 60)).normalize())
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
