//! Invariants that can stop a case in one version, and not in the other.

use spine_core::diagnostic::Diagnostics;
use spine_core::feel::expr::Expr;
use spine_core::invariant::{Condition, Invariant};
use spine_core::policy::{Decision, Policy};

use super::Diff;
use crate::search::Search;
use crate::world::{self, World};
use crate::{Effort, Status, invariants};

/// A workflow or a table, as its invariants see it.
pub struct Owner<'a> {
    policy: &'a Policy,
    /// For a table in a workflow: the name that the workflow has for each of its facts.
    sources: Vec<(&'a str, &'a str)>,
}

impl<'a> Owner<'a> {
    pub fn of(policy: &'a Policy) -> Self {
        Self { policy, sources: Vec::new() }
    }

    /// `alone` is the node's table, as a policy of its own.
    pub fn at_node(alone: &'a Policy, workflow: &'a Policy, decision: &Decision) -> Self {
        let source = |name: &'a str| Some((name, workflow.name_of(decision.source(name)?)));
        Self { policy: alone, sources: alone.facts.names().filter_map(source).collect() }
    }

    /// The invariants that are meant to stop a run or an override, without their names.
    pub fn enforced(&self, has_person: bool) -> Vec<String> {
        let invariants = world::invariants(self.policy).iter();
        let enforced = invariants.filter(|one| one.is_checked_at_run_time || has_person && !one.expected().is_empty());
        let mut all: Vec<String> = enforced.map(|one| self.spelt(one)).collect();
        all.sort();
        all
    }

    /// A column, a constant or a fact may keep its name and change its meaning.
    fn spelt(&self, invariant: &Invariant) -> String {
        let root =
            |name: &str| self.sources.iter().find(|(own, _)| *own == name).map_or(name, |pair| pair.1).to_owned();
        let spelt = |Condition { term, cell }: &Condition| {
            (world::meaning(&world::in_scope(self.policy, term), &root), cell.negated, cell.tests.clone())
        };
        let conditions: Vec<_> = invariant.conditions().map(spelt).collect();
        format!("{} {conditions:?}", invariant.given.len())
    }
}

/// A loaded policy checks every `expect`, so a new one is no change only if it is true.
///
/// An old one that is not true kept that version from passing `spine check`, which leaves its rules to compare with.
pub fn unproved([old, new]: &[Owner<'_>; 2], place: &str, effort: Effort<'_>, diff: &mut Diff) {
    for (name, status) in only_in(new, old, effort) {
        let start = format!("{place}other invariants are checked, and the new \"{name}\"");
        match status {
            Status::Proved | Status::NeverApplies => {}
            Status::False => diff.differences.push(format!("{start} is false")),
            _ => diff.unproven.push(format!("{start} cannot be proved")),
        }
    }
    for (name, _) in only_in(old, new, effort).into_iter().filter(|(_, status)| *status == Status::False) {
        diff.notes.push(format!("{place}the old invariant \"{name}\" was false, and no longer stops any case"));
    }
}

/// The name and the status of each `expect` that is meant to be proved, and that the other version lacks.
fn only_in<'a>(own: &Owner<'a>, other: &Owner<'_>, effort: Effort<'_>) -> Vec<(&'a str, Status)> {
    let shared: Vec<String> = world::invariants(other.policy).iter().map(|one| other.spelt(one)).collect();
    let world = World::new(&[own.policy]);
    let search = &mut Search::new(&world, effort);
    let expectations =
        world::invariants(own.policy).iter().filter(|one| !one.expected().is_empty() && !one.is_checked_at_run_time);
    expectations
        .filter(|one| !shared.contains(&own.spelt(one)))
        .map(|one| (one.name.as_str(), invariants::prove(search, one, &mut Diagnostics::default())))
        .collect()
}

/// The same in two versions if it is computed alike. A fact means the same wherever it is declared.
pub fn meaning(expr: &Expr) -> Expr {
    world::meaning(expr, &str::to_owned)
}
