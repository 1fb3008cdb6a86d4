//! `spine eval`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use spine_core::Date;
use spine_core::text::counted;
use spine_project::evaluate::{Answerer, Mode};
use spine_project::rows::{self, Input};

use crate::exit::{self, Exit, Outcome};
use crate::progress;
use crate::rows::{Rows, refuse_stdin_twice};

#[derive(Args)]
pub struct Eval {
    /// The table or workflow; `-` is standard input
    policy: PathBuf,
    /// The facts: one JSON object, JSON Lines or CSV; `-` is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    #[command(flatten)]
    rows: Rows,
    /// Give dated constants their values on this date, in place of each row's
    #[arg(long, value_name = "DATE", value_parser = crate::rows::date)]
    as_of: Option<Date>,
    /// Take absent facts as not known yet: decide if they cannot matter, and otherwise list those that can
    #[arg(long)]
    partial: bool,
    /// Before each verdict, print a line for each rule, with the cell that ruled it out
    #[arg(long, conflicts_with = "partial")]
    explain: bool,
}

impl Eval {
    pub fn run(self) -> Outcome {
        refuse_stdin_twice(&self.policy, &self.input)?;
        let mode = match (self.partial, self.explain) {
            (true, _) => Mode::Partial,
            (_, true) => Mode::Explain,
            _ => Mode::Verdict,
        };
        let answerer = Answerer::new(spine_project::open_reviewed(&self.policy, self.as_of)?, mode, self.rows.given())?;
        match rows::open(&self.input, self.rows.options(), &answerer.facts())? {
            Input::One(case) => one(&answerer, &case),
            Input::Many(rows) => many(&answerer, *rows),
        }
    }
}

fn one(answerer: &Answerer, case: &[u8]) -> Outcome {
    let mut out = String::new();
    if let Err(error) = answerer.write(case, &mut out) {
        _ = exit::print(&out);
        return Err(error.into());
    }
    exit::print(&(out + "\n"))
}

/// The exit code is that of the first row that fails.
fn many(answerer: &Answerer, rows: rows::Rows) -> Outcome {
    // On one terminal, the bar and the answers would overwrite each other.
    let mut bar = (!io::stdout().is_terminal()).then(progress::bar);
    let summary = rows.answer(answerer, io::stdout(), move |progress| bar.iter_mut().for_each(|bar| bar(progress)))?;
    let Some(kind) = summary.first_failure else { return Ok(()) };
    Err(Exit::of(kind).because(format_args!("{} of {} failed", summary.failed, counted(summary.rows as usize, "row"))))
}
