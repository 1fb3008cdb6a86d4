//! Workflows of two nodes, `a` and `b`, in shapes that random ones seldom have.

use spine_project::Effort;
use spine_project::diff::Diff;

use crate::known::FACTS;
use crate::support::{Files, is_equivalent, policy, settled};

/// `nodes` has each one's id and its other keys, and `a` and `b` have their tables' keys.
fn workflow(nodes: [(&str, &str); 2], a: &str, b: &str, invariant: &str) -> Files {
    let nodes = nodes.map(|(id, keys)| format!("{{id: {id}, decision: {id}.dmn.yaml, {keys}}}")).join(", ");
    let facts = "{f: {schema: f.json}, g: {schema: f.json}}";
    vec![
        ("f.json", FACTS.to_owned()),
        (
            "workflow.yaml",
            format!("{{name: w, version: 1, input_data: {facts}, nodes: [{nodes}], invariants: [{invariant}]}}"),
        ),
        ("a.dmn.yaml", format!("{{id: a, version: 1, {a}}}")),
        ("b.dmn.yaml", format!("{{id: b, version: 1, {b}}}")),
    ]
}

fn giving(formula: &str) -> String {
    format!("outputs: [{{name: o, expression: '{formula}'}}]")
}

const B_READS_A: [(&str, &str); 2] = [("a", "inputs: [f]"), ("b", "inputs: [f, a]")];

#[test]
fn facts_that_another_node_refuses_break_no_invariant() {
    let limit = "inputs: [{name: f.x, range: '<= 10'}], outputs: [o], rules: [then: {o: 1}]";
    let with = |keys: &str| {
        let nodes = [("a", "inputs: [f]"), ("b", keys)];
        settled(&workflow(nodes, &giving("f.x * 2"), limit, "{name: i, expect: {a.o: '<= 20'}}"))
    };
    assert_eq!(with("inputs: [f]"), Some(true));
    assert_eq!(with("inputs: [f], only_if: f.c"), Some(false), "a node that is skipped refuses nothing");
}

#[test]
fn a_column_that_rises_holds_no_column_of_another_table_still() {
    let a = "hit_policy: FIRST, inputs: [{name: net, expression: f.x - f.y}], outputs: [o],
        rules: [{when: {net: '>= 100'}, then: {o: 2}}], default: {o: 1}";
    let b = "hit_policy: FIRST, outputs: [o], rules: [{when: {f.x: '>= 500'}, then: {o: 0}}], default: {o: {expression: a.o}}";
    let claim = "{name: i, monotonic: {input: a.net, output: b.o, never: falls}}";
    assert_eq!(settled(&workflow(B_READS_A, a, b, claim)), Some(false));
}

#[test]
fn a_change_under_for_each_is_found_though_the_hits_have_changed_places() {
    let version = |[first, second]: [&str; 2], formula: &str| {
        let nodes = [("a", "inputs: [f]"), ("b", "inputs: [a], for_each: {hit: a}")];
        let hits = format!("hit_policy: COLLECT, outputs: [n], rules: [{first}, {second}]");
        policy(&workflow(nodes, &hits, &giving(formula), ""))
    };
    let [yes, no] = ["{when: {f.c: true}, then: {n: 1}}", "{when: {f.c: false}, then: {n: 2}}"];
    let old = version([yes, no], "hit.n * 10");
    assert_eq!(is_equivalent(&old, &version([no, yes], "10 * hit.n")), Some(true));
    assert_eq!(is_equivalent(&old, &version([no, yes], "hit.n * 99")), Some(false));
}

#[test]
fn a_new_refusal_is_found_though_two_nodes_swap_which_reads_the_other() {
    let a_reads_b = [("b", "inputs: [f]"), ("a", "inputs: [b]")];
    let old = workflow(a_reads_b, &giving("b.o"), &giving("if f.x > 10 then 0 else 1"), "");
    let new =
        workflow(B_READS_A, &format!("inputs: [{{name: f.x, range: '<= 10'}}], {}", giving("1")), &giving("a.o"), "");
    assert_eq!(is_equivalent(&policy(&old), &policy(&new)), Some(false));
}

#[test]
fn a_change_below_hides_no_edit_above_and_makes_none() {
    let version = |a: &str, b: &str| policy(&workflow(B_READS_A, &giving(a), &giving(b), ""));
    let changed_nodes = |b: &str| {
        let diff = Diff::new(&version("count(f.xs)", "a.o > 7"), &version("count(f.xs) + 1", b), Effort::default());
        let mut nodes: Vec<String> = diff.changes.into_iter().filter_map(|change| change.node).collect();
        nodes.dedup();
        nodes
    };
    assert_eq!(changed_nodes("a.o > 3"), ["a", "b"]);
    assert_eq!(changed_nodes("7 < a.o"), ["a"]);
}

#[test]
fn an_invariant_that_is_given_another_fact_is_another_invariant() {
    let [old, new] = ["f", "g"].map(|fact| {
        let nodes = [("a", &*format!("inputs: [f, {{cap: {fact}}}]")), ("b", "inputs: [a]")];
        let a = format!("{}, invariants: [{{name: i, expect: o <= cap.x, check: run_time}}]", giving("f.x"));
        policy(&workflow(nodes, &a, &giving("a.o"), ""))
    });
    let diff = Diff::new(&old, &new, Effort::default());
    assert_eq!(diff.differences, ["at `a`, other invariants are checked at run time"]);
}
