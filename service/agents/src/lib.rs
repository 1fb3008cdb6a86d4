//! Calls the agent that an `agent.yaml` describes: Anthropic, OpenAI or a compatible server, Azure
//! OpenAI, Ollama, or any program.
//!
//! ```no_run
//! use spine_agents::Agent;
//!
//! let agent = Agent::load("agents/reader.yaml")?;
//! let schema = std::fs::read_to_string("schemas/reading.json")?;
//! let reply = agent.ask(r#"{"complaint":{"text":"It arrived broken."}}"#, &schema)?;
//! println!("{} said {}", reply.model, reply.text);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Reply`] is not validated here. Give its text to the gate, which is the only way into a workflow.

#![forbid(unsafe_code)]

mod agent;
mod budget;
mod command;
mod error;
#[doc(hidden)]
pub mod file;
mod http;
mod model;
mod prompt;
mod schema;
mod secrets;
mod trace;
mod variables;

pub use agent::{Agent, Reply};
pub use error::{AgentError, ErrorKind, LoadError};
#[doc(hidden)]
pub use http::retry_after;

/// The start of a client for one URL, with the proxy and the TLS that an agent would have. Traces and webhooks use it.
#[doc(hidden)]
pub fn http_config(url: &ureq::http::Uri) -> Result<ureq::config::ConfigBuilder<ureq::typestate::AgentScope>, String> {
    let address = http::Address::of(url).ok_or("the URL has no host, or its port is not one")?;
    let route = http::Route::to(&address).map_err(|failure| failure.message)?;
    Ok(route.config())
}

/// The set-up for HTTPS, which the server's connections to PostgreSQL share.
#[doc(hidden)]
pub fn tls_config() -> Result<ureq::tls::TlsConfig, String> {
    http::tls::config().map_err(|failure| failure.message)
}
