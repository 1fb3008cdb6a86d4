//! CSV as spreadsheets save it: finding the header, and turning each row into JSON.

use std::cmp::Reverse;

use spine_core::delimiter::{self, Cut};
use spine_core::error::{self, Error, Fault};
use spine_core::json::{self, ObjectWriter};
use spine_core::limits;
use spine_core::text::EncodingError;

use super::HEAD;
use super::cells::Notation;
use super::clues::Clues;
use super::header::{Facts, Member, Source};
use super::records::{Cell, Dialect, Misquoted};
use crate::notation::{self, ROWS_SEARCHED};

/// As many columns as a spreadsheet has.
const MOST_COLUMNS: usize = 1 << 14;

pub struct Header {
    pub names: Vec<String>,
    pub dialect: Dialect,
    /// Where the rows start.
    pub end: usize,
    clues: Clues,
}

impl Header {
    /// The row of `head` that names the most facts. Of equals it is the one with the most cells,
    /// since a title has fewer.
    pub fn find(head: &[u8], facts: &Facts) -> Result<Self, String> {
        let cut = |row: Self| Cut { cells: row.names.len(), header_score: facts.score(&row.names) };
        let delimiter = delimiter::sniff(head, |delimiter| Self::candidates(head, delimiter).map(cut).collect());
        let mut ranked: Vec<_> = Self::candidates(head, delimiter)
            .map(|row| (Reverse((facts.score(&row.names), row.dialect.width, row.names.len())), row))
            .collect();
        ranked.sort_by_key(|(rank, row)| (*rank, row.end));
        let mut ranked = ranked.into_iter();
        let (rank, mut header) =
            ranked.next().ok_or("the file is empty, and needs a header row that names the facts")?;
        let mut equals = ranked.take_while(|(other, _)| *other == rank && rank.0.0 > 0);
        if !facts.is_spelt_exactly(&header.names)
            && let Some((_, other)) = equals.find(|(_, row)| row.end > header.end && row.names != header.names)
        {
            let [first, second] = [&header, &other].map(|row| row.line(head));
            return Err(format!(
                "line {first} or line {second} may be the header: delete the title, or spell the facts exactly"
            ));
        }
        if header.names.iter().any(|name| name.contains(EncodingError::SIGNS)) {
            return Err(format!("line {}: {}", header.line(head), not_text()));
        }
        let next = |end| Self::at(head, end, header.dialect.delimiter);
        let rows = std::iter::successors(next(header.end), |row| next(row.end));
        // A row that the head cuts short may end in half a number.
        rows.filter(|row| row.end < HEAD).for_each(|row| header.clues.see(&row.names));
        Ok(header)
    }

    fn candidates(head: &[u8], delimiter: u8) -> impl Iterator<Item = Self> {
        let rows = std::iter::successors(Self::at(head, 0, delimiter), move |row| Self::at(head, row.end, delimiter));
        rows.filter(|row| row.dialect.width > 0).take(ROWS_SEARCHED)
    }

    /// The line that it ends on.
    fn line(&self, head: &[u8]) -> usize {
        memchr::memchr_iter(b'\n', &head[..self.end - 1]).count() + 1
    }

    fn at(head: &[u8], start: usize, delimiter: u8) -> Option<Self> {
        let text = Some(&head[start..]).filter(|text| !text.is_empty())?;
        let (widest, mut names) = (Dialect { delimiter, width: 0, padded: MOST_COLUMNS }, Vec::new());
        let row = &text[..widest.length(text, memchr::memchr(b'\n', text).unwrap_or(text.len()), true)?];
        _ = widest.split(row, |cell| {
            names.push(cell.text(row).unwrap_or("\u{FFFD}".into()).into_owned());
            true
        });
        let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let end = head.len().min(start + row.len() + 1);
        Some(Self {
            dialect: Dialect { delimiter, width, padded: names.len() },
            names,
            end,
            clues: Clues::new(delimiter),
        })
    }

