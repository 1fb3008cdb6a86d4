//! Running every case of a test file.

#![allow(missing_docs)]

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use spine_core::json::{self, Json};
use spine_core::table::Evaluator;
use spine_core::text::printable;
use spine_source::Faulty;

use super::case::Case;
use super::coverage::Coverage;
use super::drive;
use super::suite::Suite;
use crate::workflow::Workflow;
use crate::workflow::view::{self, EntryKind, RecordView, VerdictView};
use crate::{Error, Record};

/// It displays as the failed cases, and a count.
pub struct Report {
    pub path: String,
    pub cases: Vec<CaseReport>,
    pub coverage: Coverage,
}

pub struct CaseReport {
    pub name: String,
    /// `path:line:column`.
    pub position: String,
    /// Expected against actual. The case passed if there are none.
    pub differences: Vec<String>,
}

/// Runs a test file against the policy files that it names.
pub fn run_file(path: &Path) -> Result<Report, Faulty> {
    let suite = Suite::load(path)?;
    Ok(match suite.policy.lone_table() {
        Some(table) => {
            let evaluator = Evaluator::new(table.clone());
            suite.run(|case| {
                let outcome = evaluator.evaluate(&table.read_facts(case.input.as_bytes())?)?;
                Ok(json::written(|out| table.write_verdict(&outcome, out)))
            })
        }
        None => {
            let workflow = Workflow::from_checked(suite.policy.clone());
            suite.run(|case| drive::to_record(workflow.start(workflow.read_facts(&case.input)?, drive::NOW)?, case))
        }
    })
}

impl Suite {
    /// `engine` gives the JSON of a table's verdict, or of a workflow's record.
    pub fn run(&self, engine: impl Fn(&Case) -> Result<String, Error>) -> Report {
        let mut coverage = self.coverage.clone();
        let report = |case: &Case| CaseReport {
            name: case.name.clone(),
            position: case.position.clone(),
            differences: self.judge(case, &engine(case), &mut coverage),
        };
        let cases = self.cases.iter().map(report).collect();
        Report { path: self.path.clone(), cases, coverage: Coverage::default().merge(coverage) }
    }

    fn judge(&self, case: &Case, result: &Result<String, Error>, coverage: &mut Coverage) -> Vec<String> {
        // A run that ended in an error may still have reached some rules.
        let text = result.as_deref().unwrap_or_else(|error| error.record().map_or("null", Record::as_json));
        let tape = match view::parse(text) {
            Ok(tape) => tape,
            Err(error) => return vec![format!("the result cannot be read: {error}")],
        };
        let verdicts = match self.verdicts(tape.root()) {
            Ok(verdicts) => verdicts,
            Err(mismatch) => return vec![mismatch],
        };
        for found in &verdicts {
            found.kind.verdicts().for_each(|verdict| coverage.reach(found.table, verdict));
        }
        match (case.error, result) {
            (Some(code), Err(error)) if code == error.code() => Vec::new(),
            (Some(code), Err(error)) => vec![format!("expected the error {code}, got {}: {error}", error.code())],
            (Some(code), Ok(_)) => {
                let outputs = verdicts.last().and_then(|last| last.kind.verdict()?.outputs());
                vec![format!("expected the error {code}, got {}", outputs.map_or("a verdict", Json::source))]
            }
            (None, Err(error)) => vec![format!("expected a verdict, got the error {}: {error}", error.code())],
            (None, Ok(_)) => {
                let differences = case.expectations.iter().filter_map(|expectation| {
                    let node = expectation.node.as_deref();
                    match verdicts.iter().find(|found| found.node == node) {
                        Some(found) => expectation.difference(&found.kind, self.tolerance),
                        None => Some(format!("{}: the node gave no verdict", node.unwrap_or_default())),
                    }
                });
                differences.collect()
            }
        }
    }

    /// It fails if compiled code for some other policy gave the result.
    fn verdicts<'a>(&'a self, result: Json<'a>) -> Result<Vec<Found<'a>>, String> {
        let is_from = |expected: &str, name: Option<Cow<'_, str>>| match name {
            Some(name) if name != expected => Err(format!("the file tests `{expected}`, but the code is for `{name}`")),
            name => Ok(name.is_some()),
        };
        match self.policy.lone_table() {
            Some(table) => {
                let verdict = VerdictView::new(result);
                let found = Found { node: None, table: 0, kind: EntryKind::Policy(verdict) };
                Ok(is_from(&table.id, verdict.table_id())?.then_some(found).into_iter().collect())
            }
            None => {
                let workflow = &self.policy;
                let record = RecordView::new(result);
                is_from(&workflow.name, record.workflow_name())?;
                let found = workflow.decisions().enumerate().filter_map(|(table, (_, node, _))| {
                    Some(Found { node: Some(&node.id), table, kind: record.entry(&node.id)?.kind })
                });
                Ok(found.collect())
            }
        }
    }
}

struct Found<'a> {
    node: Option<&'a str>,
    /// A place in the suite's coverage.
    table: usize,
    kind: EntryKind<'a>,
}

impl Report {
    pub fn failed(&self) -> impl Iterator<Item = &CaseReport> {
        self.cases.iter().filter(|case| !case.differences.is_empty())
    }

    #[track_caller]
    pub(super) fn passed(self) -> Coverage {
        assert!(self.failed().next().is_none(), "\n{self}");
        self.coverage
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for case in self.failed() {
            writeln!(f, "FAIL {}: {}", case.position, printable(&case.name))?;
            case.differences.iter().try_for_each(|difference| writeln!(f, "  {}", printable(difference)))?;
        }
        let failed = self.failed().count();
        write!(f, "{}: {} passed, {failed} failed", printable(&self.path), self.cases.len() - failed)
    }
}
