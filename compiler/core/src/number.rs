//! Exact decimals to and from text. Nothing here rounds.

use rust_decimal::Decimal;

const MAX_MANTISSA: u128 = (1 << 96) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseError {
    Malformed,
    DoesNotFit,
}

pub const FITS: &str = "numbers have at most 28 digits, and at most 28 decimal places";

/// Reads an optional sign, digits with an optional point, and an optional exponent.
#[inline(always)]
pub fn parse(text: &str) -> Result<Decimal, ParseError> {
    parse_short(text.as_bytes()).map_or_else(|| parse_any(text), Ok)
}

/// The usual case: few enough digits for a `u64`, and no exponent.
#[inline(always)]
fn parse_short(bytes: &[u8]) -> Option<Decimal> {
    let (negative, digits) = match bytes {
        [b'-', rest @ ..] => (true, rest),
        _ => (false, bytes),
    };
    if digits.len() > 19 || !digits.last()?.is_ascii_digit() {
        return None;
    }
    let (mut mantissa, mut scale) = (0u64, 0);
    for (at, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = mantissa * 10 + u64::from(byte - b'0'),
            b'.' if scale == 0 => scale = digits.len() - at - 1,
            _ => return None,
        }
    }
    Some(Decimal::from_parts(mantissa as u32, (mantissa >> 32) as u32, 0, negative, scale as u32))
}

fn parse_any(text: &str) -> Result<Decimal, ParseError> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (significand, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = format!("{whole}{fraction}");
    if !is_digits(&digits) || !is_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent)) {
        return Err(ParseError::Malformed);
    }
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(Decimal::ZERO);
    }
    let fit = || {
        let zeros = (digits.len() - significant.len()) as i64;
        let power = i64::from(exponent.parse::<i32>().ok()?) + zeros - fraction.len() as i64;
        let padding = 10i128.checked_pow(u32::try_from(power.max(0)).ok()?)?;
        let magnitude = significant.parse::<i128>().ok()?.checked_mul(padding)?;
        let mantissa = if text.starts_with('-') { -magnitude } else { magnitude };
        Decimal::try_from_i128_with_scale(mantissa, u32::try_from((-power).max(0)).ok()?).ok()
    };
    fit().ok_or(ParseError::DoesNotFit)
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the text is a number by JSON's grammar.
pub fn is_json(text: &str) -> bool {
    json_length(text.as_bytes()) == Some(text.len())
}

