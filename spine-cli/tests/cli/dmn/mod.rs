//! `spine import` of DMN XML, and the few elements that its tests build models from.

mod files;
mod meaning;
mod outside;
mod refusals;

use serde_json::Value;

use crate::support::{Folder, Run};

const PARCELS: &str = include_str!("parcels.dmn");
const PARCEL_TESTS: &str = include_str!("parcels-tests.xml");
const IMPORT: &str = "import m.dmn --out out";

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
