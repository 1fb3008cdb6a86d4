//! How one column writes its numbers and dates. Its clear cells settle the ambiguous ones.

use spine_core::value::Value;
use spine_project::notation::{self, DecimalMark, Numeral, Options};

use super::bounds::{Bounds, End, Range, Test};

#[derive(Default)]
pub struct Convention {
    pub values: notation::Convention,
    /// Whether a flag, or a number such as `0,5`, says what a comma between digits is.
    is_comma_settled: bool,
    /// Whether a number such as `1.125` is all that speaks for a decimal point.
    suggests_point: bool,
}

impl Convention {
    /// The first cell that settles a matter does so for all, and a cell that disagrees fails to read.
    pub fn of<'a>(cells: impl Iterator<Item = &'a Bounds>, is_input: bool, options: Options) -> Self {
        let mut values = notation::Convention::new(options);
        let mut suggests_point = false;
        for cell in cells {
            for end in cell.ends() {
                match end {
                    End::Numeral(numeral) => {
                        let is_evidence = !(is_input && could_be_a_list(cell));
                        values.decimal = values.decimal.or(numeral.mark().filter(|_| is_evidence));
                        values.see_unit(numeral);
                        suggests_point |= numeral.is_likely_a_fraction();
                    }
                    End::Day(day) => values.date_order = values.date_order.or(day.order()),
                    End::Percentage(_) => values.has_percentages = true,
                    End::Number(_) | End::Date(_) | End::Time(_) => {}
                }
            }
        }
        let is_comma_settled = options.decimal.is_some() || values.decimal == Some(DecimalMark::Comma);
        Self { values, is_comma_settled, suggests_point }
    }

    /// Takes in a number of a formula, which may be a factor in any unit.
    pub fn observe(&mut self, numeral: &Numeral) {
        self.values.decimal = self.values.decimal.or(numeral.mark());
        self.suggests_point |= numeral.is_likely_a_fraction();
    }

    /// Settles on a decimal point if that is likely and still open, and says whether it did.
    pub fn assume_point(&mut self) -> bool {
        let is_assumed = self.values.decimal.is_none() && self.suggests_point;
        if is_assumed {
            self.values.decimal = Some(DecimalMark::Point);
        }
        is_assumed
    }

    pub fn value(&self, end: &End) -> Result<Value, String> {
        match end {
            End::Date(date) => Ok((*date).into()),
            End::Time(time) => Ok((*time).into()),
            End::Percentage(number) => Ok((*number).into()),
            End::Day(day) => day.value(self.values.date_order).map(Value::from),
            End::Number(number) => self.values.without_percent_sign(*number).map(Value::from),
            End::Numeral(numeral) => self.values.number(numeral).map(Value::from),
        }
    }

    /// The cell as FEEL.
    pub fn condition(&self, cell: &Bounds) -> Result<String, String> {
        if could_be_a_list(cell) && !self.is_comma_settled {
            return Err("this may be one number or a list: put a space after each comma of a list, \
                or pass `--decimal point` or `--decimal comma`"
                .to_owned());
        }
        self.refuse_vacuous(&cell.tests)?;
        let tests = cell.tests.iter().map(|test| match test {
            Test::Compare("" | "=", end) => self.value(end).map(|value| spelt(&value)),
            Test::Compare(sign, end) => self.value(end).map(|value| format!("{sign} {}", spelt(&value))),
            Test::Range(range) => self.range(range),
        });
        let tests = tests.collect::<Result<Vec<_>, _>>()?.join(", ");
        Ok(if cell.is_negated { format!("not({tests})") } else { tests })
    }

    fn range(&self, range: &Range) -> Result<String, String> {
        let (low, high) = (self.value(&range.low)?, self.value(&range.high)?);
        let is_zero = |value: &Value| *value == Value::from(0);
        if is_percentage(&range.low) != is_percentage(&range.high) && !is_zero(&low) && !is_zero(&high) {
            return Err("only one end of the range is a percentage: write `%` after both".to_owned());
        }
        if low.ordinal() > high.ordinal() {
            let help = match range.low {
                End::Time(_) => "for one that passes midnight, write two tests, as in `>= 22:00, < 06:00`",
                _ => "put the lower end first",
            };
            return Err(format!("the range runs backwards, from {} to {}: {help}", spelt(&low), spelt(&high)));
        }
        let open = if range.includes_low == Some(false) { '(' } else { '[' };
        let close = if range.includes_high == Some(false) { ')' } else { ']' };
        Ok(format!("{open}{}..{}{close}", spelt(&low), spelt(&high)))
    }

    /// As alternatives, `>= 10, < 20` and `<> 1, 2` accept what their writer meant to keep out.
    fn refuse_vacuous(&self, tests: &[Test]) -> Result<(), String> {
        let bound = |start: char| {
            tests.iter().find_map(|test| match test {
                Test::Compare(sign, end) if sign.starts_with(start) => Some(self.value(end).ok()?.ordinal()),
                _ => None,
            })
        };
        if tests.len() > 1 && bound('!').is_some() {
            return Err("it is unclear how far `<>` reaches: write `not(1, 2)`".to_owned());
        }
        if bound('>').zip(bound('<')).is_some_and(|(low, high)| low < high) {
            return Err("as alternatives these accept everything: join the ends of a range with `and`".to_owned());
        }
        Ok(())
    }
}

/// As `1,2`, `not(1,2)` and `<> 1,2` could.
fn could_be_a_list(cell: &Bounds) -> bool {
    matches!(&cell.tests[..], [Test::Compare("" | "=" | "!=", End::Numeral(numeral))] if numeral.could_be_a_list())
}

fn is_percentage(end: &End) -> bool {
    matches!(end, End::Percentage(_)) || matches!(end, End::Numeral(numeral) if numeral.is_percentage)
}

/// With the zeros that were typed.
fn spelt(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::Temporal(time) => format!("time(\"{time}\")"),
        _ => value.to_string(),
    }
}
