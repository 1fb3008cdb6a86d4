//! Spine takes and refuses the values that Pydantic and zod do. `tests/libraries/generate.py` wrote their verdicts.

use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::json::{self, Json};
use spine_core::language::Language;
use spine_core::schema::SchemaFile;
use spine_core::table::Table;
use spine_core::temporal::Unit;
use spine_core::value::Value;
use spine_project::Loader;

fn table(schema: &str, expression: &str) -> Result<Arc<Table>, String> {
    let yaml = format!(
        "id: t\nversion: 1\ninput_data: {{m: {{schema: s.json}}}}\noutputs: [{{name: o, expression: '{expression}'}}]"
    );
    let loader = Loader::in_memory([("t.dmn.yaml".into(), yaml.into()), ("s.json".into(), schema.into())]);
    loader.one(Path::new("t.dmn.yaml"), Loader::table).map_err(|(_, faults)| faults[0].message.clone())
}

fn facts(value: &str) -> String {
    format!(r#"{{"m": {{"n": 1, "v": {value}}}}}"#)
}

/// How many values there are, and those on which Spine differs.
fn differences(cases: &str) -> (usize, Vec<String>) {
    let (mut count, mut found) = (0, Vec::new());
    for line in cases.lines() {
        let tape = json::parse(line).unwrap();
        let get = |key: &str| tape.root().get(key).unwrap();
        let name = format!("{} ({})", get("type").string(), get("mode").string());
        // Only reading it tells a decimal from `float | str`.
        let expression = if name.contains("Decimal") { "m.v = null" } else { "m.n" };
        let table = table(get("schema").source(), expression).unwrap_or_else(|why| panic!("{name}: {why}"));
        for (verdict, is_valid) in [("accepted", true), ("refused", false)] {
            for value in get(verdict).items().map(Json::source) {
                count += 1;
                if table.read_facts(facts(value).as_bytes()).is_ok() != is_valid {
                    found.push(format!("{name} {verdict} {value}"));
                }
            }
        }
    }
    (count, found)
}

fn assert_differences(library: &str, cases: &str) {
    let (count, found) = differences(cases);
    assert!(count > 700, "{count}");
    insta::with_settings!({snapshot_path => "../libraries", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(library, format!("Of {count} values, Spine differs on these:\n{}", found.join("\n")));
    });
}

#[test]
fn pydantic_differs_only_where_its_schema_does_not_say_what_it_checks() {
    assert_differences("pydantic", include_str!("../libraries/pydantic.jsonl"));
}

#[test]
fn zod_differs_only_where_its_schema_does_not_say_what_it_checks() {
    assert_differences("zod", include_str!("../libraries/zod.jsonl"));
}

#[test]
fn a_duration_is_as_long_as_pydantic_takes_it_to_be() {
    let schema =
        r#"{"type": "object", "required": ["v"], "properties": {"v": {"type": "string", "format": "duration"}}}"#;
    let table = table(schema, "m.v").unwrap();
    for line in include_str!("../libraries/durations.jsonl").lines() {
        let tape = json::parse(line).unwrap();
        let read = table.read_facts(facts(tape.root().get("text").unwrap().source()).as_bytes()).unwrap();
        let length = Unit::Duration.parse(&tape.root().get("seconds").unwrap().string()).unwrap();
        assert_eq!(read[0], Value::Object(vec![length.into()]), "{line}");
    }
}

#[test]
fn a_schema_in_language_1_keeps_the_type_that_it_had() {
    let time = r#"{"type": "string", "pattern": "^(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d$"}"#;
    for (schema, then, now) in [
        (time, Some("string"), Some("time")),
        (r#"{"anyOf": [{"type": "integer"}, {"type": "number"}]}"#, None, Some("number")),
        (r#"{"anyOf": [{"type": "number"}, {"type": "string", "pattern": "^n/a$"}]}"#, Some("number"), None),
    ] {
        let document = Node::from_json(json::parse(schema).unwrap().root(), 0);
        let types = [Language::First, Language::Second].map(|language| {
            let file = SchemaFile::check_in(language, "s", &document, &mut Diagnostics::default()).unwrap();
            file.root.as_scalar().map(|(scalar, _)| scalar.name())
        });
        assert_eq!(types, [then, now], "{schema}");
    }
}
