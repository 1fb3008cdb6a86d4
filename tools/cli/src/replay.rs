//! `spine replay`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;

use crate::check::Format;
use crate::exit::{self, Failure, Outcome};
use crate::{outcome, rows};

/// A record holds several files and answers, each of which may be as large as the limit.
pub const MOST_BYTES: u64 = 1 << 30;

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
        let bytes = read(&self.record).map_err(|error| Failure::unreadable(&self.record, &error))?;
        let replayed = spine_runtime::replay(bytes)?;
        exit::tell(&format!("replayed identically: sha256 {}\n", replayed.record().sha256()));
        exit::print(&outcome::render(&replayed, &self.record, self.format))
    }
}

pub fn read(record: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    rows::source(record)?.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}
