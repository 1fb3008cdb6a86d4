//! All of a table but its hit policy and rules: each key as a line of YAML, and the files that those name.

use std::collections::{BTreeMap, HashMap};

use spine_core::diagnostic::Diagnostics;
use spine_core::document::{Content, Node};
use spine_core::feel::expr::Op;
use spine_core::library::Day;
use spine_core::table::{self, Table};
use spine_project::Loader;
use spine_project::schema;

use super::dmn::domain;
use crate::sheet::layout;
use crate::{Error, yaml};

/// These have the sheet of rules to themselves.
const RULE_KEYS: [&str; 3] = ["hit_policy", "rules", "default"];

#[derive(Default)]
pub struct Declarations {
    /// A step, an input or an output has a line of its own.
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
    pub fn read(loader: &mut Loader, document: &Node, table: &Table) -> Result<Self, Error> {
        let mut all = Self::default();
        let entries = document.entries().unwrap_or_default().iter();
        for entry in entries.filter(|entry| !RULE_KEYS.contains(&&*entry.key) && !entry.value.is_null()) {
            let mut with_schemas = |node: &Node| flow(node, &mut |path| all.embed(loader, path));
            let lines = match &*entry.key {
                "inputs" | "outputs" => entry.value.one_or_many().iter().map(with_schemas).collect(),
                "input_data" => vec![with_schemas(&entry.value)],
                "let" => {
                    let steps = entry.value.entries().unwrap_or_default().iter();
                    steps.map(|step| format!("{}: {}", yaml::text(&step.key), with_schemas(&step.value))).collect()
                }
                "uses" => vec![all.embed_libraries(loader, &entry.value, table)],
                _ => vec![flow(&entry.value, &mut |_| None)],
            };
            all.keys.extend(lines.into_iter().map(|line| (entry.key.to_string(), line)));
        }
        if table.is_calculation {
            all.keys.push((layout::CALCULATION.to_owned(), "yes".to_owned()));
        }
        let mut alone = Diagnostics::default();
        table::check(document, loader, &mut alone);
        if alone.has_errors() {
            all.declare_setting(document, table)?;
        }
        Ok(all)
    }

    /// Keeps each library beside the table, and gives the table's `uses` of the copies.
    fn embed_libraries(&mut self, loader: &mut Loader, uses: &Node, table: &Table) -> String {
        let mut copies: HashMap<u32, String> = HashMap::new();
        let copy_of = |loader: &mut Loader, copies: &HashMap<u32, String>, path: &Node| {
            let document = named(loader, path.text().ok()?, path)?;
            copies.get(&document.span.file).map(|copy| yaml::text(copy))
        };
        // Each comes after those that it uses.
        for library in &table.libraries {
            let mut text = loader.sources.file(library.span).text.to_string();
            // From the last, so that the others stay where they are. An alias has the place of its anchor.
            let by_place: BTreeMap<_, _> = library.uses.iter().map(|path| (path.span, path)).collect();
            for (span, path) in by_place.into_iter().rev() {
                let copy = copy_of(loader, &copies, path).unwrap_or_default();
                text.replace_range(span.start as usize..span.end as usize, &copy);
            }
            let mut path = plain(&library.name);
            while self.is_taken(&path) {
                path = format!("{}-{path}", self.files.len());
            }
            copies.insert(library.span.file, self.add(path, text.trim_end().to_owned() + "\n", None));
        }
        yaml::list(uses.one_or_many().iter().filter_map(|path| copy_of(loader, &copies, path)))
    }

    /// Keeps the schema that `reference` names, and gives the reference to the copy.
    fn embed(&mut self, loader: &mut Loader, reference: &Node) -> Option<String> {
        let written = reference.text().ok()?;
        let (path, pointer) = written.split_at(written.find('#').unwrap_or(written.len()));
        let span = named(loader, path, reference)?.span;
        if let Some(known) = self.files.iter().find(|file| file.source == Some(span.file)) {
            return Some(format!("{}{pointer}", known.path));
        }
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let wanted = if layout::is_inside(path) { path.to_owned() } else { in_schemas(name) };
        let copy = self.add(wanted, loader.sources.file(span).text.trim_end().to_owned() + "\n", Some(span.file));
        Some(copy + pointer)
    }

    fn is_taken(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.path.to_lowercase() == path.to_lowercase())
    }

    fn add(&mut self, mut path: String, text: String, source: Option<u32>) -> String {
        while self.is_taken(&path) {
            path = format!("{}/{path}", self.files.len());
        }
        self.files.push(File { path: path.clone(), text, source });
        path
    }

    /// Adds what a table that cannot stand alone has from its workflow.
    fn declare_setting(&mut self, document: &Node, table: &Table) -> Result<(), Error> {
        self.declare_facts(table);
        if document.get("as_of").is_none()
            && let Some(Day::Computed(date)) = table.dated.as_ref().map(|dated| &dated.day)
        {
            // The table may have other names for the facts than the workflow's text has.
            let Op::Fact(path) = &date.expr.op else {
                return Err(Error::in_file("its workflow computes its date: give the table an `as_of` of its own"));
            };
            let is_word = |name: &str| name.chars().all(|letter| letter.is_alphabetic() || letter == '_');
            let spelt = |name: &str| if is_word(name) { name.to_owned() } else { format!("`{name}`") };
            let path: Vec<String> = path.names().map(spelt).collect();
            let range = domain(&date.set).map(|range| ("range", yaml::quoted(&range)));
            let as_of = [("expression", yaml::quoted(&path.join(".")))].into_iter().chain(range);
            self.keys.push(("as_of".to_owned(), yaml::map(as_of)));
            self.notes.push("the table has its date from a workflow, so that was added as `as_of`".to_owned());
        }
        if table.is_guarded && document.get("on_null").is_none() {
            self.keys.push(("on_null".to_owned(), "error".to_owned()));
            self.notes.push("the table relies on its node's `only_if`, so `on_null: error` was added".to_owned());
        }
        Ok(())
    }

    fn declare_facts(&mut self, table: &Table) {
        let declared = table.facts.fields.iter().map(|fact| {
            let path = self.add(in_schemas(&format!("{}.json", fact.name)), schema::of(&fact.shape) + "\n", None);
            (fact.name.as_str(), yaml::map([("schema", yaml::text(&path))]))
        });
        let line = yaml::map(declared);
        self.keys.retain(|(key, _)| key != "input_data");
        self.keys.push(("input_data".to_owned(), line));
        self.notes.push("the table has its types from a workflow, so they were added as `input_data`".to_owned());
    }
}

/// The file at `path`, which is written in `at`.
fn named(loader: &mut Loader, path: &str, at: &Node) -> Option<Node> {
    loader.document(&loader.beside(at.span, path), Some(at.span), &mut Diagnostics::default())
}

fn in_schemas(name: &str) -> String {
    format!("schemas/{}", plain(name))
}

/// A file's name that any system takes.
fn plain(name: &str) -> String {
    let plain = name.replace(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '.' | '-'), "_");
    plain.trim_start_matches('.').to_owned()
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
