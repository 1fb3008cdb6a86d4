//! Past cases, decided again under a new policy.

mod counted;
mod course;
mod exact;
mod finding;
mod impact;
mod json;
mod records;
mod result;
mod rows;
mod rule;
mod rules;
mod survey;
mod tally;
mod words;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use counted::Results;
pub use exact::Exact;
use finding::{Change, Finding, SetApart};
pub use impact::{Bin, Extreme, Flow, Impact, Spread};
pub use result::{Apart, Backtest, Count, Example, Figures, Group, Move, Pair, Reason, Shift, Source};
use rows::Comparison;
pub use rule::Rule;
pub use rules::By;
use rules::RuleBook;
use spine_core::policy::{Indexed, Node, Policy};
use spine_core::value::Value;
use spine_core::{Date, Decimal, read, text};
use survey::{Known, Survey};
use tally::Tally;
pub use words::{Changed, Told, cases, percent};

use crate::rows::{Batch, Facts, Input, Progress, Row, Scratch};
use crate::{Given, Names, Refusal, files, names};

pub const NO_CASES: &str = "there are no past cases of this policy to decide again";

/// Records are dealt to the cores this many at a time.
const RECORDS_A_TASK: usize = 16;

#[derive(Clone, Copy)]
pub enum Past<'a> {
    /// A folder to search for the records of a workflow's runs.
    Records(&'a Path),
    /// A file of rows, and the policy that decided them.
    Rows { old: &'a Path, rows: &'a Path, given: Given },
}

pub enum RowSource<'a> {
    File(&'a Path),
    /// JSON Lines that are in no file, and what messages call them.
    Lines {
        name: &'a Path,
        text: String,
    },
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub rows: crate::rows::Options,
    /// The day whose values the new policy's dated constants take, in place of each case's own.
    pub as_of: Option<Date>,
    /// The fact or column that groups the cases.
    pub by: Option<&'a str>,
    /// If that is a number: the values at which each group but the first starts.
    pub bands: &'a [Decimal],
    /// The fact or column that says how much each case counts.
    pub weight: Option<&'a str>,
    /// How many examples to keep for each move between rules.
    pub examples: usize,
    /// How many of the cases that are set apart to list for each reason.
    pub listed: usize,
}

/// It refuses an input that holds nothing, since "no case changed" would pass for good news.
pub fn run(
    path: &Path,
    past: Past<'_>,
    options: &Options<'_>,
    progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    if let Past::Rows { old, rows, .. } = past
        && [path, old, rows].into_iter().filter(|path| files::is_stdin(path)).count() > 1
    {
        return Err(Refusal::invalid("only one file can come from standard input"));
    }
    let new = crate::open_as_of(path, options.as_of)?;
    match past {
        Past::Records(folder) => on_records(new, folder, options, progress),
        Past::Rows { old, rows, given } => {
            on_rows([crate::open(old)?, new], [old, path], RowSource::File(rows), given, options, progress)
        }
    }
}

/// The same for a policy that has been opened as of the options' date.
pub fn on_records(
    new: Arc<Policy>,
    folder: &Path,
    options: &Options<'_>,
    progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    if new.lone_table().is_some() {
        return Err(Refusal::invalid("a record is a run of a workflow: give the workflow that uses this table"));
    }
    let names = Names { old: format!("the records in {}", folder.display()), new: names::title(&new) };
    let tally = empty_tally(names, &Results::of(&new, &new), &new, options);
    of_records(folder, &Indexed::new(new), options, tally, progress)
}

/// `versions` are the old and the new, and `paths` where each was read.
pub fn on_rows(
    versions: [Arc<Policy>; 2],
    paths: [&Path; 2],
    rows: RowSource<'_>,
    given: Given,
    options: &Options<'_>,
    progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    let [old, new] = versions.map(Indexed::new);
    if old.policy.lone_table().is_some() != new.policy.lone_table().is_some() {
        return Err(Refusal::invalid("compare a table with a table, or a workflow with a workflow"));
    }
    given.suits(&old.policy)?;
    let names = match options.as_of {
        Some(_) if paths[0] == paths[1] => Names { old: names::title(&old.policy), new: names::title(&new.policy) },
        _ => Names::of([&old.policy, &new.policy], paths),
    };
    let comparison = Comparison::new(&old, &new, given);
    let tally = empty_tally(names, &comparison.results, &new.policy, options);
    of_rows(rows, &comparison, options, tally, progress)
}

impl Backtest {
    /// Refuses one in which nothing was a case of the policy.
    pub fn require_cases(&self) -> Result<(), Refusal> {
        if self.all.compared().cases > 0 || self.apart.iter().any(|apart| apart.reason.is_a_case()) {
            return Ok(());
        }
        let first = self.apart.iter().flat_map(|apart| &apart.listed).next();
        let why = first.map(|(case, why)| format!(": {case}: {why}")).unwrap_or_default();
        Err(Refusal::Invalid(format!("{NO_CASES}{why}")))
    }
}

