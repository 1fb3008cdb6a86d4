//! Cases that wait for their work units.

use spine_core::json;
use spine_review::Answer;
use spine_runtime::workflow::{AskAgent, Reply, Request, WorkUnit};
use spine_runtime::{Step, Timestamp};

use super::BROKEN;
use super::agents::Agent;
use super::projects::{CASES, Project};
use super::units::{self, ABANDONED, Held, IS_OPEN, New, Stored};
use crate::app::App;
use crate::cases::{self, Case, Changes, Next, State, switch};
use crate::policies::PolicyVersion;
use crate::problem::Result;
use crate::store::{Tx, params};
use crate::{clock, worker};

/// What a workflow's agent is registered as. Its file's `name` would not do, since no snapshot holds it.
pub fn agent_name(workflow: &str, path: &str) -> String {
    format!("{workflow}/{}", path.trim_start_matches("./"))
}

/// A review that a case waits for.
#[derive(Clone)]
pub struct Wanted {
    case_id: String,
    node: String,
    producer: String,
    unit: WorkUnit,
}

impl Wanted {
    pub fn all(case: &Case, ask: &AskAgent) -> Vec<Self> {
        let edges = json::parse(&case.edges).ok();
        let wanted = |request: Request| {
            let unit = request.work_unit?;
            // An answer that was supplied is its sender's work, and must not borrow the model's record.
            let is_supplied = edges.as_ref().is_some_and(|edges| edges.root().get(&unit.node).is_some());
            let producer =
                if is_supplied { case.submitted_by.clone() } else { agent_name(&case.workflow, &unit.producer) };
            Some(Self { case_id: case.id.clone(), node: request.node, producer, unit })
        };
        ask.requests().into_iter().filter_map(wanted).collect()
    }

    fn open(&self, tx: &mut Tx<'_>) -> Result<Stored> {
        let project = Project::find(tx, CASES)?;
        let new = New {
            producer: &Agent::enrol(tx, &project, &self.producer)?,
            terms: &self.unit.terms,
            work: &self.unit.work,
            question: self.unit.question.as_deref(),
            idempotency_key: None,
            case: Some((&self.case_id, &self.node)),
        };
        let (stored, _) = units::open(tx, &project, &new)?;
        if !self.unit.reviewers.is_empty() {
            tx.execute("UPDATE work_units SET due_at = $2 WHERE seq = $1", params![stored.held.seq, clock::now()])?;
        }
        Ok(stored)
    }
}

/// Opens the units that a locked case lacks. It is true if one has closed, so that the case need not wait.
pub fn open_units(tx: &mut Tx<'_>, changes: &mut Changes, case_seq: i64, all: &[Wanted]) -> Result<bool> {
    let mut has_result = false;
    for wanted in all {
        let stored = match Held::of_case(tx, &wanted.case_id, &wanted.node)? {
            Some(held) => held.load(tx)?,
            None => {
                let stored = wanted.open(tx)?;
                let note = format!("`{}` is the work unit {}", wanted.node, stored.held.sha256);
                changes.event(case_seq, State::AwaitingReview, Some(&note));
                stored
            }
        };
        has_result |= stored.unit.evaluation().is_closed();
    }
    Ok(has_result)
}

/// Gives a run the result of each of its units that has closed, and says so in `notes`.
pub fn give_results(
    app: &App,
    policy: &PolicyVersion,
    case: &Case,
    mut next: Next,
    notes: &mut Vec<String>,
) -> Result<Next> {
    while let Next::Review(ask) = next {
        let nodes: Vec<_> = ask.requests().into_iter().map(|request| request.node).collect();
        let Some((node, result, stored)) = app.store.read(|tx| first_closed(tx, &case.id, &nodes))? else {
            return Ok(Next::Review(ask));
        };
        let reply = Reply::reviewed(&result, stored.unit.sha256(), stored.unit.head());
        next = Next::of(policy, case, ask.answer_node(node, reply, Timestamp::now()));
        notes.push(format!("`{node}` closed with {result}"));
    }
    Ok(next)
}

