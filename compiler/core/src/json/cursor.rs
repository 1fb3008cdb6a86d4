//! Reading JSON straight into typed values, with no tape.
//!
//! A cursor takes only what is plainly valid, and gives `None` at anything else. The text is then read
//! again by way of a tape, which takes all of JSON and finds every fault.

use std::borrow::Cow;

use super::{plain_length, unescape};
use crate::{Decimal, limits};

/// A `u64` holds any number of so many digits.
const MOST_DIGITS: usize = 19;
/// Room for absent properties, beyond which a value is left to the validator and its limits.
const MOST_ABSENT: usize = limits::ABSENT / 16;

pub struct Cursor<'a> {
    rest: &'a [u8],
    /// Whether writing what has been read would give other canonical JSON than the text has.
    is_lossy: bool,
    room_for_absent: usize,
}

impl<'a> Cursor<'a> {
    /// Reads all of a text.
    #[inline]
    pub fn whole<T>(text: &'a [u8], read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if text.len() > limits::BYTES {
            return None;
        }
        let mut cursor = Self { rest: text, is_lossy: false, room_for_absent: MOST_ABSENT };
        cursor.skip_space();
        let value = read(&mut cursor)?;
        cursor.skip_space();
        cursor.rest.is_empty().then_some(value)
    }

    /// Reads a value, with its text if that says more than the value does.
    #[inline]
    pub fn with_source<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<(T, Option<&'a str>)> {
        let start = self.rest;
        self.is_lossy = false;
        let value = read(self)?;
        if !self.is_lossy {
            return Some((value, None));
        }
        Some((value, Some(str::from_utf8(&start[..start.len() - self.rest.len()]).ok()?)))
    }

    /// Notes that the value which is being read will not be written as it is given.
    #[inline]
    pub fn lose(&mut self) {
        self.is_lossy = true;
    }

    /// Makes room for a property that is left out.
    #[inline]
    pub fn leave_out(&mut self, room: usize) -> Option<()> {
        self.room_for_absent = self.room_for_absent.checked_sub(room)?;
        Some(())
    }

    /// Reads a default in place of a property that is left out.
    #[inline]
    pub fn default<T>(&mut self, json: &'a str, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.leave_out(json.len())?;
        self.lose();
        let rest = std::mem::replace(&mut self.rest, json.as_bytes());
        let value = read(self).filter(|_| self.rest.is_empty());
        self.rest = rest;
        value
    }

    #[inline]
    fn skip_space(&mut self) {
        while let [first, rest @ ..] = self.rest
            && *first <= b' '
            && matches!(first, b' ' | b'\n' | b'\r' | b'\t')
        {
            self.rest = rest;
        }
    }

    #[inline]
    fn eat(&mut self, text: &[u8]) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    /// Goes into an object or an array, and says whether there is anything in it.
    #[inline]
    pub fn open(&mut self, open: u8, close: u8) -> Option<bool> {
        self.eat(&[open]).then_some(())?;
        self.skip_space();
        Some(!self.eat(&[close]))
    }

    /// After a member or an item: whether there is another.
    #[inline]
    pub fn more(&mut self, close: u8) -> Option<bool> {
        self.skip_space();
        if self.eat(b",") {
            self.skip_space();
            return Some(true);
        }
        self.eat(&[close]).then_some(false)
    }

    /// Takes this string if it is next, and is written with no escapes.
    #[inline]
    pub fn word(&mut self, word: &str) -> bool {
        let word = word.as_bytes();
        match self.rest.split_at_checked(word.len() + 2) {
            Some(([b'"', given @ .., b'"'], rest)) if given == word && plain_length(word) == word.len() => {
                self.rest = rest;
                true
            }
            _ => false,
        }
    }

    /// What follows a key.
    #[inline]
    pub fn colon(&mut self) -> Option<()> {
        self.skip_space();
        self.eat(b":").then_some(())?;
        self.skip_space();
        Some(())
    }

    #[inline]
    pub fn null(&mut self) -> bool {
        self.eat(b"null")
    }

    #[inline]
    pub fn boolean(&mut self) -> Option<bool> {
        if self.eat(b"true") { Some(true) } else { self.eat(b"false").then_some(false) }
    }

    /// An exponent is left where it is, for whatever reads on to refuse.
    #[inline]
    pub fn number(&mut self) -> Option<Decimal> {
        let is_negative = self.eat(b"-");
        let starts_with_zero = self.rest.first() == Some(&b'0');
        let mut units = 0;
        let whole = self.digits(&mut units)?;
        let places = if self.eat(b".") { self.digits(&mut units)? } else { 0 };
        if (starts_with_zero && whole > 1) || whole + places > MOST_DIGITS {
            return None;
        }
        Some(Decimal::from_parts(units as u32, (units >> 32) as u32, 0, is_negative, places as u32))
    }

    /// Appends at least one digit to `units`, which means nothing if they are too many, and gives their count.
    #[inline]
    fn digits(&mut self, units: &mut u64) -> Option<usize> {
        let before = self.rest.len();
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            *units = units.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.rest = rest;
        }
        Some(before - self.rest.len()).filter(|count| *count > 0)
    }

    /// The bytes of a string that has no escapes. They may not be UTF-8.
    #[inline]
    pub fn plain_bytes(&mut self) -> Option<&'a [u8]> {
        let inside = self.rest.strip_prefix(b"\"")?;
        let (bytes, after) = inside.split_at(plain_length(inside));
        self.rest = after.strip_prefix(b"\"")?;
        Some(bytes)
    }

    #[inline]
    pub fn string(&mut self) -> Option<Cow<'a, str>> {
        match self.plain_bytes() {
            Some(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
            None => self.escaped_string().map(Cow::Owned),
        }
    }

    fn escaped_string(&mut self) -> Option<String> {
        let inside = self.rest.strip_prefix(b"\"")?;
        let mut end = plain_length(inside);
        while *inside.get(end)? == b'\\' {
            end += 2;
            end += plain_length(inside.get(end..)?);
        }
        self.rest = inside[end..].strip_prefix(b"\"")?;
        unescape(str::from_utf8(&inside[..end]).ok()?)
    }
}