/// The length of the JSON number at the start of `bytes`.
#[inline(always)]
pub fn json_length(bytes: &[u8]) -> Option<usize> {
    let digits_from = |start: usize| {
        let count = bytes.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(start + count)
    };
    let start = usize::from(bytes.first() == Some(&b'-'));
    let mut end = digits_from(start)?;
    if bytes[start] == b'0' && end > start + 1 {
        return None;
    }
    if bytes.get(end) == Some(&b'.') {
        end = digits_from(end + 1)?;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = digits_from(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

/// Writes a JSON number with no exponent and no trailing zeros.
pub fn write(value: Decimal, out: &mut String) {
    let Ok(units) = u64::try_from(value.mantissa().unsigned_abs()) else {
        return out.push_str(value.normalize().array_string().as_ref());
    };
    // Nearly every number fits in one word, where `Decimal` divides three for each digit.
    let (units, places) = without_zeros(units, value.scale().into());
    write_units(value.is_sign_negative() && units > 0, units, places as usize, out);
}

/// The units and the decimal places of the same number, less any zeros at the end of its fraction.
#[inline(always)]
pub(crate) fn without_zeros(mut units: u64, mut places: u64) -> (u64, u64) {
    while places > 0 && units.is_multiple_of(10) {
        units /= 10;
        places -= 1;
    }
    (units, places)
}

pub fn write_integer(value: i64, out: &mut String) {
    write_units(value < 0, value.unsigned_abs(), 0, out);
}

/// The last `places` digits follow the point.
#[inline]
fn write_units(is_negative: bool, mut units: u64, places: usize, out: &mut String) {
    // Last digit first. A `Decimal` has at most 28 places.
    let mut digits = [b'0'; 32];
    let mut count = 0;
    while units > 0 {
        digits[count] = b'0' + (units % 10) as u8;
        units /= 10;
        count += 1;
    }
    if is_negative {
        out.push('-');
    }
    for at in (0..count.max(places + 1)).rev() {
        if at + 1 == places {
            out.push('.');
        }
        out.push(char::from(digits[at]));
    }
}

/// What `Decimal::from` gives, in a form that other crates can inline.
#[inline]
pub const fn of_integer(value: i64) -> Decimal {
    let size = value.unsigned_abs();
    Decimal::from_parts(size as u32, (size >> 32) as u32, 0, value < 0, 0)
}

/// A literal in generated code: an optional sign, and digits that fit, with perhaps a point or underscores.
pub const fn literal(text: &str) -> Decimal {
    let mut rest = text.as_bytes();
    let (mut size, mut scale, mut is_negative, mut has_point) = (0u128, 0, false, false);
    while let [first, others @ ..] = rest {
        match *first {
            b'-' => is_negative = true,
            b'.' => has_point = true,
            digit @ b'0'..=b'9' => {
                size = size * 10 + (digit - b'0') as u128;
                scale += has_point as u32;
            }
            _ => {}
        }
        rest = others;
    }
    Decimal::from_parts(size as u32, (size >> 32) as u32, (size >> 64) as u32, is_negative, scale)
}

#[inline]
pub fn to_integer(value: Decimal) -> Option<i64> {
    let parts = value.unpack();
    if parts.scale | parts.hi | parts.mid == 0 {
        return Some(if parts.negative { -i64::from(parts.lo) } else { parts.lo.into() });
    }
    let value = value.normalize();
    i64::try_from(value.mantissa()).ok().filter(|_| value.scale() == 0)
}

/// What is left of `value` after whole multiples of `divisor`, which is not zero. It has the value's sign.
///
/// `Decimal`'s own remainder is wrong for long divisors.
pub fn remainder(value: Decimal, divisor: Decimal) -> Decimal {
    let scale = value.scale().max(divisor.scale());
    // A divisor that overflows at the value's scale is the larger, and leaves all of the value.
    let Some(modulus) = divisor.mantissa().checked_mul(10i128.pow(scale - divisor.scale())) else { return value };
    // The value is scaled a digit at a time, since all of it at once might not fit.
    let rest = (value.scale()..scale).fold(value.mantissa() % modulus, |rest, _| rest * 10 % modulus);
    // It fits: it is no larger than the value or the divisor, and one of those has this scale.
    Decimal::from_i128_with_scale(rest, scale)
}

/// `step` is positive.
pub fn is_multiple(value: Decimal, step: Decimal) -> bool {
    // As for an amount in cents, of the step 0.01.
    let is_within_places = step.mantissa() == 1 && value.scale() <= step.scale();
    is_within_places || remainder(value, step).is_zero()
}

/// Of two positive steps, if it can be represented.
pub fn least_common_multiple(a: Decimal, b: Decimal) -> Option<Decimal> {
    let (a, b) = (a.normalize(), b.normalize());
    let scale = a.scale().max(b.scale());
    let units = |step: Decimal| step.mantissa().checked_mul(10i128.pow(scale - step.scale()));
    let (a, b) = (units(a)?, units(b)?);
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Some(Decimal::try_from_i128_with_scale((a / divisor).checked_mul(b)?, scale).ok()?.normalize())
}

/// The least decimal with `scale` places that is above `value`, if one can be represented.
pub fn next_above(value: Decimal, scale: u32) -> Option<Decimal> {
    let floor = match scale.checked_sub(value.scale()) {
        Some(finer) => value.mantissa().saturating_mul(10i128.pow(finer)),
        None => value.mantissa().div_euclid(10i128.pow(value.scale() - scale)),
    };
    Decimal::try_from_i128_with_scale(floor.saturating_add(1).max(-(MAX_MANTISSA as i128)), scale).ok()
}
