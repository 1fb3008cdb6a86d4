//! Gaps, overlaps and dead rules, found over the classes of the index.
//!
//! Invariant: a search says that there is nothing to find only if it ran to its end. Otherwise
//! the finding is `unproven`, and the run-time checks stay in.

pub mod boundaries;
mod dead;
pub mod diff;
mod example;
mod gaps;
mod invariants;
mod model_verdict;
mod neighbours;
mod network;
mod overlaps;
mod total;
mod witness;

use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::index::Index;
use spine_core::index::cover::{self, Area, OutOfSteps, Region};
use spine_core::table::{HitPolicy, Table};

use spine_core::workflow::Workflow;

use crate::pipeline::{Proved, ProvedWorkflow};
pub use model_verdict::check as model_verdicts;
pub use network::{Example, Subject};

/// The most gaps, and the most overlaps, that are reported for one table.
const MOST_FINDINGS: usize = 20;

struct Analysis<'a> {
    table: &'a Table,
    index: &'a Index,
    /// What each rule accepts, and after them the combinations that cannot occur.
    areas: Vec<Area<'a>>,
}

pub fn prove(table: Arc<Table>, allow: &[Code], report: &mut Diagnostics) -> Proved {
    let index = Index::new(&table);
    report.0.extend(table.unreviewed());
    let is_disjoint = !table.is_skeleton && lint(&table, &index, allow, report);
    if !table.is_skeleton {
        invariants::check(Subject::Table(&table), report);
    }
    Proved { table, index, is_disjoint, snapshot: None }
}

/// Each table is proved against the domains that reach it at its node.
pub fn prove_workflow(workflow: Arc<Workflow>, allow: &[Code], report: &mut Diagnostics) -> ProvedWorkflow {
    model_verdicts(&workflow, report);
    let tables = workflow.decisions().map(|(_, _, decision)| prove(decision.table.clone(), allow, report)).collect();
    // Only a workflow without faults has a snapshot.
    if !workflow.snapshot.is_empty() {
        invariants::check(Subject::Workflow(&workflow), report);
    }
    ProvedWorkflow { workflow, tables }
}

/// Whether the rules were proved not to overlap or, in an ANY table, not to disagree.
fn lint(table: &Table, index: &Index, allow: &[Code], report: &mut Diagnostics) -> bool {
    let impossible = spine_core::index::impossible::of_table(table, index);
    let rules = (0..table.rules.len()).map(|rule| index.region(rule));
    let analysis = Analysis {
        table,
        index,
        areas: rules.chain(impossible.iter().map(|region| region.iter().collect())).collect(),
    };
    let is_allowed = |code| allow.contains(&code) || table.allow.contains(&code);

    // Whether the search ended and found nothing. A total table needs that, whatever it allows.
    let mut run = |code: Code, search: &dyn Fn(&mut Vec<Diagnostic>) -> Result<(), OutOfSteps>| {
        if is_allowed(code) && (table.total.is_none() || code == Code::DeadRule) {
            return false;
        }
        let mut found = Vec::new();
        let ended = search(&mut found).is_ok();
        if !ended && !is_allowed(Code::Unproven) {
            report.push(unproven(table, code));
        }
        let is_clean = ended && found.is_empty();
        report.0.extend(found.into_iter().filter(|finding| !is_allowed(code) && !is_allowed(finding.code)));
        is_clean
    };
    let is_unique = matches!(table.hit_policy, HitPolicy::Unique | HitPolicy::Any);
    let is_complete =
        table.default.is_some() || table.hit_policy.is_collecting() || run(Code::Gap, &|found| analysis.gaps(found));
    let is_disjoint = is_unique && run(Code::Overlap, &|found| analysis.overlaps(found));
    run(Code::DeadRule, &|found| analysis.dead_rules(found));
    total::check(table, is_complete, is_disjoint || !is_unique, report);
    is_disjoint
}

fn unproven(table: &Table, code: Code) -> Diagnostic {
    let message = format!("the search for any `{}` in `{}` ran out of steps", code.name(), table.id);
    let help = "split the table into smaller ones, or accept this with `allow: [unproven]`";
    Diagnostic::new(Code::Unproven, table.rules_span, message, help)
        .note("a gap or an overlap is still an error at run time")
}

impl Analysis<'_> {
    fn everything(&self) -> Region {
        self.index.dimensions.iter().map(|dimension| dimension.classes.all()).collect()
    }

    /// The places in `areas` of the combinations that cannot occur.
    fn impossible(&self) -> std::ops::Range<usize> {
        self.table.rules.len()..self.areas.len()
    }

    fn steps(&self) -> cover::Steps {
        cover::Steps(60_000_000 + 20_000 * self.table.rules.len())
    }
}
