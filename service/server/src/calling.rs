//! One attempt to reach an agent. Retries are the caller's, since they must outlast a crash.

use std::time::Duration;

use spine_agents::{Agent, ErrorKind, Reply};

use crate::settings::{self, Tier};

pub struct Failure {
    pub kind: ErrorKind,
    pub why: String,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn new(kind: ErrorKind, why: impl Into<String>) -> Self {
        Self { kind, why: why.into(), retry_after: None }
    }

    /// Milliseconds until the next attempt.
    pub fn wait(&self, tier: &Tier, failures: i64) -> i64 {
        let asked = self.retry_after.unwrap_or_default();
        settings::backoff(tier.backoff, failures).max(asked.as_millis() as i64)
    }
}

pub fn ask(agent: Result<Agent, String>, facts: &str, schema: &str, limit: Duration) -> Result<Reply, Failure> {
    // During a deploy, another process may still have the file.
    let agent = agent.map_err(|why| Failure::new(ErrorKind::Unreachable, why))?;
    let reply = agent.attempt(facts, schema, limit);
    reply.map_err(|error| Failure { kind: error.kind(), why: error.to_string(), retry_after: error.retry_after() })
}
