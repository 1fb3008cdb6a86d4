//! A table's rules as areas over the classes of its columns.
//!
//! Here any combination of classes is taken to be possible. So what the areas rule out is ruled out, and
//! most tables need no more than this. Where the columns are plain facts, the rest is real too.

mod neighbours;

use std::cell::OnceCell;
use std::sync::Arc;

use spine_core::index::cover::{Area, Cover, OutOfSteps, Region, Steps, cover};
use spine_core::index::{ClassSet, Classes, Index, Layout, impossible};
use spine_core::table::{HitPolicy, Table};

pub use neighbours::Neighbours;

pub struct Grid {
    pub table: Arc<Table>,
    pub index: Arc<Index>,
    /// Combinations that cannot occur, given which facts are null together.
    pub impossible: Vec<Region>,
    is_complete: OnceCell<bool>,
    is_disjoint: OnceCell<bool>,
}

impl Grid {
    pub fn new(table: Arc<Table>) -> Self {
        let index = Arc::new(Index::new(&table));
        let impossible = impossible::of_table(&table, &index);
        Self { table, index, impossible, is_complete: OnceCell::new(), is_disjoint: OnceCell::new() }
    }

    pub fn everything(&self) -> Region {
        self.index.dimensions.iter().map(|dimension| dimension.classes.all()).collect()
    }

    /// What each rule accepts, and after them the combinations that cannot occur.
    pub fn areas(&self) -> Vec<Area<'_>> {
        let rules = (0..self.table.rules.len()).map(|rule| self.index.region(rule));
        rules.chain(self.impossible.iter().map(|region| region.iter().collect())).collect()
    }

    pub fn classes(&self) -> Vec<&Classes> {
        self.index.dimensions.iter().map(|dimension| &dimension.classes).collect()
    }

    pub fn steps(&self) -> Steps {
        Steps(60_000_000 + 20_000 * self.table.rules.len())
    }

    /// Whether each column is just one of the table's facts.
    pub fn is_plain(&self) -> bool {
        self.table.columns.iter().all(|column| column.formula.expr.as_path().is_some() && column.ty.is_scalar())
    }

    /// Whether the areas show that some rule always matches.
    pub fn is_complete(&self) -> bool {
        *self.is_complete.get_or_init(|| {
            let areas = self.areas();
            matches!(cover(self.everything(), &areas, (0..areas.len()).collect(), &mut self.steps()), Ok(Cover::By(_)))
        })
    }

    /// Whether they show that no two rules of a UNIQUE or an ANY table clash.
    pub fn is_disjoint(&self) -> bool {
        *self.is_disjoint.get_or_init(|| self.overlapping_pairs(1).is_ok_and(|pairs| pairs.is_empty()))
    }

    /// Rules that may both match, and that are not written with the same outputs in an ANY table.
    /// It stops soon after it has found `enough`.
    pub fn overlapping_pairs(&self, enough: usize) -> Result<Vec<[usize; 2]>, OutOfSteps> {
        let (areas, rules, mut steps) = (self.areas(), &self.table.rules, self.steps());
        let (neighbours, mut pairs) = (self.neighbours(&areas), Vec::new());
        for rule in 0..rules.len() {
            for other in neighbours.earlier(rule, &mut steps)? {
                let agree = self.table.hit_policy == HitPolicy::Any && rules[rule].then == rules[other].then;
                if !agree && (self.impossible.is_empty() || self.common([other, rule], &mut steps)?.is_some()) {
                    pairs.push([other, rule]);
                }
            }
            if pairs.len() >= enough {
                break;
            }
        }
        Ok(pairs)
    }

    /// Inputs that can occur and that both rules match.
    pub fn common(&self, [a, b]: [usize; 2], steps: &mut Steps) -> Result<Option<Region>, OutOfSteps> {
        let both = self.index.region(a).into_iter().zip(self.index.region(b)).map(|(a, b)| a.intersection(b));
        let areas: Vec<Area<'_>> = self.impossible.iter().map(|region| region.iter().collect()).collect();
        Ok(match cover(both.collect(), &areas, (0..areas.len()).collect(), steps)? {
            Cover::Misses(region) => Some(region),
            Cover::By(_) => None,
        })
    }

    pub fn neighbours<'a>(&'a self, areas: &'a [Area<'a>]) -> Neighbours<'a> {
        Neighbours::new(areas, &self.index.precedence, self.classes().into_iter().map(Classes::count))
    }
}

pub fn intersects(a: &[ClassSet], b: &[ClassSet]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.intersects(b))
}

pub fn intersection(a: &[ClassSet], b: &[ClassSet]) -> Region {
    a.iter().zip(b).map(|(a, b)| a.intersection(b)).collect()
}

/// The first class of each dimension.
pub fn corner(region: &Region) -> Region {
    region.iter().map(|classes| ClassSet::only(classes.hull().start)).collect()
}

/// Grows a part of `within` that no area touches until it is one whole piece, as a person would see it.
/// Where the part has several classes in a dimension, it stays as it is there.
pub fn widen(mut piece: Region, within: &Region, areas: &[Area<'_>], dimensions: &[&Classes]) -> Region {
    for (at, classes) in dimensions.iter().enumerate() {
        if piece[at].hull().len() != 1 {
            continue;
        }
        let is_in_line = |area: &&Area<'_>| {
            area.iter().zip(&piece).enumerate().all(|(other, (accepted, own))| other == at || accepted.intersects(own))
        };
        let seed = piece[at].hull().start;
        let free = within[at].difference(&ClassSet::union(areas.iter().filter(is_in_line).map(|area| area[at])));
        piece[at] = match classes.null() {
            _ if !free.contains(seed) => continue,
            _ if free == within[at] || matches!(classes.layout, Layout::Listed { .. }) => free,
            Some(null) if null == seed => ClassSet::only(null),
            _ => {
                let definite = free.intersection(&ClassSet::of_run(0..classes.definite().len() as u32));
                definite.runs().iter().filter(|run| run.contains(&seed)).cloned().collect()
            }
        };
    }
    piece
}
