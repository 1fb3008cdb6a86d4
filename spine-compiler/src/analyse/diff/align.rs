//! Rules that both versions have, in the same order.
//!
//! Where two such rules win, they are the same rule. So a verdict can only differ where some
//! other case wins on one side, and a small edit to a large table is a small search.

use std::collections::{HashMap, VecDeque};

use spine_core::table::HitPolicy;

use crate::analyse::network::{Case, Ending, Stage};

/// For each version, whether each of its rules is kept.
pub struct Alignment<'a> {
    stages: [&'a Stage<'a>; 2],
    pub is_kept: [Vec<bool>; 2],
}

impl<'a> Alignment<'a> {
    pub fn new(stages: [&'a Stage<'a>; 2]) -> Self {
        let [old, new] = stages;
        let mut alignment = Self { stages, is_kept: stages.map(|stage| vec![false; stage.areas.len()]) };
        let policies = stages.map(|stage| stage.part.table.hit_policy);
        if policies[0] != policies[1] && policies.iter().any(|policy| policy.is_collecting()) {
            return alignment;
        }
        let mut by_area: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (position, &rule) in new.precedence.iter().enumerate() {
            by_area.entry(&new.areas[rule as usize]).or_default().push_back(position);
        }
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        for rule in old.precedence.iter().map(|&rule| rule as usize) {
            let Some(alike) = by_area.get_mut(&old.areas[rule]) else { continue };
            let same =
                alike.iter().position(|&position| alignment.is_same_row([rule, new.precedence[position] as usize]));
            pairs.extend(same.and_then(|at| alike.remove(at)).map(|position| (rule, position)));
        }
        let is_unordered = policies[0] == policies[1]
            && matches!(policies[0], HitPolicy::Unique | HitPolicy::Any | HitPolicy::Aggregate(_));
        for (rule, position) in if is_unordered { pairs } else { longest_rising(&pairs) } {
            alignment.is_kept[0][rule] = true;
            alignment.is_kept[1][new.precedence[position] as usize] = true;
        }
        alignment
    }

    /// Whether two rows give the same for every output that both versions have.
    fn is_same_row(&self, rows: [usize; 2]) -> bool {
        let ([old, new], [ours, theirs]) = (self.stages, [0, 1].map(|side| &self.stages[side].rows[rows[side]]));
        let is_same = |(output, expr): (&spine_core::table::Output, &spine_core::feel::expr::Expr)| {
            let place = new.part.table.outputs.iter().position(|other| other.name == output.name);
            place.is_none_or(|place| expr.is_same(&theirs.outputs[place]))
        };
        old.part.table.outputs.iter().zip(&ours.outputs).all(is_same)
    }

    pub fn has_same_default(&self) -> bool {
        let defaults = self.stages.map(|stage| (stage.rows.len() > stage.areas.len()).then_some(stage.areas.len()));
        match defaults {
            [Some(old), Some(new)] => self.is_same_row([old, new]),
            _ => defaults == [None, None],
        }
    }

    /// Whether the case is a failure of a rule that both versions collect, so that the other fails too.
    pub fn fails_both(&self, side: usize, case: &Case) -> bool {
        let (Ending::Fails(duty), Some(row)) = (&case.ending, case.row) else { return false };
        let (own, other) = (self.stages[side].areas.get(row), self.stages[1 - side]);
        let mut rules = other.areas.iter().zip(&other.rows);
        other.part.table.hit_policy.is_collecting()
            && rules.any(|(area, row)| Some(area) == own && row.duties.contains(duty))
    }

    /// Whether the other version has a case that is just like this one.
    pub fn keeps(&self, side: usize, case: &Case) -> bool {
        let [old, new] = self.stages.map(|stage| stage.part.table.hit_policy);
        let has_row = |row: usize| self.is_kept[side].get(row).copied().unwrap_or_else(|| self.has_same_default());
        match (&case.ending, case.row) {
            (Ending::Decided, Some(row)) => has_row(row),
            (Ending::NoMatch, _) => self.has_same_default() && !old.is_collecting() && !new.is_collecting(),
            (&Ending::Clash(first, second), _) => {
                old == new && has_row(first) && has_row(second) && self.stages[side].lists_every_clash
            }
            _ => false,
        }
    }
}

/// Whether they are one table, as most nodes of two versions of a workflow are.
pub fn is_unchanged([old, new]: [&Stage<'_>; 2]) -> bool {
    let [ours, theirs] = [old, new].map(|stage| stage.part.table);
    ours.hit_policy == theirs.hit_policy
        && ours.verdict.iter().map(|output| &output.name).eq(theirs.verdict.iter().map(|output| &output.name))
        && (&old.areas, &old.precedence, &old.duties, &old.rows)
            == (&new.areas, &new.precedence, &new.duties, &new.rows)
}

/// The longest run of pairs whose second parts rise.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() { ends.push(at) } else { ends[length] = at }
    }
    std::iter::successors(ends.last().copied(), |&at| before[at]).map(|at| pairs[at]).collect()
}
