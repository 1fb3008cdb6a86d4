//! The routes under `/api/v1/cases`.

use serde_json::{Value, json};
use spine_core::json;

use super::{Case, Changes, Outcome, State, submit, switch, view};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::store::{Row, ToParam, Tx, params};
use crate::{clock, delivery, ledger};

pub fn routes() -> Vec<Route> {
    let (text, object) = (json!({"type": "string"}), json!({"type": "object"}));
    let closed = |properties: Value| json!({"type": "object", "additionalProperties": false, "properties": properties});
    let mut new = closed(json!({"workflow": text, "input": object, "edges": object, "idempotency_key": text}));
    new["required"] = json!(["workflow", "input", "idempotency_key"]);
    let accepted = json!({
        "type": "object", "required": ["id", "state"],
        "properties": {"id": text, "state": {"enum": State::WORDS}, "dropped": {"type": "array", "items": text}},
    });
    let event =
        json!({"type": "object", "properties": {"at": text, "state": text, "note": {"type": ["string", "null"]}}});
    let reason = json!({"type": ["string", "null"], "maxLength": 2000});
    let mut decision = closed(json!({
        "node": text, "accept": {"type": "boolean"}, "outputs": object, "reason": reason,
        "confirm": {"type": "array", "items": text},
        "decided_by": {"type": "string", "description": "If it is given, it must be the token's owner"},
    }));
    decision["anyOf"] = json!([{"required": ["accept"]}, {"required": ["outputs"]}]);
    vec![
        Route::post("/api/v1/cases", submit::submit)
            .role(Role::Submit)
            .summary("Submit a case. The same key and body again give the same case, with 200")
            .body(new)
            .answers(201, accepted.clone())
            .answers(200, accepted),
        Route::get("/api/v1/cases", list)
            .role(Role::Read)
            .summary("List cases, the oldest first")
            .query("state", "Only those in this state")
            .query("outcome", "Only those with this outcome, such as `withhold`")
            .query("workflow", "Only those of this workflow")
            .paged()
            .answers(200, view::schema()),
        Route::get("/api/v1/cases/{id}", show).summary("See a case").answers(200, view::schema()),
        Route::get("/api/v1/cases/{id}/events", events).summary("List a case's events").paged().answers(200, event),
        Route::get("/api/v1/cases/{id}/record", record)
            .summary("Get the record of an ended case")
            .answers(200, json!({"type": "object", "description": "In the format `spine-record/1`"})),
        Route::get("/api/v1/cases/{id}/question", question)
            .summary("See what a person is asked")
            .answers(200, view::question_schema()),
        Route::post("/api/v1/cases/{id}/decision", decide)
            .role(Role::Decide)
            .summary("Accept or override the recommendation, in the name of the token's owner")
            .body(decision)
            .answers(200, view::schema()),
        Route::post("/api/v1/cases/{id}/cancel", cancel)
            .summary("Cancel an open case. It needs the role `operate`, unless the caller submitted the case")
            .body(closed(json!({"reason": reason})))
            .answers(200, view::schema()),
    ]
}

/// A submitter may follow and cancel its own cases. Any other case needs `role`.
fn permit(caller: &Caller, case: &Case, role: Role) -> Result<()> {
    if caller.has(Role::Submit) && caller.name == case.submitted_by { Ok(()) } else { caller.require(role) }
}

fn readable(tx: &mut Tx<'_>, request: &Request) -> Result<Case> {
    let case = super::find(tx, request.path("id"))?;
    permit(request.caller()?, &case, Role::Read).map(|()| case)
}

fn list(app: &App, request: &Request) -> Result<Response> {
    let page = request.page()?;
    let state = request.query("state").map(State::parse).transpose().map_err(|why| Problem::invalid("state", why))?;
    let outcome =
        request.query("outcome").map(Outcome::parse).transpose().map_err(|why| Problem::invalid("outcome", why))?;
    let (after, limit, workflow) = (page.after.unwrap_or(0), page.limit + 1, request.query("workflow"));
    let mut params = vec![after.to_param(), limit.to_param()];
    let mut sql = format!("{} WHERE c.seq > $1", view::SELECT);
    for (column, word) in
        [("state", state.map(State::as_str)), ("outcome", outcome.map(Outcome::as_str)), ("workflow", workflow)]
    {
        let Some(word) = word else { continue };
        params.push(word.to_param());
        sql += &format!(" AND c.{column} = ${}", params.len());
    }
    sql += " ORDER BY c.seq LIMIT $2";
    let rows = app.store.read(|tx| tx.query(&sql, &params))?;
    Ok(page.respond(rows.iter().map(|row| Ok((row.get(0)?, view::summary(row)?))).collect::<Result<_>>()?))
}

