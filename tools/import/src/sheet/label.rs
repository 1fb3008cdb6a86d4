//! Whether text without quotes is only a label, or may be a condition or a calculation.
//!
//! Taken for a label, such text would compile, and then match nothing or be given out as it stands.

use std::collections::HashSet;

use spine_core::text;

use super::bounds::{Bounds, signed};
use super::heading::Heading;
use super::names::Names;
use super::phrases::{has_any, is_spoken_test};
use super::words::{SEPARATORS, is_code};
use super::{marks, mentions};
use spine_project::notation::Numeral;

const ARITHMETIC_WORDS: &[&str] = &["-", "–", "/", "x", "plus", "minus", "times", "mod"];
/// After `not`, words that end so give a verdict: `not covered`, `not eligible`.
const VERDICT_ENDINGS: &[&str] = &["ed", "able", "ible", "valid", "ok", "due", "fit", "safe", "met", "found"];

/// The column that a text stands in.
pub struct Labels<'a> {
    pub heading: &'a Heading,
    pub names: &'a Names<'a>,
    /// The values that other cells of the column hold, in lower case.
    pub values: HashSet<String>,
}

impl Labels<'_> {
    pub fn has_value(&self, word: &str) -> bool {
        self.values.contains(&word.to_lowercase())
    }

    /// One of the values that a condition accepts.
    pub fn check_condition(&self, value: &str) -> Result<(), String> {
        let plain = marks::plain(value);
        let why = self.doubt(value, &plain).or_else(|| self.doubt_of_test(&plain));
        let fix = "write it as a list such as `a, b` or `not(a, b)`, or after `FEEL: `";
        why.map_or(Ok(()), |why| Err(self.refusal(value, &why, fix)))
    }

    pub fn check_result(&self, value: &str) -> Result<(), String> {
        let plain = marks::plain(value);
        let is_test = Bounds::parse(&plain).is_some_and(|bounds| bounds.lone_value().is_none());
        let is_prose = self.heading.is_plainly_an_output() && plain.contains(char::is_alphabetic);
        let may_be_a_test = !self.heading.is_plainly_an_output() && self.may_be_a_test(&plain);
        let why = self.doubt(value, &plain);
        if (is_test && !is_prose) || (may_be_a_test && why.is_none()) {
            let name = &self.heading.name;
            let fix = format!("head the column `{name} (input)` if it holds conditions");
            return Err(self.refusal(value, "looks like a condition, in an output", &fix));
        }
        let fix = "write a calculation after `FEEL: `";
        why.map_or(Ok(()), |why| Err(self.refusal(value, &why, fix)))
    }

    /// Whether an input would take the text for more than one word.
    fn may_be_a_test(&self, plain: &str) -> bool {
        let lower = plain.to_lowercase();
        if let Some(negated) = lower.strip_prefix("not ").or_else(|| lower.strip_prefix("not-")) {
            return !VERDICT_ENDINGS.iter().any(|ending| negated.ends_with(ending));
        }
        let has_number = |(_, rest): (_, &str)| rest.starts_with(|c: char| c.is_ascii_digit());
        let listed = plain.replace(" or ", ",");
        let lists_codes = listed.contains(SEPARATORS) && listed.split(SEPARATORS).map(str::trim).all(is_code);
        lower == "any" || lists_codes || signed(plain).is_some_and(has_number) || self.doubt_of_test(plain).is_some()
    }

    /// After a sign, `dest` is as likely the column `Dest` as a word.
    pub fn check_operand(&self, value: &str) -> Result<(), String> {
        let named = self.names.in_any_case(&marks::plain(value));
        let Some(other) = named.filter(|other| other.column != self.heading.column) else { return Ok(()) };
        let help = format!("write it as `{}` after `=` or `!=`, or put the word in double quotes", other.name);
        Err(format!("`{}` may name a column or a word: {help}", text::clip(value)))
    }

    fn refusal(&self, value: &str, why: &str, fix: &str) -> String {
        let has_footnote = marks::footnote(value).is_some();
        let fix = if has_footnote { "move the footnote to a column headed `Note`" } else { fix };
        let name = &self.heading.name;
        let escape = format!("if it is just text, put it in double quotes or head the column `{name} (text)`");
        format!("`{}` {why}: {fix}; {escape}", text::clip(value))
    }

    fn doubt(&self, value: &str, plain: &str) -> Option<String> {
        if let Some(mark) = marks::footnote(value) {
            return Some(format!("holds `{mark}`, which may be a footnote mark"));
        }
        if plain.contains(|c: char| c.is_control() && !c.is_whitespace()) {
            return Some("holds a character that cannot be seen".to_owned());
        }
        if let Some(sign) = operator(plain) {
            return Some(format!("holds `{sign}`, so it may be more than a word"));
        }
        if let Some(heading) = mentions::used_column(plain, self.heading, self.names) {
            return Some(format!("names the column `{}`", heading.name));
        }
        let lower = plain.to_lowercase();
        let is_conditional = lower.starts_with("if ") && has_any(&lower, "then");
        (is_conditional || is_arithmetic(&lower)).then(|| "may be a calculation".to_owned())
    }

    fn doubt_of_test(&self, plain: &str) -> Option<String> {
        if is_spoken_test(plain, |word| self.has_value(word)) {
            return Some("may be a condition in words".to_owned());
        }
        if plain.starts_with(['-', '−']) || plain.starts_with("# ") || plain.ends_with(':') {
            return Some("may be a negation or a remark".to_owned());
        }
        let is_wildcard = |(at, sign): (usize, char)| match sign {
            '%' => !plain[..at].trim_end().ends_with(|c: char| c.is_ascii_digit()) || !plain.contains(' '),
            _ => sign == '?',
        };
        plain.char_indices().any(is_wildcard).then(|| "may hold a wildcard".to_owned())
    }
}

/// `+`, `&`, `!` and `$` stand in labels too: `A+`, `R&D`, `Stop!`, `US$`.
fn operator(plain: &str) -> Option<String> {
    if let Some(pair) = ["&&", "..", " + ", "$input", "$param"].into_iter().find(|pair| plain.contains(pair)) {
        let is_ellipsis = pair == ".." && plain.ends_with("...");
        if !is_ellipsis {
            return Some(pair.trim().to_owned());
        }
    }
    let is_operator = |&(at, sign): &(usize, char)| {
        let is_before_a_word = plain[at + sign.len_utf8()..].starts_with(char::is_alphanumeric);
        match sign {
            '+' => is_before_a_word && at > 0,
            '!' => is_before_a_word || at == 0 || plain[..at].ends_with(' '),
            '"' | '“' | '„' => at == 0,
            _ => marks::is_operator(sign),
        }
    };
    plain.char_indices().find(is_operator).map(|(_, sign)| sign.to_string())
}

/// `Base - 5`, or `10/2`.
fn is_arithmetic(lower: &str) -> bool {
    let is_number = |word: &str| Numeral::parse(word).is_some();
    let words: Vec<&str> = lower.split_whitespace().collect();
    let is_spaced = match words[..] {
        [first, sign, ..] if is_number(first) && words.len() == 3 => sign != "-" && ARITHMETIC_WORDS.contains(&sign),
        [.., _, sign, last] => is_number(last) && ARITHMETIC_WORDS.contains(&sign),
        _ => false,
    };
    let is_divided = lower.split_once('/').is_some_and(|(_, divisor)| is_number(divisor) && words.len() == 1);
    is_spaced || is_divided || lower.split_once('-').is_some_and(|(left, right)| is_number(left) && is_number(right))
}
