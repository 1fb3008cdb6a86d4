//! The names that an expression itself introduces.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Planner, Value};
use crate::dmn::feel::{Binder, Expr, ITEM, Op, Var};
use crate::dmn::types::{Nulls, Type};

#[derive(Clone)]
pub struct Scope {
    names: Option<Rc<(String, Binding, Scope)>>,
    /// The file that the expression is in.
    pub module: usize,
    /// The decision whose requirements it can read.
    pub decision: Option<usize>,
    pub frame: Option<Rc<Frame>>,
}

/// What inputs and decisions stand for in one call of a decision service.
#[derive(Clone, Default)]
pub struct Frame {
    pub inputs: BTreeMap<usize, Value>,
    pub decisions: BTreeMap<usize, Value>,
}

#[derive(Clone)]
pub enum Binding {
    Value(Value),
    /// A filter's item, whose fields are in scope too, and how many filters are around that one.
    Item(Type, usize),
}

#[derive(Clone)]
pub struct Local {
    pub name: String,
    /// For the variable of a loop, this is the list.
    pub value: Expr,
    pub is_item: bool,
    /// Whether it is a parameter of a library's function. Its value is then that of one call.
    pub is_parameter: bool,
    pub nulls: Nulls,
    /// How to read the node that computes it, once a table has needed one.
    pub node: Option<Expr>,
}

/// Locals that an expression may read, in order.
#[derive(Clone, Default)]
pub struct Lets(Vec<(Binder, Expr)>);

impl Scope {
    pub fn of(module: usize, decision: Option<usize>, frame: Option<Rc<Frame>>) -> Self {
        Self { names: None, module, decision, frame }
    }

    pub fn with(&self, name: &str, binding: Binding) -> Self {
        Self { names: Some(Rc::new((name.to_owned(), binding, self.clone()))), ..self.clone() }
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let of_item = |ty: Type| Value { expr: Var::Free(name.to_owned()).into(), ty };
        self.entries().find_map(|(own, binding)| match binding {
            Binding::Item(ty, _) if ty.has_field(name) => Some(of_item(ty.field(name))),
            Binding::Item(ty, _) => (name == ITEM).then(|| of_item(ty.clone())),
            Binding::Value(value) => (own == name).then(|| value.clone()),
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

    fn entries(&self) -> impl Iterator<Item = (&str, &Binding)> {
        std::iter::successors(self.names.as_deref(), |entry| entry.2.names.as_deref())
            .map(|entry| (&*entry.0, &entry.1))
    }
}

impl Lets {
    pub fn push(&mut self, binder: Binder, value: Expr) {
        self.0.push((binder, value));
    }

    /// These, and then some that may read them.
    pub fn then(mut self, inner: Self) -> Self {
        let mut inner = inner.0;
        inner.retain(|(binder, _)| self.0.iter().all(|(outer, _)| outer.local != binder.local));
        self.0.extend(inner);
        self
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

impl Planner<'_> {
    pub(super) fn local(&mut self, name: &str, value: &Expr, is_item: bool) -> Binder {
        let nulls = if is_item { self.nulls(value).of_part() } else { self.nulls(value) };
        let value = value.clone();
        self.locals.push(Local { name: name.to_owned(), value, is_item, is_parameter: false, nulls, node: None });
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
