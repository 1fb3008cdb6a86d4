//! The cells of an output as values and expressions.

use spine_core::text;
use spine_core::value::Value;
use spine_project::notation::Numeral;

use super::Column;
use crate::Error;
use crate::draft::{Literal, Then};
use crate::sheet::bounds::Bounds;
use crate::sheet::heading::Kind;
use crate::sheet::label::Labels;
use crate::sheet::notes::Notes;
use crate::sheet::reading::Reading;
use crate::sheet::words;

impl Column<'_> {
    /// What each row gives.
    pub fn results(&self, notes: &mut Notes) -> Result<Vec<Option<Then>>, Vec<Error>> {
        let labels = self.labels();
        self.each(notes, |entry, _| {
            let value = entry.bounds().and_then(Bounds::lone_value).filter(|_| self.kind != Kind::Text);
            Ok(Then::Literal(match (&entry.reading, value.map(|end| self.convention.value(end)).transpose()?) {
                (Reading::Feel(feel), _) => return Ok(Then::Computed((*feel).to_owned())),
                (Reading::Formula(formula), _) => return self.formula(entry, formula).map(Then::Computed),
                (Reading::Boolean(value), _) if self.kind == Kind::Boolean => Literal::Boolean(*value),
                (_, Some(Value::Number(number))) => Literal::Number(number),
                (_, Some(Value::Date(date))) => Literal::Text(date.to_string()),
                (_, Some(Value::Temporal(time))) => Literal::Text(time.to_string()),
                _ => self.text_result(entry.content.to_string(), &labels).map(Literal::Text)?,
            }))
        })
    }

    fn text_result(&self, text: String, labels: &Labels<'_>) -> Result<String, String> {
        if let Some(quoted) = words::unquoted(&text) {
            return Ok(quoted);
        }
        if self.heading.is_text() {
            return Ok(text);
        }
        if text.starts_with('=') || matches!(&*text, "\"" | "〃") {
            let help = "write the value itself, `FEEL: ` and an expression, or the text in double quotes";
            return Err(format!("`{}` refers to other cells: {help}", text::clip(&text)));
        }
        if Numeral::is_in_accounts_style(&text) {
            let help = format!("write it as -1200 or 5 or, {}", self.as_text_help());
            return Err(format!("`{}` may be an amount: {help}", text::clip(&text)));
        }
        labels.check_result(&text).map(|()| text)
    }
}
