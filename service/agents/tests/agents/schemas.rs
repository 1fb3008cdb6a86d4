//! The schema that each provider is sent in place of the gate's.

use serde_json::{Value, json};

use crate::mock::{Mock, Request};
use crate::support::*;

fn request(provider: &str, schema: &str) -> Request {
    let mock = Mock::new([answer(provider, ANSWER)]);
    agent(provider, &mock).ask(FACTS, schema).unwrap();
    mock.only_request()
}

/// The schema, and whether decoding is constrained by it.
fn sent(provider: &str, schema: &Value) -> (Value, bool) {
    let body = request(provider, &schema.to_string()).json();
    let (format, system) = (&body["response_format"]["json_schema"], body["system"].as_str());
    match (provider, body.get("output_config")) {
        ("ollama", _) => (body["format"].clone(), true),
        ("anthropic", Some(config)) => (config["format"]["schema"].clone(), true),
        ("anthropic", None) => (serde_json::from_str(system.unwrap().lines().last().unwrap()).unwrap(), false),
        _ => (format["schema"].clone(), format["strict"].as_bool().unwrap()),
    }
}

fn closed(name: &str, property: Value) -> Value {
    json!({"type": "object", "properties": {name: property}, "required": [name], "additionalProperties": false})
}

#[track_caller]
fn assert_property(provider: &str, written: Value, expected: Value) {
    let open = json!({"type": "object", "properties": {"a": written}, "required": ["a"], "title": "T", "x-note": 1});
    assert_eq!(sent(provider, &open), (closed("a", expected), true));
}

#[test]
fn a_refused_bound_is_put_into_words() {
    let bounded = json!({"type": "integer", "description": "Days.", "maximum": 9, "minimum": 1});
    for provider in ["anthropic", "azure_openai"] {
        let in_words = json!({"type": "integer", "description": "Days. (maximum: 9) (minimum: 1)"});
        assert_property(provider, bounded.clone(), in_words);
    }
    for provider in ["openai", "ollama"] {
        assert_property(provider, bounded.clone(), bounded.clone());
        let digits = |pattern| json!({"type": "string", "pattern": pattern});
        assert_property(provider, digits(r"^\d+$"), digits("^[0-9]+$"));
        assert_property(
            provider,
            json!({"type": "array", "uniqueItems": true, "items": {"type": "string", "format": "uri", "pattern": "a"}}),
            json!({
                "type": "array", "description": "(uniqueItems: true)",
                "items": {"type": "string", "description": r#"(format: "uri") (pattern: "a")"#},
            }),
        );
    }
}

#[test]
fn digits_and_the_order_of_properties_are_kept() {
    let properties = r#"{"why":{"type":"string"},"sum":{"type":"number","maximum":0.1234567890123456789012345}}"#;
    let schema = format!(r#"{{"type":"object","properties":{properties},"required":["why","sum"]}}"#);
    assert!(request("openai", &schema).body.contains(properties));
}

#[test]
fn references_are_inlined_with_the_keywords_beside_them() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$ref": "#/$defs/Root",
        "$defs": {
            "Root": closed("a", json!({"allOf": [{"$ref": "#/$defs/a~1b%20c"}], "description": "Near."})),
            "a/b c": {"enum": ["x", "y"], "description": "Far."},
        },
    });
    let expected = closed("a", json!({"type": "string", "enum": ["x", "y"], "description": "Near. Far."}));
    assert_eq!(sent("openai", &schema), (expected, true));
}

#[test]
fn a_tagged_union_becomes_an_any_of_with_nothing_beside_it() {
    let branch = |tag| json!({"properties": {"kind": {"type": "string", "const": tag}}, "required": ["kind"]});
    let union =
        json!({"type": "object", "oneOf": [branch("x"), branch("y")], "discriminator": {"propertyName": "kind"}});
    let branches = ["x", "y"].map(|tag| closed("kind", json!({"enum": [tag]})));
    assert_property("anthropic", union, json!({"anyOf": branches}));
}

