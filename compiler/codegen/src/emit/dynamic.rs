//! Expressions that make lists and contexts, or look inside ones that were made.
//!
//! These are `rt::Value`s, handled by the interpreter's own functions. A scalar that is taken out
//! of one borrows from `arena`, which allocates nothing until then.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::budget::Charge;
use spine_core::feel::expr::{Each, Expr, Op, Type};
use spine_core::feel::functions::ListOperation;
use spine_core::feel::path::Path;
use spine_core::feel::plan::Mark;
use spine_core::{json, library};

use super::expression::{self, Emitter, local};
use super::marks::Given;
use super::paths::{self, Access};

/// How expressions hold a value of a scalar type.
pub fn operand_type(ty: &Type) -> TokenStream {
    match ty {
        Type::Boolean => quote!(bool),
        Type::String => quote!(&str),
        Type::Date => quote!(rt::Date),
        Type::Time | Type::DateTime | Type::Duration | Type::Months => quote!(rt::Temporal),
        _ => quote!(rt::Decimal),
    }
}

impl Emitter<'_> {
    /// Any expression, as an `rt::Value`.
    pub fn dynamic(&self, expr: &Expr) -> TokenStream {
        match &expr.op {
            Op::Literal(value) if value.is_null() => quote!(rt::Value::Null),
            Op::Field(of, name) => {
                let (of, name) = (self.dynamic(of), &**name);
                quote!(rt::lists::field(&#of, #name))
            }
            Op::Marked(mark, part) => self.marked(mark, part, Given::AsValue),
            Op::ListCall(function, arguments) => {
                if let (ListOperation::ItemAt, [Expr { op: Op::Fact(list), .. }, position]) =
                    (function.operation, &arguments[..])
                {
                    return self.item_in_place(list, position);
                }
                let name = format_ident!("{}", function.operation.rust_name());
                let arguments = arguments.iter().map(|argument| self.dynamic(argument));
                if expr.compared_times().is_none() {
                    return self.tried(&quote!(rt::lists::#name(&[#(#arguments),*])));
                }
                let checked = self.tried(&quote!(rt::clocks::check(&arguments)));
                let called = self.tried(&quote!(rt::lists::#name(&arguments)));
                quote!(({ let arguments = [#(#arguments),*]; #checked; #called }))
            }
            _ if expr.ty.is_scalar() => {
                let value = self.value(expr);
                quote!(rt::Value::from(#value))
            }
            Op::Literal(value) => {
                let json = json::written(|out| library::write_value(value, &expr.ty, out));
                quote!(({ static CONSTANT: rt::Constant = rt::Constant::new(#json); CONSTANT.get() }))
            }
            Op::Column(index) => {
                let column = &self.columns[*index].operand;
                quote!(#column.clone())
            }
            Op::Fact(path) => self.fact(path),
            Op::Local(number) => {
                let local = local(*number);
                quote!(#local.clone())
            }
            Op::Let(number, value, body) => self.bound(*number, value, &self.dynamic(body)),
            Op::Required(value) => {
                let value = self.dynamic(value);
                self.tried(&quote!(rt::required(Some(#value).filter(|value| !value.is_null()))))
            }
            Op::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.is_true(condition), self.dynamic(then), self.dynamic(otherwise));
                quote!((if #condition { #then } else { #otherwise }))
            }
            Op::List(items) => {
                let items = items.iter().map(|item| self.dynamic(item));
                self.tried(&quote!(rt::lists::bounded(rt::Value::list(Vec::from([#(#items),*])))))
            }
            Op::Context(entries) => {
                let (names, values) =
                    (entries.iter().map(|(name, _)| &**name), entries.iter().map(|(_, value)| self.dynamic(value)));
                self.tried(&quote!(rt::lists::bounded(rt::context([#((#names, Some(#values))),*]))))
            }
            Op::Each(each, number, list, body) => self.each(*each, *number, list, body),
            _ => quote!(rt::Value::Null),
        }
    }

    fn item_in_place(&self, list: &Path, position: &Expr) -> TokenStream {
        let list = self.access(list, false).reference();
        let position = self.value(position);
        let item = self.tried(&quote!(rt::lists::nth(#list, #position)));
        quote!(#item.map_or(rt::Value::Null, rt::ToValue::to_value))
    }

    /// A scalar, from an expression that gives an `rt::Value`.
    pub fn taken(&self, dynamic: &TokenStream, slot: &Type) -> TokenStream {
        self.borrowed(&quote!(arena.keep(#dynamic)), slot)
    }

    pub fn borrowed(&self, reference: &TokenStream, slot: &Type) -> TokenStream {
        let ty = match slot {
            Type::Optional(inner) => {
                let inner = operand_type(inner);
                quote!(Option<#inner>)
            }
            Type::List(item) => {
                let item = operand_type(item);
                quote!(Vec<#item>)
            }
            _ => operand_type(slot),
        };
        self.tried(&quote!(rt::take::<#ty>(#reference)))
    }

    /// Each arm gives an `rt::Value`, but for `some` and `every`, which give a `bool`.
    pub fn each(&self, each: Each, number: usize, list: &Expr, body: &Expr) -> TokenStream {
        let (local, slot) = (local(number), list.ty.item().unwrap_or(&Type::Other));
        let source = match &list.op {
            Op::Marked(Mark::Charge(Charge::Read), gathered) => gathered,
            _ => list,
        };
        // Going through a fact makes no list, so it must not allocate.
        let (items, item, kept) = match source.as_path() {
            Some(_) if slot.is_scalar() => (self.items(list), quote!(each), quote!(rt::Value::from(each))),
            Some(path) => {
                let list = self.access(path, false);
                let list = list.receiver();
                (quote!(#list.iter()), quote!(each), quote!(rt::ToValue::to_value(each)))
            }
            _ => {
                let list = self.dynamic(list);
                let item =
                    if slot.split().0.is_scalar() { self.borrowed(&quote!(each), slot) } else { quote!(each.clone()) };
                (self.tried(&quote!(rt::lists::items(arena.keep(#list)))), item, quote!(each.clone()))
            }
        };
        let start = quote!(let items = #items;);
        // What a turn computes is freed when it ends.
        let arena = expression::may_use_arena(body).then(|| quote!(let arena = rt::Arena::default();));
        let turn = quote!(let #local = #item; #arena);
        let step = match each {
            Each::For => {
                let body = self.dynamic(body);
                let kept = self.tried(&quote!(rt::lists::keep(&mut kept, &mut weight, next)));
                quote!(let next = #body; #kept;)
            }
            Each::Filter => {
                let condition = self.is_true(body);
                quote!(if #condition { kept.push(#kept); })
            }
            Each::Sort { is_descending } => {
                let key = self.dynamic(body);
                let keys = quote!(rt::clocks::check(keyed.iter().map(|(key, _)| key)));
                let checked = body.ty.holds_times().then(|| self.tried(&keys)).into_iter();
                return quote!(({
                    #start
                    let mut keyed = Vec::new();
                    for each in items { #turn keyed.push((#key, #kept)); }
                    #(#checked;)*
                    rt::lists::sorted(keyed, #is_descending)
                }));
            }
            Each::Some | Each::Every => {
                let (condition, wanted) = (self.value(body), each == Each::Some);
                return quote!(({
                    #start
                    let mut result = !#wanted;
                    for each in items {
                        #turn
                        result = #condition;
                        if result == #wanted { break; }
                    }
                    result
                }));
            }
        };
        let weight = (each == Each::For).then(|| quote!(let mut weight = 0;));
        quote!(({ #start #weight let mut kept = Vec::new(); for each in items { #turn #step } rt::Value::list(kept) }))
    }

    fn fact(&self, path: &Path) -> TokenStream {
        let convert = |access: &Access| {
            let reference = access.reference();
            if matches!(access, Access::Maybe(_)) {
                quote!(#reference.map_or(rt::Value::Null, rt::ToValue::to_value))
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
