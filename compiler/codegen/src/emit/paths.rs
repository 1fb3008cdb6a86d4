//! Reading a fact from the generated structs.

use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use spine_core::feel::path::{Path, Step};
use spine_core::shape::{Form, Object, Scalar, Shape};

use super::schemas::is_wrapped;
use super::types::{Named, Types};

/// Rust that leads to a value.
#[derive(Clone)]
pub enum Access {
    /// A place such as `input.order`.
    Place(TokenStream),
    /// An expression of type `&T`.
    Reference(TokenStream),
    /// An expression of type `Option<&T>`.
    Maybe(TokenStream),
}

impl Access {
    pub fn reference(&self) -> TokenStream {
        match self {
            Self::Place(place) => quote!(&#place),
            Self::Reference(tokens) | Self::Maybe(tokens) => tokens.clone(),
        }
    }

    pub fn receiver(&self) -> &TokenStream {
        let (Self::Place(tokens) | Self::Reference(tokens) | Self::Maybe(tokens)) = self;
        tokens
    }

    /// The value itself, for a `Copy` type.
    pub fn copied(&self) -> TokenStream {
        match self {
            Self::Place(place) => place.clone(),
            Self::Reference(reference) => quote!(*#reference),
            Self::Maybe(maybe) => quote!(#maybe.copied()),
        }
    }

    /// The value as expressions handle it.
    pub fn operand(&self, shape: &Shape) -> TokenStream {
        match (self, shape.inner()) {
            (Self::Reference(reference), Form::Scalar(Scalar::Boolean | Scalar::Date, _)) => quote!((*#reference)),
            (_, Form::Scalar(Scalar::Boolean | Scalar::Date, _)) => self.copied(),
            (Self::Maybe(maybe), _) => quote!(#maybe.map(rt::operand)),
            _ => {
                let reference = self.reference();
                quote!(rt::operand(#reference))
            }
        }
    }

    /// Looks inside an `Option`, unless that has been done.
    pub fn or_none(self, shape: &Shape) -> Self {
        match &self {
            Self::Place(option) | Self::Reference(option) if shape.nullable => Self::Maybe(quote!(#option.as_ref())),
            _ => self,
        }
    }

    /// Goes on from a value that may be absent.
    fn then(self, next: impl FnOnce(Self) -> Self) -> Self {
        let Self::Maybe(maybe) = self else { return next(self) };
        match next(Self::Reference(quote!(inner))) {
            Self::Maybe(further) => Self::Maybe(quote!(#maybe.and_then(|inner| #further))),
            definite => {
                let further = definite.reference();
                Self::Maybe(quote!(#maybe.map(|inner| #further)))
            }
        }
    }

    /// Looks inside an `Option`, and inside the wrapper of a schema file.
    pub fn opened(self, shape: &Shape) -> Self {
        let access = self.or_none(shape);
        match &shape.form {
            // A field is found through `Deref` without help.
            Form::Checked(file)
                if is_wrapped(file) && (file.root.nullable || !matches!(file.root.form, Form::Object(_))) =>
            {
                access.then(|wrapper| {
                    let wrapper = wrapper.reference();
                    Self::Reference(quote!(rt::inside(#wrapper))).opened(&file.root)
                })
            }
            _ => access,
        }
    }
}

/// Where paths start.
pub struct Input {
    /// The way to each fact.
    pub roots: Vec<Access>,
}

impl Input {
    pub fn of_fields(owner: &TokenStream, fields: &[Ident]) -> Self {
        Self { roots: fields.iter().map(|field| Access::Place(quote!(#owner.#field))).collect() }
    }

    pub fn root(&self, path: &Path) -> Access {
        if let Some(number) = path.item {
            let item = super::expression::local(number);
            return Access::Reference(quote!(#item));
        }
        self.roots[path.steps[0].slots[0].unwrap_or_default()].clone()
    }
}

/// The steps of a path up to its list, or to its end if it passes through none.
pub fn outer(path: &Path, root: Access, types: &Types) -> Access {
    let first = &path.steps[0];
    let rest = path.steps.iter().skip(1).take_while(|step| !step.in_list);
    walk(root.opened(&first.shape), &first.shape, rest, types)
}

/// The rest of a path, from a reference named `item`, and the shape that it ends at.
pub fn within_item<'a>(path: &'a Path, types: &Types) -> Option<(Access, &'a Shape)> {
    let Form::List(list) = path.steps.iter().rfind(|step| !step.in_list)?.shape.inner() else { return None };
    let access = walk(
        Access::Reference(quote!(item)).opened(&list.item),
        &list.item,
        path.steps.iter().filter(|step| step.in_list),
        types,
    );
    Some((access, if path.leaf().in_list { &path.leaf().shape } else { &list.item }))
}

/// One step from an object or a union.
pub fn below(parent: Access, shape: &Shape, step: &Step, types: &Types) -> Access {
    parent.then(|parent| field(&parent, shape, step, types))
}

fn walk<'a>(start: Access, shape: &'a Shape, steps: impl Iterator<Item = &'a Step>, types: &Types) -> Access {
    steps.fold((start, shape), |(access, parent), step| (below(access, parent, step, types), &step.shape)).0
}

fn field(parent: &Access, shape: &Shape, step: &Step, types: &Types) -> Access {
    let of_object = |receiver: &TokenStream, object: &Arc<Object>, slot: usize| {
        let (name, field) = (&types.get(object).members[slot], &object.fields[slot]);
        if field.default.is_some() && !field.shape.nullable {
            return Access::Reference(quote!(rt::filled(#receiver.#name.as_ref())));
        }
        Access::Place(quote!(#receiver.#name)).opened(&field.shape)
    };
    let union = match shape.inner() {
        Form::Object(object) => return of_object(parent.receiver(), object, step.slots[0].unwrap_or_default()),
        Form::Union(union) => union,
        _ => return Access::Maybe(quote!(None)),
    };
    let (Named { path, members }, tags) = (types.get(union), &types.get(&union.tags).path);
    let arms = members.iter().zip(&union.variants).zip(&step.slots).map(|((variant, object), slot)| {
        let Some(slot) = *slot else { return quote!(#path::#variant(_) => None) };
        let access = of_object(&quote!(variant), object, slot);
        let reference = access.reference();
        match access {
            _ if step.name == union.tag => quote!(#path::#variant(_) => &#tags::#variant),
            Access::Place(_) | Access::Reference(_) if step.shape.nullable => {
                quote!(#path::#variant(variant) => Some(#reference))
            }
            _ => quote!(#path::#variant(variant) => #reference),
        }
    });
    let parent = parent.reference();
    let matched = quote!((match #parent { #(#arms),* }));
    if step.shape.nullable { Access::Maybe(matched) } else { Access::Reference(matched) }
}
