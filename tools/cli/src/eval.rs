//! `spine eval`.

use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::error::Error;
use spine_core::partial::Interview;
use spine_core::table::Evaluator;
use spine_project::Loader;

use crate::exit::{self, Exit, Outcome};
use crate::explain;
use crate::rows::{self, Facts, Input};

#[derive(Args)]
pub struct Eval {
    /// The table; `-` is standard input
    table: PathBuf,
    /// The facts: one JSON object, JSON Lines or CSV; `-` is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    #[command(flatten)]
    rows: rows::Options,
    /// Take absent facts as not known yet: decide if they cannot matter, and otherwise list those that can
    #[arg(long)]
    partial: bool,
    /// Before each verdict, print a line for each rule, with the cell that ruled it out
    #[arg(long, conflicts_with = "partial")]
    explain: bool,
}

impl Eval {
    pub fn run(self) -> Outcome {
        if self.table == Path::new("-") && self.input == self.table {
            return Err(Exit::Invalid.because("the table and the facts cannot both come from standard input"));
        }
        let table = Loader::runnable_table(&self.table)?;
        if self.partial {
            let interview = Interview::new(table);
            return self.answer(&Facts::of(&interview.table).all_optional(), |facts, out| {
                interview.answer(&interview.read(facts)?).map(|answer| interview.write(&answer, out))
            });
        }
        if self.explain {
            return self
                .answer(&Facts::of(&table), |facts, out| explain::write(&table, &table.read_facts(facts)?, out));
        }
        let evaluator = Evaluator::new(table);
        self.answer(&Facts::of(&evaluator.table), |facts, out| {
            evaluator.write_verdict(&evaluator.table.read_facts(facts)?, out)
        })
    }

    /// Prints what `answer` writes for the JSON of each case.
    fn answer(&self, known: &Facts, answer: impl Fn(&[u8], &mut String) -> Result<(), Error> + Sync) -> Outcome {
        match rows::open(&self.input, self.rows, known)? {
            Input::One(facts) => {
                let mut out = String::new();
                if let Err(error) = answer(&facts, &mut out) {
                    rows::drop_unfinished_line(&mut out);
                    _ = exit::print(&out);
                    return Err(error.into());
                }
                exit::print(&(out + "\n"))
            }
            Input::Many(rows) => rows.answer(known, answer),
        }
    }
}
