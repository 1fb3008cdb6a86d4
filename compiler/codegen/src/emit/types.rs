//! Structs and enums for shapes, and their JSON.

use std::collections::HashMap;
use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::shape::{DefaultValue, Enum, Field, Form, Naming, Object, Scalar, Shape, Union};

use super::names::{Case, PRELUDE, Scope};
use super::{docs, literals};

/// The types that one module can name, and the items that declare its own.
pub struct Types {
    /// By the address of the shape's shared part.
    known: HashMap<usize, Named>,
    names: Scope,
    pub items: TokenStream,
    /// Items that no reviewer needs, which go last.
    pub plumbing: TokenStream,
    /// The static that holds the schema of the types being declared, and the start of their names.
    pub schema: Option<(Ident, String)>,
}

#[derive(Clone)]
pub struct Named {
    pub path: TokenStream,
    /// Its fields or variants. For a schema file, the static that holds the schema.
    pub members: Arc<[Ident]>,
}

/// How the fields of a struct hold open strings.
#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    Owned,
    /// Outputs are mostly literals, which must not allocate.
    Shared,
}

fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared) as usize
}

impl Default for Types {
    fn default() -> Self {
        let reserved =
            [PRELUDE, &["Input", "Outputs", "Verdict", "Then", "Reads", "Decided", "Row", "PartialInput", "Tested"]]
                .concat();
        Self {
            known: HashMap::new(),
            names: Scope::new(Case::Camel, &reserved),
            items: TokenStream::new(),
            plumbing: TokenStream::new(),
            schema: None,
        }
    }
}

impl Types {
    /// A sibling of the `schemas` module, which sees its types.
    pub fn for_module(&self) -> Self {
        let mut sibling = Self::default();
        sibling.import(self, &quote!(schemas));
        sibling
    }

