//! Values for the terms, and which of them the conditions really rest on.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::Solver;
use super::simplex::Point;
use crate::term::{Curve, Lit, Logic, Num, Number, Rational, Terms};

#[derive(Clone)]
pub struct Model {
    /// By the index of a number that is loaded and is no sum: its value, and the same without its tiny part.
    values: HashMap<Num, (Rational, Rational)>,
    /// In order. Any other number could change, and the conditions would still hold.
    pub relevant: Vec<Num>,
    /// The comparisons that the conditions rest on, as they came out.
    pub grounds: Vec<Lit>,
}

impl Solver {
    /// Every comparison that is open must have a value.
    pub(super) fn model(&mut self, terms: &Terms, assumed: &[Lit]) -> Model {
        let tiny = self.tiny();
        let mut values = HashMap::new();
        for variable in 0..self.numbers.len() {
            if self.simplex.variables[variable].parts.is_empty() {
                let point = self.simplex.value(variable);
                values.insert(self.numbers[variable].0, (&point.at + &(&point.tiny * &tiny), point.at.clone()));
            }
        }
        let mut model = Model { values, relevant: Vec::new(), grounds: Vec::new() };
        self.justify(terms, [&self.roots[..], assumed].concat(), &mut model);
        model
    }

    /// The greatest power of ten, up to 1, that is small enough for every strict bound.
    fn tiny(&mut self) -> Rational {
        let mut tiny = Rational::ONE;
        let mut keep_in_order = |low: &Point, high: &Point| {
            if low.tiny > high.tiny && low.at < high.at {
                let most = &(&high.at - &low.at) / &(&low.tiny - &high.tiny);
                while tiny > most {
                    tiny = &tiny / &10.into();
                }
            }
        };
        for variable in 0..self.numbers.len() {
            if self.simplex.variables[variable].limits.iter().any(Option::is_some) {
                let value = self.simplex.value(variable).clone();
                let [low, high] = &self.simplex.variables[variable].limits;
                low.iter().for_each(|low| keep_in_order(&low.point, &value));
                high.iter().for_each(|high| keep_in_order(&value, &high.point));
            }
        }
        tiny
    }

    /// Follows the conditions down to the numbers. One false part is enough for a false `and`.
    fn justify(&self, terms: &Terms, mut lits: Vec<Lit>, model: &mut Model) {
        let holds = |lit: Lit| self.clauses.value(self.literal(lit)) == Some(true);
        let (mut is_seen, mut seen_numbers) = (vec![false; self.lits.len()], HashSet::new());
        let mut numbers: Vec<Num> = Vec::new();
        loop {
            if let Some(lit) = lits.pop() {
                if std::mem::replace(&mut is_seen[self.literal(lit).variable()], true) {
                    continue;
                }
                match terms.logic(lit) {
                    Logic::True => {}
                    Logic::And(parts) if holds(lit.positive()) => lits.extend(parts),
                    Logic::And(parts) => lits.extend(parts.iter().find(|&&part| !holds(part))),
                    Logic::Below { number, .. } => {
                        model.grounds.push(lit.is(holds(lit)));
                        numbers.push(*number);
                    }
                }
            } else if let Some(number) = numbers.pop() {
                if !seen_numbers.insert(number) {
                    continue;
                }
                lits.extend(&terms[number].axioms);
                match &terms[number].number {
                    Number::Constant(_) => continue,
                    Number::Choice(arms) => {
                        let taken = arms.iter().find(|(when, _)| holds(*when));
                        lits.extend(taken.map(|arm| arm.0));
                        numbers.extend(taken.map(|arm| arm.1));
                    }
                    other => numbers.extend(other.parts().1),
                }
                model.relevant.push(number);
            } else {
                break;
            }
        }
        model.relevant.sort_unstable();
    }
}

impl Model {
    /// A number that is not loaded is taken for zero.
    pub fn value(&self, terms: &Terms, number: Num) -> Rational {
        self.summed(terms, number, &|part| self.values.get(&part).map_or(Rational::ZERO, |both| both.0.clone()))
    }

    /// The value that it is only just above or below, where a strict bound keeps it from that.
    pub fn edge(&self, terms: &Terms, number: Num) -> Rational {
        self.summed(terms, number, &|part| self.values.get(&part).map_or(Rational::ZERO, |both| both.1.clone()))
    }

    fn summed(&self, terms: &Terms, number: Num, plain: &dyn Fn(Num) -> Rational) -> Rational {
        match &terms[number].number {
            Number::Constant(value) => value.clone(),
            Number::Sum(parts, constant) => {
                parts.iter().fold(constant.clone(), |sum, (part, factor)| &sum + &(&plain(*part) * factor))
            }
            _ => plain(number),
        }
    }

    /// For a term that is made of inputs: its value in an example, where those that do not matter are as usual.
    pub fn given(&self, terms: &Terms, number: Num) -> Rational {
        self.summed(terms, number, &|part| match (&terms[part].number, &terms[part].usual) {
            (Number::Choice(arms), _) => {
                let taken = arms.iter().find(|(when, _)| self.is_given(terms, *when));
                self.given(terms, taken.unwrap_or(&arms[0]).1)
            }
            (_, Some(usual)) if self.relevant.binary_search(&part).is_err() => usual.clone(),
            _ => self.value(terms, part),
        })
    }

    pub fn is_given(&self, terms: &Terms, lit: Lit) -> bool {
        let holds = match terms.logic(lit) {
            Logic::True => true,
            Logic::And(parts) => parts.iter().all(|&part| self.is_given(terms, part)),
            Logic::Below { number, bound, is_strict } => {
                let value = self.given(terms, *number);
                value < *bound || value == *bound && !is_strict
            }
        };
        holds != lit.is_negated()
    }

    /// The numbers that are between two of their steps, in order and each with its step.
    pub fn strays<'t>(&self, terms: &'t Terms) -> impl Iterator<Item = (Num, &'t Rational)> {
        self.relevant.iter().filter_map(|&number| {
            let follows_its_parts = matches!(
                terms[number].number,
                Number::Sum(..) | Number::Choice(_) | Number::Product(..) | Number::Rising(Curve::Rounded, _)
            );
            let step = terms[number].range.step.as_ref().filter(|_| !follows_its_parts)?;
            (!self.value(terms, number).is_multiple_of(step)).then_some((number, step))
        })
    }

    /// Of those, the first whose step is largest.
    pub fn stray(&self, terms: &Terms) -> Option<Num> {
        self.strays(terms).min_by_key(|(_, step)| Reverse(*step)).map(|(number, _)| number)
    }

    /// A comparison that the model neither meets nor fails, since it is between two steps of a number.
    pub fn branch(&self, terms: &mut Terms) -> Option<Lit> {
        let number = self.stray(terms)?;
        Some(terms.below(number, &self.value(terms, number), false))
    }
}
