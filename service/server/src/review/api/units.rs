//! Opening, answering, reading and auditing work units.

use serde_json::{Value, json};
use spine_core::json::{self as exact, ObjectWriter};
use spine_core::text::clip;
use spine_review::{Answer, InvalidTerms, Terms};

use super::schema::{self, body, count, list, maybe, object, text};
use super::{audit_json, named, project, share};
use crate::app::App;
use crate::http::{Fields, Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::review::agents::Agent;
use crate::review::units::{self, Held, New, Stored, Wanted};
use crate::review::waiting;

const NEW: &[&str] = &[
    "producer_name",
    "work",
    "question",
    "minimum_reviews",
    "maximum_reviews",
    "minimum_confidence",
    "reviewer_competency_names",
    "producer_competency_names",
    "idempotency_key",
];

pub fn routes() -> Vec<Route> {
    let (yes_or_no, skills) = (
        json!({"enum": ["yes", "no"]}),
        |name: &str| json!({"type": "array", "items": text("A skill"), "minItems": 1, "maxItems": 16, "default": [name]}),
    );
    let new = body(
        &["producer_name", "minimum_reviews", "maximum_reviews", "minimum_confidence"],
        json!({
            "producer_name": text("The agent whose work it is"),
            "work": {"description": "Any JSON, for reviewers to read"},
            "question": text("What reviewers answer; yes approves the work"),
            "minimum_reviews": count("The reviews to collect before confidence counts"),
            "maximum_reviews": count("The reviews after which it halts, up to 100; with 0 it is approved at once"),
            "minimum_confidence": schema::share("The confidence at which it resolves"),
            "reviewer_competency_names": skills("reviewing"), "producer_competency_names": skills("producing"),
            "idempotency_key": text("A repeat with this key gives the same unit"),
        }),
    );
    let answer = body(
        &["answer"],
        json!({
            "answer": yes_or_no, "agent_name": text("The reviewer; by default, the token's owner"),
            "slot": count("One of `free_slots`; by default, the first"),
        }),
    );
    let unit = object(json!({
        "sha256": text("Its id: the hash of its first link"), "head": text("The hash of its last link"),
        "verdict": {"enum": ["continue", "resolve", "add_review", "halt"]}, "answer": yes_or_no,
        "confidence": schema::share("The probability of `answer`, which is the likelier one"),
        "reviews": count("The answers so far"), "free_slots": list(count("A slot that can be claimed")),
        "abandoned": {"type": "boolean", "description": "Whether its case ended first, so that it takes no more answers"},
        "erased": {"type": "boolean", "description": "Whether its work and its question were erased with its case"},
        "case_id": maybe("The case that opened it"), "question": maybe("As it was given"), "work": {},
        "links": list(json!({"type": "object", "description": "The opening, then each review, with its `sha256`"})),
    }));
    vec![
        Route::post(path!("work-units"), create)
            .summary("Open a work unit")
            .body(new)
            .answers(201, unit.clone())
            .answers(200, unit.clone()),
        Route::get(path!("work-units"), list_open)
            .summary("List the work units that want an answer")
            .paged()
            .answers(200, object(json!({"sha256": text("Its id"), "case_id": maybe("The case that opened it")}))),
        Route::get(path!("work-units/{sha}"), get)
            .summary("A work unit, with its family of reviews")
            .answers(200, unit.clone()),
        Route::post(path!("work-units/{sha}/answers"), claim)
            .summary("Claim a review slot and answer; the loser of a claim gets 409")
            .body(answer)
            .answers(200, unit),
        Route::post(path!("work-units/{sha}/validate_hash_chain"), validate)
            .summary("Verify a family's chain; tampering is a 200 that says where")
            .answers(200, object(schema::audit())),
    ]
}

fn respond(status: u16, Stored { held, unit, is_abandoned, is_erased }: &Stored) -> Response {
    let evaluation = unit.evaluation();
    let members = json!({
        "sha256": unit.sha256(), "head": unit.head(), "verdict": evaluation.verdict.as_str(),
        "answer": evaluation.answer.as_str(), "confidence": share(evaluation.confidence),
        "reviews": unit.reviews().len(),
        "free_slots": unit.free_slots().filter(|_| !is_abandoned).collect::<Value>(),
        "abandoned": is_abandoned, "erased": is_erased,
        "case_id": held.case.as_ref().map(|(id, _)| id), "question": held.question,
    });
    // The numbers of the work and of the links must keep their digits.
    Response::raw_json(
        status,
        exact::written(|out| {
            let mut object = ObjectWriter::new(out);
            members.as_object().into_iter().flatten().for_each(|(key, value)| object.raw(key, &value.to_string()));
            exact::write_array(unit.links(), object.key("links"), |link, out| {
                out.extend([r#"{"sha256":""#, &link.sha256, "\",", &link.body[1..]]);
            });
            object.raw("work", &held.work);
            object.end();
        }),
    )
}

fn whole(fields: &Fields, key: &str) -> Result<u32> {
    let value = fields.required::<i64>(key)?;
    value.try_into().map_err(|_| Problem::invalid(&format!("/{key}"), format!("{value} is not from 0 to 100")))
}

fn slot(fields: &Fields) -> Result<Option<u32>> {
    match fields.optional::<i64>("slot")? {
        None => Ok(None),
        Some(slot @ 1..=100) => Ok(Some(slot as u32)),
        Some(slot) => Err(Problem::invalid("/slot", format!("{slot} is not from 1 to 100"))),
    }
}

fn terms(fields: &Fields) -> Result<Terms> {
    let (minimum, maximum) = (whole(fields, "minimum_reviews")?, whole(fields, "maximum_reviews")?);
    let mut terms = Terms::new(minimum, maximum, fields.required("minimum_confidence")?);
    if let Some(names) = fields.optional("reviewer_competency_names")? {
        terms = terms.and_then(|terms| terms.reviewed_in(names));
    }
    if let Some(names) = fields.optional("producer_competency_names")? {
        terms = terms.and_then(|terms| terms.produced_in(names));
    }
    terms.map_err(|InvalidTerms { field, message, .. }| Problem::invalid(&format!("/{field}"), message))
}

fn create(app: &App, request: &Request) -> Result<Response> {
    let fields = request.fields(NEW)?;
    let (terms, producer, question) = (terms(&fields)?, fields.name("producer_name")?, fields.remark("question")?);
    let key = fields.raw("idempotency_key").map(|_| fields.name("idempotency_key")).transpose()?;
    let work = exact::written(|out| exact::write_canonical_text(fields.raw("work").unwrap_or("null"), out));
    let (stored, is_new) = app.store.write(|tx| {
        let project = project(tx, request)?;
        project.require_steward(request.caller()?, "open a work unit")?;
        let producer = &named(tx, &project, "/producer_name", &producer)?;
        let (question, idempotency_key) = (question.as_deref(), key.as_deref());
        units::open(tx, &project, &New { producer, terms: &terms, work: &work, question, idempotency_key, case: None })
    })?;
    Ok(respond(if is_new { 201 } else { 200 }, &stored))
}

fn claim(app: &App, request: &Request) -> Result<Response> {
    let (caller, fields) = (request.caller()?, request.fields(&["answer", "agent_name", "slot"])?);
    let word = fields.required::<String>("answer")?;
    let neither = || Problem::invalid("/answer", format!("expected `yes` or `no`, found `{}`", clip(&word)));
    let answer = Answer::from_word(&word).ok_or_else(neither)?;
    let slot = slot(&fields)?;
    let other = fields.raw("agent_name").map(|_| fields.name("agent_name")).transpose()?;
    let stored = waiting::answer(app, request.path("sha"), answer, slot, |tx| {
        let project = project(tx, request)?;
        let agent = match other.as_ref().filter(|name| name.trim() != caller.name) {
            Some(name) => {
                project.require_steward(caller, "answer for another agent")?;
                named(tx, &project, "/agent_name", name)?
            }
            None => Agent::enrol(tx, &project, &caller.name)?,
        };
        Ok((project, agent))
    })?;
    Ok(respond(200, &stored))
}

fn get(app: &App, request: &Request) -> Result<Response> {
    app.store.read(|tx| {
        let project = project(tx, request)?;
        Ok(respond(200, &Held::find(tx, &project, request.path("sha"))?.load(tx)?))
    })
}

fn list_open(app: &App, request: &Request) -> Result<Response> {
    let page = request.page()?;
    let wanted = app.store.read(|tx| {
        let project = project(tx, request)?;
        units::wanted(tx, &project, &page)
    })?;
    let item = |unit: &Wanted| (unit.seq, json!({"sha256": unit.sha256, "case_id": unit.case_id}));
    Ok(page.respond(wanted.iter().map(item).collect()))
}

fn validate(app: &App, request: &Request) -> Result<Response> {
    let (rows, held) = app.store.read(|tx| {
        let project = project(tx, request)?;
        let held = Held::find(tx, &project, request.path("sha"))?;
        Ok((held.chain(tx)?, held))
    })?;
    Ok(Response::json(200, &audit_json(held.restore(&rows).as_ref().err())))
}
