//! Facts from a file: one JSON object, or rows of JSON Lines or CSV. Every row becomes JSON.

mod answers;
mod batches;
mod cells;
mod clues;
mod csv;
mod header;
mod parallel;
mod progress;
mod records;
mod spare;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::num::NonZero;
use std::path::{Path, PathBuf};

pub use answers::Summary;
use batches::Batches;
pub(crate) use batches::{Batch, Row};
pub(crate) use csv::Scratch;
pub(crate) use header::Declared;
pub use header::Facts;
pub use parallel::in_order;
use progress::Counter;
pub use progress::Progress;
use records::LineFeeds;
pub(crate) use spare::Column;
use spine_core::error::Error;
use spine_core::json;

use crate::{Refusal, files, notation};

/// How much of a file is looked at to tell its format and find its header.
const HEAD: usize = 1 << 18;
/// So many bytes of bad rows are held while the first good one is sought.
const MOST_AHEAD: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// By default it is told from the file's extension, or else from its first lines.
    pub format: Option<InputFormat>,
    /// How CSV writes numbers and dates.
    pub notation: notation::Options,
    /// How many threads decide cases. By default there is one for each core.
    pub jobs: Option<NonZero<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum InputFormat {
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
    /// The batches that have been looked at, and not yet processed.
    ahead: VecDeque<Batch>,
    header: Option<csv::Header>,
    counter: Counter,
}

/// Gives one policy its facts from each row.
pub(crate) struct Converter(Option<csv::Layout>);

impl Converter {
    #[inline]
    pub fn facts<'a>(&self, row: &Row<'a>, scratch: &'a mut Scratch) -> Result<&'a [u8], Error> {
        self.0.as_ref().map_or(Ok(row.text), |layout| layout.facts(row.text, scratch))
    }
}

impl Rows {
    pub(crate) fn converter(&self, facts: &Facts) -> Result<Converter, Refusal> {
        let layout = self.header.as_ref().map(|header| header.layout(facts, self.options.notation));
        layout.transpose().map(Converter).map_err(|why| refused(&self.path, &why))
    }

    /// Reads as far as the first row. Of JSON Lines it gives the first that is an object, or empty text if none is.
    /// What it reads is still processed with the rest.
    pub(crate) fn look_ahead(&mut self) -> Result<Option<String>, Refusal> {
        let mut bytes = 0;
        while bytes < MOST_AHEAD
            && let Some(batch) = self.batches.next().map_err(Refusal::unreadable(&self.path))?
        {
            bytes += batch.rows().map(|row| row.text.len()).sum::<usize>();
            let object = batch.rows().find(|row| is_object(row.text.trim_ascii()));
            let object = object.map(|row| String::from_utf8_lossy(row.text).into_owned());
            self.ahead.push_back(batch);
            if self.header.is_some() || object.is_some() {
                return Ok(object.filter(|_| self.header.is_none()));
            }
        }
        Ok(self.header.is_none().then(String::new))
    }

    /// Whether looking ahead found no row.
    pub(crate) fn is_empty(&self) -> bool {
        self.batches.rows == 0
    }

    /// Works on the batches on every core, collects the results in order, and counts the rows.
    pub(crate) fn process<U: Send>(
        mut self,
        work: impl Fn(Batch) -> U + Sync,
        collect: impl FnMut(U) -> io::Result<()> + Send,
        mut progress: impl FnMut(Progress),
    ) -> Result<u64, Refusal> {
        let batches = std::iter::from_fn(|| {
            progress(self.counter.after(self.batches.rows));
            self.ahead.pop_front().map(Ok).or_else(|| self.batches.next().transpose())
        });
        in_order(self.options.jobs, batches, work, collect).map_err(Refusal::Interrupted)?;
        Ok(self.batches.rows)
    }
}

/// `facts` are what the header of a CSV file is known by.
pub fn open(path: &Path, options: Options, facts: &Facts) -> Result<Input, Refusal> {
    let unreadable = Refusal::unreadable(path);
    let raw = files::open(path).map_err(unreadable)?;
    let format = options.format.or_else(|| by_extension(path));
    if format == Some(InputFormat::Json) {
        return one(path, raw);
    }
    let counter = Counter::new(path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()));
    let mut text = files::decoded(counter.counting(raw));
    let head = match format {
        // The writer may be waiting for an answer to its first line.
        Some(InputFormat::Jsonl) => head_of(&mut text, Some(b'\n')),
        _ => head_of(&mut text, None),
    };
    let head = head.map_err(unreadable)?;
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(Refusal::Invalid(format!("{} is a spreadsheet or an archive: save it as CSV", path.display())));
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
    Ok(Input::Many(Box::new(Rows { path: path.to_owned(), options, batches, ahead: VecDeque::new(), header, counter })))
}

pub(crate) fn of_lines(name: &Path, text: String, options: Options) -> Input {
    let (path, counter) = (name.to_owned(), Counter::new(None));
    let batches = Batches::new(Vec::new(), 0, Box::new(Cursor::new(text)), None);
    Input::Many(Box::new(Rows { path, options, batches, ahead: VecDeque::new(), header: None, counter }))
}

fn one(path: &Path, text: impl Read) -> Result<Input, Refusal> {
    let bytes = files::whole(text).map_err(Refusal::unreadable(path))?;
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

fn holds_a_list(path: &Path) -> Refusal {
    let help = "in a `.jsonl` file, write each object on a line of its own, with no brackets or commas between";
    Refusal::Invalid(format!("{} holds a JSON list: {help}", path.display()))
}

fn is_object(line: &[u8]) -> bool {
    line.starts_with(b"{") && str::from_utf8(line).is_ok_and(|line| json::parse(line).is_ok())
}

/// Such a line is only a bad row.
fn is_list_of_one(line: &[u8]) -> bool {
    line.trim_ascii().strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]")).is_some_and(is_object)
}

fn refused(path: &Path, why: &str) -> Refusal {
    Refusal::Invalid(format!("{}: {why}", path.display()))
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
