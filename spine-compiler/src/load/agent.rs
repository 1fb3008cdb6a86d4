//! `agent.yaml`. Nothing here reads the environment: `${VAR}` stays as text until the call.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use spine_core::diagnostic::{Code, Diagnostics, Span};
use spine_core::document::{Keys, Node};
use spine_core::text::{self, EncodingError};
use spine_core::{Decimal, limits, number};

use super::Loader;

const AGENT_KEYS: [&str; 5] = ["name", "instructions", "model", "command", "response_format"];
const MODEL_KEYS: [&str; 8] =
    ["provider", "name", "endpoint", "api_key", "api_version", "temperature", "top_p", "max_tokens"];
/// Keys of other tools that are one slip from a key of Spine's.
const LOOKALIKES: [&str; 2] = ["top_k", "mode"];

#[derive(Clone)]
pub struct AgentFile {
    pub name: String,
    /// Absolute, so that it outlasts a change of working directory.
    pub folder: PathBuf,
    pub instructions: Instructions,
    /// A JSON Schema, as JSON.
    pub response_format: Option<String>,
    pub backend: Backend,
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

/// Each value as it was typed.
#[derive(Clone)]
pub struct ModelSettings {
    pub provider: String,
    pub name: String,
    pub endpoint: Option<String>,
    pub api_key: Option<String>,
    pub api_version: Option<String>,
    pub temperature: Option<String>,
    pub top_p: Option<String>,
    pub max_tokens: Option<String>,
}

// The other fields may hold a key.
impl fmt::Debug for AgentFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentFile").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Loader {
    pub fn agent(&mut self, path: &Path, asked_at: Option<Span>, report: &mut Diagnostics) -> Option<AgentFile> {
        let mut found = Diagnostics::default();
        let agent =
            self.document(path, asked_at, &mut found).and_then(|root| self.check_agent(path, &root, &mut found));
        let agent = agent.filter(|_| !found.has_errors());
        for mut diagnostic in found.0 {
            diagnostic.span = self.without_keys(diagnostic.span);
            diagnostic.related.iter_mut().for_each(|(span, _)| *span = self.without_keys(*span));
            report.push(diagnostic);
        }
        agent
    }

    fn check_agent(&mut self, path: &Path, root: &Node, report: &mut Diagnostics) -> Option<AgentFile> {
        let keys = open_keys(root, "the agent", &AGENT_KEYS, report)?;
        let name = keys.required_text("name", report);
        let instructions = match keys.get("instructions") {
            None if keys.get("command").is_some() => Some(Instructions::Inline(String::new())),
            _ => keys.require("instructions", report).and_then(|node| self.instructions(node, report)),
        };
        let response_format = keys.get("response_format").map(|node| self.response_format(node, report));
        let backend = match either(&keys, "the agent", ["model", "command"], report)? {
            ("model", node) => Backend::Model(Box::new(model(node, report)?)),
            (_, node) => Backend::Command(command(node, report)?),
        };
        let on_disk = self.base.join(path);
        let folder = std::path::absolute(&on_disk).unwrap_or(on_disk).with_file_name("");
        let response_format = response_format.map_or(Some(None), |schema| schema.map(Some))?;
        Some(AgentFile { name: name?, folder, instructions: instructions?, response_format, backend })
    }

    fn instructions(&mut self, node: &Node, report: &mut Diagnostics) -> Option<Instructions> {
        if node.entries().is_err() {
            report.push(node.expected("`inline` or `file`", "write `instructions: {inline: ...}` or `{file: ...}`"));
            return None;
        }
        let keys = open_keys(node, "`instructions`", &["inline", "file"], report)?;
        match either(&keys, "`instructions`", ["inline", "file"], report)? {
            ("inline", _) => keys.required_text("inline", report).map(Instructions::Inline),
            (_, file) => self.prose(file, report).map(Instructions::File),
        }
    }

    fn prose(&mut self, file: &Node, report: &mut Diagnostics) -> Option<String> {
        let path = self.named_path(file, report)?;
        let (on_disk, shown) = (self.base.join(&path), path.display());
        let (code, message, help) = match super::read(&on_disk, true) {
            Err(error) => (
                Code::Unreadable,
                format!("cannot read {shown}: {error}"),
                "paths are relative to the file that holds them",
            ),
            Ok(bytes) => {
                let decoded = text::decode(&bytes);
                let start = self.sources.add(&path, Some(on_disk), decoded.as_deref().unwrap_or("").to_owned());
                match decoded {
                    _ if bytes.len() > limits::BYTES => {
                        (Code::Limit, format!("{shown} is larger than {} MiB", limits::BYTES >> 20), "shorten it")
                    }
                    Err(_) => (Code::Encoding, format!("in {shown}, {}", EncodingError::MESSAGE), EncodingError::HELP),
                    Ok(text) if text.trim().is_empty() => {
                        (Code::InvalidValue, format!("{shown} is blank"), "write the instructions in it")
                    }
                    // A checkout's line endings must not change the prompt or its digest.
                    Ok(_) => return Some(self.sources.file(start).text.replace("\r\n", "\n")),
                }
            }
        };
        report.add(code, file.span, message, help);
        None
    }

