//! The page of a record: the path that a case took, and why each rule did or did not decide it.

use maud::{Markup, html};
use spine_core::error::Error;
use spine_core::json::{self, Json};
use spine_core::policy::{Counted, Decision, Node, Policy};
use spine_core::text::counted;
use spine_core::value::Value;
use spine_project::whatif::{self, Alternatives, Wish};
use spine_project::{Effort, Example, Proved, Refusal, check_snapshot};
use spine_runtime::workflow::view::{self, Entry, EntryKind, RecordView};
use spine_runtime::workflow::{Origin, Replayed, Status};

use super::findings::Findings;
use super::{Page, claims, details, section, table};
use crate::record::{attribution, in_force, source};
use crate::{Graph, Grid, Text, panel, values};

/// The most rows that are drawn for the items of one `for_each` node. The first item's always are.
const MOST_ROWS: usize = 20_000;

struct Case<'a> {
    record: RecordView<'a>,
    workflow: &'a Policy,
    /// The facts and then each node's value. It is empty if the run never reached its tables.
    scope: &'a [Value],
}

/// Only what replays is shown, so the page cannot lend weight to an altered record.
pub fn of_record(replayed: &Replayed, wish: Option<&Wish<'_>>, effort: Effort<'_>) -> Result<Page, Refusal> {
    let tape = view::parse(replayed.record().as_json())?;
    let record = RecordView::new(tape.root());
    let workflow = replayed.policy();
    let (proved, found) = check_snapshot(workflow.clone(), effort);
    let given = given(record)?;
    let run = given.trial(workflow).ok();
    let what_if =
        wish.map(|wish| wish.of_run(workflow, &given, effort).map(|found| what_if(wish, &found))).transpose()?;
    let findings = Findings { all: &found, sources: None };
    let case = Case { record, workflow, scope: run.as_ref().map_or(&[], |run| &run.values) };

    let anchor = |place: usize| format!("node-{place}");
    let summary = html! {
        "A run of " (format!("{:.3}", record.started_at()?)) " · " (replayed.status().as_str()) " · replayed identically · "
        (findings.summary())
    };
    let updated = format!("{:.3}", record.updated_at()?);
    let snapshot = record.snapshot_sha256()?;
    let about = [
        ("last changed", Some(updated.as_str())),
        ("sha256", Some(replayed.record().sha256())),
        ("snapshot sha256", Some(&*snapshot)),
        ("source", workflow.source.as_deref()),
    ];
    let body = html! {
        @if replayed.status() != Status::Completed {
            p.notice.bad {
                "This run did not complete, so no verdict here is final. "
                @if let Some(error) = record.error() { (Text(&error.message)) }
            }
        }
        (Graph { workflow, record: Some(record), anchor: &anchor })
        @if replayed.status() == Status::Completed { (section("results", "Results", case.results())) }
        @if let Some(what_if) = what_if { (section("what-if", "What would change it", what_if)) }
        (section("facts", "Facts of record", html! {
            div.panels {
                @for (name, fact) in record.facts()?.members() {
                    (panel(&name.string(), Origin::Fact, values(fact)))
                }
            }
        }))
        (in_force(&record.in_force()))
        @for (place, node) in workflow.nodes.iter().enumerate() {
            (section(&anchor(place), &node.id, case.node(node, proved.table_at(place))))
        }
        (findings.section())
        (section("record", "The record", html! {
            (details(about))
            p.quiet { "A hash shows damage, not authorship. This page checks no signature." }
            (claims::invariants(&workflow.invariants, &proved.invariants))
        }))
    };
    Ok(Page { title: format!("A case of {} {}", workflow.name, workflow.version), summary, body })
}

fn what_if(wish: &Wish<'_>, alternatives: &Alternatives) -> Markup {
    html! {
        p { "Wanted: " (Text(&wish.wanted.join(", "))) ". Free to change: " (Text(&wish.varied.join(", "))) "." }
        ul { @for alternative in &alternatives.found { li { (Text(&whatif::sentence(alternative))) } } }
        @if let Some(doubt) = &alternatives.doubt {
            p.notice { "There may be others, or nearer ones: " (Text(doubt)) }
        } @else if alternatives.found.is_empty() {
            p { "No values of those facts give that." }
        }
    }
}

/// All that came from outside the tables.
fn given(record: RecordView<'_>) -> Result<Example, Error> {
    let answer = |entry: Entry<'_>| Some((entry.id.to_string(), entry.kind.answer()?.value.source().to_owned()));
    let overridden = |entry: Entry<'_>| {
        let made = entry.decision().filter(|made| made.is_override)?;
        Some((entry.id.to_string(), made.outputs.source().to_owned()))
    };
    Ok(Example {
        facts: record.facts()?.source().to_owned(),
        edges: record.entries().filter_map(answer).collect(),
        overrides: record.entries().filter_map(overridden).collect(),
    })
}

