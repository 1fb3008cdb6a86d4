//! The literals of dates, times and durations, and the calls on them that are written out in simpler terms.

use std::ops::Range;

use super::calls::applied;
use super::{Checked, Checker, durations, zones};
use crate::diagnostic::Code;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::{Builtin, Function, Operation};
use crate::feel::syntax::{Ast, Comparison, Syntax};
use crate::feel::{Problem, ops, scan};
use crate::language::{Language, Meaning};
use crate::temporal::{Clock, DAY, Temporal, Unit};
use crate::value::Value;
use crate::{Decimal, number, text, zone};

const HELP: &str = "give the seconds, and then an offset such as +01:00, a zone such as @Europe/Madrid, or neither";

/// `date("...")` and its kin. `@"..."` is whichever of them fits.
pub(crate) fn temporal_literal(function: Builtin, text: &str, at: &Range<usize>, language: Language) -> Checked {
    let invalid = |message: String, help: &str| Problem::new(Code::InvalidValue, at, message, help);
    let is_standard = language.has(Meaning::StandardTimes);
    let instant = |unit: Unit, of_language_1: fn(&str) -> Result<Temporal, ops::Failure>| {
        let parsed =
            if is_standard { unit.parse_literal(text) } else { of_language_1(text).map_err(|_| unit.refusal(text)) };
        parsed.map(|value| Expr::literal(value.into())).map_err(|why| invalid(why, HELP))
    };
    // A zone's name may hold a `T`.
    let unzoned = text.split('@').next().unwrap_or_default();
    match function {
        Builtin::At if text.trim_start_matches('-').starts_with('P') => {
            temporal_literal(Builtin::Duration, text, at, language)
        }
        Builtin::At if unzoned.contains('T') => temporal_literal(Builtin::DateAndTime, text, at, language),
        Builtin::At if text.contains(':') => temporal_literal(Builtin::Time, text, at, language),
        Builtin::Time => instant(Unit::Time, ops::parse_time_of_language_1),
        Builtin::DateAndTime => instant(Unit::DateTime, ops::parse_date_time_of_language_1),
        Builtin::Duration => {
            let of_days = if is_standard { Unit::Duration.parse_feel(text) } else { Unit::Duration.parse(text) };
            let refused =
                || invalid(format!("\"{}\" is not a duration of one kind", text::clip(text)), durations::HELP);
            let duration = Unit::Months.parse(text).or(of_days).ok_or_else(refused)?;
            let is_days = duration.unit == Unit::Duration
                && !text.contains('T')
                && number::is_multiple(duration.amount, DAY.into());
            Ok(if is_days {
                Expr::new(Type::Days, Op::Literal((duration.amount / Decimal::from(DAY)).into()))
            } else {
                Expr::literal(duration.into())
            })
        }
        _ => scan::date_literal(text, at).map(Expr::literal),
    }
}

