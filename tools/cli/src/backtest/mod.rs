//! `spine backtest`: past cases, decided again under a new policy.

mod policy;
mod print;
pub mod result;
mod runs;
mod tally;

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{ArgGroup, Args};
use policy::{Policy, Versions};
pub use print::cases;
use result::Reason;
use spine_runtime::workflow::Workflow;
use tally::{Finding, Tally};

use crate::check::Format;
use crate::exit::{self, Exit, Failure, Outcome, counted};
use crate::rows::{self, Batch, Input, Progress, Scratch};

/// Records are dealt to the cores this many at a time.
const RECORDS_A_TASK: usize = 16;

#[derive(Args)]
#[command(group(ArgGroup::new("past").required(true).args(["records", "against"])))]
pub struct Backtest {
    /// The new table or workflow
    new: PathBuf,
    /// A folder to search for the records of a workflow's past runs
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// The old table or workflow, to decide the same rows with
    #[arg(long, value_name = "OLD", requires = "input")]
    against: Option<PathBuf>,
    /// The rows of facts, as JSON Lines or CSV; `-` is standard input
    #[arg(long, short, value_name = "ROWS", conflicts_with = "records")]
    input: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
    /// Exit with 1 if any case changes, or cannot be decided again
    #[arg(long)]
    fail_on_change: bool,
    /// With `json`, the result is one object
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Args)]
#[group(id = "backtest-options")]
pub struct Options {
    #[command(flatten)]
    rows: rows::Options,
    /// How many examples a backtest gives for each move between rules
    #[arg(long, value_name = "N", default_value_t = 3)]
    examples: usize,
    /// How many of the cases that a backtest sets apart to list for each reason
    #[arg(long, value_name = "N", default_value_t = 100)]
    list: usize,
}

#[derive(Clone, Copy)]
pub enum Past<'a> {
    Records(&'a Path),
    Rows { old: &'a Path, rows: &'a Path },
}

impl Backtest {
    pub fn run(self) -> Outcome {
        let past = match (&self.records, self.against.as_ref().zip(self.input.as_ref())) {
            (Some(folder), _) => Past::Records(folder),
            (_, Some((old, rows))) => Past::Rows { old, rows },
            _ => return Err(Exit::Invalid.because("give `--records`, or `--against` and `--input`")),
        };
        let result = self.options.decide_again(&self.new, past)?;
        exit::print(&if self.format == Format::Json { result.json() } else { result.text() })?;
        let count = |reason| result.apart.iter().find(|apart| apart.reason == reason).map_or(0, |apart| apart.cases);
        let (bad_records, bad_rows) = (count(Reason::BadRecord), count(Reason::BadRow));
        let compared = result.cases - count(Reason::OtherWorkflow);
        let some = |count: u64, noun| counted(count as usize, noun);
        if bad_records > 0 {
            Err(Exit::Damaged.because(format_args!("{} could not be replayed", some(bad_records, "file"))))
        } else if bad_rows > 0 {
            Err(Exit::Invalid.because(format_args!("{} fit neither policy", some(bad_rows, "row"))))
        } else if compared == 0 {
            Err(Exit::Invalid.because("there are no past cases of this policy to decide again"))
        } else if self.fail_on_change && compared > result.unchanged {
            Err(Exit::Failed.reported())
        } else {
            Ok(())
        }
    }
}

impl Options {
    pub fn decide_again(&self, new: &Path, past: Past<'_>) -> Outcome<result::Backtest> {
        if let Past::Rows { old, rows } = past
            && [new, old, rows].into_iter().filter(|path| *path == Path::new("-")).count() > 1
        {
            return Err(Exit::Invalid.because("only one file can come from standard input"));
        }
        let new = Policy::load(new)?;
        let tally = |old| Tally::new(old, new.title(), self.examples, self.list);
        let tally = match (past, &new) {
            (Past::Records(folder), Policy::Workflow(_, workflow)) => {
                self.of_records(folder, workflow, tally(format!("the records in {}", folder.display())))?
            }
            (Past::Rows { old, rows }, _) => {
                let old = Policy::load(old)?;
                self.of_rows(rows, &old, &new, tally(old.title()))?
            }
            _ => {
                return Err(
                    Exit::Invalid.because("a record is a run of a workflow: give the workflow that uses this table")
                );
            }
        };
        Ok(tally.finish())
    }

    fn of_rows(&self, input: &Path, old: &Policy, new: &Policy, mut tally: Tally) -> Outcome<Tally> {
        let (versions, facts) = (Versions::new(old, new)?, new.facts().beside(&old.facts()));
        let rows = match rows::open(input, self.rows, &facts)? {
            Input::Many(rows) => rows,
            Input::One(case) => {
                let text = spine_core::text::decode(&case).map_err(|error| spine_core::read::undecodable(&error))?;
                tally.add(versions.compare(|| input.display().to_string(), [Ok(text.as_bytes()), Ok(text.as_bytes())]));
                return Ok(tally);
            }
        };
        let (before, after) = (rows.converter(&old.facts().beside(&facts))?, rows.converter(&facts)?);
        let work = |batch: Batch| {
            let [mut first, mut second] = [Scratch::default(), Scratch::default()];
            let compare = |row: rows::Row<'_>| {
                let facts = [before.facts(&row, &mut first), after.facts(&row, &mut second)];
                versions.compare(|| format!("line {}", row.line), facts)
            };
            batch.rows().map(compare).collect::<Vec<_>>()
        };
        rows.progress.show();
        rows.process(work, |findings| tally.add_all(findings))?;
        Ok(tally)
    }

    fn of_records(&self, folder: &Path, new: &Workflow, mut tally: Tally) -> Outcome<Tally> {
        let mut paths = Vec::new();
        find_records(folder, &mut paths).map_err(|error| Failure::unreadable(folder, &error))?;
        paths.sort();
        let progress = Progress::of_files(paths.len());
        progress.show();
        let tasks = paths.chunks(RECORDS_A_TASK).inspect(|paths| progress.files(paths.len())).map(Ok);
        let work = |paths: &[PathBuf]| paths.iter().map(|path| of_record(path, new)).collect();
        rows::in_order(self.rows.jobs, tasks, work, |findings| tally.add_all(findings))?;
        Ok(tally)
    }
}

impl Tally {
    fn add_all(&mut self, findings: Vec<Finding>) -> io::Result<()> {
        findings.into_iter().for_each(|finding| self.add(finding));
        Ok(())
    }
}

/// A record is replayed first, so that nothing is compared with a verdict that was never given.
fn of_record(path: &Path, new: &Workflow) -> Finding {
    let case = path.display().to_string();
    let bytes = crate::replay::read(path).map_err(|error| error.to_string());
    match bytes.and_then(|bytes| spine_runtime::replay(bytes).map_err(|error| error.to_string())) {
        Err(why) => Finding::Apart { case, reason: Reason::BadRecord, why },
        Ok(old) => match runs::workflow_name(old.record()).filter(|name| name != new.name()) {
            Some(name) => {
                Finding::Apart { case, reason: Reason::OtherWorkflow, why: format!("it is a run of `{name}`") }
            }
            None => runs::compare(case, old.record(), None, new),
        },
    }
}

/// Every `*.json` that is not hidden. Links to folders are not followed, so there can be no cycle.
fn find_records(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    if folder.is_file() {
        found.push(folder.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            find_records(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
            && !entry.file_name().as_encoded_bytes().starts_with(b".")
        {
            found.push(path);
        }
    }
    Ok(())
}
