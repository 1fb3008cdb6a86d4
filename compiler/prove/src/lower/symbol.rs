//! A value of any type, as terms.

use std::rc::Rc;
use std::sync::Arc;

use spine_core::value::Value;

use super::Lowering;
use crate::term::{Lit, Marks, Num, Probe};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub is_null: Lit,
    /// What it is where it is not null.
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Null,
    Truth(Lit),
    Number(Num),
    /// Its amount, and its zone.
    Time(Num, Num),
    List(Rc<[Item]>),
    Object(Rc<[(Arc<str>, Symbol)]>),
    /// An object whose fields get their terms when they are first read.
    Place(usize),
}

/// A place in a list. With a probe, it is a place for each item of the probe's own list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub is_there: Lit,
    pub value: Symbol,
    pub probe: Option<Probe>,
}

impl Symbol {
    pub const NULL: Self = Self { is_null: Lit::TRUE, form: Form::Null };

    pub fn of(form: Form) -> Self {
        Self { is_null: Lit::FALSE, form }
    }

    pub fn truth(truth: Lit) -> Self {
        Self::of(Form::Truth(truth))
    }

    pub fn number(number: Num) -> Self {
        Self::of(Form::Number(number))
    }

    pub fn list(items: impl IntoIterator<Item = Item>) -> Self {
        Self::of(Form::List(items.into_iter().filter(|item| item.is_there != Lit::FALSE).collect()))
    }

    pub fn object<'n>(fields: impl IntoIterator<Item = (&'n str, Self)>) -> Self {
        Self::of(Form::Object(fields.into_iter().map(|(name, value)| (name.into(), value)).collect()))
    }

    pub fn holds_objects(&self) -> bool {
        match &self.form {
            Form::Object(_) | Form::Place(_) => true,
            Form::List(items) => items.iter().any(|item| item.value.holds_objects()),
            _ => false,
        }
    }
}

impl Item {
    pub fn single(is_there: Lit, value: Symbol) -> Self {
        Self { is_there, value, probe: None }
    }
}

/// Whether each is one item or none, so that their order is known.
pub fn are_spelt(items: &[Item]) -> bool {
    items.iter().all(|item| item.probe.is_none())
}

