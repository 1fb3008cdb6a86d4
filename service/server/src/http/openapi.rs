//! The OpenAPI document. It is made from the routes that are served, so it cannot leave one out.

use serde_json::{Value, json};

use super::Route;
use super::route::Access;
use crate::problem::Problem;

pub fn document(routes: &[Route]) -> Value {
    let mut paths = json!({});
    for route in routes.iter().filter(|route| route.access != Access::Page) {
        paths[route.path][route.method.as_str().to_lowercase()] = operation(route);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Spine", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Problem": Problem::schema()},
        },
    })
}

fn operation(route: &Route) -> Value {
    let words =
        route.path.trim_start_matches("/api").split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let id = words.fold(route.method.as_str().to_lowercase(), |id, word| id + "_" + word);
    let mut operation = json!({
        "operationId": id, "summary": route.summary, "parameters": parameters(route), "responses": responses(route),
    });
    if let Some(role) = route.role {
        operation["description"] = json!(format!("Needs the role `{}`.", role.as_str()));
    }
    if route.access == Access::Health {
        operation["security"] = json!([]);
    }
    if let Some(schema) = &route.body {
        let is_required = schema.get("required").or(schema.get("anyOf")).is_some();
        operation["requestBody"] =
            json!({"required": is_required, "content": {"application/json": {"schema": schema}}});
    }
    operation
}

fn parameters(route: &Route) -> Value {
    let in_path = route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let in_path =
        in_path.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    let in_query = route.query.iter().map(|&(name, description)| {
        let schema = match name {
            "after" if route.is_paged => json!({"type": "integer", "minimum": 0}),
            "limit" if route.is_paged => json!({"type": "integer", "minimum": 1, "maximum": 1000}),
            _ => json!({"type": "string"}),
        };
        json!({"name": name, "in": "query", "description": description, "schema": schema})
    });
    in_path.chain(in_query).collect()
}

fn responses(route: &Route) -> Value {
    let problem = json!({"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
    let mut responses = json!({"default": {"description": "Why the request failed", "content": problem}});
    for (status, schema) in &route.answers {
        let is_item = route.is_paged && route.media == "application/json" && schema["properties"].get("next").is_none();
        let schema = if is_item { page_of(schema) } else { schema.clone() };
        let description = hyper::StatusCode::from_u16(*status).ok().and_then(|status| status.canonical_reason());
        responses[status.to_string()] =
            json!({"description": description, "content": {route.media: {"schema": schema}}});
    }
    responses
}

fn page_of(item: &Value) -> Value {
    json!({
        "type": "object",
        "required": ["items", "next"],
        "properties": {"items": {"type": "array", "items": item}, "next": {"type": ["integer", "null"]}},
    })
}
