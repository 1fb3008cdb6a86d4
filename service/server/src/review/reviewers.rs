//! Asking the agents that a `work_unit` clause names, one after another until the unit closes.
//!
//! An agent that fails is passed over, never counted as a no. After the last, the unit waits for people.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::json;
use spine_agents::ErrorKind;
use spine_review::Answer;

use super::agents::Agent;
use super::projects::{CASES, Project};
use super::units::Held;
use super::waiting;
use crate::app::App;
use crate::calling::{self, Failure};
use crate::cases::switch::IS_RELEASED;
use crate::cases::{Case, Changes, State};
use crate::clock;
use crate::problem::Result;
use crate::server::attempt;
use crate::store::{Row, Tx, params};

const TICK: Duration = Duration::from_millis(100);
/// How long a unit is held before its case, and so its call's limit, is known; and the margin after that limit.
const LEASE: i64 = 10_000;
/// Whose turns the reviewing agents take. No token has this name.
const ASKER: &str = "";
const USUAL_QUESTION: &str = "Is the work right, given the facts?";
const SCHEMA: &str = r#"{"type":"object","properties":{"answer":{"type":"string","enum":["yes","no"]}},
    "required":["answer"],"additionalProperties":false}"#;

struct Turn {
    sha256: String,
    /// A place in the clause's `reviewers`.
    place: i64,
    failures: i64,
}

/// Runs until no agent is due or being asked.
pub fn ask_reviewers(app: &App) -> Result<()> {
    thread::scope(|scope| {
        let mut calls: Vec<thread::ScopedJoinHandle<'_, _>> = Vec::new();
        loop {
            calls.retain(|call| !call.is_finished());
            for turn in claim(app, app.settings.agent_cases - calls.len() as i64)? {
                calls.push(scope.spawn(move || {
                    attempt(&format!("work unit {}", turn.sha256), || {
                        waiting::ending_if_broken(app, &turn.sha256, turn.take(app))
                    })
                }));
            }
            if calls.is_empty() || app.signals.stop.wait(TICK) {
                return Ok(());
            }
        }
    })
}

fn claim(app: &App, most: i64) -> Result<Vec<Turn>> {
    let due = format!("SELECT seq FROM work_units WHERE due_at <= $1 AND {IS_RELEASED} ORDER BY due_at LIMIT $2");
    if app.store.read(|tx| tx.query(&due, params![clock::now(), most]))?.is_empty() {
        return Ok(Vec::new());
    }
    let sql = format!(
        "UPDATE work_units SET due_at = $3 WHERE seq IN ({due} FOR UPDATE SKIP LOCKED) RETURNING sha256, turn, failures"
    );
    let rows = app.store.write(|tx| tx.query(&sql, params![clock::now(), most, clock::now() + LEASE]))?;
    rows.iter().map(|row: &Row| Ok(Turn { sha256: row.get(0)?, place: row.get(1)?, failures: row.get(2)? })).collect()
}