impl Lowering<'_> {
    /// Objects must be contexts.
    pub fn literal(&mut self, value: &Value) -> Symbol {
        match value {
            Value::Null | Value::Object(_) | Value::Variant(..) => Symbol::NULL,
            Value::Boolean(truth) => Symbol::truth(Lit::of(*truth)),
            Value::List(items) => Symbol::list(items.iter().map(|item| Item::single(Lit::TRUE, self.literal(item)))),
            Value::Context(entries) => {
                Symbol::object(entries.iter().map(|(name, value)| (&**name, self.literal(value))))
            }
            single => {
                let (number, zone) = self.terms.encode(single);
                let number = self.terms.constant(number);
                match single.clock() {
                    Some(_) => Symbol::of(Form::Time(number, self.terms.constant(zone))),
                    None => Symbol::number(number),
                }
            }
        }
    }

    /// The checker rules this out. If it is wrong, nothing is proved.
    pub(super) fn mistyped<T>(&mut self, anything: T) -> T {
        self.is_overgrown = true;
        anything
    }

    pub fn is_true(&mut self, symbol: &Symbol) -> Lit {
        self.is(symbol, true)
    }

    /// Null is neither.
    pub(super) fn is(&mut self, symbol: &Symbol, truth: bool) -> Lit {
        match symbol.form {
            Form::Truth(own) => self.terms.and(!symbol.is_null, own.is(truth)),
            Form::Null => Lit::FALSE,
            _ => self.mistyped(Lit::FALSE),
        }
    }

    /// Of a single value. False is 0, and true is 1.
    pub fn number(&mut self, symbol: &Symbol) -> Num {
        match symbol.form {
            Form::Number(number) | Form::Time(number, _) => number,
            Form::Truth(truth) => self.terms.pick(truth, Num::ONE, Num::ZERO),
            Form::Null => Num::ZERO,
            _ => self.mistyped(Num::ZERO),
        }
    }

    pub fn zone(&self, symbol: &Symbol) -> Num {
        if let Form::Time(_, zone) = symbol.form { zone } else { Num::ZERO }
    }

    pub fn items(&mut self, symbol: &Symbol) -> Rc<[Item]> {
        match &symbol.form {
            Form::List(items) => items.clone(),
            Form::Null => Rc::default(),
            _ => self.mistyped(Rc::default()),
        }
    }

    /// A field of an object, or that field of each item of a list. It is null if the object is, or has no such field.
    pub fn field(&mut self, of: &Symbol, name: &str) -> Symbol {
        let field = match &of.form {
            Form::Object(fields) => {
                fields.iter().find(|(own, _)| &**own == name).map_or(Symbol::NULL, |(_, field)| field.clone())
            }
            Form::Place(place) => self.field_of_place(*place, name),
            Form::List(items) => {
                Symbol::list(items.iter().map(|item| Item { value: self.field(&item.value, name), ..item.clone() }))
            }
            _ => Symbol::NULL,
        };
        Symbol { is_null: self.terms.or(of.is_null, field.is_null), ..field }
    }

    /// The same object, with another value at the end of these names.
    pub fn with_field(&mut self, of: &Symbol, names: &[&str], new: Symbol) -> Symbol {
        let Some((first, rest)) = names.split_first() else { return new };
        let present = Symbol::of(of.form.clone());
        let mut fields: Vec<(Arc<str>, Symbol)> = Vec::new();
        for name in self.names([of]) {
            let field = self.field(&present, &name);
            fields.push((name, field));
        }
        let place = fields.iter().position(|(name, _)| &**name == *first).unwrap_or_else(|| {
            fields.push(((*first).into(), Symbol::NULL));
            fields.len() - 1
        });
        fields[place].1 = self.with_field(&fields[place].1, rest, new);
        Symbol { is_null: of.is_null, form: Form::Object(fields.into()) }
    }

    /// The fields that any of some objects has, sorted.
    pub(super) fn names<'s>(&self, objects: impl IntoIterator<Item = &'s Symbol>) -> Vec<Arc<str>> {
        let mut names = Vec::new();
        for object in objects {
            match &object.form {
                Form::Object(fields) => names.extend(fields.iter().map(|(name, _)| name.clone())),
                Form::Place(place) => names.extend(self.places[*place].names()),
                _ => {}
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// The probes that it depends on. A list does not depend on its own.
    pub(super) fn marks(&self, symbol: &Symbol) -> Marks {
        let of_item = |item: &Item| {
            let marks = self.terms.marks(item.is_there) | self.marks(&item.value);
            item.probe.map_or(marks, |probe| marks & !probe.mark | self.terms[probe.length].marks)
        };
        self.terms.marks(symbol.is_null)
            | match &symbol.form {
                Form::Null => 0,
                Form::Truth(truth) => self.terms.marks(*truth),
                Form::Number(number) => self.terms[*number].marks,
                Form::Time(amount, zone) => self.terms[*amount].marks | self.terms[*zone].marks,
                Form::List(items) => items.iter().fold(0, |marks, item| marks | of_item(item)),
                Form::Object(fields) => fields.iter().fold(0, |marks, (_, field)| marks | self.marks(field)),
                Form::Place(place) => self.places[*place].marks,
            }
    }

    /// Whether some value depends on the very probe of a list, as inside another loop over that list.
    /// The one probe cannot stand for the items of both.
    pub(super) fn is_tangled<'s>(&self, items: &[Item], with: impl IntoIterator<Item = &'s Symbol>) -> bool {
        let own = items.iter().filter_map(|item| item.probe).fold(0, |marks, probe| marks | probe.mark);
        own != 0 && with.into_iter().any(|symbol| self.marks(symbol) & own != 0)
    }

    pub fn pick(&mut self, condition: Lit, then: Symbol, otherwise: Symbol) -> Symbol {
        self.choose(vec![(condition, then), (!condition, otherwise)])
    }

    /// Exactly one of the conditions must hold, in every case.
    pub fn choose(&mut self, mut arms: Vec<(Lit, Symbol)>) -> Symbol {
        arms.retain(|(when, _)| *when != Lit::FALSE);
        if !self.visit(arms.len()) || arms.iter().all(|(_, arm)| *arm == arms[0].1) {
            return arms.pop().map_or(Symbol::NULL, |(_, only)| only);
        }
        let nulls: Vec<Lit> = arms.iter().map(|(when, arm)| self.terms.and(*when, arm.is_null)).collect();
        let is_null = self.terms.any(nulls);
        // Where it is null, its form may be that of any other arm.
        let (blank, mut arms): (Vec<_>, Vec<_>) = arms.into_iter().partition(|(_, arm)| arm.form == Form::Null);
        let Some((first, _)) = arms.first_mut() else { return Symbol::NULL };
        *first = self.terms.any(blank.iter().map(|(when, _)| *when).chain([*first]));
        arms.iter_mut().for_each(|(_, arm)| arm.is_null = Lit::FALSE);
        Symbol { is_null, form: self.choose_form(&arms) }
    }

    fn choose_form(&mut self, arms: &[(Lit, Symbol)]) -> Form {
        let number = |lowering: &mut Self, part: fn(&mut Self, &Symbol) -> Num| {
            let arms = arms.iter().map(|(when, arm)| (*when, part(lowering, arm))).collect();
            lowering.terms.choice(arms)
        };
        match &arms[0].1.form {
            only if arms.iter().all(|(_, arm)| arm.form == *only) => only.clone(),
            Form::Null => Form::Null,
            Form::Truth(_) => {
                let ways: Vec<Lit> = arms.iter().map(|(when, arm)| self.is_true_with(*when, arm)).collect();
                Form::Truth(self.terms.any(ways))
            }
            Form::Number(_) => Form::Number(number(self, Self::number)),
            Form::Time(..) => Form::Time(number(self, Self::number), number(self, |lowering, arm| lowering.zone(arm))),
            Form::List(_) => self.choose_list(arms).form,
            Form::Object(_) | Form::Place(_) => {
                let names = self.names(arms.iter().map(|(_, arm)| arm));
                if arms.iter().any(|(_, arm)| self.names([arm]) != names) {
                    self.has_forgotten_keys = true;
                    self.is_overgrown |= self.compares_forgotten_keys();
                }
                let field = |name: Arc<str>| {
                    let arms = arms.iter().map(|(when, arm)| (*when, self.field(arm, &name))).collect();
                    (name, self.choose(arms))
                };
                Form::Object(names.into_iter().map(field).collect())
            }
        }
    }

    fn is_true_with(&mut self, condition: Lit, symbol: &Symbol) -> Lit {
        let is_true = self.is_true(symbol);
        self.terms.and(condition, is_true)
    }

    fn choose_list(&mut self, arms: &[(Lit, Symbol)]) -> Symbol {
        let lists: Vec<(Lit, Rc<[Item]>)> = arms.iter().map(|(when, arm)| (*when, self.items(arm))).collect();
        if lists.iter().all(|(_, items)| are_spelt(items)) {
            let longest = lists.iter().map(|(_, items)| items.len()).max().unwrap_or(0);
            return Symbol::list((0..longest).map(|place| self.choose_item(&lists, place)).collect::<Vec<_>>());
        }
        if lists.iter().any(|(when, items)| self.is_tangled(items, [&Symbol::truth(*when)])) {
            let inputs = arms.iter().flat_map(|(when, arm)| [Symbol::truth(*when), arm.clone()]).collect();
            let all: Vec<Item> = lists.iter().flat_map(|(_, items)| items.to_vec()).collect();
            return self.list_of_some("a choice of lists", inputs, &all);
        }
        let mut all = Vec::new();
        for (when, items) in lists {
            all.extend(items.iter().map(|item| Item { is_there: self.terms.and(when, item.is_there), ..item.clone() }));
        }
        Symbol::list(all)
    }

    fn choose_item(&mut self, lists: &[(Lit, Rc<[Item]>)], place: usize) -> Item {
        let (mut ways, mut values, mut spare) = (Vec::new(), Vec::new(), Vec::new());
        for (when, items) in lists {
            match items.get(place) {
                Some(item) => {
                    ways.push((*when, Symbol::truth(item.is_there)));
                    values.push((*when, item.value.clone()));
                }
                None => {
                    ways.push((*when, Symbol::truth(Lit::FALSE)));
                    spare.push(*when);
                }
            }
        }
        values[0].0 = self.terms.any(spare.into_iter().chain([values[0].0]));
        let is_there = self.choose(ways);
        Item::single(self.is_true(&is_there), self.choose(values))
    }
}