    fn response_format(&mut self, node: &Node, report: &mut Diagnostics) -> Option<String> {
        let schema = match node.text() {
            Ok(_) => self.named_path(node, report).and_then(|path| self.document(&path, Some(node.span), report))?,
            Err(_) => node.clone(),
        };
        if schema.entries().is_err() {
            report.push(schema.expected("a schema", "write an object such as {\"type\": \"object\"}"));
            return None;
        }
        Some(schema.to_json())
    }

    fn named_path(&self, node: &Node, report: &mut Diagnostics) -> Option<PathBuf> {
        let path = report.keep(node.text())?;
        if let Some(variable) = next_variable(path) {
            let help = "write the path itself: the file is read before any variable is filled in";
            report.add(Code::Unsupported, node.span_of(variable), "a path cannot hold a variable", help);
            return None;
        }
        Some(self.beside(node.span, path))
    }

    /// The same place in a copy of its file with keys starred out, since excerpts end up in build logs.
    fn without_keys(&mut self, span: Span) -> Span {
        let file = self.sources.file(span);
        let (name, starred) = (PathBuf::from(&file.name), star_keys(&file.text));
        if starred == file.text { span } else { Span { file: self.sources.add(&name, None, starred).file, ..span } }
    }
}

/// Other tools share this file, so an unknown key is a fault only if it looks like a slip for an absent one.
fn open_keys<'a>(node: &'a Node, what: &'a str, known: &[&str], report: &mut Diagnostics) -> Option<Keys<'a>> {
    let absent = || known.iter().copied().filter(|key| node.get(key).is_none());
    for entry in report.keep(node.entries())?.iter().filter(|entry| !known.contains(&&*entry.key)) {
        if let Some(meant) = text::nearest(&entry.key, absent()).filter(|_| !LOOKALIKES.contains(&&*entry.key)) {
            let message = format!("unknown key `{}` in {what}", entry.key);
            report.add(Code::UnknownKey, entry.key_span, message, format!("did you mean `{meant}`?"));
        }
    }
    node.keys(what, known, &mut Diagnostics::default())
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

fn model(node: &Node, report: &mut Diagnostics) -> Option<ModelSettings> {
    let keys = open_keys(node, "`model`", &MODEL_KEYS, report)?;
    let (provider, name) = (keys.required_text("provider", report), keys.required_text("name", report));
    for key in MODEL_KEYS {
        let Some((node, Ok(value))) = keys.get(key).map(|node| (node, node.text())) else { continue };
        if !value.trim().is_empty()
            && next_variable(value).is_none()
            && let Err(help) = model_value(key, value)
        {
            let code = if key == "provider" { Code::UnknownValue } else { Code::InvalidValue };
            report.add(code, node.span, format!("`{key}` cannot be `{}`", text::clip(value)), help);
        }
    }
    let [endpoint, api_key, api_version, temperature, top_p, max_tokens] =
        ["endpoint", "api_key", "api_version", "temperature", "top_p", "max_tokens"].map(|key| keys.text(key, report));
    let (provider, name) = (provider?, name?);
    Some(ModelSettings { provider, name, endpoint, api_key, api_version, temperature, top_p, max_tokens })
}

/// A value under `model` in its plain form, or what to write instead. One that holds a variable is checked at the call.
pub fn model_value(key: &str, value: &str) -> Result<String, String> {
    const PROVIDERS: [&str; 4] = ["anthropic", "openai", "azure_openai", "ollama"];
    let value = value.trim();
    let within = |low: i64, high: i64| {
        number::parse(value).ok().filter(|number| (Decimal::from(low)..=Decimal::from(high)).contains(number))
    };
    let (number, help) = match key {
        "provider" => {
            let known = PROVIDERS.into_iter().find(|known| text::fold(known) == text::fold(value));
            return known.map(str::to_owned).ok_or_else(|| text::suggest(value, PROVIDERS));
        }
        "temperature" => (within(0, 2), "write a number from 0 to 2"),
        "top_p" => (within(0, 1), "write a number from 0 to 1"),
        "max_tokens" => (within(1, i32::MAX.into()).filter(Decimal::is_integer), "write a whole number above 0"),
        _ => return Ok(value.to_owned()),
    };
    number.map(|number| number.normalize().to_string()).ok_or_else(|| help.to_owned())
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

/// Stars out typed keys and the credentials in URLs, byte for byte. It reads text, since the YAML may not parse.
fn star_keys(text: &str) -> String {
    let mut starred = text.to_owned();
    let mut star = |start: usize, length: usize| {
        if !text[start..].starts_with("${") {
            starred.replace_range(start..start + length, &"*".repeat(length));
        }
    };
    let word = |from: usize, ends: &str| {
        text[from..].find(|c: char| c.is_whitespace() || ends.contains(c)).unwrap_or(text.len() - from)
    };
    for (colon, _) in text.match_indices(':') {
        let key = text[..colon].rsplit(|c: char| c.is_whitespace() || "{,".contains(c)).next().unwrap_or("");
        if text[colon..].starts_with("://") {
            star(colon + 3, text[colon + 3..][..word(colon + 3, "")].rfind('@').unwrap_or(0));
        } else if text::nearest(key, ["api_key"]).is_some() {
            let start = text.len() - text[colon + 1..].trim_start_matches([' ', '\t', '"', '\'']).len();
            star(start, word(start, ",}\"'"));
        }
    }
    starred
}
