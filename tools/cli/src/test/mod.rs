//! `spine test`.

mod generate;
mod junit;

use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::diagnostic::Diagnostics;
use spine_project::{Kind, Loader, Sources, Style};
use spine_runtime::testing::Coverage;
use spine_runtime::testing::internal::{Report, run_file};

use crate::exit::{self, Exit, Outcome, counted};

#[derive(Args)]
pub struct Test {
    /// Test files, or folders to search for `*.test.yaml`
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a test file beside each table or workflow named, with cases at the bounds of every rule that can win
    #[arg(long, conflicts_with = "junit")]
    generate: bool,
    /// With --generate: write to this file instead; `-` is standard output
    #[arg(long, requires = "generate", value_name = "FILE")]
    out: Option<PathBuf>,
    /// With --generate: replace a file that is there already
    #[arg(long, requires = "generate")]
    force: bool,
}

/// A path whose cases could not be run.
struct Invalid {
    path: String,
    diagnostics: String,
}

impl Test {
    pub fn run(self) -> Outcome {
        if self.generate {
            return generate::run(&self.paths, self.out.as_deref(), self.force);
        }
        // `--junit *.test.yaml` would otherwise take the first test for the place to write.
        let is_yaml = |path: &&PathBuf| path.extension().is_some_and(|end| end == "yaml" || end == "yml");
        if let Some(path) = self.junit.as_ref().filter(is_yaml) {
            return Err(
                Exit::Invalid.because(format_args!("`--junit` takes the XML file to write, not {}", path.display()))
            );
        }
        let (reports, invalid) = self.run_files();
        let printed = if reports.is_empty() { Ok(()) } else { exit::print(&summary(&reports, invalid.len())) };
        if let Some(path) = &self.junit {
            write(path, &junit::document(&reports, &invalid))
                .map_err(|error| Exit::Failed.because(format_args!("cannot write {}: {error}", path.display())))?;
        }
        if !invalid.is_empty() {
            Err(Exit::Invalid.reported())
        } else if reports.iter().any(|report| report.failed().next().is_some()) {
            Err(Exit::Failed.reported())
        } else {
            printed
        }
    }

    fn run_files(&self) -> (Vec<Report>, Vec<Invalid>) {
        let (mut loader, mut unfound) = (Loader::default(), Diagnostics::default());
        let files = loader.find(&self.paths, Kind::Test, &mut unfound);
        let (mut reports, mut invalid) = (Vec::new(), Vec::<Invalid>::new());
        let mut refuse = |path, sources: &Sources, diagnostics: &[_]| {
            let plain = sources.render(diagnostics, Style::Plain);
            // One faulty table may be named by many test files.
            if invalid.iter().all(|earlier| earlier.diagnostics != plain) {
                exit::tell(&sources.render(diagnostics, exit::style()));
            }
            invalid.push(Invalid { path, diagnostics: plain });
        };
        for fault in &unfound.0 {
            refuse(loader.sources.file(fault.span).name.clone(), &loader.sources, std::slice::from_ref(fault));
        }
        for file in files {
            match run_file(&file) {
                Ok(report) => reports.push(report),
                Err((sources, diagnostics)) => refuse(file.display().to_string(), &sources, &diagnostics),
            }
        }
        (reports, invalid)
    }
}

fn summary(reports: &[Report], invalid: usize) -> String {
    let files: String = reports.iter().map(|report| format!("{report}\n")).collect();
    let coverage = reports.iter().map(|report| report.coverage.clone()).fold(Coverage::default(), Coverage::merge);
    let cases: usize = reports.iter().map(|report| report.cases.len()).sum();
    let failed = reports.iter().flat_map(Report::failed).count();
    let invalid = if invalid == 0 { String::new() } else { format!("; {}", counted(invalid, "invalid file")) };
    format!("{files}{coverage}\n{}: {} passed, {failed} failed{invalid}\n", counted(cases, "case"), cases - failed)
}

/// A failure quotes the values of its case.
fn write(path: &Path, xml: &str) -> std::io::Result<()> {
    match path.metadata() {
        // Such as a pipe, which keeps nothing.
        Ok(existing) if !existing.is_file() => std::fs::write(path, xml),
        _ => spine_runtime::files::write_private(path, xml.as_bytes()),
    }
}
