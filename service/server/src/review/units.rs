//! Work units. Each is read by replaying its family's chain.

use spine_core::digest;
use spine_review::{Answer, Break, Link, Opening, Refusal, Review, Reweighing, Terms, Unit};

use super::agents::Agent;
use super::projects::Project;
use super::{competencies, ranking};
use crate::cases::State;
use crate::http::Page;
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params};
use crate::{clock, random};

/// The state of a unit whose case ended before it did.
pub const ABANDONED: &str = "abandoned";
/// Spelt as the index is, so that the index is used.
pub const IS_OPEN: &str = "state IN ('continue', 'add_review')";
const COLUMNS: &str = "seq, sha256, case_id, node, question, work";

/// What is stored beside a unit's chain. None of it changes, unless its case is erased.
#[derive(Clone)]
pub struct Held {
    pub seq: i64,
    pub sha256: String,
    /// The case that waits for it, and the node.
    pub case: Option<(String, String)>,
    pub question: Option<String>,
    /// Canonical JSON.
    pub work: String,
}

pub struct Stored {
    pub held: Held,
    pub unit: Unit,
    pub is_abandoned: bool,
    /// Whether its work and its question were erased with its case. The chain holds only their hash.
    pub is_erased: bool,
}

pub struct New<'a> {
    pub producer: &'a Agent,
    pub terms: &'a Terms,
    pub work: &'a str,
    pub question: Option<&'a str>,
    pub idempotency_key: Option<&'a str>,
    pub case: Option<(&'a str, &'a str)>,
}

/// A unit that wants an answer. Its work, which may be large, has not been read.
pub struct Wanted {
    pub seq: i64,
    pub sha256: String,
    pub case_id: Option<String>,
}

/// Oldest first, with one more than the page holds.
pub fn wanted(tx: &mut Tx<'_>, project: &Project, page: &Page) -> Result<Vec<Wanted>> {
    let sql = format!(
        "SELECT seq, sha256, case_id FROM work_units WHERE project_seq = $1 AND {IS_OPEN} AND seq > $2
         ORDER BY seq LIMIT $3"
    );
    let read = |row: &Row| Ok(Wanted { seq: row.get(0)?, sha256: row.get(1)?, case_id: row.get(2)? });
    tx.query(&sql, params![project.seq, page.after.unwrap_or(0), page.limit + 1])?.iter().map(read).collect()
}

