//! Rules that both versions have, in the same order.
//!
//! Where two such rules win, they are the same rule. So a verdict can only differ where some
//! other case wins on one side, and a small edit to a large table is a small search.

use std::collections::{HashMap, VecDeque};

use crate::network::{Case, Ending, Stage, is_order_free};

pub struct Alignment<'a> {
    pub stages: [&'a Stage<'a>; 2],
    /// For each version and each of its rules that is kept, the same rule in the other version.
    pub twins: [Vec<Option<usize>>; 2],
    /// For each version, where each of its rules comes in order of precedence.
    positions: [Vec<usize>; 2],
}

/// How far evaluation has got: to a position in the order of precedence, and a place in that rule's duties.
type Progress = (usize, usize);

impl<'a> Alignment<'a> {
    pub fn new(stages: [&'a Stage<'a>; 2]) -> Self {
        let [old, new] = stages;
        let twins = stages.map(|stage| vec![None; stage.areas.len()]);
        let mut alignment = Self { stages, twins, positions: stages.map(positions) };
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
        let is_unordered = policies[0] == policies[1] && stages.iter().all(|stage| is_order_free(stage.part.table));
        for (rule, position) in if is_unordered { pairs } else { longest_rising(&pairs) } {
            let twin = new.precedence[position] as usize;
            alignment.twins[0][rule] = Some(twin);
            alignment.twins[1][twin] = Some(rule);
        }
        alignment
    }

    pub fn is_kept(&self, side: usize) -> impl Iterator<Item = bool> {
        self.twins[side].iter().map(Option::is_some)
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

    /// Whether the case is a failure of a rule that the other version computes too, so that it has no verdict either.
    pub fn fails_both(&self, side: usize, case: &Case) -> bool {
        self.twin_failure(side, case).is_some()
    }

    /// Whether one of two errors means that the other version fails before it gets to its own.
    pub fn forestalls(&self, cases: [&Case; 2]) -> bool {
        [0, 1].into_iter().any(|side| {
            let failure = self.twin_failure(side, cases[side]);
            failure.zip(self.progress(1 - side, cases[1 - side])).is_some_and(|(failure, end)| failure < end)
        })
    }

    /// Where the other version meets the same failure, unless something stops it sooner.
    fn twin_failure(&self, side: usize, case: &Case) -> Option<Progress> {
        let other = self.stages[1 - side];
        let Ending::Fails(duty) = &case.ending else { return None };
        let twin = (*self.twins[side].get(case.row?)?).filter(|_| other.computes_every_match())?;
        let place = other.rows[twin].duties.iter().position(|known| known == duty)?;
        Some((self.positions[1 - side][twin], place))
    }

    /// Where an error stops a version that computes every match, if that is at a rule.
    fn progress(&self, side: usize, case: &Case) -> Option<Progress> {
        match (&case.ending, case.row) {
            (Ending::Fails(duty), Some(row)) => {
                let place = self.stages[side].rows[row].duties.iter().position(|known| known == duty)?;
                Some((*self.positions[side].get(row)?, place))
            }
            (&Ending::Clash(_, later), _) => Some((self.positions[side][later], usize::MAX)),
            _ => None,
        }
    }

    /// Whether the other version has a case that is just like this one.
    pub fn keeps(&self, side: usize, case: &Case) -> bool {
        let [old, new] = self.stages.map(|stage| stage.part.table.hit_policy);
        let has_row = |row: usize| self.twins[side].get(row).map_or_else(|| self.has_same_default(), Option::is_some);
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

fn positions(stage: &Stage<'_>) -> Vec<usize> {
    let mut positions = vec![0; stage.precedence.len()];
    for (position, &rule) in stage.precedence.iter().enumerate() {
        positions[rule as usize] = position;
    }
    positions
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
