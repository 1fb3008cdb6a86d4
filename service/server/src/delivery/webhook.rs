//! Posting to the one address that the operator configured.

use std::io::{self, Read};
use std::time::Duration;

use spine_core::digest;
use ureq::http::Uri;

use super::posting::AT_ONCE;
use super::secret::Keys;
use crate::settings::Settings;
use crate::{Options, StartError, clock};

/// However long the receiver asks for.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

pub struct Webhook {
    agent: ureq::Agent,
    url: Uri,
    /// What the database knows it by.
    pub(super) url_sha256: String,
    keys: Keys,
}

/// Why an attempt did not deliver.
pub(super) struct Failure {
    pub why: String,
    pub status: Option<u16>,
    /// In milliseconds.
    pub retry_after: Option<i64>,
}

impl Failure {
    pub fn unanswered(why: String) -> Self {
        Self { why, status: None, retry_after: None }
    }
}

impl Webhook {
    pub fn new(options: &Options, settings: &Settings) -> Result<Option<Self>, StartError> {
        let Some(url) = options.webhook.as_deref().map(str::trim).filter(|url| !url.is_empty()) else {
            return Ok(None);
        };
        let url_sha256 = digest::sha256(url);
        // The URL may hold a secret, so no message quotes it.
        let url = url
            .parse()
            .ok()
            .filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some());
        let url = url.ok_or_else(|| StartError::invalid("`--webhook` is not an http or https URL"))?;
        let keys = Keys::new(options.webhook_secret.as_deref())?;
        let config = spine_agents::http_config(&url)
            .map_err(|why| StartError::invalid(format_args!("`--webhook` cannot be used: {why}")))?
            .max_idle_connections(AT_ONCE)
            .max_idle_connections_per_host(AT_ONCE)
            .timeout_global(Some(clock::duration(settings.webhook_timeout)))
            .user_agent(concat!("spine-server/", env!("CARGO_PKG_VERSION")));
        Ok(Some(Self { agent: config.build().new_agent(), url, url_sha256, keys }))
    }

    pub(super) fn post(&self, id: &str, body: &str) -> Result<(), Failure> {
        let timestamp = clock::now() / 1000;
        let request = self
            .agent
            .post(&self.url)
            .content_type("application/json")
            .header("idempotency-key", id)
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", self.keys.sign(id, timestamp, body));
        let unreached = |why| Failure::unanswered(format!("the webhook cannot be reached: {why}"));
        let mut response = request.send(body).map_err(unreached)?;
        // Reading the answer frees the connection for the next post.
        _ = io::copy(&mut response.body_mut().as_reader().take(64 << 10), &mut io::sink());
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        Err(Failure {
            why: format!("the webhook answered {status}"),
            status: Some(status.as_u16()),
            retry_after: spine_agents::retry_after(response.headers())
                .map(|wait| wait.min(LONGEST_WAIT).as_millis() as i64),
        })
    }
}
