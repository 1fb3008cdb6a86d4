//! The one error type. It is answered as RFC 9457's `application/problem+json`.

use std::fmt;

use serde_json::{Value, json};
use spine_core::text;

use crate::http::Response;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Problem {
    pub status: u16,
    pub code: &'static str,
    pub detail: String,
    /// A JSON pointer into the body or the name of a parameter, and what is wrong there.
    fields: Vec<(String, String)>,
    /// The node of a workflow at which it happened.
    node: Option<String>,
    /// What the log is told, and the caller is not.
    cause: Option<String>,
}

impl Problem {
    pub fn new(status: u16, code: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code, detail: detail.into(), fields: Vec::new(), node: None, cause: None }
    }

    pub fn invalid(field: &str, why: impl Into<String>) -> Self {
        Self::new(422, "invalid", why).at(field)
    }

    pub fn not_found(why: impl Into<String>) -> Self {
        Self::new(404, "not-found", why)
    }

    pub fn forbidden(why: impl Into<String>) -> Self {
        Self::new(403, "forbidden", why)
    }

    pub fn conflict(code: &'static str, why: impl Into<String>) -> Self {
        Self::new(409, code, why)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(500, "internal", "the server failed; its log says why").caused_by(cause)
    }

    /// Says which field is at fault.
    pub fn at(mut self, field: &str) -> Self {
        let shown = if field.is_empty() { String::new() } else { format!("{}: ", text::clip(field)) };
        self.fields.push((field.to_owned(), self.detail.clone()));
        Self { detail: shown + &self.detail, ..self }
    }

    /// For a page, whose reader knows no field by its pointer.
    pub fn without_field(mut self) -> Self {
        Self { detail: self.fields.pop().map_or(self.detail, |(_, why)| why), ..self }
    }

    pub fn with_code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    pub fn at_node(self, node: Option<&str>) -> Self {
        Self { node: node.map(str::to_owned), ..self }
    }

    pub fn caused_by(self, cause: impl fmt::Display) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }

    /// Whether the same work may succeed later, as when the database is restarting.
    pub fn is_passing(&self) -> bool {
        self.status == 503
    }

    /// Each fault in a value that stands at `pointer` in the body.
    pub fn rejected(pointer: &str, error: &spine_runtime::Error) -> Self {
        let faults = error.faults().iter().map(|fault| (format!("{pointer}{}", fault.pointer), fault.message.clone()));
        let mut fields: Vec<_> = faults.collect();
        if fields.is_empty() {
            fields.push((pointer.to_owned(), error.to_string()));
        }
        let listed: Vec<_> = fields.iter().map(|(field, why)| Self::invalid(field, why).detail).collect();
        Self { fields, ..Self::new(422, "invalid", listed.join("; ")) }
    }

    /// The detail, for a page.
    pub fn sentence(&self) -> String {
        let mut sentence = self.detail.clone();
        // A parameter's name keeps its letter case.
        let starts_with_name =
            self.fields.first().is_some_and(|(name, _)| !name.is_empty() && sentence.starts_with(name));
        if let Some(first) = sentence.get_mut(..1).filter(|_| !starts_with_name) {
            first.make_ascii_uppercase();
        }
        if !sentence.ends_with(['.', '?']) {
            sentence.push('.');
        }
        sentence
    }

    pub fn log(&self) {
        if let Some(cause) = &self.cause {
            crate::log::warn(cause);
        }
    }

    pub fn response(&self) -> Response {
        self.log();
        let title = hyper::StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        let mut body = json!({
            "type": "about:blank", "title": title, "status": self.status, "code": self.code, "detail": self.detail,
        });
        if let Some((first, _)) = self.fields.first() {
            body["field"] = json!(first);
            body["errors"] = self.fields.iter().map(|(field, why)| json!({"field": field, "detail": why})).collect();
        }
        if let Some(node) = &self.node {
            body["node"] = json!(node);
        }
        let response = Response::new(self.status, "application/problem+json", body.to_string());
        match self.status {
            401 => response.header("www-authenticate", "Bearer"),
            429 | 503 => response.header("retry-after", "1"),
            _ => response,
        }
    }

    pub fn schema() -> Value {
        let text = json!({"type": "string"});
        json!({
            "type": "object",
            "required": ["status", "code", "detail"],
            "properties": {
                "type": text, "title": text, "status": {"type": "integer"}, "code": text, "detail": text,
                "field": {"type": "string", "description": "A JSON pointer into the body, or a parameter's name"},
                "node": {"type": "string", "description": "The node at which a workflow's evaluation failed"},
                "errors": {"type": "array", "items": {"type": "object", "properties": {"field": text, "detail": text}}},
            },
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.cause.as_deref().unwrap_or(&self.detail))
    }
}
