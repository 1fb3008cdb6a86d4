//! One way to answer a question: a lowering, and a solver that can be stopped and taken up again.

use std::collections::HashSet;

use spine_core::index::cover::{OutOfSteps, Steps};

use super::Goal;
use crate::example::Draft;
use crate::lower::{Detail, Lowering};
use crate::solve::{Model, Solved, Solver};
use crate::term::{Curve, Lit, Num, Number, Rational};

const STEPS_FOR_A_VISIT: usize = 10;
const STEPS_FOR_A_TERM: usize = 60;
const STEPS_FOR_A_RUN: usize = 5_000;

pub struct Attempt {
    pub detail: Detail,
    /// `None` if the lowering gave up.
    solver: Option<Solver>,
    goal: Goal,
    /// The last example that was tried.
    pub guess: Option<Vec<Draft>>,
    /// The terms that the last model had wrong, or could not follow. The likeliest culprit is first.
    pub suspects: Vec<Num>,
    pub is_out_of_steps: bool,
    /// Whether no lemma is left to try.
    is_stuck: bool,
    pub longest_list: usize,
    /// A factor of 1 makes a product linear, which is the short way to one that must have an exact value.
    tried_as_one: HashSet<Num>,
}

pub enum Ended<T> {
    Impossible,
    Found(Vec<Draft>, T),
    Open,
}

impl Goal {
    fn drafts(&self, lowering: &mut Lowering<'_>, model: &Model) -> Option<Vec<Draft>> {
        self.cases.iter().map(|&case| lowering.draft(model, case)).collect()
    }

    fn example<T>(
        &self,
        lowering: &mut Lowering<'_>,
        model: &Model,
        confirm: &dyn Fn(&[Draft]) -> Option<T>,
    ) -> Option<Ended<T>> {
        let drafts = self.drafts(lowering, model)?;
        confirm(&drafts).map(|shown| Ended::Found(drafts, shown))
    }
}

impl Attempt {
    pub fn new(lowering: &mut Lowering<'_>, goal: &dyn Fn(&mut Lowering<'_>) -> Goal, steps: &mut Steps) -> Self {
        // What an earlier question left unpaid must not change the answer to this one.
        Rational::take_unpaid_steps();
        let (visits, terms) = (lowering.visits, lowering.terms.count());
        let goal = if steps.0 == 0 { Goal { condition: Lit::TRUE, cases: Vec::new() } } else { goal(lowering) };
        let is_lowered = !lowering.is_overgrown && steps.0 > 0;
        let solver = is_lowered.then(|| Solver::new(&mut lowering.terms, goal.condition));
        let work = (lowering.visits - visits) * STEPS_FOR_A_VISIT + (lowering.terms.count() - terms) * STEPS_FOR_A_TERM;
        steps.0 = steps.0.saturating_sub(work);
        let (detail, is_out_of_steps) = (lowering.detail, steps.0 == 0);
        Self {
            detail,
            solver,
            goal,
            guess: None,
            suspects: Vec::new(),
            is_out_of_steps,
            is_stuck: false,
            longest_list: 0,
            tried_as_one: HashSet::new(),
        }
    }

    pub fn is_lowered(&self) -> bool {
        self.solver.is_some()
    }

    pub fn run<T>(
        &mut self,
        lowering: &mut Lowering<'_>,
        confirm: &dyn Fn(&[Draft]) -> Option<T>,
        rounds: usize,
        lifts: bool,
        steps: &mut Steps,
    ) -> Ended<T> {
        for count in 1..=rounds {
            if self.is_stuck || self.solver.is_none() {
                break;
            }
            // A dive costs many rounds, so it is tried less and less often.
            let dives = matches!(self.detail, Detail::Examples { .. }) && count > 1 && count.is_power_of_two();
            let round = self.round(lowering, confirm, lifts, dives, steps);
            self.is_out_of_steps = round.is_err();
            match round {
                Ok(Ended::Open) => {}
                Ok(ended) => return ended,
                Err(OutOfSteps) => {
                    steps.0 = 0;
                    break;
                }
            }
        }
        Ended::Open
    }

    fn round<T>(
        &mut self,
        lowering: &mut Lowering<'_>,
        confirm: &dyn Fn(&[Draft]) -> Option<T>,
        lifts: bool,
        dives: bool,
        steps: &mut Steps,
    ) -> Result<Ended<T>, OutOfSteps> {
        let Some(solver) = &mut self.solver else { return Ok(Ended::Open) };
        let Solved::Possible(model) = solver.solve(&mut lowering.terms, &[], steps)? else {
            return Ok(Ended::Impossible);
        };
        let drafts = self.goal.drafts(lowering, &model);
        if let Some(drafts) = drafts.filter(|drafts| self.guess.as_ref() != Some(drafts)) {
            if let Some(shown) = confirm(&drafts) {
                return Ok(Ended::Found(drafts, shown));
            }
            self.guess = Some(drafts);
            steps.spend(STEPS_FOR_A_RUN + 20 * lowering.world.rules())?;
        }
        let lengths = lowering.lengths.iter().filter_map(|&length| model.given(&lowering.terms, length).to_integer());
        self.longest_list = lengths.max().unwrap_or(0) as usize;

        if dives {
            let exact = solver.dive(&mut lowering.terms, model.clone(), steps)?;
            if let Some(found) = exact.and_then(|exact| self.goal.example(lowering, &exact, confirm)) {
                return Ok(found);
            }
        }
        let wrong = solver.correct(&mut lowering.terms, &model, steps)?;
        if let Some(&Number::Product(a, b)) = wrong.map(|number| &lowering.terms[number].number) {
            for factor in [a, b].into_iter().filter(|&factor| self.tried_as_one.insert(factor)) {
                let is_one = lowering.terms.is(factor, &Rational::ONE);
                let Solved::Possible(model) = solver.solve(&mut lowering.terms, &[is_one], steps)? else { continue };
                if let Some(found) = self.goal.example(lowering, &model, confirm) {
                    return Ok(found);
                }
            }
        }
        let unfollowed = unfollowed(lowering, &model);
        // Rounding is left in doubt by whatever else is.
        let is_rounding = |number: &Num| matches!(lowering.terms[*number].number, Number::Rising(Curve::Rounded, _));
        self.suspects = wrong.into_iter().chain(unfollowed).collect();
        self.suspects.sort_by_key(is_rounding);
        let is_lifted = lifts && solver.lift(&mut lowering.terms, &model, steps)?;
        let may_lift_later = !lifts && !matches!(self.detail, Detail::Examples { .. });
        self.is_stuck = wrong.is_none() && !is_lifted && !may_lift_later;
        Ok(Ended::Open)
    }
}

/// The stand-ins and the folds that a model rests on, the latest first.
fn unfollowed(lowering: &Lowering<'_>, model: &Model) -> Vec<Num> {
    let is_unfollowed = |number: &Num| {
        let entry = &lowering.terms[*number];
        let is_stand_in = matches!(entry.number, Number::Unknown(_)) && entry.usual.is_none();
        entry.origin.is_some() && (is_stand_in || matches!(entry.number, Number::Over(..) | Number::Call(..)))
    };
    model.relevant.iter().rev().copied().filter(is_unfollowed).collect()
}
