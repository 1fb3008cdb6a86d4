//! What the later tables give after an override, beside what they give after accepting.

use maud::{Markup, html};
use spine_core::json;
use spine_core::policy::{Policy, Source, Trial};
use spine_report::record::shown;
use spine_report::{Text, with_parsed};
use spine_runtime::Decision;

use crate::cases::Question;
use crate::problem::Result;

/// A panel for each node that rests on this one, and waits for no other person.
///
/// Without `sees_all`, a node is left out if it also rests on something that the person is not shown.
pub fn verdicts(question: &Question, decision: &Decision, sees_all: bool) -> Result<Vec<Markup>> {
    let (policy, place) = (&*question.policy.checked, question.place());
    let [overridden, accepted] = question.look_ahead(decision)?;
    let is_asked_later = |later: usize| match (policy.nodes[later].decision(), &overridden.verdicts[later]) {
        (Some(node), Some(Ok(outcomes))) if later > place => outcomes.iter().any(|it| node.stops_for(&it.outputs)),
        _ => false,
    };
    let seen = policy.bearing_on(place);
    let is_hidden = |source: &Source| match source {
        Source::Node(node) if !policy.is_edge(*source) => is_asked_later(*node),
        _ => !sees_all && !seen.contains(source),
    };
    let mut panels = Vec::new();
    for later in place + 1..policy.nodes.len() {
        let below = policy.bearing_on(later);
        if !below.contains(&Source::Node(place)) || is_asked_later(later) || below.iter().any(is_hidden) {
            continue;
        }
        if let Some(new) = outputs(policy, &overridden, later) {
            panels.push(compared(policy, &policy.nodes[later].id, &new, outputs(policy, &accepted, later).as_deref()));
        }
    }
    Ok(panels)
}

/// As JSON, unless the node has failed or was not reached.
fn outputs(policy: &Policy, trial: &Trial, place: usize) -> Option<String> {
    trial.verdicts[place].as_ref()?.as_ref().ok()?;
    let value = &trial.values[policy.facts.fields.len() + place];
    Some(json::written(|out| policy.nodes[place].shape().write(value, out)))
}

fn compared(policy: &Policy, node: &str, new: &str, old: Option<&str>) -> Markup {
    let side = |json: &str| with_parsed(json, |value| shown(policy, node, value));
    html! {
        section.panel.verdict {
            h3 {
                bdi { (Text(node)) } " "
                @if old == Some(new) { span.mark { "not changed" } } @else { span.mark.flag { "changed" } }
            }
            div.sides {
                div { p.quiet { "With your decision" } (side(new)) }
                @if let Some(old) = old.filter(|old| *old != new) { div { p.quiet { "If you accepted" } (side(old)) } }
            }
        }
    }
}
