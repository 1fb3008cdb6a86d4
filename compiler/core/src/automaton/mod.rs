//! A regular expression that is matched in counted steps, with no backtracking.
//!
//! The library counts only its backtracks, so a look-ahead, or one search after another, can take time
//! without bound. Here all possible matches advance together, a character at a time, and each
//! look-around is worked out for every position in one pass of its own.

mod build;
mod run;
mod tree;

use std::sync::Arc;

#[derive(Debug)]
pub struct Automaton {
    states: Vec<State>,
    start: usize,
    /// Each comes after those inside it.
    arounds: Vec<Around>,
}

/// Sorted ranges of characters, with both ends included.
type Class = Arc<[(char, char)]>;

/// Each holds the state that follows it.
#[derive(Debug)]
enum State {
    Match,
    Character(Class, usize),
    Look(Look, usize),
    /// The first is preferred.
    Either(usize, usize),
}

#[derive(Clone, Copy, Debug)]
enum Look {
    Start,
    End,
    /// Whether the look-around at this place matches must be as stated.
    Around(usize, bool),
}

#[derive(Debug)]
struct Around {
    start: usize,
    /// A look-ahead is run backwards, so that it ends at each position where it holds.
    direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Direction {
    Forwards,
    Backwards,
}

impl Automaton {
    /// `None` if the pattern, in the library's syntax, is too large or has more than classes, repeats and looks.
    pub fn new(pattern: &str) -> Option<Self> {
        build::automaton(&tree::parse(pattern)?)
    }

    pub fn looks_around(&self) -> bool {
        !self.arounds.is_empty()
    }
}

#[cfg(test)]
mod tests;
