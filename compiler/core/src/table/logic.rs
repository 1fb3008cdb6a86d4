//! The text that a review of a table is bound to.

use super::HitPolicy;
use super::declared::Declared;
use super::rules::{Slot, Written, cell_text};
use crate::document::Node;
use crate::feel::expr::Type;
use crate::json::{self, ObjectWriter};
use crate::library::{AsOf, Definitions};

/// Everything that can change a verdict, and nothing about layout or labels.
///
/// Stored tables hold digests of this text, so it must never change for a table that loads today.
pub(super) fn logic(
    hit_policy: HitPolicy,
    inputs: &[Declared<'_>],
    outputs: &[Declared<'_>],
    written: &Written<'_>,
    invariants: Option<&Node>,
    (definitions, as_of): (&Definitions, Option<&AsOf<'_>>),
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
        if let Some(as_of) = as_of {
            as_of.write(logic.key("as_of"));
        }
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
        if !definitions.is_empty() {
            definitions.write_digests(logic.key("uses"));
        }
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
        if let Some(Ok(condition)) = invariant.get(key).map(Node::text) {
            object.string(key, condition.trim());
            continue;
        }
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
    if let Some(decimals) = get("decimals") {
        write_text(decimals.text().ok(), object.key("decimals"));
    }
    write_text(declared.expression.as_ref().map(|expression| expression.text.trim()), object.key("expression"));
    if declared.from_model {
        object.raw("from_model", "true");
    }
    if let Some(items) = get("items") {
        write_text(items.text().ok(), object.key("items"));
    }
    if declared.is_step {
        object.raw("let", "true");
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
