//! From the text of a CSV cell to JSON of the fact's type. What is ambiguous is refused.

use crate::notation::{DecimalMark, is_grouped};
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::{json, number, text};

#[derive(Clone, Copy)]
pub struct Notation {
    /// What the user said.
    pub decimal: Option<DecimalMark>,
    pub likely: Marks,
}

/// The decimal marks that a file may be using.
#[derive(Clone, Copy)]
pub struct Marks {
    point: bool,
    comma: bool,
    /// Whether a number has shown its mark, or there are none with a comma.
    is_sure: bool,
}

impl Marks {
    /// Files with semicolons come from places that write a decimal comma, and the others mostly do not.
    pub fn of_delimiter(delimiter: u8) -> Self {
        Self { point: delimiter != b';', comma: delimiter == b';', is_sure: delimiter == b',' }
    }

    /// Adds the mark of a number that can be read in only one way.
    pub fn see(&mut self, cell: &str) {
        let shows =
            |mark| cell.contains(mark) && !is_grouped(cell, mark) && number::parse(&cell.replace(mark, ".")).is_ok();
        let (point, comma) = (shows('.'), shows(','));
        *self = Self { point: self.point | point, comma: self.comma | comma, is_sure: self.is_sure | point | comma };
    }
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
            Form::Scalar(scalar @ (Scalar::Number | Scalar::NumberOrString | Scalar::Integer | Scalar::Days), _) => {
                let guessed = || self.guessed(cell, matches!(scalar, Scalar::Integer));
                match number::parse(&self.decimal.map_or_else(guessed, |mark| mark.plain(cell))?) {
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
        let has_points =
            self.decimal.map_or(self.likely.is_sure && !self.likely.comma, |mark| mark == DecimalMark::Point);
        number::is_json(cell) && (has_points || !cell.contains('.'))
    }

    fn guessed(self, cell: &str, is_integer: bool) -> Result<String, String> {
        let Marks { point, comma, is_sure } = self.likely;
        let doubt = if ((comma || !is_sure) && is_grouped(cell, '.'))
            || ((point || is_integer && !is_sure) && is_grouped(cell, ','))
            || cell.matches(['.', ',']).count() > 1
        {
            "may have a thousands separator"
        } else if (!point && cell.contains('.')) || (!comma && cell.contains(',')) {
            // An earlier `1.500` may have been misread, and this is the only sign of it.
            "has another decimal mark than the first rows"
        } else {
            return Ok(cell.replace(',', "."));
        };
        Err(format!("`{}` {doubt}: pass `--decimal point` or `--decimal comma`", text::clip(cell)))
    }
}
