//! Turns a posted form into a decision, or says all that is wrong with it.

use spine_core::digest::sha256;
use spine_core::json::{self, Json};
use spine_core::read;
use spine_core::table::Output;
use spine_report::record::padded;
use spine_runtime::workflow::Choice;
use spine_runtime::workflow::view::DecisionView;
use spine_runtime::{Decision, RawJson, from_json};

use super::fields::{Control, Field, tidy};
use crate::cases::Question;
use crate::http::LONGEST_PROSE;
use crate::inbox::session::field;
use crate::problem::{Problem, Result};

pub const REASON: &str = "reason";

/// What the person sent. It is empty until they have, and fills the form in again.
#[derive(Default)]
pub struct Answer(pub Vec<(String, String)>);

/// The button that was pressed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Accept,
    /// Shows what an override leads to.
    Preview,
    /// From that page, back to the form.
    Edit,
    Record,
}

pub struct Slip {
    /// The name and the label of the field that it is told beside.
    pub field: Option<(String, String)>,
    pub words: String,
}

impl Slip {
    pub fn at(name: &str, label: &str, words: impl Into<String>) -> Self {
        Self { field: Some((name.to_owned(), label.to_owned())), words: words.into() }
    }

    pub fn of_whole(words: impl Into<String>) -> Self {
        Self { field: None, words: words.into() }
    }
}

/// An output of the node that asks.
pub struct Asked<'a> {
    pub output: &'a Output,
    pub choice: Choice,
    pub field: Field,
    /// The name of its box, if it comes from a model.
    pub confirmation: Option<String>,
}

impl<'a> Asked<'a> {
    pub fn all(question: &'a Question) -> Result<Vec<Self>> {
        let outputs = question.table().outputs.iter().zip(question.ask.outputs());
        let asked = |(place, (output, choice)): (usize, (&'a Output, Choice))| {
            let not_json = |_| Problem::internal("an output is not JSON");
            let recommended = json::parse(&choice.recommended).map_err(not_json)?;
            let with_cents = padded(&question.policy.checked, question.ask.node(), &output.name, recommended.root());
            drop(recommended);
            let mut field = Field::of_output(place, output, json::parse(&with_cents).map_err(not_json)?.root());
            if let (Control::Select(options), Some(in_declared_order)) = (&mut field.control, &choice.values) {
                options.clone_from(in_declared_order);
            }
            Ok(Self { output, confirmation: choice.from_model.then(|| format!("confirm-{place}")), choice, field })
        };
        outputs.enumerate().map(asked).collect()
    }

    /// The new value as JSON. There is none if it is the recommended one, as `200.0` is for `200`.
    fn change(&self, answer: &Answer, slips: &mut Vec<Slip>) -> Option<String> {
        let before = slips.len();
        let typed = self.field.read(answer, slips);
        if slips.len() > before || !self.field.is_edited(answer) {
            return None;
        }
        let declared = self.output.field();
        match read::from_bytes(typed.as_bytes(), |json, faults| declared.read_output(json, faults)) {
            Ok(value) => Some(json::written(|out| declared.shape.write(&value, out)))
                .filter(|new| *new != self.choice.recommended),
            Err(why) => {
                let faults = why.faults().iter().map(|fault| fault.message.replace('`', ""));
                slips.extend(faults.map(|fault| self.field.slip(format!("This cannot be used: {fault}."))));
                None
            }
        }
    }
}

/// A form with no slip in it.
pub struct Filled {
    pub decision: Decision,
    /// For each output, its new value as JSON if it has one.
    pub changes: Vec<Option<String>>,
    /// Of every output and the reason. What is recorded must have the digest of what was shown.
    pub digest: String,
}

impl Answer {
    pub fn get(&self, name: &str) -> Option<&str> {
        field(&self.0, name)
    }

    pub fn node(&self) -> &str {
        self.get("node").unwrap_or_default()
    }

