//! `evaluate_partial`. It is rarely on a hot path, so it reads the table's snapshot rather than having code of its own.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::feel::path::Path;
use spine_core::shape::{Form, Shape};
use spine_core::table::Table;

use super::docs;
use super::names::{Case, Scope};
use super::types::{Strings, Types};

pub fn items(table: &Table, snapshot: &str, types: &mut Types) -> TokenStream {
    let questions = spine_core::partial::questions(table);
    let names: Vec<String> = questions.iter().map(Path::text).collect();
    let fields = Scope::new(Case::Snake, &[]).all(names.iter().map(String::as_str));
    let field_docs = names.iter().map(|name| docs::lines([docs::code(name)]));
    let field_types = questions.iter().map(|path| {
        let shape = Shape { nullable: path.nullable_prefix().is_some(), ..path.leaf().shape.clone() };
        types.rust_type(&shape, Strings::Owned)
    });
    let converters = questions.iter().map(|path| match path.leaf().shape.form {
        Form::Scalar(..) => quote!(rt::given_scalar),
        _ => quote!(rt::given_json),
    });
    let outputs = if table.hit_policy.is_listing() { quote!(Vec<Outputs>) } else { quote!(Outputs) };
    let errors = quote! {
        ///
        /// # Errors
        ///
        /// If a known fact is invalid, or if the table fails whatever the others are.
    };
    let field_types: Vec<_> = field_types.collect();
    types.plumbing.extend(quote!(static SNAPSHOT: rt::Carried = rt::Carried::new(#snapshot);));
    quote! {
        /// The facts that are known so far. `None` is not known yet, and `Some(None)` is known to be null.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct PartialInput { #(#field_docs pub #fields: Option<#field_types>),* }

        /// Decides the case if the missing facts cannot change it, and otherwise says which can.
        #errors
        pub fn evaluate_partial(known: &PartialInput) -> Result<rt::Partial<'static, #outputs>, rt::Error> {
            SNAPSHOT.partial([#(known.#fields.as_ref().map(#converters)),*])
        }

        /// The same for facts as JSON, in which an absent key is not known yet.
        #errors
        pub fn evaluate_partial_json(known: impl AsRef<[u8]>) -> Result<rt::Partial<'static, #outputs>, rt::Error> {
            SNAPSHOT.partial_json(known.as_ref())
        }
    }
}
