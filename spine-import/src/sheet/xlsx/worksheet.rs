//! The cells of one worksheet.

use std::rc::Rc;

use roxmltree::Node;
use spine_core::{Decimal, date, number, text};

use super::Shared;
use super::archive::{child, children, is_set, listed};
use super::styles::{Format, Style, strikes_out};
use crate::Error;
use crate::sheet::grid::{Cell, Content, Grid, MOST_CELLS, parse_address};

/// Day 0 of each date system, in days since 1970.
const EPOCH_1900: i64 = -25_569;
const EPOCH_1904: i64 = -24_107;
/// The 1900 system counts a 29 February 1900, so programs disagree about the days before this one.
const FIRST_SOUND_DAY: i64 = 61;

#[derive(Clone)]
pub struct Text {
    text: Rc<str>,
    has_struck_part: bool,
}

impl Text {
    /// Plain text, or runs that each have a font.
    pub fn read(node: Node<'_, '_>) -> Self {
        let pieces = children(node, "t").chain(listed(node, "r", "t")).filter_map(|piece| piece.text());
        let has_struck_part = listed(node, "r", "rPr").any(strikes_out);
        Self { text: pieces.map(unescape).collect::<String>().into(), has_struck_part }
    }
}

pub fn read(name: &str, root: Node<'_, '_>, shared: &Shared) -> Result<Grid, Error> {
    let mut grid = Grid::named(name);
    grid.has_hidden_cells = listed(root, "cols", "col").any(|column| is_set(column, "hidden"));
    let mut row = 0u32;
    for row_node in listed(root, "sheetData", "row") {
        row = row_node.attribute("r").and_then(|text| text.parse().ok()).unwrap_or(row.saturating_add(1));
        let mut next_column = 0;
        for node in children(row_node, "c") {
            let (row, column) = node.attribute("r").map_or(Ok((row, next_column)), |text| located(&grid, text))?;
            next_column = column + 1;
            if let Some(cell) = cell(node, shared) {
                grid.has_hidden_cells |= is_set(row_node, "hidden");
                grid.set(row, column, cell)?;
            }
        }
    }
    for area in listed(root, "mergeCells", "mergeCell").filter_map(|merge| merge.attribute("ref")) {
        spread(&mut grid, area)?;
    }
    Ok(grid)
}

fn located(grid: &Grid, address: &str) -> Result<(u32, u32), Error> {
    parse_address(address)
        .ok_or_else(|| grid.sheet_fault(format!("`{}` is not a cell of a sheet", text::clip(address))))
}

/// Gives the value of a merged area to each of its places.
fn spread(grid: &mut Grid, area: &str) -> Result<(), Error> {
    let (first, last) = area.split_once(':').unwrap_or((area, area));
    let ((top, left), (bottom, right)) = (located(grid, first)?, located(grid, last)?);
    let (rows, columns) = (top..=bottom, left..=right);
    if rows.size_hint().0.saturating_mul(columns.size_hint().0) > MOST_CELLS {
        return Err(grid.fault(top, left, format!("the merged area {area} has more than {MOST_CELLS} cells")));
    }
    let Some(cell) = grid.rows.get(&top).and_then(|row| row.cells.get(&left)).cloned() else {
        // Some programs keep the values that a merge covers, although they no longer show.
        let covered = grid.rows.range(top..=bottom.max(top)).find_map(|(number, row)| {
            row.cells.range(left..=right.max(left)).next().map(|(column, _)| (*number, *column))
        });
        let message = format!("this value is hidden by the empty merged area {area}: unmerge it");
        return covered.map_or(Ok(()), |(row, column)| Err(grid.fault(row, column, message)));
    };
    let mut places = rows.flat_map(|row| columns.clone().map(move |column| (row, column))).skip(1);
    places.try_for_each(|(row, column)| grid.set(row, column, Cell { is_copy: true, ..cell.clone() }))
}

