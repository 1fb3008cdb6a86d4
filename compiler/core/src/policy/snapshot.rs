//! A snapshot: the workflow, its tables and its schemas as written, in one canonical JSON value.
//!
//! Files are keyed by their paths from the workflow's folder, so a snapshot does not depend on
//! where the policy was checked out.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Files, Policy};
use crate::diagnostic::{Code, Diagnostics};
use crate::document::{Content, Node};
use crate::json::{self, Json, ObjectWriter};
use crate::language::Language;
use crate::schema::SchemaFile;
use crate::table::{Output, Rule, Schemas, Table};
use crate::{limits, number};

/// The key of `path`, as written in the file whose key is `from`.
pub(super) fn key(from: &str, path: &str) -> String {
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Keeps a copy of each file that the checker reads.
pub(super) struct Recorder<'a> {
    files: &'a mut dyn Files,
    keys: HashMap<u32, String>,
    /// Canonical JSON, by key.
    schemas: BTreeMap<String, String>,
    tables: BTreeMap<String, String>,
}

impl<'a> Recorder<'a> {
    pub fn new(files: &'a mut dyn Files, workflow: &Node) -> Self {
        Self {
            files,
            keys: HashMap::from([(workflow.span.file, String::new())]),
            schemas: BTreeMap::new(),
            tables: BTreeMap::new(),
        }
    }

    fn key(&self, path: &str, at: &Node) -> String {
        key(self.keys.get(&at.span.file).map_or("", String::as_str), path)
    }

    pub fn table(&mut self, path: &Node, document: &Node, table: &Table) {
        let key = self.key(path.text().unwrap_or_default(), path);
        self.tables.insert(key, json::written(|out| write_table(document, table, out)));
    }

    pub fn snapshot(&self, workflow: &Node) -> String {
        self.snapshot_of("workflow", |out| write_untyped(workflow, out))
    }

    fn snapshot_of(&self, key: &str, write: impl FnOnce(&mut String)) -> String {
        json::written(|out| {
            let mut snapshot = ObjectWriter::new(out);
            snapshot.raw("language", &self.language().number().to_string());
            json::write_object(&self.schemas, snapshot.key("schemas"), |text, out| out.push_str(text));
            json::write_object(&self.tables, snapshot.key("tables"), |text, out| out.push_str(text));
            write(snapshot.key(key));
            snapshot.end();
        })
    }
}

/// Checks a table on its own, and gives a snapshot of it for generated code to carry.
pub fn table_with_snapshot(
    document: &Node,
    files: &mut dyn Files,
    report: &mut Diagnostics,
) -> Option<(Table, String)> {
    let mut recorder = Recorder::new(files, document);
    let table = crate::table::check(document, None, &mut recorder, report)?;
    let snapshot = recorder.snapshot_of("table", |out| write_table(document, &table, out));
    Some((table, snapshot))
}

pub fn table_from_snapshot(snapshot: Json<'_>) -> Option<Table> {
    let (document, mut report) = (Node::from_json(snapshot.get("table")?, 0), Diagnostics::default());
    let mut files = Stored::new(snapshot).ok()?;
    crate::table::check(&document, None, &mut files, &mut report).filter(|_| !report.has_errors())
}

impl Schemas for Recorder<'_> {
    fn language(&self) -> Language {
        self.files.language()
    }

    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>> {
        let file = self.files.schema(path, at, report)?;
        let canonical =
            || json::parse_to_depth(&file.text, limits::DEPTH).map(|tape| tape.root().canonical()).unwrap_or_default();
        self.schemas.entry(self.key(path, at)).or_insert_with(canonical);
        Some(file)
    }
}

impl Files for Recorder<'_> {
    fn file(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Node> {
        let document = self.files.file(path, at, report)?;
        self.keys.insert(document.span.file, self.key(path, at));
        Some(document)
    }
}

/// A table's scalars mean what their text says, so `1.10` must stay a string to keep its zero.
fn write_untyped(node: &Node, out: &mut String) {
    let is_canonical =
        |text: &str| number::parse(text).is_ok_and(|value| json::written(|out| number::write(value, out)) == text);
    match &node.content {
        Content::Scalar { text, quoted: false, .. } if number::is_json(text) && !is_canonical(text) => {
            json::write_string(text, out)
        }
        Content::Scalar { .. } => node.write_json(out),
        Content::List(items) => json::write_array(items.iter(), out, write_untyped),
        Content::Map(entries) => {
            json::write_sorted(entries.iter().map(|entry| (&entry.key, &entry.value)), out, write_untyped)
        }
    }
}

