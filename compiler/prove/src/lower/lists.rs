//! The functions that rearrange lists. Where a list has a probe, the order of its items is not followed.

use spine_core::feel::expr::{Expr, Type};
use spine_core::feel::functions::ListOperation;

use super::inputs::LONGEST_LIST;
use super::symbol::are_spelt;
use super::{Cause, Form, Item, Lowering, Symbol};
use crate::term::{Applied, Lit, Num, Range, Rational, Sort, Terms};

/// A longer list is not sorted, nor rid of its repeats, since that takes a term for each pair of items.
const MOST_COMPARED: usize = 24;

impl Lowering<'_> {
    pub(super) fn list_call(&mut self, operation: ListOperation, call: &Expr, values: Vec<Symbol>) -> Symbol {
        let arguments = call.children();
        if operation == ListOperation::String {
            return self.as_text(&values[0], &arguments[0].ty);
        }
        let lists = match operation {
            ListOperation::Concatenate | ListOperation::Union => &values[..],
            ListOperation::Flatten | ListOperation::Split | ListOperation::Counted => &[],
            _ => &values[..1],
        };
        let mut items = Vec::new();
        for list in lists {
            self.fail(list.is_null, Cause::Arithmetic);
            items.extend(self.items(list).iter().cloned());
        }
        let singles = values.iter().map(|value| Item::single(Lit::TRUE, value.clone()));
        let name = operation.rust_name();
        let followed = match operation {
            ListOperation::Append => Some(Symbol::list(items.iter().cloned().chain(singles.clone().skip(1)))),
            ListOperation::Concatenate => Some(Symbol::list(items.clone())),
            ListOperation::Union => self.distinct(&items),
            ListOperation::Reverse => are_spelt(&items).then(|| Symbol::list(items.iter().rev().cloned())),
            ListOperation::Flatten => self.flattened(&Vec::from_iter(singles.clone())).map(Symbol::list),
            ListOperation::ItemAt => Some(self.item_at(&items, &values[1])),
            ListOperation::IndexOf => self.positions_of(&items, &values[1]),
            ListOperation::Sublist => Some(self.sublist(&items, &values)),
            ListOperation::Remove | ListOperation::InsertBefore | ListOperation::Replace | ListOperation::Counted => {
                let fails = self.unknown_truth(&format!("{name} fails"), values.clone());
                self.fail(fails, Cause::Arithmetic);
                None
            }
            ListOperation::Split | ListOperation::String | ListOperation::Mode => None,
        };
        followed.unwrap_or_else(|| match operation {
            ListOperation::Reverse => self.reordered(name, values, &items),
            ListOperation::Union | ListOperation::Remove | ListOperation::Mode => self.thinned(name, values, &items),
            _ => self.stand_in(name.to_owned(), values, &call.ty.shape("")),
        })
    }

    /// A list that is not followed, though each of its items is one of these.
    pub(super) fn list_of_some(&mut self, name: &str, inputs: Vec<Symbol>, items: &[Item]) -> Symbol {
        self.unknown(name.to_owned(), inputs, |lowering, marks| lowering.fresh_list_of(items, marks))
    }

    /// The same, where it has each of them once.
    fn reordered(&mut self, name: &str, inputs: Vec<Symbol>, items: &[Item]) -> Symbol {
        self.counted_as(name, inputs, items, Terms::equal)
    }

    /// The same, where it has each of them at most once.
    pub(super) fn thinned(&mut self, name: &str, inputs: Vec<Symbol>, items: &[Item]) -> Symbol {
        self.counted_as(name, inputs, items, Terms::at_most)
    }

    fn counted_as(
        &mut self,
        name: &str,
        inputs: Vec<Symbol>,
        items: &[Item],
        relation: fn(&mut Terms, Num, Num) -> Lit,
    ) -> Symbol {
        let list = self.list_of_some(name, inputs, items);
        if let Some(probe) = self.items(&list).first().and_then(|item| item.probe) {
            let count = self.count(items);
            let holds = relation(&mut self.terms, probe.length, count);
            self.terms.assume(probe.length, holds);
        }
        list
    }

    fn as_text(&mut self, value: &Symbol, ty: &Type) -> Symbol {
        let text = match Sort::of(ty) {
            Sort::Text => Symbol::of(value.form.clone()),
            sort => self.applied(Applied::ToText, &[sort], std::slice::from_ref(value), &Type::String),
        };
        let null = Symbol::number(self.terms.word("null"));
        self.pick(value.is_null, null, text)
    }

    pub(super) fn distinct(&mut self, items: &[Item]) -> Option<Symbol> {
        if !are_spelt(items) || items.len() > MOST_COMPARED * 8 {
            return None;
        }
        let first_of_its_kind = |(place, item): (usize, &Item)| {
            let is_repeat = self.some(&items[..place], |lowering, earlier| lowering.are_equal(earlier, &item.value));
            Item::single(self.terms.and(item.is_there, !is_repeat), item.value.clone())
        };
        Some(Symbol::list(items.iter().enumerate().map(first_of_its_kind)))
    }

    fn flattened(&mut self, items: &[Item]) -> Option<Vec<Item>> {
        let mut leaves = Vec::new();
        for item in items {
            let Form::List(inner) = &item.value.form else {
                leaves.push(item.clone());
                continue;
            };
            let inner = self.flattened(inner)?;
            let is_plain = item.probe.is_none() && item.value.is_null == Lit::FALSE;
            if !is_plain || self.is_tangled(&inner, [&Symbol::truth(item.is_there)]) {
                return None;
            }
            leaves.extend(
                inner.into_iter().map(|leaf| Item { is_there: self.terms.and(item.is_there, leaf.is_there), ..leaf }),
            );
        }
        Some(leaves)
    }

    /// A position from the start, given one that is negative if it counts from the end.
    fn position_from_start(&mut self, position: &Symbol, count: Num) -> Num {
        let position = self.whole(position);
        let from_end = self.terms.sum(vec![(count, Rational::ONE), (position, Rational::ONE)], Rational::ONE);
        let is_negative = self.terms.below(position, &Rational::ZERO, true);
        self.terms.pick(is_negative, from_end, position)
    }

    fn item_at(&mut self, items: &[Item], position: &Symbol) -> Symbol {
        let count = self.count(items);
        let wanted = self.position_from_start(position, count);
        let ends = [self.terms.at_most(Num::ONE, wanted), self.terms.at_most(wanted, count)];
        let is_inside = self.terms.all(ends);
        if !are_spelt(items) {
            let values: Vec<Symbol> = items.iter().map(|item| item.value.clone()).collect();
            let inputs = vec![Symbol::list(items.to_vec()), Symbol::number(wanted)];
            let some = self.unknown("item".to_owned(), inputs, |lowering, marks| lowering.fresh_like(&values, marks));
            return self.pick(is_inside, some, Symbol::NULL);
        }
        let mut arms = Vec::new();
        for (item, at) in items.iter().zip(self.positions(items)) {
            let is_at = self.terms.equal(at, wanted);
            arms.push((self.terms.and(item.is_there, is_at), item.value.clone()));
        }
        arms.push((!self.terms.any(arms.iter().map(|arm| arm.0)), Symbol::NULL));
        let item = self.choose(arms);
        // Said so, it is plain from the ranges alone that a position within the list finds an item.
        let has_no_nulls = items.iter().all(|item| item.value.is_null == Lit::FALSE) && item.form != Form::Null;
        if has_no_nulls { Symbol { is_null: !is_inside, ..item } } else { item }
    }

    fn positions_of(&mut self, items: &[Item], wanted: &Symbol) -> Option<Symbol> {
        if self.is_tangled(items, [wanted]) {
            return None;
        }
        let positions = if are_spelt(items) { self.positions(items) } else { self.unknown_positions(items) };
        let found = |(item, at): (&Item, Num)| {
            let is_equal = self.are_equal(&item.value, wanted);
            Item { is_there: self.terms.and(item.is_there, is_equal), value: Symbol::number(at), probe: item.probe }
        };
        Some(Symbol::list(items.iter().zip(positions).map(found)))
    }

    /// Each is within the list, if its item is there.
    fn unknown_positions(&mut self, items: &[Item]) -> Vec<Num> {
        let count = self.count(items);
        let most = self.terms[count].range.high.as_ref().and_then(Rational::to_integer).unwrap_or(LONGEST_LIST << 20);
        let position = |(place, item): (usize, &Item)| {
            let make = |lowering: &mut Self, marks| {
                let own = item.probe.map_or(0, |probe| probe.mark);
                let at = lowering.terms.unknown(Range::integers(1, most.max(1)), marks | own, None);
                let ways = [lowering.terms.is(at, &Rational::ONE), lowering.terms.at_most(at, count)];
                let is_inside = lowering.terms.any(ways);
                lowering.terms.assume(at, is_inside);
                Symbol::number(at)
            };
            let at = self.unknown(format!("position {place}"), vec![Symbol::list(items.to_vec())], make);
            self.number(&at)
        };
        items.iter().enumerate().map(position).collect()
    }

    fn sublist(&mut self, items: &[Item], values: &[Symbol]) -> Symbol {
        let count = self.count(items);
        let (first, past_the_end) = (self.position_from_start(&values[1], count), self.terms.plus(count, Num::ONE));
        let ends = [self.terms.less(first, Num::ONE), self.terms.less(past_the_end, first)];
        let is_outside = self.terms.any(ends);
        self.fail(is_outside, Cause::Arithmetic);
        let length = values.get(2).map_or(count, |length| self.whole(length));
        let is_negative = self.terms.less(length, Num::ZERO);
        self.fail(is_negative, Cause::Arithmetic);
        if !are_spelt(items) {
            return self.thinned("sublist", values.to_vec(), items);
        }
        let (past, positions) = (self.terms.plus(first, length), self.positions(items));
        Symbol::list(items.iter().zip(positions).map(|(item, at)| {
            let all = [item.is_there, self.terms.at_most(first, at), self.terms.less(at, past)];
            Item::single(self.terms.all(all), item.value.clone())
        }))
    }

    /// Those with equal keys keep their order.
    pub(super) fn sorted(&mut self, items: &[Item], keys: &[Symbol], is_descending: bool) -> Symbol {
        let keyed = items.iter().zip(keys).map(|(item, key)| Item { value: key.clone(), ..item.clone() });
        let keyed = Symbol::list(keyed);
        self.check_clocks(&[&keyed]);
        if !are_spelt(items) || items.len() > MOST_COMPARED || keys.iter().any(|key| key.is_null != Lit::FALSE) {
            return self.reordered(&format!("sort {is_descending}"), vec![Symbol::list(items.to_vec()), keyed], items);
        }
        let keys: Vec<Num> = keys.iter().map(|key| self.number(key)).collect();
        // The items that are not there are sorted too, so that each place has exactly one.
        let mut ranks = Vec::new();
        for own in 0..items.len() {
            let mut before = Vec::new();
            for other in (0..items.len()).filter(|&other| other != own) {
                let (low, high) = if is_descending { (keys[own], keys[other]) } else { (keys[other], keys[own]) };
                let is_before = if other < own { self.terms.at_most(low, high) } else { self.terms.less(low, high) };
                before.push(Item::single(is_before, Symbol::NULL));
            }
            ranks.push(self.count(&before));
        }
        let at_place = |place: usize| {
            let ways: Vec<Lit> = ranks.iter().map(|&rank| self.terms.is(rank, &(place as i64).into())).collect();
            let is_there =
                self.choose(ways.iter().zip(items).map(|(when, item)| (*when, Symbol::truth(item.is_there))).collect());
            let value = self.choose(ways.iter().zip(items).map(|(when, item)| (*when, item.value.clone())).collect());
            Item::single(self.is_true(&is_there), value)
        };
        Symbol::list((0..items.len()).map(at_place))
    }
}
