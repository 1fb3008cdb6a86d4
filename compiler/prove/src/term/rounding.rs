//! What happens to a result that has more digits than a `Decimal`.

use spine_core::Decimal;

use super::{Curve, Lit, Num, Number, Range, Rational, Terms};

/// The error that the solver starts with, as a power of ten. It is far too large, and so is short to write.
const ROUGH_ERROR: i32 = -6;

/// What `+`, `-`, `*` and `/` give for an exact result: the nearest with as many places as fit.
///
/// Where they would fail, it is still some number, so that it never falls. What is too large becomes a
/// whole number, and what is too small keeps its sign.
pub fn rounded(exact: &Rational) -> Rational {
    if exact.to_decimal().is_some() {
        return exact.clone();
    }
    let most = Rational::from(Decimal::MAX);
    let digits = (0..29).take_while(|&power| exact.abs() >= Rational::power_of_ten(power)).count() as i32;
    for places in (1..=(29 - digits).min(28)).rev() {
        let unit = Rational::power_of_ten(-places);
        let near = exact.nearest(&unit);
        if near.is_zero() {
            return if exact.is_negative() { -&unit } else { unit };
        }
        if &near.abs() / &unit <= most {
            return near;
        }
    }
    exact.nearest(&Rational::ONE)
}

/// The most that rounding moves a number whose size is at most ten to this power.
pub fn rounding_error(power: i32) -> Rational {
    Rational::power_of_ten(power.clamp(0, 28) - 28)
}

impl Terms {
    /// Whether it is what it rounds to, in every case.
    pub fn is_decimal(&self, number: Num) -> bool {
        self[number].is_decimal || self[number].range.is_decimal()
    }

    pub fn rounded(&mut self, exact: Num) -> Num {
        if self.is_decimal(exact) {
            return exact;
        }
        if let Some(cases) = self.listed(exact) {
            return self.by_cases(cases, |terms, value| terms.constant(rounded(&value)));
        }
        // Long bounds would slow the solver, and whole ones are not moved by rounding.
        let own = &self[exact].range;
        let short =
            |end: &Rational, whole: Rational| if end.places().is_some() && !end.is_big() { end.clone() } else { whole };
        let step = own.step.as_ref().and_then(Rational::places).map(|places| Rational::power_of_ten(-(places as i32)));
        let low = own.low.as_ref().map(|low| short(low, low.floor()));
        let range = Range { low, high: own.high.as_ref().map(|high| short(high, high.ceiling())), step };
        self.add_number(Number::Rising(Curve::Rounded, exact), range, |terms, near| {
            let [rough, any] = [Rational::power_of_ten(ROUGH_ERROR), Rational::ONE];
            let mut axioms = vec![terms.is_near(near, exact, &any)];
            let size = Rational::power_of_ten(12);
            let is_moderate = if terms[exact].range.size().is_some_and(|most| most <= Rational::power_of_ten(22)) {
                Lit::TRUE
            } else {
                terms.between(exact, &-&size, &size)
            };
            let is_close = terms.is_near(near, exact, &rough);
            axioms.push(terms.implies(is_moderate, is_close));
            for is_strict in [true, false] {
                let signs = [exact, near].map(|number| terms.below(number, &Rational::ZERO, is_strict));
                axioms.push(terms.agree(signs[0], signs[1]));
            }
            axioms
        })
    }

    pub fn is_near(&mut self, a: Num, b: Num, error: &Rational) -> Lit {
        let difference = self.minus(a, b);
        self.between(difference, &-error, error)
    }

    /// The total of a list that may round, given the `total` of all its items but one, and that `item`.
    /// It is the same function wherever the other items are the same.
    pub fn total_with(&mut self, total: Num, item: Num, parts: &Range) -> Num {
        let exact = self.plus(total, item);
        let is_positive = parts.is_never_negative();
        let range = Range { low: is_positive.then_some(Rational::ZERO), ..Range::default() };
        // At most 2^40 sums, each below 10^9, are out by 10^-19 each in either of the two totals.
        let is_close = parts.size().is_some_and(|size| size <= Rational::power_of_ten(9));
        self.add_number(Number::Rising(Curve::TotalWith(total), item), range, |terms, near| {
            is_close.then(|| terms.is_near(near, exact, &Rational::power_of_ten(ROUGH_ERROR))).into_iter().collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use spine_core::feel::ops;

    use super::*;

    /// Mostly long, and often near the ends of 96 bits or a half.
    fn decimal(seed: &mut u64) -> Decimal {
        let mut next = || {
            *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            u128::from(*seed >> 16)
        };
        let (any, most) = (next() << 48 | next(), (1u128 << 96) - 1);
        let size = match next() % 6 {
            0 => most - next() % 20,
            1 => (most / 10u128.pow(next() as u32 % 28)).saturating_sub(next() % 3),
            2 => 5 * 10u128.pow(next() as u32 % 28),
            3 => next() % 1000,
            _ => any >> (next() % 96),
        };
        let sign = if next() % 2 == 0 { 1 } else { -1 };
        Decimal::from_i128_with_scale(sign * size as i128, next() as u32 % 29)
    }

    #[test]
    fn every_operator_rounds_its_exact_result_in_this_way() {
        let (mut seed, mut inexact) = (1, 0);
        let count = std::env::var("SPINE_CASES").map_or(1_000, |count| count.parse().unwrap());
        for _ in 0..count {
            let (a, b) = (decimal(&mut seed), decimal(&mut seed));
            let (x, y) = (Rational::from(a), Rational::from(b));
            let mut results = vec![
                ("+", ops::add(a, b), &x + &y),
                ("-", ops::subtract(a, b), &x - &y),
                ("*", ops::multiply(a, b), &x * &y),
            ];
            results.extend((!y.is_zero()).then(|| ("/", ops::divide(a, b), &x / &y)));
            for (operator, result, exact) in results {
                let Ok(result) = result else { continue };
                assert_eq!(Some(result), rounded(&exact).to_decimal(), "{a} {operator} {b}");
                inexact += usize::from(Rational::from(result) != exact);
            }
        }
        assert!(inexact > count / 2, "{inexact}");
    }
}
