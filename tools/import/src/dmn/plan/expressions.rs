//! Resolving the names in an expression, and finding its type on the way.

use spine_core::feel::functions;
use spine_core::feel::functions::Builtin;
use spine_core::limits;

use super::scope::{Binding, Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Binder, Expr, Op, Var};
use crate::dmn::types::{Kind, Scalar, Type};
use crate::draft::Literal;

/// Calls inside calls can double a model's size at each level.
const MOST_INLINED: usize = 300_000;
const MOST_DEPTH: usize = 3 * limits::DEPTH;

impl<'m> Planner<'m> {
    pub(super) fn walk(&mut self, expr: &'m Expr, scope: &Scope<'m>) -> Planned {
        self.inlined += usize::from(!self.calls.is_empty());
        if self.inlined > MOST_INLINED || self.depth > MOST_DEPTH {
            return Err(self.place.error("with its calls inlined, the model is too large or too deeply nested"));
        }
        self.depth += 1;
        let value = self.step(expr, scope);
        self.depth -= 1;
        value
    }

    fn step(&mut self, expr: &'m Expr, scope: &Scope<'m>) -> Planned {
        let args = &expr.args[..];
        match &expr.op {
            Op::Literal(_) | Op::Temporal(_) => Ok(Value { expr: expr.clone(), ty: Type::of_constant(expr) }),
            Op::Var(Var::Free(name)) => self.variable(name, scope),
            Op::At(place) => self.at(place, |planner| planner.walk(&args[0], scope)),
            Op::Typed(ty) => self.typed(&args[0], ty, scope),
            Op::Table(table) => self.table(table, &Type::default(), scope),
            Op::Call(name, names) => self.call(name, names, args, scope),
            Op::Field(name) => self.walk(&args[0], scope).and_then(|of| self.field(of, name)),
            Op::Negate => {
                let operand = self.walk(&args[0], scope)?;
                self.guess(&operand, Scalar::Number);
                Ok(Value { expr: Op::Negate.of([operand.expr]), ty: operand.ty.unconstrained() })
            }
            Op::Binary(sign) => self.binary(sign, args, scope),
            Op::If => self.conditional(args, scope),
            Op::In => self.membership(args, scope),
            Op::List => {
                let items = self.all(args, scope)?;
                let ty = Type::list_of(Type::join(items.iter().map(|item| &item.ty)));
                Ok(Value { expr: Op::List.of(items.into_iter().map(stored)), ty })
            }
            Op::Record(keys) => self.all(args, scope).and_then(|values| self.record(keys.iter().zip(values))),
            Op::Context(keys) => self.context(keys, args, scope),
            Op::Span => {
                let ends = self.all(args, scope)?;
                ends.iter().for_each(|end| self.expect(&end.expr, Scalar::Number.into()));
                let expr = Op::Span.of(ends.into_iter().map(|end| end.expr));
                Ok(Value { expr, ty: Type::list_of(Scalar::Number.into()) })
            }
            Op::Filter => self.filter(args, scope),
            Op::Loop(word, item) => self.iteration(word, &item.name, args, scope),
            _ => Err(self.place.error("a function is used as a value, and only calls can be inlined")),
        }
    }

    pub(super) fn all(&mut self, exprs: &'m [Expr], scope: &Scope<'m>) -> Planned<Vec<Value>> {
        exprs.iter().map(|expr| self.walk(expr, scope)).collect()
    }

    pub(super) fn condition(&mut self, expr: &'m Expr, scope: &Scope<'m>) -> Planned<Expr> {
        let condition = self.walk(expr, scope)?.expr;
        self.expect(&condition, Scalar::Boolean.into());
        Ok(condition)
    }

    fn field(&mut self, of: Value, name: &str) -> Planned {
        if of.ty.scalar().is_some() && !functions::is_property(name) {
            return Err(self.place.error(format!("in Spine's FEEL, a {} has no `.{name}`", of.ty.describe())));
        }
        if matches!(name, "days" | "hours") && of.expr.op == Op::Binary("-") {
            self.expect(&of.expr, Scalar::Duration.into());
        }
        let ty = if of.ty.scalar().is_some() { Scalar::Number.into() } else { of.ty.field(name) };
        let expr = of.expr.field(name);
        self.expect(&expr, Type::default());
        Ok(Value { expr, ty })
    }

