//! Unary tests, in a cell or after `in`.
//!
//! In the standard, a test that does not read `?` is a value to compare with. In Camunda it also
//! passes if it is true, unless it is the literal `true`.

use spine_core::feel::functions::Builtin;

use super::expressions::stored;
use super::scope::Scope;
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op};
use crate::dmn::types::{Scalar, Type};
use crate::draft::Literal;

impl<'m> Planner<'m> {
    pub(super) fn cell(&mut self, subject: &Value, cell: &'m Expr, scope: &Scope) -> Planned<Expr> {
        let mut tests = Vec::new();
        for written in cell.args.iter().flat_map(spread) {
            let mut test = self.test(subject, written, scope, true)?;
            // In Camunda a null that does not come from `?` fails the test, and so passes its negation.
            if cell.op == Op::Cell(true) && test.op == Op::Holds && written.op != Op::Holds {
                test.args = vec![is_true(test.args.remove(0))];
            }
            tests.push(test);
        }
        Ok(cell.op.clone().of(tests))
    }

    pub(super) fn membership(&mut self, args: &'m [Expr], scope: &Scope) -> Planned {
        let subject = self.walk(&args[0], scope)?;
        let mut operands = vec![subject.expr.clone()];
        let mut conditions = Vec::new();
        for written in args[1..].iter().flat_map(spread) {
            let mut test = self.test(&subject, written, scope, false)?;
            if test.op == Op::Holds {
                let condition = test.args.remove(0);
                conditions.push(if self.nulls(&condition).own && condition.op != Op::In {
                    is_true(condition)
                } else {
                    condition
                });
            } else {
                operands.push(test);
            }
        }
        if operands.len() > 1 {
            conditions.insert(0, Op::In.of(operands));
        }
        Ok(Value { expr: Expr::chain("or", conditions), ty: Scalar::Boolean.into() })
    }

    fn test(&mut self, subject: &Value, test: &'m Expr, scope: &Scope, is_cell: bool) -> Planned<Expr> {
        if test.op == Op::Holds {
            return Ok(Op::Holds.of([self.condition(&test.args[0], scope)?]));
        }
        if matches!(test.op, Op::Compare(_) | Op::Range(_)) {
            let ends = self.all(&test.args, scope)?;
            ends.iter().try_for_each(|end| self.refuse_counted_days(&subject.ty, &end.ty))?;
            ends.iter().for_each(|end| self.expect_alike(subject, end));
            return Ok(test.op.clone().of(ends.into_iter().map(|end| end.expr)));
        }
        let value = self.walk(test, scope)?;
        self.refuse_counted_days(&subject.ty, &value.ty)?;
        if is_boolean(&value.ty)
            && test.literal().is_none()
            && let Some(condition) = self.as_condition(subject, &value.expr)
        {
            return Ok(Op::Holds.of([condition]));
        }
        if value.ty.item().unwrap_or(&value.ty).is_range() && !subject.ty.is_range() {
            self.expect(&subject.expr, value.ty.item().unwrap_or(&value.ty).field("start"));
            return Ok(Op::Holds.of([Op::In.of([subject.expr.clone(), value.expr])]));
        }
        let Some(item) = value.ty.item() else {
            self.expect_alike(subject, &value);
            return Ok(value.expr);
        };
        if depth(&subject.ty) >= depth(&value.ty) {
            return Ok(Op::Compare("=").of([value.expr]));
        }
        self.expect(&subject.expr, item.unconstrained());
        // Spine reads a list that is written out among tests as so many alternatives, which proofs follow.
        let is_alternatives = item.scalar().is_some() && value.expr.op == Op::List && !item.conflicts_with(&subject.ty);
        let is_left_to_spine = is_cell && (value.expr.op != Op::List || item.conflicts_with(&subject.ty));
        if is_alternatives || (is_left_to_spine && subject.ty.item().is_none()) {
            return Ok(value.expr);
        }
        let sought = Value { expr: stored(subject.clone()), ty: subject.ty.clone() };
        Ok(Op::Holds.of([self.search(Builtin::ListContains, value, &sought, Type::default()).expr]))
    }

    /// When a boolean passes as a test, unless that is just when it equals the subject.
    fn as_condition(&mut self, subject: &Value, boolean: &Expr) -> Option<Expr> {
        if !self.model.engine.is_camunda() {
            // As a value it could never be equal, so only Camunda's reading makes sense of it.
            if is_boolean(&subject.ty) || boolean.is_plain() {
                return None;
            }
            if self.model.is_loosely_typed {
                return Some(boolean.clone());
            }
            let condition = with_subject(boolean, self.resolved(&subject.expr), &subject.expr);
            return (condition != *boolean).then_some(condition);
        }
        // A column of `true` is the usual home of conditions, and there the two readings agree.
        if matches!(&subject.ty.allowed[..], [only] if only.literal() == Some(&Literal::Boolean(true))) {
            return None;
        }
        if !is_boolean(&subject.ty) {
            // An untyped value that is tested against a boolean variable is most likely a boolean too.
            if boolean.is_plain() {
                self.guess(subject, Scalar::Boolean);
            }
            return Some(boolean.clone());
        }
        self.note(
            "as in Camunda, this matches if it is true, and also if it and the value tested are both false; \
             a condition that reads `?` matches only if it is true",
        );
        let is_equal = Op::Binary("=").of([subject.expr.clone(), boolean.clone()]);
        Some(Op::Binary("or").of([boolean.clone(), is_equal]))
    }
}

fn is_boolean(ty: &Type) -> bool {
    ty.scalar() == Some(Scalar::Boolean)
}

fn is_true(condition: Expr) -> Expr {
    Op::Binary("=").of([condition, Literal::Boolean(true).into()])
}

/// A list of ranges that is written out is so many tests.
fn spread(test: &Expr) -> Vec<&Expr> {
    match &test.op {
        Op::Interval => vec![&test.args[0]],
        Op::List
            if test.args.iter().any(|item| item.op == Op::Interval)
                && test.args.iter().all(|item| item.op != Op::List) =>
        {
            test.args.iter().flat_map(spread).collect()
        }
        _ => vec![test],
    }
}

/// How many lists deep it is.
fn depth(ty: &Type) -> usize {
    ty.item().map_or(0, |item| 1 + depth(item))
}

/// A condition with `?` wherever it names the column's own expression.
fn with_subject(condition: &Expr, column: &Expr, subject: &Expr) -> Expr {
    if condition == column {
        return subject.clone();
    }
    condition.op.clone().of(condition.args.iter().map(|arg| with_subject(arg, column, subject)))
}
