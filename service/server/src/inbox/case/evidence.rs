//! What a decision rests on: the facts, what models made of them, and the tables.

use maud::{Markup, html};
use spine_core::policy::{Policy, Source};
use spine_report::{Text, mark, record};
use spine_runtime::workflow::Origin;
use spine_runtime::workflow::view::{Entry, EntryKind, RecordView};

/// A longer table is cut to the rules around those that matched.
const MOST_RULES: usize = 60;

/// The part of a run that someone is shown.
pub struct Evidence<'a> {
    pub policy: &'a Policy,
    pub record: RecordView<'a>,
    sources: Vec<Source>,
}

impl<'a> Evidence<'a> {
    pub fn whole(policy: &'a Policy, record: RecordView<'a>) -> Self {
        let facts = (0..policy.facts.fields.len()).map(Source::Fact);
        Self { policy, record, sources: facts.chain((0..policy.nodes.len()).map(Source::Node)).collect() }
    }

    /// These nodes, and what bears on them.
    pub fn for_nodes(policy: &'a Policy, record: RecordView<'a>, nodes: &[usize]) -> Self {
        let with_own = |node: &usize| policy.bearing_on(*node).into_iter().chain([Source::Node(*node)]);
        Self { policy, record, sources: nodes.iter().flat_map(with_own).collect() }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        let is_shown = |place| self.sources.contains(&Source::Node(place));
        self.record.entries().filter(move |entry| self.policy.position(&entry.id).is_some_and(is_shown))
    }

    /// The facts, the models' answers, their reviews and the drafts.
    pub fn given(&self) -> Markup {
        let (mut answers, mut reviews, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
        for entry in self.entries() {
            let panels = match entry.kind {
                EntryKind::Edge(_) => &mut answers,
                EntryKind::Review(_) => &mut reviews,
                _ => &mut drafts,
            };
            panels.extend(record::answer(self.policy, &entry));
        }
        html! {
            @if self.sources.iter().any(|source| matches!(source, Source::Fact(_))) {
                h2 { "Facts of record" }
                (record::facts(self.policy, self.record, |place| self.sources.contains(&Source::Fact(place))))
            }
            (section("What models made of them", answers))
            (section("What reviewers made of that", reviews))
            (section("Draft", drafts))
        }
    }

    /// The reasons for a node's recommendation, and its table.
    pub fn recommending(&self, entry: &Entry<'a>) -> Markup {
        html! { (record::reasons(self.policy, self.record, entry)) (record::table(self.policy, entry, MOST_RULES)) }
    }

    /// A panel for each node with a table, but for `except`.
    pub fn steps(&self, except: Option<&str>) -> Vec<Markup> {
        let step = |entry: Entry<'a>| {
            let below = self.policy.position(&entry.id).map(|place| self.policy.bearing_on(place)).unwrap_or_default();
            let is_from_model = below.into_iter().any(|source| self.policy.is_edge(source));
            let table = record::table(self.policy, &entry, MOST_RULES);
            html! {
                section.panel.verdict {
                    h3 { bdi { (Text(&entry.id)) } " " (mark(if is_from_model { Origin::VerdictFromModel } else { Origin::Verdict })) }
                    (record::decided(self.policy, &entry))
                    (record::reasons(self.policy, self.record, &entry))
                    @if !table.0.is_empty() { details { summary { "Its table" } (table) } }
                }
            }
        };
        self.entries().filter(|entry| entry.kind.has_table() && Some(&*entry.id) != except).map(step).collect()
    }
}

fn section(heading: &str, panels: Vec<Markup>) -> Markup {
    html! { @if !panels.is_empty() { h2 { (heading) } div.panels.given { @for panel in panels { (panel) } } } }
}
