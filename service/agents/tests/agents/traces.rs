//! The span of a call.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::mock::{Mock, Response};
use crate::support::*;

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().to_owned(), value.into());
    }
}

#[derive(Default)]
struct Collector(Mutex<Vec<Fields>>);

impl Subscriber for Collector {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        assert_eq!(span.metadata().target(), "spine");
        let (mut spans, mut fields) = (self.0.lock().unwrap(), Fields::default());
        span.record(&mut fields);
        spans.push(fields);
        Id::from_u64(spans.len() as u64)
    }

    fn record(&self, span: &Id, values: &Record<'_>) {
        values.record(&mut self.0.lock().unwrap()[span.into_u64() as usize - 1]);
    }

    fn event(&self, event: &Event<'_>) {
        panic!("a call has no events: {event:?}");
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

/// Call this under `with_variables`: other threads' calls would make `tracing` cache the span as unwanted.
fn only_span<T>(call: impl FnOnce() -> T) -> Value {
    let collector = Arc::new(Collector::default());
    tracing::subscriber::with_default(collector.clone(), call);
    let mut spans = collector.0.lock().unwrap();
    assert_eq!(spans.len(), 1);
    spans.remove(0).0.into()
}

#[test]
fn a_call_with_retries_is_one_span_with_no_prompt_or_answer() {
    with_variables(&[], || {
        let mock = Mock::new([Response::status(529, "").header("retry-after", "0"), answer("anthropic", ANSWER)]);
        let agent = agent_with("anthropic", &mock.url, json!({"temperature": 0.5, "max_tokens": 64}));
        let expected = json!({
            "otel.name": "chat small",
            "otel.kind": "client",
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "anthropic",
            "gen_ai.agent.name": "reader",
            "gen_ai.output.type": "json",
            "gen_ai.request.model": "small",
            "gen_ai.request.temperature": "0.5",
            "gen_ai.request.max_tokens": "64",
            "gen_ai.response.id": "id-1",
            "gen_ai.response.model": "small-0806",
            "gen_ai.response.finish_reasons": r#"["end_turn"]"#,
            "gen_ai.usage.input_tokens": "11",
            "gen_ai.usage.output_tokens": "7",
            "server.address": "127.0.0.1",
            "server.port": mock.url.rsplit(':').next(),
        });
        assert_eq!(only_span(|| agent.ask(FACTS, SCHEMA)), expected);
    });
}

#[test]
fn each_provider_has_its_conventional_name_and_its_usage() {
    with_variables(&[], || {
        for (provider, name) in [("openai", "openai"), ("azure_openai", "azure.ai.openai"), ("ollama", "ollama")] {
            let span = only_span(|| ask(provider, answer(provider, ANSWER)));
            assert_eq!(span["gen_ai.provider.name"], name);
            assert_eq!([&span["gen_ai.usage.input_tokens"], &span["gen_ai.usage.output_tokens"]], ["11", "7"]);
        }
    });
}

#[test]
fn a_failure_is_recorded_by_its_class_alone() {
    with_variables(&[], || {
        let echo = json!({"id": KEY, "model": KEY, "choices": [{"finish_reason": KEY, "message": {"refusal": FACTS}}]});
        for (response, class) in [
            (Response::status(429, KEY), "429"),
            (Response::ok(echo), "refusal"),
            (Response::ok(stopped("openai", ANSWER, "length")), "truncated"),
        ] {
            let span = only_span(|| ask("openai", response));
            assert_eq!([&span["error.type"], &span["otel.status_code"]], [class, "error"]);
            assert!(!span.to_string().contains(KEY) && !span.to_string().contains("total"), "{span}");
        }
        let span = only_span(|| load("name: reader\ncommand: ['${ABSENT}']").ask(FACTS, SCHEMA));
        assert_eq!([&span["otel.name"], &span["error.type"]], ["invoke_agent reader", "configuration"]);
    });
}
