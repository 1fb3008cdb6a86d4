//! `results`: the outputs that count as a policy's outcome.

use super::{Policy, Source};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document;
use crate::text;

/// One output of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counted {
    /// A place in the policy's nodes.
    pub node: usize,
    /// A place in the verdict of that node's table.
    pub output: usize,
}

impl Policy {
    /// In the order of the nodes. Unless the workflow says, they are those of its human nodes and
    /// of the nodes that no other reads.
    pub fn results(&self) -> Vec<Counted> {
        if let Some(declared) = &self.results {
            return declared.clone();
        }
        let read: Vec<Source> = self.decisions().flat_map(|(_, _, decision)| decision.reads()).collect();
        let counts = |place: &usize| self.nodes[*place].human().is_some() || !read.contains(&Source::Node(*place));
        (0..self.nodes.len()).filter(counts).flat_map(|place| self.outputs_at(place)).collect()
    }

    pub fn declares_results(&self) -> bool {
        self.results.is_some()
    }

    /// The ids of a result's node and output.
    pub fn names_of(&self, result: Counted) -> (&str, &str) {
        let node = &self.nodes[result.node];
        (&node.id, node.decision().map_or("", |decision| &decision.table.verdict[result.output].name))
    }

    /// Each as `NODE.OUTPUT`.
    pub fn result_names(&self) -> Vec<String> {
        self.results().into_iter().map(|result| self.dotted(result)).collect()
    }

    /// Every output of every table node, each as `NODE.OUTPUT`.
    pub fn named_outputs(&self) -> Vec<(String, Counted)> {
        let outputs = (0..self.nodes.len()).flat_map(|place| self.outputs_at(place));
        outputs.map(|result| (self.dotted(result), result)).collect()
    }

    fn dotted(&self, result: Counted) -> String {
        let (node, output) = self.names_of(result);
        format!("{node}.{output}")
    }

    fn outputs_at(&self, node: usize) -> impl Iterator<Item = Counted> {
        let outputs = self.nodes[node].decision().map_or(0, |decision| decision.table.verdict.len());
        (0..outputs).map(move |output| Counted { node, output })
    }
}

pub(super) fn read(written: &document::Node, policy: &Policy, report: &mut Diagnostics) -> Vec<Counted> {
    let names = written.one_or_many();
    if names.is_empty() {
        report.add(Code::InvalidValue, written.span, "`results` is empty", "name a node, or remove this key");
    }
    let mut results: Vec<Counted> =
        names.iter().filter_map(|name| report.keep(named(name, policy))).flatten().collect();
    results.sort();
    results.dedup();
    results
}

fn named(written: &document::Node, policy: &Policy) -> Result<Vec<Counted>, Diagnostic> {
    let name = written.text()?;
    if let Some(place) = policy.position(name) {
        if policy.nodes[place].decision().is_none() {
            let message = format!("`{name}` is an edge node, and an agent's answer is no verdict");
            return Err(Diagnostic::new(Code::InvalidValue, written.span, message, "name a table node that reads it"));
        }
        return Ok(policy.outputs_at(place).collect());
    }
    let outputs = policy.named_outputs();
    if let Some((_, result)) = outputs.iter().find(|(known, _)| known == name) {
        return Ok(vec![*result]);
    }
    let nodes = policy.decisions().map(|(_, node, _)| node.id.as_str());
    let help = text::suggest(name, nodes.chain(outputs.iter().map(|(known, _)| known.as_str())));
    Err(Diagnostic::new(Code::UnknownName, written.span, format!("there is no node or output `{name}`"), help))
}
