//! RFC 8259, and nothing more.

use std::collections::HashSet;

use super::{Json, Kind, Tape, Token};
use crate::{limits, number, short};

/// Up to this many keys are simply compared with each other.
const FEW_KEYS: usize = 16;

#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    /// Whether the text is past a limit, rather than malformed.
    pub is_limit: bool,
}

#[inline]
pub fn parse(text: &str) -> Result<Tape<'_>, SyntaxError> {
    if text.len() > limits::BYTES {
        let message = format!("the JSON is larger than {} MiB", limits::BYTES >> 20);
        return Err(SyntaxError { offset: 0, message, is_limit: true });
    }
    parse_to_depth(text, limits::DEPTH)
}

/// For JSON that wraps values which may each be as deep and as large as the limits allow.
pub fn parse_to_depth(text: &str, depth: usize) -> Result<Tape<'_>, SyntaxError> {
    if u32::try_from(text.len()).is_err() {
        return Err(SyntaxError { offset: 0, message: "the JSON is larger than 4 GiB".to_owned(), is_limit: true });
    }
    let tokens = Vec::with_capacity((text.len() / 6 + 4).min(4096));
    let mut parser =
        Parser { bytes: text.as_bytes(), at: 0, depth, tape: Tape { text, tokens, duplicates: Vec::new() } };
    let parsed = parser.value(depth).and_then(|()| match parser.peek() {
        None => Ok(()),
        Some(_) => Err(Stop::Expected("the end of the JSON")),
    });
    match parsed {
        Ok(()) => Ok(parser.tape),
        Err(stop) => Err(parser.error(stop)),
    }
}

