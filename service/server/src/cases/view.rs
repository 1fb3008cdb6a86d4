//! Cases as the API shows them.

use serde_json::{Value, json};

use super::search::SUPERSEDED_BY;
use super::{Outcome, State};
use crate::clock;
use crate::erasure::Erasure;
use crate::problem::Result;
use crate::store::Row;

pub fn select() -> String {
    format!(
        "SELECT c.seq, c.id, c.state, c.outcome, c.reason, c.detail, c.workflow, c.version, c.snapshot_sha256,
             c.submitted_by, c.node, c.role, c.supersedes, {SUPERSEDED_BY},
             (SELECT label FROM case_labels WHERE case_seq = c.seq), c.created_at, c.updated_at
         FROM cases c"
    )
}

/// The columns of [`select`] after the first, up to the times.
const TEXTS: [&str; 14] = [
    "id",
    "state",
    "outcome",
    "reason",
    "detail",
    "workflow",
    "version",
    "snapshot_sha256",
    "submitted_by",
    "node",
    "role",
    "supersedes",
    "superseded_by",
    "label",
];

pub fn summary(row: &Row) -> Result<Value> {
    let mut case = json!({"created_at": clock::text(row.get(15)?), "updated_at": clock::text(row.get(16)?)});
    for (place, key) in TEXTS.into_iter().enumerate() {
        case[key] = json!(row.get::<Option<String>>(place + 1)?);
    }
    Ok(case)
}

pub fn schema() -> Value {
    let mut properties = json!({});
    for key in TEXTS.into_iter().chain(["created_at", "updated_at"]) {
        properties[key] = json!({"type": ["string", "null"]});
    }
    properties["id"] = json!({"type": "string"});
    properties["state"] = json!({"enum": State::WORDS});
    properties["outcome"] = json!({"enum": Outcome::WORDS.iter().map(Some).chain([None]).collect::<Vec<_>>()});
    properties["verdicts"] = json!({"type": "object", "description": "By node. Only one emitted case has them, until it is erased; never a list"});
    properties["delivery"] = json!({"type": "object", "description": "If it was given to the webhook's outbox"});
    Erasure::add_to_schema(&mut properties);
    json!({"type": "object", "required": ["id", "state", "outcome"], "properties": properties})
}

pub fn question_schema() -> Value {
    let (text, flag, maybe) =
        (json!({"type": "string"}), json!({"type": "boolean"}), json!({"type": ["string", "null"]}));
    let list = |properties: Value| json!({"type": "array", "items": {"type": "object", "properties": properties}});
    let origin = json!({"enum": ["fact", "model", "review", "verdict", "verdict_from_model"]});
    json!({
        "type": "object",
        "properties": {
            "node": text, "role": maybe, "inputs": list(json!({"name": text, "origin": origin, "value": {}})),
            "outputs": list(json!({"name": text, "recommended": {}, "domain": text, "may_override": flag, "from_model": flag})),
            "matched_rule_index": {"type": ["integer", "null"]}, "matched_rule_annotation": maybe,
            "draft": {"type": ["object", "null"]},
        },
    })
}