impl Checker<'_> {
    /// A call whose arguments have been checked, and are not null.
    pub(super) fn converted_call(&self, builtin: Builtin, arguments: Vec<Expr>, at: &Range<usize>) -> Checked {
        use Builtin::{DateAndTime, Duration, Minus, Plus, Time};
        let midnight_in_utc = || zones::zero_in_utc(Unit::Time);
        let in_utc = |day: Expr| applied(Operation::OnDay.function(), vec![day, midnight_in_utc()]);
        let argument = |place: usize| arguments[place].clone();
        let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
        match (builtin, &types[..]) {
            (Builtin::Date, [Type::Date]) | (Time, [Type::Time]) | (DateAndTime, [Type::DateTime]) => Ok(argument(0)),
            (Time, [Type::Date]) => Ok(applied(Operation::TimeOf.function(), vec![in_utc(argument(0))])),
            (DateAndTime, [Type::Date]) => {
                let midnight = Expr::literal(Temporal::new(Unit::Time, Decimal::ZERO, None).into());
                self.resolved(builtin, vec![argument(0), midnight], at)
            }
            // Where no zone has been named, the time is known to keep its offset or its lack of one.
            (Time, [Type::DateTime]) if !zone::named_so_far().is_empty() => {
                Ok(applied(Operation::ZonedTimeOf.function(), arguments))
            }
            (Time | DateAndTime, [Type::String]) if !self.context.language.has(Meaning::StandardTimes) => {
                let old = if builtin == Time { Builtin::TimeOfLanguage1 } else { Builtin::DateAndTimeOfLanguage1 };
                self.resolved(old, arguments, at)
            }
            (Time | DateAndTime, [Type::String]) => match zones::without_zone(&arguments[0]) {
                Some((text, name)) if !name.is_empty() => self.parsed_in(builtin, text, name, at),
                _ => self.resolved(builtin, arguments, at),
            },
            (DateAndTime, [Type::DateTime, Type::String]) if !zones::is_offset(&arguments[1]) => {
                self.seen_in(argument(0), argument(1), at)
            }
            (DateAndTime, [Type::Date | Type::DateTime, Type::Time, Type::String])
                if !zones::is_offset(&arguments[2]) =>
            {
                self.on_day_in([0, 1, 2].map(argument), at)
            }
            (Duration, [Type::String]) => self.parsed_duration(argument(0), at),
            (Plus, [Type::Duration, Type::Date]) => self.resolved(builtin, vec![argument(1), argument(0)], at),
            (Minus, [Type::DateTime, Type::Date]) => self.resolved(builtin, vec![argument(0), in_utc(argument(1))], at),
            (Minus, [Type::Date, Type::DateTime]) => self.resolved(builtin, vec![in_utc(argument(0)), argument(1)], at),
            _ => self.resolved(builtin, arguments, at),
        }
    }

    /// `time(hour, minute, second, offset)`, where a null offset is none.
    pub(super) fn time_with_offset(&mut self, parts: &[Ast], offset: &Ast, at: &Range<usize>) -> Checked {
        let parts = parts.iter().map(|part| self.definite(part)).collect::<Checked<Vec<_>>>()?;
        let offset = self.check(offset)?;
        if offset.ty == Type::Null {
            return self.resolved(Builtin::Time, parts, at);
        }
        if !offset.nullable {
            return self.resolved(Builtin::Time, [parts, vec![offset]].concat(), at);
        }
        let mut lets = self.lets();
        let parts: Vec<Expr> = parts.into_iter().map(|part| lets.name(part)).collect();
        let offset = lets.name(offset);
        let with = self.resolved(Builtin::Time, [parts.clone(), vec![offset.clone().required()]].concat(), at)?;
        Ok(lets.around(offset.tested_for_null().choosing(self.resolved(Builtin::Time, parts, at)?, with)))
    }

    /// The text in `duration(text)`, unless it is a literal.
    pub(super) fn computed_duration<'t>(&self, ast: &'t Ast) -> Option<&'t Ast> {
        let Syntax::Call(name, arguments) = &ast.syntax else { return None };
        let is_duration = Builtin::called(&name.text, self.context.definitions) == Some(Builtin::Duration);
        match &arguments[..] {
            [Ast { syntax: Syntax::Literal(_) | Syntax::Named(..), .. }] => None,
            [text] if is_duration => Some(text),
            _ => None,
        }
    }

    /// `start + duration(text)`, or the same with a minus.
    pub(super) fn with_duration(&mut self, sign: Builtin, start: &Ast, text_ast: &Ast, at: &Range<usize>) -> Checked {
        let (start, text) = (self.definite(start)?, self.definite(text_ast)?);
        if text.ty == Type::String && matches!(start.ty, Type::Date | Type::DateTime) {
            return self.moved_by_text(sign, start, text, at);
        }
        let duration = self.converted_call(Builtin::Duration, vec![text], &text_ast.at)?;
        self.converted_call(sign, vec![start, duration], at)
    }

    /// `.time offset` or `.timezone`, which is null for a time that has none.
    pub(super) fn optional_part(&self, function: &'static Function, time: Expr) -> Expr {
        let is_offset = function.operation == Operation::OffsetOf;
        if is_offset && self.values_of(&time).clock() == Some(Clock::Offset) {
            return applied(function, vec![time]);
        }
        let mut lets = self.lets();
        let time = lets.name(time);
        let part = applied(function, vec![time.clone()]);
        let is_there = match Builtin::HasOffset.overloads().find(|test| test.parameters[0].item == time.ty) {
            Some(test) if is_offset => applied(test, vec![time]),
            _ => part.clone().compared(Comparison::NotEqual, Expr::literal("".into())),
        };
        self.narrowed(lets.around(is_there.choosing(part, Expr::literal(Value::Null))))
    }
}
