//! `spine diff`.

mod print;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use spine_project::Versions;

use crate::budget::Budget;
use crate::exit::{self, Exit, Outcome};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier table or workflow; `-` is standard input, as from `git show`
    old: PathBuf,
    /// The later one
    new: PathBuf,
    #[command(flatten)]
    budget: Budget,
    /// With `json`, each change is one object on a line of stdout; `markdown` suits a pull request
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Diff {
    pub fn run(self) -> Outcome {
        let versions = open(&self.old, &self.new)?;
        let diff = self.budget.spend(|effort| versions.diff(effort));
        let printed = match self.format {
            Format::Text => exit::print(&print::text(&diff)),
            Format::Markdown => exit::print(&print::markdown(&diff)),
            Format::Json => {
                exit::tell(&print::remarks(&diff));
                exit::print(&spine_project::diff::json(&diff))
            }
        };
        if diff.is_equivalent() { printed } else { Err(Exit::Failed.reported()) }
    }
}

pub fn open(old: &Path, new: &Path) -> Outcome<Versions> {
    Ok(Versions::open(old, new, |note| exit::tell(&format!("note: {note}\n")))?)
}
