//! Test cases in the format of the DMN TCK.

mod convert;
mod datum;

pub use convert::convert;
use datum::Datum;
use spine_core::text;

use super::model::{Invocable, Member, Model, Module};
use super::plan::{Hints, Plan, Question};
use super::types::Type;
use super::write::{self, Layout};
use super::xml::{self, Document, Element, Place, collapse};
use crate::Error;

pub struct Case {
    name: String,
    /// An object of facts. An input that it leaves out is null.
    inputs: Datum,
    results: Vec<Expected>,
}

struct Expected {
    question: Question,
    value: Datum,
    place: Place,
}

pub fn read(bytes: &[u8], model: &Model) -> Result<Vec<Case>, Error> {
    let text = xml::decode(bytes)?;
    let document = Document::parse(&text, None)?;
    let root = document.root();
    if root.tag() != "testCases" {
        return Err(root.error("these are not test cases in the TCK's format, whose root is <testCases>"));
    }
    root.required_child("testCase")?;
    (1..).zip(root.children("testCase")).map(|(number, element)| case(element, number, model)).collect()
}

fn case(element: Element<'_>, number: usize, model: &Model) -> Result<Case, Error> {
    let invoked = invoked(element, model)?;
    let mut inputs = Vec::new();
    for input in element.children("inputNode") {
        let (name, value) = (input.required_name()?, Datum::read(input)?);
        let parameters = invoked.and_then(|invoked| model.parameters(invoked).ok()).unwrap_or_default();
        match invoked.filter(|_| parameters.iter().any(|parameter| parameter.0 == name)) {
            Some(invoked) => inputs.push((model.argument_name(invoked, &name), value)),
            None => set_input(input, &name, value, model, &mut inputs)?,
        }
    }
    element.required_child("resultNode")?;
    let results = element.children("resultNode").map(|result| {
        let value = match (result.child("expected"), result.attribute("errorResult")) {
            (None, Some("true" | "1")) => Datum::Null,
            _ => Datum::read(result.required_child("expected")?)?,
        };
        Ok(Expected { question: question(result, invoked, model)?, value, place: result.place() })
    });
    let id = element.attribute("id").map_or_else(|| number.to_string(), str::to_owned);
    let name = element.name().map_or_else(|| id.clone(), |name| format!("{id} {name}"));
    Ok(Case { name, inputs: Datum::Object(inputs), results: results.collect::<Result<_, Error>>()? })
}

/// The file that an element's `namespace` names, or else the model's own.
fn module_of<'m>(element: Element<'_>, model: &'m Model) -> (usize, &'m Module) {
    let named = model.modules.iter().rposition(|module| element.attribute("namespace") == Some(&module.namespace));
    let place = named.unwrap_or(model.own_module());
    (place, &model.modules[place])
}

/// The knowledge model or decision service that a case calls.
fn invoked(case: Element<'_>, model: &Model) -> Result<Option<Invocable>, Error> {
    let kind = case.attribute("type").unwrap_or("decision");
    if kind == "decision" {
        return Ok(None);
    }
    let name = case.attribute("invocableName").map(collapse).or_else(|| case.child("resultNode")?.name());
    let name = name.ok_or_else(|| case.error(format!("it tests a `{kind}`, and has no `invocableName`")))?;
    if let Some(Member::Invocable(invocable)) = module_of(case, model).1.members.get(&name) {
        return Ok(Some(*invocable));
    }
    let found = model.invocables().filter(|invocable| model.name_of(*invocable) == name).last();
    found.map(Some).ok_or_else(|| {
        let known: Vec<&str> = model.invocables().map(|invocable| model.name_of(invocable)).collect();
        let help = text::suggest(&name, known);
        case.error(format!("the model has no knowledge model or decision service `{name}`: {help}"))
    })
}

