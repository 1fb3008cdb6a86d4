//! Every place that holds a case's facts or answers, and emptying them.

use spine_core::text::counted;
use spine_ledger::{Erasure, Grounds};

use crate::app::App;
use crate::cases::search;
use crate::problem::Result;
use crate::store::{Tx, params};
use crate::{clock, delivery};

const SCRUBBED_AT_ONCE: i64 = 8192;

/// Erases a case that is locked, has ended and has not been erased. It gives the size of the record.
pub fn case(app: &App, tx: &mut Tx<'_>, seq: i64, at: i64, grounds: Grounds<'_>) -> Result<usize> {
    let sql = "SELECT c.id, c.record, e.entry, c.edges FROM cases c LEFT JOIN ledger_entries e ON e.case_seq = c.seq
               WHERE c.seq = $1";
    let row = tx.one(sql, params![seq])?;
    let id: String = row.get(0)?;
    let record = row.get::<Option<String>>(1)?.unwrap_or_default();
    let supplied: String = row.get(3)?;
    let line = row.get::<Option<i64>>(2)?.map(|entry| {
        let erasure = Erasure {
            entry: entry as u64,
            case: &id,
            record: &record,
            supplied: &supplied,
            at: clock::timestamp(at),
            grounds,
        };
        erasure.sign(&app.ledger_key)
    });

    let (by, reason, mut note) = match grounds {
        Grounds::Request { by, reason } => (Some(by), reason, format!("erased by {by}")),
        Grounds::Schedule { by, .. } => (Some(by), None, format!("erased at the time that {by} set")),
        Grounds::Retention { days } => (None, None, format!("erased after {}", counted(days as usize, "day"))),
    };
    let was_undelivered = delivery::discard(tx, seq)?;
    if was_undelivered {
        note += "; its delivery was given up";
    }
    // This row is what lets the events lose their notes.
    tx.execute(
        "INSERT INTO erasures (case_seq, erased_by, reason, was_undelivered, line) VALUES ($1, $2, $3, $4, $5)",
        params![seq, by, reason, was_undelivered, line],
    )?;
    tx.execute("UPDATE events SET note = NULL WHERE case_seq = $1 AND note IS NOT NULL", params![seq])?;
    tx.execute(
        "UPDATE cases SET facts = '{}', edges = '{}', record = NULL, answer = NULL, detail = NULL, erase_at = NULL,
             erased_at = $2
         WHERE seq = $1",
        params![seq, at],
    )?;
    search::forget(tx, seq)?;
    // A unit's chain holds only a hash of these.
    tx.execute("UPDATE work_units SET work = 'null', question = NULL, due_at = NULL WHERE case_id = $1", params![id])?;
    tx.execute("DELETE FROM erasure_schedules WHERE case_seq = $1", params![seq])?;
    tx.execute("INSERT INTO erasures_to_scrub (case_seq) VALUES ($1)", params![seq])?;
    super::add_event(app, tx, seq, &note)?;
    Ok(record.len())
}

/// Clears what erasures have left in the database's files. If it is cut short, the next call does it again.
pub fn scrub(app: &App) -> Result<()> {
    let sql = "SELECT case_seq FROM erasures_to_scrub LIMIT $1";
    let rows = app.store.read(|tx| tx.query(sql, params![SCRUBBED_AT_ONCE]))?;
    let erased = rows.iter().map(|row| row.get(0)).collect::<Result<Vec<i64>>>()?;
    if erased.is_empty() || !app.store.scrub()? {
        return Ok(());
    }
    app.store.write(|tx| tx.execute_in("DELETE FROM erasures_to_scrub WHERE case_seq", &[], &erased))
}
