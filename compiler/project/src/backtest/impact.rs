//! For whom a numeric result rises and falls, and by how much. A change is new less old.

use std::sync::Arc;

use super::counted::Numeric;
use super::exact::Exact;
use super::result::{Count, Source};

pub const PERCENTILES: [u8; 9] = [1, 5, 10, 25, 50, 75, 90, 95, 99];
const DIGITS_OF_A_MEAN: i32 = 15;

/// Each compared case is in one of its flows, or `same`, or `without`. Totals are weighted, and exact.
#[derive(Debug)]
pub struct Impact {
    pub result: Arc<Numeric>,
    pub old_total: Exact,
    pub new_total: Exact,
    pub rises: Flow,
    pub falls: Flow,
    /// The cases that have a number only under the new version. It is not taken for a rise from zero.
    pub appears: Flow,
    pub disappears: Flow,
    pub same: Count,
    /// The cases that have a number under neither.
    pub without: Count,
    /// The changes of the cases that have a number under both. `None` if those weigh nothing.
    pub of_all: Option<Spread>,
    /// The same, without the cases whose number stays the same.
    pub of_changed: Option<Spread>,
    /// If the percentiles are approximate: the significant digits that they are cut to.
    pub digits: Option<u32>,
    /// The rises and falls, from the largest fall up. Its counts are always exact.
    pub histogram: Vec<Bin>,
}

/// The cases that moved one way.
#[derive(Debug, Default)]
pub struct Flow {
    pub count: Count,
    pub total: Exact,
    /// The first case that moved furthest, whatever its weight.
    pub largest: Option<Extreme>,
}

#[derive(Debug)]
pub struct Extreme {
    pub change: Exact,
    pub old: Option<Exact>,
    pub new: Option<Exact>,
    pub source: Arc<Source>,
}

#[derive(Debug)]
pub struct Spread {
    pub mean: Exact,
    /// For each of `PERCENTILES`, the least change that so much of the weight is at or below.
    pub percentiles: Vec<(u8, Exact)>,
}

/// Changes from `from`, away from zero, up to but not including `to`. If the two are equal, just that change.
#[derive(Debug)]
pub struct Bin {
    pub from: Exact,
    /// `None` for the last bin of a long tail.
    pub to: Option<Exact>,
    pub count: Count,
}

pub(super) fn mean(total: &Exact, count: &Count) -> Option<Exact> {
    total.ratio(&count.weight, DIGITS_OF_A_MEAN)
}

impl Impact {
    pub fn net(&self) -> Exact {
        &self.new_total - &self.old_total
    }

    pub fn changed(&self) -> Count {
        Count::sum([&self.rises.count, &self.falls.count, &self.appears.count, &self.disappears.count])
    }

    pub fn compared(&self) -> Count {
        Count::sum([&self.changed(), &self.same, &self.without])
    }

    /// A percentile is nearer to zero than the true one, by less than this fraction of it.
    pub fn relative_error(&self) -> Exact {
        self.digits.map_or(Exact::ZERO, |digits| Exact::power_of_ten(1 - digits as i32))
    }
}

impl Flow {
    pub fn mean(&self) -> Option<Exact> {
        mean(&self.total, &self.count)
    }
}

impl Bin {
    pub fn is_rise(&self) -> bool {
        self.to.as_ref().unwrap_or(&self.from).sign().is_gt()
    }
}
