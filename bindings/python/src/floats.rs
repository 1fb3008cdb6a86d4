//! A float is read as the shortest digits that give it back, which are those that Python prints.

use spine_core::{Decimal, number};

/// Two decimals of at most 15 digits never have the same float.
const MOST_UNITS: f64 = 1e15;
/// Adding this rounds away a fraction, and leaves the whole number in the low bits.
const ROUNDER: f64 = (1u64 << 52) as f64;

/// `None` unless it has few digits, as amounts and rates do.
#[inline]
pub fn short(float: f64) -> Option<Decimal> {
    with_places(float, 2, 1e2).or_else(|| with_places(float, 6, 1e6))
}

#[inline]
fn with_places(float: f64, places: u32, unit: f64) -> Option<Decimal> {
    let size = float.abs();
    let shifted = size * unit + ROUNDER;
    let rounded = shifted - ROUNDER;
    // The division is correctly rounded, as reading the digits would be.
    if rounded < MOST_UNITS && rounded / unit == size {
        let units = shifted.to_bits() - ROUNDER.to_bits();
        return Some(Decimal::from_parts(units as u32, (units >> 32) as u32, 0, float < 0.0, places));
    }
    None
}

/// As a JSON number, unless it is not a number at all.
///
/// Of two that are equally short and equally near, Python takes the even one. Rust's own formatting does not.
pub fn digits(float: impl zmij::Float) -> Result<String, String> {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(float);
    if number::is_json(text) { Ok(text.to_owned()) } else { Err(not_finite(text)) }
}

pub fn not_finite(text: &str) -> String {
    format!("expected a finite number, found {text}: give None where there is no value")
}
