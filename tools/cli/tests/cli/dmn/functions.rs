//! Knowledge models, decision services, and functions as values.

use serde_json::json;

use super::*;

fn service() -> [String; 5] {
    let input = r#"<inputData id="n" name="n"><variable name="n" typeRef="string"/></inputData>"#;
    let links = r##"<outputDecision href="#greeting"/><inputDecision href="#title"/><inputData href="#n"/>"##;
    let requires = r##"<informationRequirement><requiredDecision href="#title"/></informationRequirement>"##;
    [
        input.to_owned(),
        decision("title", "string", r#""Dr ""#),
        decision("greeting", "string", &(requires.to_owned() + &logic("title + n"))),
        format!(r#"<decisionService name="greet"><variable name="greet"/>{links}</decisionService>"#),
        decision("d", "", r#"[greet("Ada", "Ms "), greet(title: "Sir ", n: ["Tom"])]"#),
    ]
}

#[test]
fn a_knowledge_model_is_a_library_function_and_a_context_is_let() {
    let entry =
        |name: &str, body: &str| format!(r#"<contextEntry><variable name="{name}"/>{}</contextEntry>"#, logic(body));
    let result = format!("<contextEntry>{}</contextEntry>", logic("net + tax"));
    let context = format!("<context>{}{}{result}</context>", entry("net", "n * 10"), entry("tax", "vat on(net)"));
    let folder = imported_from(
        "",
        &[input("n", "number"), function("vat on", "number", "x * 0.2"), decision("d", "", &context)],
        "",
    );
    let (library, table) = (written(&folder, "functions.lib.yaml"), written(&folder, "tables/d.dmn.yaml"));
    assert!(library.contains("  vat on:\n    parameters: {x: number}\n    expression: \"x * 0.2\""), "{library}");
    assert!(table.contains("let:\n  net: \"n * 10\"\n  tax: \"vat on(net)\"\n"), "{table}");
    assert_eq!(value(&verdicts(&folder, r#"{"n": 3}"#), "d"), json!(36));
}

#[test]
fn a_service_makes_its_decisions_again_from_its_arguments() {
    let verdicts = verdicts(&imported_from("", &service(), ""), r#"{"n": "Eve"}"#);
    assert_eq!(value(&verdicts, "d"), json!(["Ms Ada", "Sir Tom"]));
    assert_eq!(value(&verdicts, "greeting"), json!("Dr Eve"));
}

#[test]
fn a_test_may_call_a_service_with_what_dmn_would_convert() {
    let case = |argument: &str, expected: &str| {
        format!(
            r#"<testCase type="decisionService" invocableName="greet"><inputNode name="n">{argument}</inputNode>
            <inputNode name="title"><value>Mx </value></inputNode>
            <resultNode name="greeting"><expected>{expected}</expected></resultNode></testCase>"#
        )
    };
    let listed = case("<list><item><value>Kim</value></item></list>", "<value>Mx Kim</value>");
    let number = case(r#"<value xsi:type="decimal">10</value>"#, r#"<value xsi:nil="true"/>"#);
    let cases = format!(r#"<testCases xmlns:xsi="urn:xsi">{listed}{number}</testCases>"#);
    let folder = with_model(model(&service())).with("t.xml", cases);
    succeeded(folder.run(&format!("{IMPORT} --tests t.xml")));
    assert!(succeeded(folder.run("test out")).stdout.contains("2 cases: 2 passed"));
}

#[test]
fn functions_as_values_and_conversions_keep_their_meaning() {
    let cases = [
        ("", "(function(a) function(b) a * b)(n)(5)", json!(10)),
        ("", "{add: function(a, b) a + b, sum: add(b: 1, a: n)}.sum", json!(3)),
        ("", "(if n > 1 then twice else function(x) 0)(4)", json!(8)),
        ("", "(function(f: function) f(-n))(abs)", json!(2)),
        ("", "twice([n])", json!(4)),
        ("", "(function(days: list<number>) count(days))(n)", json!(1)),
        ("date and time", "date(2027, 1, n)", json!("2027-01-02T00:00:00Z")),
        ("", r#"[n instance of number, twice instance of function, "n" instance of date]"#, json!([true, true, false])),
        ("", r#"date(2027, 1, 31) + duration("P" + string(n) + "M")"#, json!("2027-03-31")),
    ];
    for (ty, body, expected) in cases {
        let folder = imported_from(
            "",
            &[input("n", "number"), function("twice", "number", "x * 2"), decision("d", ty, body)],
            "",
        );
        let facts = if written(&folder, "workflow.yaml").contains("input_data") { r#"{"n": 2}"# } else { "{}" };
        assert_eq!(value(&verdicts(&folder, facts), "d"), expected, "{body}");
    }
    let listed = [input("n", "number"), decision("d", "", "[abs, function(x) x][n]")];
    assert_refused(&model(&listed), "<decision> `d`: a function is used where a value is needed at run time");
}

#[test]
fn the_clock_is_a_fact_with_a_name_of_its_own() {
    let folder = with_model(model(&[input("today", "number"), decision("d", "", "today().year + now().hour + today")]));
    assert!(succeeded(folder.run(IMPORT)).stderr.contains("`today()` reads the clock, and a verdict must replay"));
    let facts = r#"{"today": 100, "today_2": "2027-01-31", "now": "2027-01-31T09:00:00Z"}"#;
    assert_eq!(value(&verdicts(&folder, facts), "d"), json!(2136));
}

#[test]
fn only_drools_passes_over_the_type_of_an_entry() {
    let entry = format!(r#"<contextEntry><variable name="ages" typeRef="boolean"/>{}</contextEntry>"#, logic("[1, 2]"));
    let elements = [decision("d", "", &format!("<context>{entry}</context>"))];
    assert_eq!(value(&verdicts(&imported_from(DROOLS, &elements, ""), "{}"), "d"), json!({"ages": [1, 2]}));
    assert_refused(&model(&elements), "the value's type is number, but it is declared as boolean");
}
