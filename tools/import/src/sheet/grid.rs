//! The filled cells of one sheet, whichever kind of file it came from.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use spine_core::{Date, Decimal, limits};

use super::drawing::Drawing;
use super::marks;
use crate::Error;

/// Filled cells in one sheet, counting each place that a merged cell covers.
pub const MOST_CELLS: usize = 2_000_000;
pub const STRUCK_OUT: &str = "the cell is struck out, so it may no longer apply: delete it, or remove the line";
const ERROR_VALUES: &[&str] =
    &["#N/A", "#DIV/0!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#VALUE!", "#SPILL!", "#NV", "#WERT!", "#BEZUG!"];

/// A row, from 1, and a column, from 0.
pub type Place = (u32, u32);

#[derive(Default)]
pub struct Grid {
    /// A CSV file has none.
    pub name: Option<String>,
    /// By their numbers, from 1. None is empty, unless the grid was rearranged.
    pub rows: BTreeMap<u32, Row>,
    /// Whether commas part the cells and stand in no number, as where the decimal mark is a point.
    pub favours_points: bool,
    pub drawing: Drawing,
    /// Where each place stood in the sheet, if this grid was rearranged from one.
    origins: BTreeMap<Place, Place>,
    cells: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Row {
    pub number: u32,
    /// By their columns, from 0.
    pub cells: BTreeMap<u32, Cell>,
    /// How many fields a CSV row has, empty ones included.
    pub fields: Option<u32>,
}

#[derive(Clone)]
pub struct Cell {
    pub content: Content,
    /// Whether it only repeats the first cell of a merged area.
    pub is_copy: bool,
    /// Why the cell may not mean what it holds. It is an error only where a rule needs the cell.
    pub doubt: Option<Rc<str>>,
    /// The currency or unit that its format shows.
    pub unit: Option<Rc<str>>,
    /// Whether it is a zero that shows as a dash, as in accounts.
    pub shows_a_dash: bool,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Text(Rc<str>),
    Number(Decimal),
    /// Formatted as a percentage: 100% is held as 1.
    Percentage(Decimal),
    Date(Date),
    Boolean(bool),
    /// Why the cell has no value to go by. It is an error only where a rule needs it.
    Unusable(Rc<str>),
}

impl Content {
    /// `None` if it is blank.
    pub fn of_text(text: Rc<str>) -> Option<Self> {
        match trim(&text) {
            "" => None,
            shown if ERROR_VALUES.contains(&shown) || shown.starts_with("####") => Some(Self::error(shown)),
            _ => Some(Self::Text(text)),
        }
    }

    pub fn error(shown: &str) -> Self {
        Self::Unusable(format!("the cell holds the error `{shown}`: correct it in the spreadsheet").into())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(trim(text)),
            _ => None,
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(trim(text)),
            Self::Number(number) | Self::Percentage(number) => write!(formatter, "{number}"),
            Self::Date(date) => write!(formatter, "{date}"),
            Self::Boolean(value) => write!(formatter, "{value}"),
            Self::Unusable(_) => formatter.write_str("#"),
        }
    }
}

impl Cell {
    pub fn new(content: Content) -> Self {
        Self { content, is_copy: false, doubt: None, unit: None, shows_a_dash: false }
    }

    pub fn unusable(why: &str) -> Self {
        Self::new(Content::Unusable(why.into()))
    }

    pub fn doubted(self, why: &str) -> Self {
        Self { doubt: Some(why.into()), ..self }
    }

    pub fn doubted_if(self, why: Option<&str>) -> Self {
        Self { doubt: why.map(Rc::from).or(self.doubt), ..self }
    }
}

impl Row {
    /// The cells that somebody typed in, which leaves out the copies of merged cells.
    pub fn typed(&self) -> impl Iterator<Item = (u32, &Content)> + Clone {
        self.cells.iter().filter(|(_, cell)| !cell.is_copy).map(|(column, cell)| (*column, &cell.content))
    }

    pub fn text(&self, column: u32) -> Option<&str> {
        self.cells.get(&column)?.content.text()
    }

    pub fn first_column(&self) -> u32 {
        self.cells.keys().next().copied().unwrap_or(0)
    }
}

