//! Numbers as people type them: `1.234,50 €`, `12.5%`, `1 000`.

use spine_core::number::{self, ParseError};
use spine_core::{Decimal, text};

const CURRENCIES: &[&str] = &[
    "US$", "A$", "C$", "R$", "$", "€", "£", "¥", "₹", "₩", "EUR", "USD", "GBP", "CHF", "AUD", "CAD", "NZD", "JPY",
    "INR", "SEK", "NOK", "DKK", "PLN", "kr", "zł",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// The mark that then groups thousands.
    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    /// The number with a decimal point and no grouping.
    fn plain(self, cell: &str) -> Result<String, String> {
        let (mark, group) = (self.sign(), self.other().sign());
        let (whole, fraction) =
            cell.split_once(mark).map_or((cell, String::new()), |(whole, fraction)| (whole, format!(".{fraction}")));
        if whole.contains(group) && !is_grouped(whole, group) {
            return Err(format!("`{}` does not have `{mark}` as its decimal mark", text::clip(cell)));
        }
        Ok(whole.replace(group, "") + &fraction)
    }
}

/// A number whose decimal mark is not settled yet.
#[derive(Clone, Debug)]
pub struct Numeral {
    /// With its sign, points and commas.
    digits: String,
    mark: Option<DecimalMark>,
    pub is_percentage: bool,
    pub currency: Option<&'static str>,
}

impl Numeral {
    /// Where the text may as well be a word or a code.
    pub fn parse(text: &str) -> Option<Self> {
        let numeral = Self::of_number(text)?;
        let digits = numeral.digits.trim_start_matches('-');
        let (significand, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, ""));
        // A spreadsheet always signs an exponent, so `2E3` is someone's code.
        let is_code = matches!(significand.as_bytes(), [b'0', b'0'..=b'9', ..])
            || (number::is_digits(significand) && number::is_digits(exponent));
        let is_cut = significand.starts_with(',') || significand.ends_with(['.', ',']);
        (!is_code && !is_cut).then_some(numeral)
    }

    /// Where the text is known to stand for a number.
    pub fn of_number(text: &str) -> Option<Self> {
        let (mut is_negative, text) = signed(text.trim());
        let (is_percentage, text) = text.strip_suffix('%').map_or((false, text), |rest| (true, rest.trim_end()));
        let priced = CURRENCIES.iter().find_map(|&sign| {
            text.strip_prefix(sign).or_else(|| text.strip_suffix(sign)).map(|rest| (sign, rest.trim()))
        });
        let mut text = priced.map_or(text, |(_, rest)| rest);
        if priced.is_some() && !is_negative {
            (is_negative, text) = signed(text);
        }
        let digits = without_spaces(text)?;
        let marks = [DecimalMark::Point, DecimalMark::Comma].map(|mark| is_plain(mark.plain(&digits)));
        let mark = match marks {
            [true, true] => None,
            [true, false] => Some(DecimalMark::Point),
            [false, true] => Some(DecimalMark::Comma),
            [false, false] => return None,
        };
        Some(Self {
            digits: if is_negative { format!("-{digits}") } else { digits },
            mark,
            is_percentage,
            currency: priced.map(|(sign, _)| sign),
        })
    }

    /// Whether text is an amount as accounts write it: `($1,200.00)`, `5.00-` or `5,- €`.
    pub fn is_in_accounts_style(text: &str) -> bool {
        let negative = text.strip_suffix('-').or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
        let amount = negative.map_or_else(|| text.replace(",-", "").replace(".-", ""), str::to_owned);
        amount != text && Self::parse(amount.trim_end_matches([',', '.'])).is_some()
    }

    /// The only decimal mark with which it is a number, if there is just one.
    pub fn mark(&self) -> Option<DecimalMark> {
        self.mark
    }

    pub fn has(&self, mark: DecimalMark) -> bool {
        self.digits.contains(mark.sign())
    }

    /// Whether it may be `1.125` or 1125. Round thousands, as in `1.500`, are too likely to be passed over.
    pub fn is_likely_a_fraction(&self) -> bool {
        self.mark().is_none() && self.digits.contains('.') && !self.digits.ends_with('0')
    }

    /// Whether, alone in a condition, it could as well be two alternatives: `1,2` or `100,200`.
    pub fn could_be_a_list(&self) -> bool {
        let mut parts = self.digits.split(',');
        let is_bare = !self.is_percentage && self.currency.is_none() && self.digits.contains(',');
        is_bare && parts.all(|part| number::is_digits(part) && !part.starts_with('0'))
    }

    pub fn value(&self, mark: Option<DecimalMark>) -> Result<Decimal, String> {
        let digits = text::clip(&self.digits);
        let mark = match mark.or(self.mark()) {
            Some(mark) => mark,
            None if !digits.contains(['.', ',']) => DecimalMark::Point,
            None => {
                return Err(format!(
                    "`{digits}` may have a thousands separator: pass `--decimal point` or `--decimal comma`"
                ));
            }
        };
        let does_not_fit = || format!("{digits} does not fit: {}", number::FITS);
        let value = number::parse(&mark.plain(&self.digits)?).map_err(|error| match error {
            ParseError::DoesNotFit => does_not_fit(),
            ParseError::Malformed => format!("`{digits}` does not have `{}` as its decimal mark", mark.sign()),
        })?;
        if !self.is_percentage {
            return Ok(value);
        }
        let hundredth = Decimal::try_from_i128_with_scale(value.mantissa(), value.scale() + 2);
        hundredth.map(|value| value.normalize()).map_err(|_| does_not_fit())
    }
}

/// Whether the text is digits in groups of three, as in `1,234`.
pub fn is_grouped(text: &str, separator: char) -> bool {
    let Some((first, rest)) = text.trim_start_matches(['-', '+']).split_once(separator) else { return false };
    let is_first = first.len() <= 3 && number::is_digits(first) && !first.starts_with('0');
    is_first && rest.split(separator).all(|group| group.len() == 3 && number::is_digits(group))
}

fn is_plain(digits: Result<String, String>) -> bool {
    digits.is_ok_and(|digits| number::parse(&digits) != Err(ParseError::Malformed))
}

fn signed(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Spaces and apostrophes are only ever thousands separators.
fn without_spaces(text: &str) -> Option<String> {
    let whole = &text[..text.find(['.', ',']).unwrap_or(text.len())];
    let separator = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'].into_iter().find(|&sign| whole.contains(sign));
    let digits = match separator {
        Some(sign) => is_grouped(whole, sign).then(|| whole.replace(sign, "") + &text[whole.len()..])?,
        None => text.to_owned(),
    };
    digits.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',')).then_some(digits)
}
