//! Calls: the model's own functions are inlined, and FEEL's are passed on.

use spine_core::feel::functions::Builtin;
use spine_core::text;

use super::scope::{Binding, Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op, Var, builtins};
use crate::dmn::types::{Scalar, Type};
use crate::draft::Literal;

impl<'m> Planner<'m> {
    /// The function that an expression defines or names.
    pub(super) fn function(&self, expr: &'m Expr, scope: &Scope<'m>) -> Option<Binding<'m>> {
        match &expr.bare().op {
            Op::Function(_) => Some(Binding::Function(expr, scope.clone())),
            Op::Var(Var::Free(name)) => self.find_function(name, scope),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, name: &str, names: &[String], args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        let Some(Binding::Function(function, mut inner)) = self.find_function(name, scope) else {
            return self.builtin(name, names, args, scope);
        };
        let Expr { op: Op::Function(parameters), args: body } = function.bare() else {
            return Err(self.place.error(format!("`{name}` is not a function")));
        };
        let known: Vec<&str> = parameters.iter().map(|parameter| parameter.0.as_str()).collect();
        let mut lets = Lets::default();
        for ((parameter, ty), argument) in parameters.iter().zip(self.arranged(name, &known, names, args)?) {
            let binding = match argument.map(|argument| (argument, self.function(argument, scope))) {
                None => Binding::Value(Value { expr: Expr::null(), ty: Type::null() }),
                Some((_, Some(function))) => function,
                Some((argument, None)) => {
                    let value = self.typed(argument, ty, scope)?;
                    Binding::Value(self.bind(parameter, value, &mut lets))
                }
            };
            inner = inner.with(parameter, binding);
        }
        if self.calls.iter().any(|open| std::ptr::eq(*open, function)) {
            return Err(self.place.error(format!("`{name}` calls itself, so it cannot be inlined")));
        }
        self.calls.push(function);
        let value = self.titled(name, |planner| planner.walk(&body[0], &inner))?;
        self.calls.pop();
        Ok(Value { expr: lets.around(value.expr), ty: value.ty })
    }

