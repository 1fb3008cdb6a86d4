//! Who wrote a table, a library or a workflow, who reviewed it, and whether that review still holds.

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::Keys;
use crate::{digest, number, text};

pub const KEYS: &[&str] =
    &["generated_by", "source", "source_doc", "source_sha256", "reviewed_by", "reviewed_at", "reviewed_sha256"];

/// What stands in `reviewed_by` until there is a name.
const NOBODY: &[&str] = &["false", "true", "no", "yes", "none", "nobody", "n/a", "tbd", "todo", "pending"];

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    entries: Vec<(&'static str, String, Span)>,
    /// The digest of the file's logic, which `reviewed_sha256` must equal. Only a file with a
    /// `provenance` block has one.
    pub logic_sha256: Option<String>,
}

impl Provenance {
    pub(crate) fn read(top: &Keys<'_>, report: &mut Diagnostics, logic: impl FnOnce() -> String) -> Self {
        let Some(block) = top.get("provenance").and_then(|node| node.keys("`provenance`", KEYS, report)) else {
            return Self::default();
        };
        let entries = KEYS.iter().filter_map(|&key| Some((key, block.text(key, report)?, block.span(key)))).collect();
        Self { entries, logic_sha256: Some(digest::sha256(logic())) }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.entries.iter().map(|(key, value, _)| (*key, value.as_str()))
    }

    /// Whether the review is bound to the logic by a digest. It is `None` if nobody reviewed it.
    pub fn is_bound(&self) -> Option<bool> {
        self.get("reviewed_by").map(|_| self.get("reviewed_sha256").is_some())
    }

    /// Whether a name is that of `generated_by`, however it is spelt, with or without a vendor before
    /// it and a version or a remark after it.
    pub fn is_author(&self, name: &str) -> bool {
        let Some((author, _)) = self.get("generated_by") else { return false };
        let without_vendor = author.rsplit_once('/').map_or(author, |(_, model)| model);
        let (model, name) = (words(without_vendor), words(name));
        if model.is_empty() || name.is_empty() {
            return false;
        }
        let holds = |whole: &[String], part: &[String]| whole.windows(part.len()).any(|run| run == part);
        // A person may share one word with a model, as Claude Martin does, but has no version.
        let has_version = name.iter().any(|word| number::is_digits(word));
        model.concat() == name.concat()
            || model.starts_with(&name)
            || (holds(&model, &name) && has_version)
            || (holds(&name, &model) && (has_version || model.len() > 1))
    }

    /// Whether it says that a model wrote the file, or that a person reviewed it.
    pub fn calls_for_review(&self) -> bool {
        ["generated_by", "reviewed_by"].iter().any(|key| self.get(key).is_some())
    }

    pub fn has_reviewer(&self) -> bool {
        let is_name = |name: &str| name.chars().any(char::is_alphanumeric) && !NOBODY.contains(&&*name.to_lowercase());
        self.get("reviewed_by").is_some_and(|(name, _)| is_name(name))
    }

    pub fn awaits_review(&self) -> bool {
        self.unreviewed("", "").is_some()
    }

    /// Why `id` must not decide anything yet, if it must not. `kind` is what it is, such as "table".
    pub(crate) fn unreviewed(&self, id: &str, kind: &str) -> Option<Diagnostic> {
        let command = format!("`spine review {} --by NAME`", kind.to_uppercase());
        let ask_a_person = format!("have a person read the {kind}, and then run {command}");
        if let Some((_, span)) = self.get("generated_by").filter(|_| !self.has_reviewer()) {
            let message = format!("`{id}` was generated, and nobody has reviewed it");
            return Some(Diagnostic::new(Code::Unreviewed, span, message, ask_a_person));
        }
        if let Some((name, span)) = self.get("reviewed_by").filter(|(name, _)| self.is_author(name)) {
            let name = text::clip(name);
            let message = format!("`{name}` names the model that generated `{id}`, which cannot review its own work");
            return Some(Diagnostic::new(Code::Unreviewed, span, message, ask_a_person));
        }
        let ((reviewed, span), actual) = self.get("reviewed_sha256").zip(self.logic_sha256.as_ref())?;
        (!reviewed.eq_ignore_ascii_case(actual)).then(|| {
            let message = format!("the logic of `{id}` has changed since it was reviewed");
            let help = format!("have a person read it again: {command} sets `reviewed_sha256` to {actual}");
            Diagnostic::new(Code::Unreviewed, span, message, help)
        })
    }

    fn get(&self, key: &str) -> Option<(&str, Span)> {
        self.entries.iter().find(|entry| entry.0 == key).map(|(_, value, span)| (value.trim(), *span))
    }
}

/// The runs of letters and of digits in a model's name. `latest` says no more than the rest does.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let kind = |c: &char| (c.is_alphanumeric(), c.is_numeric());
    let runs = letters.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_alphanumeric());
    runs.map(String::from_iter).filter(|word| word != "latest").collect()
}
