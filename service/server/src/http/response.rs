//! What a handler answers.

use hyper::StatusCode;
use hyper::header::HeaderValue;
use serde_json::Value;

use super::usage::Charge;
use crate::app::App;
use crate::problem::{Problem, Result};

/// Gives the next piece of a long body, until there is none.
pub(super) type Pieces = Box<dyn FnMut(&App) -> Result<Option<String>> + Send>;

pub struct Response {
    pub(super) http: hyper::Response<Vec<u8>>,
    pub(super) pieces: Option<Pieces>,
    pub(super) charge: Option<Charge>,
}

impl Response {
    pub fn new(status: u16, media: &str, body: impl Into<Vec<u8>>) -> Self {
        let mut response = hyper::Response::new(body.into());
        *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        Self { http: response, pieces: None, charge: None }.header("content-type", media)
    }

    /// For a body too long to hold. An error breaks the connection, so that a part cannot pass for the whole.
    pub fn stream(media: &str, pieces: impl FnMut(&App) -> Result<Option<String>> + Send + 'static) -> Self {
        Self { pieces: Some(Box::new(pieces)), ..Self::new(200, media, "") }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::raw_json(status, body.to_string())
    }

    /// For JSON with decimals in it, which a `Value` would round.
    pub fn raw_json(status: u16, body: String) -> Self {
        Self::new(status, "application/json", body)
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        match HeaderValue::from_str(value) {
            Ok(value) => _ = self.http.headers_mut().append(name, value),
            Err(_) => {
                return Problem::internal(format_args!("the header `{name}` holds a control character")).response();
            }
        }
        self
    }

    pub(super) fn by_default(mut self, name: &'static str, value: &'static str) -> Self {
        self.http.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
        self
    }
}