fn empty_tally(mut names: Names, results: &Results<'_>, new: &Policy, options: &Options<'_>) -> Tally {
    if let Some(day) = options.as_of {
        names.new += &format!(" as of {day}");
    }
    let empty = Backtest {
        names,
        results: if new.lone_table().is_none() { results.names() } else { Vec::new() },
        by: options.by.map(str::to_owned),
        weight: options.weight.map(str::to_owned),
        ..Backtest::default()
    };
    Tally::new(empty, &results.numeric(), options)
}

fn no_cases(path: &Path, kind: &str) -> Refusal {
    Refusal::Invalid(format!("there are no past cases to decide again: {} holds no {kind}", files::name(path)))
}

fn of_rows(
    source: RowSource<'_>,
    comparison: &Comparison<'_>,
    options: &Options<'_>,
    mut tally: Tally,
    progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    let given = comparison.given;
    let versions = &[&*comparison.new.policy, &*comparison.old.policy];
    let facts_of = |indexed: &Indexed| Facts::of(&indexed.policy, given);
    let facts = facts_of(comparison.new).beside(&facts_of(comparison.old));
    let (path, input) = match source {
        RowSource::File(path) => (path, crate::rows::open(path, options.rows, &facts)?),
        RowSource::Lines { name, text } => (name, crate::rows::of_lines(name, text, options.rows)),
    };
    let mut rows = match input {
        Input::Many(rows) => rows,
        Input::One(case) => {
            let text = text::decode(&case).map_err(|error| Refusal::Case(read::undecodable(&error)))?;
            if text.trim().is_empty() {
                return Err(no_cases(path, "rows"));
            }
            let survey = Survey::new(options, &Known { versions, given, rows: None, first: Some(&text) })?;
            let case = text.as_bytes();
            tally.add(comparison.compare(|| path.display().to_string(), case, [Ok(case), Ok(case)], &survey))?;
            return tally.finish();
        }
    };
    let before = rows.converter(&facts_of(comparison.old).beside(&facts))?;
    let after = rows.converter(&facts)?;
    let first = rows.look_ahead()?;
    if rows.is_empty() {
        return Err(no_cases(path, "rows"));
    }
    let known = Known { versions, given, rows: Some((&rows, [&before, &after])), first: first.as_deref() };
    let survey = Survey::new(options, &known)?;
    let work = |batch: Batch| {
        let [mut first, mut second] = [Scratch::default(), Scratch::default()];
        let compare = |row: Row<'_>| {
            let readings = [before.facts(&row, &mut first), after.facts(&row, &mut second)];
            comparison.compare(|| format!("line {}", row.line), row.text, readings, &survey)
        };
        batch.rows().map(compare).collect()
    };
    let mut refusal = None;
    let processed = rows.process(work, |findings| add_all(&mut tally, findings, &mut refusal), progress);
    refusal.map_or(processed, Err)?;
    tally.finish()
}

fn of_records(
    folder: &Path,
    new: &Indexed,
    options: &Options<'_>,
    mut tally: Tally,
    mut progress: impl FnMut(Progress),
) -> Result<Backtest, Refusal> {
    let survey =
        Survey::new(options, &Known { versions: &[&new.policy], given: Given::Facts, rows: None, first: None })?;
    let mut paths = Vec::new();
    records::find(folder, &mut paths).map_err(Refusal::unreadable(folder))?;
    if paths.is_empty() {
        return Err(no_cases(folder, "`.json` files"));
    }
    paths.sort();
    let (mut done, total) = (0, paths.len() as u64);
    let tasks = paths.chunks(RECORDS_A_TASK).map(|task| {
        done += task.len() as u64;
        progress(Progress::Files { done, total });
        Ok(task)
    });
    let book = RuleBook::new(&new.policy);
    let work = |paths: &[PathBuf]| paths.iter().map(|path| records::compare(path, new, &book, &survey)).collect();
    let mut refusal = None;
    let collect = |findings| add_all(&mut tally, findings, &mut refusal);
    let processed = crate::rows::in_order(options.rows.jobs, tasks, work, collect).map_err(Refusal::Interrupted);
    refusal.map_or(processed, Err)?;
    tally.finish()
}

/// The error only stops the workers. `refusal` then says why.
fn add_all(tally: &mut Tally, findings: Vec<Finding>, refusal: &mut Option<Refusal>) -> io::Result<()> {
    *refusal = findings.into_iter().try_for_each(|finding| tally.add(finding)).err();
    if refusal.is_some() { Err(io::ErrorKind::InvalidData.into()) } else { Ok(()) }
}

/// The item for which `is_it` holds, which is added if there is none.
fn entry<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    let place = items.iter().position(is_it).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    });
    &mut items[place]
}

fn recommended(node: &Node, outputs: &[Value]) -> String {
    spine_core::json::written(|out| node.decision().iter().for_each(|node| node.table.write_outputs(outputs, out)))
}

/// A case that waits at `node` in both versions has not had the results above it compared.
/// `changes` are those that it would have if each person accepted.
fn unless_results_await(node: &str, changes: Option<Vec<Change>>) -> Result<(), SetApart> {
    let Some(change) = changes.into_iter().flatten().find(|change| change.is_result) else { return Ok(()) };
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
