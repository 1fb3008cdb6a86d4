//! One type for each schema file. Its only ways in validate it.

use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::schema::{Check, SchemaFile};
use spine_core::shape::Form;

use super::types::{self, Strings, Types};
use super::{checks, docs};

/// The items of the `schemas` module, if there are any.
pub fn module(files: &[Arc<SchemaFile>], types: &mut Types) -> Option<TokenStream> {
    // The files' own types are named first, so that they get the plain names.
    let names: Vec<_> = files.iter().map(|file| is_wrapped(file).then(|| types.fresh_name(&file.name))).collect();
    for (number, (file, name)) in (1u32..).zip(files.iter().zip(names)) {
        let (schema, text) = (format_ident!("SCHEMA_{number}"), &file.text);
        types.plumbing.extend(quote!(pub(super) static #schema: rt::Schema = rt::Schema::new(#text);));
        types.schema = Some((schema.clone(), file.name.clone()));
        file.shapes.iter().for_each(|(_, shape)| types.declare(shape));
        let inner = types.rust_type(&file.root, Strings::Owned);
        match name {
            Some(name) => {
                wrapper(file, &name, &inner, &schema, types);
                types.insert(file, quote!(#name), vec![schema]);
            }
            None => types.insert(file, inner, vec![schema]),
        }
    }
    (!files.is_empty()).then(|| types.take_items())
}

fn wrapper(file: &SchemaFile, name: &Ident, inner: &TokenStream, schema: &Ident, types: &mut Types) {
    let docs = docs::lines([format!("A value that is valid against the schema {}.", docs::code(&file.name))]);
    let check = file.compiled("", &file.root);
    let is_object = matches!(file.root.form, Form::Object(_)) && !file.root.nullable;
    let place = if is_object { quote!(value) } else { quote!((*value)) };
    let is_valid = checks::is_valid(&check, &place, &file.root, file.most_steps(), types);
    let fills = has_defaults(&file.root.form) && check.is_blind_to_defaults();
    let filled = fills.then(|| quote!(let mut value = value; rt::FromJson::fill(&mut value);));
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
            #[inline]
            pub fn new(value: #inner) -> Result<Self, rt::Error> {
                #filled
                rt::validated(value, Self)
            }

            /// The value, to change and validate again.
            #[must_use]
            pub fn into_inner(self) -> #inner {
                self.0.into_inner()
            }
        }

        impl rt::Tested<#inner> for #name {
            #[inline]
            fn is_valid(value: &#inner) -> bool {
                #is_valid
            }
        }
    });
    let reader = types::reader(&file.root);
    let scanner = (check != Check::Unknown).then(|| quote!(, rt::scan_valid::<Self, _>));
    types.plumbing.extend(quote!(rt::sealed!(#name, #inner, #schema.reader(#reader) #scanner);));
}

fn has_defaults(form: &Form) -> bool {
    match form {
        Form::List(list) => has_defaults(&list.item.form),
        Form::Object(object) => {
            object.fields.iter().any(|field| field.default.is_some() || has_defaults(&field.shape.form))
        }
        _ => false,
    }
}

/// A file that is just an enum needs no wrapper: the enum cannot be invalid.
pub fn is_wrapped(file: &SchemaFile) -> bool {
    !file.is_just_an_enum()
}
