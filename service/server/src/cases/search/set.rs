//! A set of cases, as the database holds it: blocks of 256 bits.
//!
//! Cases that arrive together have neighbouring `seq`s. They are dealt out to different blocks, so that their
//! transactions do not wait for one row. A stripe of 64 blocks holds 16,384 consecutive cases.

use std::array;
use std::collections::BTreeMap;

const LANES: i64 = 64;
const WIDTH: i64 = 256;
const STRIPE: i64 = LANES * WIDTH;

/// One block. Each number is a column in the database.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Bits(pub [i64; 4]);

impl Bits {
    pub fn or(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn and(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

/// The block that holds a case, and its bit there.
pub fn place(seq: i64) -> (i64, Bits) {
    let bit = seq % STRIPE / LANES;
    let mut bits = Bits::default();
    bits.0[bit as usize / 64] = 1 << (bit % 64);
    (seq / STRIPE * LANES + seq % LANES, bits)
}

fn members(block: i64, bits: Bits) -> impl Iterator<Item = i64> {
    let first = block / LANES * STRIPE + block % LANES;
    let is_set = move |bit: &i64| (bits.0[*bit as usize / 64] >> (bit % 64)) & 1 == 1;
    (0..WIDTH).filter(is_set).map(move |bit| first + bit * LANES)
}

/// No block in it is empty.
#[derive(Default)]
pub struct CaseSet(BTreeMap<i64, Bits>);

impl CaseSet {
    pub fn add_block(&mut self, block: i64, bits: Bits) {
        if !bits.is_empty() {
            let own = self.0.entry(block).or_default();
            *own = own.or(bits);
        }
    }

    pub fn add(&mut self, seq: i64) {
        let (block, bit) = place(seq);
        self.add_block(block, bit);
    }

    pub fn contains(&self, seq: i64) -> bool {
        let (block, bit) = place(seq);
        !self.bits(block).and(bit).is_empty()
    }

    pub fn keep(&mut self, other: &Self) {
        self.combine(other, Bits::and);
    }

    pub fn remove(&mut self, other: &Self) {
        self.combine(other, Bits::without);
    }

    fn bits(&self, block: i64) -> Bits {
        self.0.get(&block).copied().unwrap_or_default()
    }

    fn combine(&mut self, other: &Self, operation: fn(Bits, Bits) -> Bits) {
        self.0.retain(|block, bits| {
            *bits = operation(*bits, other.bits(*block));
            !bits.is_empty()
        });
    }

    pub fn len(&self) -> i64 {
        self.0.values().flat_map(|bits| bits.0).map(|word| i64::from(word.count_ones())).sum()
    }

    /// Its first block and its last, unless it is empty.
    pub fn span(&self) -> Option<[i64; 2]> {
        Some([*self.0.first_key_value()?.0, *self.0.last_key_value()?.0])
    }

    /// Up to `limit` cases in order, from the one that follows `after` in that order.
    pub fn page(&self, after: Option<i64>, limit: usize, is_newest_first: bool) -> Vec<i64> {
        let blocks: Vec<(i64, Bits)> = self.0.iter().map(|(block, bits)| (*block, *bits)).collect();
        let mut stripes: Vec<_> = blocks.chunk_by(|one, other| one.0 / LANES == other.0 / LANES).collect();
        if is_newest_first {
            stripes.reverse();
        }
        let follows = |one: i64, other: i64| if is_newest_first { one < other } else { one > other };
        let mut page = Vec::new();
        for stripe in stripes {
            if page.len() >= limit {
                break;
            }
            if after.is_some_and(|after| follows(after / STRIPE, stripe[0].0 / LANES)) {
                continue;
            }
            let cases = stripe.iter().flat_map(|(block, bits)| members(*block, *bits));
            page.extend(cases.filter(|seq| after.is_none_or(|after| follows(*seq, after))));
        }
        page.sort_unstable();
        if is_newest_first {
            page.reverse();
        }
        page.truncate(limit);
        page
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_in_either_order_hold_each_case_once() {
        let cases: Vec<i64> = (1..90_000).filter(|seq| seq % 7 < 3 && !(20_000..55_000).contains(seq)).collect();
        let mut set = CaseSet::default();
        cases.iter().for_each(|seq| set.add(*seq));
        assert_eq!(set.len(), cases.len() as i64);
        for is_newest_first in [false, true] {
            let mut read: Vec<i64> = Vec::new();
            while let page @ [_, ..] = &set.page(read.last().copied(), 997, is_newest_first)[..] {
                read.extend(page);
            }
            if is_newest_first {
                read.reverse();
            }
            assert_eq!(read, cases);
        }
    }
}
