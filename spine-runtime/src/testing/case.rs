//! One case of a test file: what goes in, and what should come out.

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::{Entry, Keys, Node};
use spine_core::policy::{self, Policy};
use spine_core::{test_keys, text};
use spine_source::Sources;

use super::expectation::{self, Expectation};
use super::suite::position;
use super::typed;
use crate::{Decision, from_json};

pub(super) struct Case {
    pub name: String,
    pub position: String,
    /// The facts, as JSON.
    pub input: String,
    /// What each agent replies, by node.
    pub replies: Vec<(String, String)>,
    pub decisions: Vec<(String, Decision)>,
    pub expectations: Vec<Expectation>,
    pub error: Option<&'static str>,
}

impl Case {
    pub fn read(node: &Node, policy: &Policy, sources: &Sources, report: &mut Diagnostics) -> Option<Self> {
        let before = report.count();
        let keys = match policy.lone_table() {
            Some(_) => node.keys("a table's case", test_keys::TABLE_CASE, report)?,
            None => node.keys("a case", test_keys::WORKFLOW_CASE, report)?,
        };
        let mut case = Self {
            name: keys.required_text("name", report).unwrap_or_default(),
            position: position(sources, node.span),
            input: typed::facts(keys.entries("input", report), &policy.facts),
            replies: Vec::new(),
            decisions: Vec::new(),
            expectations: expectation::read(&keys, policy, report),
            error: keys.get("error").and_then(|node| report.keep(error_code(node))),
        };
        if policy.lone_table().is_none() {
            for entry in keys.entries("edges", report) {
                case.replies.extend(report.keep(reply(entry, policy)));
            }
            for entry in keys.entries("answers", report) {
                case.decisions.extend(decision(entry, policy, report));
            }
        }
        // A misspelt key would otherwise be reported again, as missing.
        if report.count() == before {
            report.keep(case.check_whole(&keys, policy));
        }
        Some(case)
    }

    fn check_whole(&self, keys: &Keys<'_>, policy: &Policy) -> Result<(), Diagnostic> {
        let fault = |code, key, message: &str, help: &str| Err(Diagnostic::new(code, keys.span(key), message, help));
        match (self.error, self.expectations.is_empty()) {
            (None, true) => {
                fault(Code::MissingKey, "expect", "this case expects nothing", "add `expect`, `rule` or `error`")
            }
            (Some(_), false) => {
                let help = "an error leaves no verdict: remove `error`, or `expect` and `rule`";
                fault(Code::InvalidValue, "error", "this case expects both an error and a verdict", help)
            }
            (None, false) => {
                let always_called = policy.edges().filter(|(_, edge)| edge.only_if.is_none());
                let unanswered = always_called.map(|(node, _)| &node.id).find(|id| self.reply(id).is_none());
                unanswered.map_or(Ok(()), |id| {
                    let help = format!("a test calls no agent: add `edges: {{{id}: ...}}`");
                    fault(
                        Code::MissingKey,
                        "edges",
                        &format!("this case has no answer for the edge node `{id}`"),
                        &help,
                    )
                })
            }
            _ => Ok(()),
        }
    }

    pub fn reply(&self, node: &str) -> Option<&str> {
        self.replies.iter().find(|(id, _)| id == node).map(|(_, reply)| reply.as_str())
    }

    pub fn decision(&self, node: &str) -> Option<&Decision> {
        self.decisions.iter().find(|(id, _)| id == node).map(|(_, decision)| decision)
    }
}

fn error_code(node: &Node) -> Result<&'static str, Diagnostic> {
    let (typed, codes) = (node.text()?, test_keys::ERRORS.iter().map(|kind| kind.code()));
    codes.clone().find(|code| *code == typed).ok_or_else(|| {
        Diagnostic::new(
            Code::UnknownValue,
            node.span,
            format!("there is no error `{typed}`"),
            text::suggest(typed, codes),
        )
    })
}

/// The node that a key names, among those of one kind.
pub(super) fn node_named<'a>(
    entry: &Entry,
    workflow: &'a Policy,
    kind: &str,
    is_of_kind: fn(&policy::Node) -> bool,
) -> Result<&'a policy::Node, Diagnostic> {
    let nodes = workflow.nodes.iter().filter(|node| is_of_kind(node));
    nodes.clone().find(|node| node.id == *entry.key).ok_or_else(|| {
        let message = format!("`{}` has no node `{}` that {kind}", workflow.name, entry.key);
        let help = text::suggest(&entry.key, nodes.map(|node| node.id.as_str()));
        Diagnostic::new(Code::UnknownName, entry.key_span, message, help)
    })
}

fn reply(entry: &Entry, workflow: &Policy) -> Result<(String, String), Diagnostic> {
    let node =
        node_named(entry, workflow, "has an agent", |node| node.agent().is_some() || node.work_unit().is_some())?;
    let gate = node.decision().is_none().then(|| node.shape_if_run());
    let reply = match entry.value.text() {
        Ok(prose) if node.takes_text_as_reply() => prose.to_owned(),
        _ => typed::value(&entry.value, gate.as_ref()),
    };
    Ok((node.id.clone(), reply))
}

fn decision(entry: &Entry, workflow: &Policy, report: &mut Diagnostics) -> Option<(String, Decision)> {
    let node = report.keep(node_named(entry, workflow, "stops for a person", |node| node.human().is_some()))?;
    let (declared, before) = (node.decision()?, report.count());
    let keys = entry.value.keys("an answer", test_keys::ANSWER, report)?;
    for output in keys.entries("outputs", report) {
        report.keep(expectation::known_output(output, &declared.table));
    }
    if report.count() > before {
        return None;
    }
    let decision = from_json(typed::answer(&entry.value, &declared.outputs)).map_err(|error| {
        let help = "write `{decided_by: NAME, accept: true}`, or `{decided_by: NAME, outputs: {...}, reason: WHY}`";
        Diagnostic::new(Code::InvalidValue, entry.value.span, format!("this is not an answer: {error}"), help)
    });
    Some((node.id.clone(), report.keep(decision)?))
}
