//! Which way an expression moves as one value in it rises.

use spine_core::Decimal;
use spine_core::domain::Set;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::Operation;
use spine_core::feel::syntax::{Comparison, Test};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slope {
    Flat,
    NeverFalls,
    NeverRises,
}

impl Slope {
    fn reversed(self) -> Self {
        match self {
            Self::Flat => Self::Flat,
            Self::NeverFalls => Self::NeverRises,
            Self::NeverRises => Self::NeverFalls,
        }
    }

    fn with(self, other: Self) -> Option<Self> {
        if self == Self::Flat { Some(other) } else { (other == self || other == Self::Flat).then_some(self) }
    }
}

/// `None` if it is not known. `reach` gives the values that a part can have. The operators round monotonically.
pub fn slope(expr: &Expr, input: &Expr, reach: &dyn Fn(&Expr) -> Set) -> Option<Slope> {
    use Operation::{Add, AddDays, Ceiling, DaysAfter, Floor, Max, Min, Multiply, Sum};
    use Operation::{Compare, DaysBetween, Divide, Negate, Subtract, SubtractDays};
    let of = |part: &Expr| slope(part, input, reach);
    let all = |parts: &[Expr]| parts.iter().try_fold(Slope::Flat, |all, part| all.with(of(part)?));
    let scaled = |slope: Slope, by: &Expr| {
        let Set::Ordered(by) = reach(by) else { return None };
        let hull = by.hull()?;
        (hull.low.at >= Decimal::ZERO).then_some(slope).or((hull.high.at <= Decimal::ZERO).then(|| slope.reversed()))
    };
    match &expr.op {
        op if *op == input.op => Some(Slope::NeverFalls),
        _ if !expr.contains(input) => Some(Slope::Flat),
        Op::Required(value) => of(value),
        Op::List(items) => all(items),
        // False is below true.
        Op::Passes(value, tests) => match &tests[..] {
            [Test::Compare(Comparison::Greater | Comparison::AtLeast, end)] => of(value)?.with(of(end)?.reversed()),
            [Test::Compare(Comparison::Less | Comparison::AtMost, end)] => of(value)?.reversed().with(of(end)?),
            _ => None,
        }
        .filter(|_| value.ty != Type::String && expr.children().iter().all(|side| !side.nullable)),
        Op::If(condition, then, otherwise) if !condition.contains(input) => of(then)?.with(of(otherwise)?),
        Op::Call(function, arguments) => match (function.operation, &arguments[..]) {
            (Add | Sum | Min | Max | Floor | Ceiling | AddDays | DaysAfter, _) => all(arguments),
            (Subtract | SubtractDays | DaysBetween | Compare, [a, b]) => of(a)?.with(of(b)?.reversed()),
            (Negate, [only]) => Some(of(only)?.reversed()),
            (Multiply | Divide, [a, b]) if !b.contains(input) => scaled(of(a)?, b),
            (Multiply, [a, b]) if !a.contains(input) => scaled(of(b)?, a),
            (Divide, [a, b]) if !a.contains(input) => scaled(Slope::Flat, b).and(scaled(of(b)?.reversed(), a)),
            (operation, [value, places]) if operation.is_rounding() && !places.contains(input) => of(value),
            _ => None,
        },
        _ => None,
    }
}
