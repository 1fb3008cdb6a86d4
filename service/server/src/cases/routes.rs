//! The routes under `/api/v1/cases`.

use serde_json::{Value, json};
use spine_core::json;

use super::{Heading, Outcome, Question, State, list, stop, submit, switch, view};
use crate::app::App;
use crate::auth::{Caller, Role};
use crate::erasure::{self, Erasure};
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::store::{Row, params};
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
        list::route(),
        Route::get("/api/v1/cases/{id}", show).summary("See a case").answers(200, view::schema()),
        Route::get("/api/v1/cases/{id}/events", events).summary("List a case's events").paged().answers(200, event),
        Route::get("/api/v1/cases/{id}/record", record)
            .summary("Get the record of an ended case. Once the case has been erased, the answer is 410")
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

fn heading(app: &App, request: &Request, role: Role) -> Result<Heading> {
    let heading = app.store.read(|tx| Heading::find(tx, request.path("id")))?;
    heading.require(request.caller()?, role).map(|()| heading)
}

fn show(app: &App, request: &Request) -> Result<Response> {
    let caller = request.caller()?;
    shown(app, caller, visible(app, caller, request.path("id"))?.seq)
}

fn visible(app: &App, caller: &Caller, id: &str) -> Result<Heading> {
    app.store.read(|tx| {
        let heading = Heading::find(tx, id)?;
        heading.require_visible(tx, caller)?;
        Ok(heading)
    })
}

/// Only an emitted case shows verdicts, so that no client can act on one that was withheld.
fn shown(app: &App, caller: &Caller, seq: i64) -> Result<Response> {
    let row = app.store.read(|tx| tx.one(&format!("{} WHERE c.seq = $1", view::select()), params![seq]))?;
    let mut summary = view::summary(&row)?;
    let erasure = app.store.read(|tx| erasure::of_case(app, tx, seq))?;
    erasure.add_to(&mut summary);
    if !row.get::<Option<Outcome>>(3)?.is_some_and(Outcome::is_emitted) {
        return Ok(Response::json(200, &summary));
    }
    if let Some(delivery) = app.store.read(|tx| delivery::of_case(tx, seq))? {
        summary["delivery"] = delivery;
    }
    if matches!(erasure, Erasure::Erased { .. }) {
        return Ok(Response::json(200, &summary));
    }
    let turn = app.turns.take(&caller.name);
    let verdicts = ledger::vouched(app, seq).map(|replayed| replayed.verdicts_json());
    drop(turn);
    let verdicts = match verdicts {
        // It has been erased since it was read.
        Err(problem) if problem.code == erasure::ERASED => return shown(app, caller, seq),
        verdicts => verdicts?,
    };
    let members = summary.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value.to_string()));
    let members = members.chain([("verdicts", verdicts)]);
    Ok(Response::raw_json(200, json::written(|out| json::write_object(members, out, |json, out| out.push_str(&json)))))
}

fn record(app: &App, request: &Request) -> Result<Response> {
    let state = heading(app, request, Role::Read)?.state;
    if state != State::Terminal {
        return Err(Problem::conflict("not-ended", format!("the case has no record yet: it is `{}`", state.as_str())));
    }
    let _turn = app.turns.take(&request.caller()?.name);
    let case = app.store.read(|tx| super::find(tx, request.path("id")))?;
    let Some(bare) = &case.record else {
        return Err(match app.store.read(|tx| erasure::of_case(app, tx, case.seq))? {
            Erasure::Erased { at, .. } => erasure::gone(at),
            _ => Problem::not_found("the case was stopped before it ran, so it has no record"),
        });
    };
    Ok(Response::raw_json(200, case.policy(app)?.whole(bare)?))
}

fn events(app: &App, request: &Request) -> Result<Response> {
    let page = request.page()?;
    let seq = heading(app, request, Role::Read)?.seq;
    let sql = "SELECT seq, at, state, note FROM events WHERE case_seq = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    let rows = app.store.read(|tx| tx.query(sql, params![seq, page.after.unwrap_or(0), page.limit + 1]))?;
    let event = |row: &Row| {
        let (state, note): (String, Option<String>) = (row.get(2)?, row.get(3)?);
        Ok((row.get(0)?, json!({"at": clock::text(row.get(1)?), "state": state, "note": note})))
    };
    Ok(page.respond(rows.iter().map(event).collect::<Result<_>>()?))
}

fn question(app: &App, request: &Request) -> Result<Response> {
    let (caller, id) = (request.caller()?, request.path("id"));
    let heading = visible(app, caller, id)?;
    let _turn = app.turns.take(&caller.name);
    let question = if heading.require(caller, Role::Read).is_ok() {
        Question::of(app, app.store.read(|tx| super::find(tx, id))?)?
    } else {
        Question::for_decider(app, caller, id, None)?
    };
    Ok(Response::raw_json(200, spine_project::hosting::question(&question.ask)))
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
    let node = fields.optional::<String>("node")?;

    let turn = app.turns.take(&caller.name);
    let question = Question::for_decider(app, caller, request.path("id"), node.as_deref())?;
    if node.is_none() && question.is_one_of_several() {
        return Err(Problem::invalid("/node", "this workflow asks at several nodes: say which you are deciding"));
    }
    let seq = question.case.seq;
    question.consider(&decision)?.store(app, caller)?;
    drop(turn);
    shown(app, caller, seq)
}

fn cancel(app: &App, request: &Request) -> Result<Response> {
    let caller = request.caller()?;
    let why = switch::cancelled("", &caller.name, request.fields(&["reason"])?.remark("reason")?);
    let seq = heading(app, request, Role::Operate)?.seq;
    let turn = app.turns.take(&caller.name);
    stop::cancel(app, request.path("id"), &why)?;
    drop(turn);
    shown(app, caller, seq)
}
