//! Entries and their times. Each has the time of the clock that signed it, so times need not be in order.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::MOST_IN_A_CHECKPOINT;
use crate::problem::Result;
use crate::signal::lock;
use crate::store::{Tx, params};
use crate::{clock, log};

/// The entries in a block, as the index `ledger_checkpoints_by_block` has it.
const BLOCK: i64 = 4096;

/// Clocks that are kept well differ by less.
const TOLERATED_MS: i64 = 1000;

const BETWEEN_WARNINGS: Duration = Duration::from_secs(60);

/// The entries past `after`, up to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub after: i64,
    pub last: i64,
}

/// One look in the index for each block. An entry with a stray time then adds its own block to a search, and not
/// everything between it and its neighbours in time.
fn blocks_sql() -> String {
    format!(
        "WITH RECURSIVE blocks (number) AS (SELECT $1 UNION ALL SELECT number + 1 FROM blocks WHERE number < $2)
         SELECT number FROM blocks
         WHERE (SELECT signed_at FROM ledger_checkpoints
                WHERE last_entry / {BLOCK} = number AND signed_at >= $3 ORDER BY signed_at LIMIT 1) <= $4
         ORDER BY number"
    )
}

/// The parts of `within` that may have been signed in `period`, in order. No other part was.
pub fn runs(tx: &mut Tx<'_>, within: Run, period: [i64; 2]) -> Result<Vec<Run>> {
    let mut runs: Vec<Run> = Vec::new();
    for row in tx.query(&blocks_sql(), params![within.after / BLOCK, within.last / BLOCK, period[0], period[1]])? {
        let start = row.get::<i64>(0)? * BLOCK;
        // A checkpoint is in the block of its last entry, and its first may be in the block before.
        let after = within.after.max(start - MOST_IN_A_CHECKPOINT as i64);
        let last = within.last.min(start + BLOCK - 1);
        match runs.last_mut() {
            Some(run) if after <= run.last => run.last = last,
            _ => runs.push(Run { after, last }),
        }
    }
    Ok(runs)
}

/// Nothing here can tell which of the two clocks is wrong.
pub fn warn_if_earlier(now: i64, previous: i64) {
    static WARNED: Mutex<Option<Instant>> = Mutex::new(None);
    if previous.saturating_sub(now) <= TOLERATED_MS {
        return;
    }
    let mut warned = lock(&WARNED);
    if warned.is_none_or(|then| then.elapsed() >= BETWEEN_WARNINGS) {
        *warned = Some(Instant::now());
        log::warn(format_args!(
            "the clock has gone back: the ledger's last entry was signed at {}. Check the clock of every server",
            clock::text(previous)
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::modules::MIGRATIONS;
    use crate::store::Store;

    #[test]
    fn a_stray_time_adds_only_its_own_block_and_the_index_finds_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("spine.db").to_str().unwrap()).unwrap();
        store.migrate(MIGRATIONS).unwrap();
        let checkpoints = "INSERT INTO ledger_checkpoints VALUES
            (10, 1, '', ''), (20, 900, '', ''), (5000, 2, '', ''), (41000, 900, '', ''), (46000, 901, '', '')";
        store.write(|tx| tx.execute(checkpoints, &[])).unwrap();

        let found = store.read(|tx| runs(tx, Run { after: 0, last: 46000 }, [900, 999])).unwrap();
        assert_eq!(found, [Run { after: 0, last: BLOCK - 1 }, Run { after: 10 * BLOCK - 64, last: 46000 }]);

        let explain = format!("EXPLAIN QUERY PLAN {}", blocks_sql());
        let plan = store.read(|tx| tx.query(&explain, params![0, 11, 900, 999])).unwrap();
        let plan = format!("{plan:?}");
        assert!(plan.contains("ledger_checkpoints_by_block (<expr>=? AND signed_at>?)"), "{plan}");
    }
}
