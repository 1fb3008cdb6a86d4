//! Competency chains. Only the head is read to extend one, so its length costs nothing.

use spine_review::{Adjustment, Break, Lesson, Link, Probability, Scores};

use super::agents::Agent;
use super::projects::Project;
use crate::app::App;
use crate::clock;
use crate::problem::{Problem, Result};
use crate::store::{Row, Store, Tx, params};

/// The most links that one transaction prunes, so that answers are not held up.
const PRUNED_AT_ONCE: i64 = 5000;
/// The most chains that one statement looks at for pruning.
const CHAINS_AT_ONCE: i64 = 1000;

/// One statement, so that a chain which is growing is never seen half way.
const WITH_HEAD: &str = "SELECT c.seq, c.name, c.first_sequence, c.last_sequence, c.head, a.body
    FROM competencies c LEFT JOIN adjustments a ON a.competency_seq = c.seq AND a.sequence = c.last_sequence
    WHERE c.agent_seq = $1";

pub struct Competency {
    pub seq: i64,
    pub name: String,
    pub first_sequence: i64,
    pub last_sequence: i64,
    pub head: Link,
    agent_sha256: String,
}

impl Competency {
    fn read(row: &Row, agent: &Agent) -> Result<Self> {
        Ok(Self {
            seq: row.get(0)?,
            name: row.get(1)?,
            first_sequence: row.get(2)?,
            last_sequence: row.get(3)?,
            head: Link { sha256: row.get(4)?, body: row.get::<Option<String>>(5)?.unwrap_or_default() },
            agent_sha256: agent.sha256.clone(),
        })
    }

    pub fn all(tx: &mut Tx<'_>, agent: &Agent) -> Result<Vec<Self>> {
        let rows = tx.query(&format!("{WITH_HEAD} ORDER BY c.seq"), params![agent.seq])?;
        rows.iter().map(|row| Self::read(row, agent)).collect()
    }

    pub fn find(tx: &mut Tx<'_>, agent: &Agent, name: &str) -> Result<Option<Self>> {
        let row = tx.optional(&format!("{WITH_HEAD} AND c.name = $2"), params![agent.seq, name])?;
        row.map(|row| Self::read(&row, agent)).transpose()
    }

    /// Reads a link, which must be of this agent and this skill.
    pub fn adjustment(&self, link: &Link, sequence: i64) -> Result<Adjustment, Break> {
        let read = Adjustment::read(link, sequence as u64)?;
        match read.lesson.agent == self.agent_sha256 && read.lesson.competency == self.name {
            true => Ok(read),
            false => Err(Break::at(read.sequence, "it belongs to another chain")),
        }
    }

    fn trusted(&self, link: &Link, sequence: i64) -> Result<Adjustment> {
        let what = || format!("the competency `{}` of the agent {}", self.name, self.agent_sha256);
        self.adjustment(link, sequence).map_err(|found| super::broken(&what(), &found))
    }

    pub fn latest(&self) -> Result<Adjustment> {
        self.trusted(&self.head, self.last_sequence)
    }

    /// The last adjustment up to a row, or `None` if the chain had not begun. An agent's rows are in
    /// order, because it is locked while each is added.
    pub fn as_of(&self, tx: &mut Tx<'_>, until: i64) -> Result<Option<Adjustment>> {
        let sql = "SELECT sequence, sha256, body FROM adjustments WHERE competency_seq = $1 AND seq <= $2
                   ORDER BY sequence DESC LIMIT 1";
        match tx.optional(sql, params![self.seq, until])? {
            Some(row) => self.trusted(&Link { sha256: row.get(1)?, body: row.get(2)? }, row.get(0)?).map(Some),
            None if self.first_sequence == 1 => Ok(None),
            None => {
                let why = format!("the parent's history in `{}` has been pruned past that point", self.name);
                Err(Problem::invalid("/fork_point", why))
            }
        }
    }
}

fn latest(tx: &mut Tx<'_>, agent: &Agent, name: &str) -> Result<Option<Adjustment>> {
    Competency::find(tx, agent, name)?.map(|competency| competency.latest()).transpose()
}

pub fn producer_standing(tx: &mut Tx<'_>, agent: &Agent, skills: &[String]) -> Result<Probability> {
    let scores = skills.iter().map(|skill| Ok(latest(tx, agent, skill)?.map(|latest| latest.score)));
    Ok(Probability::standing(scores.collect::<Result<Vec<_>>>()?))
}

