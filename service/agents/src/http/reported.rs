//! What an error that a server reports means for the call, whichever status it comes with.

use spine_core::json::Json;

use crate::error::Failure;
use crate::secrets::Secrets;

/// How servers say that a prompt is longer than the model's context. Only OpenAI has a code for it.
const TOO_LONG: [&str; 4] = [
    // Ollama
    "exceeds the context length",
    // llama.cpp
    "exceeds the available context size",
    // vLLM, DeepSeek and OpenRouter
    "maximum context length",
    // Anthropic
    "prompt is too long",
];

pub struct Reported {
    /// Fit for a message.
    pub said: String,
    code: Option<String>,
}

impl Reported {
    /// Ollama's `error` is the message; the others' holds one.
    pub fn new(body: Json<'_>, secrets: &Secrets) -> Self {
        let error = body.get("error").unwrap_or(body);
        let message = error.get("message").unwrap_or(error);
        let text = |value: Json<'_>| value.as_str().map_or_else(|| value.canonical(), Into::into);
        Self { said: secrets.quote(&text(message)), code: error.get("code").map(text) }
    }

    pub fn prose(body: &str, secrets: &Secrets) -> Self {
        Self { said: secrets.quote(body), code: None }
    }

    /// The failure, if the prompt is at fault and the server is not.
    pub fn of_prompt(&self) -> Option<Failure> {
        let code = self.code.as_deref();
        // Azure's filter refuses a prompt with a 400.
        if code == Some("content_filter") {
            return Some(Failure::refusal(&self.said));
        }
        let is_too_long = TOO_LONG.iter().any(|words| self.said.contains(words));
        if is_too_long || code == Some("context_length_exceeded") {
            return Some(Failure::too_long(&self.said));
        }
        None
    }

    /// This lasts until someone pays.
    pub fn is_out_of_quota(&self) -> bool {
        matches!(self.code.as_deref(), Some("insufficient_quota" | "402"))
    }
}
