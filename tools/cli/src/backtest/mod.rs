//! `spine backtest`: past cases, decided again under a new policy.

mod layout;
mod numbers;
mod print;

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use spine_core::text::counted;
use spine_core::{Date, Decimal, number};
use spine_project::backtest::{self, NO_CASES, Past, Reason};

use crate::check::Format;
use crate::exit::{self, Exit, Outcome};
use crate::progress;
use crate::rows::Rows;

#[derive(Args)]
#[command(group(ArgGroup::new("past").required(true).args(["records", "input"])))]
pub struct Backtest {
    /// The new table or workflow
    new: PathBuf,
    /// A folder to search for the records of a workflow's past runs
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// The old table or workflow, to decide the same rows with; with `--as-of`, the new one if this is left out
    #[arg(long, value_name = "OLD", requires = "input", conflicts_with = "records")]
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
    pub rows: Rows,
    /// Give the new policy's dated constants their values on this date, in place of each case's
    #[arg(long, value_name = "DATE", value_parser = crate::rows::date)]
    as_of: Option<Date>,
    /// Give a backtest's figures for each value of this fact, or of this column of the rows
    #[arg(long, value_name = "FACT")]
    by: Option<String>,
    /// With --by and a number: make a group below the first of these, and one from each to the next
    #[arg(long, value_name = "N,N", requires = "by", value_delimiter = ',', allow_hyphen_values = true, value_parser = edge)]
    bands: Vec<Decimal>,
    /// Count each case of a backtest as often as this fact, or this column of the rows, says
    #[arg(long, value_name = "FACT")]
    weight: Option<String>,
    /// How many examples a backtest gives for each move between rules
    #[arg(long, value_name = "N", default_value_t = 3)]
    examples: usize,
    /// How many of the cases that a backtest sets apart to list for each reason
    #[arg(long, value_name = "N", default_value_t = 100)]
    list: usize,
}

fn edge(text: &str) -> Result<Decimal, &'static str> {
    number::parse(text.trim()).map_err(|_| "write plain numbers, as in `--bands 1000,2000,5000`")
}

impl Backtest {
    pub fn run(self) -> Outcome {
        let past = match (&self.records, &self.input) {
            (Some(folder), _) => Past::Records(folder),
            (_, Some(rows)) => self.options.past_rows(self.against.as_deref(), &self.new, rows)?,
            (None, None) => return Err(Exit::Invalid.because("give the past cases in `--records` or `--input`")),
        };
        let result = self.options.decide_again(&self.new, past)?;
        exit::print(&if self.format == Format::Json { result.json() } else { print::text(&result) })?;
        let (bad_records, bad_rows) = (result.set_apart(Reason::BadRecord), result.set_apart(Reason::BadRow));
        let compared = result.all.cases().cases - result.set_apart(Reason::OtherWorkflow);
        let some = |count: u64, noun| counted(count as usize, noun);
        if bad_records > 0 {
            Err(Exit::Damaged.because(format_args!("{} could not be replayed", some(bad_records, "file"))))
        } else if bad_rows > 0 {
            Err(Exit::Invalid.because(format_args!("{} fit neither policy", some(bad_rows, "row"))))
        } else if compared == 0 {
            Err(Exit::Invalid.because(NO_CASES))
        } else if self.fail_on_change && compared > result.all.unchanged.cases {
            Err(Exit::Failed.reported())
        } else {
            Ok(())
        }
    }
}

impl Options {
    /// One that was given, and that means nothing without past cases.
    pub fn flag(&self) -> Option<&'static str> {
        let given =
            [("--as-of", self.as_of.is_some()), ("--by", self.by.is_some()), ("--weight", self.weight.is_some())];
        given.into_iter().find(|(_, is_given)| *is_given).map(|(flag, _)| flag)
    }

    /// With `--as-of` and no `old`, the policy is compared with itself on each row's own date.
    pub fn past_rows<'a>(&'a self, old: Option<&'a Path>, new: &'a Path, rows: &'a Path) -> Outcome<Past<'a>> {
        match old.or(self.as_of.map(|_| new)) {
            Some(old) => Ok(Past::Rows { old, rows, given: self.rows.given() }),
            None => {
                Err(Exit::Invalid.because("with `--input`, give the old policy in `--against`, or a date in `--as-of`"))
            }
        }
    }

    pub fn decide_again(&self, new: &Path, past: Past<'_>) -> Outcome<backtest::Backtest> {
        let options = backtest::Options {
            rows: self.rows.options(),
            as_of: self.as_of,
            by: self.by.as_deref(),
            bands: &self.bands,
            weight: self.weight.as_deref(),
            examples: self.examples,
            listed: self.list,
        };
        Ok(backtest::run(new, past, &options, progress::bar())?)
    }
}
