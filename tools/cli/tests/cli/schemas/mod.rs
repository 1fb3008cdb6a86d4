//! Schemas as Pydantic and zod write them.

mod decimals;

use serde_json::{Value, json};

use crate::support::{Folder, Run};

const PYDANTIC: &str = include_str!("../../../../../tests/libraries/pydantic.jsonl");
const ZOD: &str = include_str!("../../../../../tests/libraries/zod.jsonl");

/// The schema that a library wrote for an object whose `v` has this type.
fn written(ty: &str) -> String {
    let mut cases = PYDANTIC.lines().chain(ZOD.lines()).map(|line| serde_json::from_str::<Value>(line).unwrap());
    cases.find(|case| case["type"] == ty).unwrap_or_else(|| panic!("{ty}"))["schema"].to_string()
}

fn with_body(schema: &str, body: &str) -> Folder {
    let table = format!("id: t\nversion: 1\ninput_data: {{m: {{schema: s.json}}}}\n{body}");
    Folder::empty().table(table).with("s.json", schema)
}

fn evaluate(schema: &str, expression: &str, value: &Value) -> Run {
    let folder = with_body(schema, &format!("outputs: [{{name: o, expression: '{expression}'}}]"));
    folder.pipe("eval t.dmn.yaml --input -", &json!({"m": {"n": 1, "v": value}}).to_string())
}

#[track_caller]
fn output(run: &Run) -> Value {
    assert_eq!(run.exit, 0, "{run:?}");
    run.lines()[0]["outputs"]["o"].clone()
}

#[test]
fn the_manual_goes_from_either_library_to_a_passing_test() {
    let yaml = crate::manual::blocks("docs/schemas.md", "yaml");
    for schema in include_str!("../../../../../tests/libraries/manual.jsonl").lines() {
        let folder = Folder::empty().with("deposit.dmn.yaml", &yaml[0]).with("deposit.test.yaml", &yaml[1]);
        let folder = folder.with("rental.json", schema);
        for run in [folder.run("test ."), folder.run("check .")] {
            assert_eq!(run.exit, 0, "{run:?}");
        }
    }
}

