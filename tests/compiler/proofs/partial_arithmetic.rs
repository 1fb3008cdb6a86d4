//! Partial facts where columns and outputs are computed from those that are missing.

use spine_core::json;
use spine_core::partial::Interview;
use spine_project::Given;
use spine_project::evaluate::{Answerer, Mode};

use super::load;

const SCHEMA: &str = r#"{"type": "object",
  "required": ["any", "count", "amount", "small", "member", "born", "day", "at", "span"], "properties": {
    "any": {"type": "number"},
    "count": {"type": "integer"},
    "amount": {"type": "number", "minimum": 0},
    "small": {"type": "integer", "minimum": 1, "maximum": 100},
    "maybe": {"type": ["integer", "null"], "minimum": 1, "maximum": 3},
    "member": {"type": "boolean"},
    "born": {"type": "string", "format": "date"},
    "day": {"type": "string", "format": "date"},
    "at": {"type": "string", "format": "date-time"},
    "span": {"type": "string", "format": "feel:days-time-duration"}
}}"#;

/// The output of a table over `f`, or else `unknown` or the code of its error.
fn answer(body: &str, known: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.dmn.yaml");
    std::fs::write(folder.path().join("f.json"), SCHEMA).unwrap();
    let head = "id: t\nversion: 1\nhit_policy: FIRST\ninput_data: {f: {schema: f.json}}\n";
    std::fs::write(&path, format!("{head}outputs: [{{name: out, type: number}}]\n{body}\n")).unwrap();
    let interview = Interview::new(load(&path).lone_table().unwrap().clone());
    match interview.answer(&interview.read(format!(r#"{{"f": {{{known}}}}}"#).as_bytes()).unwrap()) {
        Ok(answer) => answer.decided().map_or("unknown".to_owned(), |outputs| outputs[0].to_string()),
        Err(error) => error.kind().code().to_owned(),
    }
}

/// 1 where a condition is true, and 0 where it is not.
fn of_condition(condition: &str, known: &str) -> String {
    let expression = json::written(|out| json::write_string(condition, out));
    let body = format!(
        r#"inputs:
  - {{name: holds, expression: {expression}}}
  - {{name: birth, expression: f.born, type: date, range: '[date("1920-01-01")..date("2000-06-30")]'}}
  - {{name: start, expression: f.day, type: date, range: '[date("2027-03-01")..date("2027-03-05")]'}}
rules: [{{when: {{holds: true}}, then: {{out: 1}}}}]
default: {{out: 0}}"#
    );
    answer(&body, known)
}

fn of_output(expression: &str, cell: &str) -> String {
    let body = format!(
        "inputs: [{{name: x, expression: f.any}}]
rules: [{{when: {{x: '{cell}'}}, then: {{out: {{expression: '{expression}'}}}}}}]
default: {{out: 0}}"
    );
    answer(&body, "")
}

#[test]
fn a_condition_is_decided_just_as_far_as_its_bounds_reach() {
    let age = r#"years and months duration(f.born, date("2027-06-30")).years"#;
    for (value, always, not_always) in [
        ("modulo(f.count, 7)", "in [0..6]", "< 6"),
        ("modulo(f.count, -7)", "in [-6..0]", "< 0"),
        ("modulo(f.amount, 7)", "< 7", "<= 6"),
        ("f.at.hour", "in [0..23]", "< 23"),
        ("f.at.minute", "in [0..59]", "> 0"),
        ("f.at.second", "< 60", "<= 59"),
        ("f.span.hours", "in [-23..23]", ">= 0"),
        ("day of year(f.born)", "<= 366", "<= 365"),
        ("week of year(f.born)", "<= 53", "<= 52"),
        ("day of week(f.born)", r#"!= "Holiday""#, r#"!= "Sunday""#),
        ("day of week(f.day)", r#"!= "Saturday""#, r#"!= "Friday""#),
        ("month of year(f.day)", r#"= "March""#, r#"= "March" and f.member"#),
        ("f.born.year", "in [1920..2000]", "< 2000"),
        (r#"f.born + duration("P1D")"#, r#"<= date("2000-07-01")"#, r#"< date("2000-07-01")"#),
        (r#"f.born + duration("P18Y")"#, r#"<= date("2018-06-30")"#, r#"< date("2018-06-30")"#),
        (age, ">= 27", ">= 28"),
        ("ceiling(f.amount + 0.5)", ">= 1", "> 1"),
        ("f.amount + 200", "> 100 or f.any > 0", "> 200 or f.any > 0"),
    ] {
        assert_eq!(of_condition(&format!("{value} {always}"), ""), "1", "{value} {always}");
        assert_eq!(of_condition(&format!("{value} {not_always}"), ""), "unknown", "{value} {not_always}");
    }
    assert_eq!(of_condition("f.any + f.amount > 100", r#""any": 200"#), "1");
    assert_eq!(of_condition("f.any + f.amount > 100", r#""any": 100"#), "unknown");
    assert_eq!(of_condition("f.any > f.amount", r#""any": 0"#), "0");
    assert_eq!(of_condition("f.any >= f.amount", r#""any": 0"#), "unknown");
    assert_eq!(of_condition("f.any in [-f.amount..f.amount + 5]", r#""any": 5"#), "1");
}

#[test]
fn an_output_whose_bounds_meet_is_that_value() {
    assert_eq!(of_output("min(f.amount, 0)", "-"), "0");
    assert_eq!(of_output("min(f.amount + 5, 3)", "-"), "3");
    assert_eq!(of_output("min(f.amount, 1)", "-"), "unknown");
    assert_eq!(of_output("if f.amount < 0 then f.any else 4", "-"), "4");
    assert_eq!(of_output("max(x - 500, 0)", "<= 500"), "0");
    assert_eq!(of_output("max(x - 500, 0)", "<= 501"), "unknown");
    // It is zero wherever it has a value, but it may have none.
    assert_eq!(of_output("0 / f.amount", "-"), "unknown");
}

#[test]
fn facts_with_few_values_are_tried() {
    assert_eq!(of_output("f.small - f.small", "-"), "0");
    assert_eq!(of_condition("even(f.small * (f.small + 1))", ""), "1");
    assert_eq!(of_condition("f.small * f.small != 49", ""), "unknown");
    assert_eq!(of_condition("f.small * f.small != 50", ""), "1");
    assert_eq!(of_condition("f.member or not(f.member) or f.any > 0", ""), "1");
    assert_eq!(of_condition("f.maybe = null or f.maybe >= 1", ""), "1");
    assert_eq!(of_condition("f.maybe in (1, 2, 3)", ""), "unknown");
    assert_eq!(of_output("1 / (f.small - f.small)", "-"), "arithmetic");
    assert_eq!(of_output("(f.small - 50) / (f.small - 50)", "-"), "unknown");
}

#[test]
fn values_that_a_column_refuses_are_not_tried() {
    let body = "inputs: [{name: twice, expression: f.small * 2, type: number, range: '<= 10'}]
rules: [{when: {}, then: {out: {expression: 'floor(f.small / 6)'}}}]";
    assert_eq!(answer(body, ""), "0");
}

/// The partial answer of a workflow with no facts given. `base` is always 50, and `top` has this column.
fn of_workflow(column: &str, only_if: &str) -> serde_json::Value {
    let table = |id: &str, column: &str| {
        format!(
            "id: {id}\nversion: 1\nhit_policy: FIRST\ninputs: [{column}]
outputs: [{{name: out, type: number}}]\nrules: [{{when: {{}}, then: {{out: 50}}}}]\n"
        )
    };
    let workflow = format!(
        "name: w\nversion: 1\ninput_data: {{f: {{schema: f.json}}}}\nnodes:
  - {{id: base, decision: base.dmn.yaml, inputs: [f]}}
  - {{id: top, decision: top.dmn.yaml, inputs: [f, base], only_if: '{only_if}'}}\n"
    );
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("f.json", SCHEMA);
    write("base.dmn.yaml", &table("base", "{name: x, expression: f.small}"));
    write("top.dmn.yaml", &table("top", column));
    write("workflow.yaml", &workflow);
    let answerer = Answerer::new(load(&folder.path().join("workflow.yaml")), Mode::Partial, Given::Cases).unwrap();
    serde_json::from_str(&json::written(|out| answerer.write(br#"{"input": {"f": {}}}"#, out).unwrap())).unwrap()
}

#[test]
fn an_only_if_is_settled_by_bounds_or_by_trying() {
    let column = "{name: x, expression: f.small + base.out}";
    for condition in ["modulo(f.count, 7) < 7", "f.small * f.small != 50"] {
        assert_eq!(of_workflow(column, condition)["verdicts"]["top"]["outputs"]["out"], 50, "{condition}");
        let skipped = of_workflow(column, &format!("not({condition})"));
        assert_eq!(skipped["status"], "decided", "{condition}");
        assert!(skipped["verdicts"]["top"]["outputs"].is_null(), "{condition}");
    }
    for condition in ["modulo(f.count, 7) < 6", "f.small * f.small != 49", "0 / f.amount = 0"] {
        assert_eq!(of_workflow(column, condition)["status"], "unknown", "{condition}");
    }
}

#[test]
fn a_range_may_refuse_a_valid_fact_beside_a_decided_node() {
    let column = "{name: x, expression: f.small - base.out, type: number, range: '>= 0'}";
    let answer = of_workflow(column, "base.out > 0");
    assert_eq!(answer["status"], "unknown");
    assert_eq!(answer["missing"], serde_json::json!(["f.small"]));
}
