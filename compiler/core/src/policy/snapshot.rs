//! A snapshot: the workflow and every file that it rests on as written, in one canonical JSON value.
//!
//! Files are keyed by their paths from the workflow's folder, so a snapshot does not depend on
//! where the policy was checked out.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Policy;
use crate::diagnostic::{Code, Diagnostics};
use crate::document::{Entry, Node};
use crate::files::{FileKind, Files, key};
use crate::json::{self, Json};
use crate::language::Language;
use crate::schema::SchemaFile;
use crate::table::{Output, Rule, Table};
use crate::zone::Zones;
use crate::{Date, limits};

const SCHEMAS: &str = "schemas";
const ZONES: &str = "zones";

fn section(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Table => "tables",
        FileKind::Library => "libraries",
        FileKind::Extended => "extended",
    }
}

/// Keeps a copy of each file that the checker reads.
pub(super) struct Recorder<'a> {
    files: &'a mut dyn Files,
    keys: HashMap<u32, String>,
    /// Canonical JSON, by section and then by key.
    sections: BTreeMap<&'static str, BTreeMap<String, String>>,
}

impl<'a> Recorder<'a> {
    pub fn new(files: &'a mut dyn Files, workflow: &Node) -> Self {
        // Every snapshot has these two, and any other only if it holds a file.
        let sections = [SCHEMAS, section(FileKind::Table)].map(|section| (section, BTreeMap::new())).into();
        Self { files, keys: HashMap::from([(workflow.span.file, String::new())]), sections }
    }

    fn key(&self, path: &str, at: &Node) -> String {
        key(self.keys.get(&at.span.file).map_or("", String::as_str), path)
    }

    pub fn table(&mut self, path: &Node, document: &Node, table: &Table) {
        self.keep(FileKind::Table, path, &json::written(|out| write_table(document, table, out)));
    }

    /// `root` is the JSON of the workflow or the table, which goes under `key`.
    pub fn snapshot(&self, key: &str, root: &str, zones: &Zones) -> String {
        let write =
            |files| json::written(|out| json::write_object(files, out, |text: &String, out| out.push_str(text)));
        let sections = self.sections.iter().map(|(section, files)| (*section, write(files)));
        let members = sections.chain([("language", self.language().number().to_string()), (key, root.to_owned())]);
        let members = members.chain((!zones.is_empty()).then(|| (ZONES, zones.to_json())));
        json::written(|out| json::write_sorted(members, out, |json, out| out.push_str(&json)))
    }
}

/// Checks a table on its own, and gives a snapshot of it for generated code to carry.
pub fn table_with_snapshot(
    document: &Node,
    files: &mut dyn Files,
    report: &mut Diagnostics,
) -> Option<(Table, String)> {
    let mut recorder = Recorder::new(files, document);
    let table = crate::table::check(document, &mut recorder, report)?;
    let snapshot = recorder.snapshot("table", &json::written(|out| write_table(document, &table, out)), &table.zones);
    Some((table, snapshot))
}

pub fn table_from_snapshot(snapshot: Json<'_>) -> Option<Table> {
    let (document, mut report) = (Node::from_json(snapshot.get("table")?, 0), Diagnostics::default());
    let mut files = Stored::new(snapshot).ok()?;
    crate::table::check(&document, &mut files, &mut report).filter(|_| !report.has_errors())
}

impl Files for Recorder<'_> {
    fn language(&self) -> Language {
        self.files.language()
    }

    fn as_of(&self) -> Option<Date> {
        self.files.as_of()
    }

    fn zones(&self) -> Option<Zones> {
        self.files.zones()
    }

    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>> {
        let file = self.files.schema(path, at, report)?;
        let canonical =
            || json::parse_to_depth(&file.text, limits::DEPTH).map(|tape| tape.root().canonical()).unwrap_or_default();
        let key = self.key(path, at);
        self.sections.entry(SCHEMAS).or_default().entry(key).or_insert_with(canonical);
        Some(file)
    }

    fn file(&mut self, kind: FileKind, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Node> {
        let document = self.files.file(kind, path, at, report)?;
        self.keys.insert(document.span.file, self.key(path, at));
        Some(document)
    }

    fn keep(&mut self, kind: FileKind, path: &Node, json: &str) {
        let key = self.key(path.text().unwrap_or_default(), path);
        self.sections.entry(section(kind)).or_default().insert(key, json.to_owned());
    }
}

