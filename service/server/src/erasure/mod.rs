//! Erasing the facts and answers of a case that has ended: at once, at a time that is set, or after the retention.
//!
//! One transaction removes them all, and signs the statement that takes the record's place in the ledger.
//! Nothing erases a case that the webhook has not taken, unless an admin says that the delivery is to be given up.

mod due;
mod remove;
mod routes;
mod view;

pub use due::{overdue, sweep};
pub use routes::routes;
use spine_ledger::Grounds;
pub use view::{Deciders, Erasure, of_case};

use crate::app::App;
use crate::auth::{Caller, Role};
use crate::cases::{Changes, State};
use crate::problem::{Problem, Result};
use crate::server::attempt;
use crate::store::{Tx, params};
use crate::{clock, delivery};

/// The code of each problem that says that a case has been erased.
pub const ERASED: &str = "erased";

/// What to do if the webhook has not yet taken the case.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Undelivered {
    Refuse,
    Discard,
}

/// The answer to a request for what has been erased.
pub fn gone(erased_at: i64) -> Problem {
    Problem::new(410, ERASED, format!("the facts and answers of this case were erased at {}", clock::text(erased_at)))
}

/// Erases an ended case now. One that has been erased is left as it is.
pub fn erase(app: &App, caller: &Caller, id: &str, reason: Option<String>) -> Result<()> {
    erase_now(app, caller, id, reason, Undelivered::Refuse)
}

fn erase_now(app: &App, caller: &Caller, id: &str, reason: Option<String>, undelivered: Undelivered) -> Result<()> {
    caller.require(Role::Admin)?;
    app.store.write(|tx| {
        let case = Ended::lock(tx, id)?;
        if case.erased_at.is_some() {
            return Ok(());
        }
        if undelivered == Undelivered::Refuse && delivery::is_pending(tx, case.seq)? {
            return Err(Problem::conflict(
                "undelivered",
                "the webhook has not taken this case, and its verdicts would be lost: wait for the delivery, set a \
                 time for the erasure, or give the delivery up with `discard_delivery` in the API",
            ));
        }
        let grounds = Grounds::Request { by: &caller.name, reason: reason.as_deref() };
        remove::case(app, tx, case.seq, clock::now(), grounds).map(drop)
    })?;
    // The erasure stands whether or not this succeeds, and `sweep` tries it again.
    attempt("erasure", || remove::scrub(app));
    Ok(())
}

/// Sets the time from which an ended case is erased, in place of the retention. `None` takes that back,
/// unless that would erase the case at once.
pub fn schedule(app: &App, caller: &Caller, id: &str, at: Option<i64>) -> Result<()> {
    caller.require(Role::Admin)?;
    app.store.write(|tx| {
        let case = Ended::lock(tx, id)?;
        if let Some(erased_at) = case.erased_at {
            return Err(Problem::conflict(ERASED, gone(erased_at).detail));
        }
        // A slip in the year must not do what cannot be undone.
        if at.is_some_and(|at| at <= clock::now()) {
            return Err(Problem::invalid("/at", "that time has passed: give a later one, or erase the case now"));
        }
        if at.is_none() && case.erase_at.is_some() && case.has_outlived_retention(app) {
            return Err(Problem::conflict(
                "retention-over",
                "the time for keeping this case is up, so without a time of its own it would be erased at once: set \
                 another time, or erase the case now",
            ));
        }
        let was_set = tx.execute("DELETE FROM erasure_schedules WHERE case_seq = $1", params![case.seq])? > 0;
        tx.execute("UPDATE cases SET erase_at = $2 WHERE seq = $1", params![case.seq, at])?;
        let note = match at {
            Some(at) => {
                let line = spine_ledger::sign_schedule(id, &caller.name, clock::timestamp(at), &app.ledger_key);
                let sql = "INSERT INTO erasure_schedules (case_seq, set_by, line) VALUES ($1, $2, $3)";
                tx.execute(sql, params![case.seq, caller.name, line])?;
                format!("{} set it to be erased at {}", caller.name, clock::text(at))
            }
            None if was_set => format!("{} took back the time for its erasure", caller.name),
            None => return Ok(()),
        };
        add_event(app, tx, case.seq, &note)
    })
}

fn milliseconds(days: u32) -> i64 {
    i64::from(days) * clock::DAY_MS
}

fn add_event(app: &App, tx: &mut Tx<'_>, seq: i64, note: &str) -> Result<()> {
    let mut changes = Changes::new();
    changes.event(seq, State::Terminal, Some(note));
    changes.finish(app, tx)
}

struct Ended {
    seq: i64,
    ended_at: i64,
    erase_at: Option<i64>,
    erased_at: Option<i64>,
}

impl Ended {
    fn lock(tx: &mut Tx<'_>, id: &str) -> Result<Self> {
        let sql = "SELECT seq, state, updated_at, erase_at, erased_at FROM cases WHERE id = $1 FOR UPDATE";
        let row = tx.optional(sql, params![id])?;
        let row = row.ok_or_else(|| Problem::not_found("there is no such case"))?;
        match row.get(1)? {
            State::Terminal => {
                Ok(Self { seq: row.get(0)?, ended_at: row.get(2)?, erase_at: row.get(3)?, erased_at: row.get(4)? })
            }
            state => Err(Problem::conflict(
                "not-ended",
                format!("the case is `{}`, and only one that has ended can be erased: cancel it first", state.as_str()),
            )),
        }
    }

    fn has_outlived_retention(&self, app: &App) -> bool {
        app.options.erase_after_days.is_some_and(|days| self.ended_at + milliseconds(days) <= clock::now())
    }
}
