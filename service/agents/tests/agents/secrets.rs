//! Keys stay out of replies, errors and `Debug`, whatever the server repeats.

use serde_json::json;
use spine_agents::ErrorKind::{Unreachable, Unusable};

use crate::mock::{Mock, Response};
use crate::support::*;

#[track_caller]
fn assert_hidden(shown: impl std::fmt::Debug) {
    let shown = format!("{shown:?}");
    assert!(!shown.contains("test-k") && !shown.contains("0123456789"), "{shown}");
}

#[test]
fn an_echoed_key_is_masked_in_every_spelling() {
    for provider in PROVIDERS {
        for body in [
            json!({"error": {"message": format!("Bad key: {KEY}.")}}).to_string(),
            format!(r#"{{"headers": "\u0074{}"}}"#, &KEY[1..]),
            format!("<p>{}</p>", KEY.replace('/', "\\/")),
            format!("key={}", KEY.replace('/', "%2F").replace('+', "%2B")),
            // Clipping first would leave the start of the key.
            format!("{}{KEY}", "x".repeat(290)),
        ] {
            assert_hidden(assert_fails(ask(provider, Response::status(401, &body)), Unreachable, "[redacted]"));
            assert_hidden(ask(provider, Response::ok(&body)).unwrap_err());
        }
        assert_hidden(assert_fails(
            ask(provider, Response::ok(stopped(provider, "1", KEY))),
            Unreachable,
            "[redacted]",
        ));
    }
}

#[test]
fn an_answer_that_repeats_the_key_is_discarded() {
    for text in [format!("It is {KEY}"), format!(r#"{{"note": "\u0074{}"}}"#, &KEY[1..])] {
        assert_hidden(assert_fails(ask("openai", answer("openai", &text)), Unusable, "repeats a key"));
    }
}

#[test]
fn the_reported_model_is_masked_and_printable() {
    let mut body = stopped("openai", ANSWER, "stop");
    body["model"] = json!(format!("\u{1b}{KEY}"));
    assert_eq!(ask("openai", Response::ok(body)).unwrap().model, r"openai/\u{1b}[redacted]");
}

#[test]
fn a_placeholder_key_does_not_spoil_an_honest_answer() {
    let mock = Mock::new([answer("openai", r#"{"fault": "none"}"#), Response::status(401, "none is nonetheless bad")]);
    let agent = agent_with("openai", &mock.url, json!({"api_key": "none"}));
    agent.ask(FACTS, SCHEMA).unwrap();
    assert_fails(agent.ask(FACTS, SCHEMA), Unreachable, "[redacted] is nonetheless bad");
}

#[test]
fn credentials_in_a_url_become_a_header_and_are_masked() {
    with_variables(&[("PASS", "open%40sesame"), ("SIGNED", "0123456789")], || {
        let basic = "Basic YWxpOm9wZW5Ac2VzYW1l";
        let mock = Mock::new([Response::status(403, format!("{basic}, open@sesame, open%40sesame, s=0123456789"))]);
        let endpoint = mock.url.replace("://", "://ali:${PASS}@") + "/v1?s=${SIGNED}";
        let error = agent_with("openai", &endpoint, json!({"api_key": null})).ask(FACTS, SCHEMA).unwrap_err();
        let said = "Basic [redacted], [redacted], [redacted], s=[redacted]";
        assert_eq!(error.to_string(), format!("agent `reader`: {} answered 403 Forbidden: {said}", mock.url));
        assert_eq!(mock.only_request().headers["authorization"], basic);
    });
}

#[test]
fn each_variable_in_a_key_is_a_secret_of_its_own() {
    with_variables(&[("PART", "0123456789")], || {
        let mock = Mock::new([Response::status(401, "no such id 0123456789")]);
        let result = agent_with("openai", &mock.url, json!({"api_key": "team:${PART}"})).ask(FACTS, SCHEMA);
        assert_fails(result, Unreachable, "no such id [redacted]");
    });
}

#[test]
fn debug_shows_no_settings() {
    assert_hidden(agent_with("openai", "http://a:0123456789@127.0.0.1", json!({})));
}
