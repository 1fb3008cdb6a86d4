//! Running a policy's `*.test.yaml` files, and writing one.

mod generate;

use std::path::PathBuf;
use std::sync::Arc;

pub use generate::{Generated, generate};
use spine_core::diagnostic::{Diagnostic, Diagnostics};
pub use spine_runtime::testing::Coverage;
use spine_runtime::testing::internal::run_file;
pub use spine_runtime::testing::internal::{CaseReport, Report, reached};
use spine_source::{Kind, Loader, Sources, Style};

#[derive(Default)]
pub struct Tests {
    pub reports: Vec<Report>,
    /// The paths that hold no test file.
    pub unfound: Vec<Invalid>,
    /// The files whose cases could not be run.
    pub invalid: Vec<Invalid>,
}

pub struct Invalid {
    pub path: String,
    sources: Arc<Sources>,
    diagnostics: Vec<Diagnostic>,
}

impl Invalid {
    pub fn render(&self, style: Style) -> String {
        self.sources.render(&self.diagnostics, style)
    }
}

/// `paths` are test files, or folders to search for them.
pub fn run(paths: &[PathBuf]) -> Tests {
    let (mut loader, mut unfound) = (Loader::default(), Diagnostics::default());
    let files = loader.find(paths, Kind::Test, &mut unfound);
    let (sources, mut tests) = (Arc::new(loader.sources), Tests::default());
    for fault in unfound.0 {
        let path = sources.file(fault.span).name.clone();
        tests.unfound.push(Invalid { path, sources: sources.clone(), diagnostics: vec![fault] });
    }
    for file in files {
        match run_file(&file) {
            Ok(report) => tests.reports.push(report),
            Err((sources, diagnostics)) => {
                tests.invalid.push(Invalid { path: file.display().to_string(), sources: sources.into(), diagnostics });
            }
        }
    }
    tests
}

impl Tests {
    pub fn cases(&self) -> usize {
        self.reports.iter().map(|report| report.cases.len()).sum()
    }

    pub fn failed(&self) -> usize {
        self.reports.iter().flat_map(Report::failed).count()
    }

    pub fn coverage(&self) -> Coverage {
        self.reports.iter().map(|report| report.coverage.clone()).fold(Coverage::default(), Coverage::merge)
    }
}
