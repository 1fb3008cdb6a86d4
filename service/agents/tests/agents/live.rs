//! A real model behind an OpenAI-compatible server, or Ollama. `docs/agents.md` says how to run this.

use serde_json::{Value, json};
use spine_agents::{Agent, ErrorKind};

use crate::support::*;

const COMPLAINT: &str = r#"{"complaint":{"text":"My teapot arrived in three pieces. I paid 24.50 on 2026-03-02."}}"#;

/// As Pydantic writes one: a reference, bounds, a format, patterns and a nullable optional.
const READING: &str = r##"{
    "$defs": {"Fault": {"enum": ["damaged", "late", "wrong_item"], "title": "Fault", "type": "string"}},
    "type": "object",
    "properties": {
        "fault": {"$ref": "#/$defs/Fault", "description": "What went wrong."},
        "pieces": {"type": "integer", "minimum": 1, "maximum": 9},
        "paid_on": {"type": "string", "format": "date"},
        "code": {"type": "string", "pattern": "^[A-Z]{2}\\d{3}$"},
        "note": {"anyOf": [{"type": "string", "maxLength": 40}, {"type": "null"}], "default": null}
    },
    "required": ["fault", "pieces", "paid_on", "code"]
}"##;

fn reader(max_tokens: u32) -> Agent {
    let settings = json!({"api_key": null, "temperature": 0, "max_tokens": max_tokens});
    agent_with("openai", "${SPINE_LIVE_ENDPOINT}", settings)
}

#[test]
#[ignore = "needs a model server at SPINE_LIVE_ENDPOINT"]
fn live_answers_keep_to_the_schema_and_a_truncated_one_is_refused() {
    let reply = reader(200).ask(COMPLAINT, READING).unwrap();
    println!("{reply:#?}");
    let reading: Value = serde_json::from_str(&reply.text).unwrap();
    let text = |key: &str| reading[key].as_str().unwrap();
    assert!(["damaged", "late", "wrong_item"].contains(&text("fault")));
    assert!((1..=9).contains(&reading["pieces"].as_i64().unwrap()));
    text("paid_on").parse::<jiff::civil::Date>().unwrap();
    assert!(matches!(text("code").as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']));
    assert!(reading["note"].is_null() || text("note").chars().count() <= 40);

    // An optional property that is never null makes the schema guidance.
    let loose = r#"{"type": "object", "required": ["code"], "additionalProperties": false, "properties": {
        "code": {"type": "string", "pattern": "^\\d{3}$"}, "urgent": {"type": "boolean"}}}"#;
    let reading: Value = serde_json::from_str(&reader(50).ask(COMPLAINT, loose).unwrap().text).unwrap();
    reading["code"].as_str().unwrap().parse::<u16>().unwrap();

    let word = reader(50).ask(COMPLAINT, r#"{"enum": ["damaged", "late"]}"#).unwrap().text;
    assert!([r#""damaged""#, r#""late""#].contains(&&*word), "{word}");

    assert_fails(reader(3).ask(COMPLAINT, READING), ErrorKind::Unusable, "truncated (length)");
}

#[test]
#[ignore = "needs Ollama at SPINE_LIVE_OLLAMA, with a model named `small`"]
fn live_ollama_answers_and_refuses_a_prompt_that_does_not_fit() {
    let reader = |provider, settings| agent_with(provider, "${SPINE_LIVE_OLLAMA}", settings);
    let word = r#"{"enum": ["damaged", "late"], "description": "What went wrong."}"#;
    let long = json!({"letter": "It was late. ".repeat(100)}).to_string();

    let reply = reader("ollama", json!({"num_ctx": 1024, "seed": 1})).ask(&long, word).unwrap();
    assert!([r#""damaged""#, r#""late""#].contains(&reply.text.trim()), "{reply:?}");
    assert_fails(reader("ollama", json!({"num_ctx": 256})).ask(&long, word), ErrorKind::OverBudget, "raise `num_ctx`");
    assert_fails(reader("ollama", json!({"max_tokens": 1})).ask(COMPLAINT, word), ErrorKind::Unusable, "truncated");
    assert_fails(reader("openai", json!({})).ask(COMPLAINT, word), ErrorKind::Configuration, "`provider: ollama`");
}
