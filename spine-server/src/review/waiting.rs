//! Cases that wait for their work units.

use spine_core::json;
use spine_review::Answer;
use spine_runtime::workflow::{Reply, Request, WorkUnit};
use spine_runtime::{Step, Timestamp};

use super::BROKEN;
use super::agents::Agent;
use super::projects::{CASES, Project};
use super::units::{self, ABANDONED, Held, IS_OPEN, New, Stored};
use crate::app::App;
use crate::cases::{self, Case, Changes, Ending, Next, Outcome, State, switch};
use crate::clock;
use crate::problem::{Problem, Result};
use crate::store::{Tx, params};

/// What a workflow's agent is registered as. Its file's `name` would not do, since no snapshot holds it.
pub fn agent_name(workflow: &str, path: &str) -> String {
    format!("{workflow}/{}", path.trim_start_matches("./"))
}

/// Opens each unit that a locked case waits for, and moves the case on if one has closed.
pub fn settle(app: &App, tx: &mut Tx<'_>, changes: &mut Changes, id: &str) -> Result<()> {
    let case = cases::find(tx, id)?;
    let policy = app.policies.of(tx, &case.snapshot_sha256)?;
    let Step::Agent(ask) = case.step(&policy).map_err(Problem::internal)? else {
        return Err(Problem::internal(format_args!("case {id} should wait for a review, and does not")));
    };
    for Request { node, work_unit, .. } in ask.requests() {
        let Some(wanted) = work_unit else { continue };
        let stored = match Held::of_case(tx, id, &node)? {
            Some(held) => held.load(tx),
            None => open(tx, changes, &case, &node, &wanted),
        };
        let unit = match stored {
            // No retry mends this, and each would ask the agent for its answer again.
            Err(problem) if problem.code == BROKEN => {
                let ending = Ending::stopped(Some(&policy), &case, Outcome::FailedInfra, BROKEN, &problem.detail);
                return changes.hand_on(tx, &case, &Next::Finish(Box::new(ending)), None).map(drop);
            }
            stored => stored?.unit,
        };
        if let Some(result) = unit.evaluation().result() {
            let step = ask.answer_node(&node, Reply::reviewed(&result, unit.sha256(), unit.head()), Timestamp::now());
            let note = format!("`{node}` closed with {result}");
            return changes.hand_on(tx, &case, &Next::of(&policy, &case, step), Some(&note)).map(drop);
        }
    }
    Ok(())
}

fn open(tx: &mut Tx<'_>, changes: &mut Changes, case: &Case, node: &str, wanted: &WorkUnit) -> Result<Stored> {
    // An answer that was supplied is its sender's work, and must not borrow the model's record.
    let is_supplied = json::parse(&case.edges).is_ok_and(|edges| edges.root().get(&wanted.node).is_some());
    let name = if is_supplied { case.submitted_by.clone() } else { agent_name(&case.workflow, &wanted.producer) };
    let project = Project::find(tx, CASES)?;
    let new = New {
        producer: &Agent::enrol(tx, &project, &name)?,
        terms: &wanted.terms,
        work: &wanted.work,
        question: wanted.question.as_deref(),
        idempotency_key: None,
        case: Some((&case.id, node)),
    };
    let (stored, _) = units::open(tx, &project, &new)?;
    if !wanted.reviewers.is_empty() {
        tx.execute("UPDATE work_units SET due_at = $2 WHERE seq = $1", params![stored.held.seq, clock::now()])?;
    }
    changes.event(case.seq, State::AwaitingReview, Some(&format!("`{node}` is the work unit {}", stored.held.sha256)));
    Ok(stored)
}

/// Takes an answer. If it closes a unit that a case waits for, the case goes on in the same transaction.
pub fn answer(
    app: &App,
    tx: &mut Tx<'_>,
    project: &Project,
    held: Held,
    by: &Agent,
    answer: Answer,
    slot: Option<u32>,
) -> Result<Stored> {
    let case = held.case.as_ref().map(|(id, _)| cases::lock(tx, id)).transpose()?;
    if case.is_some() {
        switch::require_released(tx)?;
    }
    let stored = held.answer(tx, project, by, answer, slot)?;
    if let Some(case) = case.filter(|case| case.state == State::AwaitingReview && stored.unit.evaluation().is_closed())
    {
        let mut changes = Changes::new();
        settle(app, tx, &mut changes, &case.id)?;
        changes.finish(app, tx)?;
    }
    Ok(stored)
}

/// Passes a result on. If it says that a chain is broken, and that is the unit's, the case that waits for it is ended.
pub fn ending_if_broken<T>(app: &App, unit_sha256: &str, result: Result<T>) -> Result<T> {
    if result.as_ref().is_err_and(|problem| problem.code == BROKEN) {
        end_if_broken(app, unit_sha256)?;
    }
    result
}

/// Nobody can answer a unit whose chain is broken, so its case would wait for ever.
pub fn end_if_broken(app: &App, unit_sha256: &str) -> Result<()> {
    app.store.write(|tx| {
        let project = Project::find(tx, CASES)?;
        let sql = "SELECT case_id FROM work_units WHERE project_seq = $1 AND sha256 = $2 AND case_id IS NOT NULL";
        let Some(row) = tx.optional(sql, params![project.seq, unit_sha256])? else { return Ok(()) };
        let (case, mut changes) = (cases::lock(tx, &row.get::<String>(0)?)?, Changes::new());
        if case.state == State::AwaitingReview {
            settle(app, tx, &mut changes, &case.id)?;
        }
        changes.finish(app, tx)
    })
}

/// Once an answer has been committed, tells the workers that its case may need them.
pub fn signal(app: &App, stored: &Stored) {
    if stored.held.case.is_some() && stored.unit.evaluation().is_closed() {
        app.signals.agents.raise();
        app.signals.outbox.raise();
    }
}

/// Withdraws the open units of a case that has ended. They teach nothing.
pub fn abandon(tx: &mut Tx<'_>, case_id: &str) -> Result<()> {
    let sql = format!("UPDATE work_units SET state = $2, due_at = NULL WHERE case_id = $1 AND {IS_OPEN}");
    tx.execute(&sql, params![case_id, ABANDONED]).map(drop)
}

/// The case that waits for a unit, and what it asks of reviewers. It is `None` once the case has moved on.
pub fn request(app: &App, tx: &mut Tx<'_>, held: &Held) -> Result<Option<(Case, Request)>> {
    let Some((id, node)) = &held.case else { return Ok(None) };
    let case = cases::find(tx, id)?;
    let policy = app.policies.of(tx, &case.snapshot_sha256)?;
    let Ok(Step::Agent(ask)) = case.step(&policy) else { return Ok(None) };
    Ok(ask.requests().into_iter().find(|request| request.node == *node).map(|request| (case, request)))
}
