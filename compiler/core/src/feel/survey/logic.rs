//! Which truths a condition can have, and so which branches count. Only [the closer survey](super::closer) asks.

use super::{Surveyor, constant_cell, everything};
use crate::domain::{Interval, Set};
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::syntax::{Comparison, Test};
use crate::value::Value;

impl<'a> Surveyor<'a> {
    /// For logic. `None` for any other expression, which has then not been surveyed.
    pub(super) fn of_logic(&mut self, expr: &'a Expr) -> Option<Set> {
        match &expr.op {
            Op::If(condition, then, otherwise) if expr.ty.is_scalar() && !expr.ty.holds_times() => {
                let truths = self.set(condition);
                let may_hold = truths.contains(&true.into());
                let may_not = condition.nullable || truths.contains(&false.into());
                let mut sets = Vec::new();
                for (branch, is, is_reached) in [(then, true, may_hold), (otherwise, false, may_not)] {
                    if is_reached {
                        let set = self.assuming(condition, is, branch);
                        sets.extend(Some(set).filter(|_| branch.ty != Type::Null));
                    }
                }
                Some(sets.into_iter().reduce(|all, set| all.union(&set)).unwrap_or_else(|| everything(&expr.ty)))
            }
            Op::And(left, right) | Op::Or(left, right) => {
                let is_and = matches!(expr.op, Op::And(..));
                let sides = [self.set(left), self.assuming(left, is_and, right)];
                // One side is enough for the decisive truth, and the other truth takes both.
                let may_be = |truth: bool| {
                    let mut allows = sides.iter().map(|side| side.contains(&truth.into()));
                    if truth == is_and { allows.all(|it| it) } else { allows.any(|it| it) }
                };
                Some(truths(may_be))
            }
            Op::Passes(value, tests) if value.ty == Type::String || value.ty == Type::Boolean => {
                Some(self.of_listed_test(value, tests))
            }
            Op::Passes(value, tests) if compares_bounds(expr, value, tests) => Some(self.of_comparisons(value, tests)),
            _ => None,
        }
    }

    /// A value passes if it meets every end of some test.
    fn of_comparisons(&mut self, value: &'a Expr, tests: &'a [Test<Expr>]) -> Set {
        let own = hull(&self.set(value));
        let (mut may_pass, mut may_fail) = (false, true);
        for test in tests {
            let (mut may_meet_all, mut may_miss_one) = (true, false);
            for (comparison, end) in test.ends() {
                let (may_meet, may_miss) = compared(own, comparison, hull(&self.set(end)));
                may_meet_all &= may_meet;
                may_miss_one |= may_miss;
            }
            may_pass |= may_meet_all;
            may_fail &= may_miss_one;
        }
        truths(|truth| if truth { may_pass } else { may_fail })
    }

    fn of_listed_test(&mut self, value: &'a Expr, tests: &'a [Test<Expr>]) -> Set {
        let set = self.set(value);
        tests.iter().flat_map(Test::ends).for_each(|(_, end)| _ = self.set(end));
        match (set, constant_cell(value, tests, false)) {
            (Set::Listed(values), Some(cell)) if !value.nullable => {
                truths(|truth| values.iter().any(|value| cell.accepts(value) == truth))
            }
            _ => Set::booleans(),
        }
    }
}

/// Whether it compares numbers or dates that are never null, other than with constants alone.
fn compares_bounds(passes: &Expr, value: &Expr, tests: &[Test<Expr>]) -> bool {
    let is_plain = |part: &&Expr| !part.nullable && matches!(part.ty, Type::Number | Type::Days | Type::Date);
    passes.children().iter().all(is_plain) && constant_cell(value, tests, false).is_none()
}

fn hull(set: &Set) -> Interval {
    if let Set::Ordered(set) = set { set.hull().unwrap_or(Interval::ALL) } else { Interval::ALL }
}

/// Whether a comparison may hold between members of two intervals, and whether it may not.
fn compared(a: Interval, comparison: Comparison, b: Interval) -> (bool, bool) {
    let less = a.low.at < b.high.at;
    let equal = a.intersect(&b).is_some();
    let greater = b.low.at < a.high.at;
    match comparison {
        Comparison::Less => (less, equal || greater),
        Comparison::AtMost => (less || equal, greater),
        Comparison::Equal => (equal, less || greater),
        Comparison::NotEqual => (less || greater, equal),
        Comparison::AtLeast => (equal || greater, less),
        Comparison::Greater => (greater, less || equal),
    }
}

fn truths(may_be: impl Fn(bool) -> bool) -> Set {
    Set::Listed([false, true].into_iter().filter(|&truth| may_be(truth)).map(Value::from).collect())
}
