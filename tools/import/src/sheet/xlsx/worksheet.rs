//! The cells of one worksheet.

use std::ops::RangeInclusive;

use roxmltree::Node;
use spine_core::{Decimal, number, text};

use super::archive::{child, children, index, is_cleared, is_set, listed};
use super::runs::{Text, unescape};
use super::styles::Style;
use super::{Shared, conditional, shown};
use crate::Error;
use crate::sheet::drawing;
use crate::sheet::grid::{Cell, Content, Grid, parse_address};

const COLUMNS: usize = 1 << 14;
const ROWS: u32 = 1 << 20;

/// What a row or a column does to its cells.
#[derive(Clone, Copy, Default)]
struct Line {
    is_hidden: bool,
    /// It holds for the cells that have no style of their own.
    doubt: Option<&'static str>,
}

impl Line {
    fn read(node: Node<'_, '_>, style: &str, size: &str, shared: &Shared) -> Self {
        let has_no_size = node.attribute(size).is_some_and(|size| size.parse() == Ok(0.0));
        Self {
            is_hidden: is_set(node, "hidden") || has_no_size,
            doubt: index(node, style).and_then(|style| shared.styles.get(style)?.doubt),
        }
    }
}

pub fn read(name: &str, root: Node<'_, '_>, shared: &Shared) -> Result<Grid, Error> {
    let mut grid = Grid::named(name);
    let columns = columns(root, shared);
    let hides_zeros = listed(root, "sheetViews", "sheetView").any(|view| is_cleared(view, "showZeros"));
    let mut row = 0u32;
    for row_node in listed(root, "sheetData", "row") {
        row = row_node.attribute("r").and_then(|text| text.parse().ok()).unwrap_or(row.saturating_add(1));
        if !(1..=ROWS).contains(&row) {
            return Err(grid.sheet_fault(format!("{row} is not a row of a sheet")));
        }
        let across = Line::read(row_node, "s", "ht", shared);
        let mut next_column = 0;
        for node in children(row_node, "c") {
            let (row, column) = node.attribute("r").map_or(Ok((row, next_column)), |text| located(&grid, text))?;
            next_column = column + 1;
            if let Some(style) = shared.styles.get(index(node, "s").unwrap_or(0)) {
                grid.drawing.draw_double_lines((row, column), style.double_lines);
            }
            let Some(cell) = cell(node, shared, hides_zeros) else { continue };
            let down = columns.iter().find(|(span, _)| span.contains(&(next_column as usize)));
            let down = down.map(|(_, line)| *line).unwrap_or_default();
            let doubt = if across.is_hidden {
                Some("the row is hidden, so it may no longer apply: show it, or delete it")
            } else if down.is_hidden {
                Some("the column is hidden, so it may no longer apply: show it, or delete it")
            } else {
                across.doubt.or(down.doubt).filter(|_| index(node, "s").unwrap_or(0) == 0)
            };
            grid.set(row, column, cell.doubted_if(doubt))?;
        }
    }
    conditional::apply(&mut grid, root, &shared.conditional_effects)?;
    for area in listed(root, "mergeCells", "mergeCell").filter_map(|merge| merge.attribute("ref")) {
        let (first, last) = area.split_once(':').unwrap_or((area, area));
        let (first, last) = (located(&grid, first)?, located(&grid, last)?);
        drawing::merge(&mut grid, first, last)?;
    }
    Ok(grid)
}

/// The columns that do anything to their cells, counted from 1.
fn columns(root: Node<'_, '_>, shared: &Shared) -> Vec<(RangeInclusive<usize>, Line)> {
    let spans = listed(root, "cols", "col").take(COLUMNS).filter_map(|node| {
        let line = Line::read(node, "style", "width", shared);
        Some((index(node, "min")?..=index(node, "max")?, line))
    });
    spans.filter(|(_, line)| line.is_hidden || line.doubt.is_some()).collect()
}

fn located(grid: &Grid, address: &str) -> Result<(u32, u32), Error> {
    parse_address(address)
        .ok_or_else(|| grid.sheet_fault(format!("`{}` is not a cell of a sheet", text::clip(address))))
}

fn cell(node: Node<'_, '_>, shared: &Shared, hides_zeros: bool) -> Option<Cell> {
    let style = shared.styles.get(index(node, "s").unwrap_or(0)).cloned().unwrap_or_default();
    let format = &*style.format;
    let (kind, stored) = (node.attribute("t").unwrap_or("n"), child(node, "v"));
    let value = stored.and_then(|stored| stored.text()).unwrap_or_default();
    let lacks_result = match value {
        "" => !(kind == "str" && stored.is_some() && !shared.awaits_calculation),
        "0" => shared.awaits_calculation,
        _ => false,
    };
    let cell = match kind {
        _ if lacks_result && child(node, "f").is_some() => {
            Cell::unusable("the formula has no stored result: open the workbook in a spreadsheet program, and save it")
        }
        "inlineStr" => of_text(Text::read(child(node, "is")?), &style)?,
        _ if value.is_empty() => return None,
        "s" => match value.trim().parse().ok().and_then(|index: usize| shared.strings.get(index)) {
            Some(text) => of_text(text.clone(), &style)?,
            None => Cell::unusable("the workbook is damaged: the cell's text is missing"),
        },
        "str" => of_text(Text::plain(unescape(value)), &style)?,
        "b" => shown::text(Content::Boolean(matches!(value.trim(), "1" | "true")), format),
        "e" => Cell::new(Content::error(value)),
        "d" => shown::iso_date(value, format),
        _ => match as_typed(value) {
            Some(number) if number.is_zero() && hides_zeros => {
                let why = "the sheet hides zeros, so this one shows as blank: show zeros, or empty the cell";
                shown::number(number, format, shared.counts_from_1904).doubted(why)
            }
            Some(number) => shown::number(number, format, shared.counts_from_1904),
            None => Cell::unusable(&format!("`{}` cannot be held exactly: {}", text::clip(value), number::FITS)),
        },
    };
    let doubt = style.doubt.or(style.font.doubt_on(style.background));
    Some(cell.doubted_if(doubt))
}

fn of_text(text: Text, style: &Style) -> Option<Cell> {
    let doubt = text.doubt(style);
    Some(shown::text(Content::of_text(text.text)?, &style.format).doubted_if(doubt))
}

/// A spreadsheet takes and shows 15 digits. Any more in the file are noise from binary fractions.
pub fn as_typed(stored: &str) -> Option<Decimal> {
    let float = stored.trim().parse::<f64>().ok()?;
    let digits = if float.fract() == 0.0 { format!("{float:e}") } else { format!("{float:.14e}") };
    number::parse(&digits).ok().map(|number| number.normalize())
}
