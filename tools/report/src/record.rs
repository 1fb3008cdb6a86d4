//! Saying who answered or decided at a node of a record.

use maud::{Markup, html};
use spine_runtime::workflow::view::Entry;

use crate::Text;

/// Where an edge node's answer came from.
pub fn source(entry: &Entry<'_>) -> Markup {
    let Some(answer) = entry.kind.answer() else { return html! {} };
    let model = answer.model.as_deref().unwrap_or_default();
    html! {
        @if answer.is_supplied { p.quiet { small { "Supplied with the case" } } }
        @else if !model.is_empty() { p.quiet { small { "From " (Text(model)) } } }
    }
}

/// Who decided at a node, if anyone did.
pub fn attribution(entry: &Entry<'_>) -> Markup {
    let Some(made) = entry.decision() else { return html! {} };
    html! {
        p {
            @if made.is_override { "Overridden by " } @else { "Accepted by " }
            b { bdi { (Text(&made.decided_by)) } }
            @if let Some(reason) = &made.reason { ": " bdi.string { (Text(reason)) } }
        }
    }
}
