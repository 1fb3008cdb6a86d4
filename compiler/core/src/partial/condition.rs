//! Whether a node runs, while facts are missing below it.

use std::sync::Arc;

use super::facts::{Known, Questions};
use super::fillings::{self, Fillings};
use super::node::{Missing, Slots};
use crate::budget::Budget;
use crate::error::Error;
use crate::feel::eval::Scope;
use crate::feel::expr::Expr;
use crate::feel::survey::survey_closely;
use crate::policy::OnlyIf;
use crate::value::Value;

pub(super) struct Condition {
    only_if: Arc<OnlyIf>,
    questions: Questions,
}

pub(super) enum Runs {
    Yes,
    No,
    Unknown { missing: Missing, may_fail: bool },
}

impl Condition {
    pub fn new(only_if: Arc<OnlyIf>) -> Self {
        Self { questions: Questions::new(only_if.facts.clone(), only_if.formula.expr.paths().into_iter()), only_if }
    }

    /// It is an error only if the condition is, whatever the missing facts are. `id` is that of the node.
    pub fn runs(&self, id: &str, slots: &Slots<'_>, budget: &Budget) -> Result<Runs, Error> {
        let Self { only_if, questions } = self;
        let source = |name: &str| only_if.sources[only_if.facts.position(name).unwrap_or_default()];
        let known = questions.know(|name| slots.root(source(name)));
        let runs = |truth: &Value| if *truth == Value::Boolean(true) { Runs::Yes } else { Runs::No };
        if questions.missing(&known).next().is_none() {
            let truth = Scope::of_facts(&known.facts).within(budget).run(only_if.formula.planned());
            return Ok(runs(&*only_if.site(id).computed(truth)?));
        }
        let rest = questions.remainder(&only_if.formula.expr, &known);
        if let Some(is_true) = settled(&rest).or_else(|| self.tried(&rest, &known)) {
            return Ok(runs(&is_true.into()));
        }
        // If what is left is a part that fails, which of the facts could spare it is not worked out.
        let read = Some(questions.read_by(&rest.paths())).filter(|read| read.iter().any(|&at| !known.has(at)));
        let lacking = questions.missing(&known).filter(|at| read.as_ref().is_none_or(|read| read.contains(at)));
        let paths = lacking.map(|question| questions.path(question));
        let missing = paths.flat_map(|path| slots.lacking(source(&path.steps[0].name), path)).collect();
        Ok(Runs::Unknown { missing, may_fail: survey_closely(&rest, &[]).may_go_wrong() })
    }

    /// Whether what is left of the condition is true, if each value of the facts that have few gives the same.
    fn tried(&self, rest: &Expr, known: &Known) -> Option<bool> {
        let questions = &self.questions;
        let mut missing = questions.read_by(&rest.paths());
        missing.retain(|&question| !known.has(question));
        let most = fillings::most_for([&self.only_if.formula.expr].into_iter());
        let mut fillings = Fillings::new(questions, known, &missing, most, |path| path.set().cloned())?;
        let mut first = None;
        while let Some(filled) = fillings.next() {
            let is_true = settled(&questions.remainder(rest, filled))?;
            if *first.get_or_insert(is_true) != is_true {
                return None;
            }
        }
        first
    }
}

/// Whether a condition is true, if its bounds tell.
fn settled(condition: &Expr) -> Option<bool> {
    if let Some(truth) = condition.as_literal() {
        return Some(*truth == Value::Boolean(true));
    }
    let surveyed = survey_closely(condition, &[]);
    let may_hold = surveyed.set.contains(&true.into());
    let may_not = condition.nullable || surveyed.set.contains(&false.into());
    (may_hold != may_not && !surveyed.may_go_wrong()).then_some(may_hold)
}
