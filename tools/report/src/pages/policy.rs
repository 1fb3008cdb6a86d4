//! The page of a policy: what it says, what is proved of it, and what its tests reach.

use std::path::PathBuf;

use maud::{Markup, html};
use spine_core::policy::Policy;
use spine_core::table::Table;
use spine_core::text::{counted, list};
use spine_project::{Checked, Proved, ProvedPolicy, Sources, test};

use super::coverage::Tests;
use super::definitions::{definitions, review};
use super::findings::Findings;
use super::{Page, claims, details, section, table};
use crate::{Graph, Text};

struct Drawn<'a> {
    sources: &'a Sources,
    tests: Tests,
}

/// `name` is the title, unless there is just one policy.
pub fn of_policies(name: &str, checked: &Checked, tests: test::Tests) -> Page {
    let workflows: Vec<&Policy> = checked.workflows().map(|proved| &*proved.policy).collect();
    let alone: Vec<&Table> = checked.lone_tables().map(|proved| &*proved.table).collect();
    let used = workflows.iter().flat_map(|workflow| workflow.decisions().map(|(_, _, decision)| &*decision.table));
    let all: Vec<&Table> = used.chain(alone.iter().copied()).collect();

    let files: Vec<PathBuf> = all.iter().map(|table| file_of(table, &checked.loader.sources)).collect();
    let tests = Tests::of(tests, &files);
    let findings = Findings { all: &checked.diagnostics, sources: Some(&checked.loader.sources) };
    let page = Drawn { sources: &checked.loader.sources, tests };

    let (title, is_one) = match (&workflows[..], &alone[..]) {
        ([workflow], []) => (format!("{} {}", workflow.name, workflow.version), true),
        ([], [table]) => (title_of(table), true),
        _ => (name.to_owned(), false),
    };
    let workflows = checked.workflows().enumerate().map(|(place, proved)| {
        let id = format!("workflow-{place}");
        (format!("{} {}", proved.policy.name, proved.policy.version), page.workflow(proved, &id), id)
    });
    let alone = checked.lone_tables().enumerate();
    let alone = alone.map(|(place, proved)| (title_of(&proved.table), page.table(proved), format!("table-{place}")));
    let parts: Vec<(String, Markup, String)> = workflows.chain(alone).collect();
    let rules = all.iter().map(|table| table.rules.len()).sum();
    let summary = html! {
        (counted(all.len(), "table")) ", " (counted(rules, "rule")) " · " (findings.summary()) " · "
        a href="#tests" { (page.tests.summary()) }
    };
    let body = html! {
        @if !is_one { ul.contents { @for (title, _, id) in &parts { li { a href={ "#" (id) } { (Text(title)) } } } } }
        (findings.section())
        @for (title, content, id) in parts {
            @if is_one { (content) } @else { (section(&id, &title, content)) }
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

impl Drawn<'_> {
    fn workflow(&self, proved: &ProvedPolicy, id: &str) -> Markup {
        let workflow = &*proved.policy;
        let anchor = |place: usize| format!("{id}-{place}");
        html! {
            (Graph { workflow, record: None, anchor: &anchor })
            (details([
                ("source", workflow.source.as_deref()),
                ("results", Some(&*list(workflow.result_names()))),
                ("review", review(&workflow.provenance)),
            ]))
            (definitions(&workflow.libraries, &workflow.constants, &workflow.functions))
            (claims::invariants(&workflow.invariants, &proved.invariants))
            @for (place, node) in workflow.nodes.iter().enumerate() {
                (section(&anchor(place), &node.id, html! {
                    (table::role(workflow, node))
                    @if let Some(table) = proved.table_at(place) { (self.table(table)) }
                }))
            }
        }
    }

    fn table(&self, proved: &Proved) -> Markup {
        let reached = self.tests.reached(&file_of(&proved.table, self.sources)).unwrap_or_default();
        let coverage = match reached.iter().filter(|is_reached| **is_reached).count() {
            _ if reached.is_empty() => "none".to_owned(),
            count => format!("reach {count} of {}", counted(reached.len(), "row")),
        };
        html! {
            (details([("tests", Some(coverage.as_str()))]))
            (table::about(proved))
            (table::grid(proved, &reached).in_parts())
        }
    }
}
