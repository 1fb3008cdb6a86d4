//! What becomes of a case at each step of its run. Nothing here touches the database.

use spine_core::json;
use spine_core::workflow::lifecycle::Disposal;
use spine_runtime::workflow::{AskAgent, AskPerson, Reply, Request};
use spine_runtime::{Error, ErrorKind, Record, Step, Timestamp};

use super::{Case, Outcome};
use crate::policies::Policy;
use crate::snapshots;

pub enum Next {
    Call(AskAgent),
    Retry {
        ask: AskAgent,
        at: i64,
        why: String,
    },
    /// Every request that is open is for a review.
    Review(AskAgent),
    Person(AskPerson),
    Finish(Box<Ending>),
}

pub struct Ending {
    pub outcome: Outcome,
    /// A code, or the workflow's own word.
    pub reason: Option<String>,
    pub detail: Option<String>,
    /// The lifecycle key of a case that is to be emitted.
    pub key: Option<String>,
    pub record: Option<Record>,
    pub bare: Option<String>,
}

impl Next {
    /// Gives the run every supplied answer that it is waiting for, and sees where that leaves it.
    pub fn of(policy: &Policy, case: &Case, step: Result<Step, Error>) -> Self {
        match step {
            Ok(Step::Agent(ask)) => match supplied(case, &ask) {
                Some((request, text)) => Self::of(policy, case, answer(ask, &request, Reply::supplied(&text))),
                None if ask.request().work_unit.is_some() => Self::Review(ask),
                None => Self::Call(ask),
            },
            Ok(Step::Person(ask)) => Self::Person(ask),
            Ok(Step::Done(done)) => {
                Self::Finish(Box::new(Ending::completed(policy, case, done.record()).unwrap_or_else(Ending::damaged)))
            }
            Err(error) if error.record().is_none() => Self::Finish(Box::new(Ending::damaged(error))),
            Err(error) => Self::ended(Outcome::Withhold, error.code(), &error),
        }
    }

    /// Takes an agent's answer through its gate.
    pub fn answered(policy: &Policy, case: &Case, ask: AskAgent, request: &Request, reply: Reply<'_>) -> Self {
        Self::of(policy, case, answer(ask, request, reply))
    }

    /// For a run that `error` ended with no final verdict.
    pub fn ended(outcome: Outcome, reason: &str, error: &Error) -> Self {
        Self::Finish(Box::new(Ending::new(outcome, reason, &error.to_string(), error.record().cloned())))
    }

    pub fn key(&self) -> Option<&str> {
        if let Self::Finish(ending) = self { ending.key.as_deref() } else { None }
    }
}

fn supplied(case: &Case, ask: &AskAgent) -> Option<(Request, String)> {
    let edges = json::parse(&case.edges).ok()?;
    let edges = edges.root();
    edges.members().next()?;
    ask.requests().into_iter().find_map(|request| {
        let text = edges.get(&request.node)?.source().to_owned();
        Some((request, text))
    })
}

/// A draft is only advice, so the person is asked without one that the gate rejects.
fn answer(ask: AskAgent, request: &Request, reply: Reply<'_>) -> Result<Step, Error> {
    let before = request.is_draft.then(|| ask.park());
    match (ask.answer_node(&request.node, reply, Timestamp::now()), before) {
        (Err(error), Some(parked)) if error.kind() == ErrorKind::GateRejected => match spine_runtime::resume(parked)? {
            Step::Agent(ask) => ask.skip_draft(),
            _ => Err(error),
        },
        (step, _) => step,
    }
}

impl Ending {
    pub fn new(outcome: Outcome, reason: &str, detail: &str, record: Option<Record>) -> Self {
        let (reason, detail) = (Some(reason.to_owned()), Some(spine_core::text::printable(detail).into_owned()));
        Self { outcome, reason, detail, key: None, bare: record.as_ref().map(snapshots::bare), record }
    }

    /// What was stored cannot be read back. That is no fact about the case.
    fn damaged(error: Error) -> Self {
        Self::new(Outcome::FailedInfra, ErrorKind::DamagedRecord.code(), &error.to_string(), None)
    }

    /// The outcome is read from a replay, so nothing is emitted that its record would not bear out.
    fn completed(policy: &Policy, case: &Case, record: Record) -> Result<Self, Error> {
        let replayed = spine_runtime::replay(&record)?;
        let mut mapping = None;
        if !policy.checked.lifecycle.outcomes.is_empty() {
            let verdicts = replayed.verdicts_json();
            let tape = snapshots::parse(&verdicts).expect("a replay writes JSON");
            mapping = policy.checked.mapping_for(tape.root())?;
        }
        let outcome = match mapping.map_or(Disposal::Emit, |mapping| mapping.then) {
            Disposal::Emit => Outcome::Emit,
            Disposal::Withhold => Outcome::Withhold,
            Disposal::Abstain => Outcome::Abstain,
            Disposal::Held => Outcome::Held,
        };
        let key = if outcome == Outcome::Emit { policy.checked.key_of(&case.facts)? } else { None };
        let reason = mapping.and_then(|mapping| mapping.reason.clone());
        Ok(Self { outcome, reason, detail: None, key, bare: Some(snapshots::bare(&record)), record: Some(record) })
    }
}
