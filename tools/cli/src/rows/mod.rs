//! Facts from a file: one JSON object, or rows of JSON Lines or CSV. Every row becomes JSON.

mod answers;
mod batches;
mod cells;
mod csv;
mod header;
mod parallel;
mod progress;
mod records;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::num::NonZero;
use std::path::{Path, PathBuf};

pub use answers::drop_unfinished_line;
use batches::Batches;
pub use batches::{Batch, Row};
use clap::{Args, ValueEnum};
pub use csv::Scratch;
use encoding_rs_io::DecodeReaderBytesBuilder;
pub use header::Facts;
pub use parallel::in_order;
pub use progress::Progress;
use records::LineFeeds;
use spine_core::error::Error;
use spine_core::{json, limits};
use spine_import::notation::DecimalMark;

use crate::exit::{Exit, Failure, Outcome};

/// How much of a file is looked at to tell its format and find its header.
const HEAD: usize = 1 << 18;

#[derive(Args, Clone, Copy)]
pub struct Options {
    /// The format of the facts [default: from the file's extension, or else its first lines]
    #[arg(long, value_enum, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    /// The decimal mark in CSV numbers; the other mark then groups thousands
    #[arg(long, value_enum, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// How many threads decide cases [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum InputFormat {
    Json,
    Jsonl,
    Csv,
}

pub enum Input {
    One(Vec<u8>),
    Many(Box<Rows>),
}

pub struct Rows {
    path: PathBuf,
    options: Options,
    batches: Batches,
    header: Option<csv::Header>,
    pub progress: Progress,
}

/// Gives one policy its facts from each row.
pub struct Converter(Option<csv::Layout>);

impl Converter {
    #[inline]
    pub fn facts<'a>(&self, row: &Row<'a>, scratch: &'a mut Scratch) -> Result<&'a [u8], Error> {
        self.0.as_ref().map_or(Ok(row.text), |layout| layout.facts(row.text, scratch))
    }
}

impl Rows {
    pub fn converter(&self, facts: &Facts) -> Outcome<Converter> {
        let layout = self.header.as_ref().map(|header| header.layout(facts, self.options.decimal));
        layout.transpose().map(Converter).map_err(|why| refused(&self.path, &why))
    }

    /// Works on the batches on every core, collects the results in order, and counts the rows.
    pub fn process<U: Send>(
        mut self,
        work: impl Fn(Batch) -> U + Sync,
        collect: impl FnMut(U) -> io::Result<()> + Send,
    ) -> io::Result<u64> {
        let batches = std::iter::from_fn(|| {
            self.progress.rows(self.batches.rows);
            self.batches.next().transpose()
        });
        in_order(self.options.jobs, batches, work, collect).map(|()| self.batches.rows)
    }
}

/// `facts` are what the header of a CSV file is known by.
pub fn open(path: &Path, options: Options, facts: &Facts) -> Outcome<Input> {
    let unreadable = |error| Failure::unreadable(path, &error);
    let raw = source(path).map_err(unreadable)?;
    let format = options.input_format.or_else(|| by_extension(path));
    if format == Some(InputFormat::Json) {
        return one(path, raw);
    }
    let progress = Progress::of_bytes(path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()));
    let mut text = decoded(progress.counting(raw));
    let head = match format {
        // The writer may be waiting for an answer to its first line.
        Some(InputFormat::Jsonl) => head_of(&mut text, Some(b'\n')),
        _ => head_of(&mut text, None),
    };
    let head = head.map_err(unreadable)?;
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(
            Exit::Invalid.because(format_args!("{} is a spreadsheet or an archive: save it as CSV", path.display()))
        );
    }
    let (batches, header) = match format.unwrap_or_else(|| by_content(&head)) {
        InputFormat::Json => return one(path, Cursor::new(head).chain(text)),
        InputFormat::Jsonl if starts_list(&head) && !is_list_of_one(&head) => return Err(holds_a_list(path)),
        // Elsewhere a lone CR is JSON's white space.
        InputFormat::Jsonl if head.contains(&b'\r') && !head.contains(&b'\n') => {
            (Batches::new(Vec::new(), 0, Box::new(LineFeeds::new(Cursor::new(head).chain(text))), None), None)
        }
        InputFormat::Jsonl => (Batches::new(head, 0, Box::new(text), None), None),
        InputFormat::Csv => {
            let mut text = BufReader::new(LineFeeds::new(Cursor::new(head).chain(text)));
            let head = head_of(&mut text, None).map_err(unreadable)?;
            let header = csv::Header::find(&head, facts).map_err(|why| refused(path, &why))?;
            (Batches::new(head, header.end, Box::new(text), Some(header.dialect)), Some(header))
        }
    };
    Ok(Input::Many(Box::new(Rows { path: path.to_owned(), options, batches, header, progress })))
}

fn one(path: &Path, text: impl Read) -> Outcome<Input> {
    let bytes = whole(text).map_err(|error| Failure::unreadable(path, &error))?;
    let head = &bytes[..bytes.len().min(HEAD)];
    if starts_list(head) {
        return Err(holds_a_list(path));
    }
    let mut lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    if lines.next().zip(lines.next()).is_some_and(|(first, second)| is_object(first) && is_object(second)) {
        return Err(refused(path, "it holds a case on each line: pass `--input-format jsonl`"));
    }
    Ok(Input::One(bytes))
}

fn holds_a_list(path: &Path) -> Failure {
    let help = "in a `.jsonl` file, write each object on a line of its own, with no brackets or commas between";
    Exit::Invalid.because(format_args!("{} holds a JSON list: {help}", path.display()))
}

fn is_object(line: &[u8]) -> bool {
    line.starts_with(b"{") && str::from_utf8(line).is_ok_and(|line| json::parse(line).is_ok())
}

/// Such a line is only a bad row.
fn is_list_of_one(line: &[u8]) -> bool {
    line.trim_ascii().strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]")).is_some_and(is_object)
}

fn refused(path: &Path, why: &str) -> Failure {
    Exit::Invalid.because(format_args!("{}: {why}", path.display()))
}

fn head_of(text: impl BufRead, end: Option<u8>) -> io::Result<Vec<u8>> {
    let (mut text, mut head) = (text.take(HEAD as u64), Vec::new());
    match end {
        Some(end) => text.read_until(end, &mut head)?,
        None => text.read_to_end(&mut head)?,
    };
    Ok(head)
}

/// Whether the text opens a list of objects, and is not just a bad first row.
fn starts_list(head: &[u8]) -> bool {
    let inside = head.trim_ascii_start().strip_prefix(b"[");
    inside.is_some_and(|inside| matches!(inside.trim_ascii_start(), [] | [b'{', ..]))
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

/// A stream as UTF-8 with no byte order mark. Bad UTF-8 is passed on, so that only its own row fails.
pub fn decoded(raw: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw))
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
        // The first row may be a bad one.
        (_, Some(second)) if is_object(second.as_bytes()) && json::parse(&text).is_err() => InputFormat::Jsonl,
        (Some(first), _) if !first.starts_with(['{', '[']) => InputFormat::Csv,
        (Some(first), Some(_)) if json::parse(first).is_ok() => InputFormat::Jsonl,
        _ => InputFormat::Json,
    }
}
