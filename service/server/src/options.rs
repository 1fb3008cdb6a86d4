//! What the server is started with.

use std::path::PathBuf;

use clap::{Args, FromArgMatches};

/// The arguments of `spine-server serve`. It has no `Debug`, since it holds secrets.
#[derive(Args, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The folder of workflows and tables
    #[arg(long, value_name = "DIR")]
    pub workflows: PathBuf,
    /// A SQLite file, as a path or `sqlite:PATH`, or PostgreSQL, as a `postgres://` URL or `host=... dbname=...`
    #[arg(long, value_name = "URL", env = "SPINE_DATABASE_URL", hide_env_values = true, default_value = "spine.db")]
    pub database: String,
    /// The address to listen on; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: String,
    /// A YAML file of time limits and other limits
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where to post each case that is emitted
    #[arg(long, value_name = "URL", env = "SPINE_WEBHOOK_URL", hide_env_values = true)]
    pub webhook: Option<String>,
    /// The private key that signs the ledger, from `spine keygen` [default: the SQLite file's path and `.key`]
    #[arg(long, value_name = "FILE", env = "SPINE_LEDGER_KEY", hide_env_values = true)]
    pub ledger_key: Option<PathBuf>,
    /// Start in spite of a finding, such as `gap`
    #[arg(long, value_name = "LINT", value_delimiter = ',')]
    pub allow: Vec<String>,
    /// Prune competency adjustments that are older; scores are always kept [default: keep all]
    #[arg(long, value_name = "DAYS")]
    pub review_retention_days: Option<u32>,
    /// Erase the facts and answers of each case this long after it ends, for good [default: keep all]
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..=36_500))]
    pub erase_after_days: Option<u32>,
    /// The first bearer token. It is never stored.
    #[arg(skip = secret("SPINE_ADMIN_TOKEN"))]
    pub admin_token: Option<String>,
    /// The key that signs deliveries.
    #[arg(skip = secret("SPINE_WEBHOOK_SECRET"))]
    pub webhook_secret: Option<String>,
}

/// Secrets have no flag, because other users can read a command line.
fn secret(variable: &str) -> Option<String> {
    std::env::var(variable).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Options {
    /// The command's defaults, which include what the `SPINE_*` variables say.
    ///
    /// # Panics
    ///
    /// If one of those variables is malformed.
    #[must_use]
    pub fn new(workflows: impl Into<PathBuf>) -> Self {
        let matches = Self::augment_args(clap::Command::new("serve")).try_get_matches_from(["serve", "--workflows=."]);
        let defaults = matches.and_then(|matches| Self::from_arg_matches(&matches));
        Self { workflows: workflows.into(), ..defaults.unwrap_or_else(|error| panic!("{error}")) }
    }
}
