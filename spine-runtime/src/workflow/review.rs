//! The step at which the result of a review comes in.
//!
//! The runtime weighs no reviewer. It says what is to be reviewed, and records what came of it.

use spine_core::json::{self, Json, ObjectWriter};
use spine_core::policy::{self, Terms};
use spine_core::read::Faults;

use super::entries::Answer;
use super::graph::Graph;
use super::record::write_time;
use super::run::Run;

/// An edge node's answer, held for review by its `work_unit` clause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkUnit {
    /// The id of the edge node that produced the work.
    pub node: String,
    /// The path of that node's `agent.yaml`, relative to the workflow's file.
    pub producer: String,
    /// The answer that crossed its gate, as canonical JSON.
    pub work: String,
    /// What reviewers are asked, if the clause says.
    pub question: Option<String>,
    /// The paths of the agents to ask, in turn, before people are.
    pub reviewers: Vec<String>,
    /// How much review it needs.
    pub terms: Terms,
}

/// The family of reviews that a result came from.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub work_unit_sha256: String,
    pub chain_head: String,
}

impl<G: Graph> Run<G> {
    /// A review waits for the answer that it is of.
    pub(super) fn is_ready(&self, node: usize) -> bool {
        self.graph.plan().node(node).review_of.is_none_or(|of| self.given(of).answer.is_some())
    }

    pub(super) fn work_unit(&self, node: usize) -> Option<WorkUnit> {
        let nodes = &self.graph.plan().policy().nodes;
        let policy::WorkUnit { of, terms, question, reviewers } = nodes[node].work_unit()?;
        let answer = self.given(*of).answer.as_ref()?;
        Some(WorkUnit {
            node: nodes[*of].id.clone(),
            producer: nodes[*of].agent()?.path.clone(),
            work: json::written(|out| json::write_canonical_text(&answer.text, out)),
            question: question.clone(),
            reviewers: reviewers.iter().map(|reviewer| reviewer.path.clone()).collect(),
            terms: terms.clone(),
        })
    }

    pub(super) fn check_review(&self, node: usize, result: Json<'_>, faults: &mut Faults) -> Option<()> {
        if self.is_ready(node) {
            Some(())
        } else {
            faults.expected("the answer that was reviewed to come first", result)
        }
    }
}

/// A review's entry in the record. It must not change within a format version.
pub(super) fn entry(id: &str, result: &Answer, out: &mut String) {
    let quoted = |text: Option<&String>| text.map_or_else(|| "null".to_owned(), |text| json::quoted(text));
    let family = result.family.as_ref();
    let mut entry = ObjectWriter::new(out);
    json::write_canonical_text(&result.text, entry.key("answer"));
    write_time(result.at, entry.key("at"));
    entry.raw("chain_head", &quoted(family.map(|family| &family.chain_head)));
    entry.string("id", id);
    entry.string("kind", "review");
    entry.raw("supplied", if family.is_none() { "true" } else { "false" });
    entry.raw("work_unit_sha256", &quoted(family.map(|family| &family.work_unit_sha256)));
    entry.end();
    out.push(',');
}
