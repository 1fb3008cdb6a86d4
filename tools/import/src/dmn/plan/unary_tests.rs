//! Unary tests, in a cell or after `in`.
//!
//! In the standard, a test that does not read `?` is a value to compare with. In Camunda it also
//! passes if it is true, unless it is the literal `true`.

use super::scope::Scope;
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op};
use crate::dmn::types::{Scalar, Type};
use crate::draft::Literal;

impl<'m> Planner<'m> {
    pub(super) fn cell(&mut self, subject: &Value, cell: &'m Expr, scope: &Scope<'m>) -> Planned<Expr> {
        let mut tests = Vec::new();
        for written in &cell.args {
            let mut test = self.test(subject, written, scope)?;
            // In Camunda a null that does not come from `?` fails the test, and so passes its negation.
            if cell.op == Op::Cell(true) && test.op == Op::Holds && written.op != Op::Holds {
                test.args = vec![is_true(test.args.remove(0))];
            }
            tests.push(test);
        }
        Ok(cell.op.clone().of(tests))
    }

    pub(super) fn membership(&mut self, args: &'m [Expr], scope: &Scope<'m>) -> Planned {
        let subject = self.walk(&args[0], scope)?;
        let mut operands = vec![subject.expr.clone()];
        let mut conditions = Vec::new();
        for written in &args[1..] {
            let mut test = self.test(&subject, written, scope)?;
            if test.op == Op::Holds {
                conditions.push(is_true(test.args.remove(0)));
            } else {
                operands.push(test);
            }
        }
        if operands.len() > 1 {
            conditions.insert(0, Op::In.of(operands));
        }
        Ok(Value { expr: Expr::chain("or", conditions), ty: Scalar::Boolean.into() })
    }

    fn test(&mut self, subject: &Value, test: &'m Expr, scope: &Scope<'m>) -> Planned<Expr> {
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
        match (value.ty.item(), subject.ty.item()) {
            (Some(item), Some(_)) if item.item().is_none() => return Ok(Op::Compare("=").of([value.expr])),
            (Some(item), _) => self.expect(&subject.expr, item.unconstrained()),
            _ => self.expect_alike(subject, &value),
        }
        Ok(value.expr)
    }

    /// When a boolean passes as a test, unless that is just when it equals the subject.
    fn as_condition(&mut self, subject: &Value, boolean: &Expr) -> Option<Expr> {
        if !self.model.engine.is_camunda() {
            // As a value it could never be equal, so only Camunda's reading makes sense of it.
            let is_condition = self.model.is_loosely_typed && !is_boolean(&subject.ty) && !boolean.is_plain();
            return is_condition.then(|| boolean.clone());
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
