//! Where engines differ, a model means what it does in the one that it was written for.

use serde_json::json;

use super::*;

const FIRST: &str = r#"hitPolicy="FIRST""#;
const COUNT: &str = r#"hitPolicy="COLLECT" aggregation="COUNT""#;
const SUM: &str = r#"hitPolicy="COLLECT" aggregation="SUM""#;
const KEEP_NULL: &str = " --null-on-no-match";

/// Gives whether the cell matches.
fn matching(column: &str, ty: &str, cell: &str) -> String {
    let cells = table(FIRST, column, OUTPUT, &[format!("{cell}|true"), "-|false".to_owned()]);
    cells.replace("<inputExpression>", &format!(r#"<inputExpression typeRef="{ty}">"#))
}

#[test]
fn a_true_condition_matches_in_camunda_and_is_a_value_in_the_standard() {
    // For vip and big, vip alone, big alone, and neither.
    let cases = [
        (CAMUNDA, matching("vip", "boolean", "amount > 1000"), [true, false, true, true]),
        (CAMUNDA_7, matching("vip", "boolean", "big"), [true, false, true, true]),
        (CAMUNDA_8, matching("vip", "boolean", "not(amount > 1000)"), [false, true, false, false]),
        (CAMUNDA_8, matching("vip", "boolean", "true, big"), [true, true, true, true]),
        (CAMUNDA_8, matching("vip", "boolean", "? and big"), [true, false, false, false]),
        (CAMUNDA_8, matching("vip", "boolean", "True"), [true, true, false, false]),
        (CAMUNDA_8, matching("vip", "boolean", "= big"), [true, false, false, true]),
        (CAMUNDA_8, matching("true", "string", "amount > 1000"), [true, false, true, false]),
        (CAMUNDA_8, matching("amount", "number", "vip"), [true, true, false, false]),
        (CAMUNDA_8, matching("amount", "number", "not(vip, 5)"), [false, false, true, false]),
        (CAMUNDA_8, "vip in (amount > 1000)".to_owned(), [true, false, true, true]),
        (DROOLS, matching("vip", "boolean", "amount > 1000"), [true, false, false, true]),
        ("", matching("vip", "boolean", "big"), [true, false, false, true]),
    ];
    for (tool, logic, expected) in cases {
        let big = unnamed("big", &[], "amount > 1000");
        let elements = [input("vip", "boolean"), input("amount", "number"), big, unnamed("d", &["big"], &logic)];
        let folder = imported_from(tool, &elements, "");
        let found = [(true, 5000), (true, 5), (false, 5000), (false, 5)]
            .map(|(vip, amount)| value(&verdicts(&folder, &json!({"vip": vip, "amount": amount}).to_string()), "d"));
        assert_eq!(found, expected, "{tool} {logic}");
    }
}

#[test]
fn a_camunda_file_is_known_by_its_namespace_too() {
    for tool in [r#"namespace="http://camunda.org/schema/1.0/dmn""#, r#"xmlns:c="http://camunda.org/schema/1.0/dmn""#] {
        let folder = imported_from(tool, &[unnamed("d", &[], &matching("vip", "boolean", "amount > 1000"))], "");
        assert_eq!(value(&verdicts(&folder, r#"{"vip": false, "amount": 5000}"#), "d"), true, "{tool}");
    }
}

#[test]
fn a_count_is_what_its_engine_gives_as_a_node_and_as_an_expression() {
    let rules = [r#"> 0|"a""#, r#"> 1|"a""#, r#"> 2|"b""#];
    let with_nulls = ["> 0|n", "> 1|null", "> 2|"];
    // For 0, 1, 2 and 3.
    let cases = [
        (CAMUNDA_8, rules, json!([null, 1, 2, 3])),
        (r#"xmlns:z="http://camunda.org/schema/zeebe/1.0""#, rules, json!([null, 1, 2, 3])),
        (CAMUNDA_8, with_nulls, json!([null, 1, 2, 3])),
        (CAMUNDA_7, with_nulls, json!([0, 1, 2, 2])),
        (CAMUNDA, rules, json!([0, 1, 2, 3])),
        (DROOLS, rules, json!([0, 1, 1, 2])),
        ("", with_nulls, json!([0, 1, 1, 1])),
    ];
    for (tool, rules, expected) in cases {
        let elements = [
            input("n", "number"),
            function("t", "number", &table(COUNT, "x", OUTPUT, &rules)),
            decision("node", "", "t(n)"),
            decision("looped", "", "for i in [0, 1, 2, 3] return t(i)"),
        ];
        let folder = imported_from(tool, &elements, KEEP_NULL);
        for (n, own) in expected.as_array().unwrap().iter().enumerate() {
            let verdicts = verdicts(&folder, &json!({"n": n}).to_string());
            assert_eq!((&value(&verdicts, "node"), &value(&verdicts, "looped")), (own, &expected), "{tool} {n}");
        }
    }
    let unvalued = [unnamed("d", &[], &table(COUNT, "n", OUTPUT, &with_nulls))];
    assert_refused(&model_from(DROOLS, &unvalued), "<rule> in <decision> `d`: Drools counts a null output");
}

#[test]
fn no_hit_in_camunda_8_is_null_under_every_collecting_policy() {
    for policy in ["", r#"aggregation="SUM""#, r#"aggregation="MIN""#, r#"aggregation="MAX""#, r#"aggregation="COUNT""#]
    {
        let collect = table(&format!(r#"hitPolicy="COLLECT" {policy}"#), "n", OUTPUT, &["> 5|1"]);
        let folder = imported_from(CAMUNDA_8, &[unnamed("d", &[], &collect)], KEEP_NULL);
        assert_eq!(value(&verdicts(&folder, r#"{"n": 1}"#), "d"), json!(null), "{policy}");
    }
}

#[test]
fn no_hit_stays_null_where_another_decision_would_tell_the_difference() {
    let cases = [
        (SUM, matching("hits", "number", "< 10"), [false, true]),
        (COUNT, matching("hits", "number", "0"), [false, false]),
        (r#"hitPolicy="COLLECT""#, "hits = null".to_owned(), [true, false]),
        (r#"hitPolicy="COLLECT""#, "count(hits) > 0".to_owned(), [false, true]),
    ];
    for (policy, reader, expected) in cases {
        let elements =
            [unnamed("hits", &[], &table(policy, "n", OUTPUT, &["> 5|1"])), unnamed("d", &["hits"], &reader)];
        let folder = imported_from(CAMUNDA_8, &elements, "");
        let found = [r#"{"n": 1}"#, r#"{"n": 9}"#].map(|facts| value(&verdicts(&folder, facts), "d"));
        assert_eq!(found, expected, "{policy} {reader}");
    }
}

#[test]
fn a_string_output_is_text_in_camunda_7_only() {
    let elements = |rule| [unnamed("d", &[], &table("", "n", r#"<output typeRef="string"/>"#, &[rule]))];
    for (tool, rule, expected) in
        [(CAMUNDA_7, "-|5", json!("5")), (CAMUNDA_7, "-|true", json!("true")), (CAMUNDA_8, "-|5", json!(5))]
    {
        assert_eq!(value(&verdicts(&imported_from(tool, &elements(rule), ""), r#"{"n": "a"}"#), "d"), expected);
    }
    let cause = "<output> in <decision> `d`: it is declared as string but gives a number";
    assert_refused(&model_from(CAMUNDA_7, &elements("-|0.10")), cause);
}

#[test]
fn a_ranking_by_ranges_is_refused() {
    let output = "<output><outputValues><text>&gt; 10, [0..10]</text></outputValues></output>";
    let ranked = table(r#"hitPolicy="PRIORITY""#, "n", output, &["-|5", "-|50"]);
    let cause = "<output> in <decision> `d`: its allowed values rank the rules";
    assert_refused(&model(&[input("n", "number"), decision("d", "", &ranked)]), cause);
}

#[test]
fn a_total_that_always_has_a_hit_stays_one_table_and_opens_no_gap() {
    let total = unnamed("total", &[], &table(SUM, "n", OUTPUT, &["> 5|1", "<= 5|2"]));
    let band = unnamed("band", &["total"], &table("", "total", OUTPUT, &["< 2|0", ">= 2|1"]));
    let folder = imported_from(CAMUNDA_8, &[total, band], "");
    assert!(written(&folder, "tables/total.dmn.yaml").contains("hit_policy: COLLECT SUM"));
    assert!(!written(&folder, "tables/band.dmn.yaml").contains("allow"));
}

#[test]
fn an_exported_total_is_zero_for_no_hits_in_any_engine() {
    let table = "id: t\nversion: 1\nhit_policy: COLLECT SUM\ninputs: [{name: x, type: number}]\n\
                 outputs: [{name: value, type: number}]\nrules: [{when: {x: '> 5'}, then: {value: 1}}]\n";
    let folder = Folder::new().table(table);
    succeeded(folder.run("export t.dmn.yaml --out exported.dmn"));
    // No other engine reads Spine's attribute.
    let xml = std::fs::read_to_string(folder.path("exported.dmn")).unwrap().replace(r#" spine:implied="true""#, "");
    let folder = folder.with("m.dmn", xml);
    succeeded(folder.run(&format!("{IMPORT}{KEEP_NULL}")));
    assert_eq!(value(&verdicts(&folder, r#"{"x": 1}"#), "t"), 0);
}
