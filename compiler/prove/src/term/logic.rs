//! Building conditions.

use super::{Lit, Logic, Num, Number, Rational, Terms};

/// What a comparison says of its number when it holds.
#[derive(Clone, Debug)]
pub struct Bound {
    pub number: Num,
    pub is_upper: bool,
    pub at: Rational,
    pub is_strict: bool,
}

impl Terms {
    pub fn all(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut parts: Vec<Lit> = parts.into_iter().filter(|part| *part != Lit::TRUE).collect();
        parts.sort_unstable();
        parts.dedup();
        // A condition and its negation sort next to each other.
        if parts.first() == Some(&Lit::FALSE) || parts.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Lit::FALSE;
        }
        match parts[..] {
            [] => Lit::TRUE,
            [only] => only,
            _ => self.add_logic(Logic::And(parts)),
        }
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(parts.into_iter().map(|part| !part))
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a, b) {
            (Lit::TRUE, only) | (only, Lit::TRUE) => only,
            (Lit::FALSE, _) | (_, Lit::FALSE) => Lit::FALSE,
            _ => self.all([a, b]),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, premise: Lit, conclusion: Lit) -> Lit {
        self.or(!premise, conclusion)
    }

    pub fn either(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        let ways = [self.and(condition, then), self.and(!condition, otherwise)];
        self.any(ways)
    }

    pub fn agree(&mut self, a: Lit, b: Lit) -> Lit {
        if a == b { Lit::TRUE } else { self.either(a.min(b), a.max(b), !a.max(b)) }
    }

    pub fn at_most(&mut self, a: Num, b: Num) -> Lit {
        let difference = self.minus(a, b);
        self.below(difference, &Rational::ZERO, false)
    }

    pub fn less(&mut self, a: Num, b: Num) -> Lit {
        !self.at_most(b, a)
    }

    pub fn equal(&mut self, a: Num, b: Num) -> Lit {
        let difference = self.minus(a, b);
        self.is(difference, &Rational::ZERO)
    }

    pub fn is(&mut self, number: Num, value: &Rational) -> Lit {
        // An enum may have thousands of values, and only one of them need be looked at.
        let (part, factor, constant) = self.as_scaled(number);
        if let Some(arms) = self.constant_arms(part) {
            let wanted = &(value - &constant) / &factor;
            let found = arms.binary_search_by(|(_, arm)| self.as_constant(*arm).cmp(&Some(&wanted)));
            return found.map_or(Lit::FALSE, |place| arms[place].0);
        }
        self.between(number, value, value)
    }

    /// With both ends.
    pub fn between(&mut self, number: Num, low: &Rational, high: &Rational) -> Lit {
        let ends = [self.above(number, low, false), self.below(number, high, false)];
        self.all(ends)
    }

    pub fn above(&mut self, number: Num, bound: &Rational, is_strict: bool) -> Lit {
        !self.below(number, bound, !is_strict)
    }

    pub fn below(&mut self, number: Num, bound: &Rational, is_strict: bool) -> Lit {
        self.compare(number, bound, is_strict, true)
    }

    /// That a number is at most zero, or at least. It is a comparison even if the number is chosen among constants.
    pub fn bare_bound(&mut self, number: Num, is_upper: bool) -> Lit {
        self.compare(number, &Rational::ZERO, !is_upper, false).is(is_upper)
    }

    fn compare(&mut self, number: Num, bound: &Rational, is_strict: bool, may_name_arms: bool) -> Lit {
        let passes = |value: &Rational| if is_strict { value < bound } else { value <= bound };
        let range = &self[number].range;
        if range.high.as_ref().is_some_and(passes) {
            return Lit::TRUE;
        }
        if range.low.as_ref().is_some_and(|low| !passes(low)) {
            return Lit::FALSE;
        }
        if let Number::Sum(parts, constant) = &self[number].number
            && (parts[0].1 != Rational::ONE || !constant.is_zero())
        {
            let first = parts[0].1.clone();
            let bound = &(bound - constant) / &first;
            let parts = parts.iter().map(|(part, factor)| (*part, factor / &first)).collect();
            let plain = self.sum(parts, Rational::ZERO);
            let is_turned = first.is_negative();
            return self.compare(plain, &bound, is_strict != is_turned, may_name_arms).is(!is_turned);
        }
        if let Some(arms) = self.constant_arms(number).filter(|_| may_name_arms) {
            let count = arms.partition_point(|(_, arm)| self.as_constant(*arm).is_some_and(passes));
            let (passing, failing): (Vec<Lit>, Vec<Lit>) =
                (arms[..count].iter().map(|arm| arm.0).collect(), arms[count..].iter().map(|arm| arm.0).collect());
            return if passing.len() <= failing.len() { self.any(passing) } else { !self.any(failing) };
        }
        let (bound, is_strict) = match &self[number].range.step {
            Some(step) if is_strict => (&bound.up_to(step) - step, false),
            Some(step) => (bound.down_to(step), false),
            None => (bound.clone(), is_strict),
        };
        self.add_logic(Logic::Below { number, bound, is_strict })
    }

    /// `None` unless it is a comparison or the negation of one.
    pub fn bound(&self, lit: Lit) -> Option<Bound> {
        let Logic::Below { number, bound, is_strict } = self.logic(lit) else { return None };
        let (at, is_strict) = match &self[*number].range.step {
            _ if !lit.is_negated() => (bound.clone(), *is_strict),
            Some(step) => (bound + step, false),
            None => (bound.clone(), !is_strict),
        };
        Some(Bound { number: *number, is_upper: !lit.is_negated(), at, is_strict })
    }

    /// What a comparison of a sum compares one part with: `y + 1` for `x` in `x - y <= 1`.
    pub fn other_side(&mut self, lit: Lit, part: Num) -> Option<Num> {
        let Logic::Below { number, bound, .. } = self.logic(lit) else { return None };
        let Number::Sum(parts, _) = &self[*number].number else { return None };
        let (_, own) = parts.iter().find(|(other, _)| *other == part)?;
        let others = parts.iter().filter(|(other, _)| *other != part);
        let moved = others.map(|(other, factor)| (*other, -&(factor / own))).collect();
        Some(self.sum(moved, bound / own))
    }

    pub fn is_multiple(&mut self, number: Num, step: &Rational) -> Lit {
        let count = self.scaled(number, &(&Rational::ONE / step));
        let whole = self.floor(count);
        self.at_most(count, whole)
    }
}
