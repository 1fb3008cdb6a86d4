//! The `work_unit` clause, which holds an edge node's answer for review.
//!
//! It is lowered to one more edge node, whose gate is built in and whose answer is the review's
//! result. Whatever holds of edge data, in types, proofs and records, therefore holds of a review.

use std::sync::{Arc, LazyLock};

use super::declared::Declared;
use super::{AgentPath, Edge, InvalidTerms, Policy, Role, Source, Terms, keys};
use crate::Decimal;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node, report_duplicates};
use crate::feel::syntax::Comparison;
use crate::json::{self, Json};
use crate::read::Faults;
use crate::schema::SchemaFile;
use crate::value::Value;
use crate::{files, number};

/// Snapshots do not hold this schema, so it is part of the language and must not change.
const RESULT: &str = r#"{
  "description": "The result of a review.",
  "type": "object",
  "properties": {
    "answer": {"description": "Whether the work is right, on balance.", "type": "string", "enum": ["yes", "no"]},
    "confidence": {"description": "The probability of that answer.", "type": "number", "minimum": 0, "maximum": 1},
    "status": {"description": "Whether that was enough.", "type": "string", "enum": ["resolved", "halted"]}
  },
  "required": ["answer", "confidence", "status"],
  "additionalProperties": false
}"#;

static GATE: LazyLock<Arc<SchemaFile>> = LazyLock::new(|| {
    let document = Node::from_json(json::parse(RESULT).expect("the schema is JSON").root(), 0);
    SchemaFile::check("review", &document, &mut Diagnostics::default()).expect("the schema is in the subset")
});

#[derive(Debug)]
pub struct WorkUnit {
    /// The place of the edge node whose answer is reviewed.
    pub of: usize,
    pub terms: Terms,
    pub question: Option<String>,
    /// Agents to ask, in turn, before people are.
    pub reviewers: Vec<AgentPath>,
}

/// [`WorkUnit::check`], for generated code.
pub fn check_review(threshold: Option<Decimal>, result: Json<'_>, faults: &mut Faults) -> Option<()> {
    let is = |key, word| result.get(key).and_then(Json::as_str).is_some_and(|text| text == word);
    let Some(threshold) = threshold else {
        return match is("answer", "no") || is("status", "halted") {
            true => faults.expected("a resolved yes, since the work unit has no reviews", result),
            false => Some(()),
        };
    };
    match result.get("confidence").and_then(|json| Some((json, json.as_number()? >= threshold))) {
        Some((json, false)) if is("status", "resolved") => {
            faults.expected(&format!("at least {threshold}, since the review is resolved"), json)
        }
        Some((json, true)) if is("status", "halted") => {
            faults.expected(&format!("less than {threshold}, since the review is halted"), json)
        }
        _ => Some(()),
    }
}

impl WorkUnit {
    /// Refuses a result that the clause could not have led to. Its shape is the gate's to check.
    pub fn check(&self, result: Json<'_>, faults: &mut Faults) -> Option<()> {
        check_review(self.threshold(), result, faults)
    }

    /// The confidence that resolves it. It is `None` if it has no reviews.
    pub fn threshold(&self) -> Option<Decimal> {
        (self.terms.maximum_reviews() > 0).then(|| self.terms.minimum_confidence())
    }

    /// The same for the proofs: each list of tests of the result's fields is one that no result passes.
    pub fn impossible(&self) -> Vec<Vec<(&'static str, Comparison, Value)>> {
        let is = |field, word: &str| (field, Comparison::Equal, word.into());
        let confidence = |comparison| ("confidence", comparison, self.terms.minimum_confidence().into());
        match self.terms.maximum_reviews() {
            0 => vec![vec![is("answer", "no")], vec![is("status", "halted")]],
            _ => vec![
                vec![is("status", "resolved"), confidence(Comparison::Less)],
                vec![is("status", "halted"), confidence(Comparison::AtLeast)],
            ],
        }
    }
}

