//! From the `invariants` of a document to their checked model.

use super::{Claim, Condition, Invariant, Monotonic, Names, Term, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Entry, Keys, Node, report_duplicates};
use crate::feel::cell::{Cell, Subject};
use crate::feel::expr::Type;
use crate::language::{Language, Meaning};
use crate::table::cell_text;
use crate::text;

pub(crate) fn read(
    top: &Keys<'_>,
    language: Language,
    names: impl FnOnce() -> Names,
    report: &mut Diagnostics,
) -> Vec<Invariant> {
    let written = top.items("invariants", report);
    if written.is_empty() {
        return Vec::new();
    }
    let names = names();
    let invariants: Vec<_> = written.iter().filter_map(|node| one(node, &names, language, report)).collect();
    report_duplicates("invariant", invariants.iter().map(|one| (one.name.as_str(), one.span)), report);
    invariants
}

fn one(node: &Node, names: &Names, language: Language, report: &mut Diagnostics) -> Option<Invariant> {
    let before = report.count();
    let keys = node.keys("an invariant", keys::INVARIANT, report)?;
    let name = keys.required_text("name", report);
    let mut conditions = |key| -> Vec<Condition> {
        let entries = keys.entries(key, report);
        entries
            .iter()
            .filter_map(|entry| report.keep(condition(entry, names, language, key == "expect")).flatten())
            .collect()
    };
    let (given, expected) = (conditions("given"), conditions("expect"));
    let is_checked_at_run_time = keys.get("check").and_then(|node| report.keep(choice(node, ["run_time"]))).is_some();
    let claim = match keys.get("monotonic") {
        Some(node) => {
            for key in ["expect", "check"].into_iter().filter(|key| keys.get(key).is_some()) {
                let message = format!("`{key}` is about one case, and `monotonic` compares two");
                report.add(
                    Code::InvalidValue,
                    keys.span(key),
                    message,
                    "remove it, or make it an invariant of its own",
                );
            }
            Claim::Monotonic(Box::new(monotonic(node, names, report)?))
        }
        None if expected.is_empty() && report.count() == before => {
            let help = "add `expect:` with a cell for an output, or `monotonic:`";
            report.add(Code::MissingKey, keys.span("expect"), "this invariant expects nothing", help);
            return None;
        }
        None => Claim::Expect(expected),
    };
    let is_checked_without_proof =
        is_checked_at_run_time || (matches!(claim, Claim::Expect(_)) && language.has(Meaning::EveryExpectIsChecked));
    let span = keys.get("name")?.span;
    let invariant = Invariant { name: name?, span, given, claim, is_checked_at_run_time, is_checked_without_proof };
    (report.count() == before).then_some(invariant)
}

/// `None` for a cell that accepts anything.
fn condition(
    Entry { key, key_span, value }: &Entry,
    names: &Names,
    language: Language,
    is_result: bool,
) -> Result<Option<Condition>, Diagnostic> {
    let term = names.find(key, *key_span, is_result)?;
    let is_null = value.is_null() && value.plain() != Some("");
    let text = if is_null { "null".into() } else { cell_text(value, term.expr.ty == Type::String)? };
    let subject = Subject { ty: &term.expr.ty, words: term.words.as_deref(), language };
    let cell = Cell::watching(&text, &subject, &term.name, term.clock);
    Ok(cell.map_err(|problem| problem.within(value))?.map(|cell| Condition { term, cell }))
}

fn monotonic(node: &Node, names: &Names, report: &mut Diagnostics) -> Option<Monotonic> {
    let keys = node.keys("`monotonic`", keys::MONOTONIC, report)?;
    let [input, output] = ["input", "output"]
        .map(|key| keys.require(key, report).and_then(|node| report.keep(ordered(node, names, key == "output"))));
    let never = keys.require("never", report).and_then(|node| report.keep(choice(node, ["falls", "rises"])));
    Some(Monotonic { input: input?, output: output?, never_falls: never? == 0 })
}

fn ordered(node: &Node, names: &Names, is_result: bool) -> Result<Term, Diagnostic> {
    let term = names.find(node.text()?, node.span, is_result)?;
    if term.expr.ty == Type::String && term.words.is_none() {
        let message = format!("`{}` may be any string, so it has no order", term.name);
        return Err(Diagnostic::new(Code::TypeMismatch, node.span, message, "list its `values`, lowest first"));
    }
    Ok(term)
}

fn choice<const N: usize>(node: &Node, words: [&str; N]) -> Result<usize, Diagnostic> {
    let given = node.text()?;
    let place = words.iter().position(|word| text::fold(word) == text::fold(given));
    place.ok_or_else(|| node.expected(&format!("`{}`", words.join("` or `")), &text::suggest(given, words)))
}
