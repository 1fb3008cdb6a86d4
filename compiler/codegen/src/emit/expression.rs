//! Typed expressions as Rust. Operands are evaluated in the interpreter's order, so both fail alike.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use spine_core::error::Site;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::Parameter;
use spine_core::feel::path::Path;
use spine_core::feel::plan::Mark;
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::table::Formula;

use spine_core::value::Value;

use super::marks::Given;
use super::paths::{self, Access, Input};
use super::types::Types;
use super::{dynamic, literals};

/// A column's value, as later code reads it.
#[derive(Clone)]
pub struct Local {
    pub operand: TokenStream,
    pub nullable: bool,
}

pub struct Emitter<'a> {
    pub types: &'a Types,
    pub input: &'a Input,
    pub columns: &'a [Local],
    /// The `rt::Site` that a failure is reported at.
    pub site: &'a Ident,
}

pub fn local(number: usize) -> Ident {
    format_ident!("local_{number}")
}

impl Emitter<'_> {
    /// A scalar as an operand, in an `Option` if it may be null. Anything else is an `rt::Value`.
    pub fn value(&self, expr: &Expr) -> TokenStream {
        match &expr.op {
            _ if !expr.ty.is_scalar() => self.dynamic(expr),
            Op::Literal(Value::Null) => {
                let ty = dynamic::operand_type(&expr.ty);
                quote!(None::<#ty>)
            }
            Op::Literal(value) => literals::operand(value),
            Op::Fact(path) => self.access(path, expr.nullable).operand(&path.leaf().shape),
            Op::Column(index) => match &self.columns[*index] {
                Local { operand, nullable: true } if !expr.nullable => self.tried(&quote!(rt::present(#operand))),
                Local { operand, .. } => operand.clone(),
            },
            Op::Marked(mark, part) => self.marked(mark, part, Given::AsOperand),
            Op::Local(number) => local(*number).into_token_stream(),
            Op::Let(number, value, body) => self.bound(*number, value, &self.lifted(body, expr.nullable, &expr.ty)),
            Op::Required(value) => {
                let value = self.lifted(value, true, &expr.ty);
                self.tried(&quote!(rt::required(#value)))
            }
            Op::Call(function, arguments) => {
                let name = format_ident!("{}", function.operation.rust_name());
                let argument = |(argument, parameter): (&Expr, &Parameter)| {
                    if parameter.is_list { self.items_as(argument, &parameter.item) } else { self.value(argument) }
                };
                let arguments = arguments.iter().zip(function.parameters).map(argument);
                let call = match (function.compares_times, function.parameters.len()) {
                    (false, _) => quote!(rt::ops::#name(#(#arguments),*)),
                    (true, 1) => {
                        let times = self.tried(&quote!(rt::clocks::checked(#(#arguments)*)));
                        quote!(rt::ops::#name(#times))
                    }
                    (true, _) => {
                        let times = self.tried(&quote!(rt::clocks::checked([#(#arguments),*])));
                        quote!(({ let [first, second] = #times; rt::ops::#name(first, second) }))
                    }
                };
                let call = if function.fallible { self.tried(&call) } else { call };
                if expr.ty == Type::String { quote!(arena.text(#call)) } else { call }
            }
            Op::And(left, right) | Op::Or(left, right) => {
                let (left, right) =
                    (self.lifted(left, expr.nullable, &expr.ty), self.lifted(right, expr.nullable, &expr.ty));
                match (matches!(expr.op, Op::Or(..)), expr.nullable) {
                    (decisive, true) => {
                        quote!((match #left { Some(#decisive) => Some(#decisive), left => rt::ops::connect(#decisive, left, #right) }))
                    }
                    (true, false) => quote!((#left || #right)),
                    (false, false) => quote!((#left && #right)),
                }
            }
            Op::If(condition, then, otherwise) => {
                let (condition, [then, otherwise]) = (
                    self.is_true(condition),
                    [then, otherwise].map(|branch| self.lifted(branch, expr.nullable, &expr.ty)),
                );
                quote!((if #condition { #then } else { #otherwise }))
            }
            Op::IsNull(value) => self.is_null(value),
            Op::Passes(value, tests) => self.passes(value, tests),
            Op::Count(list) => {
                let list = match list.as_path() {
                    Some(path) => self.access(path, false).receiver().clone(),
                    None if matches!(&list.op, Op::List(items) if items.iter().all(|item| item.ty.is_scalar() && !item.nullable)) => {
                        self.items(list)
                    }
                    None => {
                        let list = self.dynamic(list);
                        self.tried(&quote!(rt::lists::items(&#list)))
                    }
                };
                quote!(rt::Decimal::from(#list.len()))
            }
            Op::Holds(list, value) if value.ty.holds_times() => {
                let (list, value) = (self.dynamic(list), self.dynamic(value));
                let (checked, items) = (quote!(rt::clocks::check(&both)), quote!(rt::lists::items(&both[0])));
                let (checked, items) = (self.tried(&checked), self.tried(&items));
                quote!(({ let both = [#list, #value]; #checked; #items.contains(&both[1]) }))
            }
            Op::Holds(list, value) => match list.ty.item().filter(|item| item.is_scalar() && **item != Type::Null) {
                Some(item) => {
                    let (list, value) = (self.items(list), self.lifted(value, true, item));
                    quote!(rt::holds(#list, #value))
                }
                None => {
                    let (list, value) = (self.dynamic(list), self.dynamic(value));
                    let items = self.tried(&quote!(rt::lists::items(&#list)));
                    quote!(#items.contains(&#value))
                }
            },
            Op::Each(each, number, list, body) => self.each(*each, *number, list, body),
            Op::Field(..) | Op::ListCall(..) | Op::List(_) | Op::Context(_) => {
                self.taken(&self.dynamic(expr), &expr.slot())
            }
        }
    }

    pub fn bound(&self, number: usize, value: &Expr, body: &TokenStream) -> TokenStream {
        let (local, value) = (local(number), self.value(value));
        quote!(({ let #local = #value; #body }))
    }

    /// Null is not true.
    pub fn is_true(&self, condition: &Expr) -> TokenStream {
        let value = self.value(condition);
        if condition.nullable { quote!((#value == Some(true))) } else { value }
    }

    /// The statement that refuses a result outside its declared domain.
    pub fn check(&self, formula: &Formula, operand: &TokenStream, kind: &TokenStream) -> Option<TokenStream> {
        let (set, site) = (formula.check.as_ref()?, self.site);
        let (is_in, described) = (literals::is_in(set), set.to_string());
        let operand = if formula.expr.nullable { operand.clone() } else { quote!(Some(#operand)) };
        Some(quote!(rt::require(#site, rt::ErrorKind::#kind, #operand, #described, |value| #is_in)?;))
    }

    pub fn tried(&self, result: &TokenStream) -> TokenStream {
        let site = self.site;
        quote!(#site.computed(#result)?)
    }

    /// Where a condition has shown that an optional fact is there, it is unwrapped.
    pub fn access(&self, path: &Path, nullable: bool) -> Access {
        match paths::outer(path, self.input.root(path), self.types) {
            Access::Maybe(maybe) if !nullable => Access::Reference(self.tried(&quote!(rt::present(#maybe)))),
            access => access,
        }
    }

    /// An iterator over the operands in a list of scalars.
    pub fn items(&self, list: &Expr) -> TokenStream {
        self.items_as(list, list.ty.item().unwrap_or(&Type::Number))
    }

    fn items_as(&self, list: &Expr, item: &Type) -> TokenStream {
        match &list.op {
            Op::Fact(path) => {
                let list = self.access(path, false);
                let list = list.receiver();
                match paths::within_item(path, self.types).map(|(access, shape)| access.operand(shape)) {
                    Some(operand) if path.leaf().in_list => quote!(#list.iter().map(|item| #operand)),
                    _ => quote!(#list.iter().map(rt::operand)),
                }
            }
            Op::Marked(Mark::Charge(charge), fact) if fact.as_path().is_some() => {
                self.charged_items(*charge, &self.items_as(fact, item), item)
            }
            Op::List(items) if items.is_empty() => {
                let item = dynamic::operand_type(item);
                quote!(::core::iter::empty::<#item>())
            }
            Op::List(items) => {
                let items = items.iter().map(|item| self.value(item));
                quote!([#(#items),*])
            }
            _ => self.taken(&self.dynamic(list), &Type::List(item.clone().into())),
        }
    }

    /// `ty` is what a null stands for here.
    fn lifted(&self, expr: &Expr, to_option: bool, ty: &Type) -> TokenStream {
        let value = self.value(expr);
        match (expr.ty == Type::Null, to_option && !expr.nullable) {
            (true, _) => {
                let ty = dynamic::operand_type(ty);
                if expr.as_literal().is_some() { quote!(None::<#ty>) } else { quote!(#value.and(None::<#ty>)) }
            }
            (_, true) => quote!(Some(#value)),
            _ => value,
        }
    }

    fn is_null(&self, value: &Expr) -> TokenStream {
        let maybe = match value.as_path().map(|path| self.access(path, true)) {
            Some(Access::Maybe(maybe)) => maybe,
            Some(_) => return quote!(false),
            None if value.ty.is_scalar() => self.lifted(value, true, &value.ty),
            None => {
                let value = self.dynamic(value);
                return quote!(#value.is_null());
            }
        };
        quote!(#maybe.is_none())
    }

    fn passes(&self, value: &Expr, tests: &[Test<Expr>]) -> TokenStream {
        let compare = |subject: &TokenStream, (comparison, end): (Comparison, &Expr)| {
            let subject = if end.nullable && !value.nullable && value.ty.is_scalar() {
                quote!(Some(#subject))
            } else {
                subject.clone()
            };
            let end =
                if value.ty.is_scalar() { self.lifted(end, value.nullable, &value.ty) } else { self.dynamic(end) };
            let operator = operator(comparison);
            if !value.ty.holds_times() {
                return quote!(#subject #operator #end);
            }
            let both = match value.ty.is_scalar() {
                true => quote!(&[rt::Value::from(#subject), rt::Value::from(end)]),
                false => quote!([&#subject, &end]),
            };
            let checked = self.tried(&quote!(rt::clocks::check(#both)));
            quote!(({ let end = #end; #checked; #subject #operator end }))
        };
        let subject = self.value(value);
        if let ([Test::Compare(comparison, end)], false) = (tests, value.ty.holds_times()) {
            let only = compare(&subject, (*comparison, end));
            return quote!((#only));
        }
        let tests = tests.iter().map(|test| {
            let ends = test.ends().map(|end| compare(&quote!(subject), end));
            quote!(#(#ends)&&*)
        });
        quote!(({ let subject = #subject; #(#tests)||* }))
    }
}

/// The constant that names a formula in errors.
pub fn site(constant: &Ident, Site { table, name, expression }: Site<'_>) -> TokenStream {
    quote!(const #constant: rt::Site<'static> = rt::Site { table: #table, name: #name, expression: #expression };)
}

pub fn operator(comparison: Comparison) -> TokenStream {
    match comparison {
        Comparison::Equal => quote!(==),
        Comparison::NotEqual => quote!(!=),
        Comparison::Less => quote!(<),
        Comparison::AtMost => quote!(<=),
        Comparison::Greater => quote!(>),
        Comparison::AtLeast => quote!(>=),
    }
}

pub fn may_use_arena(expr: &Expr) -> bool {
    let makes_text = matches!(expr.op, Op::Call(..) | Op::Marked(..)) && expr.ty == Type::String;
    let is_made = !expr.ty.is_scalar() && expr.as_path().is_none();
    makes_text
        || is_made
        || matches!(expr.op, Op::Field(..) | Op::ListCall(..) | Op::Each(..))
        || expr.children().into_iter().any(may_use_arena)
}

/// Lints about how a condition is put. Generated conditions are put as the table's author put them.
pub fn allowances<'a>(mut exprs: impl Iterator<Item = &'a Expr>) -> Option<TokenStream> {
    fn has_logic(expr: &Expr) -> bool {
        let is_in_union = expr.as_path().is_some_and(|path| path.steps.iter().any(|step| step.slots.len() > 1));
        is_in_union
            || expr.compared_times().is_some()
            || matches!(
                expr.op,
                Op::And(..)
                    | Op::Or(..)
                    | Op::If(..)
                    | Op::Passes(..)
                    | Op::IsNull(_)
                    | Op::Let(..)
                    | Op::Each(..)
                    | Op::Required(_)
                    | Op::Marked(..)
            )
            || expr.children().into_iter().any(has_logic)
    }
    exprs.any(has_logic).then(|| {
        quote! {
            #[allow(
                unused_parens,
                clippy::bool_comparison,
                clippy::collapsible_else_if,
                clippy::comparison_to_empty,
                clippy::double_comparisons,
                clippy::double_parens,
                clippy::eq_op,
                clippy::if_not_else,
                clippy::if_same_then_else,
                clippy::manual_range_contains,
                clippy::blocks_in_conditions,
                clippy::let_and_return,
                clippy::needless_bool,
                clippy::redundant_closure_for_method_calls,
                clippy::nonminimal_bool,
                clippy::overly_complex_bool_expr,
                clippy::partialeq_to_none
            )]
        }
    })
}
