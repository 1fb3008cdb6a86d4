//! Every write to a case after it is accepted, with the events that say so.
//!
//! Locks are taken in one order: cases, then lifecycle keys, then terms, then whatever `modules::finished` takes.

use spine_core::{digest, text};

use super::handover::Rest;
use super::search::{Edits, Term};
use super::{Case, Ending, Handover, Lane, Outcome, State};
use crate::app::App;
use crate::problem::Result;
use crate::review::Wanted;
use crate::store::{ToParam, Tx, params};
use crate::{clock, modules, review};

/// A case that the transaction in hand has ended.
pub struct Finished {
    pub seq: i64,
    pub id: String,
    pub workflow: String,
    pub version: String,
    pub submitted_by: String,
    pub outcome: Outcome,
    pub at: i64,
    /// Who decided, at any node.
    pub people: Vec<String>,
    pub record_sha256: Option<String>,
    pub record_bytes: i64,
}

/// The changes of one transaction. Events and endings are gathered, and written together by [`Self::finish`].
#[must_use]
pub struct Changes {
    now: i64,
    events: Vec<(i64, State, Option<String>)>,
    finished: Vec<Finished>,
    /// The `seq` of each case that now waits for reviews, and what it wants.
    in_review: Vec<(i64, Vec<Wanted>)>,
    pub terms: Edits,
}

impl Changes {
    pub fn new() -> Self {
        Self {
            now: clock::now(),
            events: Vec::new(),
            finished: Vec::new(),
            in_review: Vec::new(),
            terms: Edits::default(),
        }
    }

    pub fn event(&mut self, seq: i64, state: State, note: Option<&str>) {
        self.events.push((seq, state, note.map(|note| text::printable(note).into_owned())));
    }

    /// Stores a worker's progress, which is in `case`. It is false if the case is no longer that worker's.
    pub fn checkpoint(&mut self, tx: &mut Tx<'_>, case: &Case, note: &str) -> Result<bool> {
        let changed = tx.execute(
            "UPDATE cases SET state = $3, record = $4, answer = $5, failures = $6, crashes = $7, stage_deadline = $8,
                 updated_at = $9, due_at = $9 + lease
             WHERE seq = $1 AND fence = $2",
            params![
                case.seq,
                case.fence,
                case.state,
                case.record,
                case.answer,
                case.failures,
                case.crashes,
                case.stage_deadline,
                self.now
            ],
        )?;
        if changed == 1 {
            self.event(case.seq, case.state, Some(note));
        }
        Ok(changed == 1)
    }

    /// Leases a locked case that was parked, and gives it as it then stands.
    pub fn take_up(&mut self, tx: &mut Tx<'_>, case: Case) -> Result<Case> {
        let deadline = case.deadline_from(self.now);
        tx.execute(
            "UPDATE cases SET state = 'leased', fence = fence + 1, due_at = $2 + lease, deadline = $3, updated_at = $2
             WHERE seq = $1",
            params![case.seq, self.now, deadline],
        )?;
        self.event(case.seq, State::Leased, None);
        Ok(Case { state: State::Leased, fence: case.fence + 1, deadline, ..case })
    }

    /// Stores where a case has got to, and lets go of it. It is false if someone else has the case by now.
    pub fn hand_on(&mut self, tx: &mut Tx<'_>, case: &Case, handover: &Handover, note: Option<&str>) -> Result<bool> {
        let before = self.events.len();
        if case.state != State::Running || note.is_some() {
            self.event(case.seq, State::Running, note);
        }
        let is_stored = match handover {
            Handover::Rest(rest) => self.leave(tx, case, rest)?,
            Handover::End(ending) => self.end(tx, case, ending)?,
        };
        if !is_stored {
            self.events.truncate(before);
        }
        Ok(is_stored)
    }

    fn leave(&mut self, tx: &mut Tx<'_>, case: &Case, rest: &Rest) -> Result<bool> {
        let changed = tx.execute(
            "UPDATE cases SET fence = fence + 1, state = $3, lane = $4, due_at = $5, record = $6, node = $7, role = $8,
                 failures = $9, stage_deadline = $10, deadline = $11, updated_at = $12, crashes = 0, answer = NULL
             WHERE seq = $1 AND fence = $2",
            params![
                case.seq,
                case.fence,
                rest.state,
                Lane::Agents,
                rest.due_at,
                rest.parked,
                rest.node,
                rest.role,
                case.failures,
                case.stage_deadline,
                case.deadline_from(self.now),
                self.now
            ],
        )?;
        self.event(case.seq, rest.state, rest.note.as_deref());
        if changed == 0 {
            return Ok(false);
        }
        if !rest.reviews.is_empty() {
            self.in_review.push((case.seq, rest.reviews.clone()));
        }
        self.stop_waiting(case);
        if rest.state == State::AwaitingPerson {
            self.terms.add(case.seq, Term::of_waiting(rest.role.as_deref(), self.now));
        }
        Ok(true)
    }

