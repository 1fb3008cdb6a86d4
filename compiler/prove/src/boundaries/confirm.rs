//! Running a case, to see that it is at the boundary that it is meant for.

use spine_core::domain::Set;
use spine_core::json;
use spine_core::table::Outcome;

use super::demands::Demands;
use super::{Aim, Boundary};
use crate::example::{Draft, Run};
use crate::world::World;

/// The case, as yet with no name, if it comes to the aim and the whole policy decides it.
pub(super) fn boundary(
    world: &World<'_>,
    place: usize,
    aim: Aim,
    demands: &Demands,
    draft: &Draft,
) -> Option<Boundary> {
    let (policy, example) = (world.policy(), world.example(draft));
    let run = Run::new(policy, &example).ok().filter(|run| run.is_complete() && run.keeps_invariants())?;
    let (decision, outcomes) = (policy.nodes[place].decision()?, run.outcomes(place)?);
    let table = &decision.table;
    let is_reached = match aim {
        Aim::Skipped => run.is_skipped(place),
        Aim::Row(row) => run.scans(place).iter().any(|scanned| {
            let is_met = |(column, set): &(usize, Set)| {
                scanned.columns[*column]
                    .as_ref()
                    .is_some_and(|value| if value.is_null() { set.is_empty() } else { set.contains(value) })
            };
            let is_row = |outcome: &Outcome| {
                let mut rules = outcome.matched.iter().flatten().chain(&outcome.rule);
                if row == table.rules.len() { outcome.is_default } else { rules.any(|&rule| rule as usize == row + 1) }
            };
            scanned.outcome.as_ref().is_ok_and(is_row) && demands.iter().all(is_met)
        }),
    };
    is_reached.then_some(())?;
    let mut asked = Vec::new();
    for (at, node, own) in policy.decisions() {
        let is_overridden = example.overrides.iter().any(|(id, _)| *id == node.id);
        let stops = own.human.is_some()
            && run.scans(at).iter().flat_map(|scanned| &scanned.outcome).any(|outcome| own.stops_for(&outcome.outputs));
        if is_overridden && !stops {
            return None;
        }
        let confirmed = own.table.outputs.iter().filter(|output| output.from_model).map(|output| output.name.clone());
        asked.extend(stops.then(|| (node.id.clone(), confirmed.collect())));
    }
    let outputs = json::written(|out| match decision.for_each {
        _ if aim == Aim::Skipped => out.push_str("null"),
        Some(_) => table.write_outputs_by_name(outcomes.iter().map(|outcome| &outcome.outputs[..]), out),
        None => table.write_outputs(&outcomes[0].outputs, out),
    });
    let rule = outcomes.first().and_then(|outcome| outcome.rule).filter(|_| policy.lone_table().is_some());
    Some(Boundary { name: String::new(), example, part: policy.nodes[place].id.clone(), outputs, rule, asked })
}
