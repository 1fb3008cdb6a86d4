//! A panel for each node of a run, and where on the page it goes.

use maud::{Markup, html};
use spine_core::policy::Node;
use spine_core::text::counted;
use spine_runtime::workflow::view::{Entry, EntryKind};

use super::Case;
use crate::pages::{extra, fold, section, table};
use crate::record::step::{Step, skipped};
use crate::record::{anchor, answer_of, draft_of};
use crate::{Text, pages};

impl Case<'_> {
    /// The node at which a run that has no results failed, or waits.
    pub(super) fn stop(&self) -> Markup {
        let heading = if self.record.error().is_some() { "Where it stopped" } else { "Where it waits" };
        self.stop_place().map(|place| section("stop", heading, self.panel(place))).unwrap_or_default()
    }

    fn stop_place(&self) -> Option<usize> {
        let waits =
            |entry: &Entry<'_>| entry.kind.human().is_some_and(|human| human.is_asked && human.decision.is_none());
        self.run.stopped_at.or_else(|| self.workflow.position(&self.record.entries().find(waits)?.id))
    }

    /// The nodes that led to the results, or else all that ran, in their order.
    pub(super) fn steps(&self, is_completed: bool) -> Markup {
        let (places, heading) = if is_completed {
            (pages::leading_to_results(self.workflow), "The steps that led there")
        } else {
            (self.others(|place| self.has_run(place)), "The steps that ran")
        };
        let unreached = if is_completed { Vec::new() } else { self.others(|place| !self.has_run(place)) };
        // Models' answers are short, so they stand side by side.
        let (edges, tables) = places.split_at(places.partition_point(|place| *place < self.workflow.edges().count()));
        html! {
            @if !places.is_empty() {
                (section("steps", heading, html! {
                    @if tables.iter().any(|place| self.run.is_unrecorded(*place)) {
                        p.quiet {
                            "A run that breaks an invariant keeps no table's verdict. These were worked out again "
                            "from the record, as the run did, with each person taken to accept."
                        }
                    }
                    div.panels.given { @for place in edges { (self.panel(*place)) } }
                    @for place in tables { (self.panel(*place)) }
                }))
            }
            @if !unreached.is_empty() {
                (section("unreached", "Not reached", html! {
                    ul { @for place in unreached {
                        @let node = &self.workflow.nodes[place];
                        li id=(anchor(place)) {
                            bdi { (Text(&node.id)) } @if node.decision().is_none() { ": no answer was recorded" }
                        }
                    } }
                }))
            }
        }
    }

    /// Those of a completed run that no result rests on.
    pub(super) fn other_nodes(&self, is_completed: bool) -> Markup {
        let mut shown = pages::leading_to_results(self.workflow);
        shown.extend(self.workflow.results().iter().map(|result| result.node));
        let others = self.others(|place| !shown.contains(&place));
        html! {
            @if is_completed && !others.is_empty() {
                (fold("other-nodes", &format!("{} that no result rests on", counted(others.len(), "node")), html! {
                    @for place in &others { (self.panel(*place)) }
                }))
            }
        }
    }

    /// The places of the nodes that pass a test, but for the one at which the run stopped.
    fn others(&self, passes: impl Fn(usize) -> bool) -> Vec<usize> {
        let stop = self.stop_place();
        (0..self.workflow.nodes.len()).filter(|place| Some(*place) != stop && passes(*place)).collect()
    }

    fn has_run(&self, place: usize) -> bool {
        self.run.is_unrecorded(place) || self.record.entry(&self.workflow.nodes[place].id).is_some()
    }

    fn panel(&self, place: usize) -> Markup {
        let node = &self.workflow.nodes[place];
        let entry = self.record.entry(&node.id);
        let Some(step) = Step::at(self.workflow, self.format, place) else {
            return html! { div id=(anchor(place)) { (self.edge(node, entry.as_ref())) } };
        };
        html! {
            section.panel.bad[self.run.stopped_at == Some(place)] {
                (step.heading())
                @match &entry {
                    Some(entry) => (step.outcome(entry, self.record)),
                    None => (self.without_entry(step)),
                }
                (self.more(step, entry.as_ref()))
            }
        }
    }

    fn edge(&self, node: &Node, entry: Option<&Entry<'_>>) -> Markup {
        if let Some(answer) = entry.and_then(|entry| answer_of(self.format, entry)) {
            return answer;
        }
        html! {
            section.panel.bad[entry.is_none()] {
                h3 { bdi { (Text(&node.id)) } }
                @match entry.map(|entry| &entry.kind) {
                    Some(EntryKind::Skipped { only_if, .. }) => (skipped(only_if)),
                    _ => { p { "No answer was recorded." } (table::role(self.workflow, node)) }
                }
            }
        }
    }

    /// What a table's panel ends with. All but a draft is folded.
    pub(super) fn more(&self, step: Step<'_>, entry: Option<&Entry<'_>>) -> Markup {
        let node = &self.workflow.nodes[step.place];
        let has_ruled = entry.is_some_and(|entry| !matches!(entry.kind, EntryKind::Skipped { .. }));
        html! {
            @if let Some(entry) = entry { (draft_of(entry).unwrap_or_default()) }
            div.folds {
                @if let Some(in_force) = entry.map(|entry| step.in_force(entry)).filter(|in_force| !in_force.0.is_empty()) {
                    details { summary { "Values in force" } (in_force) }
                }
                @if (has_ruled || self.run.has_unrecorded_verdict(step.place)) && !step.table.is_calculation {
                    (extra(&format!("The table's {}", counted(step.table.rules.len(), "rule")), self.grids(step)))
                }
                (extra("About this node", html! {
                    (table::role(self.workflow, node))
                    @if let Some(proved) = self.proved.table_at(step.place) { (table::about(proved)) }
                }))
            }
        }
    }
}