#[test]
fn an_optional_property_is_demanded_only_if_null_would_pass_the_gate() {
    let optional = |property| json!({"type": "object", "properties": {"a": property}, "additionalProperties": false});
    let nullable = json!({"anyOf": [{"type": "string"}, {"type": "null"}]});
    for provider in ["openai", "azure_openai"] {
        assert_eq!(sent(provider, &optional(nullable.clone())), (closed("a", nullable.clone()), true));
        for never_null in [json!({"type": "string"}), json!({"type": ["string", "null"], "enum": ["x"]})] {
            assert_eq!(sent(provider, &optional(never_null.clone())), (optional(never_null), false));
        }
    }
    let (schema, is_strict) = sent("anthropic", &optional(json!({"type": "string"})));
    assert_eq!((&schema["required"], is_strict), (&json!([]), true));
}

#[test]
fn what_a_dialect_cannot_say_is_sent_unchanged_as_guidance() {
    for property in [
        json!({"type": "object", "additionalProperties": {"type": "number"}}),
        json!({"type": "object"}),
        json!({"type": "object", "properties": {"b": {"type": "null"}}, "required": ["b", "c"]}),
        json!({}),
        json!({"enum": [[1], [2]]}),
        json!({"type": "string", "not": {"const": ""}}),
        json!({"type": "array", "items": {"$ref": "#"}}),
        json!({"$ref": "#/properties/a"}),
    ] {
        let schema = closed("a", property);
        for provider in PROVIDERS {
            assert_eq!(sent(provider, &schema), (schema.clone(), provider == "ollama"), "{provider}");
        }
    }
}

#[test]
fn guidance_holds_nothing_that_breaks_a_grammar() {
    let optional = |keywords| json!({"type": "object", "properties": {"pattern": keywords}});
    let written = json!({"pattern": r"^\d$", "maxLength": 5000, "default": {"pattern": "."}});
    let expected = json!({"pattern": "^[0-9]$", "x-maxLength": 5000, "default": {"pattern": "."}});
    assert_eq!(sent("openai", &optional(written)), (optional(expected), false));
}

#[test]
fn a_schema_past_a_providers_limits_is_guidance_too() {
    let optionals = |count| {
        let properties: Value = (0..count).map(|at| (format!("p{at}"), json!({"type": "string"}))).collect();
        json!({"type": "object", "properties": properties})
    };
    assert!(sent("anthropic", &optionals(24)).1 && !sent("anthropic", &optionals(25)).1);
    let nested = |levels| (0..levels).fold(json!({"type": "string"}), |inner, _| closed("a", inner));
    assert!(sent("azure_openai", &nested(5)).1 && !sent("azure_openai", &nested(6)).1);
    assert!(sent("openai", &nested(10)).1 && !sent("openai", &nested(11)).1);
}

#[test]
fn a_root_that_is_no_object_is_wrapped_and_unwrapped() {
    let list = json!({"type": "array", "items": {"type": "number"}});
    for provider in ["anthropic", "openai", "azure_openai"] {
        assert_eq!(sent(provider, &list), (closed("answer", list.clone()), true));
        let mock = Mock::new([answer(provider, r#"{"answer": [0.10, 1e3]}"#)]);
        assert_eq!(agent(provider, &mock).ask(FACTS, &list.to_string()).unwrap().text, "[0.10, 1e3]");
    }
    assert_eq!(sent("ollama", &list).0, list);
    assert_eq!(ask("openai", answer("openai", r#"{"answer": 1}"#)).unwrap().text, r#"{"answer": 1}"#);

    let maps = |pointer| json!({"type": "array", "items": {"$ref": pointer}, "$defs": {"m": {"type": "object"}}});
    assert_eq!(sent("openai", &maps("#/$defs/m")), (closed("answer", maps("#/properties/answer/$defs/m")), false));
}
