//! One row, decided under two versions of a policy.

use spine_core::error::{Error, ErrorKind};
use spine_core::json;
use spine_core::policy::{Ending, Indexed, Response};
use spine_core::value::Value;

use super::counted::Results;
use super::course::Course;
use super::finding::{Change, Compared, Finding, SetApart};
use super::result::Reason;
use super::rules::RuleBook;
use super::survey::Survey;
use super::{another_question, recommended, unless_results_await};
use crate::evaluate::{self, Decided};
use crate::{Case, Given};

pub struct Comparison<'a> {
    pub old: &'a Indexed,
    pub new: &'a Indexed,
    /// The old and the new.
    books: [RuleBook<'a>; 2],
    pub results: Results<'a>,
    pub given: Given,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Indexed, new: &'a Indexed, given: Given) -> Self {
        let books = [old, new].map(|indexed| RuleBook::new(&indexed.policy));
        Self { old, new, books, results: Results::of(&old.policy, &new.policy), given }
    }
}

impl Comparison<'_> {
    /// Each policy has its own reading of the row, since a CSV cell's JSON depends on its fact's type.
    pub fn compare(
        &self,
        case: impl Fn() -> String,
        row: &[u8],
        readings: [Result<&[u8], Error>; 2],
        survey: &Survey<'_>,
    ) -> Finding {
        let rows = readings.clone().map(Result::unwrap_or_default);
        Finding::new(self.compared(readings, rows), case, rows[1], || survey.place(rows, row))
    }

    fn compared(&self, [before, after]: [Result<&[u8], Error>; 2], rows: [&[u8]; 2]) -> Result<Compared, SetApart> {
        if let Some(outputs) = self.same_by_tables(rows) {
            return Ok(Compared {
                changes: Vec::new(),
                amounts: self.results.amounts(|_| [Some(outputs.as_str()); 2]),
            });
        }
        match [self.decide(self.old, before), self.decide(self.new, after)] {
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
        }
    }

    /// Most rows are unchanged, and a table on its own can show that in half the time. It gives their outputs.
    fn same_by_tables(&self, [before, after]: [&[u8]; 2]) -> Option<String> {
        let outputs = |indexed: &Indexed, row| {
            let table = indexed.policy.lone_table()?;
            let case = self.read(indexed, row).ok()?;
            let outcome = indexed.evaluator(0).outcome(&case.values).ok()?;
            Some(json::written(|out| table.write_outputs(&outcome.outputs, out)))
        };
        let old = outputs(self.old, before)?;
        outputs(self.new, after).filter(|new| *new == old)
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

    fn changes(&self, old: &Decided<'_>, new: &Decided<'_>, rows: [&[u8]; 2]) -> Result<Compared, SetApart> {
        let [old_book, new_book] = &self.books;
        let compare =
            || Course::of(old_book, &old.evaluation).compare(&Course::of(new_book, &new.evaluation), &self.results);
        let Some((node, now)) = question(new) else { return Ok(compare()) };
        let before = question(old).filter(|(asked, _)| *asked == node).map(|(_, recommended)| recommended);
        if before.as_ref() != Some(&now) {
            return Err(another_question(node, before.as_deref(), &now));
        }
        let compared = compare();
        if compared.changes.is_empty() {
            unless_results_await(node, self.changes_if_accepted(rows))?;
        }
        Ok(compared)
    }

    fn changes_if_accepted(&self, [before, after]: [&[u8]; 2]) -> Option<Vec<Change>> {
        let course = |indexed, book, row| {
            let Case { values, decisions } = self.read(indexed, row).ok()?;
            let mut answered = decisions.people(&indexed.policy);
            let people = |place: usize, outputs: &[Value]| Ok(answered(place, outputs)?.or(Some(Response::Accepts)));
            Some(Course::of(book, &indexed.evaluate(values, people)))
        };
        let [old_book, new_book] = &self.books;
        Some(course(self.old, old_book, before)?.changes_to(&course(self.new, new_book, after)?, &self.results))
    }
}

/// The node that waits for its person, and what it recommends.
fn question<'a>(decided: &Decided<'a>) -> Option<(&'a str, String)> {
    let Ending::Waiting(place) = decided.evaluation.ending else { return None };
    let node = &decided.policy.nodes[place];
    Some((&node.id, recommended(node, &decided.evaluation.recommendation()?.outputs)))
}
