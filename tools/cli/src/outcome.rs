//! How a run came out, as `spine run` and `spine replay` both print it.

use std::path::Path;

use spine_core::json::{self, Json, ObjectWriter};
use spine_core::text::printable;
use spine_report::record::{is_set, text};
use spine_runtime::workflow::Replayed;

use crate::check::Format;

pub fn render(replayed: &Replayed, record_path: &Path, format: Format) -> String {
    let verdicts = replayed.verdicts_json();
    let record = json::parse_to_depth(replayed.record().as_json(), usize::from(u8::MAX)).ok();
    let error = record.as_ref().and_then(|record| record.root().get("error")).filter(|error| !error.is_null());
    match format {
        Format::Json => json::written(|out| {
            let mut object = ObjectWriter::new(out);
            object.string("status", replayed.status().as_str());
            object.raw("verdicts", &verdicts);
            object.string("record", &record_path.display().to_string());
            if let Some(error) = error {
                object.raw("error", error.source());
            }
            object.end();
            out.push('\n');
        }),
        Format::Text => {
            let verdicts = json::parse_to_depth(&verdicts, usize::from(u8::MAX)).ok();
            let nodes = verdicts
                .iter()
                .flat_map(|verdicts| verdicts.root().members())
                .flat_map(|(id, verdict)| lines(&id.string(), verdict));
            let at = error.map(|error| format!(" ({} at {})", text(error, "code"), text(error, "node")));
            let status = format!("status: {}{}", replayed.status().as_str(), at.unwrap_or_default());
            nodes.chain([status]).map(|line| printable(&line).into_owned() + "\n").collect()
        }
    }
}

fn values(object: Option<Json<'_>>) -> String {
    let pairs = object
        .into_iter()
        .flat_map(Json::members)
        .map(|(name, value)| format!("{} = {}", name.string(), value.source()));
    pairs.collect::<Vec<_>>().join(", ")
}

fn rule(verdict: Json<'_>) -> String {
    if let Some(rules) = verdict.get("matched_rules").filter(|_| !is_set(verdict, "is_default")) {
        return format!("rules {}", rules.source());
    }
    match (verdict.get("matched_rule_index").and_then(Json::as_number), text(verdict, "matched_rule_annotation")) {
        (None, _) => "the default".to_owned(),
        (Some(rule), annotation) if annotation.is_empty() => format!("rule {rule}"),
        (Some(rule), annotation) => format!("rule {rule}: {annotation}"),
    }
}

fn lines(id: &str, verdict: Json<'_>) -> Vec<String> {
    if let Some(items) = verdict.get("items") {
        let each = (1..)
            .zip(items.items())
            .map(|(number, item)| format!("  {number}. {} ({})", values(item.get("outputs")), rule(item)));
        return std::iter::once(format!("{id}: {}", crate::exit::counted(items.items().count(), "item")))
            .chain(each)
            .collect();
    }
    let mut lines = vec![format!("{id}: {}", values(verdict.get("outputs")))];
    match verdict.get("decision") {
        None => lines.push(format!("  by {}", rule(verdict))),
        Some(decision) if decision.is_null() => lines.push(format!("  nobody was asked; by {}", rule(verdict))),
        Some(decision) if is_set(decision, "is_override") => lines.extend([
            format!("  OVERRIDE by {}: {}", text(decision, "decided_by"), text(decision, "reason")),
            format!("  the table recommended {} ({})", values(verdict.get("recommendation")), rule(verdict)),
        ]),
        Some(decision) => {
            lines.push(format!("  accepted by {}; recommended by {}", text(decision, "decided_by"), rule(verdict)))
        }
    }
    lines
}