    /// The argument for each parameter. A named one that is left out is null.
    fn arranged(
        &self,
        function: &str,
        parameters: &[&str],
        names: &[String],
        args: &'m [Expr],
    ) -> Planned<Vec<Option<&'m Expr>>> {
        if let Some(unknown) = names.iter().find(|name| !parameters.contains(&name.as_str())) {
            let help = text::suggest(unknown, parameters.iter().copied());
            return Err(self.place.error(format!("`{function}` has no parameter `{unknown}`: {help}")));
        }
        if !names.is_empty() {
            let named = |parameter: &&str| names.iter().position(|name| name == parameter).map(|at| &args[at]);
            return Ok(parameters.iter().map(named).collect());
        }
        if args.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), args.len());
            return Err(self.place.error(format!("`{function}` takes {wanted} arguments, but is given {given}")));
        }
        Ok(args.iter().map(Some).collect())
    }

    /// A list of one stands for its item, and a date-time for its date.
    fn argument(&mut self, argument: &'m Expr, wanted: Type, scope: &Scope<'m>) -> Planned {
        let value = self.walk(argument, scope)?;
        self.refuse_counted_days(&value.ty, &wanted)?;
        match (wanted.scalar(), value.ty.scalar()) {
            (Some(Scalar::Date), Some(Scalar::DateTime)) => {
                Ok(Value { expr: Expr::call(Builtin::Date, [value.expr]), ty: wanted })
            }
            (Some(_), _) if value.ty.item().is_some() => self.coerce(value, &wanted),
            _ => {
                self.expect(&value.expr, wanted);
                Ok(value)
            }
        }
    }

    fn sort(&mut self, names: &[String], args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        let refusal = self.place.error("`sort` takes a list and a function of two items");
        let [Some(list), Some(order)] = self.arranged("sort", &["list", "precedes"], names, args)?[..] else {
            return Err(refusal);
        };
        let Some(Binding::Function(function, mut inner)) = self.function(order, scope) else { return Err(refusal) };
        let Expr { op: Op::Function(parameters), args: body } = function.bare() else { return Err(refusal) };
        let [first, second] = &parameters[..] else { return Err(refusal) };
        let (list, ty) = self.list(list, scope)?;
        let items = [first, second].map(|(name, _)| self.local(name, &list, true));
        for item in &items {
            inner = inner.with(&item.name, Binding::Value(Value { expr: item.read(), ty: ty.clone() }));
        }
        let body = self.uncertain(|planner| planner.walk(&body[0], &inner))?;
        Ok(Value {
            expr: Expr::call(Builtin::Sort, [list, Op::Precedes(items).of([body.expr])]),
            ty: Type::list_of(ty),
        })
    }

    fn builtin(&mut self, name: &str, names: &[String], args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        use Builtin::*;
        if self.model.services.iter().any(|service| service.0 == name) {
            return Err(self.place.error(format!("`{name}` is a decision service, and calls to those are not read")));
        }
        let Some(builtin) = Builtin::named(name).filter(|builtin| builtin.is_function()) else {
            return Err(self.place.error(format!("neither the model nor Spine's FEEL has a function `{name}`")));
        };
        if builtin == Sort {
            return self.sort(names, args, scope);
        }
        let signature = builtins::signature(builtin, args.len());
        let (known, hints) = signature.as_ref().map(|one| (one.names, one.parameters.clone())).unwrap_or_default();
        let args = match names {
            [] => args.iter().collect(),
            _ if signature.is_none() => {
                let names = text::list(names.iter().map(|name| format!("`{name}`")));
                return Err(self.place.error(format!("Spine's FEEL has no `{name}` that takes {names}")));
            }
            _ => self.arranged(name, known, names, args)?.into_iter().flatten().collect::<Vec<_>>(),
        };
        let hints = hints.into_iter().chain(std::iter::repeat(Type::default()));
        let values = args.into_iter().zip(hints).map(|(arg, hint)| self.argument(arg, hint, scope));
        let mut values = values.collect::<Planned<Vec<_>>>()?;
        // DMN drops the fraction of a count, which Spine refuses.
        for (value, _) in values.iter_mut().zip(known).filter(|(_, name)| matches!(**name, "scale" | "length")) {
            if let Op::Literal(Literal::Number(count)) = &mut value.expr.op {
                *count = count.trunc();
            }
        }
        if let (Date | Time | DateAndTime, [text]) = (builtin, &values[..]) {
            self.guess(text, Scalar::String);
        }
        let first = values.first().map(|value| value.ty.unconstrained()).unwrap_or_default();
        let ty = match (builtin, &values[..]) {
            (ListContains, [list, item]) => {
                self.expect(&list.expr, Type::list_of(item.ty.unconstrained()));
                self.expect(&item.expr, first.item().cloned().unwrap_or_default());
                Scalar::Boolean.into()
            }
            (Duration, [only]) => only.expr.text().map(Scalar::of_temporal).map(Type::from).unwrap_or_default(),
            (Min | Max, [_]) => first.item().cloned().unwrap_or(first),
            (Min | Max | Abs | Sum | Mean, [_, _, ..]) | (Abs, _) => {
                values.iter().for_each(|value| self.guess(value, Scalar::Number));
                Type::join(values.iter().map(|value| &value.ty)).unconstrained()
            }
            (Append | Concatenate | Union | DistinctValues | Reverse | Sublist | Remove, _) => first,
            _ => signature.map(|signature| signature.result).unwrap_or_default(),
        };
        // The sum of nothing is 0 in Spine, and null in DMN.
        if let (Sum, [list]) = (builtin, &values[..])
            && list.ty.scalar().is_none()
            && (list.expr.op != Op::List || list.expr.args.is_empty())
        {
            let mut lets = Lets::default();
            let list = self.bind("terms", values.remove(0), &mut lets).expr;
            let sum = Op::If.of([list.clone().has_count(0), Expr::null(), Expr::call(builtin, [list])]);
            return Ok(Value { expr: lets.around(sum), ty });
        }
        Ok(Value { expr: Expr::call(builtin, values.into_iter().map(|value| value.expr)), ty })
    }
}
