//! One column of a sheet: its cells, and the type and the notation that they share.

mod conditions;
mod results;
mod unit;

use spine_core::text;
use spine_core::value::Value;
use spine_project::notation::times;

use super::bounds::Bounds;
use super::convention::Convention;
use super::formula::Formula;
use super::grid::{Content, Grid, Row, trim};
use super::heading::{Heading, Kind};
use super::label::Labels;
use super::names::Names;
use super::notes::Notes;
use super::reading::{Reading, is_string_test, means_anything, means_null};
use super::words::SEPARATORS;
use super::{Options, marks};
use crate::Error;

pub struct Column<'a> {
    grid: &'a Grid,
    pub heading: &'a Heading,
    names: &'a Names<'a>,
    /// One for each row. `None` is a cell that is empty, or says "anything".
    cells: Vec<Option<Entry<'a>>>,
    pub kind: Kind,
    convention: Convention,
}

struct Entry<'a> {
    row: u32,
    content: &'a Content,
    reading: Reading<'a>,
}

impl<'a> Column<'a> {
    pub fn read(
        grid: &'a Grid,
        heading: &'a Heading,
        names: &'a Names<'a>,
        rows: &[&'a Row],
        options: &Options,
        notes: &mut Notes,
    ) -> Result<Self, Error> {
        let is_input = heading.is_input();
        let is_blank = if is_input { means_anything } else { means_null };
        let held = if is_input { Grid::condition } else { Grid::content };
        let entry = |row: &&'a Row| {
            let content = held(grid, row, heading.column)?.filter(|content| !content.text().is_some_and(is_blank));
            Ok(content.map(|content| Entry { row: row.number, content, reading: Reading::of(content, heading, names) }))
        };
        let cells = rows.iter().map(entry).collect::<Result<Vec<_>, Error>>()?;
        let ordered = cells.iter().flatten().filter_map(Entry::bounds);
        let mut convention = Convention::of(ordered, is_input, options.notation);
        for numeral in cells.iter().flatten().filter_map(Entry::formula).flat_map(Formula::numerals) {
            convention.observe(numeral);
        }
        let mut column = Self { grid, heading, names, cells, kind: Kind::Text, convention };
        column.kind = column.settle_kind()?;
        if grid.favours_points && column.kind != Kind::Text && column.convention.assume_point() {
            notes
                .add(format!("points in `{}` were read as decimal marks; pass `--decimal comma` if not", heading.name));
        }
        column.settle_unit(rows, notes)?;
        column.refuse_day_numbers()?;
        Ok(column)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry<'a>> + Clone {
        self.cells.iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    /// Whether only FEEL can tell its type.
    pub fn holds_only_feel(&self) -> bool {
        let is_feel = |entry: &Entry<'_>| matches!(entry.reading, Reading::Feel(_));
        self.heading.kind.is_none() && !self.is_empty() && self.entries().all(is_feel)
    }

    /// The other columns that its cells calculate with.
    pub fn named_columns(&self) -> impl Iterator<Item = &'a Heading> {
        self.entries().filter_map(Entry::formula).flat_map(Formula::columns)
    }

    pub fn tests_for_null(&self) -> bool {
        let names_null = |feel: &str| feel.split(|c: char| !c.is_alphanumeric() && c != '"').any(|word| word == "null");
        self.entries().any(|entry| matches!(entry.reading, Reading::Feel(feel) if names_null(feel)))
    }

    fn fault(&self, entry: &Entry<'_>, message: impl Into<String>) -> Error {
        self.grid.fault(entry.row, self.heading.column, message)
    }

    fn as_text_help(&self) -> String {
        format!("if the column holds text, head it `{} (text)`", self.heading.name)
    }

