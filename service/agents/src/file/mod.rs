//! `agent.yaml`. Nothing here reads the environment: `${VAR}` stays as text until the call.

#![allow(missing_docs)]

mod excerpts;
mod keys;
mod model;
mod settings;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use excerpts::names_a_key;
use excerpts::without_keys;
pub use model::ModelSettings;
pub use settings::{Provider, Setting};
use spine_core::diagnostic::{Code, Diagnostics, Span};
use spine_core::document::{Keys, Node};
use spine_core::limits;
use spine_core::policy::{self, AgentPath, Policy};
use spine_core::text::{self, EncodingError};
use spine_source::Loader;

#[derive(Clone)]
pub struct AgentFile {
    pub name: String,
    /// Absolute, so that it outlasts a change of working directory.
    pub folder: PathBuf,
    pub instructions: Instructions,
    /// A JSON Schema, as JSON.
    pub response_format: Option<String>,
    pub backend: Backend,
    pub budget: Option<Budget>,
}

#[derive(Clone)]
pub struct Budget {
    /// For the whole prompt: instructions, facts and schema.
    pub tokens: usize,
    /// The facts that may be left out, the most needed first.
    pub optional: Vec<String>,
}

#[derive(Clone)]
pub enum Instructions {
    Inline(String),
    /// The text of another file, in which `${VAR}` means nothing.
    File(String),
}

#[derive(Clone)]
pub enum Backend {
    Model(Box<ModelSettings>),
    Command(Vec<String>),
}

// The other fields may hold a key.
impl fmt::Debug for AgentFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentFile").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The agent of an edge node, or the one that drafts for a human node.
pub fn of_node(loader: &mut Loader, node: &policy::Node, report: &mut Diagnostics) -> Option<AgentFile> {
    named(loader, node.agent()?, report)
}

/// Every agent that a policy names, reviewers included, by its path as written.
pub fn of_policy(loader: &mut Loader, policy: &Policy, report: &mut Diagnostics) -> Vec<(String, AgentFile)> {
    let mut agents = Vec::new();
    for node in &policy.nodes {
        let reviewers = node.work_unit().into_iter().flat_map(|unit| &unit.reviewers);
        for agent in node.agent().into_iter().chain(reviewers) {
            agents.extend(named(loader, agent, report).map(|file| (agent.path.clone(), file)));
        }
    }
    agents
}

fn named(loader: &mut Loader, agent: &AgentPath, report: &mut Diagnostics) -> Option<AgentFile> {
    read(loader, &loader.beside(agent.span, &agent.written), Some(agent.span), report)
}

pub fn read(loader: &mut Loader, path: &Path, asked_at: Option<Span>, report: &mut Diagnostics) -> Option<AgentFile> {
    let mut found = Diagnostics::default();
    let agent =
        loader.document(path, asked_at, &mut found).and_then(|root| check_agent(loader, path, &root, &mut found));
    let agent = agent.filter(|_| !found.has_errors());
    for mut diagnostic in found.0 {
        diagnostic.span = without_keys(loader, diagnostic.span);
        diagnostic.related.iter_mut().for_each(|(span, _)| *span = without_keys(loader, *span));
        report.push(diagnostic);
    }
    agent
}

fn check_agent(loader: &mut Loader, path: &Path, root: &Node, report: &mut Diagnostics) -> Option<AgentFile> {
    let keys = keys::of_agent(root, report)?;
    let name = keys.required_text("name", report);
    let instructions = match keys.get("instructions") {
        None if keys.get("command").is_some() => Some(Instructions::Inline(String::new())),
        _ => keys.require("instructions", report).and_then(|node| instructions(loader, node, report)),
    };
    let response_format = keys.get("response_format").map(|node| response_format(loader, node, report));
    let budget = budget(&keys, report);
    let backend = match either(&keys, "the agent", ["model", "command"], report)? {
        ("model", node) => Backend::Model(Box::new(model::check(node, report)?)),
        (_, node) => Backend::Command(command(node, report)?),
    };
    let on_disk = loader.on_disk(path).unwrap_or_default();
    let folder = std::path::absolute(&on_disk).unwrap_or(on_disk).with_file_name("");
    let response_format = response_format.map_or(Some(None), |schema| schema.map(Some))?;
    Some(AgentFile { name: name?, folder, instructions: instructions?, response_format, backend, budget })
}

fn instructions(loader: &mut Loader, node: &Node, report: &mut Diagnostics) -> Option<Instructions> {
    if node.entries().is_err() {
        report.push(node.expected("`inline` or `file`", "write `instructions: {inline: ...}` or `{file: ...}`"));
        return None;
    }
    let keys = keys::of_instructions(node, report)?;
    match either(&keys, "`instructions`", ["inline", "file"], report)? {
        ("inline", _) => keys.required_text("inline", report).map(Instructions::Inline),
        (_, file) => prose(loader, file, report).map(Instructions::File),
    }
}

