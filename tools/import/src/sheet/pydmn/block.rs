//! Tables in DMN's notation, anywhere in a sheet: a title, and below it rules as rows, as columns or
//! as a cross table. Each is rearranged to have a row for each rule.

use std::collections::HashSet;
use std::ops::Range;

use spine_core::table::HitPolicy;
use spine_core::{limits, text};

use crate::Error;
use crate::sheet::grid::{Content, Grid, Place, Row};
use crate::sheet::policy;

/// The rows of a rearranged table. Its first column labels the rules.
pub const HEADER: u32 = 1;
pub const ALLOWED_VALUES: u32 = 2;
const FIRST_RULE: u32 = 3;
/// Room for every input and output that a table may have, and for remarks.
const MOST_FIELDS: usize = 4 * limits::COLUMNS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Orientation {
    Rows,
    Columns,
    Cross,
}

/// The cells below a title.
#[derive(Clone, Copy)]
pub struct Area<'a> {
    pub sheet: &'a Grid,
    pub title: &'a str,
    /// The place right below the title.
    pub corner: Place,
    pub height: u32,
    pub width: u32,
}

pub struct Block {
    pub policy: HitPolicy,
    pub grid: Grid,
    pub inputs: Range<u32>,
    /// Any later column holds remarks.
    pub outputs: Range<u32>,
}

impl<'a> Area<'a> {
    /// As wide as its header, and as far down as the first empty row.
    pub fn below(sheet: &'a Grid, (row, left): Place) -> Option<Self> {
        let (title, top) = (sheet.typed_text((row, left))?, row + 1);
        let width = (left..).take(MOST_FIELDS).take_while(|&column| sheet.cell((top, column)).is_some()).count() as u32;
        let is_filled = |row: &Row| row.cells.range(left..left + width).next().is_some();
        let height = (top..).take_while(|row| sheet.rows.get(row).is_some_and(is_filled)).count() as u32;
        (width > 0).then_some(Self { sheet, title, corner: (top, left), height, width })
    }

    /// As tall as its first column, which ends in a hit policy, and as far along as the first empty one.
    fn beside(sheet: &'a Grid, (row, left): Place) -> Option<Self> {
        let (title, top) = (sheet.typed_text((row, left))?, row + 1);
        let height = (top..).take(MOST_FIELDS).take_while(|&row| sheet.cell((row, left)).is_some()).count() as u32;
        (row..row + height).find(|&row| sheet.drawing.has_double_line_below((row, left)))?;
        policy::of_letter(sheet.typed_text((row + height, left))?)?;
        let is_filled = |&column: &u32| (top..top + height).any(|row| sheet.cell((row, column)).is_some());
        let width = (left..).take_while(is_filled).count() as u32;
        Some(Self { sheet, title, corner: (top, left), height, width })
    }

    /// Counted from its corner.
    pub fn place(&self, down: u32, along: u32) -> Place {
        (self.corner.0 + down, self.corner.1 + along)
    }

    pub fn fault(&self, message: impl Into<String>) -> Error {
        self.sheet.fault(self.corner.0 - 1, self.corner.1, message)
    }

    pub fn heading(&self, along: u32) -> Result<String, Error> {
        Ok(self.sheet.content_at(self.place(0, along))?.map(ToString::to_string).unwrap_or_default())
    }

    /// The columns that follow a double line in its header, and then its width.
    pub fn divides(&self) -> impl Iterator<Item = u32> {
        let is_divided = |&along: &u32| self.sheet.drawing.has_double_line_after(self.place(0, along - 1));
        (1..self.width).filter(is_divided).chain([self.width])
    }

    fn policy_at(&self, down: u32) -> Option<HitPolicy> {
        policy::of_letter(self.sheet.typed_text(self.place(down, 0))?)
    }
}

/// Each area that `at` finds below a text that no earlier area holds.
pub fn areas<'a, T>(sheet: &'a Grid, at: impl Fn(Place) -> Option<(Area<'a>, T)>) -> Vec<(Area<'a>, T)> {
    let (mut found, mut taken) = (Vec::new(), HashSet::new());
    for place in sheet.rows.values().flat_map(|row| row.typed().map(|(column, _)| (row.number, column))) {
        let Some((area, more)) = Some(place).filter(|place| !taken.contains(place)).and_then(&at) else { continue };
        let (top, left) = area.corner;
        for (&number, row) in sheet.rows.range(top - 1..top + area.height) {
            taken.extend(row.cells.range(left..left + area.width).map(|(&column, _)| (number, column)));
        }
        found.push((area, more));
    }
    found
}

pub fn find(sheet: &Grid) -> Vec<(Area<'_>, Orientation)> {
    areas(sheet, |(row, left)| {
        let (drawing, corner) = (&sheet.drawing, (row + 1, left));
        if policy::of_letter(sheet.typed_text(corner)?).is_some() {
            let mut header = (left..).take(MOST_FIELDS).take_while(|&column| sheet.cell((row + 1, column)).is_some());
            header.find(|&column| drawing.has_double_line_after((row + 1, column)))?;
            return Some((Area::below(sheet, (row, left))?, Orientation::Rows));
        }
        let (height, width) = drawing.size(corner);
        if height > 1 && width > 1 {
            let (across, down) = ((row + 1, left + width), (row + 1 + height, left));
            sheet.typed_text(across).and(sheet.typed_text(down))?;
            let (height, width) = (height + drawing.size(down).0, width + drawing.size(across).1);
            return Some((
                Area { sheet, title: sheet.typed_text((row, left))?, corner, height, width },
                Orientation::Cross,
            ));
        }
        if sheet.cell((row - 1, left)).is_some() {
            return None;
        }
        Some((Area::beside(sheet, (row, left))?, Orientation::Columns))
    })
}

