//! Tables and the facts that they read, checked and turned into files. One table can stand alone.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use spine_core::feel::parse;
use spine_core::json;

use super::identifier;
use super::notes::Notes;
use super::table::Drafted;
use super::traced::{self, Findings};
use crate::{Error, Folder, Imported, draft, yaml};

const FILE: &str = "workflow.yaml";

#[derive(Default)]
pub struct Workflow<'a> {
    /// `None` for a table that stands alone.
    pub name: Option<String>,
    pub facts: Vec<Fact>,
    pub nodes: Vec<Node<'a>>,
    /// The node that holds the outcome, if only one does.
    pub result: Option<String>,
    /// The cases of a test file, in YAML.
    pub cases: Option<String>,
}

/// A value that the caller gives. Those that share the start of a path are fields of one object.
pub struct Fact {
    pub path: Vec<String>,
    /// Its type, and whether it may be null.
    pub column: draft::Column,
}

/// It has the id of its table.
pub struct Node<'a> {
    pub drafted: Drafted<'a>,
    pub inputs: BTreeSet<String>,
    /// FEEL, and the cell that it came from.
    pub only_if: Option<(String, String)>,
}

/// Hands out ids that are safe as names of files and nodes, and that nothing else has.
#[derive(Default)]
pub struct Ids(pub HashSet<String>);

impl Ids {
    pub fn fresh(&mut self, name: &str) -> String {
        let mut words = String::new();
        for letter in name.chars() {
            if letter.is_uppercase() && words.ends_with(char::is_lowercase) {
                words.push(' ');
            }
            words.push(letter);
        }
        let id = identifier(&words);
        let id = if feel_name(&id) == id && id != "provenance" { id } else { format!("table_{id}") };
        let numbered = (2..).map(|number| format!("{id}_{number}"));
        std::iter::once(id.clone()).chain(numbered).find(|id| self.0.insert(id.clone())).unwrap_or_default()
    }
}

/// As an expression must spell it.
pub fn feel_name(name: &str) -> String {
    if parse::expression(name).is_ok_and(|ast| ast.is_name(name)) { name.to_owned() } else { format!("`{name}`") }
}

impl<'a> Workflow<'a> {
    pub fn of_one(drafted: Drafted<'a>) -> Self {
        Self { nodes: vec![Node { drafted, inputs: BTreeSet::new(), only_if: None }], ..Self::default() }
    }

    pub fn check(&self) -> Result<Findings, Vec<Error>> {
        let tables: Vec<_> = self.nodes.iter().map(|node| (self.file_of(node), &node.drafted.trace)).collect();
        let place_of_node = |node: usize| {
            let Node { only_if, drafted: Drafted { trace, .. }, .. } = self.nodes.get(node)?;
            let header = || trace.grid.place(trace.grid.row_name(trace.header));
            Some(only_if.as_ref().map_or_else(header, |(_, place)| place.clone()))
        };
        traced::check(&self.folder(), &self.entry(), &tables, place_of_node)
    }

    pub fn finish(self, notes: Notes) -> Result<Imported, Vec<Error>> {
        let findings = self.check()?;
        Ok(self.allowing(findings, notes))
    }

    /// The files, in which each table allows its findings.
    pub fn allowing(mut self, findings: Findings, notes: Notes) -> Imported {
        for (place, node) in self.nodes.iter_mut().enumerate() {
            node.drafted.table.allow = findings.errors(place);
        }
        let mut folder = self.folder();
        if let Some(cases) = &self.cases {
            let (key, name) = match &self.name {
                Some(_) => ("workflow", "workflow"),
                None => ("table", self.nodes[0].drafted.table.id.as_str()),
            };
            folder.add(format!("{name}.test.yaml"), format!("{key}: {}\ncases:\n{cases}", yaml::text(&self.entry())));
        }
        Imported { folder, notes: notes.into_sentences(), findings: findings.rendered }
    }

    fn entry(&self) -> String {
        if self.name.is_some() { FILE.to_owned() } else { self.file_of(&self.nodes[0]) }
    }

    fn file_of(&self, node: &Node<'_>) -> String {
        let folder = if self.name.is_some() { "tables/" } else { "" };
        format!("{folder}{}.dmn.yaml", node.drafted.table.id)
    }

    fn folder(&self) -> Folder {
        let mut folder = Folder::default();
        for node in &self.nodes {
            folder.add(self.file_of(node), node.drafted.table.to_yaml());
        }
        let Some(name) = &self.name else { return folder };
        let mut text = format!("name: {}\nversion: \"1\"\n", yaml::text(name));
        if !self.facts.is_empty() {
            text += "input_data:\n";
        }
        let mut files = Ids::default();
        for (name, facts) in by_step(&self.facts.iter().collect::<Vec<_>>(), 0) {
            let file = format!("schemas/{}.json", files.fresh(name));
            text += &format!("  {}: {{schema: {}}}\n", yaml::text(name), yaml::text(&file));
            folder.add(file, schema(&facts, 1) + "\n");
        }
        text += "nodes:\n";
        for node in &self.nodes {
            let inputs = yaml::list(node.inputs.iter().map(|input| yaml::text(input)));
            let (id, file) = (yaml::text(&node.drafted.table.id), yaml::text(&self.file_of(node)));
            text += &format!("  - id: {id}\n    decision: {file}\n    inputs: {inputs}\n");
            if let Some((condition, _)) = &node.only_if {
                text += &format!("    only_if: {}\n", yaml::text(condition));
            }
        }
        if let Some(result) = &self.result {
            text += &format!("results: [{}]\n", yaml::text(result));
        }
        folder.add(FILE, text);
        folder
    }
}

fn by_step<'f>(facts: &[&'f Fact], depth: usize) -> BTreeMap<&'f str, Vec<&'f Fact>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &fact in facts {
        if let Some(step) = fact.path.get(depth) {
            groups.entry(step.as_str()).or_default().push(fact);
        }
    }
    groups
}

/// Of facts that share the first `depth` steps of their paths.
fn schema(facts: &[&Fact], depth: usize) -> String {
    let fields = by_step(facts, depth);
    if fields.is_empty() {
        let draft::Column { ty, items, optional, .. } = &facts[0].column;
        return typed_schema(ty.as_deref(), items.as_deref(), *optional);
    }
    let (mut properties, mut required) = (Vec::new(), Vec::new());
    for (name, facts) in fields {
        properties.push(format!("{}: {}", json::quoted(name), schema(&facts, depth + 1)));
        if facts.iter().any(|fact| !fact.column.optional) {
            required.push(json::quoted(name));
        }
    }
    let (properties, required) = (properties.join(", "), required.join(", "));
    format!(r#"{{"type": "object", "properties": {{{properties}}}, "required": [{required}]}}"#)
}

fn typed_schema(ty: Option<&str>, items: Option<&str>, is_optional: bool) -> String {
    let formatted = |format: &str| ("string", format!(r#", "format": "{format}""#));
    let (name, more) = match ty.unwrap_or("string") {
        "date" => formatted("date"),
        "time" => formatted("feel:time"),
        "date-time" => formatted("feel:date-time"),
        "duration" => formatted("feel:days-time-duration"),
        "months" => formatted("feel:years-months-duration"),
        "list" => ("array", format!(r#", "items": {}"#, typed_schema(items, None, false))),
        name => (name, String::new()),
    };
    if is_optional {
        format!(r#"{{"type": ["{name}", "null"]{more}}}"#)
    } else {
        format!(r#"{{"type": "{name}"{more}}}"#)
    }
}
