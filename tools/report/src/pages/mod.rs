//! The pages of `spine report`. Each is one HTML file that needs nothing else.

mod changes;
mod claims;
mod coverage;
mod definitions;
mod findings;
mod policy;
mod record;
mod table;

pub use changes::{of_backtest, of_diff};
use maud::{Markup, html};
pub use policy::of_policies;
pub use record::of_record;

use spine_core::policy::{Policy, Role, Source};

use crate::{Style, Text};

pub struct Page {
    title: String,
    /// Stands under the title.
    summary: Markup,
    body: Markup,
}

impl Page {
    pub fn into_html(self) -> String {
        let Self { title, summary, body } = self;
        let main = html! { main.report { h1 { bdi { (Text(&title)) } } p.quiet { (summary) } (body) } };
        crate::page(&title, Style::Inline, main).into_string()
    }
}

/// A section that a list of contents can point to.
fn section(id: &str, heading: &str, content: Markup) -> Markup {
    html! { section id=(id) { h2 { bdi { (Text(heading)) } } (content) } }
}

/// Folded on the screen, and printed all the same.
fn fold(id: &str, summary: &str, content: Markup) -> Markup {
    html! { details id=(id) { summary { (Text(summary)) } (content) } }
}

/// Folded, and left off the paper unless the reader has opened it.
fn extra(summary: &str, content: Markup) -> Markup {
    html! { details.extra { summary { (Text(summary)) } (content) } }
}

/// The places of the nodes that some result rests on and that give none themselves, in their order.
fn leading_to_results(workflow: &Policy) -> Vec<usize> {
    let mut gives_result = vec![false; workflow.nodes.len()];
    for result in workflow.results() {
        gives_result[result.node] = true;
    }
    // Each node comes after its inputs, so one pass from the last finds them all.
    let mut counts = gives_result.clone();
    for (place, node) in workflow.nodes.iter().enumerate().rev() {
        let inputs: Vec<Source> = match &node.role {
            _ if !counts[place] => continue,
            Role::Table(decision) => decision.inputs.iter().map(|(_, source)| *source).collect(),
            Role::Edge(edge) => edge.work_unit.iter().map(|unit| Source::Node(unit.of)).collect(),
        };
        for input in inputs {
            if let Source::Node(below) = input {
                counts[below] = true;
            }
        }
    }
    (0..counts.len()).filter(|place| counts[*place] && !gives_result[*place]).collect()
}

/// Labels and what they stand for, without those that have nothing.
fn details<'a>(rows: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Markup {
    let rows: Vec<_> = rows.into_iter().filter_map(|(label, text)| Some((label, text?))).collect();
    html! {
        @if !rows.is_empty() {
            dl.values { @for (label, text) in rows { dt { (Text(label)) } dd { bdi.string { (Text(text)) } } } }
        }
    }
}
