//! A bound as a cut between decimals, even where no decimal is the bound itself.

use crate::diagnostic::Diagnostic;
use crate::document::Node;
use crate::domain::Cut;
use crate::{Decimal, number};

/// How many digits the largest decimal has, and how many places the finest.
const MOST_DIGITS: i64 = 29;
const MOST_PLACES: u32 = 28;

/// `beside` places the cut at a bound that is a decimal.
///
/// No value can equal any other bound, and one that is no decimal is refused. So its cut is just past the last
/// decimal on the way out from zero, whether the bound is exclusive or not.
pub(super) fn cut(node: &Node, beside: fn(Decimal) -> Cut) -> Result<Cut, Diagnostic> {
    let Some(text) = node.plain().filter(|text| number::is_json(text)) else {
        return Err(node.expected("a number", "write the bound itself, with no quotes"));
    };
    Ok(match (number::parse(text), text.strip_prefix('-')) {
        (Ok(exact), _) => beside(exact),
        (Err(_), None) => Cut::after(greatest_below(text)),
        (Err(_), Some(size)) => Cut::before(Decimal::ZERO - greatest_below(size)),
    })
}

/// Of a positive JSON number.
fn greatest_below(text: &str) -> Decimal {
    let (significand, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let farthest = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
    let exponent = i64::from(exponent.parse().unwrap_or(farthest));
    let digits = format!("{whole}{fraction}");
    let digits = digits.trim_start_matches('0');
    let before_point = digits.len() as i64 - fraction.len() as i64 + exponent;
    let at_scale = |scale: u32| {
        let kept = (before_point + i64::from(scale)).clamp(0, MOST_DIGITS + 1) as usize;
        let padded = digits.bytes().chain(std::iter::repeat(b'0')).take(kept);
        let units = padded.fold(0i128, |units, digit| units * 10 + i128::from(digit - b'0'));
        Decimal::from_i128_with_scale(units.min(Decimal::MAX.mantissa()), scale)
    };
    (0..=MOST_PLACES).map(at_scale).max().unwrap_or_default().normalize()
}
