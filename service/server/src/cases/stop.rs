//! Ending a case from outside its run.

use spine_runtime::{Record, Step, Timestamp};

use super::{Case, Changes, Ending, Outcome, State};
use crate::app::App;
use crate::policies::PolicyVersion;
use crate::problem::{Problem, Result};
use crate::server::unpanicked;
use crate::store::Tx;

impl Ending {
    /// Its record keeps what the run had been given, and has no final verdict. It may run the case's tables.
    pub fn stopped(app: &App, case: &Case, outcome: Outcome, reason: &str, why: &str) -> Result<Self> {
        let record = match unpanicked(|| Ok(record(&*case.policy(app)?, case, why))) {
            Ok(record) => record,
            Err(problem) if problem.is_passing() => return Err(problem),
            // A snapshot that does not load must not make its cases impossible to stop.
            Err(_) => None,
        };
        Ok(Self::new(outcome, reason, why, record.as_ref()))
    }
}

fn record(policy: &PolicyVersion, case: &Case, why: &str) -> Option<Record> {
    let can_wait = policy.checked.nodes.iter().any(|node| node.decision().is_none() || node.human().is_some());
    if !can_wait {
        return None;
    }
    let error = match case.step(policy).ok()? {
        Step::Agent(ask) => ask.cancel(why, Timestamp::now()),
        Step::Person(ask) => ask.abandon(why, Timestamp::now()),
        // A record of this would hold verdicts, and a stopped case has none.
        Step::Done(_) => return None,
    };
    error.record().cloned()
}

/// A case as it was read, and the ending that cancels it from there.
pub(super) struct Cancellation {
    case: Case,
    ending: Ending,
}

impl Cancellation {
    pub fn prepare(app: &App, id: &str, reason: &str, why: &str) -> Result<Self> {
        let case = app.store.read(|tx| super::find(tx, id))?;
        if let Some(outcome) = case.outcome {
            return Err(Problem::conflict("ended", format!("the case has already ended, as `{}`", outcome.as_str())));
        }
        let ending = Ending::stopped(app, &case, Outcome::Cancelled, reason, why)?;
        Ok(Self { case, ending })
    }

    pub fn bytes(&self) -> usize {
        self.case.bytes() + self.ending.bytes()
    }

    /// A worker that has the case is fenced off. It is false if the run has moved on, so that the ending is stale.
    pub fn store(&self, tx: &mut Tx<'_>, changes: &mut Changes) -> Result<bool> {
        let case = super::lock(tx, &self.case.id)?;
        if case.state == State::Terminal || case.record != self.case.record {
            return Ok(false);
        }
        changes.end(tx, &case, &self.ending)
    }
}

pub(super) fn cancel(app: &App, id: &str, why: &str) -> Result<()> {
    loop {
        let cancellation = Cancellation::prepare(app, id, "requested", why)?;
        let is_stored = app.store.write(|tx| {
            let mut changes = Changes::new();
            let is_stored = cancellation.store(tx, &mut changes)?;
            changes.finish(app, tx).map(|()| is_stored)
        })?;
        if is_stored {
            return Ok(());
        }
    }
}
