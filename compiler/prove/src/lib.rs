//! Proves what a policy decides: its gaps, overlaps and dead rules, its invariants, and how it
//! differs from another. It reads no file. This crate is shared by Spine's other crates and
//! promises nothing to anyone else.
//!
//! Invariant: a search says that there is nothing to find only if it ran to its end. Otherwise
//! the finding is `unproven`, and the run-time checks stay in.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod boundaries;
mod dated;
mod dead;
pub mod diff;
mod example;
mod gaps;
mod invariants;
mod neighbours;
mod network;
mod overlaps;
mod proved;
mod status;
mod total;
mod witness;

use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::feel::expr::Expr;
use spine_core::index::Index;
use spine_core::index::cover::{self, Area, OutOfSteps, Region};
use spine_core::invariant::OUTPUTS;
use spine_core::policy::{Decision, Policy};
use spine_core::table::Table;

pub use network::Example;
use network::Subject;
pub use proved::{Proved, ProvedPolicy};
pub use status::{Claims, Status};

/// The most gaps, and the most overlaps, that are reported for one table.
const MOST_FINDINGS: usize = 20;

struct Analysis<'a> {
    /// The table on its own.
    subject: Subject<'a>,
    table: &'a Table,
    index: &'a Index,
    /// What each rule accepts, and after them the combinations that cannot occur.
    areas: Vec<Area<'a>>,
}

/// How long to look for a case that breaks an invariant with `check: run_time`. No generated code depends on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Full,
    /// For a build, which is repeated after every edit.
    Brief,
}

/// Each table is proved against the domains that reach it at its node.
pub fn prove(policy: Arc<Policy>, allow: &[Code], effort: Effort, report: &mut Diagnostics) -> ProvedPolicy {
    let tables = policy.decisions().map(|(_, _, decision)| prove_table(decision, allow, effort, report)).collect();
    report.0.extend(policy.own_unreviewed());
    let undated = dated::of_workflow(&policy);
    report.0.extend(undated.filter(|gap| !allow.contains(&Code::Gap) && !allow.contains(&gap.code)));
    // Only a workflow without faults has a snapshot.
    let invariants = if policy.invariants.is_empty() || policy.snapshot.is_empty() {
        vec![Status::default(); policy.invariants.len()]
    } else {
        invariants::check(Subject(&policy), effort, report)
    };
    ProvedPolicy { policy, tables, invariants }
}

fn prove_table(decision: &Decision, allow: &[Code], effort: Effort, report: &mut Diagnostics) -> Proved {
    let table = decision.table.clone();
    // `decide` cannot fail, whatever its caller gives it.
    let only_if = decision.only_if.as_ref().filter(|_| table.total.is_none()).map(|only_if| &only_if.formula.expr);
    let index = Index::new(&table);
    let mut findings = Diagnostics(table.unreviewed().collect());
    let mut claims = Claims { invariants: vec![Status::default(); table.invariants.len()], ..Claims::default() };
    if !table.is_skeleton {
        let alone = Policy::of_table(table.clone());
        (claims.complete, claims.unambiguous) = lint(Subject(&alone), &table, &index, only_if, allow, &mut findings);
        claims.invariants = invariants::check(Subject(&alone), effort, &mut findings);
        if decision.human.is_some() {
            spare_guards(&table, &mut claims.invariants, &mut findings);
        }
    }
    report.0.extend(findings.0.iter().cloned());
    Proved { table, index, claims, findings: findings.0 }
}

/// A table on its own has no person. At a human node, an override may meet a `given` on the outputs that no rule does.
fn spare_guards(table: &Table, statuses: &mut [Status], findings: &mut Diagnostics) {
    for (invariant, status) in table.invariants.iter().zip(statuses) {
        let mut read = invariant.given.iter().flat_map(|one| one.term.expr.paths());
        let is_guard = !invariant.expected().is_empty() && read.any(|path| path.steps[0].name == OUTPUTS);
        if is_guard && *status == Status::NeverApplies {
            *status = Status::Proved;
            findings.0.retain(|found| found.code != Code::DeadInvariant || found.span != invariant.given[0].term.span);
        }
    }
}

/// Whether the table has no gap, and whether its rules never overlap or, in an ANY table, disagree.
fn lint(
    subject: Subject<'_>,
    table: &Table,
    index: &Index,
    only_if: Option<&Expr>,
    allow: &[Code],
    report: &mut Diagnostics,
) -> (Status, Status) {
    let impossible = spine_core::index::impossible::of_table(table, index);
    let rules = (0..table.rules.len()).map(|rule| index.region(rule));
    let analysis = Analysis {
        subject,
        table,
        index,
        areas: rules.chain(impossible.iter().map(|region| region.iter().collect())).collect(),
    };
    let is_allowed = |code| allow.contains(&code) || table.allow.contains(&code);

    // A total table needs the search, whatever it allows.
    let mut run = |code: Code, search: &dyn Fn(&mut Vec<Diagnostic>) -> Result<(), OutOfSteps>| {
        if is_allowed(code) && (table.total.is_none() || code == Code::DeadRule) {
            return Status::Allowed;
        }
        let mut found = Vec::new();
        let ended = search(&mut found).is_ok();
        if !ended && !is_allowed(Code::Unproven) {
            report.push(unproven(table, code));
        }
        let status = if found.iter().any(|finding| finding.code == code && finding.facts.is_some()) {
            Status::False
        } else if ended && found.is_empty() {
            Status::Proved
        } else {
            Status::Unproven
        };
        report.0.extend(found.into_iter().filter(|finding| !is_allowed(code) && !is_allowed(finding.code)));
        status
    };
    let may_have_gap = table.default.is_none() && !table.hit_policy.is_collecting();
    let undated = dated::of_table(table, only_if);
    let gaps = |found: &mut Vec<Diagnostic>| {
        found.extend(undated.clone());
        if may_have_gap { analysis.gaps(only_if, found) } else { Ok(()) }
    };
    let complete = if may_have_gap || undated.is_some() { run(Code::Gap, &gaps) } else { Status::Proved };
    let unambiguous = if table.hit_policy.may_clash() {
        run(Code::Overlap, &|found| analysis.overlaps(found))
    } else {
        Status::Proved
    };
    run(Code::DeadRule, &|found| analysis.dead_rules(found));
    total::check(table, complete == Status::Proved, unambiguous == Status::Proved, report);
    (complete, unambiguous)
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
