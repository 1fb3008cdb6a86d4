//! Imported graphs give the responses that ZEN does.

use super::*;

#[test]
fn expressions_keep_their_meaning() {
    let cases = [
        ("-7 % n", json!(-3)),
        ("n / 0", json!(null)),
        ("round(n / 8 + 2)", json!(3)),
        ("len(word + 'ß')", json!(4)),
        ("`${word}-${n > 1}`", json!("ab-true")),
        ("list[0] + list[2]", json!(5)),
        ("list[3] ?? 9", json!(9)),
        ("sum(map(filter(list, # > 1), # * n))", json!(20)),
        ("n in [1..4) ? 'in' : 'out'", json!("out")),
        ("d('2024-01-31').add(n, 'day').format('%F')", json!("2024-02-04")),
        ("date('1970-01-02') + time('00:01')", json!(86_460)),
    ];
    let request = json!({"n": 4, "word": "ab", "list": [3, 1, 2]});
    for (expression, expected) in cases {
        let mut graph = graph(&[expressions(&[("out", expression)])], "0>1");
        graph["tests"] = json!([{"input": request, "output": {}}]);
        assert_eq!(response(&imported(&graph).0, request.clone())["out"], expected, "{expression}");
    }
}

#[test]
fn a_switch_runs_only_the_branch_that_it_takes() {
    let statements = json!([{"id": "a", "condition": "n > 0"}, {"id": "b", "condition": ""}]);
    let switch = node("switchNode", json!({"statements": statements}));
    let nodes = [switch, expressions(&[("size", "len(name)")]), expressions(&[("size", "0")])];
    let (folder, _) = imported(&graph(&nodes, "0>1 1a>2 1b>3"));
    assert_eq!(response(&folder, json!({"n": 1, "name": ["x", "y"]}))["size"], 2);
    assert_eq!(response(&folder, json!({"n": 0, "name": null}))["size"], 0);
}

#[test]
fn a_loop_passes_each_item_through_and_a_table_may_collect() {
    let band = table("kg", "band", &[("< 2", "'light'"), ("", "'heavy'")]);
    let settings =
        json!({"executionMode": "loop", "inputField": "parcels", "outputPath": "parcels", "passThrough": true});
    let fees = table("len(parcels)", "fee", &[("> 0", "1"), ("> 1", "2"), ("> 2", "3")]);
    let collects = json!({"hitPolicy": "collect", "outputPath": "fees", "passThrough": true});
    let (folder, _) = imported(&graph(&[with(band, settings), with(fees, collects)], "0>1 1>2"));
    assert_eq!(
        response(&folder, json!({"parcels": [{"kg": 1}, {"kg": 2}]})),
        json!({"parcels": [{"kg": 1, "band": "light"}, {"kg": 2, "band": "heavy"}], "fees": [{"fee": 1}, {"fee": 2}]})
    );
}

#[test]
fn a_cell_that_fails_on_null_is_passed_over_and_one_that_would_stop_is_noted() {
    let rules = [("> 5", "bonus * 2"), ("> min(limits)", "1"), ("", "0")];
    let (folder, notes) = imported(&graph(&[table("n", "out", &rules)], "0>1"));
    assert!(notes.contains("column `out`, rule 1: ZEN passes over the rule unless `bonus != null`"), "{notes}");
    assert!(notes.contains("rule 2: where the list is empty, ZEN passes over the rule and Spine stops"), "{notes}");
    assert_eq!(response(&folder, json!({"n": 9, "bonus": null, "limits": [3]})), json!({"out": 1}));
    assert_eq!(response(&folder, json!({"n": null, "bonus": 1, "limits": [3]})), json!({"out": 0}));
    evaluate(&folder, &json!({"n": 1, "bonus": 1, "limits": []})).assert_fails(3, "the list is empty");
}

#[test]
fn a_column_may_be_a_constant() {
    let (folder, _) = imported(&graph(&[table("true", "out", &[("vip", "1"), ("", "0")])], "0>1"));
    assert_eq!(response(&folder, json!({"vip": true})), json!({"out": 1}));
    assert_eq!(response(&folder, json!({"vip": false})), json!({"out": 0}));
}

#[test]
fn a_null_that_would_remove_another_branchs_value_is_refused_as_a_fact() {
    let nodes = [expressions(&[("order.fee", "2")]), expressions(&[("double", "(order.fee ?? 0) * 2")])];
    let (folder, _) = imported(&graph(&nodes, "0>1 0>2"));
    assert_eq!(response(&folder, json!({"order": {}})), json!({"order": {"fee": 2}, "double": 0}));
    evaluate(&folder, &json!({"order": {"fee": null}})).assert_fails(2, "/order/fee: expected a number, found null");
}

#[test]
fn spine_stops_where_zen_does_though_the_type_gives_the_answer() {
    for (expression, request) in [("type(min(list))", json!({"list": []})), ("len(keys(o))", json!({"o": null}))] {
        let each = json!({"executionMode": "loop", "inputField": "items", "outputPath": "out"});
        let (folder, _) = imported(&graph(&[with(expressions(&[("out", expression)]), each)], "0>1"));
        evaluate(&folder, &json!({"items": [request]})).assert_fails(3, "error[arithmetic]");
    }
}