    pub fn layout(&self, facts: &Facts, options: notation::Options) -> Result<Layout, String> {
        let notations = (0..self.names.len()).map(|column| self.notation(column, options)).collect();
        Ok(Layout { dialect: self.dialect, members: facts.members(&self.names)?, notations })
    }

    pub fn notation(&self, column: usize, options: notation::Options) -> Notation {
        Notation { convention: self.clues.convention(column, options), likely: self.clues.marks }
    }
}

/// Which cell fills which fact.
pub struct Layout {
    dialect: Dialect,
    members: Vec<Member>,
    /// One for each column.
    notations: Vec<Notation>,
}

/// Room that is used again for each row.
#[derive(Default)]
pub struct Scratch {
    cells: Vec<Cell>,
    json: String,
}

impl Layout {
    pub fn reads(&self, column: usize) -> bool {
        self.members.iter().any(|member| member.reads(column))
    }

    pub fn facts<'a>(&self, row: &[u8], Scratch { cells, json }: &'a mut Scratch) -> Result<&'a [u8], Error> {
        self.split(row, cells).map_err(|why| error::rejected(vec![error::fault("", why)]))?;
        let mut faults = Vec::new();
        json.clear();
        Record { row, cells, notations: &self.notations }.write(&self.members, json, &mut faults);
        if faults.is_empty() { Ok(json.as_bytes()) } else { Err(error::rejected(faults)) }
    }

    fn split(&self, row: &[u8], cells: &mut Vec<Cell>) -> Result<(), String> {
        if row.len() > limits::BYTES {
            return Err(format!("the row is larger than {} MiB", limits::BYTES >> 20));
        }
        let (width, mut found, mut has_extra) = (self.dialect.width, 0, false);
        cells.clear();
        let split = self.dialect.split(row, |cell| {
            found += 1;
            if found <= width {
                cells.push(cell);
            } else {
                has_extra |= !cell.bytes(row).trim_ascii().is_empty();
            }
            true
        });
        let help = "write a quote inside a quoted cell as `\"\"`";
        match split {
            Err(Misquoted::NeverClosed) => {
                Err(format!("the quote that opens cell {} is not closed: {help}", found + 1))
            }
            Err(_) => Err(format!("cell {found} has text after its closing quote: {help}")),
            Ok(_) if !self.dialect.fits(found) || has_extra => Err(format!(
                "the row has {found} cells, but the header has {width}: look for a stray quote, or a `{}` in an unquoted value",
                char::from(self.dialect.delimiter).escape_default()
            )),
            Ok(_) => Ok(()),
        }
    }
}

struct Record<'a> {
    row: &'a [u8],
    cells: &'a [Cell],
    notations: &'a [Notation],
}

impl Record<'_> {
    fn is_blank(&self, member: &Member) -> bool {
        match &member.source {
            Source::Cell { column, .. } => self.cells[*column].bytes(self.row).trim_ascii().is_empty(),
            Source::Object(members) => members.iter().all(|member| self.is_blank(member)),
        }
    }

    /// An empty cell is null where the key is required and may be null, and is otherwise left out.
    fn write(&self, members: &[Member], out: &mut String, faults: &mut Vec<Fault>) {
        let mut object = ObjectWriter::new(out);
        for member in members {
            match &member.source {
                _ if member.may_be_blank && self.is_blank(member) => {
                    if member.required {
                        object.raw(&member.key, "null");
                    }
                }
                Source::Object(inner) => self.write(inner, object.key(&member.key), faults),
                Source::Cell { .. } if self.is_blank(member) => {}
                Source::Cell { column, shape, path } => {
                    let cell = self.cells[*column].text(self.row).ok_or_else(not_text);
                    let notation = &self.notations[*column];
                    if let Err(why) = cell.and_then(|cell| notation.write(&cell, shape, object.key(&member.key))) {
                        let pointer: String = path.iter().map(|name| json::pointer_step(name)).collect();
                        faults.push(error::fault(pointer, why));
                    }
                }
            }
        }
        object.end();
    }
}

pub fn not_text() -> String {
    format!("{}: {}", EncodingError::MESSAGE, EncodingError::HELP)
}
