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
        let set = set.on_clock(match &expr.op {
            Op::Call(function, _) if function.operation == Operation::MakeTime => Some(Clock::Local),
            Op::Call(function, _) if KEEP_THEIR_CLOCK.contains(&function.operation) => last,
            _ => None,
        });
        match expr.op {
            Op::List(_) => self.clocks.extend(operands),
            _ => self.clocks.push(set.clock()),
        }
        set
    }
}

/// Each takes one time, and gives another on the same clock.
const KEEP_THEIR_CLOCK: [Operation; 5] =
    [Operation::Later, Operation::LaterBy, Operation::Earlier, Operation::TimeOf, Operation::OnDay];
