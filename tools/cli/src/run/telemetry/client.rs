//! The exporter's HTTP client. It blocks, on the SDK's own thread, so no async runtime is needed.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_proto::tonic::collector::trace::v1::{ExportTracePartialSuccess, ExportTraceServiceResponse};
use prost::Message;

use super::settings::Settings;
use spine_core::text::counted;

const MOST_RESPONSE_BYTES: u64 = 4 << 20;
/// Of what a collector says about the spans that it rejects.
const MOST_CHARACTERS: usize = 300;

/// The SDK keeps the results of background exports to itself, so they are noted here.
#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    first_failure: Arc<OnceLock<String>>,
    /// The sum over all exports, with the first message.
    partial: Arc<Mutex<ExportTracePartialSuccess>>,
}

impl Client {
    pub fn new(Settings { endpoint, timeout }: &Settings) -> Result<Self, String> {
        let config = spine_agents::http_config(endpoint)?.timeout_global(Some(*timeout));
        Ok(Self { agent: config.build().new_agent(), first_failure: Arc::default(), partial: Arc::default() })
    }

    /// What the collector had against spans that it answered with a 200.
    pub fn partial_success(&self) -> Option<String> {
        let partial = self.partial.lock().ok()?;
        let said: String = partial.error_message.trim().chars().take(MOST_CHARACTERS).collect();
        let outcome = match usize::try_from(partial.rejected_spans).unwrap_or(0) {
            0 if said.is_empty() => return None,
            0 => "the collector took the trace, with a remark".to_owned(),
            rejected => format!("the trace is exported in part: the collector rejected {}", counted(rejected, "span")),
        };
        Some(if said.is_empty() { outcome } else { format!("{outcome}: {said}") })
    }

    fn note_partial_success(&self, body: &mut ureq::Body) -> Option<()> {
        let bytes = body.with_config().limit(MOST_RESPONSE_BYTES).read_to_vec().ok()?;
        let new = ExportTraceServiceResponse::decode(&bytes[..]).ok()?.partial_success?;
        let mut partial = self.partial.lock().ok()?;
        partial.rejected_spans = partial.rejected_spans.saturating_add(new.rejected_spans);
        if partial.error_message.is_empty() {
            partial.error_message = new.error_message;
        }
        Some(())
    }

    pub fn first_failure(&self) -> Option<&str> {
        self.first_failure.get().map(String::as_str)
    }

    fn post(&self, request: Request<Bytes>) -> Result<(), String> {
        let (head, body) = request.into_parts();
        match self.agent.run(Request::from_parts(head, &body[..])) {
            Ok(mut response) if response.status().is_success() => {
                self.note_partial_success(response.body_mut());
                Ok(())
            }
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
