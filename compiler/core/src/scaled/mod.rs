//! Numbers as compiled and loaded policies compute with them: scaled integers, for as long as nothing rounds.
//!
//! Invariant: every operation gives the value, or the failure, that [`ops`] gives for the same decimals. It
//! works on one `i64` only where that is checked to be exact, and otherwise calls `ops`.

mod exact;
mod key;
mod rounding;

use std::cmp::Ordering;
use std::fmt;

pub use key::Key;

use crate::feel::ops::{self, Failure};
use crate::value::Value;
use crate::{Decimal, number};

type Computed = Result<Number, Failure>;

/// It is two words, so that it stays in registers, and a scale that is known folds away.
#[derive(Clone, Copy)]
pub struct Number {
    /// The value times ten to its scale. In a wide number, the low 64 bits of that, without the sign.
    units: i64,
    /// The scale. A wide number adds [`WIDE`], perhaps [`NEGATIVE`], and its high 32 bits in the upper half.
    form: u64,
}

const WIDE: u64 = 1 << 8;
const NEGATIVE: u64 = 1 << 9;
const MOST_PLACES: u64 = Decimal::MAX_SCALE as u64;

/// Each power of ten that an `i64` holds.
const POWERS: [i64; 19] = {
    let (mut powers, mut at) = ([1; 19], 1);
    while at < 19 {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

#[inline]
fn shifted(units: i64, places: u64) -> Option<i64> {
    units.checked_mul(*POWERS.get(places as usize)?)
}

/// The slow way's result is taken apart here. Passed on whole, it would send the quick way's through memory too.
#[inline(always)]
fn or_else(exact: Option<Number>, by_decimals: impl FnOnce() -> Computed) -> Computed {
    let Number { units, form } = match exact {
        Some(exact) => exact,
        None => by_decimals()?,
    };
    Ok(Number { units, form })
}

#[inline(always)]
fn trimmed_decimal(size: u64, is_negative: bool, places: u64) -> Decimal {
    let (size, places) = number::without_zeros(size, places);
    Decimal::from_parts(size as u32, (size >> 32) as u32, 0, is_negative, places as u32)
}

/// What [`Number::trimmed`] gives, for a fact that is passed on as it is.
#[inline]
pub fn trimmed(value: Decimal) -> Decimal {
    if value.scale() == 0 && value.is_sign_positive() { value } else { Number::of(value).trimmed() }
}

impl Number {
    pub const ZERO: Self = Self { units: 0, form: 0 };

    #[inline]
    pub const fn of(value: Decimal) -> Self {
        let parts = value.unpack();
        let low = ((parts.mid as u64) << 32 | parts.lo as u64) as i64;
        if parts.negative || parts.hi != 0 || low < 0 {
            return Self::of_negative_or_wide(low, parts.hi, parts.negative, parts.scale);
        }
        Self { units: low, form: parts.scale as u64 }
    }

    /// Most numbers in a policy are neither, and take half the time without these cases.
    ///
    /// It takes the parts, since a whole decimal would be copied to memory before each test.
    #[cold]
    const fn of_negative_or_wide(low: i64, high: u32, is_negative: bool, scale: u32) -> Self {
        if high == 0 && low >= 0 {
            return Self { units: -low, form: scale as u64 };
        }
        let sign = if is_negative { NEGATIVE } else { 0 };
        Self { units: low, form: (high as u64) << 32 | WIDE | sign | scale as u64 }
    }

    #[inline]
    pub const fn decimal(self) -> Decimal {
        if self.form <= MOST_PLACES && self.units >= 0 {
            return Decimal::from_parts(self.units as u32, (self.units >> 32) as u32, 0, false, self.form as u32);
        }
        let (low, is_negative) = match self.form & WIDE {
            0 => (self.units.unsigned_abs(), self.units < 0),
            _ => (self.units as u64, self.form & NEGATIVE != 0),
        };
        let (high, scale) = ((self.form >> 32) as u32, self.form as u8 as u32);
        Decimal::from_parts(low as u32, (low >> 32) as u32, high, is_negative, scale)
    }

    /// Without the trailing zeros that arithmetic leaves.
    #[inline(always)]
    pub fn trimmed(self) -> Decimal {
        match u64::try_from(self.units) {
            Ok(size) if self.form < WIDE => trimmed_decimal(size, false, self.form),
            _ => self.trimmed_negative_or_wide(),
        }
    }

    #[cold]
    fn trimmed_negative_or_wide(self) -> Decimal {
        if self.form < WIDE {
            trimmed_decimal(self.units.unsigned_abs(), true, self.form)
        } else {
            self.decimal().normalize()
        }
    }

    /// `None` unless it is whole, and fits.
    #[inline]
    pub fn to_integer(self) -> Option<i64> {
        if self.form == 0 { Some(self.units) } else { number::to_integer(self.decimal()) }
    }

    /// `step` is positive.
    #[inline]
    pub fn is_multiple_of(self, step: Self) -> bool {
        let is_within_places = step.units == 1 && self.form <= step.form && step.form < WIDE;
        is_within_places
            || match self.aligned(step) {
                Some((units, step, _)) => units % step == 0,
                None => number::is_multiple(self.decimal(), step.decimal()),
            }
    }

    /// Itself, as the argument for a parameter of type `integer`.
    #[inline]
    pub fn whole(self) -> Computed {
        if self.form == 0 { Ok(self) } else { ops::integer(self.decimal()).map(Self::of) }
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn compared(self, other: Self) -> Self {
        Self::from(self.cmp(&other) as i64)
    }

    /// Both in units of the finer scale, and that scale.
    #[inline]
    fn aligned(self, other: Self) -> Option<(i64, i64, u64)> {
        if self.form | other.form >= WIDE {
            None
        } else if self.form == other.form {
            Some((self.units, other.units, self.form))
        } else if self.form < other.form {
            Some((shifted(self.units, other.form - self.form)?, other.units, other.form))
        } else {
            Some((self.units, shifted(other.units, self.form - other.form)?, self.form))
        }
    }

    #[inline]
    fn exact_sum(self, other: Self) -> Option<Self> {
        let (ours, theirs, form) = self.aligned(other)?;
        Some(Self { units: ours.checked_add(theirs)?, form })
    }

    #[inline]
    fn exact_difference(self, other: Self) -> Option<Self> {
        let (ours, theirs, form) = self.aligned(other)?;
        Some(Self { units: ours.checked_sub(theirs)?, form })
    }

    #[inline]
    fn exact_product(self, other: Self) -> Option<Self> {
        let form = self.form.saturating_add(other.form);
        if form > MOST_PLACES { None } else { Some(Self { units: self.units.checked_mul(other.units)?, form }) }
    }

    /// One over it, if that is a decimal that ends soon, as for 2, 0.25 or 1000.
    #[inline]
    pub fn reciprocal(self) -> Option<Self> {
        if self.form >= WIDE || self.units <= 0 {
            return None;
        }
        let twos = self.units.trailing_zeros();
        let fives = match self.units >> twos {
            1 => 0,
            5 => 1,
            25 => 2,
            125 => 3,
            625 => 4,
            3_125 => 5,
            15_625 => 6,
            _ => return None,
        };
        let places = u64::from(twos.max(fives)).max(self.form);
        Some(Self { units: POWERS.get(places as usize)? / self.units, form: places - self.form })
    }

    #[cold]
    fn by_decimals(self, other: Self, op: fn(Decimal, Decimal) -> Result<Decimal, Failure>) -> Computed {
        op(self.decimal(), other.decimal()).map(Self::of)
    }

    #[inline]
    pub fn plus(self, other: Self) -> Computed {
        or_else(self.exact_sum(other), || self.by_decimals(other, ops::add))
    }

    #[inline]
    pub fn minus(self, other: Self) -> Computed {
        or_else(self.exact_difference(other), || self.by_decimals(other, ops::subtract))
    }

    #[inline]
    pub fn times(self, other: Self) -> Computed {
        or_else(self.exact_product(other), || self.by_decimals(other, ops::multiply))
    }

    #[inline]
    pub fn over(self, divisor: Self) -> Computed {
        let exact = divisor.reciprocal().and_then(|reciprocal| self.exact_product(reciprocal));
        or_else(exact, || self.by_decimals(divisor, ops::divide))
    }

    #[inline]
    pub fn negated(self) -> Self {
        Self::ZERO.exact_difference(self).unwrap_or_else(|| ops::negate(self.decimal()).into())
    }

    #[inline]
    pub fn abs(self) -> Self {
        if self < Self::ZERO { self.negated() } else { self }
    }

    #[inline]
    pub fn sum(items: impl IntoIterator<Item = Self>) -> Computed {
        items.into_iter().try_fold(Self::ZERO, Self::plus)
    }

    #[cold]
    fn compared_as_decimals(self, other: Self) -> Ordering {
        self.decimal().cmp(&other.decimal())
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.aligned(*other) {
            Some((ours, theirs, _)) => ours.cmp(&theirs),
            None => self.compared_as_decimals(*other),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.decimal().fmt(f)
    }
}

impl From<Decimal> for Number {
    #[inline]
    fn from(value: Decimal) -> Self {
        Self::of(value)
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(units: i64) -> Self {
        Self { units, form: 0 }
    }
}

/// A count of items in memory, which is far below `i64::MAX`.
impl From<usize> for Number {
    #[inline]
    fn from(count: usize) -> Self {
        Self::from(count as i64)
    }
}

impl From<Number> for Value {
    #[inline]
    fn from(number: Number) -> Self {
        Self::Number(number.decimal())
    }
}
