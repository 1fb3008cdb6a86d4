//! Numbers, dates and times as people type them and spreadsheets save them.
//!
//! An imported sheet and a CSV file of facts both read their cells here, with the same options.
//! Invariant: text that could be two values gives neither until a [`Convention`] says which.

mod convention;
pub mod dates;
mod numbers;
pub mod times;

pub use convention::Convention;
pub use dates::{DateOrder, Day};
pub use numbers::{DecimalMark, Numeral, is_grouped};

/// The header is looked for in this many rows, since titles and notes may stand above it.
pub const ROWS_SEARCHED: usize = 50;

/// The plain form of a full-width letter, digit or sign. Any other character is left as it is.
pub fn narrow(wide: char) -> char {
    match wide {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(wide as u32 - 0xFEE0).unwrap_or(wide),
        _ => wide,
    }
}

/// What the user says of a file whose cells leave it open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(id = "notation"))]
pub struct Options {
    /// The decimal mark of numbers in CSV, or stored as text; the other mark then groups thousands
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_name = "MARK"))]
    pub decimal: Option<DecimalMark>,
    /// Whether the day or the month comes first in dates in CSV, or stored as text
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,
}
