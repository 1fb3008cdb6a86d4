//! The page of a record: the path that a case took, and why each rule did or did not decide it.

use std::path::Path;
use std::sync::Arc;

use maud::{Markup, html};
use spine_compiler::internal::{Example, Proved, Subject, findings_of};
use spine_core::json::{self, Json};
use spine_core::value::Value;
use spine_core::workflow::{Decision, Node, Workflow};
use spine_report::record::{attribution, entries, entry, is_set, source, text};
use spine_report::{Graph, Grid, Text, panel, values};
use spine_runtime::workflow::{Origin, Status};

use super::findings::Findings;
use super::{Page, claims, details, section, table};
use crate::exit::{Exit, Failure, Outcome, counted};

/// The most rows that are drawn for the items of one `for_each` node. The first item's always are.
const MOST_ROWS: usize = 20_000;

struct Case<'a> {
    record: Json<'a>,
    workflow: &'a Workflow,
    /// The facts and then each node's value. It is empty if the run never reached its tables.
    scope: &'a [Value],
}

pub fn page(path: &Path) -> Outcome<Page> {
    let bytes = crate::replay::read(path).map_err(|error| Failure::unreadable(path, &error))?;
    // Only what replays is shown, so the page cannot lend weight to an altered record.
    let replayed = spine_runtime::replay(bytes)?;
    let tape = json::parse_to_depth(replayed.record().as_json(), usize::from(u8::MAX));
    let tape = tape.map_err(|error| Exit::Damaged.because(error.message))?;
    let record = tape.root();
    let workflow = Workflow::from_snapshot(record.get("snapshot").unwrap_or(record));
    let workflow = Arc::new(workflow.map_err(|why| Exit::Damaged.because(why))?);
    let (proved, found) = findings_of(&workflow);
    let run = Subject::Workflow(&workflow).run(&given(record)).ok();
    let findings = Findings { all: &found, sources: None };
    let case = Case { record, workflow: &workflow, scope: run.as_ref().map_or(&[], |run| run.values()) };

    let anchor = |place: usize| format!("node-{place}");
    let summary = html! {
        "A run of " (Text(text(record, "started_at"))) " · " (replayed.status().as_str()) " · replayed identically · "
        (findings.summary())
    };
    let [sha256, snapshot, updated] = ["sha256", "snapshot_sha256", "updated_at"].map(|key| text(record, key));
    let about = [("last changed", &updated), ("sha256", &sha256), ("snapshot sha256", &snapshot)];
    let body = html! {
        @if replayed.status() != Status::Completed {
            p.notice.bad {
                "This run did not complete, so no verdict here is final. "
                @if let Some(error) = record.get("error") { (Text(text(error, "message"))) }
            }
        }
        (Graph { workflow: &workflow, record: Some(record), anchor: &anchor })
        (section("facts", "Facts of record", html! {
            div.panels {
                @for (name, fact) in record.get("facts").into_iter().flat_map(Json::members) {
                    (panel(&name.string(), Origin::Fact, values(fact)))
                }
            }
        }))
        @for (place, node) in workflow.nodes.iter().enumerate() {
            (section(&anchor(place), &node.id, case.node(node, proved.table_at(place))))
        }
        (findings.section())
        (section("record", "The record", html! {
            (details(about.map(|(label, text)| (label, Some(text.as_str()))).into_iter().chain([("source", workflow.source.as_deref())])))
            p.quiet { "A hash shows damage, not authorship. This page checks no signature." }
            (claims::invariants(&workflow.invariants, &proved.invariants))
        }))
    };
    Ok(Page { title: format!("A case of {} {}", workflow.name, workflow.version), summary, body })
}

/// All that came from outside the tables.
fn given(record: Json<'_>) -> Example {
    let of = |entry: Json<'_>, key| Some((text(entry, "id"), entry.get(key)?.source().to_owned()));
    let is_override = |entry: &Json<'_>| entry.get("decision").is_some_and(|made| is_set(made, "is_override"));
    Example {
        facts: record.get("facts").map_or("null", Json::source).to_owned(),
        edges: entries(record).filter_map(|entry| of(entry, "answer")).collect(),
        overrides: entries(record).filter(is_override).filter_map(|entry| of(entry, "outputs")).collect(),
    }
}

impl Case<'_> {
    fn node(&self, node: &Node, proved: Option<&Proved>) -> Markup {
        let entry = entry(self.record, &node.id);
        let has_failed = self.record.get("error").is_some_and(|error| text(error, "node") == node.id);
        html! {
            @match entry {
                Some(entry) => div.panels { (result(node, entry)) },
                None if has_failed => p.notice.bad { "The run stopped here." },
                None => p.quiet { "The run did not reach this node." },
            }
            @if let Some((decision, proved)) = node.decision().zip(proved) {
                @if (entry.is_some() || has_failed) && !self.scope.is_empty() { (self.grids(decision, proved)) }
                @else { (table::grid(proved, &[]).in_parts()) }
            }
            (table::role(self.workflow, node))
            @if let Some(proved) = proved { (table::about(proved)) }
        }
    }

    fn grids(&self, decision: &Decision, proved: &Proved) -> Markup {
        let (table, input) = (&*decision.table, |source| &self.scope[self.workflow.slot_of(source)]);
        // The items share one budget, as they did in the run, and so what they have in common.
        let budget = table.budget();
        let grid = |item: &Value| {
            let plain = table::grid(proved, &[]);
            match table.reasons(&decision.facts(item, input), &budget) {
                Ok(reasons) => Grid::explained(plain, &reasons),
                Err(error) => html! { p.notice.bad { (Text(error.to_string())) } (plain.in_parts()) },
            }
        };
        let Some(items) = decision.items(input) else { return grid(&Value::Null) };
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

fn result(node: &Node, entry: Json<'_>) -> Markup {
    let part = |key| html! { @if let Some(part) = entry.get(key) { (values(part)) } };
    let is_decided = entry.get("decision").is_some_and(|decision| !decision.is_null());
    html! {
        @if node.decision().is_none() {
            @let origin = if node.work_unit().is_some() { Origin::Review } else { Origin::Model };
            (panel("Answer", origin, html! { (part("answer")) (source(entry)) }))
        } @else if let Some(items) = entry.get("items") {
            @let outputs = items.items().filter_map(|item| item.get("outputs"));
            @let list = json::written(|out| json::write_array(outputs, out, Json::write_canonical));
            (panel("For each item", Origin::Verdict, spine_report::with_parsed(&list, values)))
        } @else if is_set(entry, "asked") {
            section.panel { h3 { "The table recommends" } (part("recommendation")) }
            @if let Some(draft) = entry.get("draft").and_then(|draft| draft.get("answer")) {
                (panel("Draft: advice only", Origin::Model, values(draft)))
            }
            @if is_decided { (panel("Decided", Origin::Verdict, html! { (part("outputs")) (attribution(entry)) })) }
        } @else {
            (panel("Outputs", Origin::Verdict, part("outputs")))
        }
    }
}
