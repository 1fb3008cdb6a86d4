//! The checker. Every step of arithmetic that a proof takes is confirmed here, from the terms alone.
//!
//! By Farkas' lemma, bounds that cannot all hold have multiples that add up to `0 < 0`, or to worse.
//! The solver gives the multipliers, so nothing in the simplex method need be trusted.

use crate::term::{Bound, Lit, Num, Number, Rational, Terms};

pub enum Premise {
    Holds(Lit),
    /// The upper end of a number's range, or the lower.
    Range(Num, bool),
}

pub fn is_contradiction(terms: &Terms, premises: &[(Premise, Rational)]) -> bool {
    // It stands for `parts <= limit`, or `<` if it is strict.
    let (mut parts, mut limit, mut is_strict) = (Vec::<(Num, Rational)>::new(), Rational::ZERO, false);
    for (premise, multiplier) in premises {
        let Some(bound) = bound(terms, premise).filter(|_| multiplier.sign().is_gt()) else { return false };
        let signed = if bound.is_upper { multiplier.clone() } else { -multiplier };
        let alone = [(bound.number, Rational::ONE)];
        let (own, constant) = match &terms[bound.number].number {
            Number::Sum(own, constant) => (&own[..], constant),
            _ => (&alone[..], &Rational::ZERO),
        };
        for (part, factor) in own {
            match parts.iter_mut().find(|(known, _)| known == part) {
                Some((_, total)) => *total = &*total + &(factor * &signed),
                None => parts.push((*part, factor * &signed)),
            }
        }
        limit = &limit + &(&(&bound.at - constant) * &signed);
        is_strict |= bound.is_strict;
    }
    parts.iter().all(|(_, factor)| factor.is_zero()) && (limit.is_negative() || limit.is_zero() && is_strict)
}

fn bound(terms: &Terms, premise: &Premise) -> Option<Bound> {
    match *premise {
        Premise::Holds(lit) => terms.bound(lit),
        Premise::Range(number, is_upper) => {
            let range = &terms[number].range;
            let at = if is_upper { range.high.clone() } else { range.low.clone() };
            Some(Bound { number, is_upper, at: at?, is_strict: false })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Range;

    #[test]
    fn it_takes_only_bounds_that_add_up_to_a_contradiction() {
        let mut terms = Terms::default();
        let at_most_3 = Range { high: Some(3.into()), ..Range::default() };
        let [x, y] = [at_most_3, Range::default()].map(|range| terms.unknown(range, 0, None));
        let sum = terms.plus(x, y);
        let y_is_small = terms.below(y, &2.into(), false);
        let mut check = |least: i64, is_strict: bool, multipliers: [i64; 3]| {
            let sum_is_large = terms.above(sum, &least.into(), is_strict);
            let premises = [Premise::Range(x, true), Premise::Holds(y_is_small), Premise::Holds(sum_is_large)];
            is_contradiction(&terms, &Vec::from_iter(premises.into_iter().zip(multipliers.map(Rational::from))))
        };
        assert!(check(6, false, [1, 1, 1]) && check(5, true, [2, 2, 2]));
        assert!(!check(5, false, [1, 1, 1]), "3 and 2 meet these bounds");
        assert!(!check(4, true, [1, 1, 1]), "there is room to spare");
        assert!(!check(60, false, [1, 2, 1]), "y does not cancel out");
        assert!(!check(4, false, [-1, -1, -1]), "a negative multiplier turns a bound around");
    }
}
