//! The routes of the metrics and the OpenAPI document.

use serde_json::json;

use crate::app::App;
use crate::auth::Role;
use crate::http::{Request, Response, Route, openapi};
use crate::policies::Policies;
use crate::problem::Result;
use crate::{evaluate, metrics};

/// The OpenAPI document, with the deployed workflows and without them.
pub struct Documents {
    whole: String,
    general: String,
}

impl Documents {
    pub fn new(routes: &[Route], policies: &Policies) -> Self {
        let workflows: Vec<_> = policies.all().map(|policy| evaluate::describe(&policy.checked)).collect();
        Self { whole: openapi::document(routes, &workflows), general: openapi::document(routes, &[]) }
    }
}

pub fn routes() -> Vec<Route> {
    let metrics = |path| {
        let route = Route::get(path, metrics::page).role(Role::Read).summary("Metrics for Prometheus");
        route.media("text/plain").answers(200, json!({"type": "string"}))
    };
    vec![
        metrics("/metrics"),
        metrics("/api/v1/metrics"),
        Route::get("/api/v1/openapi.json", document)
            .for_projects()
            .summary("This document. With the role `submit` or `read`, it has a path for each workflow")
            .answers(200, json!({"type": "object"})),
    ]
}

/// A workflow's schemas show much of its policy, so they are for those who can run it or read its records.
fn document(app: &App, request: &Request) -> Result<Response> {
    let caller = request.caller()?;
    let sees_policies = caller.project.is_none() && (caller.has(Role::Submit) || caller.has(Role::Read));
    let document = if sees_policies { &app.documents.whole } else { &app.documents.general };
    Ok(Response::raw_json(200, document.clone()))
}
