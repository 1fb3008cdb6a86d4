//! Typed expressions as Rust. Operands are evaluated in the interpreter's order, so both fail alike.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::path::Path;
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::table::Formula;

use super::literals;
use super::paths::{self, Access, Input};
use super::types::Types;

/// A column's value, as later code reads it.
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

impl Emitter<'_> {
    /// A `Decimal`, `bool`, `&str` or `Date`, in an `Option` if the expression may be null.
    pub fn value(&self, expr: &Expr) -> TokenStream {
        match &expr.op {
            Op::Literal(value) => literals::operand(value),
            Op::Fact(path) if matches!(expr.ty, Type::List(_)) => self.items(path),
            Op::Fact(path) => self.access(path, expr.nullable).operand(&path.leaf().shape),
            Op::Column(index) => match &self.columns[*index] {
                Local { operand, nullable: true } if !expr.nullable => self.tried(&quote!(rt::present(#operand))),
                Local { operand, .. } => operand.clone(),
            },
            Op::List(items) if items.is_empty() => quote!([rt::Decimal::ZERO; 0]),
            Op::List(items) => {
                let items = items.iter().map(|item| self.value(item));
                quote!([#(#items),*])
            }
            Op::Call(function, arguments) => {
                let name = format_ident!("{}", function.rust);
                let is_empty = |argument: &Expr| {
                    matches!(&argument.op, Op::List(items) if items.is_empty()) && expr.ty == Type::Boolean
                };
                let arguments =
                    arguments.iter().map(|argument| if is_empty(argument) { quote!([]) } else { self.value(argument) });
                let call = quote!(rt::ops::#name(#(#arguments),*));
                if function.fallible { self.tried(&call) } else { call }
            }
            Op::And(left, right) | Op::Or(left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                if matches!(expr.op, Op::And(..)) { quote!((#left && #right)) } else { quote!((#left || #right)) }
            }
            Op::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.value(condition), self.lifted(then, expr.nullable), self.lifted(otherwise, expr.nullable));
                quote!((if #condition { #then } else { #otherwise }))
            }
            Op::IsNull(value) => self.is_null(value),
            Op::Passes(value, tests) => self.passes(value, tests),
            Op::Count(list) => {
                let list =
                    list.as_path().map_or_else(|| self.value(list), |path| self.access(path, false).receiver().clone());
                quote!(rt::Decimal::from(#list.len()))
            }
            Op::Holds(list, value) => {
                let (list, value) = (self.value(list), self.lifted(value, true));
                quote!(rt::holds(#list, #value))
            }
        }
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

    fn items(&self, path: &Path) -> TokenStream {
        let list = self.access(path, false);
        let list = list.receiver();
        match paths::within_item(path, self.types).map(|(access, shape)| access.operand(shape)) {
            Some(operand) if path.leaf().in_list => quote!(#list.iter().map(|item| #operand)),
            _ => quote!(#list.iter().map(rt::operand)),
        }
    }

    fn lifted(&self, expr: &Expr, to_option: bool) -> TokenStream {
        let value = self.value(expr);
        if to_option && !expr.nullable { quote!(Some(#value)) } else { value }
    }

    fn is_null(&self, value: &Expr) -> TokenStream {
        let maybe = match value.as_path().map(|path| self.access(path, true)) {
            Some(Access::Maybe(maybe)) => maybe,
            Some(_) => return quote!(false),
            None => self.lifted(value, true),
        };
        quote!(#maybe.is_none())
    }

    fn passes(&self, value: &Expr, tests: &[Test<Expr>]) -> TokenStream {
        let compare = |subject: &TokenStream, (comparison, end): (Comparison, &Expr)| {
            let subject = if end.nullable && !value.nullable { quote!(Some(#subject)) } else { subject.clone() };
            let end = self.lifted(end, value.nullable);
            match comparison {
                Comparison::Equal => quote!(#subject == #end),
                Comparison::NotEqual => quote!(#subject != #end),
                Comparison::Less => quote!(#subject < #end),
                Comparison::AtMost => quote!(#subject <= #end),
                Comparison::Greater => quote!(#subject > #end),
                Comparison::AtLeast => quote!(#subject >= #end),
            }
        };
        let subject = self.value(value);
        if let [Test::Compare(comparison, end)] = tests {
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

/// Lints about how a condition is put. Generated conditions are put as the table's author put them.
pub fn allowances<'a>(mut exprs: impl Iterator<Item = &'a Expr>) -> Option<TokenStream> {
    fn has_logic(expr: &Expr) -> bool {
        let is_in_union = expr.as_path().is_some_and(|path| path.steps.iter().any(|step| step.slots.len() > 1));
        is_in_union
            || matches!(expr.op, Op::And(..) | Op::Or(..) | Op::If(..) | Op::Passes(..) | Op::IsNull(_))
            || expr.children().into_iter().any(has_logic)
    }
    exprs.any(has_logic).then(|| {
        quote! {
            #[allow(
                unused_parens,
                clippy::bool_comparison,
                clippy::comparison_to_empty,
                clippy::double_comparisons,
                clippy::double_parens,
                clippy::eq_op,
                clippy::if_not_else,
                clippy::if_same_then_else,
                clippy::manual_range_contains,
                clippy::needless_bool,
                clippy::nonminimal_bool,
                clippy::overly_complex_bool_expr,
                clippy::partialeq_to_none
            )]
        }
    })
}
