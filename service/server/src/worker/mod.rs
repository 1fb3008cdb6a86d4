//! Taking cases under a lease, and moving them on.

mod agents;
mod claim;
mod lease;
mod tables;

use std::time::Duration;

pub use agents::{run_agents, run_suspects};
use lease::Lease;
pub use lease::{Leases, keep_leases};
pub use tables::run_tables;

use crate::app::App;
use crate::cases::{Answer, Case, Changes, Ending, Handover, Lane, Next, Outcome};
use crate::problem::{Problem, Result};
use crate::server::attempt;
use crate::store::Tx;
use crate::{clock, log, review};

/// A case is given up once so many leases in a row have run out with no progress.
const MOST_CRASHES: i64 = 5;

struct Taken {
    case: Case,
    lease: Lease,
}

/// A case that has gone as far as it can, and is yet to be stored.
struct Ready {
    taken: Taken,
    handover: Handover,
    /// What has happened since the last write.
    notes: Vec<String>,
}

/// Moves on a case that the caller has just leased, as far as it goes with no agent.
///
/// If that fails the lease runs out, and a worker takes the case.
pub fn go_on(app: &App, case: Case) {
    attempt(&format!("case {}", case.id), || {
        let taken = Taken { lease: app.leases.keep(&case, Lane::Tables), case };
        let turn = app.turns.take(&taken.case.submitted_by);
        let ready = evaluate(app, taken)?;
        drop(turn);
        store_one(app, ready)
    });
}

fn evaluate(app: &App, taken: Taken) -> Result<Ready> {
    let mut notes = Vec::new();
    let next = begin(app, &taken.case, &mut notes)?;
    Ok(Ready { handover: Handover::of(&taken.case, next), taken, notes })
}

/// Runs a case from what is stored of it. After an error its lease runs out, which counts as a crash.
fn begin(app: &App, case: &Case, notes: &mut Vec<String>) -> Result<Next> {
    let finish = |ending| Next::Finish(Box::new(ending));
    if case.crashes >= MOST_CRASHES {
        let why = format!("its worker stopped {MOST_CRASHES} times while it had this case");
        return Ok(finish(Ending::new(Outcome::FailedInfra, "worker-crashed", &why, None)));
    }
    if clock::now() >= case.deadline {
        return Ending::stopped(app, case, Outcome::TimedOut, "case-limit", "the case ran out of time").map(finish);
    }
    let policy = case.policy(app)?;
    let stored_answer = case.answer.as_deref().and_then(Answer::from_json);
    let next = match (Next::of(&policy, case, case.step(&policy)), stored_answer) {
        (Next::Call(ask), Some(answer)) => Next::answered(&policy, case, ask, &answer),
        (next, _) => next,
    };
    match review::give_results(app, &policy, case, next, notes) {
        Err(problem) if problem.code == review::BROKEN => chain_broken(app, case, &problem).map(finish),
        next => next,
    }
}

/// No retry mends a chain of reviews.
fn chain_broken(app: &App, case: &Case, problem: &Problem) -> Result<Ending> {
    Ending::stopped(app, case, Outcome::FailedInfra, review::BROKEN, &problem.detail)
}

fn store_one(app: &App, mut ready: Ready) -> Result<()> {
    match (store(app, std::slice::from_ref(&ready)), &ready.handover) {
        (Err(problem), Handover::Rest(rest)) if problem.code == review::BROKEN => {
            ready.taken.case.record = Some(rest.parked.clone());
            ready.handover = Handover::End(Box::new(chain_broken(app, &ready.taken.case, &problem)?));
            store(app, &[ready])
        }
        (stored, _) => stored,
    }
}

/// In one transaction.
fn store(app: &App, batch: &[Ready]) -> Result<()> {
    let Some(first) = batch.first() else { return Ok(()) };
    let stored = persist(app, &first.taken.case, |tx| {
        let (mut changes, mut stored) = (Changes::new(), Vec::new());
        for Ready { taken, handover, notes } in batch {
            let note = (!notes.is_empty()).then(|| notes.join("; "));
            stored.push(changes.hand_on(tx, &taken.case, handover, note.as_deref())?);
        }
        changes.finish(app, tx).map(|()| stored)
    })?;
    for (ready, is_stored) in batch.iter().zip(stored) {
        match &ready.handover {
            _ if !is_stored => app.counters.fenced.inc(),
            Handover::Rest(rest) if rest.node.is_none() => app.signals.agents.raise(),
            Handover::End(ending) if matches!(ending.outcome, Outcome::FailedInfra | Outcome::TimedOut) => {
                let (id, reason) = (&ready.taken.case.id, ending.reason.as_deref().unwrap_or_default());
                log::warn(format_args!("case {id} ended as {} ({reason})", ending.outcome.as_str()));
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
                if app.signals.give_back.wait(Duration::from_millis(200)) {
                    return Err(problem);
                }
            }
            result => return result,
        }
    }
}
