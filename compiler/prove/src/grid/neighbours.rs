//! Finding the rules that a rule touches, without trying every pair.

use spine_core::index::cover::{Area, OutOfSteps, Steps};

const BUCKETS: u32 = 256;

pub struct Neighbours<'a> {
    areas: &'a [Area<'a>],
    /// Rules in the order of their bits.
    order: &'a [u32],
    words: usize,
    dimensions: Vec<Sweep>,
}

/// For each bucket of classes, bitsets of the rules that start by it and that end in or after it.
struct Sweep {
    width: u32,
    started: Vec<u64>,
    unfinished: Vec<u64>,
}

impl<'a> Neighbours<'a> {
    pub fn new(areas: &'a [Area<'a>], order: &'a [u32], class_counts: impl Iterator<Item = u32>) -> Self {
        let words = order.len().div_ceil(64);
        let sweep = |(dimension, count): (usize, u32)| {
            let width = count.div_ceil(BUCKETS);
            let size = count.div_ceil(width) as usize * words;
            let (mut started, mut unfinished) = (vec![0; size], vec![0; size]);
            for (bit, hull) in order
                .iter()
                .map(|&rule| areas[rule as usize][dimension].hull())
                .enumerate()
                .filter(|(_, hull)| !hull.is_empty())
            {
                started[(hull.start / width) as usize * words + bit / 64] |= 1 << (bit % 64);
                unfinished[((hull.end - 1) / width) as usize * words + bit / 64] |= 1 << (bit % 64);
            }
            for at in words..size {
                started[at] |= started[at - words];
                unfinished[size - 1 - at] |= unfinished[size - 1 - at + words];
            }
            Sweep { width, started, unfinished }
        };
        Self { areas, order, words, dimensions: class_counts.enumerate().map(sweep).collect() }
    }

    /// A bit for each rule before `position` in the order that comes near these classes in every dimension.
    fn candidates(&self, position: usize, hulls: impl Iterator<Item = std::ops::Range<u32>>) -> Vec<u64> {
        let mut candidates = vec![u64::MAX; position / 64 + 1];
        candidates[position / 64] = (1 << (position % 64)) - 1;
        for (sweep, hull) in self.dimensions.iter().zip(hulls) {
            let started = &sweep.started[(hull.end.saturating_sub(1) / sweep.width) as usize * self.words..];
            let unfinished = &sweep.unfinished[(hull.start / sweep.width) as usize * self.words..];
            for (word, candidates) in candidates.iter_mut().enumerate() {
                *candidates &= started[word] & unfinished[word];
            }
        }
        candidates
    }

    /// Whether one of those that come near a point `holds_it`.
    pub fn any_earlier(&self, position: usize, point: &[u32], holds_it: impl Fn(usize) -> bool) -> bool {
        let candidates = self.candidates(position, point.iter().map(|&class| class..class + 1));
        for (word, mut bits) in candidates.into_iter().enumerate() {
            while bits != 0 {
                if holds_it(self.order[word * 64 + bits.trailing_zeros() as usize] as usize) {
                    return true;
                }
                bits &= bits - 1;
            }
        }
        false
    }

    /// The rules before `position` in the order that share an input with the rule there.
    pub fn earlier(&self, position: usize, steps: &mut Steps) -> Result<Vec<usize>, OutOfSteps> {
        let area = &self.areas[self.order[position] as usize];
        let candidates = self.candidates(position, area.iter().map(|accepted| accepted.hull()));
        let mut found = Vec::new();
        for (word, mut bits) in candidates.into_iter().enumerate() {
            steps.spend((1 + bits.count_ones() as usize) * area.len().max(1))?;
            while bits != 0 {
                let other = self.order[word * 64 + bits.trailing_zeros() as usize] as usize;
                bits &= bits - 1;
                if area.iter().zip(&self.areas[other]).all(|(own, other)| own.intersects(other)) {
                    found.push(other);
                }
            }
        }
        Ok(found)
    }
}
