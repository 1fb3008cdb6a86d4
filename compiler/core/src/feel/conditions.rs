//! The parts of a condition.

use super::expr::{Expr, Op, Type};
use super::functions::Operation;

impl Expr {
    /// False in place of null.
    pub(super) fn or_false(self) -> Self {
        if !self.nullable {
            return self;
        }
        let [yes, no] = [true, false].map(|truth| Box::new(Self::literal(truth.into())));
        Self::new(Type::Boolean, Op::If(self.into(), yes, no))
    }

    /// The condition that `or_false` was given.
    pub(super) fn as_written(&self) -> &Self {
        let is = |branch: &Self, truth: bool| branch.as_literal() == Some(&truth.into());
        match &self.op {
            Op::If(condition, yes, no) if is(yes, true) && is(no, false) => condition,
            _ => self,
        }
    }

    /// The conditions that `and` joins.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.as_written().op {
            Op::And(left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self.as_written()],
        }
    }

    /// The value that it says is not null, if that is all that it says.
    pub(crate) fn as_tested_for_presence(&self) -> Option<&Self> {
        let Op::Call(function, only) = &self.op else { return None };
        match &only.first()?.op {
            Op::IsNull(value) if function.operation == Operation::Not => Some(value),
            _ => None,
        }
    }
}
