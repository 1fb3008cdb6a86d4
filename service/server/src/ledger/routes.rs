//! The ledger in the HTTP API.

use serde_json::{Value, json};
use spine_ledger::Export;

use super::export::Exporting;
use super::filter::{Filter, PARAMETERS};
use super::times::Run;
use crate::app::App;
use crate::auth::Role;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::Result;
use crate::store::{Row, Tx, params};

const JSON_LINES: &str = "application/x-ndjson";

pub fn routes() -> Vec<Route> {
    let filtered = |route: Route| PARAMETERS.iter().fold(route, |route, (name, about)| route.query(name, about));
    let (text, time) = (json!({"type": "string"}), json!({"type": "string", "format": "date-time"}));
    let entry = json!({"type": "object", "properties": {
        "entry": {"type": "integer"}, "case": text, "workflow": text, "version": text, "outcome": text,
        "people": {"type": "array", "items": text}, "at": time, "record_sha256": text,
        "erased_at": {"type": ["string", "null"], "description": "When its record was erased"},
    }});
    let key = json!({"type": "object", "properties": {"key": text, "pem": text, "added_at": time}});
    let routes = [
        filtered(Route::get("/api/v1/ledger", list))
            .summary("List the ledger's entries, oldest first")
            .paged()
            .answers(200, entry),
        filtered(Route::get("/api/v1/ledger/export", export))
            .summary("Export entries with their records, for `spine verify`")
            .media(JSON_LINES)
            .answers(200, text.clone()),
        Route::get("/api/v1/ledger/keys", keys)
            .summary("List the public keys that may have signed the ledger, newest first")
            .answers(200, json!({"type": "object", "properties": {"items": {"type": "array", "items": key}}})),
    ];
    routes.map(|route| route.role(Role::Read)).into()
}

fn list(app: &App, request: &Request) -> Result<Response> {
    let page = request.page()?;
    let columns = "e.case_id, e.workflow, e.version, e.outcome, e.record_sha256, k.signed_at,
                   (SELECT COUNT(*) FROM ledger_people d WHERE d.entry = e.entry),
                   (SELECT c.erased_at FROM erasures x JOIN cases c ON c.seq = x.case_seq WHERE x.case_seq = e.case_seq)";
    let join = "LEFT JOIN ledger_checkpoints k ON k.last_entry = e.checkpoint";
    let entries = app.store.read(|tx| {
        let within = Run { after: page.after.unwrap_or(0).max(0), last: super::head(tx)?.entry as i64 };
        let rows = Filter::read(request, tx, within)?.select(tx, columns, join, within.after, page.limit + 1)?;
        rows.iter().map(|row| listed(tx, row)).collect::<Result<Vec<_>>>()
    })?;
    Ok(page.respond(entries))
}

fn listed(tx: &mut Tx<'_>, row: &Row) -> Result<(i64, Value)> {
    let (entry, text) = (row.get::<i64>(0)?, |column| row.get::<String>(column));
    let mut people = Vec::new();
    if row.get::<i64>(7)? > 0 {
        for row in tx.query("SELECT person FROM ledger_people WHERE entry = $1", params![entry])? {
            people.push(row.get::<String>(0)?);
        }
        people.sort();
    }
    let listed = json!({
        "entry": entry, "case": text(1)?, "workflow": text(2)?, "version": text(3)?, "outcome": text(4)?,
        "record_sha256": text(5)?, "at": row.get::<Option<i64>>(6)?.map(clock::text), "people": people,
        "erased_at": row.get::<Option<i64>>(8)?.map(clock::text),
    });
    Ok((entry, listed))
}

fn export(app: &App, request: &Request) -> Result<Response> {
    let mut exporting = app.store.read(|tx| {
        let head = super::head(tx)?;
        let filter = Filter::read(request, tx, Run { after: 0, last: head.entry as i64 })?;
        let has_erasures = tx.optional("SELECT case_seq FROM erasures WHERE line IS NOT NULL LIMIT 1", &[])?.is_some();
        let export = if has_erasures { Export::with_erasures() } else { Export::default() };
        Ok(Exporting::new(export, filter, head))
    })?;
    let pieces = move |app: &App| app.store.read(|tx| exporting.next_piece(tx, &app.ledger_key));
    Ok(Response::stream(JSON_LINES, pieces).header("content-disposition", "attachment; filename=\"ledger.jsonl\""))
}

fn keys(app: &App, _: &Request) -> Result<Response> {
    let sql = "SELECT public_key, public_pem, added_at FROM ledger_keys ORDER BY added_at DESC";
    let key = |row: &Row| {
        Ok(json!({"key": row.get::<String>(0)?, "pem": row.get::<String>(1)?, "added_at": clock::text(row.get(2)?)}))
    };
    let keys = app.store.read(|tx| tx.query(sql, params![])?.iter().map(key).collect::<Result<Vec<_>>>())?;
    Ok(Response::json(200, &json!({"items": keys})))
}
