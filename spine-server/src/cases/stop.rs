//! Ending a case from outside its run.

use spine_runtime::{Record, Step, Timestamp};

use super::{Case, Changes, Ending, Outcome, State};
use crate::app::App;
use crate::policies::Policy;
use crate::problem::{Problem, Result};
use crate::store::Tx;

impl Ending {
    /// Its record keeps what the run had been given, and has no final verdict.
    pub fn stopped(policy: Option<&Policy>, case: &Case, outcome: Outcome, reason: &str, why: &str) -> Self {
        Self::new(outcome, reason, why, policy.and_then(|policy| record(policy, case, why)))
    }
}

fn record(policy: &Policy, case: &Case, why: &str) -> Option<Record> {
    let error = match case.step(policy).ok()? {
        Step::Agent(ask) => ask.cancel(why, Timestamp::now()),
        Step::Person(ask) => ask.abandon(why, Timestamp::now()),
        // A record of this would hold verdicts, and a stopped case has none.
        Step::Done(_) => return None,
    };
    error.record().cloned()
}

impl Changes {
    /// Cancels a locked case. A worker that has it is fenced off.
    pub(super) fn cancel(&mut self, app: &App, tx: &mut Tx<'_>, case: &Case, reason: &str, why: &str) -> Result<()> {
        if case.state == State::Terminal {
            let outcome = case.outcome.map_or("", Outcome::as_str);
            return Err(Problem::conflict("ended", format!("the case has already ended, as `{outcome}`")));
        }
        // A snapshot that does not load must not make its cases impossible to stop.
        let policy = match app.policies.of(tx, &case.snapshot_sha256) {
            Err(problem) if problem.is_passing() => return Err(problem),
            policy => policy.ok(),
        };
        self.end(tx, case, &Ending::stopped(policy.as_deref(), case, Outcome::Cancelled, reason, why)).map(drop)
    }
}
