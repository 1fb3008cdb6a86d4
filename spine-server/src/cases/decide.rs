//! Cases that wait for a person.

use std::sync::Arc;

use spine_runtime::workflow::AskPerson;
use spine_runtime::{Decision, Step, Timestamp};

use super::{Case, State, switch};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::http::Page;
use crate::policies::Policy;
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params};

pub struct Waiting {
    pub seq: i64,
    pub id: String,
    pub workflow: String,
    pub version: String,
    pub node: String,
    pub role: Option<String>,
    pub since: i64,
}

/// The oldest first, and one more than the page holds.
pub fn waiting(app: &App, page: &Page) -> Result<Vec<Waiting>> {
    let sql = "SELECT seq, id, workflow, version, node, role, updated_at FROM cases
               WHERE state = 'awaiting_person' AND seq > $1 ORDER BY state, seq LIMIT $2";
    let read = |row: &Row| {
        let (seq, id, workflow, version) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        Ok(Waiting { seq, id, workflow, version, node: row.get(4)?, role: row.get(5)?, since: row.get(6)? })
    };
    app.store.read(|tx| tx.query(sql, params![page.after.unwrap_or(0), page.limit + 1]))?.iter().map(read).collect()
}

pub struct Question {
    pub case: Case,
    pub policy: Arc<Policy>,
    pub ask: AskPerson,
}

pub fn question(app: &App, id: &str) -> Result<Question> {
    app.store.read(|tx| {
        let case = super::find(tx, id)?;
        Question::of(app, tx, case)
    })
}

impl Question {
    fn of(app: &App, tx: &mut Tx<'_>, case: Case) -> Result<Self> {
        if case.state != State::AwaitingPerson {
            let state = case.outcome.map_or(case.state.as_str(), |outcome| outcome.as_str());
            return Err(not_waiting(&case, &format!("the case is not waiting for a decision: it is `{state}`")));
        }
        let policy = app.policies.of(tx, &case.snapshot_sha256)?;
        match case.step(&policy).map_err(Problem::internal)? {
            Step::Person(ask) => Ok(Self { case, policy, ask }),
            other => {
                Err(Problem::internal(format_args!("case {} should wait for a person, but is at {other:?}", case.id)))
            }
        }
    }
}

/// Tells the loser of a race who won it.
fn not_waiting(case: &Case, why: &str) -> Problem {
    let tape = case.record.as_deref().and_then(|record| crate::snapshots::parse(record).ok());
    let nodes = tape.iter().filter_map(|tape| tape.root().get("nodes")).flat_map(|nodes| nodes.items());
    let last = nodes
        .filter_map(|node| Some((node.get("id")?.as_str()?, node.get("decision")?.get("decided_by")?.as_str()?)))
        .last();
    let who = last.map(|(node, name)| format!("{name} has already decided `{node}`, and ")).unwrap_or_default();
    Problem::conflict("not-waiting", who + why)
}

/// Takes a decision that was made with `Decision::by(&caller.name)`. Of two at once, one wins.
///
/// `node` is the question that the person saw. It is needed wherever a workflow has several: otherwise the
/// loser at one would decide the next, unseen.
pub fn decide(app: &App, caller: &Caller, id: &str, node: Option<&str>, decision: &Decision) -> Result<Case> {
    caller.require(Role::Decide)?;
    let case = app.store.write(|tx| {
        let case = super::lock(tx, id)?;
        let Question { case, policy, ask } = Question::of(app, tx, case)?;
        switch::require_released(tx)?;
        let mut humans = policy.checked.nodes.iter().filter(|node| node.human().is_some()).map(|node| node.id.as_str());
        match node {
            None if humans.clone().count() > 1 => {
                return Err(Problem::invalid(
                    "/node",
                    "this workflow asks at several nodes: say which you are deciding",
                ));
            }
            Some(node) if !humans.any(|known| known == node) => {
                return Err(Problem::invalid(
                    "/node",
                    format!("no such node asks a person: the case waits at `{}`", ask.node()),
                ));
            }
            Some(node) if node != ask.node() => {
                return Err(not_waiting(&case, &format!("the case now waits at `{}`", ask.node())));
            }
            _ => {}
        }
        ask.check(decision).map_err(|why| refusal(&why))?;
        let note = format!("`{}` was decided by {}", ask.node(), caller.name);
        super::advance(app, tx, &case, ask.decide(decision, Timestamp::now()), &note)?;
        super::find(tx, id)
    })?;
    app.signals.agents.raise();
    app.signals.outbox.raise();
    Ok(case)
}

/// The inbox shows the detail to a person, so it has no pointer in it.
fn refusal(why: &spine_runtime::Error) -> Problem {
    let mut problem = Problem::rejected("", why);
    problem.detail = why.to_string();
    problem
}
