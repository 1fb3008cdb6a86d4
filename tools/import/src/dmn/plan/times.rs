//! Dates, times and durations, where DMN has other ones than Spine or converts between them.

use spine_core::feel::functions::Builtin;
use spine_core::text;

use super::builtins::called;
use super::scope::Lets;
use super::{Planned, Planner, Value};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{Expr, Op};
use crate::dmn::model::Decision;
use crate::dmn::names;
use crate::dmn::types::{Scalar, Type};

/// XML Schema's, which FEEL takes its times from.
const WIDEST_OFFSET: &str = "14:00";

fn literal(text: &str) -> Expr {
    Op::Temporal(text.to_owned()).of([])
}

/// The time of day in a time or a date-time, and its offset without the sign.
fn clock(text: &str) -> Option<(&str, &str)> {
    let time = text.split('@').next()?.rsplit('T').next().filter(|time| time.contains(':'))?;
    Some(time.split_once(['+', '-', 'Z']).unwrap_or((time, "")))
}

impl Planner<'_> {
    /// A literal with this text, unless Spine would read it and DMN would not.
    pub(super) fn temporal(&self, text: &str, expr: Expr) -> Planned {
        let (time, offset) = clock(text).unwrap_or_default();
        let why = match text {
            _ if time.get(6..8) == Some("60") => Some("has a leap second"),
            _ if offset > WIDEST_OFFSET => Some("has an offset of more than 14 hours"),
            _ if text.ends_with('W') && self.model.engine == Engine::Other => Some("has weeks"),
            _ => None,
        };
        if let Some(why) = why {
            return Err(self.place.error(format!("\"{}\" {why}, so DMN gives null for it", text::clip(text))));
        }
        Ok(Value { ty: Type::of_constant(&expr), expr })
    }

    /// `today()` or `now()` as a fact, since a verdict must replay.
    pub(super) fn clock(&mut self, function: &str, scalar: Scalar) -> Planned {
        let model = self.model;
        let is_taken = |name: &str| {
            let is_in = |decision: &Decision| {
                decision.name == name || decision.logic.as_ref().is_some_and(|logic| logic.mentions(name))
            };
            model.inputs.iter().any(|input| input.name == name) || model.decisions.iter().any(is_in)
        };
        let name = names::unique(function, is_taken);
        self.note(format_args!(
            "`{function}()` reads the clock, and a verdict must replay, so it is the fact `{name}`"
        ));
        let fact = self.fact(&name, &scalar.into(), &self.place.clone());
        self.read_fact(fact)
    }

    /// `date`, `time`, `date and time` or `duration`, of one value.
    pub(super) fn temporal_call(&mut self, builtin: Builtin, from: Value, ty: Type) -> Planned {
        if let Some(text) = from.expr.text() {
            return self.temporal(text, Expr::call(builtin, [Expr::string(text)]));
        }
        self.guess(&from, Scalar::String);
        Ok(called(builtin, vec![from], ty))
    }

    /// Where a date-time is wanted, DMN takes a date for its midnight in UTC.
    pub(super) fn at_midnight(&mut self, date: Value) -> Value {
        let midnight = |date: Expr| Expr::call(Builtin::DateAndTime, [date, literal("00:00:00Z")]);
        if !self.nulls(&date.expr).own {
            return Value { expr: midnight(date.expr), ty: Scalar::DateTime.into() };
        }
        let mut lets = Lets::default();
        let date = self.bind("day", date, &mut lets).expr;
        let expr = Op::If.of([date.clone().equals(Expr::null()), Expr::null(), midnight(date)]);
        Value { expr: lets.around(expr), ty: Scalar::DateTime.into() }
    }

    /// DMN's engines pass over what is less than a millisecond when they test for equality, and Spine does not.
    pub(super) fn refuse_fine_time(&self, value: &Value) -> Planned<()> {
        let expr = self.resolved(&value.expr);
        let text = match &expr.op {
            Op::Temporal(text) => Some(text.as_str()),
            _ if matches!(expr.builtin(), Some(Builtin::Time | Builtin::DateAndTime)) => {
                expr.args.first().and_then(Expr::text)
            }
            _ => None,
        };
        let fraction = text.and_then(clock).and_then(|(time, _)| time.split_once('.')).unwrap_or_default().1;
        if fraction.trim_end_matches('0').len() > 3 {
            return Err(self.place.error("DMN tests times for equality to the millisecond: give at most three places"));
        }
        Ok(())
    }

    /// Spine would take whole days for a number, where DMN gives null.
    pub(super) fn refuse_counted_days(&self, one: &Type, other: &Type) -> Planned<()> {
        if (one.is(Scalar::Duration) && other.is(Scalar::Number))
            || (one.is(Scalar::Number) && other.is(Scalar::Duration))
        {
            let message = "a duration is used as a number: take its `.days`, or compare it with `duration(\"P3D\")`";
            return Err(self.place.error(message));
        }
        Ok(())
    }
}
