//! Adding up what became of each case, in memory that does not grow with their number.
//!
//! One thread adds the cases, in the order of the input. Sums are exact, so only the choice of examples, and the
//! counts of pairs once there are too many, depend on that order.

mod changes;
mod histogram;
mod numbers;
mod pairs;
mod parts;
mod shifts;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parts::Parts;

use super::counted::Numeric;
use super::exact::Exact;
use super::finding::{Change, Fate, Finding};
use super::result::{Apart, Backtest, Count, Example, Group, Move, Source};
use super::rules::By;
use super::survey::{GroupKey, Place};
use super::{Options, entry};
use crate::Refusal;

const MOST_MOVES: usize = 20_000;
const MOST_GROUPS: usize = 1_000;
/// The distinct pairs of values that are counted for one output, in all and in each group.
const MOST_PAIRS: usize = 20_000;
const MOST_PAIRS_IN_A_GROUP: usize = 200;

pub struct Tally {
    result: Backtest,
    all: Parts,
    groups: Parts,
    /// The place of each in `groups`.
    group_places: BTreeMap<GroupKey, usize>,
    /// A place in the result's moves.
    moves: HashMap<(String, By, By), usize>,
    examples: usize,
    listed: usize,
}

impl Tally {
    /// `numeric` are the results that get figures even if no case has a number in them.
    pub fn new(empty: Backtest, numeric: &[Arc<Numeric>], options: &Options<'_>) -> Self {
        Self {
            result: empty,
            all: Parts::new(numeric, MOST_PAIRS),
            groups: Parts::new(numeric, MOST_PAIRS_IN_A_GROUP),
            group_places: BTreeMap::new(),
            moves: HashMap::new(),
            examples: options.examples,
            listed: options.listed,
        }
    }

    pub fn add(&mut self, Finding { fate, place }: Finding) -> Result<(), Refusal> {
        let Place { group, weight } = match place.map_err(Refusal::Invalid)? {
            Some(place) => place,
            None if self.result.weight.is_some() => Place { group: None, weight: Exact::ZERO },
            None => Place::PLAIN,
        };
        let shifted = shifts::of(&fate);
        self.all.add(0, &fate, &shifted, &weight);
        if let Some(group) = group {
            let place = self.place_of(group)?;
            self.groups.add(place, &fate, &shifted, &weight);
        }
        match fate {
            Fate::Unchanged(_) => {}
            Fate::Changed(source, compared) => {
                compared.changes.into_iter().for_each(|change| self.add_move(change, &source, &weight));
            }
            Fate::Apart { case, reason, why } => {
                let new = || Apart { reason, count: Count::default(), listed: Vec::new() };
                let apart = entry(&mut self.result.apart, |apart| apart.reason == reason, new);
                apart.count.add_case(&weight);
                if apart.listed.len() < self.listed {
                    apart.listed.push((case, why));
                }
            }
        }
        Ok(())
    }

    fn place_of(&mut self, group: GroupKey) -> Result<usize, Refusal> {
        let next = self.group_places.len();
        let place = *self.group_places.entry(group).or_insert(next);
        if place == MOST_GROUPS {
            return Err(Refusal::Invalid(format!(
                "`--by {}` makes more than {MOST_GROUPS} groups: pick a fact with fewer values, \
                 or put numbers in bands, as with `--bands 1000,2000,5000`",
                self.result.by.as_deref().unwrap_or_default()
            )));
        }
        Ok(place)
    }

    fn add_move(&mut self, Change { node, old, new, .. }: Change, source: &Arc<Source>, weight: &Exact) {
        let moves = &mut self.result.moves;
        let mut key = (node, old.by, new.by);
        if moves.len() >= MOST_MOVES && !self.moves.contains_key(&key) {
            key = (key.0, By::Other, By::Other);
        }
        let place = *self.moves.entry(key).or_insert_with_key(|key| {
            let (node, from, to) = key.clone();
            moves.push(Move { node, from, to, count: Count::default(), examples: Vec::new() });
            moves.len() - 1
        });
        let found = &mut moves[place];
        found.count.add_case(weight);
        if found.examples.len() < self.examples {
            found.examples.push(Example { source: source.clone(), old: old.outputs, new: new.outputs });
        }
    }

    pub fn finish(mut self) -> Result<Backtest, Refusal> {
        let mut result = self.result;
        result.all = self.all.finish(0);
        let has_cases = result.all.compared().cases > 0 || result.apart.iter().any(|apart| apart.reason.is_a_case());
        if let Some(weight) = result.weight.as_ref().filter(|_| has_cases && result.all.cases().weight.is_zero()) {
            return Err(Refusal::Invalid(format!(
                "`--weight {weight}` is 0 for every case, so none would count: name another fact, or leave it out"
            )));
        }
        let labels = GroupKey::labels(self.group_places.keys());
        for ((key, place), label) in self.group_places.into_iter().zip(labels) {
            result.groups.push(Group { value: key.json(), label, figures: self.groups.finish(place) });
        }
        result.moves.sort_by_key(|found| found.count.rank());
        result.apart.sort_by_key(|apart| apart.reason);
        Ok(result)
    }
}
