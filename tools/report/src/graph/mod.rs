//! A workflow as a picture: its facts, its edge nodes and the tables above them.

mod layout;

use layout::{HEIGHT, Layout, Stretch, WIDTH};
use maud::{Markup, Render, html};
use spine_core::policy::{Node, Policy, Role, Source};
use spine_runtime::workflow::view::{Entry, EntryKind, RecordView};

use crate::Text;

/// As many letters as a box has room for.
const LETTERS: usize = 19;

pub struct Graph<'a> {
    pub workflow: &'a Policy,
    /// Marks the path that a run took.
    pub record: Option<RecordView<'a>>,
    /// The nodes that the run reached although its record has no entry for them.
    pub unrecorded: &'a [(usize, Rerun)],
    /// The id of the element that describes the node in this place.
    pub anchor: &'a dyn Fn(usize) -> String,
}

/// What a node did when it was tried again.
#[derive(Clone, Copy, Debug)]
pub enum Rerun {
    Ran,
    Skipped,
    Failed,
}

impl Graph<'_> {
    /// For each fact and then each node.
    fn inputs(&self) -> Vec<Vec<usize>> {
        let workflow = self.workflow;
        let of_node = |node: &Node| -> Vec<Source> {
            match &node.role {
                Role::Table(decision) => decision.inputs.iter().map(|(_, source)| *source).collect(),
                Role::Edge(edge) => match &edge.work_unit {
                    Some(unit) => vec![Source::Node(unit.of)],
                    None => {
                        edge.sees.iter().filter_map(|name| workflow.facts.position(name)).map(Source::Fact).collect()
                    }
                },
            }
        };
        let nodes =
            workflow.nodes.iter().map(|node| of_node(node).into_iter().map(|at| workflow.slot_of(at)).collect());
        workflow.facts.fields.iter().map(|_| Vec::new()).chain(nodes).collect()
    }

    /// Its classes, and the words under its name.
    fn describe(&self, place: usize, node: &Node) -> (String, String) {
        let is_calculation = node.decision().is_some_and(|decision| {
            decision.table.is_calculation && decision.human.is_none() && decision.for_each.is_none()
        });
        let (class, kind) = match &node.role {
            Role::Edge(edge) if edge.work_unit.is_some() => ("model", "review"),
            Role::Edge(_) => ("model", "model, through a gate"),
            Role::Table(decision) if decision.human.is_some() => ("person", "table, then a person"),
            Role::Table(decision) if decision.for_each.is_some() => ("table", "table, for each item"),
            Role::Table(_) if is_calculation => ("table", "calculation"),
            Role::Table(_) => ("table", "table"),
        };
        let Some(record) = self.record else { return (class.to_owned(), kind.to_owned()) };
        let stopped = record.error().filter(|error| error.node == node.id);
        let (state, words) = match (stopped, record.entry(&node.id)) {
            (Some(error), _) => ("failed", error.code.into_owned()),
            (None, None) => match self.unrecorded.iter().find(|(own, _)| *own == place) {
                Some((_, Rerun::Ran)) => ("taken", "ran".to_owned()),
                Some((_, Rerun::Skipped)) => ("skipped", "skipped".to_owned()),
                Some((_, Rerun::Failed)) => ("failed", "failed".to_owned()),
                None => ("unreached", "not reached".to_owned()),
            },
            (None, Some(Entry { kind: EntryKind::Skipped { .. }, .. })) => ("skipped", "skipped".to_owned()),
            (None, Some(_)) if is_calculation => ("taken", kind.to_owned()),
            (None, Some(entry)) => ("taken", outcome(&entry.kind).unwrap_or_else(|| kind.to_owned())),
        };
        (format!("{class} {state}"), words)
    }
}

fn outcome(node: &EntryKind<'_>) -> Option<String> {
    let words = match node {
        EntryKind::Human(human) if human.is_asked => match &human.decision {
            Some(made) if made.is_override => "overridden by a person".to_owned(),
            Some(_) => "accepted by a person".to_owned(),
            None => "waits for a person".to_owned(),
        },
        EntryKind::ForEach(items) => format!("items: {}", items.iter().count()),
        _ => {
            let verdict = node.verdict()?;
            match verdict.collected() {
                _ if verdict.is_default() => "the default".to_owned(),
                Some(rules) => format!("rules matched: {}", rules.items().count()),
                None => format!("rule {}", verdict.rule()?),
            }
        }
    };
    Some(words)
}

fn path(Stretch { from: (x, y), to: (to_x, to_y) }: Stretch) -> String {
    let middle = usize::midpoint(x, to_x);
    format!("M{x} {y}C{middle} {y} {middle} {to_y} {to_x} {to_y}")
}

fn vertex((x, y): (usize, usize), class: &str, name: &str, words: &str) -> Markup {
    let is_long = name.chars().count() > LETTERS;
    let shown = if is_long { name.chars().take(LETTERS - 1).chain(['…']).collect() } else { name.to_owned() };
    html! {
        g class=(class) {
            title { (Text(name)) ": " (Text(words)) }
            rect x=(x) y=(y) width=(WIDTH) height=(HEIGHT) rx="7" {}
            text.name x=(x + WIDTH / 2) y=(y + 20) { (Text(shown)) }
            text x=(x + WIDTH / 2) y=(y + 37) { (Text(words)) }
        }
    }
}

impl Render for Graph<'_> {
    fn render(&self) -> Markup {
        let (inputs, facts) = (self.inputs(), &self.workflow.facts.fields);
        let layout = Layout::new(&inputs);
        let (width, height) = (layout.width, layout.height);
        html! {
            div.scroll tabindex="0" role="region" aria-label="The graph" {
                // It shrinks to fit until its words would be too small, and then scrolls.
                svg.graph viewBox={ "0 0 " (width) " " (height) } style={ "min-width:" (width * 3 / 4) "px;max-width:" (width) "px" } {
                    marker #arrow viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" { path d="M0 0L6 3L0 6z" {} }
                    @for (reader, inputs) in inputs.iter().enumerate() {
                        @let trunk = layout.trunk(reader).map(path).collect::<String>();
                        @if !trunk.is_empty() { path.line d=(trunk) {} }
                        @for &input in inputs { path.line d=(path(layout.branch(input, reader))) marker-end="url(#arrow)" {} }
                    }
                    @for (place, fact) in facts.iter().enumerate() { (vertex(layout.corner(place), "fact", &fact.name, "fact")) }
                    @for (place, node) in self.workflow.nodes.iter().enumerate() {
                        @let (class, words) = self.describe(place, node);
                        a href={ "#" ((self.anchor)(place)) } { (vertex(layout.corner(facts.len() + place), &class, &node.id, &words)) }
                    }
                }
            }
        }
    }
}
