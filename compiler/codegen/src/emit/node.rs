//! The module of a node that evaluates a table.
//!
//! The graph lends the node its inputs in `Reads`. `Input` owns them, for use on their own.

use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use spine_core::policy::{Decision, Node, Source};
use spine_core::shape::{Field, Form, Object, Shape};
use spine_prove::Proved;

use super::literals::integer;
use super::names::{Case, Scope};
use super::paths::{self, Access, Input};
use super::table::{self, Entries, Evaluation};
use super::types::{Strings, Types};
use super::workflow::Context;
use super::{docs, only_if};

pub fn items(
    node: &Node,
    decision: &Decision,
    proved: &Proved,
    context: &Context<'_>,
    types: &mut Types,
) -> TokenStream {
    let facts = &decision.table.facts;
    let is_read = |name: &str| {
        facts.position(name).is_some() || decision.for_each.as_ref().is_some_and(|each| each.path.steps[0].name == name)
    };
    let read: Vec<&(String, Source)> =
        decision.inputs.iter().chain(&decision.for_date).filter(|(name, _)| is_read(name)).collect();
    let owned = Arc::new(Object::new(
        "input",
        read.iter().map(|(name, _)| Field::new(name, Shape::new(Form::Opaque))).collect(),
    ));
    let owned_types = read.iter().map(|(_, source)| context.input_type(*source)).collect();
    types.declare_struct_of(
        &owned,
        owned_types,
        &format_ident!("Input"),
        &docs::lines(["The inputs that the node reads."]),
    );
    let owned_fields = types.forget(&owned).members;

    let fields = read_fields(decision);
    let field_types: Vec<_> = facts.fields.iter().map(|field| types.rust_type(&field.shape, Strings::Owned)).collect();
    let (declared, elided) = if fields.is_empty() { Default::default() } else { (quote!(<'a>), quote!(<'_>)) };
    let input = Input { fields: fields.clone().into(), is_borrowed: true };
    let Evaluation { attributes, body, shared } = table::evaluation(proved, &input, &decision.outputs, types);

    // `Deref` does not reach inside the `Option` of a node that may be skipped.
    let is_optional = |place: &usize| context.may_be_skipped(read[*place].1);
    let opened = |place: usize| format_ident!("opened_{}", owned_fields[place]);
    let openings = (0..read.len()).filter(is_optional).map(|place| {
        let (variable, field) = (opened(place), &owned_fields[place]);
        quote!(#[allow(clippy::map_clone)] let #variable = input.#field.as_deref().map(Clone::clone);)
    });
    let lend = |name: &str| {
        let place = owned.position(name).unwrap_or_default();
        let field = &owned_fields[place];
        Access::Place(if is_optional(&place) { opened(place).into_token_stream() } else { quote!(input.#field) })
    };
    let reads = reads(decision, &quote!(), &lend);
    let spends = table::spends(&decision.table);
    let budget = if spends { quote!(budget) } else { quote!(&rt::Budget::full()) };
    let run = quote!(run(&#reads, &mut rt::Trace::off(#budget)));
    let (result, evaluate) = match list(decision, &lend, types) {
        Some(list) => (quote!(Vec<Verdict>), quote!(#list.map(|item| #run).collect())),
        None => (quote!(Verdict), run),
    };
    let evaluate = quote!(#(#openings)* #evaluate);
    let Entries { body: evaluate, decide, within } =
        table::entries(&decision.table, &result, &quote!(#[allow(unused_variables)]), evaluate);
    let budget = spends.then(|| quote!(let budget = trace.budget();));
    let about = docs::lines([match (&decision.for_each, &decision.human) {
        (Some(_), _) => "Finds the rule that decides each item.",
        (_, Some(_)) => "Finds what the table recommends to the person.",
        _ => "Finds the rule that decides the case.",
    }]);
    let fields_in_order = types.get(&decision.outputs).members.clone();
    let values = fields_in_order.iter().map(|field| quote!(rt::ToValue::to_value(&self.#field)));
    let (errors, decided, only_if) = (table::errors(), decided(node), only_if::items(node, types));
    quote! {
        #about
        #errors
        #[allow(unused_variables)]
        pub fn evaluate(input: &Input) -> Result<#result, rt::Error> {
            #evaluate
        }

        #decide
        #within

        pub(super) struct Reads #declared { #(pub #fields: &'a #field_types),* }

        #attributes
        pub(super) fn run(input: &Reads #elided, trace: &mut rt::Trace<'_>) -> Result<Verdict, rt::Error> {
            #budget
            #body
        }

        #only_if
        #decided
        #shared

        impl rt::Values for Outputs {
            fn values(&self) -> Vec<rt::Value> {
                Vec::from([#(#values),*])
            }
        }
    }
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

fn read_fields(decision: &Decision) -> Vec<Ident> {
    Scope::new(Case::Snake, &[]).all(decision.table.facts.names())
}

/// The node's `Reads`, where `lend` gives each input and `item` is the item of a `for_each`.
pub fn reads(decision: &Decision, module: &TokenStream, lend: &dyn Fn(&str) -> Access) -> TokenStream {
    let fields = read_fields(decision).into_iter().zip(decision.table.facts.names()).map(|(field, name)| {
        let value = if decision.source(name).is_some() { lend(name).reference() } else { quote!(item) };
        if field == value.to_string() { value } else { quote!(#field: #value) }
    });
    quote!(#module Reads { #(#fields),* })
}

/// An iterator over the items of a `for_each`.
pub fn list(decision: &Decision, lend: &dyn Fn(&str) -> Access, types: &Types) -> Option<TokenStream> {
    let path = &decision.for_each.as_ref()?.path;
    let root = lend(&path.steps[0].name);
    // The coercion looks through `Gated`, which a generic function would not.
    let root = match &path.steps[0].shape.form {
        Form::Checked(file) if path.steps.len() == 1 || !matches!(file.root.form, Form::Object(_)) => {
            let (reference, ty) = (root.reference(), &types.get(file).path);
            Access::Reference(quote!(::core::convert::identity::<&#ty>(#reference)))
        }
        _ => root,
    };
    Some(match paths::outer(path, root, types) {
        Access::Maybe(maybe) => quote!(#maybe.into_iter().flatten()),
        definite => {
            let list = definite.receiver();
            quote!(#list.iter())
        }
    })
}
