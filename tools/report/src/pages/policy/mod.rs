//! The page of a policy: how its results are worked out, what is proved of it, and what its tests reach.

mod outline;

use std::path::PathBuf;

use maud::{Markup, html};
use spine_core::policy::Policy;
use spine_core::table::Table;
use spine_core::text::{counted, list};
use spine_project::{Checked, Proved, ProvedPolicy, Sources, test};

use super::claims::Invariants;
use super::coverage::Tests;
use super::definitions::{definitions, review};
use super::findings::Findings;
use super::{Page, details, leading_to_results, section, table};
use crate::format::{Format, PolicyFormat, TableFormat};
use crate::{Graph, Grid, Text};

struct Drawn<'a> {
    sources: &'a Sources,
    tests: Tests,
}

/// One workflow, or one table that none uses.
struct Part {
    id: String,
    title: String,
    /// How its results are worked out, and its invariants.
    opening: Markup,
    rest: Markup,
    /// How many it has, and how many hold.
    invariants: String,
}

/// `name` is the title, unless there is just one policy.
pub fn of_policies(name: &str, checked: &Checked, tests: test::Tests) -> Page {
    let workflows: Vec<&Policy> = checked.workflows().map(|proved| &*proved.policy).collect();
    let alone: Vec<&Table> = checked.lone_tables().map(|proved| &*proved.table).collect();
    let used = workflows.iter().flat_map(|workflow| workflow.decisions().map(|(_, _, decision)| &*decision.table));
    let all: Vec<&Table> = used.chain(alone.iter().copied()).collect();

    let files: Vec<PathBuf> = all.iter().map(|table| file_of(table, &checked.loader.sources)).collect();
    let tests = Tests::of(tests, &files);
    let page = Drawn { sources: &checked.loader.sources, tests };

    let (title, format) = match (&workflows[..], &alone[..]) {
        ([workflow], []) => (format!("{} {}", workflow.name, workflow.version), Some(PolicyFormat::of(workflow))),
        ([], [table]) => (title_of(table), None),
        _ => (name.to_owned(), None),
    };
    // Among several policies, a finding does not say whose names it uses.
    let named = |name: &str| match (&format, &alone[..]) {
        (Some(format), _) => format.named(name),
        (None, [table]) if workflows.is_empty() => Format::Object(&table.facts).field(name),
        (None, _) => Format::Plain,
    };
    let findings = Findings { all: &checked.diagnostics, sources: Some(page.sources), format: &named };

    let workflows =
        checked.workflows().enumerate().map(|(place, proved)| page.workflow(proved, format!("workflow-{place}")));
    let alone =
        checked.lone_tables().enumerate().map(|(place, proved)| page.lone_table(proved, format!("table-{place}")));
    let parts: Vec<Part> = workflows.chain(alone).collect();
    let rules = all.iter().filter(|table| !table.is_calculation).map(|table| table.rules.len()).sum();
    let summary = html! {
        (counted(all.len(), "table")) ", " (counted(rules, "rule")) " · "
        @if let [part] = &parts[..] { a href={ "#" (part.id) "-invariants" } { (part.invariants) } " · " }
        @if findings.all.is_empty() { (findings.summary()) } @else { a href="#findings" { (findings.summary()) } } " · "
        a href="#tests" { (page.tests.summary()) }
    };
    let body = html! {
        @if checked.has_errors() {
            p.notice.bad { "What is shown here does not pass its check. " a href="#findings" { "See the findings." } }
        }
        @if let [part] = &parts[..] {
            (part.opening) (findings.section()) (part.rest)
        } @else {
            ul.contents {
                @for part in &parts {
                    li { a href={ "#" (part.id) } { (Text(&part.title)) } " " small.quiet { (part.invariants) } }
                }
            }
            @for part in &parts {
                div.policy { (section(&part.id, &part.title, html! { (part.opening) (part.rest) })) }
            }
            (findings.section())
        }
        (page.tests.section())
    };
    Page { title, summary, body }
}

fn title_of(table: &Table) -> String {
    format!("{} {}", table.name.as_ref().unwrap_or(&table.id), table.version)
}

fn file_of(table: &Table, sources: &Sources) -> PathBuf {
    PathBuf::from(&sources.file(table.id_span).name)
}

