//! Claims about steps, dates and conditions that look true to a careless prover.

use crate::support::Folder;

const FACTS: &str = "input_data: {o: {schema: o.json}}";

fn folder() -> Folder {
    let schema = r#"{"type": "object", "required": ["a", "d"], "properties": {
        "a": {"type": "integer", "minimum": 0, "maximum": 3}, "d": {"type": "string", "format": "date"}}}"#;
    let library = "constants: {k: {from: {2020-01-01: 1, 2021-01-01: 2}}}";
    let table = "{id: t, version: 1, let: {s: o.a + 1}, outputs: [{name: r, expression: '1'}]}";
    Folder::empty().with("o.json", schema).with("k.lib.yaml", library).table(table)
}

fn codes(folder: &Folder, file: &str) -> Vec<String> {
    let found = folder.run(&format!("check {file} --format json")).lines();
    found.iter().map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_not_proved(folder: &Folder, file: &str) {
    let found = codes(folder, file);
    assert!(found == ["invariant"] || found == ["unproven-invariant"], "{found:?}\n{}", folder.read(file));
}

#[test]
fn nothing_that_moves_with_a_step_is_taken_to_be_held_still() {
    let tripled: String = (1..=5).map(|n| format!(", c{n}: c{0} + c{0} + c{0}", n - 1)).collect();
    let long = format!("base: o.a + 1, s: base * 2, c0: 0 - s{tripled}");
    for (steps, result, output, given) in [
        ("s: o.a + 1, u: {expression: 10 - o.a * o.a, range: '>= 2'}", "u", "r", "{}"),
        ("s: o.a + 1", "0 - o.a", "r", "{o.a: '>= 1'}"),
        ("s: o.a + 1, u: 0 - o.a", "1", "u", "{}"),
        (&long, "1", "c5", "{}"),
        (&long, "c5", "r", "{c5: '< 0'}"),
    ] {
        let claim = format!("[{{name: i, given: {given}, monotonic: {{input: s, output: {output}, never: falls}}}}]");
        let outputs = format!("[{{name: r, expression: '{result}'}}]");
        let table =
            format!("{{id: t, version: 1, {FACTS}, let: {{{steps}}}, outputs: {outputs}, invariants: {claim}}}");
        assert_not_proved(&folder().table(table), "t.dmn.yaml");
    }

    let workflow = format!(
        "{{name: w, version: 1, {FACTS}, invariants: [{{name: i, monotonic: {{input: a.s, output: c.r, never: falls}}}}],
        nodes: [{{id: a, decision: t.dmn.yaml, inputs: o}}, {{id: b, decision: t.dmn.yaml, inputs: o, only_if: o.a > 1}},
        {{id: c, decision: c.dmn.yaml, inputs: b}}]}}"
    );
    let above = "{id: c, version: 1, outputs: [{name: r, expression: if b = null then 5 else 0}]}";
    assert_not_proved(&folder().with("workflow.yaml", workflow).with("c.dmn.yaml", above), "workflow.yaml");
}

#[test]
fn an_output_that_only_reads_a_step_is_proved_to_follow_it() {
    let table = format!(
        "{{id: t, version: 1, {FACTS}, let: {{base: o.a + 1, s: base * 2}}, outputs: [{{name: r, expression: s * 3}}],
        invariants: [{{name: i, monotonic: {{input: s, output: r, never: falls}}}}]}}"
    );
    assert_eq!(codes(&folder().table(table), "t.dmn.yaml"), [""; 0]);
}

