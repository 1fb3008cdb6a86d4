//! One route: who may call it, and what the OpenAPI document says of it.

use hyper::Method;
use serde_json::Value;

use super::{Request, Response};
use crate::app::App;
use crate::auth::Role;
use crate::problem::Result;

pub type Handler = fn(&App, &Request) -> Result<Response>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Token,
    Health,
    Page,
}

pub struct Route {
    pub(super) method: Method,
    pub(super) path: &'static str,
    pub(super) handler: Handler,
    pub(super) access: Access,
    pub(super) role: Option<Role>,
    pub(super) is_for_projects: bool,
    /// Whether it changes nothing, so that its answer can be refused after it is made.
    pub(super) is_safe: bool,
    pub(super) summary: &'static str,
    pub(super) query: Vec<(&'static str, &'static str)>,
    pub(super) is_paged: bool,
    pub(super) body: Option<Value>,
    pub(super) answers: Vec<(u16, Value)>,
    pub(super) media: &'static str,
}

impl Route {
    fn new(method: Method, path: &'static str, handler: Handler) -> Self {
        Self {
            is_safe: method.is_safe(),
            method,
            path,
            handler,
            access: Access::Token,
            role: None,
            is_for_projects: false,
            summary: "",
            query: Vec::new(),
            is_paged: false,
            body: None,
            answers: Vec::new(),
            media: "application/json",
        }
    }

    pub fn get(path: &'static str, handler: Handler) -> Self {
        Self::new(Method::GET, path, handler)
    }

    pub fn post(path: &'static str, handler: Handler) -> Self {
        Self::new(Method::POST, path, handler)
    }

    pub fn put(path: &'static str, handler: Handler) -> Self {
        Self::new(Method::PUT, path, handler)
    }

    pub fn patch(path: &'static str, handler: Handler) -> Self {
        Self::new(Method::PATCH, path, handler)
    }

    pub fn delete(path: &'static str, handler: Handler) -> Self {
        Self::new(Method::DELETE, path, handler)
    }

    pub fn role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Lets in tokens that belong to a project. The handler must keep them to their own.
    pub fn for_projects(self) -> Self {
        Self { is_for_projects: true, ..self }
    }

    /// For a `POST` that changes nothing.
    pub fn safe(self) -> Self {
        Self { is_safe: true, ..self }
    }

    /// Needs no token. The handler runs once health has been checked, on the sockets' thread, so it must not block.
    pub fn health(self) -> Self {
        Self { access: Access::Health, ..self }
    }

    /// For a browser: the handler finds out who is there, and the OpenAPI document leaves it out.
    pub fn page(self) -> Self {
        Self { access: Access::Page, ..self }
    }

    pub fn summary(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Declares a query parameter. Any other is refused, since a misspelt filter would match everything.
    pub fn query(mut self, name: &'static str, description: &'static str) -> Self {
        self.query.push((name, description));
        self
    }

    /// Takes `after` and `limit`. What it [`answers`](Self::answers) is then the schema of one item.
    pub fn paged(self) -> Self {
        Self { is_paged: true, ..self }
            .query("after", "The `next` of the page before")
            .query("limit", "The most items in a page: from 1 to 1000, and 100 by default")
    }

    pub fn body(self, schema: Value) -> Self {
        Self { body: Some(schema), ..self }
    }

    pub fn answers(mut self, status: u16, schema: Value) -> Self {
        self.answers.push((status, schema));
        self
    }

    pub fn media(self, media: &'static str) -> Self {
        Self { media, ..self }
    }
}
