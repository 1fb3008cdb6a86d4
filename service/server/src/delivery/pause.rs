//! A receiver's word that it wants fewer deliveries, or none. It is stored, so it binds every process.

use serde_json::json;

use super::webhook::{Failure, Webhook};
use crate::app::App;
use crate::auth::Role;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params};

const UNTIL_RESUMED: i64 = i64::MAX;

/// Until when a failure holds back every delivery, and not only its own.
pub(super) fn asked_by(app: &App, failure: &Failure, now: i64) -> Option<i64> {
    let briefly = app.settings.webhook_backoff;
    match failure.status? {
        410 => Some(UNTIL_RESUMED),
        429 => Some(now + failure.retry_after.unwrap_or(briefly)),
        502 | 504 => Some(now + briefly),
        _ => None,
    }
}

/// A longer pause stands.
pub(super) fn extend(tx: &mut Tx<'_>, webhook: &Webhook, resume_at: i64, reason: &str) -> Result<()> {
    let sql = "INSERT INTO webhook_pauses (url_sha256, resume_at, reason) VALUES ($1, $2, $3)
               ON CONFLICT (url_sha256) DO UPDATE SET resume_at = $2, reason = $3 WHERE webhook_pauses.resume_at < $2";
    tx.execute(sql, params![webhook.url_sha256, resume_at, reason]).map(drop)
}

fn current(tx: &mut Tx<'_>, webhook: &Webhook) -> Result<Option<Row>> {
    let sql = "SELECT resume_at, reason FROM webhook_pauses WHERE url_sha256 = $1 AND resume_at > $2";
    tx.optional(sql, params![webhook.url_sha256, clock::now()])
}

pub fn is_paused(app: &App, tx: &mut Tx<'_>) -> Result<bool> {
    let Some(webhook) = &app.webhook else { return Ok(false) };
    Ok(current(tx, webhook)?.is_some())
}

pub(super) fn routes() -> [Route; 2] {
    let (flag, maybe) = (json!({"type": "boolean"}), json!({"type": ["string", "null"]}));
    let state = json!({
        "type": "object", "required": ["paused"], "properties": {"paused": flag, "reason": maybe, "resume_at": maybe},
    });
    let change = json!({"type": "object", "required": ["paused"], "additionalProperties": false, "properties": {"paused": flag}});
    let routes = [
        Route::get("/api/v1/webhook", show).summary("See whether deliveries are paused, and why"),
        Route::put("/api/v1/webhook", set).summary("Pause deliveries, or resume them after a 410").body(change),
    ];
    routes.map(|route| route.role(Role::Operate).answers(200, state.clone()))
}

fn webhook(app: &App) -> Result<&Webhook> {
    app.webhook.as_ref().ok_or_else(|| Problem::not_found("this server was started with no `--webhook`"))
}

fn show(app: &App, _: &Request) -> Result<Response> {
    let webhook = webhook(app)?;
    let Some(pause) = app.store.read(|tx| current(tx, webhook))? else {
        return Ok(Response::json(200, &json!({"paused": false, "reason": null, "resume_at": null})));
    };
    let resume_at = Some(pause.get(0)?).filter(|time| *time != UNTIL_RESUMED).map(clock::text);
    Ok(Response::json(200, &json!({"paused": true, "reason": pause.get::<String>(1)?, "resume_at": resume_at})))
}

fn set(app: &App, request: &Request) -> Result<Response> {
    let is_paused: bool = request.fields(&["paused"])?.required("paused")?;
    let (webhook, reason) = (webhook(app)?, format!("paused by {}", request.caller()?.name));
    app.store.write(|tx| match is_paused {
        true => extend(tx, webhook, UNTIL_RESUMED, &reason),
        false => tx.execute("DELETE FROM webhook_pauses WHERE url_sha256 = $1", params![webhook.url_sha256]).map(drop),
    })?;
    app.signals.outbox.raise();
    show(app, request)
}
