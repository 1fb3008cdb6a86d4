//! How far a long job has got.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// The size of a pipe is not known.
    Rows {
        rows: u64,
        bytes: u64,
        size: Option<u64>,
    },
    Files {
        done: u64,
        total: u64,
    },
}

pub(super) struct Counter {
    bytes: Rc<Cell<u64>>,
    size: Option<u64>,
}

impl Counter {
    pub fn new(size: Option<u64>) -> Self {
        Self { bytes: Rc::default(), size }
    }

    pub fn counting<R: Read>(&self, reader: R) -> impl Read + use<R> {
        Counting { reader, bytes: self.bytes.clone() }
    }

    pub fn after(&self, rows: u64) -> Progress {
        Progress::Rows { rows, bytes: self.bytes.get(), size: self.size }
    }
}

struct Counting<R> {
    reader: R,
    bytes: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.bytes.set(self.bytes.get() + length as u64);
        Ok(length)
    }
}