fn prose(loader: &mut Loader, file: &Node, report: &mut Diagnostics) -> Option<String> {
    let path = named_path(loader, file, report)?;
    let (on_disk, shown) = (loader.on_disk(&path), path.display());
    let (code, message, help) = match loader.bytes(&path) {
        Err(error) => (
            Code::Unreadable,
            format!("cannot read {shown}: {error}"),
            "paths are relative to the file that holds them",
        ),
        Ok(bytes) => {
            let decoded = text::decode(&bytes);
            let start = loader.sources.add(&path, on_disk, decoded.as_deref().unwrap_or("").to_owned());
            match decoded {
                _ if bytes.len() > limits::BYTES => {
                    (Code::Limit, format!("{shown} is larger than {} MiB", limits::BYTES >> 20), "shorten it")
                }
                Err(EncodingError { valid }) => {
                    let (line, _) = text::position(&valid, valid.len());
                    let message = format!("in line {line} of {shown}, {}", EncodingError::MESSAGE);
                    (Code::Encoding, message, EncodingError::HELP)
                }
                Ok(text) if text.trim().is_empty() => {
                    (Code::InvalidValue, format!("{shown} is blank"), "write the instructions in it")
                }
                // A checkout's line endings must not change the prompt or its digest.
                Ok(_) => return Some(loader.sources.file(start).text.replace("\r\n", "\n")),
            }
        }
    };
    report.add(code, file.span, message, help);
    None
}

fn response_format(loader: &mut Loader, node: &Node, report: &mut Diagnostics) -> Option<String> {
    let schema = match node.text() {
        Ok(_) => named_path(loader, node, report).and_then(|path| loader.document(&path, Some(node.span), report))?,
        Err(_) => node.clone(),
    };
    if schema.entries().is_err() {
        report.push(schema.expected("a schema", "write an object such as {\"type\": \"object\"}"));
        return None;
    }
    Some(schema.to_json())
}

fn named_path(loader: &Loader, node: &Node, report: &mut Diagnostics) -> Option<PathBuf> {
    let path = report.keep(node.text())?;
    if let Some(variable) = next_variable(path) {
        let help = "write the path itself: the file is read before any variable is filled in";
        report.add(Code::Unsupported, node.span_of(variable), "a path cannot hold a variable", help);
        return None;
    }
    Some(loader.beside(node.span, path))
}

fn either<'a>(
    keys: &Keys<'a>,
    what: &str,
    [first, second]: [&'static str; 2],
    report: &mut Diagnostics,
) -> Option<(&'static str, &'a Node)> {
    let suggested = |key| report.0.iter().any(|fault| fault.help == format!("did you mean `{key}`?"));
    match (keys.get(first), keys.get(second)) {
        (Some(node), None) => return Some((first, node)),
        (None, Some(node)) => return Some((second, node)),
        (None, None) if suggested(first) || suggested(second) => {}
        (None, None) => {
            let message = format!("{what} has no `{first}` or `{second}`");
            report.add(Code::MissingKey, keys.span(first), message, "add one of them");
        }
        (Some(_), Some(_)) => {
            let message = format!("{what} has both `{first}` and `{second}`");
            report.add(Code::InvalidValue, keys.span(second), message, "remove one of them");
        }
    }
    None
}

fn budget(keys: &Keys<'_>, report: &mut Diagnostics) -> Option<Budget> {
    keys.get("token_budget").or(keys.get("optional_context"))?;
    let node = keys.require("token_budget", report)?;
    let tokens = node.text().ok().and_then(|text| text.parse().ok()).filter(|tokens| *tokens > 0);
    let tokens = report.keep(tokens.ok_or_else(|| node.expected("a count of tokens", "write one such as `8000`")))?;
    let names = keys.get("optional_context").map(Node::one_or_many).unwrap_or_default();
    Some(Budget {
        tokens,
        optional: names.iter().filter_map(|name| report.keep(name.text()).map(str::to_owned)).collect(),
    })
}

fn command(node: &Node, report: &mut Diagnostics) -> Option<Vec<String>> {
    let has_program = |words: &&[Node]| words.first().is_some_and(|word| word.text() != Ok(""));
    let Some(words) = node.items().ok().filter(has_program) else {
        let help = "write a list such as `[python3, reader.py]`: no shell splits it";
        report.add(Code::InvalidValue, node.span, "`command` is not a list that starts with a program", help);
        return None;
    };
    let words: Vec<_> = words.iter().map(|word| report.keep(word.text()).map(str::to_owned)).collect();
    words.into_iter().collect()
}

/// Where the first `${NAME}` stands, with its braces.
pub fn next_variable(text: &str) -> Option<Range<usize>> {
    text.match_indices("${").find_map(|(start, _)| {
        let rest = &text[start + 2..];
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
        let is_name = length > 0 && !rest.starts_with(|c: char| c.is_ascii_digit());
        (is_name && rest[length..].starts_with('}')).then_some(start..start + length + 3)
    })
}
