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
use crate::value::Value;

const STEPS: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Outcome(usize),
    Branch(usize),
}

/// What is still in play: a bit for each region that cannot occur, and then for each rule in order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Live<const WORDS: usize>([u64; WORDS]);

/// One open dimension.
struct Level<const WORDS: usize> {
    /// What accepts each stretch of its classes.
    stretches: Vec<Live<WORDS>>,
    /// What accepts every class here and at the levels below.
    certain: Live<WORDS>,
    matters: bool,
}

struct Search<'a, 'b, const WORDS: usize> {
    rules: &'a [u32],
    impossible: usize,
    has_one_winner: bool,
    levels: Vec<Level<WORDS>>,
    outcomes: &'a mut Outcomes<'b>,
    steps: Steps,
    /// The outcome of each rule alone, and last of none.
    alone: Vec<Option<Node>>,
    /// What `list_winners` has not seen win.
    unlisted: Live<WORDS>,
    /// By level and by what is live there. `None` where no facts can lead.
    seen: BTreeMap<(usize, Live<WORDS>), Option<Node>>,
    /// By level and by the first stretch of each child.
    branches: BTreeMap<(usize, Vec<(usize, Node)>), usize>,
}

pub(super) fn explore(
    interview: &Interview,
    open: &[Open<'_>],
    columns: &[Cow<'_, Value>],
    outcomes: &mut Outcomes<'_>,
) {
    let dimensions = &interview.index.dimensions;
    let is_open = |column| open.iter().any(|open| dimensions[open.dimension].columns[0] == column);
    let rules = interview.matcher.candidates(columns, is_open);
    let fits_known = |region: &&Region| {
        let mut known = dimensions.iter().zip(*region).filter(|(dimension, _)| !is_open(dimension.columns[0]));
        known.all(|(dimension, classes)| classes.contains(dimension.classes.class_of(&columns[dimension.columns[0]])))
    };
    let impossible: Vec<&Region> = interview.impossible.iter().filter(fits_known).collect();
    let ended = match impossible.len() + rules.len() {
        ..=64 => run::<1>(interview, open, &impossible, &rules, outcomes),
        65..=1024 => run::<16>(interview, open, &impossible, &rules, outcomes),
        1025..=16_384 => run::<256>(interview, open, &impossible, &rules, outcomes),
        _ => Err(OutOfSteps),
    };
    outcomes.steps += ended.as_ref().map_or(STEPS, |taken| *taken);
    if ended.is_err() {
        outcomes.add_any_of(&rules);
        outcomes.missing.extend(open.iter().flat_map(|open| &*open.missing));
    }
}

/// Gives the steps that it took.
fn run<const WORDS: usize>(
    interview: &Interview,
    open: &[Open<'_>],
    impossible: &[&Region],
    rules: &[u32],
    outcomes: &mut Outcomes<'_>,
) -> Result<usize, OutOfSteps> {
    let (all, mut levels) = (Live::<WORDS>::below(impossible.len() + rules.len()), Vec::with_capacity(open.len()));
    let (mut certain, mut steps) = (all, Steps(STEPS));
    for open in open.iter().rev() {
        let dimension = &interview.index.dimensions[open.dimension];
        let of_rules = rules.iter().map(|&rule| dimension.accepted(rule as usize - 1));
        let stretches =
            stretches(&open.classes, impossible.iter().map(|region| &region[open.dimension]).chain(of_rules));
        steps.spend(stretches.len() * WORDS)?;
        certain = stretches.iter().fold(certain, Live::and);
        levels.insert(0, Level { stretches, certain, matters: false });
    }
    let has_one_winner = interview.table.hit_policy.first_wins();
    let (alone, seen, branches) = (vec![None; rules.len() + 1], BTreeMap::new(), BTreeMap::new());
    let mut search = Search {
        rules,
        impossible: impossible.len(),
        has_one_winner,
        levels,
        outcomes,
        steps,
        alone,
        unlisted: all,
        seen,
        branches,
    };
    search.node(0, all)?;
    let taken = STEPS - search.steps.0;
    let mattering = open.iter().zip(search.levels).filter(|(_, level)| level.matters);
    outcomes.missing.extend(mattering.flat_map(|(open, _)| &*open.missing));
    Ok(taken)
}

/// Cuts `classes` wherever one of the sets starts or ends, and gives the sets that hold each stretch.
fn stretches<'a, const WORDS: usize>(
    classes: &'a ClassSet,
    sets: impl Iterator<Item = &'a ClassSet>,
) -> Vec<Live<WORDS>> {
    const OWN: u64 = u32::MAX as u64;
    let mut edges: Vec<u64> = Vec::with_capacity(2 * sets.size_hint().0 + 8);
    for (bit, set) in (0..).zip(sets).chain([(OWN, classes)]) {
        set.runs().iter().for_each(|run| edges.extend([run.start, run.end].map(|class| u64::from(class) << 32 | bit)));
    }
    edges.sort_unstable();
    // Each edge writes a stretch, which the next overwrites unless it ended. A branch there would be unpredictable.
    let (mut live, mut is_inside, mut kept) = (Live([0; WORDS]), false, 0);
    let mut stretches = vec![live; edges.len().min(classes.hull().len() + 1)];
    for pair in edges.windows(2) {
        let (bit, is_own) = (pair[0] & OWN, pair[0] & OWN == OWN);
        live.0[bit as usize / 64 % WORDS] ^= u64::from(!is_own) << (bit % 64);
        is_inside ^= is_own;
        stretches[kept] = live;
        kept += usize::from(is_inside & (pair[0] >> 32 != pair[1] >> 32));
    }
    stretches.truncate(kept);
    stretches
}

impl<const WORDS: usize> Live<WORDS> {
    fn below(count: usize) -> Self {
        Self(std::array::from_fn(|word| {
            u64::MAX.checked_shr((64 * (word + 1)).saturating_sub(count) as u32).unwrap_or(0)
        }))
    }

    fn and(self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn remove(&mut self, bit: usize) {
        self.0[bit / 64] &= !(1 << (bit % 64));
    }

    fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&bits| bits != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }
}

impl<const WORDS: usize> Search<'_, '_, WORDS> {
    #[inline]
    fn node(&mut self, level: usize, mut live: Live<WORDS>) -> Result<Option<Node>, OutOfSteps> {
        let certain = self.levels.get(level).map_or(live, |level| live.and(&level.certain));
        match certain.first() {
            Some(bit) if bit < self.impossible => return Ok(None),
            Some(bit) if self.has_one_winner && live.first() == Some(bit) => {
                return Ok(Some(self.alone(bit - self.impossible)));
            }
            Some(bit) if self.has_one_winner => live = live.and(&Live::below(bit + 1)),
            None if live.first().is_none() => return Ok(Some(self.alone(self.rules.len()))),
            _ => {}
        }
        self.inner_node(if live == certain { self.levels.len() } else { level }, live)
    }

    fn alone(&mut self, place: usize) -> Node {
        let rules = self.rules.get(place..=place).unwrap_or_default();
        *self.alone[place].get_or_insert_with(|| Node::Outcome(self.outcomes.of(rules)))
    }

    fn inner_node(&mut self, level: usize, live: Live<WORDS>) -> Result<Option<Node>, OutOfSteps> {
        if level + 1 == self.levels.len() && self.has_one_winner && self.impossible == 0 && self.all_matter() {
            return self.list_winners(level, live).map(|()| None);
        }
        if level == 0 && !self.levels.is_empty() {
            return self.branch(level, live);
        }
        if let Some(&node) = self.seen.get(&(level, live)) {
            return Ok(node);
        }
        self.steps.spend(64 + 16 * WORDS)?;
        let node = if level < self.levels.len() {
            self.branch(level, live)?
        } else {
            let is_live = |(bit, _): &(usize, &u32)| live.0[bit / 64] >> (bit % 64) & 1 == 1;
            let rules: Vec<u32> = (self.impossible..).zip(self.rules).filter(is_live).map(|(_, rule)| *rule).collect();
            self.steps.spend(self.rules.len())?;
            Some(Node::Outcome(self.outcomes.of(&rules)))
        };
        self.seen.insert((level, live), node);
        Ok(node)
    }

    fn all_matter(&self) -> bool {
        self.levels.iter().all(|level| level.matters)
    }

    /// Once every level is known to matter, the diagram has no more to tell, and only outcomes are wanted.
    fn list_winners(&mut self, last: usize, live: Live<WORDS>) -> Result<(), OutOfSteps> {
        let stretches = &self.levels[last].stretches;
        self.steps.spend(stretches.len() * WORDS)?;
        let (mut winners, mut has_gap) = (Live([0; WORDS]), false);
        for stretch in stretches {
            let mut is_won = false;
            for (winners, accepting) in winners.0.iter_mut().zip(live.and(stretch).0) {
                *winners |= if is_won { 0 } else { accepting & accepting.wrapping_neg() };
                is_won |= accepting != 0;
            }
            has_gap |= !is_won;
        }
        let mut new = winners.and(&self.unlisted);
        while let Some(bit) = new.first() {
            new.remove(bit);
            self.unlisted.remove(bit);
            self.alone(bit);
        }
        if has_gap {
            self.alone(self.rules.len());
        }
        Ok(())
    }

    fn branch(&mut self, level: usize, live: Live<WORDS>) -> Result<Option<Node>, OutOfSteps> {
        let count = self.levels[level].stretches.len();
        self.steps.spend(count * WORDS)?;
        // A branch needs a number only to show whether some level above it matters.
        let needs_number = self.levels[..level].iter().any(|above| !above.matters);
        let (mut children, mut last, mut before) = (Vec::new(), None, None);
        for stretch in 0..count {
            let accepting = live.and(&self.levels[level].stretches[stretch]);
            if before.replace(accepting) == Some(accepting) {
                continue;
            }
            let Some(child) = self.node(level + 1, accepting)?.filter(|child| last != Some(*child)) else { continue };
            self.levels[level].matters |= last.replace(child).is_some();
            children.extend(needs_number.then_some((stretch, child)));
        }
        if children.len() <= 1 {
            return Ok(last);
        }
        let next = self.branches.len();
        Ok(Some(Node::Branch(*self.branches.entry((level, children)).or_insert(next))))
    }
}
