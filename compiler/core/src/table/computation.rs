//! A formula of a loaded table, and the quick tests of its value.

use super::{Formula, Output, Table};
use crate::domain::Set;
use crate::feel::expr::{Expr, Type};
use crate::feel::prepared::Prepared;
use crate::scaled::Number;
use crate::shape::{Form, Scalar};
use crate::value::Value;

/// A formula, ready to run.
#[derive(Debug)]
pub(super) struct Computation {
    pub code: Prepared,
    /// Values that are certain to be in its domain, if it has one to check.
    usual: Option<Usual>,
    /// For an output that is held to its type: whether any value that is not too large fits.
    pub always_fits: bool,
}

/// The first interval of a domain, without its ends.
#[derive(Debug)]
enum Usual {
    Numbers { low: Number, high: Option<Number>, step: Option<Number> },
    Days(std::ops::Range<i64>),
}

impl Computation {
    pub fn new(table: &Table, columns: usize, formula: &Formula, output: Option<&Output>) -> Self {
        let earlier: Vec<&Expr> = table.columns[..columns].iter().map(|column| column.formula.planned()).collect();
        Self {
            code: Prepared::new(formula.planned(), &earlier, table.language),
            usual: formula.check.as_ref().and_then(Usual::of),
            always_fits: output.is_some_and(|output| is_plain_list(output, &formula.expr)),
        }
    }

    /// A glance at the value. If it says no, the table must look.
    #[inline(always)]
    pub fn is_surely_in_domain(&self, formula: &Formula, value: &Value) -> bool {
        formula.check.is_none() || self.usual.as_ref().is_some_and(|usual| usual.holds(value))
    }
}

impl Usual {
    fn of(set: &Set) -> Option<Self> {
        let Set::Ordered(set) = set else { return None };
        let interval = set.intervals.first().filter(|interval| !interval.low.after && set.unit.is_none())?;
        let [low, high] = [interval.low.at, interval.high.at].map(Number::of);
        if set.is_date {
            return Some(Self::Days(low.to_integer()?..high.to_integer()?));
        }
        let high = (interval.high != crate::domain::Interval::ALL.high).then_some(high);
        Some(Self::Numbers { low, high, step: set.step.map(Number::of) })
    }

    fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Days(days), Value::Date(day)) => days.contains(&crate::date::to_days(*day)),
            (Self::Numbers { low, high, step }, Value::Number(value)) => {
                let value = Number::of(*value);
                value >= *low
                    && high.is_none_or(|high| value < high)
                    && step.is_none_or(|step| value.is_multiple_of(step))
            }
            _ => false,
        }
    }
}

/// Whether the output is a list of just the scalars that the expression gives, and asks nothing more of them.
fn is_plain_list(output: &Output, expr: &Expr) -> bool {
    let Form::List(list) = &output.shape.form else { return false };
    let is_plain = matches!(list.item.form, Form::Scalar(Scalar::Boolean | Scalar::Number | Scalar::String, _));
    is_plain && output.schema.is_none() && !expr.nullable && expr.ty == Type::of_shape(&output.shape)
}
