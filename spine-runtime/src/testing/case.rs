//! One case of a test file: what goes in, and what should come out.

use spine_compiler::internal::Sources;
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::{Entry, Keys, Node};
use spine_core::shape::Form;
use spine_core::workflow::{self, Workflow};
use spine_core::{test_keys, text};

use super::expectation::{self, Expectation};
use super::suite::{Subject, position};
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
    pub fn read(node: &Node, subject: &Subject, sources: &Sources, report: &mut Diagnostics) -> Option<Self> {
        let before = report.count();
        let (keys, facts) = match subject {
            Subject::Table(table) => (node.keys("a table's case", test_keys::TABLE_CASE, report)?, &table.facts),
            Subject::Workflow(flow) => (node.keys("a case", test_keys::WORKFLOW_CASE, report)?, &flow.facts),
        };
        let mut case = Self {
            name: keys.required_text("name", report).unwrap_or_default(),
            position: position(sources, node.span),
            input: typed::facts(keys.entries("input", report), facts),
            replies: Vec::new(),
            decisions: Vec::new(),
            expectations: expectation::read(&keys, subject, report),
            error: keys.get("error").and_then(|node| report.keep(error_code(node))),
        };
        if let Subject::Workflow(workflow) = subject {
            for entry in keys.entries("edges", report) {
                case.replies.extend(report.keep(reply(entry, workflow)));
            }
            for entry in keys.entries("answers", report) {
                case.decisions.extend(decision(entry, workflow, report));
            }
        }
        // A misspelt key would otherwise be reported again, as missing.
        if report.count() == before {
            report.keep(case.check_whole(&keys, subject));
        }
        Some(case)
    }

    fn check_whole(&self, keys: &Keys<'_>, subject: &Subject) -> Result<(), Diagnostic> {
        let fault = |code, key, message: &str, help: &str| Err(Diagnostic::new(code, keys.span(key), message, help));
        match (self.error, self.expectations.is_empty(), subject) {
            (None, true, _) => {
                fault(Code::MissingKey, "expect", "this case expects nothing", "add `expect`, `rule` or `error`")
            }
            (Some(_), false, _) => {
                let help = "an error leaves no verdict: remove `error`, or `expect` and `rule`";
                fault(Code::InvalidValue, "error", "this case expects both an error and a verdict", help)
            }
            (None, false, Subject::Workflow(workflow)) => {
                let unanswered = workflow.edges().map(|(node, _)| &node.id).find(|id| self.reply(id).is_none());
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
    workflow: &'a Workflow,
    kind: &str,
    is_of_kind: fn(&workflow::Node) -> bool,
) -> Result<&'a workflow::Node, Diagnostic> {
    let nodes = workflow.nodes.iter().filter(|node| is_of_kind(node));
    nodes.clone().find(|node| node.id == *entry.key).ok_or_else(|| {
        let message = format!("`{}` has no node `{}` that {kind}", workflow.name, entry.key);
        let help = text::suggest(&entry.key, nodes.map(|node| node.id.as_str()));
        Diagnostic::new(Code::UnknownName, entry.key_span, message, help)
    })
}

/// Text is sent to the gate as it stands, unless the gate is for a single value.
fn reply(entry: &Entry, workflow: &Workflow) -> Result<(String, String), Diagnostic> {
    let node =
        node_named(entry, workflow, "has an agent", |node| node.agent().is_some() || node.work_unit().is_some())?;
    let gate = node.decision().is_none().then(|| node.shape());
    let is_scalar = gate.as_ref().is_some_and(|gate| matches!(gate.inner(), Form::Scalar(..)));
    let reply = match entry.value.text() {
        Ok(prose) if !is_scalar => prose.to_owned(),
        _ => typed::value(&entry.value, gate.as_ref()),
    };
    Ok((node.id.clone(), reply))
}

fn decision(entry: &Entry, workflow: &Workflow, report: &mut Diagnostics) -> Option<(String, Decision)> {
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
