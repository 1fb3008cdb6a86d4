//! Arithmetic as decimals do it: an exact result, and then its rounding.

use spine_core::Decimal;
use spine_core::feel::ops::Rounding;

use super::{Cause, Lowering, Symbol};
use crate::term::{Lit, Num, Range, Rational, Terms};

impl Lowering<'_> {
    pub(super) fn add(&mut self, a: Num, b: Num) -> Num {
        let exact = self.terms.plus(a, b);
        self.decimal(exact, [a, b], None)
    }

    pub(super) fn subtract(&mut self, a: Num, b: Num) -> Num {
        let exact = self.terms.minus(a, b);
        self.decimal(exact, [a, b], None)
    }

    pub(super) fn multiply(&mut self, a: Num, b: Num) -> Num {
        let exact = self.terms.times(a, b);
        let least = self.terms[exact].range.step.clone().unwrap_or(Rational::ZERO);
        self.decimal(exact, [a, b], Some(least))
    }

    pub(super) fn divide(&mut self, a: Num, b: Num) -> Num {
        self.fail_if_zero(b);
        let exact = self.terms.divided(a, b);
        let sizes = self.terms[a].range.step.clone().zip(self.terms[b].range.size().filter(|size| !size.is_zero()));
        self.decimal(exact, [a, b], Some(sizes.map_or(Rational::ZERO, |(least, most)| &least / &most)))
    }

    /// It has the sign of the divisor.
    pub(super) fn modulo(&mut self, a: Num, b: Num) -> Num {
        self.fail_if_zero(b);
        let rest = |terms: &mut Terms, divisor: Num| {
            let quotient = terms.divided(a, divisor);
            let count = terms.floor(quotient);
            let taken = terms.times(count, divisor);
            terms.minus(a, taken)
        };
        let exact = match self.terms.cases(b) {
            Some(cases) => self.terms.by_cases(cases, |terms, divisor| {
                let divisor = terms.constant(divisor);
                rest(terms, divisor)
            }),
            None => rest(&mut self.terms, b),
        };
        // It is no larger than the divisor, which the range of that difference does not show.
        let step = self.terms[exact].range.step.clone();
        if (Range { step, ..self.terms[b].range.clone() }).is_decimal() {
            exact
        } else {
            self.decimal(exact, [a, b], None)
        }
    }

    fn fail_if_zero(&mut self, divisor: Num) {
        let is_zero = self.terms.is(divisor, &Rational::ZERO);
        self.fail(is_zero, Cause::Arithmetic);
    }

    /// `least` is a size that no result but zero is below, for an operator that can underflow.
    fn decimal(&mut self, exact: Num, operands: [Num; 2], least: Option<Rational>) -> Num {
        if self.is_for_examples() && self.terms.listed(exact).is_none() {
            return exact;
        }
        let range = &self.terms[exact].range;
        if range.is_decimal() {
            return exact;
        }
        let may_overflow = range.size().is_none_or(|size| size > Decimal::MAX.into());
        if let Some(origin) = self.terms.origin {
            self.sites[origin].may_exceed |=
                may_overflow || least.is_some_and(|least| least < Rational::power_of_ten(-28));
        }
        operands.into_iter().for_each(|operand| self.terms.mark_as_decimal(operand));
        self.terms.rounded(exact)
    }

    /// A number that must be whole. Where it is not, this fails, and is some whole number all the same.
    pub(super) fn whole(&mut self, symbol: &Symbol) -> Num {
        let number = self.number(symbol);
        let floor = self.terms.floor(number);
        let is_fraction = self.terms.less(floor, number);
        self.fail(symbol.is_null, Cause::Arithmetic);
        self.fail(is_fraction, Cause::Arithmetic);
        floor
    }

    pub(super) fn is_odd(&mut self, whole: Num) -> Lit {
        let (_, rest) = self.terms.divided_with_rest(whole, 2);
        self.terms.above(rest, &Rational::ONE, false)
    }

    /// Towards zero, in whole units.
    pub(super) fn truncated(&mut self, number: Num, unit: i64) -> Num {
        let count = self.terms.scaled(number, &(&Rational::ONE / &unit.into()));
        self.round(Rounding::Down, count, 0)
    }

    pub(super) fn round(&mut self, rounding: Rounding, number: Num, places: i64) -> Num {
        let unit = Rational::power_of_ten(-places.clamp(-30, 28) as i32);
        let units = self.terms.scaled(number, &(&Rational::ONE / &unit));
        if self.terms[units].range.is_whole() {
            return number;
        }
        let terms = &mut self.terms;
        let (raised, lowered) = (terms.shifted(units, Rational::HALF), terms.shifted(units, -&Rational::HALF));
        let is_positive = terms.above(units, &Rational::ZERO, false);
        let mut by_sign = |down: Num, up: Num, is_down: bool| {
            let (floor, ceiling) = (terms.floor(down), terms.ceiling(up));
            terms.pick(is_positive.is(is_down), floor, ceiling)
        };
        let count = match rounding {
            Rounding::Down => by_sign(units, units, true),
            Rounding::Up => by_sign(units, units, false),
            Rounding::HalfUp => by_sign(raised, lowered, true),
            Rounding::HalfDown => by_sign(raised, lowered, false),
            Rounding::Floor => terms.floor(units),
            Rounding::Ceiling => terms.ceiling(units),
            Rounding::HalfEven => {
                let up = terms.floor(raised);
                let (is_half, down) = (terms.at_most(raised, up), terms.shifted(up, (-1).into()));
                let is_odd = self.is_odd(up);
                let goes_down = self.terms.and(is_half, is_odd);
                self.terms.pick(goes_down, down, up)
            }
        };
        self.terms.scaled(count, &unit)
    }
}
