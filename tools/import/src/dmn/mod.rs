//! From DMN XML to tables, schemas and a workflow.
//!
//! ```text
//! XML files --read--> model --plan--> a flat graph of tables --write--> files, which have compiled
//! ```
//!
//! What cannot keep its meaning is refused by element. Nothing is left out without a note.

mod cases;
mod engine;
mod feel;
mod files;
mod model;
mod names;
mod plan;
mod read;
mod types;
mod upgrade;
mod write;
mod xml;

use std::path::Path;

use spine_core::text;

use crate::{Error, Imported};
pub(crate) use feel::words::RESERVED;
use model::Model;
use plan::{Hints, Plan};
use write::{Faults, Layout};

/// After this many tries at a library, each function that is left in it is inlined.
const MOST_TRIES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Test cases in the TCK's format.
    pub tests: Option<&'a [u8]>,
    pub null_on_no_match: bool,
    /// Where the model was read from. Without it, the model can import no other.
    pub path: Option<&'a Path>,
    /// The folder that imported models must be in. It defaults to the model's own.
    pub root: Option<&'a Path>,
}

/// Which file is at fault, and how.
#[derive(Debug)]
pub enum Refusal {
    Model(Vec<Error>),
    Tests(Error),
}

pub fn import(bytes: &[u8], options: Options<'_>) -> Result<Imported, Refusal> {
    let model = read_model(bytes, options).map_err(Refusal::Model)?;
    let cases = options.tests.map(|tests| cases::read(tests, &model)).transpose().map_err(Refusal::Tests)?;
    let cases = cases.unwrap_or_default();
    let hints = cases::hints(&cases, options.null_on_no_match);
    let (plan, mut imported) = compiled(&model, &cases, hints).map_err(Refusal::Model)?;
    let layout = Layout::new(&model, &plan);
    imported.notes.splice(..0, notes(&model, &layout));
    cases::convert(&cases, &layout, &mut imported).map_err(Refusal::Tests)?;
    imported.notes.push(
        "Spine raises an error where DMN gives null for a missing or invalid fact, a null in arithmetic, \
         or a division by zero"
            .to_owned(),
    );
    Ok(imported)
}

fn read_model(bytes: &[u8], options: Options<'_>) -> Result<Model, Vec<Error>> {
    read::model(&files::load(bytes, options.path, options.root)?)
}

/// A library is stricter about null than a table, so a function that it cannot hold is inlined.
fn compiled(model: &Model, cases: &[cases::Case], mut hints: Hints) -> Result<(Plan, Imported), Vec<Error>> {
    let mut tries = 0;
    loop {
        let written = planned(model, cases, &mut hints).and_then(|plan| {
            let imported = Layout::new(model, &plan).compiled(hints.keeps_null)?;
            Ok((plan, imported))
        });
        let Faults { errors, functions } = match written {
            Ok(written) => return Ok(written),
            Err(faults) => faults,
        };
        let Some(why) = functions.values().next().cloned() else { return Err(errors) };
        hints.inlined.extend(functions);
        tries += 1;
        if tries == MOST_TRIES {
            model.invocables().for_each(|invocable| _ = hints.inlined.entry(invocable).or_insert_with(|| why.clone()));
        }
    }
}

fn planned(model: &Model, cases: &[cases::Case], hints: &mut Hints) -> Result<Plan, Faults> {
    let mut knows_nulls = false;
    // A new null can open a gap in the tables above.
    loop {
        let mut plan = plan::plan(model, hints)?;
        if plan.nodes.is_empty() && plan.functions.is_empty() && model.types.is_empty() {
            let message = "no decision has a table or an expression that gives a value";
            let causes = plan.notes.into_iter().map(Error::in_file);
            return Err(causes.chain([model.place.error(message)]).collect::<Vec<_>>().into());
        }
        let with_nulls = cases::admit_nulls(cases, model, &mut plan);
        if !knows_nulls && !with_nulls.is_empty() {
            knows_nulls = true;
            hints.examples.extend(with_nulls);
            continue;
        }
        plan.make_unread_fields_optional();
        let known = hints.null_decisions.len();
        hints.null_decisions.extend(write::decisions_that_need_null(model, &plan)?);
        if hints.null_decisions.len() == known {
            return Ok(plan);
        }
    }
}

fn notes(model: &Model, layout: &Layout<'_>) -> Vec<String> {
    let mut notes = [&model.notes[..], &layout.plan.notes].concat();
    for word in &model.recased {
        notes.push(format!(
            "`{word}` is read as the literal `{}`, which FEEL writes in lower case",
            word.to_lowercase()
        ));
    }
    for service in model.services.iter().filter(|service| service.module == model.own_module()) {
        let place = &service.place;
        notes.push(format!("{place}: a decision service has no workflow of its own; its decisions are in the model's"));
    }
    let read: Vec<_> = write::facts(&layout.whole()).map(|fact| &layout.plan.facts[fact]).collect();
    for input in &model.inputs {
        let is_read = read.iter().any(|fact| fact.name == input.name);
        if !is_read && input.module == model.own_module() {
            notes.push(format!("{}: no expression reads this name, so it is not a fact", input.place));
        } else if is_read && input.name != input.variable {
            notes.push(format!("{}: another file has this name too, so the fact is `{}`", input.place, input.name));
        }
    }
    let inferred = read.iter().filter(|fact| fact.declared.is_any());
    let inferred: Vec<_> =
        inferred.map(|fact| format!("`{}` ({})", fact.name, fact.ty.readable().describe())).collect();
    if !inferred.is_empty() {
        notes.push(format!("the types of these facts are inferred from their uses: {}", text::list(inferred)));
    }
    if layout.plan.in_workflow == 0 {
        notes
            .push("the model decides nothing itself, so there is no workflow: only its functions and types".to_owned());
    }
    notes
}
