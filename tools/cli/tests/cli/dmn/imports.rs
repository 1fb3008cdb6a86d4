//! Models that import others.

use serde_json::json;

use super::*;

fn file(name: &str, elements: &[String]) -> String {
    model_from(&format!(r#"namespace="urn:{name}""#), elements)
}

fn import(prefix: &str, name: &str, location: &str) -> String {
    format!(r#"<import name="{prefix}" namespace="urn:{name}" locationURI="{location}"/>"#)
}

fn requiring(href: &str, body: &str) -> String {
    format!(r#"<informationRequirement><requiredDecision href="{href}"/></informationRequirement>{}"#, logic(body))
}

fn rates() -> String {
    let digit = r#"<itemDefinition name="tDigit"><typeRef>number</typeRef><allowedValues><text>[0..9]</text></allowedValues></itemDefinition>"#;
    file(
        "rates",
        &[digit.to_owned(), input("n", "tDigit"), function("twice", "number", "x * 2"), decision("base", "", "n + 1")],
    )
}

#[test]
fn an_import_brings_types_inputs_functions_and_decisions() {
    for (prefix, path) in [("our rates", "our rates."), ("", "")] {
        let body = requiring("urn:rates#base", &format!("{path}twice({path}base) + {path}n + m"));
        let own =
            [import(prefix, "rates", "sub/r.dmn"), input("m", &format!("{path}tDigit")), decision("d", "", &body)];
        let folder = with_model(file("m", &own)).with("sub/r.dmn", rates());
        succeeded(folder.run(IMPORT));
        assert_eq!(value(&verdicts(&folder, r#"{"n": 3, "m": 1}"#), "d"), json!(12));
        run_imported(&folder, r#"{"n": 3, "m": 10}"#).assert_fails(2, "/m: ");
    }
}

#[test]
fn a_model_that_is_imported_twice_has_its_facts_once_and_a_test_can_set_them() {
    let middle = |name: &str, sum: &str| file(name, &[import("r", "rates", ""), decision(name, "", sum)]);
    let links = r#"<informationRequirement><requiredDecision href="urn:a#a"/></informationRequirement>"#;
    let body = links.to_owned() + &requiring("urn:b#b", "A.a + B.b");
    let case = r#"<testCases xmlns:xsi="urn:xsi"><testCase>
        <inputNode name="n" namespace="urn:rates"><value xsi:type="decimal">2</value></inputNode>
        <resultNode name="d"><expected><value xsi:type="decimal">220</value></expected></resultNode>
        </testCase></testCases>"#;
    let folder =
        with_model(file("m", &[import("A", "a", "moved.dmn"), import("B", "b", ""), decision("d", "", &body)]))
            .with("first.dmn", middle("a", "r.n * 10"))
            .with("second.dmn", middle("b", "r.n * 100"))
            .with("deep/r.dmn", rates())
            .with("t.xml", case);
    succeeded(folder.run(&format!("{IMPORT} --tests t.xml")));
    assert!(succeeded(folder.run("test out")).stdout.contains("1 case: 1 passed"));
}

#[test]
fn nothing_outside_the_folder_is_read_until_root_takes_it_in() {
    let folder = Folder::empty().with("r.dmn", rates());
    let absolute = folder.path("r.dmn").display().to_string();
    let mut folder = folder.with("own/keep", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&absolute, folder.path("own/link.dmn")).unwrap();
    for location in ["../r.dmn", "..\\r.dmn", "link.dmn", &absolute, &format!("file://{absolute}")] {
        folder =
            folder.with("own/m.dmn", file("m", &[import("r", "rates", location), decision("d", "", "r.twice(2)")]));
        folder.run("import own/m.dmn --out out").assert_fails(2, "line 2, <import> `r`: no model in");
        assert!(!folder.path("out").exists());
    }
    succeeded(folder.run("import own/m.dmn --out out --root ."));
    assert_eq!(value(&verdicts(&folder, "{}"), "d"), json!(4));
}

#[test]
fn a_fault_in_an_import_names_its_file() {
    let own = file("m", &[import("r", "rates", "r.dmn"), decision("d", "", "r.f(1)")]);
    for (elements, message) in [
        (
            function("f", "", "x +"),
            "in r.dmn, line 2, <literalExpression> in <businessKnowledgeModel> `f`: cannot read",
        ),
        (import("m", "m", "m.dmn"), "models form a cycle: `m.dmn` imports `r.dmn` imports `m.dmn`"),
        ("<unclosed>".to_owned(), "in r.dmn, line 3: this is not well-formed XML"),
    ] {
        with_model(&own).with("r.dmn", file("rates", &[elements])).run(IMPORT).assert_fails(2, message);
    }
    let twins = with_model(&own).with("a.dmn", rates()).with("b.dmn", rates());
    twins.run(IMPORT).assert_fails(2, "`a.dmn`, `b.dmn` all have the namespace `urn:rates`");
}

#[test]
fn a_model_of_types_or_functions_alone_becomes_files_that_check() {
    let ty = r#"<itemDefinition name="tAge"><typeRef>number</typeRef></itemDefinition>"#.to_owned();
    for (element, path) in [(ty, "schemas/t_age.json"), (function("twice", "number", "x * 2"), "functions.lib.yaml")] {
        let folder = imported_from("", &[element], "");
        assert!(written(&folder, path).contains("number"));
        succeeded(folder.run("check out"));
    }
}
