//! Which arithmetic can never round or overflow: that whose bounds and scale keep every part within one `i64`.

use crate::domain::Set;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::scaled::Number;
use crate::value::Value;
use crate::{Decimal, number};

/// With more, one unit of another operand might not fit.
const MOST_PLACES: u32 = 18;

/// A value that is always a whole count of units, and not too many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exact {
    /// A unit is one in the last of these decimal places.
    pub places: u32,
    /// No value has more units than this, of either sign.
    pub most: i64,
}

impl Exact {
    /// For a fact, a column, a literal, or `+`, `-`, `*` and `/` of those. `columns` says what is known of each.
    pub fn of(expr: &Expr, columns: &impl Fn(usize) -> Option<Self>) -> Option<Self> {
        if expr.nullable || !matches!(expr.ty, Type::Number | Type::Days) {
            return None;
        }
        let (function, left, right) = match &expr.op {
            Op::Literal(Value::Number(value)) => return Self::of_literal(*value),
            Op::Fact(path) => return Self::of_set(path.set()?),
            Op::Column(column) => return columns(*column),
            Op::Call(function, arguments) if arguments.len() == 2 => (function, &arguments[0], &arguments[1]),
            _ => return None,
        };
        match (function.operation, right.as_literal()) {
            (Operation::Add | Operation::Subtract, _) => Self::of(left, columns)?.plus(Self::of(right, columns)?),
            (Operation::Multiply, _) => Self::of(left, columns)?.times(Self::of(right, columns)?),
            (Operation::Divide, Some(Value::Number(divisor))) => {
                let reciprocal = Number::of(*divisor).reciprocal()?;
                Self::of(left, columns)?.times(Self::of_literal(reciprocal.decimal())?)
            }
            _ => None,
        }
    }

    fn new(places: u32, most: i128) -> Option<Self> {
        Some(Self { places, most: most.try_into().ok()? }).filter(|_| places <= MOST_PLACES)
    }

    /// With the places that it is written with.
    fn of_literal(value: Decimal) -> Option<Self> {
        Self::new(value.scale(), value.mantissa().abs())
    }

    pub fn of_set(set: &Set) -> Option<Self> {
        let Set::Ordered(set) = set else { return None };
        let (places, hull) = (set.places().filter(|places| *places <= MOST_PLACES)?, set.hull()?);
        let farthest = number::to_integer(hull.low.at.abs().max(hull.high.at.abs()).ceil())?;
        Self::new(places, i128::from(farthest) * 10i128.pow(places))
    }

    fn plus(self, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        let units = |exact: Self| i128::from(exact.most) * 10i128.pow(places - exact.places);
        Self::new(places, units(self) + units(other))
    }

    fn times(self, other: Self) -> Option<Self> {
        Self::new(self.places + other.places, i128::from(self.most) * i128::from(other.most))
    }
}
