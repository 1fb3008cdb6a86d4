//! The kill switch. While it is engaged, no case is accepted, run, decided or delivered, and open ones are cancelled.

use serde_json::json;

use super::stop::Cancellation;
use super::{Changes, State};
use crate::app::App;
use crate::auth::Role;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::store::{Tx, params};

const BATCH_BYTES: usize = 4 << 20;

/// A condition in SQL.
pub const IS_RELEASED: &str = "(SELECT engaged FROM kill_switch ORDER BY seq DESC LIMIT 1) = 0";

pub fn routes() -> Vec<Route> {
    let (flag, maybe) = (json!({"type": "boolean"}), json!({"type": ["string", "null"]}));
    let position = json!({
        "type": "object", "required": ["engaged"],
        "properties": {"engaged": flag, "changed_by": maybe, "reason": maybe, "at": maybe},
    });
    let change = json!({
        "type": "object", "required": ["engaged"], "additionalProperties": false,
        "properties": {"engaged": flag, "reason": maybe},
    });
    vec![
        Route::get("/api/v1/kill-switch", show).summary("See the kill switch").answers(200, position.clone()),
        Route::put("/api/v1/kill-switch", set)
            .role(Role::Operate)
            .summary("Engage the kill switch, which cancels every open case, or release it")
            .body(change)
            .answers(200, position),
    ]
}

pub fn is_released(tx: &mut Tx<'_>) -> Result<bool> {
    tx.one(&format!("SELECT {IS_RELEASED}"), &[])?.get(0)
}

pub fn require_released(tx: &mut Tx<'_>) -> Result<()> {
    if is_released(tx)? { Ok(()) } else { Err(Problem::new(503, "kill-switch", "the kill switch is engaged")) }
}

const POSITION: &str = "SELECT engaged, changed_by, reason, at FROM kill_switch ORDER BY seq DESC LIMIT 1";

/// Who engaged the switch, why and when.
pub struct Engaged {
    pub by: String,
    pub reason: Option<String>,
    pub at: i64,
}

pub fn engaged(tx: &mut Tx<'_>) -> Result<Option<Engaged>> {
    let row = tx.one(POSITION, &[])?;
    if !row.get::<bool>(0)? {
        return Ok(None);
    }
    Ok(Some(Engaged { by: row.get(1)?, reason: row.get(2)?, at: row.get(3)? }))
}

fn show(app: &App, _: &Request) -> Result<Response> {
    let row = app.store.read(|tx| tx.one(POSITION, &[]))?;
    let position = json!({
        "engaged": row.get::<bool>(0)?, "changed_by": row.get::<Option<String>>(1)?,
        "reason": row.get::<Option<String>>(2)?, "at": row.get::<Option<i64>>(3)?.map(clock::text),
    });
    Ok(Response::json(200, &position))
}

fn set(app: &App, request: &Request) -> Result<Response> {
    let (caller, fields) = (request.caller()?, request.fields(&["engaged", "reason"])?);
    let (engaged, reason): (bool, _) = (fields.required("engaged")?, fields.remark("reason")?);
    let sql = "INSERT INTO kill_switch (engaged, changed_by, reason, at) VALUES ($1, $2, $3, $4)";
    app.store.write(|tx| tx.execute(sql, params![engaged, caller.name, reason, clock::now()]))?;
    sweep(app)?;
    show(app, request)
}

/// Cancels the open cases if the switch is engaged. It is a job too, in case the process that began it dies.
pub fn sweep(app: &App) -> Result<()> {
    loop {
        let Some(engaged) = app.store.read(engaged)? else { return Ok(()) };
        let ids = app.store.read(some_open)?;
        if ids.is_empty() {
            return Ok(());
        }
        let why = cancelled("the kill switch, engaged by ", &engaged.by, engaged.reason);
        let batch = prepare(app, &ids, &why)?;
        app.store.write(|tx| {
            let mut changes = Changes::new();
            if !is_released(tx)? {
                for cancellation in &batch {
                    cancellation.store(tx, &mut changes)?;
                }
            }
            changes.finish(app, tx)
        })?;
    }
}

fn some_open(tx: &mut Tx<'_>) -> Result<Vec<String>> {
    let open: Vec<_> =
        State::WORDS.iter().filter(|state| **state != "terminal").map(|state| format!("'{state}'")).collect();
    let sql = format!("SELECT id FROM cases WHERE state IN ({}) LIMIT 64", open.join(", "));
    tx.query(&sql, &[])?.iter().map(|row| row.get(0)).collect()
}

/// As many as one transaction should hold.
fn prepare(app: &App, ids: &[String], why: &str) -> Result<Vec<Cancellation>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for id in ids {
        let cancellation = match Cancellation::prepare(app, id, "kill-switch", why) {
            Err(problem) if problem.code == "ended" => continue,
            prepared => prepared?,
        };
        bytes += cancellation.bytes();
        batch.push(cancellation);
        if bytes > BATCH_BYTES {
            break;
        }
    }
    Ok(batch)
}

pub(super) fn cancelled(how: &str, name: &str, reason: Option<String>) -> String {
    format!("cancelled by {how}{name}{}", reason.map(|reason| format!(": {reason}")).unwrap_or_default())
}
