//! What work on a value costs, by the value's size.
//!
//! A step stands for some nanoseconds of work, or for a byte of memory, so that one limit bounds both.
//! A record holds the outcome of these prices: to change one is to change the language.

use crate::Decimal;
use crate::value::Value;

/// One value in a list or a context.
pub const VALUE: u64 = 32;
/// The allocation behind a list, a context or a string.
const BLOCK: u64 = 32;
/// The name of a context's entry, besides its letters.
const NAME: u64 = 48;
const BYTES_READ_IN_A_STEP: u64 = 8;
const BYTES_COMPARED_IN_A_STEP: u64 = 64;
/// A power takes two products for each binary digit of its exponent, and a square root for each of a fraction.
const EXPONENT_DIGIT: u64 = 10;
const EXPONENT_FRACTION: u64 = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charge {
    /// Looking through all of the value.
    Read,
    /// Comparing each item of a list with one value.
    Compare,
    /// Making a list of items that exist already.
    Items,
    /// Making all of the value.
    Whole,
    /// The same, for what an output gives.
    Output,
    /// Raising a number to this one.
    Exponent,
}

impl Charge {
    pub fn of(self, value: &Value) -> u64 {
        match (self, value) {
            (Self::Exponent, Value::Number(exponent)) => of_exponent(*exponent),
            (_, Value::String(text) | Value::Opaque(text)) => self.of_text(text),
            (Self::Items, Value::List(items)) => self.of_scalars(items.len()),
            (_, Value::List(items)) => self.of_scalars(0) + items.iter().map(|item| self.of(item)).sum::<u64>(),
            (_, Value::Context(entries)) => {
                self.of_scalars(0)
                    + entries.iter().map(|(name, value)| self.of_name(name) + self.of(value)).sum::<u64>()
            }
            _ => self.of_scalar(),
        }
    }

    #[inline]
    pub fn of_text(self, text: &str) -> u64 {
        let bytes = text.len() as u64;
        match self {
            Self::Read => 2 + bytes / BYTES_READ_IN_A_STEP,
            Self::Compare => 1 + bytes / BYTES_COMPARED_IN_A_STEP,
            _ => VALUE + BLOCK + bytes,
        }
    }

    /// For a list that holds no strings, lists or contexts.
    #[inline]
    pub fn of_scalars(self, count: usize) -> u64 {
        let count = count as u64;
        if self.makes_nothing() { 1 + count } else { VALUE + BLOCK + VALUE * count }
    }

    /// For anything but a string, a list or a context.
    #[inline]
    pub fn of_scalar(self) -> u64 {
        if self.makes_nothing() { 1 } else { VALUE }
    }

    #[inline]
    pub fn of_name(self, name: &str) -> u64 {
        if self.makes_nothing() { 0 } else { NAME + name.len() as u64 }
    }

    #[inline]
    fn makes_nothing(self) -> bool {
        matches!(self, Self::Read | Self::Compare)
    }
}

fn of_exponent(exponent: Decimal) -> u64 {
    let digits = u128::BITS - exponent.trunc().normalize().mantissa().unsigned_abs().leading_zeros();
    EXPONENT_DIGIT * u64::from(digits) + if exponent.is_integer() { 0 } else { EXPONENT_FRACTION }
}
