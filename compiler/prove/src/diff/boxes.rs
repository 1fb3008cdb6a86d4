//! Cutting two long tables into boxes that each have only a few rules, and leaving out those where nothing is edited.
//!
//! Where the same rules may match in the same order, the verdict is the same. So a small edit is a small search.

use spine_core::index::ClassSet;
use spine_core::index::cover::{OutOfSteps, Region, Steps};
use spine_core::table::HitPolicy;

use super::space::Space;
use crate::grid::{intersection, intersects};

/// A box with no more rules than this, in both versions together, is not cut.
const FEW_RULES: usize = 40;

#[derive(Clone)]
pub struct Part {
    pub region: Region,
    /// Those of each version that can matter in it, in order of precedence.
    pub rules: [Vec<u32>; 2],
}

pub struct Boxes<'a> {
    space: &'a Space<'a>,
    pending: Vec<Part>,
}

impl<'a> Boxes<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self { space, pending: vec![Part { region: space.everything(), rules: space.precedence.clone() }] }
    }

    /// Between them they hold every case in which both versions have their columns, and the verdicts differ.
    pub fn next(&mut self, steps: &mut Steps) -> Result<Option<Part>, OutOfSteps> {
        while let Some(part) = self.pending.pop() {
            steps.spend(count(&part) * (4 + 4 * part.region.len()))?;
            let Some(edited) = self.edited(&part) else { continue };
            let part = self.within(&part, intersection(&part.region, &edited));
            if part.region.iter().any(ClassSet::is_empty) || self.edited(&part).is_none() {
                continue;
            }
            match self.halves(&part) {
                Some([first, second]) => self.pending.extend([second, first]),
                None => return Ok(Some(part)),
            }
        }
        Ok(None)
    }

    /// A region around the rules that the versions do not share, if they differ at all in the box.
    fn edited(&self, part: &Part) -> Option<Region> {
        let space = self.space;
        let policy = space.tables[0].hit_policy;
        let [old, new] = [0, 1].map(|side| {
            let mut rules = part.rules[side].clone();
            if policy == HitPolicy::Unique {
                rules.sort_by_key(|&rule| space.ids[side][rule as usize]);
            }
            rules
                .into_iter()
                .map(|rule| (space.ids[side][rule as usize], &space.areas[side][rule as usize]))
                .collect::<Vec<_>>()
        });
        let defaults = [0, 1].map(|side| space.ids[side].get(space.areas[side].len()));
        if policy != space.tables[1].hit_policy || defaults[0] != defaults[1] {
            return Some(part.region.clone());
        }
        let alike_before = old.iter().zip(&new).take_while(|(a, b)| a.0 == b.0).count();
        let (old, new) = (&old[alike_before..], &new[alike_before..]);
        let alike_after = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a.0 == b.0).count();
        let edited: Vec<_> = old[..old.len() - alike_after].iter().chain(&new[..new.len() - alike_after]).collect();
        let around = |at: usize| ClassSet::union(edited.iter().map(|(_, area)| &area[at]));
        (!edited.is_empty()).then(|| (0..part.region.len()).map(around).collect())
    }

    fn within(&self, part: &Part, region: Region) -> Part {
        let rules = [0, 1].map(|side| {
            let first_wins = self.space.tables[side].hit_policy.first_wins();
            let mut kept = Vec::new();
            for &rule in &part.rules[side] {
                let area = &self.space.areas[side][rule as usize];
                if intersects(area, &region) {
                    kept.push(rule);
                    if first_wins && region.iter().zip(area).all(|(own, accepted)| own.is_subset(accepted)) {
                        break;
                    }
                }
            }
            kept
        });
        Part { region, rules }
    }

    /// Cut at the middle edge, in the dimension where that leaves the fewest rules. `None` if no cut helps.
    fn halves(&self, part: &Part) -> Option<[Part; 2]> {
        if count(part) <= FEW_RULES {
            return None;
        }
        let cut_in = |at: usize| {
            let whole = part.region[at].hull();
            let areas = [0, 1]
                .into_iter()
                .flat_map(|side| part.rules[side].iter().map(move |&rule| &self.space.areas[side][rule as usize]));
            let mut edges: Vec<u32> =
                areas.map(|area| area[at].hull()).flat_map(|hull| [hull.start, hull.end]).collect();
            edges.retain(|edge| whole.start < *edge && *edge < whole.end);
            let middle = edges.len().checked_sub(1)? / 2;
            let cut = *edges.select_nth_unstable(middle).1;
            Some([whole.start..cut, cut..whole.end].map(|side| {
                let mut region = part.region.clone();
                region[at] = region[at].intersection(&ClassSet::of_run(side));
                self.within(part, region)
            }))
        };
        let total = |halves: &[Part; 2]| count(&halves[0]) + count(&halves[1]);
        (0..part.region.len()).filter_map(cut_in).min_by_key(total).filter(|halves| 2 * total(halves) < 3 * count(part))
    }
}

fn count(part: &Part) -> usize {
    part.rules[0].len() + part.rules[1].len()
}
