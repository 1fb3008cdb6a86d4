//! The invariants that are marked to be checked at run time.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use spine_core::feel::cell::Cell;
use spine_core::feel::expr::Type;
use spine_core::feel::syntax::Comparison;
use spine_core::invariant::{Computed, Condition, Invariant, Term};
use spine_core::shape::{Object, Shape};
use spine_core::table::{Output, Table};
use spine_core::value::Value;

use super::expression::{self, Emitter, Holding, Local, bare};
use super::literals;
use super::paths::{Access, Input};
use super::types::Types;

pub fn marked(invariants: &[Invariant]) -> impl Iterator<Item = &Invariant> {
    invariants.iter().filter(|invariant| invariant.is_checked_at_run_time)
}

/// The FEEL conditions that a table's code computes.
pub fn conditions(table: &Table) -> impl Iterator<Item = &Computed> {
    let conditions = marked(&table.invariants).flat_map(Invariant::conditions);
    conditions.filter_map(|condition| condition.term.computed.as_deref())
}

/// Statements that hold a case to an invariant.
///
/// `term` gives an `Option` of a term's operand, which is `None` where it has no value. A condition's operand is
/// an `Option<bool>`, which is `None` where it cannot be computed. `broken` gives the statement that takes the error.
pub fn check(
    invariant: &Invariant,
    term: &dyn Fn(&Term) -> TokenStream,
    broken: &dyn Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    let name = &invariant.name;
    let holds = |Condition { term, cell }: &Condition| {
        accepts(cell, &quote!(found), term.expr.nullable || term.computed.is_some())
    };
    let given = invariant.given.iter().map(|given| {
        let (value, holds) = (term(&given.term), holds(given));
        quote!(#value.is_some_and(|found| #holds))
    });
    let expected = invariant.expected().iter().map(|expected| {
        let (text, cell) = (&expected.term.name, &expected.cell.text);
        let error = match &expected.term.computed {
            Some(computed) => {
                let (names, values) = (computed.shown.iter().map(|term| &term.name), computed.shown.iter().map(term));
                let read = quote!(&rt::named([#((#names, #values.map(rt::Value::from))),*]));
                quote!(rt::broken_condition(#name, #text, &rt::Value::from(found), #read))
            }
            None => quote!(rt::broken_invariant(#name, #text, &rt::Value::from(found), #cell)),
        };
        let (value, holds, broken) = (term(&expected.term), holds(expected), broken(error));
        quote!(if let Some(found) = #value.filter(|&found| !#holds) { #broken })
    });
    match given.reduce(|all, given| quote!(#all && #given)) {
        Some(given) => quote!(if #given { #(#expected)* }),
        None => quote!(#(#expected)*),
    }
}

/// Whether a cell accepts an operand, which is in an `Option` if it may be null.
pub fn accepts(cell: &Cell, value: &TokenStream, nullable: bool) -> TokenStream {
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
    let passes = tests.reduce(|any, test| quote!(#any || #test)).unwrap_or_else(|| quote!(false));
    let accepts = if cell.negated { quote!(!(#passes)) } else { passes };
    let if_null = cell.accepts(&Value::Null);
    if nullable {
        quote!(#value.map_or(#if_null, |value| #accepts))
    } else {
        quote!(({ let value = #value; #accepts }))
    }
}

/// An `Option` of what a formula's code gives, which is `None` if it fails.
pub fn unless_failed(code: TokenStream) -> TokenStream {
    let code = bare(code);
    if expression::may_fail(&code) { quote!(rt::unless_failed(|| Ok(#code))) } else { quote!(Some(#code)) }
}

/// `decision` gives the table's `Result`, and so does this.
pub fn of_table(
    table: &Table,
    decision: TokenStream,
    is_node: bool,
    outputs: &Arc<Object>,
    input: &Input,
    columns: &[Local],
    types: &Types,
) -> TokenStream {
    if marked(&table.invariants).next().is_none() {
        return decision;
    }
    let output = |(field, output): (_, &Output)| Local {
        variable: output_value(table, &quote!(#field), &output.shape),
        nullable: output.shape.may_be_null(),
        holding: Holding::Plain,
        exact: None,
    };
    let first_output = columns.len();
    let outputs = types.get(outputs).members.iter().zip(&table.verdict).map(output);
    let columns: Vec<Local> = columns.iter().cloned().chain(outputs).collect();
    let term = |term: &Term| {
        let emitter = Emitter::new(types, input, &columns);
        match (&term.computed, term.output()) {
            (Some(computed), _) => {
                let truth = unless_failed(emitter.value(&computed.plan));
                let is_costly = computed.plan.has_marks();
                if is_costly { quote!(Some(budget.for_invariant(|budget| #truth))) } else { quote!(Some(#truth)) }
            }
            (_, Some(place)) => unless_failed(columns[first_output + place].operand()),
            _ => unless_failed(emitter.value(&term.expr)),
        }
    };
    let broken = |error| if is_node { quote!(trace.break_invariant(#error);) } else { quote!(return Err(#error);) };
    let checks = marked(&table.invariants).map(|invariant| check(invariant, &term, &broken));
    quote! {
        let verdict: Result<Verdict, rt::Error> = { #decision };
        let verdict = verdict?;
        #(#checks)*
        Ok(verdict)
    }
}

/// An operand if it is a single value, and otherwise an `rt::Value`.
fn output_value(table: &Table, field: &TokenStream, shape: &Shape) -> TokenStream {
    if table.hit_policy.is_listing() {
        return quote!(rt::Value::List(verdict.iter().map(|hit| rt::ToValue::to_value(&hit.outputs.#field)).collect()));
    }
    if !Type::of_shape(shape).is_scalar() {
        return quote!(rt::ToValue::to_value(&verdict.outputs.#field));
    }
    Access::Place(quote!(verdict.outputs.#field)).opened(shape).operand(shape)
}
