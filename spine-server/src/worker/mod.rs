//! Taking cases under a lease, and moving them on.

mod agents;

use std::sync::Arc;
use std::time::Duration;

pub use agents::Calls;

use crate::app::App;
use crate::cases::switch::IS_RELEASED;
use crate::cases::{Case, Changes, Ending, Lane, Next, Outcome, State};
use crate::policies::Policy;
use crate::problem::Result;
use crate::server::{attempt, unpanicked};
use crate::store::{Tx, params};
use crate::{clock, log};

/// Cases that share one transaction.
const BATCH: i64 = 64;

/// Runs some cases that need no agent. It is false if there were none.
pub fn run_tables(app: &App) -> Result<bool> {
    let cases = claim(app, Lane::Tables, BATCH)?;
    let ready = |case: Case| Some((attempt(&format!("case {}", case.id), || begin(app, &case))?.1, case));
    let mut ready: Vec<_> = cases.into_iter().filter_map(ready).collect();
    ready.sort_by(|(a, first), (b, second)| (a.key(), first.seq).cmp(&(b.key(), second.seq)));
    match hand_on(app, &ready, None) {
        // One bad case must not keep the others back.
        Err(problem) if !problem.is_passing() => {
            ready.chunks(1).for_each(|one| _ = attempt(&format!("case {}", one[0].1.id), || hand_on(app, one, None)));
        }
        result => result?,
    }
    Ok(!ready.is_empty())
}

/// Leases the cases that have been due longest: new ones, retries, and those whose worker fell silent.
fn claim(app: &App, lane: Lane, most: i64) -> Result<Vec<Case>> {
    let sql = format!(
        "SELECT {} FROM cases WHERE lane = $1 AND due_at <= $2 AND {IS_RELEASED}
         ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED",
        Case::COLUMNS
    );
    app.store.write(|tx| {
        let (now, mut changes) = (clock::now(), Changes::new());
        let mut cases = tx.query(&sql, params![lane, now, most])?.iter().map(Case::read).collect::<Result<Vec<_>>>()?;
        for case in &mut cases {
            let is_orphan = !matches!(case.state, State::Queued | State::RetryWait);
            changes.event(case.seq, State::Leased, is_orphan.then_some("the last lease ran out"));
            (case.state, case.fence) = (State::Leased, case.fence + 1);
        }
        let update =
            "UPDATE cases SET state = 'leased', fence = fence + 1, due_at = $1 + lease, updated_at = $1 WHERE seq";
        tx.execute_in(update, params![now], &cases.iter().map(|case| case.seq).collect::<Vec<_>>())?;
        changes.finish(app, tx).map(|()| cases)
    })
}

/// After an error the lease runs out and the case is tried again, until its own time does.
fn begin(app: &App, case: &Case) -> Result<(Option<Arc<Policy>>, Next)> {
    let sha256 = &case.snapshot_sha256;
    let policy = app.policies.cached(sha256).map_or_else(|| app.store.read(|tx| app.policies.of(tx, sha256)), Ok);
    if clock::now() >= case.deadline {
        let policy = match policy {
            Err(problem) if problem.is_passing() => return Err(problem),
            policy => policy.ok(),
        };
        let stop =
            |policy| Ok(Ending::stopped(policy, case, Outcome::TimedOut, "case-limit", "the case ran out of time"));
        return Ok((None, Next::Finish(Box::new(unpanicked(|| stop(policy.as_deref())).or_else(|_| stop(None))?))));
    }
    let policy = policy?;
    let next = Next::of(&policy, case, case.step(&policy));
    Ok((Some(policy), next))
}

fn hand_on(app: &App, ready: &[(Next, Case)], note: Option<&str>) -> Result<()> {
    let Some((_, first)) = ready.first() else { return Ok(()) };
    let stored = persist(app, first, |tx| {
        let mut changes = Changes::new();
        let stored =
            ready.iter().map(|(next, case)| changes.hand_on(tx, case, next, note)).collect::<Result<Vec<_>>>()?;
        changes.finish(app, tx).map(|()| stored)
    })?;
    for ((next, case), is_stored) in ready.iter().zip(stored) {
        match next {
            _ if !is_stored => app.counters.fenced(),
            Next::Call(_) => app.signals.agents.raise(),
            Next::Finish(ending) if matches!(ending.outcome, Outcome::FailedInfra | Outcome::TimedOut) => {
                let reason = ending.reason.as_deref().unwrap_or_default();
                log::warn(format_args!("case {} ended as {} ({reason})", case.id, ending.outcome.as_str()));
            }
            _ => {}
        }
    }
    app.signals.outbox.raise();
    Ok(())
}

/// Waits out a database that is down, since an answer in hand has been paid for. The fence makes it safe to repeat.
fn persist<T>(app: &App, case: &Case, mut work: impl FnMut(&mut Tx<'_>) -> Result<T>) -> Result<T> {
    loop {
        match app.store.write(&mut work) {
            Err(problem) if problem.is_passing() && clock::now() < case.deadline => {
                if app.signals.stop.wait(Duration::from_millis(200)) {
                    return Err(problem);
                }
            }
            result => return result,
        }
    }
}
