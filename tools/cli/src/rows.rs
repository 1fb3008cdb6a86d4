//! The arguments of every command that reads rows.

use std::num::NonZero;
use std::path::Path;

use clap::Args;
use spine_project::Given;
use spine_project::files::is_stdin;
use spine_project::notation;
use spine_project::rows::{InputFormat, Options};

use crate::exit::{Exit, Outcome};

#[derive(Args, Clone, Copy)]
pub struct Rows {
    /// Each row is {"input", "edges", "answers"}, with its agents' and people's answers, and not just facts
    #[arg(long)]
    cases: bool,
    /// The format of the facts [default: from the file's extension, or else its first lines]
    #[arg(long, value_enum, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    #[command(flatten)]
    notation: notation::Options,
    /// How many threads decide cases [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

impl Rows {
    pub fn given(self) -> Given {
        if self.cases { Given::Cases } else { Given::Facts }
    }

    pub fn options(self) -> Options {
        Options { format: self.input_format, notation: self.notation, jobs: self.jobs }
    }
}

/// The value of `--as-of`.
pub fn date(text: &str) -> Result<spine_core::Date, String> {
    spine_core::date::parse(text.trim()).ok_or_else(|| spine_core::date::refusal(text))
}

pub fn refuse_stdin_twice(policy: &Path, facts: &Path) -> Outcome {
    if is_stdin(policy) && is_stdin(facts) {
        return Err(Exit::Invalid.because("the policy and the facts cannot both come from standard input"));
    }
    Ok(())
}