fn cell(node: Node<'_, '_>, shared: &Shared) -> Option<Cell> {
    let index = |text: &str| text.trim().parse::<usize>().ok();
    let style = shared.styles.get(node.attribute("s").and_then(index).unwrap_or(0));
    let Style { format, mut is_struck_out } = style.copied().unwrap_or_default();
    let (kind, stored) = (node.attribute("t").unwrap_or("n"), child(node, "v"));
    let value = stored.and_then(|stored| stored.text()).unwrap_or_default();
    let lacks_result = match value {
        "" => !(kind == "str" && stored.is_some() && !shared.awaits_calculation),
        "0" => shared.awaits_calculation,
        _ => false,
    };
    let mut of_text = |text: Text| {
        is_struck_out |= text.has_struck_part;
        Content::of_text(text.text)
    };
    let content = match kind {
        _ if lacks_result && child(node, "f").is_some() => {
            unusable("the formula has no stored result: open the workbook in a spreadsheet program, and save it")
        }
        "inlineStr" => of_text(Text::read(child(node, "is")?))?,
        _ if value.is_empty() => return None,
        "s" => match index(value).and_then(|index| shared.strings.get(index)) {
            Some(text) => of_text(text.clone())?,
            None => unusable("the workbook is damaged: the cell's text is missing"),
        },
        "str" => Content::of_text(unescape(value).into())?,
        "b" => Content::Boolean(matches!(value.trim(), "1" | "true")),
        "e" => Content::error(value),
        "d" => iso_date(value),
        _ => formatted(value, format, shared.counts_from_1904),
    };
    Some(Cell { is_struck_out, ..Cell::new(content) })
}

fn unusable(why: &str) -> Content {
    Content::Unusable(why.into())
}

fn has_time() -> Content {
    unusable("the cell holds a time of day, and only whole dates are read: remove the time, or store it as text")
}

fn iso_date(value: &str) -> Content {
    let (day, time) = value.split_once('T').unwrap_or((value, ""));
    let is_midnight = time.chars().all(|c| matches!(c, '0' | ':' | '.' | 'Z'));
    date::parse(day).filter(|_| is_midnight).map_or_else(has_time, Content::Date)
}

fn formatted(value: &str, format: Format, counts_from_1904: bool) -> Content {
    let Some(mut number) = as_typed(value) else {
        return unusable(&format!("`{}` cannot be held exactly: {}", text::clip(value), number::FITS));
    };
    match (format, number::to_integer(number)) {
        (Format::Percentage, _) => Content::Percentage(number),
        (Format::Bound, _) => unusable("only the cell's format makes it a comparison: type it as it is shown"),
        (Format::Time, _) | (Format::Date, None) => has_time(),
        (Format::Date, Some(serial)) => {
            let (epoch, first) = if counts_from_1904 { (EPOCH_1904, 0) } else { (EPOCH_1900, FIRST_SOUND_DAY) };
            let day = Some(serial).filter(|serial| *serial >= first).and_then(|serial| date::from_days(serial + epoch));
            let refusal = || unusable("the cell is formatted as a date, but is no day from March 1900 to 9999");
            day.map_or_else(refusal, Content::Date)
        }
        (Format::Code(digits), Some(code @ 0..)) => Content::Text(format!("{code:0digits$}").into()),
        (Format::Fixed(places), _) => {
            number.rescale(places.max(number.scale()));
            Content::Number(number)
        }
        _ => Content::Number(number),
    }
}

/// A spreadsheet takes and shows 15 digits. Any more in the file are noise from binary fractions.
fn as_typed(stored: &str) -> Option<Decimal> {
    let float = stored.trim().parse::<f64>().ok()?;
    let digits = if float.fract() == 0.0 { format!("{float:e}") } else { format!("{float:.14e}") };
    number::parse(&digits).ok().map(|number| number.normalize())
}

/// Reads `_x000D_`, which stands for a character that XML cannot hold.
fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(at) = rest.find("_x") {
        let digits = rest.get(at + 2..at + 7).and_then(|code| code.strip_suffix('_'));
        let meant = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).and_then(char::from_u32);
        plain.push_str(&rest[..at]);
        plain.push(meant.unwrap_or('_'));
        rest = &rest[at + if meant.is_some() { 7 } else { 1 }..];
    }
    plain + rest
}
