//! Comparisons, `and`, `or`, and tests for null.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::shape::Scalar;

use super::{Emitter, bare};
use crate::emit::paths::Access;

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

impl Emitter<'_> {
    /// Null is not true.
    pub(super) fn is_true(&self, condition: &Expr) -> TokenStream {
        let value = self.value(condition);
        if condition.nullable { quote!((#value == Some(true))) } else { value }
    }

    pub(super) fn connected(&self, expr: &Expr, left: &Expr, right: &Expr) -> TokenStream {
        let [left, right] = [left, right].map(|side| self.lifted(side, expr.nullable, &expr.ty));
        match (matches!(expr.op, Op::Or(..)), expr.nullable) {
            (decisive, true) => quote!((match #left {
                Some(#decisive) => Some(#decisive),
                left => rt::ops::connect(#decisive, left, #right),
            })),
            (true, false) => quote!((#left || #right)),
            (false, false) => quote!((#left && #right)),
        }
    }

    pub(super) fn is_null(&self, value: &Expr) -> TokenStream {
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

    pub(super) fn passes(&self, value: &Expr, tests: &[Test<Expr>]) -> TokenStream {
        if let Some(by_variant) = self.is_variant(value, tests) {
            return by_variant;
        }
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
            quote!(({ let end = #end; rt::clocks::check(#both)?; #subject #operator end }))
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
        let subject = bare(subject);
        quote!(({ let subject = #subject; #(#tests)||* }))
    }

    /// A test of an enum against its own words, which compares no text.
    fn is_variant(&self, value: &Expr, tests: &[Test<Expr>]) -> Option<TokenStream> {
        let shape = self.shape_of(value).filter(|_| !value.nullable && !tests.is_empty())?;
        let (Scalar::Enum(closed), _) = shape.as_scalar()? else { return None };
        let named = self.types.get(closed);
        let is_negated = matches!(tests, [Test::Compare(Comparison::NotEqual, _)]);
        let variant = |test: &Test<Expr>| {
            let Test::Compare(comparison, end) = test else { return None };
            let word = end.as_literal()?.as_str().filter(|_| is_negated || *comparison == Comparison::Equal)?;
            let (path, variant) =
                (&named.path, &named.members[closed.words.iter().position(|known| &**known == word)?]);
            Some(quote!(#path::#variant))
        };
        let variants = tests.iter().map(variant).collect::<Option<Vec<_>>>()?;
        let subject = self.place(value)?.0.copied();
        Some(if is_negated { quote!((#subject != #(#variants)*)) } else { quote!(matches!(#subject, #(#variants)|*)) })
    }
}
