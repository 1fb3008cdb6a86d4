//! An agent, and the steps of one call.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::file::{AgentFile, Backend, Budget, Instructions};
use spine_core::diagnostic::Diagnostics;
use spine_source::{Loader, Style};

use crate::command::Program;
use crate::error::{AgentError, Failure, LoadError};
use crate::model::Model;
use crate::prompt::Prompt;
use crate::secrets::Secrets;
use crate::trace::CallSpan;
use crate::{budget, variables};

/// A language model or a program that answers questions about facts.
///
/// It holds no connection and no variable's value: the environment is read at each call. Clones are
/// cheap, and may be asked from many threads at once.
#[derive(Clone, Debug)]
pub struct Agent {
    file: Arc<AgentFile>,
    limits: Limits,
}

/// What an agent answered. It has not crossed a gate yet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The answer, with its digits as the agent wrote them. It may be prose, or break the schema.
    pub text: String,
    /// Who answered: `openai/gpt-4o-2024-08-06`, with the name that the server reported, or `command/python3`.
    pub model: String,
    /// The SHA-256, in hex, of the canonical JSON of `{"facts": {...}, "instructions": "...", "schema": {...}}`.
    pub prompt_sha256: String,
    /// The facts in `optional_context` that were left out to fit the `token_budget`.
    pub omitted: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub timeout: Duration,
    pub attempts: u32,
}

impl Limits {
    /// Bytes in a response body, or in a command's output.
    pub const REPLY_BYTES: usize = 4 << 20;
}

/// An agent with its variables filled in.
struct Call {
    instructions: String,
    target: Target,
    secrets: Secrets,
}

enum Target {
    Model(Box<Model>),
    Program(Program),
}

impl Agent {
    /// Reads an `agent.yaml` and the files that it names.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or has a fault.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
        let file = crate::file::read(&mut loader, path.as_ref(), None, &mut report);
        file.map(Self::from_file).ok_or_else(|| LoadError(loader.sources.render(&report.0, Style::Plain)))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn from_file(file: AgentFile) -> Self {
        Self { file: Arc::new(file), limits: Limits { timeout: Duration::from_secs(120), attempts: 3 } }
    }

    /// The agent's `name`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.file.name
    }

    /// Sets how long one attempt may take, from connecting to the last byte: two minutes by default,
    /// and a day at most.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout.min(Duration::from_secs(24 * 60 * 60));
        self
    }

    /// Sets how often a request is sent in all, when a server is busy or out of reach: 3 times by
    /// default, and from 1 to 10. A command is only ever run once.
    #[must_use]
    pub fn with_attempts(mut self, attempts: u32) -> Self {
        self.limits.attempts = attempts.clamp(1, 10);
        self
    }

    /// Checks all that can be known without a call, so that a run can check every agent before it asks any.
    ///
    /// # Errors
    ///
    /// [`Configuration`](crate::ErrorKind::Configuration), if a variable or key is missing, a value or the
    /// endpoint is malformed, the program is not there, or this processor cannot do HTTPS.
    pub fn ready(&self) -> Result<(), AgentError> {
        self.prepare().map(drop).map_err(|failure| failure.of_agent(self.name()))
    }

    /// Asks the agent, and blocks until it answers.
    ///
    /// `facts` is JSON, and is the one user message, unchanged but for what a `token_budget` leaves out.
    /// `schema` is the gate's JSON Schema;
    /// the agent's `response_format` is asked for instead if it has one.
    ///
    /// # Errors
    ///
    /// As [`Agent::ready`], or if no whole answer comes. See [`ErrorKind`](crate::ErrorKind).
    pub fn ask(&self, facts: &str, schema: &str) -> Result<Reply, AgentError> {
        let call = self.prepare();
        let span = match call.as_ref().map(|call| &call.target) {
            Ok(Target::Model(model)) => CallSpan::chat(self.name(), model),
            Ok(Target::Program(_)) => CallSpan::agent(self.name(), Some("command")),
            Err(_) => CallSpan::agent(self.name(), None),
        };
        let schema = self.file.response_format.as_deref().unwrap_or(schema);
        let reply = span.around(|| call?.send(facts, schema, self.file.budget.as_ref(), self.limits, &span));
        reply.map_err(|failure| failure.of_agent(self.name()))
    }

    /// One attempt, for a host whose retries must outlast a crash.
    #[doc(hidden)]
    pub fn attempt(&self, facts: &str, schema: &str, limit: Duration) -> Result<Reply, AgentError> {
        let began = Instant::now();
        let reply = self.clone().with_attempts(1).with_timeout(limit).ask(facts, schema);
        reply.map_err(|error| error.for_host(began.elapsed() >= limit))
    }

    fn prepare(&self) -> Result<Call, Failure> {
        let mut secrets = Secrets::default();
        let target = match &self.file.backend {
            Backend::Model(settings) => Target::Model(Box::new(Model::resolve(settings, &mut secrets)?)),
            Backend::Command(words) => Target::Program(Program::resolve(words, &self.file.folder, &mut secrets)?),
        };
        let instructions = match &self.file.instructions {
            Instructions::Inline(template) => variables::fill("instructions", template)?.text,
            Instructions::File(text) => text.clone(),
        };
        Ok(Call { instructions, target, secrets })
    }
}

impl Call {
    fn send(
        &self,
        facts: &str,
        schema: &str,
        budget: Option<&Budget>,
        limits: Limits,
        span: &CallSpan,
    ) -> Result<Reply, Failure> {
        let (facts, omitted) = budget::fit(budget, &Prompt::new(&self.instructions, facts, schema)?)?;
        let prompt = Prompt::new(&self.instructions, &facts, schema)?;
        let (text, model) = match &self.target {
            Target::Model(model) => model.ask(&prompt, limits, &self.secrets, span)?,
            Target::Program(program) => (program.ask(&prompt, limits.timeout, &self.secrets)?, program.label()),
        };
        if text.trim().is_empty() {
            return Err(Failure::unusable("empty", "the answer is empty"));
        }
        // Masking the key would put words in the agent's mouth.
        if self.secrets.are_in(&text) {
            return Err(Failure::unusable("secret_in_answer", "the answer repeats a key, so it was discarded"));
        }
        Ok(Reply { text, model, prompt_sha256: prompt.sha256(), omitted })
    }
}
