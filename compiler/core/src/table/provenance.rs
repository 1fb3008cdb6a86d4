//! Who wrote a table, who reviewed it, and whether that review still holds.

use super::declared::Declared;
use super::rules::{Slot, Written, cell_text};
use super::{HitPolicy, Table, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Keys, Node};
use crate::feel::expr::Type;
use crate::json::{self, ObjectWriter};
use crate::{digest, number, text};

/// What stands in `reviewed_by` until there is a name.
const NOBODY: &[&str] = &["false", "true", "no", "yes", "none", "nobody", "n/a", "tbd", "todo", "pending"];

const ASK_A_PERSON: &str = "have a person read the table, and then run `spine review TABLE --by NAME`";

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    entries: Vec<(&'static str, String, Span)>,
    /// The digest of the table's logic, which `reviewed_sha256` must equal. Only a table with a
    /// `provenance` block has one.
    pub logic_sha256: Option<String>,
}

impl Provenance {
    pub(super) fn read(top: &Keys<'_>, report: &mut Diagnostics, logic: impl FnOnce() -> String) -> Self {
        let Some(block) = top.get("provenance").and_then(|node| node.keys("`provenance`", keys::PROVENANCE, report))
        else {
            return Self::default();
        };
        let entries =
            keys::PROVENANCE.iter().filter_map(|&key| Some((key, block.text(key, report)?, block.span(key)))).collect();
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

impl Table {
    /// Why the table must not decide anything yet, if it must not.
    pub fn unreviewed(&self) -> Option<Diagnostic> {
        let (id, provenance) = (&self.id, &self.provenance);
        let is_name = |name: &str| name.chars().any(char::is_alphanumeric) && !NOBODY.contains(&&*name.to_lowercase());
        let has_reviewer = provenance.get("reviewed_by").is_some_and(|(name, _)| is_name(name));
        if let Some((_, span)) = provenance.get("generated_by").filter(|_| !has_reviewer) {
            return Some(Diagnostic::new(
                Code::Unreviewed,
                span,
                format!("`{id}` was generated, and nobody has reviewed it"),
                ASK_A_PERSON,
            ));
        }
        if let Some((name, span)) = provenance.get("reviewed_by").filter(|(name, _)| provenance.is_author(name)) {
            let message = format!(
                "`{}` names the model that generated `{id}`, which cannot review its own work",
                text::clip(name)
            );
            return Some(Diagnostic::new(Code::Unreviewed, span, message, ASK_A_PERSON));
        }
        let ((reviewed, span), actual) = provenance.get("reviewed_sha256").zip(provenance.logic_sha256.as_ref())?;
        (!reviewed.eq_ignore_ascii_case(actual) && !self.is_skeleton).then(|| {
            let help = format!(
                "have a person read it again: `spine review TABLE --by NAME` sets `reviewed_sha256` to {actual}"
            );
            Diagnostic::new(
                Code::Unreviewed,
                span,
                format!("the logic of `{id}` has changed since it was reviewed"),
                help,
            )
        })
    }
}

/// Everything that can change a verdict, and nothing about layout or labels.
///
/// Stored tables hold digests of this text, so it must never change for a table that loads today.
pub(super) fn logic(
    hit_policy: HitPolicy,
    inputs: &[Declared<'_>],
    outputs: &[Declared<'_>],
    written: &Written<'_>,
    invariants: Option<&Node>,
) -> String {
    let then = |slots: &[Slot<'_>], out: &mut String| {
        json::write_array(slots.iter().zip(outputs), out, |(slot, output), out| match slot {
            Slot::Computed(index) => {
                json::write_array([written.expression_text(*index).trim()], out, json::write_string)
            }
            Slot::Literal(node) if is_text_by_its_quotes(node, output) => {
                json::write_object([("text", node.text().ok())], out, write_text)
            }
            Slot::Literal(node) => write_text(node.text().ok(), out),
            Slot::Absent => out.push_str("null"),
        });
    };
    json::written(|out| {
        let mut logic = ObjectWriter::new(out);
        if let Some(default) = &written.default {
            then(default, logic.key("default"));
        }
        logic.string("hit_policy", hit_policy.name());
        json::write_array(inputs, logic.key("inputs"), write_declared);
        let mut binding =
            invariants.into_iter().flat_map(Node::one_or_many).filter(|one| one.get("expect").is_some()).peekable();
        if binding.peek().is_some() {
            json::write_array(binding, logic.key("invariants"), write_invariant);
        }
        json::write_array(outputs, logic.key("outputs"), write_declared);
        json::write_array(&written.rules, logic.key("rules"), |rule, out| {
            let mut parts = ObjectWriter::new(out);
            then(&rule.then, parts.key("then"));
            json::write_array(rule.cells.iter().zip(inputs), parts.key("when"), |(cell, input), out| {
                let holds_strings = input.domain().is_some_and(|domain| domain.ty() == Type::String);
                let text = cell.and_then(|cell| cell_text(cell, holds_strings).ok());
                json::write_string(text.as_deref().map_or("-", str::trim), out);
            });
            parts.end();
        });
        logic.end();
    })
}

/// Where an output has no `type`, quotes can make a string of what would be a number, a boolean or a date.
fn is_text_by_its_quotes(literal: &Node, output: &Declared<'_>) -> bool {
    let is_string = output.domain().is_some_and(|domain| domain.ty() == Type::String);
    is_string
        && output.node.get("type").is_none()
        && literal.text().is_ok_and(|text| super::outputs::type_of_plain(text) != Type::String)
}

/// One with `expect` can stop a run or an override.
fn write_invariant(invariant: &Node, out: &mut String) {
    let mut object = ObjectWriter::new(out);
    write_text(invariant.get("check").and_then(|check| check.text().ok()), object.key("check"));
    for key in ["expect", "given"] {
        let cells = invariant.get(key).into_iter().flat_map(|cells| cells.entries().unwrap_or_default());
        json::write_sorted(cells.map(|cell| (&*cell.key, &cell.value)), object.key(key), |cell, out| {
            write_text(cell_text(cell, false).ok().as_deref().map(str::trim), out);
        });
    }
    object.end();
}

fn write_declared(declared: &Declared<'_>, out: &mut String) {
    let get = |key| declared.node.get(key).filter(|node| !node.is_null());
    let mut object = ObjectWriter::new(out);
    write_text(declared.expression.as_ref().map(|expression| expression.text.trim()), object.key("expression"));
    if declared.from_model {
        object.raw("from_model", "true");
    }
    if let Some(items) = get("items") {
        write_text(items.text().ok(), object.key("items"));
    }
    object.string("name", &declared.name);
    object.raw("optional", if declared.optional { "true" } else { "false" });
    write_text(get("range").and_then(|range| cell_text(range, false).ok()).as_deref(), object.key("range"));
    if let Some(schema) = get("schema") {
        write_text(schema.text().ok(), object.key("schema"));
    }
    write_text(
        get("type").map(Node::text).and_then(Result::ok).map(str::to_ascii_lowercase).as_deref(),
        object.key("type"),
    );
    if let Some(values) = declared.domain().and_then(|domain| domain.values.as_ref()) {
        json::write_array(values, object.key("values"), |value, out| value.write_json(out));
    }
    object.end();
}

fn write_text(text: Option<&str>, out: &mut String) {
    match text {
        Some(text) => json::write_string(text, out),
        None => out.push_str("null"),
    }
}
