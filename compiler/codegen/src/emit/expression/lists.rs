//! Lists whose items stay as they are: operands, or references to facts.
//!
//! One that exists already is an iterator. One that is computed hands each item to the code that uses it, so a
//! filter under `sum` or `count` is one loop, and makes no list. It pays just what making the list would cost.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::feel::expr::{Each, Expr, Op, Type};
use spine_core::feel::functions::ListOperation;
use spine_core::feel::plan::Mark;
use spine_core::shape::{Form, Shape};
use spine_core::value::Value;

use super::dynamic::slot_type;
use super::marks::{charge_path, keeping};
use super::places::step;
use super::{Emitter, Holding, arena_for, bare, local, operand_type};
use crate::emit::literals;
use crate::emit::paths::{self, Access};

/// A longer constant is read from its JSON on first use, since rustc takes its time over each item.
const MOST_WRITTEN_OUT: usize = 256;

#[derive(Clone)]
pub enum Item {
    /// Its type may be `Optional`.
    Operand(Type),
    /// A reference to an object or a union.
    Fact(Shape),
}

impl Item {
    /// Whether a variable may hold it. A list inside it would be copied each time that it is read, and for free.
    fn may_be_held(&self) -> bool {
        match self {
            Self::Operand(_) => true,
            Self::Fact(shape) => is_flat(shape),
        }
    }
}

fn is_flat(shape: &Shape) -> bool {
    matches!(&shape.form, Form::Object(object) if object.fields.iter().all(|field| field.shape.as_scalar().is_some()))
}

/// Emits the statements that use one item, given its expression. They cannot fail.
type Sink<'a> = &'a dyn Fn(TokenStream) -> TokenStream;

/// A loop, but for its body.
pub(super) struct Source {
    pub items: TokenStream,
    /// What the local is, given `each`.
    pub item: TokenStream,
    pub holding: Holding,
}