/// An input of another file is named by its `namespace`, or is a component of the import's name.
fn set_input(
    at: Element<'_>,
    name: &str,
    value: Datum,
    model: &Model,
    facts: &mut Vec<(String, Datum)>,
) -> Result<(), Error> {
    let (members, prefix) = (&module_of(at, model).1.members, format!("{name}."));
    let is_import = members.range(prefix.clone()..).next().is_some_and(|(member, _)| member.starts_with(&prefix));
    let fact = match (members.get(name), &value) {
        (Some(Member::Input(input)), _) => &model.inputs[*input].name,
        (Some(Member::Decision(decision)), _) if model.decisions[*decision].logic.is_none() => {
            &model.decisions[*decision].name
        }
        (Some(Member::Decision(_)), _) if model.declares_inputs => {
            return Err(at.error(format!("`{name}` is a decision, and a test can set only inputs")));
        }
        (None, Datum::Object(parts)) if is_import => {
            let mut set = |(part, value): &(String, Datum)| {
                set_input(at, &format!("{prefix}{part}"), value.clone(), model, facts)
            };
            return parts.iter().try_for_each(&mut set);
        }
        _ => name,
    };
    if facts.iter().any(|(other, given)| other == fact && *given != value) {
        return Err(at.error(format!("`{fact}` is given two values, and is one fact however it is imported")));
    }
    facts.push((fact.to_owned(), value));
    Ok(())
}

fn question(result: Element<'_>, invoked: Option<Invocable>, model: &Model) -> Result<Question, Error> {
    let name = result.required_name()?;
    let is_named =
        |decision: &usize| model.decisions[*decision].label == name || model.decisions[*decision].variable == name;
    match invoked {
        Some(invoked @ Invocable::Service(service)) if model.name_of(invoked) != name => {
            let outputs = &model.services[service].outputs;
            let output = outputs.iter().copied().find(is_named);
            let output = output.ok_or_else(|| result.error(format!("`{name}` is not an output of the service")))?;
            return Ok(Question::Call(invoked, (outputs.len() > 1).then(|| model.decisions[output].variable.clone())));
        }
        Some(invoked) => return Ok(Question::Call(invoked, None)),
        None => {}
    }
    let (place, module) = module_of(result, model);
    let mut beside = (0..model.decisions.len()).filter(|decision| model.decisions[*decision].module == place);
    match (beside.find(is_named), module.members.get(&name)) {
        (Some(decision), _) | (None, Some(&Member::Decision(decision))) => Ok(Question::Decision(decision)),
        (None, Some(&Member::Invocable(invocable))) => Ok(Question::Call(invocable, None)),
        _ => {
            let help = text::suggest(&name, model.decisions.iter().map(|one| one.label.as_str()));
            Err(result.error(format!("the model has no decision `{name}`: {help}")))
        }
    }
}

pub fn hints(cases: &[Case], keeps_null: bool) -> Hints {
    let mut hints = Hints { keeps_null, ..Hints::default() };
    for case in cases {
        for expected in &case.results {
            hints.questions.insert(expected.question.clone());
            if let (Question::Decision(decision), Datum::Null) = (&expected.question, &expected.value) {
                hints.null_decisions.insert(*decision);
            }
        }
        if let Datum::Object(inputs) = &case.inputs {
            hints.examples.extend(inputs.iter().map(|(name, datum)| (name.clone(), datum.ty())));
        }
    }
    hints
}

/// Makes optional what a case needs and leaves null, and gives the facts that this changed.
pub fn admit_nulls(cases: &[Case], model: &Model, plan: &mut Plan) -> Vec<(String, Type)> {
    let (layout, before) = (Layout::new(model, plan), plan.facts.clone());
    let answer = |expected: &Expected| plan.answers.get(&expected.question).copied();
    let parts: Vec<_> = cases.iter().map(|case| layout.part(case.results.iter().filter_map(answer))).collect();
    for (case, part) in cases.iter().zip(&parts) {
        for fact in write::facts(part) {
            let fact = &mut plan.facts[fact];
            case.inputs.field(&fact.name).admit(&mut fact.ty);
        }
    }
    let changed = plan.facts.iter().zip(before).filter(|(fact, before)| fact.ty != before.ty);
    changed.map(|(fact, _)| (fact.name.clone(), fact.ty.clone())).collect()
}
