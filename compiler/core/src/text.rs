//! Text as people save and type it: encodings, near misses, and safe display.

use std::borrow::Cow;
use std::fmt;

/// Bytes that are neither UTF-8 nor UTF-16 with a byte order mark.
#[derive(Debug)]
pub struct EncodingError {
    /// The text up to the first bad character.
    pub valid: String,
}

impl EncodingError {
    pub const MESSAGE: &str = "the text is not UTF-8";
    pub const HELP: &str = "save the file as UTF-8";
    /// What bad bytes decode to, and what UTF-16 with no mark is full of.
    pub const SIGNS: [char; 2] = [char::REPLACEMENT_CHARACTER, '\0'];

    #[cold]
    pub(crate) fn within(decoded: &str) -> Self {
        Self { valid: decoded.split(Self::SIGNS).next().unwrap_or_default().to_owned() }
    }
}

impl fmt::Display for EncodingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = position(&self.valid, self.valid.len());
        write!(f, "{} at line {line}, column {column}: {}", Self::MESSAGE, Self::HELP)
    }
}

/// Decodes UTF-8, or UTF-16 that has a byte order mark. Plain UTF-8 is borrowed.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, EncodingError> {
    let text = decode_allowing_nul(bytes)?;
    if text.contains('\0') { Err(EncodingError::within(&text)) } else { Ok(text) }
}

/// Saves a pass over JSON, whose parser refuses a NUL anyway.
#[inline]
pub(crate) fn decode_allowing_nul(bytes: &[u8]) -> Result<Cow<'_, str>, EncodingError> {
    // The usual facts. Over a short case, std is 10 ns quicker than the library.
    if bytes.starts_with(b"{")
        && let Ok(text) = str::from_utf8(bytes)
    {
        return Ok(Cow::Borrowed(text));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err(EncodingError::within(&text)) } else { Ok(text) }
}

/// The line and column of a byte offset, both from 1. Columns count characters.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let line = before.iter().filter(|&&byte| byte == b'\n').count();
    let column = before[line_start..].iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
    (line + 1, column + 1)
}

/// A name without its letter case, spaces and punctuation.
pub fn fold(name: &str) -> String {
    folded(name).collect()
}

fn folded(name: &str) -> impl Iterator<Item = char> + Clone {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// The same, and quicker, for a name that is ASCII.
fn folded_ascii(name: &str) -> impl Iterator<Item = char> + Clone {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| char::from(byte.to_ascii_lowercase()))
}

/// The fewest letters to change, add, drop or swap with the next, if that is no more than `most`.
///
/// It tries each slip at the first difference, so two names that are far apart are soon told so.
fn distance<I: Iterator<Item = char> + Clone>(mut typed: I, mut known: I, most: usize) -> Option<usize> {
    loop {
        let (typed_before, known_before) = (typed.clone(), known.clone());
        let (ours, theirs) = (typed.next(), known.next());
        if ours == theirs {
            if ours.is_none() {
                return Some(0);
            }
            continue;
        }
        let fewer = most.checked_sub(1)?;
        let (mut typed_after, mut known_after) = (typed.clone(), known.clone());
        let is_swap = typed_after.next() == theirs && known_after.next() == ours;
        let rests = [
            if is_swap { distance(typed_after, known_after, fewer) } else { None },
            ours.and_then(|_| distance(typed.clone(), known_before, fewer)),
            theirs.and_then(|_| distance(typed_before, known.clone(), fewer)),
            distance(typed, known, fewer),
        ];
        return rests.into_iter().flatten().min().map(|rest| rest + 1);
    }
}

/// How many slips apart two names are, if few enough for one to be a typo of the other.
fn slips(typed: &str, (typed_length, typed_letters): (usize, u64), known: &str) -> Option<usize> {
    if typed.len().abs_diff(known.len()) > 16 {
        return None;
    }
    let (known_length, known_letters) = outline(known);
    let allowed = match known_length {
        0..=2 => 0,
        3..=7 => 1,
        _ => 2,
    };
    // Every unknown key of every row comes here, so most must be told apart without allocating.
    // One slip changes the length by one at most, and brings in or takes out at most two letters.
    let other_letters = (typed_letters ^ known_letters).count_ones() as usize;
    if typed_length.abs_diff(known_length) > allowed || other_letters > 2 * allowed {
        return None;
    }
    if typed.is_ascii() && known.is_ascii() {
        return distance(folded_ascii(typed), folded_ascii(known), allowed);
    }
    distance(folded(typed), folded(known), allowed)
}

/// The length of a folded name, and a bit for each of its letters. Letters may share a bit.
fn outline(name: &str) -> (usize, u64) {
    let add = |(length, letters): (usize, u64), c: char| (length + 1, letters | 1 << (u32::from(c) % 64));
    if name.is_ascii() { folded_ascii(name).fold((0, 0), add) } else { folded(name).fold((0, 0), add) }
}

/// The known name that `typed` is most likely a typo of.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > 256 {
        return None;
    }
    let outline = outline(typed);
    let near = known.into_iter().filter_map(|name| Some((slips(typed, outline, name)?, name)));
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// "did you mean `x`?", or else the names to choose from.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(typed, known.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.clone().into_iter().next().is_none() => "there are none here".to_owned(),
        None => format!("use one of {}", list(known.into_iter().map(|name| format!("`{name}`")))),
    }
}

/// As in "a calls b calls a". The middle of a long one is left out.
pub fn chain(links: impl Iterator<Item = String>, verb: &str) -> String {
    let mut links: Vec<String> = links.collect();
    if links.len() > 16 {
        links.splice(8..links.len() - 7, ["...".to_owned()]);
    }
    links.join(&format!(" {verb} "))
}

/// Joins items with commas, counting those past the first sixteen.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(16).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 table`, `2 tables`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that may be too long for a message.
pub fn clip(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => Cow::Owned(format!("{}...", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// Whether a character can move the cursor, restyle a terminal or reorder the text around it.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters, so that the text is one harmless line on a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_control) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| if is_control(c) { c.escape_default().to_string() } else { c.to_string() };
    Cow::Owned(text.chars().map(spell).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_distance_is_that_of_the_library_between_all_short_words() {
        let mut words = vec![String::new()];
        for place in 0..121 {
            words.extend(['a', 'b', 'c'].map(|letter| format!("{}{letter}", words[place])));
        }
        for typed in &words {
            for known in &words {
                let expected = Some(strsim::osa_distance(typed, known)).filter(|&distance| distance <= 2);
                assert_eq!(super::distance(typed.chars(), known.chars(), 2), expected, "{typed} and {known}");
            }
        }
    }
}
