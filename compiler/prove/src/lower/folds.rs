//! What is made of all the items of a list: counts, totals, extremes, and the first failure.

use super::symbol::are_spelt;
use super::{Cause, Failure, Form, Item, Lowering, Symbol};
use crate::term::{Lit, Num, Probe, Range, Rational};

impl Lowering<'_> {
    /// Whether a condition holds or, if it is about a probe, holds of some item.
    pub fn exists(&mut self, probe: Option<Probe>, condition: Lit) -> Lit {
        let Some(probe) = probe else { return condition };
        let count = self.count_of(Some(probe), condition);
        self.terms.above(count, &Rational::ONE, false)
    }

    fn count_of(&mut self, probe: Option<Probe>, condition: Lit) -> Num {
        let one_each = self.terms.pick(condition, Num::ONE, Num::ZERO);
        probe.map_or(one_each, |probe| self.terms.total(probe, one_each).0)
    }

    pub fn some(&mut self, items: &[Item], mut test: impl FnMut(&mut Self, &Symbol) -> Lit) -> Lit {
        let mut ways = Vec::new();
        for item in items {
            let passes = test(self, &item.value);
            let is_found = self.terms.and(item.is_there, passes);
            ways.push(self.exists(item.probe, is_found));
        }
        self.terms.any(ways)
    }

    pub(super) fn count(&mut self, items: &[Item]) -> Num {
        let counts = items.iter().map(|item| (self.count_of(item.probe, item.is_there), Rational::ONE)).collect();
        self.terms.sum(counts, Rational::ZERO)
    }

    /// Of each item that is there, from 1. The items must be spelt out.
    pub(super) fn positions(&mut self, items: &[Item]) -> Vec<Num> {
        self.visit(items.len() * items.len() / 16);
        let mut next = Num::ONE;
        let position = |item: &Item| {
            let own = self.count_of(None, item.is_there);
            let after = if self.is_overgrown { next } else { self.terms.plus(next, own) };
            std::mem::replace(&mut next, after)
        };
        items.iter().map(position).collect()
    }

    /// Fails as the first item does that fails, unless one before it `stops` the loop.
    pub(super) fn fail_in_turn<'f>(
        &mut self,
        items: &[Item],
        failures: impl Iterator<Item = &'f Failure>,
        stops: &[Lit],
    ) {
        let failures: Vec<&Failure> = failures.collect();
        if failures.iter().all(|failure| failure.0.is_empty()) {
            return;
        }
        let is_ordered = are_spelt(items);
        let (mut has_stopped, mut possible, mut inputs) = (Lit::FALSE, Vec::new(), Vec::new());
        for (place, (item, failure)) in items.iter().zip(failures).enumerate() {
            let is_reached = if is_ordered { self.terms.and(item.is_there, !has_stopped) } else { item.is_there };
            let stops = self.terms.and(item.is_there, stops.get(place).copied().unwrap_or(Lit::FALSE));
            let ways = failure.0.iter().map(|&(when, cause)| (self.terms.and(is_reached, when), cause));
            let ways: Vec<(Lit, Cause)> = ways.collect();
            let about_it = ways.iter().map(|way| way.0).chain([stops]);
            inputs.push(Symbol::list(about_it.map(|lit| Item { value: Symbol::truth(lit), ..item.clone() })));
            possible.extend(ways.into_iter().map(|(when, cause)| (self.exists(item.probe, when), cause)));
            let stops = self.exists(item.probe, stops);
            has_stopped = self.terms.or(has_stopped, stops);
        }
        // Which comes first among the items of a probe is not known.
        let name = format!("{:?}", possible.iter().map(|way| way.1).collect::<Vec<_>>());
        for (place, &(when, cause)) in possible.iter().enumerate() {
            let others = possible[place + 1..].iter().filter(|other| other.1 != cause).map(|other| other.0);
            let has_rival = if is_ordered { Lit::FALSE } else { self.terms.any(others.chain([has_stopped])) };
            let is_first = if has_rival == Lit::FALSE {
                Lit::TRUE
            } else {
                self.unknown_truth(&format!("{place} of {name}"), inputs.clone())
            };
            let wins = self.terms.or(!has_rival, is_first);
            let fails = self.terms.and(when, wins);
            self.fail(fails, cause);
        }
    }

    /// Added in order, as decimals are.
    pub(super) fn total(&mut self, items: &[Item]) -> Num {
        let mut parts = Vec::new();
        for item in items {
            let number = self.number(&item.value);
            let addend = self.terms.pick(item.is_there, number, Num::ZERO);
            self.terms.mark_as_decimal(addend);
            parts.push(item.probe.map_or(addend, |probe| self.terms.total(probe, addend).0));
        }
        let so_far = |lowering: &Self, (item, part): (&Item, &Num)| {
            let own = lowering.terms[*part].range.union(&Range::only(&Rational::ZERO));
            // Part of the way through a list, a total of both signs may be outside the range of the whole.
            let size = own.size().filter(|_| item.probe.is_some() && !own.is_never_negative());
            size.map_or(own.clone(), |size| own.union(&Range { low: Some(-&size), high: Some(size), ..own.clone() }))
        };
        let partial =
            items.iter().zip(&parts).fold(Range::only(&Rational::ZERO), |all, one| all.plus(&so_far(self, one)));
        match &parts[..] {
            _ if partial.is_decimal() || self.is_for_examples() => {
                self.terms.sum(parts.into_iter().map(|part| (part, Rational::ONE)).collect(), Rational::ZERO)
            }
            _ if are_spelt(items.get(1..).unwrap_or_default()) => {
                parts.into_iter().fold(Num::ZERO, |total, part| self.add(total, part))
            }
            &[one, others]
                if items[1].probe.is_some_and(|probe| self.rests.contains(&probe)) && items[0].probe.is_none() =>
            {
                self.terms.total_with(others, one, &partial)
            }
            _ => {
                let range = Range { low: partial.is_never_negative().then_some(Rational::ZERO), ..Range::default() };
                let make = |lowering: &mut Self, marks| Symbol::number(lowering.terms.unknown(range, marks, None));
                let total = self.unknown("sum".to_owned(), vec![Symbol::list(items.to_vec())], make);
                self.number(&total)
            }
        }
    }

    /// The greatest item, or the least. It is null if there is none. Of equal times, the first or the last is taken.
    pub(super) fn extreme(&mut self, items: &[Item], is_greatest: bool, takes_last: bool) -> Symbol {
        let mut best = Symbol::NULL;
        for item in items {
            let next = self.extreme_of(item, is_greatest);
            let (ours, theirs) = (self.number(&best), self.number(&next));
            best = match (&best.form, &next.form) {
                (Form::Null, _) => next,
                (Form::Number(_), Form::Number(_)) if best.is_null == Lit::FALSE && next.is_null == Lit::FALSE => {
                    Symbol::number(if is_greatest {
                        self.terms.greater(ours, theirs)
                    } else {
                        self.terms.lesser(ours, theirs)
                    })
                }
                _ => {
                    let (low, high) = if is_greatest { (ours, theirs) } else { (theirs, ours) };
                    let is_better = if takes_last { self.terms.at_most(low, high) } else { self.terms.less(low, high) };
                    let is_better = self.terms.or(best.is_null, is_better);
                    let is_taken = self.terms.and(!next.is_null, is_better);
                    let is_null = self.terms.and(best.is_null, next.is_null);
                    Symbol { is_null, ..self.pick(is_taken, next, best) }
                }
            };
        }
        if let Form::Time(_, zone) = &mut best.form
            && !are_spelt(items)
        {
            let zones: Vec<Symbol> = items.iter().map(|item| Symbol::number(self.zone(&item.value))).collect();
            let (name, inputs) = (format!("zone {is_greatest} {takes_last}"), vec![Symbol::list(items.to_vec())]);
            let some = self.unknown(name, inputs, |lowering, marks| lowering.fresh_like(&zones, marks));
            *zone = self.number(&some);
        }
        best
    }

    fn extreme_of(&mut self, item: &Item, is_greatest: bool) -> Symbol {
        let counts = self.terms.and(item.is_there, !item.value.is_null);
        let is_null = !self.exists(item.probe, counts);
        let mut form = item.value.form.clone();
        if let (Some(probe), Form::Number(number) | Form::Time(number, _)) = (item.probe, &mut form) {
            let sign = Rational::from(if is_greatest { 1 } else { -1 });
            let signed = self.terms.scaled(*number, &sign);
            let greatest = self.terms.greatest(probe, counts, signed);
            *number = self.terms.scaled(greatest, &sign);
        }
        Symbol { is_null, form }
    }
}
