//! Knowledge models and services as the functions of a library.
//!
//! The body is planned for each call, with its parameters as unknowns of the arguments' types. Calls
//! for which it comes out the same share one function.

use std::collections::{BTreeMap, BTreeSet};

use spine_core::feel::functions::Builtin;

use super::scope::{Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Binder, Expr, Op, Printer, Var};
use crate::dmn::model::{Invocable, Member, Model};
use crate::dmn::names;
use crate::dmn::types::{Family, Kind, Type};

#[derive(Clone)]
pub struct Definition {
    pub invocable: Invocable,
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
    /// The parameters' types and the body, as text.
    key: String,
}

#[derive(Clone)]
pub struct Parameter {
    pub binder: Binder,
    /// As a library spells it.
    pub ty: &'static str,
    pub is_optional: bool,
}

fn type_in_library(ty: &Type) -> Option<&'static str> {
    match &ty.kind {
        Kind::Scalar(scalar) => Some(scalar.widened().name()),
        Kind::List(_) => Some("list"),
        Kind::Object(_) if !ty.holds_function() => Some("context"),
        _ => None,
    }
}

impl<'m> Planner<'m> {
    /// A table is proved only as a node, so one that can be a node is not put in a library.
    pub(super) fn suits_library(&self, invocable: Invocable, arguments: &[Value]) -> bool {
        // A row of nulls stands for no match, which only a comparison with the node itself knows.
        let is_row = |value: &Value| self.hints.keeps_null && matches!(value.expr.op, Op::Var(Var::Node(_)));
        let is_typed = |value: &Value| type_in_library(&value.ty).is_some() && !is_row(value);
        let is_node = self.is_certain && self.with_tables.contains(&invocable);
        !is_node && !self.inlines_all && !self.hints.inlined.contains_key(&invocable) && arguments.iter().all(is_typed)
    }

    /// It is inlined after all if it reads more than its parameters, or gives a function.
    pub(super) fn library_call(
        &mut self,
        invocable: Invocable,
        declared: &[(String, Type)],
        arguments: Vec<Value>,
        scope: Scope,
    ) -> Planned {
        let (mut parameters, mut unknowns) = (Vec::new(), Vec::new());
        for ((name, declared), argument) in declared.iter().zip(&arguments) {
            let binder = self.local(name, &argument.expr, false);
            self.locals[binder.local].is_parameter = true;
            let mut ty = argument.ty.clone();
            if ty.scalar().is_some() {
                ty.allowed = declared.allowed.clone();
            }
            unknowns.push(Value { expr: binder.read(), ty });
            let is_optional = self.locals[binder.local].nulls.own;
            parameters.push(Parameter { binder, ty: type_in_library(&argument.ty).unwrap_or_default(), is_optional });
        }
        let body = self.uncertain(|planner| planner.result(invocable, scope, unknowns))?;
        let is_parameter = |var: &Var| parameters.iter().any(|one| *var == Var::Local(one.binder.local));
        if body.ty.holds_function() || !body.expr.reads().iter().all(is_parameter) {
            let mut lets = Lets::default();
            parameters.into_iter().zip(arguments).for_each(|(one, argument)| lets.push(one.binder, argument.expr));
            return Ok(self.within(lets, body));
        }
        for parameter in &mut parameters {
            let own = parameter.binder.read();
            let is_tested = body
                .expr
                .any(&|part| matches!(part.op, Op::Binary("=" | "!=")) && part.args == [own.clone(), Expr::null()]);
            parameter.is_optional = (parameter.is_optional || is_tested) && !stops_on_null(&body.expr, &own);
        }
        let nulls = self.nulls(&body.expr);
        let name = self.define(invocable, parameters, body.expr);
        Ok(Value { expr: Op::Defined(name, nulls).of(arguments.into_iter().map(|value| value.expr)), ty: body.ty })
    }

    /// Gives the function's name.
    fn define(&mut self, invocable: Invocable, parameters: Vec<Parameter>, body: Expr) -> String {
        let names = parameters.iter().map(|one| (Var::Local(one.binder.local), one.binder.name.clone()));
        let text = Printer::new(names.collect(), &self.model.fields).print(&body);
        let key = format!("{:?} {text}", parameters.iter().map(|parameter| parameter.ty).collect::<Vec<_>>());
        let functions = &mut self.plan.functions;
        if let Some(same) = functions.iter_mut().find(|other| other.invocable == invocable && other.key == key) {
            same.parameters.iter_mut().zip(parameters).for_each(|(own, other)| own.is_optional |= other.is_optional);
            return same.name.clone();
        }
        let is_taken = |name: &str| Builtin::named(name).is_some() || functions.iter().any(|other| other.name == name);
        let name = names::unique(&names::plain(self.model.name_of(invocable)), is_taken);
        functions.push(Definition { invocable, name: name.clone(), parameters, body, key });
        name
    }

