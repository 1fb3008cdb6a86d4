//! From the text of a CSV cell to JSON of the fact's type. What is ambiguous is refused.

use spine_core::shape::{Form, Scalar, Shape};
use spine_core::temporal::Unit;
use spine_core::{date, json, number, text};

use super::clues::{Marks, narrowed, plain_fraction};
use crate::notation::{Convention, Day, DecimalMark, Numeral, is_grouped, times};

/// How the cells of one column are read.
#[derive(Clone, Copy)]
pub struct Notation {
    /// What the user said, or the column's first cells show.
    pub convention: Convention,
    pub likely: Marks,
}

impl Notation {
    pub fn write(&self, cell: &str, shape: &Shape, out: &mut String) -> Result<(), String> {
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
                self.write_number(cell, matches!(scalar, Scalar::Integer), out)?;
            }
            Form::Scalar(scalar, _) => json::write_string(self.respelt(cell, scalar)?.as_deref().unwrap_or(cell), out),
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
    fn is_json_number(&self, cell: &str) -> bool {
        let has_points = self.sure_mark() == Some(DecimalMark::Point);
        number::is_json(cell) && (has_points || !cell.contains('.')) && !self.convention.has_percentages
    }

    /// The mark that is a decimal one even before three digits.
    fn sure_mark(&self) -> Option<DecimalMark> {
        self.convention.decimal.or(match self.likely {
            Marks { point: true, comma: false, is_sure: true } => Some(DecimalMark::Point),
            Marks { point: false, comma: true, is_sure: true } => Some(DecimalMark::Comma),
            _ => None,
        })
    }

    fn write_number(&self, cell: &str, is_integer: bool, out: &mut String) -> Result<(), String> {
        if !self.convention.has_percentages {
            if number::is_digits(cell) && number::is_json(cell) {
                out.push_str(cell);
                return Ok(());
            }
            if let Some((whole, mark, fraction)) = plain_fraction(cell)
                && self.is_decimal_mark(mark, cell)
            {
                out.extend([whole, ".", fraction]);
                return Ok(());
            }
        }
        let refusal = |why: &str| format!("`{}` {why}", text::clip(cell));
        let numeral =
            Numeral::of_number(&narrowed(cell)).ok_or_else(|| refusal("is not a plain number such as 1000.50"))?;
        let mut convention = self.convention;
        // The rows before it may be in any unit, and have been decided.
        if (numeral.is_percentage && !convention.has_percentages)
            || (numeral.currency.is_some() && convention.currency.is_none())
        {
            return Err(refusal("has a unit that the first rows lack: write the whole column in one way"));
        }
        if convention.decimal.is_none() {
            let help = "pass `--decimal point` or `--decimal comma`";
            let mark = self.likely_mark(&numeral, is_integer);
            convention.decimal = mark.map_err(|doubt| refusal(&format!("{doubt}: {help}")))?;
        }
        number::write(convention.number(&numeral)?, out);
        Ok(())
    }

    fn is_decimal_mark(&self, mark: DecimalMark, cell: &str) -> bool {
        match self.sure_mark() {
            Some(sure) => sure == mark,
            None => self.likely.has(mark) && !is_grouped(cell, mark.sign()),
        }
    }

    /// The mark of a number in a column that has not settled on one. `None` if it needs none.
    fn likely_mark(&self, numeral: &Numeral, is_integer: bool) -> Result<Option<DecimalMark>, &'static str> {
        let Marks { point, comma, is_sure } = self.likely;
        match numeral.mark() {
            Some(mark) if self.likely.has(mark) => Ok(Some(mark)),
            // An earlier `1.500` may have been misread, and this is the only sign of it.
            Some(_) => Err("has another decimal mark than the first rows"),
            None if numeral.has(DecimalMark::Point) && is_sure && !comma => Ok(Some(DecimalMark::Point)),
            None if numeral.has(DecimalMark::Comma) && !point && (is_sure || !is_integer) => {
                Ok(Some(DecimalMark::Comma))
            }
            None if numeral.has(DecimalMark::Point) || numeral.has(DecimalMark::Comma) => {
                Err("may have a thousands separator")
            }
            None => Ok(None),
        }
    }

    /// A local date or time in ISO's spelling. `None` leaves the cell for the fact's own check.
    fn respelt(&self, cell: &str, scalar: &Scalar) -> Result<Option<String>, String> {
        let day = |text: &str| Day::parse(&narrowed(text)).map(|day| day.value(self.convention.date_order)).transpose();
        let bytes = cell.as_bytes();
        Ok(match scalar {
            Scalar::Date if !date::is_iso(bytes) => day(cell)?.map(|date| date.to_string()),
            Scalar::Temporal(Unit::Time) if !matches!(bytes, [_, _, b':', _, _, b':', _, _]) => {
                times::parse(&narrowed(cell)).map(|time| time.to_string())
            }
            Scalar::Temporal(Unit::DateTime) if bytes.get(10) != Some(&b'T') => match times::at_end(cell) {
                Some((before, time)) => day(before)?.map(|date| format!("{date}T{time}")),
                None => None,
            },
            _ => None,
        })
    }
}
