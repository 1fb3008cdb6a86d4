//! One type for each schema file. Its only ways in validate it.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::schema::SchemaFile;
use spine_core::shape::Naming;

use super::docs;
use super::types::{self, Strings, Types};

/// The items of the `schemas` module, if there are any.
pub fn module(files: &[Arc<SchemaFile>], types: &mut Types) -> Option<TokenStream> {
    // The files' own types are named first, so that they get the plain names.
    let names: Vec<_> = files.iter().map(|file| is_wrapped(file).then(|| types.fresh_name(&file.name))).collect();
    for (number, (file, name)) in (1u32..).zip(files.iter().zip(names)) {
        let (schema, text) = (format_ident!("SCHEMA_{number}"), &file.text);
        types.items.extend(quote!(pub(super) static #schema: rt::Schema = rt::Schema::new(#text);));
        types.schema = Some((schema.clone(), file.name.clone()));
        file.shapes.iter().for_each(|(_, shape)| types.declare(shape));
        let inner = types.rust_type(&file.root, Strings::Owned);
        let Some(name) = name else {
            types.insert(file, inner, vec![schema]);
            continue;
        };
        let docs = docs::lines([format!("A value that is valid against the schema {}.", docs::code(&file.name))]);
        let reader = types::reader(&file.root);
        let read = quote!(#schema.read(json, #reader, faults).map(Self));
        let json = types.json_traits(&name, &Naming::default(), &read, &quote!(rt::ToJson::write(&self.0, out);));
        types.items.extend(quote! {
            #docs
            #[derive(Clone, Debug, PartialEq, Eq)]
            pub struct #name(rt::Validated<#inner>);

            impl #name {
                /// Validates a value that was built by hand.
                ///
                /// # Errors
                ///
                /// Lists each way in which the value breaks the schema.
                #[allow(clippy::needless_pass_by_value)]
                pub fn new(value: #inner) -> Result<Self, rt::Error> {
                    #schema.check(&value, #reader).map(Self)
                }

                /// The value, to change and validate again.
                #[must_use]
                pub fn into_inner(self) -> #inner {
                    self.0.into_inner()
                }
            }

            impl ::core::ops::Deref for #name {
                type Target = #inner;

                #[inline]
                fn deref(&self) -> &Self::Target {
                    self.0.get()
                }
            }

            #json
        });
        types.items.extend(types::to_value(&name, &quote!(rt::ToValue::to_value(self.0.get()))));
        types.insert(file, quote!(#name), vec![schema]);
    }
    (!files.is_empty()).then(|| std::mem::take(&mut types.items))
}

/// A file that is just an enum needs no wrapper: the enum cannot be invalid.
pub fn is_wrapped(file: &SchemaFile) -> bool {
    !file.is_just_an_enum()
}