/// Cells are written as FEEL text, however YAML held them. A type that was inferred from how
/// literals are quoted is spelt out.
fn write_table(document: &Node, table: &Table, out: &mut String) {
    let document = &table.written_out(document);
    let items = |key| document.get(key).and_then(|list| list.items().ok()).unwrap_or_default().iter();
    let rule = |(node, rule): (&Node, &Rule), out: &mut String| {
        let written = table.columns.iter().enumerate().filter(|(_, column)| !column.is_hidden);
        let cells = written.filter_map(|(place, column)| Some((&column.name, table.cell(rule, place)?)));
        let when = json::written(|out| json::write_sorted(cells, out, |cell, out| json::write_string(&cell.text, out)));
        node.write_with(node.get("when").map(|_| ("when", when)).into_iter().collect(), out);
    };
    let output = |(node, output): (&Node, &Output), out: &mut String| {
        let inferred =
            output.shape.as_scalar().filter(|_| output.schema.is_none() && node.get("type").is_none_or(Node::is_null));
        let spelt = inferred.map(|(scalar, _)| {
            vec![("type", json::quoted(scalar.name())), ("optional", output.shape.nullable.to_string())]
        });
        node.write_with(spelt.unwrap_or_default(), out);
    };
    let rules = json::written(|out| json::write_array(items("rules").zip(&table.rules), out, rule));
    let outputs = json::written(|out| json::write_array(items("outputs").zip(&table.outputs), out, output));
    let mut changes = vec![("rules", rules), ("outputs", outputs)];
    if let Some(steps) = document.get("let").filter(|steps| !steps.is_null()) {
        let step = |entry: &Entry, out: &mut String| {
            json::write_object([(&entry.key, &entry.value)], out, Node::write_as_text)
        };
        let steps = steps.entries_in_order(&mut Diagnostics::default());
        changes.push(("let", json::written(|out| json::write_array(steps, out, step))));
    }
    document.write_with(changes, out);
}

/// The files of a snapshot. A file's number is its place in `keys`.
struct Stored<'a> {
    snapshot: Json<'a>,
    language: Language,
    zones: Zones,
    keys: Vec<String>,
    documents: HashMap<(FileKind, String), Node>,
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
        let zones = snapshot.get(ZONES).map(Zones::from_json).transpose()?.unwrap_or_default();
        Ok(Self {
            snapshot,
            language,
            zones,
            keys: vec![String::new()],
            documents: HashMap::new(),
            schemas: HashMap::new(),
        })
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

impl Files for Stored<'_> {
    fn language(&self) -> Language {
        self.language
    }

    fn zones(&self) -> Option<Zones> {
        Some(self.zones.clone())
    }

    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>> {
        let key = key(&self.keys[at.span.file as usize], path);
        if !self.schemas.contains_key(&key) {
            let file = self
                .read(SCHEMAS, key.clone(), at, report)
                .and_then(|document| SchemaFile::check_in(self.language, &key, &document, report));
            self.schemas.insert(key.clone(), file);
        }
        self.schemas[&key].clone()
    }

    fn file(&mut self, kind: FileKind, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Node> {
        let key = (kind, key(&self.keys[at.span.file as usize], path));
        if !self.documents.contains_key(&key) {
            let document = self.read(section(kind), key.1.clone(), at, report)?;
            self.documents.insert(key.clone(), document);
        }
        self.documents.get(&key).cloned()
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
