//! A condition as tests of single values, which is how proofs see the cells of a table.

use super::cell::Cell;
use super::expr::{Expr, Op, Type};
use super::functions::Operation;
use super::syntax::{Comparison, Test};
use crate::value::Value;

/// A condition with more ways than this to come out is taken whole.
const MOST_WAYS: usize = 32;

/// A value that must pass a cell or, if not `passes`, fail it.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub expr: Expr,
    pub cell: Cell,
    pub passes: bool,
}

impl Requirement {
    pub fn equal(expr: &Expr, value: Value, passes: bool) -> Self {
        Self { expr: expr.clone(), cell: Cell::of(vec![Test::Compare(Comparison::Equal, value)]), passes }
    }

    /// That a value of any type is null, or is not.
    pub fn null(expr: &Expr, is_null: bool) -> Self {
        if expr.ty.is_scalar() {
            return Self::equal(expr, Value::Null, is_null);
        }
        Self::equal(&Expr::new(Type::Boolean, Op::IsNull(expr.clone().into())), true.into(), is_null)
    }
}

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

    /// The ways in which it can be true or, if not `or_false`, false or null. It is so exactly if
    /// all the requirements of some way are met.
    ///
    /// A case in which it has been computed meets a way whose values were all computed too.
    pub fn ways(&self, is_true: bool) -> Vec<Vec<Requirement>> {
        let whole = || vec![vec![Requirement::equal(self, true.into(), is_true)]];
        let ways = match &self.as_written().op {
            Op::And(left, right) | Op::Or(left, right) => {
                let (left, right) = (left.ways(is_true), right.ways(is_true));
                if matches!(self.as_written().op, Op::Or(..)) == is_true {
                    [left, right].concat()
                } else {
                    left.iter().flat_map(|left| right.iter().map(move |right| [&left[..], right].concat())).collect()
                }
            }
            // The checker gives `not` no null.
            Op::Call(function, only) if function.operation == Operation::Not => only[0].ways(!is_true),
            Op::IsNull(value) => vec![vec![Requirement::null(value, is_true)]],
            Op::Passes(value, tests) => match constant_cell(value, tests) {
                Some(cell) => vec![vec![Requirement { expr: (**value).clone(), cell, passes: is_true }]],
                None => whole(),
            },
            Op::Fact(_) | Op::Column(_) => vec![vec![Requirement::equal(self.as_written(), true.into(), is_true)]],
            _ => guarded_test(self.as_written(), is_true).map_or_else(whole, |only| vec![vec![only]]),
        };
        if ways.len() > MOST_WAYS { whole() } else { ways }
    }
}

fn constant_cell(value: &Expr, tests: &[Test<Expr>]) -> Option<Cell> {
    // Times are compared only if they are on one clock, which a cell does not ask.
    if !value.ty.is_scalar() || value.ty.holds_times() {
        return None;
    }
    let constant = |_, end: &Expr| end.as_literal().cloned().ok_or(());
    tests.iter().map(|test| test.try_map(constant).ok()).collect::<Option<_>>().map(Cell::of)
}

/// An ordering of a value that may be null, as the checker writes it. Null fails such a cell too.
fn guarded_test(expr: &Expr, passes: bool) -> Option<Requirement> {
    let Op::Let(number, value, body) = &expr.op else { return None };
    let Op::If(is_null, null, test) = &body.op else { return None };
    let (Op::IsNull(local), Op::Passes(tested, tests)) = (&is_null.op, &test.op) else { return None };
    let is_guard = local.op == Op::Local(*number) && null.as_literal() == Some(&Value::Null);
    let is_ordering = tests.iter().flat_map(Test::ends).all(|(comparison, _)| comparison.is_ordering());
    if !is_guard || !is_ordering || tested.op != Op::Required(local.clone()) {
        return None;
    }
    Some(Requirement { expr: (**value).clone(), cell: constant_cell(value, tests)?, passes })
}
