//! Reading an export out of the store, a piece at a time.
//!
//! What is stored is copied without being judged, so that damage reaches `spine verify` and is named there.

use spine_ledger::{Checkpoint, Export, Head, SigningKey, record};

use super::filter::Filter;
use crate::clock;
use crate::problem::Result;
use crate::store::{Row, Tx, params};

/// A piece ends with the entry that takes it past this size.
const PIECE_BYTES: usize = 1 << 20;

const ENTRIES_AT_ONCE: usize = 32;

/// A record up to this size comes with its entry. A larger one is fetched alone, when its turn comes.
const SMALL_RECORD_BYTES: usize = PIECE_BYTES / ENTRIES_AT_ONCE;

/// An entry only ever changes by being erased, and either form verifies, so no transaction is held between pieces.
pub struct Exporting {
    export: Export,
    is_sealed: bool,
    filter: Filter,
    head: Head,
    /// The last entry that has been written, and the last of its checkpoint.
    entry: i64,
    checkpoint: i64,
}

impl Exporting {
    pub fn new(export: Export, filter: Filter, head: Head) -> Self {
        Self { export, is_sealed: false, filter, head, entry: 0, checkpoint: 0 }
    }

    /// After a failure it can be called again, and goes on from where it was.
    pub fn next_piece(&mut self, tx: &mut Tx<'_>, key: &SigningKey) -> Result<Option<String>> {
        if self.is_sealed {
            return Ok(None);
        }
        let columns = format!(
            "e.checkpoint, e.case_id, e.outcome, c.snapshot_sha256, e.case_seq,
             CASE WHEN octet_length(c.record) <= {SMALL_RECORD_BYTES} THEN c.record END, x.line"
        );
        let join = "LEFT JOIN cases c ON c.seq = e.case_seq LEFT JOIN erasures x ON x.case_seq = e.case_seq";
        let rows = self.filter.select(tx, &columns, join, self.entry, ENTRIES_AT_ONCE as i64)?;
        if rows.is_empty() {
            return Ok(Some(self.seal(key)));
        }
        for row in rows {
            self.write_checkpoint(tx, row.get(1)?)?;
            self.write_entry(tx, &row)?;
            if self.export.pending_bytes() >= PIECE_BYTES {
                break;
            }
        }
        Ok(Some(self.export.take()))
    }

    fn seal(&mut self, key: &SigningKey) -> String {
        self.is_sealed = true;
        let terms: Vec<(&str, &str)> = self.filter.terms.iter().map(|(name, value)| (*name, &**value)).collect();
        std::mem::take(&mut self.export).seal(&terms, &self.head, clock::timestamp(clock::now()), key)
    }

    fn write_checkpoint(&mut self, tx: &mut Tx<'_>, last_entry: i64) -> Result<()> {
        let sql = "SELECT line, link FROM ledger_checkpoints WHERE last_entry = $1";
        if self.checkpoint != last_entry
            && let Some(row) = tx.optional(sql, params![last_entry])?
        {
            let head = Head { entry: last_entry as u64, link: row.get(1)? };
            self.export.checkpoint(&Checkpoint { line: row.get(0)?, head });
        }
        self.checkpoint = last_entry;
        Ok(())
    }

    fn write_snapshot(&mut self, tx: &mut Tx<'_>, sha256: Option<String>) -> Result<()> {
        if let Some(sha256) = sha256.filter(|sha256| !self.export.has_snapshot(sha256))
            && let Some(snapshot) = tx.optional("SELECT body FROM snapshots WHERE sha256 = $1", params![sha256])?
        {
            self.export.snapshot(&sha256, &snapshot.get::<String>(0)?);
        }
        Ok(())
    }

    fn write_entry(&mut self, tx: &mut Tx<'_>, row: &Row) -> Result<()> {
        let (mut stored, mut erasure): (Option<String>, Option<String>) = (row.get(6)?, row.get(7)?);
        // One statement reads both, since the record may be erased at any moment.
        let sql = "SELECT c.record, x.line FROM cases c LEFT JOIN erasures x ON x.case_seq = c.seq WHERE c.seq = $1";
        if stored.is_none()
            && erasure.is_none()
            && let Some(case) = tx.optional(sql, params![row.get::<i64>(5)?])?
        {
            (stored, erasure) = (case.get(0)?, case.get(1)?);
        }
        let (entry, case, outcome): (i64, String, String) = (row.get(0)?, row.get(2)?, row.get(3)?);
        if let Some(erasure) = erasure {
            self.export.erased_entry(entry as u64, &case, &outcome, &erasure);
        } else {
            self.write_snapshot(tx, row.get(4)?)?;
            let parts = stored.and_then(|stored| record::split(&stored));
            self.export.entry(entry as u64, &case, &outcome, parts.as_ref().map_or("null", |(body, _)| body));
        }
        self.entry = entry;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::times::Run;
    use crate::store::{Migration, Store, migration};

    const CASES: Migration = Migration {
        name: "cases",
        sql: "CREATE TABLE cases (seq, snapshot_sha256, record); CREATE TABLE erasures (case_seq, line)",
    };

    #[test]
    fn large_records_are_held_one_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("spine.db").to_str().unwrap()).unwrap();
        store.migrate(&[CASES, migration!("0100_ledger")]).unwrap();
        for (seq, bytes) in (1..).zip([10, 10, PIECE_BYTES, PIECE_BYTES, PIECE_BYTES, 10]) {
            let record = format!(r#"{{"facts":"{}","snapshot":null}}"#, "x".repeat(bytes));
            let add = |tx: &mut Tx<'_>| {
                tx.execute("INSERT INTO cases VALUES ($1, NULL, $2)", params![seq, record])?;
                tx.execute("INSERT INTO ledger_entries VALUES ($1, $1, $1, 'c', 'w', '1', 'emit', '')", params![seq])
            };
            store.write(add).unwrap();
        }
        let key = SigningKey::generate().unwrap();
        let filter = Filter::everything(Run { after: 0, last: 6 });
        let mut exporting = Exporting::new(Export::default(), filter, Head::default());
        let pieces = std::iter::from_fn(|| store.read(|tx| exporting.next_piece(tx, &key)).unwrap());
        let records: Vec<usize> = pieces.map(|piece| piece.matches(r#""facts":"x"#).count()).collect();
        assert_eq!(records, [3, 1, 1, 1, 0]);
    }
}
