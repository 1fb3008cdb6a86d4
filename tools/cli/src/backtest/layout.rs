//! Counts and columns in a backtest's text.

use spine_project::backtest::{Count, cases, percent};

/// How cases are counted: by their number, or by their weight.
#[derive(Clone, Copy)]
pub struct Counts {
    pub is_weighted: bool,
}

impl Counts {
    pub fn unit(self) -> &'static str {
        if self.is_weighted { "weight" } else { "cases" }
    }

    pub fn figure(self, count: &Count) -> String {
        count.weight.to_string()
    }

    pub fn words(self, count: &Count) -> String {
        let weight =
            if self.is_weighted && count.cases > 0 { format!(" weighing {}", count.weight) } else { String::new() };
        cases(count.cases) + &weight
    }

    pub fn with_share(self, count: &Count, all: &Count) -> String {
        let share = percent(&count.weight, &all.weight).filter(|_| count.cases > 0);
        self.words(count) + &share.map(|share| format!(" ({share})")).unwrap_or_default()
    }
}

pub fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// The first column is set to the left, and the others to the right.
pub fn columns(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let headings: Vec<String> = headings.iter().map(|&heading| heading.to_owned()).collect();
    let rows: Vec<Vec<String>> = [headings].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let mut line = format!("{:<1$}", row[0], widths[0]);
        line.extend(row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}")));
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
