//! Test results as JUnit XML: a suite for each file.

use spine_core::text::is_control;
use spine_runtime::testing::internal::{CaseReport, Report};

use super::Invalid;

pub(super) fn document(reports: &[Report], invalid: &[Invalid]) -> String {
    let cases: usize = reports.iter().map(|report| report.cases.len()).sum();
    let counts = counts(cases + invalid.len(), reports.iter().flat_map(Report::failed).count(), invalid.len());
    let suites: String = reports.iter().map(suite).chain(invalid.iter().map(invalid_suite)).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"spine\" {counts}>\n{suites}</testsuites>\n")
}

fn counts(tests: usize, failures: usize, errors: usize) -> String {
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
}

fn suite(report: &Report) -> String {
    let (path, counts) = (escaped(&report.path), counts(report.cases.len(), report.failed().count(), 0));
    let cases: String = report.cases.iter().map(|report| case(report, &path)).collect();
    format!("  <testsuite name=\"{path}\" {counts}>\n{cases}  </testsuite>\n")
}

fn case(case: &CaseReport, path: &str) -> String {
    let opening = format!(r#"    <testcase name="{}" classname="{path}""#, escaped(&case.name));
    let Some(first) = case.differences.first() else { return format!("{opening}/>\n") };
    let (message, details) = (escaped(first), escaped(&format!("{}\n{}", case.position, case.differences.join("\n"))));
    format!("{opening}>\n      <failure message=\"{message}\">{details}</failure>\n    </testcase>\n")
}

/// An invalid file is one case in error, so that a dashboard cannot show it as green.
fn invalid_suite(Invalid { path, diagnostics }: &Invalid) -> String {
    let (path, counts, details) = (escaped(path), counts(1, 0, 1), escaped(diagnostics.trim_end()));
    let error = format!(r#"<error message="the file is invalid">{details}</error>"#);
    let case = format!("    <testcase name=\"load\" classname=\"{path}\">\n      {error}\n    </testcase>\n");
    format!("  <testsuite name=\"{path}\" {counts}>\n{case}  </testsuite>\n")
}

/// Fit for text or an attribute. XML 1.0 cannot hold most control characters, so they are spelt out.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\n' => out.push_str("&#10;"),
            _ if is_control(c) || matches!(c, '\u{FFFE}' | '\u{FFFF}') => out.extend(c.escape_default()),
            _ => out.push(c),
        }
    }
    out
}
