//! The JSON of a verdict, which generated code and the interpreter write alike.

use crate::{json, number};

/// The start of a verdict, up to its outputs. Generated code holds it as a constant.
pub fn heading(id: &str, version: &str) -> String {
    json::written(|out| {
        let mut verdict = json::ObjectWriter::new(out);
        verdict.string("table_id", id);
        verdict.string("table_version", version);
        verdict.key("outputs");
    })
}

#[inline]
pub fn write(
    heading: &str,
    rule: Option<u32>,
    annotation: Option<&str>,
    out: &mut String,
    outputs: impl FnOnce(&mut String),
) {
    out.push_str(heading);
    outputs(out);
    out.push_str(r#","matched_rule_index":"#);
    match rule {
        Some(rule) => number::write_integer(rule.into(), out),
        None => out.push_str("null"),
    }
    out.push_str(r#","matched_rule_annotation":"#);
    json::write_optional(annotation, out);
    out.push_str(if rule.is_some() { r#","is_default":false}"# } else { r#","is_default":true}"# });
}

/// For a table that collects, in which no one rule wins.
pub fn write_collected(
    heading: &str,
    rules: impl Iterator<Item = u32>,
    is_default: bool,
    out: &mut String,
    outputs: impl FnOnce(&mut String),
) {
    out.push_str(heading);
    outputs(out);
    out.push_str(r#","matched_rule_index":null,"matched_rule_annotation":null,"matched_rules":"#);
    json::write_array(rules, out, |rule, out| number::write_integer(rule.into(), out));
    out.push_str(if is_default { r#","is_default":true}"# } else { r#","is_default":false}"# });
}

/// In place of the verdict of a node whose `only_if` is not true.
pub const SKIPPED: &str = r#"{"outputs":null,"skipped":true}"#;
