//! Accepting a case.

use std::sync::atomic::Ordering;

use serde_json::json;
use spine_core::json::{self, Json, Kind, Tape};
use spine_core::{digest, text};

use super::search::{Edits, Naming};
use super::{Lane, State, switch};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::http::{Fields, Request, Response};
use crate::policies::PolicyVersion;
use crate::problem::{Problem, Result};
use crate::store::{Tx, params};
use crate::{clock, random};

struct Submission<'a> {
    caller: &'a str,
    key: String,
    workflow: String,
    input: Json<'a>,
    edges: Json<'a>,
    /// Of the canonical request, so that spacing and the order of keys do not make it another.
    sha256: String,
}

pub(super) fn submit(app: &App, request: &Request) -> Result<Response> {
    let (caller, fields) = (request.caller()?, request.fields(&["workflow", "input", "edges", "idempotency_key"])?);
    let (workflow, key) = (fields.name("workflow")?, fields.name("idempotency_key")?);
    let input = object("input", fields.raw("input").unwrap_or("null"))?;
    let edges = supplied_edges(caller, &fields)?;
    let (input, edges) = (input.root(), edges.root());
    let sha256 = digest::sha256(format!("[{},{},{}]", json::quoted(&workflow), input.canonical(), edges.canonical()));
    let submission = Submission { caller: &caller.name, key, workflow, input, edges, sha256 };
    // A caller who never heard the first answer must get it, whatever has changed since.
    submission.accept(app).or_else(|refusal| submission.earlier(app)?.ok_or(refusal))
}

fn object<'a>(key: &str, text: &'a str) -> Result<Tape<'a>> {
    match json::parse(text) {
        Ok(tape) if tape.root().kind() == Kind::Object => Ok(tape),
        _ => Err(Problem::invalid(&format!("/{key}"), format!("`{key}` must be an object"))),
    }
}

/// A body's `edges`, if the caller may answer in an agent's place.
pub fn supplied_edges<'a>(caller: &Caller, fields: &'a Fields) -> Result<Tape<'a>> {
    let edges = object("edges", fields.raw("edges").unwrap_or("{}"))?;
    if edges.root().members().next().is_some() {
        caller.require(Role::SupplyEdges).map_err(|refusal| refusal.at("/edges"))?;
    }
    Ok(edges)
}

