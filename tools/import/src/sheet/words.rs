//! Conditions on text, as people type them: `DE, FR`, `<> gold`, `"Korea, Republic of"`.

use spine_core::{json, text};

use super::bounds::{enclosed, without_prefix};
use super::grid::trim;
use super::label::Labels;
use super::marks;
use super::names::without_subject;

const TRUE: &[&str] = &["true", "yes", "y", "ja", "wahr", "oui", "vrai", "sí", "verdadero", "✓", "✔"];
const FALSE: &[&str] = &["false", "no", "n", "nein", "falsch", "non", "faux", "falso", "✗", "✘"];
pub const SEPARATORS: [char; 4] = [',', ';', '\n', '|'];
/// Words that may be a value, or say something about the rule.
const UNCLEAR: &[&str] = &["all", "any", "default", "otherwise", "else", "ditto", "same", "null", "blank", "empty"];
/// Words that may stand for all that the other rules leave, unless the column is declared to hold text.
const LEFTOVERS: &[&str] = &[
    "other",
    "others",
    "rest",
    "the rest",
    "all other",
    "all others",
    "any other",
    "anything",
    "anything else",
    "everything else",
    "all else",
    "any value",
    "sonst",
    "sonstige",
];
const NEGATIONS: &[&str] = &["<>", "!=", "≠", "all except ", "any except ", "all but ", "except "];
pub const CALENDAR: &str = "monday tuesday wednesday thursday friday saturday sunday \
    january february march april may june july august september october november december";
const QUOTE_IT: &str = "put it in double quotes if it is one value";

