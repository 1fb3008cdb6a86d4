//! Clauses over variables that are true or false: what follows from them, and what a conflict teaches.

use std::mem;

use super::order::Order;

/// A variable, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal(u32);

impl Literal {
    pub fn new(variable: usize, truth: bool) -> Self {
        Self(2 * variable as u32 + u32::from(!truth))
    }

    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn truth(self) -> bool {
        self.0 & 1 == 0
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub enum Reason {
    Decided,
    Clause(usize),
    /// The rest of a clause that arithmetic gave. They are all false.
    Arithmetic(Vec<Literal>),
}

struct Variable {
    level: usize,
    reason: Reason,
    /// Its last value.
    phase: bool,
    /// Whether it must have a value before the search ends. A gate gets one from its parts.
    is_open: bool,
    is_seen: bool,
}

#[derive(Default)]
pub struct Clauses {
    clauses: Vec<Vec<Literal>>,
    /// For each literal, the clauses that have it among their first two, each with another of its literals.
    watches: Vec<Vec<(usize, Literal)>>,
    /// For each literal.
    values: Vec<Option<bool>>,
    variables: Vec<Variable>,
    pub trail: Vec<Literal>,
    /// Where each level after 0 starts in the trail.
    starts: Vec<usize>,
    propagated: usize,
    order: Order,
    /// Steps that have not been paid for yet.
    pub work: usize,
}

impl Clauses {
    pub fn add_variable(&mut self) -> usize {
        self.variables.push(Variable {
            level: 0,
            reason: Reason::Decided,
            phase: false,
            is_open: false,
            is_seen: false,
        });
        self.watches.extend([Vec::new(), Vec::new()]);
        self.values.extend([None, None]);
        self.order.add_variable();
        self.variables.len() - 1
    }

    pub fn open(&mut self, variable: usize) {
        self.variables[variable].is_open = true;
        self.order.insert(variable);
    }

    pub fn value(&self, literal: Literal) -> Option<bool> {
        self.values[literal.0 as usize]
    }

    pub fn level(&self) -> usize {
        self.starts.len()
    }

    /// The level at which the last of them got its value.
    pub fn level_of(&self, literals: &[Literal]) -> usize {
        literals.iter().map(|literal| self.variables[literal.variable()].level).max().unwrap_or(0)
    }

    /// At level 0. It gives false if the clause cannot hold.
    pub fn add(&mut self, mut clause: Vec<Literal>) -> bool {
        clause.retain(|&literal| self.value(literal) != Some(false));
        clause.sort_unstable();
        clause.dedup();
        match clause[..] {
            _ if clause.iter().any(|&literal| self.value(literal) == Some(true)) => {}
            [] => return false,
            [only] => self.assign(only, Reason::Decided),
            _ => _ = self.watch(clause),
        }
        true
    }

    fn watch(&mut self, clause: Vec<Literal>) -> usize {
        let place = self.clauses.len();
        self.watches[clause[0].0 as usize].push((place, clause[1]));
        self.watches[clause[1].0 as usize].push((place, clause[0]));
        self.clauses.push(clause);
        place
    }

    pub fn assign(&mut self, literal: Literal, reason: Reason) {
        self.values[literal.0 as usize] = Some(true);
        self.values[(literal.0 ^ 1) as usize] = Some(false);
        let variable = &mut self.variables[literal.variable()];
        variable.level = self.starts.len();
        variable.reason = reason;
        variable.phase = literal.truth();
        self.trail.push(literal);
    }

    pub fn begin_level(&mut self) {
        self.starts.push(self.trail.len());
    }

    /// A variable with no value, as it last was.
    pub fn undecided(&mut self) -> Option<Literal> {
        loop {
            let variable = self.order.pop()?;
            self.work += 4;
            let literal = Literal::new(variable, self.variables[variable].phase);
            if self.value(literal).is_none() {
                return Some(literal);
            }
        }
    }

    pub fn go_back(&mut self, level: usize) {
        let Some(&start) = self.starts.get(level) else { return };
        for literal in self.trail.drain(start..) {
            self.values[literal.0 as usize] = None;
            self.values[(literal.0 ^ 1) as usize] = None;
            if self.variables[literal.variable()].is_open || self.order.is_active(literal.variable()) {
                self.order.insert(literal.variable());
            }
        }
        self.starts.truncate(level);
        self.propagated = start;
    }

    /// Assigns whatever the clauses force. An error is a clause that is false.
    pub fn propagate(&mut self) -> Result<(), Vec<Literal>> {
        while self.propagated < self.trail.len() {
            let falsified = !self.trail[self.propagated];
            self.propagated += 1;
            let mut watches = mem::take(&mut self.watches[falsified.0 as usize]);
            self.work += 2 + watches.len();
            let (mut at, mut conflict) = (0, None);
            while at < watches.len() && conflict.is_none() {
                let (place, other) = watches[at];
                if self.value(other) != Some(true) {
                    let Some(first) = self.rewatch(place, falsified) else {
                        watches.swap_remove(at);
                        continue;
                    };
                    watches[at].1 = first;
                    match self.value(first) {
                        Some(true) => {}
                        Some(false) => conflict = Some(self.clauses[place].clone()),
                        None => self.assign(first, Reason::Clause(place)),
                    }
                }
                at += 1;
            }
            self.watches[falsified.0 as usize] = watches;
            if let Some(conflict) = conflict {
                return Err(conflict);
            }
        }
        Ok(())
    }

    /// Has a clause watch another literal. If it cannot or need not, it gives the clause's other watched literal.
    fn rewatch(&mut self, place: usize, falsified: Literal) -> Option<Literal> {
        let clause = &mut self.clauses[place];
        if clause[0] == falsified {
            clause.swap(0, 1);
        }
        let first = clause[0];
        if self.values[first.0 as usize] == Some(true) {
            return Some(first);
        }
        let free = (2..clause.len()).find(|&at| self.values[clause[at].0 as usize] != Some(false));
        self.work += free.unwrap_or(clause.len()) / 8;
        let Some(free) = free else { return Some(first) };
        clause.swap(1, free);
        self.watches[clause[1].0 as usize].push((place, first));
        None
    }

    /// The false literals that forced a variable's value. Its own true literal may be among them.
    fn causes(&self, variable: usize) -> &[Literal] {
        match &self.variables[variable].reason {
            Reason::Decided => &[],
            Reason::Clause(place) => &self.clauses[*place],
            Reason::Arithmetic(rest) => rest,
        }
    }

    /// From a false clause with a literal at this level: a clause that follows, and has only one there, its first.
    pub fn lesson(&mut self, mut causes: Vec<Literal>) -> Vec<Literal> {
        let (mut lesson, mut seen) = (Vec::new(), Vec::new());
        let (mut open, mut at) = (0, self.trail.len());
        let first = loop {
            self.work += 2 * causes.len();
            for cause in causes {
                let variable = &mut self.variables[cause.variable()];
                if variable.level > 0 && !mem::replace(&mut variable.is_seen, true) {
                    seen.push(cause.variable());
                    self.order.bump(cause.variable());
                    if variable.level == self.starts.len() { open += 1 } else { lesson.push(cause) }
                }
            }
            at -= 1;
            while !self.variables[self.trail[at].variable()].is_seen {
                at -= 1;
            }
            open -= 1;
            if open == 0 {
                break !self.trail[at];
            }
            causes = self.causes(self.trail[at].variable()).to_vec();
        };
        // One that the others force adds nothing.
        lesson.retain(|literal| {
            let is_covered = |cause: &Literal| {
                let cause = &self.variables[cause.variable()];
                cause.is_seen || cause.level == 0
            };
            let causes = self.causes(literal.variable());
            causes.is_empty() || !causes.iter().all(is_covered)
        });
        seen.into_iter().for_each(|variable| self.variables[variable].is_seen = false);
        lesson.sort_by_key(|literal| std::cmp::Reverse(self.variables[literal.variable()].level));
        lesson.insert(0, first);
        self.order.decay();
        lesson
    }

    /// At the level of the rest of the lesson, where it forces its first literal.
    pub fn learn(&mut self, lesson: Vec<Literal>) {
        let first = lesson[0];
        let reason = if lesson.len() > 1 { Reason::Clause(self.watch(lesson)) } else { Reason::Decided };
        self.assign(first, reason);
    }

    /// The decisions that a literal's value follows from.
    pub fn decisions_behind(&self, literal: Literal) -> Vec<Literal> {
        let mut is_needed = vec![false; self.variables.len()];
        is_needed[literal.variable()] = true;
        let mut decisions = Vec::new();
        for &assigned in self.trail[self.starts.first().copied().unwrap_or(self.trail.len())..].iter().rev() {
            if is_needed[assigned.variable()] {
                if matches!(self.variables[assigned.variable()].reason, Reason::Decided) {
                    decisions.push(assigned);
                }
                self.causes(assigned.variable()).iter().for_each(|cause| is_needed[cause.variable()] = true);
            }
        }
        decisions
    }
}
