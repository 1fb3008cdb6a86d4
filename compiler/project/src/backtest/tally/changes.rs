//! How often each size of change occurs, for percentiles and histograms.
//!
//! Sizes are kept whole until there are too many. Then each is cut to fewer significant digits, as often as
//! it takes. Cutting twice is the same as cutting once to the fewer digits, so what is kept in the end depends
//! only on the cases, and not on their order.

use std::collections::BTreeMap;

use super::parts::part;
use crate::backtest::exact::Exact;
use crate::backtest::result::Count;

/// The distinct sizes that are kept for one result, over all its parts.
const MOST_SIZES: usize = 50_000;
const FIRST_CUT: u32 = 6;
/// A part then has at most 90 sizes for each sign and power of ten.
const LAST_CUT: u32 = 2;

#[derive(Default)]
pub struct Changes {
    parts: Vec<Sizes>,
    kept: usize,
    /// The significant digits that sizes are cut to, once they are.
    digits: Option<u32>,
}

/// The changes of one part. None is zero.
#[derive(Default)]
pub struct Sizes {
    pub counts: BTreeMap<Exact, Count>,
    /// The digits that are left, if any size has lost some.
    pub digits: Option<u32>,
}

impl Changes {
    pub fn add(&mut self, place: usize, change: Exact, weight: &Exact) {
        let sizes = part(&mut self.parts, place);
        let count = sizes.count_of(change, self.digits);
        self.kept += usize::from(count.cases == 0);
        count.add_case(weight);
        while self.kept > MOST_SIZES && self.digits != Some(LAST_CUT) {
            self.digits = Some(self.digits.map_or(FIRST_CUT, |digits| digits - 1));
            self.parts.iter_mut().for_each(|sizes| sizes.cut(self.digits));
            self.kept = self.parts.iter().map(|sizes| sizes.counts.len()).sum();
        }
    }

    pub fn take(&mut self, place: usize) -> Sizes {
        std::mem::take(part(&mut self.parts, place))
    }
}

impl Sizes {
    fn count_of(&mut self, change: Exact, digits: Option<u32>) -> &mut Count {
        let Some(kept) = digits.map(|digits| change.cut(digits)) else { return self.counts.entry(change).or_default() };
        if kept != change {
            self.digits = digits;
        }
        self.counts.entry(kept).or_default()
    }

    fn cut(&mut self, digits: Option<u32>) {
        self.digits = self.digits.and(digits);
        for (change, count) in std::mem::take(&mut self.counts) {
            let merged = self.count_of(change, digits);
            *merged = Count::sum([&*merged, &count]);
        }
    }

    /// The least change that `percent` of the weight is at or below, with `zeros` more for no change.
    /// `total` is all the weight, and is positive.
    pub fn percentile(&self, percent: u8, zeros: &Exact, total: &Exact) -> Exact {
        let zero = Exact::ZERO;
        let weights = self.counts.iter().map(|(change, count)| (change, &count.weight));
        let falls = weights.clone().take_while(|(change, _)| change.sign().is_lt());
        let rises = weights.skip_while(|(change, _)| change.sign().is_lt());
        let wanted = &(total * &Exact::whole(percent.into())) * &Exact::power_of_ten(-2);
        let mut reached = Exact::ZERO;
        let found = falls.chain([(&zero, zeros)]).chain(rises).find(|(_, weight)| {
            reached += *weight;
            reached >= wanted
        });
        found.expect("the weights add up to the total").0.clone()
    }
}
