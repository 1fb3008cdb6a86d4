//! From any one item of a list to all of them.
//!
//! The question says nothing of which item the probe is. So if no probe can be an exception to a rule, then
//! in any answer to the question no item is, and the rule carries over to totals, counts and extremes.

use std::cmp::Ordering;

use spine_core::index::cover::{OutOfSteps, Steps};

use super::{Model, Solved, Solver};
use crate::term::{Fold, Lit, Num, Number, Probe, Rational, Terms};

/// Rounds of lemmas before an exception is taken to be possible.
const ROUNDS: usize = 4;

/// `low <= high` for every item that meets the condition, or `low < high`.
struct Rule {
    probe: Probe,
    condition: Lit,
    low: Num,
    high: Num,
    is_strict: bool,
    /// What follows if there is no exception.
    consequence: Lit,
}

impl Solver {
    /// Tries the rules whose consequences the model breaks. It gives whether it proved any.
    pub fn lift(&mut self, terms: &mut Terms, model: &Model, steps: &mut Steps) -> Result<bool, OutOfSteps> {
        let rules = rules(model, terms);
        // A rule that holds only where the model's grounds do is weaker, and so comes second.
        for grounds in [&[][..], &model.grounds] {
            let (mut open, mut is_lifted): (Vec<&Rule>, _) = (rules.iter().rev().collect(), false);
            while let Some(rule) = open.pop() {
                let has_items = terms.above(rule.probe.length, &Rational::ONE, false);
                let holds =
                    if rule.is_strict { terms.less(rule.low, rule.high) } else { terms.at_most(rule.low, rule.high) };
                let exception = terms.all([has_items, rule.condition, !holds]);
                let about_the_case = grounds.iter().copied().filter(|&lit| terms.marks(lit) & rule.probe.mark == 0);
                let assumed: Vec<Lit> = [exception].into_iter().chain(about_the_case).collect();
                match self.solve_closely(terms, &assumed, steps)? {
                    Solved::Impossible(needed) => {
                        let premises = needed.into_iter().filter(|&lit| lit != exception).map(|lit| !lit);
                        self.add_clause(terms, &Vec::from_iter(premises.chain([rule.consequence])));
                        is_lifted = true;
                    }
                    Solved::Possible(other) => open.retain(|rule| !rule.has_exception(terms, &other)),
                }
            }
            if is_lifted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn solve_closely(&mut self, terms: &mut Terms, assumed: &[Lit], steps: &mut Steps) -> Result<Solved, OutOfSteps> {
        for _ in 0..ROUNDS {
            match self.solve(terms, assumed, steps)? {
                Solved::Possible(model) if self.correct(terms, &model, steps)?.is_some() => {}
                solved => return Ok(solved),
            }
        }
        self.solve(terms, assumed, steps)
    }
}

impl Rule {
    fn has_exception(&self, terms: &Terms, model: &Model) -> bool {
        let has_items = !model.value(terms, self.probe.length).is_zero();
        has_items && self.condition == Lit::TRUE && model.value(terms, self.low) > model.value(terms, self.high)
    }
}

fn rules(model: &Model, terms: &mut Terms) -> Vec<Rule> {
    let (mut rules, mut totals) = (Vec::new(), Vec::new());
    for &number in &model.relevant {
        match terms[number].number {
            Number::Over(Fold::Total, probe, _, item) => {
                rules.extend(of_total(model, terms, number, probe, item));
                totals.push((number, probe, item));
            }
            // Some item is the greatest, unless there are none.
            Number::Over(Fold::Greatest, probe, condition, item) => {
                let one_each = terms.pick(condition, Num::ONE, Num::ZERO);
                let (count, _) = terms.total(probe, one_each);
                if !model.value(terms, count).is_zero() {
                    let consequence = terms.is(count, &Rational::ZERO);
                    rules.push(Rule { probe, condition, low: item, high: number, is_strict: true, consequence });
                }
            }
            _ => {}
        }
    }
    for &(total, probe, low) in &totals {
        for &(other, _, high) in totals.iter().filter(|other| other.1 == probe) {
            if model.value(terms, total) > model.value(terms, other) {
                let consequence = terms.at_most(total, other);
                rules.push(Rule { probe, condition: Lit::TRUE, low, high, is_strict: false, consequence });
            }
        }
    }
    rules.extend(model.grounds.iter().filter_map(|&ground| of_several_totals(model, terms, ground)));
    rules
}

/// Totals that never round add up as their items do. So a sum of them has a sign if that sum has it for every item.
fn of_several_totals(model: &Model, terms: &mut Terms, comparison: Lit) -> Option<Rule> {
    let Number::Sum(parts, _) = &terms[terms.bound(comparison)?.number].number else { return None };
    let as_total = |part: Num| match terms[part].number {
        Number::Over(Fold::Total, probe, _, item) if terms[part].range.step.is_some() => Some((probe, item)),
        _ => None,
    };
    let (probe, _) = parts.iter().find_map(|(part, _)| as_total(*part))?;
    let (mut wholes, mut items) = (Vec::new(), Vec::new());
    for (part, factor) in parts {
        let item = match as_total(*part) {
            Some((own, item)) if own == probe => item,
            _ if *part == probe.length => Num::ONE,
            _ => continue,
        };
        wholes.push((*part, factor.clone()));
        items.push((item, factor.clone()));
    }
    if wholes.len() < 2 {
        return None;
    }
    let [whole, item] = [wholes, items].map(|parts| terms.sum(parts, Rational::ZERO));
    let ((low, high), consequence) = match model.value(terms, whole).sign() {
        Ordering::Less => ((Num::ZERO, item), terms.at_most(Num::ZERO, whole)),
        Ordering::Greater => ((item, Num::ZERO), terms.at_most(whole, Num::ZERO)),
        Ordering::Equal => return None,
    };
    Some(Rule { probe, condition: Lit::TRUE, low, high, is_strict: false, consequence })
}

/// That every item is on one side of zero, or of a whole number just past the model's average.
fn of_total(model: &Model, terms: &mut Terms, total: Num, probe: Probe, item: Num) -> Vec<Rule> {
    let [sum, length, one] = [total, probe.length, item].map(|number| model.value(terms, number));
    if length.is_zero() {
        return Vec::new();
    }
    let average = &sum / &length;
    let mut limits = vec![(&average.floor() + &Rational::ONE, false), (&average.ceiling() - &Rational::ONE, true)];
    for is_upper in [false, true] {
        let is_past = |limit: &Rational| if is_upper { sum > *limit } else { sum < *limit };
        if (is_past(&Rational::ZERO) || is_past(&one)) && !limits.contains(&(Rational::ZERO, is_upper)) {
            limits.insert(0, (Rational::ZERO, is_upper));
        }
    }
    let rule = |(limit, is_upper): (Rational, bool)| {
        let ordered = |a: Num, b: Num| if is_upper { (a, b) } else { (b, a) };
        let (low, high) = ordered(total, terms.scaled(probe.length, &limit));
        let mut consequence = terms.at_most(low, high);
        if limit.is_zero() {
            // Items of one sign only take the total further from any one of them.
            let (low, high) = ordered(total, item);
            let ways = [terms.is(probe.length, &Rational::ZERO), terms.at_most(low, high)];
            let holds_item = terms.any(ways);
            consequence = terms.and(consequence, holds_item);
        }
        let (low, high) = ordered(item, terms.constant(limit));
        Rule { probe, condition: Lit::TRUE, low, high, is_strict: false, consequence }
    };
    limits.into_iter().map(rule).collect()
}
