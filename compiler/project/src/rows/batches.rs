//! Cutting a stream into batches of whole rows. Nothing in a row is parsed here.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memchr;
use spine_core::limits;

use super::records::Dialect;

/// The most that is read at once, and so about the size of a batch.
const BYTES: usize = 1 << 17;
/// However short its rows are, a batch's answers stay small.
const ROWS: usize = 4096;

pub struct Batch {
    text: Vec<u8>,
    /// The line that each row starts on, and its place in `text`.
    rows: Vec<(u64, Range<usize>)>,
    rows_before: u64,
}

pub struct Row<'a> {
    /// From 1. Blank lines and the header are not rows.
    pub number: u64,
    pub line: u64,
    pub text: &'a [u8],
}

impl Batch {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let numbered = (self.rows_before + 1..).zip(&self.rows);
        numbered.map(|(number, (line, place))| Row { number, line: *line, text: &self.text[place.clone()] })
    }
}

pub struct Batches {
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    /// What has been read. The first `taken` bytes are in batches already.
    pending: Vec<u8>,
    taken: usize,
    is_ended: bool,
    /// For CSV, in which a row may span lines.
    dialect: Option<Dialect>,
    lines: u64,
    pub rows: u64,
}

impl Batches {
    /// `head` has been read from `reader` already, and its first `skipped` bytes hold no rows.
    pub fn new(head: Vec<u8>, skipped: usize, reader: Box<dyn Read>, dialect: Option<Dialect>) -> Self {
        let lines = count_lines(&head[..skipped]);
        Self { reader, buffer: vec![0; BYTES], pending: head, taken: skipped, is_ended: false, dialect, lines, rows: 0 }
    }

    /// It waits for input only while no whole row is at hand, so a slow writer gets prompt answers.
    pub fn next(&mut self) -> io::Result<Option<Batch>> {
        loop {
            match self.cut() {
                None if !self.is_ended => self.read_a_line()?,
                batch => return Ok(batch),
            }
        }
    }

    fn cut(&mut self) -> Option<Batch> {
        let text = &self.pending[self.taken..];
        let (mut rows, mut at) = (Vec::new(), 0);
        while rows.len() < ROWS
            && let Some(line) = memchr(b'\n', &text[at..])
        {
            let (length, is_blank) = match self.dialect {
                None => (line, text[at..at + line].trim_ascii_start().is_empty()),
                Some(dialect) => match dialect.length(&text[at..], line, self.is_ended) {
                    Some(length) => (length, dialect.is_blank(&text[at..at + length])),
                    None => break,
                },
            };
            if !is_blank {
                rows.push((self.lines + 1, at..at + length));
            }
            self.lines += if length == line { 1 } else { 1 + count_lines(&text[at..at + length]) };
            at += length + 1;
        }
        let rows_before = self.rows;
        self.taken += at;
        self.rows += rows.len() as u64;
        (!rows.is_empty()).then(|| Batch { text: text[..at].to_vec(), rows, rows_before })
    }

    /// Reads until another line has ended. Of an endless one it keeps enough to be refused as too large.
    fn read_a_line(&mut self) -> io::Result<()> {
        self.pending.drain(..std::mem::take(&mut self.taken));
        let most = self.pending.len() + limits::BYTES + 1;
        loop {
            let read = match self.reader.read(&mut self.buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                length => &self.buffer[..length?],
            };
            self.is_ended = read.is_empty();
            self.pending.extend_from_slice(if self.is_ended { b"\n" } else { read });
            if self.is_ended || memchr(b'\n', read).is_some() {
                return Ok(());
            }
            self.pending.truncate(most);
        }
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
