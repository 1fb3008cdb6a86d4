//! Between the clauses and the arithmetic: comparisons become limits, and limits decide comparisons.

use std::mem;

use spine_core::index::cover::{OutOfSteps, Steps};

use super::Solver;
use super::clauses::{Literal, Reason};
use super::farkas::{Premise, is_contradiction};
use super::simplex::{Culprit, Point};
use crate::term::{Rational, Terms};

/// A limit is passed on through sums of at most this many parts.
const SHORT_SUM: usize = 3;

/// The literals of a clause that is false.
type Conflict = Vec<Literal>;

impl Solver {
    /// Draws every conclusion from the trail.
    pub(super) fn propagate(&mut self, terms: &Terms, steps: &mut Steps) -> Result<Option<Conflict>, OutOfSteps> {
        loop {
            let propagated = self.clauses.propagate();
            let work = mem::take(&mut self.clauses.work) + mem::take(&mut self.simplex.work);
            steps.spend(work + Rational::take_unpaid_steps())?;
            if let Err(conflict) = propagated {
                return Ok(Some(conflict));
            }
            let culprits = match self.set_limits() {
                Ok(tightened) => {
                    self.pass_on(terms, tightened)?;
                    if self.limited < self.clauses.trail.len() {
                        continue;
                    }
                    match self.simplex.check(steps.0) {
                        Ok(true) => return Ok(None),
                        Ok(false) => return Err(OutOfSteps),
                        Err(culprits) => culprits,
                    }
                }
                Err(culprits) => culprits,
            };
            return self.confirmed(terms, &culprits).map(Some);
        }
    }

    /// It gives the variables whose limits are tighter.
    fn set_limits(&mut self) -> Result<Vec<usize>, Vec<Culprit>> {
        let mut tightened = Vec::new();
        while self.limited < self.clauses.trail.len() {
            let literal = self.clauses.trail[self.limited];
            self.limited += 1;
            if let Some(atom) = &self.lits[literal.variable()].1
                && self.simplex.limit(atom.variable, literal.truth(), &atom.limits[usize::from(literal.truth())])?
            {
                tightened.push(atom.variable);
            }
        }
        Ok(tightened)
    }

    /// The clause that some culprit does not hold. If the checker does not agree, the search ends with nothing proved.
    fn confirmed(&mut self, terms: &Terms, culprits: &[Culprit]) -> Result<Conflict, OutOfSteps> {
        let premise = |culprit: &Culprit| {
            let of_range = Premise::Range(self.numbers[culprit.variable].0, culprit.is_upper);
            (culprit.reason.map_or(of_range, Premise::Holds), culprit.multiplier.clone())
        };
        let is_confirmed = is_contradiction(terms, &Vec::from_iter(culprits.iter().map(premise)));
        self.simplex.work += 12 * culprits.len();
        let reasons = culprits.iter().filter_map(|culprit| culprit.reason);
        if is_confirmed { Ok(reasons.map(|reason| !self.literal(reason)).collect()) } else { Err(OutOfSteps) }
    }

    /// With `x < y` and `y <= 9`, it makes `x < 9` true. Otherwise bands of `x` and of `y` would be tried in pairs.
    fn pass_on(&mut self, terms: &Terms, tightened: Vec<usize>) -> Result<(), OutOfSteps> {
        let mut sums = Vec::new();
        for variable in tightened {
            let own = &self.simplex.variables[variable];
            if own.parts.is_empty() { sums.extend_from_slice(&own.sums) } else { sums.push(variable) }
        }
        self.simplex.work += sums.len();
        sums.retain(|&sum| {
            let sum = &self.simplex.variables[sum];
            sum.parts.len() <= SHORT_SUM && (sum.limits[0].is_some() || sum.limits[1].is_some())
        });
        sums.sort_unstable();
        sums.dedup();
        for sum in sums {
            for part in 0..self.simplex.variables[sum].parts.len() {
                for is_upper in [false, true] {
                    let Some((literal, culprits)) = self.implied(sum, is_upper, part) else { continue };
                    let mut rest = self.confirmed(terms, &culprits)?;
                    rest.retain(|&other| other != literal);
                    self.clauses.assign(literal, Reason::Arithmetic(rest));
                }
            }
        }
        Ok(())
    }

    /// The tightest comparison of one part that follows from a limit on a sum and those on its other parts,
    /// if it has no value yet. The culprits are those limits, and its negation.
    fn implied(&mut self, sum: usize, is_upper: bool, place: usize) -> Option<(Literal, Vec<Culprit>)> {
        let variables = &self.simplex.variables;
        let (target, own) = &variables[sum].parts[place];
        let atoms = Some(&self.numbers[*target].1).filter(|atoms| !atoms.is_empty())?;
        let mut room = variables[sum].limits[usize::from(is_upper)].as_ref()?.point.clone();
        let others = variables[sum].parts.iter().filter(|(other, _)| other != target);
        let side = |factor: &Rational| factor.is_negative() == is_upper;
        self.simplex.work += 10;
        for (other, factor) in others.clone() {
            room.add_times(&variables[*other].limits[usize::from(side(factor))].as_ref()?.point, &-factor);
        }
        let mut limit = Point::ZERO;
        limit.add_times(&room, &(&Rational::ONE / own));
        let first_true = atoms.partition_point(|(upper, _)| *upper < limit);
        let literal = if side(own) { !atoms[first_true.checked_sub(1)?].1 } else { atoms.get(first_true)?.1 };
        if self.clauses.value(literal).is_some() {
            return None;
        }
        let mut culprits: Vec<Culprit> =
            others.map(|(other, factor)| self.simplex.culprit(*other, side(factor), factor)).collect();
        culprits.push(self.simplex.culprit(sum, is_upper, &Rational::ONE));
        let reason = Some(self.lit(!literal));
        culprits.push(Culprit { variable: *target, is_upper: side(own), reason, multiplier: own.abs() });
        Some((literal, culprits))
    }
}