    pub fn action(&self) -> Option<Action> {
        match self.get("action")? {
            "accept" => Some(Action::Accept),
            "override" => Some(Action::Preview),
            "edit" => Some(Action::Edit),
            "record" => Some(Action::Record),
            _ => None,
        }
    }

    pub fn reason(&self) -> String {
        tidy(self.get(REASON).unwrap_or_default())
    }

    /// Whether this is what was recorded, sent again.
    pub fn repeats(&self, made: &DecisionView<'_>, name: &str) -> bool {
        let is_same = match self.action() {
            Some(Action::Accept) => !made.is_override && self.reason().is_empty(),
            Some(Action::Record) => {
                self.get("previewed") == Some(&digest(made.outputs, made.reason.as_deref().unwrap_or_default()))
            }
            _ => false,
        };
        is_same && made.decided_by == name.trim()
    }

    /// A button does only what it says: accepting never carries a change or a reason, and never drops one.
    pub fn filled(&self, outputs: &[Asked<'_>], name: &str) -> Result<Filled, Vec<Slip>> {
        let Some(action) = self.action() else {
            return Err(vec![Slip::of_whole("Choose whether to accept or to override.")]);
        };
        let mut decision = Decision::by(name).reason(&self.reason());
        let mut slips = Vec::new();
        let mut changes = Vec::new();
        let mut is_any_edited = false;
        for asked in outputs {
            let before = slips.len();
            let change = asked.change(self, &mut slips);
            let is_edited = change.is_some() || slips.len() > before;
            is_any_edited |= is_edited;
            if is_edited && !asked.choice.may_override {
                slips.push(Slip::of_whole(format!("The policy lets nobody change {}.", asked.output.name)));
            } else if change.is_some() && action == Action::Accept {
                slips.push(
                    asked.field.slip("You changed this, so it is an override. Review it as one, or change it back."),
                );
            }
            // Setting a model's figure confirms it, so one that is kept is not set.
            if let Some(new) = change.as_ref().and_then(|new| from_json::<RawJson>(new).ok()) {
                decision = decision.set(&asked.output.name, &new);
            } else if let Some(confirmation) = asked.confirmation.as_ref().filter(|_| !is_edited) {
                if self.get(confirmation).is_none() {
                    slips.push(Slip::at(
                        confirmation,
                        &asked.output.name,
                        "This comes from a model. Check it and tick its box.",
                    ));
                }
                decision = decision.confirm(&asked.output.name);
            }
            changes.push(change);
        }
        if action != Action::Accept && !is_any_edited {
            slips.push(Slip::of_whole("Nothing was changed, so this is not an override. Change a value, or accept."));
        }
        slips.extend(self.slip_in_reason(action));
        if !slips.is_empty() {
            return Err(slips);
        }
        let values = outputs.iter().zip(&changes);
        let values =
            values.map(|(asked, new)| (asked.output.name.as_str(), new.as_ref().unwrap_or(&asked.choice.recommended)));
        let values = json::written(|out| json::write_object(values, out, |json, out| out.push_str(json)));
        let digest = json::parse(&values).map(|values| digest(values.root(), &self.reason())).unwrap_or_default();
        Ok(Filled { decision, changes, digest })
    }

    fn slip_in_reason(&self, action: Action) -> Option<Slip> {
        let words = match (action, self.reason().chars().count()) {
            (Action::Accept, 0) => return None,
            (Action::Accept, _) => {
                "You gave a reason to override, and then chose to accept. Review the override, or clear the reason."
                    .to_owned()
            }
            _ if !self.reason().contains(char::is_alphanumeric) => "An override needs a reason.".to_owned(),
            (_, length) if length > LONGEST_PROSE => {
                format!("Give at most {LONGEST_PROSE} characters. This has {length}.")
            }
            _ => return None,
        };
        Some(Slip::at(REASON, "Your reason", words))
    }
}

fn digest(outputs: Json<'_>, reason: &str) -> String {
    sha256(format!("{} {reason}", outputs.canonical()))
}
