//! What stands in a cross table, but may be no part of it. As a rule, it would give a wrong answer.

use spine_core::text::{self, fold};

use super::frame::{Frame, is_title};
use crate::Error;
use crate::sheet::grid::{Grid, Place, Row};

const TOTALS: [&str; 7] = ["total", "totals", "subtotal", "grandtotal", "sum", "summe", "gesamt"];

pub fn refuse(sheet: &Grid, frame: &Frame<'_>) -> Result<(), Error> {
    if let Some(place) = frame.stray_heading() {
        let help = "name one input for each row of headings, and pass `--header-row` for the first";
        return Err(sheet.fault_at(place, format!("this row may hold values, and no headings: {help}")));
    }
    let top = frame.headers.iter().flat_map(|row| frame.columns().map(|column| (row.number, column)));
    let side = frame.body.iter().flat_map(|row| frame.side.clone().map(|column| (row.number, column)));
    let is_total = |text: &str| !text.starts_with('"') && TOTALS.contains(&&*fold(text));
    if let Some(place) = top.chain(side).find(|place| sheet.text(*place).is_some_and(is_total)) {
        return Err(sheet.fault_at(place, "this may head totals: delete them, or put the word in double quotes"));
    }
    for (at, row) in frame.body.iter().enumerate() {
        let follows_a_gap = at > 0 && frame.body[at - 1].number + 1 < row.number;
        if let Some((place, message)) = fault(frame, row, follows_a_gap) {
            return Err(sheet.fault_at(place, message));
        }
    }
    Ok(())
}

fn fault(frame: &Frame<'_>, row: &Row, follows_a_gap: bool) -> Option<(Place, String)> {
    let last = frame.notes.unwrap_or(frame.right);
    if let Some((column, content)) = row.typed().find(|(column, _)| *column > last) {
        let help = "delete it, or head its column `Note`";
        let message = format!("`{}` has no heading above it: {help}", text::clip(&content.to_string()));
        return Some(((row.number, column), message));
    }
    if row.fields.zip(frame.headers[0].fields).is_some_and(|(own, header)| own > header) {
        let message = "the row has more cells than the header: look for a delimiter in an unquoted value";
        return Some(((row.number, frame.right), message.to_owned()));
    }
    let start = row.first_column();
    let first = row.text(start).unwrap_or_default();
    let values = row.cells.range(frame.columns()).count();
    let repeats_the_corner = start < frame.side.end && frame.headers.iter().any(|top| top.text(start) == Some(first));
    let has_a_corner = first.contains('\\') && follows_a_gap;
    let message = if repeats_the_corner || has_a_corner {
        "a second table may start here: give it a sheet of its own, or delete the row"
    } else if is_title(row) && (values > 0 || follows_a_gap) {
        "this may be a title inside the table: delete the row, or give what it names a column down the side"
    } else if follows_a_gap && values == 1 && frame.columns().count() > 1 {
        "this row may be a remark: put `:` after its first cell if so, or else delete the empty row above"
    } else {
        return None;
    };
    Some(((row.number, start), message.to_owned()))
}
