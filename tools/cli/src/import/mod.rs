//! `spine import`.

mod graph;
mod model;
mod spreadsheet;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::limits;
use spine_core::text::{counted, printable};
use spine_import::{Imported, WriteError, sheet};

use crate::exit::{self, Exit, Failure, Outcome};

#[derive(Args)]
pub struct Import {
    /// A DMN model (.dmn or .xml), a GoRules graph (.json), or a spreadsheet (.xlsx, .csv, .tsv or .txt)
    file: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// For a DMN model: test cases in the TCK's format, to convert for `spine test`
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// For a DMN model: give null where no rule matches, as DMN does, and not an error
    #[arg(long)]
    null_on_no_match: bool,
    /// For a DMN model: the folder that holds the models it imports [default: its own]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Overwrite files of the same names; no other file is touched
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    sheet: sheet::Options,
}

impl Import {
    pub fn run(self) -> Outcome {
        let extension = self.file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let imported = match extension.as_str() {
            "dmn" | "xml" if self.sheet != sheet::Options::default() => {
                return Err(Exit::Invalid.because("the options for spreadsheets do not apply to a DMN model"));
            }
            "dmn" | "xml" => self.model()?,
            "json" => self.graph()?,
            "xlsx" | "xlsm" | "xls" | "csv" | "tsv" | "txt" => self.spreadsheet()?,
            _ => {
                let file = self.file.display();
                return Err(Exit::Invalid
                    .because(format_args!("{file} is not named as a .dmn, .xml, .json, .xlsx or .csv file")));
            }
        };
        self.write(&imported)
    }

    fn write(&self, imported: &Imported) -> Outcome {
        imported.folder.write(&self.out, self.force).map_err(|error| match error {
            WriteError::Exists(_) => Exit::Invalid.because(error),
            WriteError::Io(..) => Exit::Failed.because(error),
        })?;
        exit::tell(&imported.findings);
        imported.notes.iter().for_each(|note| exit::tell(&format!("note: {}\n", printable(note))));
        exit::tell(&format!("wrote {} to {}\n", counted(imported.folder.files().len(), "file"), self.out.display()));
        Ok(())
    }
}

fn read(path: &Path) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::unreadable(path, &error))?;
    if bytes.len() > limits::BYTES {
        return Err(Exit::Invalid.because(format_args!("{} is over {} MiB", path.display(), limits::BYTES >> 20)));
    }
    Ok(bytes)
}

fn refused(path: &Path, errors: &[spine_import::Error]) -> Failure {
    for error in errors {
        exit::tell(&format!("error: {}\n", printable(&format!("{}: {error}", path.display()))));
    }
    Exit::Invalid.reported()
}
