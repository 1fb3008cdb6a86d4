//! The tests of a policy, and the rules that they reach.

use std::path::{Path, PathBuf};

use maud::{Markup, html};
use spine_core::text::counted;
use spine_project::Style;
use spine_project::test::{self, Coverage, reached};

use super::section;
use crate::{Text, words};

pub struct Tests {
    ran: test::Tests,
    coverage: Coverage,
}

impl Tests {
    /// Keeps the test files that try any of these tables' files.
    pub fn of(mut ran: test::Tests, tables: &[PathBuf]) -> Self {
        ran.reports.retain(|report| tables.iter().any(|table| reached(&report.coverage, table).is_some()));
        Self { coverage: ran.coverage(), ran }
    }

    /// For each rule and then the default, unless no test tries the table.
    pub fn reached(&self, table: &Path) -> Option<Vec<bool>> {
        reached(&self.coverage, table)
    }

    pub fn summary(&self) -> String {
        let (cases, failed) = (self.ran.cases(), self.ran.failed());
        let ran = match (cases, failed) {
            (0, _) => "no tests".to_owned(),
            (_, 0) => format!("{} passed", counted(cases, "test case")),
            _ => format!("{failed} of {} failed", counted(cases, "test case")),
        };
        match self.ran.invalid.len() {
            0 => ran,
            invalid => format!("{ran}, and {} could not be run", counted(invalid, "test file")),
        }
    }

    pub fn section(&self) -> Markup {
        let content = html! {
            @if self.ran.reports.is_empty() { p { "No test of this policy was run." } }
            @for report in &self.ran.reports {
                @let failed = report.failed().count();
                p { code { (Text(&report.path)) } ": " (report.cases.len() - failed) " passed, " (failed) " failed" }
                @for case in report.failed() {
                    section.panel.finding.bad {
                        h3 { span.mark.bad { "failed" } " " (Text(&case.name)) }
                        @for difference in &case.differences { p { (words::message(difference)) } }
                    }
                }
            }
            @for invalid in &self.ran.invalid { pre.panel.bad { (Text(invalid.render(Style::Plain).trim_end())) } }
        };
        section("tests", "Tests", content)
    }
}
