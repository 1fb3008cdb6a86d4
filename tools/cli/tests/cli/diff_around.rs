//! Changes around the rules that `spine diff` must not call equivalent.

use crate::support::Folder;

const FACTS: &str = r#"{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}"#;
const AGENT: &str = "{name: a, model: {provider: anthropic, name: m, max_tokens: 9}, instructions: {inline: Read.}}";
const TABLE: &str = "{id: t, version: 1, outputs: [{name: o, expression: f.n}]}";

/// Each version has its nodes, and its table.
fn diff(nodes: [&str; 2], tables: [&str; 2]) -> String {
    let mut folder = Folder::empty();
    for ((version, nodes), table) in ["old", "new"].into_iter().zip(nodes).zip(tables) {
        let workflow = format!("{{name: w, version: 1, input_data: {{f: {{schema: f.json}}}}, nodes: [{nodes}]}}");
        for (name, text) in [("workflow.yaml", &*workflow), ("t.dmn.yaml", table), ("f.json", FACTS), ("a.yaml", AGENT)]
        {
            folder = folder.with(&format!("{version}/{name}"), text);
        }
    }
    let run = folder.run("diff old/workflow.yaml new/workflow.yaml");
    assert_eq!(run.exit, 1, "{run:?}");
    run.stdout
}

fn edge(id: &str, more: &str) -> String {
    format!("{{id: {id}, edge: {{agent: a.yaml, sees: [f]}}, gate: {{schema: f.json}}{more}}}")
}

#[test]
fn the_last_of_many_ranges_that_a_person_may_choose_from_counts() {
    let [old, new] = [300, 900].map(|most| {
        let ranges: String = (0..16).map(|at| format!("[{}..{}], ", 10 * at, 10 * at + 5)).collect();
        format!("{{id: t, version: 1, outputs: [{{name: o, type: number, range: '{ranges}[200..{most}]'}}], rules: [then: {{o: 1}}]}}")
    });
    let said = diff(["{id: t, decision: t.dmn.yaml, inputs: [f], requires_human: true}"; 2], [&old, &new]);
    assert_eq!(said, "changed: at `t`, what a person may choose differs\n1 change\n");
}

#[test]
fn a_review_that_moves_to_another_answer_is_a_change() {
    let review = ", work_unit: {id: r, minimum_reviews: 1, maximum_reviews: 2, minimum_confidence: 0.9}";
    let table = "{id: t, decision: t.dmn.yaml, inputs: [f, a, b, r]}";
    let [old, new] = [[review, ""], ["", review]].map(|[a, b]| format!("{}, {}, {table}", edge("a", a), edge("b", b)));
    let reading = "{id: t, version: 1, outputs: [o], rules: [{when: {r.answer: yes, a.n: 1, b.n: 1}, then: {o: 1}}], default: {o: 0}}";
    assert_eq!(diff([&old, &new], [reading; 2]), "changed: at `r`, the review differs\n1 change\n");
}

#[test]
fn edge_nodes_that_may_fail_are_not_equivalent_in_another_order() {
    let [a, b] = [("a", ", only_if: 1 / f.n > 0"), ("b", ", only_if: sqrt(f.n) > 1")].map(|(id, more)| edge(id, more));
    let table = "{id: t, decision: t.dmn.yaml, inputs: [f, a, b]}";
    let said = diff([&format!("{a}, {b}, {table}"), &format!("{b}, {a}, {table}")], [TABLE; 2]);
    assert!(said.starts_with("unproven: edge nodes whose `only_if` may fail have changed places"), "{said}");
}

#[test]
fn a_field_that_a_table_now_needs_is_noted() {
    let table = |more: &str| {
        format!(
            "{{id: t, version: 1, inputs: [{{name: f.a, type: number}}{more}], outputs: [o], rules: [then: {{o: 1}}]}}"
        )
    };
    let folder = Folder::empty().table(table("")).with("new.dmn.yaml", table(", {name: f.b, type: number}"));
    let said = folder.run("diff t.dmn.yaml new.dmn.yaml").stdout;
    assert!(said.contains("note: a case without `f.b` is now refused"), "{said}");
}
