//! Rounding scaled integers, and their quotients.

use super::{Computed, Number, POWERS, WIDE, or_else, shifted};
use crate::feel::ops::Rounding;

/// Up to this many places, a quotient of two `i64`s rounds as its 28 digits do. It is either on the edge between
/// two results, and so has few digits, or further from that edge than 5e-20 of a unit, which those digits keep.
const MOST_PLACES_OF_A_QUOTIENT: u32 = 8;

/// `unit` is positive.
#[inline]
fn divided(units: i64, unit: i64, rounding: Rounding) -> i64 {
    let (kept, dropped) = (units / unit, units % unit);
    let twice = 2 * dropped.unsigned_abs();
    let is_away = rounding.goes_away(twice.cmp(&unit.unsigned_abs()), dropped != 0, kept % 2 != 0, units < 0);
    if is_away { kept + units.signum() } else { kept }
}

impl Number {
    #[inline]
    pub fn round(self, rounding: Rounding, places: u32) -> Computed {
        let form = u64::from(places);
        if self.form <= form && self.form < WIDE {
            return Ok(self);
        }
        let unit = POWERS.get(self.form.wrapping_sub(form) as usize).filter(|_| self.form < WIDE);
        let exact = unit.map(|&unit| Self { units: divided(self.units, unit, rounding), form });
        or_else(exact, || self.round_as_decimal(rounding, places))
    }

    #[cold]
    fn round_as_decimal(self, rounding: Rounding, places: u32) -> Computed {
        rounding.apply(self.decimal(), places.into()).map(Self::of)
    }

    /// Divides and then rounds, without finding the digits that are dropped.
    #[inline]
    pub fn round_over(self, divisor: Self, rounding: Rounding, places: u32) -> Computed {
        let fraction = self.as_fraction(divisor, places);
        let exact = fraction.map(|(units, unit)| Self { units: divided(units, unit, rounding), form: places.into() });
        or_else(exact, || self.round_over_as_decimals(divisor, rounding, places))
    }

    #[cold]
    fn round_over_as_decimals(self, divisor: Self, rounding: Rounding, places: u32) -> Computed {
        self.over(divisor)?.round(rounding, places)
    }

    /// The quotient times ten to the `places`, as an integer over a positive one.
    #[inline]
    fn as_fraction(self, divisor: Self, places: u32) -> Option<(i64, i64)> {
        if self.form | divisor.form >= WIDE || divisor.units <= 0 || places > MOST_PLACES_OF_A_QUOTIENT {
            return None;
        }
        let wanted = u64::from(places) + divisor.form;
        match wanted.checked_sub(self.form) {
            Some(missing) => Some((shifted(self.units, missing)?, divisor.units)),
            None => Some((self.units, shifted(divisor.units, self.form - wanted)?)),
        }
    }
}
