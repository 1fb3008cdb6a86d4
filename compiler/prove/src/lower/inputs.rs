//! Any value of a shape, and from a model back to a value.

use std::sync::Arc;

use spine_core::domain::{Ordered, Set};
use spine_core::feel::expr::Type;
use spine_core::shape::{self, List, Object, Scalar, Shape};
use spine_core::temporal::{Clock, DAY, Unit};
use spine_core::value::Value;

use super::{Detail, Form, Item, Lowering, Symbol};
use crate::example::{Spot, usual};
use crate::solve::Model;
use crate::term::{LOCAL, Lit, Marks, Month, Num, Probe, Range, Rational, Sort, Terms};

/// No machine holds a longer list.
pub const LONGEST_LIST: i64 = 1 << 40;
/// A list that can be no longer than this is spelt out: in a sketch, and in a whole lowering.
const SHORT_LISTS: [usize; 2] = [3, 6];
const LONGEST_EXAMPLE: usize = 500;

pub struct Place {
    pub shape: Shape,
    pub marks: Marks,
    spot: Spot,
    is_input: bool,
    fields: Vec<(String, Symbol)>,
}

impl Place {
    pub fn names(&self) -> Vec<Arc<str>> {
        match self.shape.inner() {
            shape::Form::Object(object) => object.names().map(Arc::from).collect(),
            shape::Form::Union(union) => union.names().into_iter().map(Arc::from).collect(),
            _ => Vec::new(),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn flag(&mut self, marks: Marks, usual: Option<bool>) -> Lit {
        let bit = self.terms.unknown(Range::integers(0, 1), marks, usual.map(|truth| i64::from(truth).into()));
        self.terms.above(bit, &Rational::ONE, false)
    }

    /// That it is the first of so many, the second, and so on.
    pub fn one_of(&mut self, count: usize, marks: Marks, is_input: bool) -> Vec<Lit> {
        let which = self.terms.unknown(Range::integers(0, count as i64 - 1), marks, is_input.then_some(Rational::ZERO));
        (0..count as i64).map(|place| self.terms.is(which, &place.into())).collect()
    }

    pub fn input(&mut self, shape: &Shape, spot: &Spot) -> Symbol {
        self.terms.origin = None;
        self.fresh(shape, spot, 0, true)
    }

    pub(super) fn fresh(&mut self, shape: &Shape, spot: &Spot, marks: Marks, is_input: bool) -> Symbol {
        if !self.visit(1) {
            return Symbol::NULL;
        }
        let spot = spot.entering(shape);
        let is_null = if shape.may_be_null() { self.flag(marks, is_input.then_some(true)) } else { Lit::FALSE };
        let form = match shape.inner() {
            shape::Form::Scalar(scalar, set) => self.fresh_scalar(scalar, set, &spot, marks, is_input),
            shape::Form::List(list) => Symbol::list(self.fresh_items(list, &spot, marks, is_input)).form,
            shape::Form::Object(_) | shape::Form::Union(_) => {
                self.places.push(Place { shape: shape.clone(), marks, spot, is_input, fields: Vec::new() });
                Form::Place(self.places.len() - 1)
            }
            shape::Form::Checked(_) | shape::Form::Opaque => {
                Form::Number(self.terms.unknown(Range::default(), marks, None))
            }
        };
        Symbol { is_null, form }
    }

    fn fresh_scalar(&mut self, scalar: &Scalar, set: &Set, spot: &Spot, marks: Marks, is_input: bool) -> Form {
        // An optional fact whose set is empty is null, and its form must not make that impossible too.
        let set = if set.is_empty() { &scalar.full_set() } else { set };
        let usual = is_input.then(|| usual::single(set, spot));
        let members = match set {
            Set::Open if is_input && self.is_for_examples() => self.world.spellings(spot),
            Set::Ordered(ordered) if ordered.unit.is_some_and(Unit::has_clock) => None,
            _ => set.members().map(|members| members.into_iter().filter(|member| set.contains(member)).collect()),
        };
        if let Some(members) = members.filter(|members| !members.is_empty()) {
            let ways = self.one_of(members.len(), marks, is_input);
            let arms = ways.into_iter().zip(&members).map(|(when, member)| (when, self.literal(member))).collect();
            return self.choose(arms).form;
        }
        let usual = usual.map(|usual| self.terms.encode(&usual));
        match set {
            Set::Ordered(ordered) => self.fresh_number(ordered, marks, usual),
            _ => {
                let any_text = Range { low: Some(Rational::ZERO), ..Range::default() };
                Form::Number(self.terms.unknown(any_text, marks, usual.map(|(text, _)| text)))
            }
        }
    }

    fn fresh_number(&mut self, set: &Ordered, marks: Marks, usual: Option<(Rational, Rational)>) -> Form {
        let mut range = Range::of_set(set);
        if range.step.is_none() && matches!(self.detail, Detail::Examples { is_round: true, .. }) {
            let step = Rational::power_of_ten(if set.unit.is_some() { 0 } else { -2 });
            let round = Range { step: Some(step), ..range.clone() }.on_its_step();
            range = if round.high.is_none() || round.low < round.high { round } else { range };
        }
        let (usual_number, usual_zone) = usual.unzip();
        let number = self.terms.unknown(range, marks, usual_number);
        let is_inside = self.is_in_intervals(number, &set.intervals);
        self.terms.assume(number, is_inside);
        self.terms.mark_as_decimal(number);
        let Some(unit) = set.unit.filter(|unit| unit.has_clock()) else { return Form::Number(number) };
        // The value of a node below may be in a named zone, or before the year 0. An example is of facts, which are not.
        let (mut lowest, mut highest) = self.terms.zone_bounds(unit);
        if self.is_for_examples() {
            (lowest, highest) = (1 - LOCAL, LOCAL);
            let is_written = self.terms.above(number, &(Month(0).first_day() * DAY - DAY).into(), false);
            self.terms.assume(number, is_written);
        }
        match set.clock {
            Some(Clock::Local) => (lowest, highest) = (LOCAL, LOCAL),
            Some(Clock::Offset) => highest = LOCAL - 1,
            Some(Clock::Zone(named)) => {
                lowest = self.terms.named_zone(unit, named);
                highest = lowest;
            }
            None => {}
        }
        let zone = self.terms.unknown(Range::integers(lowest, highest), marks, usual_zone);
        if set.unit == Some(Unit::Time) {
            let local = self.on_its_clock(number, zone);
            let ends = [self.terms.above(local, &Rational::ZERO, false), self.terms.below(local, &DAY.into(), true)];
            ends.into_iter().for_each(|end| self.terms.assume(number, end));
        }
        Form::Time(number, zone)
    }

    /// Whether a list of this shape has a probe, in place of an item for each place.
    pub fn is_probed(&self, list: &List) -> bool {
        let short = SHORT_LISTS[usize::from(self.detail == Detail::Whole)];
        !self.is_for_examples() && list.max.is_none_or(|max| max > short)
    }

    fn fresh_items(&mut self, list: &List, spot: &Spot, marks: Marks, is_input: bool) -> Vec<Item> {
        let fewest = list.min.min(list.max.unwrap_or(usize::MAX));
        if self.is_probed(list) {
            self.is_sketchy |= list.max.is_some_and(|max| max <= SHORT_LISTS[1]);
            return vec![self.probed_item(&list.item, spot, (fewest, list.max), marks, is_input)];
        }
        let (distinct, longest) = match self.detail {
            Detail::Examples { distinct, longest, .. } => (distinct, longest.max(fewest).min(LONGEST_EXAMPLE)),
            _ => (usize::MAX, usize::MAX),
        };
        let longest = longest.min(list.max.unwrap_or(usize::MAX));
        let lengths = Range::integers(fewest.min(longest) as i64, longest as i64);
        let length = self.terms.unknown(lengths, marks, is_input.then(|| (fewest as i64).into()));
        self.lengths.push(length);
        let mut items: Vec<Item> = Vec::new();
        for place in 0..longest {
            let value = match items.last().filter(|_| place >= distinct) {
                Some(last) => last.value.clone(),
                None => self.fresh(&list.item, spot, marks, is_input),
            };
            items.push(Item::single(self.terms.above(length, &(place as i64).into(), true), value));
        }
        items
    }

    pub fn probed_item(
        &mut self,
        shape: &Shape,
        spot: &Spot,
        lengths: (usize, Option<usize>),
        marks: Marks,
        is_input: bool,
    ) -> Item {
        let probe = self.probe(lengths, marks, is_input);
        Item { is_there: Lit::TRUE, value: self.fresh(shape, spot, marks | probe.mark, is_input), probe: Some(probe) }
    }

    pub(super) fn probe(&mut self, (fewest, most): (usize, Option<usize>), marks: Marks, is_input: bool) -> Probe {
        let [fewest, most] = [Some(fewest), most].map(|end| end.map_or(LONGEST_LIST, |end| end.min(1 << 40) as i64));
        let length = self.terms.unknown(Range::integers(fewest, most), marks, is_input.then(|| fewest.into()));
        self.lengths.push(length);
        self.is_overgrown |= self.probes >= Marks::BITS;
        self.probes += 1;
        Probe { length, mark: 1 << ((self.probes - 1) % Marks::BITS) }
    }

    pub(super) fn field_of_place(&mut self, place: usize, name: &str) -> Symbol {
        let own = &self.places[place];
        if let Some((_, known)) = own.fields.iter().find(|(known, _)| known == name) {
            return known.clone();
        }
        let (shape, spot, marks, is_input) = (own.shape.clone(), own.spot.at(name), own.marks, own.is_input);
        let of_object = |lowering: &mut Self, object: &Object| match object.position(name) {
            Some(field) => lowering.fresh(&object.fields[field].shape, &spot, marks, is_input),
            None => Symbol::NULL,
        };
        let field = match shape.inner() {
            shape::Form::Object(object) => of_object(self, object),
            shape::Form::Union(union) if name == union.tag => {
                self.fresh(&Shape::scalar(Scalar::Enum(union.tags.clone())), &spot, marks, is_input)
            }
            shape::Form::Union(union) => {
                let tag = self.field_of_place(place, &union.tag);
                let mut arms = Vec::new();
                for (variant, word) in union.variants.iter().zip(&union.tags.words) {
                    arms.push((self.is_literal(&tag, &Value::String(word.clone())), of_object(self, variant)));
                }
                self.choose(arms)
            }
            _ => Symbol::NULL,
        };
        self.places[place].fields.push((name.to_owned(), field.clone()));
        field
    }

    /// Any value that is like one of these, and within the same bounds.
    pub(super) fn fresh_like(&mut self, symbols: &[Symbol], marks: Marks) -> Symbol {
        let likeness = |symbol: &Symbol| {
            let is_null = if symbol.is_null == Lit::FALSE { Lit::FALSE } else { self.flag(marks, None) };
            let form = match &symbol.form {
                Form::Null => return Symbol::NULL,
                Form::Truth(_) => Form::Truth(self.flag(marks, None)),
                Form::Number(number) => Form::Number(self.number_like(*number, marks)),
                Form::Time(amount, zone) => {
                    Form::Time(self.number_like(*amount, marks), self.number_like(*zone, marks))
                }
                Form::List(items) => self.fresh_list_of(items, marks).form,
                Form::Object(fields) => {
                    let like = |(name, field): &(Arc<str>, Symbol)| {
                        (name.clone(), self.fresh_like(std::slice::from_ref(field), marks))
                    };
                    Form::Object(fields.iter().map(like).collect())
                }
                Form::Place(place) => {
                    self.fresh(&self.places[*place].shape.clone(), &Spot::default(), marks, false).form
                }
            };
            Symbol { is_null, form }
        };
        let values: Vec<Symbol> = symbols.iter().map(likeness).collect();
        let ways = self.one_of(values.len().max(1), marks, false);
        self.choose(ways.into_iter().zip(values).collect())
    }

    fn number_like(&mut self, number: Num, marks: Marks) -> Num {
        let Some(cases) = self.terms.listed(number) else {
            return self.terms.unknown(self.terms[number].range.clone(), marks, None);
        };
        let ways = self.one_of(cases.len(), marks, false);
        let cases = ways.into_iter().zip(cases).map(|(when, (_, value))| (when, value)).collect();
        self.terms.by_cases(cases, Terms::constant)
    }

    /// Any list of values that are like those of some items.
    pub(super) fn fresh_list_of(&mut self, items: &[Item], marks: Marks) -> Symbol {
        let probe = self.probe((0, None), marks, false);
        let mut values: Vec<Symbol> = items.iter().map(|item| item.value.clone()).collect();
        values.dedup();
        let value = self.fresh_like(&values, marks | probe.mark);
        Symbol::list((!items.is_empty()).then_some(Item { is_there: Lit::TRUE, value, probe: Some(probe) }))
    }

    /// The value that a model gives an input. `None` if there is no such value.
    pub fn read(&mut self, model: &Model, symbol: &Symbol, shape: &Shape, spot: &Spot) -> Option<Value> {
        if model.is_given(&self.terms, symbol.is_null) {
            return Some(Value::Null);
        }
        let spot = &spot.entering(shape);
        let fields = |lowering: &mut Self, object: &Object| -> Option<Vec<Value>> {
            let read = |field: &shape::Field| {
                let own = lowering.field(symbol, &field.name);
                lowering.read(model, &own, &field.shape, &spot.at(&field.name))
            };
            object.fields.iter().map(read).collect()
        };
        Some(match shape.inner() {
            shape::Form::Scalar(scalar, _) => {
                let parts = [self.number(symbol), self.zone(symbol)];
                let [number, zone] = parts.map(|part| model.given(&self.terms, part));
                // A third is no decimal, but one that is near it may do as well.
                let near = if number.places().is_some() || scalar.is_text() {
                    number
                } else {
                    number.nearest(&Rational::power_of_ten(-9))
                };
                self.terms.decode(Sort::of(&Type::of_scalar(scalar)), &near, &zone)?
            }
            // Nothing can read the places of a mixed tuple, so its schema chooses them.
            shape::Form::List(list) if list.is_tuple && matches!(list.item.inner(), shape::Form::Opaque) => {
                usual::present(shape, spot)
            }
            shape::Form::List(list) => {
                let mut values = Vec::new();
                for item in self.items(symbol).iter() {
                    let copies =
                        item.probe.map_or(Some(1), |probe| model.given(&self.terms, probe.length).to_integer());
                    let copies = usize::try_from(copies?).ok().filter(|copies| *copies <= LONGEST_EXAMPLE)?;
                    if copies > 0 && model.is_given(&self.terms, item.is_there) {
                        values.extend(std::iter::repeat_n(self.read(model, &item.value, &list.item, spot)?, copies));
                    }
                }
                Value::list(values)
            }
            shape::Form::Object(object) => Value::Object(fields(self, object)?),
            shape::Form::Union(union) => {
                let tag = self.field(symbol, &union.tag);
                let tag = self.read(model, &tag, &Shape::scalar(Scalar::String), spot)?;
                let variant = union.tags.words.iter().position(|word| Some(&**word) == tag.as_str())?;
                Value::Variant(variant as u32, fields(self, &union.variants[variant])?.into())
            }
            shape::Form::Checked(_) | shape::Form::Opaque => usual::present(shape, spot),
        })
    }
}