    /// Learns the types that a sibling module declares, and that are not known yet.
    pub fn import(&mut self, sibling: &Self, module: &TokenStream) {
        for (key, Named { path, members }) in &sibling.known {
            self.known
                .entry(*key)
                .or_insert_with(|| Named { path: quote!(super::#module::#path), members: members.clone() });
        }
    }

    /// Another module beside this one, which knows the same types by the same paths.
    pub fn fork(&self) -> Self {
        Self { known: self.known.clone(), ..Self::default() }
    }

    /// All that has been declared since it was last called.
    pub fn take_items(&mut self) -> TokenStream {
        [&mut self.items, &mut self.plumbing].into_iter().map(std::mem::take).collect()
    }

    pub fn fresh_name(&mut self, text: &str) -> Ident {
        self.names.one(text)
    }

    pub fn get<T>(&self, shared: &Arc<T>) -> &Named {
        &self.known[&address(shared)]
    }

    /// For a shape that is about to be dropped, whose address may be used again.
    pub fn forget<T>(&mut self, shared: &Arc<T>) -> Named {
        let named = self.get(shared).clone();
        self.known.remove(&address(shared));
        named
    }

    pub fn has<T>(&self, shared: &Arc<T>) -> bool {
        self.known.contains_key(&address(shared))
    }

    pub fn insert<T>(&mut self, shared: &Arc<T>, path: TokenStream, members: Vec<Ident>) {
        self.known.insert(address(shared), Named { path, members: members.into() });
    }

    /// Declares every type in a shape that has not been declared yet.
    pub fn declare(&mut self, shape: &Shape) {
        match &shape.form {
            Form::Scalar(Scalar::Enum(closed), _) => self.declare_enum(closed),
            Form::List(list) => self.declare(&list.item),
            Form::Object(object) => self.declare_object(object),
            Form::Union(union) if !self.has(union) => self.declare_union(union),
            _ => {}
        }
    }

    fn name_of(&mut self, naming: &Naming, suffix_at_root: &str) -> Ident {
        let file = self.schema.as_ref().map_or("", |(_, file)| file);
        let prefix =
            if spine_core::text::fold(&naming.name).starts_with(&spine_core::text::fold(file)) { "" } else { file };
        let suffix = if naming.pointer.as_deref() == Some("") { suffix_at_root } else { "" };
        self.names.one(&format!("{prefix} {} {suffix}", naming.name))
    }

    fn declare_enum(&mut self, closed: &Arc<Enum>) {
        if self.has(closed) {
            return;
        }
        let name = self.name_of(&closed.naming, "");
        let words: Vec<&str> = closed.words.iter().map(|word| &**word).collect();
        let variants = Scope::new(Case::Camel, &["ALL", "WORDS"]).all(words.iter().copied());
        let docs =
            docs::described(closed.naming.doc.as_ref(), &format!("The values of {}.", docs::code(&closed.naming.name)));
        let variant_docs = words.iter().map(|word| docs::lines([docs::code(&spine_core::json::quoted(word))]));
        let count = literals::integer(words.len());
        self.items.extend(quote! {
            #docs
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum #name { #(#variant_docs #variants),* }
        });
        self.plumbing.extend(quote!(rt::closed_set!(#name, #count, [#(#variants = #words),*]);));
        self.insert(closed, quote!(#name), variants);
    }

    fn declare_object(&mut self, object: &Arc<Object>) {
        if !self.has(object) {
            let name = self.name_of(&object.naming, "fields");
            let docs = docs::described(
                object.naming.doc.as_ref(),
                &format!("The fields of {}.", docs::code(&object.naming.name)),
            );
            self.declare_struct(object, &name, &docs, Strings::Owned);
        }
    }

    pub fn declare_struct(&mut self, object: &Arc<Object>, name: &Ident, docs: &TokenStream, strings: Strings) {
        object.fields.iter().for_each(|field| self.declare(&field.shape));
        // A field with a default is an `Option`, so that whoever builds the struct can leave it out.
        let held_as = |field: &Field| Shape { nullable: field.is_optional(), ..field.shape.clone() };
        let types = object.fields.iter().map(|field| self.rust_type(&held_as(field), strings)).collect();
        self.declare_struct_of(object, types, name, docs);
    }

    /// A struct whose fields have these types.
    pub fn declare_struct_of(
        &mut self,
        object: &Arc<Object>,
        types: Vec<TokenStream>,
        name: &Ident,
        docs: &TokenStream,
    ) {
        let fields = &object.fields;
        let idents = Scope::new(Case::Snake, &[]).all(object.names());
        let field_docs = fields.iter().map(field_docs);
        let copy = (object.is_computed && is_copy(object)).then(|| quote!(Copy,));

        self.items.extend(quote! {
            #docs
            #[derive(Clone, #copy Debug, PartialEq, Eq)]
            pub struct #name { #(#field_docs pub #idents: #types),* }
        });

        let declared = fields.iter().zip(&idents).map(|(field, ident)| {
            let (key, reader) = (&field.name, self.field_reader(field, object.is_computed));
            let kind = match (&field.default, field.shape.nullable) {
                (Some(DefaultValue { json, .. }), true) => quote!(or_null_or_default(#key, #json)),
                (Some(DefaultValue { json, .. }), false) => quote!(or_default(#key, #json)),
                (None, true) if field.required => quote!(or_null(#key)),
                (None, true) if field.takes_null => quote!(optional(#key)),
                (None, true) => quote!(or_absent(#key)),
                (None, false) => quote!(required(#key)),
            };
            let is_plain = reader.to_string() == plain_reader().to_string();
            if is_plain { quote!(#ident = #kind) } else { quote!(#ident = #kind by #reader) }
        });
        let mut sorted: Vec<_> = fields.iter().zip(&idents).collect();
        sorted.sort_by_key(|(field, _)| &field.name);
        let sorted = sorted.into_iter().map(|(field @ Field { name, .. }, ident)| {
            let is_always_written = field.required || !field.is_optional();
            if is_always_written { quote!(#ident = field(#name)) } else { quote!(#ident = unless_none(#name)) }
        });
        let (of, governed) =
            (if object.is_computed { quote!(outputs) } else { quote!(facts) }, self.governed(&object.naming));
        let traits = quote!(rt::object!(#of #name #governed, [#(#declared),*], [#(#sorted),*]););
        self.plumbing.extend(traits);
        self.insert(object, quote!(#name), idents);
    }

    fn declare_union(&mut self, union: &Arc<Union>) {
        let name = self.name_of(&union.naming, "value");
        self.declare_enum(&union.tags);
        union.variants.iter().for_each(|variant| self.declare_object(variant));
        let variants = self.get(&union.tags).members.to_vec();
        let inner: Vec<_> = union.variants.iter().map(|variant| &self.get(variant).path).collect();
        let (tag, tags) = (&union.tag, &self.get(&union.tags).path);
        let docs = docs::described(
            union.naming.doc.as_ref(),
            &format!("One of several objects, told apart by {}.", docs::code(tag)),
        );
        let variant_docs = union.tags.words.iter().map(|word| docs::lines([docs::code(&format!("{tag}: {word}"))]));
        let governed = self.governed(&union.naming);
        let traits = quote!(rt::union!(#name #governed, #tag: #tags, [#(#variants),*]););
        let items = quote! {
            #docs
            #[derive(Clone, Debug, PartialEq, Eq)]
            pub enum #name { #(#variant_docs #variants(#inner)),* }
        };
        self.items.extend(items);
        self.plumbing.extend(traits);
        self.insert(union, quote!(#name), variants);
    }

    /// Part of a schema's value is validated by the whole. Read on its own, it validates itself.
    fn governed(&self, naming: &Naming) -> Option<TokenStream> {
        let ((schema, _), pointer) = self.schema.as_ref().zip(naming.pointer.as_ref())?;
        Some(quote!(in #schema at #pointer))
    }

    pub fn rust_type(&self, shape: &Shape, strings: Strings) -> TokenStream {
        let definite = match &shape.form {
            Form::Scalar(Scalar::Boolean, _) => quote!(bool),
            Form::Scalar(Scalar::Number | Scalar::NumberOrString | Scalar::Days, _) => quote!(rt::Decimal),
            Form::Scalar(Scalar::Integer, _) => quote!(i64),
            Form::Scalar(Scalar::Date, _) => quote!(rt::Date),
            Form::Scalar(Scalar::Temporal(unit), _) => {
                let name = format_ident!("{unit:?}");
                quote!(rt::#name)
            }
            Form::Scalar(Scalar::String, _) if strings == Strings::Shared => quote!(rt::Cow<'static, str>),
            Form::Scalar(Scalar::String, _) => quote!(String),
            Form::Scalar(Scalar::Enum(closed), _) => self.get(closed).path.clone(),
            Form::List(list) => {
                let item = self.rust_type(&list.item, Strings::Owned);
                quote!(Vec<#item>)
            }
            Form::Object(object) => self.get(object).path.clone(),
            Form::Union(union) => self.get(union).path.clone(),
            Form::Checked(file) => self.get(file).path.clone(),
            Form::Opaque => quote!(rt::RawJson),
        };
        if shape.nullable { quote!(Option<#definite>) } else { definite }
    }

    /// An output's reader enforces its set, which for the nodes above may be narrower than any schema that it has.
    pub fn field_reader(&self, field: &Field, is_output: bool) -> TokenStream {
        let reader = definite_reader(&field.shape);
        let reader = match &field.shape.form {
            Form::Scalar(scalar, set) if is_output && !scalar.full_set().is_subset(set) => {
                let (ty, is_in, described) = (
                    self.rust_type(&Shape::new(field.shape.form.clone()), Strings::Shared),
                    literals::is_in(set),
                    set.to_string(),
                );
                quote!(rt::only(#reader, #described, |read: &#ty| { let value = rt::operand(read); #is_in }))
            }
            _ => reader,
        };
        let reader = match &field.schema {
            Some((file, pointer)) => {
                let schema = &self.get(file).members[0];
                quote!(rt::governed(&super::schemas::#schema, #pointer, #reader))
            }
            None => reader,
        };
        let zones: Vec<_> = field.zones.iter().map(literals::zone).collect();
        if zones.is_empty() { reader } else { quote!(rt::in_zones([#(#zones),*], #reader)) }
    }
}

fn field_docs(field: &Field) -> TokenStream {
    let described = docs::described(field.doc.as_ref(), &docs::code(&field.name));
    let Some(default) = field.default.as_ref().filter(|_| !field.shape.nullable) else { return described };
    let taken = format!("`None` takes the default, {}, when the value is validated.", docs::code(&default.json));
    let taken = docs::lines([String::new(), taken]);
    quote!(#described #taken)
}

pub fn is_copy(object: &Object) -> bool {
    object
        .fields
        .iter()
        .all(|field| matches!(&field.shape.form, Form::Scalar(scalar, _) if !matches!(scalar, Scalar::String)))
}

/// A function that reads the shape's Rust type from JSON.
pub fn reader(shape: &Shape) -> TokenStream {
    let definite = definite_reader(shape);
    if shape.nullable { quote!(rt::nullable(#definite)) } else { definite }
}

fn definite_reader(shape: &Shape) -> TokenStream {
    match &shape.form {
        Form::Scalar(Scalar::NumberOrString, _) => quote!(rt::number_or_string),
        Form::List(list) => {
            let item = reader(&list.item);
            quote!(rt::list(#item))
        }
        _ => plain_reader(),
    }
}

fn plain_reader() -> TokenStream {
    quote!(rt::FromJson::read)
}
