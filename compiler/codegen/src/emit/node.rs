//! The module of a node that evaluates a table.
//!
//! The graph lends the node its inputs in `Reads`. `Input` owns them, for use on their own.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::policy::{Decision, Node, Source};
use spine_core::shape::{Field, Form, Object, Shape};
use spine_prove::Proved;

use super::literals::integer;
use super::paths::{self, Access};
use super::reads::{Reads, listed_outputs};
use super::table::{self, Entries, Evaluation};
use super::types::Types;
use super::workflow::Context;
use super::{docs, invariants, only_if};

pub fn items(
    node: &Node,
    decision: &Decision,
    proved: &Proved,
    context: &Context<'_>,
    types: &mut Types,
) -> TokenStream {
    let reads = Reads::new(&decision.table.facts);
    let (declaration, reads_type) = reads.declaration(&quote!(Reads), types);
    let Evaluation { attributes, body } = table::evaluation(proved, &reads.input(), true, &decision.outputs, types);
    let budget = table::spends(&decision.table).then(|| quote!(let budget = trace.budget();));
    let (only_if, stops_for) = (only_if::items(node, types), stops_for(decision, types));
    let alone = alone(decision, context, types);
    let (decided, items) = (decided(node), types.take_items());
    quote! {
        #attributes
        pub(super) fn run(input: &#reads_type, trace: &mut rt::Trace<'_>) -> Result<Verdict, rt::Error> {
            #budget
            #body
        }

        #only_if
        #stops_for
        #declaration
        #alone
        #decided
        #items
    }
}

/// `evaluate`, and the `Input` that it takes.
fn alone(decision: &Decision, context: &Context<'_>, types: &mut Types) -> TokenStream {
    let is_listed = |name: &str| decision.for_each.as_ref().is_some_and(|each| each.path.steps[0].name == name);
    let is_read = |name: &str| decision.table.facts.position(name).is_some() || is_listed(name);
    let read: Vec<&(String, Source)> =
        decision.inputs.iter().chain(&decision.for_date).filter(|(name, _)| is_read(name)).collect();
    let fields = read.iter().map(|(name, _)| Field::new(name, Shape::new(Form::Opaque)));
    let owned = Arc::new(Object::new("input", fields.collect()));
    let owned_types = read.iter().map(|(_, source)| context.input_type(*source)).collect();
    let docs = docs::lines(["The inputs that the node reads."]);
    types.declare_struct_of(&owned, owned_types, &format_ident!("Input"), &docs);
    let fields = types.forget(&owned).members;

    let (mut gatherings, mut lent) = (Vec::new(), Vec::new());
    for ((_, source), field) in read.iter().zip(fields.iter()) {
        let Source::Node(place) = *source else {
            lent.push(Access::Place(quote!(input.#field)));
            continue;
        };
        let (shape, list) = (context.workflow.nodes[place].shape(), format_ident!("outputs_of_{}", field));
        lent.push(match (listed_outputs(&shape).is_some(), shape.nullable) {
            (false, false) => Access::Place(quote!((*input.#field))),
            (false, true) => Access::Maybe(quote!(input.#field.as_deref())),
            (true, false) => {
                gatherings.push(quote!(let #list = rt::gathered(input.#field.iter());));
                Access::Place(quote!(#list[..]))
            }
            (true, true) => {
                gatherings.push(quote!(let #list = input.#field.as_ref().map(|list| rt::gathered(list.iter()));));
                Access::Maybe(quote!(#list.as_deref()))
            }
        });
    }
    let lend = |name: &str| lent[owned.position(name).unwrap_or_default()].clone();
    let reads = lent_to(decision, &quote!(), &lend);
    let budget = if table::spends(&decision.table) { quote!(budget) } else { quote!(&rt::Budget::full()) };
    let run = quote!(rt::Trace::alone(#budget, |trace| run(&#reads, trace)));
    let (result, evaluate) = match list(decision, &lend, types) {
        Some(list) => (quote!(Vec<Verdict>), quote!(#list.map(|item| #run).collect())),
        None => (quote!(Verdict), run),
    };
    let Entries { body, decide, within } =
        table::entries(&decision.table, &result, &quote!(), quote!(#(#gatherings)* #evaluate));
    let about = docs::lines([match (&decision.for_each, &decision.human) {
        (Some(_), _) => "Finds the rule that decides each item.",
        (_, Some(_)) => "Finds what the table recommends to the person.",
        _ => "Finds the rule that decides the case.",
    }]);
    let errors = table::errors();
    quote! {
        #about
        #errors
        pub fn evaluate(input: &Input) -> Result<#result, rt::Error> {
            #body
        }

        #decide
        #within
    }
}

/// At a human node: whether its person is asked, and what they are shown.
fn stops_for(decision: &Decision, types: &Types) -> Option<TokenStream> {
    let fields = &types.get(&decision.outputs).members;
    let tests = decision.human.as_ref()?.when.iter().map(|(place, cell)| {
        let (field, shape) = (&fields[*place], &decision.outputs.fields[*place].shape);
        let value = Access::Place(quote!(verdict.outputs.#field)).opened(shape).operand(shape);
        invariants::accepts(cell, &value, shape.may_be_null())
    });
    let stops = tests.reduce(|all, test| quote!(#all && #test)).unwrap_or_else(|| quote!(true));
    let fields = fields.iter();
    Some(quote! {
        #[inline]
        pub(super) fn stops_for(verdict: &Verdict) -> bool {
            #stops
        }

        impl rt::Values for Outputs {
            fn values(&self) -> Vec<rt::Value> {
                Vec::from([#(rt::ToValue::to_value(&self.#fields)),*])
            }
        }
    })
}

/// `Outputs` has public fields, so the proofs of the nodes above rest on this wrapper.
fn decided(node: &Node) -> TokenStream {
    let (inner, reader) = match node.shape_if_run().form {
        Form::List(list) => {
            let (min, max) = (integer(list.min), list.max.map_or(quote!(usize::MAX), integer));
            (quote!(Vec<Outputs>), quote!(rt::counted(rt::list(rt::FromJson::read), #min, #max)))
        }
        _ => (quote!(Outputs), quote!(rt::FromJson::read)),
    };
    quote! {
        /// Outputs that this node can really give, as the `Input` of a node above holds them.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Decided(#inner);

        impl TryFrom<#inner> for Decided {
            type Error = rt::Error;

            fn try_from(outputs: #inner) -> Result<Self, rt::Error> {
                rt::revalidated(outputs)
            }
        }

        rt::sealed!(Decided, #inner, #reader);
    }
}

/// The node's `Reads`, where `lend` gives each input and `item` is the item of a `for_each`.
pub fn lent_to(decision: &Decision, module: &TokenStream, lend: &dyn Fn(&str) -> Access) -> TokenStream {
    let facts = &decision.table.facts;
    Reads::new(facts).value(&quote!(#module Reads), |place| {
        let name = &facts.fields[place].name;
        if decision.source(name).is_some() { lend(name) } else { Access::Reference(quote!(item)) }
    })
}

/// An iterator over the items of a `for_each`.
pub fn list(decision: &Decision, lend: &dyn Fn(&str) -> Access, types: &Types) -> Option<TokenStream> {
    let path = &decision.for_each.as_ref()?.path;
    Some(match paths::outer(path, lend(&path.steps[0].name), types) {
        Access::Maybe(maybe) => quote!(#maybe.into_iter().flatten()),
        definite => {
            let list = definite.receiver();
            quote!(#list.iter())
        }
    })
}
