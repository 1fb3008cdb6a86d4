//! Posting JSON to a server, within a time, a size and a count of attempts.

mod endpoint;
mod retry;
pub mod tls;

use std::io::{self, Read};
use std::time::Duration;

pub use endpoint::Endpoint;
use spine_core::json::{self, Json};
use ureq::tls::TlsConfig;

use self::retry::Retry;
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
    limits: Limits,
    secrets: &'a Secrets,
}

impl<'a> Client<'a> {
    pub fn new(endpoint: &'a Endpoint, tls: Option<&TlsConfig>, limits: Limits, secrets: &'a Secrets) -> Self {
        // An `https://` proxy needs TLS even where the endpoint does not.
        let tls = tls.cloned().or_else(|| tls::config().ok());
        let proxy = ureq::Proxy::try_from_env().filter(|_| !endpoint.is_loopback());
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would carry the key and the facts to an address that no file names.
            .max_redirects(0)
            .max_idle_connections(0)
            .timeout_global(Some(limits.timeout))
            .user_agent(concat!("spine/", env!("CARGO_PKG_VERSION")))
            .proxy(proxy.filter(|proxy| tls.is_some() || proxy.protocol() != ureq::ProxyProtocol::Https))
            .tls_config(tls.unwrap_or_default());
        Self { agent: config.build().new_agent(), endpoint, limits, secrets }
    }

    /// The body of the first response that is a success.
    pub fn post(&self, request: &Request) -> Result<Vec<u8>, Failure> {
        retry::with_attempts(self.limits.attempts, || self.attempt(request))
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
            Err(error) if is_timeout(&error) && !bytes.is_empty() => {
                Err((Failure::endless(self.limits.timeout), Retry::Never))
            }
            Err(error) => Err(self.no_response(&error)),
        }
    }

    fn no_response(&self, error: &ureq::Error) -> (Failure, Retry) {
        let origin = &self.endpoint.origin;
        if is_timeout(error) {
            return (timed_out(origin, self.limits.timeout), Retry::Soon);
        }
        let (said, retry) = match error {
            // This is how a bad certificate shows, and it will be as bad the next time.
            ureq::Error::Io(error) if error.kind() == io::ErrorKind::InvalidData => (error.to_string(), Retry::Never),
            ureq::Error::Io(error) => (error.to_string(), Retry::Soon),
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => (error.to_string(), Retry::Soon),
            _ => (error.to_string(), Retry::Never),
        };
        (Failure::unreachable("connection", format!("cannot reach {origin}")).saying(&self.secrets.quote(&said)), retry)
    }

    fn bad_status(&self, head: &ureq::http::response::Parts, body: &str) -> (Failure, Retry) {
        let tape = json::parse(body).ok();
        let root = tape.as_ref().map(json::Tape::root);
        let said = self.secrets.quote(&root.map_or_else(|| body.to_owned(), error_message));
        let code = root.and_then(|root| root.get("error")?.get("code")?.as_str());
        let retry = match code.as_deref() {
            // Azure's filter refuses a prompt with a 400.
            Some("content_filter") => return (refusal(&said), Retry::Never),
            // This 429 lasts until someone pays.
            Some("insufficient_quota") => Retry::Never,
            _ => retry::after_status(head.status.as_u16(), &head.headers),
        };
        let (status, reason) = (head.status.as_str(), head.status.canonical_reason().unwrap_or(""));
        let mut message = format!("{} answered {status} {reason}", self.endpoint.origin).trim_end().to_owned();
        if head.status.is_redirection() {
            message += " (redirects are not followed: set `endpoint` to the final address)";
        }
        (Failure::unreachable(status, message).saying(&said), retry)
    }
}

fn is_timeout(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(error) => error.kind() == io::ErrorKind::TimedOut,
        other => matches!(other, ureq::Error::Timeout(_)),
    }
}

fn timed_out(origin: &str, timeout: Duration) -> Failure {
    Failure::unreachable("timeout", format!("{origin} gave no answer within {timeout:?}"))
}

pub fn refusal(said: &str) -> Failure {
    Failure::unusable("refusal", "the model refused to answer").saying(said)
}

/// Ollama's `error` is the message; the others' holds one.
pub fn error_message(body: Json<'_>) -> String {
    let error = body.get("error").unwrap_or(body);
    let message = error.get("message").unwrap_or(error);
    message.as_str().map_or_else(|| message.canonical(), Into::into)
}
