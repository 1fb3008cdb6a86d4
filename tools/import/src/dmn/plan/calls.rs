//! Functions as values, and calls of them.
//!
//! Which function a value is, is part of its type. So every call is resolved here, and no function
//! is left for run time.

use std::rc::Rc;

use spine_core::feel::functions::Builtin;
use spine_core::text;

use super::scope::{Binding, Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op, Var};
use crate::dmn::model::Invocable;
use crate::dmn::types::{Family, Kind, Scalar, Type};

#[derive(Clone)]
pub enum Callee<'m> {
    /// An `Op::Function`, and the names around it.
    Lambda(&'m Expr, Scope),
    /// With the scope that its own file gives it.
    Named(Invocable, Scope),
    Builtin(Builtin),
    /// A condition, and the closures between which it chooses.
    Choice(Expr, [usize; 2]),
}

#[derive(Clone)]
pub struct Closure<'m> {
    callee: Callee<'m>,
    /// The locals whose scope it has left, which each call binds again.
    captured: Lets,
}

impl<'m> Planner<'m> {
    pub(super) fn closure(&mut self, callee: Callee<'m>) -> Value {
        self.closures.push(Closure { callee, captured: Lets::default() });
        Value { expr: Expr::null(), ty: Kind::Closure(self.closures.len() - 1).into() }
    }

    /// A value, with the locals that it reads bound around it.
    pub(super) fn within(&mut self, lets: Lets, value: Value) -> Value {
        Value { ty: self.capturing(&lets, &value.ty), expr: lets.around(value.expr) }
    }

    /// The type with each function in it taking these locals along.
    pub(super) fn capturing(&mut self, lets: &Lets, ty: &Type) -> Type {
        match &ty.kind {
            Kind::Closure(closure) => {
                let Closure { callee, captured } = self.closures[*closure].clone();
                self.closures.push(Closure { callee, captured: lets.clone().then(captured) });
                Kind::Closure(self.closures.len() - 1).into()
            }
            Kind::Object(fields) if ty.holds_function() => {
                let fields = fields.iter().map(|(name, ty)| (name.clone(), self.capturing(lets, ty))).collect();
                Kind::Object(Rc::new(fields)).into()
            }
            _ => ty.clone(),
        }
    }

    pub(super) fn call(&mut self, name: &str, labels: &[String], args: &'m [Expr], scope: &Scope) -> Planned {
        let Some(function) = self.find_function(name, scope).or_else(|| self.builtin_value(name)) else {
            return match (name, args) {
                ("today", []) => self.clock(name, Scalar::Date),
                ("now", []) => self.clock(name, Scalar::DateTime),
                _ => Err(self.place.error(format!("the function `{name}` is neither the model's nor in Spine's FEEL"))),
            };
        };
        self.invoke(name, &function, labels, args, scope)
    }

    pub(super) fn builtin_value(&mut self, name: &str) -> Option<Value> {
        let builtin = Builtin::named(name).filter(|builtin| builtin.is_function())?;
        Some(self.closure(Callee::Builtin(builtin)))
    }

    /// `name` is for errors, and for the nodes made in it.
    pub(super) fn invoke(
        &mut self,
        name: &str,
        function: &Value,
        labels: &[String],
        args: &'m [Expr],
        scope: &Scope,
    ) -> Planned {
        let Some(closure) = function.ty.closure() else {
            return Err(self.place.error(format!("`{name}` is called, and is not a function")));
        };
        let mut values = Vec::new();
        for (at, arg) in args.iter().enumerate() {
            let builtin = match &arg.bare().op {
                Op::Var(Var::Free(name)) if self.takes_function(closure, at, labels) && !self.is_known(name, scope) => {
                    self.builtin_value(name)
                }
                _ => None,
            };
            values.push(builtin.map_or_else(|| self.walk_any(arg, scope), Ok)?);
        }
        self.apply(name, closure, labels, values)
    }

    /// Only there is a bare `count` or `abs` sure to be FEEL's function, and not a fact.
    fn takes_function(&self, closure: usize, at: usize, labels: &[String]) -> bool {
        let function = match &self.closures[closure].callee {
            Callee::Lambda(function, _) => *function,
            Callee::Named(Invocable::Function(function), _) => &self.model.functions[*function].logic,
            _ => return false,
        };
        let named = |label: &String| function.parameters().iter().find(|parameter| parameter.0 == *label);
        labels.get(at).map_or(function.parameters().get(at), named).is_some_and(|(name, ty)| {
            matches!(ty.family, Some(Family::Function | Family::Signature))
                || function.any(&|part| matches!(&part.op, Op::Call(called, _) if called == name))
        })
    }

