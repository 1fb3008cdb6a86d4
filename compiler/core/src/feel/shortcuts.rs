//! What compiled and loaded policies both do to a plan before they run it. None of it changes a value, a failure or
//! a step, since a plan's prices are in its marks.

use super::eval::Scope;
use super::expr::{Expr, Op};
use super::functions::Operation;
use super::ops::Rounding;
use crate::value::Value;
use crate::{Decimal, number};

/// A call that rounds to a number of places which is written out.
pub struct Rounded<'a> {
    pub value: &'a Expr,
    /// Set if what is rounded is `value` over this.
    pub divisor: Option<&'a Expr>,
    pub rounding: Rounding,
    pub places: u32,
}

impl Expr {
    /// With each constant part computed, and each that an `earlier` column computes read from there.
    pub fn shortened(&self, earlier: &[&Self]) -> Self {
        let is_computed = !matches!(self.op, Op::Literal(_) | Op::Fact(_) | Op::Column(_) | Op::Local(_));
        if is_computed
            && self.ty.is_scalar()
            && let Some(column) = earlier.iter().position(|column| *column == self)
            && !self.has_marks()
            && !self.leaves().iter().any(|leaf| matches!(leaf.op, Op::Local(_)))
        {
            return Self { ty: self.ty.clone(), nullable: self.nullable, op: Op::Column(column) };
        }
        let shortened = self.with_children(&mut |child| child.shortened(earlier));
        if !matches!(shortened.op, Op::Call(..)) || !shortened.children().into_iter().all(Self::is_constant) {
            return shortened;
        }
        match Scope::of_facts(&[]).value(&shortened) {
            Some(value) => shortened.fixed_at(value),
            None => shortened,
        }
    }

    fn is_constant(&self) -> bool {
        match &self.op {
            Op::List(items) => items.iter().all(Self::is_constant),
            op => matches!(op, Op::Literal(_)),
        }
    }

    /// The two dates, if it is the whole years from one to the other.
    pub fn as_years_between(&self) -> Option<(&Self, &Self)> {
        let Op::Call(outer, duration) = &self.op else { return None };
        let Op::Call(inner, days) = &duration.first()?.op else { return None };
        let is_age = outer.operation == Operation::Years && inner.operation == Operation::MonthsBetween;
        is_age.then(|| (&days[0], &days[1]))
    }

    pub fn as_rounded(&self) -> Option<Rounded<'_>> {
        let Op::Call(function, arguments) = &self.op else { return None };
        let places = match arguments.get(1).map(Self::as_literal) {
            None => 0,
            Some(Some(Value::Number(places))) => u32::try_from(number::to_integer(*places)?).ok()?,
            Some(_) => return None,
        };
        let rounding = match function.operation {
            Operation::Floor => Rounding::Floor,
            Operation::Ceiling => Rounding::Ceiling,
            other => other.rounding().filter(|_| places <= Decimal::MAX_SCALE)?,
        };
        let (value, divisor) = match &arguments[0].op {
            Op::Call(inner, operands) if inner.operation == Operation::Divide => (&operands[0], Some(&operands[1])),
            _ => (&arguments[0], None),
        };
        Some(Rounded { value, divisor, rounding, places })
    }
}
