//! Writing JSON, including its canonical form.

use std::fmt::Write as _;

use super::{Json, Kind};
use crate::{Date, number};

/// The most bytes that JSON takes for one byte of a string, as in `\u0001`.
pub const MOST_ESCAPED: u64 = 6;

pub fn written(write: impl FnOnce(&mut String)) -> String {
    let mut out = String::new();
    write(&mut out);
    out
}

pub fn quoted(text: &str) -> String {
    written(|out| write_string(text, out))
}

/// Escapes what JSON requires and no more, as RFC 8785 does.
pub fn write_string(text: &str, out: &mut String) {
    out.push('"');
    write_contents(text, out);
    out.push('"');
}

#[inline(always)]
fn write_contents(text: &str, out: &mut String) {
    if super::plain_length(text.as_bytes()) == text.len() { out.push_str(text) } else { write_escaped(text, out) }
}

fn write_escaped(mut rest: &str, out: &mut String) {
    while let Some(at) = rest.bytes().position(|byte| byte < 0x20 || byte == b'"' || byte == b'\\') {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            0x08 => out.push_str("\\b"),
            0x0C => out.push_str("\\f"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            other => _ = write!(out, "\\u{other:04x}"),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
}

/// A string, or null.
pub fn write_optional(text: Option<&str>, out: &mut String) {
    match text {
        Some(text) => write_string(text, out),
        None => out.push_str("null"),
    }
}

pub fn write_date(date: Date, out: &mut String) {
    _ = write!(out, "\"{date}\"");
}

pub fn write_array<T>(items: impl IntoIterator<Item = T>, out: &mut String, mut write: impl FnMut(T, &mut String)) {
    out.push('[');
    for (at, item) in items.into_iter().enumerate() {
        if at > 0 {
            out.push(',');
        }
        write(item, out);
    }
    out.push(']');
}

/// Writes the members in the order given.
pub fn write_object<T>(
    members: impl IntoIterator<Item = (impl AsRef<str>, T)>,
    out: &mut String,
    mut write: impl FnMut(T, &mut String),
) {
    let mut object = ObjectWriter::new(out);
    for (key, value) in members {
        write(value, object.key(key.as_ref()));
    }
    object.end();
}

/// Writes the members sorted by the UTF-8 bytes of their keys.
pub fn write_sorted<K: AsRef<str>, T>(
    members: impl IntoIterator<Item = (K, T)>,
    out: &mut String,
    write: impl FnMut(T, &mut String),
) {
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by(|a, b| a.0.as_ref().cmp(b.0.as_ref()));
    write_object(members, out, write);
}

/// Writes an object a member at a time.
pub struct ObjectWriter<'a> {
    out: &'a mut String,
    is_empty: bool,
}

impl<'a> ObjectWriter<'a> {
    #[inline]
    pub fn new(out: &'a mut String) -> Self {
        out.push('{');
        Self { out, is_empty: true }
    }

    /// Goes on with an object that `out` has left open after a member.
    pub fn resume(out: &'a mut String) -> Self {
        Self { out, is_empty: false }
    }

    /// Starts a member, whose value the caller writes next.
    #[inline(always)] // A literal key is then tested for escapes at compile time.
    pub fn key(&mut self, key: &str) -> &mut String {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(',');
        }
        self.out.push('"');
        write_contents(key, self.out);
        self.out.push_str("\":");
        self.out
    }

    #[inline(always)]
    pub fn string(&mut self, key: &str, value: &str) {
        write_string(value, self.key(key));
    }

    /// Writes a member whose value is JSON already.
    #[inline(always)]
    pub fn raw(&mut self, key: &str, json: &str) {
        self.key(key).push_str(json);
    }

    #[inline]
    pub fn end(self) {
        self.out.push('}');
    }
}

/// Writes text that is known to be JSON in its canonical form.
pub fn write_canonical_text(text: &str, out: &mut String) {
    match super::parse(text) {
        Ok(tape) => tape.root().write_canonical(out),
        Err(_) => out.push_str(text),
    }
}

impl Json<'_> {
    /// Sorted keys, no spaces, least escaping, and plain decimals. A number that no `Decimal`
    /// holds keeps the digits that it came with.
    pub fn write_canonical(self, out: &mut String) {
        match self.kind() {
            Kind::Object => {
                write_sorted(self.members().map(|(key, value)| (key.string(), value)), out, Self::write_canonical)
            }
            Kind::Array => write_array(self.items(), out, Self::write_canonical),
            Kind::String if self.tokens[0].escaped => write_string(&self.string(), out),
            _ => match self.as_number() {
                Some(exact) => number::write(exact, out),
                None => out.push_str(self.source()),
            },
        }
    }

    pub fn canonical(self) -> String {
        written(|out| self.write_canonical(out))
    }
}
