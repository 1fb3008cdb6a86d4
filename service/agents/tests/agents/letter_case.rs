//! Anthropic's answers get the letter case of their enums back.

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::support::*;

/// What becomes of `value` as the one property of an answer.
fn heard(provider: &str, property: &Value, value: &str) -> String {
    let schema = json!({
        "type": "object", "properties": {"a": property}, "required": ["a"],
        "$defs": {
            "Risk": {"enum": ["low", "Very high", "élevé"]},
            "Tree": {"type": "object", "properties": {
                "risk": {"$ref": "#/$defs/Risk"},
                "under": {"type": "array", "items": {"$ref": "#/$defs/Tree"}},
            }},
            "Loop": {"anyOf": [{"$ref": "#/$defs/Loop"}, {"$ref": "#/$defs/Loop"}]},
        },
    });
    let mock = Mock::new([answer(provider, &format!(r#"{{"a":{value}}}"#))]);
    let text = agent(provider, &mock).ask(FACTS, &schema.to_string()).unwrap().text;
    text[r#"{"a":"#.len()..text.len() - 1].to_owned()
}

fn risk() -> Value {
    json!({"$ref": "#/$defs/Risk"})
}

fn tagged(tag: &str, size: &str) -> Value {
    json!({"type": "object", "properties": {"kind": {"const": tag}, "size": {"enum": [size]}}})
}

#[test]
fn the_one_value_that_fits_is_restored_at_any_depth_and_nothing_else_changes() {
    for (property, said, meant) in [
        (risk(), r#""Very High""#, r#""Very high""#),
        (risk(), r#""\u00c9LEVÉ""#, r#""élevé""#),
        (json!({"anyOf": [{"type": "null"}, {"allOf": [risk()]}]}), r#""LOW""#, r#""low""#),
        (json!({"type": "object", "additionalProperties": risk()}), r#"{"Low": "Low"}"#, r#"{"Low": "low"}"#),
        (
            json!({"oneOf": [tagged("cat", "big"), tagged("dog", "BIG")]}),
            r#"{"size":"Big","kind":"Dog"}"#,
            r#"{"size":"BIG","kind":"dog"}"#,
        ),
        (
            json!({"$ref": "#/$defs/Tree"}),
            r#"{ "n": 1.100000000000000000000000000000010E2, "note": "Low \u00e9", "under": [{"risk" : "Low"} ]}"#,
            r#"{ "n": 1.100000000000000000000000000000010E2, "note": "Low \u00e9", "under": [{"risk" : "low"} ]}"#,
        ),
    ] {
        assert_eq!(heard("anthropic", &property, said), meant);
    }
}

#[test]
fn a_value_that_is_right_unknown_or_in_doubt_is_left_for_the_gate() {
    for (property, said) in [
        (risk(), r#""Low ""#),
        (risk(), r#""very_high""#),
        (json!({"enum": ["us", "US"]}), r#""US""#),
        (json!({"enum": ["us", "US"]}), r#""Us""#),
        (json!({"anyOf": [{"const": "us"}, {"const": "US"}]}), r#""Us""#),
        (json!({"anyOf": [risk(), {"type": "string"}]}), r#""Low""#),
        (json!({"$ref": "#/$defs/Loop"}), r#""Low""#),
    ] {
        assert_eq!(heard("anthropic", &property, said), said);
    }
}

#[test]
fn an_answer_that_was_wrapped_is_restored_too() {
    let mock = Mock::new([answer("anthropic", r#"{"answer": "Late"}"#)]);
    assert_eq!(agent("anthropic", &mock).ask(FACTS, r#"{"enum": ["late"]}"#).unwrap().text, r#""late""#);
}

#[test]
fn other_providers_are_not_corrected() {
    for provider in ["openai", "azure_openai", "ollama"] {
        assert_eq!(heard(provider, &risk(), r#""Low""#), r#""Low""#);
    }
}
