//! How one case came out at each node, and what differs between two such courses.

use spine_core::json::{self, Json};
use spine_core::limits;
use spine_core::policy::{Decision, Ending, Evaluation, Policy};
use spine_core::table::Outcome;
use spine_runtime::workflow::view::{Entry, EntryKind, RecordView};

use super::result::By;
use super::tally::{Change, Side};

/// Each node that gives a verdict, as far as the case got.
pub struct Course<'a> {
    policy: &'a Policy,
    sides: Vec<(usize, Side)>,
}

/// The outputs whose changes count, by node.
pub struct Results<'a>(Vec<(&'a str, Vec<&'a str>)>);

impl<'a> Results<'a> {
    /// Those that the new version declares, or else the old one. If neither does, those of both.
    /// An old result that is gone from the new version always counts.
    pub fn of(old: &'a Policy, new: &'a Policy) -> Self {
        let named = |policy: &'a Policy| policy.results().into_iter().map(|result| policy.names_of(result));
        let is_gone = |(node, output): &(&str, &str)| {
            let decision = new.position(node).and_then(|place| new.nodes[place].decision());
            decision.is_none_or(|decision| decision.table.verdict.iter().all(|kept| kept.name != *output))
        };
        let counted: Vec<_> = match (old.declares_results(), new.declares_results()) {
            (_, true) => named(new).chain(named(old).filter(is_gone)).collect(),
            (true, false) => named(old).collect(),
            (false, false) => named(new).chain(named(old)).collect(),
        };
        let mut results: Vec<(&str, Vec<&str>)> = Vec::new();
        for (node, output) in counted {
            match results.iter_mut().find(|(known, _)| *known == node) {
                Some((_, outputs)) if outputs.contains(&output) => {}
                Some((_, outputs)) => outputs.push(output),
                None => results.push((node, vec![output])),
            }
        }
        // A table has no nodes to name, and may change its id.
        if new.lone_table().is_some() {
            results = vec![(&new.name, results.into_iter().flat_map(|(_, outputs)| outputs).collect())];
        }
        Self(results)
    }

    /// Each as `NODE.OUTPUT`.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().flat_map(|(node, outputs)| outputs.iter().map(move |output| format!("{node}.{output}"))).collect()
    }

    fn at(&self, node: &str) -> Option<&[&'a str]> {
        self.0.iter().find(|(known, _)| *known == node).map(|(_, outputs)| &outputs[..])
    }
}

impl<'a> Course<'a> {
    pub fn of(policy: &'a Policy, evaluation: &Evaluation) -> Self {
        let side = |(place, _, decision)| {
            let is_override = evaluation.overridden(place).is_some();
            let outcomes = evaluation.verdict(place)?;
            let is_skipped = evaluation.is_skipped(place);
            Some((
                place,
                if is_skipped { Side::without_verdict(By::Skipped) } else { decided(decision, outcomes, is_override) },
            ))
        };
        let mut sides: Vec<_> = policy.decisions().map_while(side).collect();
        match &evaluation.ending {
            Ending::Completed => {}
            Ending::Waiting(place) => sides.push((*place, Side::without_verdict(By::Waiting))),
            Ending::Failed(error) => {
                let place = error.node().and_then(|node| policy.position(node)).unwrap_or_default();
                sides.push((place, Side::without_verdict(By::Error(error.code().to_owned()))));
            }
        }
        Self { policy, sides }
    }

    pub fn recorded(policy: &'a Policy, record: RecordView<'_>) -> Self {
        let side = |entry: Entry<'_>| Some((policy.position(&entry.id)?, recorded(policy, &entry)?));
        let mut sides: Vec<_> = record.entries().filter_map(side).collect();
        // A person who gave no answer has an entry already.
        if let Some(error) = record.error().filter(|error| record.entry(&error.node).is_none())
            && let Some(place) = policy.position(&error.node)
        {
            sides.push((place, Side::without_verdict(By::Error(error.code.into_owned()))));
        }
        Self { policy, sides }
    }

    /// `None` if the case stopped before it.
    fn side(&self, node: &str) -> Option<&Side> {
        static ABSENT: Side = Side { by: By::Absent, outputs: None };
        let place = if self.policy.lone_table().is_some() { Some(0) } else { self.policy.position(node) };
        let Some(place) = place else { return Some(&ABSENT) };
        self.sides.iter().find(|(own, _)| *own == place).map(|(_, side)| side)
    }

    fn nodes(&self) -> impl Iterator<Item = (&'a str, &Side)> {
        self.sides.iter().map(|(place, side)| (self.policy.nodes[*place].id.as_str(), side))
    }

