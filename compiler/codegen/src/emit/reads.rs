//! What a node is lent: a struct with a reference to each input that it reads.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use spine_core::shape::{Field, Form, Object, Shape};

use super::names::{Case, Scope};
use super::paths::{Access, Input};
use super::types::{Strings, Types};

pub struct Reads<'a> {
    facts: &'a Object,
    fields: Vec<Ident>,
}

/// The outputs in it, if it is what a node gives that has a verdict for each item or hit.
pub fn listed_outputs(shape: &Shape) -> Option<&Shape> {
    let Form::List(list) = &shape.form else { return None };
    matches!(&list.item.form, Form::Object(object) if object.is_computed).then_some(&list.item)
}

impl<'a> Reads<'a> {
    pub fn new(facts: &'a Object) -> Self {
        Self { facts, fields: Scope::new(Case::Snake, &[]).all(facts.names()) }
    }

    /// The struct, and its type as a parameter has it.
    pub fn declaration(&self, name: &TokenStream, types: &Types) -> (TokenStream, TokenStream) {
        let lent = |shape: &Shape| {
            let definite = match listed_outputs(shape).map(|outputs| types.rust_type(outputs, Strings::Owned)) {
                Some(outputs) => quote!([&'a #outputs]),
                None => types.rust_type(&Shape::new(shape.form.clone()), Strings::Owned),
            };
            if shape.nullable { quote!(Option<&'a #definite>) } else { quote!(&'a #definite) }
        };
        let (fields, lent) = (&self.fields, self.facts.fields.iter().map(|field| lent(&field.shape)));
        let (declared, elided) = if fields.is_empty() { Default::default() } else { (quote!(<'a>), quote!(<'_>)) };
        (quote!(pub(super) struct #name #declared { #(pub #fields: #lent),* }), quote!(#name #elided))
    }

    /// How code reads it, as `input`.
    pub fn input(&self) -> Input {
        let root = |(field, fact): (&Ident, &Field)| match fact.shape.nullable {
            true => Access::Maybe(quote!(input.#field)),
            false => Access::Reference(quote!(input.#field)),
        };
        Input { roots: self.fields.iter().zip(&self.facts.fields).map(root).collect() }
    }

    /// A value of the struct, given the way to each of its facts.
    pub fn value(&self, name: &TokenStream, lend: impl Fn(usize) -> Access) -> TokenStream {
        let fields = self.fields.iter().zip(&self.facts.fields).enumerate().map(|(place, (field, fact))| {
            let value = lend(place).or_none(&fact.shape).reference();
            if *field == value.to_string() { value } else { quote!(#field: #value) }
        });
        quote!(#name { #(#fields),* })
    }
}
