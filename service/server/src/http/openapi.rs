//! The OpenAPI document. It is made from the routes that are served, so it cannot leave one out.

use serde_json::{Value, json};
use spine_core::json::{self, ObjectWriter};

use super::Route;
use super::route::Access;
use crate::problem::Problem;

/// A `POST` to one path among those of a route, whose schemas are more exact than the route's.
pub struct Instance {
    pub path: String,
    pub id: String,
    pub summary: String,
    pub description: String,
    pub body: Value,
    /// `None` if it is always refused.
    pub answer: Option<Value>,
    /// What those refer to, by name. Each is JSON as text, since a `Value` would round a bound.
    pub schemas: Vec<(String, String)>,
}

pub fn document(routes: &[Route], instances: &[Instance]) -> String {
    let mut paths = json!({});
    for route in routes.iter().filter(|route| route.access != Access::Page) {
        paths[route.path][route.method.as_str().to_lowercase()] = operation(route);
    }
    for instance in instances {
        paths[&instance.path]["post"] = instance.operation();
    }
    let problem = ("Problem".to_owned(), Problem::schema().to_string());
    let schemas = instances.iter().flat_map(|instance| &instance.schemas).chain([&problem]);
    let schemas = schemas.map(|(name, schema)| (name, schema));
    json::written(|out| {
        let mut document = ObjectWriter::new(out);
        document.string("openapi", "3.1.0");
        document.raw("info", &json!({"title": "Spine", "version": env!("CARGO_PKG_VERSION")}).to_string());
        document.raw("security", r#"[{"token":[]}]"#);
        document.raw("paths", &paths.to_string());
        let mut components = ObjectWriter::new(document.key("components"));
        components.raw("securitySchemes", r#"{"token":{"type":"http","scheme":"bearer"}}"#);
        json::write_object(schemas, components.key("schemas"), |schema, out| out.push_str(schema));
        components.end();
        document.end();
    })
}

impl Instance {
    fn operation(&self) -> Value {
        let mut responses = json!({"default": failure()});
        if let Some(schema) = &self.answer {
            responses["200"] = json!({"description": "OK", "content": {"application/json": {"schema": schema}}});
        }
        json!({
            "operationId": self.id, "summary": self.summary, "description": self.description,
            "requestBody": {"required": true, "content": {"application/json": {"schema": self.body}}},
            "responses": responses,
        })
    }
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

fn failure() -> Value {
    let problem = json!({"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
    json!({"description": "Why the request failed", "content": problem})
}

fn responses(route: &Route) -> Value {
    let mut responses = json!({"default": failure()});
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
