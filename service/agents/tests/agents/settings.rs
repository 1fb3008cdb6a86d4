//! Every setting that a file may hold reaches its provider.

use serde_json::{Value, json};
use spine_agents::ErrorKind::Configuration;

use crate::mock::{Mock, Request};
use crate::support::*;

fn request(provider: &str, settings: &Value) -> Request {
    let mock = Mock::new([answer(provider, ANSWER)]);
    agent_with(provider, &mock.url, settings.clone()).ask(FACTS, SCHEMA).unwrap();
    mock.only_request()
}

#[test]
fn ollama_is_sent_options_and_whether_to_think() {
    let options = json!({
        "num_ctx": 32768, "seed": 7, "top_k": 5, "min_p": 0.1,
        "repeat_penalty": 1.1, "frequency_penalty": -1, "presence_penalty": 0.5,
    });
    for think in [json!(false), json!("high")] {
        let mut settings = options.clone();
        settings["think"] = think.clone();
        let body = request("ollama", &settings).json();
        assert_eq!((&body["options"], &body["think"]), (&options, &think));
    }
}

#[test]
fn openai_is_sent_each_under_its_own_name() {
    let settings = json!({
        "seed": 7, "top_k": 5, "min_p": 0.1, "frequency_penalty": -1, "presence_penalty": 0.5,
        "reasoning_effort": "low",
    });
    let body = request("openai", &settings).json();
    for (key, value) in settings.as_object().unwrap() {
        assert_eq!(&body[key], value);
    }
}

#[test]
fn anthropic_is_sent_its_effort_beside_the_format() {
    let request = request("anthropic", &json!({"reasoning_effort": "low", "top_k": 5}));
    let body = request.json();
    assert_eq!(body["output_config"]["effort"], "low");
    assert_eq!(body["output_config"]["format"]["type"], "json_schema");
    assert_eq!((&body["top_k"], body.get("reasoning_effort")), (&json!(5), None));
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
}

#[test]
fn a_provider_that_comes_from_a_variable_refuses_at_the_call() {
    with_variables(&[("P", "anthropic")], || {
        let agent = agent_with("${P}", "http://127.0.0.1:9", json!({"seed": 7}));
        assert_fails(agent.ready(), Configuration, "`anthropic` does not take `seed`");
    });
}
