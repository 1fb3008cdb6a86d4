//! Whether a sheet is a cross table, a table of rules, or in doubt.
//!
//! `Weight`, `North`, `South` could head either: two zones, or a second input and an output. So a sheet
//! is read as a cross table only if it names what is along its top, or an option does.

use std::collections::HashSet;

use spine_core::text::fold;

use super::frame::{ARROWS, Frame, Naming, is_condition};
use crate::Error;
use crate::sheet::Options;
use crate::sheet::bounds::End;
use crate::sheet::grid::{Content, Grid, Row};
use crate::sheet::header::{Header, is_label};
use crate::sheet::heading::{Heading, Role};
use crate::sheet::reading::means_null;
use crate::sheet::words::boolean;
use crate::sheet::{marks, policy};

pub fn frame<'a>(sheet: &'a Grid, options: &Options) -> Result<Option<Frame<'a>>, Error> {
    let found = starting_at(sheet, options.header_row, options)?;
    if found.is_some() || options.header_row.is_some() {
        return Ok(found);
    }
    // Titles of several cells may stand above it, as above any header.
    match Header::find(sheet, None) {
        Ok(header) if !header.above.is_empty() && header.rows().count() == 1 => {
            starting_at(sheet, Some(header.row.number), options)
        }
        _ => Ok(None),
    }
}

fn starting_at<'a>(sheet: &'a Grid, top_row: Option<u32>, options: &Options) -> Result<Option<Frame<'a>>, Error> {
    let is_asked = !options.down.is_empty() || !options.across.is_empty();
    let Some(frame) = Frame::of(sheet, top_row, options) else {
        let message = "found no values with headings above and beside them: check `--down` and `--across`";
        return if is_asked { Err(sheet.sheet_fault(message)) } else { Ok(None) };
    };
    if !is_asked && has_roles(&frame, options) {
        return Ok(None);
    }
    let corner = (frame.headers[0].number, frame.side.start);
    let is_a_card = || holds_only_numbers(&frame) && has_distinct_side(&frame);
    let is_cross = is_asked
        || match frame.naming {
            Naming::Backslash => frame.columns().count() > 1 && !has_backslashes(&frame),
            Naming::Banner { is_merged: true } if frame.output.is_some() || frame.side.len() == 1 => {
                has_distinct_side(&frame) && (holds_only_numbers(&frame) || holds_only_words(&frame))
            }
            Naming::Banner { .. } | Naming::Pivot => is_a_card(),
            Naming::Slash | Naming::Unnamed if lacks_a_header(sheet, &frame, options) => true,
            Naming::Slash => is_a_card() && has_like_columns(&frame) && names_two_inputs(&frame),
            Naming::Unnamed => false,
        };
    if !is_cross {
        let help = if options.header_row.is_some() {
            None
        } else if has_levels(&frame) {
            Some("pass `--across` and a name for each row of its headings; if not, pass `--header-row`")
        } else if is_in_doubt(&frame) {
            Some("pass `--across` and a name for what its headings are; if each row is a rule, pass `--outputs`")
        } else {
            None
        };
        let doubt = |help| sheet.fault_at(corner, format!("this may be a cross table: if so, {help}"));
        return help.map(doubt).map_or(Ok(None), Err);
    }
    let is_side_named = frame.down.len() == frame.side.len();
    let (what, options) = match (is_side_named, !frame.across.is_empty()) {
        (true, true) => return Ok(Some(frame)),
        (true, false) => ("what is along its top", "`--across`"),
        (false, true) => ("each column down its side", "`--down`"),
        (false, false) => ("its inputs", "`--down` and `--across`"),
    };
    let help = format!("pass {options}, or write both names in the corner, as in `Weight \\ Zone`");
    Err(sheet.fault_at(corner, format!("this is laid out as a cross table, but does not name {what}: {help}")))
}

