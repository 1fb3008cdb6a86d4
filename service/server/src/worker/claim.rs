//! Taking the cases that have been due longest: new ones, retries, and those whose worker fell silent.
//!
//! A caller who has a full share in hand is passed over, so its backlog delays nobody else.

use std::collections::HashMap;

use super::Taken;
use super::lease::Load;
use crate::app::App;
use crate::cases::switch::IS_RELEASED;
use crate::cases::{Case, Changes, Lane, State};
use crate::clock;
use crate::problem::Result;
use crate::store::{self, ToParam, Tx, params};

/// Cases that share one transaction.
pub const BATCH: usize = 64;
/// Of one caller's facts, in one lane. They take many times as much memory once they are read.
const BYTES_EACH: usize = 4 << 20;
/// After so many crashes a case runs apart from others like it, so that those beside it are not blamed.
const CRASHES_OF_A_SUSPECT: i64 = 3;

/// Up to `room` cases, such that no caller then has more than `most_each` in hand.
pub fn claim(app: &App, lane: Lane, room: usize, most_each: usize) -> Result<Vec<Taken>> {
    let chosen = choose(app, lane, room.min(BATCH), most_each)?;
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let cases = app.store.write(|tx| lease(app, tx, lane, &chosen))?;
    Ok(cases.into_iter().map(|case| Taken { lease: app.leases.keep(&case, lane), case }).collect())
}

/// It only reads, since passing over a long backlog takes a while.
fn choose(app: &App, lane: Lane, room: usize, most_each: usize) -> Result<Vec<i64>> {
    if room == 0 {
        return Ok(Vec::new());
    }
    let is_full = |load: &Load| load.cases >= most_each || load.bytes >= BYTES_EACH;
    let mut loads: HashMap<String, Load> = app.leases.loads(lane);
    let full: Vec<_> = loads.iter().filter(|(_, load)| is_full(load)).map(|(caller, _)| caller.clone()).collect();

    let (now, limit) = (clock::now(), room as i64);
    let mut params = vec![lane.to_param(), now.to_param(), limit.to_param()];
    let mut sql = format!(
        "SELECT seq, submitted_by, OCTET_LENGTH(facts) + OCTET_LENGTH(edges) + COALESCE(OCTET_LENGTH(record), 0)
         FROM cases WHERE lane = $1 AND due_at <= $2 AND {IS_RELEASED}"
    );
    if !full.is_empty() {
        sql += &format!(" AND submitted_by NOT IN {}", store::list(&mut params, &full));
    }
    sql += " ORDER BY due_at LIMIT $3";

    let mut chosen = Vec::new();
    for row in app.store.read(|tx| tx.query(&sql, &params))? {
        let (seq, load) = (row.get(0)?, loads.entry(row.get(1)?).or_default());
        // A lease of our own runs out if the database is away, but its worker is still at it.
        if !is_full(load) && !app.leases.holds(seq) {
            load.cases += 1;
            load.bytes += row.get::<i64>(2)? as usize;
            chosen.push(seq);
        }
    }
    Ok(chosen)
}

fn lease(app: &App, tx: &mut Tx<'_>, lane: Lane, chosen: &[i64]) -> Result<Vec<Case>> {
    let (now, mut changes, mut cases) = (clock::now(), Changes::new(), Vec::new());
    for mut case in still_due(tx, lane, chosen, now)? {
        let is_orphan = !matches!(case.state, State::Queued | State::RetryWait);
        if is_orphan {
            case.crashes += 1;
            tx.execute("UPDATE cases SET crashes = $2 WHERE seq = $1", params![case.seq, case.crashes])?;
        }
        if case.crashes >= CRASHES_OF_A_SUSPECT && lane != Lane::Suspects {
            let sql = "UPDATE cases SET state = 'queued', lane = $2, fence = fence + 1, updated_at = $3 WHERE seq = $1";
            tx.execute(sql, params![case.seq, Lane::Suspects, now])?;
            changes.event(case.seq, State::Queued, Some("a lease ran out again, so it will be run on its own"));
            continue;
        }
        changes.event(case.seq, State::Leased, is_orphan.then_some("the last lease ran out"));
        cases.push(Case { state: State::Leased, fence: case.fence + 1, ..case });
    }
    let sql = "UPDATE cases SET state = 'leased', fence = fence + 1, due_at = $1 + lease, updated_at = $1 WHERE seq";
    tx.execute_in(sql, params![now], &cases.iter().map(|case| case.seq).collect::<Vec<_>>())?;
    changes.finish(app, tx).map(|()| cases)
}

/// Another process may have been quicker. That is tested here, so that the planner looks up `seq` alone.
fn still_due(tx: &mut Tx<'_>, lane: Lane, chosen: &[i64], now: i64) -> Result<Vec<Case>> {
    let mut params = vec![lane.to_param(), now.to_param()];
    let sql = format!(
        "SELECT {}, lane = $1 AND due_at <= $2 AND {IS_RELEASED} FROM cases WHERE seq IN {}
         ORDER BY seq FOR UPDATE SKIP LOCKED",
        Case::COLUMNS,
        store::list(&mut params, chosen),
    );
    let mut cases = Vec::new();
    for row in tx.query(&sql, &params)? {
        if row.get::<Option<bool>>(Case::WIDTH)? == Some(true) {
            cases.push(Case::read(&row)?);
        }
    }
    Ok(cases)
}
