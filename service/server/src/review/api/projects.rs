//! Making and listing projects.

use serde_json::{Value, json};

use super::schema::{body, maybe, object, text};
use crate::app::App;
use crate::auth::Role;
use crate::http::{Request, Response, Route};
use crate::problem::{Problem, Result};
use crate::store::{Row, params};
use crate::{clock, random};

const COLUMNS: &str = "uuid, name, created_at, seq";

pub fn routes() -> [Route; 2] {
    let project = object(json!({
        "uuid": text("Give it to `POST /api/v1/tokens` as `project`, for a token that sees only this project"),
        "name": text("Unique"), "created_at": maybe("Null for the project of cases, which is built in"),
    }));
    let new = body(&["name"], json!({"name": text("Unique")}));
    [
        Route::post("/api/v1/projects", create).summary("Make a project").body(new).answers(201, project.clone()),
        Route::get("/api/v1/projects", list).summary("List the projects").paged().answers(200, project),
    ]
    .map(|route| route.role(Role::Admin))
}

fn to_json(row: &Row) -> Result<Value> {
    let created_at = row.get::<Option<i64>>(2)?.map(clock::text);
    Ok(json!({"uuid": row.get::<String>(0)?, "name": row.get::<String>(1)?, "created_at": created_at}))
}

fn create(app: &App, request: &Request) -> Result<Response> {
    let name = request.fields(&["name"])?.name("name")?;
    let sql = format!(
        "INSERT INTO projects (uuid, name, salt, created_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT DO NOTHING RETURNING {COLUMNS}"
    );
    let row = app
        .store
        .write(|tx| tx.optional(&sql, params![random::uuid(), name.trim(), random::secret(), clock::now()]))?;
    let row = row.ok_or_else(|| Problem::conflict("name-taken", "a project has that name").at("/name"))?;
    Ok(Response::json(201, &to_json(&row)?))
}

fn list(app: &App, request: &Request) -> Result<Response> {
    let (page, sql) = (request.page()?, format!("SELECT {COLUMNS} FROM projects WHERE seq > $1 ORDER BY seq LIMIT $2"));
    let rows = app.store.read(|tx| tx.query(&sql, params![page.after.unwrap_or(0), page.limit + 1]))?;
    Ok(page.respond(rows.iter().map(|row| Ok((row.get(3)?, to_json(row)?))).collect::<Result<_>>()?))
}
