//! From a plan to files.

mod cases;
mod compile;
mod library;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Absence, Facts};
use super::names::{self, Names};
use super::notes::Place;
use super::plan::{Decision, Logic, Plan};
use super::term::Printer;
use crate::{Folder, yaml};
pub use cases::cases;

const WORKFLOW: &str = "workflow.yaml";
/// The schema of an output whose rules give it several types.
const ANY: &str = "schemas/any.schema.json";
const CLOCK: &str = "{\"type\": \"string\", \"format\": \"date-time\"}\n";

#[derive(Default)]
pub struct Files {
    pub folder: Folder,
    /// By path.
    traces: BTreeMap<String, Trace>,
}

/// What a file was written from.
struct Trace {
    /// The graph's node, if the file is its table, which needs a hit and has no `default`.
    may_miss: Option<usize>,
    /// Each piece's place in the graph, by the offset at which it starts.
    places: Vec<(usize, Place)>,
}

pub fn files(name: &str, plan: &Plan, facts: &Facts) -> Files {
    let mut files = Files::default();
    let mut outputs_read = BTreeSet::new();
    let mut functions = BTreeSet::new();
    let mut nodes = Vec::new();
    // From the last, so that each knows which of its outputs are read.
    for decision in plan.decisions.iter().rev() {
        let mut printer = Printer::default();
        files.add_table(decision, &outputs_read, &mut printer);
        nodes.push(node(decision, &mut printer));
        outputs_read.extend(printer.outputs);
        functions.extend(printer.functions);
    }
    nodes.reverse();
    if library::defines_any(&functions) {
        files.folder.add(library::PATH, library::with(&functions));
    }
    let input_data = files.add_schemas(facts);
    let workflow = format!(
        "name: {}\nversion: \"1\"\n{input_data}nodes:\n{}results: [{}]\n",
        yaml::text(&names::snake(name)),
        nodes.concat(),
        yaml::text(&plan.response),
    );
    files.folder.add(WORKFLOW, workflow);
    files
}

impl Files {
    fn add_table(&mut self, decision: &Decision, outputs_read: &BTreeSet<(String, String)>, printer: &mut Printer) {
        let mut text = String::new();
        let mut places = Vec::new();
        for (place, piece) in table::pieces(decision, outputs_read, printer) {
            places.push((text.len(), place));
            text += &piece;
        }
        match &decision.logic {
            Logic::Value(_, Some(schema)) => self.add(&output_schema_path(decision), schema.clone(), &decision.place),
            Logic::Table(table) if table.outputs.iter().any(table::is_untyped) => {
                self.folder.add(ANY, "{}\n".to_owned())
            }
            _ => {}
        }
        self.folder.add(table_path(decision), text);
        let needs_a_hit = matches!(&decision.logic, Logic::Table(table) if !table.collects && !table.has_default);
        self.traces.insert(table_path(decision), Trace { may_miss: decision.node.filter(|_| needs_a_hit), places });
    }

    /// Gives the workflow's `input_data`.
    fn add_schemas(&mut self, facts: &Facts) -> String {
        let mut stems = Names::default();
        let mut declared = String::new();
        let schemas = facts.shapes().iter().map(|(name, shape)| (name, shape.schema(Absence::LeftOut)));
        for (name, schema) in schemas.chain(facts.clock.iter().map(|name| (name, CLOCK.to_owned()))) {
            let path = format!("schemas/{}.json", stems.take(&[names::snake(name)]));
            declared += &format!("  {}: {{schema: {}}}\n", yaml::text(name), yaml::text(&path));
            self.add(&path, schema, &Place::default().within(&format!("the request's `{name}`")));
        }
        if declared.is_empty() { declared } else { format!("input_data:\n{declared}") }
    }

    fn add(&mut self, path: &str, text: String, place: &Place) {
        self.folder.add(path, text);
        self.traces.insert(path.to_owned(), Trace { may_miss: None, places: vec![(0, place.clone())] });
    }
}

/// The printer has been through the node's table, and so knows what that reads.
fn node(decision: &Decision, printer: &mut Printer) -> String {
    let mut keys = String::new();
    if decision.only_if.as_boolean() != Some(true) {
        keys += &format!("    only_if: {}\n", yaml::text(&printer.print(&decision.only_if)));
    }
    if let Some((item, list)) = &decision.for_each {
        keys += &format!("    for_each: {}\n", yaml::map([(&**item, yaml::text(&printer.print(list)))]));
    }
    let nodes: BTreeSet<_> = printer.outputs.iter().map(|(node, _)| node).collect();
    let inputs = yaml::list(printer.facts.iter().chain(nodes).map(|input| yaml::text(input)));
    format!(
        "  - id: {}\n    decision: {}\n    inputs: {inputs}\n{keys}",
        yaml::text(&decision.id),
        yaml::text(&table_path(decision))
    )
}

fn table_path(decision: &Decision) -> String {
    format!("tables/{}.dmn.yaml", decision.id)
}

fn output_schema_path(decision: &Decision) -> String {
    format!("schemas/{}.schema.json", decision.id)
}
