//! `spine replay`.

use std::path::{Path, PathBuf};

use clap::Args;
use spine_project::files;
use spine_runtime::workflow::Replayed;

use crate::check::Format;
use crate::exit::{self, Failure, Outcome};
use crate::outcome;

#[derive(Args)]
pub struct Replay {
    /// The record; `-` is standard input
    record: PathBuf,
    /// With `json`, the verdicts are printed as `spine run` prints them
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Replay {
    pub fn run(self) -> Outcome {
        let replayed = replayed(&self.record)?;
        exit::tell(&format!("replayed identically: sha256 {}\n", replayed.record().sha256()));
        exit::print(&outcome::render(&replayed, &self.record, self.format))
    }
}

/// A record that has been read and replayed.
pub fn replayed(path: &Path) -> Outcome<Replayed> {
    let bytes = files::read_record(path).map_err(|error| Failure::unreadable(path, &error))?;
    Ok(spine_runtime::replay(bytes)?)
}
