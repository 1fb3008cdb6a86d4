//! Completion, hover and definition.

use std::ops::Range;
use std::path::Path;

use lsp_types::{CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents, MarkupContent, MarkupKind};
use spine_core::text::printable;
use spine_core::value::Value;
use spine_core::{document, json};
use spine_project::editing::{Draft, Kind, Name};
use spine_project::{Loader, identity};

use crate::cursor::Cursor;
use crate::places::{Lines, Place, Placer};
use crate::workspace::Workspace;

/// So many lines that are not YAML are passed over, to read the rest of a file.
const MOST_BLANKED_LINES: usize = 3;

/// The names that can be used at the cursor.
pub struct Scope<'a> {
    draft: Draft,
    names: Vec<Name>,
    file: &'a Path,
    text: &'a str,
    cursor: Cursor<'a>,
}

/// What the cursor is on.
enum Meant {
    Name(Name),
    Value(Name, Value),
}

impl<'a> Scope<'a> {
    pub fn at(workspace: &'a Workspace, file: &'a Path, position: lsp_types::Position) -> Option<Self> {
        let text = &*workspace.buffers.get(file)?.text;
        let lines = Lines::new(text);
        let cursor = Cursor::new(text, lines.offset(position));
        let root = *workspace.roots_of(file).first()?;
        let (mut texts, mut readable) = (workspace.texts(), text.to_owned());
        for attempt in 0..=MOST_BLANKED_LINES {
            let mut draft = Draft::load(Loader::with_unsaved(texts.clone()), root);
            if let Some(names) = draft.names(file, cursor.offset) {
                return Some(Self { draft, names, file, text, cursor }.with_locals());
            }
            let is_here = |name: &str| identity(Path::new(name)) == file;
            let fault = draft.faults.0.iter().find(|fault| is_here(&draft.loader.sources.file(fault.span).name));
            let line =
                lines.around(fault.filter(|_| attempt > 0).map_or(cursor.offset, |fault| fault.span.start as usize));
            // Spaces keep every offset as it is.
            readable.replace_range(line.clone(), &" ".repeat(line.len()));
            texts.insert(file.to_owned(), readable.as_str().into());
        }
        None
    }

    /// The variables of loops, and the fields of a list that is being filtered.
    fn with_locals(mut self) -> Self {
        for (variable, list) in self.cursor.loops() {
            if let Some(list) = self.draft.resolve(&self.names, list) {
                self.names.insert(0, list.item().alias(&variable));
            }
        }
        if let Some(list) = self.cursor.filtered().and_then(|path| self.draft.resolve(&self.names, &path)) {
            let fields = self.draft.members(&list);
            self.names.splice(0..0, fields.into_iter().chain([list.item().alias("item")]));
        }
        self
    }

    /// In a rule's results, an output comes before an input of the same name.
    fn resolve(&self, path: &str) -> Option<Name> {
        let is_output = |name: &&Name| name.kind == Kind::Output && name.name == path;
        let output = self.names.iter().find(is_output).filter(|_| self.cursor.is_among_results());
        output.cloned().or_else(|| self.draft.resolve(&self.names, path))
    }

    /// What the word at the cursor would be a value of.
    fn subject(&self) -> Option<Name> {
        self.resolve(&self.cursor.compared_with().or_else(|| self.cursor.key())?)
    }

    pub fn completions(&self) -> Vec<CompletionItem> {
        if let Some(parent) = self.cursor.parent() {
            let members = self.draft.resolve(&self.names, &parent).map(|parent| self.draft.members(&parent));
            return members.iter().flatten().map(of_name).collect();
        }
        let subject = self.subject();
        let mut items: Vec<_> =
            subject.iter().flat_map(|name| name.values.iter().map(|value| self.of_value(name, value))).collect();
        // A string, or a rule's result, is a value and never a name.
        let is_literal = self.cursor.quote() == Some('"') || self.cursor.is_among_results();
        if items.is_empty() || !is_literal {
            for name in &self.names {
                if items.iter().all(|item| item.label != name.name) {
                    items.push(of_name(name));
                }
            }
        }
        for (place, item) in items.iter_mut().enumerate() {
            item.sort_text = Some(format!("{place:05}"));
        }
        items
    }

