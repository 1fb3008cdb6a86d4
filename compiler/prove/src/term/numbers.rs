//! Building numbers. The arithmetic here is exact: rounding is a term of its own.

use std::collections::BTreeMap;

use super::{Curve, Fold, Lit, Num, Number, Probe, Range, Rational, Terms};

/// A choice among more constants than this is not taken apart.
const MOST_CASES: usize = 64;
/// Nor is a number with more values than this in its range.
const FEW_VALUES: i64 = 8;

impl Terms {
    pub fn constant(&mut self, value: Rational) -> Num {
        let range = Range::only(&value);
        self.add_number(Number::Constant(value), range, |_, _| Vec::new())
    }

    pub fn integer(&mut self, value: i64) -> Num {
        self.constant(value.into())
    }

    pub fn word(&mut self, word: &str) -> Num {
        let place = self.words.place(word);
        self.constant(place)
    }

    pub fn as_constant(&self, number: Num) -> Option<&Rational> {
        if let Number::Constant(value) = &self[number].number { Some(value) } else { None }
    }

    pub fn sum(&mut self, parts: Vec<(Num, Rational)>, mut constant: Rational) -> Num {
        let mut flat: Vec<(Num, Rational)> = Vec::with_capacity(parts.len());
        for (part, factor) in parts {
            match &self[part].number {
                Number::Constant(value) => constant = &constant + &(value * &factor),
                Number::Sum(inner, value) => {
                    constant = &constant + &(value * &factor);
                    flat.extend(inner.iter().map(|(inner, own)| (*inner, own * &factor)));
                }
                _ => flat.push((part, factor)),
            }
        }
        flat.sort_by_key(|(part, _)| *part);
        flat.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 = &kept.1 + &next.1;
            }
            is_same
        });
        flat.retain(|(_, factor)| !factor.is_zero());
        match &flat[..] {
            [] => return self.constant(constant),
            [(only, factor)] if *factor == Rational::ONE && constant.is_zero() => return *only,
            _ => {}
        }
        let add = |range: Range, (part, factor): &(Num, Rational)| range.plus(&self[*part].range.scaled(factor));
        let range = flat.iter().fold(Range::only(&constant), add);
        self.add_number(Number::Sum(flat, constant), range, |_, _| Vec::new())
    }

    pub fn plus(&mut self, a: Num, b: Num) -> Num {
        self.sum(vec![(a, Rational::ONE), (b, Rational::ONE)], Rational::ZERO)
    }

    pub fn minus(&mut self, a: Num, b: Num) -> Num {
        if b == Num::ZERO { a } else { self.sum(vec![(a, Rational::ONE), (b, (-1).into())], Rational::ZERO) }
    }

    pub fn shifted(&mut self, number: Num, by: Rational) -> Num {
        self.sum(vec![(number, Rational::ONE)], by)
    }

    pub fn scaled(&mut self, number: Num, factor: &Rational) -> Num {
        self.sum(vec![(number, factor.clone())], Rational::ZERO)
    }

    pub fn negated(&mut self, number: Num) -> Num {
        self.scaled(number, &(-1).into())
    }

    /// The number as another one, times a factor, plus a constant.
    pub(super) fn as_scaled(&self, number: Num) -> (Num, Rational, Rational) {
        match &self[number].number {
            Number::Sum(parts, constant) if parts.len() == 1 => (parts[0].0, parts[0].1.clone(), constant.clone()),
            _ => (number, Rational::ONE, Rational::ZERO),
        }
    }

    /// If it is a choice among constants: its arms, from the least.
    pub(super) fn constant_arms(&self, number: Num) -> Option<&[(Lit, Num)]> {
        // Other arms sort last.
        let Number::Choice(arms) = &self[number].number else { return None };
        self.as_constant(arms.last()?.1).map(|_| &arms[..])
    }

    /// Each value that it can have and when, if it is chosen among a few constants.
    pub fn listed(&self, number: Num) -> Option<Vec<(Lit, Rational)>> {
        if let Some(only) = self.as_constant(number) {
            return Some(vec![(Lit::TRUE, only.clone())]);
        }
        let (part, factor, constant) = self.as_scaled(number);
        let arms = self.constant_arms(part).filter(|arms| arms.len() <= MOST_CASES)?;
        arms.iter().map(|&(when, arm)| Some((when, &(self.as_constant(arm)? * &factor) + &constant))).collect()
    }

    /// The same, also where its range has only a few members.
    pub fn cases(&mut self, number: Num) -> Option<Vec<(Lit, Rational)>> {
        self.listed(number).or_else(|| {
            let members = self[number].range.members(FEW_VALUES)?;
            Some(members.into_iter().map(|member| (self.is(number, &member), member)).collect())
        })
    }

    /// Exactly one of the conditions must hold, in every case.
    pub fn choice(&mut self, arms: Vec<(Lit, Num)>) -> Num {
        self.choice_within(arms, &Range::default())
    }

    /// The same where the conditions keep the value within bounds.
    fn choice_within(&mut self, mut arms: Vec<(Lit, Num)>, bounds: &Range) -> Num {
        arms.retain(|(when, _)| *when != Lit::FALSE);
        if let Some(&(_, certain)) = arms.iter().find(|arm| arm.0 == Lit::TRUE || arms.len() == 1) {
            return certain;
        }
        let mut by_value: BTreeMap<(bool, Option<Rational>, Num), Vec<Lit>> = BTreeMap::new();
        for (when, arm) in self.flattened(arms) {
            let value = self.as_constant(arm).cloned();
            by_value.entry((value.is_none(), value, arm)).or_default().push(when);
        }
        let arms: Vec<(Lit, Num)> = by_value.into_iter().map(|((.., arm), whens)| (self.any(whens), arm)).collect();
        let Some(((_, first), rest)) = arms.split_first() else { return Num::ZERO };
        if rest.is_empty() {
            return *first;
        }
        let range = rest.iter().fold(self[*first].range.clone(), |range, (_, arm)| range.union(&self[*arm].range));
        self.add_number(Number::Choice(arms), range.within(bounds), |_, _| Vec::new())
    }

    /// A choice among choices among constants is one among those constants.
    fn flattened(&mut self, arms: Vec<(Lit, Num)>) -> Vec<(Lit, Num)> {
        let inner: Option<Vec<_>> = arms.iter().map(|(_, arm)| self.listed(*arm)).collect();
        let count = |inner: &Vec<Vec<_>>| inner.iter().map(Vec::len).sum::<usize>();
        let Some(inner) = inner.filter(|inner| (arms.len() + 1..=4 * MOST_CASES).contains(&count(inner))) else {
            return arms;
        };
        let mut flat = Vec::new();
        for ((outer, _), cases) in arms.into_iter().zip(inner) {
            for (when, value) in cases {
                flat.push((self.and(outer, when), self.constant(value)));
            }
        }
        flat.retain(|(when, _)| *when != Lit::FALSE);
        flat
    }

    pub fn pick(&mut self, condition: Lit, then: Num, otherwise: Num) -> Num {
        self.choice(vec![(condition, then), (!condition, otherwise)])
    }

    /// What `function` makes of each of some cases.
    pub fn by_cases(
        &mut self,
        cases: Vec<(Lit, Rational)>,
        mut function: impl FnMut(&mut Self, Rational) -> Num,
    ) -> Num {
        let arms = cases.into_iter().map(|(when, value)| (when, function(self, value))).collect();
        self.choice(arms)
    }

    pub fn greater(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (a.min(b), a.max(b));
        let low = self[a].range.low.clone().max(self[b].range.low.clone());
        let is_second = self.at_most(a, b);
        self.choice_within(vec![(is_second, b), (!is_second, a)], &Range { low, ..Range::default() })
    }

    pub fn lesser(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (a.min(b), a.max(b));
        let high = Range { high: self[a].range.high.clone(), ..Range::default() };
        let bounds = high.within(&Range { high: self[b].range.high.clone(), ..Range::default() });
        let is_first = self.at_most(a, b);
        self.choice_within(vec![(is_first, a), (!is_first, b)], &bounds)
    }

    pub fn size(&mut self, number: Num) -> Num {
        let (opposite, is_positive) = (self.negated(number), self.above(number, &Rational::ZERO, false));
        let bounds = Range { low: Some(Rational::ZERO), ..Range::default() };
        self.choice_within(vec![(is_positive, number), (!is_positive, opposite)], &bounds)
    }

    pub fn floor(&mut self, number: Num) -> Num {
        if self[number].range.is_whole() {
            return number;
        }
        if let Some(cases) = self.listed(number) {
            return self.by_cases(cases, |terms, value| terms.constant(value.floor()));
        }
        let range = self[number].range.mapped(Rational::floor, Some(Rational::ONE));
        self.add_number(Number::Rising(Curve::Floor, number), range, |terms, floor| {
            let rest = terms.minus(number, floor);
            vec![terms.above(rest, &Rational::ZERO, false), terms.below(rest, &Rational::ONE, true)]
        })
    }

    pub fn ceiling(&mut self, number: Num) -> Num {
        let opposite = self.negated(number);
        let floor = self.floor(opposite);
        self.negated(floor)
    }

    /// How many whole `units` it holds, and what is left, which is never negative.
    pub fn divided_with_rest(&mut self, number: Num, unit: i64) -> (Num, Num) {
        let count = self.scaled(number, &(&Rational::ONE / &unit.into()));
        let count = self.floor(count);
        (count, self.sum(vec![(number, Rational::ONE), (count, (-unit).into())], Rational::ZERO))
    }

    pub fn times(&mut self, a: Num, b: Num) -> Num {
        let (a, b) = (a.min(b), a.max(b));
        let splits = [(self.cases(a), b), (self.cases(b), a)].into_iter();
        let fewest = splits.filter_map(|(cases, other)| Some((cases?, other))).min_by_key(|(cases, _)| cases.len());
        if let Some((cases, other)) = fewest {
            return self.by_cases(cases, |terms, value| terms.scaled(other, &value));
        }
        let range = self[a].range.times(&self[b].range);
        self.add_number(Number::Product(a, b), range, |_, _| Vec::new())
    }

    pub fn divided(&mut self, dividend: Num, divisor: Num) -> Num {
        if let Some(cases) = self.cases(divisor) {
            return self.by_cases(cases, |terms, value| {
                if value.is_zero() { Num::ZERO } else { terms.scaled(dividend, &(&Rational::ONE / &value)) }
            });
        }
        let range = self[dividend].range.times(&self[divisor].range.reciprocal());
        self.add_number(Number::Quotient(dividend, divisor), range, |terms, quotient| {
            let product = terms.times(quotient, divisor);
            let is_undefined = terms.is(divisor, &Rational::ZERO);
            let (is_zero, is_undone) = (terms.is(quotient, &Rational::ZERO), terms.equal(product, dividend));
            vec![terms.either(is_undefined, is_zero, is_undone)]
        })
    }

    /// The total of a number over all the items of a list, and whether adding them up can round.
    pub fn total(&mut self, probe: Probe, item: Num) -> (Num, bool) {
        let (own, length) = (self[item].range.clone(), self[probe.length].range.clone());
        let is_exact = own.times(&length.union(&Range::only(&Rational::ZERO))).is_decimal();
        if let Some(each) = self.as_constant(item).filter(|_| is_exact).cloned() {
            return (self.scaled(probe.length, &each), false);
        }
        // A total that rounds still stays between two totals of whole numbers.
        let whole = Range {
            low: own.low.as_ref().map(Rational::floor),
            high: own.high.as_ref().map(Rational::ceiling),
            step: None,
        };
        let each = if is_exact { own } else { whole };
        let total =
            self.add_number(Number::Over(Fold::Total, probe, Lit::TRUE, item), each.times(&length), |terms, total| {
                let (is_empty, is_zero) = (terms.is(probe.length, &Rational::ZERO), terms.is(total, &Rational::ZERO));
                let (is_single, is_item) = (terms.is(probe.length, &Rational::ONE), terms.equal(total, item));
                let mut axioms = vec![terms.implies(is_empty, is_zero), terms.implies(is_single, is_item)];
                for (end, is_upper) in [(&each.low, false), (&each.high, true)] {
                    let Some(end) = end.as_ref().filter(|end| !end.is_big()) else { continue };
                    let all = terms.scaled(probe.length, end);
                    axioms.push(if is_upper { terms.at_most(total, all) } else { terms.at_most(all, total) });
                }
                if each.is_never_negative() {
                    let holds_item = terms.at_most(item, total);
                    axioms.push(terms.or(is_empty, holds_item));
                }
                axioms
            });
        self.mark_as_decimal(total);
        (total, !is_exact)
    }

    /// The greatest value of a number among the items that meet a condition.
    pub fn greatest(&mut self, probe: Probe, condition: Lit, item: Num) -> Num {
        let range = self[item].range.clone();
        self.add_number(Number::Over(Fold::Greatest, probe, condition, item), range, |terms, greatest| {
            let (is_empty, is_above) = (terms.is(probe.length, &Rational::ZERO), terms.at_most(item, greatest));
            vec![terms.any([is_empty, !condition, is_above])]
        })
    }
}
