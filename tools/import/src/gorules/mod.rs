//! From a GoRules graph to tables, schemas, a workflow and its tests.
//!
//! ```text
//! JSON --read--> graph --plan--> nodes with typed terms --write--> files, which have compiled
//!                  ^                |                                |
//!                  +-- facts' types +---------------------- gaps ----+
//! ```
//!
//! Wherever Spine gives a response, it is ZEN's. What cannot keep its meaning is refused by node, or else is noted.

mod facts;
mod graph;
mod names;
mod notes;
mod plan;
mod syntax;
mod term;
mod translate;
mod write;

use std::collections::BTreeSet;

use spine_core::{json, limits, text};

use crate::{Error, Imported};
use facts::{Facts, Shape};
use graph::{Content, Graph};
use notes::Notes;
use plan::Plan;

/// Each pass learns the types one level further into the request, which has no more levels than this.
const MOST_PASSES: usize = 2 * limits::DEPTH;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// What to call the workflow.
    pub name: &'a str,
    /// The date and time that tests are given, if the graph reads the clock.
    pub now: &'a str,
}

pub fn import(bytes: &[u8], options: Options<'_>) -> Result<Imported, Vec<Error>> {
    let text = text::decode(bytes)
        .map_err(|_| Error::in_file(format!("{}; save it as UTF-8", text::EncodingError::MESSAGE)))?;
    let tape = json::parse(&text).map_err(|error| at(&text, error.offset, &error.message))?;
    if let Some(&offset) = tape.duplicates().first() {
        return Err(at(&text, offset, "this key is repeated; remove one of them").into());
    }
    let graph = graph::read(tape.root())?;
    let order = plan::order(&graph)?;
    let mut notes = Notes::default();
    let known = known_facts(&graph, &mut notes)?;
    let mut gaps = BTreeSet::new();
    let mut findings = String::new();
    // A table that gives nothing can open a gap in the tables above.
    loop {
        let mut facts = known.clone();
        let plan = settled(&graph, &order, &mut facts, &gaps)?;
        let mut files = write::files(options.name, &plan, &facts);
        let found = files.findings()?;
        findings += &found.rendered;
        if !found.gaps.is_empty() {
            gaps.extend(found.gaps);
            continue;
        }
        if !graph.tests.is_empty() {
            files.folder.add("tests/graph.test.yaml", write::cases(&graph.tests, &facts, &plan.response, options.now));
        }
        for &node in &gaps {
            notes.add(&graph.nodes[node].place, "where no rule matches it gives nothing, as in ZEN, by its `default`");
        }
        let notes = [notes.sentences(), plan.notes.sentences(), general_notes(&plan, &facts, options)].concat();
        return Ok(Imported { folder: files.folder, notes, findings });
    }
}

fn at(text: &str, offset: usize, message: &str) -> Error {
    let (line, column) = text::position(text, offset);
    Error::new(format_args!("line {line}, column {column}"), message)
}

/// What the input node's schema and the tests show of the request.
fn known_facts(graph: &Graph<'_>, notes: &mut Notes) -> Result<Facts, Error> {
    let mut request = Shape::default();
    for node in &graph.nodes {
        if let Content::Input(Some(schema)) = &node.content {
            request = facts::declared(schema, &node.place, notes)?;
        }
    }
    let mut facts = Facts::new(request);
    graph.tests.iter().for_each(|(request, _)| facts.add_example(*request));
    Ok(facts)
}

/// The plan of the first pass that learns nothing more of the facts.
fn settled(graph: &Graph<'_>, order: &[usize], facts: &mut Facts, gaps: &BTreeSet<usize>) -> Result<Plan, Vec<Error>> {
    for _ in 0..MOST_PASSES {
        let mut plan = plan::plan(graph, order, facts, gaps);
        if !facts.has_learnt() {
            plan.errors.dedup();
            plan.errors.truncate(limits::FAULTS);
            return if plan.errors.is_empty() { Ok(plan) } else { Err(plan.errors) };
        }
    }
    Err(Error::in_file("the request's types do not follow from their uses; give the input node a schema").into())
}

fn general_notes(plan: &Plan, facts: &Facts, options: Options<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(clock) = &facts.clock {
        notes.push(format!(
            "the graph reads the clock, and a verdict must replay, so give each request the fact `{clock}`; \
             the tests have {}",
            options.now
        ));
    }
    let inferred = facts.inferred();
    if !inferred.is_empty() {
        notes.push(format!("these types are inferred from their uses and the tests: {}", text::list(inferred)));
    }
    if !facts.guessed.is_empty() {
        notes
            .push(format!("these could be of another type, so check them in schemas/: {}", text::list(&facts.guessed)));
    }
    notes.push(
        "Spine stops at a value of another type than its schema has, where ZEN passes over the cells that fail on it, \
         and a key that no schema lists is not passed through"
            .to_owned(),
    );
    notes.push(format!("the graph's response is the output `{}` of the node `{}`", plan::RESULT, plan.response));
    notes
}
