//! Past cases, decided again under a new policy.

mod course;
mod json;
mod records;
mod result;
mod rows;
mod tally;

use std::io;
use std::path::{Path, PathBuf};

use course::Results;
pub use result::{Apart, Backtest, By, Example, Move, Pair, Reason, Shift, cases};
use rows::Comparison;
use spine_core::policy::{Indexed, Node, Policy};
use spine_core::value::Value;
use spine_core::{Date, read, text};
use tally::{Change, Finding, Tally};

use crate::rows::{Batch, Facts, Input, Progress, Row, Scratch};
use crate::{Given, Refusal, files};

/// Records are dealt to the cores this many at a time.
const RECORDS_A_TASK: usize = 16;

#[derive(Clone, Copy)]
pub enum Past<'a> {
    /// A folder to search for the records of a workflow's runs.
    Records(&'a Path),
    /// A file of rows, and the policy that decided them.
    Rows { old: &'a Path, rows: &'a Path, given: Given },
}

#[derive(Clone, Copy)]
pub struct Options {
    pub rows: crate::rows::Options,
    /// The day whose values the new policy's dated constants take, in place of each case's own.
    pub as_of: Option<Date>,
    /// How many examples to keep for each move between rules.
    pub examples: usize,
    /// How many of the cases that are set apart to list for each reason.
    pub listed: usize,
}

pub fn run(new: &Path, past: Past<'_>, options: Options, progress: impl FnMut(Progress)) -> Result<Backtest, Refusal> {
    if let Past::Rows { old, rows, .. } = past
        && [new, old, rows].into_iter().filter(|path| files::is_stdin(path)).count() > 1
    {
        return Err(Refusal::invalid("only one file can come from standard input"));
    }
    let new = Indexed::new(crate::open_as_of(new, options.as_of)?);
    let title = |policy: &Policy| format!("{} {}", policy.name, policy.version);
    let tally = |old_title, old: &Policy| {
        let is_workflow = new.policy.lone_table().is_none();
        let results = if is_workflow { Results::of(old, &new.policy).names() } else { Vec::new() };
        let as_of = options.as_of.map(|day| format!(" as of {day}")).unwrap_or_default();
        let empty = Backtest { old: old_title, new: title(&new.policy) + &as_of, results, ..Backtest::default() };
        Tally::new(empty, options.examples, options.listed)
    };
    match past {
        Past::Records(_) if new.policy.lone_table().is_some() => {
            Err(Refusal::invalid("a record is a run of a workflow: give the workflow that uses this table"))
        }
        Past::Records(folder) => {
            let tally = tally(format!("the records in {}", folder.display()), &new.policy);
            of_records(folder, &new, options, tally, progress)
        }
        Past::Rows { old, rows, given } => {
            let old = Indexed::new(crate::open(old)?);
            if old.policy.lone_table().is_some() != new.policy.lone_table().is_some() {
                return Err(Refusal::invalid("compare a table with a table, or a workflow with a workflow"));
            }
            given.suits(&old.policy)?;
            let comparison = Comparison { old: &old, new: &new, results: Results::of(&old.policy, &new.policy), given };
            of_rows(rows, &comparison, options, tally(title(&old.policy), &old.policy), progress)
        }
    }
}

fn of_rows(
    path: &Path,
    comparison: &Comparison<'_>,
    options: Options,
    mut tally: Tally,
    progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    let facts_of = |indexed: &Indexed| Facts::of(&indexed.policy, comparison.given);
    let facts = facts_of(comparison.new).beside(&facts_of(comparison.old));
    let rows = match crate::rows::open(path, options.rows, &facts)? {
        Input::Many(rows) => rows,
        Input::One(case) => {
            let text = text::decode(&case).map_err(|error| Refusal::Case(read::undecodable(&error)))?;
            tally.add(comparison.compare(|| path.display().to_string(), [Ok(text.as_bytes()), Ok(text.as_bytes())]));
            return Ok(tally.finish());
        }
    };
    let before = rows.converter(&facts_of(comparison.old).beside(&facts))?;
    let after = rows.converter(&facts)?;
    let work = |batch: Batch| {
        let [mut first, mut second] = [Scratch::default(), Scratch::default()];
        let compare = |row: Row<'_>| {
            let readings = [before.facts(&row, &mut first), after.facts(&row, &mut second)];
            comparison.compare(|| format!("line {}", row.line), readings)
        };
        batch.rows().map(compare).collect()
    };
    rows.process(work, |findings| tally.add_all(findings), progress)?;
    Ok(tally.finish())
}

fn of_records(
    folder: &Path,
    new: &Indexed,
    options: Options,
    mut tally: Tally,
    mut progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    let mut paths = Vec::new();
    records::find(folder, &mut paths).map_err(Refusal::unreadable(folder))?;
    paths.sort();
    let (mut done, total) = (0, paths.len() as u64);
    let tasks = paths.chunks(RECORDS_A_TASK).map(|task| {
        done += task.len() as u64;
        progress(Progress::Files { done, total });
        Ok(task)
    });
    let work = |paths: &[PathBuf]| paths.iter().map(|path| records::compare(path, new)).collect();
    crate::rows::in_order(options.rows.jobs, tasks, work, |findings| tally.add_all(findings))
        .map_err(Refusal::Interrupted)?;
    Ok(tally.finish())
}

impl Tally {
    fn add_all(&mut self, findings: Vec<Finding>) -> io::Result<()> {
        findings.into_iter().for_each(|finding| self.add(finding));
        Ok(())
    }
}

/// Why a case could not be decided again.
type SetApart = (Reason, String);

fn recommended(node: &Node, outputs: &[Value]) -> String {
    spine_core::json::written(|out| node.decision().iter().for_each(|node| node.table.write_outputs(outputs, out)))
}

/// A case that waits at `node` in both versions has not had the results above it compared.
/// `changes` are those that it would have if each person accepted.
fn unless_results_await(node: &str, changes: Option<Vec<Change>>) -> Result<Vec<Change>, SetApart> {
    let Some(change) = changes.into_iter().flatten().find(|change| change.is_result) else { return Ok(Vec::new()) };
    let why = format!("`{node}`: the case has no answer, and `{}` changes if its person accepts", change.node);
    Err((Reason::NeedsPerson, why))
}

/// `before` is what the person at this node was asked about, if anyone was.
fn another_question(node: &str, before: Option<&str>, now: &str) -> SetApart {
    let why = match before {
        Some(before) => format!("`{node}`: the table recommended {before}, and now recommends {now}"),
        None => format!("`{node}`: nobody was asked, and now the table recommends {now}"),
    };
    (Reason::NeedsPerson, why)
}
