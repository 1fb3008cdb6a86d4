//! Reading a record's entries, and saying who answered or decided.

use maud::{Markup, html};
use spine_core::json::Json;

use crate::Text;

pub fn entries(record: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    record.get("nodes").into_iter().flat_map(Json::items)
}

pub fn entry<'a>(record: Json<'a>, node: &str) -> Option<Json<'a>> {
    entries(record).find(|entry| text(*entry, "id") == node)
}

/// Empty if there is no such string.
pub fn text(object: Json<'_>, key: &str) -> String {
    object.get(key).and_then(Json::as_str).unwrap_or_default().into_owned()
}

pub fn is_set(object: Json<'_>, key: &str) -> bool {
    object.get(key).and_then(Json::as_bool) == Some(true)
}

/// Where an edge node's answer came from.
pub fn source(entry: Json<'_>) -> Markup {
    let model = text(entry, "model");
    html! {
        @if is_set(entry, "supplied") { p.quiet { small { "Supplied with the case" } } }
        @else if !model.is_empty() { p.quiet { small { "From " (Text(model)) } } }
    }
}

/// Who decided at a node, if anyone did.
pub fn attribution(entry: Json<'_>) -> Markup {
    let Some(decision) = entry.get("decision").filter(|decision| !decision.is_null()) else { return html! {} };
    let reason = text(decision, "reason");
    html! {
        p {
            @if is_set(decision, "is_override") { "Overridden by " } @else { "Accepted by " }
            b { bdi { (Text(text(decision, "decided_by"))) } }
            @if !reason.is_empty() { ": " bdi.string { (Text(reason)) } }
        }
    }
}