/// What reviewers are shown, as the chain commits to it.
fn shown(work: &str, question: Option<&str>) -> String {
    format!(r#"{{"question":{},"work":{work}}}"#, serde_json::json!(question))
}

impl Held {
    fn read(row: &Row) -> Result<Self> {
        let case = row.get::<Option<String>>(2)?.zip(row.get(3)?);
        Ok(Self { seq: row.get(0)?, sha256: row.get(1)?, case, question: row.get(4)?, work: row.get(5)? })
    }

    fn by(tx: &mut Tx<'_>, project: &Project, column: &str, value: &str) -> Result<Self> {
        let sql = format!("SELECT {COLUMNS} FROM work_units WHERE project_seq = $1 AND {column} = $2");
        let row = tx.optional(&sql, params![project.seq, value])?;
        Self::read(&row.ok_or_else(|| Problem::not_found("there is no such work unit"))?)
    }

    pub fn find(tx: &mut Tx<'_>, project: &Project, sha256: &str) -> Result<Self> {
        Self::by(tx, project, "sha256", sha256)
    }

    pub fn of_case(tx: &mut Tx<'_>, case_id: &str, node: &str) -> Result<Option<Self>> {
        let sql = format!("SELECT {COLUMNS} FROM work_units WHERE case_id = $1 AND node = $2");
        tx.optional(&sql, params![case_id, node])?.as_ref().map(Self::read).transpose()
    }

    pub fn audit(self, tx: &mut Tx<'_>) -> Result<Result<Stored, Break>> {
        let rows = self.chain(tx)?;
        Ok(self.restore(&rows))
    }

    /// The head and the links come in one statement, so an answer in between is not taken for tampering.
    pub fn chain(&self, tx: &mut Tx<'_>) -> Result<Vec<Row>> {
        tx.query(
            "SELECT u.head, u.state, l.sequence, l.sha256, l.body, c.state, c.erased_at FROM work_units u
             LEFT JOIN cases c ON c.id = u.case_id LEFT JOIN work_unit_links l ON l.unit_seq = u.seq
             WHERE u.seq = $1 ORDER BY l.sequence",
            params![self.seq],
        )
    }

    /// Replays the rows that [`chain`](Self::chain) gave.
    pub fn restore(self, rows: &[Row]) -> Result<Stored, Break> {
        let text = |row: &Row, column| row.get::<String>(column).unwrap_or_default();
        if let Some((sequence, _)) = (1..).zip(rows).find(|(place, row)| row.get::<i64>(2).ok() != Some(*place)) {
            return Err(Break::at(sequence as u64, "it is missing"));
        }
        let links: Vec<_> = rows.iter().map(|row| Link { sha256: text(row, 3), body: text(row, 4) }).collect();
        let (head, state) = rows.first().map(|row| (text(row, 0), text(row, 1))).unwrap_or_default();
        let unit = Unit::restore(&links, &self.sha256, &head)?;
        let is_case_erased = rows.first().is_some_and(|row| row.get::<i64>(6).is_ok());
        let is_erased = is_case_erased && self.work == "null" && self.question.is_none();
        if !is_erased && digest::sha256(shown(&self.work, self.question.as_deref())) != unit.opening().work_sha256 {
            return Err(Break::at(1, "the work or the question is not what the unit was opened with"));
        }
        // The key of any other unit is a UUID.
        if self.case.as_ref().map(|(id, node)| (id.as_str(), node.as_str())) != unit.opening().key.split_once('/') {
            return Err(Break::at(1, "the unit was not opened for the case that it is stored with"));
        }
        let has_case_ended = rows.first().is_some_and(|row| text(row, 5) == State::Terminal.as_str());
        let is_abandoned = state == ABANDONED && has_case_ended && !unit.evaluation().is_closed();
        if !is_abandoned && state != unit.evaluation().verdict.as_str() {
            return Err(Break::at(links.len() as u64, "its verdict is not the unit's stored state"));
        }
        Ok(Stored { held: self, unit, is_abandoned, is_erased })
    }

    pub fn load(self, tx: &mut Tx<'_>) -> Result<Stored> {
        self.audit(tx)?.map_err(|found| super::broken("the work unit", &found))
    }

    /// Claims a slot and answers. Whoever comes second waits for the lock, and then finds the slot taken.
    pub fn answer(
        self,
        tx: &mut Tx<'_>,
        project: &Project,
        by: &Agent,
        answer: Answer,
        slot: Option<u32>,
    ) -> Result<Stored> {
        tx.one("SELECT seq FROM work_units WHERE seq = $1 FOR UPDATE", params![self.seq])?;
        let mut stored = self.load(tx)?;
        stored.admits(&by.sha256)?;
        if !by.is_intact {
            return Err(super::broken(&format!("the agent {}", by.sha256), &"it is not as it was registered"));
        }
        let (unit, now) = (&mut stored.unit, clock::timestamp(clock::now()));
        let scores = competencies::reviewer_standing(tx, by, unit.opening().terms.reviewer_competency_names())?;
        let mut review = match by.origin.is_trainer {
            true => Review::by_trainer(&by.sha256, answer, now),
            false => Review::new(&by.sha256, scores, answer, now),
        };
        review.slot = slot;
        if unit.predates_two_scores() {
            review.reweighing = Some(reweighing(tx, project, unit)?);
        }
        let verdict = unit.answer(review).map_err(refused)?.verdict;
        let advance = "UPDATE work_units SET head = $2, state = $3 WHERE seq = $1";
        tx.execute(advance, params![stored.held.seq, unit.head(), verdict.as_str()])?;
        store_last_link(tx, stored.held.seq, unit)?;
        competencies::learn(tx, project, unit.lessons())?;
        ranking::count_answer(tx, by, answer)?;
        Ok(stored)
    }
}

impl Stored {
    pub fn answer_of(&self, agent_sha256: &str) -> Option<Answer> {
        self.unit.reviews().iter().find(|review| review.reviewer == agent_sha256).map(|review| review.answer)
    }

    /// Whether an agent may answer now.
    pub fn admits(&self, agent_sha256: &str) -> Result<()> {
        self.unit.admits(agent_sha256).map_err(refused)?;
        if self.is_abandoned {
            Err(Problem::conflict("closed", "the case that waited for this review has ended"))
        } else {
            Ok(())
        }
    }
}

/// The scores that the unit recorded may have been earned by always saying yes, so they are looked up again.
fn reweighing(tx: &mut Tx<'_>, project: &Project, unit: &Unit) -> Result<Reweighing> {
    let Opening { producer, terms, .. } = unit.opening();
    let producer = Agent::get(tx, project, producer)?;
    let prior = competencies::producer_standing(tx, &producer, terms.producer_competency_names())?;
    let mut reviewers = Vec::new();
    for review in unit.reviews() {
        let reviewer = Agent::get(tx, project, &review.reviewer)?;
        reviewers.push(competencies::reviewer_standing(tx, &reviewer, terms.reviewer_competency_names())?);
    }
    Ok(Reweighing { prior, reviewers })
}

fn refused(why: Refusal) -> Problem {
    match why {
        Refusal::OwnWork => Problem::new(403, "own-work", why.to_string()),
        Refusal::AnsweredAlready => Problem::conflict("answered-already", why.to_string()),
        Refusal::SlotNotFree => Problem::conflict("slot-not-free", why.to_string()),
        _ => Problem::conflict("closed", why.to_string()),
    }
}

fn store_last_link(tx: &mut Tx<'_>, unit_seq: i64, unit: &Unit) -> Result<()> {
    let sequence = unit.links().len();
    let Link { sha256, body } = &unit.links()[sequence - 1];
    let agent = unit.reviews().last().map_or(&unit.opening().producer, |review| &review.reviewer);
    let sql =
        "INSERT INTO work_unit_links (unit_seq, sequence, sha256, body, agent_sha256) VALUES ($1, $2, $3, $4, $5)";
    tx.execute(sql, params![unit_seq, sequence as i64, sha256, body, agent]).map(drop)
}

/// The unit, and whether it is new. It is not if its idempotency key has been used for the same unit.
pub fn open(tx: &mut Tx<'_>, project: &Project, new: &New<'_>) -> Result<(Stored, bool)> {
    let New { producer, terms, work, question, idempotency_key, case } = *new;
    let (prior, now) =
        (competencies::producer_standing(tx, producer, terms.producer_competency_names())?, clock::now());
    let (key, work_shown) =
        (case.map_or_else(random::uuid, |(id, node)| format!("{id}/{node}")), shown(work, question));
    let unit = Unit::open(Opening::new(
        &key,
        &producer.sha256,
        prior,
        work_shown.as_bytes(),
        terms.clone(),
        clock::timestamp(now),
    ));
    let (state, month, (case_id, node)) = (unit.evaluation().verdict.as_str(), &clock::text(now)[..7], case.unzip());
    let added = tx.optional(
        &format!(
            "INSERT INTO work_units
            (project_seq, sha256, head, idempotency_key, state, month, case_id, node, question, work)
             VALUES ($1, $2, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (project_seq, idempotency_key) DO NOTHING RETURNING {COLUMNS}"
        ),
        params![project.seq, unit.sha256(), idempotency_key, state, month, case_id, node, question, work],
    )?;
    if let Some(held) = added.as_ref().map(Held::read).transpose()? {
        store_last_link(tx, held.seq, &unit)?;
        tx.execute("INSERT INTO producers (agent_seq) VALUES ($1) ON CONFLICT DO NOTHING", params![producer.seq])?;
        return Ok((Stored { held, unit, is_abandoned: false, is_erased: false }, true));
    }
    let earlier = Held::by(tx, project, "idempotency_key", idempotency_key.unwrap_or_default())?.load(tx)?;
    let (was, is) = (earlier.unit.opening(), unit.opening());
    match (&was.producer, &was.work_sha256, &was.terms) == (&is.producer, &is.work_sha256, &is.terms) {
        true => Ok((earlier, false)),
        false => Err(Problem::conflict("key-reused", "it was used for another work unit").at("/idempotency_key")),
    }
}
