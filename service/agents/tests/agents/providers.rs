//! What each provider is sent, and what is made of its answer.

use serde_json::{Value, json};
use spine_agents::Agent;

use crate::mock::{Mock, Request, Response};
use crate::support::*;

fn request(provider: &str, path: &str, settings: Value) -> Request {
    let mock = Mock::new([answer(provider, ANSWER)]);
    agent_with(provider, &format!("{}{path}", mock.url), settings).ask(FACTS, SCHEMA).unwrap();
    mock.only_request()
}

fn sampling() -> Value {
    json!({"temperature": 0.2, "top_p": 1, "max_tokens": 64})
}

fn schema() -> Value {
    serde_json::from_str(SCHEMA).unwrap()
}

fn messages() -> Value {
    let request = "Answer with one JSON value that satisfies this JSON Schema, with no code fence and no other text:";
    let system = format!("Read it.\n\n{request}\n{SCHEMA}");
    json!([{"role": "system", "content": system}, {"role": "user", "content": FACTS}])
}

#[test]
fn every_provider_keeps_the_digits_and_names_the_model() {
    for provider in PROVIDERS {
        let reply = ask(provider, answer(provider, ANSWER)).unwrap();
        assert_eq!(reply.text, ANSWER);
        assert_eq!(reply.model, format!("{provider}/small-0806"));
    }
}

#[test]
fn prose_is_left_for_the_gate() {
    for provider in PROVIDERS {
        assert_eq!(ask(provider, answer(provider, "It seems fine.")).unwrap().text, "It seems fine.");
    }
}

#[test]
fn anthropic_is_sent_an_output_format() {
    let request = request("anthropic", "", json!({}));
    assert_eq!(request.line, "POST /v1/messages HTTP/1.1");
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2026-10-21");
    assert_eq!(request.headers["content-type"], "application/json");
    let expected = json!({
        "model": "small", "system": "Read it.", "messages": [{"role": "user", "content": FACTS}], "max_tokens": 8192,
        "output_config": {"format": {"type": "json_schema", "schema": schema()}},
    });
    assert_eq!(request.json(), expected);
}

#[test]
fn anthropic_is_sent_sampling_only_under_the_version_that_has_it() {
    let request = request("anthropic", "", sampling());
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    assert!(request.body.ends_with(r#""temperature":0.2,"top_p":1,"max_tokens":64}"#), "{}", request.body);
}

#[test]
fn openai_is_sent_a_strict_response_format() {
    let request = request("openai", "/v1", sampling());
    assert_eq!(request.line, "POST /v1/chat/completions HTTP/1.1");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    let expected = json!({
        "model": "small", "messages": messages(), "temperature": 0.2, "top_p": 1, "max_completion_tokens": 64,
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema()}},
    });
    assert_eq!(request.json(), expected);
}

#[test]
fn azure_is_sent_its_own_header_and_an_encoded_deployment() {
    let request =
        request("azure_openai", "/", json!({"name": "a/b?c", "api_version": "2024-10-21&x", "max_tokens": 9}));
    let path = "/openai/deployments/a%2Fb%3Fc/chat/completions?api-version=2024-10-21%26x";
    assert_eq!(request.line, format!("POST {path} HTTP/1.1"));
    assert_eq!(request.headers["api-key"], KEY);
    assert!(!request.headers.contains_key("authorization"));
    assert_eq!(request.json()["max_completion_tokens"], 9);
}

#[test]
fn an_old_azure_version_is_sent_the_old_name_for_the_limit() {
    let request = request("azure_openai", "", json!({"api_version": "2024-08-01-preview", "max_tokens": 9}));
    assert_eq!(request.json()["max_tokens"], 9);
}

#[test]
fn ollama_is_sent_a_format_and_told_not_to_stream_or_cut() {
    let request = request("ollama", "", sampling());
    assert_eq!(request.line, "POST /api/chat HTTP/1.1");
    let expected = json!({
        "model": "small", "messages": messages(), "stream": false, "truncate": false, "shift": false,
        "format": schema(),
        "options": {"temperature": 0.2, "top_p": 1, "num_predict": 64},
    });
    assert_eq!(request.json(), expected);
}