/// Whether a heading is marked or chosen as an input, an output or a remark, as only those of rules are.
fn has_roles(frame: &Frame<'_>, options: &Options) -> bool {
    let headings = frame.headers[0].typed().filter(|(column, _)| Some(*column) != frame.notes);
    let mut texts = headings.filter_map(|(_, content)| content.text());
    let is_chosen = |name: &str| options.outputs.iter().any(|output| fold(output) == fold(name));
    let has_role = |text: &str| {
        let is_marked = Heading::read(0, text).is_ok_and(|heading| heading.role.is_some() || is_chosen(&heading.name));
        is_marked || (frame.naming != Naming::Backslash && Role::named(text).is_some())
    };
    let corner = frame.headers[0].text(frame.side.start).unwrap_or_default();
    let numbers_rules = policy::in_corner(corner).is_some() || matches!(&*fold(corner), "rule" | "no" | "nr" | "id");
    numbers_rules || corner == "#" || texts.any(has_role)
}

fn values<'a>(frame: &'a Frame<'_>) -> impl Iterator<Item = &'a Content> + Clone {
    let cells = frame.body.iter().flat_map(|row| row.cells.range(frame.columns()));
    cells.map(|(_, cell)| &cell.content).filter(|content| !content.text().is_some_and(is_blank))
}

fn is_blank(text: &str) -> bool {
    means_null(text) || is_not_offered(text)
}

pub fn is_not_offered(text: &str) -> bool {
    matches!(&*text.to_lowercase(), "n/a" | "n.a." | "n.a" | "na" | "not available" | "not applicable" | "not offered")
}

fn has_bands(frame: &Frame<'_>) -> bool {
    frame.body.iter().filter_map(|row| row.cells.get(&frame.side.start)).any(|cell| is_condition(&cell.content))
}

/// Whether a corner with a slash is like `Weight / Zone`, since `Country / Region` is one name.
fn names_two_inputs(frame: &Frame<'_>) -> bool {
    let top = frame.headers[0];
    let across = frame.across.first().map(|name| fold(&name.text)).unwrap_or_default();
    let is_one_of_them = |heading: &str| heading.chars().count() == 1 || fold(heading).contains(&across);
    has_bands(frame)
        || top.text(frame.side.start).is_some_and(|corner| corner.contains(ARROWS))
        || frame.columns().filter_map(|column| top.text(column)).all(is_one_of_them)
}

/// As the names of users or files may, under a heading such as `Domain \ User`.
fn has_backslashes(frame: &Frame<'_>) -> bool {
    let corner = frame.headers[0].text(frame.side.start);
    let mut side = frame.body.iter().filter_map(|row| row.text(frame.side.start));
    side.any(|text| text.contains('\\') && Some(text) != corner)
}

pub fn is_number(content: &Content) -> bool {
    matches!(content, Content::Number(_) | Content::Percentage(_))
        || matches!(content.text().and_then(|text| End::parse(&marks::plain(text))), Some(End::Numeral(_)))
}

fn holds_only_numbers(frame: &Frame<'_>) -> bool {
    values(frame).all(is_number)
}

fn holds_only_words(frame: &Frame<'_>) -> bool {
    values(frame).all(|content| is_label(content) || matches!(content, Content::Boolean(_)))
}

/// Whether the side alone tells the rows apart, so that no further input is needed.
fn has_distinct_side(frame: &Frame<'_>) -> bool {
    if frame.side.len() > 1 {
        return true;
    }
    let mut seen = HashSet::new();
    let side = |row: &Row| row.cells.get(&frame.side.start).map(|cell| cell.content.to_string());
    frame.body.iter().all(|row| side(row).is_some_and(|shown| seen.insert(shown)))
}

