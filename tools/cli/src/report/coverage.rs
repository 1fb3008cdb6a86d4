//! The tests of a policy, and the rules that they reach.

use std::path::{Path, PathBuf};

use maud::{Markup, html};
use spine_core::diagnostic::Diagnostics;
use spine_project::{Kind, Loader, Style};
use spine_report::Text;
use spine_runtime::testing::Coverage;
use spine_runtime::testing::internal::{Report, reached, run_file};

use super::section;
use crate::exit::counted;

pub struct Tests {
    reports: Vec<Report>,
    /// The diagnostics of each file that could not be run.
    invalid: Vec<String>,
    coverage: Coverage,
}

impl Tests {
    /// Runs the test files under `path`, and keeps those that try any of these tables' files.
    pub fn run(path: &Path, tables: &[PathBuf]) -> Self {
        let files = Loader::default().find(&[path.to_owned()], Kind::Test, &mut Diagnostics::default());
        let (mut reports, mut invalid) = (Vec::new(), Vec::new());
        for file in files {
            match run_file(&file) {
                Ok(report) => reports.push(report),
                Err((sources, diagnostics)) => invalid.push(sources.render(&diagnostics, Style::Plain)),
            }
        }
        reports.retain(|report| tables.iter().any(|table| reached(&report.coverage, table).is_some()));
        let coverage = reports.iter().map(|report| report.coverage.clone()).fold(Coverage::default(), Coverage::merge);
        Self { reports, invalid, coverage }
    }

    /// For each rule and then the default, unless no test tries the table.
    pub fn reached(&self, table: &Path) -> Option<Vec<bool>> {
        reached(&self.coverage, table)
    }

    pub fn summary(&self) -> String {
        let cases: usize = self.reports.iter().map(|report| report.cases.len()).sum();
        let failed = self.reports.iter().flat_map(Report::failed).count();
        let ran = match (cases, failed) {
            (0, _) => "no tests".to_owned(),
            (_, 0) => format!("{} passed", counted(cases, "test case")),
            _ => format!("{failed} of {} failed", counted(cases, "test case")),
        };
        match self.invalid.len() {
            0 => ran,
            invalid => format!("{ran}, and {} could not be run", counted(invalid, "test file")),
        }
    }

    pub fn section(&self) -> Markup {
        let content = html! {
            @if self.reports.is_empty() { p { "No test of this policy was run." } }
            @for report in &self.reports {
                @let failed = report.failed().count();
                p { code { (Text(&report.path)) } ": " (report.cases.len() - failed) " passed, " (failed) " failed" }
                @for case in report.failed() {
                    section.panel.finding.bad {
                        h3 { span.mark.bad { "failed" } " " (Text(&case.name)) }
                        @for difference in &case.differences { p { (Text(difference)) } }
                    }
                }
            }
            @for diagnostics in &self.invalid { pre.panel.bad { (Text(diagnostics.trim_end())) } }
        };
        section("tests", "Tests", content)
    }
}