/// The node, its result and its unit.
fn first_closed<'a>(tx: &mut Tx<'_>, case_id: &str, nodes: &'a [String]) -> Result<Option<(&'a str, String, Stored)>> {
    for node in nodes {
        let Some(held) = Held::of_case(tx, case_id, node)? else { continue };
        let stored = held.load(tx)?;
        if let Some(result) = stored.unit.evaluation().result() {
            return Ok(Some((node, result, stored)));
        }
    }
    Ok(None)
}

/// Takes an answer to the unit `sha256`, from the agent that `reviewer` finds in the same transaction.
///
/// If that closes a unit which a case waits for, the case has gone on by the time this returns.
pub fn answer(
    app: &App,
    sha256: &str,
    answer: Answer,
    slot: Option<u32>,
    reviewer: impl Fn(&mut Tx<'_>) -> Result<(Project, Agent)>,
) -> Result<Stored> {
    let answered = app.store.write(|tx| {
        let (project, by) = reviewer(tx)?;
        let held = Held::find(tx, &project, sha256)?;
        let case = held.case.as_ref().map(|(id, _)| cases::lock(tx, id)).transpose()?;
        if case.is_some() {
            switch::require_released(tx)?;
        }
        let stored = held.answer(tx, &project, &by, answer, slot)?;
        let taken = match case {
            Some(case) if stored.unit.evaluation().is_closed() => take_up(app, tx, case)?,
            _ => None,
        };
        Ok((stored, taken))
    });
    let (stored, taken) = ending_if_broken(app, sha256, answered)?;
    if let Some(case) = taken {
        worker::go_on(app, case);
    }
    Ok(stored)
}

/// A case that is not parked has a worker, which looks at its units before it parks it.
fn take_up(app: &App, tx: &mut Tx<'_>, case: Case) -> Result<Option<Case>> {
    if case.state != State::AwaitingReview {
        return Ok(None);
    }
    let mut changes = Changes::new();
    let case = changes.take_up(tx, case)?;
    changes.finish(app, tx).map(|()| Some(case))
}

/// Passes a result on. If it says that a chain is broken, and that is the unit's, the case that waits for it is ended.
pub fn ending_if_broken<T>(app: &App, unit_sha256: &str, result: Result<T>) -> Result<T> {
    if result.as_ref().is_err_and(|problem| problem.code == BROKEN) {
        end_if_broken(app, unit_sha256)?;
    }
    result
}

/// Nobody can answer a unit whose chain is broken, so its case would wait for ever. Its worker finds that, and ends it.
pub fn end_if_broken(app: &App, unit_sha256: &str) -> Result<()> {
    let taken = app.store.write(|tx| {
        let project = Project::find(tx, CASES)?;
        let sql = "SELECT case_id FROM work_units WHERE project_seq = $1 AND sha256 = $2 AND case_id IS NOT NULL";
        let Some(row) = tx.optional(sql, params![project.seq, unit_sha256])? else { return Ok(None) };
        let case = cases::lock(tx, &row.get::<String>(0)?)?;
        let is_broken = Held::find(tx, &project, unit_sha256)?.audit(tx)?.is_err();
        if is_broken { take_up(app, tx, case) } else { Ok(None) }
    })?;
    if let Some(case) = taken {
        worker::go_on(app, case);
    }
    Ok(())
}

/// Withdraws the open units of a case that has ended. They teach nothing.
pub fn abandon(tx: &mut Tx<'_>, case_id: &str) -> Result<()> {
    let sql = format!("UPDATE work_units SET state = $2, due_at = NULL WHERE case_id = $1 AND {IS_OPEN}");
    tx.execute(&sql, params![case_id, ABANDONED]).map(drop)
}

/// The case that waits for a unit, and what it asks of reviewers. It is `None` once the case has moved on.
///
/// It takes a turn in the name of `asker`.
pub fn request(app: &App, asker: &str, held: &Held) -> Result<Option<(Case, Request)>> {
    let Some((id, node)) = &held.case else { return Ok(None) };
    let _turn = app.turns.take(asker);
    let case = app.store.read(|tx| cases::find(tx, id))?;
    if matches!(case.state, State::AwaitingPerson | State::Terminal) {
        return Ok(None);
    }
    let Ok(Step::Agent(ask)) = case.step(&*case.policy(app)?) else { return Ok(None) };
    Ok(ask.requests().into_iter().find(|request| request.node == *node).map(|request| (case, request)))
}
