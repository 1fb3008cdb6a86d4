//! What is deployed, and evaluating one table without making a case.

use serde_json::{Value, json};
use spine_core::{json, text};
use spine_runtime::ErrorKind;

use crate::app::App;
use crate::auth::Role;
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
    vec![
        Route::get("/api/v1/workflows", deployed)
            .summary("List the deployed workflows and tables")
            .answers(200, object),
        Route::post("/api/v1/tables/{id}/evaluate", evaluate)
            .role(Role::Submit)
            .summary("Evaluate one table. Nothing is stored")
            .body(facts)
            .answers(200, verdict),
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
    let tables = app.policies.tables.iter().map(|Table { workflow, node, evaluator }| {
        json!({"id": evaluator.table.id, "version": evaluator.table.version, "workflow": workflow, "node": node})
    });
    Ok(Response::json(200, &json!({"workflows": workflows.collect::<Value>(), "tables": tables.collect::<Value>()})))
}

fn evaluate(app: &App, request: &Request) -> Result<Response> {
    let fields = request.fields(&["input", "workflow", "node"])?;
    let evaluator = &find(app, request.path("id"), fields.optional("workflow")?, fields.optional("node")?)?.evaluator;
    let input = fields.raw("input").ok_or_else(|| Problem::invalid("/input", "`input` is required"))?;
    let _turn = app.turns.take(&request.caller()?.name);
    let outcome = evaluator.table.read_facts(input.as_bytes()).and_then(|facts| evaluator.evaluate(&facts));
    let outcome = outcome.map_err(|error| match error.kind() {
        ErrorKind::InvalidFacts => Problem::rejected("/input", &error),
        _ => Problem::new(422, error.code(), error.to_string()).at("/input"),
    })?;
    Ok(Response::raw_json(200, json::written(|out| evaluator.table.write_verdict(&outcome, out))))
}

/// Two workflows may each have a table of one id, and to guess between them could give the wrong verdict.
fn find<'a>(app: &'a App, id: &str, workflow: Option<String>, node: Option<String>) -> Result<&'a Table> {
    let all = app.policies.tables.iter();
    let named: Vec<_> = all.clone().filter(|table| table.evaluator.table.id == id).collect();
    if named.is_empty() {
        let known = all.map(|table| table.evaluator.table.id.as_str());
        return Err(Problem::not_found(format!("there is no such table: {}", text::suggest(id, known))));
    }
    let fits = |wanted: &Option<String>, given: &Option<String>| wanted.is_none() || wanted == given;
    let fitting: Vec<_> =
        named.iter().filter(|table| fits(&workflow, &table.workflow) && fits(&node, &table.node)).collect();
    let is_same_file = |table: &&&Table| table.evaluator.table.id_span == fitting[0].evaluator.table.id_span;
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