impl Block {
    pub fn read(area: &Area<'_>, orientation: Orientation) -> Result<Self, Error> {
        let block = match orientation {
            Orientation::Cross => Self::of_cross(area)?,
            _ => Self::of_lines(area, orientation == Orientation::Rows)?,
        };
        if block.rules().is_empty() {
            return Err(area.fault(format!("the table `{}` has no rules", text::clip(area.title))));
        }
        Ok(block)
    }

    pub fn rules(&self) -> Vec<&Row> {
        self.grid.rows.range(FIRST_RULE..).map(|(_, row)| row).collect()
    }

    pub fn heading(&self, column: u32) -> Result<String, Error> {
        Ok(self.grid.content_at((HEADER, column))?.map(ToString::to_string).unwrap_or_default())
    }

    /// A line is the header or a rule, and a field is a label, an input, an output or a remark.
    fn of_lines(area: &Area<'_>, are_rows: bool) -> Result<Self, Error> {
        let (sheet, drawing) = (area.sheet, &area.sheet.drawing);
        let (lines, fields) = if are_rows { (area.height, area.width) } else { (area.width, area.height) };
        // Where rules are columns, their labels come last.
        let place = |line: u32, field: u32| {
            if are_rows { area.place(line, field) } else { area.place((field + fields - 1) % fields, line) }
        };
        let ends_a_part = |&field: &u32| match are_rows {
            true => drawing.has_double_line_after(place(0, field)),
            false => drawing.has_double_line_below((area.corner.0 + field - 1, area.corner.1)),
        };
        let mut divides = (0..fields - 1).filter(ends_a_part).map(|field| field + 1);
        let first_output =
            divides.next().ok_or_else(|| area.fault("the table has no output: draw a double line before it"))?;
        let outputs = first_output..divides.next().unwrap_or(fields);

        let is_ruled_off = |line: u32| match are_rows {
            true => drawing.has_double_line_below(place(line, 0)),
            false => drawing.has_double_line_after(place(line, 0)),
        };
        let is_corner_merged = sheet.cell(place(1, 0)).is_some_and(|label| label.is_copy);
        let has_allowed_values = is_corner_merged || !is_ruled_off(0);
        if has_allowed_values && !is_corner_merged && !is_ruled_off(1) {
            let message = "this may be the first rule, or list the allowed values: draw a double line before the rules";
            return Err(sheet.fault_at(place(1, 0), message));
        }
        let mut grid = sheet.rearranged();
        for line in 0..lines {
            let row = if line == 0 || has_allowed_values { HEADER + line } else { ALLOWED_VALUES + line };
            for field in 0..fields {
                let origin = place(line, field);
                // A heading may be merged over the place of its allowed values.
                let cell = sheet
                    .cell(origin)
                    .filter(|cell| row != ALLOWED_VALUES || !cell.is_copy || drawing.size(place(0, field)) == (1, 1));
                grid.put((row, field), cell.cloned(), origin)?;
            }
        }
        let policy = area.policy_at(if are_rows { 0 } else { area.height - 1 }).unwrap_or(HitPolicy::Unique);
        Ok(Self { policy, grid, inputs: 1..first_output, outputs })
    }

    fn of_cross(area: &Area<'_>) -> Result<Self, Error> {
        let sheet = area.sheet;
        let (height, width) = sheet.drawing.size(area.corner);
        let mut grid = sheet.rearranged();
        grid.put((HEADER, 0), None, area.corner)?;
        let mut column = 1;
        for (place, levels) in [(area.place(0, width), height - 1), (area.place(height, 0), width - 1)] {
            let names: Vec<&str> = sheet.text(place).unwrap_or_default().split(',').collect();
            if names.len() != levels as usize {
                let (named, levels) = (text::counted(names.len(), "input"), text::counted(levels as usize, "level"));
                return Err(sheet.fault_at(place, format!("this names {named} for {levels} of headings: name each")));
            }
            for name in names {
                let mut cell = sheet.cell(place).cloned();
                cell.iter_mut().for_each(|cell| cell.content = Content::Text(name.into()));
                grid.put((HEADER, column), cell, place)?;
                column += 1;
            }
        }
        grid.copy((HEADER, column), sheet, area.corner)?;
        let values = (height..area.height).flat_map(|down| (width..area.width).map(move |along| (down, along)));
        for (row, (down, along)) in (FIRST_RULE..).zip(values) {
            let across = (1..height).map(|level| area.place(level, along));
            let headings = across.chain((1..width).map(|level| area.place(down, level)));
            grid.put((row, 0), None, area.place(down, along))?;
            for (column, origin) in (1..).zip(headings) {
                if sheet.cell(origin).is_none() {
                    return Err(sheet.fault_at(origin, "this heading is empty: fill it in, or write `-` for anything"));
                }
                grid.copy((row, column), sheet, origin)?;
            }
            grid.copy((row, column), sheet, area.place(down, along))?;
        }
        Ok(Self { policy: HitPolicy::Unique, grid, inputs: 1..column, outputs: column..column + 1 })
    }
}
