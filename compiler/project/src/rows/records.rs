//! Where the rows and cells of CSV begin and end.
//!
//! CSV libraries read on from a stray quote to the next one, and so swallow the rows between.
//! Here a row spans lines only if its quoting is sound and it has the header's cells. Otherwise its first line fails alone.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use memchr::memchr;

/// The most by which a row may run past its first line.
const SPAN: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// The cells up to the last that the header names.
    pub width: usize,
    /// The header's cells, with any empty ones at its end.
    pub padded: usize,
}

pub struct Cell {
    place: Range<usize>,
    has_doubled_quotes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misquoted {
    NeverClosed,
    TextAfterQuote,
    Abandoned,
}

impl Cell {
    /// `row` is the text that the cell was split from.
    pub fn bytes<'a>(&self, row: &'a [u8]) -> &'a [u8] {
        &row[self.place.clone()]
    }

    pub fn text<'a>(&self, row: &'a [u8]) -> Option<Cow<'a, str>> {
        let text = str::from_utf8(self.bytes(row)).ok().filter(|text| text.bytes().all(|byte| byte != 0))?.trim();
        Some(if self.has_doubled_quotes { text.replace("\"\"", "\"").into() } else { text.into() })
    }
}

impl Dialect {
    /// The length of the row that starts `text`, whose first line is `line` long. `None` if more must be read.
    pub fn length(self, text: &[u8], line: usize, is_ended: bool) -> Option<usize> {
        if memchr(b'"', &text[..line]).is_none() {
            return Some(line);
        }
        let (within_reach, mut cells) = (&text[..text.len().min(line + SPAN)], 0);
        let split = self.split(within_reach, |_| {
            cells += 1;
            cells <= self.padded
        });
        match split {
            Ok(length) if length < within_reach.len() => Some(if self.fits(cells) { length } else { line }),
            Ok(_) | Err(Misquoted::NeverClosed) if !is_ended && within_reach.len() == text.len() => None,
            _ => Some(line),
        }
    }

    /// More cells than the header has may mean that a value has been cut in two, even if the last is empty.
    pub fn fits(self, cells: usize) -> bool {
        (self.width..=self.padded).contains(&cells)
    }

    pub fn is_blank(self, row: &[u8]) -> bool {
        row.split(|&byte| byte == self.delimiter).all(|cell| matches!(cell.trim_ascii(), b"" | b"\"\""))
    }

    /// Visits the cells of the row that starts `text` for as long as `visit` is true, and gives its length.
    pub fn split(self, text: &[u8], mut visit: impl FnMut(Cell) -> bool) -> Result<usize, Misquoted> {
        let first = |from: usize, is_it: &dyn Fn(u8) -> bool| {
            text[from..].iter().position(|&byte| is_it(byte)).map_or(text.len(), |found| from + found)
        };
        let mut at = 0;
        loop {
            let start = first(at, &|byte| byte != b' ');
            let cell = if text.get(start) == Some(&b'"') {
                let cell = quoted(text, start + 1).ok_or(Misquoted::NeverClosed)?;
                at = first(cell.place.end + 1, &|byte| byte != b' ');
                cell
            } else {
                at = first(start, &|byte| byte == self.delimiter || byte == b'\n');
                Cell { place: start..at, has_doubled_quotes: false }
            };
            match (visit(cell), text.get(at)) {
                (_, None | Some(b'\n')) => return Ok(at),
                (false, _) => return Err(Misquoted::Abandoned),
                (_, Some(&byte)) if byte == self.delimiter => at += 1,
                _ => return Err(Misquoted::TextAfterQuote),
            }
        }
    }
}

/// The cell that starts just after an opening quote, if it is closed.
fn quoted(text: &[u8], start: usize) -> Option<Cell> {
    let mut from = start;
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(Cell { place: start..quote, has_doubled_quotes: from > start });
        }
        from = quote + 2;
    }
}

/// Turns CRLF and a lone CR into a line feed.
pub struct LineFeeds<R> {
    text: R,
    is_after_return: bool,
}

impl<R> LineFeeds<R> {
    pub fn new(text: R) -> Self {
        Self { text, is_after_return: false }
    }
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(out)?;
            if length == 0 {
                return Ok(0);
            }
            let (mut from, mut kept) = (0, 0);
            while from < length {
                from += usize::from(self.is_after_return && out[from] == b'\n');
                let found = memchr(b'\r', &out[from..length]);
                let end = found.map_or(length, |found| from + found + 1);
                out.copy_within(from..end, kept);
                (kept, from, self.is_after_return) = (kept + end - from, end, found.is_some());
                if self.is_after_return {
                    out[kept - 1] = b'\n';
                }
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
