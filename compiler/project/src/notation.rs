//! How people write tables as text: decimal marks and thousands separators.

use spine_core::{number, text};

/// The header is looked for in this many rows, since titles and notes may stand above it.
pub const ROWS_SEARCHED: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// The number with a decimal point and no grouping.
    pub fn plain(self, cell: &str) -> Result<String, String> {
        let (mark, group) = (self.sign(), if self == Self::Point { ',' } else { '.' });
        let (whole, fraction) =
            cell.split_once(mark).map_or((cell, String::new()), |(whole, fraction)| (whole, format!(".{fraction}")));
        if whole.contains(group) && !is_grouped(whole, group) {
            return Err(format!("`{}` does not have `{mark}` as its decimal mark", text::clip(cell)));
        }
        Ok(whole.replace(group, "") + &fraction)
    }
}

/// Whether the text is digits in groups of three, as in `1,234`.
pub fn is_grouped(text: &str, separator: char) -> bool {
    let Some((first, rest)) = text.trim_start_matches(['-', '+']).split_once(separator) else { return false };
    let is_first = first.len() <= 3 && number::is_digits(first) && !first.starts_with('0');
    is_first && rest.split(separator).all(|group| group.len() == 3 && number::is_digits(group))
}
