//! Going through the classes that the missing facts may fall in.
//!
//! The result is a reduced decision diagram: equal subtrees have one number, and a dimension
//! matters exactly if some node has two different children.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::outcomes::Outcomes;
use super::{Interview, Open};
use crate::index::ClassSet;
use crate::index::cover::{OutOfSteps, Region, Steps};
use crate::table::HitPolicy;
use crate::value::Value;

const STEPS: usize = 5_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Outcome(usize),
    Branch(usize),
}

struct Search<'a, 'b> {
    interview: &'a Interview,
    open: &'a [Open],
    outcomes: &'a mut Outcomes<'b>,
    steps: Steps,
    /// By level and by what is live there. `None` where no facts can lead.
    seen: BTreeMap<(usize, Vec<u32>), Option<Node>>,
    /// By level and by the first class of each child.
    branches: BTreeMap<(usize, Vec<(u32, Node)>), usize>,
}

pub(super) fn explore(interview: &Interview, open: &[Open], columns: &[Cow<'_, Value>], outcomes: &mut Outcomes<'_>) {
    let dimensions = &interview.index.dimensions;
    let is_open = |column| open.iter().any(|open| dimensions[open.dimension].columns[0] == column);
    let rules = interview.matcher.candidates(columns, is_open);
    let fits_known = |region: &Region| {
        let mut known = dimensions.iter().zip(region).filter(|(dimension, _)| !is_open(dimension.columns[0]));
        known.all(|(dimension, classes)| classes.contains(dimension.classes.class_of(&columns[dimension.columns[0]])))
    };
    // Rules count from 1, and the regions that cannot occur follow them in number but come first.
    let impossible =
        (interview.table.rules.len() as u32 + 1..).zip(&interview.impossible).filter(|(_, region)| fits_known(region));
    let live: Vec<u32> = impossible.map(|(number, _)| number).chain(rules.iter().copied()).collect();

    let (seen, branches) = Default::default();
    let mut search = Search { interview, open, outcomes, steps: Steps(STEPS), seen, branches };
    if search.node(0, live).is_err() {
        outcomes.add_any_of(&rules);
        outcomes.missing.extend(open.iter().flat_map(|open| &open.missing));
    }
}

impl<'a> Search<'a, '_> {
    fn accepted(&self, number: u32, open: &Open) -> &'a ClassSet {
        let (interview, place) = (self.interview, number as usize - 1);
        match place.checked_sub(interview.table.rules.len()) {
            Some(region) => &interview.impossible[region][open.dimension],
            None => interview.index.dimensions[open.dimension].accepted(place),
        }
    }

    fn node(&mut self, level: usize, mut live: Vec<u32>) -> Result<Option<Node>, OutOfSteps> {
        let table = &self.interview.table;
        let is_impossible = |number: u32| number as usize > table.rules.len();
        let is_certain =
            |number| self.open[level..].iter().all(|open| open.classes.is_subset(self.accepted(number, open)));
        if live.iter().take_while(|&&number| is_impossible(number)).any(|&number| is_certain(number)) {
            return Ok(None);
        }
        if matches!(table.hit_policy, HitPolicy::First | HitPolicy::Priority) {
            live.truncate(live.iter().position(|&number| is_certain(number)).map_or(live.len(), |winner| winner + 1));
        }
        let level = if live.iter().all(|&number| is_certain(number)) { self.open.len() } else { level };
        let key = (level, live);
        if let Some(&node) = self.seen.get(&key) {
            return Ok(node);
        }
        let node = match self.open.get(level) {
            Some(open) => self.branch(level, open, &key.1)?,
            None => Some(Node::Outcome(self.outcomes.of(&key.1))),
        };
        self.seen.insert(key, node);
        Ok(node)
    }

    fn branch(&mut self, level: usize, open: &Open, live: &[u32]) -> Result<Option<Node>, OutOfSteps> {
        let sets = live.iter().map(|&number| self.accepted(number, open)).chain([&open.classes]);
        let mut starts: Vec<u32> = sets.flat_map(ClassSet::runs).flat_map(|run| [run.start, run.end]).collect();
        starts.retain(|&class| open.classes.contains(class));
        starts.sort_unstable();
        starts.dedup();
        self.steps.spend(starts.len() * (live.len() + 16))?;
        let mut children = Vec::with_capacity(starts.len());
        for class in starts {
            let accepting =
                live.iter().copied().filter(|&number| self.accepted(number, open).contains(class)).collect();
            children.extend(self.node(level + 1, accepting)?.map(|child| (class, child)));
        }
        children.dedup_by_key(|(_, child)| *child);
        if children.len() <= 1 {
            return Ok(children.first().map(|(_, only)| *only));
        }
        self.outcomes.missing.extend(&open.missing);
        let next = self.branches.len();
        Ok(Some(Node::Branch(*self.branches.entry((level, children)).or_insert(next))))
    }
}
