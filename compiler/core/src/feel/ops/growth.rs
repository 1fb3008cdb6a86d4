//! Exponentials, logarithms, and the spread of a list.

use super::{Computed, Failure, Rounding, add, divide, mean, multiply, negate, power, sqrt, subtract};
use crate::Decimal;

/// A series rounds at each term, so its last few digits are not kept.
const DIGITS_KEPT: i64 = 22;

fn constant(mantissa: i128) -> Decimal {
    Decimal::from_i128_with_scale(mantissa, 28)
}

fn digits(value: Decimal) -> u32 {
    value.mantissa().unsigned_abs().checked_ilog10().map_or(0, |highest| highest + 1)
}

fn kept(value: Decimal) -> Computed {
    let places = i64::from(value.scale()) + DIGITS_KEPT - i64::from(digits(value));
    Ok(Rounding::HalfEven.apply(value, places.into())?.normalize())
}

/// A product that is too small to hold is zero, where a series ends.
fn shrinking(a: Decimal, b: Decimal) -> Computed {
    a.checked_mul(b).ok_or(Failure::Overflow)
}

pub fn exp(value: Decimal) -> Computed {
    if value >= Decimal::ZERO {
        return kept(growth(value)?);
    }
    let reciprocal = growth(negate(value)).map_err(|_| Failure::Underflow)?;
    kept(divide(Decimal::ONE, reciprocal)?)
}

/// `e` to a power that is not negative.
fn growth(exponent: Decimal) -> Computed {
    if exponent > Decimal::ONE_HUNDRED {
        return Err(Failure::Overflow);
    }
    let (mut sum, mut term) = (Decimal::ONE, Decimal::ONE);
    let mut count = Decimal::ZERO;
    while !term.is_zero() {
        count += Decimal::ONE;
        term = shrinking(term, exponent.fract())? / count;
        sum = add(sum, term)?;
    }
    let e = constant(27_182_818_284_590_452_353_602_874_714);
    multiply(power(e, exponent.trunc())?, sum)
}

/// The natural logarithm.
pub fn log(value: Decimal) -> Computed {
    if value <= Decimal::ZERO {
        return Err(Failure::NoLogarithm);
    }
    // Moving the point loses nothing, and leaves a number near enough to 1 for the series.
    let mut scale = digits(value) - 1;
    if Decimal::from_i128_with_scale(value.mantissa(), scale) > Decimal::from(3) {
        scale = (scale + 1).min(Decimal::MAX_SCALE);
    }
    let near_one = Decimal::from_i128_with_scale(value.mantissa(), scale);
    let tens = Decimal::from(i64::from(scale) - i64::from(value.scale()));

    // It is 2 (z + z^3 / 3 + z^5 / 5 + ...).
    let z = (near_one - Decimal::ONE) / (near_one + Decimal::ONE);
    let square = shrinking(z, z)?;
    let (mut sum, mut raised) = (Decimal::ZERO, z);
    let mut odd = Decimal::ONE;
    while !(raised / odd).is_zero() {
        sum = add(sum, raised / odd)?;
        raised = shrinking(raised, square)?;
        odd += Decimal::TWO;
    }
    let log_of_ten = constant(23_025_850_929_940_456_840_179_914_547);
    kept(add(multiply(sum, Decimal::TWO)?, multiply(tens, log_of_ten)?)?)
}

/// The standard deviation of a sample.
pub fn stddev(items: impl IntoIterator<Item = Decimal>) -> Computed {
    let items: Vec<Decimal> = items.into_iter().collect();
    if items.len() < 2 {
        return Err(Failure::NoSpread);
    }
    let middle = mean(items.iter().copied())?;
    let deviations = items.iter().map(|item| subtract(*item, middle)).collect::<Computed<Vec<_>>>()?;
    // In units of the widest, no square overflows or loses its digits.
    let widest = deviations.iter().map(Decimal::abs).max().unwrap_or_default();
    if widest.is_zero() {
        return Ok(Decimal::ZERO);
    }
    let mut squares = Decimal::ZERO;
    for deviation in deviations {
        let share = deviation / widest;
        squares = add(squares, shrinking(share, share)?)?;
    }
    kept(shrinking(sqrt(divide(squares, (items.len() - 1).into())?)?, widest)?)
}
