//! JSON Lines.

use std::io::{self, BufRead, BufReader, Read};

use spine_core::limits;

use super::{Row, Rows};

pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, reader), line: Vec::new(), number: 0 }
    }

    pub fn starts_with_list(&mut self) -> io::Result<bool> {
        Ok(self.reader.fill_buf()?.trim_ascii_start().starts_with(b"["))
    }
}

impl<R: Read> Rows for Lines<R> {
    fn next_row(&mut self) -> io::Result<Option<Row<'_>>> {
        self.line.clear();
        while self.line.trim_ascii().is_empty() {
            self.line.clear();
            self.number += 1;
            // Enough of an endless line for the parser to refuse it as too large.
            if self.reader.by_ref().take(limits::BYTES as u64 + 2).read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            if self.line.len() > limits::BYTES && !self.line.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
            }
        }
        let facts = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        Ok(Some(Row { line: self.number, facts: Ok(facts), is_last_at_hand: self.reader.buffer().is_empty() }))
    }
}
