//! Functions of strings. Positions count characters, from 1.

use std::ops::Range;

use super::{Computed, Failure, whole};
use crate::feel::pattern::{self, Pattern, Piece};
use crate::{Decimal, limits, number};

pub fn contains(text: &str, part: &str) -> bool {
    text.contains(part)
}

#[inline]
pub fn starts_with(text: &str, part: &str) -> bool {
    text.starts_with(part)
}

#[inline]
pub fn ends_with(text: &str, part: &str) -> bool {
    text.ends_with(part)
}

pub fn string_length(text: &str) -> Decimal {
    text.chars().count().into()
}

pub fn concatenate(left: &str, right: &str) -> Computed<String> {
    let mut joined = String::with_capacity(left.len() + right.len());
    joined.push_str(left);
    append(&mut joined, right)?;
    Ok(joined)
}

#[inline]
pub fn append(text: &mut String, more: &str) -> Computed<()> {
    text.push_str(more);
    if text.len() > limits::COMPUTED { Err(Failure::TooLarge) } else { Ok(()) }
}

pub fn join<'a>(items: impl IntoIterator<Item = &'a str>) -> Computed<String> {
    join_with(items, "")
}

pub fn join_with<'a>(items: impl IntoIterator<Item = &'a str>, separator: &str) -> Computed<String> {
    let mut joined = String::new();
    for (at, item) in items.into_iter().enumerate() {
        joined.extend([if at > 0 { separator } else { "" }, item]);
        if joined.len() > limits::COMPUTED {
            return Err(Failure::TooLarge);
        }
    }
    Ok(joined)
}

/// The items that a position and a length select, out of `count`. A negative position counts from the end.
#[inline]
pub(crate) fn selection(count: usize, position: Decimal, length: Option<Decimal>) -> Computed<Range<usize>> {
    let position = whole(position)?;
    let start = usize::try_from(if position > 0 { position - 1 } else { count as i64 + position }).ok();
    let start = start.filter(|&start| position != 0 && start <= count).ok_or(Failure::OutOfRange)?;
    let length = length.map_or(Ok(count), |length| usize::try_from(whole(length)?).map_err(|_| Failure::OutOfRange))?;
    Ok(start..start.saturating_add(length).min(count))
}

fn slice(text: &str, position: Decimal, length: Option<Decimal>) -> Computed<&str> {
    let Range { start, end } = selection(text.chars().count(), position, length)?;
    let byte = |character: usize| text.char_indices().nth(character).map_or(text.len(), |(at, _)| at);
    Ok(&text[byte(start)..byte(end)])
}

pub fn substring_from(text: &str, position: Decimal) -> Computed<&str> {
    slice(text, position, None)
}

pub fn substring(text: &str, position: Decimal, length: Decimal) -> Computed<&str> {
    slice(text, position, Some(length))
}

pub fn substring_before<'a>(text: &'a str, part: &str) -> &'a str {
    text.split_once(part).map_or("", |(before, _)| before)
}

pub fn substring_after<'a>(text: &'a str, part: &str) -> &'a str {
    text.split_once(part).map_or("", |(_, after)| after)
}

pub fn upper_case(text: &str) -> String {
    text.to_uppercase()
}

pub fn lower_case(text: &str) -> String {
    text.to_lowercase()
}

pub fn trim(text: &str) -> &str {
    text.trim()
}

pub fn matches(text: &str, pattern: &str) -> Computed<bool> {
    matches_with(text, pattern, "")
}

pub fn matches_with(text: &str, pattern: &str, flags: &str) -> Computed<bool> {
    pattern::compiled(pattern, flags).map_err(unchecked)?.is_match(text)
}

pub fn replace(text: &str, pattern: &str, replacement: &str) -> Computed<String> {
    replace_with(text, pattern, replacement, "")
}

pub fn replace_with(text: &str, pattern: &str, replacement: &str, flags: &str) -> Computed<String> {
    pattern::compiled(pattern, flags).map_err(unchecked)?.replace(text, replacement)
}

impl Pattern {
    #[inline]
    pub fn is_match(&self, text: &str) -> Computed<bool> {
        self.regex.is_match(text).map_err(unchecked)
    }

    pub fn replace(&self, text: &str, replacement: &str) -> Computed<String> {
        let (mut replaced, mut end) = (String::with_capacity(text.len()), 0);
        // Finding a match takes a fraction of the time that finding its groups does.
        if !replacement.contains(['$', '\\']) {
            for found in self.regex.find_iter(text) {
                let found = found.map_err(unchecked)?;
                replaced.push_str(&text[std::mem::replace(&mut end, found.end())..found.start()]);
                append(&mut replaced, replacement)?;
                // No pattern matches the empty string, so a search of nothing can be saved.
                if end == text.len() {
                    break;
                }
            }
            return append(&mut replaced, &text[end..]).map(|()| replaced);
        }
        let pieces = pattern::pieces(replacement, self.regex.captures_len()).map_err(unchecked)?;
        for groups in self.regex.captures_iter(text) {
            let groups = groups.map_err(unchecked)?;
            let found = groups.get(0).ok_or(Failure::Mistyped)?;
            replaced.push_str(&text[std::mem::replace(&mut end, found.end())..found.start()]);
            for piece in &pieces {
                match *piece {
                    Piece::Letter(letter) => append(&mut replaced, letter.encode_utf8(&mut [0; 4]))?,
                    Piece::Group(group) => append(&mut replaced, groups.get(group).map_or("", |part| part.as_str()))?,
                }
            }
        }
        append(&mut replaced, &text[end..]).map(|()| replaced)
    }
}

pub(crate) fn split<'a>(text: &'a str, pattern: &str) -> Computed<Vec<&'a str>> {
    let regex = &pattern::compiled(pattern, "").map_err(unchecked)?.regex;
    regex.split(text).take(limits::COMPUTED + 1).collect::<Result<_, _>>().map_err(unchecked)
}

/// The checker has compiled each pattern already.
fn unchecked<E>(_: E) -> Failure {
    Failure::Mistyped
}

pub fn parse_number(text: &str) -> Computed {
    number::parse(text).map_err(|_| Failure::Malformed)
}

/// An empty separator means that there is none. Only those that FEEL lists are allowed.
pub fn parse_grouped(text: &str, grouping: &str, point: &str) -> Computed {
    if !["", " ", ",", "."].contains(&grouping)
        || !["", ",", "."].contains(&point)
        || (grouping == point && !point.is_empty())
    {
        return Err(Failure::Malformed);
    }
    let plain = text.replace(grouping, "");
    parse_number(&if point.is_empty() { plain } else { plain.replace(point, ".") })
}
