//! Thompson's construction. Each part is built after what follows it.

use super::tree::{Parsed, Tree};
use super::{Around, Automaton, Direction, State};

/// A counted repeat is written out, and nested ones multiply.
const MOST_PARTS: usize = 400_000;
const MATCH: usize = 0;

pub(super) fn automaton(parsed: &Parsed) -> Option<Automaton> {
    let mut builder = Builder { states: vec![State::Match], parts: 0 };
    let mut arounds = Vec::new();
    for (tree, direction) in &parsed.arounds {
        arounds.push(Around { start: builder.part(tree, MATCH, *direction)?, direction: *direction });
    }
    let start = builder.part(&parsed.whole, MATCH, Direction::Forwards)?;
    Some(Automaton { states: builder.states, start, arounds })
}

struct Builder {
    states: Vec<State>,
    parts: usize,
}

impl Builder {
    fn add(&mut self, state: State) -> usize {
        self.states.push(state);
        self.states.len() - 1
    }

    /// The state that starts it, if `next` follows.
    fn part(&mut self, tree: &Tree, next: usize, direction: Direction) -> Option<usize> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return None;
        }
        match tree {
            Tree::Character(class) => Some(self.add(State::Character(class.clone(), next))),
            Tree::Look(look) => Some(self.add(State::Look(*look, next))),
            Tree::Sequence(parts) if direction == Direction::Backwards => {
                parts.iter().try_fold(next, |next, part| self.part(part, next, direction))
            }
            Tree::Sequence(parts) => parts.iter().try_rfold(next, |next, part| self.part(part, next, direction)),
            Tree::Choice(parts) => {
                let starts: Vec<_> =
                    parts.iter().map(|part| self.part(part, next, direction)).collect::<Option<_>>()?;
                starts.into_iter().rev().reduce(|others, first| self.add(State::Either(first, others)))
            }
            Tree::Repeat { part, least, most, is_greedy } => {
                let either = |again| if *is_greedy { State::Either(again, next) } else { State::Either(next, again) };
                let mut start = next;
                if let Some(most) = *most {
                    for _ in *least..most {
                        let again = self.part(part, start, direction)?;
                        start = self.add(either(again));
                    }
                } else {
                    // The part leads back here, so the place is taken first and filled in after.
                    start = self.add(State::Match);
                    let again = self.part(part, start, direction)?;
                    self.states[start] = either(again);
                }
                (0..*least).try_fold(start, |next, _| self.part(part, next, direction))
            }
        }
    }
}
