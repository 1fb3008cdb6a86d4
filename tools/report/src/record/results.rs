//! How a run ended: its results with their reasons, or what stopped it.

use maud::{Markup, html};
use spine_core::json::Json;
use spine_core::policy::Policy;
use spine_runtime::workflow::Status;
use spine_runtime::workflow::view::{Entry, EntryKind, HumanView, RecordView};

use super::step::{Ruling, Step};
use crate::format::{Format, PolicyFormat};
use crate::values::{inline, moment, no_value};
use crate::{Text, words};

/// A panel for each node that gives a result, the last first. For a run that has not completed, why it has none.
pub fn results(policy: &Policy, record: RecordView<'_>) -> Markup {
    match record.status() {
        Ok(Status::Completed) => result_panels(policy, &PolicyFormat::of(policy), record, &|_, _| html! {}),
        _ => ending(policy, record),
    }
}

/// `more` is put at the end of each panel.
pub(crate) fn result_panels(
    policy: &Policy,
    format: &PolicyFormat<'_>,
    record: RecordView<'_>,
    more: &dyn Fn(Step<'_>, &Entry<'_>) -> Markup,
) -> Markup {
    let results = policy.results();
    let panels = results.chunk_by(|a, b| a.node == b.node).rev().filter_map(|results| {
        let step = Step::at(policy, format, results[0].node)?;
        let entry = record.entry(&policy.nodes[step.place].id)?;
        let names: Vec<&str> = results.iter().map(|result| policy.names_of(*result).1).collect();
        Some(html! {
            section.panel.verdict.result {
                (step.heading())
                (step.outcome(&entry, record))
                @if names.len() < step.table.verdict.len() {
                    p.quiet { small { "Of these outputs, the policy counts as results: " (Text(names.join(", "))) "." } }
                }
                (more(step, &entry))
            }
        })
    });
    html! { @for panel in panels { (panel) } }
}

/// Why a run has no results.
pub(crate) fn ending(policy: &Policy, record: RecordView<'_>) -> Markup {
    let Some(error) = record.error() else {
        let waits =
            |entry: &Entry<'_>| entry.kind.human().is_some_and(|human| human.is_asked && human.decision.is_none());
        let unanswered = policy.edges().map(|(node, _)| &node.id).find(|id| record.entry(id).is_none());
        return html! {
            p.notice {
                "There are no results yet."
                @if let Some(entry) = record.entries().find(waits) {
                    " The case waits for a person at " b { bdi { (Text(&entry.id)) } } "."
                } @else if let Some(id) = unanswered {
                    " The case waits for an answer at " b { bdi { (Text(id)) } } "."
                }
            }
        };
    };
    let what = match record.status() {
        Ok(Status::NoDetermination) => "No determination was made",
        _ if error.code == "cancelled" => "The run was stopped",
        _ => "The run failed",
    };
    let message = error.message.strip_prefix(&format!("node `{}`: ", error.node)).unwrap_or(&error.message);
    let format = PolicyFormat::of(policy);
    let format_of = |name: &str| {
        let step = Step::named(policy, &format, &error.node);
        let column = step.and_then(|step| step.column_format(name));
        column.unwrap_or_else(|| Format::along(name, &|root| format.named(root)))
    };
    html! {
        div.notice.bad {
            p {
                b { (what) @if !error.node.is_empty() { " at " bdi { (Text(&error.node)) } } }
                ", so it has no results and no verdict here is final."
            }
            p { (words::message_with(message, &format_of)) " " span.mark.bad { (Text(&error.code)) } }
        }
    }
}

/// At a node where a person has decided: the recommendation beside the decision, and who made it, when and why.
pub fn decided(policy: &Policy, entry: &Entry<'_>) -> Markup {
    let format = PolicyFormat::of(policy);
    let step = Step::named(policy, &format, &entry.id);
    step.zip(entry.kind.human()).map(|(step, human)| step.decided(entry, human)).unwrap_or_default()
}

/// Who decided at a node, if anyone did.
fn attribution(entry: &Entry<'_>) -> Markup {
    let Some(made) = entry.decision() else { return html! {} };
    html! {
        p {
            @if made.is_override { "Overridden by " } @else { "Accepted by " }
            b { bdi { (Text(&made.decided_by)) } }
            @if let Some(reason) = &made.reason { ": " bdi.string { (Text(reason)) } }
            br;
            small.quiet { (moment(made.at)) }
        }
    }
}

/// The id of the element that heads the node in this place.
pub(crate) fn anchor(place: usize) -> String {
    format!("node-{place}")
}

impl Step<'_> {
    pub fn heading(&self) -> Markup {
        html! {
            h3 id=(anchor(self.place)) {
                bdi { (Text(&self.policy.nodes[self.place].id)) }
                @if let Some(name) = &self.table.name { " " bdi.quiet { (Text(name)) } }
            }
        }
    }

    /// What the nodes above were given, with its reasons.
    pub fn outcome(&self, entry: &Entry<'_>, record: RecordView<'_>) -> Markup {
        match &entry.kind {
            EntryKind::Human(human) if human.decision.is_some() => {
                let ruling = Ruling::of(human.verdict);
                html! {
                    div.ruling {
                        div.gives { (self.decided(entry, human)) }
                        @if !self.table.is_calculation {
                            div { p.label { "Why the table recommended it" } (self.why(&ruling)) }
                        }
                    }
                    (self.steps(ruling.columns))
                }
            }
            EntryKind::Human(human) if !human.is_asked => html! {
                (self.of_entry(entry, record))
                p.quiet { small { "The policy asks no person about this verdict." } }
            },
            _ => self.of_entry(entry, record),
        }
    }

    fn decided(&self, entry: &Entry<'_>, human: &HumanView<'_>) -> Markup {
        let Some(made) = &human.decision else { return html! {} };
        let ruling = Ruling::of(human.verdict);
        let canonical = |value: Option<Json<'_>>| value.filter(|value| !value.is_null()).map(Json::canonical);
        html! {
            table.beside {
                thead { tr { td {} th scope="col" { "Decided" } th scope="col" { "Recommended" } } }
                tbody {
                    @for (place, output) in self.table.verdict.iter().enumerate() {
                        @let format = self.format.verdict.field(&output.name);
                        @let shown = |value: Option<Json<'_>>| value.map_or_else(no_value, |value| inline(value, &format));
                        @let decided = made.outputs.get(&output.name);
                        @let recommended = human.recommendation.get(&output.name);
                        tr {
                            th scope="row" { (Text(&output.name)) }
                            td {
                                b { (shown(decided)) }
                                @if canonical(decided) != canonical(recommended) { " " span.mark.flag { "changed" } }
                            }
                            td { (shown(recommended)) (self.formula(&ruling, place)) }
                        }
                    }
                }
            }
            (attribution(entry))
        }
    }
}