#[test]
fn a_table_reads_what_has_one_type() {
    for (ty, expression, value, expected) in [
        ("timedelta", "m.v", json!("P1Y35DT5S"), json!("P400DT5S")),
        ("z.iso.duration()", r#"m.v > duration("P13D")"#, json!("P2W"), json!(true)),
        ("z.iso.time()", r#"m.v < time("10:00:00")"#, json!("09:30"), json!(true)),
        ("z.iso.datetime({local: true})", "m.v.minute", json!("2027-03-31T09:30"), json!(30)),
        ("tuple[int, float]", "sum(m.v)", json!([1, 2.5]), json!(3.5)),
        ("z.tuple([z.int().max(1)], z.int().min(2))", "m.v[-1]", json!([1, 2, 3]), json!(3)),
        ("tuple[int, float]", "m.v[2] - m.v[1] + m.v[-1]", json!([1, 2.5]), json!(4)),
        ("tuple[int, str]", "count(m.v)", json!([1, "a"]), json!(2)),
        ("dict[Literal['a', 'b'], int]", "get or else(m.v.b, 7)", json!({"a": 1}), json!(7)),
        ("z.record(z.enum(['a', 'b']), z.int())", "m.v.a + m.v.b", json!({"a": 1, "b": 2}), json!(3)),
        ("int | float", "m.v * 2", json!(1.5), json!(3)),
        ("z.float64()", "m.v * 2", json!(1.5), json!(3)),
    ] {
        assert_eq!(output(&evaluate(&written(ty), expression, &value)), expected, "{ty}");
    }
}

#[test]
fn a_table_that_reads_what_has_no_single_type_is_refused() {
    for (ty, expression, why) in [
        ("tuple[int, str]", "sum(m.v)", "untyped JSON"),
        ("StrictInt | str", "m.v + 1", "untyped JSON"),
        ("dict[str, int]", "m.v.a", "the schema gives `v` no single type"),
    ] {
        evaluate(&written(ty), expression, &Value::Null).assert_fails(2, why);
    }
}

#[test]
fn only_the_places_that_a_tuple_must_have_need_no_guard() {
    for (ty, expression) in [
        ("tuple[int, int]", "m.v[3] + 1"),
        ("tuple[int, int]", "m.v[0] + 1"),
        ("tuple[int, int]", "m.v[-3] + 1"),
        ("tuple[int, int]", "m.v[m.n] + 1"),
        ("z.tuple([z.int(), z.int().optional()])", "m.v[2] + 1"),
    ] {
        evaluate(&written(ty), expression, &Value::Null).assert_fails(2, "may be null here");
    }
    let body = "outputs: [{name: o, expression: 'm.v[2] - m.v[1] > 0'}]";
    assert_eq!(with_body(&written("tuple[int, int]"), body).findings(), [""; 0]);
}

#[test]
fn a_naive_date_time_is_told_its_format() {
    let run = evaluate(&written("NaiveDatetime"), "m.n", &json!("2027-03-31T09:30:00"));
    assert!(run.exit != 0 && format!("{run:?}").contains("date-time-local"), "{run:?}");
}

#[test]
fn years_are_days_only_under_the_format_that_says_so() {
    let body = "inputs: [{name: wait, type: duration}]\noutputs: [{name: o, expression: wait}]";
    let folder = Folder::empty().table(format!("id: t\nversion: 1\n{body}"));
    let run = folder.pipe("eval t.dmn.yaml --input -", r#"{"wait": "P1Y"}"#);
    assert!(run.exit != 0 && format!("{run:?}").contains("is not a duration of days and time"), "{run:?}");
}

#[test]
fn zods_months_are_given_no_length() {
    let schema = written("z.iso.duration()");
    assert_eq!(output(&evaluate(&schema, "m.n", &json!("P1Y2M"))), json!(1));
    assert_eq!(output(&evaluate(&schema, "m.v", &json!("P0Y0M3DT1M"))), json!("P3DT1M"));
    for months in ["P1M", "P1Y", "P0Y10M3D"] {
        let run = evaluate(&schema, "m.v", &json!(months));
        assert!(run.exit != 0 && format!("{run:?}").contains("years and months have no fixed length"), "{run:?}");
    }
}

#[test]
fn pydantics_bound_on_anything_but_a_number_is_refused() {
    for keywords in [r#""ge": 0"#, r#""format": "date", "ge": "2020-01-01""#] {
        let schema = format!(r#"{{"type": "object", "properties": {{"v": {{"type": "string", {keywords}}}}}}}"#);
        evaluate(&schema, "m.n", &Value::Null).assert_fails(2, "does not enforce this use of `ge`");
    }
}

#[test]
fn a_proof_assumes_the_bounds_that_are_enforced_and_no_others() {
    for (ty, expression, cell, has_gap) in [
        ("Annotated[float, Field(gt=1e-300, le=1e300)]", "m.v", "> 0", false),
        ("Annotated[float, Field(gt=1e-300, le=1e300)]", "m.v", "> 0.001", true),
        ("z.float64()", "m.v", "< 1000000", true),
        ("z.tuple([z.int().max(1)], z.int().min(2))", "m.v[-1]", "<= 1", true),
        ("z.tuple([z.int().max(1)], z.int().min(2))", "m.v[1]", ">= 2", true),
        ("z.intersection(z.number().min(1), z.number().max(6))", "m.v", "[1..6]", false),
    ] {
        let body = format!(
            "inputs: [{{name: x, expression: '{expression}'}}]\noutputs: [o]\nrules: [{{when: {{x: '{cell}'}}, then: {{o: 1}}}}]"
        );
        let findings = with_body(&written(ty), &body).findings();
        assert!(findings.iter().all(|it| it.starts_with("gap") || it.starts_with("unproven")), "{ty}: {findings:?}");
        assert_eq!(!findings.is_empty(), has_gap, "{ty}, {cell}");
    }
}

#[test]
fn an_example_is_valid_in_the_fields_that_no_table_reads() {
    for ty in ["tuple[int, str]", "StrictFloat | str", "Annotated[dict[str, int], Field(min_length=1, max_length=2)]"] {
        let table = |limit: u8| format!("outputs: [{{name: o, expression: m.n > {limit}}}]");
        let old = std::fs::read(with_body("", &table(1)).path("t.dmn.yaml")).unwrap();
        let run = with_body(&written(ty), &table(2))
            .with("old.dmn.yaml", old)
            .run("diff old.dmn.yaml t.dmn.yaml --format json");
        assert!(run.stdout.contains(r#""n":2"#) && run.stdout.contains(r#""v":"#), "{ty}: {run:?}");
    }
}

#[test]
fn a_schema_can_be_checked_before_a_table_names_it() {
    let folder = Folder::empty().with("s.json", written("tuple[int, int]"));
    assert_eq!(folder.run("check s.json").stderr, "checked 0 tables and 1 schema: 0 errors, 0 warnings\n");
    let folder = folder.with("own/schemas/s.json", r#"{"type": "array", "contains": {}}"#);
    folder.run("check own").assert_fails(2, "own/schemas/s.json:1:19");
}
