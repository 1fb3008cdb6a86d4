//! Whether an invariant that is checked may yet refuse a case, once its missing facts are in.
//!
//! A case breaks one if it passes every `given` and fails an `expect`. Conditions on columns narrow
//! the search, and those on outputs are put to what it finds.

use std::borrow::Cow;

use super::outcomes::Outcomes;
use super::{Interview, Known, Open, Possible, search};
use crate::error::{Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::invariant::{Condition, Invariant, Term};
use crate::value::Value;

/// A condition, and whether a case that breaks the invariant passes it.
type Requirement<'a> = (&'a Condition, bool);

/// What is known of a case before its rule is.
#[derive(Clone, Copy)]
pub(super) struct SoFar<'a> {
    pub interview: &'a Interview,
    pub known: &'a Known,
    pub columns: &'a [Cow<'a, Value>],
}

impl<'a> SoFar<'a> {
    /// Fails if these outputs break an invariant whatever the missing facts are.
    pub fn check(self, outputs: &[Value]) -> Result<(), Error> {
        self.invariants().try_for_each(|invariant| invariant.check(|term| self.value(term, outputs)))
    }

    /// Adds the error, and the facts that it hangs on, for each invariant that may be broken.
    pub fn add_refusals(self, open: &[Open<'_>], outcomes: &mut Outcomes<'_>) {
        for invariant in self.invariants() {
            for expected in invariant.expected() {
                let given = invariant.given.iter().map(|given| (given, true));
                let requirements: Vec<Requirement<'_>> = given.chain([(expected, false)]).collect();
                if self.may_meet(&requirements, open, &mut outcomes.steps) {
                    outcomes.add(Possible::Error(ErrorKind::BrokenInvariant));
                    outcomes.missing.extend(requirements.iter().flat_map(|(one, _)| self.lacking(&one.term)));
                }
            }
        }
    }

    fn invariants(self) -> impl Iterator<Item = &'a Invariant> {
        self.interview.table.invariants.iter().filter(move |invariant| (self.interview.is_checked)(invariant))
    }

    fn lacking(self, term: &Term) -> Vec<usize> {
        self.interview.lacking(&term.expr, self.known)
    }

    /// `None` if it is not known yet.
    fn value(self, term: &Term, outputs: &[Value]) -> Option<Value> {
        term.in_table(Scope::new(&self.known.facts, self.columns), outputs).filter(|_| self.lacking(term).is_empty())
    }

    fn may_meet(self, requirements: &[Requirement<'_>], open: &[Open<'_>], steps: &mut usize) -> bool {
        let mut open = open.to_vec();
        for &(Condition { term, cell }, passes) in requirements {
            if self.value(term, &[]).is_some_and(|value| cell.accepts(&value) != passes) {
                return false;
            }
            let (table, index) = (&self.interview.table, &self.interview.index);
            let expr = table.without_columns(&term.expr);
            for open in &mut open {
                let dimension = &index.dimensions[open.dimension];
                let formula = &table.columns[dimension.columns[0]].formula;
                if formula.expr.op == expr.op {
                    open.classes = open.classes.intersection(&dimension.classes.meeting(&formula.set, cell, passes));
                }
            }
        }
        if open.iter().any(|open| open.classes.is_empty()) {
            return false;
        }
        let mut outcomes = Outcomes::new(self.interview, self.known, self.columns);
        search::explore(self.interview, &open, self.columns, &mut outcomes);
        *steps += outcomes.steps;
        outcomes.possible.iter().any(|outcome| requirements.iter().all(|one| self.may_give(outcome, *one)))
    }

    fn may_give(self, outcome: &Possible, (Condition { term, cell }, passes): Requirement<'_>) -> bool {
        let value = match (outcome, term.output()) {
            (Possible::Error(_), _) => return false,
            (Possible::Outputs(outputs), _) => self.value(term, outputs),
            (Possible::Computed(outputs), Some(place)) => outputs[place].clone().ok(),
            (Possible::Computed(_), None) => None,
        };
        value.is_none_or(|value| cell.accepts(&value) == passes)
    }
}