    fn stop_waiting(&mut self, case: &Case) {
        if case.state == State::AwaitingPerson {
            self.terms.remove(case.seq, Term::of_waiting(case.role.as_deref(), case.updated_at));
        }
    }

    pub fn end(&mut self, tx: &mut Tx<'_>, case: &Case, ending: &Ending) -> Result<bool> {
        let (mut outcome, mut reason, mut detail) = (ending.outcome, ending.reason.clone(), ending.detail.clone());
        let mut supersedes = None;
        if let Some(key) = &ending.key {
            let sql = "SELECT seq FROM cases WHERE seq = $1 AND fence = $2 FOR UPDATE";
            if tx.optional(sql, params![case.seq, case.fence])?.is_none() {
                return Ok(false);
            }
            match stand(tx, case, key)? {
                Standing::First => {}
                Standing::Replaces(earlier) => (outcome, supersedes) = (Outcome::Supersede, Some(earlier)),
                Standing::Behind(later) => {
                    (outcome, reason) = (Outcome::Withhold, Some("superseded".to_owned()));
                    detail = Some(format!("the later case {later} has the same key, and was emitted first"));
                }
            }
        }
        let record = ending.record.as_ref();
        let bare = record.map(|record| record.bare.as_str());
        let changed = tx.execute(
            "UPDATE cases SET fence = fence + 1, state = 'terminal', due_at = NULL, node = NULL, role = NULL, outcome = $3,
                 reason = $4, detail = $5, supersedes = $6, record = COALESCE($7, record), updated_at = $8, answer = NULL
             WHERE seq = $1 AND fence = $2",
            params![case.seq, case.fence, outcome, reason, detail, supersedes, bare, self.now],
        )?;
        if changed == 0 {
            return Ok(false);
        }
        // Only a case that has been parked can have work units, and one that was emitted has none open.
        if case.record.is_some() && !outcome.is_emitted() {
            review::abandon(tx, &case.id)?;
        }
        self.stop_waiting(case);
        self.terms.add(case.seq, Term::of_ended(outcome, self.now));
        self.event(case.seq, State::Terminalizing, detail.as_deref());
        self.event(case.seq, State::Terminal, Some(outcome.as_str()));
        self.finished.push(Finished {
            seq: case.seq,
            id: case.id.clone(),
            workflow: case.workflow.clone(),
            version: case.version.clone(),
            submitted_by: case.submitted_by.clone(),
            outcome,
            at: self.now,
            people: record.map(|record| record.people.clone()).unwrap_or_default(),
            record_sha256: record.map(|record| record.sha256.clone()),
            record_bytes: ending.bytes() as i64,
        });
        Ok(true)
    }

    pub fn finish(mut self, app: &App, tx: &mut Tx<'_>) -> Result<()> {
        for (seq, wanted) in std::mem::take(&mut self.in_review) {
            let has_result = review::open_units(tx, &mut self, seq, &wanted)?;
            if has_result {
                tx.execute("UPDATE cases SET state = 'queued', due_at = $2 WHERE seq = $1", params![seq, self.now])?;
                self.event(seq, State::Queued, None);
            }
        }
        let at = self.now.to_param();
        let events =
            self.events.iter().map(|(seq, state, note)| [seq.to_param(), at, state.to_param(), note.to_param()]);
        tx.insert("events (case_seq, at, state, note)", &events.collect::<Vec<_>>())?;
        self.terms.store(tx)?;
        if self.finished.is_empty() { Ok(()) } else { modules::finished(app, tx, &self.finished) }
    }
}

enum Standing {
    First,
    Replaces(String),
    Behind(String),
}

/// Of the cases with one key, the one that was accepted last stands, in whatever order they finish.
fn stand(tx: &mut Tx<'_>, case: &Case, key: &str) -> Result<Standing> {
    let key = digest::sha256(key);
    let insert =
        "INSERT INTO standing (workflow, key_sha256, case_seq, case_id) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    if tx.execute(insert, params![case.workflow, key, case.seq, case.id])? == 1 {
        return Ok(Standing::First);
    }
    let select = "SELECT case_seq, case_id FROM standing WHERE workflow = $1 AND key_sha256 = $2 FOR UPDATE";
    let other = tx.one(select, params![case.workflow, key])?;
    if other.get::<i64>(0)? > case.seq {
        return Ok(Standing::Behind(other.get(1)?));
    }
    let update = "UPDATE standing SET case_seq = $3, case_id = $4 WHERE workflow = $1 AND key_sha256 = $2";
    tx.execute(update, params![case.workflow, key, case.seq, case.id])?;
    Ok(Standing::Replaces(other.get(1)?))
}
