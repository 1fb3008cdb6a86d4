//! A table whose columns are just its facts, taken a column at a time: each cell goes straight to its class.
//!
//! Invariant: a row gets the outcome that its facts would, or none, and is then decided like any other.

use spine_core::shape::Form;
use spine_core::table::{Evaluator, FlatColumn, Outcome};
use spine_core::value::Value;

use super::cells::Data;
use super::values::{FactReader, Reader, Way};
use crate::floats;
use crate::single::SingleReader;

pub struct Classified<'a> {
    evaluator: &'a Evaluator,
    /// For each column, the class of each row.
    classes: Vec<Vec<u32>>,
    /// The rows that have a cell with no class.
    is_left: Vec<bool>,
}

impl<'a> Classified<'a> {
    pub fn new(evaluator: &'a Evaluator, reader: &FactReader<'_, '_>, rows: usize) -> Option<Self> {
        let (columns, readers) = (evaluator.flat_columns()?, reader.0.as_ref()?);
        // Nothing else would look at a schema, or at a fact that only an output reads.
        let mut facts = evaluator.table.facts.fields.iter().enumerate();
        let is_column = |place: usize| columns.iter().any(|column| column.fact == place);
        if !facts.all(|(place, fact)| is_column(place) && matches!(fact.shape.form, Form::Scalar(..))) {
            return None;
        }
        let mut is_left = vec![false; rows];
        let classes = columns.iter().map(|column| classes(column, &readers[column.fact], &mut is_left)).collect();
        Some(Self { evaluator, classes, is_left })
    }

    #[inline]
    pub fn outcome(&self, row: usize) -> Option<&'a Outcome> {
        if self.is_left[row] {
            return None;
        }
        self.evaluator.outcome_by_class(|column| self.classes[column][row] as usize)
    }
}

fn classes(column: &FlatColumn<'_>, reader: &Reader<'_, '_>, is_left: &mut [bool]) -> Vec<u32> {
    let of_value = |value: &Value| {
        let is_in_domain = value.is_null() || column.domain.is_none_or(|domain| domain.contains(value));
        is_in_domain.then(|| column.finder.map_or(0, |finder| finder.class(value)))
    };
    let of_any = |row: usize| {
        let mut value = Value::Null;
        reader.fill(row, &mut value).then(|| of_value(&value))?
    };
    let Some(cells) = reader.column else { return each_row(is_left, of_any) };
    match (&reader.way, &cells.data, column.finder.filter(|_| column.domain.is_none())) {
        (Way::Single(SingleReader::Number), Data::Float(floats), Some(finder)) if !cells.has_nulls() => {
            each_row(is_left, |row| match floats::short(floats[row]) {
                Some(number) => Some(finder.class_of_number(number)),
                None => of_any(row),
            })
        }
        (Way::Single(SingleReader::Word(words)), ..) => {
            let of_words: Vec<_> = words.values.iter().map(of_value).collect();
            each_row(is_left, |row| match cells.text(row) {
                Some(text) => of_words[words.place(text)?],
                None => of_any(row),
            })
        }
        _ => each_row(is_left, of_any),
    }
}

#[inline(always)]
fn each_row(is_left: &mut [bool], class: impl Fn(usize) -> Option<usize>) -> Vec<u32> {
    let of_row = |(row, is_left): (usize, &mut bool)| {
        class(row).unwrap_or_else(|| {
            *is_left = true;
            0
        }) as u32
    };
    is_left.iter_mut().enumerate().map(of_row).collect()
}
