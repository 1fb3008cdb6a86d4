//! Why an agent did not load, or gave no answer.

use std::fmt;
use std::time::Duration;

use spine_core::text;

use crate::agent::Limits;

/// However long a server asks a host to wait.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// What kind of failure an [`AgentError`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A variable, a key or the program is missing, or a setting or a proxy cannot be used.
    Configuration,
    /// No answer came: the connection failed or timed out, the server gave an error status (a wrong key
    /// is one) or a body that is not the provider's, it broke off the answer, or the command failed.
    Unreachable,
    /// An answer came that no gate should see: it is a refusal, or truncated, empty, oversized or endless.
    Unusable,
    /// The facts that may not be left out exceed the agent's `token_budget`, or the prompt exceeds the model's context.
    OverBudget,
}

impl ErrorKind {
    /// The `reason` of a case that ends for it.
    #[doc(hidden)]
    #[must_use]
    pub fn reason(self) -> &'static str {
        match self {
            Self::Configuration => "agent-misconfigured",
            Self::Unreachable => "agent-unreachable",
            Self::Unusable => "gate-rejected",
            Self::OverBudget => "token_budget_required_proof",
        }
    }

    /// Whether it says something about the case. An outage is never an answer, so it never withholds.
    #[doc(hidden)]
    #[must_use]
    pub fn withholds(self) -> bool {
        matches!(self, Self::Unusable | Self::OverBudget)
    }

    /// Whether a person is asked all the same, if it was only their draft that failed.
    #[doc(hidden)]
    #[must_use]
    pub fn can_do_without_draft(self) -> bool {
        self != Self::OverBudget
    }
}

/// Why an agent gave no answer. It displays as one printable line, which holds no key.
#[derive(Clone, Debug)]
pub struct AgentError {
    kind: ErrorKind,
    message: String,
    retry_after: Option<Duration>,
}

impl AgentError {
    /// What kind of failure this is.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// How long the server asked for before the next call, if it said.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    pub(crate) fn for_host(self, is_cut_off: bool) -> Self {
        // An answer that our own clock cut off says nothing about the case.
        let kind = if is_cut_off { ErrorKind::Unreachable } else { self.kind };
        Self { kind, retry_after: self.retry_after.map(|asked| asked.min(LONGEST_WAIT)), ..self }
    }
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for AgentError {}

/// Text from outside enters a message only through `Secrets`.
#[derive(Debug)]
pub(crate) struct Failure {
    pub kind: ErrorKind,
    /// The span's `error.type`.
    pub class: String,
    pub message: String,
    pub retry_after: Option<Duration>,
    /// Whether the server wants a key, or another one.
    pub is_unauthorized: bool,
}

impl Failure {
    fn new(kind: ErrorKind, class: &str, message: impl Into<String>) -> Self {
        Self { kind, class: class.to_owned(), message: message.into(), retry_after: None, is_unauthorized: false }
    }

    pub fn configuration(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Configuration, "configuration", message)
    }

    pub fn unreachable(class: &str, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unreachable, class, message)
    }

    pub fn unusable(class: &str, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unusable, class, message)
    }

    pub fn over_budget(needed: usize, allowed: usize) -> Self {
        let message = format!(
            "the required facts make a prompt of about {needed} tokens, and `token_budget` is {allowed}: \
             raise it, or name facts that may be left out in `optional_context`"
        );
        Self::new(ErrorKind::OverBudget, "token_budget_required_proof", message)
    }

    pub fn too_long(said: &str) -> Self {
        let message = format!("the prompt does not fit the model's context ({said})");
        Self::new(ErrorKind::OverBudget, "context_length_exceeded", message)
    }

    pub fn refusal(said: &str) -> Self {
        Self::unusable("refusal", "the model refused to answer").saying(said)
    }

    pub fn oversized() -> Self {
        let message = format!("the reply is larger than {} MiB, so it was cut off", Limits::REPLY_BYTES >> 20);
        Self::unusable("oversized", message)
    }

    pub fn endless(timeout: Duration) -> Self {
        Self::unusable("endless", format!("the reply had not ended after {timeout:?}, so it was cut off"))
    }

    /// Adds what the other side said, if it said anything.
    pub fn saying(mut self, said: &str) -> Self {
        if !said.is_empty() {
            self.message = format!("{}: {said}", self.message);
        }
        self
    }

    pub fn of_agent(self, name: &str) -> AgentError {
        let message = format!("agent `{}`: {}", text::clip(name), self.message);
        AgentError { kind: self.kind, message: text::printable(&message).into_owned(), retry_after: self.retry_after }
    }
}

/// Why an agent's file did not load. It displays as the diagnostics, with their excerpts.
#[derive(Clone)]
pub struct LoadError(pub(crate) String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

// `main` and `unwrap` print this form, so it is the diagnostics too.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for LoadError {}
