//! A node as its workflow declares it, before any file that it names is read.

use super::{AgentPath, keys};
use crate::diagnostic::{Code, Diagnostics, Span};
use crate::document::{Keys, Node, report_duplicates};

pub(super) struct Declared<'a> {
    pub id: String,
    pub span: Span,
    pub keys: Keys<'a>,
    pub is_edge: bool,
    pub inputs: Vec<Input<'a>>,
    /// For a `work_unit` clause: the id of the node that holds it.
    pub reviews: Option<String>,
}

pub struct Input<'a> {
    /// What the table calls it.
    pub name: &'a str,
    /// The fact or node.
    pub target: &'a str,
    pub span: Span,
}

impl<'a> Declared<'a> {
    pub fn read(node: &'a Node, report: &mut Diagnostics) -> Option<Self> {
        let is_edge = node.get("edge").or(node.get("gate")).is_some();
        if let Some(decision) = node.get("decision").filter(|_| is_edge) {
            let help =
                "an agent only supplies an input: put the table in a node of its own, with this one in its `inputs`";
            report.add(Code::ModelVerdict, decision.span, "a node cannot both call an agent and give a verdict", help);
            return None;
        }
        let keys = match is_edge {
            true => node.keys("an edge node", keys::EDGE_NODE, report)?,
            false => node.keys("a node", keys::TABLE_NODE, report)?,
        };
        let id = keys.required_text("id", report)?;
        let inputs =
            keys.get("inputs").filter(|_| !is_edge).map(|inputs| read_inputs(inputs, report)).unwrap_or_default();
        report_duplicates("input", inputs.iter().map(|input| (input.name, input.span)), report);
        Some(Self { id, span: keys.get("id")?.span, keys, is_edge, inputs, reviews: None })
    }
}

/// A list of names, a map that renames, or a list that mixes the two.
pub fn read_inputs<'a>(node: &'a Node, report: &mut Diagnostics) -> Vec<Input<'a>> {
    let mut inputs = Vec::new();
    for item in node.one_or_many() {
        let pairs: Vec<(Option<&str>, &Node)> = match item.entries() {
            Ok(entries) => entries.iter().map(|entry| (Some(&*entry.key), &entry.value)).collect(),
            Err(_) => vec![(None, item)],
        };
        for (name, node) in pairs {
            inputs.extend(report.keep(node.text()).map(|target| Input {
                name: name.unwrap_or(target),
                target,
                span: node.span,
            }));
        }
    }
    inputs
}

pub(super) fn agent_path(keys: &Keys<'_>, report: &mut Diagnostics) -> Option<AgentPath> {
    Some(AgentPath::new(&keys.required_text("agent", report)?, keys.get("agent")?.span))
}
