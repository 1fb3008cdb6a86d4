//! A test file, checked against the table or workflow that it names.

use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use spine_core::document::{Keys, Node};
use spine_core::files::{FileKind, Files};
use spine_core::policy::Policy;
use spine_core::{Decimal, number, test_keys, text};
use spine_source::{Faulty, Loader, Sources};

use super::case::Case;
use super::coverage::Coverage;

pub(super) struct Suite {
    pub path: String,
    pub policy: Arc<Policy>,
    pub tolerance: Option<Decimal>,
    pub cases: Vec<Case>,
    /// The policy's rules, with none reached.
    pub coverage: Coverage,
}

impl Suite {
    /// Unreviewed tables load, since their reviewer needs to test them.
    pub fn load(path: &Path) -> Result<Self, Faulty> {
        Loader::default().one(path, |loader, document, report| {
            if !test_keys::FILE.iter().any(|key| document.get(key).is_some()) {
                let help = "a test file has `table:` or `workflow:`, and `cases:`";
                report.add(Code::MissingKey, document.span, "this is not a test file", help);
                return None;
            }
            let top = document.keys("the test file", test_keys::FILE, report)?;
            let tolerance = top.get("tolerance").and_then(|node| report.keep(tolerance(node)));
            let written = top.require("cases", report).and_then(|cases| report.keep(cases.items()));
            if written.is_some_and(<[Node]>::is_empty) {
                report.add(Code::InvalidValue, top.span("cases"), "`cases` is empty", "add a case");
            }
            let policy = tested(&top, loader, report)?;
            let read = |node| Case::read(node, &policy, &loader.sources, report);
            let cases = written?.iter().filter_map(read).collect();
            let coverage = Coverage::of(&policy, &loader.sources);
            Some(Self { path: path.display().to_string(), policy, tolerance, cases, coverage })
        })
    }
}

fn tested(top: &Keys<'_>, loader: &mut Loader, report: &mut Diagnostics) -> Option<Arc<Policy>> {
    if top.get("table").is_some() && top.get("workflow").is_some() {
        let message = "a test file has `table` or `workflow`, not both";
        report.add(Code::InvalidValue, top.span("workflow"), message, "give each a test file of its own");
        return None;
    }
    let Some(path) = top.get("table").or(top.get("workflow")) else {
        let help = "add `table:` or `workflow:` with a path";
        report.add(Code::MissingKey, top.span("table"), "the test file does not say what it tests", help);
        return None;
    };
    let before = report.count();
    let document = loader.file(FileKind::Table, report.keep(path.text())?, path, report)?;
    let policy = match top.get("table") {
        Some(_) => loader.table(&document, report).map(|table| Arc::new(Policy::of_table(table))),
        None => loader.workflow(&document, report),
    };
    // Cases that are checked against half a policy would only add false faults.
    policy.filter(|_| !report.0[before..].iter().any(|diagnostic| diagnostic.code.is_error()))
}

fn tolerance(node: &Node) -> Result<Decimal, Diagnostic> {
    let value = node.text().ok().and_then(|text| number::parse(text).ok());
    value
        .filter(|value| *value >= Decimal::ZERO)
        .ok_or_else(|| node.expected("a number that is not negative", "write `tolerance: 1e-8`"))
}

/// `path:line:column`.
pub(super) fn position(sources: &Sources, span: Span) -> String {
    let file = sources.file(span);
    let (line, column) = file.position(span.start);
    format!("{}:{line}:{column}", text::printable(&file.name))
}
