//! Test cases in the format of the DMN TCK.

mod convert;
mod datum;

pub use convert::convert;
use datum::Datum;
use spine_core::text;

use super::model::Model;
use super::plan::{Hints, Plan};
use super::write::{self, Layout};
use super::xml::{self, Document, Element, Place};
use crate::Error;

pub struct Case {
    name: String,
    /// An object. An input that it leaves out is null.
    inputs: Datum,
    results: Vec<Expected>,
}

struct Expected {
    decision: usize,
    value: Datum,
    place: Place,
}

pub fn read(bytes: &[u8], model: &Model) -> Result<Vec<Case>, Error> {
    let text = xml::decode(bytes)?;
    let document = Document::parse(&text)?;
    let root = document.root();
    if root.tag() != "testCases" {
        return Err(root.error("these are not test cases in the TCK's format, whose root is <testCases>"));
    }
    root.required_child("testCase")?;
    (1..).zip(root.children("testCase")).map(|(number, element)| case(element, number, model)).collect()
}

fn case(element: Element<'_>, number: usize, model: &Model) -> Result<Case, Error> {
    if let Some(kind) = element.attribute("type").filter(|kind| *kind != "decision") {
        return Err(element.error(format!("it tests a `{kind}`, and only tests of decisions are read")));
    }
    let mut inputs = Vec::new();
    for input in element.children("inputNode") {
        let name = input.required_name()?;
        if model.declares_inputs && model.decisions.iter().any(|one| one.name == name && one.logic.is_some()) {
            return Err(input.error(format!("`{name}` is a decision, and a test can set only inputs")));
        }
        inputs.push((name, Datum::read(input)?));
    }
    element.required_child("resultNode")?;
    let results = element.children("resultNode").map(|result| {
        let name = result.required_name()?;
        let decision =
            model.decisions.iter().position(|one| one.label == name || one.name == name).ok_or_else(|| {
                let help = text::suggest(&name, model.decisions.iter().map(|one| one.label.as_str()));
                result.error(format!("the model has no decision `{name}`: {help}"))
            })?;
        let value = match (result.child("expected"), result.attribute("errorResult")) {
            (None, Some("true" | "1")) => Datum::Null,
            _ => Datum::read(result.required_child("expected")?)?,
        };
        Ok(Expected { decision, value, place: result.place() })
    });
    let id = element.attribute("id").map_or_else(|| number.to_string(), str::to_owned);
    let name = element.name().map_or_else(|| id.clone(), |name| format!("{id} {name}"));
    Ok(Case { name, inputs: Datum::Object(inputs), results: results.collect::<Result<_, Error>>()? })
}

pub fn hints(cases: &[Case], keeps_null: bool) -> Hints {
    let mut hints = Hints { keeps_null, ..Hints::default() };
    for case in cases {
        let nulls = case.results.iter().filter(|expected| expected.value == Datum::Null);
        hints.null_decisions.extend(nulls.map(|expected| expected.decision));
        if let Datum::Object(inputs) = &case.inputs {
            hints.examples.extend(inputs.iter().map(|(name, datum)| (name.clone(), datum.ty())));
        }
    }
    hints
}

/// Makes optional what a case needs and leaves null.
pub fn admit_nulls(cases: &[Case], model: &Model, plan: &mut Plan) {
    let layout = Layout::new(model, plan);
    let part = |case: &Case| layout.part(case.results.iter().filter_map(|expected| plan.answers[expected.decision]));
    let parts: Vec<_> = cases.iter().map(part).collect();
    for (case, part) in cases.iter().zip(&parts) {
        for fact in write::facts(part) {
            let fact = &mut plan.facts[fact];
            case.inputs.field(&fact.name).admit(&mut fact.ty);
        }
    }
}
