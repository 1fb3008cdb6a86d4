//! From the text of a CSV cell to JSON of the fact's type. What is ambiguous is refused.

use spine_core::shape::{Form, Scalar, Shape};
use spine_core::{json, number, text};
use spine_import::notation::{DecimalMark, is_grouped};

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
                match number::parse(&self.decimal.map_or_else(|| self.guessed(cell), |mark| mark.plain(cell))?) {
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