impl Turn {
    /// If the process dies, the lease runs out and the turn is taken again. An agent still answers only once.
    fn take(&self, app: &App) -> Result<()> {
        let (project, stored) = app.store.read(|tx| {
            let project = Project::find(tx, CASES)?;
            let stored = Held::find(tx, &project, &self.sha256)?.load(tx)?;
            Ok((project, stored))
        })?;
        let wanted = waiting::request(app, ASKER, &stored.held)?;
        let (held, now) = (&stored.held, clock::now());
        let next = wanted.and_then(|(case, request)| {
            Some((case, request.work_unit?.reviewers.get(self.place as usize)?.clone(), request.facts))
        });
        let Some((case, path, facts)) = next else { return self.schedule(app, held, None, self.place, 0) };
        let (name, tier) = (waiting::agent_name(&case.workflow, &path), app.settings.tier(&case.tier));
        if stored.admits(&project.agent_sha256(&name)).is_ok() {
            self.schedule(app, held, Some(now + tier.call + LEASE), self.place, self.failures)?;
            let question = json!(held.question.as_deref().unwrap_or(USUAL_QUESTION));
            let message = format!(r#"{{"facts":{facts},"question":{question},"work":{}}}"#, held.work);
            let called = call(app, &case, &path, message, clock::duration(tier.call));
            if matches!(called, Some(Err(_))) {
                app.counters.agent_failures.inc();
            }
            let pass_over = |why: &str| note(app, &case, &format!("the reviewer {path} is passed over: {why}"));
            match called {
                None => return self.schedule(app, held, Some(now), self.place, self.failures),
                Some(Ok(answer)) => match give(app, held, &name, answer) {
                    Err(problem) if problem.code == super::BROKEN => pass_over(&problem.detail)?,
                    given => given?,
                },
                Some(Err(failure)) if failure.kind == ErrorKind::Unreachable && self.failures + 1 < tier.attempts => {
                    let retry_at = clock::now() + failure.wait(&tier, self.failures + 1);
                    return self.schedule(app, held, Some(retry_at), self.place, self.failures + 1);
                }
                Some(Err(failure)) => pass_over(&failure.why)?,
            }
        }
        self.schedule(app, held, Some(now), self.place + 1, 0)
    }

    fn schedule(&self, app: &App, held: &Held, due_at: Option<i64>, place: i64, failures: i64) -> Result<()> {
        let sql = "UPDATE work_units SET due_at = $3, turn = $4, failures = $5 WHERE seq = $1 AND turn = $2";
        app.store.write(|tx| tx.execute(sql, params![held.seq, self.place, due_at, place, failures])).map(drop)
    }
}

/// It is `None` if the server has stopped waiting for it. The call is then left to end by its own time limit.
fn call(app: &App, case: &Case, path: &str, message: String, limit: Duration) -> Option<Result<Answer, Failure>> {
    let (agent, (sender, reply)) = (app.policies.agent(&case.workflow, path), mpsc::channel());
    thread::spawn(move || _ = sender.send(calling::ask(agent, &message, SCHEMA, limit)));
    let unusable = || Failure::new(ErrorKind::Unusable, r#"it gave neither {"answer": "yes"} nor {"answer": "no"}"#);
    loop {
        match reply.recv_timeout(TICK) {
            Ok(reply) => return Some(reply.and_then(|reply| read(&reply.text).ok_or_else(unusable))),
            Err(RecvTimeoutError::Disconnected) => return Some(Err(unusable())),
            Err(RecvTimeoutError::Timeout) if app.signals.give_back.is_raised() => return None,
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

fn read(reply: &str) -> Option<Answer> {
    let tape = spine_core::json::parse(reply).ok().filter(|tape| tape.duplicates().is_empty())?;
    Answer::from_word(&tape.root().get("answer")?.as_str()?)
}

/// A person may have closed the unit while the agent was thinking.
fn give(app: &App, held: &Held, name: &str, answer: Answer) -> Result<()> {
    let reviewer = |tx: &mut Tx<'_>| {
        let project = Project::find(tx, CASES)?;
        Agent::enrol(tx, &project, name).map(|agent| (project, agent))
    };
    match waiting::answer(app, &held.sha256, answer, None, reviewer) {
        Err(problem) if matches!(problem.code, "closed" | "answered-already") => Ok(()),
        given => given.map(drop),
    }
}

/// When an agent was last passed over in any of a case's units.
pub fn last_passed_over(tx: &mut Tx<'_>, case_seq: i64) -> Result<Option<i64>> {
    let sql = "SELECT MAX(at) FROM events WHERE case_seq = $1 AND note LIKE 'the reviewer % is passed over: %'";
    tx.one(sql, params![case_seq])?.get(0)
}

fn note(app: &App, case: &Case, note: &str) -> Result<()> {
    app.store.write(|tx| {
        let mut changes = Changes::new();
        if crate::cases::lock(tx, &case.id)?.state == State::AwaitingReview {
            changes.event(case.seq, State::AwaitingReview, Some(note));
        }
        changes.finish(app, tx)
    })
}
