//! Imported models give the values that DMN does.

use serde_json::json;

use super::*;

fn imported(elements: &[String], flags: &str) -> Folder {
    imported_from("", elements, flags)
}

#[test]
fn expressions_keep_their_meaning() {
    let sign = table("", "x", OUTPUT, &[r#"< 0|"minus""#, r#"> 0|"plus""#]);
    let entry =
        |name: &str, body: &str| format!(r#"<contextEntry><variable name="{name}"/>{}</contextEntry>"#, logic(body));
    let context = format!("<context>{}{}</context>", entry("n", "n - 5"), entry("its sign", "sign(n)"));
    let cases = [
        ("", "a-b - n", json!(8)),
        ("", "twice(twice(n + 1) + 1)", json!(14)),
        ("", "{x: 1, y: twice(x + n) + x}.y", json!(7)),
        ("", "apply(function(k: number) k * n)", json!(6)),
        ("", &context, json!({"n": -3, "its sign": "minus"})),
        ("", "if n > 5 then sign(0) else sign(n)", json!("plus")),
        ("", "for i in [-1, 0], j in [1, 2] return sign(i * j)", json!(["minus", "minus", null, null])),
        ("", "[{n: 1}, {n: 7}][n > 1].n", json!([7])),
        ("", "for i in n..n + 2 return twice(i)", json!([4, 6, 8])),
        ("", "sort([{n: 1}, {n: 7}, {n: 3}], function(n, m) twice(m.n) < twice(n.n)).n", json!([7, 3, 1])),
        ("", r#"split(delimiter: "\s", string: replace("a1b", "\d", " $0 "))"#, json!(["a", "1", "b"])),
        ("", "[{a: 1}, {a: 2, n: 5}][n > 1].a", json!([2])),
        ("", "sum(for i in [n, 3] return digit(i))", json!(5)),
        ("", r#"<literalExpression typeRef="number"><text>[n]</text></literalExpression>"#, json!(2)),
        ("", r#"<literalExpression typeRef="tDigit"><text>n * 5</text></literalExpression>"#, json!(null)),
        ("", "decimal(n / 3, 2.5)", json!(0.67)),
        ("", "sum([1, 2][item > n])", json!(null)),
        ("", "[digit(n), digit(n * 5)]", json!([2, null])),
        ("number", "[1, 3][item > n]", json!(3)),
        ("tDigits", "n", json!([2])),
        ("", r#"upper case(["a", "b"][item = "b"])"#, json!("B")),
        ("", r#"{gap: date("2027-03-01") - date("2027-02-01")}"#, json!({"gap": "P28D"})),
        ("", r#"duration("P1D") * n"#, json!("P2D")),
        ("", r#""no: \"x\"\n# \u00FC""#, json!("no: \"x\"\n# ü")),
        ("", r#""null""#, json!("null")),
        ("", "n /* twice */ * 2 // not / 4\n + 1", json!(5)),
        ("", "2027-01-31", json!(1995)),
        ("", "for i in [1, 2] return for j in [n] return i * j", json!([[2], [4]])),
        ("", "for i\nin [1, 2], j in [n] return [i * j]", json!([[2], [4]])),
        ("", "[[n] in (= [2]), n in // =\n [1, 2], n in ((n - 1) * 2, 9)]", json!([true, true, true])),
        ("", "if n in ]1..n + 1[ then 7[1] else 0", json!(7)),
        ("", "{n-1: 7, b: n-1}.b * 1 + n-1", json!(8)),
    ];
    let mut elements = vec![
        r#"<itemDefinition name="tDigit"><typeRef>number</typeRef><allowedValues><text>[0..9]</text></allowedValues>
           </itemDefinition><itemDefinition name="tDigits" isCollection="true"><typeRef>tDigit</typeRef></itemDefinition>"#
            .to_owned(),
        input("n", "number"),
        input("a-b", "Any"),
        function("twice", "", "x + x"),
        function("apply", "", "x(3)"),
        function("digit", "tDigit", "x"),
        function("sign", "number", &sign),
    ];
    elements.extend(cases.iter().enumerate().map(|(at, (ty, body, _))| decision(&format!("d{at}"), ty, body)));
    let verdicts = verdicts(&imported(&elements, ""), r#"{"n": 2, "a-b": 10}"#);
    for (at, (_, body, expected)) in cases.iter().enumerate() {
        assert_eq!(value(&verdicts, &format!("d{at}")), *expected, "{body}");
    }
}

/// A table is a node where it is sure to be evaluated, and an expression elsewhere.
#[test]
fn every_hit_policy_agrees_with_the_standard_as_a_node_and_as_an_expression() {
    let rules = ["[1..3]|20", "2, 3|10", "not(< 3, > 4)|30", "? * 2 = 8|30"];
    let ranked = "<output><outputValues><text>30, 10, 20</text></outputValues></output>";
    // What it gives for 0, 1, 2, 3 and 4.
    let policies = [
        (r#""FIRST""#, json!([null, 20, 20, 20, 30])),
        (r#""PRIORITY""#, json!([null, 20, 10, 30, 30])),
        (r#""RULE ORDER""#, json!([null, [20], [20, 10], [20, 10, 30], [30, 30]])),
        (r#""OUTPUT ORDER""#, json!([null, [20], [10, 20], [30, 10, 20], [30, 30]])),
        (r#""COLLECT""#, json!([null, [20], [20, 10], [20, 10, 30], [30, 30]])),
        (r#""COLLECT" aggregation="SUM""#, json!([null, 20, 30, 60, 60])),
        (r#""COLLECT" aggregation="MIN""#, json!([null, 20, 10, 10, 30])),
        (r#""COLLECT" aggregation="MAX""#, json!([null, 20, 20, 30, 30])),
        (r#""COLLECT" aggregation="COUNT""#, json!([0, 1, 2, 3, 2])),
        (r#""UNIQUE""#, json!([null, 20, null, null, null])),
        (r#""ANY""#, json!([null, 20, null, null, 30])),
    ];
    for (policy, expected) in policies {
        let elements = [
            input("n", "number"),
            function("t", "number", &table(&format!("hitPolicy={policy}"), "x", ranked, &rules)),
            decision("node", "", "t(n)"),
            decision("looped", "", "for i in [0, 1, 2, 3, 4] return t(i)"),
        ];
        let folder = imported(&elements, " --null-on-no-match");
        for (n, own) in expected.as_array().unwrap().iter().enumerate() {
            let facts = format!(r#"{{"n": {n}}}"#);
            if n > 0 && own.is_null() {
                let run = run_imported(&folder, &facts);
                assert!(run.exit == 3 && run.stderr.contains("multiple-match"), "{policy} {n}: {run:?}");
                _ = std::fs::remove_file(folder.path("record.json"));
                continue;
            }
            let verdicts = verdicts(&folder, &facts);
            assert_eq!((&value(&verdicts, "node"), &value(&verdicts, "looped")), (own, &expected), "{policy} {n}");
        }
    }
}

#[test]
fn an_empty_sum_is_zero_with_a_note_unless_null_is_asked_for() {
    let sum = table(r#"hitPolicy="COLLECT" aggregation="SUM""#, "n", OUTPUT, &["> 5|1"]);
    let folder = with_model(model(&[input("n", "number"), decision("d", "", &sum)]));
    assert!(succeeded(folder.run(IMPORT)).stderr.contains("Spine gives 0 where DMN gives null"));
    assert_eq!(value(&verdicts(&folder, r#"{"n": 1}"#), "d"), 0);
}

#[test]
fn a_modellers_file_has_its_facts_and_types_inferred() {
    let band =
        table("", "person.age", r#"<output name="band" typeRef="string"/>"#, &[r#"< 18|"child""#, r#">= 18|"adult""#]);
    let band = band.replace("<inputExpression>", r#"<inputExpression typeRef="string">"#);
    let rules = [r#""child"|0"#, "rate > 100|100", "|rate * count(trips[km > 5])"];
    let fare = table(r#"hitPolicy="FIRST""#, "band", r#"<output name="value" typeRef="long"/>"#, &rules);
    let requirement = r##"<informationRequirement><requiredDecision href="#Decision_1"/></informationRequirement>"##;
    let folder = with_model(model(&[
        format!(r#"<decision id="Decision_2" name="Fare">{requirement}{fare}</decision>"#),
        format!(r#"<decision id="Decision_1" name="Age band">{band}</decision>"#),
    ]));
    let told = succeeded(folder.run(IMPORT)).stderr;
    assert!(told.contains("it is declared as string, but is imported as number"), "{told}");
    assert!(told.contains("`person` ({age: number}), `rate` (number), `trips` (list of {km: number})"), "{told}");
    let fare = |age, rate| {
        let facts = json!({"person": {"age": age}, "rate": rate, "trips": [{"km": 3}, {"km": 8}, {"km": 9}]});
        value(&verdicts(&folder, &facts.to_string()), "fare")
    };
    assert_eq!([fare(9, 4), fare(30, 4), fare(30, 400)], [0, 8, 100]);
}

#[test]
fn untyped_facts_that_are_put_in_order_are_numbers() {
    let folder = imported(&[decision("d", "", &table("", "total", OUTPUT, &["> limit|1", "<= limit|2"]))], "");
    assert_eq!(value(&verdicts(&folder, r#"{"total": 10, "limit": 9}"#), "d"), 1);
}

#[test]
fn a_fact_is_optional_only_where_the_model_expects_null() {
    let elements = [input("a", "number"), input("b", "number"), decision("d", "", "if a = null then b else a")];
    let folder = imported(&elements, "");
    assert_eq!(value(&verdicts(&folder, r#"{"a": null, "b": 2}"#), "d"), 2);
    run_imported(&folder, r#"{"a": 1, "b": null}"#).assert_fails(2, "/b");
}

#[test]
fn a_column_does_not_hide_the_fact_that_it_is_named_after() {
    let lookup = table("", "x", OUTPUT, &["-|x * 100 + y"]);
    let function =
        function("t", "number", &lookup).replace("<decisionTable", r#"<formalParameter name="y"/><decisionTable"#);
    let folder = imported(&[input("x", "number"), input("y", "number"), function, decision("d", "", "t(y, x)")], "");
    assert_eq!(value(&verdicts(&folder, r#"{"x": 1, "y": 2}"#), "d"), 201);
}

#[test]
fn an_output_hides_no_declared_input_and_is_refused_if_two_decisions_have_it() {
    let offer = |name| {
        unnamed(name, &[], &table("", "price", r#"<output name="price"/><output name="rate"/>"#, &["-|price * 0.8|1"]))
    };
    let saving = unnamed("Saving", &["Offer"], "price - Offer.price");
    let folder = imported(&[input("price", "number"), offer("Offer"), saving], "");
    assert_eq!(value(&verdicts(&folder, r#"{"price": 100}"#), "saving"), 20);

    let both = model(&[input("price", "number"), offer("A"), offer("B"), unnamed("C", &["A", "B"], "rate")]);
    with_model(both).run(IMPORT).assert_fails(2, "`rate` could come from any of the decisions `A`, `B`");
}

#[test]
fn facts_in_date_arithmetic_are_inferred() {
    let late = table("", "returned - due", OUTPUT, &[r#"< duration("P3D")|0"#, r#">= duration("P3D")|1"#]);
    let year = unnamed("year", &[], "date(placed).year");
    let folder = imported(&[unnamed("late", &[], &late), unnamed("days", &[], "(end - start).days"), year], "");
    let facts = r#"{"returned": "2027-01-05", "due": "2027-01-01", "end": "2027-01-09", "start": "2027-01-01", "placed": "2026-05-01"}"#;
    assert_eq!(["late", "days", "year"].map(|node| value(&verdicts(&folder, facts), node)), [1, 8, 2026]);
}
