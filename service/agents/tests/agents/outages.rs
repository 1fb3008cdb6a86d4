//! A 200 that holds an outage, and an error status that holds none.

use std::time::Duration;

use serde_json::{Value, json};
use spine_agents::ErrorKind::{Configuration, OverBudget, Unreachable};

use crate::mock::{Mock, Response};
use crate::support::*;

#[track_caller]
fn assert_retried(provider: &str, body: &Value, words: &str) {
    assert_fails(ask(provider, Response::ok(body)), Unreachable, words);
    let mock = Mock::new([Response::ok(body), answer(provider, ANSWER)]);
    assert_eq!(agent(provider, &mock).ask(FACTS, SCHEMA).unwrap().text, ANSWER);
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn an_answer_that_the_server_broke_off_is_asked_for_again_even_if_it_parses() {
    for (provider, reason) in [
        ("openai", "error"),
        ("openai", "insufficient_system_resource"),
        ("openai", "abort"),
        ("azure_openai", "a_new_word"),
        ("anthropic", "overloaded"),
        ("ollama", "unload"),
    ] {
        assert_retried(
            provider,
            &stopped(provider, r#"{"total": 1}"#, reason),
            &format!("broke off the answer ({reason})"),
        );
    }
    assert_retried("ollama", &json!({"message": {"content": "{}"}, "done": false}), "(no reason given)");
    let excuse = json!({"choices": [{"finish_reason": "error", "message": {"refusal": "Upstream is down."}}]});
    assert_retried("openai", &excuse, "broke off the answer (error)");
}

#[test]
fn with_no_reason_an_answer_must_show_its_own_end() {
    for provider in PROVIDERS {
        for start in ["12", r#"{"total": 12"#, ""] {
            assert_fails(ask(provider, Response::ok(stopped(provider, start, ""))), Unreachable, "broke off");
        }
        assert_eq!(ask(provider, Response::ok(stopped(provider, ANSWER, ""))).unwrap().text, ANSWER);
    }
}

#[test]
fn an_error_in_the_body_is_retried() {
    let error = json!({"code": 502, "message": "Upstream died."});
    let mut in_choice = stopped("openai", r#"{"total": 1}"#, "stop");
    in_choice["choices"][0]["error"] = error.clone();
    for (provider, body) in [
        ("openai", in_choice),
        ("openai", json!({"error": error})),
        ("openai", json!({"object": "error", "message": "Upstream died."})),
        ("anthropic", json!({"type": "error", "error": {"type": "overloaded_error", "message": "Upstream died."}})),
        ("ollama", json!({"error": "Upstream died."})),
    ] {
        assert_retried(provider, &body, "Upstream died.");
    }
}

#[test]
fn blank_lines_until_the_time_is_up_are_no_answer() {
    let busy = Mock::new([Response::Endless { burst: "\n".to_owned(), pause: Duration::from_millis(20) }]);
    let agent = agent("openai", &busy).with_timeout(Duration::from_millis(500)).with_attempts(2);
    assert_fails(agent.ask(FACTS, SCHEMA), Unreachable, "gave no answer within 500ms (after 2 attempts)");
}

#[test]
fn a_prompt_that_does_not_fit_is_no_outage_and_is_not_sent_again() {
    let by_llama_cpp = "request (2622 tokens) exceeds the available context size (512 tokens)";
    for (provider, status, error, help) in [
        ("ollama", 400, json!("the input length exceeds the context length"), "raise `num_ctx`"),
        ("openai", 500, json!({"message": by_llama_cpp}), "use a larger model"),
        ("openai", 400, json!({"code": "context_length_exceeded", "message": "Too long."}), "send fewer facts"),
        ("openai", 200, json!({"message": "This model's maximum context length is 8 tokens"}), "does not fit"),
        ("anthropic", 400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"}), "9 tokens > 8"),
    ] {
        let mock = Mock::new([Response::status(status, json!({"error": error}))]);
        assert_fails(agent(provider, &mock).ask(FACTS, SCHEMA), OverBudget, help);
        mock.only_request();
    }
}

#[test]
fn an_ollama_that_is_free_to_cut_the_prompt_gives_no_answer() {
    // The mock counts 11 tokens in and 7 out.
    let mock = Mock::new([answer("ollama", ANSWER)]);
    let with_context = |tokens: u32| agent_with("ollama", &mock.url, json!({"num_ctx": tokens})).ask(FACTS, SCHEMA);
    assert_fails(with_context(11), OverBudget, "Ollama cut it to 11 tokens");
    assert_fails(with_context(16), OverBudget, "Ollama cut it to 16 tokens");
    assert_eq!(with_context(17).unwrap().text, ANSWER);

    let mut compatible = stopped("openai", ANSWER, "stop");
    compatible["system_fingerprint"] = json!("fp_ollama");
    assert_fails(ask("openai", Response::ok(compatible)), Configuration, "write `provider: ollama`");
}
