//! The editors' schemas for workflows, libraries and tests say what the loaders do.

use std::path::PathBuf;

use serde_json::{Value, json};
use spine_core::diagnostic::Diagnostics;
use spine_core::policy::keys;
use spine_core::{library, provenance, test_keys};
use spine_project::Loader;

use crate::editor_schema::{as_json, assert_describes};
use crate::support;

fn schema(kind: &str) -> Value {
    as_json(&support::root().join(format!("schemas/{kind}.schema.json")))
}

fn in_sample(file: &str) -> PathBuf {
    support::root().join("sample/loan-hardship").join(file)
}

/// A file of the sample with one key set, or removed if the value is null.
fn edited(file: &str, pointer: &str, value: &Value) -> Value {
    let (mut document, (parent, key)) = (as_json(&in_sample(file)), pointer.rsplit_once('/').unwrap());
    let map = document.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    _ = if value.is_null() { map.remove(key) } else { map.insert(key.to_owned(), value.clone()) };
    document
}

#[test]
fn they_describe_exactly_the_keys_that_load() {
    let (workflow, test) = (schema("workflow"), schema("test"));
    assert_describes(&workflow, "", keys::WORKFLOW);
    assert_describes(&workflow, "/$defs/edge_node", keys::EDGE_NODE);
    assert_describes(&workflow, "/$defs/edge_node/properties/edge", keys::EDGE);
    assert_describes(&workflow, "/$defs/work_unit", keys::WORK_UNIT);
    assert_describes(&workflow, "/$defs/table_node", keys::TABLE_NODE);
    assert_describes(&workflow, "/properties/lifecycle", spine_core::policy::lifecycle::KEYS);
    assert_describes(&workflow, "/$defs/outcome", spine_core::policy::lifecycle::OUTCOME_KEYS);
    assert_eq!(workflow["$defs"]["invariant"], schema("table")["$defs"]["invariant"]);
    assert_describes(&test, "", test_keys::FILE);
    assert_describes(&test, "/$defs/table_case", test_keys::TABLE_CASE);
    assert_describes(&test, "/$defs/workflow_case", test_keys::WORKFLOW_CASE);
    assert_describes(&test, "/$defs/answer", test_keys::ANSWER);
    let codes: Vec<_> = test_keys::ERRORS.iter().map(|kind| kind.code()).collect();
    assert_eq!(test["$defs"]["error"]["enum"], json!(codes));
}

#[test]
fn that_of_a_library_describes_exactly_the_keys_that_load() {
    let (library, workflow) = (schema("library"), schema("workflow"));
    assert_describes(&library, "", library::keys::LIBRARY);
    assert_describes(&library, "/$defs/sourced", library::keys::CONSTANT);
    assert_describes(&library, "/$defs/period", library::keys::PERIOD);
    assert_describes(&library, "/$defs/function", library::keys::FUNCTION);
    assert_describes(&library, "/$defs/parameter", library::keys::PARAMETER);
    for schema in [&library, &workflow] {
        assert_describes(schema, "/properties/provenance", provenance::KEYS);
    }
    for shared in ["constant", "sourced", "period"] {
        assert_eq!(workflow["$defs"][shared], library["$defs"][shared]);
    }
    assert_eq!(library["$defs"]["type"], schema("table")["$defs"]["type"]);
    assert_eq!(workflow["properties"]["as_of"], schema("table")["properties"]["as_of"]);
}

#[test]
fn the_samples_are_valid() {
    let kinds = [
        (
            "workflow",
            "workflow.yaml",
            &[
                "sample/tcf-compliance",
                "sample/loan-hardship",
                "sample/motor",
                "sample/food-benefit",
                "tests/claims",
                "tests/reviewed",
                "tests/allowance",
                "tests/allowance/next",
            ][..],
        ),
        (
            "test",
            ".test.yaml",
            &["sample/tcf-compliance/tests", "sample/loan-hardship/tests", "sample/food-benefit/tests", "tables"],
        ),
        (
            "table",
            ".dmn.yaml",
            &[
                "sample/tcf-compliance/tables",
                "sample/loan-hardship/tables",
                "sample/food-benefit/tables",
                "tests/allowance",
            ],
        ),
        ("library", ".lib.yaml", &["tests/allowance/lib", "examples/tutorial/discount"]),
    ];
    for (kind, ending, folders) in kinds {
        let validator = jsonschema::validator_for(&schema(kind)).unwrap();
        for file in folders.iter().flat_map(|folder| support::files(&support::root().join(folder), ending)) {
            let faults: Vec<String> = validator.iter_errors(&as_json(&file)).map(|fault| fault.to_string()).collect();
            assert!(faults.is_empty(), "{}: {faults:?}", file.display());
        }
    }
}

/// The pointer of each value that the schema refuses.
fn refused(kind: &str, document: &Value) -> Vec<String> {
    let validator = jsonschema::validator_for(&schema(kind)).unwrap();
    validator.iter_errors(document).map(|fault| fault.instance_path().to_string()).collect()
}

#[test]
fn the_workflow_schema_refuses_what_the_loader_refuses() {
    let edits = [
        ("/nodes/0/decision", json!("tables/outcome.dmn.yaml"), "/nodes/0", "model-verdict"),
        ("/nodes/3/edge", json!({"agent": "agents/drafter.yaml"}), "/nodes/3", "model-verdict"),
        ("/input_data/loan/agent", json!("agents/drafter.yaml"), "/input_data/loan", "unknown-key"),
        ("/nodes/0/gate", Value::Null, "/nodes/0", "missing-key"),
        ("/nodes/0/inputs", json!(["loan"]), "/nodes/0", "unknown-key"),
        ("/nodes/5/ai_may_draft", Value::Null, "/nodes/5", "missing-key"),
        ("/nodes/5/requires_human", json!(false), "/nodes/5", "invalid-value"),
        ("/version", Value::Null, "", "missing-key"),
    ];
    for (pointer, value, at, code) in edits {
        let workflow = edited("workflow.yaml", pointer, &value);
        assert_eq!(refused("workflow", &workflow), [at], "{pointer}");
        let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
        let document = loader.substitute(&in_sample("workflow.yaml"), workflow.to_string().as_bytes(), &mut report);
        loader.workflow(&document.unwrap(), &mut report);
        assert_eq!(report.0[0].code.name(), code, "{pointer}");
    }
}

#[test]
fn the_test_schema_refuses_a_case_that_cannot_run() {
    let edits = [
        ("/cases/0/expect", Value::Null),
        ("/cases/0/error", json!("no-match")),
        ("/cases/0/edges", json!({})),
        ("/cases/0/rule", json!(0)),
        ("/table", Value::Null),
    ];
    for (pointer, value) in edits {
        assert_eq!(refused("test", &edited("tests/capacity.test.yaml", pointer, &value)), [""], "{pointer}");
    }
}
