//! A case: one run of a workflow, stored at every point where it may have to wait.
//!
//! Whoever changes a case must bring its current `fence`, which rises each time that it changes hands.
//! So a worker that has lost its lease, or whose case was cancelled, changes nothing, and a case ends once.
//!
//! No table runs while the store is in use. A case is read, its [`Handover`] is worked out, and then that is written.

mod access;
mod changes;
mod consider;
mod decide;
mod handover;
mod list;
mod next;
mod routes;
pub mod search;
mod stop;
mod submit;
pub mod switch;
mod view;

use std::sync::Arc;

pub use access::{Heading, IS_UNHELD, warn_of_unheld};
pub use changes::{Changes, Finished};
pub use decide::*;
pub use handover::{Ending, Handover};
pub use next::{Answer, Next};
pub use routes::routes;
use spine_runtime::{Error, Step};
pub use submit::{count_queue, supplied_edges};

use crate::app::App;
use crate::clock;
use crate::policies::PolicyVersion;
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params, words};

words! {
    pub enum State {
        Queued = "queued",
        Leased = "leased",
        Running = "running",
        AwaitingPorts = "awaiting_ports",
        RetryWait = "retry_wait",
        AwaitingPerson = "awaiting_person",
        AwaitingReview = "awaiting_review",
        Terminalizing = "terminalizing",
        Terminal = "terminal",
    }
}

words! {
    pub enum Outcome {
        Emit = "emit",
        Supersede = "supersede",
        Withhold = "withhold",
        Abstain = "abstain",
        Held = "held",
        Cancelled = "cancelled",
        TimedOut = "timed_out",
        FailedInfra = "failed_infra",
    }
}

words! {
    /// Cases that only need tables have workers of their own, so that a slow model holds none of them up.
    pub enum Lane {
        Tables = "tables",
        Agents = "agents",
        /// Cases that were in hand at several crashes. A process runs one at a time, which shows the one to blame.
        Suspects = "suspects",
    }
}

impl State {
    /// No worker has it or is due to, and its clock is stopped.
    pub fn is_parked(self) -> bool {
        matches!(self, Self::AwaitingPerson | Self::AwaitingReview)
    }
}

impl Outcome {
    pub fn is_emitted(self) -> bool {
        matches!(self, Self::Emit | Self::Supersede)
    }
}

#[derive(Clone)]
pub struct Case {
    pub seq: i64,
    pub id: String,
    pub workflow: String,
    pub version: String,
    pub snapshot_sha256: String,
    pub submitted_by: String,
    pub tier: String,
    pub lease: i64,
    pub state: State,
    pub fence: i64,
    pub failures: i64,
    pub stage_deadline: Option<i64>,
    pub deadline: i64,
    pub outcome: Option<Outcome>,
    pub created_at: i64,
    pub updated_at: i64,
    pub facts: String,
    /// The supplied answers, as a JSON object keyed by node.
    pub edges: String,
    /// Bare.
    pub record: Option<String>,
    /// Who should decide, while it waits for a person.
    pub role: Option<String>,
    /// Leases that have run out since it last made progress.
    pub crashes: i64,
    /// An [`Answer`] that the record does not have yet.
    pub answer: Option<String>,
}

impl Case {
    pub const COLUMNS: &str = "seq, id, workflow, version, snapshot_sha256, submitted_by, tier, lease, state, fence, \
        failures, stage_deadline, deadline, outcome, created_at, updated_at, facts, edges, record, role, crashes, answer";
    pub const WIDTH: usize = 22;

    pub fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            seq: row.get(0)?,
            id: row.get(1)?,
            workflow: row.get(2)?,
            version: row.get(3)?,
            snapshot_sha256: row.get(4)?,
            submitted_by: row.get(5)?,
            tier: row.get(6)?,
            lease: row.get(7)?,
            state: row.get(8)?,
            fence: row.get(9)?,
            failures: row.get(10)?,
            stage_deadline: row.get(11)?,
            deadline: row.get(12)?,
            outcome: row.get(13)?,
            created_at: row.get(14)?,
            updated_at: row.get(15)?,
            facts: row.get(16)?,
            edges: row.get(17)?,
            record: row.get(18)?,
            role: row.get(19)?,
            crashes: row.get(20)?,
            answer: row.get(21)?,
        })
    }

    pub fn policy(&self, app: &App) -> Result<Arc<PolicyVersion>> {
        app.policies.of(&app.store, &self.snapshot_sha256)
    }

    /// The size of what it has stored.
    pub fn bytes(&self) -> usize {
        self.facts.len() + self.edges.len() + self.record.as_ref().map_or(0, String::len)
    }

    /// Its deadline if it is taken up now: the time for which it was parked does not count.
    fn deadline_from(&self, now: i64) -> i64 {
        if self.state.is_parked() { self.deadline + now - self.updated_at } else { self.deadline }
    }

    /// Where its run stands: at its last checkpoint, or else at the start.
    pub fn step(&self, policy: &PolicyVersion) -> Result<Step, Error> {
        match &self.record {
            // If it is too damaged to be made whole, `resume` says so in its own way.
            Some(bare) => spine_runtime::resume(policy.whole(bare).as_ref().unwrap_or(bare)),
            None => policy.runnable.start(policy.runnable.read_facts(&self.facts)?, clock::timestamp(self.created_at)),
        }
    }
}

pub fn find(tx: &mut Tx<'_>, id: &str) -> Result<Case> {
    select(tx, id, "")
}

/// Keeps everyone else from changing the case until the transaction ends.
pub fn lock(tx: &mut Tx<'_>, id: &str) -> Result<Case> {
    select(tx, id, " FOR UPDATE")
}

fn select(tx: &mut Tx<'_>, id: &str, locking: &str) -> Result<Case> {
    let row = tx.optional(&format!("SELECT {} FROM cases WHERE id = $1{locking}", Case::COLUMNS), params![id])?;
    Case::read(&row.ok_or_else(no_such_case)?)
}

fn no_such_case() -> Problem {
    Problem::not_found("there is no such case")
}
