//! The merged areas and the double lines of a sheet, by which DMN's notation marks out a table.

use std::collections::{HashMap, HashSet};

use super::grid::{Cell, Grid, MOST_CELLS, Place, address};
use crate::Error;

#[derive(Clone, Copy, Default)]
pub struct Sides {
    pub left: bool,
    pub right: bool,
    pub top: bool,
    pub bottom: bool,
}

/// A line between two cells may be the border of either, so each is kept with the one before it.
#[derive(Default)]
pub struct Drawing {
    double_line_after: HashSet<Place>,
    double_line_below: HashSet<Place>,
    /// The height and the width of each merged area, by its first cell.
    merged: HashMap<Place, (u32, u32)>,
}

impl Drawing {
    pub fn draw_double_lines(&mut self, (row, column): Place, sides: Sides) {
        if sides.left && column > 0 {
            self.double_line_after.insert((row, column - 1));
        }
        if sides.right {
            self.double_line_after.insert((row, column));
        }
        if sides.top && row > 0 {
            self.double_line_below.insert((row - 1, column));
        }
        if sides.bottom {
            self.double_line_below.insert((row, column));
        }
    }

    pub fn has_double_line_after(&self, place: Place) -> bool {
        self.double_line_after.contains(&place)
    }

    pub fn has_double_line_below(&self, place: Place) -> bool {
        self.double_line_below.contains(&place)
    }

    /// The height and the width of the cell that starts here.
    pub fn size(&self, place: Place) -> (u32, u32) {
        self.merged.get(&place).copied().unwrap_or((1, 1))
    }
}

/// Gives the value of a merged area to each of its places.
pub fn merge(grid: &mut Grid, (top, left): Place, (bottom, right): Place) -> Result<(), Error> {
    let area = format!("{}:{}", address(top, left), address(bottom, right));
    let (rows, columns) = (top..=bottom, left..=right);
    if rows.size_hint().0.saturating_mul(columns.size_hint().0) > MOST_CELLS {
        return Err(grid.fault(top, left, format!("the merged area {area} has more than {MOST_CELLS} cells")));
    }
    let Some(cell) = grid.cell((top, left)).cloned() else {
        // Some programs keep the values that a merge covers, although they no longer show.
        let covered = grid.rows.range(top..=bottom.max(top)).find_map(|(number, row)| {
            row.cells.range(left..=right.max(left)).next().map(|(column, _)| (*number, *column))
        });
        let message = format!("this value is hidden by the empty merged area {area}: unmerge it");
        return covered.map_or(Ok(()), |place| Err(grid.fault_at(place, message)));
    };
    if top <= bottom && left <= right {
        grid.drawing.merged.insert((top, left), (bottom - top + 1, right - left + 1));
    }
    let mut places = rows.flat_map(|row| columns.clone().map(move |column| (row, column))).skip(1);
    places.try_for_each(|(row, column)| grid.set(row, column, Cell { is_copy: true, ..cell.clone() }))
}
