//! What the fuzzer calls. Each target takes any bytes, and must neither panic nor hang.

use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::files::{FileKind, Files};
use spine_core::partial::Interview;
use spine_core::schema::SchemaFile;
use spine_core::table::{self, Evaluator, Table};
use spine_core::{json, read};
use spine_project::diff::Diff;
use spine_project::{Effort, Loader, Style};

/// It says whether the input was accepted.
pub type Target = fn(&[u8]) -> bool;

/// Each target, by its name.
pub const TARGETS: [(&str, Target); 5] =
    [("feel", feel), ("table", table), ("schema", schema), ("record", record), ("dmn", dmn)];

const SCHEMA: &str = include_str!("../../tests/generated/fixtures/schemas/basket.json");
const FACTS: &str = include_str!("../../tests/generated/fixtures/structures.jsonl");

/// Every path gives one schema, so that no input reads a file.
struct OneSchema(Option<Arc<SchemaFile>>);

impl Files for OneSchema {
    fn file(&mut self, _: FileKind, _: &str, _: &Node, _: &mut Diagnostics) -> Option<Node> {
        None
    }

    fn schema(&mut self, _: &str, _: &Node, _: &mut Diagnostics) -> Option<Arc<SchemaFile>> {
        self.0.clone()
    }
}

fn checked_schema(text: &str) -> Option<Arc<SchemaFile>> {
    SchemaFile::check("s", &Node::from_json(json::parse(text).ok()?.root(), 0), &mut Diagnostics::default())
}

fn load(bytes: &[u8]) -> Option<Arc<Table>> {
    static FILE: std::sync::LazyLock<Option<Arc<SchemaFile>>> = std::sync::LazyLock::new(|| checked_schema(SCHEMA));
    let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
    let document = loader.substitute(Path::new("t.dmn.yaml"), bytes, &mut report);
    let table = document.and_then(|document| table::check(&document, &mut OneSchema(FILE.clone()), &mut report));
    loader.sources.render(&report.0, Style::Plain);
    table.filter(|_| !report.has_errors()).map(Arc::new)
}

/// The index must agree with the row scan.
fn evaluate(table: &Arc<Table>) {
    let (evaluator, interview) = (Evaluator::new(table.clone()), Interview::new(table.clone()));
    for text in FACTS.lines().chain(["{}"]) {
        if let Ok(facts) = table.read_facts(text.as_bytes()) {
            assert_eq!(evaluator.evaluate(&facts), table.scan(&facts));
        }
        _ = interview.read(text.as_bytes()).and_then(|known| interview.answer(&known));
    }
}

/// The text as an output's expression, and as a cell in columns of several types.
fn feel(bytes: &[u8]) -> bool {
    let text = json::quoted(&String::from_utf8_lossy(bytes));
    let start = "id: t\nversion: 1\ninput_data: {basket: {schema: s}}\noutputs: [{name: x}]\n";
    let as_cell = |column| {
        format!("{start}inputs: [{{name: c, expression: {column}}}]\nrules: [{{when: {{c: {text}}}, then: {{x: 1}}}}]")
    };
    let column = ["basket.limit", "basket.placed", "basket.tags", "'\"word\"'"][bytes.len() % 4];
    let tables = [format!("{start}rules: [then: {{x: {{expression: {text}}}}}]"), as_cell(column)];
    tables.iter().filter_map(|yaml| load(yaml.as_bytes())).inspect(evaluate).count() > 0
}

/// A table that loads must not differ from itself.
fn table(bytes: &[u8]) -> bool {
    let Some(table) = load(bytes) else { return false };
    evaluate(&table);
    let policy = spine_core::policy::Policy::of_table(table);
    assert!(Diff::new(&policy, &policy, Effort::default()).changes.iter().all(|change| change.example.is_none()));
    true
}

/// A schema, and then after a NUL a value to hold to it.
fn schema(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (schema, value) = text.split_once('\0').unwrap_or((&text, &text));
    let Some(file) = checked_schema(schema) else { return false };
    let shape = spine_core::shape::Shape::checked(file);
    _ = read::from_bytes(value.as_bytes(), |json, faults| shape.read(json, faults));
    true
}

/// The snapshot is also loaded on its own, since a changed one never gets past its digest.
fn record(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let tape = json::parse(&text).ok();
    _ = tape.as_ref().and_then(|tape| tape.root().get("snapshot")).map(spine_core::policy::Policy::from_snapshot);
    spine_runtime::replay(bytes).is_ok()
}

fn dmn(bytes: &[u8]) -> bool {
    spine_import::dmn::import(bytes, spine_import::dmn::Options::default()).is_ok()
}

#[test]
fn each_target_accepts_a_seed_and_refuses_nonsense() {
    let seeds = [
        "sum(basket.items[price > 10].price)",
        include_str!("../../tests/generated/fixtures/reading_cells.dmn.yaml"),
        SCHEMA,
        include_str!("../../tests/stored/record-1.json"),
        include_str!("../../tools/cli/tests/cli/dmn/parcels.dmn"),
    ];
    for ((name, target), seed) in TARGETS.iter().zip(seeds) {
        assert_eq!([target(seed.as_bytes()), target(b"<{[")], [true, false], "{name}");
    }
}
