//! One row, decided under two versions of a policy.

use spine_core::error::{Error, ErrorKind};
use spine_core::json;
use spine_core::policy::{Ending, Indexed, Response};
use spine_core::value::Value;

use super::course::{Course, Results};
use super::result::Reason;
use super::tally::{Change, Finding};
use super::{SetApart, another_question, recommended, unless_results_await};
use crate::evaluate::{self, Decided};
use crate::{Case, Given};

pub struct Comparison<'a> {
    pub old: &'a Indexed,
    pub new: &'a Indexed,
    pub results: Results<'a>,
    pub given: Given,
}

impl Comparison<'_> {
    /// Each policy has its own reading of the row, since a CSV cell's JSON depends on its fact's type.
    pub fn compare(&self, case: impl Fn() -> String, [before, after]: [Result<&[u8], Error>; 2]) -> Finding {
        let rows = [before.clone().unwrap_or_default(), after.clone().unwrap_or_default()];
        if self.is_same_by_tables(rows) == Some(true) {
            return Finding::Unchanged;
        }
        let changes = match [self.decide(self.old, before), self.decide(self.new, after)] {
            [Ok(old), Ok(new)] => self.changes(&old, &new, rows),
            [_, Err(why)] | [Err(why), Ok(_)] if why.kind() == ErrorKind::AgentUnreachable => {
                Err((Reason::NeedsAgent, why.to_string()))
            }
            [Ok(_), Err(why)] if why.kind() == ErrorKind::InvalidDecision => {
                Err((Reason::NeedsPerson, why.to_string()))
            }
            [Ok(_), Err(why)] => Err((Reason::NoLongerFits, why.to_string())),
            [Err(why), Ok(_)] => Err((Reason::DidNotFit, why.to_string())),
            [Err(_), Err(why)] => Err((Reason::BadRow, why.to_string())),
        };
        Finding::of(changes, case, rows[1])
    }

    /// Most rows are unchanged, and a table on its own can show that in half the time. `None` if it cannot.
    fn is_same_by_tables(&self, [before, after]: [&[u8]; 2]) -> Option<bool> {
        let outputs = |indexed: &Indexed, row| {
            let table = indexed.policy.lone_table()?;
            let case = self.read(indexed, row).ok()?;
            let outcome = indexed.evaluator(0).outcome(&case.values).ok()?;
            Some(json::written(|out| table.write_outputs(&outcome.outputs, out)))
        };
        Some(outputs(self.old, before)? == outputs(self.new, after)?)
    }

    /// It fails only if the row does not fit. Any other error is an outcome to compare.
    fn decide<'a>(&self, indexed: &'a Indexed, row: Result<&[u8], Error>) -> Result<Decided<'a>, Error> {
        let decided = evaluate::decide(indexed, self.read(indexed, row?)?);
        match decided.evaluation.error() {
            Some(error) if matches!(error.kind(), ErrorKind::InvalidFacts | ErrorKind::InvalidDecision) => {
                Err(error.clone())
            }
            _ => Ok(decided),
        }
    }

    /// A row may have answers for a node that only one version has.
    fn read(&self, indexed: &Indexed, row: &[u8]) -> Result<Case, Error> {
        Case::read_among(&indexed.policy, &[&self.old.policy, &self.new.policy], row, self.given)
    }

    fn changes(&self, old: &Decided<'_>, new: &Decided<'_>, rows: [&[u8]; 2]) -> Result<Vec<Change>, SetApart> {
        let changes = || {
            let [old, new] = [old, new].map(|decided| Course::of(decided.policy, &decided.evaluation));
            old.changes_to(&new, &self.results)
        };
        let Some((node, now)) = question(new) else { return Ok(changes()) };
        let before = question(old).filter(|(asked, _)| *asked == node).map(|(_, recommended)| recommended);
        if before.as_ref() != Some(&now) {
            return Err(another_question(node, before.as_deref(), &now));
        }
        let changes = changes();
        if changes.is_empty() { unless_results_await(node, self.changes_if_accepted(rows)) } else { Ok(changes) }
    }

    fn changes_if_accepted(&self, [before, after]: [&[u8]; 2]) -> Option<Vec<Change>> {
        let course = |indexed, row| {
            let Case { values, decisions } = self.read(indexed, row).ok()?;
            let mut answered = decisions.people(&indexed.policy);
            let people = |place: usize, outputs: &[Value]| Ok(answered(place, outputs)?.or(Some(Response::Accepts)));
            Some(Course::of(&indexed.policy, &indexed.evaluate(values, people)))
        };
        Some(course(self.old, before)?.changes_to(&course(self.new, after)?, &self.results))
    }
}

/// The node that waits for its person, and what it recommends.
fn question<'a>(decided: &Decided<'a>) -> Option<(&'a str, String)> {
    let Ending::Waiting(place) = decided.evaluation.ending else { return None };
    let node = &decided.policy.nodes[place];
    Some((&node.id, recommended(node, &decided.evaluation.recommendation()?.outputs)))
}
