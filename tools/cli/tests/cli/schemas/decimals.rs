//! One schema stands for `Decimal` and for `float | str`.

use serde_json::json;

use super::{evaluate, output, with_body, written};

#[test]
fn it_takes_any_text_unless_a_table_reads_it() {
    let schema = written("StrictFloat | str");
    assert_eq!(output(&evaluate(&schema, "m.n", &json!("n/a"))), json!(1));
    assert_eq!(output(&evaluate(&schema, "m.v * 2", &json!("1.5"))), json!(3));
    assert_eq!(output(&evaluate(&schema, "m", &json!("1.5"))), json!({"n": 1, "v": 1.5}));
    let run = evaluate(&schema, "m.v * 2", &json!("n/a"));
    assert!(run.exit != 0 && format!("{run:?}").contains("/m/v"), "{run:?}");
}

#[test]
fn bounds_make_it_a_decimal_even_if_nothing_reads_it() {
    let run = evaluate(&written("Annotated[Decimal, Field(ge=0)]"), "m.n", &json!("-1"));
    assert!(run.exit != 0 && format!("{run:?}").contains("must be at least 0"), "{run:?}");
}

#[test]
fn an_output_with_its_schema_is_a_decimal() {
    let body = "outputs: [{name: o, schema: 's.json#/properties/v', expression: 1 + 1}]";
    let run = with_body(&written("Decimal"), body).pipe("eval t.dmn.yaml --input -", r#"{"m": {"n": 1, "v": 1}}"#);
    assert_eq!(output(&run), json!(2));
}

#[test]
fn a_record_replays_with_the_text_that_it_took() {
    let workflow =
        "name: w\nversion: 1\ninput_data: {m: {schema: s.json}}\nnodes: [{id: t, decision: t.dmn.yaml, inputs: [m]}]";
    let folder = with_body(&written("StrictFloat | str"), "outputs: [{name: o, expression: m.n}]");
    let folder = folder.with("workflow.yaml", workflow).with("facts.json", r#"{"m": {"n": 1, "v": "n/a"}}"#);
    for command in ["run workflow.yaml --input facts.json --record r.json", "replay r.json"] {
        let run = folder.run(command);
        assert_eq!(run.exit, 0, "{run:?}");
    }
}
