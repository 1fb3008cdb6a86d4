//! Comparing values with each other, with cells and with domains.

use spine_core::domain::{Interval, Set};
use spine_core::feel::cell::Cell;
use spine_core::feel::syntax::Comparison;
use spine_core::index::{ClassSet, Classes, Layout};
use spine_core::shape::{self, Shape};
use spine_core::temporal::Clock;
use spine_core::value::Value;

use super::symbol::are_spelt;
use super::{Cause, Form, Item, Lowering, Symbol};
use crate::term::{Lit, Num, Rational};
use crate::world::is_same_schema;

/// Two lists are compared place by place if they have at most so many pairs of places.
const MOST_PAIRS: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sameness {
    /// As `=` has it. An object may differ from another by a key that it leaves out.
    Equal,
    /// As a verdict is written. A time's offset counts.
    Identical,
}

/// A slot of each of two lists.
pub struct Meeting {
    pub slots: [usize; 2],
    /// When both have an item, and those are at the same position.
    pub when: Lit,
}

impl Lowering<'_> {
    pub fn are_identical(&mut self, a: &Symbol, b: &Symbol) -> Lit {
        self.are_same(a, b, Sameness::Identical)
    }

    pub fn are_equal(&mut self, a: &Symbol, b: &Symbol) -> Lit {
        self.note_comparison(a);
        self.are_same(a, b, Sameness::Equal)
    }

    /// A choice among objects with other keys forgets which keys it has, and `=` can tell. With both, nothing is proved.
    pub(super) fn note_comparison(&mut self, symbol: &Symbol) {
        self.compares_objects |= symbol.holds_objects();
        self.is_overgrown |= self.compares_forgotten_keys();
    }

    pub fn compares_forgotten_keys(&self) -> bool {
        self.compares_objects && self.has_forgotten_keys && !self.is_for_examples()
    }

    pub fn is_literal(&mut self, symbol: &Symbol, value: &Value) -> Lit {
        let literal = self.literal(value);
        self.are_equal(symbol, &literal)
    }

    fn are_same(&mut self, a: &Symbol, b: &Symbol, sameness: Sameness) -> Lit {
        if a == b || !self.visit(1) {
            return Lit::TRUE;
        }
        let forms = match (&a.form, &b.form) {
            (ours, theirs) if ours == theirs => Lit::TRUE,
            (Form::Null, _) | (_, Form::Null) => Lit::FALSE,
            (&Form::Truth(a), &Form::Truth(b)) => self.terms.agree(a, b),
            (&Form::Number(a), &Form::Number(b)) => self.terms.equal(a, b),
            (&Form::Time(a, ours), &Form::Time(b, theirs)) => {
                let zones = if sameness == Sameness::Identical { self.terms.equal(ours, theirs) } else { Lit::TRUE };
                let amounts = self.terms.equal(a, b);
                self.terms.and(amounts, zones)
            }
            (Form::List(ours), Form::List(theirs)) => self.are_same_lists(ours, theirs, sameness),
            (Form::Object(_) | Form::Place(_), Form::Object(_) | Form::Place(_)) => {
                let mut all = Vec::new();
                for name in self.names([a, b]) {
                    let [ours, theirs] = [a, b].map(|object| self.field(&Symbol::of(object.form.clone()), &name));
                    all.push(self.are_same(&ours, &theirs, sameness));
                    if sameness == Sameness::Equal && ours.is_null != Lit::FALSE && theirs.is_null != Lit::FALSE {
                        let is_left_out_alike = self.unknown_truth(&format!("keys {name}"), vec![a.clone(), b.clone()]);
                        all.push(self.terms.implies(ours.is_null, is_left_out_alike));
                    }
                }
                self.terms.all(all)
            }
            _ => self.unknown_truth("equal", vec![a.clone(), b.clone()]),
        };
        let ways = [self.terms.and(a.is_null, b.is_null), self.terms.all([!a.is_null, !b.is_null, forms])];
        self.terms.any(ways)
    }

    fn are_same_lists(&mut self, mut ours: &[Item], mut theirs: &[Item], sameness: Sameness) -> Lit {
        while !ours.is_empty() && ours.first() == theirs.first() {
            (ours, theirs) = (&ours[1..], &theirs[1..]);
        }
        while !ours.is_empty() && ours.last() == theirs.last() {
            (ours, theirs) = (&ours[..ours.len() - 1], &theirs[..theirs.len() - 1]);
        }
        let lists = [ours, theirs].map(|items| Symbol::list(items.to_vec()));
        let is_lined_up = ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| a.probe == b.probe)
            && !self.is_tangled(ours, &lists);
        let mut mismatches = Vec::new();
        for (a, b) in ours.iter().zip(theirs).filter(|_| is_lined_up) {
            let (is_same, is_there) =
                (self.are_same(&a.value, &b.value, sameness), self.terms.agree(a.is_there, b.is_there));
            let is_alike = self.terms.implies(a.is_there, is_same);
            let is_matched = self.terms.and(is_there, is_alike);
            mismatches.push(self.exists(a.probe, !is_matched));
        }
        let matches_up = if is_lined_up { !self.terms.any(mismatches) } else { Lit::FALSE };
        if is_lined_up && ours.iter().zip(theirs).all(|(a, b)| a.is_there == b.is_there) {
            return matches_up;
        }
        let [our_count, their_count] = [ours, theirs].map(|items| self.count(items));
        let mut all = vec![self.terms.equal(our_count, their_count)];
        if let Some(meetings) = self.meetings_by_position(ours, theirs) {
            for Meeting { slots: [a, b], when } in meetings {
                let is_same = self.are_same(&ours[a].value, &theirs[b].value, sameness);
                all.push(self.terms.implies(when, is_same));
            }
        } else if !ours.is_empty() && !theirs.is_empty() {
            let name = if sameness == Sameness::Equal { "equal" } else { "identical" };
            all.push(self.unknown_truth(name, lists.to_vec()));
        }
        let otherwise = self.terms.all(all);
        self.terms.or(matches_up, otherwise)
    }

    /// The items of two lists that can be at the same position. `None` if that is not followed.
    pub fn meetings(&mut self, ours: &[Item], theirs: &[Item]) -> Option<Vec<Meeting>> {
        let is_lined_up = ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| a.is_there == b.is_there && a.probe == b.probe);
        if !is_lined_up {
            return self.meetings_by_position(ours, theirs);
        }
        Some(ours.iter().enumerate().map(|(slot, item)| Meeting { slots: [slot, slot], when: item.is_there }).collect())
    }

    fn meetings_by_position(&mut self, ours: &[Item], theirs: &[Item]) -> Option<Vec<Meeting>> {
        if !are_spelt(ours) || !are_spelt(theirs) || ours.len() * theirs.len() > MOST_PAIRS {
            return None;
        }
        let [our_positions, their_positions] = [ours, theirs].map(|items| self.positions(items));
        let mut meetings = Vec::new();
        for (a, &at) in our_positions.iter().enumerate() {
            for (b, &other) in their_positions.iter().enumerate() {
                let all = [ours[a].is_there, theirs[b].is_there, self.terms.equal(at, other)];
                meetings.push(Meeting { slots: [a, b], when: self.terms.all(all) });
            }
        }
        meetings.retain(|meeting| meeting.when != Lit::FALSE);
        Some(meetings)
    }

    /// Whether the comparison is true. An ordering with null is not.
    pub(super) fn holds(&mut self, comparison: Comparison, a: &Symbol, b: &Symbol) -> Lit {
        if !comparison.is_ordering() {
            return self.are_equal(a, b).is(comparison == Comparison::Equal);
        }
        let (x, y) = (self.number(a), self.number(b));
        let is_in_order = match comparison {
            Comparison::Less => self.terms.less(x, y),
            Comparison::AtMost => self.terms.at_most(x, y),
            Comparison::Greater => self.terms.less(y, x),
            _ => self.terms.at_most(y, x),
        };
        self.terms.all([!a.is_null, !b.is_null, is_in_order])
    }

    pub fn accepts(&mut self, cell: &Cell, symbol: &Symbol) -> Lit {
        let present = Symbol::of(symbol.form.clone());
        let mut passed = Vec::new();
        for test in &cell.tests {
            let mut ends = Vec::new();
            for (comparison, end) in test.ends() {
                let end = self.literal(end);
                ends.push(self.holds(comparison, &present, &end));
            }
            passed.push(self.terms.all(ends));
        }
        let passes = self.terms.any(passed).is(!cell.negated);
        if cell.accepts(&Value::Null) {
            self.terms.or(symbol.is_null, passes)
        } else {
            self.terms.and(!symbol.is_null, passes)
        }
    }

    pub(super) fn is_in_intervals(&mut self, number: Num, intervals: &[Interval]) -> Lit {
        let mut ways = Vec::new();
        for Interval { low, high } in intervals {
            // Only a result that overflows is beyond the ends of `Decimal`.
            let is_above =
                if *low == Interval::ALL.low { Lit::TRUE } else { self.terms.above(number, &low.at.into(), low.after) };
            let is_below = if *high == Interval::ALL.high {
                Lit::TRUE
            } else {
                self.terms.below(number, &high.at.into(), !high.after)
            };
            ways.push(self.terms.and(is_above, is_below));
        }
        self.terms.any(ways)
    }

    /// Null is in every set.
    pub fn is_in(&mut self, symbol: &Symbol, set: &Set) -> Lit {
        let present = Symbol::of(symbol.form.clone());
        let is_member = match set {
            Set::Open => Lit::TRUE,
            Set::Listed(values) => {
                let ways: Vec<Lit> = values.iter().map(|value| self.is_literal(&present, value)).collect();
                self.terms.any(ways)
            }
            Set::Ordered(set) => {
                let number = self.number(symbol);
                let mut all = vec![self.is_in_intervals(number, &set.intervals)];
                all.extend(set.step.map(|step| self.terms.is_multiple(number, &step.into())));
                all.extend(set.clock.map(|clock| self.is_on(symbol, clock)));
                self.terms.all(all)
            }
        };
        self.terms.or(symbol.is_null, is_member)
    }

    /// Whether a column's value is in some of its classes.
    pub fn is_in_classes(&mut self, symbol: &Symbol, classes: &Classes, chosen: &ClassSet) -> Lit {
        if *chosen == classes.all() {
            return Lit::TRUE;
        }
        let definite = ClassSet::of_run(0..classes.definite().len() as u32);
        let (present, runs) = (Symbol::of(symbol.form.clone()), chosen.intersection(&definite));
        let is_any_of = |lowering: &mut Self, set: &ClassSet| {
            let ways: Vec<Lit> =
                set.classes().map(|class| lowering.is_literal(&present, &classes.samples[class as usize])).collect();
            lowering.terms.any(ways)
        };
        let is_inside = match &classes.layout {
            _ if runs == definite || runs.is_empty() => Lit::of(!runs.is_empty()),
            Layout::Listed { is_open: true, .. } if runs.contains(definite.hull().end - 1) => {
                !is_any_of(self, &definite.difference(&runs))
            }
            Layout::Listed { .. } => is_any_of(self, &runs),
            Layout::Ordered { .. } | Layout::Alphabetical => {
                let number = self.number(symbol);
                let mut ways = Vec::new();
                for run in runs.runs() {
                    let [from, past] = [run.start, run.end].map(|class| self.is_from_class(number, classes, class));
                    ways.push(self.terms.and(from, !past));
                }
                self.terms.any(ways)
            }
        };
        let takes_null = classes.null().is_some_and(|null| chosen.contains(null));
        self.terms.either(symbol.is_null, Lit::of(takes_null), is_inside)
    }

    /// Whether it is in this class of an ordered column, or a later one.
    fn is_from_class(&mut self, number: Num, classes: &Classes, class: u32) -> Lit {
        match (&classes.layout, classes.definite().get(class as usize)) {
            _ if class == 0 => Lit::TRUE,
            (_, None) => Lit::FALSE,
            (Layout::Ordered { cuts, .. }, _) => {
                let cut = cuts[class as usize - 1];
                self.terms.above(number, &cut.at.into(), cut.after)
            }
            (_, Some(start)) => {
                // A class that starts just above a word has that word and a NUL for its sample.
                let start = start.as_str().unwrap_or_default();
                let place = self.terms.words.place(start.strip_suffix('\0').unwrap_or(start));
                self.terms.above(number, &place, start.ends_with('\0'))
            }
        }
    }

    /// Whether it is a value of the shape, as far as the shape says.
    pub(super) fn fits(&mut self, symbol: &Symbol, shape: &Shape) -> Lit {
        let present = Symbol::of(symbol.form.clone());
        let fits = match (shape.inner(), &symbol.form) {
            _ if !self.visit(1) => Lit::TRUE,
            (_, Form::Place(place)) if is_same_schema(&self.places[*place].shape, shape) => Lit::TRUE,
            (_, Form::Null) | (shape::Form::Checked(_) | shape::Form::Opaque, _) => Lit::TRUE,
            (shape::Form::Scalar(_, set), _) => self.is_in(&present, set),
            (shape::Form::List(list), _) => {
                let items = self.items(symbol);
                let count = self.count(&items);
                let mut all = vec![self.terms.above(count, &Rational::from(list.min as i64), false)];
                all.extend(list.max.map(|max| self.terms.below(count, &Rational::from(max as i64), false)));
                all.push(!self.some(&items, |lowering, item| !lowering.fits(item, &list.item)));
                self.terms.all(all)
            }
            (shape::Form::Object(object), _) => {
                let mut all = Vec::new();
                for field in &object.fields {
                    let own = self.field(&present, &field.name);
                    all.push(self.fits(&own, &field.shape));
                }
                self.terms.all(all)
            }
            (shape::Form::Union(_), _) => Lit::TRUE,
        };
        self.terms.either(symbol.is_null, Lit::of(shape.may_be_null()), fits)
    }

    /// Fails where these times, and the times in these lists, are not all on one clock.
    pub(super) fn check_clocks(&mut self, symbols: &[&Symbol]) {
        let named = self.terms.zones.clone().into_iter().map(Clock::Zone);
        let (mut has_earlier, mut are_mixed) = (Lit::FALSE, Lit::FALSE);
        for clock in [Clock::Local, Clock::Offset].into_iter().chain(named) {
            let found: Vec<Lit> = symbols.iter().map(|symbol| self.has_time(symbol, clock)).collect();
            let has_this = self.terms.any(found);
            let has_both = self.terms.and(has_earlier, has_this);
            are_mixed = self.terms.or(are_mixed, has_both);
            has_earlier = self.terms.or(has_earlier, has_this);
        }
        self.fail(are_mixed, Cause::Clocks);
    }

    fn has_time(&mut self, symbol: &Symbol, clock: Clock) -> Lit {
        let has = match &symbol.form {
            Form::Time(..) => self.is_on(symbol, clock),
            Form::List(items) => self.some(items, |lowering, item| lowering.has_time(item, clock)),
            _ => Lit::FALSE,
        };
        self.terms.and(!symbol.is_null, has)
    }
}
