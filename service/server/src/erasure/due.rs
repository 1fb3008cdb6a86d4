//! Erasing the cases whose time has come. Every process does, and each passes over those that another has locked.

use std::time::{Duration, Instant};

use spine_ledger::Grounds;

use super::remove;
use crate::app::App;
use crate::clock;
use crate::problem::Result;
use crate::store::{Tx, params};

const CASES_AT_ONCE: i64 = 32;
/// A transaction ends with the record that takes it past this size.
const BYTES_AT_ONCE: usize = 1 << 20;
/// A backlog is worked off in rounds, with a rest after each, so that new cases get their share of the database.
const ROUND: Duration = Duration::from_millis(500);

/// The cases that are due for one cause.
#[derive(Clone, Copy)]
enum Due {
    Scheduled,
    Retained { days: u32 },
}

impl Due {
    fn all(app: &App) -> impl Iterator<Item = Self> {
        let retained = app.options.erase_after_days.map(|days| Self::Retained { days });
        [Self::Scheduled].into_iter().chain(retained)
    }

    /// The `$1` of [`Self::condition`].
    fn cutoff(self, now: i64) -> i64 {
        match self {
            Self::Scheduled => now,
            Self::Retained { days } => now - super::milliseconds(days),
        }
    }

    /// Of the case `c`. Each is spelt as its index is, so that the index is used.
    fn condition(self) -> &'static str {
        match self {
            Self::Scheduled => "c.erase_at <= $1 AND c.erased_at IS NULL AND c.outcome IS NOT NULL",
            // `spine verify` counts the days from the checkpoint, which is signed a little after the case ends.
            Self::Retained { .. } => {
                "c.outcome IS NOT NULL AND c.erase_at IS NULL AND c.erased_at IS NULL AND c.updated_at <= $1
                 AND COALESCE((SELECT MAX(k.signed_at) FROM ledger_entries e
                               JOIN ledger_checkpoints k ON k.last_entry = e.checkpoint
                               WHERE e.case_seq = c.seq), 0) <= $1"
            }
        }
    }

    /// The next batch. A case waits for its delivery, since that is made from its record.
    fn batch_sql(self) -> String {
        let order = match self {
            Self::Scheduled => "c.erase_at",
            Self::Retained { .. } => "c.updated_at",
        };
        format!(
            "SELECT c.seq FROM cases c
             WHERE NOT EXISTS (SELECT 1 FROM outbox o WHERE o.case_seq = c.seq AND o.delivered_at IS NULL) AND {}
             ORDER BY {order} LIMIT {CASES_AT_ONCE}",
            self.condition()
        )
    }

    /// Whether it found any.
    fn erase_batch(self, app: &App) -> Result<bool> {
        let (sql, now) = (self.batch_sql(), clock::now());
        let cutoff = self.cutoff(now);
        if app.store.read(|tx| tx.query(&sql, params![cutoff]))?.is_empty() {
            return Ok(false);
        }
        app.store.write(|tx| {
            let rows = tx.query(&format!("{sql} FOR UPDATE SKIP LOCKED"), params![cutoff])?;
            let mut bytes = 0;
            for row in &rows {
                bytes += self.erase(app, tx, row.get(0)?, now)?;
                if bytes >= BYTES_AT_ONCE {
                    break;
                }
            }
            Ok(!rows.is_empty())
        })
    }

    fn erase(self, app: &App, tx: &mut Tx<'_>, seq: i64, now: i64) -> Result<usize> {
        if let Self::Retained { days } = self {
            return remove::case(app, tx, seq, now, Grounds::Retention { days });
        }
        // A time that nobody signed is passed on as it is, for `spine verify` to name.
        let (by, line): (String, String) =
            match tx.optional("SELECT set_by, line FROM erasure_schedules WHERE case_seq = $1", params![seq])? {
                Some(row) => (row.get(0)?, row.get(1)?),
                None => ("someone unknown".to_owned(), String::new()),
            };
        remove::case(app, tx, seq, now, Grounds::Schedule { by: &by, line: &line })
    }
}

pub fn sweep(app: &App) -> Result<()> {
    for due in Due::all(app) {
        let began = Instant::now();
        while due.erase_batch(app)? && began.elapsed() < ROUND && !app.signals.stop.is_raised() {}
    }
    remove::scrub(app)
}

/// How many cases are past their time, and have not been erased.
pub fn overdue(app: &App, tx: &mut Tx<'_>) -> Result<i64> {
    let mut count = 0;
    for due in Due::all(app) {
        let sql = format!("SELECT COUNT(*) FROM cases c WHERE {}", due.condition());
        count += tx.one(&sql, params![due.cutoff(clock::now())])?.get::<i64>(0)?;
    }
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::modules::MIGRATIONS;
    use crate::store::Store;

    #[test]
    fn what_is_due_is_found_by_an_index() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("spine.db").to_str().unwrap()).unwrap();
        store.migrate(MIGRATIONS).unwrap();
        for (due, index) in [(Due::Scheduled, "cases_to_erase"), (Due::Retained { days: 1 }, "cases_retained")] {
            let explain = format!("EXPLAIN QUERY PLAN {}", due.batch_sql());
            let plan = format!("{:?}", store.read(|tx| tx.query(&explain, params![0])).unwrap());
            assert!(plan.contains(&format!("INDEX {index} (")) && !plan.contains("SCAN"), "{plan}");
        }
    }
}
