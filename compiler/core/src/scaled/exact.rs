//! The operators, for arithmetic that [the survey](crate::feel::survey::exact) has shown to fit.
//!
//! They have no other way to a result, so every scale in such an expression is a constant, and what is
//! left is plain integer arithmetic. It is still checked: if the survey were wrong, they would panic.

use std::ops::{Add, Div, Mul, Sub};

use super::{Number, WIDE, shifted};

#[inline]
fn fitting<T>(result: Option<T>) -> T {
    result.unwrap_or_else(|| overflowed())
}

#[cold]
fn overflowed() -> ! {
    unreachable!("arithmetic that was shown to be exact is not, which is a bug in Spine")
}

impl Number {
    /// With just so many decimal places. It must have no more, other than zeros.
    #[inline]
    pub fn with_places(self, places: u32) -> Self {
        let form = u64::from(places);
        let short = if self.form <= form { self } else { self.without_zeros() };
        let missing = form.checked_sub(short.form).filter(|_| short.form < WIDE);
        Self { units: fitting(missing.and_then(|missing| shifted(short.units, missing))), form }
    }

    #[cold]
    fn without_zeros(self) -> Self {
        self.trimmed().into()
    }
}

impl Add for Number {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        fitting(self.exact_sum(other))
    }
}

impl Sub for Number {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        fitting(self.exact_difference(other))
    }
}

impl Mul for Number {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        fitting(self.exact_product(other))
    }
}

impl Div for Number {
    type Output = Self;

    #[inline]
    fn div(self, divisor: Self) -> Self {
        fitting(divisor.reciprocal().and_then(|reciprocal| self.exact_product(reciprocal)))
    }
}
