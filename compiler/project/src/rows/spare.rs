//! The columns of a CSV file that fill no fact, such as a survey's weights.

use spine_core::shape::{Scalar, Shape};
use spine_core::text::fold;

use super::cells::Notation;
use super::csv::not_text;
use super::records::Dialect;
use super::{Converter, Rows};

pub(crate) struct Column {
    place: usize,
    dialect: Dialect,
    notation: Notation,
    shape: Shape,
}

impl Rows {
    fn spare(&self, readers: [&Converter; 2]) -> Vec<(usize, &str)> {
        let names = self.header.iter().flat_map(|header| header.names.iter().map(String::as_str).enumerate());
        let is_read = |place| readers.iter().flat_map(|reader| &reader.0).any(|layout| layout.reads(place));
        names.filter(|(place, name)| !name.is_empty() && !is_read(*place)).collect()
    }

    pub(crate) fn spare_names(&self, readers: [&Converter; 2]) -> Vec<String> {
        self.spare(readers).into_iter().map(|(_, name)| name.to_owned()).collect()
    }

    /// The column with this name, or else the one that differs only in spelling. Its cells are numbers or text.
    pub(crate) fn spare_column(&self, name: &str, readers: [&Converter; 2], is_number: bool) -> Option<Column> {
        let header = self.header.as_ref()?;
        let spare = self.spare(readers);
        let only = |is_it: &dyn Fn(&str) -> bool| {
            let mut found = spare.iter().filter(|(_, known)| is_it(known));
            found.next().filter(|_| found.next().is_none())
        };
        let (place, _) = *only(&|known| known == name).or_else(|| only(&|known| fold(known) == fold(name)))?;
        let shape = Shape::scalar(if is_number { Scalar::Number } else { Scalar::String });
        Some(Column { place, dialect: header.dialect, notation: header.notation(place, self.options.notation), shape })
    }
}

impl Column {
    /// `None` if the cell is empty.
    pub fn json(&self, row: &[u8]) -> Result<Option<String>, String> {
        let mut cells = Vec::new();
        _ = self.dialect.split(row, |cell| {
            cells.push(cell);
            cells.len() <= self.place
        });
        let Some(cell) = cells.get(self.place) else { return Ok(None) };
        let text = cell.text(row).ok_or_else(not_text)?;
        if text.is_empty() {
            return Ok(None);
        }
        let mut json = String::new();
        self.notation.write(&text, &self.shape, &mut json)?;
        Ok(Some(json))
    }
}