    /// Defines the model's own knowledge models that nothing calls, from their declared types.
    pub(super) fn define_uncalled(&mut self) {
        let model = self.model;
        for (index, function) in model.functions.iter().enumerate().filter(|one| one.1.module == model.own_module()) {
            let invocable = Invocable::Function(index);
            self.place = function.place.clone();
            let why = match self.hints.inlined.get(&invocable) {
                _ if self.called.contains(&invocable) => None,
                Some(why) => Some(why.clone()),
                None => self.define_alone(invocable).err(),
            };
            if let Some(why) = why {
                self.note(format_args!("nothing calls it, and it is left out of the library: {why}"));
            }
        }
    }

    fn define_alone(&mut self, invocable: Invocable) -> Result<(), String> {
        let parameters = self.model.parameters(invocable).map_err(|fault| fault.message)?;
        let mut arguments = Vec::new();
        for (name, ty) in &parameters {
            let ty = if ty.family == Some(Family::Context) { Type::object([]) } else { ty.clone() };
            type_in_library(&ty).ok_or_else(|| format!("give `{name}` a type that is not a function's"))?;
            arguments.push(Value { expr: self.local(name, &Expr::number(0), true).read(), ty });
        }
        // It has no bearing on the facts, even where it names one.
        let (facts, has_learnt) = (self.plan.facts.clone(), self.has_learnt);
        let call = self.library_call(invocable, &parameters, arguments, Scope::of(self.model.own_module(), None, None));
        (self.plan.facts, self.has_learnt) = (facts, has_learnt);
        call.map_err(|fault| fault.message)?;
        let is_defined = self.plan.functions.iter().any(|function| function.invocable == invocable);
        if is_defined { Ok(()) } else { Err("it reads more than its parameters, or gives a function".to_owned()) }
    }
}

/// Whether an expression is sure to do arithmetic with a value. A null may then as well be refused at the call.
fn stops_on_null(expr: &Expr, value: &Expr) -> bool {
    let stops = |part: &Expr| stops_on_null(part, value);
    match expr.op {
        Op::Negate | Op::Binary("+" | "-" | "*" | "/" | "**") => expr.args.iter().any(|arg| arg == value || stops(arg)),
        Op::If => stops(&expr.args[0]) || expr.args[1..].iter().all(stops),
        Op::Binary("and" | "or") | Op::Loop(..) | Op::Filter | Op::In => stops(&expr.args[0]),
        Op::Lambda(_) => false,
        _ if expr.builtin() == Some(Builtin::GetOrElse) => expr.args.first().is_some_and(stops),
        _ => expr.args.iter().any(stops),
    }
}

/// The knowledge models and services that hold a table, or name one that does.
pub fn with_tables(model: &Model) -> BTreeSet<Invocable> {
    let mut callers: BTreeMap<Invocable, Vec<Invocable>> = BTreeMap::new();
    let mut next = Vec::new();
    for invocable in model.invocables() {
        for (module, logic) in logic_of(model, invocable) {
            logic.visit(&mut |part| match &part.op {
                Op::Table(_) => next.push(invocable),
                Op::Call(name, _) | Op::Var(Var::Free(name)) => {
                    if let Some(Member::Invocable(called)) = model.modules[module].members.get(name) {
                        callers.entry(*called).or_default().push(invocable);
                    }
                }
                _ => {}
            });
        }
    }
    let mut found = BTreeSet::new();
    while let Some(invocable) = next.pop() {
        found.insert(invocable);
        next.extend(callers.remove(&invocable).unwrap_or_default());
    }
    found
}

/// Each with the place of its file.
fn logic_of(model: &Model, invocable: Invocable) -> Vec<(usize, &Expr)> {
    match invocable {
        Invocable::Function(function) => vec![(model.functions[function].module, &model.functions[function].logic)],
        Invocable::Service(service) => {
            let decisions = model.decisions_in(&model.services[service]).into_iter().map(|at| &model.decisions[at]);
            decisions.filter_map(|decision| Some((decision.module, decision.logic.as_ref()?))).collect()
        }
    }
}
