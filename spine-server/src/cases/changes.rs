//! Every write to a case after it is accepted, with the events that say so.
//!
//! Locks are taken in one order: cases, then lifecycle keys, then whatever `modules::finished` takes.

use spine_core::{digest, text};
use spine_runtime::Record;
use spine_runtime::workflow::AskAgent;

use super::{Case, Ending, Lane, Next, Outcome, State};
use crate::app::App;
use crate::problem::Result;
use crate::store::{ToParam, Tx, params};
use crate::{clock, modules, review, snapshots};

/// A case that the transaction in hand has ended.
#[allow(dead_code)]
pub struct Finished {
    pub seq: i64,
    pub id: String,
    pub workflow: String,
    pub version: String,
    pub snapshot_sha256: String,
    pub outcome: Outcome,
    pub at: i64,
    /// Who decided, at any node.
    pub people: Vec<String>,
    /// There is none if the case was stopped before its run had a step to stop at.
    pub record: Option<Record>,
    pub bare: Option<String>,
}

/// The changes of one transaction. Events and endings are gathered, and written together by [`Self::finish`].
#[must_use]
pub struct Changes {
    now: i64,
    events: Vec<(i64, State, Option<String>)>,
    finished: Vec<Finished>,
    /// The ids of the cases that now wait for a review.
    in_review: Vec<String>,
}

/// Where a case is left until someone takes it up.
struct Rest<'a> {
    state: State,
    due_at: Option<i64>,
    parked: Record,
    node: Option<&'a str>,
    role: Option<&'a str>,
    note: Option<&'a str>,
}

impl Changes {
    pub fn new() -> Self {
        Self { now: clock::now(), events: Vec::new(), finished: Vec::new(), in_review: Vec::new() }
    }

    pub fn event(&mut self, seq: i64, state: State, note: Option<&str>) {
        self.events.push((seq, state, note.map(|note| text::printable(note).into_owned())));
    }

    /// Stores a worker's progress and renews its lease. It is false if the case is no longer that worker's.
    pub fn checkpoint(
        &mut self,
        tx: &mut Tx<'_>,
        case: &Case,
        ask: &AskAgent,
        state: State,
        note: &str,
    ) -> Result<bool> {
        let changed = tx.execute(
            "UPDATE cases SET state = $3, record = $4, failures = $5, stage_deadline = $6, updated_at = $7, due_at = $7 + lease
             WHERE seq = $1 AND fence = $2",
            params![case.seq, case.fence, state, snapshots::bare(&ask.park()), case.failures, case.stage_deadline, self.now],
        )?;
        if changed == 1 {
            self.event(case.seq, state, Some(note));
        }
        Ok(changed == 1)
    }

    /// Stores where a case has got to, and lets go of it. It is false if someone else has the case by now.
    pub fn hand_on(&mut self, tx: &mut Tx<'_>, case: &Case, next: &Next, note: Option<&str>) -> Result<bool> {
        let before = self.events.len();
        self.event(case.seq, State::Running, note);
        let rest = |state, due_at, parked| Rest { state, due_at, parked, node: None, role: None, note: None };
        let is_stored = match next {
            Next::Call(ask) => self.leave(tx, case, rest(State::Queued, Some(self.now), ask.park()))?,
            Next::Retry { ask, at, why } => {
                self.leave(tx, case, Rest { note: Some(why), ..rest(State::RetryWait, Some(*at), ask.park()) })?
            }
            Next::Review(ask) => {
                let is_stored = self.leave(tx, case, rest(State::AwaitingReview, None, ask.park()))?;
                self.in_review.extend(is_stored.then(|| case.id.clone()));
                is_stored
            }
            Next::Person(ask) => {
                let (node, role) = (Some(ask.node()), ask.role());
                self.leave(tx, case, Rest { node, role, note: node, ..rest(State::AwaitingPerson, None, ask.park()) })?
            }
            Next::Finish(ending) => self.end(tx, case, ending)?,
        };
        if !is_stored {
            self.events.truncate(before);
        }
        Ok(is_stored)
    }

    fn leave(&mut self, tx: &mut Tx<'_>, case: &Case, rest: Rest<'_>) -> Result<bool> {
        let deadline = case.deadline + if case.state.is_parked() { self.now - case.updated_at } else { 0 };
        let Rest { state, due_at, parked, node, role, note } = rest;
        let changed = tx.execute(
            "UPDATE cases SET fence = fence + 1, state = $3, lane = $4, due_at = $5, record = $6, node = $7, role = $8,
                 failures = $9, stage_deadline = $10, deadline = $11, updated_at = $12
             WHERE seq = $1 AND fence = $2",
            params![
                case.seq,
                case.fence,
                state,
                Lane::Agents,
                due_at,
                snapshots::bare(&parked),
                node,
                role,
                case.failures,
                case.stage_deadline,
                deadline,
                self.now
            ],
        )?;
        self.event(case.seq, state, note);
        Ok(changed == 1)
    }

    pub(super) fn end(&mut self, tx: &mut Tx<'_>, case: &Case, ending: &Ending) -> Result<bool> {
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
        let changed = tx.execute(
            "UPDATE cases SET fence = fence + 1, state = 'terminal', due_at = NULL, node = NULL, role = NULL, outcome = $3,
                 reason = $4, detail = $5, supersedes = $6, record = COALESCE($7, record), updated_at = $8
             WHERE seq = $1 AND fence = $2",
            params![case.seq, case.fence, outcome, reason, detail, supersedes, ending.bare, self.now],
        )?;
        if changed == 0 {
            return Ok(false);
        }
        if case.state == State::AwaitingReview {
            review::abandon(tx, &case.id)?;
        }
        self.event(case.seq, State::Terminalizing, detail.as_deref());
        self.event(case.seq, State::Terminal, Some(outcome.as_str()));
        self.finished.push(Finished {
            seq: case.seq,
            id: case.id.clone(),
            workflow: case.workflow.clone(),
            version: case.version.clone(),
            snapshot_sha256: case.snapshot_sha256.clone(),
            outcome,
            at: self.now,
            people: ending.bare.as_deref().map(people).transpose()?.unwrap_or_default(),
            record: ending.record.clone(),
            bare: ending.bare.clone(),
        });
        Ok(true)
    }

    pub fn finish(mut self, app: &App, tx: &mut Tx<'_>) -> Result<()> {
        while let Some(id) = self.in_review.pop() {
            review::settle(app, tx, &mut self, &id)?;
        }
        let at = self.now.to_param();
        let events =
            self.events.iter().map(|(seq, state, note)| [seq.to_param(), at, state.to_param(), note.to_param()]);
        tx.insert("events (case_seq, at, state, note)", &events.collect::<Vec<_>>())?;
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

fn people(record: &str) -> Result<Vec<String>> {
    let tape = snapshots::parse(record)?;
    let nodes = tape.root().get("nodes").into_iter().flat_map(|nodes| nodes.items());
    let mut people: Vec<_> =
        nodes.filter_map(|node| Some(node.get("decision")?.get("decided_by")?.as_str()?.into_owned())).collect();
    people.sort();
    people.dedup();
    Ok(people)
}