#[derive(Clone, Copy)]
enum Stop {
    Expected(&'static str),
    TooDeep,
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: usize,
    tape: Tape<'a>,
}

impl Parser<'_> {
    #[cold]
    fn error(&self, stop: Stop) -> SyntaxError {
        let message = match (stop, self.tape.text.get(self.at..).and_then(|rest| rest.chars().next())) {
            (Stop::TooDeep, _) => format!("the JSON is nested more than {} levels deep", self.depth),
            (Stop::Expected(what), None) => format!("expected {what}, but the text ends"),
            (Stop::Expected(what), Some(found)) => {
                let cause = match found {
                    '/' | '#' => " (JSON has no comments)",
                    '\'' | '“' | '”' => " (JSON strings take plain double quotes)",
                    '}' | ']' if self.tape.text[..self.at].trim_end().ends_with(',') => " (remove the comma before it)",
                    _ => "",
                };
                format!("expected {what}, found `{}`{cause}", found.escape_debug())
            }
        };
        SyntaxError { offset: self.at, message, is_limit: matches!(stop, Stop::TooDeep) }
    }

    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn push(&mut self, kind: Kind, length: usize, escaped: bool) {
        let start = self.at as u32;
        self.at += length;
        self.tape.tokens.push(Token { kind, escaped, start, end: self.at as u32, size: 1 });
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<(), Stop> {
        let first = self.peek();
        let rest = &self.bytes[self.at..];
        match first {
            Some(b'"') => self.string()?,
            Some(b'-' | b'0'..=b'9') => {
                let length = number::json_length(rest).ok_or(Stop::Expected("a number such as 0.5"))?;
                self.push(Kind::Number, length, false);
            }
            Some(b'{') => self.container(Kind::Object, b'}', depth)?,
            Some(b'[') => self.container(Kind::Array, b']', depth)?,
            _ if rest.starts_with(b"true") => self.push(Kind::Boolean, 4, false),
            _ if rest.starts_with(b"false") => self.push(Kind::Boolean, 5, false),
            _ if rest.starts_with(b"null") => self.push(Kind::Null, 4, false),
            _ => return Err(Stop::Expected("a JSON value")),
        }
        Ok(())
    }

    fn container(&mut self, kind: Kind, close: u8, depth: usize) -> Result<(), Stop> {
        let depth = depth.checked_sub(1).ok_or(Stop::TooDeep)?;
        let index = self.tape.tokens.len();
        self.push(kind, 1, false);
        // Keys with different marks are different, so few objects need their keys compared.
        let (mut marks, mut may_repeat) = (0u128, false);
        let mut more = !self.eat(close);
        while more {
            if kind == Kind::Object {
                let mark = self.key()?;
                may_repeat |= marks & mark == mark;
                marks |= mark;
            }
            self.value(depth)?;
            more = self.eat(b',');
            if !more && !self.eat(close) {
                return Err(Stop::Expected(if kind == Kind::Object { "`,` or `}`" } else { "`,` or `]`" }));
            }
        }
        self.tape.tokens[index].size = (self.tape.tokens.len() - index) as u32;
        self.tape.tokens[index].end = self.at as u32;
        if may_repeat {
            self.note_duplicates(index);
        }
        Ok(())
    }

    /// Reads a key and its colon, and gives the key's mark: two bits, or none if it has escapes.
    #[inline(always)]
    fn key(&mut self) -> Result<u128, Stop> {
        if self.peek() != Some(b'"') {
            return Err(Stop::Expected("a key in double quotes"));
        }
        let start = self.at;
        self.string()?;
        let end = self.at;
        let mix = (end - start) * 7 + usize::from(self.bytes[start + 1]) * 3 + usize::from(self.bytes[end - 2]);
        let escaped = self.tape.tokens.last().is_some_and(|token| token.escaped);
        if !self.eat(b':') {
            return Err(Stop::Expected("`:`"));
        }
        let middle = self.bytes[(start + end) / 2];
        Ok(if escaped { 0 } else { u128::from(1u64 << (mix % 64)) << 64 | u128::from(1u64 << (middle % 64)) })
    }

    #[inline(never)]
    fn note_duplicates(&mut self, index: usize) {
        let object = Json { text: self.tape.text, tokens: &self.tape.tokens[index..] };
        let keys = object.members().map(|(key, _)| key);
        let start = |key: Json<'_>| key.range().start;
        if keys.clone().nth(FEW_KEYS).is_some() || keys.clone().any(|key| key.tokens[0].escaped) {
            let mut seen = HashSet::new();
            self.tape.duplicates.extend(keys.filter(|key| !seen.insert(key.string())).map(start));
            return;
        }
        let mut earlier: [&[u8]; FEW_KEYS] = Default::default();
        for (at, key) in keys.enumerate() {
            let written = &self.bytes[key.range()];
            if earlier[..at].iter().any(|known| short::are_equal(*known, written)) {
                self.tape.duplicates.push(start(key));
            }
            earlier[at] = written;
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), Stop> {
        let (mut end, mut escaped) = (self.at + 1, false);
        loop {
            end += super::plain_length(self.bytes.get(end..).unwrap_or_default());
            match self.bytes.get(end) {
                Some(b'"') => break,
                Some(b'\\') => (end, escaped) = (end + 2, true),
                _ => {
                    self.at = end.min(self.bytes.len());
                    return Err(Stop::Expected("a closing quote"));
                }
            }
        }
        if escaped && unescape(&self.tape.text[self.at + 1..end]).is_none() {
            return Err(Stop::Expected("a string with valid escapes (write a backslash as `\\\\`)"));
        }
        self.push(Kind::String, end + 1 - self.at, escaped);
        Ok(())
    }
}

/// The text between a string's quotes, unless an escape is malformed or a lone surrogate.
pub(crate) fn unescape(mut rest: &str) -> Option<String> {
    fn unit(rest: &mut &str) -> Option<u16> {
        let digits = rest.get(..4).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        *rest = &rest[4..];
        u16::from_str_radix(digits, 16).ok()
    }
    let mut out = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        rest = after.get(1..)?;
        out.push(match after.as_bytes()[0] {
            byte @ (b'"' | b'\\' | b'/') => char::from(byte),
            b'b' => '\u{8}',
            b'f' => '\u{C}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => match unit(&mut rest)? {
                high @ 0xD800..0xDC00 => {
                    rest = rest.strip_prefix("\\u")?;
                    char::decode_utf16([high, unit(&mut rest)?]).next()?.ok()?
                }
                single => char::from_u32(single.into())?,
            },
            _ => return None,
        });
    }
    out.push_str(rest);
    Some(out)
}
