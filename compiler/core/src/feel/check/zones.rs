//! Calls that name a time zone. The name must be known at load, so that the snapshot can hold the zone's rules.

use std::ops::Range;

use super::calls::applied;
use super::{Checked, Checker};
use crate::diagnostic::Code;
use crate::domain::Set;
use crate::feel::Problem;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::{Builtin, Operation};
use crate::feel::syntax::Comparison;
use crate::temporal::{Temporal, Unit, parse_offset};
use crate::value::Value;
use crate::{Decimal, zone};

pub(super) const HELP: &str = "name a zone as the IANA database does, such as Europe/Madrid";

impl Checker<'_> {
    /// `date and time(day, time, zone)`.
    pub(super) fn on_day_in(&self, [day, time, zone]: [Expr; 3], at: &Range<usize>) -> Checked {
        let time = applied(Operation::Placed.function(), vec![time, self.zero_in(Unit::Time, zone, at)?]);
        self.resolved(Builtin::DateAndTime, vec![day, time], at)
    }

    /// `date and time(instant, zone)`: as long after the start of 1970 in that zone as it is in UTC.
    pub(super) fn seen_in(&self, instant: Expr, zone: Expr, at: &Range<usize>) -> Checked {
        let since = self.resolved(Builtin::Minus, vec![instant, zero_in_utc(Unit::DateTime)], at)?;
        self.resolved(Builtin::Plus, vec![self.zero_in(Unit::DateTime, zone, at)?, since], at)
    }

    /// `time(text)` or `date and time(text)`, where the text was followed by `@` and this name.
    pub(super) fn parsed_in(&self, builtin: Builtin, text: Expr, name: &str, at: &Range<usize>) -> Checked {
        let like = zero_in_zone(Unit::Time, name, at)?;
        let local = self.resolved(builtin, vec![text], at)?;
        if builtin == Builtin::Time {
            return Ok(applied(Operation::Placed.function(), vec![local, like]));
        }
        let mut lets = self.lets();
        let local = lets.name(local);
        let time = applied(Operation::TimeOf.function(), vec![local.clone()]);
        let time = applied(Operation::Placed.function(), vec![time, like]);
        Ok(lets.around(self.resolved(builtin, vec![local, time], at)?))
    }

    /// Midnight, or the instant at which 1970 began, in the zone that an expression names.
    fn zero_in(&self, unit: Unit, zone: Expr, at: &Range<usize>) -> Checked {
        let Set::Listed(names) = self.values_of(&zone) else {
            // A function's body is checked again at each call, where its arguments are known.
            if self.is_on_its_own {
                return Ok(zero_in_utc(unit));
            }
            let message = "this zone could be any string, and a policy must name each zone whose rules it uses";
            let help = "write the name here, or list the zones in the column's `values` or the schema's `enum`";
            return Err(Problem::new(Code::Unsupported, at, message, help));
        };
        let mut names: Vec<&str> = names.iter().filter_map(Value::as_str).collect();
        names.sort_unstable();
        let mut lets = self.lets();
        let chosen = choice(unit, &lets.name(zone), &names, at)?;
        Ok(lets.around(chosen))
    }
}

/// It halves the sorted names at each step, so that many do not make it deep.
fn choice(unit: Unit, zone: &Expr, names: &[&str], at: &Range<usize>) -> Checked {
    if names.len() < 2 {
        return zero_in_zone(unit, names.first().unwrap_or(&"Z"), at);
    }
    let (before, after) = names.split_at(names.len() / 2);
    let is_before = zone.clone().compared(Comparison::Less, Expr::literal(after[0].into()));
    Ok(is_before.choosing(choice(unit, zone, before, at)?, choice(unit, zone, after, at)?))
}

fn zero_in_zone(unit: Unit, name: &str, at: &Range<usize>) -> Checked {
    let zero = match parse_offset(name) {
        Some(offset) if unit == Unit::Time => Temporal::new(unit, (-offset).into(), Some(offset)),
        Some(offset) => Temporal::new(unit, Decimal::ZERO, Some(offset)),
        None => {
            let zone = zone::find(name).map_err(|why| Problem::new(Code::InvalidValue, at, why, HELP))?;
            Temporal::zoned(unit, Decimal::ZERO, zone)
        }
    };
    let unusable = || Problem::new(Code::InvalidValue, at, format!("`{name}` has an offset of a day or more"), HELP);
    zero.map(|zero| Expr::literal(zero.into())).ok_or_else(unusable)
}

pub(super) fn zero_in_utc(unit: Unit) -> Expr {
    Expr::literal(Temporal { unit, amount: Decimal::ZERO, offset: Some(0), zone: None }.into())
}

/// Whether it is a literal such as `"Z"` or `"+02:00"`, which needs no rules.
pub(super) fn is_offset(zone: &Expr) -> bool {
    zone.as_literal().and_then(Value::as_str).and_then(parse_offset).is_some()
}

/// The rest of a text such as `day + "T18:00:00@Europe/Madrid"`, and the name at its end.
pub(super) fn without_zone(text: &Expr) -> Option<(Expr, &str)> {
    match &text.op {
        Op::Literal(Value::String(text)) => text.split_once('@').map(|(rest, name)| (Expr::literal(rest.into()), name)),
        Op::Call(function, parts) if function.operation == Operation::Concatenate => {
            let (end, name) = without_zone(&parts[1])?;
            Some((Expr::new(Type::String, Op::Call(function, vec![parts[0].clone(), end])), name))
        }
        _ => None,
    }
}
