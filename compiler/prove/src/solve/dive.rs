//! Short ways to an example: holding one number after another on its step, or where a function is linear.
//!
//! Branches and lemmas alone may never get there, since the next model can always move just past the last of them.

use spine_core::index::cover::{OutOfSteps, Steps};

use super::points::shortened;
use super::{Model, Solved, Solver};
use crate::term::{Curve, Lit, Month, Num, Number, PACKED_MONTH, Terms};

const DEEPEST: usize = 24;

impl Solver {
    /// A model near this one that is right about every function. `None` shows nothing.
    pub fn dive(
        &mut self,
        terms: &mut Terms,
        mut model: Model,
        steps: &mut Steps,
    ) -> Result<Option<Model>, OutOfSteps> {
        let mut held: Vec<Lit> = Vec::new();
        'deeper: for _ in 0..DEEPEST {
            let Some(wrong) = self.correct(terms, &model, steps)? else { return Ok(Some(model)) };
            for hold in ways_to_hold(&model, terms, wrong) {
                held.push(hold);
                if let Solved::Possible(next) = self.solve(terms, &held, steps)? {
                    model = next;
                    continue 'deeper;
                }
                held.pop();
            }
            break;
        }
        Ok(None)
    }

    /// A model near this one in which every number is on its step. `None` shows nothing.
    pub(super) fn round_off(
        &mut self,
        terms: &mut Terms,
        assumed: &[Lit],
        mut model: Model,
        steps: &mut Steps,
    ) -> Result<Option<Model>, OutOfSteps> {
        let mut held = assumed.to_vec();
        'deeper: for _ in 0..DEEPEST {
            // The first is the nearest to the inputs, and the others follow from those.
            let Some((stray, step)) = model.strays(terms).next() else { return Ok(Some(model)) };
            let value = model.value(terms, stray);
            for whole in [value.down_to(step), value.up_to(step)] {
                held.push(terms.is(stray, &whole));
                self.go_back(0);
                self.load(terms, &held);
                if let Solved::Possible(next) = self.solve_without_branching(terms, &held, steps)? {
                    model = next;
                    continue 'deeper;
                }
                held.pop();
            }
            break;
        }
        Ok(None)
    }
}

/// Conditions near the model, in each of which a lemma gives the number exactly.
fn ways_to_hold(model: &Model, terms: &mut Terms, number: Num) -> Vec<Lit> {
    match terms[number].number {
        Number::Product(a, b) => {
            let hold = |factor: Num| terms.is(factor, &shortened(model.value(terms, factor)));
            [a, b].map(hold).to_vec()
        }
        Number::Rising(Curve::Calendar, day) => {
            let whole = |number: Num| model.value(terms, number).floor().to_integer().filter(|at| at.abs() < 1 << 50);
            let said = whole(number).map(|packed| Month(packed.div_euclid(PACKED_MONTH)));
            let months = said.into_iter().chain(whole(day).map(Month::of_day));
            let hold = |month: Month| {
                let last_day = month.next().first_day() - 1;
                terms.between(day, &month.first_day().into(), &last_day.into())
            };
            months.map(hold).collect()
        }
        _ => Vec::new(),
    }
}
