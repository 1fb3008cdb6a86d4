//! The steps that an expression takes whatever its values are.

use super::Mark;
use crate::budget::VALUE;
use crate::feel::expr::{Each, Expr, Op};
use crate::feel::functions::Operation;

/// Both branches of a condition count. The turns of a loop do not, and nor does what is kept: they pay for themselves.
pub fn weight(expr: &Expr) -> u64 {
    let children = || expr.children().into_iter().map(weight).sum::<u64>();
    match &expr.op {
        Op::Marked(Mark::Kept(_) | Mark::Shared(_), _) => 2,
        Op::Marked(..) => children(),
        Op::Each(Each::Some | Each::Every, _, list, _) => 4 + weight(list),
        // The shortest list that grows item by item has room for four.
        Op::Each(_, _, list, _) => 4 * VALUE + weight(list),
        Op::Call(function, arguments) => {
            of_operation(function.operation) + arguments.iter().map(of_argument).sum::<u64>()
        }
        Op::Holds(list, value) => 1 + of_argument(list) + weight(value),
        Op::ListCall(..) => 6 + children(),
        Op::List(items) => VALUE * (2 + items.len() as u64) + children(),
        Op::Context(entries) => VALUE * (2 + 3 * entries.len() as u64) + children(),
        Op::Passes(value, _) if value.ty.holds_times() => 4 + 2 * children(),
        _ => 1 + children(),
    }
}

/// A list that is written out for a function to read is gone at once, so its memory does not count.
fn of_argument(argument: &Expr) -> u64 {
    match &argument.op {
        Op::List(items) => 6 + items.iter().map(|item| 1 + weight(item)).sum::<u64>(),
        _ => weight(argument),
    }
}

fn of_operation(operation: Operation) -> u64 {
    use Operation::*;
    match operation {
        Add | Subtract | Negate | Abs | Not | Compare => 2,
        Multiply => 5,
        Year | Month | Day | StartsWith | EndsWith | Contains | StringLength => 3,
        Sqrt => 32,
        Stddev => 64,
        Exp | Log => 600,
        _ => 10,
    }
}
