//! Arithmetic, comparisons, logic and `instance of`.

use spine_core::feel::functions::Builtin;

use super::scope::Scope;
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op, Var, type_names};
use crate::dmn::types::{Family, Scalar, Type};
use crate::draft::Literal;

fn boolean(expr: Expr) -> Value {
    Value { expr, ty: Scalar::Boolean.into() }
}

impl<'m> Planner<'m> {
    pub(super) fn binary(&mut self, sign: &'static str, args: [&'m Expr; 2], scope: &Scope) -> Planned {
        if matches!(sign, "and" | "or") {
            let left = self.truth(args[0], scope)?;
            let right = self.uncertain(|planner| planner.truth(args[1], scope))?;
            return Ok(boolean(Op::Binary(sign).of([left, right])));
        }
        let (left, right) = (self.walk(args[0], scope)?, self.walk(args[1], scope)?);
        let is_equality = matches!(sign, "=" | "!=");
        let is_comparison = is_equality || sign.starts_with(['<', '>']);
        if is_equality {
            if args.iter().all(|arg| arg.op == Op::List) && (left.is_mixed() || right.is_mixed()) {
                return self.item_by_item(sign, args, scope);
            }
            [&left, &right].into_iter().try_for_each(|operand| self.refuse_fine_time(operand))?;
        }
        if sign != "*" && !(sign == "/" && left.ty.is(Scalar::Duration)) {
            self.refuse_counted_days(&left.ty, &right.ty)?;
        }
        let is_joined = |ty: &Type| ty.is(Scalar::Number) || ty.is(Scalar::String);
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

    /// To `and` and `or`, what is not a boolean is null.
    fn truth(&mut self, expr: &'m Expr, scope: &Scope) -> Planned<Expr> {
        let Value { expr, ty } = self.walk(expr, scope)?;
        self.expect(&expr, Scalar::Boolean.into());
        if expr.literal().is_none() || ty.is_any() || ty.is(Scalar::Boolean) {
            return Ok(expr);
        }
        self.note(format_args!("`and` or `or` is given a {}, which counts as null", ty.describe()));
        Ok(Expr::null())
    }

    /// The equality of two lists that are written out, and so need have no type.
    fn item_by_item(&mut self, sign: &'static str, [left, right]: [&'m Expr; 2], scope: &Scope) -> Planned {
        if left.args.len() != right.args.len() {
            return Ok(boolean(Expr::boolean(sign == "!=")));
        }
        let pairs =
            left.args.iter().zip(&right.args).map(|(left, right)| Ok(self.binary(sign, [left, right], scope)?.expr));
        Ok(boolean(Expr::chain(if sign == "=" { "and" } else { "or" }, pairs.collect::<Planned<_>>()?)))
    }

    /// Where DMN gives null for a whole row of outputs, Spine has a null in each.
    fn has_no_match(&self, node: usize, is: bool) -> Expr {
        let outputs =
            self.plan.nodes[node].table.outputs.iter().map(|one| Expr::from(Var::Node(node)).field(&one.name));
        let all_null = Expr::all(outputs.map(|output| output.equals(Expr::null())));
        if is { all_null } else { Expr::call(Builtin::Not, [all_null]) }
    }

    /// A type's allowed values have no part in it.
    pub(super) fn instance_of(&mut self, expr: &'m Expr, wanted: &Type, scope: &Scope) -> Planned {
        let value = self.walk_any(expr, scope)?;
        if type_names::print(wanted).is_none() {
            return Err(self.place.error("`instance of` cannot test for a recursive type, or either kind of duration"));
        }
        if value.ty.closure().is_some() {
            if wanted.family == Some(Family::Signature) {
                return Err(self.place.error("`instance of` cannot test a function's signature: write `function`"));
            }
            return Ok(boolean(Expr::boolean(
                wanted.is_any() && matches!(wanted.family, None | Some(Family::Function)),
            )));
        }
        let value = self.data(value)?;
        // The type that is inferred for a fact would be the answer, whatever the fact is.
        if let Some(fact) = self.untyped_fact(&value.expr) {
            return Err(self
                .place
                .error(format!("`instance of` is settled when the policy loads: give `{fact}` a type")));
        }
        let test = |expr: Expr, ty: &Type| Op::InstanceOf(ty.clone()).of([expr]);
        Ok(boolean(match wanted.item() {
            Some(item) if value.is_mixed() => {
                let conforms = |own: Expr| Op::Binary("or").of([own.clone().equals(Expr::null()), test(own, item)]);
                Expr::all(value.expr.args.into_iter().map(conforms))
            }
            None if value.is_mixed() => test(Op::List.of([]), wanted),
            _ => test(value.expr, wanted),
        }))
    }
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
