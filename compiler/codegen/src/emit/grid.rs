//! What a small table gives for every combination of classes, and the arms of a `match` that gives the same.

use spine_core::index::{ClassSet, Dimension};
use spine_core::table::{Hit, HitPolicy};
use spine_prove::Proved;

/// The hit for every combination of classes. The last dimension changes fastest.
pub struct Grid<'a> {
    pub dimensions: Vec<&'a Dimension>,
    hits: Vec<Hit>,
}

impl<'a> Grid<'a> {
    pub fn new(proved: &'a Proved) -> Self {
        let mut grid = Self { dimensions: proved.index.tested().collect(), hits: Vec::new() };
        grid.hits =
            vec![Hit::Nothing; grid.dimensions.iter().map(|dimension| dimension.classes.count() as usize).product()];
        for &rule in &proved.index.precedence {
            for place in grid.places(&grid.region(rule)) {
                grid.hits[place] = match grid.hits[place] {
                    Hit::Nothing => Hit::Rule(rule + 1),
                    Hit::Rule(first) if proved.table.hit_policy == HitPolicy::Unique => Hit::Clash(first, rule + 1),
                    settled => settled,
                };
            }
        }
        grid
    }

    fn stride(&self, at: usize) -> usize {
        self.dimensions[at + 1..].iter().map(|dimension| dimension.classes.count() as usize).product()
    }

    fn region(&self, rule: u32) -> Vec<ClassSet> {
        self.dimensions.iter().map(|dimension| dimension.accepted(rule as usize).clone()).collect()
    }

    fn places(&self, region: &[ClassSet]) -> Vec<usize> {
        self.dimensions.iter().zip(region).fold(vec![0], |places, (dimension, classes)| {
            let count = dimension.classes.count() as usize;
            places
                .into_iter()
                .flat_map(|place| classes.classes().map(move |class| place * count + class as usize))
                .collect()
        })
    }

    /// Clashes, then each rule that ever wins, then what no rule matches.
    pub fn arms(&self, proved: &Proved) -> Vec<(Vec<ClassSet>, Hit)> {
        let wins = |rule: &&u32| self.hits.contains(&Hit::Rule(**rule + 1));
        let rules = proved.index.precedence.iter().filter(wins).map(|&rule| (self.region(rule), Hit::Rule(rule + 1)));
        self.regions(|hit| matches!(hit, Hit::Clash(..)))
            .into_iter()
            .chain(rules)
            .chain(self.regions(|hit| hit == Hit::Nothing))
            .collect()
    }

    /// A few large regions that together hold every wanted place, each with one hit throughout.
    fn regions(&self, is_wanted: fn(Hit) -> bool) -> Vec<(Vec<ClassSet>, Hit)> {
        let (mut regions, mut is_done) = (Vec::new(), vec![false; self.hits.len()]);
        for (place, &hit) in self.hits.iter().enumerate() {
            if is_done[place] || !is_wanted(hit) {
                continue;
            }
            let class_at = |(at, dimension): (usize, &&Dimension)| {
                ClassSet::only((place / self.stride(at)) as u32 % dimension.classes.count())
            };
            let mut region: Vec<ClassSet> = self.dimensions.iter().enumerate().map(class_at).collect();
            for (at, dimension) in self.dimensions.iter().enumerate() {
                let fits = |&class: &u32| {
                    let mut slice = region.clone();
                    slice[at] = ClassSet::only(class);
                    self.places(&slice).into_iter().all(|place| self.hits[place] == hit)
                };
                region[at] = (0..dimension.classes.count()).filter(fits).map(|class| class..class + 1).collect();
            }
            self.places(&region).into_iter().for_each(|place| is_done[place] = true);
            regions.push((region, hit));
        }
        regions
    }
}
