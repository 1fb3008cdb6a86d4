//! Proves what a policy decides: its gaps, overlaps and dead rules, its invariants, and how it
//! differs from another. It reads no file. This crate is shared by Spine's other crates and
//! promises nothing to anyone else.
//!
//! A question goes from `lower`, which turns the policy into `term`s, to `solve`. `search` drives both, and
//! `example` runs what they find. `lint`, `invariants`, `diff`, `boundaries` and `whatif` only ask.
//!
//! Invariant: a search says that there is nothing to find only if it ran to its end. Otherwise
//! the finding is `unproven`, and the run-time checks stay in.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod boundaries;
pub mod diff;
mod effort;
mod example;
mod grid;
mod invariants;
mod lint;
mod lower;
mod proved;
mod search;
mod solve;
mod status;
mod term;
pub mod whatif;
mod world;

use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::invariant::OUTPUTS;
use spine_core::policy::{Decision, Policy};
use spine_core::table::Table;

pub use effort::Effort;
pub use example::Example;
use lint::Lint;
pub use proved::{Proved, ProvedPolicy};
use search::Search;
pub use status::{Claims, Status};
use world::World;

pub fn prove(policy: Arc<Policy>, allow: &[Code], effort: Effort<'_>, report: &mut Diagnostics) -> ProvedPolicy {
    let world = World::new(&[&policy]);
    let search = &mut Search::new(&world, effort);
    let tables =
        policy.decisions().map(|(place, _, decision)| prove_table(search, place, decision, allow, report)).collect();
    report.0.extend(policy.own_unreviewed());
    if !allow.contains(&Code::Gap) {
        report.0.extend(lint::undated(search).filter(|finding| !allow.contains(&finding.code)));
    }
    // Only a workflow without faults has a snapshot.
    let invariants = if policy.invariants.is_empty() || policy.snapshot.is_empty() {
        vec![Status::default(); policy.invariants.len()]
    } else {
        invariants::check(search, report)
    };
    ProvedPolicy { policy: policy.clone(), tables, invariants }
}

/// A table's invariants hold of whatever its facts' types allow, since generated code can call it on its own.
/// So does `total`. Any other gap or overlap counts only if the workflow can get there.
fn prove_table(
    whole: &mut Search<'_>,
    place: usize,
    decision: &Decision,
    allow: &[Code],
    report: &mut Diagnostics,
) -> Proved {
    let (table, policy) = (decision.table.clone(), whole.world.policy());
    (whole.effort.watch)(&format!("the table `{}`", table.id));
    let grid = whole.world.versions[0].grid(place);
    let mut findings = Diagnostics(table.unreviewed().collect());
    let mut claims = Claims { invariants: vec![Status::default(); table.invariants.len()], ..Claims::default() };
    if !table.is_skeleton {
        let alone = Policy::of_table(table.clone());
        let world = World::of_table(&alone, grid);
        let search = &mut Search::new(&world, whole.effort);
        let has_setting =
            decision.only_if.is_some() || decision.for_each.is_some() || lower::nodes_read(decision).next().is_some();
        claims = if has_setting && table.total.is_none() && policy.tables().all(|table| !table.is_skeleton) {
            Lint::new(whole, place).check(allow, &mut findings)
        } else {
            Lint::new(search, 0).check(allow, &mut findings)
        };
        claims.invariants = invariants::check(search, &mut findings);
        if decision.human.is_some() {
            spare_guards(&table, &mut claims.invariants, &mut findings);
        }
    }
    report.0.extend(findings.0.iter().cloned());
    let is_disjoint = claims.unambiguous == Status::Proved && table.hit_policy.may_clash() && grid.is_disjoint();
    Proved { table, index: grid.index.clone(), claims, findings: findings.0, is_disjoint }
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
