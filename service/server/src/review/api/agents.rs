//! Registering, reading and auditing agents.

use serde_json::{Value, json};

use super::schema::{self, body, count, list, maybe, object, text, trend};
use super::{audit_json, named, project, share};
use crate::app::App;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::review::agents::{Agent, Origin};
use crate::review::audit;
use crate::review::competencies::Competency;
use crate::store::Tx;

pub fn routes() -> Vec<Route> {
    let new = body(
        &["name"],
        json!({
            "name": text("Only its salted hash is stored"),
            "trainer": {"type": "boolean", "default": false, "description": "Whether its answers are the truth"},
            "parent_name": text("The agent whose track record it inherits"),
            "fork_point": text("The `sha256` of the parent's last adjustment to inherit; by default, its latest"),
        }),
    );
    let agent = object(json!({
        "agent_name_sha256": text("Its id"), "trainer": {"type": "boolean"}, "created_at": text("RFC 3339"),
        "parent_name_sha256": maybe("The agent that it was forked from"),
        "commitment": text("The SHA-256 of `{\"heads\": {competency: head}, \"trainer\"}` as canonical JSON"),
        "competencies": list(object(json!({
            "name": text("The skill"), "trend": trend(),
            "score": schema::share("How often a producer is right, or the mean of a reviewer's two scores"),
            "passes_right": schema::passes_right(), "stops_wrong": schema::stops_wrong(),
            "adjustments": count("With any that have been pruned"), "head": text("The hash of the chain's last link"),
        }))),
    }));
    let mut chain = schema::audit();
    chain["name"] = text("The skill");
    chain["from"] = count("The first link that is kept: past 1, the chain has been pruned");
    let reason = maybe("What is wrong with the agent, apart from its chains");
    let audited = object(json!({"valid": {"type": "boolean"}, "reason": reason, "competencies": list(object(chain))}));
    vec![
        Route::post(path!("agents"), register)
            .summary("Register an agent, or find one that is registered alike")
            .body(new)
            .answers(201, agent.clone())
            .answers(200, agent.clone()),
        Route::get(path!("agents/{agent_name_sha256}"), get)
            .summary("An agent, with its scores and the heads of its chains")
            .answers(200, agent),
        Route::post(path!("agents/{agent_name_sha256}/validate_hash_chain"), validate)
            .summary("Verify each of an agent's competency chains")
            .answers(200, audited),
    ]
}

fn to_json(tx: &mut Tx<'_>, agent: &Agent) -> Result<Value> {
    let competencies = Competency::all(tx, agent)?;
    let one = |competency: &Competency| {
        let latest = competency.latest()?;
        Ok(json!({
            "name": competency.name, "score": share(latest.score), "trend": latest.trend.as_str(),
            "passes_right": latest.scores.map(|scores| share(scores.passes_right)),
            "stops_wrong": latest.scores.map(|scores| share(scores.stops_wrong)),
            "adjustments": latest.sequence, "head": latest.link.sha256,
        }))
    };
    let Origin { is_trainer, parent_sha256, .. } = &agent.origin;
    let heads = competencies.iter().map(|competency| (competency.name.as_str(), competency.head.sha256.as_str()));
    Ok(json!({
        "agent_name_sha256": agent.sha256, "trainer": is_trainer, "parent_name_sha256": parent_sha256,
        "created_at": clock::text(agent.created_at), "commitment": spine_review::commitment(*is_trainer, heads),
        "competencies": competencies.iter().map(one).collect::<Result<Value>>()?,
    }))
}

fn register(app: &App, request: &Request) -> Result<Response> {
    let fields = request.fields(&["name", "trainer", "parent_name", "fork_point"])?;
    let (name, is_trainer) = (fields.name("name")?, fields.optional("trainer")?.unwrap_or(false));
    let optional = |key| fields.raw(key).map(|_| fields.name(key)).transpose();
    let (parent, point) = (optional("parent_name")?, optional("fork_point")?);
    if point.is_some() && parent.is_none() {
        return Err(Problem::invalid("/parent_name", "give the agent whose history holds `fork_point`"));
    }
    app.store.write(|tx| {
        let project = project(tx, request)?;
        project.require_steward(request.caller()?, "register an agent")?;
        let parent = parent.as_ref().map(|name| named(tx, &project, "/parent_name", name)).transpose()?;
        let parent = parent.map(|parent| Agent::lock(tx, &project, &parent.sha256)).transpose()?;
        let parent_sha256 = parent.as_ref().map(|parent| parent.sha256.clone());
        let origin = Origin { is_trainer, parent_sha256, fork_point: point.clone() };
        let (agent, is_new) = Agent::register(tx, &project, &name, &origin)?;
        // A fork may be looked up by its name alone.
        if agent.origin.is_trainer != is_trainer || (parent.is_some() && agent.origin != origin) {
            return Err(Problem::conflict("name-taken", "an agent has that name, and cannot be changed").at("/name"));
        }
        if let Some(parent) = parent.filter(|_| is_new) {
            agent.inherit(tx, &parent)?;
        }
        Ok(Response::json(if is_new { 201 } else { 200 }, &to_json(tx, &agent)?))
    })
}

fn in_path(tx: &mut Tx<'_>, request: &Request) -> Result<Agent> {
    let project = project(tx, request)?;
    let agent = Agent::find(tx, &project, request.path("agent_name_sha256"))?;
    agent.ok_or_else(|| {
        Problem::not_found("there is no such agent: give the `agent_name_sha256` that registering it gave")
    })
}

fn get(app: &App, request: &Request) -> Result<Response> {
    app.store.read(|tx| {
        let agent = in_path(tx, request)?;
        Ok(Response::json(200, &to_json(tx, &agent)?))
    })
}

fn validate(app: &App, request: &Request) -> Result<Response> {
    let agent = app.store.read(|tx| in_path(tx, request))?;
    let mut chains = Vec::new();
    for competency in app.store.read(|tx| Competency::all(tx, &agent))? {
        let mut chain = audit_json(audit::competency(&app.store, &agent, &competency)?.as_ref());
        chain["name"] = json!(competency.name);
        chain["from"] = json!(competency.first_sequence);
        chains.push(chain);
    }
    let reason = audit::agent(&app.store, &agent)?;
    let is_valid = reason.is_none() && chains.iter().all(|chain| chain["valid"] == true);
    Ok(Response::json(200, &json!({"valid": is_valid, "reason": reason, "competencies": chains})))
}
