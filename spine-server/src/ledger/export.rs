//! Reading an export out of the store, a few entries at a time.
//!
//! What is stored is copied without being judged, so that damage reaches `spine verify` and is named there.

use spine_ledger::{Checkpoint, Export, Head, SigningKey, record};

use super::filter::Filter;
use crate::clock;
use crate::problem::Result;
use crate::store::{Tx, params};

/// A record may be as large as a request, so few are held at once.
const AT_ONCE: i64 = 32;

/// Entries never change, so no transaction is held between its pieces.
pub struct Exporting {
    /// Until it is sealed.
    export: Option<Export>,
    filter: Filter,
    head: Head,
    entry: i64,
    checkpoint: i64,
}

impl Exporting {
    pub fn new(filter: Filter, head: Head) -> Self {
        Self { export: Some(Export::default()), filter, head, entry: 0, checkpoint: 0 }
    }

    pub fn next_piece(&mut self, tx: &mut Tx<'_>, key: &SigningKey) -> Result<Option<String>> {
        let Some(mut export) = self.export.take() else { return Ok(None) };
        let columns = "e.checkpoint, e.case_id, e.outcome, c.snapshot_sha256, c.record";
        let rows = self.filter.select(tx, columns, "LEFT JOIN cases c ON c.seq = e.case_seq", self.entry, AT_ONCE)?;
        if rows.is_empty() {
            let terms: Vec<(&str, &str)> = self.filter.terms.iter().map(|(name, value)| (*name, &**value)).collect();
            return Ok(Some(export.seal(&terms, &self.head, clock::timestamp(clock::now()), key)));
        }
        for row in rows {
            self.entry = row.get(0)?;
            self.write_checkpoint(tx, &mut export, row.get(1)?)?;
            if let Some(sha256) = row.get::<Option<String>>(4)?.filter(|sha256| !export.has_snapshot(sha256))
                && let Some(snapshot) = tx.optional("SELECT body FROM snapshots WHERE sha256 = $1", params![sha256])?
            {
                export.snapshot(&sha256, &snapshot.get::<String>(0)?);
            }
            let body = row.get::<Option<String>>(5)?.and_then(|bare| record::split(&bare));
            let body = body.as_ref().map_or("null", |(body, _)| body);
            export.entry(self.entry as u64, &row.get::<String>(2)?, &row.get::<String>(3)?, body);
        }
        Ok(Some(self.export.insert(export).take()))
    }

    fn write_checkpoint(&mut self, tx: &mut Tx<'_>, export: &mut Export, last_entry: i64) -> Result<()> {
        let sql = "SELECT line, link FROM ledger_checkpoints WHERE last_entry = $1";
        if std::mem::replace(&mut self.checkpoint, last_entry) != last_entry
            && let Some(row) = tx.optional(sql, params![last_entry])?
        {
            let head = Head { entry: last_entry as u64, link: row.get(1)? };
            export.checkpoint(&Checkpoint { line: row.get(0)?, head });
        }
        Ok(())
    }
}