impl Case<'_> {
    fn results(&self) -> Markup {
        let written = |result: Counted| {
            let (node, output) = self.workflow.names_of(result);
            let kind = self.record.entry(node)?.kind;
            let each = kind.verdicts().filter_map(|verdict| verdict.outputs()?.get(output));
            let json = match kind {
                EntryKind::ForEach(_) => json::written(|out| json::write_array(each, out, Json::write_canonical)),
                EntryKind::Skipped { .. } => "null".to_owned(),
                _ => each.map(Json::source).collect(),
            };
            Some((format!("{node}.{output}"), json))
        };
        let results = self.workflow.results().into_iter().filter_map(written);
        let object = json::written(|out| json::write_object(results, out, |json, out| out.push_str(&json)));
        html! { div.panels { (panel("Outcome", Origin::Verdict, crate::with_parsed(&object, values))) } }
    }

    fn node(&self, node: &Node, proved: Option<&Proved>) -> Markup {
        let entry = self.record.entry(&node.id);
        let has_failed = self.record.error().is_some_and(|error| error.node == node.id);
        let has_run = entry.as_ref().is_some_and(|entry| !matches!(entry.kind, EntryKind::Skipped { .. }));
        html! {
            @match &entry {
                Some(entry) => { div.panels { (result(entry)) } (in_force(&entry.in_force())) },
                None if has_failed => p.notice.bad { "The run stopped here." },
                None => p.quiet { "The run did not reach this node." },
            }
            @if let Some((decision, proved)) = node.decision().zip(proved) {
                @if (has_run || has_failed) && !self.scope.is_empty() { (self.grids(decision, proved)) }
                @else { (table::grid(proved, &[]).in_parts()) }
            }
            (table::role(self.workflow, node))
            @if let Some(proved) = proved { (table::about(proved)) }
        }
    }

    fn grids(&self, decision: &Decision, proved: &Proved) -> Markup {
        let table = &*decision.table;
        let mut facts = self.workflow.facts_at(decision, self.scope);
        let items = facts.items();
        // The items share one budget, as they did in the run, and so what they have in common.
        let budget = table.budget();
        let mut grid = |item: &Value| {
            let plain = table::grid(proved, &[]);
            match table.reasons(facts.with(item), &budget) {
                Ok(reasons) => Grid::explained(plain, &reasons),
                Err(error) => html! { p.notice.bad { (Text(error.to_string())) } (plain.in_parts()) },
            }
        };
        let Some(items) = items else { return grid(&Value::Null) };
        let most = (MOST_ROWS / (table.rules.len() + 2)).max(1);
        let grids: Vec<Markup> = items.iter().take(most).take_while(|_| budget.left() > 0).map(grid).collect();
        let drawn = grids.len();
        html! {
            @if items.is_empty() { (table::grid(proved, &[]).in_parts()) }
            @for (number, grid) in (1..).zip(grids) {
                details open[number == 1] { summary { "Item " (number) } (grid) }
            }
            @if drawn < items.len() { p.quiet { "The table is not drawn for the last " (counted(items.len() - drawn, "item")) "." } }
        }
    }
}

fn result(entry: &Entry<'_>) -> Markup {
    let answer = |origin, value| panel("Answer", origin, html! { (values(value)) (source(entry)) });
    match &entry.kind {
        EntryKind::Edge(given) => answer(Origin::Model, given.value),
        EntryKind::Review(given) => answer(Origin::Review, given.value),
        EntryKind::ForEach(items) => {
            let list = json::written(|out| items.write_outputs(out));
            panel("For each item", Origin::Verdict, crate::with_parsed(&list, values))
        }
        EntryKind::Human(human) if human.is_asked => html! {
            section.panel { h3 { "The table recommends" } (values(human.recommendation)) }
            @if let Some(draft) = &human.draft {
                (panel("Draft: advice only", Origin::Model, values(draft.value)))
            }
            @if let Some(made) = &human.decision {
                (panel("Decided", Origin::Verdict, html! { (values(made.outputs)) (attribution(entry)) }))
            }
        },
        EntryKind::Skipped { only_if, .. } => html! {
            p.quiet { "Skipped, because this is not true: " code { (Text(only_if)) } }
        },
        EntryKind::Policy(_) | EntryKind::Human(_) => {
            let outputs = entry.kind.verdict().and_then(|verdict| verdict.outputs());
            panel("Outputs", Origin::Verdict, outputs.map(values).unwrap_or_default())
        }
    }
}
