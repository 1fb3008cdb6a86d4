//! A response in no provider's terms, and what it is worth.

use spine_core::json::{self, Kind};

use crate::error::Failure;
use crate::http::Retry;
use crate::secrets::Secrets;

pub struct Completion {
    pub text: String,
    pub stop: Stop,
    pub id: Option<String>,
    pub model: Option<String>,
    pub finish_reason: Option<String>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
}

pub enum Stop {
    Finished,
    /// The server gave no reason, as some never do.
    Unstated,
    Truncated,
    Refused(String),
    /// The model did something other than answer.
    Strayed,
    /// The server broke off. That says nothing about the case.
    Outage,
}

impl Stop {
    /// Gateways pass on each other's words, so there is one list for all providers.
    pub fn named(reason: Option<&str>) -> Self {
        match reason.unwrap_or_default().to_ascii_lowercase().as_str() {
            "" => Self::Unstated,
            "stop" | "end_turn" | "eos" | "eos_token" | "stop_sequence" => Self::Finished,
            "length" | "max_tokens" | "model_length" | "model_context_window_exceeded" => Self::Truncated,
            "content_filter" | "refusal" | "safety" | "sensitive" | "recitation" | "prohibited_content" => {
                Self::Refused("a content filter stopped it".to_owned())
            }
            "tool_calls" | "function_call" | "tool_use" | "pause_turn" | "repetition" | "schema_enforcement_failed" => {
                Self::Strayed
            }
            // Such as `error`, `abort` and `insufficient_system_resource`. There is no end to these words,
            // and a case must not be withheld for good over one that is new.
            _ => Self::Outage,
        }
    }
}

impl Completion {
    /// An answer that was cut short is refused even if it parses: `12` is the start of `125`.
    pub fn whole_text(&self, more_room: &str, secrets: &Secrets) -> Result<String, (Failure, Retry)> {
        let reason = self.finish_reason.as_deref().filter(|reason| !reason.is_empty());
        let reason = secrets.quote(reason.unwrap_or("no reason given"));
        let unusable = match &self.stop {
            Stop::Finished => return Ok(self.text.clone()),
            Stop::Unstated if shows_its_end(&self.text) => return Ok(self.text.clone()),
            Stop::Unstated | Stop::Outage => {
                let message = format!("the server broke off the answer ({reason})");
                return Err((Failure::unreachable("server_error", message), Retry::Soon));
            }
            Stop::Refused(why) => Failure::refusal(&secrets.quote(why)),
            Stop::Truncated => {
                let help = format!("raise {more_room}, or send fewer facts");
                Failure::unusable("truncated", format!("the answer was truncated ({reason}): {help}"))
            }
            Stop::Strayed => Failure::unusable("unfinished", format!("the model did not finish ({reason})")),
        };
        Err((unusable, Retry::Never))
    }
}

/// Of all JSON values, only a number can be the start of another.
fn shows_its_end(text: &str) -> bool {
    json::parse(text).is_ok_and(|tape| tape.root().kind() != Kind::Number)
}
