//! The JSON Schema Test Suite: a schema is refused by keyword, or agrees on all its tests.

use std::path::PathBuf;

use spine_core::diagnostic::Code;
use spine_core::json::{self, Json, Kind};
use spine_core::read;
use spine_core::shape::Shape;

use crate::support;

/// They are pinned, since a refused schema skips its tests.
#[derive(Debug, Default, PartialEq)]
struct Counts {
    refused: usize,
    unfit_defaults: usize,
    agreed: usize,
    tests: usize,
}

#[derive(Default)]
struct Tally {
    counts: Counts,
    faults: Vec<String>,
}

impl Tally {
    fn run<'a>(&mut self, name: &str, schema: Json<'_>, tests: impl Iterator<Item = Json<'a>>) {
        let file = match support::schema(schema) {
            Ok(file) => file,
            Err(found) if found.iter().any(|found| found.code == Code::UnsupportedKeyword) => {
                return self.counts.refused += 1;
            }
            Err(found) if found[0].message.starts_with("the `default` of") => return self.counts.unfit_defaults += 1,
            Err(found) => return self.faults.push(format!("{name}: {}", found[0].message)),
        };
        for test in tests {
            let (data, is_valid) = (test.get("data").unwrap(), test.get("valid").unwrap().as_bool().unwrap());
            let validated = read::from_json(data, |json, faults| file.schema.validate(json, faults));
            let read = read::from_json(data, |json, faults| Shape::checked(file.clone()).read(json, faults));
            if validated.is_ok() != is_valid || read.is_ok() != is_valid {
                self.faults.push(format!("{name}: {} gives {validated:?} and {read:?}", data.source()));
            }
            self.counts.tests += 1;
        }
        self.counts.agreed += 1;
    }

    fn finish(self) -> Counts {
        assert!(self.faults.is_empty(), "{:#?}", self.faults);
        self.counts
    }
}

fn each_group(folder: &str, mut run: impl FnMut(&str, Json<'_>, Json<'_>)) {
    let outside = PathBuf::from(std::env::var_os("SPINE_OUTSIDE_TESTS").expect("SPINE_OUTSIDE_TESTS names a folder"));
    for path in support::files(&outside.join("json-schema-suite").join(folder), ".json") {
        let text = std::fs::read_to_string(&path).unwrap();
        for group in json::parse(&text).unwrap().root().items() {
            let name =
                format!("{}: {}", path.file_name().unwrap().display(), group.get("description").unwrap().string());
            run(&name, group.get("schema").unwrap(), group.get("tests").unwrap());
        }
    }
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn every_schema_is_refused_by_keyword_or_agrees() {
    let mut tally = Tally::default();
    each_group("", |name, schema, tests| tally.run(name, schema, tests.items()));
    assert_eq!(tally.finish(), Counts { refused: 200, unfit_defaults: 1, agreed: 182, tests: 678 });
}

#[test]
#[ignore = "needs SPINE_OUTSIDE_TESTS"]
fn every_enforced_format_agrees_on_strings() {
    let mut tally = Tally::default();
    each_group("optional/format", |name, schema, tests| {
        let typed = schema.source().replacen('{', r#"{"type": "string","#, 1);
        let strings = tests.items().filter(|test| test.get("data").unwrap().kind() == Kind::String);
        tally.run(name, json::parse(&typed).unwrap().root(), strings);
    });
    assert_eq!(tally.finish(), Counts { refused: 0, unfit_defaults: 0, agreed: 5, tests: 185 });
}
