//! One span per call, after OpenTelemetry's GenAI conventions. It never holds a prompt or an answer.

use crate::file::{Provider, Setting};
use spine_core::json;
use tracing::Span;
use tracing::field::Empty;

use crate::error::Failure;
use crate::model::{Completion, Model};
use crate::secrets::Secrets;

pub struct CallSpan(Span);

impl CallSpan {
    pub fn chat(agent: &str, model: &Model) -> Self {
        let provider = match model.provider {
            Provider::Azure => "azure.ai.openai",
            other => other.name(),
        };
        let span = Self::new("chat", &model.name, agent, Some(provider));
        let float = |setting| model.setting(setting)?.parse::<f64>().ok();
        let integer = |setting| model.setting(setting)?.parse::<i64>().ok();
        span.0
            .record("gen_ai.request.model", model.name.as_str())
            .record("gen_ai.request.temperature", float(Setting::Temperature))
            .record("gen_ai.request.top_p", float(Setting::TopP))
            .record("gen_ai.request.top_k", float(Setting::TopK))
            .record("gen_ai.request.max_tokens", integer(Setting::MaxTokens))
            .record("gen_ai.request.seed", integer(Setting::Seed))
            .record("server.address", model.endpoint.address.host.as_str())
            .record("server.port", i64::from(model.endpoint.address.port));
        span
    }

    /// For a command, and for an agent whose settings could not be filled in.
    pub fn agent(agent: &str, provider: Option<&str>) -> Self {
        Self::new("invoke_agent", agent, agent, provider)
    }

    fn new(operation: &str, subject: &str, agent: &str, provider: Option<&str>) -> Self {
        Self(tracing::info_span!(
            target: "spine",
            "agent",
            otel.name = format!("{operation} {subject}"),
            otel.kind = "client",
            otel.status_code = Empty,
            gen_ai.operation.name = operation,
            gen_ai.provider.name = provider,
            gen_ai.agent.name = agent,
            "gen_ai.output.type" = "json",
            gen_ai.request.model = Empty,
            gen_ai.request.temperature = Empty,
            gen_ai.request.top_p = Empty,
            gen_ai.request.top_k = Empty,
            gen_ai.request.max_tokens = Empty,
            gen_ai.request.seed = Empty,
            gen_ai.response.id = Empty,
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            server.address = Empty,
            server.port = Empty,
            "error.type" = Empty,
        ))
    }

    /// Only a failure's class is recorded, since its message may quote the model.
    pub fn around<T>(&self, call: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        self.0.in_scope(call).inspect_err(|failure| {
            self.0.record("error.type", failure.class.as_str()).record("otel.status_code", "error");
        })
    }

    pub fn completed(&self, completion: &Completion, secrets: &Secrets) {
        if self.0.is_disabled() {
            return;
        }
        let quote = |said: &Option<String>| said.as_deref().map(|said| secrets.quote(said));
        // `tracing` has no lists, so this one is JSON. `spine run` exports it as an array.
        let finish_reasons = quote(&completion.finish_reason).map(|reason| format!("[{}]", json::quoted(&reason)));
        self.0
            .record("gen_ai.response.id", quote(&completion.id))
            .record("gen_ai.response.model", quote(&completion.model))
            .record("gen_ai.response.finish_reasons", finish_reasons)
            .record("gen_ai.usage.input_tokens", completion.input_tokens)
            .record("gen_ai.usage.output_tokens", completion.output_tokens);
    }
}
