//! `GET /api/v1/cases`.

use serde_json::json;

use super::search::{self, FILTERS, Filter};
use super::view;
use crate::app::App;
use crate::auth::Role;
use crate::http::{Request, Response, Route};
use crate::problem::Result;

pub fn route() -> Route {
    let page = json!({
        "type": "object",
        "required": ["items", "count", "next"],
        "properties": {
            "items": {"type": "array", "items": view::schema()},
            "count": {"type": "integer", "description": "The cases that match, on all pages"},
            "next": {"type": ["integer", "null"], "description": "Pass it as `after` for the next page"},
        },
    });
    let route = Route::get("/api/v1/cases", list)
        .summary("Find cases, the oldest first: among all with the role `read`, and the caller's own with `decide`");
    FILTERS
        .into_iter()
        .fold(route, |route, (name, description)| route.query(name, description))
        .paged()
        .answers(200, page)
}

fn list(app: &App, request: &Request) -> Result<Response> {
    let (caller, page) = (request.caller()?, request.page()?);
    if !caller.has(Role::Decide) {
        caller.require(Role::Read)?;
    }
    let filter = Filter::read(|name| request.query(name))?;
    let select = view::select();
    let found = app.store.read(|tx| search::find(tx, caller, &filter, &page, &select))?;
    let items = found.rows.iter().map(view::summary).collect::<Result<Vec<_>>>()?;
    Ok(Response::json(200, &json!({"items": items, "count": found.count, "next": found.next})))
}