    pub(super) fn apply(&mut self, name: &str, closure: usize, labels: &[String], values: Vec<Value>) -> Planned {
        let Closure { callee, captured: mut lets } = self.closures[closure].clone();
        let value = match callee {
            Callee::Builtin(builtin) => self.builtin(builtin, labels, values)?,
            Callee::Choice(condition, closures) => {
                let values: Vec<_> = values.into_iter().map(|value| self.bind("argument", value, &mut lets)).collect();
                let [then, otherwise] = closures
                    .map(|closure| self.uncertain(|planner| planner.apply(name, closure, labels, values.clone())));
                self.choice(condition, then?, otherwise?)?
            }
            Callee::Lambda(function, scope) => {
                let values = self.arguments(name, function.parameters(), labels, values)?;
                let values = self.bind_all(function.parameters(), values, &mut lets);
                self.titled(name, |planner| planner.body(name, function, scope, values))?
            }
            Callee::Named(invocable, scope) => {
                let parameters = self.model.parameters(invocable)?;
                let values = self.arguments(name, &parameters, labels, values)?;
                self.called.insert(invocable);
                if self.suits_library(invocable, &values) {
                    self.library_call(invocable, &parameters, values, scope)?
                } else {
                    let values = self.bind_all(&parameters, values, &mut lets);
                    self.result(invocable, scope, values)?
                }
            }
        };
        Ok(self.within(lets, value))
    }

    /// What a knowledge model or a service gives for values that can be repeated.
    pub(super) fn result(&mut self, invocable: Invocable, scope: Scope, values: Vec<Value>) -> Planned {
        let (model, name) = (self.model, self.model.name_of(invocable));
        self.titled(name, |planner| match invocable {
            Invocable::Function(function) => {
                let function = &model.functions[function];
                let value = planner.body(name, &function.logic, scope, values)?;
                planner.at(&function.place, |planner| planner.coerce(value, &function.result))
            }
            Invocable::Service(service) => {
                let service = &model.services[service];
                planner.entered(name, &service.place, |planner| planner.service(service, values))
            }
        })
    }

    fn body(&mut self, name: &str, function: &'m Expr, mut scope: Scope, values: Vec<Value>) -> Planned {
        for ((parameter, _), value) in function.parameters().iter().zip(values) {
            scope = scope.with(parameter, Binding::Value(value));
        }
        let body = &function.bare().args[0];
        self.entered(name, body, |planner| planner.walk_any(body, &scope))
    }

    /// Refuses to go into a part of the model that is being inlined already.
    fn entered<T>(&mut self, name: &str, part: &'m T, plan: impl FnOnce(&mut Self) -> Planned) -> Planned {
        let address = std::ptr::from_ref(part).addr();
        if self.calls.contains(&address) {
            return Err(self.place.error(format!("`{name}` calls itself, so it cannot be inlined")));
        }
        self.calls.push(address);
        let value = plan(self);
        self.calls.pop();
        value
    }

    fn bind_all(&mut self, parameters: &[(String, Type)], values: Vec<Value>, lets: &mut Lets) -> Vec<Value> {
        parameters.iter().zip(values).map(|((name, _), value)| self.bind(name, value, lets)).collect()
    }

    /// One for each parameter, converted to its type.
    fn arguments(
        &mut self,
        function: &str,
        parameters: &[(String, Type)],
        labels: &[String],
        values: Vec<Value>,
    ) -> Planned<Vec<Value>> {
        if labels.is_empty() && values.len() != parameters.len() {
            let (wanted, given) = (text::counted(parameters.len(), "argument"), values.len());
            return Err(self.place.error(format!("`{function}` takes {wanted}, but is given {given}")));
        }
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.0.as_str()).collect();
        let values = self.arranged(function, &names, labels, values)?;
        values.into_iter().zip(parameters).map(|(value, (_, ty))| self.coerce(value, ty)).collect()
    }

    /// Named arguments in the order of the parameters. One that is left out is null.
    pub(super) fn arranged(
        &self,
        function: &str,
        parameters: &[&str],
        labels: &[String],
        values: Vec<Value>,
    ) -> Planned<Vec<Value>> {
        if labels.is_empty() {
            return Ok(values);
        }
        let mut arranged = vec![None; parameters.len()];
        for (label, value) in labels.iter().zip(values) {
            let Some(at) = parameters.iter().position(|parameter| parameter == label) else {
                let help = text::suggest(label, parameters.iter().copied());
                return Err(self.place.error(format!("`{function}` has no parameter `{label}`: {help}")));
            };
            if arranged[at].replace(value).is_some() {
                return Err(self.place.error(format!("`{function}` is given `{label}` twice: remove one")));
            }
        }
        Ok(arranged.into_iter().map(|value| value.unwrap_or_else(Value::null)).collect())
    }
}