/// The node that gives the result, if `node` has the clause.
pub(super) fn declared<'a>(node: &Declared<'a>, report: &mut Diagnostics) -> Option<Declared<'a>> {
    let clause = node.keys.get("work_unit").filter(|_| node.is_edge)?;
    let keys = clause.keys("`work_unit`", keys::WORK_UNIT, report)?;
    let (id, span) = match keys.get("id") {
        Some(id) => (keys.required_text("id", report)?, id.span),
        None => (format!("{}_review", node.id), node.keys.span("work_unit")),
    };
    Some(Declared { id, span, keys, is_edge: true, inputs: Vec::new(), reviews: Some(node.id.clone()) })
}

/// Reviewers see what the producer saw.
pub(super) fn edge(keys: &Keys<'_>, reviewed: &str, workflow: &Policy, report: &mut Diagnostics) -> Option<Edge> {
    let (terms, question) = (terms(keys, report), keys.text("question", report));
    let path = |node: &Node| Some(AgentPath::new(report.keep(node.text())?, node.span));
    let reviewers: Vec<_> = keys.get("reviewers").into_iter().flat_map(Node::one_or_many).filter_map(path).collect();
    let paths: Vec<_> = reviewers.iter().map(|agent| (files::key("", &agent.path), agent.span)).collect();
    report_duplicates("reviewer", paths.iter().map(|(file, span)| (file.as_str(), *span)), report);

    let of = workflow.position(reviewed)?;
    let Role::Edge(reviewed) = &workflow.nodes[of].role else { return None };
    let Edge { agent: producer, sees, only_if, .. } = &**reviewed;
    if let Some(own) =
        reviewers.iter().find(|reviewer| files::key("", &reviewer.path) == files::key("", &producer.path))
    {
        let message = format!("`{}` would review its own work", own.path);
        report.add(Code::InvalidValue, own.span, message, "name another agent, or none so that people review it");
    }
    Some(Edge {
        agent: producer.clone(),
        only_if: only_if.clone(),
        sees: sees.clone(),
        gate: GATE.clone(),
        work_unit: Some(WorkUnit { of, terms: terms?, question, reviewers }),
    })
}

fn terms(keys: &Keys<'_>, report: &mut Diagnostics) -> Option<Terms> {
    let [minimum, maximum] = ["minimum_reviews", "maximum_reviews"].map(|key| {
        let node = keys.require(key, report)?;
        let count = node.text().ok().and_then(|text| text.parse().ok());
        report.keep(count.ok_or_else(|| node.expected("a number of reviews", "write a whole number, 0 or more")))
    });
    let confidence = keys.require("minimum_confidence", report).and_then(|node| {
        let share = node.text().ok().and_then(|text| number::parse(text).ok());
        report.keep(share.ok_or_else(|| node.expected("a confidence", "write a number from 0 to 1, such as 0.95")))
    });
    let [reviewer, producer] = ["reviewer_competency_names", "producer_competency_names"].map(|key| {
        let names = keys.get(key)?.one_or_many().iter();
        names.map(|name| report.keep(name.text()).map(str::to_owned)).collect::<Option<Vec<_>>>()
    });
    let mut terms = Terms::new(minimum?, maximum?, confidence?);
    if let Some(names) = reviewer {
        terms = terms.and_then(|terms| terms.reviewed_in(names));
    }
    if let Some(names) = producer {
        terms = terms.and_then(|terms| terms.produced_in(names));
    }
    report.keep(terms.map_err(|InvalidTerms { field, message }| {
        let span = keys.get(field).map_or(keys.span(field), |node| node.span);
        Diagnostic::new(Code::InvalidValue, span, format!("`{field}` cannot be met"), message)
    }))
}

/// A "no" that no table reads would let the work through as if it had been approved.
pub(super) fn report_unread(workflow: &Policy, report: &mut Diagnostics) {
    for (place, node) in workflow.nodes.iter().enumerate() {
        let Some(unit) = node.work_unit().filter(|unit| unit.terms.maximum_reviews() > 0) else { continue };
        let is_read =
            workflow.decisions().any(|(_, _, decision)| decision.reads().any(|read| read == Source::Node(place)));
        if !is_read {
            let (id, reviewed) = (&node.id, &workflow.nodes[unit.of].id);
            let message = format!("no table reads the review of `{reviewed}`, so a no would change nothing");
            let help =
                format!("add `{id}` to a node's `inputs`, and test `{id}.answer` and `{id}.status` in its table");
            report.add(Code::MissingKey, node.span, message, help);
        }
    }
}
