//! The values of an old, binary workbook as grids. Its formats are not read.

use std::io::Cursor;

use calamine::{Data, Reader, Xls, XlsError};

use super::drawing;
use super::grid::{Cell, Content, Grid};
use super::xlsx::as_typed;
use crate::Error;

pub fn read(bytes: &[u8]) -> Result<Vec<Grid>, Error> {
    let unreadable = |error: XlsError| {
        Error::in_file(format!("the workbook has a password, or is damaged ({error}): save it as .xlsx, without one"))
    };
    let mut workbook = Xls::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut grids = Vec::new();
    let mut cells = 0;
    for name in workbook.sheet_names() {
        let mut grid = Grid::named(&name);
        let range = workbook.worksheet_range(&name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            if let Some(cell) = cell(data) {
                grid.set(top + row as u32 + 1, left + column as u32, cell)?;
            }
        }
        for area in workbook.merge_cells_by_sheet_name(&name).map_err(unreadable)? {
            drawing::merge(&mut grid, (area.start.0 + 1, area.start.1), (area.end.0 + 1, area.end.1))?;
        }
        grid.count_toward(&mut cells)?;
        grids.push(grid);
    }
    Ok(grids)
}

fn cell(data: &Data) -> Option<Cell> {
    let content = match data {
        Data::Empty => return None,
        Data::String(text) => Content::of_text(text.as_str().into())?,
        Data::Bool(value) => Content::Boolean(*value),
        Data::Error(error) => Content::error(&error.to_string()),
        Data::Int(_) | Data::Float(_) => match as_typed(&data.to_string()) {
            Some(number) => Content::Number(number),
            None => return Some(Cell::unusable(spine_core::number::FITS)),
        },
        _ => return Some(Cell::unusable("the cell's date or time depends on its format: save the file as .xlsx")),
    };
    Some(Cell::new(content))
}
