//! The protocol's URIs and positions, as paths and offsets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use spine_core::diagnostic::Span;
use spine_project::{Sources, identity};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The identity of the file, unless the URI is of something else.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let written = uri.as_str().strip_prefix("file://")?;
    let path = percent_decode_str(written.strip_prefix("localhost").unwrap_or(written)).decode_utf8().ok()?;
    // A drive's letter follows a slash.
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { &path };
    Some(identity(Path::new(path)))
}

pub fn uri_of(path: &Path) -> Option<Uri> {
    let path = path.to_str()?;
    let path =
        if cfg!(windows) { format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")) } else { path.into() };
    format!("file://{}", percent_encode(path.as_bytes(), ESCAPED)).parse().ok()
}

/// Positions count UTF-16 units, and a line ends in a line feed, a carriage return, or both.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self { text, starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect() }
    }

    /// The line that holds an offset, without its ending.
    pub fn around(&self, offset: usize) -> std::ops::Range<usize> {
        self.line(self.number_of(offset))
    }

    fn number_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    fn line(&self, number: usize) -> std::ops::Range<usize> {
        let [start, next] = [number, number + 1].map(|at| self.starts.get(at).copied().unwrap_or(self.text.len()));
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let (number, line) = (self.number_of(offset), self.around(offset));
        let before = self.text[line.clone()].char_indices().take_while(|(at, _)| line.start + at < offset);
        Position::new(number as u32, before.map(|(_, letter)| letter.len_utf16() as u32).sum())
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line as usize);
        let mut units = 0;
        for (at, letter) in self.text[line.clone()].char_indices() {
            if units >= position.character as usize {
                return line.start + at;
            }
            units += letter.len_utf16();
        }
        line.end
    }
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub file: PathBuf,
    pub range: Range,
}

/// Turns spans into places, and finds each file's lines once.
pub struct Placer<'a> {
    sources: &'a Sources,
    files: HashMap<u32, (PathBuf, Lines<'a>)>,
}

impl<'a> Placer<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, files: HashMap::new() }
    }

    pub fn whole(&mut self, span: Span) -> Place {
        let (file, lines) = self.file(span);
        Place { file: file.clone(), range: lines.range(span.start as usize..span.end as usize) }
    }

    /// A finding about a whole table underlines only where that begins.
    pub fn first_line(&mut self, span: Span) -> Place {
        let line_end = self.file(span).1.around(span.start as usize).end as u32;
        self.whole(Span { end: span.end.min(line_end).max(span.start), ..span })
    }

    fn file(&mut self, span: Span) -> &(PathBuf, Lines<'a>) {
        let file = self.sources.file(span);
        self.files.entry(span.file).or_insert_with(|| (identity(Path::new(&file.name)), Lines::new(&file.text)))
    }
}
