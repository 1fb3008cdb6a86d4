//! The names that an expression itself introduces.

use std::rc::Rc;

use super::{Planner, Value};
use crate::dmn::feel::{Binder, Expr, ITEM, Op, Var};
use crate::dmn::types::Type;

#[derive(Clone, Default)]
pub struct Scope<'m>(Option<Rc<(String, Binding<'m>, Scope<'m>)>>);

#[derive(Clone)]
pub enum Binding<'m> {
    Value(Value),
    /// An `Op::Function`, and the names around it.
    Function(&'m Expr, Scope<'m>),
    /// A filter's item, whose fields are in scope too, and how many filters are around that one.
    Item(Type, usize),
}

#[derive(Clone)]
pub struct Local {
    pub name: String,
    /// For the variable of a loop, this is the list.
    pub value: Expr,
    pub is_item: bool,
    /// How to read the node that computes it, once a table has needed one.
    pub node: Option<Expr>,
}

/// Locals that an expression may read, in order.
#[derive(Default)]
pub struct Lets(Vec<(Binder, Expr)>);

impl<'m> Scope<'m> {
    pub fn with(&self, name: &str, binding: Binding<'m>) -> Self {
        Self(Some(Rc::new((name.to_owned(), binding, self.clone()))))
    }

    pub fn get(&self, name: &str) -> Option<Binding<'m>> {
        self.entries().find_map(|(own, binding)| match binding {
            Binding::Item(ty, _) if ty.has_field(name) => Some(of_item(name, ty.field(name))),
            Binding::Item(ty, _) => (name == ITEM).then(|| of_item(name, ty.clone())),
            _ => (own == name).then(|| binding.clone()),
        })
    }

    /// The items that would hide a name if they had such a field, each with its depth, innermost first.
    pub fn items_hiding(&self, name: &str) -> impl Iterator<Item = (&Type, usize)> {
        let inner = self.entries().take_while(move |(own, binding)| match binding {
            Binding::Item(ty, _) => !ty.has_field(name),
            _ => *own != name,
        });
        inner.filter_map(|(_, binding)| if let Binding::Item(ty, depth) = binding { Some((ty, *depth)) } else { None })
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Binding<'m>)> {
        std::iter::successors(self.0.as_deref(), |entry| entry.2.0.as_deref()).map(|entry| (&*entry.0, &entry.1))
    }
}

impl Lets {
    pub fn push(&mut self, binder: Binder, value: Expr) {
        self.0.push((binder, value));
    }

    /// Leaves out the locals that nothing reads.
    pub fn around(mut self, mut body: Expr) -> Expr {
        let (mut reads, mut kept) = (body.reads(), Vec::new());
        while let Some((binder, value)) = self.0.pop() {
            if kept.is_empty() && body.op == Op::Var(Var::Local(binder.local)) {
                (reads, body) = (value.reads(), value);
            } else if reads.contains(&Var::Local(binder.local)) {
                reads.extend(value.reads());
                kept.push((binder, value));
            }
        }
        let (keys, values): (Vec<_>, Vec<_>) = kept.into_iter().rev().unzip();
        if keys.is_empty() { body } else { Op::Context(keys).of(values.into_iter().chain([body])) }
    }
}

fn of_item<'m>(name: &str, ty: Type) -> Binding<'m> {
    Binding::Value(Value { expr: Var::Free(name.to_owned()).into(), ty })
}

impl Planner<'_> {
    pub(super) fn local(&mut self, name: &str, value: &Expr, is_item: bool) -> Binder {
        self.locals.push(Local { name: name.to_owned(), value: value.clone(), is_item, node: None });
        Binder { name: name.to_owned(), local: self.locals.len() - 1 }
    }

    /// Gives a value that can be repeated.
    pub(super) fn bind(&mut self, name: &str, value: Value, lets: &mut Lets) -> Value {
        if value.expr.is_plain() {
            return value;
        }
        let binder = self.local(name, &value.expr, false);
        let expr = binder.read();
        lets.push(binder, value.expr);
        Value { expr, ty: value.ty }
    }
}
