//! The names of a sheet's columns, and where a cell uses one.

use std::ops::Range;

use super::bounds::without_prefix;
use super::grid::Row;
use super::heading::{Heading, Kind};
use super::marks;
use super::reading::Reading;
use spine_project::notation::ROWS_SEARCHED;

const LONGEST_FACTOR: usize = 28;

pub struct Names<'a> {
    /// The longest comes first, so that `Net price` is not taken for `Net`.
    spellings: Vec<Name<'a>>,
}

pub struct Name<'a> {
    spelling: String,
    pub heading: &'a Heading,
    /// What the column seems to hold, before it is read.
    pub kind: Option<Kind>,
}

impl Name<'_> {
    pub fn is_ordered(&self) -> bool {
        !matches!(self.kind, Some(Kind::Text | Kind::Boolean))
    }

    /// In another letter case, the name of a column of words is just a word.
    fn starts(&self, text: &str) -> bool {
        let Some((start, rest)) = text.split_at_checked(self.spelling.len()) else { return false };
        let may_vary = self.is_ordered() && start.len() > 1;
        (start == self.spelling || (may_vary && start.eq_ignore_ascii_case(&self.spelling)))
            && (!rest.starts_with(is_in_a_word) || is_factor(rest.strip_prefix('x').unwrap_or_default()))
    }
}

impl<'a> Names<'a> {
    pub fn of(headings: &'a [Heading], rules: &[&Row]) -> Self {
        let mut spellings = Vec::new();
        for heading in headings.iter().filter(|heading| heading.is_input() || heading.is_output()) {
            let cells = rules.iter().filter_map(|row| row.cells.get(&heading.column)).take(ROWS_SEARCHED);
            let kinds = cells.filter_map(|cell| Reading::evident_kind(&cell.content, heading));
            let kind = heading.kind.or_else(|| kinds.min_by_key(|kind| *kind == Kind::Text));
            spellings.extend(spellings_of(heading).into_iter().map(|spelling| Name { spelling, heading, kind }));
        }
        // `Fee (net)` and `Fee (gross)` are neither of them `Fee`.
        let all: Vec<String> = spellings.iter().map(|name| name.spelling.clone()).collect();
        spellings.retain(|name| {
            name.spelling == marks::plain(&name.heading.name)
                || all.iter().filter(|other| **other == name.spelling).count() == 1
        });
        spellings.sort_by_key(|name| std::cmp::Reverse(name.spelling.len()));
        Self { spellings }
    }

    /// The name that plain text starts with, and what follows it.
    pub fn at_start<'t>(&self, text: &'t str) -> Option<(&Name<'a>, &'t str)> {
        let name = self.spellings.iter().find(|name| name.starts(text))?;
        Some((name, &text[name.spelling.len()..]))
    }

    /// The column that has this name in some letter case, unless it holds booleans, which no word equals.
    pub fn in_any_case(&self, text: &str) -> Option<&'a Heading> {
        let lower = text.to_lowercase();
        let mut names = self.spellings.iter().filter(|name| name.kind != Some(Kind::Boolean));
        names.find(|name| name.spelling.to_lowercase() == lower).map(|name| name.heading)
    }

    /// Each name in plain text, and where it stands.
    pub fn within(&self, text: &str) -> Vec<(&Name<'a>, Range<usize>)> {
        let mut found: Vec<(&Name<'a>, Range<usize>)> = Vec::new();
        let mut word_start = 0;
        for (at, letter) in text.char_indices() {
            let before = &text[word_start..at];
            if !is_in_a_word(letter) {
                word_start = at + letter.len_utf8();
            }
            if (before.is_empty() || is_factor(before.strip_suffix('x').unwrap_or(before)))
                && found.last().is_none_or(|(_, last)| last.end <= at)
                && let Some((name, rest)) = self.at_start(&text[at..])
            {
                found.push((name, at..text.len() - rest.len()));
            }
        }
        found
    }
}

/// Digits that may multiply a name that they touch, as in `2Net` and `Netx2`.
fn is_factor(text: &str) -> bool {
    text.len() <= LONGEST_FACTOR && spine_core::number::is_digits(text)
}

fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The name of a column, and the same without a unit in brackets.
fn spellings_of(heading: &Heading) -> Vec<String> {
    let name = marks::plain(&heading.name);
    let short = name.split_once(['(', '[']).map(|(short, _)| short.trim_end().to_owned());
    [Some(name), short].into_iter().flatten().filter(|name| name.contains(char::is_alphabetic)).collect()
}

/// A condition that names its own column, as a cell would put it: `16 <= Age < 65` is `>= 16 and < 65`.
pub fn without_subject(text: &str, heading: &Heading) -> Option<String> {
    let mut subjects = spellings_of(heading);
    subjects.push("?".to_owned());
    subjects.iter().find_map(|subject| after_subject(text, subject).or_else(|| around_subject(text, subject)))
}

/// `Age < 16`, or `Age >= 16 and Age < 65`.
fn after_subject(text: &str, subject: &str) -> Option<String> {
    let first = test_after(text, subject)?;
    for (joint, meant) in [(" and ", "and"), (" AND ", "and"), ("&&", "and"), (" or ", "or"), (" OR ", "or")] {
        if let Some((left, right)) = first.split_once(joint).filter(|(left, _)| !left.contains('"'))
            && let Some(right) = test_after(right.trim_start(), subject)
        {
            return Some(format!("{} {meant} {right}", left.trim_end()));
        }
    }
    Some(first)
}

fn test_after(text: &str, subject: &str) -> Option<String> {
    let rest = without_prefix(text, subject)?;
    if rest.starts_with(['<', '>', '≤', '≥', '≠']) || ["!=", "=<", "=>"].iter().any(|sign| rest.starts_with(sign))
    {
        return Some(rest.to_owned());
    }
    if let Some(value) = rest.strip_prefix("==").or_else(|| rest.strip_prefix('=')) {
        return Some(format!("= {}", value.trim_start()));
    }
    let is_apart = rest.len() + subject.len() < text.len();
    let starts_with =
        |word: &&str| without_prefix(rest, word).is_some_and(|after| !after.starts_with(char::is_alphabetic));
    let is_test = ["in", "not in", "between"].iter().any(starts_with) || rest.to_lowercase().ends_with(" null");
    (is_apart && is_test).then(|| rest.to_owned())
}

/// `16 <= Age`, or `16 <= Age < 65`.
fn around_subject(text: &str, subject: &str) -> Option<String> {
    let signs = [("<=", ">="), ("≤", ">="), ("<", ">")];
    signs.into_iter().find_map(|(sign, turned)| {
        let (low, rest) = text.split_once(sign).filter(|(low, _)| low.contains(|c: char| c.is_ascii_digit()))?;
        match without_prefix(rest.trim_start(), subject)? {
            "" => Some(format!("{turned} {}", low.trim())),
            high if high.starts_with(['<', '≤']) => Some(format!("{turned} {} and {high}", low.trim())),
            _ => None,
        }
    })
}
