//! The one question of the analysis: do these areas cover that region?

use crate::index::ClassSet;

/// A set of classes in each dimension. It holds every combination of them.
pub type Region = Vec<ClassSet>;
pub type Area<'a> = Vec<&'a ClassSet>;

/// Work is counted, not timed, so that a build gives the same result on every machine.
pub struct Steps(pub usize);
pub struct OutOfSteps;

impl Steps {
    pub fn spend(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.0 = self.0.checked_sub(steps).ok_or(OutOfSteps)?;
        Ok(())
    }
}

pub enum Cover {
    /// Part of the region that no area touches.
    Misses(Region),
    /// Areas that together cover it.
    By(Vec<usize>),
}

pub fn cover(region: Region, areas: &[Area<'_>], among: Vec<usize>, steps: &mut Steps) -> Result<Cover, OutOfSteps> {
    let (mut pending, mut used) = (vec![(region, among)], Vec::new());
    'pending: while let Some((mut region, among)) = pending.pop() {
        if region.iter().any(ClassSet::is_empty) {
            continue;
        }
        steps.spend((among.len() + 8) * region.len().max(1))?;
        let (mut partial, mut slabs) = (Vec::new(), Vec::new());
        for id in among {
            match relate(&region, &areas[id]) {
                Relation::Apart => {}
                Relation::Covers => {
                    used.push(id);
                    continue 'pending;
                }
                Relation::CoversAllBut(dimension) => slabs.push((dimension, id)),
                Relation::Overlaps => partial.push(id),
            }
        }
        if !slabs.is_empty() {
            // Each of these cuts a whole slab off the region, and leaves a region.
            slabs.sort_unstable();
            for slabs in slabs.chunk_by(|a, b| a.0 == b.0) {
                let dimension = slabs[0].0;
                region[dimension] =
                    region[dimension].difference(&ClassSet::union(slabs.iter().map(|&(_, id)| areas[id][dimension])));
            }
            used.extend(slabs.into_iter().map(|(_, id)| id));
            pending.push((region, partial));
        } else if partial.is_empty() {
            return Ok(Cover::Misses(region));
        } else {
            steps.spend(2 * partial.len() * region.len())?;
            let (dimension, sparser) = split(&region, areas, &partial);
            let mut denser = region.clone();
            denser[dimension] = region[dimension].difference(&sparser);
            region[dimension] = sparser;
            pending.extend([(denser, partial.clone()), (region, partial)]);
        }
    }
    used.sort_unstable();
    used.dedup();
    Ok(Cover::By(used))
}

enum Relation {
    Apart,
    Covers,
    /// It spans the region in every dimension but this one.
    CoversAllBut(usize),
    Overlaps,
}

fn relate(region: &[ClassSet], area: &[&ClassSet]) -> Relation {
    let mut relation = Relation::Covers;
    for (dimension, (part, accepted)) in region.iter().zip(area).enumerate() {
        if !part.is_subset(accepted) {
            if !part.intersects(accepted) {
                return Relation::Apart;
            }
            relation = if matches!(relation, Relation::Covers) {
                Relation::CoversAllBut(dimension)
            } else {
                Relation::Overlaps
            };
        }
    }
    relation
}

/// Where to cut the region so that few areas lie on both sides, and the side with fewer.
fn split(region: &[ClassSet], areas: &[Area<'_>], among: &[usize]) -> (usize, ClassSet) {
    let mut best: Option<(usize, usize, std::ops::Range<u32>)> = None;
    for (dimension, part) in region.iter().enumerate() {
        let whole = part.hull();
        // An area's start counts it in on the left of later cuts, and its end counts it out.
        let (mut edges, mut left, mut right) = (Vec::new(), 0usize, among.len());
        for hull in among.iter().map(|&id| areas[id][dimension].hull()) {
            if hull.start > whole.start {
                edges.push(2 * hull.start + 1)
            } else {
                left += 1
            }
            if hull.end < whole.end {
                edges.push(2 * hull.end);
            }
        }
        edges.sort_unstable();
        for at_one_cut in edges.chunk_by(|a, b| a / 2 == b / 2) {
            let (cut, ends) = (at_one_cut[0] / 2, at_one_cut.partition_point(|edge| edge % 2 == 0));
            right -= ends;
            let cost = left * left + right * right;
            if best.as_ref().is_none_or(|(least, ..)| cost < *least) {
                best = Some((cost, dimension, if left <= right { whole.start..cut } else { cut..whole.end }));
            }
            left += at_one_cut.len() - ends;
        }
    }
    if let Some((_, dimension, side)) = best {
        return (dimension, region[dimension].intersection(&ClassSet::of_run(side)));
    }
    // Every area has only holes, such as `not("a")`, so cut along one of those.
    let area = &areas[among[0]];
    let dimension = (0..region.len()).find(|&dimension| !region[dimension].is_subset(area[dimension])).unwrap_or(0);
    (dimension, region[dimension].difference(area[dimension]))
}
