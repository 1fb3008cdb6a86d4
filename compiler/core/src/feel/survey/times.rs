//! Which clock the times of an expression are on, and where two clocks may meet.

use super::Surveyor;
use crate::domain::Set;
use crate::feel::clocks;
use crate::feel::expr::{Each, Expr, Op};
use crate::feel::functions::Operation;
use crate::feel::ops::Failure;
use crate::temporal::Clock;

impl Surveyor<'_> {
    /// `operands` has an item for each operand of the expression that holds times.
    pub(super) fn follow_clocks(&mut self, expr: &Expr, set: Set, operands: Vec<Option<Clock>>) -> Set {
        let last = operands.last().copied().flatten();
        if expr.compared_times().is_some() {
            // A sort compares its keys, and nothing else in its list.
            let is_sort = matches!(expr.op, Op::Each(Each::Sort { .. }, ..));
            let compared = if is_sort { vec![last] } else { operands.clone() };
            if clocks::shared(compared.iter().copied()).is_none() {
                self.may_fail(Failure::MixedClocks);
                self.doubtful_clocks.push(compared);
            }
        }
        if !expr.ty.holds_times() {
            return set;
        }
        let set =
            set.on_clock(if let Op::Call(function, _) = expr.op { clock_of(function.operation, last) } else { None });
        match expr.op {
            Op::List(_) => self.clocks.extend(operands),
            _ => self.clocks.push(set.clock()),
        }
        set
    }
}

/// The clock of what an operation gives, if the last time that it is given is on this one.
fn clock_of(operation: Operation, last: Option<Clock>) -> Option<Clock> {
    use Operation::*;
    match (operation, last) {
        (MakeTime, _) => Some(Clock::Local),
        (MakeTimeAt | OnDayAt | SeenAt, _) | (OnDay, Some(Clock::Zone(_))) => Some(Clock::Offset),
        (Later | LaterBy | Earlier | TimeOf | OnDay | Placed, _) | (ZonedTimeOf, Some(Clock::Local)) => last,
        _ => None,
    }
}
