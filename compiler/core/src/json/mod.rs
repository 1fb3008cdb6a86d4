//! JSON with its digits, its duplicate keys and its positions intact.
//!
//! A text is parsed to a flat tape of tokens that borrow from it. Nothing passes through a float.

mod cursor;
mod parse;
mod write;

use std::borrow::Cow;
use std::ops::Range;

pub use cursor::Cursor;
pub(crate) use parse::unescape;
pub use parse::{SyntaxError, parse, parse_to_depth};
pub use write::*;

use crate::{Decimal, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    kind: Kind,
    escaped: bool,
    start: u32,
    end: u32,
    /// Tokens in this value, itself included. An object's are its keys and values in turn.
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Tape<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// Where each key starts that its object already has.
    duplicates: Vec<usize>,
}

impl Tape<'_> {
    #[inline]
    pub fn root(&self) -> Json<'_> {
        Json { text: self.text, tokens: &self.tokens }
    }

    pub fn duplicates(&self) -> &[usize] {
        &self.duplicates
    }
}

/// One value on a tape.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl<'a> Json<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        self.tokens[0].kind
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.tokens[0].start as usize..self.tokens[0].end as usize
    }

    /// The value as it was written.
    #[inline]
    pub fn source(self) -> &'a str {
        &self.text[self.range()]
    }

    /// The text of a value that is known to be a string, such as a key.
    #[inline]
    pub fn string(self) -> Cow<'a, str> {
        let Range { start, end } = self.range();
        let inner = &self.text[start + 1..end - 1];
        if self.tokens[0].escaped {
            Cow::Owned(parse::unescape(inner).unwrap_or_default())
        } else {
            Cow::Borrowed(inner)
        }
    }

    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| self.string())
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Boolean).then(|| self.source() == "true")
    }

    /// A number that a `Decimal` holds exactly.
    #[inline(always)]
    pub fn as_number(self) -> Option<Decimal> {
        (self.kind() == Kind::Number).then(|| number::parse(self.source()).ok())?
    }

    #[inline]
    fn children(self, of: Kind) -> impl Iterator<Item = Self> + Clone {
        let mut rest = if self.kind() == of { &self.tokens[1..] } else { &[] };
        std::iter::from_fn(move || {
            let tokens = rest.split_off(..rest.first()?.size as usize)?;
            Some(Self { text: self.text, tokens })
        })
    }

    /// The items of an array. Other values have none.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children(Kind::Array)
    }

    /// The keys and values of an object. Other values have none.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut children = self.children(Kind::Object);
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(name, _)| name.string() == key).map(|(_, value)| value)
    }

    /// How many values and keys it is made of.
    pub fn tokens(self) -> usize {
        self.tokens.len()
    }

    /// The bytes of all the strings and keys in it, however they are spaced and escaped.
    pub fn text_bytes(self) -> usize {
        let strings = self.tokens.chunks(1).filter(|token| token[0].kind == Kind::String);
        strings.map(|tokens| Self { text: self.text, tokens }.string().len()).sum()
    }

    /// The JSON pointer of the value, or of the key's value, that starts at a byte offset.
    pub fn pointer_to(self, offset: usize) -> String {
        let holds = |first: Self, last: Self| (first.range().start..last.range().end).contains(&offset);
        if let Some((index, item)) = self.items().enumerate().find(|&(_, item)| holds(item, item)) {
            return format!("/{index}{}", item.pointer_to(offset));
        }
        let member = self.members().find(|&(key, value)| holds(key, value));
        member.map(|(key, value)| pointer_step(&key.string()) + &value.pointer_to(offset)).unwrap_or_default()
    }

    /// The value, as a message names it.
    pub fn describe(self) -> String {
        match self.kind() {
            Kind::Array => "a list".to_owned(),
            Kind::Object => "an object".to_owned(),
            Kind::String => format!("the string {}", crate::text::clip(self.source())),
            _ => crate::text::clip(self.source()).into_owned(),
        }
    }
}

/// How many bytes come before the first quote, backslash or control character. It tests eight at a time.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Sets the high bit of the first byte that is below the limit, and of none before it.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
    let (words, tail) = bytes.as_chunks::<8>();
    for (at, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        // Flipping one bit puts the quote, 0x22, next to the control characters.
        let marks = below(word ^ (ONES * 2), 0x21) | below(word ^ (ONES * 0x5C), 1);
        if marks != 0 {
            return at * 8 + marks.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| byte ^ 2 > 0x20 && byte != b'\\').count()
}

/// One step of a JSON pointer, with its leading slash. A long key is clipped, since each fault below it repeats it.
pub fn pointer_step(key: &str) -> String {
    let (kept, more) = match key.char_indices().nth(crate::limits::POINTER_KEY) {
        Some((end, _)) => (&key[..end], "..."),
        None => (key, ""),
    };
    format!("/{}{more}", kept.replace('~', "~0").replace('/', "~1"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_is_judged_rightly_in_every_place() {
        for (byte, place, filler) in
            (0..=255).flat_map(|byte| (0..19).map(move |place| (byte, place, b" #]\xFF"[place % 4])))
        {
            let mut bytes = [filler; 19];
            bytes[place] = byte;
            let is_special = byte < 0x20 || byte == b'"' || byte == b'\\';
            assert_eq!(super::plain_length(&bytes), if is_special { place } else { 19 }, "{bytes:?}");
        }
    }
}
