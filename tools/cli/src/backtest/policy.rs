//! A table or a workflow, and one row of facts under two of them.

use std::path::Path;
use std::sync::Arc;

use spine_core::error::{Error, ErrorKind};
use spine_core::table::Evaluator;
use spine_core::{json, policy};
use spine_project::Loader;
use spine_runtime::workflow::Workflow;

use super::result::{By, Reason};
use super::runs;
use super::tally::{Change, Finding, Side};
use crate::exit::{Exit, Outcome};
use crate::rows::Facts;

pub enum Policy {
    Table(Box<Evaluator>),
    Workflow(Arc<policy::Policy>, Workflow),
}

/// An old policy and a new one of the same kind.
pub enum Versions<'a> {
    Tables([&'a Evaluator; 2]),
    Workflows([&'a Workflow; 2]),
}

impl Policy {
    /// It may be unreviewed, since its reviewer needs the backtest.
    pub fn load(path: &Path) -> Outcome<Self> {
        let policy = Loader::default().one(&crate::diff::workflow_in(path), Loader::policy)?;
        Ok(match policy.lone_table() {
            Some(table) => Self::Table(Box::new(Evaluator::new(table.clone()))),
            None => Self::Workflow(policy.clone(), Workflow::from_checked(policy)),
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Table(evaluator) => format!("{} {}", evaluator.table.id, evaluator.table.version),
            Self::Workflow(workflow, _) => format!("{} {}", workflow.name, workflow.version),
        }
    }

    pub fn facts(&self) -> Facts {
        match self {
            Self::Table(evaluator) => Facts::of(&evaluator.table),
            Self::Workflow(workflow, _) => Facts::by_path(&workflow.facts),
        }
    }
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Policy, new: &'a Policy) -> Outcome<Self> {
        match (old, new) {
            (Policy::Table(old), Policy::Table(new)) => Ok(Self::Tables([old, new])),
            (Policy::Workflow(checked, old), Policy::Workflow(_, new)) => match checked.edges().next() {
                None => Ok(Self::Workflows([old, new])),
                Some((node, _)) => Err(Exit::Invalid.because(format_args!(
                    "`{}` needs an agent's answer, which rows of facts do not hold: use `--records`",
                    node.id
                ))),
            },
            _ => Err(Exit::Invalid.because("compare a table with a table, or a workflow with a workflow")),
        }
    }

    /// Each policy has its own reading of the row, since a CSV cell's JSON depends on its fact's type.
    pub fn compare(&self, case: impl Fn() -> String, [before, after]: [Result<&[u8], Error>; 2]) -> Finding {
        let apart = |reason, why: String| Finding::Apart { case: case(), reason, why };
        let misfit = |error: Error| error.to_string();
        match *self {
            Self::Tables([old, new]) => {
                let facts = after.clone().unwrap_or_default();
                match [(old, before), (new, after)].map(|(table, facts)| decide(table, facts?)) {
                    [Ok(was), Ok(is)] if was.is_same(&is) => Finding::Unchanged,
                    [Ok(was), Ok(is)] => Finding::Changed {
                        case: case(),
                        facts: String::from_utf8_lossy(facts).into_owned(),
                        nodes: vec![Change { node: new.table.id.clone(), old: was, new: is }],
                    },
                    [Ok(_), Err(why)] => apart(Reason::NoLongerFits, misfit(why)),
                    [Err(why), Ok(_)] => apart(Reason::DidNotFit, misfit(why)),
                    [Err(_), Err(why)] => apart(Reason::BadRow, misfit(why)),
                }
            }
            Self::Workflows([old, new]) => {
                let run = |workflow, facts: Result<&[u8], Error>| {
                    runs::first_run(workflow, facts.map_err(misfit)?).map_err(|(_, why)| why)
                };
                match (run(old, before), after) {
                    (Ok(record), Ok(facts)) => runs::compare(case(), &record, Some(facts), new),
                    (Ok(_), Err(why)) => apart(Reason::NoLongerFits, misfit(why)),
                    (Err(was), after) => match run(new, after) {
                        Ok(_) => apart(Reason::DidNotFit, was),
                        Err(why) => apart(Reason::BadRow, why),
                    },
                }
            }
        }
    }
}

/// It fails only if the facts do not fit. Any other error is an outcome to compare.
fn decide(evaluator: &Evaluator, facts: &[u8]) -> Result<Side, Error> {
    let outcome = match evaluator.outcome(&evaluator.table.read_facts(facts)?) {
        Ok(outcome) => outcome,
        Err(error) if error.kind() == ErrorKind::InvalidFacts => return Err(error),
        Err(error) => return Ok(Side::without_verdict(By::Error(error.code().to_owned()))),
    };
    let rules = || outcome.matched.iter().flatten().copied().chain(outcome.rule).collect();
    Ok(Side {
        by: if outcome.is_default { By::Default } else { By::Rules(rules()) },
        outputs: Some(json::written(|out| evaluator.table.write_outputs(&outcome.outputs, out))),
    })
}
