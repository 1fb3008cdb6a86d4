//! Making, listing, changing and revoking tokens.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{ADMIN, Caller, Kind, Role, acts_as};
use crate::app::App;
use crate::clock;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::store::{Row, Tx, params};

pub fn routes() -> Vec<Route> {
    let (text, maybe) = (json!({"type": "string"}), json!({"type": ["string", "null"]}));
    let (kind, roles) = (json!({"enum": Kind::WORDS}), json!({"type": "array", "items": {"enum": Role::WORDS}}));
    let acts_as = json!({
        "type": "array", "items": text, "maxItems": acts_as::MOST,
        "description": "The `decided_by` roles whose cases it may decide",
    });
    let change = json!({
        "type": "object", "required": ["acts_as"], "additionalProperties": false, "properties": {"acts_as": acts_as},
    });
    let new = json!({
        "type": "object", "required": ["name", "kind", "roles"], "additionalProperties": false,
        "properties": {"name": text, "kind": kind, "roles": roles, "acts_as": acts_as, "project": maybe},
    });
    let token = json!({
        "type": "object", "required": ["id", "name", "kind", "roles"],
        "properties": {
            "id": text, "name": text, "kind": kind, "roles": roles, "acts_as": acts_as, "project": maybe,
            "created_at": text, "revoked_at": maybe,
            "token": {"type": "string", "description": "The secret, shown only when it is made"},
        },
    });
    let routes = [
        Route::post("/api/v1/tokens", create).summary("Make a token").body(new).answers(201, token.clone()),
        Route::get("/api/v1/tokens", list).summary("List the tokens").paged().answers(200, token.clone()),
        Route::patch("/api/v1/tokens/{id}", update)
            .summary("Replace the roles that a token acts as")
            .body(change)
            .answers(200, token.clone()),
        Route::delete("/api/v1/tokens/{id}", revoke).summary("Revoke a token").answers(200, token),
    ];
    routes.map(|route| route.role(Role::Admin)).into()
}

fn create(app: &App, request: &Request) -> Result<Response> {
    let fields = request.fields(&["name", "kind", "roles", "acts_as", "project"])?;
    let name = fields.name("name")?.trim().to_owned();
    if name == ADMIN || !name.chars().any(char::is_alphanumeric) {
        return Err(Problem::invalid("/name", "give the name of the person or the service; `admin` is taken"));
    }
    let kind = Kind::parse(&fields.required::<String>("kind")?).map_err(|why| Problem::invalid("/kind", why))?;
    let role = |(place, word): (usize, &String)| match Role::parse(word) {
        Ok(Role::Decide) if kind == Kind::Service => Err((place, "a service can never decide".to_owned())),
        parsed => parsed.map_err(|why| (place, why)),
    };
    let roles: Result<Vec<_>, _> = fields.required::<Vec<String>>("roles")?.iter().enumerate().map(role).collect();
    let mut roles = roles.map_err(|(place, why)| Problem::invalid(&format!("/roles/{place}"), why))?;
    roles.sort();
    roles.dedup();
    if roles.is_empty() {
        return Err(Problem::invalid("/roles", "give at least one role"));
    }
    let project =
        fields.raw("project").map(|_| fields.name("project")).transpose()?.map(|uuid| uuid.to_ascii_lowercase());
    let acts_as = acts_as::read(app, &fields)?.unwrap_or_default();
    app.store.write(|tx| {
        if project.is_some() && tx.optional("SELECT seq FROM projects WHERE uuid = $1", params![project])?.is_none() {
            return Err(Problem::invalid(
                "/project",
                "there is no such project: give the `uuid` from `POST /api/v1/projects`",
            ));
        }
        let (id, secret) = super::issue(tx, &name, kind, &roles, project.as_deref())?;
        set_acts_as(tx, &id, &acts_as)?;
        let mut token = shown(tx, &id)?;
        token["token"] = json!(secret);
        Ok(Response::json(201, &token))
    })
}

fn update(app: &App, request: &Request) -> Result<Response> {
    let roles = acts_as::read(app, &request.fields(&["acts_as"])?)?;
    let roles = roles.ok_or_else(|| Problem::invalid("/acts_as", "`acts_as` is required: give `[]` for no role"))?;
    app.store.write(|tx| {
        set_acts_as(tx, request.path("id"), &roles)?;
        Ok(Response::json(200, &shown(tx, request.path("id"))?))
    })
}

fn set_acts_as(tx: &mut Tx<'_>, id: &str, roles: &BTreeSet<String>) -> Result<()> {
    let row = tx.optional(&select("WHERE id = $1 FOR UPDATE"), params![id])?.ok_or_else(no_such_token)?;
    if row.get::<Option<i64>>(6)?.is_some() {
        return Err(Problem::conflict("revoked", "the token has been revoked: make another"));
    }
    let token = Caller::read(tx, &row)?;
    acts_as::replace(tx, &token, roles)
}

fn no_such_token() -> Problem {
    Problem::not_found("there is no such token")
}

fn select(clauses: &str) -> String {
    format!("SELECT {}, created_at, revoked_at, seq FROM tokens {clauses}", Caller::COLUMNS)
}

fn to_json(tx: &mut Tx<'_>, row: &Row) -> Result<Value> {
    let Caller { token_id, name, kind, project, roles, acts_as } = Caller::read(tx, row)?;
    Ok(json!({
        "id": token_id, "name": name, "kind": kind.as_str(), "project": project, "acts_as": acts_as,
        "roles": roles.iter().map(|role| role.as_str()).collect::<Value>(),
        "created_at": clock::text(row.get(5)?), "revoked_at": row.get::<Option<i64>>(6)?.map(clock::text),
    }))
}

fn shown(tx: &mut Tx<'_>, id: &str) -> Result<Value> {
    let row = tx.optional(&select("WHERE id = $1"), params![id])?;
    to_json(tx, &row.ok_or_else(no_such_token)?)
}

fn list(app: &App, request: &Request) -> Result<Response> {
    let (page, sql) = (request.page()?, select("WHERE seq > $1 ORDER BY seq LIMIT $2"));
    let tokens = app.store.read(|tx| {
        let rows = tx.query(&sql, params![page.after.unwrap_or(0), page.limit + 1])?;
        rows.iter().map(|row| Ok((row.get(7)?, to_json(tx, row)?))).collect()
    })?;
    Ok(page.respond(tokens))
}

fn revoke(app: &App, request: &Request) -> Result<Response> {
    let id = request.path("id");
    app.store.write(|tx| {
        tx.execute(
            "UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL",
            params![id, clock::now()],
        )?;
        Ok(Response::json(200, &shown(tx, id)?))
    })
}
