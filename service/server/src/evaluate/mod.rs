//! What is deployed, and evaluating a table or a workflow without making a case.

mod embed;
mod openapi;

pub use openapi::describe;
use serde_json::{Value, json};
use spine_core::policy::{Node, Policy};
use spine_core::{json, text};
use spine_project::{Case, Given};
use spine_runtime::{Error, ErrorKind};

use crate::app::App;
use crate::auth::Role;
use crate::cases;
use crate::http::{Request, Response, Route};
use crate::policies::Table;
use crate::problem::{Problem, Result};

pub fn routes() -> Vec<Route> {
    let (text, object) = (json!({"type": "string"}), json!({"type": "object"}));
    let facts = json!({
        "type": "object", "required": ["input"], "additionalProperties": false,
        "properties": {"input": object, "workflow": text, "node": text},
    });
    let verdict = json!({
        "type": "object", "required": ["table_id", "table_version", "outputs"],
        "properties": {
            "table_id": text, "table_version": text, "outputs": object, "is_default": {"type": "boolean"},
            "matched_rule_index": {"type": ["integer", "null"]}, "matched_rule_annotation": {"type": ["string", "null"]},
        },
    });
    let case = json!({
        "type": "object", "required": ["input"], "additionalProperties": false,
        "properties": {"input": object, "edges": object},
    });
    let verdicts = json!({
        "type": "object", "required": ["status", "verdicts"],
        "properties": {"status": {"enum": ["completed", "waiting"]}, "verdicts": object},
    });
    vec![
        Route::get("/api/v1/workflows", deployed)
            .summary("List the deployed workflows and tables")
            .answers(200, object),
        Route::post("/api/v1/tables/{id}/evaluate", table)
            .role(Role::Submit)
            .safe()
            .summary("Evaluate one table. Nothing is stored")
            .body(facts)
            .answers(200, verdict),
        Route::post("/api/v1/workflows/{name}/evaluate", workflow)
            .role(Role::Submit)
            .safe()
            .summary("Evaluate a workflow. No agent is called, and nothing is stored")
            .body(case)
            .answers(200, verdicts),
    ]
}

fn deployed(app: &App, _: &Request) -> Result<Response> {
    let workflows = app.policies.all().map(|policy| {
        let workflow = &policy.checked;
        json!({
            "name": workflow.name, "version": workflow.version, "snapshot_sha256": workflow.snapshot_sha256,
            "tier": policy.tier(), "facts": workflow.facts.names().collect::<Value>(),
            "edges": workflow.edges().filter(|(node, _)| node.agent().is_some()).map(|(node, _)| node.id.as_str()).collect::<Value>(),
        })
    });
    let tables = app.policies.tables.iter().map(|used| {
        let table = &used.evaluator().table;
        json!({"id": table.id, "version": table.version, "workflow": used.workflow, "node": used.node})
    });
    Ok(Response::json(200, &json!({"workflows": workflows.collect::<Value>(), "tables": tables.collect::<Value>()})))
}

fn workflow(app: &App, request: &Request) -> Result<Response> {
    let name = request.path("name");
    let policy = app.policies.named(name).ok_or_else(|| Problem::not_found(app.policies.unknown(name)))?;
    let caller = request.caller()?;
    let fields = request.fields(&["input", "edges"])?;
    fields.raw("input").ok_or_else(no_input)?;
    cases::supplied_edges(caller, &fields)?;
    if let Some(Node { id, .. }) = review(&policy.checked) {
        let why = format!("`{id}` is the result of a review, which only a stored case can have: submit a case");
        return Err(Problem::new(422, "needs-review", why).at_node(Some(id)));
    }
    app.store.read(cases::switch::require_released)?;

    let _turn = app.turns.take(&caller.name);
    let case = Case::read(&policy.checked, request.body(), Given::Cases).map_err(unreadable)?;
    let mut answer = String::new();
    spine_project::evaluate::decide(policy.runnable.indexed(), case).write(&mut answer).map_err(undecided)?;
    Ok(Response::raw_json(200, answer))
}

/// The server takes no caller's word for the result of a review, so such a workflow cannot be evaluated.
fn review(policy: &Policy) -> Option<&Node> {
    policy.nodes.iter().find(|node| node.work_unit().is_some())
}

fn table(app: &App, request: &Request) -> Result<Response> {
    let fields = request.fields(&["input", "workflow", "node"])?;
    let evaluator = find(app, request.path("id"), fields.optional("workflow")?, fields.optional("node")?)?.evaluator();
    let input = fields.raw("input").ok_or_else(no_input)?;
    let _turn = app.turns.take(&request.caller()?.name);
    let facts = evaluator.table.read_facts(input.as_bytes()).map_err(undecided)?;
    let mut verdict = String::new();
    evaluator.write_verdict(&facts, &mut verdict).map_err(undecided)?;
    Ok(Response::raw_json(200, verdict))
}

fn no_input() -> Problem {
    Problem::invalid("/input", "`input` is required")
}

/// Why a body is not a case of its workflow. A fault at a node is in that node's answer.
fn unreadable(error: Error) -> Problem {
    let Some(node) = error.node() else { return Problem::rejected("", &error) };
    let pointer = format!("/edges{}", json::pointer_step(node));
    let problem = match error.kind() {
        ErrorKind::AgentUnreachable => {
            Problem::invalid(&pointer, "no agent is called here: give this node's answer, or submit a case")
        }
        _ => Problem::rejected(&pointer, &error).with_code(error.code()),
    };
    problem.at_node(Some(node))
}

/// Why the facts have no verdict.
fn undecided(error: Error) -> Problem {
    let problem = match error.kind() {
        ErrorKind::InvalidFacts => Problem::rejected("/input", &error),
        _ => Problem::new(422, error.code(), error.to_string()).at("/input"),
    };
    problem.at_node(error.node())
}

/// Two workflows may each have a table of one id, and to guess between them could give the wrong verdict.
fn find<'a>(app: &'a App, id: &str, workflow: Option<String>, node: Option<String>) -> Result<&'a Table> {
    let all = app.policies.tables.iter();
    let named: Vec<_> = all.clone().filter(|table| table.evaluator().table.id == id).collect();
    if named.is_empty() {
        let known = all.map(|table| table.evaluator().table.id.as_str());
        return Err(Problem::not_found(format!("there is no such table: {}", text::suggest(id, known))));
    }
    let fits = |wanted: &Option<String>, given: &Option<String>| wanted.is_none() || wanted == given;
    let fitting: Vec<_> =
        named.iter().filter(|table| fits(&workflow, &table.workflow) && fits(&node, &table.node)).collect();
    let is_same_file = |table: &&&Table| table.evaluator().table.id_span == fitting[0].evaluator().table.id_span;
    match fitting[..] {
        [table] => Ok(table),
        [alone, ..] if alone.workflow.is_none() && fitting.iter().all(is_same_file) => Ok(alone),
        _ => {
            let uses = named
                .iter()
                .filter_map(|table| Some(format!("`{}` at `{}`", table.workflow.as_ref()?, table.node.as_ref()?)));
            Err(Problem::invalid(
                "/workflow",
                format!("say which use of the table with `workflow` and `node`: {}", text::list(uses)),
            ))
        }
    }
}
