//! What a decision rests on: the facts, what models made of them, and the tables.

use maud::{Markup, html};
use spine_core::policy::{Policy, Source};
use spine_report::record::{decided, reasoning_in, shown, source};
use spine_report::{Text, mark, panel, values};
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
        let policy = self.policy;
        let mut facts = Vec::new();
        for (place, fact) in policy.facts.fields.iter().enumerate() {
            let value = self.record.facts().ok().and_then(|facts| facts.get(&fact.name));
            if let Some(value) = value.filter(|_| self.sources.contains(&Source::Fact(place))) {
                facts.push(panel(&fact.name, Origin::Fact, shown(policy, &fact.name, value)));
            }
        }
        let (mut answers, mut reviews, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
        for entry in self.entries() {
            let answer =
                |origin, value| panel(&entry.id, origin, html! { (shown(policy, &entry.id, value)) (source(&entry)) });
            match &entry.kind {
                EntryKind::Edge(given) => answers.push(answer(Origin::Model, given.value)),
                EntryKind::Review(given) => reviews.push(answer(Origin::Review, given.value)),
                EntryKind::Human(human) => {
                    let title = format!("For {}. It is advice, and decides nothing", entry.id);
                    drafts.extend(human.draft.iter().map(|draft| panel(&title, Origin::Model, values(draft.value))));
                }
                _ => {}
            }
        }
        html! {
            (section("Facts of record", facts))
            (section("What models made of them", answers))
            (section("What reviewers made of that", reviews))
            (section("Draft", drafts))
        }
    }

    pub fn reasoning(&self, entry: &Entry<'a>) -> Markup {
        reasoning_in(self.policy, self.record, entry, MOST_RULES)
    }

    /// A panel for each node with a table, but for `except`.
    pub fn steps(&self, except: Option<&str>) -> Vec<Markup> {
        let step = |entry: Entry<'a>| {
            let below = self.policy.position(&entry.id).map(|place| self.policy.bearing_on(place)).unwrap_or_default();
            let is_from_model = below.into_iter().any(|source| self.policy.is_edge(source));
            html! {
                section.panel.verdict {
                    h3 { bdi { (Text(&entry.id)) } " " (mark(if is_from_model { Origin::VerdictFromModel } else { Origin::Verdict })) }
                    (decided(self.policy, &entry))
                    (self.reasoning(&entry))
                }
            }
        };
        self.entries().filter(|entry| entry.kind.has_table() && Some(&*entry.id) != except).map(step).collect()
    }
}

fn section(heading: &str, panels: Vec<Markup>) -> Markup {
    html! { @if !panels.is_empty() { h2 { (heading) } div.panels.given { @for panel in panels { (panel) } } } }
}
