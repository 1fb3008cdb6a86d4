//! From DMN XML to tables, schemas and a workflow.
//!
//! ```text
//! XML --read--> model --plan--> a flat graph of tables --write--> files, which have compiled
//! ```
//!
//! What cannot keep its meaning is refused by element. Nothing is left out without a note.

mod cases;
mod engine;
mod feel;
mod model;
mod names;
mod plan;
mod read;
mod types;
mod write;
mod xml;

use spine_core::text;

use crate::{Error, Imported};
use write::Layout;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Test cases in the TCK's format.
    pub tests: Option<&'a [u8]>,
    pub null_on_no_match: bool,
}

/// Which file is at fault, and how.
#[derive(Debug)]
pub enum Refusal {
    Model(Vec<Error>),
    Tests(Error),
}

pub fn import(bytes: &[u8], options: Options<'_>) -> Result<Imported, Refusal> {
    let model = read_model(bytes).map_err(Refusal::Model)?;
    let cases = options.tests.map(|tests| cases::read(tests, &model)).transpose().map_err(Refusal::Tests)?;
    let cases = cases.unwrap_or_default();
    let plan = planned(&model, &cases, options.null_on_no_match).map_err(Refusal::Model)?;
    let layout = Layout::new(&model, &plan);
    let mut imported = layout.compiled(options.null_on_no_match).map_err(Refusal::Model)?;
    imported.notes.splice(..0, notes(&model, &layout));
    cases::convert(&cases, &layout, &mut imported).map_err(Refusal::Tests)?;
    imported.notes.push(
        "Spine raises an error where DMN gives null for a missing or invalid fact, a null in arithmetic, \
         or a division by zero"
            .to_owned(),
    );
    Ok(imported)
}

fn read_model(bytes: &[u8]) -> Result<model::Model, Vec<Error>> {
    let text = xml::decode(bytes)?;
    read::model(xml::Document::parse(&text)?.root())
}

fn planned(model: &model::Model, cases: &[cases::Case], keeps_null: bool) -> Result<plan::Plan, Vec<Error>> {
    let mut hints = cases::hints(cases, keeps_null);
    // A new null can open a gap in the tables above.
    loop {
        let mut plan = plan::plan(model, &hints)?;
        if plan.nodes.is_empty() {
            let message = "no decision has a table or an expression that gives a value";
            return Err(model.decisions[0].place.error(message).into());
        }
        cases::admit_nulls(cases, model, &mut plan);
        let decisions = write::decisions_that_need_null(model, &plan)?;
        if decisions.is_empty() {
            return Ok(plan);
        }
        hints.null_decisions.extend(decisions);
    }
}

fn notes(model: &model::Model, layout: &Layout<'_>) -> Vec<String> {
    let mut notes = layout.plan.notes.clone();
    for word in &model.recased {
        notes.push(format!(
            "`{word}` is read as the literal `{}`, which FEEL writes in lower case",
            word.to_lowercase()
        ));
    }
    for (_, place) in &model.services {
        notes.push(format!("{place}: a decision service has no file of its own; its decisions are in the workflow"));
    }
    let read: Vec<_> = write::facts(&layout.whole()).map(|fact| &layout.plan.facts[fact]).collect();
    for input in model.inputs.iter().filter(|input| read.iter().all(|fact| fact.name != input.name)) {
        notes.push(format!("{}: no expression reads this name, so it is not a fact", input.place));
    }
    let inferred = read.iter().filter(|fact| fact.declared.is_any());
    let inferred: Vec<_> =
        inferred.map(|fact| format!("`{}` ({})", fact.name, fact.ty.readable().describe())).collect();
    if !inferred.is_empty() {
        notes.push(format!("the types of these facts are inferred from their uses: {}", text::list(inferred)));
    }
    notes
}
