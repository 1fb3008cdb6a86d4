//! The step at which a named person decides.

use spine_core::error;
use spine_core::policy::{Policy, Trial};
use spine_core::record::Record;

use super::decision::{Decision, Made};
use super::graph::Graph;
use super::loaded::Workflow;
use super::pass::Question;
use super::record::Status;
use super::run::{Run, Step};
use super::shown::{Choice, Shown};
use crate::{Error, ErrorKind, Timestamp};

/// A run that is waiting for a person.
pub struct AskPerson<G: Graph = Workflow> {
    run: Box<Run<G>>,
    question: Question,
}

impl<G: Graph> AskPerson<G> {
    pub(super) fn new(run: Box<Run<G>>, question: Question) -> Self {
        Self { run, question }
    }

    fn declared(&self) -> &spine_core::policy::Decision {
        self.run.graph.plan().decision(self.question.node)
    }

    /// The policy that the run began with.
    #[doc(hidden)]
    #[must_use]
    pub fn policy(&self) -> &Policy {
        self.run.graph.plan().policy()
    }

    /// The id of the human node.
    #[must_use]
    pub fn node(&self) -> &str {
        self.run.graph.plan().id(self.question.node)
    }

    /// Who should decide: the node's `decided_by`, such as "Duty manager".
    #[must_use]
    pub fn role(&self) -> Option<&str> {
        self.run.graph.plan().node(self.question.node).role.as_deref()
    }

    /// What the node reads, and whatever those verdicts were reached from, each with its origin.
    #[must_use]
    pub fn inputs(&self) -> Vec<Shown> {
        self.run.shown(self.question.node, true)
    }

    /// Each output, with its recommended value and what the person may make of it.
    #[must_use]
    pub fn outputs(&self) -> Vec<Choice> {
        Choice::all(self.declared(), &self.run.recommended(&self.question))
    }

    /// The rule that made the recommendation, counted from 1, or `None` for the default.
    #[must_use]
    pub fn matched_rule_index(&self) -> Option<u32> {
        self.question.rule
    }

    /// The annotation of that rule.
    #[must_use]
    pub fn matched_rule_annotation(&self) -> Option<&str> {
        self.question.annotation.as_deref()
    }

    /// A model's draft, as a JSON object. It is advice: no table can read it.
    #[must_use]
    pub fn draft(&self) -> Option<&str> {
        self.run.given(self.question.node).answer.as_ref().map(|draft| draft.text.as_str())
    }

    fn make(&self, decision: &Decision, at: Timestamp) -> Result<Made, Error> {
        self.run.permit(decision, &self.question, at).map_err(|why| error::invalid_decision(self.node(), why))
    }

    /// Whether the node permits a decision. Ask this first, so that a slip does not end the run.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidDecision`], saying what is wrong.
    pub fn check(&self, decision: &Decision) -> Result<(), Error> {
        self.make(decision, self.run.updated_at).map(|_| ())
    }

    /// What every node would give after a decision, if everyone who is asked later accepts.
    #[doc(hidden)]
    pub fn look_ahead(&self, decision: &Decision) -> Result<Trial, Error> {
        self.run.trial(self.question.node, &self.make(decision, self.run.updated_at)?.outputs)
    }

    /// Takes the person's decision, and goes on.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check), or the error of a table that then fails. Either ends the run,
    /// and holds its record.
    pub fn decide(mut self, decision: &Decision, now: Timestamp) -> Result<Step<G>, Error> {
        self.run.updated_at = now;
        let made = self.make(decision, now).map_err(|error| self.run.end(error))?;
        self.run.given_mut(self.question.node).decision = Some(made);
        self.run.advance()
    }

    /// Ends the run with no determination. The error holds the record.
    #[must_use]
    pub fn abandon(mut self, why: &str, now: Timestamp) -> Error {
        self.run.end_at(self.question.node, ErrorKind::NoDetermination, why, now)
    }

    /// The run so far, with its snapshot, to store and [`resume`](super::resume) later.
    #[must_use]
    pub fn park(&self) -> Record {
        self.run.record(Status::Waiting, None)
    }
}
