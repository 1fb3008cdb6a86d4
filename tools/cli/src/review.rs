//! `spine review`.

use std::path::PathBuf;

use clap::Args;
use spine_core::text::printable;
use spine_project::review::Reviewed;
use spine_runtime::{Timestamp, files};

use crate::exit::{self, Exit, Outcome};

#[derive(Args)]
pub struct Review {
    /// The table, library or workflow, which is rewritten in place
    file: PathBuf,
    /// The person who has read it
    #[arg(long, value_name = "NAME")]
    by: String,
}

impl Review {
    pub fn run(self) -> Outcome {
        let name = self.by.trim();
        let Reviewed { title, text, sha256 } = Reviewed::new(&self.file, name, Timestamp::now())?;
        files::rewrite(&self.file, text.as_bytes())
            .map_err(|error| Exit::Failed.because(format_args!("cannot write {}: {error}", self.file.display())))?;
        let done = format!("{title} reviewed by {name}: sha256 {sha256}");
        exit::print(&format!("{}\n", printable(&done)))
    }
}
