//! Verifying a whole competency chain, a page at a time, while it may be growing or being pruned.
//!
//! A connection is held only to read a page, never while its links are computed again.

use spine_review::{Adjustment, Break, Link};

use super::agents::Agent;
use super::competencies::{self, Competency};
use crate::problem::Result;
use crate::store::{Row, Store, params};

const PAGE: i64 = 1000;

/// What is wrong that no one chain would show.
pub fn agent(store: &Store, agent: &Agent) -> Result<Option<&'static str>> {
    if !agent.is_intact {
        return Ok(Some("it is not as it was registered"));
    }
    let page = "SELECT a.seq, c.seq FROM adjustments a
                LEFT JOIN competencies c ON c.seq = a.competency_seq AND c.agent_seq = $1
                WHERE a.agent_seq = $1 AND a.seq > $2 ORDER BY a.seq LIMIT $3";
    let mut after = 0_i64;
    loop {
        let rows = store.read(|tx| tx.query(page, params![agent.seq, after, PAGE]))?;
        if rows.is_empty() {
            return Ok(None);
        }
        for row in rows {
            after = row.get(0)?;
            if row.get::<Option<i64>>(1)?.is_none() {
                return Ok(Some("it has adjustments of a competency that has been removed"));
            }
        }
    }
}

/// The first break in the chain, if it has one.
pub fn competency(store: &Store, agent: &Agent, chain: &Competency) -> Result<Option<Break>> {
    let Some(found) = first_break(store, agent, chain)? else { return Ok(None) };
    match store.read(|tx| Competency::find(tx, agent, &chain.name))? {
        Some(pruned) if pruned.first_sequence != chain.first_sequence => competency(store, agent, &pruned),
        _ => Ok(Some(found)),
    }
}

fn first_break(store: &Store, agent: &Agent, chain: &Competency) -> Result<Option<Break>> {
    let stray = "SELECT COALESCE(
                     (SELECT MIN(sequence) FROM adjustments WHERE competency_seq = $1 AND sequence < c.first_sequence),
                     (SELECT MIN(sequence) FROM adjustments WHERE competency_seq = $1 AND sequence > c.last_sequence))
                 FROM competencies c WHERE c.seq = $1";
    let page = "SELECT sequence, sha256, body, project_seq, agent_seq, at, score, passes_right, stops_wrong
                FROM adjustments WHERE competency_seq = $1 AND sequence >= $2 ORDER BY sequence LIMIT $3";
    let (mut before, mut rows) = (None::<Adjustment>, Vec::new().into_iter());
    for sequence in chain.first_sequence..=chain.last_sequence {
        if rows.len() == 0 {
            rows = store.read(|tx| tx.query(page, params![chain.seq, sequence, PAGE]))?.into_iter();
        }
        match follow(rows.next(), sequence, before.as_ref(), agent, chain) {
            Ok(adjustment) => before = Some(adjustment),
            Err(found) => return Ok(Some(found)),
        }
    }
    if before.is_none_or(|last| last.link != chain.head) {
        return Ok(Some(Break::at(chain.last_sequence.max(1) as u64, "it is not the head of the chain")));
    }
    let outside: Option<i64> = store.read(|tx| tx.one(stray, params![chain.seq]))?.get(0)?;
    Ok(outside.map(|sequence| Break::at(sequence.max(1) as u64, "it is outside the ends of the chain")))
}

fn follow(
    row: Option<Row>,
    sequence: i64,
    before: Option<&Adjustment>,
    agent: &Agent,
    chain: &Competency,
) -> Result<Adjustment, Break> {
    let at = |reason| Break::at(sequence.max(1) as u64, reason);
    let row = row.filter(|row| row.get::<i64>(0).ok() == Some(sequence)).ok_or_else(|| at("it is missing"))?;
    let link = Link { sha256: row.get(1).unwrap_or_default(), body: row.get(2).unwrap_or_default() };
    let adjustment = chain.adjustment(&link, sequence)?;
    adjustment.follows(before)?;
    let (time, score) = (adjustment.lesson.at.as_millisecond(), adjustment.score.millionths().into());
    let [passes, stops] = competencies::score_columns(&adjustment);
    let expected = [Some(agent.project_seq), Some(agent.seq), Some(time), Some(score), passes, stops];
    if (3..).zip(expected).any(|(column, value)| row.get::<Option<i64>>(column).ok() != Some(value)) {
        return Err(at("the columns that it is searched by do not match its content"));
    }
    Ok(adjustment)
}
