//! Where the parts of the server are put together.

use std::time::Duration;

use crate::app::App;
use crate::cases::Finished;
use crate::http::Route;
use crate::problem::Result;
use crate::store::{Migration, Tx, migration};
use crate::{auth, cases, delivery, erasure, evaluate, health, inbox, ledger, metrics, operations, review, worker};

/// Each is applied once, by its name. One that has been released is never edited.
pub const MIGRATIONS: &[Migration] = &[
    migration!("0001_tokens"),
    migration!("0002_cases"),
    migration!("0100_ledger"),
    migration!("0101_inbox"),
    migration!("0200_review"),
    migration!("0300_vouching"),
    migration!("0400_roles_and_load"),
    migration!("0401_two_scores"),
    migration!("0402_ledger"),
    migration!("0500_search"),
    migration!("0501_review_leads"),
    migration!("0502_erasure"),
];

/// Each has a thread, and returns when the server stops.
pub const WORKERS: &[fn(&App)] =
    &[worker::run_tables, worker::run_agents, worker::run_suspects, delivery::run, health::watch];

/// Work that every process does now and then, on a thread of its own.
pub struct Job {
    pub name: &'static str,
    pub every: Duration,
    pub run: fn(&App) -> Result<()>,
}

pub const JOBS: &[Job] = &[
    Job { name: "kill switch", every: Duration::from_secs(1), run: cases::switch::sweep },
    Job { name: "queue length", every: Duration::from_secs(1), run: cases::count_queue },
    Job { name: "reviewing agents", every: Duration::from_millis(250), run: review::ask_reviewers },
    Job { name: "pruning adjustments", every: Duration::from_secs(60), run: review::prune },
    Job { name: "erasure", every: Duration::from_secs(1), run: erasure::sweep },
];

pub fn routes() -> Vec<Route> {
    let parts = [
        health::routes(),
        operations::routes(),
        auth::routes(),
        cases::routes(),
        cases::switch::routes(),
        delivery::routes(),
        erasure::routes(),
        evaluate::routes(),
        ledger::routes(),
        inbox::routes(),
        review::routes(),
    ];
    parts.into_iter().flatten().collect()
}

/// Called once, and last, in each transaction that ends cases.
pub fn finished(app: &App, tx: &mut Tx<'_>, cases: &[Finished]) -> Result<()> {
    delivery::enqueue(app, tx, cases)?;
    metrics::count(tx, cases)?;
    ledger::append(app, tx, cases)
}
