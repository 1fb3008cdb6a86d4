//! A decision service as a function: its decisions, made again from the arguments.

use std::rc::Rc;

use super::calls::Callee;
use super::scope::{Frame, Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::model::{Invocable, Service};
use crate::dmn::types::Type;

impl<'m> Planner<'m> {
    /// It gives its one output decision, or else a context of them.
    pub(super) fn service(&mut self, service: &'m Service, arguments: Vec<Value>) -> Planned {
        let (model, mut frame, mut lets) = (self.model, Rc::new(Frame::default()), Lets::default());
        let mut arguments = arguments.into_iter();
        Rc::make_mut(&mut frame).inputs.extend(service.inputs.iter().copied().zip(&mut arguments));
        Rc::make_mut(&mut frame).decisions.extend(service.given.iter().copied().zip(arguments));
        for index in model.decisions_in(service) {
            let decision = &model.decisions[index];
            let Some(logic) = &decision.logic else {
                let message = format!("`{}` has no logic: make it an <inputDecision> of the service", decision.label);
                return Err(service.place.error(message));
            };
            let scope = Scope::of(decision.module, Some(index), Some(frame.clone()));
            let plan = |planner: &mut Self| planner.typed(logic, &decision.ty, &scope);
            let value = self.at(&decision.place, |planner| planner.titled(&decision.label, plan))?;
            drop(scope);
            let value = self.bind(&decision.variable, value, &mut lets);
            Rc::make_mut(&mut frame).decisions.insert(index, value);
        }
        let value = match service.outputs[..] {
            [only] => frame.decisions[&only].clone(),
            _ => {
                let output = |index: &usize| (&model.decisions[*index].variable, frame.decisions[index].clone());
                self.record(service.outputs.iter().map(output))?
            }
        };
        let value = self.at(&service.place, |planner| planner.coerce(value, &service.result))?;
        Ok(self.within(lets, value))
    }

    pub(super) fn invocable(&mut self, invocable: Invocable, from: &Scope) -> Value {
        let module = match invocable {
            Invocable::Function(function) => self.model.functions[function].module,
            Invocable::Service(service) => self.model.services[service].module,
        };
        // Some engines let a knowledge model read what the decision that calls it can.
        let caller = from.decision.filter(|_| from.module == module);
        self.closure(Callee::Named(invocable, Scope::of(module, caller, from.frame.clone())))
    }

    /// Adds a node that calls it with facts of its own, for tests. `output` chooses one of a service's.
    pub(super) fn tested(&mut self, invocable: Invocable, output: Option<&str>) -> Planned<usize> {
        let (model, name) = (self.model, self.model.name_of(invocable));
        (self.label, self.place) = (format!("call of {name}"), model.place_of(invocable).clone());
        let mut arguments = Vec::new();
        for (parameter, ty) in model.parameters(invocable)? {
            let fact = self.fact(&model.argument_name(invocable, &parameter), &ty, model.place_of(invocable));
            arguments.push(self.read_fact(fact)?);
        }
        let function = self.invocable(invocable, &Scope::of(model.own_module(), None, None));
        let mut value = self.apply(name, function.ty.closure().unwrap_or_default(), &[], arguments)?;
        if let Some(output) = output {
            value = self.field(value, output)?;
        }
        let value = self.data(value)?;
        self.title = output.unwrap_or("result").to_owned();
        self.calculation(value.expr, Type::default())?;
        Ok(self.plan.nodes.len() - 1)
    }
}
