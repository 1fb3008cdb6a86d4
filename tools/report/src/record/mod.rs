//! What a record says, and why.
//!
//! All of it is drawn from the policy and the record's entries. It needs no snapshot and evaluates nothing, so it
//! serves a run that is parked or has failed as well as one that completed.

mod choice;
mod given;
pub(crate) mod items;
mod results;
pub(crate) mod step;
mod why;

pub use given::{answer, facts};
pub(crate) use given::{answer_of, draft_of, in_force_of};
use maud::{Markup, html};
pub(crate) use results::{anchor, ending, result_panels};
pub use results::{decided, results};
use spine_core::json::Json;
use spine_core::policy::Policy;
use spine_runtime::workflow::view::{Entry, RecordView};
use step::Step;

use crate::format::PolicyFormat;
use crate::values::{block, inline};

/// A fact, an edge node's answer or a node's outputs, by its name.
pub fn shown(policy: &Policy, name: &str, value: Json<'_>) -> Markup {
    block(value, &PolicyFormat::of(policy).named(name))
}

/// One output's value, to stand in a line of text.
pub fn output(policy: &Policy, node: &str, output: &str, value: Json<'_>) -> Markup {
    inline(value, &PolicyFormat::of(policy).named(node).field(output))
}

/// An output's JSON text for a form's field, with each number in it padded to its decimal places.
pub fn padded(policy: &Policy, node: &str, output: &str, value: Json<'_>) -> String {
    PolicyFormat::of(policy).named(node).field(output).pad_all(value)
}

/// What a node's table gave and why: the rules that matched, and its steps. An edge node has no reasons.
pub fn reasons(policy: &Policy, record: RecordView<'_>, entry: &Entry<'_>) -> Markup {
    let format = PolicyFormat::of(policy);
    Step::named(policy, &format, &entry.id).map(|step| step.of_entry(entry, record)).unwrap_or_default()
}

/// A node's table with the rules that matched, and the values in force. Past `most_rules`, only those and their
/// neighbours are drawn.
pub fn table(policy: &Policy, entry: &Entry<'_>, most_rules: usize) -> Markup {
    let format = PolicyFormat::of(policy);
    let Some(step) = Step::named(policy, &format, &entry.id) else { return html! {} };
    html! { (step.grid(entry, most_rules)) (step.in_force(entry)) }
}
