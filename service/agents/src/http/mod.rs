//! Posting JSON to a server, within a time, a size and a count of attempts.

mod address;
mod endpoint;
mod proxy;
mod reported;
mod retry;
mod route;
pub mod tls;

use std::io::{self, Read};

pub use address::Address;
pub use endpoint::Endpoint;
pub use reported::Reported;
pub use retry::{Retry, retry_after};
pub use route::Route;
use spine_core::json;

use crate::agent::Limits;
use crate::error::Failure;
use crate::secrets::Secrets;

pub struct Request {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

pub struct Client<'a> {
    agent: ureq::Agent,
    endpoint: &'a Endpoint,
    route: &'a Route,
    limits: Limits,
    secrets: &'a Secrets,
}

impl<'a> Client<'a> {
    pub fn new(endpoint: &'a Endpoint, route: &'a Route, limits: Limits, secrets: &'a Secrets) -> Self {
        let config = route
            .config()
            .max_idle_connections(0)
            .timeout_global(Some(limits.timeout))
            .user_agent(concat!("spine/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().new_agent(), endpoint, route, limits, secrets }
    }

    /// What `read` makes of the first response that it takes. A 200 may hold an outage too.
    pub fn post<T>(
        &self,
        request: &Request,
        mut read: impl FnMut(&[u8]) -> Result<T, (Failure, Retry)>,
    ) -> Result<T, Failure> {
        retry::with_attempts(self.limits.attempts, || read(&self.attempt(request)?))
    }

    fn attempt(&self, request: &Request) -> Result<Vec<u8>, (Failure, Retry)> {
        let mut post = self.agent.post(&request.url).content_type("application/json");
        for (name, value) in &request.headers {
            post = post.header(*name, value);
        }
        if let Some(credentials) = &self.endpoint.basic_authorization {
            post = post.header("authorization", credentials);
        }
        let (head, body) = post.send(&request.body).map_err(|error| self.no_response(&error))?.into_parts();
        let mut bytes = Vec::new();
        let read = body.into_reader().take(Limits::REPLY_BYTES as u64 + 1).read_to_end(&mut bytes);
        let is_oversized = bytes.len() > Limits::REPLY_BYTES;
        if !head.status.is_success() {
            // Part of a body may end in part of a key.
            let whole = if read.is_ok() && !is_oversized { &bytes[..] } else { &[] };
            return Err(self.bad_status(&head, &String::from_utf8_lossy(whole)));
        }
        match read.map_err(ureq::Error::from) {
            _ if is_oversized => Err((Failure::oversized(), Retry::Never)),
            Ok(_) => Ok(bytes),
            // A busy gateway sends its 200 at once, and then blank lines until the answer starts.
            Err(error) if is_timeout(&error) && !bytes.trim_ascii().is_empty() => {
                Err((Failure::endless(self.limits.timeout), Retry::Never))
            }
            Err(error) => Err(self.no_response(&error)),
        }
    }

    fn no_response(&self, error: &ureq::Error) -> (Failure, Retry) {
        let mut server = self.endpoint.origin.clone();
        if let Some(variable) = self.route.proxy_variable() {
            server += &format!(" through the proxy in {variable}");
        }
        if is_timeout(error) {
            let message = format!("{server} gave no answer within {:?}", self.limits.timeout);
            return (Failure::unreachable("timeout", message), Retry::Soon);
        }
        let (said, retry) = match error {
            // This is how a bad certificate shows, and it will be as bad the next time.
            ureq::Error::Io(error) if error.kind() == io::ErrorKind::InvalidData => (error.to_string(), Retry::Never),
            ureq::Error::Io(error) => (error.to_string(), Retry::Soon),
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed | ureq::Error::ConnectProxyFailed(_) => {
                (error.to_string(), Retry::Soon)
            }
            _ => (error.to_string(), Retry::Never),
        };
        (Failure::unreachable("connection", format!("cannot reach {server}")).saying(&self.secrets.quote(&said)), retry)
    }

    fn bad_status(&self, head: &ureq::http::response::Parts, body: &str) -> (Failure, Retry) {
        let reported = match json::parse(body) {
            Ok(tape) => Reported::new(tape.root(), self.secrets),
            Err(_) => Reported::prose(body, self.secrets),
        };
        if let Some(failure) = reported.of_prompt() {
            return (failure, Retry::Never);
        }
        let retry = match reported.is_out_of_quota() {
            true => Retry::Never,
            false => retry::after_status(head.status.as_u16(), &head.headers),
        };
        let (status, reason) = (head.status.as_str(), head.status.canonical_reason().unwrap_or(""));
        let mut message = format!("{} answered {status} {reason}", self.endpoint.origin).trim_end().to_owned();
        if head.status.is_redirection() {
            message += " (redirects are not followed: set `endpoint` to the final address)";
        }
        let is_unauthorized = matches!(head.status.as_u16(), 401 | 403);
        let failure = Failure::unreachable(status, message).saying(&reported.said);
        (Failure { is_unauthorized, ..failure }, retry)
    }
}

fn is_timeout(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(error) => error.kind() == io::ErrorKind::TimedOut,
        other => matches!(other, ureq::Error::Timeout(_)),
    }
}
