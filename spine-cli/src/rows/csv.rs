//! CSV as spreadsheets save it.

use std::io::{self, BufRead, BufReader, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};
use spine_core::error::{self, Error, Fault};
use spine_core::json::{self, ObjectWriter};
use spine_core::table::Table;
use spine_core::text::EncodingError;

use super::cells::{DecimalMark, Notation};
use super::header::{Facts, Member, Source};
use super::{Row, Rows};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header is looked for in this many rows, since titles and notes may stand above it.
const ROWS_SEARCHED: usize = 50;

pub struct Csv<R> {
    reader: Reader<LineFeeds<R>>,
    record: ByteRecord,
    /// The cells up to the last that the header names.
    width: usize,
    members: Vec<Member>,
    notation: Notation,
    facts: String,
}

fn reader<R: Read>(text: R, delimiter: u8) -> Reader<LineFeeds<R>> {
    let text = LineFeeds { text: BufReader::new(text), last: b'\n' };
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

fn names(record: &ByteRecord) -> Vec<String> {
    record.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect()
}

impl<R: Read> Csv<R> {
    /// `head` is the start of `text`. The header is the row that names the most facts.
    pub fn new(head: &[u8], text: R, decimal: Option<DecimalMark>, table: &Table) -> Result<Self, String> {
        let facts = Facts::of(table);
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            let records = reader(head, delimiter).into_byte_records().map_while(Result::ok).take(ROWS_SEARCHED);
            records.enumerate().map(move |(place, record)| (delimiter, place, names(&record)))
        });
        let best = candidates.min_by_key(|(_, place, header)| (std::cmp::Reverse(facts.score(header)), *place));
        let (delimiter, place, header) =
            best.ok_or("the file is empty, and needs a header row that names the facts")?;
        if header.iter().any(|name| name.contains('\u{FFFD}')) {
            return Err(format!("{}: {}", EncodingError::MESSAGE, EncodingError::HELP));
        }
        let (mut reader, mut record) = (reader(text, delimiter), ByteRecord::new());
        for _ in 0..=place {
            reader.read_byte_record(&mut record).map_err(|error| error.to_string())?;
        }
        let width = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Ok(Self {
            reader,
            record,
            width,
            members: facts.members(&header)?,
            notation: Notation { delimiter, decimal },
            facts: String::new(),
        })
    }

    fn convert(&mut self) -> Result<&[u8], Error> {
        let refuse = |message: String| Err(error::rejected(vec![error::fault("", message)]));
        if self.record.len() < self.width
            || self.record.iter().skip(self.width).any(|cell| !cell.trim_ascii().is_empty())
        {
            let (found, width, delimiter) =
                (self.record.len(), self.width, char::from(self.notation.delimiter).escape_default());
            return refuse(format!(
                "the row has {found} cells, but the header has {width}: look for a stray quote, or a `{delimiter}` in an unquoted value"
            ));
        }
        let mut faults = Vec::new();
        self.facts.clear();
        write_object(&self.members, &self.record, self.notation, &mut self.facts, &mut faults);
        if faults.is_empty() { Ok(self.facts.as_bytes()) } else { Err(error::rejected(faults)) }
    }
}

impl<R: Read> Rows for Csv<R> {
    fn next_row(&mut self) -> io::Result<Option<Row<'_>>> {
        while self.reader.read_byte_record(&mut self.record)? {
            if self.record.iter().any(|cell| !cell.trim_ascii().is_empty()) {
                // The record's own position is before any blank lines above it, so count back from its end.
                let height = 1 + self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
                let line = self.reader.position().line().saturating_sub(height).max(1);
                return Ok(Some(Row { line, facts: self.convert(), is_last_at_hand: false }));
            }
        }
        Ok(None)
    }
}

/// Ends every line with one line feed, the last too, so that lines can be counted.
struct LineFeeds<R> {
    text: BufReader<R>,
    last: u8,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written == 0 && !out.is_empty() {
            let available = self.text.fill_buf()?;
            if available.is_empty() {
                out[0] = b'\n';
                return Ok(usize::from(!matches!(std::mem::replace(&mut self.last, b'\n'), b'\n' | b'\r')));
            }
            let taken = available.len().min(out.len());
            for &byte in &available[..taken] {
                out[written] = if byte == b'\r' { b'\n' } else { byte };
                written += usize::from((std::mem::replace(&mut self.last, byte), byte) != (b'\r', b'\n'));
            }
            self.text.consume(taken);
        }
        Ok(written)
    }
}

fn is_blank(member: &Member, record: &ByteRecord) -> bool {
    match &member.source {
        Source::Cell { column, .. } => record[*column].trim_ascii().is_empty(),
        Source::Object(members) => members.iter().all(|member| is_blank(member, record)),
    }
}

/// An empty cell is null where the key is required and may be null, and is otherwise left out.
fn write_object(
    members: &[Member],
    record: &ByteRecord,
    notation: Notation,
    out: &mut String,
    faults: &mut Vec<Fault>,
) {
    let mut object = ObjectWriter::new(out);
    for member in members {
        match &member.source {
            _ if member.nullable && is_blank(member, record) => {
                if member.required {
                    object.raw(&member.key, "null");
                }
            }
            Source::Object(inner) => write_object(inner, record, notation, object.key(&member.key), faults),
            Source::Cell { .. } if is_blank(member, record) => {}
            Source::Cell { column, shape, path } => {
                let cell = str::from_utf8(&record[*column])
                    .map_err(|_| format!("{}: {}", EncodingError::MESSAGE, EncodingError::HELP));
                if let Err(why) = cell.and_then(|cell| notation.write(cell.trim(), shape, object.key(&member.key))) {
                    faults
                        .push(error::fault(path.iter().map(|name| json::pointer_step(name)).collect::<String>(), why));
                }
            }
        }
    }
    object.end();
}
