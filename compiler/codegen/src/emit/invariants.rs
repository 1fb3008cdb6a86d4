//! The invariants that are marked to be checked at run time.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use spine_core::feel::syntax::Comparison;
use spine_core::invariant::{Condition, Invariant, Term};
use spine_core::table::Table;
use spine_core::value::Value;

use super::expression::Emitter;
use super::literals;
use super::paths::Access;
use super::types::Named;

/// `verdict` is a block that gives the table's `Result`.
pub fn checked(table: &Table, verdict: TokenStream, outputs: &Named, emitter: &Emitter<'_>) -> TokenStream {
    let checker = Checker { table, outputs, emitter };
    let checked = table.invariants.iter().filter(|invariant| invariant.is_checked_at_run_time);
    let checks: Vec<TokenStream> = checked.map(|invariant| checker.check(invariant)).collect();
    if checks.is_empty() {
        return verdict;
    }
    quote! {
        let verdict: Result<Verdict, rt::Error> = { #verdict };
        let verdict = verdict?;
        #(#[allow(unused_parens, clippy::all, clippy::pedantic)] { #checks })*
        Ok(verdict)
    }
}

struct Checker<'a> {
    table: &'a Table,
    outputs: &'a Named,
    emitter: &'a Emitter<'a>,
}

impl Checker<'_> {
    fn check(&self, invariant: &Invariant) -> TokenStream {
        let (name, given) = (&invariant.name, invariant.given.iter().map(|given| self.holds(given)));
        let expected = invariant.expected().iter().map(|expected| {
            let (holds, value) = (self.holds(expected), self.value(&expected.term));
            let (term, cell) = (&expected.term.name, &expected.cell.text);
            quote!(if !#holds { return Err(rt::broken_invariant(#name, #term, &rt::Value::from(#value), #cell)); })
        });
        quote!(if true #(&& #given)* { #(#expected)* })
    }

    /// An operand, in an `Option` if it may be null.
    fn value(&self, term: &Term) -> TokenStream {
        let Some(place) = term.output() else { return self.emitter.value(&term.expr) };
        let (field, shape) = (&self.outputs.members[place], &self.table.verdict[place].shape);
        Access::Place(quote!(verdict.outputs.#field)).opened(shape).operand(shape)
    }

    fn holds(&self, Condition { term, cell }: &Condition) -> TokenStream {
        let compare = |(comparison, end): (Comparison, &Value)| match end {
            Value::Null => (comparison == Comparison::NotEqual).into_token_stream(),
            _ => {
                let (operator, end) = (super::expression::operator(comparison), literals::operand(end));
                quote!(value #operator #end)
            }
        };
        let tests = cell.tests.iter().map(|test| {
            let ends = test.ends().map(compare);
            quote!(#(#ends)&&*)
        });
        let (negated, if_null, value) = (cell.negated, cell.accepts(&Value::Null), self.value(term));
        let value = if term.expr.nullable { value } else { quote!(Some(#value)) };
        quote!(#value.map_or(#if_null, |value| (#(#tests)||*) != #negated))
    }
}
