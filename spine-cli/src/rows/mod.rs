//! Facts from a file: one JSON object, or rows of JSON Lines or CSV. Every row becomes JSON.

mod cells;
mod csv;
mod header;
mod lines;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

pub use cells::DecimalMark;
use clap::ValueEnum;
use encoding_rs_io::DecodeReaderBytesBuilder;
use spine_core::error::Error;
use spine_core::table::Table;
use spine_core::{json, limits};

use crate::exit::{Exit, Failure, Outcome};

/// How much of a file is looked at to tell its format and find its header.
const HEAD: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum InputFormat {
    Json,
    Jsonl,
    Csv,
}

pub enum Input {
    One(Vec<u8>),
    Many(Box<dyn Rows>),
}

pub trait Rows {
    /// Blank rows are passed over.
    fn next_row(&mut self) -> io::Result<Option<Row<'_>>>;
}

pub struct Row<'a> {
    pub line: u64,
    pub facts: Result<&'a [u8], Error>,
    /// Whether reading on might wait, so that the answers so far should be sent.
    pub is_last_at_hand: bool,
}

pub fn open(path: &Path, format: Option<InputFormat>, decimal: Option<DecimalMark>, table: &Table) -> Outcome<Input> {
    let unreadable = |error| Failure::unreadable(path, &error);
    let raw = source(path).map_err(unreadable)?;
    let format = format.or_else(|| by_extension(path));
    if format == Some(InputFormat::Json) {
        return whole(raw).map(Input::One).map_err(unreadable);
    }
    let mut text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(with_byte_order_mark(raw).map_err(unreadable)?);
    let mut head = Vec::new();
    if format != Some(InputFormat::Jsonl) {
        text.by_ref().take(HEAD as u64).read_to_end(&mut head).map_err(unreadable)?;
    }
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(
            Exit::Invalid.because(format_args!("{} is a spreadsheet or an archive: save it as CSV", path.display()))
        );
    }
    let all = Cursor::new(head.clone()).chain(text);
    Ok(match format.unwrap_or_else(|| by_content(&head)) {
        InputFormat::Json => Input::One(whole(all).map_err(unreadable)?),
        InputFormat::Jsonl => {
            let mut lines = lines::Lines::new(all);
            if lines.starts_with_list().map_err(unreadable)? {
                let help = "write each object on a line of its own, with no brackets or commas between";
                return Err(Exit::Invalid.because(format_args!("{} holds a JSON list: {help}", path.display())));
            }
            Input::Many(Box::new(lines))
        }
        InputFormat::Csv => {
            let refused = |why| Exit::Invalid.because(format_args!("{}: {why}", path.display()));
            Input::Many(Box::new(csv::Csv::new(&head, all, decimal, table).map_err(refused)?))
        }
    })
}

/// A whole file, or standard input for `-`.
pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    source(path).and_then(whole).map_err(|error| Failure::unreadable(path, &error))
}

pub fn source(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// One byte past the limit, so that the parser refuses what is too large.
fn whole(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// The decoder knows UTF-16 only by its mark, which some tools leave out.
pub fn with_byte_order_mark(raw: impl Read) -> io::Result<impl Read> {
    let mut raw = BufReader::new(raw);
    let mark: &[u8] = match raw.fill_buf()? {
        [1..=127, 0, ..] => b"\xFF\xFE",
        [0, 1..=127, ..] => b"\xFE\xFF",
        _ => b"",
    };
    Ok(mark.chain(raw))
}

fn by_extension(path: &Path) -> Option<InputFormat> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "json" => Some(InputFormat::Json),
        "jsonl" | "ndjson" => Some(InputFormat::Jsonl),
        "csv" | "tsv" => Some(InputFormat::Csv),
        _ => None,
    }
}

fn by_content(head: &[u8]) -> InputFormat {
    let text = String::from_utf8_lossy(head);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    match (lines.next(), lines.next()) {
        (Some(first), _) if !first.starts_with(['{', '[']) => InputFormat::Csv,
        (Some(first), Some(_)) if json::parse(first).is_ok() => InputFormat::Jsonl,
        _ => InputFormat::Json,
    }
}
