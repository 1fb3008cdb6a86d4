//! How one column writes its numbers and dates.

use spine_core::Decimal;

use super::{DateOrder, DecimalMark, Numeral, Options};

#[derive(Clone, Copy, Debug, Default)]
pub struct Convention {
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    /// The first that the column shows.
    pub currency: Option<&'static str>,
    pub has_percentages: bool,
}

impl Convention {
    pub fn new(options: Options) -> Self {
        Self { decimal: options.decimal, date_order: options.date_order, ..Self::default() }
    }

    /// Takes in the currency or the percent sign of one of the column's numbers.
    pub fn see_unit(&mut self, numeral: &Numeral) {
        self.currency = self.currency.or(numeral.currency);
        self.has_percentages |= numeral.is_percentage;
    }

    pub fn number(&self, numeral: &Numeral) -> Result<Decimal, String> {
        if let Some((own, first)) = numeral.currency.zip(self.currency)
            && own != first
        {
            return Err(format!("the column mixes {first} and {own}: give the currency a column of its own"));
        }
        let number = numeral.value(self.decimal)?;
        if numeral.is_percentage { Ok(number) } else { self.without_percent_sign(number) }
    }

    /// Among percentages, 10 may be a tenth that has lost its sign.
    pub fn without_percent_sign(&self, number: Decimal) -> Result<Decimal, String> {
        if self.has_percentages && number.abs() > Decimal::ONE {
            let help = "write every value of the column with `%`, or none";
            return Err(format!("{number} stands among percentages: {help}"));
        }
        Ok(number)
    }
}
