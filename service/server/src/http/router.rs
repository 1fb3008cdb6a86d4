//! From a request to its handler, past every check that all routes share.

use std::collections::BTreeMap;

use hyper::Method;
use hyper::http::request::Parts;
use percent_encoding::percent_decode_str;
use spine_core::text;

use super::rate::Rates;
use super::route::Access;
use super::usage::Usages;
use super::{Request, Response, Route};
use crate::app::App;
use crate::auth::{self, Caller};
use crate::inbox;
use crate::problem::{Problem, Result};
use crate::server::unpanicked;

pub struct Router {
    paths: matchit::Router<Vec<Route>>,
    rates: Rates,
    pub usages: Usages,
}

impl Router {
    pub fn new(routes: Vec<Route>) -> Self {
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        routes.into_iter().for_each(|route| by_path.entry(route.path).or_default().push(route));
        let mut paths = matchit::Router::new();
        for (path, routes) in by_path {
            paths.insert(path, routes).expect("no two routes claim one path");
        }
        Self { paths, rates: Rates::default(), usages: Usages::default() }
    }

    pub(super) fn is_health(&self, head: &Parts) -> bool {
        let found = self.paths.at(head.uri.path());
        found.is_ok_and(|found| found.value.iter().all(|route| route.access == Access::Health))
    }

    pub(super) fn answer(&self, app: &App, head: Parts, body: Result<Vec<u8>>) -> Response {
        let refuse = refusal_at(head.uri.path());
        let response = unpanicked(|| self.dispatch(app, head, body)).unwrap_or_else(|problem| refuse(&problem));
        app.counters.answered(response.http.status().as_u16());
        response.by_default("cache-control", "no-store").by_default("x-content-type-options", "nosniff")
    }

    fn dispatch(&self, app: &App, head: Parts, body: Result<Vec<u8>>) -> Result<Response> {
        let unknown = |_| match inbox::has_path(head.uri.path()) {
            true => Problem::not_found("there is no such page"),
            false => Problem::not_found("there is no such route: /api/v1/openapi.json lists them"),
        };
        let found = self.paths.at(head.uri.path()).map_err(unknown)?;
        let method = if head.method == Method::HEAD { &Method::GET } else { &head.method };
        let Some(route) = found.value.iter().find(|route| route.method == method) else {
            let allowed = text::list(found.value.iter().map(|route| &route.method));
            let problem = Problem::new(405, "method-not-allowed", format!("this route takes {allowed}"));
            return Ok(refusal_at(head.uri.path())(&problem).header("allow", &allowed));
        };
        let caller = (route.access == Access::Token).then(|| self.admit(app, route, &head)).transpose()?;

        let decoded =
            |(name, value): (&str, &str)| (name.to_owned(), percent_decode_str(value).decode_utf8_lossy().into_owned());
        let path: Vec<(String, String)> = found.params.iter().map(decoded).collect();
        let query: Vec<_> = form_urlencoded::parse(head.uri.query().unwrap_or("").as_bytes()).into_owned().collect();
        // PostgreSQL cannot even compare such text.
        if let Some((name, _)) = path.iter().chain(&query).find(|(_, value)| value.contains('\0')) {
            return Err(Problem::invalid(name, "it holds a null character"));
        }
        let request = Request { head, body: body?, path, query, caller };
        if route.access == Access::Token {
            request.check_query(route.query.iter().map(|(name, _)| *name))?;
        }
        let handle = || (route.handler)(app, &request);
        match &request.caller {
            Some(caller) => self.usages.count(caller, route.is_safe, handle),
            None => handle(),
        }
    }

    fn admit(&self, app: &App, route: &Route, head: &Parts) -> Result<Caller> {
        let refused = |why| Problem::new(401, "unauthorized", why);
        let secret = bearer(head).ok_or_else(|| refused("send a token, as `Authorization: Bearer TOKEN`"))?;
        let caller =
            auth::by_secret(app, secret)?.ok_or_else(|| refused("the token is unknown or has been revoked"))?;
        let rate = app.settings.requests_per_second;
        if !self.rates.admits(&caller.token_id, rate) {
            return Err(Problem::new(429, "rate-limited", format!("a token may make {rate} requests a second")));
        }
        if caller.project.is_some() && !route.is_for_projects {
            return Err(Problem::forbidden("a project's token is only for that project's routes"));
        }
        route.role.map_or(Ok(()), |role| caller.require(role)).map(|()| caller)
    }
}

/// A person gets a page, and a program gets JSON.
fn refusal_at(path: &str) -> fn(&Problem) -> Response {
    if inbox::has_path(path) { inbox::problem_page } else { Problem::response }
}

pub(super) fn bearer(head: &Parts) -> Option<&str> {
    let (scheme, secret) = head.headers.get("authorization")?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(secret)
}