pub struct Words {
    pub is_negated: bool,
    pub values: Vec<String>,
    /// Those of them that had no quotes.
    pub bare: Vec<String>,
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
    pub fn parse(typed: &str, labels: &Labels<'_>) -> Result<Self, String> {
        let is_text = labels.heading.is_text();
        let text = marks::with_plain_signs(typed);
        let text = without_subject(&text, labels.heading).filter(|_| !is_text).unwrap_or(text);
        let (is_negated, rest) = negation(&text, labels)?;
        let mut rest = members(rest, labels)?;
        let has_sign = !is_text && rest.len() < text.len();
        let mut words = Self { is_negated, values: Vec::new(), bare: Vec::new(), was_split: false };
        while !rest.is_empty() {
            let after = if let Some((value, after)) = quoted_start(rest) {
                words.values.push(value);
                after
            } else {
                let (part, after) = rest.split_at(end_of_value(rest));
                let values = bare(trim(part), labels)?;
                words.was_split |= !after.is_empty() || values.len() > 1;
                for value in values {
                    if has_sign {
                        labels.check_operand(value)?;
                    }
                    let value = as_typed(value, typed);
                    words.values.push(value.clone());
                    words.bare.push(value);
                }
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

/// A value with the very signs that its cell has, since a fact will have those.
fn as_typed(value: &str, cell: &str) -> String {
    if cell.contains(value) {
        return value.to_owned();
    }
    let typed = marks::visible(cell);
    let plain: String = typed.chars().map(marks::plain_sign).collect();
    let Some(at) = plain.find(value) else { return value.to_owned() };
    typed.chars().skip(plain[..at].chars().count()).take(value.chars().count()).collect()
}

/// The first separator that is not inside brackets.
fn end_of_value(text: &str) -> usize {
    let mut depth = 0usize;
    let ends = |sign: char| {
        match sign {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && SEPARATORS.contains(&sign)
    };
    text.find(ends).unwrap_or(text.len())
}

fn negation<'a>(text: &'a str, labels: &Labels<'_>) -> Result<(bool, &'a str), String> {
    if let Some(rest) = NEGATIONS.iter().find_map(|sign| without_prefix(text, sign)) {
        return Ok((true, enclosed(rest, '(', ')').unwrap_or(rest)));
    }
    if let Some(rest) = without_prefix(text, "not").and_then(|rest| enclosed(rest, '(', ')')) {
        return Ok((true, trim(rest)));
    }
    let Some(rest) = without_prefix(text, "not ") else {
        let is_value = |rest: &&str| rest.starts_with([' ', '"']);
        let rest = ["==", "="].iter().find_map(|sign| text.strip_prefix(sign).filter(is_value));
        return Ok((false, rest.map_or(text, str::trim_start)));
    };
    if after_in(rest).is_some() {
        return Ok((true, rest));
    }
    // `not in stock` is no list of one.
    let is_list = |list: &&str| list.contains(SEPARATORS) || labels.has_value(list);
    let list = without_prefix(rest, "in ");
    let values = list.unwrap_or(rest);
    if list.as_ref().is_some_and(is_list) || values.starts_with('"') || values.split(SEPARATORS).map(trim).all(is_code)
    {
        return Ok((true, values));
    }
    let negated = if list.is_some() { "a, b".into() } else { text::clip(rest) };
    Err(format!("this may be a value or a negation: write `not({negated})`, or {QUOTE_IT}"))
}

/// The list in `in (a, b)`.
fn after_in(text: &str) -> Option<&str> {
    let rest = without_prefix(text, "in")?;
    [('(', ')'), ('[', ']'), ('{', '}')].into_iter().find_map(|(open, close)| enclosed(rest, open, close)).map(trim)
}

/// A list without the brackets around it.
fn members<'a>(text: &'a str, labels: &Labels<'_>) -> Result<&'a str, String> {
    if let Some(list) = after_in(text).or_else(|| enclosed(text, '[', ']')) {
        return Ok(list);
    }
    if without_prefix(text, "in ").is_some() && text.contains(SEPARATORS) && !labels.heading.is_text() {
        return Err("`in` may be a word or an operator: write `in (a, b)`, or put each value in double quotes".into());
    }
    Ok(text)
}

/// The values in a part that has no quotes and no separators.
fn bare<'a>(part: &'a str, labels: &Labels<'_>) -> Result<Vec<&'a str>, String> {
    let (shown, lower) = (text::clip(part), part.to_lowercase());
    let is_text = labels.heading.is_text();
    let has_string = part.matches('"').count() > 1;
    let is_marked = part.starts_with(['"', '“', '„', '〃', '\'', '‘']) || has_string;
    if !is_text && LEFTOVERS.contains(&&*lower) {
        let help = "write `otherwise` as the row's only condition for all that the other rules leave";
        return Err(format!("it is unclear what `{shown}` accepts: {help}, or {QUOTE_IT}"));
    }
    let is_unclear = UNCLEAR.contains(&enclosed(&lower, '(', ')').unwrap_or(&lower));
    if part.is_empty() || is_marked || lower.starts_with("not ") || is_unclear {
        return Err(format!("it is unclear what `{shown}` accepts: leave the cell empty for anything, or {QUOTE_IT}"));
    }
    if is_range_of_words(&lower) {
        return Err(format!("`{shown}` may be a range of words: list each with commas between them, or {QUOTE_IT}"));
    }
    if !is_text {
        labels.check_condition(part)?;
    }
    for joint in [" or ", "/", " and ", " & ", " + "] {
        let pieces = split_in_any_case(part, joint);
        if pieces.len() == 1 {
            continue;
        }
        let is_stressed = joint == " and " && part.contains(" AND ") && part.contains(char::is_lowercase);
        let are_values = is_stressed
            || pieces.iter().all(|piece| is_code(piece))
            || pieces.iter().any(|piece| labels.has_value(piece));
        match (joint == " or ", are_values) {
            (true, true) if pieces.iter().all(|piece| is_code(piece) || labels.has_value(piece)) => return Ok(pieces),
            (false, false) => {}
            _ => return Err(format!("`{shown}` may be several values: put commas between them, or {QUOTE_IT}")),
        }
    }
    Ok(vec![part])
}

fn split_in_any_case<'a>(text: &'a str, joint: &str) -> Vec<&'a str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in text.to_ascii_lowercase().match_indices(joint) {
        pieces.push(trim(&text[start..at]));
        start = at + joint.len();
    }
    pieces.push(trim(&text[start..]));
    pieces
}

/// Such as `mon-fri`, `jan to mar` or `a-f`.
fn is_range_of_words(lower: &str) -> bool {
    let is_in_order = |word: &str| match word.as_bytes() {
        [letter] => letter.is_ascii_alphabetic(),
        _ => word.len() >= 3 && CALENDAR.split(' ').any(|name| name.starts_with(word)),
    };
    let mut ends = [" to ", "..", "-", "–", "~"].into_iter().filter_map(|joint| lower.split_once(joint));
    ends.any(|(first, last)| is_in_order(trim(first)) && is_in_order(trim(last)))
}

/// Such as a country or a currency.
pub fn is_code(text: &str) -> bool {
    (2..=3).contains(&text.len()) && text.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// The value in the quotes that the text starts with, and what follows them.
pub fn quoted_start(text: &str) -> Option<(String, &str)> {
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
