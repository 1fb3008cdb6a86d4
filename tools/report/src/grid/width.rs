//! How much room a grid needs. With less, the style sheet stacks each rule's cells, so that nothing scrolls sideways.

use spine_core::table::{Rule, Table, Then};
use spine_core::value::Value;

/// In pixels, with a little to spare.
const LETTER: usize = 8;
const SMALL_LETTER: usize = 7;
const PADDING: usize = 20;
const RULE_NUMBER: usize = 90;
const NOTE: usize = 145;
/// A cell's words may wrap, but a column that is narrower than its text or than this is hard to read.
const SHORT_CELL: usize = 10;
/// The style sheet has a class `needs-N` for each multiple of this, from the first to the last.
const STEP: usize = 100;
const FIRST: usize = 3;
const LAST: usize = 13;

pub fn class(table: &Table, rules: &[&Rule], has_notes: bool) -> String {
    let inputs = table.columns.iter().enumerate().filter(|(_, column)| column.is_in_grid());
    let inputs = inputs.map(|(place, column)| {
        let cells = rules.iter().filter_map(|rule| table.cell(rule, place)).map(|cell| letters(&cell.text));
        let formula = if column.is_step { 0 } else { letters(&column.formula.text) };
        (cells.fold(letters(&column.name), usize::max) * LETTER).max(formula * SMALL_LETTER)
    });
    let outputs = table.outputs.iter().enumerate().map(|(place, output)| {
        let rows = rules.iter().map(|rule| &rule.then).chain(&table.default);
        let cells = rows.map(|row| match &row[place] {
            Then::Literal(Value::String(text)) => letters(text),
            Then::Literal(value) => letters(&value.to_string().replace(',', ", ")),
            Then::Computed(formula) => letters(&formula.text) + 2,
        });
        cells.fold(letters(&output.name), usize::max) * LETTER
    });
    let columns: usize = inputs.chain(outputs).map(|width| width + PADDING).sum();
    let width = RULE_NUMBER + columns + if has_notes { NOTE } else { 0 };
    format!("needs-{}", width.div_ceil(STEP).clamp(FIRST, LAST))
}

/// The width of the narrowest column that holds it well.
fn letters(text: &str) -> usize {
    let longest_word = text.split_whitespace().map(|word| word.chars().count()).max().unwrap_or(0);
    longest_word.max(text.chars().count().min(SHORT_CELL))
}
