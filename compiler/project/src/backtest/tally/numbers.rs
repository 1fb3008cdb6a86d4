//! The running totals of one numeric result.

use std::cmp::Ordering;
use std::sync::Arc;

use super::changes::Sizes;
use super::histogram;
use crate::backtest::counted::{Amounts, Numeric};
use crate::backtest::exact::Exact;
use crate::backtest::impact::{self, Extreme, Flow, Impact, PERCENTILES, Spread};
use crate::backtest::result::{Count, Source};

#[derive(Default)]
pub struct Numbers {
    old_total: Exact,
    rises: Flow,
    falls: Flow,
    appears: Flow,
    disappears: Flow,
    same: Count,
}

impl Numbers {
    /// Gives the change, if it is a rise or a fall. An unchanged case has no `source`.
    pub fn add(&mut self, amounts: &Amounts, source: Option<&Arc<Source>>, weight: &Exact) -> Option<Exact> {
        let Amounts { old, new, .. } = amounts;
        if let Some(old) = old {
            self.old_total += &(old * weight);
        }
        let Some(source) = source.filter(|_| old != new) else {
            self.same.add_case(weight);
            return None;
        };
        let change = &new.clone().unwrap_or_default() - &old.clone().unwrap_or_default();
        let flow = match (old, new, change.sign()) {
            (None, ..) => &mut self.appears,
            (_, None, _) => &mut self.disappears,
            (.., Ordering::Greater) => &mut self.rises,
            _ => &mut self.falls,
        };
        flow.count.add_case(weight);
        flow.total += &(&change * weight);
        if flow.largest.as_ref().is_none_or(|largest| largest.change.abs() < change.abs()) {
            flow.largest =
                Some(Extreme { change: change.clone(), old: old.clone(), new: new.clone(), source: source.clone() });
        }
        (old.is_some() && new.is_some()).then_some(change)
    }

    pub fn finish(self, result: Arc<Numeric>, sizes: &Sizes, compared: &Count) -> Impact {
        let Self { old_total, rises, falls, appears, disappears, same } = self;
        let moved = Count::sum([&rises.count, &falls.count]);
        let moved_by = &rises.total + &falls.total;
        let spread = |zeros: &Count| {
            let count = Count::sum([&moved, zeros]);
            let mean = impact::mean(&moved_by, &count)?;
            let percentile = |percent| (percent, sizes.percentile(percent, &zeros.weight, &count.weight));
            Some(Spread { mean, percentiles: PERCENTILES.map(percentile).into() })
        };
        Impact {
            result,
            new_total: &(&old_total + &moved_by) + &(&appears.total + &disappears.total),
            old_total,
            without: compared.less(&Count::sum([&moved, &same, &appears.count, &disappears.count])),
            of_all: spread(&same),
            of_changed: spread(&Count::default()),
            digits: sizes.digits,
            histogram: histogram::of(sizes),
            rises,
            falls,
            appears,
            disappears,
            same,
        }
    }
}
