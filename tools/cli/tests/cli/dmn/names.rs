//! A name becomes a fact only if it can be nothing else.

use serde_json::json;

use super::*;

fn facts(folder: &Folder) -> Vec<String> {
    let workflow = written(folder, "workflow.yaml");
    workflow.lines().filter_map(|line| Some(line.split_once(": {schema")?.0.trim().to_owned())).collect()
}

/// A decision that gives 8 for two claims or more, and else 1.
fn risk(id: &str, name: &str, output: &str) -> String {
    let points = table("", "claims", &format!(r#"<output name="{output}"/>"#), &["< 2|1", ">= 2|8"]);
    format!(r#"<decision id="{id}" name="{name}">{points}</decision>"#)
}

#[test]
fn a_literal_in_any_letter_case_is_that_literal() {
    let default = "<output><defaultOutputEntry><text>NULL</text></defaultOutputEntry></output>";
    let elements = [
        unnamed("cell", &[], &table("", "ok", default, &["TRUE|1"])),
        unnamed("negated", &[], &table(r#"hitPolicy="FIRST""#, "ok", OUTPUT, &["not(Null, False)|True", "-|FALSE"])),
        unnamed("column", &[], &table("", "ok = False", OUTPUT, &["true|1", "false|2"])),
        unnamed("filter", &[], "count(flags[on = True])"),
    ];
    let folder = with_model(model(&elements));
    assert!(succeeded(folder.run(IMPORT)).stderr.contains("`TRUE` is read as the literal `true`"));
    assert_eq!(facts(&folder), ["ok", "flags"]);
    for (ok, expected) in [(true, json!([1, true, 2, 1])), (false, json!([null, false, 1, 1]))] {
        let verdicts = verdicts(&folder, &json!({"ok": ok, "flags": [{"on": true}, {"on": false}]}).to_string());
        assert_eq!(json!(["cell", "negated", "column", "filter"].map(|node| value(&verdicts, node))), expected);
    }
}

#[test]
fn a_name_that_the_model_declares_or_quotes_is_a_name() {
    let declared = [input("True", "number"), input("Check In", "number"), decision("d", "", "True + Check In")];
    assert_eq!(value(&verdicts(&imported_from("", &declared, ""), r#"{"True": 1, "Check In": 2}"#), "d"), 3);

    let undeclared =
        [r#"<inputData name="No"/>"#.to_owned(), unnamed("d", &[], "`Check In` + Tax Return + No + Is due")];
    assert_eq!(facts(&imported_from(CAMUNDA_8, &undeclared, "")), ["\"No\"", "Check In", "Tax Return", "Is due"]);
}

#[test]
fn a_keyword_is_refused_wherever_it_stands_for_a_name() {
    let causes = [
        (r#"not in("Fall", "Winter")"#, "`not` is a keyword"),
        (r#"season not in ("Fall")"#, "`not` is no operator here"),
        ("NOT NULL", "`NOT` is no operator here"),
        ("not vip", "`not` is no operator here"),
        ("old AND rich", "`AND` is no operator here"),
        ("person.old OR rich", "`OR` is no operator here"),
        ("season is empty", "`is` is no operator here"),
        ("IF a THEN b ELSE c", "`THEN` is no operator here"),
        ("Else", "`Else` is a keyword"),
        ("`in`", "`in` is a keyword"),
        ("`null`", "`null` is a literal"),
        ("None", "`None` is not a value in FEEL"),
        ("seasons[not in (1, 2)]", "`not` is a keyword"),
        ("１８", "`１８` is not a number"),
    ];
    for (text, cause) in causes {
        let places = [
            ("inputEntry", table("", "season", OUTPUT, &[format!("{text}|1")])),
            ("inputExpression", table("", text, OUTPUT, &["-|1"])),
            ("outputEntry", table("", "season", OUTPUT, &[format!("-|{text}")])),
            ("literalExpression", text.to_owned()),
        ];
        for (tag, logic) in places {
            let run = with_model(model(&[unnamed("d", &[], &logic)])).run(IMPORT);
            run.assert_fails(2, &format!("line 2, <{tag}> in <decision> `d`: "));
            run.assert_fails(2, cause);
        }
    }
}

#[test]
fn a_required_decision_is_read_by_each_of_its_names_directly_or_through_another() {
    let plain = risk("risk-points", "Risk and claims", "points");
    let with_variable = plain.replace("<decisionTable", r#"<variable name="score"/><decisionTable"#);
    let names = ["`risk-points`", "Risk and claims", "`Risk and claims`", "points"];
    let uses = names
        .iter()
        .map(|name| (&plain, *name))
        .chain(["score", names[0], names[1], names[3]].map(|name| (&with_variable, name)));
    for (required, name) in uses {
        for tool in ["", CAMUNDA_7, CAMUNDA_8] {
            let cells =
                table(r#"hitPolicy="FIRST""#, name, OUTPUT, &[format!("< ({name})|0"), format!("8|({name}) + 1")]);
            let elements = [
                required.clone(),
                unnamed("direct", &["risk-points"], &cells),
                unnamed("indirect", &["direct"], &format!("({name}) * 2")),
            ];
            let folder = imported_from(tool, &elements, "");
            assert_eq!(facts(&folder), ["claims"], "{tool} {name}");
            let verdicts = verdicts(&folder, r#"{"claims": 5}"#);
            assert_eq!(["direct", "indirect"].map(|node| value(&verdicts, node)), [9, 16], "{tool} {name}");
        }
    }
}

#[test]
fn an_id_with_a_hyphen_needs_backticks_and_leaves_subtraction_alone() {
    let elements = |text| [risk("total-points", "Risk", "points"), unnamed("d", &["total-points"], text)];
    assert_refused(&model_from(CAMUNDA, &elements("total-points > 3")), "put `total-points` in backticks");
    let folder = imported_from(CAMUNDA, &elements("total - points"), "");
    assert_eq!(value(&verdicts(&folder, r#"{"claims": 5, "total": 10}"#), "d"), 2);
}

#[test]
fn a_name_that_is_both_a_fact_and_an_output_means_what_the_engine_takes_it_for() {
    let elements = [
        risk("risk", "Risk", "claims"),
        unnamed("direct", &["risk"], "claims"),
        unnamed("indirect", &["direct"], "claims"),
    ];
    for (tool, expected) in [(CAMUNDA_7, 8), (CAMUNDA_8, 5)] {
        let verdicts = verdicts(&imported_from(tool, &elements, ""), r#"{"claims": 5}"#);
        assert_eq!(["direct", "indirect"].map(|node| value(&verdicts, node)), [expected; 2], "{tool}");
    }
    let cause = "<decision> `indirect`: `claims` could be a fact, or come from the decision `Risk`";
    assert_refused(&model_from(CAMUNDA, &elements), cause);

    let both_names = [risk("risk", "Risk", "points"), unnamed("d", &["risk"], "risk + points")];
    assert_refused(&model_from(CAMUNDA_8, &both_names), "`points` could be a fact, or come from the decision `Risk`");
}

#[test]
fn an_output_that_two_decisions_further_down_share_is_refused() {
    let elements = [
        risk("a", "A", "points"),
        risk("b", "B", "points"),
        unnamed("c", &["a", "b"], "1"),
        unnamed("d", &["c"], "points"),
    ];
    assert_refused(&model(&elements), "`d`: `points` could come from any of the decisions `A`, `B`");
}

#[test]
fn a_near_miss_of_a_required_decision_is_refused_unless_that_is_read_too() {
    let elements = |text| [risk("Decision_1", "Risk points", "points"), unnamed("d", &["Decision_1"], text)];
    assert_refused(&model(&elements("riskPoints")), "`riskPoints` is nearly the required decision `Risk points`");
    assert_eq!(facts(&imported_from("", &elements("riskPoints + points"), "")), ["claims", "riskPoints"]);
}

#[test]
fn an_output_cannot_read_another_or_the_value_of_a_cell() {
    let elements = |rule| [unnamed("d", &[], &table("", "n", r#"<output name="tax"/><output name="net"/>"#, &[rule]))];
    assert_refused(&model(&elements("-|net * 0.2|n * 2")), "<outputEntry> in <decision> `d`: `net` is another output");
    assert_refused(&model(&elements("-|cellInput|1")), "`cellInput` is not a column's value here");
    assert_eq!(facts(&imported_from("", &elements("-|net * 0.2|net * 2"), "")), ["\"n\"", "net"]);
}

#[test]
fn a_loop_in_a_cell_hides_the_columns_own_variable() {
    let cells = table(r#"hitPolicy="FIRST""#, "n", OUTPUT, &["some x in [9] satisfies x > n|1", "x > 0|2"]);
    let cells = cells.replace("<input>", r#"<input xmlns:c="http://camunda.org/schema/1.0/dmn" c:inputVariable="x">"#);
    let folder = imported_from(CAMUNDA_7, &[unnamed("d", &[], &cells)], "");
    assert_eq!([r#"{"n": 1}"#, r#"{"n": 10}"#].map(|facts| value(&verdicts(&folder, facts), "d")), [1, 2]);
}

#[test]
fn untyped_items_may_not_have_a_field_that_would_hide_what_a_filter_reads() {
    let elements = |filter| [input("price", "number"), input("lines", ""), decision("d", "", filter)];
    assert_refused(&model(&elements("count(lines[price > 10])")), "a filter reads `price` and nothing of its items");

    for filter in ["count(lines[item.cost > price])", "{price: 2, n: count(lines[cost > price])}.n + 0 * price"] {
        let folder = imported_from("", &elements(filter), "");
        assert_eq!(value(&verdicts(&folder, r#"{"price": 2, "lines": [{"cost": 1}, {"cost": 3}]}"#), "d"), 1);
        run_imported(&folder, r#"{"price": 2, "lines": [{"cost": 3, "price": 5}]}"#).assert_fails(2, "/lines/0/price");
    }

    let folder = imported_from("", &elements("count(lines[item.cost > price]) + 0 * sum(lines.price)"), "");
    assert_eq!(value(&verdicts(&folder, r#"{"lines": [{"cost": 3, "price": 5}]}"#), "d"), 0);
}

#[test]
fn a_name_in_a_filter_that_may_be_null_is_refused_if_it_could_be_a_fact() {
    let capped = unnamed("d", &[], "count(lines[cap = null or cost < cap])");
    assert_refused(&model(std::slice::from_ref(&capped)), "`cap` may be null, so it could be a fact or a field");
    let folder = imported_from("", &[r#"<inputData name="cap"/>"#.to_owned(), capped], "");
    assert_eq!(value(&verdicts(&folder, r#"{"cap": 2, "lines": [{"cost": 1}, {"cost": 3}]}"#), "d"), 1);

    let folder = imported_from("", &[unnamed("d", &[], "count(lines[cap != null and cap > 0])")], "");
    assert_eq!(value(&verdicts(&folder, r#"{"lines": [{"cap": 1}, {}]}"#), "d"), 1);
}
