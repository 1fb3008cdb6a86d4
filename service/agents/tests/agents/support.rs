//! Agents, replies and assertions that the tests share.

use std::fmt::Debug;
use std::process::Command;

use serde_json::{Value, json};
use spine_agents::{Agent, AgentError, ErrorKind, Reply};
use tempfile::TempDir;

use crate::mock::{Mock, Response};

pub const PROVIDERS: [&str; 4] = ["anthropic", "openai", "azure_openai", "ollama"];
pub const KEY: &str = "test-key/0123456789+abcdef";
pub const FACTS: &str = r#"{"order":{"note":"a \"café\" ${HOME}","total":0.10000000000000000000000001}}"#;
pub const SCHEMA: &str =
    r#"{"type":"object","properties":{"total":{"type":"number"}},"required":["total"],"additionalProperties":false}"#;
pub const ANSWER: &str = r#"{"total": 1234567890.123456789012345670}"#;

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

pub fn load(yaml: &str) -> Agent {
    Agent::load(folder(&[("agent.yaml", yaml)]).path().join("agent.yaml")).unwrap()
}

/// An agent with these settings over the usual ones. A null removes one.
pub fn agent_with(provider: &str, endpoint: &str, settings: Value) -> Agent {
    let mut model = json!({"provider": provider, "name": "small", "endpoint": endpoint, "api_key": KEY});
    model.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    load(&json!({"name": "reader", "instructions": {"inline": "Read it."}, "model": model}).to_string())
}

pub fn agent(provider: &str, mock: &Mock) -> Agent {
    agent_with(provider, &mock.url, json!({}))
}

pub fn ask(provider: &str, response: Response) -> Result<Reply, AgentError> {
    agent(provider, &Mock::new([response])).with_attempts(1).ask(FACTS, SCHEMA)
}

/// A provider's response body, with the reason for stopping in its own words.
pub fn stopped(provider: &str, text: &str, reason: &str) -> Value {
    match provider {
        "anthropic" => json!({
            "id": "id-1", "type": "message", "role": "assistant", "model": "small-0806", "stop_reason": reason,
            "content": [{"type": "thinking", "thinking": "Hm.", "signature": "x"}, {"type": "text", "text": text}],
            "usage": {"input_tokens": 5, "cache_read_input_tokens": 6, "output_tokens": 7},
        }),
        "ollama" => json!({
            "model": "small-0806", "message": {"role": "assistant", "content": text, "thinking": "Hm."},
            "done": true, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 7,
        }),
        _ => json!({
            "id": "id-1", "object": "chat.completion", "model": "small-0806",
            "choices": [{"finish_reason": reason, "message": {"role": "assistant", "content": text, "refusal": null}}],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7},
        }),
    }
}

pub fn answer(provider: &str, text: &str) -> Response {
    Response::ok(stopped(provider, text, if provider == "anthropic" { "end_turn" } else { "stop" }))
}

#[track_caller]
pub fn assert_fails(result: Result<impl Debug, AgentError>, kind: ErrorKind, words: &str) -> AgentError {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().starts_with("agent `reader`: "), "{error}");
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
    error
}

/// Set in the process that `with_variables` starts.
pub const CHILD: &str = "SPINE_TEST_CHILD";

/// Runs the calling test again in a process with only these variables, since threads share an environment.
pub fn with_variables(variables: &[(&str, &str)], test: impl FnOnce()) {
    if std::env::var_os(CHILD).is_some() {
        return test();
    }
    let inherited = ["PATH", "SYSTEMROOT", "TMPDIR", "TEMP"].map(|name| Some((name, std::env::var_os(name)?)));
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .envs(inherited.into_iter().flatten())
        .envs(variables.iter().copied().chain([(CHILD, "1")]))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}
