//! Saying who answered or decided at a node of a record, and by which figures.

use maud::{Markup, html};
use spine_runtime::workflow::view::{Entry, InForceView};

use crate::{Text, value};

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

/// The value that each dated constant had.
pub fn in_force(constants: &[InForceView<'_>]) -> Markup {
    html! {
        @if !constants.is_empty() {
            div.scroll tabindex="0" role="region" aria-label="The values in force" {
                table.worksheet {
                    thead { tr { @for heading in ["In force", "From", "Is", "Source"] { th scope="col" { (heading) } } } }
                    tbody {
                        @for constant in constants {
                            tr {
                                th scope="row" { (Text(&constant.name)) }
                                td { (Text(&constant.from)) }
                                td { (value(constant.value)) }
                                td { (Text(constant.source.as_deref().unwrap_or_default())) }
                            }
                        }
                    }
                }
            }
        }
    }
}
