//! The running figures of each part of the cases: of all of them, or of each group.

use std::sync::Arc;

use super::changes::Changes;
use super::numbers::Numbers;
use super::shifts::{Shifted, Shifts};
use crate::backtest::counted::{Amounts, Numeric};
use crate::backtest::entry;
use crate::backtest::exact::Exact;
use crate::backtest::finding::Fate;
use crate::backtest::result::{Figures, Source};

pub struct Parts {
    /// Only their counts, until they are finished.
    figures: Vec<Figures>,
    shifts: Vec<Shifts>,
    results: Vec<OneResult>,
    most_pairs: usize,
}

/// One numeric result, in each part.
struct OneResult {
    result: Arc<Numeric>,
    numbers: Vec<Numbers>,
    changes: Changes,
}

impl OneResult {
    fn new(result: &Arc<Numeric>) -> Self {
        Self { result: result.clone(), numbers: Vec::new(), changes: Changes::default() }
    }
}

/// A part is made when it is first named.
pub fn part<T: Default>(parts: &mut Vec<T>, place: usize) -> &mut T {
    if parts.len() <= place {
        parts.resize_with(place + 1, T::default);
    }
    &mut parts[place]
}

impl Parts {
    pub fn new(numeric: &[Arc<Numeric>], most_pairs: usize) -> Self {
        Self {
            figures: Vec::new(),
            shifts: Vec::new(),
            results: numeric.iter().map(OneResult::new).collect(),
            most_pairs,
        }
    }

    pub fn add(&mut self, place: usize, fate: &Fate, shifted: &[Shifted<'_>], weight: &Exact) {
        let figures = part(&mut self.figures, place);
        match fate {
            Fate::Apart { .. } => figures.set_apart.add_case(weight),
            Fate::Unchanged(amounts) => {
                figures.unchanged.add_case(weight);
                self.add_amounts(place, amounts, None, weight);
            }
            Fate::Changed(source, compared) => {
                figures.changed.add_case(weight);
                self.add_amounts(place, &compared.amounts, Some(source), weight);
                part(&mut self.shifts, place).add(shifted, weight, self.most_pairs);
            }
        }
    }

    fn add_amounts(&mut self, place: usize, amounts: &[Amounts], source: Option<&Arc<Source>>, weight: &Exact) {
        for one in amounts {
            // Each record has its own old version, and so its own copy of the results.
            let is_it = |known: &OneResult| {
                Arc::ptr_eq(&known.result, &one.result)
                    || known.result.output == one.result.output && known.result.node == one.result.node
            };
            let result = entry(&mut self.results, is_it, || OneResult::new(&one.result));
            if let Some(change) = part(&mut result.numbers, place).add(one, source, weight) {
                result.changes.add(place, change, weight);
            }
        }
    }

    pub fn finish(&mut self, place: usize) -> Figures {
        let mut figures = std::mem::take(part(&mut self.figures, place));
        figures.shifts = std::mem::take(part(&mut self.shifts, place)).finish();
        let compared = figures.compared();
        for OneResult { result, numbers, changes } in &mut self.results {
            let numbers = std::mem::take(part(numbers, place));
            figures.impacts.push(numbers.finish(result.clone(), &changes.take(place), &compared));
        }
        figures
    }
}
