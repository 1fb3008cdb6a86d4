//! The text of every file that was read, for positions and excerpts.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use spine_core::diagnostic::Span;

#[derive(Debug, Default)]
pub struct Sources(Vec<File>);

#[derive(Debug)]
pub struct File {
    /// The path as the user gave it.
    pub name: String,
    pub text: String,
    on_disk: Option<PathBuf>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Sources {
    /// Gives the start of the new file.
    pub fn add(&mut self, path: &Path, on_disk: Option<PathBuf>, text: String) -> Span {
        // Old Mac files end their lines with a carriage return alone.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        self.0.push(File { name: path.display().to_string(), text, on_disk, line_starts: OnceLock::new() });
        Span::new(self.0.len() as u32 - 1, 0, 0)
    }

    /// A place for a diagnostic about a path that has no text.
    pub(crate) fn add_absent(&mut self, path: &Path) -> Span {
        self.add(path, None, String::new())
    }

    pub fn file(&self, span: Span) -> &File {
        &self.0[span.file as usize]
    }

    /// The files that a build depends on.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|file| file.on_disk.as_deref())
    }
}

impl File {
    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// Counted from 0. The end of the file belongs to its last line.
    fn line_of(&self, offset: u32) -> usize {
        let offset = (offset as usize).min(self.text.len().saturating_sub(1));
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The line and column of an offset, both from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        let line = self.line_around(offset);
        let column = self.text[line.start..self.boundary((offset as usize).min(line.end))].chars().count();
        (self.line_of(offset) + 1, column + 1)
    }

    /// The line that holds an offset, without its ending.
    pub fn line_around(&self, offset: u32) -> Range<usize> {
        let line = self.line_of(offset);
        let (start, next) =
            (self.line_starts()[line], self.line_starts().get(line + 1).copied().unwrap_or(self.text.len()));
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    /// The first character boundary at or after an offset.
    pub fn boundary(&self, offset: usize) -> usize {
        (offset..self.text.len()).find(|&at| self.text.is_char_boundary(at)).unwrap_or(self.text.len())
    }
}
