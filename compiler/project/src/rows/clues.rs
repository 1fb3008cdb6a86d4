//! What the first rows of a CSV file show of how it writes numbers and dates.
//!
//! They are gathered once, from a fixed number of bytes, before any row is decided. So no row's
//! result depends on its batch or its thread.

use spine_core::{date, number};

use crate::notation::{Convention, DateOrder, Day, DecimalMark, Numeral, Options, is_grouped, narrow};

/// The decimal marks that a file may be using.
#[derive(Clone, Copy)]
pub struct Marks {
    pub point: bool,
    pub comma: bool,
    /// Whether a number has shown its mark, or there are none with a comma.
    pub is_sure: bool,
}

pub struct Clues {
    pub marks: Marks,
    columns: Vec<Column>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    units: Convention,
    decimal: Agreement<DecimalMark>,
    /// Whether a number such as `1,300.75` shows that the column groups thousands.
    is_grouped: bool,
    date_order: Agreement<DateOrder>,
}

/// What the clear cells of a column say of one matter.
#[derive(Clone, Copy, Default)]
enum Agreement<T> {
    #[default]
    Silent,
    All(T),
    Split,
}

impl<T: Copy + PartialEq> Agreement<T> {
    fn see(&mut self, seen: T) {
        *self = match *self {
            Self::Silent => Self::All(seen),
            Self::All(known) if known == seen => Self::All(known),
            _ => Self::Split,
        };
    }

    fn settled(self) -> Option<T> {
        if let Self::All(known) = self { Some(known) } else { None }
    }
}

impl Marks {
    pub fn has(self, mark: DecimalMark) -> bool {
        if mark == DecimalMark::Point { self.point } else { self.comma }
    }

    fn add(&mut self, mark: DecimalMark) {
        self.point |= mark == DecimalMark::Point;
        self.comma |= mark == DecimalMark::Comma;
        self.is_sure = true;
    }
}

impl Clues {
    /// Files with semicolons come from places that write a decimal comma, and the others mostly do not.
    pub fn new(delimiter: u8) -> Self {
        let marks = Marks { point: delimiter != b';', comma: delimiter == b';', is_sure: delimiter == b',' };
        Self { marks, columns: Vec::new() }
    }

    pub fn see(&mut self, row: &[String]) {
        if self.columns.len() < row.len() {
            self.columns.resize(row.len(), Column::default());
        }
        for (column, cell) in self.columns.iter_mut().zip(row) {
            if number::is_digits(cell) || date::is_iso(cell.as_bytes()) || !cell.contains(char::is_numeric) {
                continue;
            }
            if let Some((_, mark, _)) = plain_fraction(cell) {
                if !is_grouped(cell, mark.sign()) {
                    self.marks.add(mark);
                    column.decimal.see(mark);
                }
            } else if let Some(numeral) = Numeral::of_number(&narrowed(cell)) {
                column.units.see_unit(&numeral);
                let Some(mark) = numeral.mark() else { continue };
                column.decimal.see(mark);
                column.is_grouped |= numeral.has(mark.other());
                // `192.168.100.200` says nothing of the other columns.
                if numeral.has(mark) {
                    self.marks.add(mark);
                }
            } else if let Some(order) = Day::parse(&narrowed(cell)).and_then(|day| day.order()) {
                column.date_order.see(order);
            }
        }
    }

    pub fn convention(&self, column: usize, options: Options) -> Convention {
        let column = self.columns.get(column).copied().unwrap_or_default();
        Convention {
            decimal: options.decimal.or(column.decimal.settled().filter(|_| column.is_grouped)),
            date_order: options.date_order.or(column.date_order.settled()),
            ..column.units
        }
    }
}

/// A whole number as JSON writes it, one mark, and digits.
pub fn plain_fraction(cell: &str) -> Option<(&str, DecimalMark, &str)> {
    let at = cell.bytes().position(|byte| !byte.is_ascii_digit() && byte != b'-')?;
    let mark = match cell.as_bytes()[at] {
        b'.' => DecimalMark::Point,
        b',' => DecimalMark::Comma,
        _ => return None,
    };
    let (whole, fraction) = (&cell[..at], &cell[at + 1..]);
    (number::is_json(whole) && number::is_digits(fraction)).then_some((whole, mark, fraction))
}

pub fn narrowed(cell: &str) -> String {
    cell.chars().map(narrow).collect()
}
