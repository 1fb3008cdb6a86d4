//! Rounding, powers and the other functions of numbers.

use super::{Computed, Failure, add, divide, multiply, negate, subtract, sum, whole};
use crate::{Decimal, number};

/// Roots are found by iteration, so their last few digits are not kept.
const DIGITS_OF_A_ROOT: u32 = 22;

/// `away` says whether to round the size up, given twice what is dropped, the unit, and what is kept.
fn round(value: Decimal, places: Decimal, away: fn(u128, u128, u128) -> bool) -> Computed {
    let places = whole(places)?.clamp(-30, 28);
    let Ok(dropped @ 1..) = u32::try_from(i64::from(value.scale()) - places) else { return Ok(value) };
    let (size, unit) = (value.mantissa().unsigned_abs(), 10u128.pow(dropped.min(31)));
    let rounded = size / unit + u128::from(away(2 * (size % unit), unit, size / unit));
    let mantissa = (rounded * 10u128.pow((-places).max(0) as u32)) as i128 * value.mantissa().signum();
    Decimal::try_from_i128_with_scale(mantissa, places.max(0) as u32).map_err(|_| Failure::Overflow)
}

/// Rounds half to even. Negative places round to tens, hundreds and so on.
pub fn decimal(value: Decimal, places: Decimal) -> Computed {
    round(value, places, |twice, unit, kept| twice > unit || (twice == unit && kept % 2 == 1))
}

pub fn round_up(value: Decimal, places: Decimal) -> Computed {
    round(value, places, |twice, _, _| twice > 0)
}

pub fn round_down(value: Decimal, places: Decimal) -> Computed {
    round(value, places, |_, _, _| false)
}

pub fn round_half_up(value: Decimal, places: Decimal) -> Computed {
    round(value, places, |twice, unit, _| twice >= unit)
}

pub fn round_half_down(value: Decimal, places: Decimal) -> Computed {
    round(value, places, |twice, unit, _| twice > unit)
}

pub fn floor_to(value: Decimal, places: Decimal) -> Computed {
    if value.is_sign_negative() { round_up(value, places) } else { round_down(value, places) }
}

pub fn ceiling_to(value: Decimal, places: Decimal) -> Computed {
    floor_to(negate(value), places).map(negate)
}

pub fn integer(value: Decimal) -> Computed {
    if value.is_integer() { Ok(value) } else { Err(Failure::NotAnInteger) }
}

/// With just so many decimal places. Halves round away from zero, as they do on a bill.
pub fn format_number(value: Decimal, places: Decimal) -> Computed<String> {
    format_grouped(value, places, "", ".")
}

/// The same with `grouping` between thousands, and `point` before the decimal places.
pub fn format_grouped(value: Decimal, places: Decimal, grouping: &str, point: &str) -> Computed<String> {
    let width = usize::try_from(whole(places)?).ok().filter(|width| *width <= 28).ok_or(Failure::Places)?;
    let rounded = round_half_up(value, places)?;
    let digits = rounded.abs().normalize().to_string();
    let (units, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let groups = units.as_bytes().rchunks(3).rev().filter_map(|group| str::from_utf8(group).ok());
    let sign = if rounded < Decimal::ZERO { "-" } else { "" };
    let units = super::join_with(groups, grouping)?;
    if width == 0 {
        return super::join([sign, &units]);
    }
    super::join([sign, &units, point, &format!("{fraction:0<width$}")])
}

/// The result has the sign of the divisor.
pub fn modulo(value: Decimal, divisor: Decimal) -> Computed {
    if divisor.is_zero() {
        return Err(Failure::DivisionByZero);
    }
    with_sign_of(divisor, number::remainder(value, divisor))
}

/// Old records hold what this gives, which is wrong for some divisors of 27 digits or more.
pub fn modulo_of_language_1(value: Decimal, divisor: Decimal) -> Computed {
    with_sign_of(divisor, value.checked_rem(divisor).ok_or(Failure::DivisionByZero)?)
}

fn with_sign_of(divisor: Decimal, rest: Decimal) -> Computed {
    if !rest.is_zero() && rest.is_sign_negative() != divisor.is_sign_negative() { add(rest, divisor) } else { Ok(rest) }
}

pub fn odd(value: Decimal) -> Computed<bool> {
    if value.is_integer() { Ok(value.normalize().mantissa() % 2 != 0) } else { Err(Failure::NotWhole) }
}

pub fn even(value: Decimal) -> Computed<bool> {
    odd(value).map(|is_odd| !is_odd)
}

pub fn sqrt(value: Decimal) -> Computed {
    if value <= Decimal::ZERO {
        return if value.is_zero() { Ok(value) } else { Err(Failure::Undefined) };
    }
    // An integer root gives the first eighteen digits, and one step of Newton's method the rest.
    let (mut square, mut scale) =
        (value.mantissa().unsigned_abs() * 10u128.pow(value.scale() % 2), value.scale().div_ceil(2));
    while square < 10u128.pow(36) && scale < 28 {
        (square, scale) = (square * 100, scale + 1);
    }
    let guess = Decimal::from_i128_with_scale(square.isqrt() as i128, scale);
    Ok(divide(add(guess, divide(value, guess)?)?, Decimal::TWO)?.normalize())
}

pub fn power(base: Decimal, exponent: Decimal) -> Computed {
    if exponent < Decimal::ZERO {
        // Below 1 a power loses digits to the 28 places, so it is the reciprocal that is raised.
        let size = negate(exponent);
        return if base.abs() < Decimal::ONE {
            power(divide(Decimal::ONE, base)?, size)
        } else {
            divide(Decimal::ONE, power(base, size)?)
        };
    }
    let (mut result, mut square, mut bits) = (Decimal::ONE, base, whole(exponent.floor())?);
    while bits > 0 {
        result = if bits % 2 == 1 { multiply(result, square)? } else { result };
        bits /= 2;
        square = if bits > 0 { multiply(square, square)? } else { square };
    }
    // Each binary digit of the fraction stands for one more square root.
    let (mut root, mut fraction) = (base, exponent.fract());
    for _ in 0..96 {
        if fraction.is_zero() {
            break;
        }
        (root, fraction) = (sqrt(root)?, multiply(fraction, Decimal::TWO)?);
        if fraction >= Decimal::ONE {
            (result, fraction) = (multiply(result, root)?, subtract(fraction, Decimal::ONE)?);
        }
    }
    if exponent.is_integer() { Ok(result) } else { Ok(result.round_sf(DIGITS_OF_A_ROOT).unwrap_or(result).normalize()) }
}

pub fn product(items: impl IntoIterator<Item = Decimal>) -> Computed {
    let mut items = items.into_iter();
    let first = items.next().ok_or(Failure::EmptyList)?;
    items.try_fold(first, multiply)
}

pub fn mean(items: impl IntoIterator<Item = Decimal>) -> Computed {
    let mut count = 0u64;
    let total = sum(items.into_iter().inspect(|_| count += 1))?;
    if count == 0 { Err(Failure::EmptyList) } else { divide(total, count.into()) }
}

pub fn median(items: impl IntoIterator<Item = Decimal>) -> Computed {
    let mut items: Vec<Decimal> = items.into_iter().collect();
    items.sort_unstable();
    mean(items.get(items.len().saturating_sub(1) / 2..=items.len() / 2).unwrap_or_default().iter().copied())
}