    fn binary(&mut self, sign: &'static str, args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        if matches!(sign, "and" | "or") {
            let left = self.condition(&args[0], scope)?;
            let right = self.uncertain(|planner| planner.condition(&args[1], scope))?;
            return Ok(Value { expr: Op::Binary(sign).of([left, right]), ty: Scalar::Boolean.into() });
        }
        let (left, right) = (self.walk(&args[0], scope)?, self.walk(&args[1], scope)?);
        let is_equality = matches!(sign, "=" | "!=");
        let is_comparison = is_equality || sign.starts_with(['<', '>']);
        if !matches!(sign, "*" | "/") {
            self.refuse_counted_days(&left.ty, &right.ty)?;
        }
        let is_joined = |ty: &Type| matches!(ty.scalar(), Some(Scalar::Number | Scalar::Integer | Scalar::String));
        if is_comparison {
            self.expect_alike(&left, &right);
        } else if let Some(known) = [&left.ty, &right.ty].into_iter().find(|ty| is_joined(ty)) {
            let hint = Type::from(known.scalar().map_or(Scalar::Number, Scalar::widened));
            [&left, &right].into_iter().for_each(|operand| self.expect(&operand.expr, hint.clone()));
        }
        for (own, other) in [(&left, &right), (&right, &left)] {
            let likeliest = match other.ty.scalar() {
                _ if is_equality => Scalar::String,
                Some(instant @ (Scalar::Date | Scalar::DateTime)) if sign == "-" => instant,
                Some(Scalar::Duration | Scalar::Months) if matches!(sign, "+" | "-") => Scalar::Date,
                _ => Scalar::Number,
            };
            if !other.expr.is_null() {
                self.guess(own, likeliest);
            }
        }
        let ty = if is_comparison { Some(Scalar::Boolean) } else { arithmetic(sign, &left.ty, &right.ty) };
        let expr = match (&left.expr.op, &right.expr.op) {
            (Op::Var(Var::Node(node)), Op::Literal(Literal::Null))
            | (Op::Literal(Literal::Null), Op::Var(Var::Node(node)))
                if is_equality && self.hints.keeps_null && !self.plan.nodes[*node].table.policy.is_collecting() =>
            {
                self.has_no_match(*node, sign == "=")
            }
            _ => Op::Binary(sign).of([left.expr, right.expr]),
        };
        Ok(Value { expr, ty: ty.map(Type::from).unwrap_or_default() })
    }

    /// Spine would take whole days for a number, where DMN gives null.
    pub(super) fn refuse_counted_days(&self, one: &Type, other: &Type) -> Planned<()> {
        match [one, other].map(|ty| ty.scalar().map(Scalar::widened)) {
            [Some(Scalar::Duration), Some(Scalar::Number)] | [Some(Scalar::Number), Some(Scalar::Duration)] => {
                Err(self
                    .place
                    .error("a duration is used as a number: take its `.days`, or compare it with `duration(\"P3D\")`"))
            }
            _ => Ok(()),
        }
    }

    /// Where DMN gives null for a whole row of outputs, Spine has a null in each.
    fn has_no_match(&self, node: usize, is: bool) -> Expr {
        let outputs =
            self.plan.nodes[node].table.outputs.iter().map(|one| Expr::from(Var::Node(node)).field(&one.name));
        let all_null = Expr::all(outputs.map(|output| Op::Binary("=").of([output, Expr::null()])));
        if is { all_null } else { Expr::call(Builtin::Not, [all_null]) }
    }

    fn conditional(&mut self, args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        let condition = self.condition(&args[0], scope)?;
        let branches = self.uncertain(|planner| planner.all(&args[1..], scope))?;
        let ty = Type::join(branches.iter().map(|branch| &branch.ty));
        let expr = Op::If.of([condition].into_iter().chain(branches.into_iter().map(|branch| branch.expr)));
        self.expect(&expr, ty.unconstrained());
        Ok(Value { expr, ty })
    }

    pub(super) fn record<'k>(&mut self, fields: impl Iterator<Item = (&'k String, Value)>) -> Planned {
        let entries = fields.map(|(key, value)| (self.local(key, &Expr::null(), false), value)).collect();
        self.object(entries)
    }

    fn object(&self, entries: Vec<(Binder, Value)>) -> Planned {
        let ty = Type::object(entries.iter().map(|(key, value)| (key.name.clone(), value.ty.clone())));
        if ty.size() > limits::SUBSCHEMAS {
            return Err(self.place.error("this value has too many fields, counting those inside others"));
        }
        let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().map(|(key, value)| (key, stored(value))).unzip();
        Ok(Value { expr: Op::Context(keys).of(values), ty })
    }

    fn context(&mut self, keys: &[Binder], values: &'m [Expr], scope: &Scope<'m>) -> Planned {
        if keys.len() > limits::DEPTH {
            return Err(self.place.error(format!("a context can have at most {} entries", limits::DEPTH)));
        }
        let (mut scope, mut entries, result) = (scope.clone(), Vec::new(), values.get(keys.len()));
        for (at, (Binder { name, .. }, expr)) in keys.iter().zip(values).enumerate() {
            if name.contains('`') || keys[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(self.place.error(format!("the key \"{name}\" appears twice, or holds a backtick")));
            }
            if let Some(function) = self.function(expr, &scope).filter(|_| result.is_some()) {
                scope = scope.with(name, function);
                continue;
            }
            let value = self.titled(name, |planner| planner.walk(expr, &scope))?;
            let key = self.local(name, &value.expr, false);
            let expr = if value.expr.is_plain() { value.expr.clone() } else { key.read() };
            scope = scope.with(name, Binding::Value(Value { expr, ty: value.ty.clone() }));
            entries.push((key, value));
        }
        let Some(result) = result else { return self.object(entries) };
        let (result, mut lets) = (self.walk(result, &scope)?, Lets::default());
        entries.into_iter().for_each(|(key, value)| lets.push(key, value.expr));
        Ok(Value { expr: lets.around(result.expr), ty: result.ty })
    }

    /// A single value counts as a list of one.
    pub(super) fn list(&mut self, expr: &'m Expr, scope: &Scope<'m>) -> Planned<(Expr, Type)> {
        let Value { expr, ty } = self.walk(expr, scope)?;
        self.expect(&expr, Type::list_of(Type::default()));
        Ok(match &ty.kind {
            Kind::List(item) => (expr, Type::clone(item)),
            Kind::Any => (expr, Type::default()),
            _ => (Op::List.of([expr]), ty),
        })
    }

    fn iteration(&mut self, word: &'static str, name: &str, args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        let (list, ty) = self.list(&args[0], scope)?;
        let item = self.local(name, &list, true);
        let scope = scope.with(name, Binding::Value(Value { expr: item.read(), ty }));
        let body = self.uncertain(|planner| planner.walk(&args[1], &scope))?;
        let ty = if word == "for" { Type::list_of(body.ty.clone()) } else { Scalar::Boolean.into() };
        Ok(Value { expr: Op::Loop(word, item).of([list, stored(body)]), ty })
    }
}

/// Spine writes whole days as a number, unless they are added to a duration that has a time.
pub(super) fn stored(value: Value) -> Expr {
    if value.ty.scalar() != Some(Scalar::Duration) || matches!(value.expr.op, Op::Var(Var::Fact(_)) | Op::Field(_)) {
        return value.expr;
    }
    Op::Binary("+").of([value.expr, Op::Temporal("PT0S".to_owned()).of([])])
}

fn arithmetic(sign: &str, left: &Type, right: &Type) -> Option<Scalar> {
    use Scalar::{Date, DateTime, Duration, Months, Number, Time};
    Some(match (sign, left.scalar()?.widened(), right.scalar()?.widened()) {
        ("-", Date | DateTime | Time, Date | DateTime | Time) => Duration,
        ("/", Duration | Months, Duration | Months) => Number,
        (_, Number, right) | (_, Duration | Months, right @ (Date | DateTime | Time)) => right,
        (_, left, _) => left,
    })
}
