//! Bins of rises and falls, with round edges.
//!
//! A bin holds its edge that is nearer to zero, and no edge has more digits than the sizes have kept. So cutting
//! a size never moved it to another bin.

use super::changes::Sizes;
use crate::backtest::exact::Exact;
use crate::backtest::impact::Bin;
use crate::backtest::result::Count;

/// At most about so many bins are of equal width.
const BINS: i128 = 20;
/// With no more sizes than this, each has its own bin.
const OWN_BINS: usize = 12;

pub fn of(sizes: &Sizes) -> Vec<Bin> {
    let counts = &sizes.counts;
    if counts.len() <= OWN_BINS && sizes.digits.is_none() {
        let own = |(change, count): (&Exact, &Count)| Bin {
            from: change.clone(),
            to: Some(change.clone()),
            count: count.clone(),
        };
        return counts.iter().map(own).collect();
    }
    // One wild case must not squeeze all the others into one bin.
    let tail = counts.values().map(|count| count.cases).sum::<u64>() / 100;
    let low = first_past(counts.iter(), tail);
    let high = first_past(counts.iter().rev(), tail);
    let width = width(&low, &high, sizes.digits);

    let falls = counts.iter().rev().filter(|(change, _)| change.sign().is_lt());
    let rises = counts.iter().filter(|(change, _)| change.sign().is_gt());
    let mirrored = |Bin { from, to, count }| Bin { from: from.negated(), to: to.as_ref().map(Exact::negated), count };
    let falls = one_way(falls, high.negated(), low.negated(), &width).into_iter().rev().map(mirrored);
    falls.chain(one_way(rises, low, high, &width)).collect()
}

fn first_past<'a>(mut counts: impl Iterator<Item = (&'a Exact, &'a Count)>, cases: u64) -> Exact {
    let mut passed = 0;
    let found = counts.find(|(_, count)| {
        passed += count.cases;
        passed > cases
    });
    found.map_or(Exact::ZERO, |(change, _)| change.clone())
}

/// One, two or five times a power of ten.
fn width(low: &Exact, high: &Exact, digits: Option<u32>) -> Exact {
    let span = if low == high { high.abs() } else { high - low };
    let furthest = low.abs().max(high.abs());
    let finest = digits.map_or(i32::MIN, |digits| furthest.magnitude() - digits as i32);
    let powers = finest.max(span.magnitude() - 3)..;
    let mut widths = powers.flat_map(|power| [1, 2, 5].map(|lead| &Exact::whole(lead) * &Exact::power_of_ten(power)));
    widths.find(|width| width * &Exact::whole(BINS) >= span).expect("the widths have no end")
}

/// The bins of rises, or of falls as if they were rises. `counts` start at the change that is nearest to zero.
/// Those from `near` to `far` get bins of one width, and those on either side of that get one bin each.
fn one_way<'a>(
    counts: impl Iterator<Item = (&'a Exact, &'a Count)>,
    near: Exact,
    far: Exact,
    width: &Exact,
) -> Vec<Bin> {
    let mut bins = Vec::new();
    let mut from = Exact::ZERO;
    let mut to = near.cut_to(width).max(width.clone());
    let far = far.max(Exact::ZERO);
    while from <= far {
        bins.push(Bin { from, to: Some(to.clone()), count: Count::default() });
        from = to;
        to = &from + width;
    }
    bins.push(Bin { from, to: None, count: Count::default() });

    let mut place = 0;
    for (change, count) in counts {
        while bins[place].to.as_ref().is_some_and(|to| change.abs() >= *to) {
            place += 1;
        }
        bins[place].count = Count::sum([&bins[place].count, count]);
    }
    bins.truncate(place + 1);
    bins.into_iter().skip_while(|bin| bin.count.cases == 0).collect()
}