impl Submission<'_> {
    fn accept(&self, app: &App) -> Result<Response> {
        let unknown = || Problem::invalid("/workflow", app.policies.unknown(&self.workflow));
        let policy = app.policies.named(&self.workflow).ok_or_else(unknown)?;
        let turn = app.turns.take(self.caller);
        let dropped = self.check_facts(policy)?;
        let declared = self.input.members().map(|(name, value)| (name.string(), value));
        let declared = declared.filter(|(name, _)| policy.checked.facts.position(name).is_some());
        let facts = json::written(|out| json::write_sorted(declared, out, Json::write_canonical));
        let identity = policy.checked.identity_of(&facts).map_err(|why| Problem::rejected("/input", &why))?;
        drop(turn);
        let naming = Naming::new(&self.workflow, &self.key, &identity);
        let lane = self.lane(policy)?;
        take_place(app, self.caller)?;

        let (id, workflow, tier) = (random::uuid(), &policy.checked, app.settings.tier(policy.tier()));
        let insert = |tx: &mut Tx<'_>| {
            switch::require_released(tx)?;
            let now = clock::now();
            let inserted = tx.optional(
                "INSERT INTO cases (id, workflow, version, snapshot_sha256, submitted_by, idempotency_key, request_sha256,
                     tier, lease, state, lane, due_at, created_at, updated_at, deadline, facts, edges)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'queued', $10, $11, $11, $11, $12, $13, $14)
                 ON CONFLICT (submitted_by, idempotency_key) DO NOTHING RETURNING seq",
                params![
                    id, workflow.name, workflow.version, workflow.snapshot_sha256, self.caller, self.key, self.sha256,
                    policy.tier(), tier.lease, lane, now, now + tier.case, facts, self.edges.canonical()
                ],
            )?;
            let seq: i64 = inserted.ok_or_else(reused_key)?.get(0)?;
            let sql = "INSERT INTO events (case_seq, at, state, note) VALUES ($1, $2, 'queued', $3)";
            tx.execute(sql, params![seq, now, format!("submitted by {}", self.caller)])?;
            let mut terms = Edits::default();
            naming.store(tx, seq, &mut terms)?;
            terms.store(tx)
        };
        let stored = app.lifts.refresh(&app.store).and_then(|()| app.store.write(insert));
        app.health.observe(&stored);
        stored?;
        if lane == Lane::Tables { &app.signals.tables } else { &app.signals.agents }.raise();

        let mut body = json!({"id": id, "state": State::Queued.as_str()});
        if !dropped.is_empty() {
            body["dropped"] = json!(dropped);
        }
        Ok(Response::json(201, &body).header("location", &format!("/api/v1/cases/{id}")))
    }

    /// Gives the names of those that the workflow does not declare.
    fn check_facts(&self, policy: &PolicyVersion) -> Result<Vec<String>> {
        let facts = policy.runnable.read_facts(self.input.source()).map_err(|why| Problem::rejected("/input", &why))?;
        Ok(facts.dropped().to_vec())
    }

    /// Only the names of the supplied answers are checked here. The answers meet their gates in the run.
    fn lane(&self, policy: &PolicyVersion) -> Result<Lane> {
        let known = policy.checked.nodes.iter().filter(|node| node.agent().is_some()).map(|node| node.id.as_str());
        if let Some(name) =
            self.edges.members().map(|(name, _)| name.string()).find(|name| !known.clone().any(|id| id == name))
        {
            let why = format!("no such node takes an agent's answer: {}", text::suggest(&name, known));
            return Err(Problem::invalid(&format!("/edges{}", json::pointer_step(&name)), why));
        }
        let is_all_supplied = policy.checked.edges().all(|(node, _)| self.edges.get(&node.id).is_some());
        Ok(if is_all_supplied { Lane::Tables } else { Lane::Agents })
    }

    fn earlier(&self, app: &App) -> Result<Option<Response>> {
        let sql = "SELECT id, state, request_sha256 FROM cases WHERE submitted_by = $1 AND idempotency_key = $2";
        let Some(row) = app.store.read(|tx| tx.optional(sql, params![self.caller, self.key]))? else { return Ok(None) };
        if row.get::<String>(2)? != self.sha256 {
            return Err(reused_key());
        }
        Ok(Some(Response::json(200, &json!({"id": row.get::<String>(0)?, "state": row.get::<String>(1)?}))))
    }
}

fn reused_key() -> Problem {
    Problem::conflict("key-reused", "this key was used with another body: give each case its own")
        .at("/idempotency_key")
}

/// The queue is only counted when it may be full, so that accepting a case does not cost its length.
fn take_place(app: &App, caller: &str) -> Result<()> {
    let limit = app.settings.queue;
    let take =
        || app.queued.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |queued| (queued < limit).then_some(queued + 1));
    if take().is_ok() {
        return Ok(());
    }
    let sql = "SELECT COUNT(*), COUNT(CASE WHEN submitted_by = $1 THEN 1 END) FROM cases WHERE due_at IS NOT NULL";
    let counts = app.store.read(|tx| tx.one(sql, params![caller]))?;
    app.queued.store(counts.get(0)?, Ordering::SeqCst);
    // A caller who fills the queue must not shut the others out.
    let has_few = counts.get::<i64>(1)? < limit / 100;
    if take().is_ok() || has_few {
        return Ok(());
    }
    Err(Problem::new(429, "queue-full", format!("{limit} cases are queued already: try again later")))
}

fn queue_length(app: &App) -> Result<i64> {
    app.store.read(|tx| tx.one("SELECT COUNT(*) FROM cases WHERE due_at IS NOT NULL", &[]))?.get(0)
}

/// Takes note of what other processes have added.
pub fn count_queue(app: &App) -> Result<()> {
    app.queued.fetch_max(queue_length(app)?, Ordering::SeqCst);
    Ok(())
}
