//! Putting one question: is there a case in which this holds?
//!
//! Invariant: "never" comes only from a lowering that holds every case, and a search that ran to its end.
//! "Found" comes only from an example that the caller has run. Anything else is open.

mod attempt;
mod doubt;

use spine_core::index::cover::Steps;

use crate::Effort;
use crate::example::{Draft, polish};
use crate::lower::{CaseId, Detail, Lowering};
use crate::term::Lit;
use crate::world::World;
use attempt::{Attempt, Ended};
pub use doubt::Doubt;

/// Rounds of lemmas about single points, before the next way is tried.
const FIRST_ROUNDS: usize = 4;
const ROUNDS: usize = 60;
/// A lowering that has grown past this many terms is not kept for the next question.
const MOST_KEPT_TERMS: usize = 150_000;

/// A condition, and the cases that an example of it has.
pub struct Goal {
    pub condition: Lit,
    pub cases: Vec<CaseId>,
}

pub struct Question<'q, T> {
    pub goal: &'q dyn Fn(&mut Lowering<'_>) -> Goal,
    /// What the cases show when they are run, if they are an example.
    pub confirm: &'q dyn Fn(&[Draft]) -> Option<T>,
}

pub enum Answer<T> {
    Never,
    Found(Vec<Draft>, T),
    Open(Doubt),
}

pub struct Search<'a> {
    pub world: &'a World<'a>,
    pub effort: Effort<'a>,
    lowerings: Vec<Lowering<'a>>,
}

const SHORT: Detail = Detail::Examples { distinct: 1, longest: 1, is_round: true };
const UNROUND: Detail = Detail::Examples { distinct: 2, longest: 2, is_round: false };

impl<'a> Search<'a> {
    pub fn new(world: &'a World<'a>, effort: Effort<'a>) -> Self {
        Self { world, effort, lowerings: Vec::new() }
    }

    /// Proofs and examples take turns, the cheap ways first.
    pub fn ask<T>(&mut self, question: &Question<'_, T>, steps: &mut Steps) -> Answer<T> {
        let answer = self.take_turns(question, steps).map_or_else(|answer| answer, Answer::Open);
        self.tidy();
        answer
    }

    fn take_turns<T>(&mut self, question: &Question<'_, T>, steps: &mut Steps) -> Result<Doubt, Answer<T>> {
        let all = steps.0;
        let mut proof = self.attempt(Detail::Sketch, question, steps);
        self.run(&mut proof, question, (FIRST_ROUNDS, false), all / 64, steps)?;
        let mut unfinished = self.try_examples(SHORT, question, all / 16, steps)?;
        self.run(&mut proof, question, (3 * FIRST_ROUNDS, true), all / 4, steps)?;
        for detail in self.longer_examples(proof.longest_list) {
            unfinished = unfinished.or(self.try_examples(detail, question, all / 8, steps)?);
        }
        self.run(&mut proof, question, (ROUNDS, true), all / 16, steps)?;
        if let Some(mut attempt) = unfinished {
            self.look_further(&mut attempt, question, steps.0 / 2, steps)?;
        }
        if self.lowering(Detail::Sketch).is_sketchy {
            proof = self.attempt(Detail::Whole, question, steps);
        }
        let rounds = 4 * ROUNDS * self.effort.budget as usize;
        self.run(&mut proof, question, (rounds, true), all, steps)?;
        let detail = proof.detail;
        Ok(Doubt::of(proof, self.lowering(detail)))
    }

    /// Only looks for an example, so `None` proves nothing.
    pub fn example<T>(&mut self, question: &Question<'_, T>, steps: &mut Steps) -> Option<(Vec<Draft>, T)> {
        let all = steps.0;
        let found = self.try_examples(SHORT, question, all / 3, steps).and_then(|_| {
            let mut details = self.longer_examples(0).into_iter();
            details.try_for_each(|detail| self.try_examples(detail, question, all / 4, steps).map(drop))
        });
        self.tidy();
        if let Err(Answer::Found(drafts, shown)) = found { Some((drafts, shown)) } else { None }
    }

