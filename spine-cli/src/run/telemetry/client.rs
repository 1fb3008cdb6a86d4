//! The exporter's HTTP client. It blocks, on the SDK's own thread, so no async runtime is needed.

use std::fmt;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};

use super::settings::Settings;

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    /// The SDK keeps the failures of background exports to itself.
    first_failure: Arc<OnceLock<String>>,
}

impl Client {
    pub fn new(Settings { endpoint, timeout }: &Settings) -> Result<Self, String> {
        let host = endpoint.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        let proxy = ureq::Proxy::try_from_env().filter(|_| !is_loopback);
        let needs_tls = endpoint.scheme_str() == Some("https")
            || proxy.as_ref().is_some_and(|proxy| proxy.protocol() == ureq::ProxyProtocol::Https);
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would carry the headers and the spans to an address that no variable names.
            .max_redirects(0)
            .timeout_global(Some(*timeout))
            .proxy(proxy)
            .tls_config(if needs_tls { spine_agents::tls_config()? } else { Default::default() });
        Ok(Self { agent: config.build().new_agent(), first_failure: Arc::default() })
    }

    pub fn first_failure(&self) -> Option<&str> {
        self.first_failure.get().map(String::as_str)
    }

    fn post(&self, request: Request<Bytes>) -> Result<(), String> {
        let (head, body) = request.into_parts();
        match self.agent.run(Request::from_parts(head, &body[..])) {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(format!("the collector answered {}", response.status())),
            Err(ureq::Error::Timeout(_)) => Err(super::TIMED_OUT.to_owned()),
            Err(ureq::Error::Io(error)) => Err(format!("the collector cannot be reached: {error}")),
            // The other errors may quote the endpoint, which may hold a key.
            Err(_) => Err("the collector cannot be reached".to_owned()),
        }
    }
}

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        self.post(request).inspect_err(|why| _ = self.first_failure.set(why.clone()))?;
        Ok(Response::new(Bytes::new()))
    }
}

// A proxy's address may hold a password.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
