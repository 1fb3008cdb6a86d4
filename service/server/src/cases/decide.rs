//! Cases that wait for a person.

use std::sync::Arc;

use spine_core::table::Table;
use spine_runtime::Step;
use spine_runtime::workflow::AskPerson;

use super::consider::Considered;
use super::handover::role_name;
use super::search::Term;
use super::{Case, Changes, Outcome, State, access, switch};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::policies::PolicyVersion;
use crate::problem::{Problem, Result};
use crate::snapshots;
use crate::store::params;

pub struct Question {
    pub case: Case,
    pub policy: Arc<PolicyVersion>,
    pub ask: AskPerson,
}

impl Question {
    /// It runs the case's tables, and does not ask who may see it.
    pub fn of(app: &App, case: Case) -> Result<Self> {
        if case.state != State::AwaitingPerson {
            return Err(not_waiting(decisions(&case).last(), &standing(&case)));
        }
        let policy = case.policy(app)?;
        match case.step(&policy).map_err(Problem::internal)? {
            Step::Person(ask) => Ok(Self { case, policy, ask }),
            other => {
                Err(Problem::internal(format_args!("case {} should wait for a person, but is at {other:?}", case.id)))
            }
        }
    }

    /// The question that the caller may decide.
    ///
    /// `node` is the question that the person saw. It is needed wherever a workflow has several: otherwise the
    /// loser at one would decide the next, unseen.
    pub fn for_decider(app: &App, caller: &Caller, id: &str, node: Option<&str>) -> Result<Self> {
        caller.require(Role::Decide)?;
        let case = app.store.read(|tx| super::find(tx, id))?;
        if case.state != State::AwaitingPerson || !caller.acts_as(case.role.as_deref()) {
            return Err(turn_away(app, caller, &case, node)?);
        }
        let question = Self::of(app, case)?;
        let waits_at = question.ask.node();
        match node {
            Some(node) if human_nodes(&question.policy).all(|(known, _)| known != node) => {
                Err(Problem::invalid("/node", format!("no such node asks a person: the case waits at `{waits_at}`")))
            }
            Some(node) if node != waits_at => {
                let lost = lost_to(caller, &question.policy, &question.case, Some(node));
                Err(not_waiting(lost.as_ref(), &format!("the case now waits at `{waits_at}`")))
            }
            _ => Ok(question),
        }
    }

    /// Of the node that asks.
    pub fn place(&self) -> usize {
        self.policy.checked.position(self.ask.node()).expect("a run asks at a node of its policy")
    }

    pub fn table(&self) -> &Table {
        &self.policy.checked.nodes[self.place()].decision().expect("a node that asks a person has a table").table
    }

    pub fn is_one_of_several(&self) -> bool {
        human_nodes(&self.policy).count() > 1
    }
}

impl Considered {
    /// Of two decisions at once, one wins.
    pub fn store(self, app: &App, caller: &Caller) -> Result<()> {
        let Self { case, node, is_override, handover } = self;
        let note = format!("`{node}` was decided by {}", caller.name);
        let has_won = app.store.write(|tx| {
            switch::require_released(tx)?;
            let mut changes = Changes::new();
            if !changes.hand_on(tx, &case, &handover, Some(&note))? {
                return Ok(false);
            }
            let sql = "INSERT INTO deciders (person, case_seq) VALUES ($1, $2) ON CONFLICT DO NOTHING";
            tx.execute(sql, params![caller.name, case.seq])?;
            changes.terms.add(case.seq, [Term::DecidedBy(&caller.name)]);
            changes.terms.add(case.seq, Term::of_decision(case.role.as_deref(), is_override));
            changes.finish(app, tx).map(|()| true)
        })?;
        if !has_won {
            let case = app.store.read(|tx| super::find(tx, &case.id))?;
            return Err(turn_away(app, caller, &case, Some(&node))?);
        }
        app.signals.agents.raise();
        app.signals.outbox.raise();
        Ok(())
    }
}

/// The id of each, and who should decide it.
fn human_nodes(policy: &PolicyVersion) -> impl Iterator<Item = (&str, Option<&str>)> {
    let nodes = policy.checked.nodes.iter();
    nodes.filter_map(|node| Some((node.id.as_str(), role_name(node.human()?.role.as_deref()))))
}

/// Each `decided_by` of the workflows that are served.
pub fn deployed_roles(app: &App) -> impl Iterator<Item = &str> {
    app.policies.all().flat_map(|policy| human_nodes(policy).filter_map(|(_, role)| role))
}

/// Whether it is the `decided_by` of a workflow that is served, or of a case that waits.
pub fn is_role_in_use(app: &App, role: &str) -> Result<bool> {
    if deployed_roles(app).any(|named| named == role) {
        return Ok(true);
    }
    // Compared here, since the role may hold a NUL, which PostgreSQL refuses in a parameter.
    let sql = "SELECT DISTINCT role FROM cases WHERE state = 'awaiting_person' AND role IS NOT NULL";
    let waited_for = app.store.read(|tx| tx.query(sql, &[]))?;
    Ok(waited_for.iter().any(|row| row.get::<String>(0).is_ok_and(|named| named == role)))
}

fn decisions(case: &Case) -> Vec<(String, String)> {
    case.record.as_deref().map(snapshots::decisions).unwrap_or_default()
}

/// The nodes that the caller may decide.
fn nodes_for<'a>(caller: &Caller, policy: &'a PolicyVersion) -> Vec<&'a str> {
    human_nodes(policy).filter(|(_, role)| caller.acts_as(*role)).map(|(id, _)| id).collect()
}

/// The node that the caller could have decided, and who did. That is all that the loser of a race may learn.
pub fn lost_to(caller: &Caller, policy: &PolicyVersion, case: &Case, node: Option<&str>) -> Option<(String, String)> {
    let theirs = nodes_for(caller, policy);
    let is_meant = |decided: &str| theirs.contains(&decided) && node.is_none_or(|node| node == decided);
    decisions(case).into_iter().rfind(|(decided, _)| is_meant(decided))
}

/// Why a case is not the caller's to decide now.
fn turn_away(app: &App, caller: &Caller, case: &Case, node: Option<&str>) -> Result<Problem> {
    let policy = case.policy(app)?;
    let lost = lost_to(caller, &policy, case, node);
    if lost.is_none() && case.state == State::AwaitingPerson {
        caller.require_to_act_as(case.role.as_deref())?;
    }
    if !caller.has(Role::Read) && nodes_for(caller, &policy).is_empty() {
        return Ok(access::not_theirs());
    }
    if caller.has(Role::Read) || case.outcome == Some(Outcome::Cancelled) {
        return Ok(not_waiting(lost.as_ref(), &standing(case)));
    }
    Ok(not_waiting(lost.as_ref(), "the case is not waiting for this decision"))
}

fn standing(case: &Case) -> String {
    let state = case.outcome.map_or(case.state.as_str(), |outcome| outcome.as_str());
    format!("the case is not waiting for this decision: it is `{state}`")
}

fn not_waiting(decided: Option<&(String, String)>, why: &str) -> Problem {
    let who = decided.map(|(node, name)| format!("{name} has already decided `{node}`, and "));
    Problem::conflict("not-waiting", who.unwrap_or_default() + why)
}
