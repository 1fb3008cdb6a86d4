//! What a run was given: facts, models' answers, and the figures in force.

use maud::{Markup, html};
use spine_core::policy::Policy;
use spine_runtime::workflow::Origin;
use spine_runtime::workflow::view::{AnswerView, Entry, EntryKind, InForceView, RecordView};

use crate::format::{Format, PolicyFormat};
use crate::values::{block, no_value};
use crate::{Text, panel, value};

/// A panel for each fact, in the policy's order.
pub fn facts(policy: &Policy, record: RecordView<'_>) -> Markup {
    let Ok(facts) = record.facts() else { return html! {} };
    html! {
        div.panels.given {
            @for fact in &policy.facts.fields {
                (panel(&fact.name, Origin::Fact, match facts.get(&fact.name) {
                    Some(value) => block(value, &Format::of_shape(&fact.shape)),
                    None => html! { p { (no_value()) } },
                }))
            }
        }
    }
}

/// A panel for each model's answer, review and draft. It is empty if the record has none.
pub fn answers(policy: &Policy, record: RecordView<'_>) -> Markup {
    let format = PolicyFormat::of(policy);
    let one = |entry: Entry<'_>| {
        let (origin, answer) = match &entry.kind {
            EntryKind::Edge(answer) => (Origin::Model, answer),
            EntryKind::Review(answer) => (Origin::Review, answer),
            EntryKind::Human(human) => return Some(draft(&entry.id, human.draft.as_ref()?)),
            _ => return None,
        };
        Some(panel(&entry.id, origin, html! { (block(answer.value, &format.named(&entry.id))) (source(&entry)) }))
    };
    let panels: Vec<Markup> = record.entries().filter_map(one).collect();
    html! { @if !panels.is_empty() { div.panels.given { @for panel in panels { (panel) } } } }
}

fn draft(node: &str, draft: &AnswerView<'_>) -> Markup {
    let content = html! {
        (block(draft.value, &Format::Plain))
        p.quiet { small { "Advice only: it decides nothing" } }
        (source_of(draft))
    };
    panel(&format!("Draft for {node}"), Origin::Model, content)
}

/// Where an edge node's answer came from.
pub fn source(entry: &Entry<'_>) -> Markup {
    entry.kind.answer().map(source_of).unwrap_or_default()
}

fn source_of(answer: &AnswerView<'_>) -> Markup {
    let model = answer.model.as_deref().unwrap_or_default();
    html! {
        @if answer.is_supplied { p.quiet { small { "Supplied with the case" } } }
        @else if !model.is_empty() { p.quiet { small { "From " (Text(model)) } } }
    }
}

/// The value that each dated constant had.
pub fn in_force(constants: &[InForceView<'_>]) -> Markup {
    in_force_with(constants, |constant| value(constant.value))
}

pub(crate) fn in_force_with(constants: &[InForceView<'_>], value: impl Fn(&InForceView<'_>) -> Markup) -> Markup {
    html! {
        @if !constants.is_empty() {
            div.sheet {
                table.worksheet aria-label="The values in force" {
                    thead { tr { @for heading in ["In force", "Is", "From", "Source"] { th scope="col" { (heading) } } } }
                    tbody {
                        @for constant in constants {
                            tr {
                                th scope="row" { (Text(&constant.name)) }
                                td.figure { (value(constant)) }
                                td.day data-label="from" { (Text(&constant.from)) }
                                td { (Text(constant.source.as_deref().unwrap_or_default())) }
                            }
                        }
                    }
                }
            }
        }
    }
}