impl Grid {
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::default() }
    }

    pub fn set(&mut self, row: u32, column: u32, cell: Cell) -> Result<(), Error> {
        self.cells += 1;
        self.bytes += if let Content::Text(text) = &cell.content { text.len() } else { 0 };
        if self.cells > MOST_CELLS || self.bytes > limits::BYTES {
            let limit = format!("{MOST_CELLS} cells or {} MiB of text", limits::BYTES >> 20);
            return Err(self.fault(row, column, format!("the sheet holds more than {limit}: split it")));
        }
        self.rows.entry(row).or_insert_with(|| Row { number: row, ..Row::default() }).cells.insert(column, cell);
        Ok(())
    }

    /// Adds its cells to those of the workbook's other sheets, since all are held at once.
    pub fn count_toward(&self, total: &mut usize) -> Result<(), Error> {
        *total += self.cells;
        if *total > MOST_CELLS {
            return Err(self.sheet_fault(format!("the sheets hold more than {MOST_CELLS} cells: split the workbook")));
        }
        Ok(())
    }

    /// An empty grid, for this one's cells in another order.
    pub fn rearranged(&self) -> Self {
        Self { name: self.name.clone(), favours_points: self.favours_points, ..Self::default() }
    }

    /// Fills a place of a rearranged grid. Errors in it will name `origin`.
    pub fn put(&mut self, (row, column): Place, cell: Option<Cell>, origin: Place) -> Result<(), Error> {
        self.origins.insert((row, column), origin);
        if self.origins.len() > MOST_CELLS {
            return Err(self.fault(row, column, format!("as rules, the table has more than {MOST_CELLS} cells")));
        }
        self.rows.entry(row).or_insert_with(|| Row { number: row, ..Row::default() });
        cell.map_or(Ok(()), |cell| self.set(row, column, cell))
    }

    pub fn copy(&mut self, place: Place, sheet: &Self, origin: Place) -> Result<(), Error> {
        self.put(place, sheet.cell(origin).cloned(), origin)
    }

    pub fn cell(&self, (row, column): Place) -> Option<&Cell> {
        self.rows.get(&row)?.cells.get(&column)
    }

    pub fn text(&self, place: Place) -> Option<&str> {
        self.cell(place)?.content.text()
    }

    /// The same, unless the cell only repeats a merged one.
    pub fn typed_text(&self, place: Place) -> Option<&str> {
        self.cell(place).filter(|cell| !cell.is_copy)?.content.text()
    }

    /// As [`Self::content`], by the cell's place.
    pub fn content_at(&self, (row, column): Place) -> Result<Option<&Content>, Error> {
        self.rows.get(&row).map_or(Ok(None), |row| self.content(row, column))
    }

    /// What a cell holds, for a rule to go by.
    pub fn content<'a>(&self, row: &'a Row, column: u32) -> Result<Option<&'a Content>, Error> {
        match row.cells.get(&column) {
            Some(Cell { content: Content::Unusable(why), .. }) => Err(self.fault(row.number, column, &**why)),
            Some(Cell { doubt: Some(why), .. }) => Err(self.fault(row.number, column, &**why)),
            Some(cell) if cell.content.text().is_some_and(marks::is_struck_out) => {
                Err(self.fault(row.number, column, STRUCK_OUT))
            }
            cell => Ok(cell.map(|cell| &cell.content)),
        }
    }

    /// The same for an input, where a dash would accept anything.
    pub fn condition<'a>(&self, row: &'a Row, column: u32) -> Result<Option<&'a Content>, Error> {
        if row.cells.get(&column).is_some_and(|cell| cell.shows_a_dash) {
            let message = "the cell shows a dash, but holds 0: clear its format for 0, or empty it for anything";
            return Err(self.fault(row.number, column, message));
        }
        self.content(row, column)
    }

    pub fn place(&self, within: impl fmt::Display) -> String {
        self.name.as_ref().map_or_else(|| within.to_string(), |name| format!("sheet `{name}`, {within}"))
    }

    pub fn cell_place(&self, row: u32, column: u32) -> String {
        self.place(format_args!("cell {}", self.address(row, column)))
    }

    /// The address in the sheet.
    pub fn address(&self, row: u32, column: u32) -> String {
        let (row, column) = self.origins.get(&(row, column)).copied().unwrap_or((row, column));
        address(row, column)
    }

    /// Where the sheet has this row. A rearranged one is known by its first cell.
    pub fn row_name(&self, row: u32) -> String {
        match self.origins.range((row, 0)..(row + 1, 0)).next() {
            Some((_, &(row, column))) => format!("cell {}", address(row, column)),
            None => format!("row {row}"),
        }
    }

    pub fn fault_at(&self, (row, column): Place, message: impl Into<String>) -> Error {
        self.fault(row, column, message)
    }

    pub fn fault(&self, row: u32, column: u32, message: impl Into<String>) -> Error {
        Error::new(self.cell_place(row, column), message)
    }

    pub fn sheet_fault(&self, message: impl Into<String>) -> Error {
        Error::new(self.name.as_ref().map(|name| format!("sheet `{name}`")).unwrap_or_default(), message)
    }
}

/// Without the spaces and invisible marks that pasted text brings along.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}'))
}

/// As in `B7`.
pub fn address(row: u32, column: u32) -> String {
    let (mut text, mut rest) = (row.to_string(), column + 1);
    while rest > 0 {
        text.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    text
}

/// The row and column of an address that a sheet can have.
pub fn parse_address(text: &str) -> Option<(u32, u32)> {
    let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_uppercase())?);
    let letters = Some(letters).filter(|letters| (1..=3).contains(&letters.len()))?;
    let column = letters.bytes().fold(0, |sum, letter| sum * 26 + u32::from(letter - b'A') + 1);
    Some((digits.parse().ok().filter(|row| (1..=1 << 20).contains(row))?, column - 1))
}
