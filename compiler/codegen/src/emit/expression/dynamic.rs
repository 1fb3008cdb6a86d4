//! Expressions that make lists and contexts of any kind, or look inside ones that were made.
//!
//! These are `rt::Value`s, handled by the interpreter's own functions. A string that is taken out
//! of one borrows from `arena`, which allocates nothing until then.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::feel::expr::{Each, Expr, Op, Type};
use spine_core::feel::path::Path;
use spine_core::zone::Zones;
use spine_core::{json, library};

use super::lists::Source;
use super::marks::Given;
use super::{Emitter, Holding, arena_for, bare, local};
use crate::emit::paths::{self, Access};

/// How expressions hold a value of a scalar type.
pub fn operand_type(ty: &Type) -> TokenStream {
    match ty {
        Type::Boolean => quote!(bool),
        Type::String => quote!(&str),
        Type::Date => quote!(rt::Date),
        Type::Time | Type::DateTime | Type::Duration | Type::Months => quote!(rt::Temporal),
        _ => quote!(rt::Number),
    }
}

/// The same for one that may be optional, or a list.
pub(super) fn slot_type(slot: &Type) -> TokenStream {
    match slot {
        Type::Optional(inner) => {
            let inner = operand_type(inner);
            quote!(Option<#inner>)
        }
        Type::List(item) => {
            let item = operand_type(item);
            quote!(Vec<#item>)
        }
        _ => operand_type(slot),
    }
}

impl Emitter<'_> {
    /// Any expression, as an `rt::Value`.
    pub fn dynamic(&self, expr: &Expr) -> TokenStream {
        match &expr.op {
            Op::Literal(value) if value.is_null() => quote!(rt::Value::Null),
            Op::Marked(mark, part) => self.marked(mark, part, Given::AsValue),
            Op::Field(of, name) if !(expr.ty.is_scalar() && self.shape_of(expr).is_some()) => {
                let (of, name) = (self.dynamic(of), &**name);
                quote!(rt::any_list::field(&#of, #name))
            }
            Op::ListCall(function, arguments) if !(expr.ty.is_scalar() && self.takes_item(expr)) => {
                let name = format_ident!("{}", function.operation.rust_name());
                let arguments = arguments.iter().map(|argument| bare(self.dynamic(argument)));
                if expr.compared_times().is_none() {
                    return quote!(rt::any_list::#name(&[#(#arguments),*])?);
                }
                quote!(({
                    let arguments = [#(#arguments),*];
                    rt::clocks::check(&arguments)?;
                    rt::any_list::#name(&arguments)?
                }))
            }
            _ if expr.ty.is_scalar() => {
                let value = bare(self.value(expr));
                quote!(rt::Value::from(#value))
            }
            Op::Literal(value) => {
                let json = json::written(|out| library::write_value(value, &expr.ty, out));
                let zones: Vec<_> = Zones::of(value).iter().map(crate::emit::literals::zone).collect();
                let get = if zones.is_empty() { quote!(get()) } else { quote!(get_in(&[#(#zones),*])) };
                quote!(({ static CONSTANT: rt::Constant = rt::Constant::new(#json); CONSTANT.#get }))
            }
            Op::Column(_) | Op::Local(_) => match self.variable(expr) {
                Some((variable, Holding::Items(_))) => quote!(#variable.value()),
                Some((variable, Holding::Plain)) => quote!(#variable.clone()),
                Some((variable, _)) => quote!(rt::ToValue::to_value(&#variable)),
                None => unreachable!("a local is read only where it is bound"),
            },
            Op::Fact(path) => self.fact(path),
            Op::Let(number, value, body) => {
                let bound = self.bound(*number, value, || bare(self.dynamic(body)));
                quote!((#bound))
            }
            Op::Required(value) => {
                let value = bare(self.dynamic(value));
                quote!(rt::required(Some(#value).filter(|value| !value.is_null()))?)
            }
            Op::If(condition, then, otherwise) => {
                let condition = bare(self.is_true(condition));
                let [then, otherwise] = [then, otherwise].map(|branch| bare(self.dynamic(branch)));
                quote!((if #condition { #then } else { #otherwise }))
            }
            Op::List(items) => {
                let items = items.iter().map(|item| bare(self.dynamic(item)));
                quote!(rt::any_list::bounded(rt::Value::list(Vec::from([#(#items),*])))?)
            }
            Op::Context(entries) => {
                let names = entries.iter().map(|(name, _)| &**name);
                let values = entries.iter().map(|(_, value)| bare(self.dynamic(value)));
                quote!(rt::any_list::bounded(rt::Entries::default() #(.value(#names, #values))* .end())?)
            }
            Op::Each(each, number, list, body) => self.each(*each, *number, list, body),
            _ => quote!(rt::Value::Null),
        }
    }

    /// A scalar, or a list of them, from an expression that gives an `rt::Value`.
    pub(super) fn taken(&self, dynamic: &TokenStream, slot: &Type) -> TokenStream {
        let may_borrow = *slot.item().unwrap_or(slot).split().0 == Type::String;
        self.borrowed(&if may_borrow { quote!(arena.keep(#dynamic)) } else { quote!(&#dynamic) }, slot)
    }

    pub(super) fn borrowed(&self, reference: &TokenStream, slot: &Type) -> TokenStream {
        let ty = slot_type(slot);
        quote!(rt::take::<#ty>(#reference)?)
    }

    pub(super) fn dynamic_source(&self, list: &Expr) -> Source {
        let slot = list.ty.item().unwrap_or(&Type::Other);
        let item = if slot.split().0.is_scalar() { self.borrowed(&quote!(each), slot) } else { quote!(each.clone()) };
        let list = bare(self.dynamic(list));
        Source { items: quote!(rt::any_list::items(arena.keep(#list))?), item, holding: Holding::Plain }
    }

    /// Each arm gives an `rt::Value`, but for `some` and `every`, which give a `bool`.
    pub(super) fn each(&self, each: Each, number: usize, list: &Expr, body: &Expr) -> TokenStream {
        let Source { items, item, holding } = self.source(list);
        let computed = self.with_local(number, holding, || match each {
            Each::For | Each::Sort { .. } => bare(self.dynamic(body)),
            Each::Filter | Each::Some | Each::Every => bare(self.is_true(body)),
        });
        // What a turn computes is freed when it ends.
        let (local, arena) = (local(number), arena_for(&computed));
        let turn = quote!(let #local = #item; #arena);
        let kept = quote!(rt::ToValue::to_value(&each));
        match each {
            Each::For => quote!(({
                let (items, mut kept, mut kept_weight) = (#items, Vec::new(), 0);
                for each in items { #turn let next = #computed; rt::any_list::keep(&mut kept, &mut kept_weight, next)?; }
                rt::Value::list(kept)
            })),
            Each::Filter => quote!(({
                let (items, mut kept) = (#items, Vec::new());
                for each in items { #turn if #computed { kept.push(#kept); } }
                rt::Value::list(kept)
            })),
            Each::Sort { is_descending } => {
                let keys = quote!(rt::clocks::check(keyed.iter().map(|(key, _)| key))?;);
                let checked = body.ty.holds_times().then_some(keys);
                quote!(({
                    let (items, mut keyed) = (#items, Vec::new());
                    for each in items { #turn keyed.push((#computed, #kept)); }
                    #checked
                    rt::any_list::sorted(keyed, #is_descending)
                }))
            }
            Each::Some | Each::Every => {
                let wanted = each == Each::Some;
                let otherwise = !wanted;
                quote!(({
                    let mut result = #otherwise;
                    for each in #items {
                        #turn
                        result = #computed;
                        if result == #wanted { break; }
                    }
                    result
                }))
            }
        }
    }

    pub(super) fn fact(&self, path: &Path) -> TokenStream {
        let convert = |access: &Access| {
            let reference = access.reference();
            if matches!(access, Access::Maybe(_)) {
                quote!(rt::ToValue::to_value(&#reference))
            } else {
                quote!(rt::ToValue::to_value(#reference))
            }
        };
        let access = self.access(path, true);
        let Some((field, _)) = paths::within_item(path, self.types).filter(|_| path.leaf().in_list) else {
            return convert(&access);
        };
        let (list, field) = (access.receiver(), convert(&field));
        match access {
            Access::Maybe(_) => {
                quote!(#list.map_or(rt::Value::Null, |list| rt::Value::List(list.iter().map(|item| #field).collect())))
            }
            _ => quote!(rt::Value::List(#list.iter().map(|item| #field).collect())),
        }
    }
}
