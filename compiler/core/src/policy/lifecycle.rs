//! The `lifecycle` block: what a server does with a run's verdicts. It changes no verdict.

use super::{Policy, human};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::Node;
use crate::error::{self, Error, ErrorKind};
use crate::feel::cell::Cell;
use crate::feel::parse;
use crate::feel::path::Path;
use crate::feel::syntax::Syntax;
use crate::json::{self, Json};
use crate::library::Definitions;
use crate::value::Value;
use crate::{read, text};

pub const KEYS: &[&str] = &["tier", "label", "key", "outcomes"];
pub const OUTCOME_KEYS: &[&str] = &["node", "when", "then", "reason"];

#[derive(Debug, Default)]
pub struct Lifecycle {
    /// Names the time limits, which are the server's configuration.
    pub tier: Option<String>,
    /// The facts that people know a case by, such as a name and a reference.
    pub label: Vec<Path>,
    /// The facts that say what a case is about. A later case about the same thing supersedes.
    pub key: Vec<Path>,
    /// The first that fits decides. If none does, the verdicts are emitted.
    pub outcomes: Vec<Mapping>,
}

/// What a case is called, and what it is about.
#[derive(Debug, Default)]
pub struct Identity {
    /// The values of the label, as text. Those that the case lacks are left out.
    pub label: Vec<String>,
    /// The values of the key, as text.
    pub key_parts: Vec<String>,
    /// The values of the key as a JSON list, if there is a key. Cases are about the same thing if these are equal.
    pub key: Option<String>,
}

#[derive(Debug)]
pub struct Mapping {
    /// A place in the workflow's nodes.
    pub node: usize,
    pub when: Vec<(usize, Cell)>,
    pub then: Disposal,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposal {
    Emit,
    Withhold,
    Abstain,
    Held,
}

const DISPOSALS: [(&str, Disposal); 4] = [
    ("emit", Disposal::Emit),
    ("withhold", Disposal::Withhold),
    ("abstain", Disposal::Abstain),
    ("held", Disposal::Held),
];

impl Disposal {
    /// As `then` writes it.
    pub fn name(self) -> &'static str {
        DISPOSALS[self as usize].0
    }
}

/// `ids` has every declared node, including those that have faults of their own.
pub(super) fn read(
    block: &Node,
    workflow: &Policy,
    ids: &[&str],
    definitions: &Definitions,
    report: &mut Diagnostics,
) -> Lifecycle {
    let Some(keys) = block.keys("`lifecycle`", KEYS, report) else { return Lifecycle::default() };
    let parts = keys.get("key").map(Node::one_or_many).unwrap_or_default();
    let key = parts.iter().filter_map(|part| report.keep(key_part(part, workflow))).collect();
    let parts = keys.get("label").map(Node::one_or_many).unwrap_or_default();
    let label = parts.iter().filter_map(|part| report.keep(label_part(part, workflow))).collect();
    let outcomes = keys
        .items("outcomes", report)
        .iter()
        .filter_map(|row| mapping(row, workflow, ids, definitions, report))
        .collect();
    Lifecycle { tier: keys.text("tier", report), label, key, outcomes }
}

/// The path that `node` names, if that is of a fact with a single value.
fn single_fact(node: &Node, workflow: &Policy) -> Result<Option<Path>, Diagnostic> {
    let Syntax::Path(names) = parse::expression(node.text()?).map_err(|problem| problem.within(node))?.syntax else {
        return Ok(None);
    };
    let path = Path::resolve(&workflow.facts, &names).map_err(|problem| problem.within(node))?;
    let is_single = !path.leaf().in_list && path.leaf().shape.as_scalar().is_some();
    Ok(is_single.then_some(path))
}

fn label_part(node: &Node, workflow: &Policy) -> Result<Path, Diagnostic> {
    let unfit = || node.expected("the path of a single value", "name a fact such as `customer.name`");
    single_fact(node, workflow)?.ok_or_else(unfit)
}

