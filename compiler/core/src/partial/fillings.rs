//! Trying each value of the missing facts that have few.
//!
//! Bounds lose what two values have in common, as in `a - a`. Trying does not. The fillings may include some that
//! cannot occur, such as a null beside its sibling's value, which can only leave a case unknown.

use super::facts::{Known, Questions};
use super::{Answer, Interview};
use crate::domain::Set;
use crate::error::{Error, ErrorKind};
use crate::feel::expr::Expr;
use crate::feel::path::Path;
use crate::feel::survey::few_members;
use crate::invariant::Invariant;
use crate::table::{Table, Then};
use crate::value::Value;

const MOST_FILLINGS: usize = 512;
/// One evaluation of a loop may take the whole budget of a case.
const MOST_FILLINGS_OF_LOOPS: usize = 8;
/// For all the fillings of one case.
const STEPS: usize = 2_000_000;

/// Every combination of the values of some questions.
pub(super) struct Fillings<'a> {
    questions: &'a Questions,
    values: Vec<(usize, Vec<Value>)>,
    known: Known,
    count: usize,
    given: usize,
}

/// How many fillings are worth trying where these expressions are computed.
pub(super) fn most_for<'a>(mut computed: impl Iterator<Item = &'a Expr>) -> usize {
    if computed.any(Expr::has_loop) { MOST_FILLINGS_OF_LOOPS } else { MOST_FILLINGS }
}

/// None are, if a table computes nothing. Its search is then exact.
pub(super) fn most_for_table(table: &Table, is_checked: fn(&Invariant) -> bool) -> usize {
    let columns = table.columns.iter().map(|column| &column.formula.expr);
    let checked = table.invariants.iter().filter(|one| is_checked(one)).flat_map(Invariant::conditions);
    let conditions = checked.filter(|one| one.term.computed.is_some()).map(|one| &one.term.expr);
    let outputs = table.results().flatten().filter_map(Then::formula).map(|formula| &formula.expr);
    let computed: Vec<&Expr> =
        columns.filter(|expr| expr.as_path().is_none()).chain(conditions).chain(outputs).collect();
    if computed.is_empty() { 0 } else { most_for(computed.into_iter()) }
}

impl<'a> Fillings<'a> {
    /// Takes as many of `missing` as have at most `most` combinations, from those with the fewest values.
    /// `range` is what a fact is held to, other than null.
    pub fn new(
        questions: &'a Questions,
        known: &Known,
        missing: &[usize],
        most: usize,
        range: impl Fn(&Path) -> Option<Set>,
    ) -> Option<Self> {
        let values_of = |question: usize| {
            if let Some(values) = known.narrowed(question) {
                return Some(values.to_vec());
            }
            let path = Some(questions.path(question)).filter(|path| path.ty.is_scalar())?;
            let mut values = few_members(&range(path)?, most)?;
            if known.may_be_null(question) && path.nullable_prefix().is_some() {
                values.push(Value::Null);
            }
            Some(values)
        };
        let mut few: Vec<_> = missing.iter().filter_map(|&question| Some((question, values_of(question)?))).collect();
        few.sort_by_key(|(_, values)| values.len());
        let mut values = Vec::new();
        let mut count = 1;
        for (question, own) in few {
            if count * own.len() > most {
                break;
            }
            count *= own.len();
            values.push((question, own));
        }
        (!values.is_empty()).then(|| Self { questions, values, known: known.clone(), count, given: 0 })
    }

    /// The last comes first. Two extremes usually differ, which ends the trial at once.
    pub fn next(&mut self) -> Option<&Known> {
        if self.given == self.count {
            return None;
        }
        let mut number = self.given.checked_sub(1).unwrap_or(self.count - 1);
        self.given += 1;
        for (question, values) in &self.values {
            self.known.give(*question, self.questions.path(*question), values[number % values.len()].clone());
            number /= values.len();
        }
        Some(&self.known)
    }
}

impl Interview {
    /// The outputs, or the kind of error, that every filling comes to, if they all come to the same.
    pub(super) fn tried(&self, known: &Known, missing: &[usize]) -> Option<Result<Answer, Error>> {
        if self.most_fillings == 0 || missing.is_empty() {
            return None;
        }
        let mut fillings = Fillings::new(&self.questions, known, missing, self.most_fillings, |path| self.range(path))?;
        let facts: usize = known.facts.iter().map(Value::weight).sum();
        let steps_for_each = self.table.cost.steps as usize + self.table.rules.len() + facts;
        let mut steps = 0;
        let mut first = None;
        while let Some(filled) = fillings.next() {
            steps += steps_for_each;
            if steps > STEPS {
                return None;
            }
            let outcome = self.searched(filled, &mut steps);
            match (&outcome, &first) {
                // Facts that a column refuses are no way of filling in a case.
                (Err(error), _) if error.kind() == ErrorKind::InvalidFacts => {}
                (Ok(answer), _) if answer.decided().is_none() => return None,
                (_, None) => first = Some(outcome),
                (_, Some(first)) if are_same(first, &outcome) => {}
                _ => return None,
            }
        }
        first
    }

    /// What a fact's shape holds it to, and the columns that are just that fact.
    fn range(&self, path: &Path) -> Option<Set> {
        let formulas = self.table.columns.iter().map(|column| &column.formula);
        let plain = formulas.filter(|formula| formula.expr.as_path() == Some(path));
        Some(plain.fold(path.set()?.clone(), |set, formula| set.intersect(&formula.set)))
    }
}

fn are_same(one: &Result<Answer, Error>, other: &Result<Answer, Error>) -> bool {
    match (one, other) {
        (Ok(one), Ok(other)) => {
            one.decided().zip(other.decided()).is_some_and(|(one, other)| super::outcomes::are_identical(one, other))
        }
        (Err(one), Err(other)) => one.kind() == other.kind(),
        _ => false,
    }
}
