//! Erasure in the HTTP API.

use serde_json::json;

use super::{Erasure, Undelivered};
use crate::app::App;
use crate::auth::Role;
use crate::cases::Heading;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::Result;

pub fn routes() -> Vec<Route> {
    let mut properties = json!({"id": {"type": "string"}});
    Erasure::add_to_schema(&mut properties);
    let erasure = json!({"type": "object", "required": ["id", "erased", "erase_at"], "properties": properties});
    let now = json!({"type": "object", "additionalProperties": false, "properties": {
        "reason": {"type": ["string", "null"], "maxLength": 2000, "description": "It stays in the ledger for good"},
        "discard_delivery": {"type": "boolean", "description": "Erase it even if the webhook has not taken it"},
    }});
    let later = json!({"type": "object", "additionalProperties": false, "required": ["at"], "properties": {
        "at": {"type": "string", "description": "An RFC 3339 instant, or a day, which means its start in UTC"},
    }});
    let routes = [
        Route::post("/api/v1/cases/{id}/erase", erase)
            .summary("Erase the facts and answers of an ended case, for good")
            .body(now),
        Route::put("/api/v1/cases/{id}/erase-at", set_time)
            .summary("Set when an ended case is erased, in place of the server's retention")
            .body(later),
        Route::delete("/api/v1/cases/{id}/erase-at", clear_time)
            .summary("Take back the time that was set, unless the retention has run out"),
    ];
    routes.map(|route| route.role(Role::Admin).answers(200, erasure.clone())).into()
}

fn erase(app: &App, request: &Request) -> Result<Response> {
    let (caller, fields) = (request.caller()?, request.fields(&["reason", "discard_delivery"])?);
    let (id, reason) = (request.path("id"), fields.remark("reason")?);
    match fields.optional("discard_delivery")? {
        Some(true) => super::erase_now(app, caller, id, reason, Undelivered::Discard)?,
        Some(false) | None => super::erase(app, caller, id, reason)?,
    }
    shown(app, id)
}

fn set_time(app: &App, request: &Request) -> Result<Response> {
    let [at, _] = clock::span("/at", &request.fields(&["at"])?.required::<String>("at")?)?;
    super::schedule(app, request.caller()?, request.path("id"), Some(at))?;
    shown(app, request.path("id"))
}

fn clear_time(app: &App, request: &Request) -> Result<Response> {
    super::schedule(app, request.caller()?, request.path("id"), None)?;
    shown(app, request.path("id"))
}

fn shown(app: &App, id: &str) -> Result<Response> {
    let erasure = app.store.read(|tx| {
        let seq = Heading::find(tx, id)?.seq;
        super::of_case(app, tx, seq)
    })?;
    let mut case = json!({"id": id});
    erasure.add_to(&mut case);
    Ok(Response::json(200, &case))
}
