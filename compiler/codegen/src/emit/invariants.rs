//! The invariants that are marked to be checked at run time.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use spine_core::error::Site;
use spine_core::feel::expr::Type;
use spine_core::feel::syntax::Comparison;
use spine_core::invariant::{Computed, Condition, Invariant, Term};
use spine_core::table::Table;
use spine_core::value::Value;

use super::expression::{self, Emitter, Local};
use super::literals;
use super::paths::Access;
use super::types::Named;

/// The FEEL conditions that generated code computes.
pub fn conditions(table: &Table) -> impl Iterator<Item = &Computed> {
    let checked = table.invariants.iter().filter(|invariant| invariant.is_checked_at_run_time);
    checked.flat_map(Invariant::conditions).filter_map(|condition| condition.term.computed.as_deref())
}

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
        let name = &invariant.name;
        let given = invariant.given.iter().map(|given| self.holds(given, &self.value(&given.term)));
        let expected = invariant.expected().iter().map(|expected| {
            let (term, cell) = (&expected.term.name, &expected.cell.text);
            let error = match &expected.term.computed {
                Some(computed) => {
                    let names = computed.shown.iter().map(|term| &term.name);
                    let values = computed.shown.iter().map(|term| self.value(term));
                    let read = quote!(&[#((#names, rt::Value::from(#values))),*]);
                    quote!(rt::broken_condition(#name, #term, &rt::Value::from(found), #read))
                }
                None => quote!(rt::broken_invariant(#name, #term, &rt::Value::from(found), #cell)),
            };
            let (value, holds) = (self.value(&expected.term), self.holds(expected, &quote!(found)));
            quote!(let found = #value; if !#holds { return Err(#error); })
        });
        quote!(if true #(&& #given)* { #(#expected)* })
    }

    /// An `Option<bool>`, which is `None` if it cannot be computed.
    fn condition(&self, Computed { plan, .. }: &Computed) -> TokenStream {
        let output = |place: usize| Local {
            operand: self.output(place),
            nullable: self.table.verdict[place].shape.may_be_null(),
        };
        let columns: Vec<Local> =
            self.emitter.columns.iter().cloned().chain((0..self.table.verdict.len()).map(output)).collect();
        let truth = Emitter { columns: &columns, ..*self.emitter }.value(plan);
        let site =
            expression::site(self.emitter.site, Site { table: &self.table.id, name: "invariant", expression: "" });
        let compute = quote!(|budget: &rt::Budget| -> Result<bool, rt::Error> {
            let arena = rt::Arena::default();
            Ok(#truth)
        });
        let computed = if plan.has_marks() {
            quote!(budget.for_invariant(#compute))
        } else {
            quote!((#compute)(&rt::Budget::full()))
        };
        quote!(({ #site #computed.ok() }))
    }

    /// An operand if it is a single value, and otherwise an `rt::Value`.
    fn output(&self, place: usize) -> TokenStream {
        let (field, shape) = (&self.outputs.members[place], &self.table.verdict[place].shape);
        if self.table.hit_policy.is_listing() {
            return quote!(rt::Value::List(verdict.iter().map(|hit| rt::ToValue::to_value(&hit.outputs.#field)).collect()));
        }
        if !Type::of_shape(shape).is_scalar() {
            return quote!(rt::ToValue::to_value(&verdict.outputs.#field));
        }
        Access::Place(quote!(verdict.outputs.#field)).opened(shape).operand(shape)
    }

    /// An operand, in an `Option` if it may be null.
    fn value(&self, term: &Term) -> TokenStream {
        match (&term.computed, term.output()) {
            (Some(computed), _) => self.condition(computed),
            (_, Some(place)) => self.output(place),
            _ => self.emitter.value(&term.expr),
        }
    }

    fn holds(&self, Condition { term, cell }: &Condition, value: &TokenStream) -> TokenStream {
        let compare = |(comparison, end): (Comparison, &Value)| match end {
            Value::Null => (comparison == Comparison::NotEqual).into_token_stream(),
            _ => {
                let (operator, end) = (expression::operator(comparison), literals::operand(end));
                quote!(value #operator #end)
            }
        };
        let tests = cell.tests.iter().map(|test| {
            let ends = test.ends().map(compare);
            quote!(#(#ends)&&*)
        });
        let (negated, if_null) = (cell.negated, cell.accepts(&Value::Null));
        let value = if term.expr.nullable || term.computed.is_some() { value.clone() } else { quote!(Some(#value)) };
        quote!(#value.map_or(#if_null, |value| (false #(|| #tests)*) != #negated))
    }
}