pub fn reviewer_standing(tx: &mut Tx<'_>, agent: &Agent, skills: &[String]) -> Result<Scores> {
    let scores = skills.iter().map(|skill| Ok(latest(tx, agent, skill)?.and_then(|latest| latest.scores)));
    Ok(Scores::standing(scores.collect::<Result<Vec<_>>>()?))
}

pub fn learn(tx: &mut Tx<'_>, project: &Project, mut lessons: Vec<Lesson>) -> Result<()> {
    // One order of locking, so that two units with the same reviewers cannot deadlock.
    lessons.sort_by(|a, b| a.agent.cmp(&b.agent));
    for lessons in lessons.chunk_by(|a, b| a.agent == b.agent) {
        let agent = Agent::lock(tx, project, &lessons[0].agent)?;
        for lesson in lessons {
            let adjustment = Adjustment::after(latest(tx, &agent, &lesson.competency)?.as_ref(), lesson);
            append(tx, &agent, &adjustment)?;
        }
    }
    Ok(())
}

/// The columns `passes_right` and `stops_wrong` of a link.
pub fn score_columns(adjustment: &Adjustment) -> [Option<i64>; 2] {
    match adjustment.scores {
        Some(scores) if !adjustment.predates_two_scores() => {
            [scores.passes_right, scores.stops_wrong].map(|score| Some(score.millionths().into()))
        }
        _ => [None; 2],
    }
}

/// The agent must be locked, or new.
pub fn append(tx: &mut Tx<'_>, agent: &Agent, adjustment: &Adjustment) -> Result<()> {
    let Adjustment { lesson, link, .. } = adjustment;
    let (sequence, score) = (adjustment.sequence as i64, i64::from(adjustment.score.millionths()));
    let competency = tx.one(
        "INSERT INTO competencies (agent_seq, name, first_sequence, last_sequence, head) VALUES ($1, $2, 1, $3, $4)
         ON CONFLICT (agent_seq, name) DO UPDATE SET last_sequence = $3, head = $4 RETURNING seq",
        params![agent.seq, lesson.competency, sequence, link.sha256],
    )?;
    let (competency, at) = (competency.get::<i64>(0)?, lesson.at.as_millisecond());
    let [passes, stops] = score_columns(adjustment);
    tx.execute(
        "INSERT INTO adjustments
         (project_seq, agent_seq, competency_seq, sequence, at, score, passes_right, stops_wrong, sha256, body)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        params![agent.project_seq, agent.seq, competency, sequence, at, score, passes, stops, link.sha256, link.body],
    )?;
    Ok(())
}

/// Drops old links, but for the last of them: it holds the score that the rest are computed from.
pub fn prune(app: &App) -> Result<()> {
    let Some(days) = app.options.review_retention_days else { return Ok(()) };
    let cutoff = clock::now() - i64::from(days) * clock::DAY_MS;
    let sql = "SELECT c.seq, c.first_sequence, c.last_sequence, a.at FROM competencies c
               LEFT JOIN adjustments a ON a.competency_seq = c.seq AND a.sequence = c.first_sequence + 1
               WHERE c.seq > $1 ORDER BY c.seq LIMIT $2";
    let mut after = 0_i64;
    loop {
        let chains = app.store.read(|tx| tx.query(sql, params![after, CHAINS_AT_ONCE]))?;
        if chains.is_empty() {
            return Ok(());
        }
        for chain in chains {
            after = chain.get(0)?;
            if chain.get::<Option<i64>>(3)?.is_some_and(|second_link_at| second_link_at < cutoff) {
                prune_chain(&app.store, after, chain.get(1)?, chain.get(2)?, cutoff)?;
            }
        }
    }
}

fn prune_chain(store: &Store, competency: i64, mut first: i64, last: i64, cutoff: i64) -> Result<()> {
    let young = "SELECT MIN(sequence) FROM adjustments
                 WHERE competency_seq = $1 AND sequence > $2 AND sequence <= $3 AND at >= $4";
    let begin = "UPDATE competencies SET first_sequence = $2 WHERE seq = $1 AND first_sequence < $2";
    let delete = "DELETE FROM adjustments WHERE competency_seq = $1 AND sequence < $2";
    while first < last {
        let end = last.min(first + PRUNED_AT_ONCE);
        let first_young: Option<i64> =
            store.read(|tx| tx.one(young, params![competency, first, end, cutoff]))?.get(0)?;
        first = first_young.map_or(end, |sequence| sequence - 1);
        store.write(|tx| {
            tx.execute(begin, params![competency, first])?;
            tx.execute(delete, params![competency, first])
        })?;
        if first_young.is_some() {
            break;
        }
    }
    Ok(())
}
