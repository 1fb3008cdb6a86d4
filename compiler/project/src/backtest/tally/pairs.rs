//! The most frequent pairs of an old and a new value.
//!
//! When there are too many, the lighter half is forgotten. A pair that is met after that may have been among
//! them, so it is ranked as if it had weighed as much as the heaviest that was. One that is truly frequent is
//! therefore never lost, and the error of every count is known. This is the Space-Saving algorithm, in batches.

use std::collections::HashMap;

use crate::backtest::exact::Exact;
use crate::backtest::result::{Count, Pair};

const LISTED: usize = 64;
/// Long values fill the room sooner.
const BYTES_FOR_A_PAIR: usize = 512;

#[derive(Default)]
pub struct Pairs {
    /// By the two values, with a line feed between them.
    counters: HashMap<Box<str>, Counter>,
    bytes: usize,
    /// The most that a forgotten pair can have weighed.
    forgotten: Option<Exact>,
}

struct Counter {
    seen: Count,
    /// The most that it can have weighed before that.
    missed: Exact,
}

impl Counter {
    fn at_most(&self) -> Exact {
        &self.seen.weight + &self.missed
    }
}

/// Compact JSON holds no line feed.
pub fn key(from: &str, to: &str) -> String {
    [from, "\n", to].concat()
}

impl Pairs {
    pub fn add(&mut self, key: &str, weight: &Exact, most: usize) {
        if let Some(counter) = self.counters.get_mut(key) {
            return counter.seen.add_case(weight);
        }
        let kept = self.counters.len();
        if kept >= most || kept >= 2 * LISTED && self.bytes > most * BYTES_FOR_A_PAIR {
            self.forget_half();
        }
        let seen = Count { cases: 1, weight: weight.clone() };
        self.counters.insert(key.into(), Counter { seen, missed: self.forgotten.clone().unwrap_or_default() });
        self.bytes += key.len();
    }

    fn forget_half(&mut self) {
        let mut counters = Vec::from_iter(self.counters.drain());
        let middle = counters.len() / 2;
        // Many may tie. The key settles that, so that the hash's seed does not.
        counters.select_nth_unstable_by(middle, |(our_key, ours), (their_key, theirs)| {
            let by_weight = theirs.at_most().cmp(&ours.at_most());
            by_weight.then_with(|| theirs.seen.weight.cmp(&ours.seen.weight)).then_with(|| our_key.cmp(their_key))
        });
        self.forgotten = Some(counters[middle].1.at_most());
        counters.truncate(middle);
        self.counters.extend(counters);
        self.bytes = self.counters.keys().map(|key| key.len()).sum();
    }

    /// Whether what was seen of one pair is more than any other can have weighed.
    pub fn has_leader(&self) -> bool {
        let Some((leader, most)) = self.counters.iter().max_by_key(|(_, counter)| &counter.seen.weight) else {
            return false;
        };
        let others = self.counters.iter().filter(|(key, _)| *key != leader).map(|(_, counter)| counter.at_most());
        others.chain(self.forgotten.clone()).all(|weight| weight < most.seen.weight)
    }

    /// The heaviest first, and the most by which the weight of any pair is short.
    pub fn finish(self) -> (Vec<Pair>, Option<Exact>) {
        let mut counters = Vec::from_iter(self.counters);
        counters.sort_unstable_by(|(our_key, ours), (their_key, theirs)| {
            ours.seen.rank().cmp(&theirs.seen.rank()).then_with(|| our_key.cmp(their_key))
        });
        let pair = |(key, counter): (Box<str>, Counter)| {
            let (from, to) = key.split_once('\n').expect("a key has two values");
            Pair { from: from.to_owned(), to: to.to_owned(), count: counter.seen }
        };
        // Collecting would keep the room of all the counters.
        let mut pairs = Vec::new();
        pairs.extend(counters.into_iter().take(LISTED).map(pair));
        (pairs, self.forgotten)
    }
}
