//! Keeping times that have an offset apart from times that have none.
//!
//! Neither is before, after or equal to the other, since nothing says where the local clock is.
//! A mix that is certain is a fault at load. Any other is found where the two values meet.

use std::ops::Range;

use super::Problem;
use super::cell::Cell;
use super::expr::{Each, Expr, Op, Type};
use super::functions::ListOperation;
use super::ops::Failure;
use super::syntax::Test;
use crate::diagnostic::Code;
use crate::temporal::{Clock, Temporal};
use crate::value::Value;

pub const HELP: &str = "give both an offset, as in 09:30:00+01:00 or 09:30:00Z, or neither";

pub const ZONE_HELP: &str = "give both a date, as in `date and time(day, time)`, or put both in one zone";

/// The fault of comparing times on these clocks.
pub fn mixed(at: &Range<usize>, clocks: impl IntoIterator<Item = Option<Clock>>) -> Problem {
    let (message, help) = match failure(clocks) {
        Failure::MixedZones => ("this compares a time of day in a zone with one that is not in that zone", ZONE_HELP),
        _ => ("this compares a time that has an offset with one that has none", HELP),
    };
    Problem::new(Code::TypeMismatch, at, message, help)
}

#[cold]
fn failure(clocks: impl IntoIterator<Item = Option<Clock>>) -> Failure {
    let has_zone = clocks.into_iter().any(|clock| matches!(clock, Some(Clock::Zone(_))));
    if has_zone { Failure::MixedZones } else { Failure::MixedClocks }
}

/// The clock that all of these are known to be on.
pub fn shared(clocks: impl IntoIterator<Item = Option<Clock>>) -> Option<Clock> {
    let mut clocks = clocks.into_iter();
    let first = clocks.next()??;
    clocks.all(|clock| clock == Some(first)).then_some(first)
}

/// Whether two of these are known to differ.
pub fn are_mixed(clocks: impl IntoIterator<Item = Option<Clock>>) -> bool {
    let mut known = clocks.into_iter().flatten();
    known.next().is_some_and(|first| known.any(|clock| clock != first))
}

/// Fails unless the values can be compared. Each field of a context may have a clock of its own.
pub fn check<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<(), Failure> {
    let mut seen = Seen::default();
    values.into_iter().try_for_each(|value| seen.add(value))
}

/// The same for generated code, which goes on to use the times.
pub fn checked<I: IntoIterator<Item = Temporal> + Clone>(times: I) -> Result<I, Failure> {
    // The first two that differ decide the failure, as they do in `check`.
    let mut clocks = times.clone().into_iter().map(Temporal::clock);
    let first = clocks.next().flatten();
    clocks.find(|clock| *clock != first).map_or(Ok(times), |other| Err(failure([first, other])))
}

#[derive(Default)]
struct Seen<'a> {
    clock: Option<Clock>,
    fields: Vec<(&'a str, Seen<'a>)>,
}

impl<'a> Seen<'a> {
    fn add(&mut self, value: &'a Value) -> Result<(), Failure> {
        match value {
            Value::List(items) => items.iter().try_for_each(|item| self.add(item)),
            Value::Context(entries) => entries.iter().try_for_each(|(name, value)| self.field(name).add(value)),
            _ if are_mixed([self.clock, value.clock()]) => Err(failure([self.clock, value.clock()])),
            _ => {
                self.clock = self.clock.or(value.clock());
                Ok(())
            }
        }
    }

    fn field(&mut self, name: &'a str) -> &mut Self {
        let place = self.fields.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.fields.push((name, Self::default()));
            self.fields.len() - 1
        });
        &mut self.fields[place].1
    }
}

impl Type {
    /// Whether a time or a date-time is anywhere in it.
    pub fn holds_times(&self) -> bool {
        match self {
            Self::Time | Self::DateTime => true,
            Self::List(inner) | Self::Optional(inner) => inner.holds_times(),
            Self::Context(fields) => fields.iter().any(|(_, ty)| ty.holds_times()),
            _ => false,
        }
    }
}

impl ListOperation {
    /// Whether it tests its items for equality.
    pub fn compares(self) -> bool {
        match self {
            Self::Union | Self::IndexOf => true,
            Self::Append
            | Self::Concatenate
            | Self::Reverse
            | Self::Flatten
            | Self::Sublist
            | Self::Remove
            | Self::InsertBefore
            | Self::Split
            | Self::Counted
            | Self::ItemAt
            | Self::Mode
            | Self::Replace
            | Self::String => false,
        }
    }
}

impl Expr {
    /// The operands that it compares, if they hold times.
    pub fn compared_times(&self) -> Option<Vec<&Self>> {
        let operands = match &self.op {
            Op::Passes(..) | Op::Holds(..) => self.children(),
            Op::Call(function, _) if function.compares_times => self.children(),
            Op::ListCall(function, _) if function.operation.compares() => self.children(),
            Op::Each(Each::Sort { .. }, _, _, key) => vec![&**key],
            _ => return None,
        };
        operands.iter().any(|operand| operand.ty.holds_times()).then_some(operands)
    }
}

impl Cell {
    /// The clock of its times, which must be that of the value it tests if that is `known`.
    pub fn clock(&self, known: Option<Clock>) -> Result<Option<Clock>, Problem> {
        let own = || self.tests.iter().flat_map(Test::ends).filter_map(|(_, end)| end.clock());
        let Some(clock) = known.or(own().next()) else { return Ok(None) };
        let Some(other) = own().find(|other| *other != clock) else { return Ok(own().next()) };
        let message = format!(
            "a time here has {}, and is compared with times that have {}",
            other.description(),
            clock.description()
        );
        let help = if failure([Some(clock), Some(other)]) == Failure::MixedZones { ZONE_HELP } else { HELP };
        Err(Problem::new(Code::TypeMismatch, &(0..self.text.len()), message, help))
    }
}