    /// Only tries a quick proof, so `false` shows nothing.
    pub fn rules_out(&mut self, goal: &dyn Fn(&mut Lowering<'_>) -> Goal, steps: &mut Steps) -> bool {
        let question = Question { goal, confirm: &|_| None::<()> };
        let mut proof = self.attempt(Detail::Sketch, &question, steps);
        let ended = self.run(&mut proof, &question, (FIRST_ROUNDS, false), steps.0, steps);
        self.tidy();
        ended.is_err()
    }

    /// Makes an example as plain as it can be while `confirm` still makes something of it.
    pub fn polished<T>(
        &self,
        mut drafts: Vec<Draft>,
        shown: T,
        confirm: &dyn Fn(&[Draft]) -> Option<T>,
    ) -> (Vec<Draft>, T) {
        polish(&self.world.inputs, &mut drafts, &|drafts| confirm(drafts).is_some());
        let shown = confirm(&drafts).unwrap_or(shown);
        (drafts, shown)
    }

    /// `longest_list` is the length that a proof could not rule out.
    fn longer_examples(&mut self, longest_list: usize) -> Vec<Detail> {
        if self.lowering(SHORT).lengths.is_empty() {
            return vec![UNROUND];
        }
        let long = |distinct, longest| Detail::Examples { distinct, longest, is_round: true };
        vec![long(2, 3), long(1, longest_list.clamp(24, 400)), long(3, 12), UNROUND]
    }

    /// It gives the attempt, if that was getting somewhere when its steps ran out.
    fn try_examples<T>(
        &mut self,
        detail: Detail,
        question: &Question<'_, T>,
        most: usize,
        steps: &mut Steps,
    ) -> Result<Option<Attempt>, Answer<T>> {
        let mut attempt = self.attempt(detail, question, steps);
        self.look_further(&mut attempt, question, most, steps)?;
        Ok((attempt.is_out_of_steps && attempt.guess.is_some()).then_some(attempt))
    }

    /// A lowering for examples leaves cases out, so finding none in it proves nothing.
    fn look_further<T>(
        &mut self,
        attempt: &mut Attempt,
        question: &Question<'_, T>,
        most: usize,
        steps: &mut Steps,
    ) -> Result<(), Answer<T>> {
        match self.run(attempt, question, (ROUNDS, false), most, steps) {
            Err(Answer::Never) => Ok(()),
            other => other,
        }
    }

    fn attempt<T>(&mut self, detail: Detail, question: &Question<'_, T>, steps: &mut Steps) -> Attempt {
        Attempt::new(self.lowering(detail), question.goal, steps)
    }

    /// It goes on for so many rounds, with lifting or without, and takes at most `most` of the steps.
    fn run<T>(
        &mut self,
        attempt: &mut Attempt,
        question: &Question<'_, T>,
        (rounds, lifts): (usize, bool),
        most: usize,
        steps: &mut Steps,
    ) -> Result<(), Answer<T>> {
        let mut share = Steps(most.min(steps.0));
        steps.0 -= share.0;
        let ended = attempt.run(self.lowering(attempt.detail), question.confirm, rounds, lifts, &mut share);
        steps.0 += share.0;
        match ended {
            Ended::Impossible => Err(Answer::Never),
            Ended::Found(drafts, shown) => Err(Answer::Found(drafts, shown)),
            Ended::Open => Ok(()),
        }
    }

    fn lowering(&mut self, detail: Detail) -> &mut Lowering<'a> {
        let place = self.lowerings.iter().position(|known| known.detail == detail).unwrap_or_else(|| {
            self.lowerings.push(Lowering::new(self.world, detail));
            self.lowerings.len() - 1
        });
        &mut self.lowerings[place]
    }

    fn tidy(&mut self) {
        self.lowerings.retain(|lowering| lowering.has_room() && lowering.terms.count() < MOST_KEPT_TERMS);
    }
}
