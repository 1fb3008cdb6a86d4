//! `extends`: a workflow that is written as its differences from another.

use std::collections::HashMap;

use super::{AgentPath, Policy, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Content, Entry, Node, report_duplicates};
use crate::files::{self, FileKind, Files};
use crate::library::Shelf;
use crate::provenance::Provenance;
use crate::{json, limits, text};

/// A workflow's file, laid over those that it extends.
pub(super) struct Layers {
    /// One document with the keys of them all. Each part keeps its place in its own file.
    pub merged: Node,
    /// The workflow's own file, as its snapshot holds it.
    pub written: String,
    /// The path of each file that it extends, from its own folder.
    paths: HashMap<u32, String>,
    /// An `extends` that leads to a workflow which a model wrote or a person reviewed.
    pub of_reviewed: Option<Span>,
}

impl Layers {
    /// The shelf is given the constants that they replace.
    pub fn read(document: &Node, shelf: &mut Shelf, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Self> {
        let chain = chain(document, files, report)?;
        let paths = chain[1..].iter().map(|layer| (layer.document.span.file, layer.path.clone())).collect();
        let mut layers = Self { merged: document.clone(), written: String::new(), paths, of_reviewed: None };
        let mut merged: Vec<Entry> = Vec::new();
        for Layer { document, named_at, .. } in chain.iter().rev() {
            report.keep(document.entries())?;
            // Unknown keys are reported of the merged document.
            let top = document.keys("the workflow", keys::WORKFLOW, &mut Diagnostics::default())?;
            let constants = top.get("constants").map(|_| ("constants", shelf.replace(&top, report)));
            let written = json::written(|out| document.write_with(constants.into_iter().collect(), out));
            match named_at {
                Some(path) => files.keep(FileKind::Extended, path, &written),
                None => layers.written = written,
            }
            if named_at.is_some() && Provenance::read(&top, report, String::new).calls_for_review() {
                layers.of_reviewed = Some(chain[0].document.get("extends")?.span);
            }
            // A review is of one file, and of what that rests on.
            merged.retain(|entry| &*entry.key != "provenance");
            let is_laid = |entry: &&Entry| !["extends", "constants"].contains(&&*entry.key) && !entry.value.is_null();
            for entry in document.entries().ok()?.iter().filter(is_laid) {
                lay_over(&mut merged, entry, report);
            }
        }
        layers.merged.content = Content::Map(merged.into());
        Some(layers)
    }

    /// Makes the path lead from the workflow's own folder, whichever file names the agent.
    pub fn rebase(&self, agent: &mut AgentPath) {
        if let Some(layer) = self.paths.get(&agent.span.file).filter(|_| !agent.written.starts_with('/')) {
            agent.path = files::key(layer, &agent.written);
        }
    }
}

struct Layer {
    document: Node,
    /// From the folder of the first.
    path: String,
    /// The `extends` of the one before it.
    named_at: Option<Node>,
}

/// The workflow, and then each that the one before extends.
fn chain(document: &Node, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Vec<Layer>> {
    let mut chain = vec![Layer { document: document.clone(), path: String::new(), named_at: None }];
    while let Some(last) = chain.last()
        && let Some(named) = last.document.get("extends").filter(|named| !named.is_null()).cloned()
    {
        let path = files::key(&last.path, report.keep(named.text())?);
        if chain.len() > limits::DEPTH {
            let message = format!("`extends` leads through at most {} workflows", limits::DEPTH);
            report.add(Code::Limit, named.span, message, "write one of them out in full");
            return None;
        }
        let document = files.file(FileKind::Extended, named.text().ok()?, &named, report)?;
        if let Some(first) = chain.iter().position(|layer| layer.document.span.file == document.span.file) {
            let paths = [&path].into_iter().chain(chain[first + 1..].iter().map(|layer| &layer.path)).chain([&path]);
            let message = format!(
                "the workflows form a cycle: {}",
                text::chain(paths.map(|path| format!("`{path}`")), "extends")
            );
            report.add(
                Code::Cycle,
                named.span,
                message,
                "remove `extends` from the first version, and give it `nodes`",
            );
            return None;
        }
        if document.get("nodes").or(document.get("extends")).is_none() {
            let help = "only a workflow can be extended: put the table in one, as its only node";
            report.add(Code::InvalidValue, named.span, format!("`{path}` is not a workflow"), help);
            return None;
        }
        chain.push(Layer { document, path, named_at: Some(named) });
    }
    Some(chain)
}

fn lay_over(merged: &mut Vec<Entry>, own: &Entry, report: &mut Diagnostics) {
    let Some(base) = merged.iter_mut().find(|base| base.key == own.key) else { return merged.push(own.clone()) };
    let named = |key: &'static str| move |item: &Node| item.get(key)?.text().ok().map(str::to_owned);
    let content = match (&*own.key, &base.value.content, &own.value.content) {
        ("nodes", Content::List(old), Content::List(new)) => {
            let nodes = replaced(old, new, named("id"));
            nodes[old.len()..].iter().for_each(|added| _ = report.keep(refuse_slip(added, old, &nodes)));
            Content::List(nodes.into())
        }
        ("invariants", Content::List(old), Content::List(new)) => {
            Content::List(replaced(old, new, named("name")).into())
        }
        ("input_data", Content::Map(old), Content::Map(new)) => {
            Content::Map(replaced(old, new, |fact| Some(fact.key.to_string())).into())
        }
        ("uses", ..) => Content::List([base.value.one_or_many(), own.value.one_or_many()].concat().into()),
        _ => own.value.content.clone(),
    };
    *base = Entry { value: Node { content, span: own.value.span }, ..own.clone() };
}

/// Each new item takes the place of the old one of its name, or else comes last.
fn replaced<T: Clone>(old: &[T], new: &[T], name: impl Fn(&T) -> Option<String>) -> Vec<T> {
    let mut places: HashMap<String, usize> =
        old.iter().zip(0..).filter_map(|(item, at)| Some((name(item)?, at))).collect();
    let mut items = old.to_vec();
    for item in new {
        // A second of one name is kept, and so is reported.
        match name(item).and_then(|name| places.remove(&name)) {
            Some(place) => items[place] = item.clone(),
            None => items.push(item.clone()),
        }
    }
    items
}

/// With a slip in its id, a node would be added beside the one that it is meant to replace, and change nothing.
fn refuse_slip(added: &Node, old: &[Node], all: &[Node]) -> Result<(), Diagnostic> {
    let id = |node: &'_ Node| node.get("id").and_then(|id| Some((id.text().ok()?.to_owned(), id.span)));
    let Some((own, span)) = id(added) else { return Ok(()) };
    let inputs = |node: &Node| -> Vec<String> {
        let listed = node.get("inputs").map(Node::one_or_many).unwrap_or_default().iter();
        let renamed = listed.clone().flat_map(|input| input.entries().unwrap_or_default()).map(|entry| &entry.value);
        listed.chain(renamed).filter_map(|input| input.text().ok()).map(str::to_owned).collect()
    };
    let ids: Vec<String> = old.iter().filter_map(id).map(|(id, _)| id).collect();
    // One that reads the other comes on top of it.
    let near = text::nearest(&own, ids.iter().map(String::as_str)).filter(|near| *near != own);
    match near.filter(|near| !inputs(added).iter().any(|input| input == near)) {
        Some(near) if all.iter().all(|node| !inputs(node).contains(&own)) => {
            let message = format!("`{own}` replaces no node of the workflow that is extended, and no node reads it");
            let help = format!("did you mean `{near}`? If it is a new node, give it an id that is less like that");
            Err(Diagnostic::new(Code::UnknownName, span, message, help))
        }
        _ => Ok(()),
    }
}

/// Reports each policy whose name another has. `what` says what the names are.
pub fn report_shared_names<'a>(what: &str, policies: impl Iterator<Item = &'a Policy>, report: &mut Diagnostics) {
    let (named, variants): (Vec<_>, Vec<_>) = policies.partition(|policy| policy.name_span.file == policy.span.file);
    report_duplicates(what, named.iter().map(|policy| (policy.name.as_str(), policy.name_span)), report);
    let mut taken: HashMap<&str, Span> = named.iter().map(|policy| (policy.name.as_str(), policy.name_span)).collect();
    for variant in variants {
        if let Some(first) = taken.insert(&variant.name, variant.span) {
            let message = format!("this workflow has the name `{}` from the one that it extends", variant.name);
            let help = "to use both together, give this one a `name` of its own";
            report
                .push(Diagnostic::new(Code::Duplicate, variant.span, message, help).related(first, "so has this one"));
        }
    }
}
