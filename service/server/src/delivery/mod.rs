//! The outbox. A case joins it in the transaction that emits it, and leaves when the webhook has said 2xx.
//!
//! So a delivery may be repeated but is never lost, unless an admin gives it up. Its key is the case's id,
//! and its body is made from nothing but what was fixed when the case ended.

mod pause;
mod posting;
mod secret;
mod sequence;
mod webhook;

pub use pause::is_paused;
pub use posting::run;
pub use sequence::Lifts;
use serde_json::{Value, json};
use spine_core::json::{self, ObjectWriter};
pub use webhook::Webhook;

use crate::app::App;
use crate::auth::Role;
use crate::cases::{Finished, Outcome};
use crate::http::{Request, Response, Route};
use crate::problem::Result;
use crate::store::{Row, ToParam, Tx, params};
use crate::{clock, ledger};

pub fn enqueue(app: &App, tx: &mut Tx<'_>, cases: &[Finished]) -> Result<()> {
    let emitted = cases.iter().filter(|case| app.webhook.is_some() && case.outcome.is_emitted());
    let mut rows = Vec::new();
    for Finished { seq, at, record_bytes, submitted_by, .. } in emitted {
        rows.push([seq.to_param(), at.to_param(), at.to_param(), record_bytes.to_param(), submitted_by.to_param()]);
    }
    tx.insert("outbox (case_seq, due_at, created_at, bytes, submitted_by)", &rows)
}

pub fn is_pending(tx: &mut Tx<'_>, seq: i64) -> Result<bool> {
    let sql = "SELECT case_seq FROM outbox WHERE case_seq = $1 AND delivered_at IS NULL";
    Ok(tx.optional(sql, params![seq])?.is_some())
}

/// Gives up a case's delivery, and says whether one was pending. A post that has set out cannot be called back.
pub fn discard(tx: &mut Tx<'_>, seq: i64) -> Result<bool> {
    Ok(tx.execute("DELETE FROM outbox WHERE case_seq = $1 AND delivered_at IS NULL", params![seq])? > 0)
}

/// The case's id, and the body. The verdicts come from replaying the record as it is stored now.
///
/// A retry may come from a later version of the server, so these bytes must never change.
fn body(app: &App, seq: i64) -> Result<(String, String)> {
    let sql = format!(
        "SELECT id, outcome, supersedes, workflow, submitted_by, {} FROM cases c WHERE seq = $1",
        sequence::OF_CASE
    );
    let row = app.store.read(|tx| tx.one(&sql, params![seq]))?;
    let (id, outcome, supersedes): (String, Outcome, Option<String>) = (row.get(0)?, row.get(1)?, row.get(2)?);
    let (workflow, submitted_by, sequence): (String, String, i64) = (row.get(3)?, row.get(4)?, row.get(5)?);
    let _turn = app.turns.take(&submitted_by);
    let replayed = ledger::vouched(app, seq)?;
    let body = json::written(|out| {
        let mut body = ObjectWriter::new(out);
        body.string("format", "spine-delivery/1");
        body.string("id", &id);
        body.raw("sequence", &sequence.to_string());
        body.string("workflow", &workflow);
        body.string("outcome", outcome.as_str());
        body.raw("supersedes", &supersedes.map_or_else(|| "null".to_owned(), |earlier| json::quoted(&earlier)));
        body.raw("verdicts", &replayed.verdicts_json());
        body.raw("record", replayed.record().as_json());
        body.end();
    });
    Ok((id, body))
}

const COLUMNS: &str = "o.attempts, o.last_error, o.due_at, o.delivered_at";

fn to_json(row: &Row) -> Result<Value> {
    let time = |column| row.get::<Option<i64>>(column).map(|time| time.map(clock::text));
    Ok(json!({
        "attempts": row.get::<i64>(0)?, "last_error": row.get::<Option<String>>(1)?,
        "next_attempt_at": time(2)?, "delivered_at": time(3)?,
    }))
}

pub fn of_case(tx: &mut Tx<'_>, seq: i64) -> Result<Option<Value>> {
    tx.optional(&format!("SELECT {COLUMNS} FROM outbox o WHERE o.case_seq = $1"), params![seq])?
        .as_ref()
        .map(to_json)
        .transpose()
}

pub fn routes() -> Vec<Route> {
    let maybe = json!({"type": ["string", "null"]});
    let delivery = json!({
        "type": "object",
        "properties": {
            "id": {"type": "string"}, "attempts": {"type": "integer"}, "last_error": maybe, "next_attempt_at": maybe,
            "delivered_at": maybe,
        },
    });
    let route = Route::get("/api/v1/outbox", pending).role(Role::Operate).paged().answers(200, delivery);
    let route = route.summary("List the emitted cases that the webhook has not yet taken");
    [route].into_iter().chain(pause::routes()).collect()
}

fn pending(app: &App, request: &Request) -> Result<Response> {
    let page = request.page()?;
    let sql = format!(
        "SELECT {COLUMNS}, o.case_seq, (SELECT id FROM cases WHERE seq = o.case_seq) FROM outbox o
         WHERE o.delivered_at IS NULL AND o.case_seq > $1 ORDER BY o.case_seq LIMIT $2"
    );
    let item = |row: &Row| {
        let mut delivery = to_json(row)?;
        delivery["id"] = json!(row.get::<String>(5)?);
        Ok((row.get(4)?, delivery))
    };
    let rows = app.store.read(|tx| tx.query(&sql, params![page.after.unwrap_or(0), page.limit + 1]))?;
    Ok(page.respond(rows.iter().map(item).collect::<Result<_>>()?))
}
