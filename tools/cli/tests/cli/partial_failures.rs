//! Cases that `--partial` must not decide, since some way of filling them in fails.

use serde_json::{Value, json};

use crate::support::Folder;

const MONTH: &str = r#"{"type": "object", "required": ["month"],
  "properties": {"month": {"type": "integer", "minimum": 1, "maximum": 12}}}"#;

fn missing(folder: &Folder, policy: &str, facts: &str) -> Value {
    let run = folder.pipe(&format!("eval {policy} --partial --input -"), facts);
    let [answer] = &run.lines()[..] else { panic!("{run:?}") };
    assert_eq!(answer["status"], "unknown");
    answer["missing"].clone()
}

#[test]
fn times_that_may_be_on_two_clocks_are_waited_for() {
    let table = "{id: t, version: 1, outputs: [{name: o, expression: from < to and n > 5}],
        inputs: [{name: from, type: time}, {name: to, type: time}, {name: n, type: number}]}";
    assert_eq!(missing(&Folder::empty().table(table), "t.dmn.yaml", r#"{"n": 1}"#), json!(["from", "to"]));
}

#[test]
fn a_workflows_date_that_may_not_exist_is_waited_for() {
    let workflow = "{name: w, version: 1, uses: [k.lib.yaml], input_data: {f: {schema: f.json}},
        as_of: {expression: 'date(2025, f.month, 31)', range: '>= 2020-01-01'},
        nodes: [{id: t, decision: t.dmn.yaml, inputs: [f], only_if: true or k > 1}]}";
    let folder = Folder::empty()
        .table("{id: t, version: 1, outputs: [{name: o, expression: '1'}]}")
        .with("workflow.yaml", workflow)
        .with("k.lib.yaml", "constants: {k: {from: {2020-01-01: 1, 2024-01-01: 2}}}")
        .with("f.json", MONTH);
    assert_eq!(missing(&folder, "workflow.yaml", r#"{"f": {}}"#), json!(["f.month"]));
}

#[test]
fn an_answer_that_may_cross_its_gate_and_leave_a_range_is_waited_for() {
    let workflow = "{name: w, version: 1, input_data: {f: {schema: f.json}}, nodes: [
        {id: r, edge: {agent: a.yaml, sees: [f]}, gate: {schema: f.json}}, {id: t, decision: t.dmn.yaml, inputs: [r]}]}";
    let folder = Folder::empty()
        .table("{id: t, version: 1, inputs: [{name: r.month, range: '<= 6'}], outputs: [o], rules: [then: {o: 1}]}")
        .with("workflow.yaml", workflow)
        .with(
            "a.yaml",
            "{name: a, model: {provider: anthropic, name: m, max_tokens: 9}, instructions: {inline: Read.}}",
        )
        .with("f.json", MONTH);
    assert_eq!(missing(&folder, "workflow.yaml", r#"{"f": {"month": 1}}"#), json!(["r.month"]));
}
