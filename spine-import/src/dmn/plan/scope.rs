//! What each name stands for.

use std::collections::BTreeSet;
use std::rc::Rc;

use spine_core::text;

use super::{Planned, Planner, Value};
use crate::dmn::feel::{Binder, Expr, ITEM, Op, SUBJECT, Var};
use crate::dmn::model::Requirement;
use crate::dmn::types::Type;

#[derive(Clone, Default)]
pub struct Scope<'m>(Option<Rc<(String, Binding<'m>, Scope<'m>)>>);

#[derive(Clone)]
pub enum Binding<'m> {
    Value(Value),
    /// An `Op::Function`, and the names around it.
    Function(&'m Expr, Scope<'m>),
    /// A filter's item, whose fields are in scope too.
    Item(Type),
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

    fn get(&self, name: &str) -> Option<Binding<'m>> {
        self.entries().find_map(|(own, binding)| match binding {
            Binding::Item(ty) if ty.has_field(name) => Some(of_item(name, ty.field(name))),
            Binding::Item(ty) => (name == ITEM).then(|| of_item(name, ty.clone())),
            _ => (own == name).then(|| binding.clone()),
        })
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

impl<'m> Planner<'m> {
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

    /// A name from the expression itself, or a decision or knowledge model.
    pub(super) fn find(&self, name: &str, scope: &Scope<'m>) -> Option<Binding<'m>> {
        let function = || {
            let (_, logic) = self.model.functions.iter().find(|function| function.0 == name)?;
            Some(Binding::Function(logic, Scope::default()))
        };
        scope.get(name).or_else(|| self.required(name, self.decisions.len())).or_else(function)
    }

    fn required(&self, name: &str, by: usize) -> Option<Binding<'m>> {
        let mut requires = self.model.decisions[by].requires.iter();
        let Requirement { decision, is_output, .. } = requires.rfind(|required| required.name == name)?;
        Some(match &self.decisions[*decision] {
            Binding::Value(Value { expr, ty }) if *is_output => {
                Binding::Value(Value { expr: expr.clone().field(name), ty: ty.field(name) })
            }
            binding => binding.clone(),
        })
    }

    /// Camunda 7 also shows a decision the outputs of those that it requires through others.
    fn required_indirectly(&self, name: &str) -> Option<Binding<'m>> {
        let mut below = BTreeSet::from([self.decisions.len()]);
        while let Some(next) = below.pop_last() {
            if let Some(binding) = self.required(name, next) {
                return Some(binding);
            }
            below.extend(self.model.decisions[next].requires.iter().map(|required| required.decision));
        }
        None
    }

    /// Which of two decisions a name stands for depends on the engine, or on their order.
    fn refuse_ambiguous(&self, name: &str) -> Planned<()> {
        let requires = self.model.decisions[self.decisions.len()].requires.iter();
        let meant: BTreeSet<usize> = requires.filter(|one| one.name == name).map(|one| one.decision).collect();
        if meant.len() < 2 {
            return Ok(());
        }
        let labels = text::list(meant.iter().map(|&decision| format!("`{}`", self.model.decisions[decision].label)));
        Err(self
            .place
            .error(format!("`{name}` could come from any of the decisions {labels}: rename one's output or id")))
    }

    pub(super) fn variable(&mut self, name: &str, scope: &Scope<'m>) -> Planned {
        if scope.get(name).is_none() {
            self.refuse_ambiguous(name)?;
        }
        let fact = self.plan.facts.iter().position(|fact| fact.name == name);
        let found = self.find(name, scope);
        match (found.or_else(|| self.required_indirectly(name).filter(|_| fact.is_none())), fact) {
            (Some(Binding::Value(value)), _) => return Ok(value),
            (Some(_), _) => return Err(self.place.error(format!("the function `{name}` is used as a value"))),
            (None, Some(fact)) => return self.read_fact(fact),
            (None, None) => {}
        }
        let item = scope.entries().find_map(|entry| if let Binding::Item(ty) = entry.1 { Some(ty) } else { None });
        if item.is_some_and(Type::is_any) {
            let expr = Var::Free(name.to_owned()).into();
            self.expect(&expr, Type::default());
            return Ok(Value { expr, ty: Type::default() });
        }
        if self.model.declares_inputs || matches!(name, SUBJECT | "partial") {
            return Err(self.place.error(format!("`{name}` is not an input, or a decision that this one requires")));
        }
        let fact = self.fact(name, &Type::default(), &self.place.clone());
        self.read_fact(fact)
    }
}
