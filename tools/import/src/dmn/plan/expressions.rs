//! Resolving the names in an expression, and finding its type on the way.

use spine_core::limits;

use super::calls::Callee;
use super::scope::Scope;
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op, Var, builtins};
use crate::dmn::types::{Scalar, Type};
use crate::draft::Literal;

/// Calls inside calls can double a model's size at each level.
const MOST_INLINED: usize = 300_000;
const MOST_DEPTH: usize = 3 * limits::DEPTH;

impl<'m> Planner<'m> {
    /// For where a value is needed at run time.
    pub(super) fn walk(&mut self, expr: &'m Expr, scope: &Scope) -> Planned {
        self.walk_any(expr, scope).and_then(|value| self.data(value))
    }

    pub(super) fn data(&self, value: Value) -> Planned {
        if value.ty.holds_function() {
            return Err(self.place.error("a function is used where a value is needed at run time: call it"));
        }
        Ok(value)
    }

    /// What it gives may be a function, or a context that holds one.
    pub(super) fn walk_any(&mut self, expr: &'m Expr, scope: &Scope) -> Planned {
        self.inlined += usize::from(!self.calls.is_empty());
        if self.inlined > MOST_INLINED || self.depth > MOST_DEPTH {
            return Err(self.place.error("with its calls inlined, the model is too large or too deeply nested"));
        }
        self.depth += 1;
        let value = self.step(expr, scope);
        self.depth -= 1;
        value
    }

    fn step(&mut self, expr: &'m Expr, scope: &Scope) -> Planned {
        let args = &expr.args[..];
        match &expr.op {
            Op::Literal(_) => Ok(Value { expr: expr.clone(), ty: Type::of_constant(expr) }),
            Op::Temporal(text) => self.temporal(text, expr.clone()),
            Op::Var(Var::Free(name)) => self.variable(name, scope),
            Op::At(place) => self.at(place, |planner| planner.walk_any(&args[0], scope)),
            Op::Typed(ty) => self.typed(&args[0], ty, scope),
            Op::Table(table) => self.table(table, &Type::default(), scope),
            Op::Function(_) => Ok(self.closure(Callee::Lambda(expr, scope.clone()))),
            Op::Call(name, labels) => self.call(name, labels, args, scope),
            Op::Invoke(labels) => {
                let function = self.walk_any(&args[0], scope)?;
                let name = if let Op::Field(name) = &args[0].op { name } else { "function" };
                self.invoke(name, &function, labels, &args[1..], scope)
            }
            Op::Field(name) => self.walk_any(&args[0], scope).and_then(|of| self.field(of, name)),
            Op::Negate => {
                let operand = self.walk(&args[0], scope)?;
                self.guess(&operand, Scalar::Number);
                Ok(Value { expr: Op::Negate.of([operand.expr]), ty: operand.ty.unconstrained() })
            }
            Op::Binary(sign) => self.binary(sign, [&args[0], &args[1]], scope),
            Op::InstanceOf(ty) => self.instance_of(&args[0], ty, scope),
            Op::If => {
                let condition = self.condition(&args[0], scope)?;
                let then = self.uncertain(|planner| planner.walk_any(&args[1], scope))?;
                let otherwise = self.uncertain(|planner| planner.walk_any(&args[2], scope))?;
                self.choice(condition, then, otherwise)
            }
            Op::In => self.membership(args, scope),
            Op::Interval => self.interval(&args[0], scope),
            Op::List => {
                let items = self.all(args, scope)?;
                let ty = Type::list_of(Type::join(items.iter().map(|item| &item.ty)));
                Ok(Value { expr: Op::List.of(items.into_iter().map(stored)), ty })
            }
            Op::Record(keys) => self.all(args, scope).and_then(|values| self.record(keys.iter().zip(values))),
            Op::Context(keys) => self.context(keys, args, scope),
            Op::Span => self.span(args, scope),
            Op::Filter => self.filter(args, scope),
            Op::Loop(word, item) => self.iteration(word, &item.name, args, scope),
            Op::Refused(fault) => Err(fault.clone()),
            _ => Err(self.place.error("a test is used as a value")),
        }
    }

    pub(super) fn all(&mut self, exprs: &'m [Expr], scope: &Scope) -> Planned<Vec<Value>> {
        exprs.iter().map(|expr| self.walk(expr, scope)).collect()
    }

    pub(super) fn condition(&mut self, expr: &'m Expr, scope: &Scope) -> Planned<Expr> {
        let condition = self.walk(expr, scope)?.expr;
        self.expect(&condition, Scalar::Boolean.into());
        Ok(condition)
    }

    pub(super) fn field(&mut self, of: Value, name: &str) -> Planned {
        let ty = match of.ty.scalar() {
            Some(scalar) => builtins::property(name)
                .ok_or_else(|| self.place.error(format!("in Spine's FEEL, a {} has no `.{name}`", scalar.name())))?,
            None => of.ty.field(name),
        };
        if ty.closure().is_some() {
            return Ok(Value { expr: Expr::null(), ty });
        }
        if matches!(name, "days" | "hours") && of.expr.op == Op::Binary("-") {
            self.expect(&of.expr, Scalar::Duration.into());
        }
        let expr = of.expr.field(name);
        self.expect(&expr, Type::default());
        Ok(Value { expr, ty })
    }

    pub(super) fn choice(&mut self, condition: Expr, then: Value, otherwise: Value) -> Planned {
        if let Some((first, second)) = then.ty.closure().zip(otherwise.ty.closure()) {
            return Ok(self.closure(Callee::Choice(condition, [first, second])));
        }
        let (then, otherwise) = (self.data(then)?, self.data(otherwise)?);
        // The branch that is never taken need not have the type of the other.
        if let Some(literal @ (Literal::Boolean(_) | Literal::Null)) = condition.literal()
            && then.ty.conflicts_with(&otherwise.ty)
        {
            return Ok(if *literal == Literal::Boolean(true) { then } else { otherwise });
        }
        self.refuse_counted_days(&then.ty, &otherwise.ty)?;
        let ty = Type::join([&then.ty, &otherwise.ty].into_iter());
        let expr = Op::If.of([condition, then.expr, otherwise.expr]);
        self.expect(&expr, ty.unconstrained());
        Ok(Value { expr, ty })
    }

    fn interval(&mut self, test: &'m Expr, scope: &Scope) -> Planned {
        let ends = self.all(&test.args, scope)?;
        if let [low, high] = &ends[..] {
            self.refuse_counted_days(&low.ty, &high.ty)?;
            self.expect_alike(low, high);
        }
        ends.iter().for_each(|end| self.guess(end, Scalar::Number));
        let ty = Type::range_of(Type::join(ends.iter().map(|end| &end.ty)).unconstrained());
        Ok(Value { expr: Op::Interval.of([test.op.clone().of(ends.into_iter().map(stored))]), ty })
    }
}

/// Spine writes whole days as a number, unless they are added to a duration that has a time.
pub(super) fn stored(value: Value) -> Expr {
    let no_time = Op::Temporal("PT0S".to_owned()).of([]);
    let is_stored =
        matches!(value.expr.op, Op::Var(Var::Fact(_)) | Op::Field(_)) || value.expr.args.last() == Some(&no_time);
    if value.ty.is(Scalar::Duration) && !is_stored { Op::Binary("+").of([value.expr, no_time]) } else { value.expr }
}
