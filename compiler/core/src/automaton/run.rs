//! Running an automaton over a text.

use super::{Automaton, Class, Direction, Look, State};
use crate::budget::Budget;
use crate::feel::ops::Failure;

/// Making room for a run, for each so many states.
const STATES_IN_A_STEP: u64 = 32;

/// What a pass does when it reaches a match.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// It stops.
    Any,
    /// It goes on with the matches that are preferred to this one, as a search does.
    Preferred,
    /// It notes the position and goes on, for a look-around.
    Every,
}

impl Automaton {
    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Failure> {
        let end = Run::new(self, text, budget)?.pass(self.start, 0, Direction::Forwards, Goal::Any)?;
        Ok(end.is_some())
    }

    /// How many matches there are, if each search starts where the last match ended. None may be empty.
    pub fn count(&self, text: &str, budget: &Budget) -> Result<u64, Failure> {
        let mut run = Run::new(self, text, budget)?;
        let (mut count, mut from) = (0, 0);
        while let Some(end) = run.pass(self.start, from, Direction::Forwards, Goal::Preferred)?
            && end > from
        {
            count += 1;
            from = end;
        }
        Ok(count)
    }
}

struct Run<'a> {
    states: &'a [State],
    text: &'a str,
    budget: &'a Budget,
    /// For each look-around so far, and then each byte of the text, whether it matches there.
    arounds: Vec<bool>,
    /// For each state, the last round that visited it. There is a round for each position of each pass.
    visited: Vec<u64>,
    round: u64,
    /// The states to visit at this position, with the preferred one last.
    pending: Vec<usize>,
    /// Those for the next position, with the preferred one first.
    following: Vec<usize>,
}

impl<'a> Run<'a> {
    fn new(automaton: &'a Automaton, text: &'a str, budget: &'a Budget) -> Result<Self, Failure> {
        let states = &automaton.states[..];
        budget.spend(states.len() as u64 / STATES_IN_A_STEP)?;
        let visited = vec![0; states.len()];
        let (arounds, pending, following) = Default::default();
        let mut run = Self { states, text, budget, arounds, visited, round: 0, pending, following };
        for around in &automaton.arounds {
            budget.spend(text.len() as u64)?;
            run.arounds.resize(run.arounds.len() + text.len() + 1, false);
            let from = if around.direction == Direction::Forwards { 0 } else { text.len() };
            run.pass(around.start, from, around.direction, Goal::Every)?;
        }
        Ok(run)
    }

    /// Where the match ends, if there is one. It may start anywhere.
    fn pass(&mut self, start: usize, from: usize, direction: Direction, goal: Goal) -> Result<Option<usize>, Failure> {
        let (mut at, mut end) = (from, None);
        self.following.clear();
        loop {
            if end.is_none() {
                self.following.push(start);
            }
            let letter = match direction {
                Direction::Forwards => self.text[at..].chars().next(),
                Direction::Backwards => self.text[..at].chars().next_back(),
            };
            if self.visit(at, letter, goal)? {
                match goal {
                    Goal::Any => return Ok(Some(at)),
                    Goal::Preferred => end = Some(at),
                    Goal::Every => {
                        let first = self.arounds.len() - self.text.len() - 1;
                        self.arounds[first + at] = true;
                    }
                }
            }
            let Some(letter) = letter else { return Ok(end) };
            if end.is_some() && self.following.is_empty() {
                return Ok(end);
            }
            at = if direction == Direction::Forwards { at + letter.len_utf8() } else { at - letter.len_utf8() };
        }
    }

    /// Takes every state over one letter, and says whether a match ends before it.
    #[inline]
    fn visit(&mut self, at: usize, letter: Option<char>, goal: Goal) -> Result<bool, Failure> {
        self.round += 1;
        self.pending.extend(self.following.drain(..).rev());
        let (mut visits, mut is_match) = (0, false);
        while let Some(state) = self.pending.pop() {
            visits += 1;
            if std::mem::replace(&mut self.visited[state], self.round) == self.round {
                continue;
            }
            match &self.states[state] {
                State::Match => {
                    is_match = true;
                    if goal != Goal::Every {
                        self.pending.clear();
                    }
                }
                State::Character(class, next) if letter.is_some_and(|letter| holds(class, letter)) => {
                    self.following.push(*next);
                }
                State::Look(look, next) if self.sees(*look, at) => self.pending.push(*next),
                State::Either(first, second) => self.pending.extend([*second, *first]),
                State::Character(..) | State::Look(..) => {}
            }
        }
        self.budget.spend(visits)?;
        Ok(is_match)
    }

    fn sees(&self, look: Look, at: usize) -> bool {
        match look {
            Look::Start => at == 0,
            Look::End => at == self.text.len(),
            Look::Around(place, must_match) => self.arounds[place * (self.text.len() + 1) + at] == must_match,
        }
    }
}

#[inline]
fn holds(class: &Class, letter: char) -> bool {
    let place = class.partition_point(|&(_, last)| last < letter);
    class.get(place).is_some_and(|&(first, _)| first <= letter)
}
