//! A delivery's `sequence`, which rises in the order of acceptance even across a restore from backup.
//!
//! A case's `seq` goes back with the database, and only the clock does not. So `sequence` is `seq` plus a lift that
//! follows the clock. Each lift holds from one `seq` on, and is never less than the one before.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::clock;
use crate::problem::Result;
use crate::signal::lock;
use crate::store::{Store, Tx, params};

/// An expression in SQL, of the case `c`.
pub const OF_CASE: &str =
    "c.seq + (SELECT lift FROM sequence_lifts WHERE from_seq <= c.seq ORDER BY from_seq DESC LIMIT 1)";

/// Less than it takes to restore a database, or to fail over to another, under a server that keeps running.
const FRESH: Duration = Duration::from_secs(1);

/// When this process last brought the lift up to the clock.
#[derive(Default)]
pub struct Lifts(Mutex<Option<Instant>>);

impl Lifts {
    /// Call it before a case is accepted.
    pub fn refresh(&self, store: &Store) -> Result<()> {
        if lock(&self.0).is_some_and(|lifted| lifted.elapsed() < FRESH) {
            return Ok(());
        }
        let began = Instant::now();
        store.write(lift)?;
        *lock(&self.0) = Some(began);
        Ok(())
    }
}

fn lift(tx: &mut Tx<'_>) -> Result<()> {
    // A case takes this lock to end, so none that has been delivered can fall under the new lift.
    tx.one("SELECT entry FROM ledger_head FOR UPDATE", &[])?;
    // Microseconds: faster than cases come, and still exact as a double for two centuries.
    let lift = clock::now() * 1000;
    tx.execute(
        "INSERT INTO sequence_lifts (from_seq, lift)
         SELECT (SELECT COALESCE(MAX(seq), 0) + 1 FROM cases), $1
         WHERE $1 > (SELECT lift FROM sequence_lifts ORDER BY from_seq DESC LIMIT 1)
         ON CONFLICT (from_seq) DO UPDATE SET lift = $1",
        params![lift],
    )?;
    Ok(())
}
