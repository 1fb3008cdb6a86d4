//! `spine eval`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use spine_compiler::internal::Loader;
use spine_core::error::Error;
use spine_core::json;
use spine_core::table::Evaluator;

use crate::exit::{self, Exit, Outcome, counted};
use crate::rows::{self, DecimalMark, Input, InputFormat, Rows};

/// Output is written in pieces of about this size.
const BUFFER: usize = 1 << 16;

#[derive(Args)]
pub struct Eval {
    /// The table; `-` is standard input
    table: PathBuf,
    /// The facts: one JSON object, JSON Lines or CSV; `-` is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    /// The format of the facts [default: from the file's extension, or else its first lines]
    #[arg(long, value_enum, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    /// The decimal mark in CSV numbers; the other mark then groups thousands
    #[arg(long, value_enum, value_name = "MARK")]
    decimal: Option<DecimalMark>,
}

impl Eval {
    pub fn run(self) -> Outcome {
        if self.table == Path::new("-") && self.input == self.table {
            return Err(Exit::Invalid.because("the table and the facts cannot both come from standard input"));
        }
        let evaluator = Evaluator::new(Loader::runnable_table(&self.table)?);
        match rows::open(&self.input, self.input_format, self.decimal, &evaluator.table)? {
            Input::One(facts) => {
                let mut out = String::new();
                decide(&evaluator, &facts, &mut out)?;
                exit::print(&(out + "\n"))
            }
            Input::Many(mut rows) => decide_all(&evaluator, &mut *rows),
        }
    }
}

fn decide(evaluator: &Evaluator, facts: &[u8], out: &mut String) -> Result<(), Error> {
    let outcome = evaluator.evaluate(&evaluator.table.read_facts(facts)?)?;
    evaluator.table.write_verdict(&outcome, out);
    Ok(())
}

/// Prints one line for each row, so that the output lines up with the input whatever fails.
fn decide_all(evaluator: &Evaluator, rows: &mut dyn Rows) -> Outcome {
    let (mut stdout, mut out) = (io::stdout().lock(), String::with_capacity(2 * BUFFER));
    let (mut count, mut failed, mut first_exit) = (0, 0, None);
    let ended = loop {
        let row = match rows.next_row() {
            Ok(Some(row)) => row,
            other => break other.map(|_| ()),
        };
        count += 1;
        if let Err(error) = row.facts.and_then(|facts| decide(evaluator, facts, &mut out)) {
            let message = json::quoted(&format!("line {}: {error}", row.line));
            out.push_str(&format!(r#"{{"row":{count},"error":{{"code":"{}","message":{message}}}}}"#, error.code()));
            failed += 1;
            first_exit.get_or_insert(Exit::of(&error));
        }
        out.push('\n');
        if out.len() >= BUFFER || row.is_last_at_hand {
            stdout.write_all(out.as_bytes())?;
            out.clear();
        }
    };
    stdout.write_all(out.as_bytes())?;
    ended?;
    first_exit.map_or(Ok(()), |exit| Err(exit.because(format_args!("{failed} of {} failed", counted(count, "row")))))
}