fn key_part(node: &Node, workflow: &Policy) -> Result<Path, Diagnostic> {
    let unfit = || node.expected("the path of a single value that is always there", "name a fact such as `order.id`");
    // Cases that all lacked the value would supersede each other.
    single_fact(node, workflow)?.filter(|path| path.nullable_prefix().is_none()).ok_or_else(unfit)
}

fn mapping(
    row: &Node,
    workflow: &Policy,
    ids: &[&str],
    definitions: &Definitions,
    report: &mut Diagnostics,
) -> Option<Mapping> {
    let keys = row.keys("an outcome", OUTCOME_KEYS, report)?;
    let then = keys.require("then", report).and_then(|then| report.keep(disposal(then)));
    let (id, span) = (keys.required_text("node", report)?, keys.get("node")?.span);
    if !ids.contains(&id.as_str()) {
        let help = text::suggest(&id, ids.iter().copied());
        report.add(Code::UnknownName, span, format!("there is no node `{id}`"), help);
    }
    let node = workflow.position(&id)?;
    let Some(decision) = workflow.nodes[node].decision() else {
        let help = "name a node with a table that reads this one";
        report.add(Code::ModelVerdict, span, format!("`{id}` is an agent's answer, not a verdict"), help);
        return None;
    };
    if decision.for_each.is_some() || decision.table.hit_policy.is_collecting() {
        let help = "name a node above it that gives one verdict";
        report.add(Code::Unsupported, span, format!("`{id}` gathers several verdicts"), help);
        return None;
    }
    let when =
        human::cells(keys.require("when", report)?, &decision.table, definitions, decision.human.is_some(), report);
    Some(Mapping { node, when, then: then?, reason: keys.text("reason", report) })
}

fn disposal(node: &Node) -> Result<Disposal, Diagnostic> {
    let word = node.text()?;
    DISPOSALS.iter().find(|(known, _)| *known == word).map(|(_, disposal)| *disposal).ok_or_else(|| {
        let help = text::suggest(word, DISPOSALS.map(|(known, _)| known));
        Diagnostic::new(Code::InvalidValue, node.span, format!("`{word}` is not an outcome"), help)
    })
}

impl Policy {
    /// The first mapping that fits a completed run. `outputs_of` finds a node's outputs by its id.
    ///
    /// A node that was skipped has none, and fits no mapping.
    pub fn mapping_for<'a>(&self, outputs_of: impl Fn(&str) -> Option<Json<'a>>) -> Result<Option<&Mapping>, Error> {
        for mapping in &self.lifecycle.outcomes {
            let node = &self.nodes[mapping.node];
            let missing = || error::new(ErrorKind::DamagedRecord, &format!("`{}` has no verdict", node.id));
            let outputs = match outputs_of(&node.id) {
                None if node.only_if().is_some() => continue,
                outputs => outputs.ok_or_else(missing)?,
            };
            let outputs = read::from_json(outputs, |outputs, faults| node.decision()?.outputs.read(outputs, faults))?;
            if mapping.when.iter().all(|(output, cell)| cell.accepts(&outputs[*output])) {
                return Ok(Some(mapping));
            }
        }
        Ok(None)
    }

    /// The label and the key of a case with these facts.
    pub fn identity_of(&self, facts: &str) -> Result<Identity, Error> {
        let Lifecycle { label, key, .. } = &self.lifecycle;
        if label.is_empty() && key.is_empty() {
            return Ok(Identity::default());
        }
        let facts = read::from_bytes(facts.as_bytes(), |json, faults| self.facts.read(json, faults))?;
        let texts = |paths: &[Path]| paths.iter().filter_map(|path| as_text(&path.get(&facts))).collect();
        let write = |path: &Path, out: &mut String| path.get(&facts).write_json(out);
        let list = json::written(|out| json::write_array(key, out, write));
        Ok(Identity { label: texts(label), key_parts: texts(key), key: (!key.is_empty()).then_some(list) })
    }
}

fn as_text(value: &Value) -> Option<String> {
    let text = value.to_plain_text();
    (!value.is_null() && !text.trim().is_empty()).then_some(text)
}