impl Emitter<'_> {
    /// `None` unless the list can keep its items as they are.
    pub fn item_of(&self, list: &Expr) -> Option<Item> {
        let slot = list.ty.item().filter(|_| !list.nullable)?;
        let is_operand = slot.split().0.is_scalar() && *slot.split().0 != Type::Null;
        let operand = || is_operand.then(|| Item::Operand(slot.clone()));
        // Choosing a list that a variable holds is free, so it must not be copied.
        let of_made = |list: &Expr| self.item_of(list).filter(|_| !matches!(list.op, Op::Column(_) | Op::Local(_)));
        match &list.op {
            Op::Fact(path) => match path.item_shape() {
                Some(shape) if shape.nullable => None,
                Some(shape @ Shape { form: Form::Object(_) | Form::Union(_), .. }) => Some(Item::Fact(shape.clone())),
                _ => operand(),
            },
            Op::Column(_) | Op::Local(_) => match self.variable(list)?.1 {
                Holding::Items(item) => Some(item),
                _ => None,
            },
            Op::Literal(Value::List(items)) if items.len() <= MOST_WRITTEN_OUT => operand(),
            Op::List(_) | Op::Each(Each::For, ..) => operand(),
            Op::Marked(Mark::Charge(_) | Mark::Keeping(_), list) => self.item_of(list),
            Op::Each(Each::Filter, _, source, _) => match self.item_of(source)? {
                Item::Operand(_) => operand(),
                fact => Some(fact).filter(|fact| fact.may_be_held() || source.as_path().is_some()),
            },
            Op::Field(of, name) => {
                let Item::Fact(shape) = self.item_of(of)? else { return None };
                operand().filter(|_| step(&shape, name).is_some_and(|step| step.shape.nullable == slot.split().1))
            }
            Op::If(_, then, otherwise) => {
                let is_alike = |branch: &Expr| matches!(of_made(branch), Some(Item::Operand(own)) if own == *slot);
                operand().filter(|_| is_alike(then) && is_alike(otherwise))
            }
            Op::Let(number, value, body) => {
                let holding = self.item_of(value).filter(Item::may_be_held).map_or(Holding::Plain, Holding::Items);
                self.with_local(*number, holding, || of_made(body))
            }
            Op::ListCall(function, arguments) if function.operation == ListOperation::IndexOf => {
                let is_plain = arguments[1].ty.is_scalar() && !arguments[1].nullable && list.compared_times().is_none();
                operand().filter(|_| is_plain && self.has_definite_operands(&arguments[0]))
            }
            _ => None,
        }
    }

    fn has_definite_operands(&self, list: &Expr) -> bool {
        matches!(self.item_of(list), Some(Item::Operand(slot)) if slot.is_scalar())
    }

    /// An `rt::Listed`, or a reference to one, for a variable to hold.
    pub(super) fn listed(&self, list: &Expr) -> Option<(TokenStream, Item)> {
        let item = self.item_of(list).filter(Item::may_be_held)?;
        if let Some((variable, _)) = self.variable(list) {
            return Some((quote!(&#variable), item));
        }
        let items = bare(self.collected(list));
        Some((quote!(rt::Listed::new(#items)), item))
    }

    /// Whether the list is a constant, or a choice between constants, as a dated one is.
    fn is_written_out(list: &Expr) -> bool {
        list.constant_lists().is_some()
    }

    /// An expression that coerces to a slice of the items.
    pub(super) fn slice(&self, list: &Expr) -> TokenStream {
        match &list.op {
            Op::Literal(Value::List(items)) => {
                let slot = list.ty.item().unwrap_or(&Type::Number);
                let (ty, items) = (slot_type(slot), items.iter().map(|item| literals::in_slot(item, slot)));
                quote!(({ const ITEMS: &[#ty] = &[#(#items),*]; ITEMS }))
            }
            Op::If(condition, then, otherwise) if Self::is_written_out(list) => {
                let condition = bare(self.is_true(condition));
                let [then, otherwise] = [then, otherwise].map(|branch| bare(self.slice(branch)));
                quote!((if #condition { #then } else { #otherwise }))
            }
            _ => {
                let items = self.variable(list).map_or_else(|| self.collected(list), |(variable, _)| variable);
                quote!((&#items[..]))
            }
        }
    }

    /// An iterator that can be cloned, if the items are there to go through.
    fn existing(&self, list: &Expr) -> Option<TokenStream> {
        Some(match &list.op {
            Op::Fact(path) => {
                let access = self.access(path, false);
                let (items, within) = (access.receiver(), paths::within_item(path, self.types));
                match (self.item_of(list)?, within) {
                    (Item::Operand(_), Some((access, shape))) if path.leaf().in_list => {
                        let operand = access.operand(shape);
                        quote!(#items.iter().map(|item| #operand))
                    }
                    (Item::Operand(_), _) => quote!(#items.iter().map(rt::operand)),
                    (Item::Fact(_), _) => quote!(#items.iter()),
                }
            }
            Op::Marked(Mark::Charge(charge), list) => {
                let (charge, items) = (charge_path(*charge), self.existing(list)?);
                quote!(rt::paid_items(budget, #charge, #items)?)
            }
            Op::Field(of, name) => {
                let (items, field) = (self.existing(of)?, self.field_of_item(of, name)?);
                quote!(#items.map(|item| #field))
            }
            Op::List(items) => {
                let (ty, is_optional) = list.ty.item()?.split();
                let items: Vec<_> = items.iter().map(|item| bare(self.lifted(item, is_optional, ty))).collect();
                let ty = slot_type(list.ty.item()?);
                if items.is_empty() { quote!(::core::iter::empty::<#ty>()) } else { quote!([#(#items),*].into_iter()) }
            }
            _ if Self::is_written_out(list) || self.variable(list).is_some() => {
                let slice = self.slice(list);
                quote!(#slice.iter().copied())
            }
            _ => return None,
        })
    }

    /// The operand in a field of `item`.
    fn field_of_item(&self, list: &Expr, name: &str) -> Option<TokenStream> {
        let Item::Fact(shape) = self.item_of(list)? else { return None };
        let step = step(&shape, name)?;
        Some(paths::below(Access::Reference(quote!(item)), &shape, &step, self.types).operand(&step.shape))
    }

    /// Statements that compute the list, and hand each item to `sink`.
    fn feed(&self, list: &Expr, sink: Sink<'_>) -> TokenStream {
        if let Some(items) = self.existing(list) {
            let used = sink(quote!(item));
            return quote!(for item in #items { #used });
        }
        match &list.op {
            Op::Marked(Mark::Charge(charge), list) => {
                let (cost, charge) = (self.temporary("cost"), charge_path(*charge));
                let fed = self.feed(list, &|item| {
                    let (named, used) = (named(item), sink(quote!(item)));
                    quote!(#named #cost.add(&item); #used)
                });
                quote!(let mut #cost = rt::Cost::new(#charge); #fed #cost.pay(budget)?;)
            }
            Op::Marked(Mark::Keeping(slots), list) => {
                let (cells, fed) = (keeping(slots), self.feed(list, sink));
                quote!({ #cells #fed })
            }
            Op::Field(of, name) => self.feed(of, &|item| {
                let (named, used) = (named(item), sink(self.field_of_item(of, name).unwrap_or_default()));
                quote!(#named #used)
            }),
            Op::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (bare(self.is_true(condition)), self.feed(then, sink), self.feed(otherwise, sink));
                quote!(if #condition { #then } else { #otherwise })
            }
            Op::Let(number, value, body) => self.bound(*number, value, || self.feed(body, sink)),
            Op::Each(each, number, source, body) => self.feed_by_loop(list, *each, *number, source, body, sink),
            Op::ListCall(_, arguments) => {
                let (items, wanted) = (self.iterated(&arguments[0]), bare(self.value(&arguments[1])));
                let used = sink(quote!(rt::Number::from(place + 1)));
                quote!({
                    let (items, wanted) = (#items, #wanted);
                    for (place, each) in items.enumerate() { if each == wanted { #used } }
                })
            }
            _ => unreachable!("`item_of` takes no other list"),
        }
    }

    fn feed_by_loop(
        &self,
        list: &Expr,
        each: Each,
        number: usize,
        source: &Expr,
        body: &Expr,
        sink: Sink<'_>,
    ) -> TokenStream {
        let (ty, is_optional) = list.ty.item().unwrap_or(&Type::Other).split();
        let Source { items, item, holding } = self.source(source);
        let turn = self.with_local(number, holding, || {
            if each == Each::For {
                let (value, used) = (bare(self.lifted(body, is_optional, ty)), sink(quote!(item)));
                // A string outlives its turn.
                let arena = arena_for(&value).filter(|_| *ty != Type::String);
                return quote!(#arena let item = #value; #used);
            }
            let condition = bare(self.is_true(body));
            let (arena, used) = (arena_for(&condition), sink(quote!(item)));
            // The checker may know that the condition leaves out every null.
            let is_narrowed = !is_optional && source.ty.item().is_some_and(|slot| slot.split().1);
            let kept = if is_narrowed { quote!(rt::present(each)?) } else { quote!(each) };
            quote!(#arena if #condition { let item = #kept; #used })
        });
        let local = local(number);
        quote!(for each in #items { let #local = #item; #turn })
    }

    /// What a loop goes through.
    pub(super) fn source(&self, list: &Expr) -> Source {
        let in_place = |items| Source { items, item: quote!(each), holding: Holding::Plain };
        match (self.item_of(list), list.as_path()) {
            (Some(Item::Operand(_)), _) => in_place(self.iterated(list)),
            // The plan reads the items of a fact by their paths.
            (_, Some(path)) => {
                let access = self.access(path, false);
                let items = access.receiver();
                in_place(quote!(#items.iter()))
            }
            (Some(Item::Fact(shape)), _) if is_flat(&shape) => {
                Source { holding: Holding::Fact(shape), ..in_place(self.iterated(list)) }
            }
            _ => self.dynamic_source(list),
        }
    }

    /// The whole list, as an `rt::Short`.
    pub fn collected(&self, list: &Expr) -> TokenStream {
        if let Some(items) = self.existing(list) {
            return quote!(rt::gathered(#items));
        }
        let kept = self.temporary("list");
        let fed = self.feed(list, &|item| quote!(#kept.push(#item);));
        quote!(({ let mut #kept = rt::Short::new(); #fed #kept }))
    }

    fn iterated(&self, list: &Expr) -> TokenStream {
        self.existing(list).unwrap_or_else(|| {
            let items = self.collected(list);
            quote!(#items.into_iter())
        })
    }

    /// An iterator over the operands in any list of scalars. `item` is their type, if it is empty.
    pub(super) fn operands(&self, list: &Expr, item: &Type) -> TokenStream {
        match &list.op {
            _ if self.has_definite_operands(list) => self.iterated(list),
            Op::List(items) if items.is_empty() => {
                let item = operand_type(item);
                quote!(::core::iter::empty::<#item>())
            }
            _ => {
                let items = self.taken(&self.dynamic(list), &Type::List(item.clone().into()));
                quote!(#items.into_iter())
            }
        }
    }

    pub(super) fn sum(&self, list: &Expr) -> TokenStream {
        if !self.has_definite_operands(list) {
            let items = self.operands(list, &Type::Number);
            return quote!(rt::Number::sum(#items)?);
        }
        if let Some(items) = self.existing(list) {
            return quote!(rt::Number::sum(#items)?);
        }
        let sum = self.temporary("sum");
        let fed = self.feed(list, &|item| quote!(#sum.add(#item);));
        quote!(({ let mut #sum = rt::Sum::EMPTY; #fed #sum.total()? }))
    }

    pub(super) fn count(&self, list: &Expr) -> TokenStream {
        let items = if let Some(path) = list.as_path() {
            self.access(path, false).receiver().clone()
        } else if matches!(&list.op, Op::List(items) if items.is_empty()) {
            return literals::number(0.into());
        } else if self.item_of(list).is_none() {
            let list = self.dynamic(list);
            quote!(rt::any_list::items(&#list)?)
        } else if let Some(items) = self.existing(list) {
            items
        } else {
            let count = self.temporary("count");
            let fed = self.feed(list, &|_| quote!(#count += 1;));
            return quote!(({ let mut #count = 0_i64; #fed rt::Number::from(#count) }));
        };
        quote!(rt::Number::from(#items.len()))
    }

    pub(super) fn holds(&self, list: &Expr, value: &Expr) -> TokenStream {
        let item = list.ty.item().filter(|item| item.is_scalar() && **item != Type::Null);
        if let Some(item) = item.filter(|_| !value.ty.holds_times()) {
            let (list, value) = (self.operands(list, item), self.lifted(value, true, item));
            return quote!(rt::holds(#list, #value));
        }
        let checked = value.ty.holds_times().then(|| quote!(rt::clocks::check(&both)?;));
        let (list, value) = (self.dynamic(list), self.dynamic(value));
        quote!(({ let both = [#list, #value]; #checked rt::any_list::items(&both[0])?.contains(&both[1]) }))
    }

    /// Whether the call takes an item by its position from a list that need not be made a value.
    pub(super) fn takes_item(&self, call: &Expr) -> bool {
        let Op::ListCall(function, arguments) = &call.op else { return false };
        let is_typed = || arguments[0].as_path().is_some() || self.item_of(&arguments[0]).is_some();
        function.operation == ListOperation::ItemAt && is_typed()
    }

    /// The scalar that such a call gives.
    pub(super) fn item_at(&self, expr: &Expr) -> Option<TokenStream> {
        let [list, position] = expr.children()[..] else { return None };
        let (items, operand) = match list.as_path() {
            _ if !self.takes_item(expr) => return None,
            Some(path) => (self.access(path, false).reference(), quote!(map(rt::operand))),
            None => (bare(self.slice(list)), quote!(copied())),
        };
        let flatten = list.ty.item()?.split().1.then(|| quote!(.flatten()));
        let position = bare(self.value(position));
        let item = quote!(rt::item_at(#items, #position)?.#operand #flatten);
        Some(if expr.nullable { item } else { quote!(rt::present(#item)?) })
    }
}

/// The statement that calls a value `item`, unless it is called that.
fn named(item: TokenStream) -> Option<TokenStream> {
    (item.to_string() != "item").then(|| quote!(let item = #item;))
}