    /// A cell of another kind than the rest is refused, so one slip cannot turn numbers into text.
    fn settle_kind(&self) -> Result<Kind, Error> {
        let is_word = |entry: &Entry<'_>| {
            let is_true_or_false = matches!(&*entry.content.to_string().to_lowercase(), "true" | "false");
            entry.reading.kind().is_none_or(|kind| kind == Kind::Text || (kind == Kind::Boolean && !is_true_or_false))
        };
        let count = |kind| self.entries().filter(|entry| entry.reading.kind() == Some(kind)).count();
        let kind = match self.heading.kind {
            Some(Kind::Text) => return Ok(Kind::Text),
            Some(declared) => declared,
            // On its own, this is as likely to be Norway.
            None if !self.is_empty() && self.entries().all(|entry| entry.content.text() == Some("NO")) => {
                return Ok(Kind::Text);
            }
            None if count(Kind::Text) > 0 && (self.entries().all(is_word) || self.holds_codes()) => {
                return Ok(Kind::Text);
            }
            None if self.entries().all(|entry| entry.reading.kind().is_none()) => return Ok(self.computed_kind()),
            None => {
                let kinds = [Kind::Boolean, Kind::Time, Kind::Date, Kind::Number].into_iter();
                kinds.max_by_key(|&kind| count(kind)).unwrap_or(Kind::Number)
            }
        };
        let wanted = if kind == Kind::Integer { Kind::Number } else { kind };
        let Some(stray) = self.entries().find(|entry| entry.reading.kind().is_some_and(|own| own != wanted)) else {
            return Ok(kind);
        };
        let shown = stray.content.to_string();
        if let Some(refusal) = unreadable_time(&shown).filter(|_| kind == Kind::Time) {
            return Err(self.fault(stray, refusal));
        }
        let help = if marks::footnote(&shown).is_some() || shown.ends_with('*') {
            "move the footnote to a column headed `Note`".to_owned()
        } else {
            format!("correct it or, {}", self.as_text_help())
        };
        let what = kind.description();
        Err(self.fault(stray, format!("`{}` cannot be read in a column of {what}: {help}", text::clip(&shown))))
    }

    /// The type of a column that holds only expressions. If it is wrong, the table does not compile.
    fn computed_kind(&self) -> Kind {
        let kind = |entry: &Entry<'_>| match &entry.reading {
            Reading::Formula(formula) => formula.kind,
            Reading::Feel(feel) if is_string_test(feel) => Some(Kind::Text),
            _ => None,
        };
        self.entries().find_map(kind).filter(|kind| *kind != Kind::Integer).unwrap_or(Kind::Number)
    }

    /// Whether it holds only digits, some with a leading zero, as postcodes do.
    fn holds_codes(&self) -> bool {
        let are_digits = |text: String| text.split(", ").all(spine_core::number::is_digits);
        self.entries().all(|entry| are_digits(entry.content.to_string()))
    }

    /// A date that has lost its format shows as a count of days, which from 1968 to 2064 is in this range.
    fn refuse_day_numbers(&self) -> Result<(), Error> {
        let days = 25_000.into()..60_000.into();
        let is_day = |end| matches!(self.convention.value(end), Ok(Value::Number(day)) if days.contains(&day));
        let mut ends = self.entries().filter_map(Entry::bounds).flat_map(Bounds::ends);
        let Some(first) = self.entries().find(|entry| entry.bounds().is_some()) else { return Ok(()) };
        let may_be_dates = self.heading.kind.is_none() && self.kind == Kind::Number && self.heading.names_a_date();
        if !may_be_dates || !ends.all(is_day) {
            return Ok(());
        }
        let help = format!("write it as a date, or head the column `{} (number)`", self.heading.name);
        Err(self.fault(first, format!("`{}` may be a date that has lost its format: {help}", first.content)))
    }

    fn labels(&self) -> Labels<'_> {
        let cells = self.entries().filter_map(|entry| entry.content.text());
        Labels { heading: self.heading, names: self.names, values: cells.flat_map(values_in).collect() }
    }

    fn formula(&self, entry: &Entry<'_>, formula: &Formula<'_>) -> Result<String, String> {
        let has_sign = entry.content.text().is_some_and(|text| !text.starts_with(char::is_alphabetic));
        let may_be_text = formula.kind.map_or(has_sign, |kind| kind == Kind::Text);
        if self.kind == Kind::Text && !may_be_text {
            let shown = entry.content.to_string();
            let help = format!("put it in double quotes or, {}", self.as_text_help());
            return Err(format!("`{}` names another column, in a column of words: {help}", text::clip(&shown)));
        }
        formula.to_feel(self.convention.values.decimal)
    }

    fn each<T>(
        &self,
        notes: &mut Notes,
        mut read: impl FnMut(&Entry<'a>, &mut Notes) -> Result<T, String>,
    ) -> Result<Vec<Option<T>>, Vec<Error>> {
        let mut errors = Vec::new();
        let mut one = |entry| read(entry, notes).map_err(|why| errors.push(self.fault(entry, why))).ok();
        let all = self.cells.iter().map(|entry| one(entry.as_ref()?)).collect();
        if errors.is_empty() { Ok(all) } else { Err(errors) }
    }
}

/// Times have no unit to leave out, and as text a range of them would match nothing.
fn unreadable_time(shown: &str) -> Option<String> {
    let help = "write times as in `08:00`, `>= 5:30 pm` or `08:00 to <17:00`, with any date in a column of its own";
    times::is_in(&marks::plain(shown)).then(|| format!("`{}` cannot be read as times: {help}", text::clip(shown)))
}

/// Each part of a cell that may be a value.
fn values_in(text: &str) -> impl Iterator<Item = String> {
    text.split(SEPARATORS).map(|part| {
        let part = part.rsplit(['(', '[', '{', '>', '=', '≠']).next().unwrap_or(part);
        trim(part.trim_end_matches([')', ']', '}'])).trim_matches('"').to_lowercase()
    })
}

impl<'a> Entry<'a> {
    fn formula(&self) -> Option<&Formula<'a>> {
        match &self.reading {
            Reading::Formula(formula) => Some(formula),
            _ => None,
        }
    }

    fn bounds(&self) -> Option<&Bounds> {
        match &self.reading {
            Reading::Ordered(bounds) => Some(bounds),
            _ => None,
        }
    }
}
