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

/// A panel for each fact that `is_shown`, which is given its place in the policy.
pub fn facts(policy: &Policy, record: RecordView<'_>, is_shown: impl Fn(usize) -> bool) -> Markup {
    let Ok(facts) = record.facts() else { return html! {} };
    html! {
        div.panels.given {
            @for (_, fact) in policy.facts.fields.iter().enumerate().filter(|(place, _)| is_shown(*place)) {
                (panel(&fact.name, Origin::Fact, match facts.get(&fact.name) {
                    Some(value) => block(value, &Format::of_shape(&fact.shape)),
                    None => html! { p { (no_value()) } },
                }))
            }
        }
    }
}

/// A panel for a model's answer, a review or a draft, if the entry has one.
pub fn answer(policy: &Policy, entry: &Entry<'_>) -> Option<Markup> {
    answer_of(&PolicyFormat::of(policy), entry).or_else(|| draft_of(entry))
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

fn source_of(answer: &AnswerView<'_>) -> Markup {
    let model = answer.model.as_deref().unwrap_or_default();
    html! {
        @if answer.is_supplied { p.quiet { small { "Supplied with the case" } } }
        @else if !model.is_empty() { p.quiet { small { "From " (Text(model)) } } }
    }
}

/// The value that each dated constant had.
///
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
