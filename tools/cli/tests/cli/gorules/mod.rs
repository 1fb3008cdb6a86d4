//! `spine import` of GoRules graphs. `tests/gorules/agree.py` holds the import to ZEN itself.

mod meaning;
mod outside;
mod refusals;

use serde_json::{Value, json};

use crate::support::{Folder, Run};

const IMPORT: &str = "import g.json --out out";

fn node(kind: &str, content: Value) -> Value {
    json!({"type": kind, "content": content})
}

fn expressions(entries: &[(&str, &str)]) -> Value {
    let entries: Vec<_> = entries.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
    node("expressionNode", json!({"expressions": entries, "passThrough": true}))
}

/// A table of one input and one output.
fn table(input: &str, output: &str, rules: &[(&str, &str)]) -> Value {
    let rules: Vec<_> = rules.iter().map(|(cell, value)| json!({"in": cell, "out": value})).collect();
    let (inputs, outputs) = (json!([{"id": "in", "field": input}]), json!([{"id": "out", "field": output}]));
    node("decisionTableNode", json!({"inputs": inputs, "outputs": outputs, "rules": rules}))
}

fn with(mut node: Value, settings: Value) -> Value {
    node["content"].as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    node
}

/// The input node is 0, and the others count from 1. An edge is like `0>1`, or `1a>2` from a switch's branch `a`.
fn graph(nodes: &[Value], edges: &str) -> Value {
    let mut nodes = [&[node("inputNode", Value::Null)], nodes].concat();
    for (number, node) in nodes.iter_mut().enumerate() {
        node["id"] = json!(number.to_string());
        node["name"] = json!(format!("step {number}"));
    }
    let edge = |edge: &str| {
        let (source, target) = edge.split_once('>').unwrap();
        json!({"sourceId": source[..1], "sourceHandle": source[1..], "targetId": target})
    };
    json!({"nodes": nodes, "edges": edges.split(' ').map(edge).collect::<Vec<_>>()})
}

#[track_caller]
fn imported(graph: &Value) -> (Folder, String) {
    let folder = Folder::empty().with("g.json", graph.to_string());
    let run = folder.run(IMPORT);
    assert_eq!(run.exit, 0, "{}", run.stderr);
    (folder, run.stderr)
}

fn evaluate(folder: &Folder, request: &Value) -> Run {
    folder.pipe("eval out/workflow.yaml --input -", &request.to_string())
}

#[track_caller]
fn response(folder: &Folder, request: Value) -> Value {
    let run = evaluate(folder, &request);
    assert_eq!(run.exit, 0, "{}", run.stderr);
    run.lines()[0]["verdicts"]["response"]["outputs"]["result"].clone()
}

fn manual(language: &str) -> String {
    crate::manual::blocks("docs/gorules.md", language).remove(0)
}

#[test]
fn the_manual_goes_from_the_export_to_a_passing_test() {
    Folder::empty().with("fees.json", manual("json")).follow(&manual("console"));
}

#[test]
fn a_test_that_the_graph_fails_is_failed() {
    let folder = Folder::empty().with("g.json", manual("json").replace(r#""fee": 15"#, r#""fee": 16"#));
    assert_eq!(folder.run(IMPORT).exit, 0);
    let run = folder.run("test out");
    assert!(run.exit == 1 && run.stdout.contains("16") && run.stdout.contains("0 passed, 1 failed"), "{run:?}");
}

#[test]
fn a_graph_is_the_same_however_it_was_saved() {
    let written = |bytes: Vec<u8>| {
        let folder = Folder::empty().with("g.json", bytes);
        assert_eq!(folder.run(IMPORT).exit, 0);
        std::fs::read_to_string(folder.path("out/tables/postage.dmn.yaml")).unwrap()
    };
    let marked = format!("\u{FEFF}{}", manual("json").replace('\n', "\r\n"));
    assert_eq!(written(marked.clone().into()), written(manual("json").into()));
    assert_eq!(written(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()), written(manual("json").into()));
}