    /// It is empty unless a result has changed, or the case stops somewhere else.
    pub fn changes_to(&self, new: &Self, results: &Results<'_>) -> Vec<Change> {
        // A case that fails has no results, whatever the nodes before that gave.
        if self.failure().is_some() && self.failure() == new.failure() {
            return Vec::new();
        }
        let removed = self.nodes().filter(|(node, _)| new.side(node).is_some_and(|side| side.by == By::Absent));
        // A node that only one reached is passed over, since the node that stopped the other has changed.
        let change = |(node, _)| change_at(node, self.side(node)?, new.side(node)?, results);
        let changes: Vec<_> = new.nodes().chain(removed).filter_map(change).collect();
        if changes.iter().any(|change| change.is_result) {
            return changes;
        }
        // But an invariant stops a case before any node.
        let unreached = Side::without_verdict(By::Unreached);
        let change = |node: &str, old: &Side, new: &Side| Change {
            node: node.to_owned(),
            old: old.clone(),
            new: new.clone(),
            is_result: true,
        };
        let failed_now = new.failure_unseen_by(self).map(|(node, side)| change(node, &unreached, side));
        let failed_then = self.failure_unseen_by(new).map(|(node, side)| change(node, side, &unreached));
        failed_now.into_iter().chain(failed_then).collect()
    }

    fn failure(&self) -> Option<(&'a str, &By)> {
        self.nodes().map(|(node, side)| (node, &side.by)).find(|(_, by)| matches!(by, By::Error(_)))
    }

    fn failure_unseen_by(&self, other: &Self) -> Option<(&'a str, &Side)> {
        self.nodes().find(|(node, side)| matches!(side.by, By::Error(_)) && other.side(node).is_none())
    }
}

fn change_at(node: &str, old: &Side, new: &Side, results: &Results<'_>) -> Option<Change> {
    if old.is_same(new) {
        return None;
    }
    let change = |old, new, is_result| Change { node: node.to_owned(), old, new, is_result };
    if let Some(counted) = results.at(node) {
        let [old, new] = [old, new].map(|side| only(side, counted));
        return (!old.is_same(&new)).then(|| change(old, new, true));
    }
    // A case that stops here has no results.
    let stops = [old, new].iter().any(|side| matches!(side.by, By::Waiting | By::Error(_)));
    (old.by != new.by).then(|| change(old.clone(), new.clone(), stops))
}

fn only(side: &Side, counted: &[&str]) -> Side {
    let kept = |outputs: &String| {
        let tape = json::parse_to_depth(outputs, 2 * limits::DEPTH).ok()?;
        let members = tape.root().members().map(|(name, value)| (name.string(), value));
        let members = members.filter(|(name, _)| counted.contains(&&**name));
        Some(json::written(|out| json::write_object(members, out, Json::write_canonical)))
    };
    Side { by: side.by.clone(), outputs: side.outputs.as_ref().and_then(kept) }
}

fn decided(decision: &Decision, outcomes: &[Outcome], is_override: bool) -> Side {
    let table = &decision.table;
    let rules = outcomes.iter().flat_map(|outcome| outcome.matched.iter().flatten().chain(&outcome.rule)).copied();
    if decision.for_each.is_some() {
        let outputs = outcomes.iter().map(|outcome| &outcome.outputs[..]);
        return of_items(rules.collect(), json::written(|out| table.write_outputs_by_name(outputs, out)));
    }
    let by = by(is_override, outcomes[0].is_default, rules);
    Side { by, outputs: Some(json::written(|out| table.write_outputs(&outcomes[0].outputs, out))) }
}

fn recorded(policy: &Policy, entry: &Entry<'_>) -> Option<Side> {
    if let EntryKind::Skipped { is_edge, .. } = entry.kind {
        return (!is_edge).then(|| Side::without_verdict(By::Skipped));
    }
    if let EntryKind::ForEach(items) = entry.kind {
        let table = &policy.nodes[policy.position(&entry.id)?].decision()?.table;
        // A record with no items does not name the outputs.
        let lists = json::written(|out| match items.iter().next() {
            Some(_) => items.write_outputs_by_name(out),
            None => table.write_outputs_by_name(std::iter::empty(), out),
        });
        return Some(of_items(items.iter().flat_map(|item| item.rules()).collect(), lists));
    }
    let verdict = entry.kind.verdict()?;
    let Some(outputs) = verdict.outputs() else { return Some(Side::without_verdict(By::Waiting)) };
    let is_override = entry.decision().is_some_and(|made| made.is_override);
    Some(Side {
        by: by(is_override, verdict.is_default(), verdict.rules()),
        outputs: Some(outputs.source().to_owned()),
    })
}

fn by(is_override: bool, is_default: bool, rules: impl Iterator<Item = u32>) -> By {
    match (is_override, is_default) {
        (true, _) => By::Override,
        (_, true) => By::Default,
        _ => By::Rules(rules.collect()),
    }
}

fn of_items(mut rules: Vec<u32>, lists: String) -> Side {
    rules.sort_unstable();
    rules.dedup();
    Side { by: By::Rules(rules), outputs: Some(lists) }
}
