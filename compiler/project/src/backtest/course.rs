//! How one case came out at each node, and what differs between two such courses.

use spine_core::json::{self, Json};
use spine_core::limits;
use spine_core::policy::{Decision, Ending, Evaluation, Policy};
use spine_core::table::Outcome;
use spine_runtime::workflow::view::{Entry, EntryKind, RecordView};

use super::counted::{Results, place_of};
use super::finding::{self, Change, Compared};
use super::rules::{self, RuleBook};

/// Until a node is known to have changed, its rules are only numbers.
type By = rules::By<u32>;
type Side = finding::Side<By>;

/// Each node that gives a verdict, as far as the case got.
pub struct Course<'a> {
    book: &'a RuleBook<'a>,
    sides: Vec<(usize, Side)>,
}

impl<'a> Course<'a> {
    pub fn of(book: &'a RuleBook<'a>, evaluation: &Evaluation) -> Self {
        let policy = book.policy;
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
        Self { book, sides }
    }

    pub fn recorded(book: &'a RuleBook<'a>, record: RecordView<'_>) -> Self {
        let policy = book.policy;
        let side = |entry: Entry<'_>| Some((policy.position(&entry.id)?, recorded(policy, &entry)?));
        let mut sides: Vec<_> = record.entries().filter_map(side).collect();
        // A person who gave no answer has an entry already.
        if let Some(error) = record.error().filter(|error| record.entry(&error.node).is_none())
            && let Some(place) = policy.position(&error.node)
        {
            sides.push((place, Side::without_verdict(By::Error(error.code.into_owned()))));
        }
        Self { book, sides }
    }

    /// `None` if the case stopped before it.
    fn side(&self, node: &str) -> Option<&Side> {
        static ABSENT: Side = Side { by: By::Absent, outputs: None };
        let Some(place) = place_of(self.book.policy, node) else { return Some(&ABSENT) };
        self.sides.iter().find(|(own, _)| *own == place).map(|(_, side)| side)
    }

    fn nodes(&self) -> impl Iterator<Item = (&'a str, &Side)> {
        self.sides.iter().map(|(place, side)| (self.book.policy.nodes[*place].id.as_str(), side))
    }

    pub fn compare(&self, new: &Self, results: &Results<'_>) -> Compared {
        let changes = self.changes_to(new, results);
        let old = if changes.is_empty() { new } else { self };
        Compared { changes, amounts: results.amounts(|node| [old.outputs(node), new.outputs(node)]) }
    }

    /// A case that fails has no results, whatever the nodes before that gave.
    fn outputs(&self, node: &str) -> Option<&str> {
        self.side(node).filter(|_| self.failure().is_none())?.outputs.as_deref()
    }

    /// It is empty unless a result has changed, or the case stops somewhere else.
    pub fn changes_to(&self, new: &Self, results: &Results<'_>) -> Vec<Change> {
        if self.failure().is_some() && self.failure() == new.failure() {
            return Vec::new();
        }
        let removed = self.nodes().filter(|(node, _)| new.side(node).is_some_and(|side| side.by == By::Absent));
        // A node that only one reached is passed over, since the node that stopped the other has changed.
        let change = |(node, _)| self.change_at(node, new, results);
        let changes: Vec<_> = new.nodes().chain(removed).filter_map(change).collect();
        if changes.iter().any(|change| change.is_result) {
            return changes;
        }
        // But an invariant stops a case before any node.
        let unreached = Side::without_verdict(By::Unreached);
        let change = |node: &str, before: &Side, after: &Side| Change {
            node: node.to_owned(),
            old: self.described(node, before.clone()),
            new: new.described(node, after.clone()),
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

    fn change_at(&self, node: &str, new: &Self, results: &Results<'_>) -> Option<Change> {
        let sides = [self.side(node)?, new.side(node)?];
        if sides[0].is_same(sides[1]) {
            return None;
        }
        let change = |[before, after]: [Side; 2], is_result| Change {
            node: node.to_owned(),
            old: self.described(node, before),
            new: new.described(node, after),
            is_result,
        };
        if let Some(counted) = results.at(node) {
            // All the outputs of a table on its own count.
            let is_whole = new.book.policy.lone_table().is_some();
            let sides = sides.map(|side| if is_whole { side.clone() } else { only(side, counted) });
            return (!sides[0].is_same(&sides[1])).then(|| change(sides, true));
        }
        // A case that stops here has no results.
        let stops = sides.iter().any(|side| matches!(side.by, By::Waiting | By::Error(_)));
        Some(change(sides.map(Side::clone), stops)).filter(|change| !change.old.by.is_alike(&change.new.by))
    }

    fn described(&self, node: &str, Side { by, outputs }: Side) -> finding::Side {
        finding::Side { by: self.book.describe(place_of(self.book.policy, node), &by), outputs }
    }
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
