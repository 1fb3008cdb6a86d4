//! Conditions on text, as people type them: `DE, FR`, `<> gold`, `"Korea, Republic of"`.

use std::collections::HashSet;

use spine_core::{json, text};

use super::bounds::{enclosed, without_prefix};
use super::grid::trim;

const TRUE: &[&str] = &["true", "yes", "y", "ja", "wahr", "oui", "vrai", "sí", "verdadero", "✓", "✔"];
const FALSE: &[&str] = &["false", "no", "n", "nein", "falsch", "non", "faux", "falso", "✗", "✘"];
const SEPARATORS: [char; 4] = [',', ';', '\n', '|'];
/// Words that may be a value, or say something about the rule.
const UNCLEAR: &[&str] = &["all", "default", "otherwise", "else", "ditto", "same", "null", "blank", "empty"];
const CALENDAR: &str = "monday tuesday wednesday thursday friday saturday sunday \
    january february march april may june july august september october november december";
const QUOTE_IT: &str = "put it in double quotes if it is one value";

pub struct Words {
    pub is_negated: bool,
    pub values: Vec<String>,
    /// Whether text without quotes was taken apart.
    pub was_split: bool,
}

pub fn boolean(text: &str) -> Option<bool> {
    let word = text.to_lowercase();
    [(TRUE, true), (FALSE, false)].into_iter().find(|(words, _)| words.contains(&&*word)).map(|(_, value)| value)
}

/// The text inside, if all of it is in double quotes.
pub fn unquoted(text: &str) -> Option<String> {
    quoted_start(text).filter(|(_, rest)| rest.is_empty()).map(|(value, _)| value)
}

impl Words {
    /// `lone` holds the texts of the column's cells: a part of a cell that is among them is a value.
    pub fn parse(text: &str, lone: &HashSet<&str>) -> Result<Self, String> {
        let (is_negated, mut rest) = negation(text)?;
        let mut words = Self { is_negated, values: Vec::new(), was_split: false };
        rest = enclosed(rest, '[', ']').unwrap_or(rest);
        while !rest.is_empty() {
            let after = if let Some((value, after)) = quoted_start(rest) {
                words.values.push(value);
                after
            } else {
                let (part, after) = rest.split_at(rest.find(SEPARATORS).unwrap_or(rest.len()));
                let values = bare(trim(part), lone)?;
                words.was_split |= !after.is_empty() || values.len() > 1;
                words.values.extend(values.into_iter().map(|value| value.replace('\u{A0}', " ")));
                after
            };
            let after = after.trim_start_matches(' ');
            if !after.is_empty() && !after.starts_with(SEPARATORS) {
                return Err(format!("expected a comma before `{}`", text::clip(after)));
            }
            rest = after.trim_start_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
        }
        if words.values.is_empty() { Err(format!("there is no value here: {QUOTE_IT}")) } else { Ok(words) }
    }

    pub fn to_feel(&self) -> String {
        let values = self.values.iter().map(|value| json::quoted(value)).collect::<Vec<_>>().join(", ");
        if self.is_negated { format!("not({values})") } else { values }
    }
}

fn negation(text: &str) -> Result<(bool, &str), String> {
    let mut signed = ["<>", "!=", "≠", "not in ", "all except ", "any except ", "all but ", "except "].iter();
    if let Some(rest) = signed.find_map(|sign| without_prefix(text, sign)) {
        return Ok((true, enclosed(rest, '(', ')').unwrap_or(rest)));
    }
    if let Some(rest) = without_prefix(text, "not").and_then(|rest| enclosed(rest, '(', ')')) {
        return Ok((true, trim(rest)));
    }
    match without_prefix(text, "not ") {
        Some(rest) if rest.starts_with('"') || rest.split(SEPARATORS).map(trim).all(is_code) => Ok((true, rest)),
        Some(rest) => {
            Err(format!("this may be a value or a negation: write `not({})`, or {QUOTE_IT}", text::clip(rest)))
        }
        None => Ok((
            false,
            text.strip_prefix("= ").or(text.strip_prefix('=').filter(|rest| rest.starts_with('"'))).unwrap_or(text),
        )),
    }
}

/// The values in a part that has no quotes and no separators.
fn bare<'a>(part: &'a str, lone: &HashSet<&str>) -> Result<Vec<&'a str>, String> {
    let (shown, lower) = (text::clip(part), part.to_lowercase());
    let is_marked = part.starts_with(['<', '>', '=', '≤', '≥', '≠', '!', '"', '“', '„', '〃', '\'']);
    let is_unclear = UNCLEAR.contains(&enclosed(&lower, '(', ')').unwrap_or(&lower));
    if part.is_empty() || is_marked || part.contains('*') || lower.starts_with("not ") || is_unclear {
        return Err(format!("it is unclear what `{shown}` accepts: leave the cell empty for anything, or {QUOTE_IT}"));
    }
    if is_range_of_words(&lower) {
        return Err(format!("`{shown}` may be a range of words: list each with commas between them, or {QUOTE_IT}"));
    }
    for joint in [" or ", " OR ", "/", " and ", " & ", " + "].into_iter().filter(|joint| part.contains(joint)) {
        let pieces: Vec<&str> = part.split(joint).map(trim).collect();
        let are_values = pieces.iter().all(|piece| is_code(piece)) || pieces.iter().any(|piece| lone.contains(piece));
        match (joint.eq_ignore_ascii_case(" or "), are_values) {
            (true, true) if pieces.iter().all(|piece| is_code(piece) || lone.contains(piece)) => return Ok(pieces),
            (false, false) => {}
            _ => return Err(format!("`{shown}` may be several values: put commas between them, or {QUOTE_IT}")),
        }
    }
    Ok(vec![part])
}

/// Such as `mon-fri`, `jan to mar` or `a-f`.
fn is_range_of_words(lower: &str) -> bool {
    let is_in_order = |word: &str| match word.as_bytes() {
        [letter] => letter.is_ascii_alphabetic(),
        _ => word.len() >= 3 && CALENDAR.split(' ').any(|name| name.starts_with(word)),
    };
    let mut ends = [" to ", "..", "-", "–"].into_iter().filter_map(|joint| lower.split_once(joint));
    ends.any(|(first, last)| is_in_order(trim(first)) && is_in_order(trim(last)))
}

/// Such as a country or a currency.
fn is_code(text: &str) -> bool {
    (2..=3).contains(&text.len()) && text.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// The value in the quotes that the text starts with, and what follows them.
fn quoted_start(text: &str) -> Option<(String, &str)> {
    if let Some(rest) = text.strip_prefix(['“', '„']) {
        return rest.split_once(['”', '“']).map(|(value, rest)| (value.to_owned(), rest));
    }
    let mut is_escaped = false;
    let length = text.strip_prefix('"')?.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })?;
    let (quoted, rest) = text.split_at(length + 2);
    let value = json::parse(quoted).map(|tape| tape.root().string().into_owned());
    Some((value.unwrap_or_else(|_| quoted[1..=length].to_owned()), rest))
}
