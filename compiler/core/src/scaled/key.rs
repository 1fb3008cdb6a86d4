//! A number that is scaled once, to be compared with several thresholds.

use std::cmp::Ordering;

use super::{Number, shifted};
use crate::Decimal;
use crate::index::keys;

/// It compares rightly with any threshold that has [a key](keys::of_cuts) at this scale.
#[derive(Clone, Copy)]
pub struct Key<const SCALE: u32>(i64);

impl Number {
    /// What [`keys::of_decimal`] gives.
    #[inline]
    pub fn key(self, scale: u32) -> i64 {
        let units = u64::from(scale).checked_sub(self.form).and_then(|missing| shifted(self.units, missing));
        match units {
            Some(units) => units.clamp(-keys::FAR / 2, keys::FAR / 2) * 2,
            None => keys::of_any_decimal(self.decimal(), scale),
        }
    }
}

impl<const SCALE: u32> From<Number> for Key<SCALE> {
    #[inline]
    fn from(value: Number) -> Self {
        Self(value.key(SCALE))
    }
}

impl<const SCALE: u32> From<Decimal> for Key<SCALE> {
    #[inline]
    fn from(value: Decimal) -> Self {
        Self(keys::of_decimal(value, SCALE))
    }
}

impl<const SCALE: u32> PartialEq<Number> for Key<SCALE> {
    #[inline]
    fn eq(&self, threshold: &Number) -> bool {
        self.0 == threshold.key(SCALE)
    }
}

impl<const SCALE: u32> PartialOrd<Number> for Key<SCALE> {
    #[inline]
    fn partial_cmp(&self, threshold: &Number) -> Option<Ordering> {
        Some(self.0.cmp(&threshold.key(SCALE)))
    }
}
