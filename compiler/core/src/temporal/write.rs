//! Times and durations as text.

use std::fmt;

use super::{Temporal, Unit};
use crate::{Decimal, number};

/// ISO 8601, but that a zone is written as FEEL has it.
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
                if let Some(day) = self.signed_date().filter(|_| self.unit == Unit::DateTime) {
                    let sign = if day.year() < 0 { "-" } else { "" };
                    write!(f, "{sign}{:04}-{:02}-{:02}T", day.year().abs(), day.month(), day.day())?;
                }
                write!(f, "{hours:02}:{minutes:02}:{}{seconds}", if seconds < Decimal::TEN { "0" } else { "" })?;
                if let Some(offset) = self.offset.filter(|offset| Some(*offset) != self.usual_offset()) {
                    Offset(offset).fmt(f)?;
                }
                self.zone.map_or(Ok(()), |zone| write!(f, "@{}", zone.name()))
            }
        }
    }
}

impl Temporal {
    /// The offset that its zone and its reading imply.
    fn usual_offset(self) -> Option<i32> {
        let zone = self.zone?;
        let reading = number::to_integer(self.amount.floor())? + i64::from(self.offset?);
        Some(zone.offsets_showing(reading).0)
    }
}

/// In seconds.
pub(super) struct Offset(pub i32);

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return f.write_str("Z");
        }
        let size = self.0.abs();
        write!(f, "{}{:02}:{:02}", if self.0 < 0 { '-' } else { '+' }, size / 3600, size / 60 % 60)?;
        if size % 60 == 0 { Ok(()) } else { write!(f, ":{:02}", size % 60) }
    }
}
