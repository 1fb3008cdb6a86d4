//! Cases that need no agent. One thread claims and stores them in batches, and others evaluate them.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::claim::{BATCH, claim};
use super::{Ready, Taken, evaluate, store, store_one};
use crate::app::App;
use crate::cases::Lane;
use crate::problem::Result;
use crate::server::{attempt, repeat};
use crate::signal::lock;
use crate::turns::{self, SHARES};

/// How long the quick cases of a batch wait for the slow ones, so as to share their commit.
const GATHERING: Duration = Duration::from_millis(20);
/// A larger case is stored by its own thread, which makes no other until then.
const LARGEST_IN_A_BATCH: usize = 256 << 10;

/// Until the server stops, and the cases in hand are done.
pub fn run_tables(app: &App) {
    let desk = Desk::new(turns::share());
    thread::scope(|scope| {
        for _ in 0..SHARES * desk.share {
            scope.spawn(|| work(app, &desk));
        }
        repeat(app, "tables", &app.signals.tables, || {
            let has_claimed = fill(app, &desk);
            flush(app, &desk).and(has_claimed)
        });
        while !desk.gather() {
            attempt("tables", || flush(app, &desk));
        }
        desk.close();
    });
    attempt("tables", || flush(app, &desk));
}

/// It is false if there was nothing to claim.
fn fill(app: &App, desk: &Desk) -> Result<bool> {
    // With many callers behind, each gets only what can run at once, so that memory does not follow the backlog.
    let is_crowded = app.leases.count(Lane::Tables) >= SHARES * BATCH;
    let taken = claim(app, Lane::Tables, BATCH, if is_crowded { desk.share } else { BATCH })?;
    if taken.is_empty() {
        return Ok(false);
    }
    desk.add(taken);
    desk.gather();
    Ok(true)
}

fn flush(app: &App, desk: &Desk) -> Result<()> {
    let mut batch = std::mem::take(&mut lock(&desk.state).ready);
    // Lifecycle keys are locked in one order.
    batch.sort_by(|a, b| (a.handover.key(), a.taken.case.seq).cmp(&(b.handover.key(), b.taken.case.seq)));
    match store(app, &batch) {
        // One bad case must not keep the others back.
        Err(problem) if !problem.is_passing() => {
            for ready in batch {
                attempt(&format!("case {}", ready.taken.case.id), || store_one(app, ready));
            }
            Ok(())
        }
        stored => stored,
    }
}

fn work(app: &App, desk: &Desk) {
    while let Some(taken) = desk.next() {
        let caller = taken.case.submitted_by.clone();
        let ready = attempt(&format!("case {}", taken.case.id), || {
            if taken.lease.is_lost() {
                app.counters.fenced.inc();
                return Ok(None);
            }
            let ready = evaluate(app, taken)?;
            let is_large = ready.handover.bytes() > LARGEST_IN_A_BATCH;
            if is_large { store_one(app, ready).map(|()| None) } else { Ok(Some(ready)) }
        });
        desk.finish(&caller, ready.flatten());
        app.signals.tables.raise();
    }
}

/// The cases in hand, on their way from being claimed to being stored.
struct Desk {
    /// How many of one caller's cases may be evaluated at once.
    share: usize,
    state: Mutex<State>,
    has_work: Condvar,
    has_settled: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Taken>,
    /// The submitter of each case that is being evaluated.
    running: Vec<String>,
    ready: Vec<Ready>,
    is_closed: bool,
}

impl State {
    fn is_settled(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }

    fn running_for(&self, taken: &Taken) -> usize {
        self.running.iter().filter(|caller| **caller == taken.case.submitted_by).count()
    }
}

impl Desk {
    fn new(share: usize) -> Self {
        Self { share, state: Mutex::default(), has_work: Condvar::new(), has_settled: Condvar::new() }
    }

    /// Wakes one thread, which is quickest for quick cases. [`Self::gather`] wakes the rest.
    fn add(&self, taken: Vec<Taken>) {
        lock(&self.state).waiting.extend(taken);
        self.has_work.notify_one();
    }

    /// Whether every case was evaluated within a moment.
    fn gather(&self) -> bool {
        let waited = self.has_settled.wait_timeout_while(lock(&self.state), GATHERING, |state| !state.is_settled());
        let is_settled = waited.unwrap_or_else(PoisonError::into_inner).0.is_settled();
        if !is_settled {
            self.has_work.notify_all();
        }
        is_settled
    }

    /// Waits for the oldest case of the callers who have the fewest running. It is `None` once the desk is closed.
    fn next(&self) -> Option<Taken> {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let places = state.waiting.iter().enumerate().map(|(place, taken)| (state.running_for(taken), place));
            if let Some((_, place)) = places.min().filter(|(running, _)| *running < self.share) {
                let taken = state.waiting.remove(place)?;
                state.running.push(taken.case.submitted_by.clone());
                return Some(taken);
            }
            state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn finish(&self, caller: &str, ready: Option<Ready>) {
        let mut state = lock(&self.state);
        if let Some(place) = state.running.iter().position(|running| running == caller) {
            state.running.swap_remove(place);
        }
        state.ready.extend(ready);
        if state.is_settled() {
            self.has_settled.notify_one();
        }
    }

    fn close(&self) {
        lock(&self.state).is_closed = true;
        self.has_work.notify_all();
    }
}
