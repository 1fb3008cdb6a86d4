//! How a run came out, as `spine run` and `spine replay` both print it.

use std::path::Path;

use spine_core::json::{self, Json, ObjectWriter};
use spine_core::text::printable;
use spine_runtime::workflow::view::{self, Entry, EntryKind, RecordView, VerdictView};
use spine_runtime::workflow::{Replayed, Status};

use crate::check::Format;

pub fn render(replayed: &Replayed, record_path: &Path, format: Format) -> String {
    let tape = view::parse(replayed.record().as_json()).expect("a replay writes JSON");
    let record = RecordView::new(tape.root());
    let error = record.error();
    match format {
        Format::Json => json::written(|out| {
            let mut object = ObjectWriter::new(out);
            object.string("status", replayed.status().as_str());
            record.write_verdicts(object.key("verdicts"));
            object.string("record", &record_path.display().to_string());
            if let Some(error) = error {
                object.raw("error", error.json.source());
            }
            object.end();
            out.push('\n');
        }),
        Format::Text => {
            let is_final = replayed.status() == Status::Completed;
            let nodes = record.entries().filter(|_| is_final).flat_map(|entry| lines(&entry));
            let at = error.map(|error| format!(" ({} at {})", error.code, error.node));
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

fn rule(verdict: VerdictView<'_>) -> String {
    if let Some(rules) = verdict.collected().filter(|_| !verdict.is_default()) {
        return format!("rules {}", rules.source());
    }
    match (verdict.rule(), verdict.annotation().unwrap_or_default()) {
        (None, _) => "the default".to_owned(),
        (Some(rule), annotation) if annotation.is_empty() => format!("rule {rule}"),
        (Some(rule), annotation) => format!("rule {rule}: {annotation}"),
    }
}

fn lines(entry: &Entry<'_>) -> Vec<String> {
    let id = &entry.id;
    if let EntryKind::ForEach(items) = entry.kind {
        let mut lines = vec![format!("{id}: {}", spine_core::text::counted(items.iter().count(), "item"))];
        for (number, item) in (1..).zip(items.iter()) {
            lines.push(format!("  {number}. {} ({})", values(item.outputs()), rule(item)));
        }
        return lines;
    }
    if let EntryKind::Skipped { only_if, .. } = &entry.kind {
        return vec![format!("{id}: skipped, since `{only_if}` is not true")];
    }
    let Some(verdict) = entry.kind.verdict() else { return Vec::new() };
    let mut lines = vec![format!("{id}: {}", values(verdict.outputs()))];
    let rule = rule(verdict);
    match (entry.kind.human(), entry.decision()) {
        (None, _) => lines.push(format!("  by {rule}")),
        (Some(_), None) => lines.push(format!("  nobody was asked; by {rule}")),
        (Some(human), Some(made)) if made.is_override => lines.extend([
            format!("  OVERRIDE by {}: {}", made.decided_by, made.reason.as_deref().unwrap_or_default()),
            format!("  the table recommended {} ({rule})", values(Some(human.recommendation))),
        ]),
        (Some(_), Some(made)) => lines.push(format!("  accepted by {}; recommended by {rule}", made.decided_by)),
    }
    lines
}
