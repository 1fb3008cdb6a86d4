//! Conditions on numbers, dates and times, as people type them: `≥ 18`, `10 to 20`, `1, 2, 5`.

use spine_core::temporal::Temporal;
use spine_core::{Date, Decimal};
use spine_project::notation::times::{self, without_suffix};
use spine_project::notation::{Day, Numeral};

use super::heading::Kind;

/// A longer text is not tried as one test, which keeps the search for its middle short.
const LONGEST_TEST: usize = 120;

/// Each FEEL sign, with what may stand for it before a value, and after one.
const SIGNS: [(&str, &[&str], &[&str]); 6] = [
    (
        ">=",
        &[">=", "=>", "≥", "⩾", "≧", "at least", "on or after", "from"],
        &["+", "or more", "or over", "or above", "or older", "or later", "and over", "and above", "and up"],
    ),
    (
        "<=",
        &["<=", "=<", "≤", "⩽", "≦", "at most", "on or before", "up to"],
        &["or less", "or fewer", "or under", "or below", "or younger", "or earlier", "and under", "and below"],
    ),
    ("!=", &["!=", "<>", "≠"], &[]),
    (">", &[">", "more than", "greater than", "over", "above", "after"], &[]),
    ("<", &["<", "less than", "fewer than", "under", "below", "before"], &[]),
    ("=", &["==", "="], &[]),
];

#[derive(Clone, Debug)]
pub enum End {
    Number(Decimal),
    Percentage(Decimal),
    Date(Date),
    Numeral(Numeral),
    Day(Day),
    Time(Temporal),
}

#[derive(Clone, Debug)]
pub enum Test {
    /// The sign is empty for a value on its own.
    Compare(&'static str, End),
    Range(Range),
}

#[derive(Clone, Debug)]
pub struct Range {
    pub low: End,
    pub high: End,
    /// `None` where the cell does not say.
    pub includes_low: Option<bool>,
    pub includes_high: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Bounds {
    pub is_negated: bool,
    pub tests: Vec<Test>,
}

impl End {
    pub fn parse(text: &str) -> Option<Self> {
        let numeral = Numeral::parse(text).map(Self::Numeral);
        numeral.or_else(|| Day::parse(text).map(Self::Day)).or_else(|| times::parse(text).map(Self::Time))
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Number(_) | Self::Percentage(_) | Self::Numeral(_) => Kind::Number,
            Self::Date(_) | Self::Day(_) => Kind::Date,
            Self::Time(_) => Kind::Time,
        }
    }
}

impl Bounds {
    pub fn only(end: End) -> Self {
        Self { is_negated: false, tests: vec![Test::Compare("", end)] }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let negated = without_prefix(text, "not").map(|rest| enclosed(rest, '(', ')').unwrap_or(rest).trim());
        let text = negated.unwrap_or(text);
        let tests = match without_prefix(text, "in") {
            Some(rest) => members(rest)?,
            None => alternatives(text)?,
        };
        Some(Self { is_negated: negated.is_some(), tests })
    }

    /// `None` if its ends are of different kinds.
    pub fn kind(&self) -> Option<Kind> {
        let first = self.ends().next()?.kind();
        self.ends().all(|end| end.kind() == first).then_some(first)
    }

    pub fn ends(&self) -> impl Iterator<Item = &End> {
        let ends = self.tests.iter().flat_map(|test| match test {
            Test::Compare(_, end) => [Some(end), None],
            Test::Range(range) => [Some(&range.low), Some(&range.high)],
        });
        ends.flatten()
    }

