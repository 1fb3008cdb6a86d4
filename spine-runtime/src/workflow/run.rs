//! The step function.

use std::fmt;

use spine_core::budget::Budget;
use spine_core::error;
use spine_core::record::Record;
use spine_core::value::Value;

use super::agent::AskAgent;
use super::given::Given;
use super::graph::Graph;
use super::loaded::Workflow;
use super::pass::{Halted, Pass, Question, Stop};
use super::person::AskPerson;
use super::record::{Ending, Status};
use crate::{Error, ErrorKind, Timestamp};

/// What a run needs next. It is `Send`, so it can be held across an `.await`.
#[must_use = "a run goes on only when its step is answered"]
pub enum Step<G: Graph = Workflow> {
    /// An agent's answer, for an edge node or as a draft, or the result of a review.
    Agent(AskAgent<G>),
    /// A named person's decision.
    Person(AskPerson<G>),
    /// Nothing: every node has its verdict.
    Done(Done<G>),
}

/// A run that has completed.
pub struct Done<G: Graph = Workflow> {
    /// The verdict of each node.
    pub verdicts: G::Verdicts,
    run: Box<Run<G>>,
}

impl<G: Graph> Done<G> {
    /// Writes and hashes the run's record.
    #[must_use]
    pub fn record(&self) -> Record {
        self.run.record(Status::Completed, None)
    }

    /// The same, in half the memory: writing a record computes the verdicts again, so these are dropped first.
    #[must_use]
    pub fn into_record(self) -> Record {
        let Self { verdicts, run } = self;
        drop(verdicts);
        run.record(Status::Completed, None)
    }
}

/// Everything that has been given to a run. The verdicts follow from it.
pub(super) struct Run<G: Graph> {
    pub graph: G,
    pub facts: G::Facts,
    pub answers: G::Answers,
    given: Vec<Given>,
    /// Set if the date is out of range, or the `only_if` of an edge node cannot be computed. No agent is then called.
    pub refusal: Option<Error>,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What came of the tables. It is `None` while an edge node is unanswered.
pub(super) type Evaluated<G> = Option<Result<<G as Graph>::Verdicts, Stop>>;

/// The first step of a run.
#[inline]
pub fn start<G: Graph>(graph: G, facts: G::Facts, now: Timestamp) -> Result<Step<G>, Error> {
    Run::new(graph, facts, now).advance()
}

impl<G: Graph> Run<G> {
    #[inline]
    pub fn new(graph: G, facts: G::Facts, now: Timestamp) -> Box<Self> {
        let (given, answers) = (Vec::new(), G::Answers::default());
        let mut run = Box::new(Self { graph, facts, answers, given, refusal: None, started_at: now, updated_at: now });
        run.refusal = run.skip_edges().err();
        run
    }

    fn skip_edges(&mut self) -> Result<(), Error> {
        let plan = self.graph.plan();
        // A record says at which node its run stopped, and this one gets no further than the first.
        self.graph.check_date(&self.facts).map_err(|error| plan.node(0).locate(error))?;
        let budget = Budget::in_language(plan.outline.language);
        for node in 0..plan.outline.edges {
            if !self.graph.is_called(node, &self.facts, &budget).map_err(|error| plan.node(node).locate(error))? {
                Given::at_mut(&mut self.given, node).is_skipped = true;
            }
        }
        Ok(())
    }

    pub fn given(&self, node: usize) -> &Given {
        Given::at(&self.given, node)
    }

    pub fn given_mut(&mut self, node: usize) -> &mut Given {
        Given::at_mut(&mut self.given, node)
    }

    /// Whether an edge node's agent is asked at all.
    pub fn takes_answer(&self, node: usize) -> bool {
        self.refusal.is_none() && !self.given(node).is_skipped
    }

    pub fn unanswered(&self) -> impl Iterator<Item = usize> {
        let called = (0..self.graph.plan().outline.edges).filter(|&node| self.takes_answer(node));
        called.filter(|&node| self.given(node).answer.is_none() && self.is_ready(node))
    }

    /// Runs the tables, unless an edge node is unanswered. Their entries go to `entries`.
    pub fn evaluate(&self, entries: Option<&mut String>) -> Evaluated<G> {
        if let Some(refusal) = &self.refusal {
            return Some(Err(Stop::Failed(refusal.clone())));
        }
        if self.unanswered().next().is_some() {
            return None;
        }
        Some(self.pass(entries))
    }

    #[inline]
    fn pass(&self, entries: Option<&mut String>) -> Result<G::Verdicts, Stop> {
        let (plan, is_written) = (self.graph.plan(), entries.is_some());
        let mut pass = Pass::new(plan, &self.given, entries);
        let verdicts = self.graph.evaluate(&self.facts, &self.answers, &mut pass);
        if !is_written && pass.must_be_measured(plan) {
            drop(verdicts);
            drop(pass);
            return self.pass(Some(&mut String::new()));
        }
        match pass.stop() {
            Some(stop) => Err(stop),
            None => verdicts.map_err(|Halted| unreachable!("a pass halts only once it has stopped")),
        }
    }

    /// The outputs that are recommended where the run waits.
    pub fn recommended_again(&self) -> Vec<Value> {
        let mut pass = Pass::new(self.graph.plan(), &self.given, None);
        pass.keep_recommendation();
        _ = self.graph.evaluate(&self.facts, &self.answers, &mut pass);
        match pass.stop() {
            Some(Stop::Person(Question { outputs: Some(outputs), .. })) => outputs,
            _ => unreachable!("a run that has been given nothing more waits where it did"),
        }
    }

    /// Whether a human node has a drafting agent that has not been heard from.
    pub fn needs_draft(&self, node: usize) -> bool {
        let given = self.given(node);
        self.graph.plan().node(node).agent.is_some() && given.answer.is_none() && !given.is_draft_skipped
    }

    pub fn advance(self: Box<Self>) -> Result<Step<G>, Error> {
        let Some(evaluated) = self.evaluate(None) else { return Ok(Step::Agent(AskAgent::new(self, None))) };
        match evaluated {
            Ok(verdicts) => Ok(Step::Done(Done { verdicts, run: self })),
            Err(Stop::Person(question)) if self.needs_draft(question.node) => {
                Ok(Step::Agent(AskAgent::new(self, Some(question))))
            }
            Err(Stop::Person(question)) => Ok(Step::Person(AskPerson::new(self, question))),
            Err(Stop::Failed(error)) => Err(self.end(error)),
        }
    }

    /// Ends the run with an error, which is given the record that says so.
    #[cold]
    pub fn end(&self, error: Error) -> Error {
        let status = if error.kind() == ErrorKind::NoDetermination { Status::NoDetermination } else { Status::Failed };
        let ending = Ending { code: error.code(), message: &error.to_string(), node: error.node().unwrap_or_default() };
        let record = self.record(status, Some(&ending));
        error::with_record(error, record)
    }

    #[cold]
    pub fn end_at(&mut self, node: usize, kind: ErrorKind, why: &str, now: Timestamp) -> Error {
        self.updated_at = now;
        self.end(error::at_node(error::new(kind, why), kind, self.graph.plan().id(node), ""))
    }
}

impl<G: Graph> fmt::Debug for Step<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(ask) => f.debug_tuple("Agent").field(&ask.node()).finish(),
            Self::Person(ask) => f.debug_tuple("Person").field(&ask.node()).finish(),
            Self::Done(_) => f.write_str("Done"),
        }
    }
}
