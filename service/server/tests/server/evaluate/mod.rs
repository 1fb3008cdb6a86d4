//! Evaluating a workflow without storing it, and what the OpenAPI document says of that.

mod openapi;
mod route;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Server, Setup};

/// The name and the folder of each workflow that has a case in `case/`, and its edge nodes.
const EXAMPLES: [(&str, &str, &[&str]); 5] = [
    ("claims", "../../tests/claims", &["reading", "receipt"]),
    ("action_gate", "../../sample/action-gate", &[]),
    ("loan_hardship", "../../sample/loan-hardship", &["hardship", "evidence", "vulnerability"]),
    ("monthly_points", "../../sample/monthly-points", &[]),
    ("tcf_compliance", "../../sample/tcf-compliance", &["excuse"]),
];

/// As text, which keeps every digit.
fn example(folder: &str, edges: &[&str]) -> String {
    let read = |name: &str| fs::read_to_string(format!("{folder}/case/{name}.json")).unwrap();
    let edges: Vec<_> = edges.iter().map(|node| format!("\"{node}\": {}", read(node))).collect();
    format!(r#"{{"input": {}, "edges": {{{}}}}}"#, read("facts"), edges.join(", "))
}

fn path(name: &str) -> String {
    format!("/api/v1/workflows/{name}/evaluate")
}

const BASKET: &str = r##"{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "$id": "https://example.com/basket.json",
  "type": "object",
  "required": ["lines", "people"],
  "properties": {
    "lines": {"type": "array", "items": {"$ref": "#/definitions/a line"}},
    "people": {"type": "integer", "minimum": 0, "maximum": 9},
    "share": {"type": ["number", null], "maximum": 0.12345678901234567890123},
    "$ref": {"const": {"$ref": "#/data"}}
  },
  "definitions": {
    "a line": {"type": "object", "required": ["kind"], "properties": {"kind": {"$ref": "#/definitions/a~1kind%25"}}},
    "a/kind%": {"enum": ["food", "wine"]}
  }
}"##;

const NODES: &str = "
version: '1'
input_data: {basket: {schema: basket.json}}
nodes:
  - {id: each line, decision: line.dmn.yaml, inputs: [basket], for_each: {line: basket.lines}}
  - {id: notes, decision: notes.dmn.yaml, inputs: [basket]}
  - {id: split, decision: split.dmn.yaml, inputs: [basket]}
  - {id: check, decision: check.dmn.yaml, inputs: [basket], requires_human: {when: {large: true}}}
";

const LINE: &str = "
id: line
version: '1'
inputs: [{name: kind, expression: line.kind, type: string}]
outputs: [{name: duty, type: integer, range: '[0..5]', optional: true}]
rules: [{when: {kind: food}, then: {duty: null}}, {when: {kind: wine}, then: {duty: 5}}]
";

const NOTES: &str = "
id: notes
version: '1'
hit_policy: COLLECT
inputs: [{name: people, expression: basket.people, type: integer}]
outputs: [{name: note, type: string, values: [pair, group]}]
rules: [{when: {people: '> 1'}, then: {note: pair}}, {when: {people: '> 2'}, then: {note: group}}]
";

const SPLIT: &str = "
id: split
version: '1'
inputs: [{name: people, expression: basket.people, type: integer}]
outputs: [{name: each, type: number}]
rules: [{then: {each: {expression: 100 / people}}}]
";

const CHECK: &str = "
id: check
version: '1'
inputs: [{name: people, expression: basket.people, type: integer}]
outputs: [{name: large, type: boolean}]
rules: [{when: {people: '> 5'}, then: {large: true}}, {when: {people: '<= 5'}, then: {large: false}}]
";

/// A workflow with a `for_each`, a table that collects, a division and a person, under each name.
/// The n-th takes the kind `kind n` too, so that no two have the same schema.
fn baskets(names: &[&str]) -> (Server, TempDir) {
    let root = TempDir::new().unwrap();
    for (place, name) in names.iter().enumerate() {
        let folder = root.path().join(place.to_string());
        fs::create_dir(&folder).unwrap();
        let write = |file: &str, text: &str| fs::write(folder.join(file), text).unwrap();
        write("workflow.yaml", &format!("name: {}{NODES}", json!(name)));
        write("basket.json", &BASKET.replace(r#""wine""#, &format!(r#""wine", "kind {place}""#)));
        write("line.dmn.yaml", &format!("{LINE}default: {{duty: 0}}"));
        write("notes.dmn.yaml", NOTES);
        write("split.dmn.yaml", SPLIT);
        write("check.dmn.yaml", CHECK);
    }
    (Setup::new().workflows(root.path()).start(), root)
}

fn basket(people: u32, kinds: &[&str]) -> Value {
    let lines: Value = kinds.iter().map(|kind| json!({"kind": kind})).collect();
    json!({"input": {"basket": {"people": people, "lines": lines}}})
}
