//! The keys that make a node a human node.

use super::declared::agent_path;
use super::{Draft, Human};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Entry, Keys, Node};
use crate::feel::cell::{Cell, Subject};
use crate::feel::expr::Type;
use crate::library::Definitions;
use crate::table::{Table, Then, cell_text};
use crate::text;

pub(super) fn read(
    keys: &Keys<'_>,
    table: &Table,
    definitions: &Definitions,
    report: &mut Diagnostics,
) -> Option<Human> {
    let when = match keys.get("requires_human") {
        Some(node) if node.entries().is_ok() => Some(conditions(node, table, definitions, report)),
        _ => keys.flag("requires_human", report).then(Vec::new),
    };
    let Some(when) = when else {
        for key in
            ["decided_by", "may_override", "draft", "ai_may_draft"].into_iter().filter(|key| keys.get(key).is_some())
        {
            report.add(
                Code::InvalidValue,
                keys.span(key),
                format!("`{key}` is only for a node that stops for a person"),
                "add `requires_human: true`, or remove this key",
            );
        }
        return None;
    };
    if keys.get("for_each").is_some() {
        let help = "decide each item in a policy node, and put the person in a node above it";
        report.add(Code::Unsupported, keys.span("for_each"), "a human node cannot have `for_each`", help);
    }
    if table.hit_policy.is_collecting() {
        let message = format!("a {} table has no one recommendation for a person", table.hit_policy.name());
        report.add(Code::Unsupported, keys.span("requires_human"), message, "put the person in a node above this one");
    }
    let mut may_override = vec![keys.get("may_override").is_none(); table.outputs.len()];
    for name in keys.get("may_override").map(Node::one_or_many).unwrap_or_default() {
        if let Some(output) = report.keep(name.text().and_then(|text| output(table, text, name.span))) {
            may_override[output] = true;
        }
    }
    Some(Human { when, role: keys.text("decided_by", report), may_override, draft: draft(keys, table, report) })
}

fn output(table: &Table, name: &str, span: Span) -> Result<usize, Diagnostic> {
    table.outputs.iter().position(|output| output.name == name).ok_or_else(|| {
        let help = text::suggest(name, table.outputs.iter().map(|output| output.name.as_str()));
        Diagnostic::new(Code::UnknownName, span, format!("`{}` has no output `{name}`", table.id), help)
    })
}

fn conditions(node: &Node, table: &Table, definitions: &Definitions, report: &mut Diagnostics) -> Vec<(usize, Cell)> {
    let when = node.keys("`requires_human`", &["when"], report).and_then(|keys| keys.require("when", report));
    when.map(|when| cells(when, table, definitions, false, report)).unwrap_or_default()
}

/// A cell for each of some outputs, with the output's place.
pub(super) fn cells(
    when: &Node,
    table: &Table,
    definitions: &Definitions,
    may_be_overridden: bool,
    report: &mut Diagnostics,
) -> Vec<(usize, Cell)> {
    let entries = report.keep(when.entries()).unwrap_or_default();
    let condition = |Entry { key, key_span, value }: &Entry| {
        let place = output(table, key, *key_span)?;
        let (ty, set) =
            table.outputs[place].shape.as_scalar().map(|(scalar, set)| (Type::of_scalar(scalar), set)).ok_or_else(
                || {
                    Diagnostic::new(
                        Code::TypeMismatch,
                        *key_span,
                        format!("`{key}` is a list or a context, which `when` cannot test"),
                        "test an output that is a single value",
                    )
                },
            )?;
        let text = cell_text(value, ty == Type::String)?;
        let subject = Subject::of_set(&ty, set, table.language, Some(definitions));
        let cell = Cell::watching(&text, &subject, key, set.clock());
        let Some(cell) = cell.map_err(|problem| problem.within(value))? else { return Ok(None) };
        if ty == Type::String && subject.words.is_none() && !may_be_overridden {
            refuse_unreachable(&cell, value.span, table, place)?;
        }
        Ok(Some((place, cell)))
    };
    entries.iter().filter_map(|entry| report.keep(condition(entry)).flatten()).collect()
}

/// With no `values` to hold a word to, a typo in it would mean that nobody is ever asked.
fn refuse_unreachable(cell: &Cell, span: Span, table: &Table, output: usize) -> Result<(), Diagnostic> {
    let may_pass = |then: &[Then]| !matches!(&then[output], Then::Literal(value) if !cell.accepts(value));
    if table.is_skeleton || table.results().any(may_pass) {
        return Ok(());
    }
    let message = format!("no rule of `{}` gives `{}` a value that passes this", table.id, table.outputs[output].name);
    Err(Diagnostic::new(Code::UnknownValue, span, message, "correct it, or list the output's `values`"))
}

fn draft(keys: &Keys<'_>, table: &Table, report: &mut Diagnostics) -> Option<Draft> {
    keys.get("draft").or(keys.get("ai_may_draft"))?;
    let (block, names) = (keys.require("draft", report), keys.require("ai_may_draft", report));
    let agent = block?.keys("`draft`", &["agent"], report).and_then(|block| agent_path(&block, report));
    let mut fields = Vec::new();
    for name in names?.one_or_many() {
        let Some(text) = report.keep(name.text()) else { continue };
        if output(table, text, name.span).is_ok() {
            let help = "a draft is only advice to the person: give it a name that is not an output, such as `reasons`";
            report.add(
                Code::ModelVerdict,
                name.span,
                format!("`{text}` is an output of `{}`, so a model cannot draft it", table.id),
                help,
            );
        }
        fields.push(text.to_owned());
    }
    fields.sort();
    fields.dedup();
    if names?.one_or_many().is_empty() {
        report.add(
            Code::InvalidValue,
            keys.span("ai_may_draft"),
            "`ai_may_draft` is empty",
            "name a field, such as `reasons`",
        );
    }
    Some(Draft { agent: agent?, fields })
}
