//! Parts of an expression that are facts, or are inside facts, and so are read where they lie.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::functions::ListOperation;
use spine_core::feel::path::{Path, Step};
use spine_core::shape::{Field, Form, Object, Shape};

use super::{Emitter, Holding, Item, bare};
use crate::emit::paths::{self, Access};

/// The step from an object or a union to one of its fields.
pub(super) fn step(shape: &Shape, name: &str) -> Option<Step> {
    const ROOT: &str = "item";
    if !matches!(shape.inner(), Form::Object(_) | Form::Union(_)) {
        return None;
    }
    let scope = Object::new(ROOT, vec![Field::new(ROOT, shape.clone())]);
    Expr::at(&scope, [ROOT, name])?.as_path().map(|path| path.leaf().clone())
}

impl Emitter<'_> {
    /// Where a condition has shown that an optional fact is there, it is unwrapped.
    pub fn access(&self, path: &Path, nullable: bool) -> Access {
        match paths::outer(path, self.input.root(path), self.types) {
            Access::Maybe(maybe) if !nullable => Access::Reference(quote!(rt::required(#maybe)?)),
            access => access,
        }
    }

    /// The shape that [`place`](Self::place) gives.
    pub fn shape_of(&self, expr: &Expr) -> Option<Shape> {
        match &expr.op {
            Op::Fact(path) if expr.ty.is_scalar() => Some(path.leaf().shape.clone()),
            Op::Column(_) | Op::Local(_) => match self.variable(expr)?.1 {
                Holding::Copy(shape) | Holding::Fact(shape) => Some(shape),
                _ => None,
            },
            Op::Field(of, name) => Some(step(&self.shape_of(of)?, name)?.shape),
            Op::Required(object) if !object.ty.is_scalar() => self.shape_of(object),
            Op::ListCall(function, arguments) if function.operation == ListOperation::ItemAt => {
                match self.paid_fact(&arguments[0]) {
                    Some((path, _)) => path.item_shape().cloned(),
                    None => {
                        let Item::Fact(shape) = self.item_of(&arguments[0])? else { return None };
                        Some(shape)
                    }
                }
            }
            _ => None,
        }
    }

    /// The way to a value that is a fact, a copy of one, or part of an item of a list of facts.
    /// It is `Maybe` just if the expression may be null.
    pub fn place(&self, expr: &Expr) -> Option<(Access, Shape)> {
        let shape = self.shape_of(expr)?;
        let access = match &expr.op {
            Op::Fact(path) => self.access(path, true),
            Op::Field(of, name) => {
                let (object, parent) = self.place(of)?;
                paths::below(object, &parent, &step(&parent, name)?, self.types)
            }
            Op::Required(object) => self.place(object)?.0,
            Op::ListCall(_, arguments) => Access::Maybe(self.object_at(&arguments[0], &arguments[1])),
            _ => match self.variable(expr)? {
                (variable, Holding::Copy(shape)) => Access::Place(variable).opened(&shape),
                (variable, _) => Access::Reference(variable),
            },
        };
        let access = match access {
            Access::Maybe(maybe) if !expr.nullable => Access::Reference(quote!(rt::required(#maybe)?)),
            Access::Place(_) | Access::Reference(_) if expr.nullable => {
                let reference = access.reference();
                Access::Maybe(quote!(Some(#reference)))
            }
            access => access,
        };
        Some((access, shape))
    }

    fn object_at(&self, list: &Expr, position: &Expr) -> TokenStream {
        let position = bare(self.value(position));
        let Some((path, payment)) = self.paid_fact(list) else {
            let items = self.slice(list);
            return quote!(rt::item_at(#items, #position)?.copied());
        };
        let access = self.access(path, false);
        let items = access.receiver();
        quote!(({ #payment rt::item_at(&#items[..], #position)? }))
    }
}
