//! From the text of a CSV cell to JSON of the fact's type. What is ambiguous is refused.

use clap::ValueEnum;
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::{json, number, text};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy)]
pub struct Notation {
    pub delimiter: u8,
    pub decimal: Option<DecimalMark>,
}

impl Notation {
    pub fn write(self, cell: &str, shape: &Shape, out: &mut String) -> Result<(), String> {
        match shape.inner() {
            Form::Scalar(Scalar::Boolean, _)
                if ["true", "false"].iter().any(|word| cell.eq_ignore_ascii_case(word)) =>
            {
                out.push_str(&cell.to_ascii_lowercase());
            }
            Form::Scalar(Scalar::Number | Scalar::Integer | Scalar::Days, _) if self.is_json_number(cell) => {
                out.push_str(cell)
            }
            Form::Scalar(Scalar::Number | Scalar::NumberOrString | Scalar::Integer | Scalar::Days, _) => {
                match number::parse(&self.plain(cell)?) {
                    Ok(value) => number::write(value, out),
                    Err(number::ParseError::DoesNotFit) => {
                        return Err(format!("{} does not fit: {}", text::clip(cell), number::FITS));
                    }
                    Err(number::ParseError::Malformed) => {
                        return Err(format!("`{}` is not a plain number such as 1000.50", text::clip(cell)));
                    }
                }
            }
            Form::Scalar(..) => json::write_string(cell, out),
            // Only a whole JSON value is let through, so a cell can never add keys to the facts.
            _ if json::parse(cell).is_ok() => out.push_str(cell),
            Form::Opaque => json::write_string(cell, out),
            _ => {
                return Err(format!(
                    "`{}` is not JSON: write a list as [1, 2], or give each field a column",
                    text::clip(cell)
                ));
            }
        }
        Ok(())
    }

    /// The usual case, in which there is nothing to convert.
    fn is_json_number(self, cell: &str) -> bool {
        let has_points = self.decimal.map_or(self.delimiter != b';', |mark| mark == DecimalMark::Point);
        number::is_json(cell) && (has_points || !cell.contains('.'))
    }

    /// The number with a decimal point and no grouping.
    fn plain(self, cell: &str) -> Result<String, String> {
        let (mark, group) = match self.decimal {
            Some(DecimalMark::Point) => ('.', ','),
            Some(DecimalMark::Comma) => (',', '.'),
            None => return self.guessed(cell),
        };
        let (whole, fraction) =
            cell.split_once(mark).map_or((cell, String::new()), |(whole, fraction)| (whole, format!(".{fraction}")));
        if whole.contains(group) && !is_grouped(whole, group) {
            return Err(format!("`{}` does not have `{mark}` as its decimal mark", text::clip(cell)));
        }
        Ok(whole.replace(group, "") + &fraction)
    }

    /// Files with semicolons come from places that write a decimal comma, and the others do not.
    fn guessed(self, cell: &str) -> Result<String, String> {
        let unusual = if self.delimiter == b';' { '.' } else { ',' };
        if is_grouped(cell, unusual) || cell.matches(['.', ',']).count() > 1 {
            return Err(format!(
                "`{}` may have a thousands separator: pass `--decimal point` or `--decimal comma`",
                text::clip(cell)
            ));
        }
        Ok(cell.replace(',', "."))
    }
}

/// Whether the text is digits in groups of three, as in `1,234`.
fn is_grouped(text: &str, separator: char) -> bool {
    let Some((first, rest)) = text.trim_start_matches(['-', '+']).split_once(separator) else { return false };
    let is_first = first.len() <= 3 && number::is_digits(first) && !first.starts_with('0');
    is_first && rest.split(separator).all(|group| group.len() == 3 && number::is_digits(group))
}
