//! The page of a record: its results and their reasons, then the steps that led there. The rest is folded.

mod nodes;
mod run;
mod tables;
mod what_if;

use maud::{Markup, html};
use spine_core::json::{self, Json};
use spine_core::policy::Policy;
use spine_project::whatif::Wish;
use spine_project::{Effort, ProvedPolicy, Refusal, check_snapshot};
use spine_runtime::workflow::view::{self, EntryKind, RecordView};
use spine_runtime::workflow::{Replayed, Status};

use self::run::Run;
use super::claims::Invariants;
use super::findings::Findings;
use super::{Page, details, extra, fold, section};
use crate::format::PolicyFormat;
use crate::record::{self, anchor, ending, in_force_of, result_panels};
use crate::values::{absent, inline};
use crate::{Graph, Text, with_parsed};

struct Case<'a> {
    record: RecordView<'a>,
    workflow: &'a Policy,
    format: &'a PolicyFormat<'a>,
    proved: &'a ProvedPolicy,
    run: Run,
}

/// Only what replays is shown, so the page cannot lend weight to an altered record.
pub fn of_record(replayed: &Replayed, wish: Option<&Wish<'_>>, effort: Effort<'_>) -> Result<Page, Refusal> {
    let tape = view::parse(replayed.record().as_json())?;
    let record = RecordView::new(tape.root());
    let workflow = replayed.policy();
    let format = &PolicyFormat::of(workflow);
    let (proved, found) = check_snapshot(workflow.clone(), effort);
    let given = run::given(record)?;
    let case = Case { record, workflow, format, proved: &proved, run: Run::again(workflow, record, &given) };
    let what_if = match wish {
        Some(wish) => Some(case.what_if(wish, &wish.of_run(workflow, &given, effort)?)),
        None => None,
    };
    let findings = Findings { all: &found, sources: None, format: &|name| format.named(name) };
    let invariants = Invariants::of_workflow(&proved, &anchor);
    let in_force = in_force_of(&record.in_force(), &workflow.constants);
    let is_completed = replayed.status() == Status::Completed;

    let policy = format!("{} {}", workflow.name, workflow.version);
    let label = workflow.identity_of(record.facts()?.source()).map(|identity| identity.label.join(" · "));
    let label = label.ok().filter(|label| !label.trim().is_empty());
    let summary = html! {
        @if label.is_some() { "A case of " bdi { (Text(&policy)) } " · " }
        (crate::moment(record.started_at()?)) " · " (replayed.status().as_str()) " · replayed identically"
    };
    let body = html! {
        @if is_completed {
            (section("results", "Results", html! {
                (case.at_a_glance())
                (result_panels(workflow, format, record, &|step, entry| case.more(step, Some(entry))))
            }))
        } @else {
            (ending(workflow, record))
            (case.stop())
        }
        @if let Some(what_if) = what_if { (section("what-if", "What would change it", what_if)) }
        (case.steps(is_completed))
        (section("more", "The rest of the record", html! {
            (fold("facts", "Facts of record", record::facts(workflow, record, |_| true)))
            @if !in_force.0.is_empty() { (fold("in-force", "Values in force for the workflow", in_force)) }
            (case.other_nodes(is_completed))
            (extra("The path that it took", html! {
                (Graph { workflow, record: Some(record), unrecorded: &case.run.unrecorded(), anchor: &anchor })
            }))
            @if !invariants.is_empty() { (extra(&format!("The policy has {}", invariants.summary()), invariants.list())) }
            @if !found.is_empty() { (extra(&format!("Findings in the policy: {}", findings.summary()), findings.list())) }
            (fold("record", "Times and hashes", about(replayed, record)?))
        }))
    };
    Ok(Page { title: label.unwrap_or_else(|| format!("A case of {policy}")), summary, body })
}

fn about(replayed: &Replayed, record: RecordView<'_>) -> Result<Markup, Refusal> {
    let started = format!("{:.3}", record.started_at()?);
    let updated = format!("{:.3}", record.updated_at()?);
    let snapshot = record.snapshot_sha256()?;
    Ok(html! {
        (details([
            ("started", Some(started.as_str())),
            ("last changed", Some(updated.as_str())),
            ("sha256", Some(replayed.record().sha256())),
            ("snapshot sha256", Some(&*snapshot)),
            ("source", replayed.policy().source.as_deref()),
        ]))
        p.quiet { "A hash shows damage, not authorship. This page checks no signature." }
    })
}

impl Case<'_> {
    /// Every result in one list, unless the one panel below would say the same.
    fn at_a_glance(&self) -> Markup {
        let results = self.workflow.results();
        if results.iter().all(|result| result.node == results[0].node) {
            return html! {};
        }
        html! {
            dl.values.glance {
                @for result in results.chunk_by(|a, b| a.node == b.node).rev().flatten() {
                    @let (node, output) = self.workflow.names_of(*result);
                    dt { (Text(node)) "." (Text(output)) }
                    dd { (self.result(node, output).unwrap_or_default()) }
                }
            }
        }
    }

    fn result(&self, node: &str, output: &str) -> Option<Markup> {
        let format = self.format.named(node).field(output);
        let kind = self.record.entry(node)?.kind;
        let mut each = kind.verdicts().filter_map(|verdict| verdict.outputs()?.get(output));
        Some(match kind {
            EntryKind::Skipped { .. } => absent("skipped"),
            EntryKind::ForEach(_) => {
                let list = json::written(|out| json::write_array(each, out, Json::write_canonical));
                with_parsed(&list, |list| inline(list, &format))
            }
            _ => inline(each.next()?, &format),
        })
    }
}