    fn of_value(&self, of: &Name, value: &Value) -> CompletionItem {
        let plain = value.to_plain_text();
        let is_word = plain.starts_with(char::is_alphabetic)
            && document::as_key(&plain) == plain
            && !["null", "true", "false"].contains(&&*plain.to_lowercase());
        let in_feel = value.to_string();
        let inserted = match (value.as_str(), self.cursor.quote()) {
            (_, Some('"')) => plain.clone(),
            (None, _) if self.cursor.is_among_results() => plain.clone(),
            (None, _) => in_feel,
            _ if self.cursor.compared_with().is_some() => in_feel,
            _ if is_word => plain.clone(),
            (_, Some(_)) if self.cursor.is_among_results() => plain.replace('\'', "''"),
            _ if self.cursor.is_among_results() => json::quoted(&plain),
            (_, Some(_)) => in_feel.replace('\'', "''"),
            (_, None) => document::quoted(&in_feel),
        };
        CompletionItem {
            label: printable(&plain).into_owned(),
            kind: Some(CompletionItemKind::ENUM_MEMBER),
            detail: Some(printable(&format!("a value of {}", of.name)).into_owned()),
            insert_text: Some(inserted),
            ..Default::default()
        }
    }

    fn meant(&self) -> Option<(Meant, Range<usize>)> {
        let subject = self.subject().filter(|_| self.cursor.parent().is_none());
        let values = subject.iter().flat_map(|name| name.values.iter().map(move |value| (name, value)));
        let values = values.filter_map(|(name, value)| Some((name, value, self.whole(&value.to_plain_text())?)));
        if let Some((name, value, place)) = values.max_by_key(|(.., place)| place.len()) {
            return Some((Meant::Value(name.clone(), value.clone()), place));
        }
        let phrases = self.names.iter().filter(|name| name.name.contains(' '));
        let phrases = phrases.filter_map(|name| Some((name, self.whole(&name.name)?)));
        match phrases.max_by_key(|(_, place)| place.len()) {
            Some((name, place)) => Some((Meant::Name(name.clone()), place)),
            None => Some((Meant::Name(self.resolve(&self.cursor.path())?), self.cursor.word())),
        }
    }

    /// Where a text stands at the cursor, unless it is only part of the word there.
    fn whole(&self, text: &str) -> Option<Range<usize>> {
        let word = self.cursor.word();
        self.cursor.within(text).filter(|place| place.start <= word.start && word.end <= place.end)
    }

    /// It is plain text, so nothing in a policy can become a link or an image.
    pub fn hover(&self) -> Option<Hover> {
        let (meant, place) = self.meant()?;
        let (heading, name) = match meant {
            Meant::Name(name) => (format!("{} ({})", name.name, name.kind.description()), name),
            Meant::Value(name, value) => (format!("{value} (a value of {})", name.name), name),
        };
        let content =
            MarkupContent { kind: MarkupKind::PlainText, value: as_lines([heading].iter().chain(&name.about)) };
        Some(Hover { contents: HoverContents::Markup(content), range: Some(Lines::new(self.text).range(place)) })
    }

    pub fn definition(&self) -> Option<Place> {
        let named = self.cursor.file_name().map(|name| identity(&self.file.with_file_name("").join(name)));
        if let Some(file) = named.filter(|file| file.is_file()) {
            return Some(Place { file, range: Default::default() });
        }
        let span = match self.meant()?.0 {
            Meant::Name(name) => name.span,
            Meant::Value(name, value) => self.draft.span_of_value(&name, &value),
        };
        Some(Placer::new(&self.draft.loader.sources).first_line(span?))
    }
}

fn as_lines<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    texts.flat_map(|text| text.lines()).map(printable).collect::<Vec<_>>().join("\n")
}

fn of_name(name: &Name) -> CompletionItem {
    let kind = match name.kind {
        Kind::Fact | Kind::Input | Kind::Step | Kind::Parameter => CompletionItemKind::VARIABLE,
        Kind::Field | Kind::Output => CompletionItemKind::FIELD,
        Kind::Node => CompletionItemKind::MODULE,
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Function | Kind::Builtin => CompletionItemKind::FUNCTION,
    };
    CompletionItem {
        label: printable(&name.name).into_owned(),
        kind: Some(kind),
        detail: Some(as_lines(name.about.iter().take(1))),
        documentation: (name.about.len() > 1).then(|| Documentation::String(as_lines(name.about[1..].iter()))),
        ..Default::default()
    }
}
