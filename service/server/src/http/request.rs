//! A request that has been let in, and paging.

use hyper::Method;
use hyper::http::request::Parts;
use serde_json::{Value, json};
use spine_core::text;

use super::{Fields, Response};
use crate::auth::Caller;
use crate::problem::{Problem, Result};

pub struct Request {
    pub(super) head: Parts,
    pub(super) body: Vec<u8>,
    pub(super) path: Vec<(String, String)>,
    pub(super) query: Vec<(String, String)>,
    pub(super) caller: Option<Caller>,
}

fn find<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
}

impl Request {
    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or_else(|| Problem::internal("a route that takes no token asked for its caller"))
    }

    pub fn is_post(&self) -> bool {
        self.head.method == Method::POST
    }

    /// As it was sent, without the query.
    pub fn whole_path(&self) -> &str {
        self.head.uri.path()
    }

    /// The path and the query, as they were sent.
    pub fn address(&self) -> &str {
        self.head.uri.path_and_query().map_or("/", |address| address.as_str())
    }

    /// What stood at `{name}` in the route's path.
    pub fn path(&self, name: &str) -> &str {
        find(&self.path, name).unwrap_or_default()
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        find(&self.query, name)
    }

    /// Refuses a parameter that is unknown or repeated, since a misspelt filter would match everything.
    pub fn check_query<'a>(&self, known: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        for (place, (name, _)) in self.query.iter().enumerate() {
            if !known.clone().any(|known| known == name) {
                return Err(Problem::invalid(name, format!("unknown parameter: {}", text::suggest(name, known))));
            }
            if self.query[..place].iter().any(|(earlier, _)| earlier == name) {
                return Err(Problem::invalid(name, "it is given twice"));
            }
        }
        Ok(())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// The body, as a browser posts a form.
    pub fn form(&self) -> Vec<(String, String)> {
        form_urlencoded::parse(&self.body).into_owned().collect()
    }

    /// The body, as a JSON object with no keys but these.
    pub fn fields(&self, known: &[&str]) -> Result<Fields> {
        Fields::read(self.body(), known)
    }

    pub fn page(&self) -> Result<Page> {
        let number = |name, least, most, why: &str| {
            let parse = |text: &str| text.parse().ok().filter(|value| (least..=most).contains(value));
            self.query(name).map(|text| parse(text).ok_or_else(|| Problem::invalid(name, why))).transpose()
        };
        Ok(Page {
            after: number("after", 0, i64::MAX, "give the `next` of the page before")?,
            limit: number("limit", 1, 1000, "give a whole number from 1 to 1000")?.unwrap_or(100),
        })
    }
}

/// A page starts after a key, not at an offset, so it costs the same wherever it is.
#[derive(Clone, Copy)]
pub struct Page {
    pub after: Option<i64>,
    pub limit: i64,
}

impl Page {
    /// Takes up to `limit + 1` items with their keys. The one too many shows that there is another page.
    pub fn respond(&self, mut items: Vec<(i64, Value)>) -> Response {
        let limit = self.limit as usize;
        let next = (items.len() > limit).then(|| items[limit - 1].0);
        items.truncate(limit);
        Response::json(200, &json!({"items": items.into_iter().map(|(_, item)| item).collect::<Value>(), "next": next}))
    }
}
