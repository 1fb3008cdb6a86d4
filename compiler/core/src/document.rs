//! A YAML or JSON file as a tree in which every scalar keeps its text and position.
//!
//! Scalars are not typed here. What `1.10` or `no` means depends on the key that holds it.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::json::{self, Json, Kind};
use crate::{number, text};

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// `verbatim_at` is where the text stands in the file, unless escapes or folding changed it.
    Scalar {
        text: Arc<str>,
        quoted: bool,
        verbatim_at: Option<u32>,
    },
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Arc<str>,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn from_json(json: Json<'_>, file: u32) -> Self {
        let span_of = |json: Json<'_>| Span::new(file, json.range().start, json.range().end);
        let span = span_of(json);
        let content = match json.kind() {
            Kind::Array => Content::List(json.items().map(|item| Self::from_json(item, file)).collect()),
            Kind::Object => {
                let entry = |(key, value): (Json<'_>, _)| Entry {
                    key: key.string().into(),
                    key_span: span_of(key),
                    value: Self::from_json(value, file),
                };
                Content::Map(json.members().map(entry).collect())
            }
            Kind::String => {
                let verbatim_at = (!json.source().contains('\\')).then_some(span.start + 1);
                Content::Scalar { text: json.string().into(), quoted: true, verbatim_at }
            }
            _ => Content::Scalar { text: json.source().into(), quoted: false, verbatim_at: Some(span.start) },
        };
        Self { span, content }
    }

    /// The text of a scalar that is not in quotes.
    pub fn plain(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, quoted: false, .. } => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().ok()?.iter().find(|entry| &*entry.key == key).map(|entry| &entry.value)
    }

    /// The place of part of a scalar's text, or of the whole scalar if that is not known.
    pub fn span_of(&self, part: Range<usize>) -> Span {
        match self.content {
            Content::Scalar { verbatim_at: Some(at), .. } => {
                Span::new(self.span.file, at as usize + part.start, at as usize + part.end)
            }
            _ => self.span,
        }
    }

    pub fn text(&self) -> Result<&str, Diagnostic> {
        match &self.content {
            Content::Scalar { text, .. } if !self.is_null() => Ok(text),
            _ => Err(self.expected("text", "write a single value, in quotes if it holds punctuation")),
        }
    }

    pub fn boolean(&self) -> Result<bool, Diagnostic> {
        match self.text().map(str::to_ascii_lowercase).as_deref() {
            Ok("true") => Ok(true),
            Ok("false") => Ok(false),
            _ => Err(self.expected("a boolean", "write `true` or `false`; `yes` and `no` are words")),
        }
    }

    pub fn items(&self) -> Result<&[Node], Diagnostic> {
        match &self.content {
            Content::List(items) => Ok(items),
            _ => Err(self.expected("a list", "write `[a, b]`, or start each item with `- `")),
        }
    }

    /// The items of a list, or a single word as a list of one.
    pub fn one_or_many(&self) -> &[Node] {
        self.items().unwrap_or(std::slice::from_ref(self))
    }

    pub fn entries(&self) -> Result<&[Entry], Diagnostic> {
        match &self.content {
            Content::Map(entries) => Ok(entries),
            _ => Err(self.expected("keys with values", "write `key: value`, with a space after the colon")),
        }
    }

    /// The entries of a map whose order counts. A snapshot sorts keys, so it holds a list with a map for each.
    pub fn entries_in_order(&self, report: &mut Diagnostics) -> Vec<&Entry> {
        self.one_or_many().iter().filter_map(|map| report.keep(map.entries())).flatten().collect()
    }

    /// Reads a map whose keys are known, reporting each key that is not.
    pub fn keys<'a>(&'a self, what: &'a str, known: &[&str], report: &mut Diagnostics) -> Option<Keys<'a>> {
        let entries = report.keep(self.entries())?;
        let unknown: Vec<_> = entries.iter().filter(|entry| !known.contains(&&*entry.key)).collect();
        for entry in &unknown {
            let message = format!("unknown key `{}` in {what}", entry.key);
            report.add(Code::UnknownKey, entry.key_span, message, text::suggest(&entry.key, known.iter().copied()));
        }
        Some(Keys { what, span: self.span, entries, unknown })
    }

    pub fn expected(&self, what: &str, help: &str) -> Diagnostic {
        let found = match &self.content {
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "keys with values".to_owned(),
            Content::Scalar { .. } if self.is_null() => "nothing".to_owned(),
            Content::Scalar { text, .. } => format!("`{}`", text::clip(text)),
        };
        Diagnostic::new(Code::InvalidValue, self.span, format!("expected {what}, found {found}"), help)
    }

    /// Writes the tree as JSON, in the order and with the digits that it was written in.
    pub fn write_json(&self, out: &mut String) {
        match &self.content {
            Content::Scalar { .. } if self.is_null() => out.push_str("null"),
            Content::Scalar { text, quoted: false, .. }
                if matches!(&**text, "true" | "false") || number::is_json(text) =>
            {
                out.push_str(text);
            }
            Content::Scalar { text, .. } => json::write_string(text, out),
            Content::List(items) => json::write_array(items.iter(), out, Self::write_json),
            Content::Map(entries) => {
                json::write_object(entries.iter().map(|entry| (&*entry.key, &entry.value)), out, Self::write_json);
            }
        }
    }

    /// As canonical JSON in which every scalar keeps its text: `1.10` is a string, so as to keep its zero.
    pub fn write_as_text(&self, out: &mut String) {
        let is_canonical =
            |text: &str| number::parse(text).is_ok_and(|value| json::written(|out| number::write(value, out)) == text);
        match &self.content {
            Content::Scalar { text, quoted: false, .. } if number::is_json(text) && !is_canonical(text) => {
                json::write_string(text, out)
            }
            Content::Scalar { .. } => self.write_json(out),
            Content::List(items) => json::write_array(items.iter(), out, Self::write_as_text),
            Content::Map(entries) => {
                json::write_sorted(entries.iter().map(|entry| (&entry.key, &entry.value)), out, Self::write_as_text)
            }
        }
    }

    /// The same for a map, with some of its members replaced or added, as JSON.
    pub fn write_with(&self, changes: Vec<(&str, String)>, out: &mut String) {
        let entries = self.entries().unwrap_or_default().iter();
        let kept = entries.filter(|entry| changes.iter().all(|(key, _)| **key != *entry.key));
        let kept: Vec<_> =
            kept.map(|entry| (&*entry.key, json::written(|out| entry.value.write_as_text(out)))).collect();
        json::write_sorted(kept.into_iter().chain(changes), out, |json, out| out.push_str(&json));
    }

    pub fn to_json(&self) -> String {
        json::written(|out| self.write_json(out))
    }
}

