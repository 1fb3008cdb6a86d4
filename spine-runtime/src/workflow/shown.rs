//! What a person, or the agent that drafts for them, is shown.

use spine_core::feel::expr::Type;
use spine_core::json::{self, Json, ObjectWriter};
use spine_core::policy::{self, Source};
use spine_core::value::Value;

use super::graph::Graph;
use super::pass::Question;
use super::record::DEPTH;
use super::run::Run;
use super::view::{Entry, EntryKind};

/// Where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// A system of record.
    Fact,
    /// A model, through a gate.
    Model,
    /// The reviewers of a model's answer.
    Review,
    /// A table or a person, from facts alone.
    Verdict,
    /// A table or a person, from inputs that go back to a model's answer.
    VerdictFromModel,
}

/// A fact, an answer or a verdict that bears on a decision.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shown {
    /// The name of the fact or node.
    pub name: String,
    /// Where it came from.
    pub origin: Origin,
    /// Its value.
    pub json: String,
}

/// An output of a human node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// Its name.
    pub name: String,
    /// The recommended value, as JSON.
    pub recommended: String,
    /// Whether the person may change it.
    pub may_override: bool,
    /// Whether a model's figure is recommended, which must be confirmed on its own.
    pub from_model: bool,
    /// Whether it may be null.
    pub is_optional: bool,
    /// Whether JSON writes its values in quotes, as it does strings and dates.
    pub is_text: bool,
    /// What it can be, in words, such as "a number that is >= 0".
    pub domain: String,
    /// Its values as JSON, if they are few enough to be declared.
    pub values: Option<Vec<String>>,
}

fn to_json(value: &Value) -> String {
    json::written(|out| value.write_json(out))
}

impl Choice {
    pub(super) fn all(node: &policy::Decision, recommended: &[Value]) -> Vec<Self> {
        let choice = |(place, output): (usize, &spine_core::table::Output)| Self {
            name: output.name.clone(),
            recommended: json::written(|out| output.shape.write(&recommended[place], out)),
            may_override: node.human.as_ref().is_some_and(|human| human.may_override[place]),
            from_model: output.from_model,
            is_optional: output.shape.nullable,
            is_text: output.shape.as_scalar().is_some_and(|(scalar, _)| scalar.is_text()),
            domain: output
                .shape
                .as_scalar()
                .map_or_else(|| format!("{}, as JSON", Type::of_shape(&output.shape)), |(_, set)| set.to_string()),
            values: output
                .values
                .clone()
                .or_else(|| output.shape.as_scalar()?.1.members())
                .map(|values| values.iter().map(to_json).collect()),
        };
        node.table.outputs.iter().enumerate().map(choice).collect()
    }
}

/// Reads JSON that this crate has just written.
fn reading<T: Default>(text: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
    json::parse_to_depth(text, DEPTH).map(|tape| read(tape.root())).unwrap_or_default()
}

/// The value that a record's entry gives to the nodes above.
fn write_value(entry: Json<'_>, out: &mut String) {
    let value = match Entry::read(entry).map(|entry| entry.kind) {
        Some(EntryKind::ForEach(items)) => return items.write_outputs(out),
        Some(EntryKind::Edge(answer) | EntryKind::Review(answer)) => Some(answer.value),
        Some(EntryKind::Policy(verdict)) => verdict.outputs(),
        Some(EntryKind::Human(human)) => human.verdict.outputs(),
        Some(EntryKind::Skipped { .. }) | None => None,
    };
    out.push_str(value.map_or("null", Json::source));
}

impl<G: Graph> Run<G> {
    pub(super) fn facts_by_name(&self) -> Vec<(String, String)> {
        let facts = json::written(|out| self.graph.write_facts(&self.facts, out));
        reading(&facts, |facts| {
            facts.members().map(|(name, value)| (name.string().into_owned(), value.source().to_owned())).collect()
        })
    }

    /// A node's inputs and, if `all_below`, theirs in turn. Facts come first, then nodes in order.
    pub(super) fn shown(&self, node: usize, all_below: bool) -> Vec<Shown> {
        let workflow = self.graph.plan().policy();
        let inputs = |node: usize| {
            workflow.nodes[node].decision().into_iter().flat_map(|decision| &decision.inputs).map(|(_, source)| *source)
        };
        let sources = if all_below { workflow.bearing_on(node) } else { inputs(node).collect() };
        let is_wanted =
            |name: &str| workflow.facts.position(name).is_some_and(|place| sources.contains(&Source::Fact(place)));
        let facts = self.facts_by_name().into_iter().filter(|(name, _)| is_wanted(name));
        let mut shown: Vec<Shown> = facts.map(|(name, json)| Shown { name, origin: Origin::Fact, json }).collect();

        let entries = json::written(|out| _ = self.write_nodes(out));
        let values: Vec<String> = reading(&entries, |entries| {
            entries.items().map(|entry| json::written(|out| write_value(entry, out))).collect()
        });
        let mut origins: Vec<Origin> = Vec::new();
        for (place, json) in values.into_iter().enumerate().take(node) {
            let is_from_model = |source| matches!(source, Source::Node(below) if origins[below] != Origin::Verdict);
            let origin = match workflow.nodes[place].decision() {
                None if workflow.nodes[place].work_unit().is_some() => Origin::Review,
                None => Origin::Model,
                Some(_) if inputs(place).any(is_from_model) => Origin::VerdictFromModel,
                Some(_) => Origin::Verdict,
            };
            origins.push(origin);
            shown.extend(sources.contains(&Source::Node(place)).then(|| Shown {
                name: workflow.nodes[place].id.clone(),
                origin,
                json,
            }));
        }
        shown
    }

    pub(super) fn write_for_drafter(&self, question: &Question, out: &mut String) {
        let table = &self.graph.plan().decision(question.node).table;
        let mut message = ObjectWriter::new(out);
        let inputs = self.shown(question.node, false).into_iter().map(|shown| (shown.name, shown.json));
        json::write_sorted(inputs, message.key("inputs"), |json, out| out.push_str(&json));
        table.write_outputs(&self.recommended(question), message.key("recommendation"));
        Value::from(table.annotation(question.rule)).write_json(message.key("rule"));
        message.end();
    }
}