/// Whether a sheet that does not name its top may be a cross table all the same.
fn is_in_doubt(frame: &Frame<'_>) -> bool {
    if frame.columns().count() < 2 || frame.body.len() < 2 || !has_distinct_side(frame) {
        return false;
    }
    let has_bands = has_bands(frame);
    if holds_only_numbers(frame) {
        return frame.naming == Naming::Slash || has_like_columns(frame) || (has_bands && frame.body.len() > 2);
    }
    // In a table of rules, an input seldom holds the words of the output.
    let words = |column| {
        frame
            .body
            .iter()
            .filter_map(move |row| row.text(column))
            .filter(|word| boolean(word).is_none() && !means_null(word))
    };
    let given: HashSet<&str> = words(frame.right).collect();
    (has_bands || frame.columns().count() > 2)
        && holds_only_words(frame)
        && words(frame.right - 1).any(|word| given.contains(word))
}

/// Whether the top row heads groups of columns, the next heads each column, and only numbers follow.
fn has_levels(frame: &Frame<'_>) -> bool {
    let (top, [next, rest @ ..]) = (frame.headers[0], &frame.body[..]) else { return false };
    let groups = top.typed().filter(|(column, _)| *column >= frame.side.end).count();
    let mut numbers = rest.iter().flat_map(|row| row.cells.range(frame.side.end..)).peekable();
    let heads_each = next.cells.range(frame.side.end..).all(|(_, cell)| is_label(&cell.content));
    (2..next.cells.range(frame.side.end..).count()).contains(&groups)
        && heads_each
        && numbers.peek().is_some()
        && numbers.all(|(_, cell)| is_number(&cell.content))
}

/// Whether the columns look like more of the same: there are many, their names differ by a last
/// word, or one that would be an input holds amounts.
fn has_like_columns(frame: &Frame<'_>) -> bool {
    let names: Vec<&str> = frame.columns().filter_map(|column| frame.headers[0].text(column)).collect();
    let stem = |name: &str| name.rsplit_once(' ').map(|(stem, _)| stem.to_owned());
    let shares_a_stem = names
        .first()
        .and_then(|name| stem(name))
        .is_some_and(|first| names.iter().all(|name| stem(name).as_ref() == Some(&first)));
    let is_amount = |row: &&Row| {
        let shown = row.cells.get(&frame.side.end).map(|cell| cell.content.to_string()).unwrap_or_default();
        !means_null(&shown) && !shown.chars().all(|c| c.is_ascii_digit() || c == '-')
    };
    frame.body.len() > 1 && (names.len() > 2 || shares_a_stem || frame.body.iter().any(is_amount))
}

/// Whether the top row cannot name columns: its corner is empty, or its headings are conditions.
fn lacks_a_header(sheet: &Grid, frame: &Frame<'_>, options: &Options) -> bool {
    let top = frame.headers[0];
    let headings = || top.cells.range(frame.columns()).map(|(_, cell)| &cell.content);
    let corner = top.cells.get(&frame.side.start);
    if headings().count() < 2 || !(holds_only_numbers(frame) || holds_only_words(frame)) {
        return false;
    }
    match corner {
        // With their units, these could pass for the names of columns.
        Some(corner) if is_label(&corner.content) && headings().all(is_condition) && headings().any(is_label) => {
            holds_only_numbers(frame) && has_distinct_side(frame)
        }
        Some(corner) => {
            let has_conditions = is_label(&corner.content) && !headings().any(is_label);
            has_conditions && (frame.naming == Naming::Slash || !Header::exists(sheet, options.header_row))
        }
        // The numbers of rules need no heading.
        None => {
            let number = |row: &&Row| row.cells.get(&frame.side.start)?.content.to_string().parse::<usize>().ok();
            let numbers: Vec<usize> = frame.body.iter().filter_map(number).collect();
            let counts_up = numbers.len() * 2 > frame.body.len() && numbers.windows(2).all(|two| two[0] + 1 == two[1]);
            let has_side = frame.body.iter().filter(|row| row.first_column() < frame.side.end).count() > 1;
            has_side && !(counts_up && headings().all(is_label))
        }
    }
}
