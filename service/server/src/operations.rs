//! The routes of the metrics and the OpenAPI document.

use serde_json::json;

use crate::auth::Role;
use crate::http::{Response, Route};
use crate::metrics;

pub fn routes() -> Vec<Route> {
    let metrics = |path| {
        let route = Route::get(path, metrics::page).role(Role::Read).summary("Metrics for Prometheus");
        route.media("text/plain").answers(200, json!({"type": "string"}))
    };
    vec![
        metrics("/metrics"),
        metrics("/api/v1/metrics"),
        Route::get("/api/v1/openapi.json", |app, _| Ok(Response::raw_json(200, app.router.openapi.clone())))
            .for_projects()
            .summary("This document")
            .answers(200, json!({"type": "object"})),
    ]
}