#[test]
fn a_server_that_only_makes_a_grammar_is_sent_every_description_in_the_prompt() {
    let schema = json!({
        "type": "object", "required": ["fault"],
        "properties": {"fault": {"$ref": "#/$defs/Fault", "description": "The first that is named."}},
        "$defs": {"Fault": {"enum": ["late", "lost"], "description": "Late is by a day or more."}},
    });
    for provider in ["ollama", "openai"] {
        let mock = Mock::new([answer(provider, ANSWER)]);
        agent(provider, &mock).ask(FACTS, &schema.to_string()).unwrap();
        let system = mock.only_request().json()["messages"][0]["content"].to_string();
        assert!(system.contains("The first that is named. Late is by a day or more."), "{system}");
    }
    assert_eq!(request("azure_openai", "", json!({})).json()["messages"][0]["content"], "Read it.");
}

#[test]
fn an_endpoint_may_hold_any_part_of_the_route() {
    let deployment = "/openai/deployments/d/chat/completions?api-version=2025-01-01";
    for (provider, typed, sent) in [
        ("anthropic", "/v1/", "/v1/messages"),
        ("anthropic", "/gateway/v1/messages", "/gateway/v1/messages"),
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/api/v3/?team=a", "/api/v3/chat/completions?team=a"),
        ("openai", "/v1/chat/completions", "/v1/chat/completions"),
        ("azure_openai", "", "/openai/v1/chat/completions"),
        ("azure_openai", "/openai/v1/", "/openai/v1/chat/completions"),
        ("azure_openai", deployment, deployment),
        ("ollama", "/api", "/api/chat"),
        ("ollama", "/v1", "/api/chat"),
    ] {
        assert_eq!(request(provider, typed, json!({})).line, format!("POST {sent} HTTP/1.1"));
    }
}

#[test]
fn a_sparse_compatible_server_is_understood() {
    let parts = json!([{"type": "thinking", "text": "Hm."}, {"type": "text", "text": ANSWER}]);
    let reply = ask("openai", Response::ok(json!({"choices": [{"message": {"content": parts}}]}))).unwrap();
    assert_eq!((&*reply.text, &*reply.model), (ANSWER, "openai/small"));
}

#[test]
fn the_digest_is_of_the_canonical_prompt_whatever_the_provider() {
    let prompt = r#"{"facts":{"a":4.5,"b":"é"},"instructions":"Read it.","schema":{"items":{},"type":"array"}}"#;
    for provider in PROVIDERS {
        let agent = agent(provider, &Mock::new([answer(provider, "[]")]));
        let reply = agent.ask(r#"{"a": 4.50, "b": "\u00e9"}"#, r#"{"type": "array", "items": {}}"#).unwrap();
        assert_eq!(reply.prompt_sha256, spine_core::digest::sha256(prompt));
    }
}

#[test]
fn a_response_format_and_an_instructions_file_are_what_is_sent() {
    let mock = Mock::new([answer("ollama", "true")]);
    for format in ["flag.json", "{type: boolean}"] {
        let yaml = format!(
            "name: reader\ninstructions: {{file: task.md}}\nresponse_format: {format}\n\
             model: {{provider: Ollama, name: small, endpoint: '{}'}}",
            mock.url
        );
        let task = "\u{FEFF}Read\r\n${AS_TYPED}";
        let folder = folder(&[("a.yaml", &yaml), ("task.md", task), ("flag.json", r#"{"type": "boolean"}"#)]);
        Agent::load(folder.path().join("a.yaml")).unwrap().ask(FACTS, SCHEMA).unwrap();
        let body = mock.requests().pop().unwrap().json();
        assert_eq!(body["format"], json!({"type": "boolean"}));
        assert!(body["messages"][0]["content"].as_str().unwrap().starts_with("Read\n${AS_TYPED}\n\n"), "{body}");
    }
}

#[test]
fn one_agent_can_be_asked_from_many_threads() {
    let mock = Mock::new([answer("openai", ANSWER)]);
    let agent = agent("openai", &mock);
    std::thread::scope(|scope| {
        for clone in std::iter::repeat_n(agent.clone(), 4) {
            scope.spawn(move || clone.ask(FACTS, SCHEMA).unwrap());
            scope.spawn(|| agent.ask(FACTS, SCHEMA).unwrap());
        }
    });
    assert_eq!(mock.requests().len(), 8);
}
