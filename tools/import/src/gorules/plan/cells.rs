//! A condition on a column, as a cell. The plainer the cell, the more the prover sees.

use crate::gorules::term::{Op, Term};

#[derive(Clone)]
pub struct Cell {
    /// What the cell accepts. It is never null, and can be computed for any request.
    pub condition: Term,
    /// The same as unary tests, where it has that form.
    pub tests: Option<Vec<Test>>,
    pub is_negated: bool,
}

#[derive(Clone)]
pub enum Test {
    Compare(&'static str, Term),
    /// The comparisons with its lower end, and with its upper one.
    Range((&'static str, Term), (&'static str, Term)),
}

impl Cell {
    /// For a column that is the condition itself.
    pub fn is_true(condition: Term) -> Self {
        Self { condition, tests: Some(vec![Test::Compare("=", Term::boolean(true))]), is_negated: false }
    }

    pub fn general(condition: Term) -> Self {
        Self { condition, tests: None, is_negated: false }
    }

    /// `if_present` is the condition where the column is not null.
    pub fn of(column: &Term, if_present: Term, accepts_null: bool) -> Self {
        let mut cell =
            Self::general(Term::choose(column.is_present(), if_present.clone(), Term::boolean(accepts_null)));
        let plain = match if_present.as_boolean() {
            Some(accepts_all) => Some((accepts_all, Vec::new())),
            None => plain(column, &if_present),
        };
        if let Some((is_negated, mut tests)) = plain.filter(|_| column.ty.kind.is_scalar()) {
            if column.ty.nullable && accepts_null != is_negated {
                tests.push(Test::Compare("=", Term::null()));
            }
            cell.tests = Some(tests);
            cell.is_negated = is_negated;
        }
        cell
    }

    pub fn rejects_null(&self) -> bool {
        let is_null = |test: &Test| matches!(test, Test::Compare(_, end) if end.ty.kind.is_null());
        self.tests.as_ref().is_some_and(|tests| tests.iter().any(is_null) == self.is_negated)
    }
}

/// Whether it is negated, and its tests.
fn plain(column: &Term, condition: &Term) -> Option<(bool, Vec<Test>)> {
    if let Some(tests) = alternatives(column, condition) {
        return Some((false, tests));
    }
    let mut excluded = Vec::new();
    for conjunct in condition.conjuncts() {
        excluded.extend(alternatives(column, &conjunct.clone().negated())?);
    }
    excluded.iter().all(|test| matches!(test, Test::Compare("=", _))).then_some((true, excluded))
}

fn alternatives(column: &Term, condition: &Term) -> Option<Vec<Test>> {
    let comparison = |term: &Term| match (term.op(), term.parts()) {
        (Op::Infix(sign @ ("=" | "<" | "<=" | ">" | ">=")), [value, end])
            if value == column && end.is_constant() && !end.ty.nullable =>
        {
            Some((*sign, end.clone()))
        }
        _ => None,
    };
    match (condition.op(), condition.parts()) {
        (Op::Or, parts) => {
            Some(parts.iter().map(|part| alternatives(column, part)).collect::<Option<Vec<_>>>()?.concat())
        }
        (Op::Among, [value, constants @ ..]) if value == column => {
            Some(constants.iter().map(|constant| Test::Compare("=", constant.clone())).collect())
        }
        (Op::And, [first, second]) => {
            let mut ends = [comparison(first)?, comparison(second)?];
            ends.sort_by_key(|(sign, _)| sign.starts_with('<'));
            let [lower, upper] = ends;
            // Spine takes a range with nothing in it for a slip.
            let may_be_empty = lower.1.clone().compare(">=", upper.1.clone()).as_boolean() == Some(true);
            (lower.0.starts_with('>') && upper.0.starts_with('<') && !may_be_empty)
                .then(|| vec![Test::Range(lower, upper)])
        }
        _ => comparison(condition).map(|(sign, end)| vec![Test::Compare(sign, end)]),
    }
}
