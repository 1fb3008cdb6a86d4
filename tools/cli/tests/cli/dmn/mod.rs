//! `spine import` of DMN XML, and the few elements that its tests build models from.

mod camunda_7;
mod engines;
mod files;
mod functions;
mod imports;
mod meaning;
mod names;
mod outside;
mod refusals;
mod tck;

use serde_json::Value;

use crate::support::{Folder, Run};

const PARCELS: &str = include_str!("parcels.dmn");
const PARCEL_TESTS: &str = include_str!("parcels-tests.xml");
const IMPORT: &str = "import m.dmn --out out";
const OUTPUT: &str = "<output/>";

/// What each tool puts on a model's root.
const CAMUNDA: &str = r#"exporter="Camunda Modeler""#;
const CAMUNDA_7: &str = r#"xmlns:m="http://camunda.org/schema/modeler/1.0" m:executionPlatform="Camunda Platform""#;
const CAMUNDA_8: &str = r#"xmlns:m="http://camunda.org/schema/modeler/1.0" m:executionPlatform="Camunda Cloud""#;
const DROOLS: &str = r#"xmlns:kie="http://www.drools.org/kie/dmn/1.2""#;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// FEEL as a literal expression. An element stays as it is.
fn logic(text: &str) -> String {
    let literal = || format!("<literalExpression><text>{}</text></literalExpression>", escaped(text));
    if text.starts_with('<') { text.to_owned() } else { literal() }
}

/// Each element is on a line of its own, from line 2.
fn model(elements: &[String]) -> String {
    let root = r#"<definitions xmlns="https://www.omg.org/spec/DMN/20240513/MODEL/" name="m">"#;
    format!("{root}\n{}\n</definitions>", elements.join("\n"))
}

fn model_from(tool: &str, elements: &[String]) -> String {
    model(elements).replacen("<definitions", &format!("<definitions {tool}"), 1)
}

#[track_caller]
fn imported_from(tool: &str, elements: &[String], flags: &str) -> Folder {
    let folder = with_model(model_from(tool, elements));
    succeeded(folder.run(&format!("{IMPORT}{flags}")));
    folder
}

fn input(name: &str, ty: &str) -> String {
    format!(r#"<inputData name="{name}"><variable name="{name}" typeRef="{ty}"/></inputData>"#)
}

fn decision(name: &str, ty: &str, body: &str) -> String {
    format!(r#"<decision id="{name}" name="{name}"><variable name="{name}" typeRef="{ty}"/>{}</decision>"#, logic(body))
}

/// A knowledge model whose parameter is `x`.
fn function(name: &str, ty: &str, body: &str) -> String {
    let logic =
        format!(r#"<encapsulatedLogic><formalParameter name="x" typeRef="{ty}"/>{}</encapsulatedLogic>"#, logic(body));
    format!(r#"<businessKnowledgeModel name="{name}">{logic}</businessKnowledgeModel>"#)
}

/// A table of one input. A rule is its cell and then its outputs, with `|` between them.
fn table(attributes: &str, input: &str, outputs: &str, rules: &[impl AsRef<str>]) -> String {
    let entry = |tag: &str, text: &str| format!("<{tag}><text>{}</text></{tag}>", escaped(text));
    let rule = |rule: &str| -> String {
        let tags = std::iter::once("inputEntry").chain(std::iter::repeat("outputEntry"));
        tags.zip(rule.split('|')).map(|(tag, text)| entry(tag, text)).collect()
    };
    let rules = rules.iter().fold(String::new(), |all, one| all + "<rule>" + &rule(one.as_ref()) + "</rule>");
    format!(
        "<decisionTable {attributes}><input>{}</input>{outputs}{rules}</decisionTable>",
        entry("inputExpression", input)
    )
}

fn with_model(xml: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("m.dmn", xml)
}

#[track_caller]
fn succeeded(run: Run) -> Run {
    assert_eq!(run.exit, 0, "{}{}", run.stdout, run.stderr);
    run
}

fn run_imported(folder: &Folder, facts: &str) -> Run {
    folder.pipe("run out/workflow.yaml --input - --format json --record record.json", facts)
}

#[track_caller]
fn verdicts(folder: &Folder, facts: &str) -> Value {
    let verdicts = succeeded(run_imported(folder, facts)).lines().remove(0)["verdicts"].take();
    std::fs::remove_file(folder.path("record.json")).unwrap();
    verdicts
}

fn written(folder: &Folder, path: &str) -> String {
    std::fs::read_to_string(folder.path("out").join(path)).unwrap()
}

fn value(verdicts: &Value, node: &str) -> Value {
    verdicts[node]["outputs"].get("value").unwrap_or_else(|| panic!("no `{node}` in {verdicts}")).clone()
}

/// As modellers write it, with no variable.
fn unnamed(name: &str, requires: &[&str], body: &str) -> String {
    let link =
        |id: &&str| format!(r##"<informationRequirement><requiredDecision href="#{id}"/></informationRequirement>"##);
    format!(
        r#"<decision id="{name}" name="{name}">{}{}</decision>"#,
        requires.iter().map(link).collect::<String>(),
        logic(body)
    )
}

#[track_caller]
fn assert_refused(xml: &str, message: &str) {
    let folder = with_model(xml);
    folder.run(IMPORT).assert_fails(2, message);
    assert!(!folder.path("out").exists());
}
