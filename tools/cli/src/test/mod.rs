//! `spine test`.

mod generate;
mod junit;

use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::text::counted;
use spine_project::Style;
use spine_project::test::{self, Tests};

use crate::exit::{self, Exit, Outcome};
use crate::overwrite;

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
        if let Some(path) = &self.junit {
            overwrite::check(path, overwrite::is_junit)?;
        }
        let mut tests = test::run(&self.paths);
        tests.invalid.splice(..0, std::mem::take(&mut tests.unfound));
        // One faulty table may be named by many test files.
        let mut told = std::collections::HashSet::new();
        for invalid in tests.invalid.iter().filter(|invalid| told.insert(invalid.render(Style::Plain))) {
            exit::tell(&invalid.render(exit::style()));
        }
        let printed = if tests.reports.is_empty() { Ok(()) } else { exit::print(&summary(&tests)) };
        if let Some(path) = &self.junit {
            write(path, &junit::document(&tests.reports, &tests.invalid))
                .map_err(|error| Exit::Failed.because(format_args!("cannot write {}: {error}", path.display())))?;
        }
        if !tests.invalid.is_empty() {
            Err(Exit::Invalid.reported())
        } else if tests.failed() > 0 {
            Err(Exit::Failed.reported())
        } else {
            printed
        }
    }
}

fn summary(tests: &Tests) -> String {
    let files: String = tests.reports.iter().map(|report| format!("{report}\n")).collect();
    let (cases, failed, invalid) = (tests.cases(), tests.failed(), tests.invalid.len());
    let invalid = if invalid == 0 { String::new() } else { format!("; {}", counted(invalid, "invalid file")) };
    let counts = format!("{}: {} passed, {failed} failed{invalid}", counted(cases, "case"), cases - failed);
    format!("{files}{}\n{counts}\n", tests.coverage())
}

/// A failure quotes the values of its case.
fn write(path: &Path, xml: &str) -> std::io::Result<()> {
    match path.metadata() {
        // Such as a pipe, which keeps nothing.
        Ok(existing) if !existing.is_file() => std::fs::write(path, xml),
        _ => spine_runtime::files::write_private(path, xml.as_bytes()),
    }
}
