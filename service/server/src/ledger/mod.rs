//! The stored ledger. A case is chained and signed by the transaction that ends it.

mod export;
mod filter;
mod key;
mod key_file;
mod routes;
mod times;

use std::collections::BTreeSet;

pub use key::KeySource;
pub use routes::routes;
use spine_ledger::{Checkpoint, Entry, Head};
use spine_runtime::workflow::Replayed;

use crate::app::App;
use crate::cases::Finished;
use crate::problem::{Problem, Result};
use crate::store::{Param, ToParam, Tx, params};
use crate::{clock, erasure};

/// A filtered export holds the whole checkpoint of each of its entries, so they are kept small.
const MOST_IN_A_CHECKPOINT: usize = 64;

/// Every other process that ends a case waits from here until the transaction commits.
pub fn append(app: &App, tx: &mut Tx<'_>, finished: &[Finished]) -> Result<()> {
    let recorded: Vec<(&Finished, &str)> =
        finished.iter().filter_map(|case| Some((case, case.record_sha256.as_deref()?))).collect();
    if recorded.is_empty() {
        return Ok(());
    }
    let row = tx.one("SELECT entry, link, signed_at FROM ledger_head FOR UPDATE", params![])?;
    let mut head = Head { entry: row.get::<i64>(0)? as u64, link: row.get(1)? };
    let at = clock::now();
    times::warn_if_earlier(at, row.get(2)?);
    for batch in recorded.chunks(MOST_IN_A_CHECKPOINT) {
        let entries: Vec<Entry<'_>> = batch
            .iter()
            .map(|&(case, record_sha256)| Entry { case: &case.id, outcome: case.outcome.as_str(), record_sha256 })
            .collect();
        let checkpoint = Checkpoint::sign(&head, &entries, clock::timestamp(at), &app.ledger_key);
        let (first, last) = (head.entry as i64 + 1, checkpoint.head.entry as i64);
        tx.execute(
            "INSERT INTO ledger_checkpoints (last_entry, signed_at, link, line) VALUES ($1, $2, $3, $4)",
            params![last, at, checkpoint.head.link, checkpoint.line],
        )?;
        insert_entries(tx, batch, first, last)?;
        head = checkpoint.head;
    }
    tx.execute(
        "UPDATE ledger_head SET entry = $1, link = $2, signed_at = $3",
        params![head.entry as i64, head.link, at],
    )?;
    Ok(())
}

fn insert_entries(tx: &mut Tx<'_>, batch: &[(&Finished, &str)], first: i64, checkpoint: i64) -> Result<()> {
    let (mut entries, mut people) = (Vec::new(), Vec::new());
    for (entry, (case, record_sha256)) in (first..).zip(batch) {
        let [entry, checkpoint, seq] = [entry, checkpoint, case.seq].map(|number| Param::Integer(Some(number)));
        let [id, workflow, version] = [&case.id, &case.workflow, &case.version].map(String::to_param);
        entries.push([
            entry,
            checkpoint,
            seq,
            id,
            workflow,
            version,
            case.outcome.to_param(),
            record_sha256.to_param(),
        ]);
        people.extend(BTreeSet::from_iter(&case.people).into_iter().map(|person| [entry, person.to_param()]));
    }
    let columns = "entry, checkpoint, case_seq, case_id, workflow, version, outcome, record_sha256";
    tx.insert(&format!("ledger_entries ({columns})"), &entries)?;
    tx.insert("ledger_people (entry, person)", &people)
}

/// Replays the record of an emitted case. It must be the record that the ledger has for the case, with that outcome.
pub fn vouched(app: &App, seq: i64) -> Result<Replayed> {
    let sql = "SELECT c.id, c.snapshot_sha256, c.record, e.record_sha256, c.erased_at FROM cases c
               LEFT JOIN ledger_entries e ON e.case_seq = c.seq AND e.outcome = c.outcome WHERE c.seq = $1";
    let row = app.store.read(|tx| tx.one(sql, params![seq]))?;
    if let Some(erased_at) = row.get(4)? {
        return Err(erasure::gone(erased_at));
    }
    let (id, policy) = (row.get::<String>(0)?, app.policies.of(&app.store, &row.get::<String>(1)?)?);
    let damaged = |why: &str| Problem::internal(format_args!("the record of case {id} {why}"));
    let record = policy.whole(&row.get::<String>(2)?)?;
    let sha256_in_ledger: Option<String> = row.get(3)?;
    // It holds a second copy of the record.
    drop(row);
    let replayed = spine_runtime::replay(record).map_err(|why| damaged(&format!("does not replay: {}", why.code())))?;
    match sha256_in_ledger {
        Some(sha256) if sha256 == replayed.record().sha256() => Ok(replayed),
        _ => Err(damaged("or its outcome is not what the ledger has")),
    }
}

fn head(tx: &mut Tx<'_>) -> Result<Head> {
    let row = tx.one("SELECT entry, link FROM ledger_head", params![])?;
    Ok(Head { entry: row.get::<i64>(0)? as u64, link: row.get(1)? })
}
