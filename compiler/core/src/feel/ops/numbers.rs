//! Rounding, powers and the other functions of numbers.

use std::cmp::Ordering;

use super::{Computed, Failure, add, append, divide, multiply, negate, subtract, sum, whole};
use crate::scaled::Number;
use crate::{Decimal, number};

/// Roots are found by iteration, so their last few digits are not kept.
const DIGITS_OF_A_ROOT: u32 = 22;

/// Which way a number goes that lies between two results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    HalfEven,
    /// Away from zero.
    Up,
    Down,
    HalfUp,
    HalfDown,
    Floor,
    Ceiling,
}

impl Rounding {
    /// Whether the size is rounded up. `dropped` is how what is dropped compares with half a unit.
    #[inline]
    pub fn goes_away(self, dropped: Ordering, drops_any: bool, is_odd: bool, is_negative: bool) -> bool {
        match self {
            Self::HalfEven => dropped.is_gt() || (dropped.is_eq() && is_odd),
            Self::Up => drops_any,
            Self::Down => false,
            Self::HalfUp => dropped.is_ge(),
            Self::HalfDown => dropped.is_gt(),
            Self::Floor => drops_any && is_negative,
            Self::Ceiling => drops_any && !is_negative,
        }
    }

    /// Negative places round to tens, hundreds and so on.
    pub fn apply(self, value: Decimal, places: Decimal) -> Computed {
        let places = whole(places)?.clamp(-30, 28);
        let Ok(dropped @ 1..) = u32::try_from(i64::from(value.scale()) - places) else { return Ok(value) };
        let (size, unit) = (value.mantissa().unsigned_abs(), 10u128.pow(dropped.min(31)));
        let (kept, dropped) = (size / unit, size % unit);
        let is_away = self.goes_away((2 * dropped).cmp(&unit), dropped > 0, kept % 2 == 1, value.is_sign_negative());
        let rounded = kept + u128::from(is_away);
        let mantissa = (rounded * 10u128.pow((-places).max(0) as u32)) as i128 * value.mantissa().signum();
        Decimal::try_from_i128_with_scale(mantissa, places.max(0) as u32).map_err(|_| Failure::Overflow)
    }
}

pub fn decimal(value: Decimal, places: Decimal) -> Computed {
    Rounding::HalfEven.apply(value, places)
}

pub fn round_up(value: Decimal, places: Decimal) -> Computed {
    Rounding::Up.apply(value, places)
}

pub fn round_down(value: Decimal, places: Decimal) -> Computed {
    Rounding::Down.apply(value, places)
}

pub fn round_half_up(value: Decimal, places: Decimal) -> Computed {
    Rounding::HalfUp.apply(value, places)
}

pub fn round_half_down(value: Decimal, places: Decimal) -> Computed {
    Rounding::HalfDown.apply(value, places)
}

pub fn floor_to(value: Decimal, places: Decimal) -> Computed {
    Rounding::Floor.apply(value, places)
}

pub fn ceiling_to(value: Decimal, places: Decimal) -> Computed {
    Rounding::Ceiling.apply(value, places)
}

#[inline]
pub fn integer(value: Decimal) -> Computed {
    if value.is_integer() { Ok(value) } else { Err(Failure::NotAnInteger) }
}

/// With just so many decimal places. Halves round away from zero, as they do on a bill.
pub fn format_number(value: Decimal, places: Decimal) -> Computed<String> {
    let width = usize::try_from(whole(places)?).ok().filter(|width| *width <= 28).ok_or(Failure::Places)?;
    let mut text = String::with_capacity(32);
    number::write(Number::of(value).round(Rounding::HalfUp, width as u32)?.decimal(), &mut text);
    let written = text.bytes().rev().position(|byte| byte == b'.');
    if width > 0 && written.is_none() {
        text.push('.');
    }
    text.extend(std::iter::repeat_n('0', width - written.unwrap_or(0)));
    Ok(text)
}

/// The same with `grouping` between thousands, and `point` before the decimal places.
pub fn format_grouped(value: Decimal, places: Decimal, grouping: &str, point: &str) -> Computed<String> {
    let plain = format_number(value, places)?;
    let (signed, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let (sign, units) = signed.split_at(usize::from(signed.starts_with('-')));
    let (first, mut rest) = units.split_at((units.len() - 1) % 3 + 1);
    let mut text = [sign, first].concat();
    while let Some((group, after)) = rest.split_at_checked(3) {
        [grouping, group].into_iter().try_for_each(|part| append(&mut text, part))?;
        rest = after;
    }
    if !fraction.is_empty() {
        [point, fraction].into_iter().try_for_each(|part| append(&mut text, part))?;
    }
    Ok(text)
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
