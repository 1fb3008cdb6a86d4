//! What cannot keep its meaning is refused by node, and nothing is written.

use super::*;

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let folder = Folder::empty().with("g.json", text);
    folder.run(IMPORT).assert_fails(2, message);
    assert!(!folder.path("out").exists());
}

#[test]
fn a_node_that_cannot_be_kept_is_named_with_its_cause() {
    let deep = format!("{}1{}", "(".repeat(9_000), ")".repeat(9_000));
    let causes = [
        (node("functionNode", json!({"source": "export const handler"})), ": a function node runs JavaScript"),
        (node("decisionNode", json!({"key": "other"})), ": a decision node calls another graph"),
        (node("sheetNode", json!({})), ": ZEN has no node of the type `sheetNode`"),
        (expressions(&[("out", "rand(9)")]), ", key `out`: Spine has no form for `rand`"),
        (expressions(&[("out", "1 +")]), ", key `out`: ZEN fails here too: it is not a valid expression"),
        (expressions(&[("out", &deep)]), ", key `out`: it is nested too deeply"),
        (expressions(&[("out", "(b ? 1 : 'x') + 1")]), ", key `out`: `if b then 1 else \"x\"` is sometimes a number"),
        (table("s", "out", &[("", "1"), ("fuzzyMatch($, 'a') > 0", "2")]), ", column `s`, rule 2: Spine has no form"),
    ];
    for (node, cause) in causes {
        assert_refused(&graph(&[node], "0>1").to_string(), &format!("g.json: node `step 1`{cause}"));
    }
}

#[test]
fn a_file_that_is_no_graph_is_refused() {
    assert_refused("{\n  \"nodes\": [,]}", "line 2, column 13");
    assert_refused(r#"{"type": "object"}"#, "it has no `nodes`, so it is not a GoRules graph");
    let nodes = [expressions(&[("a", "1")]), expressions(&[("b", "1")])];
    assert_refused(&graph(&nodes, "0>1 1>2 2>1").to_string(), "its edges lead back to it");
    assert_refused(&graph(&nodes, "0>7").to_string(), "edge 1: no node has the id in its `targetId`");
}

#[test]
fn a_response_that_depends_on_what_zen_shares_is_refused() {
    let nodes = [expressions(&[("a", "o.n + 1")]), expressions(&[("o.n", "2")]), expressions(&[("b", "1")])];
    let message = "the response: ZEN's `o` depends on which of the last nodes share it; lead them to one output node";
    assert_refused(&graph(&nodes, "0>1 0>2 0>3").to_string(), message);
    imported(&graph(&[&nodes[..], &[node("outputNode", Value::Null)]].concat(), "0>1 0>2 0>3 1>4 2>4 3>4"));
}

#[test]
fn a_key_that_may_be_null_or_absent_is_not_merged() {
    let nodes = [expressions(&[("o.a", "1")]), expressions(&[("o", "flag ? {a: n, b: 1} : {b: 2}")])];
    let message = "node `step 2`: an object's `a` is sometimes null and sometimes absent";
    assert_refused(&graph(&nodes, "0>1 1>2").to_string(), message);
}
