//! Calls of FEEL's own functions: DMN's conversions of their arguments, and the types of their results.
//!
//! Spine's functions mostly mean what DMN's do. Where one would give a value and DMN another, the call
//! is written another way or refused.

use spine_core::Decimal;
use spine_core::feel::functions::Builtin;
use spine_core::text;

use super::scope::Lets;
use super::{Planned, Planner, Value, patterns};
use crate::dmn::feel::{Expr, Op, builtins};
use crate::dmn::types::{Scalar, Type};
use crate::draft::Literal;

/// The scales that DMN's numbers can have.
const SCALES: [i64; 2] = [-6111, 6176];

impl Planner<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, labels: &[String], values: Vec<Value>) -> Planned {
        use Builtin::*;
        let mut values = self.in_order(builtin, labels, values)?;
        let last_is_optional = matches!((builtin, values.len()), (StringJoin, 2) | (Matches, 3) | (Replace | Time, 4));
        if last_is_optional && values[values.len() - 1].expr.is_null() {
            values.pop();
        }
        match (builtin, &values[..]) {
            (Sort, [list, precedes]) => return self.sort(list.clone(), precedes),
            (ListReplace, [list, test, new]) if test.ty.closure().is_some() => {
                return self.replace_matches(list.clone(), test, new.clone());
            }
            _ => {}
        }
        let signature = builtins::signature(builtin, values.len());
        let (names, hints) = signature.as_ref().map(|one| (one.names, one.parameters.clone())).unwrap_or_default();
        let hints = hints.into_iter().chain(std::iter::repeat(Type::default()));
        let values = values.into_iter().zip(hints).map(|(value, hint)| self.argument(builtin, value, hint));
        let mut values = values.collect::<Planned<Vec<_>>>()?;
        if let Some(value) = self.on_contexts(builtin, &values)? {
            return Ok(value);
        }
        let ty = signature.map(|signature| signature.result).unwrap_or_default();
        self.check_positions(builtin, names, &mut values)?;
        match (builtin, &mut values[..]) {
            (Date | Time | DateAndTime | Duration, [only]) => return self.temporal_call(builtin, only.clone(), ty),
            (_, [number, scale]) if names.last() == Some(&"scale") => {
                return self.rounded(builtin, number.clone(), scale.clone());
            }
            (Matches, [_, pattern, flags]) | (Replace, [_, pattern, _, flags]) => {
                patterns::apply_flags(&mut pattern.expr, &mut flags.expr);
            }
            (Abs, [only]) => {
                self.guess(only, Scalar::Number);
                return Ok(Value { ty: only.ty.unconstrained(), expr: Expr::call(Abs, [only.expr.clone()]) });
            }
            (GetOrElse, [value, otherwise]) => {
                self.expect(&value.expr, Type { nullable: true, ..otherwise.ty.unconstrained() });
                let ty = Type::join([&value.ty, &otherwise.ty].into_iter()).unconstrained();
                return Ok(called(builtin, values, ty));
            }
            _ => {}
        }
        self.on_lists(builtin, values, ty)
    }

    fn in_order(&self, builtin: Builtin, labels: &[String], values: Vec<Value>) -> Planned<Vec<Value>> {
        if labels.is_empty() {
            return Ok(values);
        }
        let names: Vec<&str> = labels.iter().map(String::as_str).collect();
        // The name of a parameter chooses between the ways to call these two.
        let fits = |(name, value): (&&str, &Value)| match (builtin, *name) {
            (Builtin::ContextPut, "key") => value.ty.item().is_none(),
            (Builtin::ListReplace, "position") => value.ty.closure().is_none(),
            (Builtin::ListReplace, "match") => value.ty.closure().is_some(),
            _ => true,
        };
        match builtin.parameters_with(&names).filter(|_| names.iter().zip(&values).all(fits)) {
            Some(parameters) => self.arranged(builtin.name(), &parameters, labels, values),
            None => {
                let names = text::list(names.iter().map(|name| format!("`{name}`")));
                Err(self.place.error(format!("Spine's FEEL has no `{builtin}` that takes {names} like these")))
            }
        }
    }

    /// A list of one and its item stand for each other, and a date-time for its date.
    fn argument(&mut self, builtin: Builtin, value: Value, wanted: Type) -> Planned {
        let value = self.data(value)?;
        self.refuse_counted_days(&value.ty, &wanted)?;
        match (wanted.scalar(), value.ty.scalar()) {
            (Some(Scalar::Date), Some(Scalar::DateTime)) => {
                Ok(Value { expr: Expr::call(Builtin::Date, [value.expr]), ty: wanted })
            }
            (Some(_), _) if value.ty.item().is_some() => self.coerce(value, &wanted),
            _ if wanted.item().is_some() && !builtin.gathers_arguments() => {
                self.expect(&value.expr, wanted);
                Ok(value.listed())
            }
            _ => {
                self.expect(&value.expr, wanted);
                Ok(value)
            }
        }
    }

    /// DMN drops the fraction of a position, which Spine refuses. Spine takes one just past the end, which DMN does not.
    fn check_positions(&self, builtin: Builtin, names: &[&str], values: &mut [Value]) -> Planned<()> {
        let mut constants = [None, None];
        for (value, name) in values.iter_mut().zip(names) {
            if !matches!(*name, "position" | "start position" | "length") {
                continue;
            }
            let constant = self.constant(&value.expr);
            if let Some(fraction) = constant.filter(|number| !number.is_integer()) {
                value.expr = Literal::Number(fraction.trunc()).into();
            }
            constants[usize::from(*name == "length")] = constant.map(|number| number.trunc());
        }
        let ([Some(start), length], Some(whole)) = (constants, values.first()) else { return Ok(()) };
        let whole = self.resolved(&whole.expr);
        let (size, last) = match (builtin, whole.text()) {
            (Builtin::Substring, Some(text)) => (Decimal::from(text.chars().count()), start),
            (Builtin::Sublist, _) if whole.op == Op::List => {
                let size = Decimal::from(whole.args.len());
                let first = if start.is_sign_negative() { size + start + Decimal::ONE } else { start };
                (size, first.saturating_add(length.unwrap_or_default().max(Decimal::ONE) - Decimal::ONE))
            }
            _ => return Ok(()),
        };
        if last > size && !self.model.engine.is_camunda() {
            return Err(self.place.error(format!("`{builtin}` reaches position {last} of {size}, so DMN gives null")));
        }
        Ok(())
    }

    /// DMN drops the fraction of a scale, and has none past its limits.
    fn rounded(&mut self, builtin: Builtin, number: Value, scale: Value) -> Planned {
        let ([least, most], ty) = (SCALES.map(Decimal::from), Scalar::Number.into());
        if builtin == Builtin::FormatNumber {
            return Ok(called(builtin, vec![number, scale], Scalar::String.into()));
        }
        if let Some(constant) = self.constant(&scale.expr) {
            if constant.trunc() < least || constant.trunc() > most {
                return Err(self.place.error(format!("a scale is from {least} to {most}, and this is {constant}")));
            }
            let scale = if constant.is_integer() { scale.expr } else { Literal::Number(constant.trunc()).into() };
            return Ok(Value { expr: Expr::call(builtin, [number.expr, scale]), ty });
        }
        // Spine would take any whole scale, so one past the limits is made a fraction, which is an error.
        let mut lets = Lets::default();
        let scale = self.bind("scale", scale, &mut lets).expr;
        let limits = Op::Range([true; 2]).of([least, most].map(|limit| Literal::Number(limit).into()));
        let whole = Expr::call(Builtin::RoundDown, [scale.clone(), Expr::number(0)]);
        let scale = Op::If.of([Op::In.of([scale, limits]), whole, Literal::Number(Decimal::new(5, 1)).into()]);
        Ok(Value { expr: Expr::call(builtin, [number.expr, lets.around(scale)]), ty })
    }
}

pub(super) fn called(builtin: Builtin, values: Vec<Value>, ty: Type) -> Value {
    Value { expr: Expr::call(builtin, values.into_iter().map(|value| value.expr)), ty }
}