    /// The value, if the cell holds one and no sign.
    pub fn lone_value(&self) -> Option<&End> {
        match &self.tests[..] {
            [Test::Compare("", end)] if !self.is_negated => Some(end),
            _ => None,
        }
    }
}

/// Whether the text starts as a comparison with a number does, whatever follows.
pub fn starts_like_a_test(text: &str) -> bool {
    let prefixes = SIGNS.iter().flat_map(|(_, before, _)| *before).chain(&["between", "[", "(", "]", "-", ""]);
    let mut rests = prefixes.filter_map(|prefix| without_prefix(text, prefix));
    rests.any(|rest| rest.trim_start_matches(['$', '€', '£', '¥', ' ']).starts_with(|c: char| c.is_ascii_digit()))
}

/// The FEEL sign that the text starts with, in any of its spellings, and what follows it.
pub fn signed(text: &str) -> Option<(&'static str, &str)> {
    SIGNS.iter().find_map(|(sign, before, _)| {
        let rest = |prefix: &&str| {
            let rest = without_prefix(text, prefix)?;
            let is_apart = !prefix.ends_with(char::is_alphabetic) || rest.len() + prefix.len() < text.len();
            is_apart.then_some(rest)
        };
        before.iter().find_map(rest).map(|rest| (*sign, rest))
    })
}

fn alternatives(text: &str) -> Option<Vec<Test>> {
    if let Some(test) = test(text) {
        return Some(vec![test]);
    }
    let separated = text.replace(", ", ";").replace(" or ", ";");
    let signs: &[char] = if is_tight_list(text) { &[','] } else { &[';', '\n'] };
    separated.split(signs).map(test).collect()
}

/// `1,00,000` is a number in India, and no list.
fn is_tight_list(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || c == ',') && !text.contains(",0")
}

/// What follows `in`: a range, or a list in brackets.
fn members(text: &str) -> Option<Vec<Test>> {
    if let Some(range) = bracketed(text) {
        return Some(vec![Test::Range(range)]);
    }
    let square = enclosed(text, '[', ']');
    let list = square.or_else(|| enclosed(text, '(', ')')).or_else(|| enclosed(text, '{', '}'))?.trim();
    let tests = if is_tight_list(list) { list.split(',').map(test).collect() } else { alternatives(list) }?;
    // `[1, 5]` is two values in FEEL, and all between them in mathematics.
    (square.is_none() || tests.len() != 2).then_some(tests)
}

fn test(text: &str) -> Option<Test> {
    let text = Some(text.trim()).filter(|text| text.len() <= LONGEST_TEST)?;
    let compared = comparison(text).map(|(sign, end)| Test::Compare(sign, end));
    compared.or_else(|| bracketed(text).or_else(|| spoken_range(text)).map(Test::Range))
}

fn comparison(text: &str) -> Option<(&'static str, End)> {
    let text = text.trim();
    End::parse(text).map(|end| ("", end)).or_else(|| {
        SIGNS.iter().find_map(|(sign, before, after)| {
            let rests = before.iter().filter_map(|prefix| without_prefix(text, prefix));
            let mut rests = rests.chain(after.iter().filter_map(|suffix| without_suffix(text, suffix)));
            rests.find_map(End::parse).map(|end| (*sign, end))
        })
    })
}

/// FEEL's own form.
fn bracketed(text: &str) -> Option<Range> {
    let (low, high) = text.strip_prefix(['[', '(', ']'])?.strip_suffix([']', ')', '['])?.split_once("..")?;
    Some(Range {
        low: End::parse(low)?,
        high: End::parse(high)?,
        includes_low: Some(text.starts_with('[')),
        includes_high: Some(text.ends_with(']')),
    })
}

/// `10-20`, `10 to <20`, `between 10 and 20`, `>= 10 and < 20`.
fn spoken_range(text: &str) -> Option<Range> {
    let between = without_prefix(text, "between");
    let text = between.unwrap_or(text);
    ["..", " to ", "-", "–", "—", "…", "~", " and ", " AND ", "&&", "&", " "].into_iter().find_map(|joint| {
        let needs_signs = between.is_none() && matches!(joint, " and " | " AND " | "&&" | "&" | " ");
        text.match_indices(joint).find_map(|(at, _)| {
            let ((above, low), (below, high)) = (comparison(&text[..at])?, comparison(&text[at + joint.len()..])?);
            let includes = |sign: &str, strict: &str| match sign.strip_prefix(strict) {
                Some(rest) => Some(Some(rest == "=")),
                None => (sign.is_empty() && !needs_signs).then_some(None),
            };
            Some(Range { low, high, includes_low: includes(above, ">")?, includes_high: includes(below, "<")? })
        })
    })
}

/// In any letter case.
pub fn without_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then(|| rest.trim_start())
}

pub fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}
