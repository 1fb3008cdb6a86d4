//! Each node's entry in a record. Keys are written in sorted order, and a comma follows each entry.
//!
//! Stored records are compared with what this writes, so it must not change within a format version.

use spine_core::json::{self, ObjectWriter};
use spine_core::library::AsOf;
use spine_core::policy::outline::{DatedOutline, NodeOutline};
use spine_core::{date, number};

use super::decision::Made;
use super::given::Given;
use super::record::write_time;
use super::review::Family;
use super::ruling::Ruling;
use crate::Timestamp;

/// An agent's answer that has crossed its gate.
pub(super) struct Answer {
    /// Valid JSON, not yet canonical.
    pub text: String,
    pub at: Timestamp,
    pub model: Option<String>,
    pub prompt_sha256: Option<String>,
    pub is_supplied: bool,
    pub family: Option<Family>,
}

pub(super) struct HumanEntry<'a> {
    pub columns: &'a str,
    pub given: &'a Given,
    pub is_waiting: bool,
}

fn flag(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// With an `id` it is an edge node's entry, and without one a draft.
fn write_answer(answer: &Answer, id: Option<&str>, out: &mut String) {
    let mut entry = ObjectWriter::new(out);
    json::write_canonical_text(&answer.text, entry.key("answer"));
    write_time(answer.at, entry.key("at"));
    if let Some(id) = id {
        entry.string("id", id);
        entry.raw("kind", r#""edge""#);
    }
    json::write_optional(answer.model.as_deref(), entry.key("model"));
    json::write_optional(answer.prompt_sha256.as_deref(), entry.key("prompt_sha256"));
    entry.raw("supplied", flag(answer.is_supplied));
    entry.end();
}

pub(super) fn edge(id: &str, answer: &Answer, out: &mut String) {
    write_answer(answer, Some(id), out);
    out.push(',');
}

/// For a node of any kind whose `only_if` is not true.
pub(super) fn skipped(node: &NodeOutline, is_edge: bool, out: &mut String) {
    let mut entry = ObjectWriter::new(out);
    entry.string("id", &node.id);
    entry.raw("kind", r#""skipped""#);
    json::write_optional(node.only_if.as_deref(), entry.key("only_if"));
    if !is_edge {
        entry.string("table_id", &node.table.id);
        entry.string("table_version", &node.table.version);
    }
    entry.end();
    out.push(',');
}

/// The value that each dated constant had, if the table reads any and these are the columns that hold its date.
fn write_in_force(entry: &mut ObjectWriter<'_>, node: &NodeOutline, columns: &str) -> Option<()> {
    let dated = Some(&*node.table.dated).filter(|dated| !dated.is_empty())?;
    let columns = json::parse(columns).ok()?;
    let day = date::parse(&columns.root().get(AsOf::NAME)?.as_str()?)?;
    DatedOutline::write_in_force(dated, day, entry.key("in_force"));
    Some(())
}

/// From `is_default` to the rules that matched.
fn write_match(entry: &mut ObjectWriter<'_>, kind: Option<&str>, ruling: &dyn Ruling) {
    let (rule, collected) = (ruling.rule(), ruling.collected());
    entry.raw("is_default", flag(collected.as_ref().map_or(rule.is_none(), |(_, is_default)| *is_default)));
    if let Some(kind) = kind {
        entry.raw("kind", kind);
    }
    json::write_optional(ruling.annotation(), entry.key("matched_rule_annotation"));
    match rule {
        Some(rule) => number::write_integer(rule.into(), entry.key("matched_rule_index")),
        None => entry.raw("matched_rule_index", "null"),
    }
    if let Some((rules, _)) = collected {
        json::write_array(rules, entry.key("matched_rules"), |rule, out| number::write_integer(rule.into(), out));
    }
}

/// From `provenance` to the end.
fn finish(mut entry: ObjectWriter<'_>, node: &NodeOutline, recommendation: Option<&dyn Ruling>) {
    let table = &node.table;
    entry.raw("provenance", &table.provenance);
    if let Some(recommendation) = recommendation {
        recommendation.write_outputs(entry.key("recommendation"));
    }
    entry.raw("review", &table.review);
    entry.string("table_id", &table.id);
    entry.string("table_version", &table.version);
    entry.end();
}

pub(super) fn policy(node: &NodeOutline, columns: &str, ruling: &dyn Ruling, out: &mut String) {
    let mut entry = ObjectWriter::new(out);
    entry.raw("columns", columns);
    entry.string("id", &node.id);
    write_in_force(&mut entry, node, columns);
    write_match(&mut entry, Some(r#""policy""#), ruling);
    ruling.write_outputs(entry.key("outputs"));
    finish(entry, node, None);
    out.push(',');
}

pub(super) fn item(node: &NodeOutline, columns: &str, ruling: &dyn Ruling, out: &mut String) {
    let mut entry = ObjectWriter::new(out);
    entry.raw("columns", columns);
    write_in_force(&mut entry, node, columns);
    write_match(&mut entry, None, ruling);
    ruling.write_outputs(entry.key("outputs"));
    entry.end();
    out.push(',');
}

/// The start of an entry whose items follow. `shared` is absent in a language whose items hold every column.
pub(super) fn before_items(node: &NodeOutline, shared: Option<&str>, out: &mut String) {
    let mut entry = ObjectWriter::new(out);
    if let Some(shared) = shared {
        entry.raw("columns", if shared.is_empty() { "{}" } else { shared });
    }
    entry.string("id", &node.id);
    write_in_force(&mut entry, node, shared.unwrap_or_default());
    entry.key("items").push('[');
}

pub(super) fn after_items(node: &NodeOutline, out: &mut String) {
    if out.ends_with(',') {
        out.pop();
    }
    out.push(']');
    let mut entry = ObjectWriter::resume(out);
    entry.raw("kind", r#""for_each""#);
    finish(entry, node, None);
    out.push(',');
}

pub(super) fn human(
    node: &NodeOutline,
    HumanEntry { columns, given, is_waiting }: &HumanEntry<'_>,
    ruling: &dyn Ruling,
    out: &mut String,
) {
    let mut entry = ObjectWriter::new(out);
    entry.raw("asked", flag(*is_waiting || given.decision.is_some()));
    entry.raw("columns", columns);
    match &given.decision {
        Some(made) => write_decision(made, entry.key("decision")),
        None => entry.raw("decision", "null"),
    }
    match &given.answer {
        Some(draft) => write_answer(draft, None, entry.key("draft")),
        None => entry.raw("draft", if given.is_draft_skipped { r#""skipped""# } else { "null" }),
    }
    entry.raw("from_model", &node.table.from_model);
    entry.string("id", &node.id);
    write_in_force(&mut entry, node, columns);
    write_match(&mut entry, Some(r#""human""#), ruling);
    match &given.decision {
        _ if *is_waiting => entry.raw("outputs", "null"),
        Some(made) if made.is_override => entry.raw("outputs", &made.json),
        _ => ruling.write_outputs(entry.key("outputs")),
    }
    finish(entry, node, Some(ruling));
    out.push(',');
}

fn write_decision(made: &Made, out: &mut String) {
    let mut decision = ObjectWriter::new(out);
    write_time(made.at, decision.key("at"));
    decision.string("decided_by", &made.decided_by);
    decision.raw("is_override", flag(made.is_override));
    json::write_optional(made.reason.as_deref(), decision.key("reason"));
    decision.end();
}
