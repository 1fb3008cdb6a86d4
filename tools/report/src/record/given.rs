//! What a run was given: facts, models' answers, and the figures in force.

use std::sync::Arc;

use maud::{Markup, html};
use spine_core::library::Constant;
use spine_core::policy::Policy;
use spine_runtime::workflow::Origin;
use spine_runtime::workflow::view::{AnswerView, Entry, EntryKind, InForceView, RecordView};

use crate::format::{Format, PolicyFormat};
use crate::values::{block, inline, literal, no_value};
use crate::{Text, panel};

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
    let panels: Vec<Markup> =
        record.entries().filter_map(|entry| answer_of(&format, &entry).or_else(|| draft_of(&entry))).collect();
    html! { @if !panels.is_empty() { div.panels.given { @for panel in panels { (panel) } } } }
}

pub(crate) fn answer_of(format: &PolicyFormat<'_>, entry: &Entry<'_>) -> Option<Markup> {
    let answer = entry.kind.answer()?;
    let origin = if matches!(entry.kind, EntryKind::Review(_)) { Origin::Review } else { Origin::Model };
    Some(panel(&entry.id, origin, html! { (block(answer.value, &format.named(&entry.id))) (source_of(answer)) }))
}

pub(crate) fn draft_of(entry: &Entry<'_>) -> Option<Markup> {
    let draft = entry.kind.human()?.draft.as_ref()?;
    let content = html! { (block(draft.value, &Format::Plain)) (source_of(draft)) };
    Some(panel(&format!("Draft for {}: advice only", entry.id), Origin::Model, content))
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
    in_force_of(constants, &[])
}

/// `declared` are the policy's own. They say whether a value has cents, and those that have no dates are listed too.
pub(crate) fn in_force_of(dated: &[InForceView<'_>], declared: &[Arc<Constant>]) -> Markup {
    let row = |name: &str, value: Markup, from: &str, source: Option<&str>| {
        html! {
            tr {
                th scope="row" { (Text(name)) }
                td.figure { (value) }
                td.day data-label="from" { (Text(from)) }
                td { (Text(source.unwrap_or_default())) }
            }
        }
    };
    let dated = dated.iter().map(|shown| {
        let constant = declared.iter().find(|constant| constant.name == shown.name);
        let format = constant.map(|constant| Format::of_constant(constant)).unwrap_or_default();
        row(&shown.name, inline(shown.value, &format), &shown.from, shown.source.as_deref())
    });
    let undated = declared.iter().filter_map(|constant| {
        let period = constant.periods.first().filter(|period| period.from.is_none())?;
        let value = literal(&period.value, &Format::of_constant(constant));
        Some(row(&constant.name, value, "", constant.source_of(period)))
    });
    let rows: Vec<Markup> = dated.chain(undated).collect();
    html! {
        @if !rows.is_empty() {
            div.sheet {
                table.worksheet aria-label="The values in force" {
                    thead { tr { @for heading in ["In force", "Is", "From", "Source"] { th scope="col" { (heading) } } } }
                    tbody { @for row in rows { (row) } }
                }
            }
        }
    }
}
