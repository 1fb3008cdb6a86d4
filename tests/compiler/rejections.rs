//! Rejecting a value takes work, and gives an answer, in proportion to the value.

use serde_json::{Value, json};
use spine_core::error::Fault;
use spine_core::{json, read};

use crate::support;

fn faults(schema: &Value, value: &Value) -> Vec<Fault> {
    let file = support::schema(json::parse(&schema.to_string()).unwrap().root()).unwrap();
    let validated = read::from_bytes(value.to_string().as_bytes(), |json, faults| file.schema.validate(json, faults));
    validated.err().map_or_else(Vec::new, |error| error.faults().to_vec())
}

fn messages(schema: &Value, value: &Value) -> Vec<String> {
    faults(schema, value).iter().map(Fault::to_string).collect()
}

#[test]
fn nothing_more_is_asked_of_a_string_or_a_list_that_is_too_long() {
    let item = json!({"type": "string", "maxLength": 64, "pattern": "(?=.*[0-9])(?=.*[A-Z])"});
    let schema = json!({"type": "array", "maxItems": 10, "uniqueItems": true, "items": item});
    assert_eq!(messages(&schema, &json!(["a".repeat(60_000)])), ["/0: must have at most 64 characters, but has 60000"]);
    assert_eq!(messages(&schema, &json!(vec!["a"; 200])), ["must have at most 10 items, but has 200"]);
}

#[test]
fn look_arounds_give_an_answer_where_backtracking_would_not_end() {
    for (pattern, good, bad) in [
        ("(?=.*[0-9])(?=.*[A-Z])", "a".repeat(20_000) + "A1", "a".repeat(20_000)),
        ("^(?!-)([a-z0-9]+-?)*(?<!-)$", "a".repeat(300), "a".repeat(300) + "!"),
        (r"\bend\b", "ends ".repeat(4_000) + "end", "ends ".repeat(4_000)),
    ] {
        let schema = json!({"type": "string", "pattern": pattern});
        assert_eq!(messages(&schema, &json!(good)), [""; 0]);
        assert!(messages(&schema, &json!(bad))[0].contains("does not match the pattern"), "{pattern}");
    }
}

#[test]
fn all_the_strings_of_a_value_share_the_steps_and_no_branch_hides_their_end() {
    let costly = json!({"type": "string", "pattern": "(?=ba{0,2000})"});
    let strings = json!(vec!["a".repeat(2_000); 6]);
    let listed = faults(&json!({"type": "array", "items": costly}), &strings);
    assert!(listed[0].message.contains("does not match the pattern"), "{}", listed[0]);
    assert!(listed[5].message.contains("took too many steps"), "{}", listed[5]);

    let either = json!({"type": "array", "items": {"oneOf": [costly, {"type": "string"}]}});
    assert_eq!(messages(&either, &json!(["aa"])), [""; 0]);
    assert!(messages(&either, &strings)[0].contains("took too many steps"));
}

#[test]
fn a_long_key_is_clipped_in_each_pointer() {
    let schema = json!({"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}});
    let listed = faults(&schema, &json!({"k".repeat(100_000): vec![1; 150]}));
    assert_eq!(listed[99].pointer, format!("/{}.../99", "k".repeat(256)));
    assert_eq!(listed[100].message, "50 more faults are not listed");
}

#[test]
fn empty_objects_cannot_ask_for_room_without_end() {
    let properties: Value = (0..200).map(|number| (format!("p{number}"), json!({"type": "string"}))).collect();
    let schema = json!({"type": "array", "items": {"type": "object", "properties": properties}});
    assert_eq!(messages(&schema, &json!(vec![json!({}); 5_000])), [""; 0]);
    assert_eq!(
        messages(&schema, &json!(vec![json!({}); 5_001])),
        ["its objects leave out more than 1000000 properties: send fewer objects"]
    );
}

#[test]
fn an_absent_property_counts_for_all_that_its_default_holds() {
    let ticks: Value = (0..99).map(|number| (format!("p{number}"), json!({"default": false}))).collect();
    let form = json!({"type": "object", "properties": ticks, "default": {}});
    let text = json!({"type": "string", "default": "x".repeat(99 * 32)});
    let schema = json!({"type": "array", "items": {"type": "object", "properties": {"form": form, "text": text}}});
    assert_eq!(messages(&schema, &json!(vec![json!({}); 5_000])), [""; 0]);
    assert!(messages(&schema, &json!(vec![json!({}); 5_001]))[0].contains("leave out more than 1000000"));
}

#[test]
fn spaces_earn_a_pattern_no_steps_that_its_record_would_lack() {
    let schema = json!({"type": "array", "items": {"type": "string", "pattern": "(?!ba{0,2000})"}}).to_string();
    let file = support::schema(json::parse(&schema).unwrap().root()).unwrap();
    let padded = format!("[{}\"{}\"]", " ".repeat(1_000_000), "a".repeat(4_000));
    let error = read::from_bytes(padded.as_bytes(), |json, faults| file.schema.validate(json, faults)).unwrap_err();
    assert!(error.to_string().starts_with("/0: matching this string against its pattern took too many"), "{error}");
}
