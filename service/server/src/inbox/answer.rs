//! Turns a posted form into a decision, or says what is wrong with it.

use spine_core::json;
use spine_core::text::is_control;
use spine_runtime::workflow::{AskPerson, Choice};
use spine_runtime::{Decision, RawJson, from_json};

use super::session::field;

/// What the person sent. It is empty until they have, and fills the form in again after a slip.
#[derive(Default)]
pub struct Answer(pub Vec<(String, String)>);

/// What an output's field holds until it is changed: a list's is JSON, and plain text has no quotes.
pub fn prefilled(output: &Choice) -> String {
    let text = from_json::<String>(&output.recommended).ok().filter(|_| output.is_text && output.values.is_none());
    // A field would lose a line break, and outer spaces are trimmed, so such text keeps its quotes.
    let survives = |text: &String| {
        !text.is_empty()
            && text.trim() == text
            && !text.contains(is_control)
            && output.as_json(text) == json::quoted(text)
    };
    match text.filter(survives) {
        Some(text) => text,
        None if output.recommended == "null" && output.values.is_none() => String::new(),
        None => output.recommended.clone(),
    }
}

impl Answer {
    pub fn node(&self) -> &str {
        field(&self.0, "node").unwrap_or_default()
    }

    pub fn is_override(&self) -> bool {
        field(&self.0, "action") == Some("override")
    }

    pub fn reason(&self) -> &str {
        field(&self.0, "reason").unwrap_or_default()
    }

    /// Fields are named by place, since an output may be called anything.
    pub fn typed(&self, place: usize) -> Option<&str> {
        field(&self.0, &format!("output-{place}"))
    }

    pub fn has_confirmed(&self, place: usize) -> bool {
        field(&self.0, &format!("confirm-{place}")).is_some()
    }

    /// A button does only what it says: accepting never carries a change, and never drops one.
    pub fn decision(&self, ask: &AskPerson, name: &str) -> Result<Decision, String> {
        if !self.is_override() && field(&self.0, "action") != Some("accept") {
            return Err("Choose whether to accept or to override.".to_owned());
        }
        let (outputs, mut changed, mut unconfirmed) = (ask.outputs(), None, None);
        let mut decision = Decision::by(name).reason(&self.reason().replace("\r\n", "\n"));
        for (place, output) in outputs.iter().enumerate() {
            if let Some(value) = self.new_value(ask, &outputs, place)? {
                decision = decision.set(&output.name, &value);
                changed = changed.or(Some(&output.name));
            } else if self.has_confirmed(place) {
                decision = decision.confirm(&output.name);
            } else if output.from_model {
                unconfirmed = unconfirmed.or(Some(&output.name));
            }
        }
        match (changed, unconfirmed) {
            (Some(name), _) if !self.is_override() => {
                Err(format!("You changed {name}, so this is an override. Record it as one, or change it back."))
            }
            (None, _) if self.is_override() => Err("Nothing was changed, so this is not an override.".to_owned()),
            (Some(_), _) if self.reason().trim().is_empty() => Err("An override needs a reason.".to_owned()),
            (_, Some(name)) => Err(format!("The value of {name} comes from a model. Check it and tick its box.")),
            _ => Ok(decision),
        }
    }

    /// `None` keeps the recommendation. It is not then set, since setting a model's figure confirms it.
    fn new_value(&self, ask: &AskPerson, outputs: &[Choice], place: usize) -> Result<Option<RawJson>, String> {
        let output = &outputs[place];
        let json = match self.typed(place).map(str::trim) {
            None => return Ok(None),
            Some("") if output.is_optional => "null".to_owned(),
            Some("") => return Err(format!("Give a value for {}.", output.name)),
            Some(chosen) if output.values.is_some() => chosen.to_owned(),
            Some(typed) => output.as_json(typed),
        };
        // With every figure confirmed, `check` can fault only this value.
        let figures = outputs.iter().filter(|output| output.from_model);
        let otherwise_valid = figures.fold(Decision::by("anyone"), |decision, figure| decision.confirm(&figure.name));
        let checked = from_json::<RawJson>(json).and_then(|value| {
            let trial = otherwise_valid.set(&output.name, &value);
            // Only a change needs a reason, and `200.0` is no change from `200`.
            let is_change = ask.check(&trial).is_err();
            ask.check(&trial.reason("to come")).map(|()| is_change.then_some(value))
        });
        let in_plain_words = |slip: String| slip.replacen(&format!("node `{}`: ", ask.node()), "", 1).replace('`', "");
        checked.map_err(|slip| in_plain_words(slip.to_string()))
    }
}
