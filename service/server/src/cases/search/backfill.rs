//! Gives their terms to the cases that were stored before there were any.
//!
//! A batch is stored together with the count of what is done, so this may be cut short, or run by several processes.

use spine_core::policy::lifecycle::Identity;
use spine_runtime::workflow::view::RecordView;

use super::{Edits, Naming, Term};
use crate::cases::handover::role_name;
use crate::cases::{Outcome, State};
use crate::policies::{Policies, PolicyVersion};
use crate::problem::Result;
use crate::store::{Row, Store, params};
use crate::{log, snapshots};

const BATCH: i64 = 4096;

pub fn index_earlier_cases(store: &Store, policies: &Policies) -> Result<()> {
    loop {
        let progress = store.read(|tx| tx.one("SELECT done, last_seq FROM cases_to_index", &[]))?;
        let (done, last): (i64, i64) = (progress.get(0)?, progress.get(1)?);
        if done >= last {
            return Ok(());
        }
        if done == 0 && last > BATCH {
            log::warn(format_args!("indexing about {last} stored cases for search, which is done once"));
        }
        index_batch(store, policies, done, last.min(done + BATCH))?;
    }
}

struct Earlier {
    seq: i64,
    naming: Naming,
    state: State,
    role: Option<String>,
    outcome: Option<Outcome>,
    updated_at: i64,
    decisions: Vec<Decided>,
}

struct Decided {
    role: Option<String>,
    is_override: bool,
}

fn index_batch(store: &Store, policies: &Policies, after: i64, last: i64) -> Result<()> {
    let sql = "SELECT seq, snapshot_sha256, workflow, idempotency_key, state, role, outcome, updated_at,
                   (SELECT COUNT(*) FROM deciders WHERE case_seq = c.seq)
               FROM cases c WHERE seq > $1 AND seq <= $2";
    let rows = store.read(|tx| tx.query(sql, params![after, last]))?;
    let cases = rows.iter().map(|row| read(store, policies, row)).collect::<Result<Vec<_>>>()?;
    store.write(|tx| {
        let is_first = tx.execute("UPDATE cases_to_index SET done = $2 WHERE done = $1", params![after, last])? == 1;
        if !is_first {
            return Ok(());
        }
        let mut edits = Edits::default();
        for case in &cases {
            case.naming.store(tx, case.seq, &mut edits)?;
            if let Some(outcome) = case.outcome {
                edits.add(case.seq, Term::of_ended(outcome, case.updated_at));
            } else if case.state == State::AwaitingPerson {
                edits.add(case.seq, Term::of_waiting(case.role.as_deref(), case.updated_at));
            }
            for made in &case.decisions {
                edits.add(case.seq, Term::of_decision(made.role.as_deref(), made.is_override));
            }
        }
        let sql = "SELECT case_seq, person FROM deciders WHERE case_seq > $1 AND case_seq <= $2";
        for row in tx.query(sql, params![after, last])? {
            edits.add(row.get(0)?, [Term::DecidedBy(&row.get::<String>(1)?)]);
        }
        edits.store(tx)
    })
}

/// Facts and records may be large, so they are read one at a time, and only if they are needed.
fn read(store: &Store, policies: &Policies, row: &Row) -> Result<Earlier> {
    let seq: i64 = row.get(0)?;
    let policy = match policies.of(store, &row.get::<String>(1)?) {
        Err(problem) if problem.is_passing() => return Err(problem),
        // A damaged snapshot must not keep the server from starting, or its cases out of the lists.
        policy => policy.ok(),
    };
    let column = |name: &str| -> Result<String> {
        let row = store.read(|tx| tx.one(&format!("SELECT {name} FROM cases WHERE seq = $1"), params![seq]))?;
        Ok(row.get::<Option<String>>(0)?.unwrap_or_default())
    };
    // No workflow had a label then.
    let identity = match &policy {
        Some(policy) if !policy.checked.lifecycle.key.is_empty() => {
            policy.checked.identity_of(&column("facts")?).unwrap_or_default()
        }
        _ => Identity::default(),
    };
    let is_decided: bool = row.get(8)?;
    Ok(Earlier {
        seq,
        naming: Naming::new(&row.get::<String>(2)?, &row.get::<String>(3)?, &identity),
        state: row.get(4)?,
        role: row.get(5)?,
        outcome: row.get(6)?,
        updated_at: row.get(7)?,
        decisions: if is_decided { decisions(policy.as_deref(), &column("record")?) } else { Vec::new() },
    })
}

fn decisions(policy: Option<&PolicyVersion>, record: &str) -> Vec<Decided> {
    let Ok(tape) = snapshots::parse(record) else { return Vec::new() };
    let role_at = |node: &str| {
        let workflow = &policy?.checked;
        role_name(workflow.nodes[workflow.position(node)?].human()?.role.as_deref()).map(str::to_owned)
    };
    let mut decisions = Vec::new();
    for entry in RecordView::new(tape.root()).entries() {
        if let Some(made) = entry.decision() {
            decisions.push(Decided { role: role_at(&entry.id), is_override: made.is_override });
        }
    }
    decisions
}
