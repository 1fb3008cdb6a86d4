//! The literals of dates, times and durations.

use std::ops::Range;

use super::Checked;
use crate::diagnostic::Code;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::Builtin;
use crate::feel::{Problem, ops, scan};
use crate::temporal::{DAY, Unit};
use crate::value::Value;
use crate::{Decimal, number, text};

/// `date("...")` and its kin. `@"..."` is whichever of them fits.
pub(crate) fn temporal_literal(function: Builtin, text: &str, at: &Range<usize>) -> Checked {
    let invalid = |message: String, help: &str| Problem::new(Code::InvalidValue, at, message, help);
    let instant = |unit: Unit, parsed: Result<_, ops::Failure>| {
        parsed
            .map(|value| Expr::literal(Value::Temporal(value)))
            .map_err(|_| invalid(unit.refusal(text), "give the seconds, and an offset rather than a zone's name"))
    };
    match function {
        Builtin::At if text.trim_start_matches('-').starts_with('P') => temporal_literal(Builtin::Duration, text, at),
        Builtin::At if text.contains('T') => temporal_literal(Builtin::DateAndTime, text, at),
        Builtin::At if text.contains(':') => temporal_literal(Builtin::Time, text, at),
        Builtin::Time => instant(Unit::Time, ops::parse_time(text)),
        Builtin::DateAndTime => instant(Unit::DateTime, ops::parse_date_time(text)),
        Builtin::Duration => {
            let duration = Unit::Months.parse(text).or_else(|| Unit::Duration.parse(text)).ok_or_else(|| {
                let help = "write years and months (\"P1Y6M\") or days and time (\"P2DT12H\"); add the two kinds one after the other";
                invalid(format!("\"{}\" is not a duration of one kind", text::clip(text)), help)
            })?;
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