/// Writes a map with some of its members replaced or added, as JSON.
fn write_with(node: &Node, changes: Vec<(&str, String)>, out: &mut String) {
    let kept =
        node.entries().unwrap_or_default().iter().filter(|entry| changes.iter().all(|(key, _)| **key != *entry.key));
    let kept: Vec<_> = kept.map(|entry| (&*entry.key, json::written(|out| write_untyped(&entry.value, out)))).collect();
    json::write_sorted(kept.into_iter().chain(changes), out, |json, out| out.push_str(&json));
}

/// Cells are written as FEEL text, however YAML held them. A type that was inferred from how
/// literals are quoted is spelt out.
fn write_table(document: &Node, table: &Table, out: &mut String) {
    let items = |key| document.get(key).and_then(|list| list.items().ok()).unwrap_or_default().iter();
    let rule = |(node, rule): (&Node, &Rule), out: &mut String| {
        let written = table.columns.iter().enumerate().filter(|(_, column)| !column.is_hidden);
        let cells = written.filter_map(|(place, column)| Some((&column.name, table.cell(rule, place)?)));
        let when = json::written(|out| json::write_sorted(cells, out, |cell, out| json::write_string(&cell.text, out)));
        write_with(node, node.get("when").map(|_| ("when", when)).into_iter().collect(), out);
    };
    let output = |(node, output): (&Node, &Output), out: &mut String| {
        let inferred =
            output.shape.as_scalar().filter(|_| output.schema.is_none() && node.get("type").is_none_or(Node::is_null));
        let spelt = inferred.map(|(scalar, _)| {
            vec![("type", json::quoted(scalar.name())), ("optional", output.shape.nullable.to_string())]
        });
        write_with(node, spelt.unwrap_or_default(), out);
    };
    let rules = json::written(|out| json::write_array(items("rules").zip(&table.rules), out, rule));
    let outputs = json::written(|out| json::write_array(items("outputs").zip(&table.outputs), out, output));
    write_with(document, vec![("rules", rules), ("outputs", outputs)], out);
}

/// The files of a snapshot. A file's number is its place in `keys`.
struct Stored<'a> {
    snapshot: Json<'a>,
    language: Language,
    keys: Vec<String>,
    schemas: HashMap<String, Option<Arc<SchemaFile>>>,
}

impl<'a> Stored<'a> {
    fn new(snapshot: Json<'a>) -> Result<Self, String> {
        let stated = snapshot.get("language").map_or("none", Json::source);
        let Some(language) = Language::ALL.into_iter().find(|known| known.number().to_string() == stated) else {
            return Err(format!(
                "the snapshot is in language {}, and this Spine knows only those up to {}",
                crate::text::clip(stated),
                Language::CURRENT.number()
            ));
        };
        Ok(Self { snapshot, language, keys: vec![String::new()], schemas: HashMap::new() })
    }

    fn read(&mut self, section: &str, key: String, at: &Node, report: &mut Diagnostics) -> Option<Node> {
        let Some(json) = self.snapshot.get(section).and_then(|files| files.get(&key)) else {
            report.add(Code::Unreadable, at.span, format!("it does not hold `{key}`"), "");
            return None;
        };
        self.keys.push(key);
        Some(Node::from_json(json, self.keys.len() as u32 - 1))
    }
}

impl Schemas for Stored<'_> {
    fn language(&self) -> Language {
        self.language
    }

    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>> {
        let key = key(&self.keys[at.span.file as usize], path);
        if !self.schemas.contains_key(&key) {
            let file = self
                .read("schemas", key.clone(), at, report)
                .and_then(|document| SchemaFile::check_in(self.language, &key, &document, report));
            self.schemas.insert(key.clone(), file);
        }
        self.schemas[&key].clone()
    }
}

impl Files for Stored<'_> {
    fn file(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Node> {
        self.read("tables", key(&self.keys[at.span.file as usize], path), at, report)
    }
}

impl Policy {
    /// Checks a snapshot's types. No lint is run, so a stricter compiler never spoils a record.
    pub fn from_snapshot(snapshot: Json<'_>) -> Result<Self, String> {
        let mut files = Stored::new(snapshot)?;
        let document = Node::from_json(snapshot.get("workflow").ok_or("the snapshot has no workflow")?, 0);
        let mut report = Diagnostics::default();
        let workflow = super::check(&document, &mut files, &mut report);
        let why = || {
            format!(
                "the snapshot does not load: {}",
                report.0.first().map_or("it is incomplete", |fault| &fault.message)
            )
        };
        let workflow = workflow.filter(|workflow| !workflow.snapshot.is_empty()).ok_or_else(why)?;
        // The text that was stored is what its digest covers, however this version would write it.
        let snapshot = snapshot.canonical();
        Ok(Self { snapshot_sha256: crate::digest::sha256(&snapshot), snapshot, ..workflow })
    }
}
