//! The types of facts, as far as the model leaves them to be inferred.
//!
//! Inference only proposes. The compiler then holds every expression to the schemas, so a wrong
//! guess gives a refused model or refused facts, never a wrong verdict.

use std::rc::Rc;

use super::{Fact, Planned, Planner, Value};
use crate::dmn::feel::{Expr, ITEM, Op, Var};
use crate::dmn::types::{Kind, Scalar, Type};
use crate::dmn::write::schema;
use crate::dmn::xml::Place;

impl Planner<'_> {
    /// The fact of this name, which is added if it is new.
    pub(super) fn fact(&mut self, name: &str, declared: &Type, place: &Place) -> usize {
        if let Some(known) = self.plan.facts.iter().position(|fact| fact.name == name) {
            return known;
        }
        let mut ty = schema::enforceable(declared);
        for (_, example) in self.hints.examples.iter().filter(|example| example.0 == name) {
            refine(&mut ty, example, declared);
        }
        self.plan.facts.push(Fact { name: name.to_owned(), ty, declared: declared.clone(), place: place.clone() });
        self.plan.facts.len() - 1
    }

    /// A constraint that no schema can state is tested where the fact is read.
    pub(super) fn read_fact(&mut self, fact: usize) -> Planned {
        let Fact { ty, declared, .. } = &self.plan.facts[fact];
        let (value, declared) = (Value { expr: Var::Fact(fact).into(), ty: ty.readable() }, declared.clone());
        if value.ty.is_within(&declared) { Ok(value) } else { self.coerce(value, &declared) }
    }

    /// Hands the type that an expression should have down to the facts in it.
    pub(super) fn expect(&mut self, expr: &Expr, hint: Type) {
        let object = |name: &String, hint| Type::object([(name.clone(), hint)]);
        match &expr.op {
            Op::Var(Var::Fact(fact)) => {
                let Fact { ty, declared, .. } = &mut self.plan.facts[*fact];
                self.has_learnt |= refine(ty, &hint, declared);
            }
            Op::Var(Var::Node(node)) if hint.nullable || hint.names().any(|name| hint.field(name).nullable) => {
                self.expect_null(*node);
            }
            Op::Var(Var::Local(local)) => {
                let local = &self.locals[*local];
                // Only paths and differences are followed, since other values could branch at every step.
                if matches!(local.value.op, Op::Var(_) | Op::Field(_) | Op::Filter | Op::Binary("-")) {
                    self.expect(&local.value.clone(), if local.is_item { Type::list_of(hint) } else { hint });
                }
            }
            Op::Var(Var::Free(name)) => {
                let Some(list) = self.filtered.pop() else { return };
                self.expect(&list, Type::list_of(if name == ITEM { hint } else { object(name, hint) }));
                self.filtered.push(list);
            }
            Op::Field(name) => self.expect(&expr.args[0], object(name, hint)),
            Op::Filter if hint.scalar().is_some() => self.expect(&expr.args[0], Type::list_of(hint)),
            Op::Filter if !hint.nullable => self.expect(&expr.args[0], hint),
            _ if hint.nullable => {}
            Op::If => expr.args[1..].iter().for_each(|branch| self.expect(branch, hint.clone())),
            Op::List => expr.args.iter().for_each(|item| self.expect(item, hint.item().cloned().unwrap_or_default())),
            Op::Binary("+") if hint.scalar() == Some(Scalar::String) => {
                expr.args.iter().for_each(|operand| self.expect(operand, hint.clone()));
            }
            Op::Binary("-") if hint.scalar() == Some(Scalar::Duration) => {
                let is_unknown = |operand: &Expr| matches!(operand.op, Op::Var(Var::Fact(fact)) if self.plan.facts[fact].ty.is_any());
                if expr.args.iter().all(is_unknown) {
                    expr.args.iter().for_each(|operand| self.expect(operand, Scalar::Date.into()));
                }
            }
            _ => {}
        }
    }

    /// The name of the fact that a value is part of, if the model leaves that part's type to be inferred.
    pub(super) fn untyped_fact(&self, expr: &Expr) -> Option<&str> {
        let (mut source, mut path) = (expr, Vec::new());
        loop {
            source = match &source.op {
                Op::Field(name) => {
                    path.push(name);
                    &source.args[0]
                }
                Op::Filter => &source.args[0],
                Op::Var(Var::Local(local)) => &self.locals[*local].value,
                Op::Var(Var::Fact(fact)) => {
                    let Fact { name, declared, .. } = &self.plan.facts[*fact];
                    let part = path.iter().rfold(declared.clone(), |ty, name| ty.field(name));
                    return part.item().unwrap_or(&part).is_any().then_some(name);
                }
                _ => return None,
            };
        }
    }

    /// Two values that are compared have one type.
    pub(super) fn expect_alike(&mut self, left: &Value, right: &Value) {
        for (own, other) in [(left, right), (right, left)] {
            self.expect(&own.expr, if other.expr.is_null() { Type::null() } else { other.ty.unconstrained() });
        }
    }

    pub(super) fn guess(&mut self, value: &Value, scalar: Scalar) {
        if self.is_guessing && value.ty.is_any() {
            self.expect(&value.expr, scalar.into());
        }
    }
}

/// Fills in what `ty` leaves open, and says whether that changed it.
fn refine(ty: &mut Type, hint: &Type, declared: &Type) -> bool {
    let becomes_nullable = hint.nullable && !ty.nullable;
    ty.nullable |= hint.nullable;
    let any = Type::default();
    let has_changed = match (&mut ty.kind, &hint.kind) {
        (_, Kind::Forbidden | Kind::Closure(_)) => false,
        // The field is read somewhere after all, so it is the field that a filter means.
        (kind @ Kind::Forbidden, _) => {
            *kind = hint.kind.clone();
            true
        }
        (_, Kind::Any) => false,
        (kind @ Kind::Any, _) => {
            *kind = hint.kind.clone();
            true
        }
        (Kind::List(item), Kind::List(hint)) => refine(Rc::make_mut(item), hint, declared.item().unwrap_or(&any)),
        // A path into a list reads each of its items.
        (Kind::List(item), Kind::Object(hints)) => {
            let each = hints.iter().map(|(name, hint)| (name.clone(), hint.item().unwrap_or(hint).clone()));
            refine(Rc::make_mut(item), &Type::object(each), declared.item().unwrap_or(&any))
        }
        (Kind::Object(fields), Kind::Object(hints)) => {
            let (fields, mut has_changed) = (Rc::make_mut(fields), false);
            for (name, hint) in hints.iter() {
                if let Some((_, field)) = fields.iter_mut().find(|field| field.0 == *name) {
                    has_changed |= refine(field, hint, &declared.field(name));
                } else if declared.is_any() {
                    fields.push((name.clone(), hint.clone()));
                    has_changed = true;
                }
            }
            has_changed
        }
        _ => false,
    };
    has_changed || becomes_nullable
}
