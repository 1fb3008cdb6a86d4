//! The outbox. A case joins it in the transaction that emits it, and leaves when the webhook has said 2xx.
//!
//! So a delivery may be repeated but is never lost. Its key is the case's id, and its body is made from
//! nothing but what was fixed when the case ended.

mod webhook;

use std::thread;

use serde_json::{Value, json};
use spine_core::json::{self, ObjectWriter};
pub use webhook::Webhook;

use crate::app::App;
use crate::auth::Role;
use crate::cases::switch::IS_RELEASED;
use crate::cases::{Finished, Outcome};
use crate::http::{Request, Response, Route};
use crate::problem::Result;
use crate::server::unpanicked;
use crate::store::{Row, ToParam, Tx, params};
use crate::{clock, ledger, log, settings};

/// Posts that one process makes at once.
const AT_ONCE: i64 = 16;

pub fn enqueue(app: &App, tx: &mut Tx<'_>, cases: &[Finished]) -> Result<()> {
    let emitted = cases.iter().filter(|case| app.webhook.is_some() && case.outcome.is_emitted());
    let rows: Vec<_> = emitted.map(|case| [case.seq.to_param(), case.at.to_param(), case.at.to_param()]).collect();
    tx.insert("outbox (case_seq, due_at, created_at)", &rows)
}

/// Makes one attempt at some deliveries that are due. It is false if there were none.
pub fn deliver(app: &App) -> Result<bool> {
    let Some(webhook) = &app.webhook else { return Ok(false) };
    let due = claim(app)?;
    if due.is_empty() {
        return Ok(false);
    }
    let post = |seq| {
        unpanicked(|| body(app, seq)).map_err(|why| why.to_string()).and_then(|(id, body)| webhook.post(&id, &body))
    };
    let results: Vec<_> = thread::scope(|scope| {
        let posts: Vec<_> = due.iter().map(|&(seq, _)| scope.spawn(move || post(seq))).collect();
        posts.into_iter().map(|post| post.join().unwrap_or_else(|_| Err("a panic".to_owned()))).collect()
    });
    if let Some(why) = results.iter().find_map(|result| result.as_ref().err()) {
        log::warn(format_args!("a delivery failed, and will be tried again: {why}"));
    }
    app.store.write(|tx| {
        let (now, mut delivered) = (clock::now(), Vec::new());
        for (&(seq, attempts), result) in due.iter().zip(&results) {
            let Err(why) = result else {
                delivered.push(seq);
                continue;
            };
            let sql = "UPDATE outbox SET due_at = $3, last_error = $4 WHERE case_seq = $1 AND attempts = $2 AND delivered_at IS NULL";
            let again = now + settings::backoff(app.settings.webhook_backoff, attempts);
            tx.execute(sql, params![seq, attempts, again, *spine_core::text::printable(why)])?;
        }
        let sql = "UPDATE outbox SET due_at = NULL, last_error = NULL, delivered_at = COALESCE(delivered_at, $1) WHERE case_seq";
        tx.execute_in(sql, params![now], &delivered).map(|()| true)
    })
}

/// Each case with the number of this attempt. It falls due again if this process dies.
fn claim(app: &App) -> Result<Vec<(i64, i64)>> {
    let sql = format!(
        "SELECT case_seq, attempts FROM outbox WHERE due_at <= $1 AND {IS_RELEASED} ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED"
    );
    app.store.write(|tx| {
        let now = clock::now();
        let rows = tx.query(&sql, params![now, AT_ONCE])?;
        let due = rows.iter().map(|row| Ok((row.get(0)?, row.get::<i64>(1)? + 1))).collect::<Result<Vec<_>>>()?;
        let (lease_end, keys) =
            (now + 2 * app.settings.webhook_timeout, due.iter().map(|&(seq, _)| seq).collect::<Vec<_>>());
        tx.execute_in(
            "UPDATE outbox SET attempts = attempts + 1, due_at = $1 WHERE case_seq",
            params![lease_end],
            &keys,
        )?;
        Ok(due)
    })
}

/// The case's id, and the body. The verdicts come from replaying the record as it is stored now.
///
/// A retry may come from a later version of the server, so these bytes must never change.
fn body(app: &App, seq: i64) -> Result<(String, String)> {
    let (row, replayed) = app.store.read(|tx| {
        let row = tx.one("SELECT id, outcome, supersedes, workflow FROM cases WHERE seq = $1", params![seq])?;
        Ok((row, ledger::vouched(app, tx, seq)?))
    })?;
    let (id, outcome, supersedes): (String, Outcome, Option<String>) = (row.get(0)?, row.get(1)?, row.get(2)?);
    let workflow: String = row.get(3)?;
    let body = json::written(|out| {
        let mut body = ObjectWriter::new(out);
        body.string("format", "spine-delivery/1");
        body.string("id", &id);
        body.raw("sequence", &seq.to_string());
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
    vec![route.summary("List the emitted cases that the webhook has not yet taken")]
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
