//! Verifying a whole competency chain, a page at a time, while it may be growing or being pruned.

use spine_review::{Adjustment, Break, Link};

use super::agents::Agent;
use super::competencies::Competency;
use crate::problem::Result;
use crate::store::{Row, Tx, params};

const PAGE: i64 = 1000;

/// What is wrong that no one chain would show.
pub fn agent(tx: &mut Tx<'_>, agent: &Agent) -> Result<Option<&'static str>> {
    if !agent.is_intact {
        return Ok(Some("it is not as it was registered"));
    }
    let orphan = "SELECT a.seq FROM adjustments a WHERE a.agent_seq = $1
                  AND NOT EXISTS (SELECT 1 FROM competencies c WHERE c.seq = a.competency_seq AND c.agent_seq = $1) LIMIT 1";
    Ok(tx.optional(orphan, params![agent.seq])?.map(|_| "it has adjustments of a competency that has been removed"))
}

/// The first break in the chain, if it has one.
pub fn competency(tx: &mut Tx<'_>, agent: &Agent, chain: &Competency) -> Result<Option<Break>> {
    let Some(found) = first_break(tx, agent, chain)? else { return Ok(None) };
    match Competency::find(tx, agent, &chain.name)? {
        Some(pruned) if pruned.first_sequence != chain.first_sequence => competency(tx, agent, &pruned),
        _ => Ok(Some(found)),
    }
}

fn first_break(tx: &mut Tx<'_>, agent: &Agent, chain: &Competency) -> Result<Option<Break>> {
    let stray = "SELECT a.sequence FROM adjustments a JOIN competencies c ON c.seq = a.competency_seq
                 WHERE c.seq = $1 AND (a.sequence < c.first_sequence OR a.sequence > c.last_sequence) LIMIT 1";
    let page = "SELECT sequence, sha256, body, project_seq, agent_seq, at, score FROM adjustments
                WHERE competency_seq = $1 AND sequence >= $2 ORDER BY sequence LIMIT $3";
    let (mut before, mut rows) = (None::<Adjustment>, Vec::new().into_iter());
    for sequence in chain.first_sequence..=chain.last_sequence {
        if rows.len() == 0 {
            rows = tx.query(page, params![chain.seq, sequence, PAGE])?.into_iter();
        }
        match follow(rows.next(), sequence, before.as_ref(), agent, chain) {
            Ok(adjustment) => before = Some(adjustment),
            Err(found) => return Ok(Some(found)),
        }
    }
    if before.is_none_or(|last| last.link != chain.head) {
        return Ok(Some(Break::at(chain.last_sequence.max(1) as u64, "it is not the head of the chain")));
    }
    let outside = |row: Row| Ok(Break::at(row.get::<i64>(0)?.max(1) as u64, "it is outside the ends of the chain"));
    tx.optional(stray, params![chain.seq])?.map(outside).transpose()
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
    match [3, 4, 5, 6].map(|column| row.get(column).ok()) == [agent.project_seq, agent.seq, time, score].map(Some) {
        true => Ok(adjustment),
        false => Err(at("the columns that it is searched by do not match its content")),
    }
}
