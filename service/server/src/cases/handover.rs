//! Where a case has got to, in the form that is stored. Making one may run tables; storing it runs none.

use spine_core::policy::lifecycle::Disposal;
use spine_project::hosting;
use spine_runtime::{Error, ErrorKind, Record};

use super::{Case, Next, Outcome, State};
use crate::policies::PolicyVersion;
use crate::review::Wanted;
use crate::{clock, snapshots};

pub enum Handover {
    Rest(Rest),
    End(Box<Ending>),
}

/// Where a case is left until someone takes it up.
pub struct Rest {
    pub state: State,
    pub due_at: Option<i64>,
    /// Bare.
    pub parked: String,
    pub node: Option<String>,
    pub role: Option<String>,
    pub note: Option<String>,
    pub reviews: Vec<Wanted>,
}

pub struct Ending {
    pub outcome: Outcome,
    /// A code, or the workflow's own word.
    pub reason: Option<String>,
    pub detail: Option<String>,
    /// The lifecycle key of a case that is to be emitted.
    pub key: Option<String>,
    /// There is none if the case was stopped before its run had a step to stop at.
    pub record: Option<FinalRecord>,
}

pub struct FinalRecord {
    pub bare: String,
    pub sha256: String,
    /// Who decided, at any node.
    pub people: Vec<String>,
}

impl Handover {
    pub fn of(case: &Case, next: Next) -> Self {
        Self::Rest(match next {
            Next::Call(ask) => Rest { due_at: Some(clock::now()), ..Rest::new(State::Queued, &ask.park()) },
            Next::Retry { ask, at, why } => {
                Rest { due_at: Some(at), note: Some(why), ..Rest::new(State::RetryWait, &ask.park()) }
            }
            Next::Review(ask) => {
                Rest { reviews: Wanted::all(case, &ask), ..Rest::new(State::AwaitingReview, &ask.park()) }
            }
            Next::Person(ask) => Rest {
                node: Some(ask.node().to_owned()),
                note: Some(ask.node().to_owned()),
                role: role_name(ask.role()).map(str::to_owned),
                ..Rest::new(State::AwaitingPerson, &ask.park())
            },
            Next::Finish(ending) => return Self::End(ending),
        })
    }

    pub fn key(&self) -> Option<&str> {
        if let Self::End(ending) = self { ending.key.as_deref() } else { None }
    }

    /// Bare.
    pub fn record(&self) -> Option<&str> {
        match self {
            Self::Rest(rest) => Some(&rest.parked),
            Self::End(ending) => ending.record.as_ref().map(|record| record.bare.as_str()),
        }
    }

    /// The size of the record that it stores.
    pub fn bytes(&self) -> usize {
        self.record().map_or(0, str::len)
    }
}

/// A `decided_by` as a token names it. A folded YAML scalar ends in a line break.
pub(super) fn role_name(decided_by: Option<&str>) -> Option<&str> {
    decided_by.map(str::trim).filter(|role| !role.is_empty())
}

impl Rest {
    fn new(state: State, parked: &Record) -> Self {
        let parked = snapshots::bare(parked);
        Self { state, due_at: None, parked, node: None, role: None, note: None, reviews: Vec::new() }
    }
}

impl Ending {
    pub fn new(outcome: Outcome, reason: &str, detail: &str, record: Option<&Record>) -> Self {
        let detail = spine_core::text::printable(detail).into_owned();
        Self {
            outcome,
            reason: Some(reason.to_owned()),
            detail: Some(detail),
            key: None,
            record: record.map(FinalRecord::of),
        }
    }

    /// What was stored cannot be read back. That is no fact about the case.
    pub(super) fn damaged(error: Error) -> Self {
        Self::new(Outcome::FailedInfra, ErrorKind::DamagedRecord.code(), &error.to_string(), None)
    }

    pub(super) fn completed(policy: &PolicyVersion, case: &Case, record: &Record) -> Result<Self, Error> {
        let (disposal, reason) = hosting::disposal(&spine_runtime::replay(record)?)?;
        let outcome = match disposal {
            Disposal::Emit => Outcome::Emit,
            Disposal::Withhold => Outcome::Withhold,
            Disposal::Abstain => Outcome::Abstain,
            Disposal::Held => Outcome::Held,
        };
        let key = if outcome == Outcome::Emit { policy.checked.identity_of(&case.facts)?.key } else { None };
        Ok(Self { outcome, reason, detail: None, key, record: Some(FinalRecord::of(record)) })
    }

    pub fn bytes(&self) -> usize {
        self.record.as_ref().map_or(0, |record| record.bare.len())
    }
}

impl FinalRecord {
    fn of(record: &Record) -> Self {
        let bare = snapshots::bare(record);
        let mut people: Vec<_> = snapshots::decisions(&bare).into_iter().map(|(_, person)| person).collect();
        people.sort();
        people.dedup();
        Self { bare, sha256: record.sha256().to_owned(), people }
    }
}