fn opening(id: &str, results: Markup, invariants: &Invariants<'_>) -> Markup {
    html! {
        (section(&format!("{id}-results"), "How the results are worked out", results))
        (section(&format!("{id}-invariants"), "Invariants", invariants.list()))
    }
}

impl Drawn<'_> {
    fn workflow(&self, proved: &ProvedPolicy, id: String) -> Part {
        let workflow = &*proved.policy;
        let format = PolicyFormat::of(workflow);
        let anchor = |place: usize| format!("{id}-{place}");
        let panel = |place: usize| self.node(proved, &format, place, &anchor(place));
        let mut results: Vec<usize> = workflow.results().iter().rev().map(|result| result.node).collect();
        results.dedup();
        let earlier = leading_to_results(workflow);
        let others: Vec<usize> = (0..workflow.nodes.len()).filter(|place| !results.contains(place)).collect();
        let invariants = Invariants::of_workflow(proved, &anchor);

        let how = html! {
            p { "The results are " b { bdi { (Text(list(workflow.result_names()))) } } "." }
            @for place in &results { (panel(*place)) }
            @if !earlier.is_empty() {
                h3 { "They rest on these steps, in this order" }
                ol.outline {
                    @for place in earlier {
                        @let node = &workflow.nodes[place];
                        li { a href={ "#" (anchor(place)) } { (Text(&node.id)) } " " (outline::of_node(workflow, node)) }
                    }
                }
            }
        };
        let rest = html! {
            (section(&format!("{id}-workflow"), "The workflow", html! {
                (Graph { workflow, record: None, unrecorded: &[], anchor: &anchor })
                (details([("source", workflow.source.as_deref()), ("review", review(&workflow.provenance))]))
                (definitions(&workflow.libraries, &workflow.constants, &workflow.functions))
            }))
            @if !others.is_empty() {
                (section(&format!("{id}-nodes"), "The other nodes", html! { @for place in others { (panel(place)) } }))
            }
        };
        let title = format!("{} {}", workflow.name, workflow.version);
        Part { title, opening: opening(&id, how, &invariants), rest, invariants: invariants.summary(), id: id.clone() }
    }

    fn node(&self, proved: &ProvedPolicy, format: &PolicyFormat<'_>, place: usize, id: &str) -> Markup {
        let workflow = &*proved.policy;
        let node = &workflow.nodes[place];
        let role = table::role(workflow, node);
        html! {
            section.panel.model[node.decision().is_none()] id=(id) {
                h3 {
                    bdi { (Text(&node.id)) }
                    @if let Some(name) = node.decision().and_then(|own| own.table.name.as_ref()) {
                        " " bdi.quiet { (Text(name)) }
                    }
                }
                p { (outline::of_node(workflow, node)) }
                @match proved.table_at(place) {
                    Some(table) => (self.table(table, format.table(place).clone(), role)),
                    None => div.folds { details { summary { "About this node" } (role) } },
                }
            }
        }
    }

    fn lone_table(&self, proved: &Proved, id: String) -> Part {
        let invariants = Invariants::of_table(proved);
        let how = html! {
            section.panel {
                p { (outline::of_table(&proved.table)) }
                (self.table(proved, TableFormat::alone(&proved.table), html! {}))
            }
        };
        let opening = opening(&id, how, &invariants);
        Part { title: title_of(&proved.table), opening, rest: html! {}, invariants: invariants.summary(), id }
    }

    fn table(&self, proved: &Proved, format: TableFormat<'_>, role: Markup) -> Markup {
        let table = &proved.table;
        let reached = self.tests.reached(&file_of(table, self.sources)).unwrap_or_default();
        let coverage = match reached.iter().filter(|is_reached| **is_reached).count() {
            _ if reached.is_empty() => "none".to_owned(),
            count => format!("reach {count} of {}", counted(reached.len(), "row")),
        };
        let grid = Grid { format, ..table::grid(proved, &reached) };
        html! {
            (grid.steps())
            @if table.rules.len() <= table::LONG { (grid.in_parts()) } @else { (grid.folded()) }
            div.folds {
                details {
                    summary { "Sources, constants, checks and tests" }
                    (role)
                    (details([("tests", Some(coverage.as_str()))]))
                    (table::about(proved))
                }
            }
        }
    }
}
