//! `schemas/table.schema.json` says what the loader does.

use std::path::Path;

use serde_json::{Value, json};
use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::table::{HitPolicy, keys};
use spine_project::Loader;

use crate::support;

fn schema() -> Value {
    serde_json::from_str(include_str!("../../schemas/table.schema.json")).unwrap()
}

pub fn as_json(file: &Path) -> Value {
    let document = Loader::default().document(file, None, &mut Diagnostics::default()).unwrap();
    serde_json::from_str(&document.to_json()).unwrap()
}

#[track_caller]
pub fn assert_describes(schema: &Value, pointer: &str, known: &[&str]) {
    let (map, mut known) = (schema.pointer(pointer).unwrap(), known.to_vec());
    let properties = map["properties"].as_object().unwrap();
    let mut described: Vec<&str> = properties.keys().map(String::as_str).collect();
    described.sort_unstable();
    known.sort_unstable();
    assert_eq!(described, known);
    assert_eq!(map["additionalProperties"], false, "{pointer}");
    assert!(properties.values().all(|key| key["description"].is_string()), "{pointer}");
}

#[test]
fn it_describes_exactly_the_keys_that_load() {
    let schema = schema();
    let maps = [
        ("", keys::TABLE),
        ("/$defs/step", keys::STEP),
        ("/properties/as_of", spine_core::library::keys::AS_OF),
        ("/$defs/input", keys::INPUT),
        ("/$defs/output", keys::OUTPUT),
        ("/$defs/rule", keys::RULE),
        ("/$defs/invariant", spine_core::invariant::keys::INVARIANT),
        ("/$defs/invariant/properties/monotonic", spine_core::invariant::keys::MONOTONIC),
        ("/properties/provenance", spine_core::provenance::KEYS),
    ];
    for (pointer, known) in maps {
        assert_describes(&schema, pointer, known);
    }
}

#[test]
fn it_offers_exactly_the_words_that_load() {
    let schema = schema();
    assert_eq!(schema["$defs"]["type"]["anyOf"][0]["enum"], json!(keys::TYPES));
    assert_eq!(schema["properties"]["hit_policy"]["anyOf"][0]["enum"], json!(HitPolicy::ALL.map(HitPolicy::name)));
    assert_eq!(schema["$defs"]["lint"]["enum"], json!(Code::LINTS.map(Code::name)));
}

#[test]
fn every_table_that_loads_is_valid() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    for table in ["tables", "tests/generated/fixtures"]
        .iter()
        .flat_map(|folder| support::files(&support::root().join(folder), ".dmn.yaml"))
    {
        let faults: Vec<String> = validator.iter_errors(&as_json(&table)).map(|fault| fault.to_string()).collect();
        assert!(faults.is_empty(), "{}: {faults:?}", table.display());
    }
}

#[test]
fn it_requires_what_the_loader_requires() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    let table = json!({
        "id": "t", "version": 1, "hit_policy": "First", "name": "T", "allow": "dead-rule", "default": {"b": 2},
        "inputs": [{"name": "a", "type": "Number", "expression": "x", "range": "> 0", "optional": false}],
        "outputs": [{"name": "b", "type": "number", "values": [1, 2]}],
        "rules": [{"when": {"a": 1}, "then": {"b": 1}, "annotation": "One"}],
    });
    assert!(validator.is_valid(&table));
    for pointer in ["", "/inputs/0", "/outputs/0", "/rules/0"] {
        for key in table.pointer(pointer).unwrap().as_object().unwrap().keys() {
            let mut without = table.clone();
            without.pointer_mut(pointer).unwrap().as_object_mut().unwrap().remove(key);
            let is_missed = support::compile_text(&without.to_string())
                .diagnostics
                .iter()
                .any(|found| found.code == Code::MissingKey);
            assert_eq!(!validator.is_valid(&without), is_missed, "{pointer}/{key}");
        }
    }
}