fn show(app: &App, request: &Request) -> Result<Response> {
    app.store.read(|tx| readable(tx, request).and_then(|case| shown(app, tx, &case)))
}

/// Only an emitted case shows verdicts, so that no client can act on one that was withheld.
fn shown(app: &App, tx: &mut Tx<'_>, case: &Case) -> Result<Response> {
    let row = tx.one(&format!("{} WHERE c.seq = $1", view::SELECT), params![case.seq])?;
    let mut summary = view::summary(&row)?;
    if !row.get::<Option<Outcome>>(3)?.is_some_and(Outcome::is_emitted) {
        return Ok(Response::json(200, &summary));
    }
    if let Some(delivery) = delivery::of_case(tx, case.seq)? {
        summary["delivery"] = delivery;
    }
    let replayed = ledger::vouched(app, tx, case.seq)?;
    let members = summary.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value.to_string()));
    let members = members.chain([("verdicts", replayed.verdicts_json())]);
    Ok(Response::raw_json(200, json::written(|out| json::write_object(members, out, |json, out| out.push_str(&json)))))
}

fn whole_record(app: &App, tx: &mut Tx<'_>, case: &Case) -> Result<String> {
    let bare = case
        .record
        .as_deref()
        .ok_or_else(|| Problem::not_found("the case was stopped before it ran, so it has no record"))?;
    app.policies.of(tx, &case.snapshot_sha256)?.whole(bare)
}

fn record(app: &App, request: &Request) -> Result<Response> {
    app.store.read(|tx| match readable(tx, request)? {
        case if case.state == State::Terminal => Ok(Response::raw_json(200, whole_record(app, tx, &case)?)),
        case => {
            Err(Problem::conflict("not-ended", format!("the case has no record yet: it is `{}`", case.state.as_str())))
        }
    })
}

fn events(app: &App, request: &Request) -> Result<Response> {
    let page = request.page()?;
    let rows = app.store.read(|tx| {
        let seq = readable(tx, request)?.seq;
        let sql = "SELECT seq, at, state, note FROM events WHERE case_seq = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        tx.query(sql, params![seq, page.after.unwrap_or(0), page.limit + 1])
    })?;
    let event = |row: &Row| {
        let (state, note): (String, Option<String>) = (row.get(2)?, row.get(3)?);
        Ok((row.get(0)?, json!({"at": clock::text(row.get(1)?), "state": state, "note": note})))
    };
    Ok(page.respond(rows.iter().map(event).collect::<Result<_>>()?))
}

fn question(app: &App, request: &Request) -> Result<Response> {
    if !request.caller()?.has(Role::Decide) {
        app.store.read(|tx| readable(tx, request))?;
    }
    Ok(Response::raw_json(200, view::question(&super::question(app, request.path("id"))?.ask)))
}

fn decide(app: &App, request: &Request) -> Result<Response> {
    const GIVEN: [&str; 4] = ["accept", "outputs", "reason", "confirm"];
    let (caller, fields) = (request.caller()?, request.fields(&[&GIVEN[..], &["node", "decided_by"]].concat())?);
    if fields.optional::<String>("decided_by")?.is_some_and(|name| name != caller.name) {
        return Err(Problem::invalid(
            "/decided_by",
            "a decision is made in the name of the token's owner: leave this out",
        ));
    }
    fields.remark("reason")?;
    if fields.raw("accept").or(fields.raw("outputs")).is_none() {
        return Err(Problem::invalid("/accept", "give either `\"accept\": true`, or `outputs`"));
    }
    let name = json::quoted(&caller.name);
    let members = GIVEN.into_iter().filter_map(|key| Some((key, fields.raw(key)?))).chain([("decided_by", &*name)]);
    let decision = json::written(|out| json::write_object(members, out, |json, out| out.push_str(json)));
    let decision = spine_runtime::from_json(decision).map_err(|why| Problem::rejected("", &why))?;
    let case =
        super::decide(app, caller, request.path("id"), fields.optional::<String>("node")?.as_deref(), &decision)?;
    app.store.read(|tx| shown(app, tx, &case))
}

fn cancel(app: &App, request: &Request) -> Result<Response> {
    let caller = request.caller()?;
    let why = switch::cancelled("", &caller.name, request.fields(&["reason"])?.remark("reason")?);
    app.store.write(|tx| {
        let case = super::lock(tx, request.path("id"))?;
        permit(caller, &case, Role::Operate)?;
        let mut changes = Changes::new();
        changes.cancel(app, tx, &case, "requested", &why)?;
        changes.finish(app, tx)?;
        shown(app, tx, &case)
    })
}
