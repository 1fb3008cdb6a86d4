//! What an import assumed, for the user to check.

use spine_core::text;

use super::grid::{Grid, Row};

#[derive(Default)]
pub struct Notes {
    sentences: Vec<String>,
    /// Each way of reading cells that was used, with its first example and how often.
    readings: Vec<(&'static str, String, usize)>,
}

impl Notes {
    pub fn add(&mut self, sentence: impl Into<String>) {
        self.sentences.push(sentence.into());
    }

    pub fn reading(&mut self, rule: &'static str, example: String) {
        match self.readings.iter_mut().find(|(known, ..)| *known == rule) {
            Some((.., count)) => *count += 1,
            None => self.readings.push((rule, example, 1)),
        }
    }

    pub fn remark(&mut self, grid: &Grid, row: &Row) {
        let shown = row.cells.values().next().map(|cell| cell.content.to_string()).unwrap_or_default();
        let example = format!("`{}` in {}", text::clip(&shown), grid.address(row.number, row.first_column()));
        self.reading("a remark is not a rule, and was left out", example);
    }

    pub fn into_sentences(self) -> Vec<String> {
        let readings = self.readings.into_iter().map(|(rule, example, count)| match count {
            1 => format!("{rule}: {example}"),
            _ => format!("{rule}: {example}, and {} more like it", count - 1),
        });
        self.sentences.into_iter().chain(readings).collect()
    }
}
