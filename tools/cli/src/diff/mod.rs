//! `spine diff`.

mod print;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use spine_core::limits;
use spine_core::policy::Policy;
use spine_project::{Loader, diff};

use crate::exit::{self, Exit, Failure, Outcome};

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
    /// With `json`, each change is one object on a line of stdout; `markdown` suits a pull request
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Diff {
    pub fn run(self) -> Outcome {
        let [old, new] = load(&self.old, &self.new)?;
        let diff = diff::Diff::new(&old, &new);
        let printed = match self.format {
            Format::Text => exit::print(&print::text(&diff)),
            Format::Markdown => exit::print(&print::markdown(&diff)),
            Format::Json => {
                exit::tell(&print::remarks(&diff));
                exit::print(&print::json(&diff))
            }
        };
        if diff.is_equivalent() { printed } else { Err(Exit::Failed.reported()) }
    }
}

/// Two versions of a table, or of a workflow. One from a pipe finds its schemas and tables beside the other.
pub fn load(old: &Path, new: &Path) -> Outcome<[Arc<Policy>; 2]> {
    if old == Path::new("-") && new == old {
        return Err(Exit::Invalid.because("the two versions cannot both come from standard input"));
    }
    let is_piped =
        |path: &Path| path == Path::new("-") || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
    let one = |path: &Path, other: &Path| -> Outcome<Arc<Policy>> {
        if !is_piped(path) || is_piped(other) {
            return Ok(Loader::default().one(&workflow_in(path), Loader::policy)?);
        }
        let either = Loader::policy_in_place_of(
            &workflow_in(other),
            &read(path).map_err(|error| Failure::unreadable(path, &error))?,
        );
        let either =
            either.inspect_err(|_| exit::tell("note: the piped version has faults, shown under the other's name\n"))?;
        if either.lone_table().is_none() {
            exit::tell(
                "note: the piped workflow reads the tables and schemas that are on disk, so changes to those are not seen\n",
            );
        }
        Ok(either)
    };
    match [one(old, new)?, one(new, old)?] {
        [old, new] if old.lone_table().is_some() != new.lone_table().is_some() => {
            Err(Exit::Invalid.because("one is a table and the other a workflow: give two of the same kind"))
        }
        both => Ok(both),
    }
}

/// A folder stands for its workflow.
pub fn workflow_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("workflow.yaml") } else { path.to_owned() }
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let pipe: Box<dyn Read> =
        if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    pipe.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