#[test]
fn the_range_of_a_date_holds_for_conditions_and_invariants_too() {
    let workflow = |range: &str, expect: &str| {
        format!(
            "{{name: w, version: 1, uses: k.lib.yaml, {FACTS}, as_of: {{expression: o.d, range: '{range}'}},
            nodes: [{{id: t, decision: t.dmn.yaml, inputs: o, only_if: o.a > k}}], invariants: [{{name: i, expect: '{expect}'}}]}}"
        )
    };
    let folder = folder().with("workflow.yaml", workflow("[2020-01-01..2021-12-31]", "k >= 1"));
    assert_eq!(codes(&folder, "workflow.yaml"), [""; 0]);
    for (date, exit) in [("2019-12-31", 2), ("2020-01-01", 0), ("2021-12-31", 0), ("2022-01-01", 2)] {
        let facts = format!(r#"{{"o": {{"a": 3, "d": "{date}"}}}}"#);
        for command in [
            "eval workflow.yaml --input -",
            "eval workflow.yaml --partial --input -",
            "run workflow.yaml --input - --record r.json",
        ] {
            let run = folder.pipe(command, &facts);
            assert!(run.exit == exit && (exit == 0 || run.stderr.contains("error[invalid-facts]")), "{date}: {run:#?}");
        }
        assert_eq!(folder.run("replay r.json").exit, 0);
    }

    let folder = folder.with("wider.yaml", workflow(">= 2020-01-01", "k >= 1"));
    assert!(folder.run("diff workflow.yaml wider.yaml").stdout.contains("`as_of` refuses other dates"));
    let folder = folder.with("workflow.yaml", workflow("[2020-01-01..2021-12-31]", "k <= 1"));
    assert_eq!(codes(&folder, "workflow.yaml"), ["invariant"]);
}

#[test]
fn an_edge_node_whose_condition_may_fail_leaves_no_verdict_proved() {
    let workflow = format!(
        "{{name: w, version: 1, {FACTS}, invariants: [{{name: i, expect: {{t.r: 1}}}}],
        nodes: [{{id: e, edge: {{agent: a.yaml}}, gate: {{schema: o.json}}, only_if: 6 / o.a > 2}},
        {{id: t, decision: t.dmn.yaml, inputs: [o, e]}}]}}"
    );
    let folder = folder()
        .with("workflow.yaml", workflow)
        .with("a.yaml", "{name: a, instructions: {inline: Read.}, command: [cat]}");
    assert_not_proved(&folder, "workflow.yaml");
}

#[test]
fn a_monotonic_input_may_be_a_field_of_any_one_item() {
    let schema = r#"{"type": "array", "items": {"type": "object", "required": ["earned", "age"], "properties": {
        "earned": {"type": "number", "minimum": 0}, "age": {"type": "integer"}}}}"#;
    let with = |column: &str, amount: &str, never: &str| {
        let claim = format!("[{{name: i, monotonic: {{input: o.earned, output: r, never: {never}}}}}]");
        let outputs = format!("[{{name: r, expression: '{amount}'}}]");
        let inputs = format!("[{{name: c, expression: '{column}'}}]");
        folder()
            .with("o.json", schema)
            .table(format!("{{id: t, version: 1, {FACTS}, inputs: {inputs}, outputs: {outputs}, invariants: {claim}}}"))
    };
    let tapered = "max(0, 500 - c * 0.3)";
    assert_eq!(codes(&with("sum(o.earned)", tapered, "rises"), "t.dmn.yaml"), [""; 0]);

    let found =
        with("sum(o[age >= 18].earned)", tapered, "falls").run("check t.dmn.yaml --format json").lines().remove(0);
    let [first, second] = [&found["facts"]["o"], &found["then"]["facts"]["o"]].map(|items| items.as_array().unwrap());
    assert!(first[1..] == second[1..] && first[0]["age"] == second[0]["age"], "{found}");
    assert!(first[0]["earned"].as_f64() < second[0]["earned"].as_f64(), "{found}");

    // No search comes upon this figure, and no column is held still while an item rises.
    let rare = "count(o.earned[item = 98765.43])";
    assert_not_proved(&with(rare, "c - sum(o.earned)", "rises"), "t.dmn.yaml");
    assert_not_proved(&with("count(o[earned = 98765.43])", "c", "rises"), "t.dmn.yaml");
}