/// A map whose keys have been checked. A key with nothing after it counts as absent.
pub struct Keys<'a> {
    what: &'a str,
    span: Span,
    entries: &'a [Entry],
    unknown: Vec<&'a Entry>,
}

impl<'a> Keys<'a> {
    pub fn entry(&self, key: &str) -> Option<&'a Entry> {
        self.entries.iter().find(|entry| &*entry.key == key && !entry.value.is_null())
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// For a guard, which must not go missing because nothing was written after its key.
    pub fn even_if_empty(&self, key: &str) -> Option<&'a Node> {
        self.entries.iter().find(|entry| &*entry.key == key).map(|entry| &entry.value)
    }

    /// The place of a key, or of the map's first key if it is absent.
    pub fn span(&self, key: &str) -> Span {
        self.entry(key).or(self.entries.first()).map_or(self.span, |entry| entry.key_span)
    }

    pub fn require(&self, key: &str, report: &mut Diagnostics) -> Option<&'a Node> {
        let node = self.get(key);
        let misspelt = || self.unknown.iter().any(|entry| text::nearest(&entry.key, [key]).is_some());
        // A misspelt key has been reported already, as unknown.
        if node.is_none() && !misspelt() {
            let message = format!("{} has no `{key}`", self.what);
            report.add(Code::MissingKey, self.span(key), message, format!("add `{key}:` with a value"));
        }
        node
    }

    pub fn text(&self, key: &str, report: &mut Diagnostics) -> Option<String> {
        report.keep(self.get(key)?.text()).map(str::to_owned)
    }

    pub fn required_text(&self, key: &str, report: &mut Diagnostics) -> Option<String> {
        let node = self.require(key, report)?;
        let text = report.keep(node.text())?;
        if text.trim().is_empty() {
            report.add(Code::InvalidValue, node.span, format!("`{key}` is blank"), "give it a value");
            return None;
        }
        Some(text.to_owned())
    }

    pub fn flag(&self, key: &str, report: &mut Diagnostics) -> bool {
        self.get(key).and_then(|node| report.keep(node.boolean())).unwrap_or(false)
    }

    pub fn items(&self, key: &str, report: &mut Diagnostics) -> &'a [Node] {
        self.get(key).and_then(|node| report.keep(node.items())).unwrap_or_default()
    }

    pub fn entries(&self, key: &str, report: &mut Diagnostics) -> &'a [Entry] {
        self.get(key).and_then(|node| report.keep(node.entries())).unwrap_or_default()
    }
}

/// Text in the quotes that suit it best in YAML.
pub fn quoted(text: &str) -> String {
    if text.contains('"') { format!("'{}'", text.replace('\'', "''")) } else { json::quoted(text) }
}

/// A name as a key in YAML.
pub fn as_key(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') { name.to_owned() } else { json::quoted(name) }
}

/// Reports each name that an earlier one has taken.
pub fn report_duplicates<'a>(what: &str, names: impl IntoIterator<Item = (&'a str, Span)>, report: &mut Diagnostics) {
    let mut seen = std::collections::HashMap::new();
    for (name, span) in names {
        if let Some(first) = seen.insert(name, span) {
            let message = format!("the {what} `{name}` appears twice");
            let diagnostic = Diagnostic::new(Code::Duplicate, span, message, "remove or rename one of them");
            report.push(diagnostic.related(first, "first here"));
        }
    }
}
