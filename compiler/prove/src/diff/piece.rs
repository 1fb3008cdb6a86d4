//! From one case on which two versions differ, to the piece of the table that it stands for.

use std::collections::HashSet;

use spine_core::error::ErrorKind;
use spine_core::index::ClassSet;
use spine_core::index::cover::{Area, Region};
use spine_core::table::HitPolicy;
use spine_core::value::Value;

use super::space::Space;
use crate::example::Scanned;
use crate::grid::{intersection, intersects, widen};

/// How one version ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By its place in the table's `results`.
    Row(usize),
    Collected,
    Error(ErrorKind),
}

/// What each version made of one case or one item, or the error with which it refused the case.
pub type Scans = [Result<Scanned, ErrorKind>; 2];

#[derive(Clone, PartialEq)]
pub struct Piece {
    pub endings: [Ending; 2],
    pub region: Region,
    /// Where the rules that give those endings match, whether or not they win.
    pub within: Region,
}

pub fn ending(scan: &Result<Scanned, ErrorKind>, rules: usize) -> Ending {
    match scan.as_ref().map(|scanned| &scanned.outcome) {
        Err(refusal) => Ending::Error(*refusal),
        Ok(Err(error)) => Ending::Error(error.kind()),
        Ok(Ok(outcome)) if outcome.matched.is_some() => Ending::Collected,
        Ok(Ok(outcome)) => Ending::Row(outcome.rule.map_or(rules, |rule| rule as usize - 1)),
    }
}

impl Space<'_> {
    pub fn endings(&self, scans: &Scans) -> [Ending; 2] {
        [0, 1].map(|side| ending(&scans[side], self.areas[side].len()))
    }

    /// The class of each column's value. Where it has none in either version, it may be in any.
    pub fn point(&self, scans: &Scans) -> Region {
        let class = |at: usize| {
            let classes = &self.dimensions[at].classes;
            self.value(scans, at).and_then(|value| classes.find(value)).map_or_else(|| classes.all(), ClassSet::only)
        };
        (0..self.dimensions.len()).map(class).collect()
    }

    pub fn value<'s>(&self, scans: &'s Scans, dimension: usize) -> Option<&'s Value> {
        let of_side =
            |side: usize| scans[side].as_ref().ok()?.columns[self.dimensions[dimension].columns[side]?].as_ref();
        of_side(1).or_else(|| of_side(0))
    }

    /// It is as large as it can be with the same endings, beside the pieces that are `listed`.
    pub fn piece(&self, scans: &Scans, listed: &[Piece]) -> Piece {
        let (endings, point) = (self.endings(scans), self.point(scans));
        let (mut within, mut rivals) = (self.everything(), Vec::new());
        for side in [0, 1] {
            match scans[side].as_ref().ok().and_then(|scanned| scanned.matching.as_deref()) {
                Some(matching) => {
                    let (needed, others) = self.rules_that_matter(side, endings[side], matching);
                    within =
                        needed.into_iter().fold(within, |within, rule| intersection(&within, &self.areas[side][rule]));
                    rivals.extend(others.into_iter().map(|rule| &self.areas[side][rule]));
                }
                None => self.keep_outside(side, &point, &mut within),
            }
        }
        if let Some(date) = self.periods {
            within[date] = within[date].intersection(&point[date]);
        }
        rivals.extend(listed.iter().filter(|piece| piece.endings == endings).map(|piece| &piece.region));
        let areas: Vec<Area<'_>> =
            rivals.into_iter().filter(|area| intersects(area, &within)).map(|area| area.iter().collect()).collect();
        let classes: Vec<_> = self.dimensions.iter().map(|dimension| &dimension.classes).collect();
        Piece { endings, region: widen(point, &within, &areas, &classes), within }
    }

    /// The rules that must match for a version to end as it does, and those that must not.
    fn rules_that_matter(&self, side: usize, ending: Ending, matching: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let (ids, policy) = (&self.ids[side], self.tables[side].hit_policy);
        let order = self.precedence[side].iter().map(|&rule| rule as usize);
        let matches = |rule: &usize| matching.binary_search(rule).is_ok();
        let first_wins = policy.first_wins();
        match ending {
            _ if matching.is_empty() && (ending != Ending::Collected || self.tables[side].default.is_some()) => {
                (Vec::new(), order.collect())
            }
            _ if first_wins => {
                (order.clone().filter(matches).take(1).collect(), order.take_while(|rule| !matches(rule)).collect())
            }
            Ending::Error(ErrorKind::MultipleMatch) if policy == HitPolicy::Unique => {
                (matching[..2].to_vec(), Vec::new())
            }
            Ending::Collected if policy == self.tables[1 - side].hit_policy => {
                let kept: HashSet<&usize> = self.ids[1 - side].iter().collect();
                let edited: Vec<usize> = order.clone().filter(|rule| !kept.contains(&ids[*rule])).collect();
                let is_reordered = edited.is_empty() && self.ids[1 - side].iter().all(|id| ids.contains(id));
                if is_reordered { (matching.to_vec(), Vec::new()) } else { edited.into_iter().partition(matches) }
            }
            _ => order.partition(matches),
        }
    }

    /// Where a version has no columns, the piece is those values that it refuses.
    fn keep_outside(&self, side: usize, point: &Region, within: &mut Region) {
        for (at, dimension) in self.dimensions.iter().enumerate() {
            let Some(column) = dimension.columns[side] else { continue };
            let formula = &self.tables[side].columns[column].formula;
            let outside =
                dimension.classes.all().difference(&dimension.classes.touching(&formula.set, formula.expr.nullable));
            if point[at].is_subset(&outside) {
                within[at] = within[at].intersection(&outside);
                return;
            }
        }
    }
}
