//! What each version demands of the offsets of times. The search sets aside a case that mixes two clocks.

use std::collections::BTreeSet;

use spine_core::feel::expr::Expr;
use spine_core::feel::path::Path;
use spine_core::feel::survey::survey;
use spine_core::policy::{Decision, Policy};
use spine_core::table::Table;
use spine_core::temporal::Clock;

use super::Diff;
use crate::world::formulas;

pub fn compare(old: &Policy, new: &Policy, diff: &mut Diff) {
    compare_zones(old, new, diff);
    let (ours, theirs) = (Demands::of(old), Demands::of(new));
    for (version, own, other) in [("old", &ours, &theirs), ("new", &theirs, &ours)] {
        for (read, clock) in own.held.difference(&other.held) {
            let clock = clock.description();
            diff.differences.push(format!("only the {version} version needs a time from {read} to have {clock}"));
        }
        for (read, _) in own.compared.difference(&other.compared) {
            diff.unproven
                .push(format!("the {version} version may fail where the other does not, on the offsets in {read}"));
        }
    }
}

/// Two versions that were read by different releases may hold different rules under one name.
fn compare_zones(old: &Policy, new: &Policy, diff: &mut Diff) {
    for ours in old.zones.iter() {
        let name = ours.name();
        let Some(theirs) = new.zones.get(name).filter(|theirs| *theirs != ours) else { continue };
        match ours.first_difference(theirs) {
            Some(first) => diff.differences.push(format!("the rules of the time zone {name} differ, first at {first}")),
            None => diff
                .notes
                .push(format!("the rules of the time zone {name} are written otherwise, with the same offsets")),
        }
    }
}

/// Whether it compares times that may be on two clocks.
pub fn may_be_mixed(table: &Table) -> bool {
    formulas(table).any(|(_, formula)| !survey(&table.without_columns(&formula.expr), &[]).doubtful_clocks.is_empty())
}

/// Each starts with the values that an expression reads, so that a column's name does not matter.
#[derive(Default)]
struct Demands {
    /// Columns and outputs that refuse a time on the other clock.
    held: BTreeSet<(String, Clock)>,
    /// Comparisons that may meet two clocks, with those that their operands are known to be on.
    compared: BTreeSet<(String, BTreeSet<Option<Clock>>)>,
}

impl Demands {
    fn of(policy: &Policy) -> Self {
        let mut demands = Self::default();
        for (_, _, decision) in policy.decisions() {
            for (_, formula) in formulas(&decision.table) {
                let expr = decision.table.without_columns(&formula.expr);
                let surveyed = survey(&expr, &[]);
                let checked = formula.check.as_ref().and_then(|domain| domain.clock());
                if let Some(clock) = checked.filter(|_| surveyed.set.clock().is_none()) {
                    demands.held.insert((times_read(policy, decision, &expr), clock));
                }
                for known in surveyed.doubtful_clocks {
                    demands.compared.insert((times_read(policy, decision, &expr), known.into_iter().collect()));
                }
            }
        }
        demands
    }
}

/// The facts and outputs that its times come from. Those that are parsed come from anything that it reads.
fn times_read(policy: &Policy, decision: &Decision, expr: &Expr) -> String {
    let mut paths = expr.paths();
    if paths.iter().any(|path| path.ty.holds_times()) {
        paths.retain(|path| path.ty.holds_times());
    }
    let name = |path: &Path| {
        // The item of a `for_each` goes by its own name.
        let own = path.steps[0].name.as_str();
        let root = decision.source(own).map_or(own, |source| policy.name_of(source));
        let names: Vec<&str> = std::iter::once(root).chain(path.names().skip(1)).collect();
        format!("`{}`", names.join("."))
    };
    let names: BTreeSet<String> = paths.into_iter().map(name).collect();
    Vec::from_iter(names).join(", ")
}
