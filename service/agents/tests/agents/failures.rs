//! Servers that refuse, fail, stall or never stop.

use std::time::Duration;

use serde_json::json;
use spine_agents::ErrorKind::{Unreachable, Unusable};

use crate::mock::{Mock, Response};
use crate::support::*;

const SHORT: Duration = Duration::from_millis(500);

fn busy(status: u16) -> Response {
    Response::status(status, json!({"error": {"message": "Slow down."}}))
}

#[test]
fn a_refusal_is_unusable() {
    let mut anthropic = stopped("anthropic", "", "refusal");
    anthropic["stop_details"] = json!({"type": "refusal", "explanation": "Not this."});
    assert_fails(ask("anthropic", Response::ok(anthropic)), Unusable, "refused to answer: Not this.");

    let openai = json!({"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "Not this."}}]});
    assert_fails(ask("openai", Response::ok(openai)), Unusable, "refused to answer: Not this.");

    let filtered = stopped("azure_openai", ANSWER, "content_filter");
    assert_fails(ask("azure_openai", Response::ok(filtered)), Unusable, "a content filter stopped it");

    let prompt_filtered = json!({"error": {"code": "content_filter", "message": "Filtered."}});
    assert_fails(ask("azure_openai", Response::status(400, prompt_filtered)), Unusable, "refused to answer: Filtered.");
}

#[test]
fn a_truncated_answer_is_unusable_even_if_it_parses() {
    for (provider, reason) in [
        ("anthropic", "max_tokens"),
        ("anthropic", "model_context_window_exceeded"),
        ("openai", "length"),
        ("azure_openai", "length"),
        ("ollama", "length"),
    ] {
        let response = Response::ok(stopped(provider, ANSWER, reason));
        assert_fails(ask(provider, response), Unusable, &format!("truncated ({reason})"));
    }
}

#[test]
fn a_model_that_does_something_other_than_answer_is_unusable() {
    for (provider, reason) in [("anthropic", "schema_enforcement_failed"), ("openai", "tool_calls")] {
        let response = Response::ok(stopped(provider, ANSWER, reason));
        assert_fails(ask(provider, response), Unusable, &format!("did not finish ({reason})"));
    }
}

#[test]
fn an_empty_answer_is_unusable_and_a_foreign_reply_is_no_answer() {
    for provider in PROVIDERS {
        assert_fails(ask(provider, answer(provider, " \n")), Unusable, "the answer is empty");
        assert_fails(ask(provider, Response::ok("")), Unreachable, "the reply is empty");
        assert_fails(ask(provider, Response::ok("<html>Sign in")), Unreachable, "gives: <html>Sign in");
        assert_fails(ask(provider, Response::ok("{}")), Unreachable, "not in the form");
    }
}

#[test]
fn an_oversized_or_endless_reply_is_cut_off_and_not_asked_for_again() {
    for provider in PROVIDERS {
        assert_fails(ask(provider, answer(provider, &"9".repeat(4 << 20))), Unusable, "larger than 4 MiB");
    }
    let flood = Mock::new([Response::Endless { burst: " ".repeat(1 << 16), pause: Duration::ZERO }]);
    assert_fails(agent("openai", &flood).ask(FACTS, SCHEMA), Unusable, "larger than 4 MiB");
    let drip = Mock::new([Response::Endless { burst: "9".to_owned(), pause: Duration::from_millis(20) }]);
    assert_fails(agent("openai", &drip).with_timeout(SHORT).ask(FACTS, SCHEMA), Unusable, "had not ended after 500ms");
    assert_eq!((flood.requests().len(), drip.requests().len()), (1, 1));
}

#[test]
fn passing_faults_are_retried_with_the_same_request() {
    for provider in PROVIDERS {
        let mut script = [429, 500, 529, 408].map(|status| busy(status).header("retry-after", "0")).to_vec();
        script.push(answer(provider, ANSWER));
        let mock = Mock::new(script);
        assert_eq!(agent(provider, &mock).with_attempts(5).ask(FACTS, SCHEMA).unwrap().text, ANSWER);
        let requests = mock.requests();
        assert_eq!((requests.len(), &requests[0].body), (5, &requests[4].body));
    }
}

#[test]
fn retry_after_is_waited_for_in_each_form() {
    let in_three_seconds = jiff::Timestamp::now() + Duration::from_secs(3);
    let date = jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&in_three_seconds).unwrap();
    for (name, value) in [("retry-after", &*date), ("retry-after", "1"), ("retry-after-ms", "1000")] {
        let mock = Mock::new([busy(429).header(name, value), answer("openai", ANSWER)]);
        agent("openai", &mock).ask(FACTS, SCHEMA).unwrap();
        let requests = mock.requests();
        assert!(requests[1].at - requests[0].at >= Duration::from_secs(1), "{name}: {value}");
    }
}

#[test]
fn a_long_retry_after_is_not_waited_for() {
    for wait in ["3600", "1e400", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let mock = Mock::new([busy(429).header("retry-after", wait)]);
        assert_fails(agent("openai", &mock).ask(FACTS, SCHEMA), Unreachable, "which is too long");
        mock.only_request();
    }
}

#[test]
fn attempts_are_bounded() {
    let mock = Mock::new([busy(503).header("retry-after", "-1"), busy(503).header("retry-after", "NaN")]);
    let words = "answered 503 Service Unavailable: Slow down. (after 3 attempts)";
    assert_fails(agent("anthropic", &mock).ask(FACTS, SCHEMA), Unreachable, words);
    assert_eq!(mock.requests().len(), 3);

    let mock = Mock::new([busy(503).header("retry-after", "0")]);
    let eager = agent("anthropic", &mock).with_attempts(u32::MAX).with_timeout(Duration::MAX);
    assert_fails(eager.ask(FACTS, SCHEMA), Unreachable, "(after 10 attempts)");
}

#[test]
fn lasting_faults_are_not_retried() {
    for (response, words) in [
        (busy(400), "400 Bad Request: Slow down."),
        (busy(401), "401 Unauthorized"),
        (busy(500).header("x-should-retry", "false"), "500 Internal Server Error"),
        (Response::status(404, json!({"error": "model 'small' not found"})), "404 Not Found: model 'small' not found"),
        (Response::status(429, json!({"error": {"code": "insufficient_quota", "message": "Pay."}})), "Pay."),
        (Response::ok(json!({"error": {"code": 402, "message": "Pay."}})), "reported an error: Pay."),
    ] {
        let mock = Mock::new([response]);
        assert_fails(agent("openai", &mock).ask(FACTS, SCHEMA), Unreachable, words);
        mock.only_request();
    }
}

#[test]
fn silence_times_out() {
    let mock = Mock::new([Response::Silence]);
    let result = agent("ollama", &mock).with_timeout(SHORT).with_attempts(2).ask(FACTS, SCHEMA);
    assert_fails(result, Unreachable, "gave no answer within 500ms (after 2 attempts)");
}

#[test]
fn a_broken_connection_is_unreachable_and_retried() {
    assert_fails(ask("openai", Response::Broken), Unreachable, "cannot reach http://127.0.0.1:");
    let mock = Mock::new([Response::Broken, answer("openai", ANSWER)]);
    assert_eq!(agent("openai", &mock).ask(FACTS, SCHEMA).unwrap().text, ANSWER);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::new([answer("anthropic", ANSWER)]);
    for status in [301, 302, 307, 308] {
        let redirect = Response::status(status, "").header("location", &elsewhere.url);
        assert_fails(ask("anthropic", redirect), Unreachable, "redirects are not followed");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn server_text_is_clipped_and_printable() {
    let noise = format!("\u{1b}[2J\u{202E}one\ntwo{}", "é".repeat(10_000));
    let error = assert_fails(ask("openai", Response::status(502, noise)), Unreachable, r"\u{1b}[2J\u{202e}one\ntwo");
    assert!(error.to_string().chars().count() < 450);
}
