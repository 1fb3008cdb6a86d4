//! `spine export`.

use std::path::PathBuf;

use clap::Args;
use spine_core::diagnostic::Code;
use spine_core::text::{counted, printable};
use spine_import::WriteError;
use spine_import::export::Source;
use spine_project::{Loader, is_workflow};
use spine_runtime::files;

use crate::exit::{self, Exit, Outcome};

#[derive(Args)]
pub struct Export {
    /// The table
    table: PathBuf,
    /// The file to write: a workbook (.xlsx) or a DMN model (.dmn or .xml)
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Overwrite the file if it exists
    #[arg(long)]
    force: bool,
}

impl Export {
    pub fn run(self) -> Outcome {
        let out = self.out.display();
        let is_workbook = match &*self.out.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "xlsx" => true,
            "dmn" | "xml" => false,
            _ => return Err(Exit::Invalid.because(format_args!("{out} is not named as a .xlsx, .dmn or .xml file"))),
        };
        if !self.force && self.out.symlink_metadata().is_ok() {
            return Err(Exit::Invalid.because(WriteError::Exists(self.out)));
        }
        let source = Loader::default().one(&self.table, |loader, document, report| {
            if is_workflow(document) {
                report.add(Code::InvalidValue, document.span, "this is a workflow", "export each of its tables");
                return None;
            }
            let source = Source::load(loader, document, report)?;
            // A workbook keeps the provenance and suits a reviewer. DMN would run elsewhere without it.
            report.0.extend(source.table().unreviewed().filter(|_| !is_workbook));
            Some(source)
        })?;
        let exported = if is_workbook { source.to_xlsx() } else { source.to_dmn() };
        let exported =
            exported.map_err(|error| Exit::Invalid.because(format_args!("{}: {error}", self.table.display())))?;
        files::write(&self.out, &exported.bytes)
            .map_err(|error| Exit::Failed.because(WriteError::Io(self.out.clone(), error)))?;
        exported.notes.iter().for_each(|note| exit::tell(&format!("note: {}\n", printable(note))));
        let table = source.table();
        let what = if table.is_calculation { "a calculation".to_owned() } else { counted(table.rules.len(), "rule") };
        exit::tell(&format!("wrote {what} to {out}\n"));
        Ok(())
    }
}
