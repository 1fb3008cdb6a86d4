//! All of a table but its hit policy and rules: each key as a line of YAML, and the schemas.

use spine_core::diagnostic::Diagnostics;
use spine_core::document::{Content, Node};
use spine_core::table::{self, Table};
use spine_project::Loader;
use spine_project::schema;

use crate::sheet::layout;
use crate::yaml;

/// These have the sheet of rules to themselves.
const RULE_KEYS: [&str; 3] = ["hit_policy", "rules", "default"];

#[derive(Default)]
pub struct Declarations {
    /// An input or an output has a line of its own.
    pub keys: Vec<(String, String)>,
    pub files: Vec<File>,
    pub notes: Vec<String>,
}

pub struct File {
    pub path: String,
    pub text: String,
    /// Which of the loader's files it is, unless it was made here.
    source: Option<u32>,
}

impl Declarations {
    pub fn read(loader: &mut Loader, document: &Node, table: &Table) -> Self {
        let mut all = Self::default();
        let entries = document.entries().unwrap_or_default().iter();
        for entry in entries.filter(|entry| !RULE_KEYS.contains(&&*entry.key) && !entry.value.is_null()) {
            let is_columns = matches!(&*entry.key, "inputs" | "outputs");
            let names_schemas = is_columns || &*entry.key == "input_data";
            for node in if is_columns { entry.value.one_or_many() } else { std::slice::from_ref(&entry.value) } {
                let line = flow(node, &mut |path| names_schemas.then(|| all.embed(loader, path)).flatten());
                all.keys.push((entry.key.to_string(), line));
            }
        }
        let mut alone = Diagnostics::default();
        if document.get("input_data").is_none() {
            table::check(document, loader, &mut alone);
        }
        if alone.has_errors() {
            all.declare_facts(table);
        }
        all
    }

    /// Keeps the schema that `reference` names, and gives the reference to the copy.
    fn embed(&mut self, loader: &mut Loader, reference: &Node) -> Option<String> {
        let written = reference.text().ok()?;
        let (path, pointer) = written.split_at(written.find('#').unwrap_or(written.len()));
        let on_disk = loader.beside(reference.span, path);
        let span = loader.document(&on_disk, Some(reference.span), &mut Diagnostics::default())?.span;
        if let Some(known) = self.files.iter().find(|file| file.source == Some(span.file)) {
            return Some(format!("{}{pointer}", known.path));
        }
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let wanted = if layout::is_inside(path) { path.to_owned() } else { in_schemas(name) };
        let copy = self.add(wanted, loader.sources.file(span).text.trim_end().to_owned() + "\n", Some(span.file));
        Some(copy + pointer)
    }

    fn add(&mut self, mut path: String, text: String, source: Option<u32>) -> String {
        while self.files.iter().any(|file| file.path.to_lowercase() == path.to_lowercase()) {
            path = format!("{}/{path}", self.files.len());
        }
        self.files.push(File { path: path.clone(), text, source });
        path
    }

    /// For a table that has the types of its facts from a workflow.
    fn declare_facts(&mut self, table: &Table) {
        let declared = table.facts.fields.iter().map(|fact| {
            let path = self.add(in_schemas(&format!("{}.json", fact.name)), schema::of(&fact.shape) + "\n", None);
            (fact.name.as_str(), yaml::map([("schema", yaml::text(&path))]))
        });
        let line = yaml::map(declared);
        self.keys.push(("input_data".to_owned(), line));
        self.notes.push("the table has its types from a workflow, so they were added as `input_data`".to_owned());
    }
}

fn in_schemas(name: &str) -> String {
    let plain = name.replace(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '.' | '-'), "_");
    format!("schemas/{}", plain.trim_start_matches('.'))
}

/// The node on one line. `moved` gives the new value of a `schema` key.
fn flow(node: &Node, moved: &mut dyn FnMut(&Node) -> Option<String>) -> String {
    match &node.content {
        Content::Scalar { .. } if node.is_null() => "null".to_owned(),
        Content::Scalar { text, quoted: true, .. } => yaml::quoted(text),
        Content::Scalar { text, .. } if layout::is_typed(text) => text.to_string(),
        Content::Scalar { text, .. } => yaml::text(text),
        Content::List(items) => yaml::list(items.iter().map(|item| flow(item, moved))),
        Content::Map(entries) => yaml::map(entries.iter().map(|entry| {
            let path = (&*entry.key == "schema").then(|| moved(&entry.value)).flatten();
            (&*entry.key, path.map_or_else(|| flow(&entry.value, moved), |path| yaml::text(&path)))
        })),
    }
}
