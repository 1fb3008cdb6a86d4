//! A test file, checked against the table or workflow that it names.

use std::path::Path;
use std::sync::Arc;

use spine_compiler::internal::{Faulty, Loader, Sources};
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use spine_core::document::{Keys, Node};
use spine_core::table::Table;
use spine_core::workflow::{Files, Workflow};
use spine_core::{Decimal, number, test_keys, text};

use super::case::Case;
use super::coverage::Coverage;

pub(super) struct Suite {
    pub path: String,
    pub subject: Subject,
    pub tolerance: Option<Decimal>,
    pub cases: Vec<Case>,
    /// The subject's rules, with none reached.
    pub coverage: Coverage,
}

pub(super) enum Subject {
    Table(Arc<Table>),
    Workflow(Arc<Workflow>),
}

impl Suite {
    /// Unreviewed tables load, since their reviewer needs to test them.
    pub fn load(path: &Path) -> Result<Self, Faulty> {
        Loader::one(path, |loader, document, report| {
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
            let subject = Subject::read(&top, loader, report)?;
            let read = |node| Case::read(node, &subject, &loader.sources, report);
            let cases = written?.iter().filter_map(read).collect();
            let coverage = Coverage::of(&subject.tables(), &loader.sources);
            Some(Self { path: path.display().to_string(), subject, tolerance, cases, coverage })
        })
    }
}

impl Subject {
    fn read(top: &Keys<'_>, loader: &mut Loader, report: &mut Diagnostics) -> Option<Self> {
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
        let document = loader.file(report.keep(path.text())?, path, report)?;
        let subject = match top.get("table") {
            Some(_) => loader.table(&document, report).map(Self::Table),
            None => loader.workflow(&document, report).map(Self::Workflow),
        };
        // Cases that are checked against half a policy would only add false faults.
        subject.filter(|_| !report.0[before..].iter().any(|diagnostic| diagnostic.code.is_error()))
    }

    fn tables(&self) -> Vec<&Table> {
        match self {
            Self::Table(table) => vec![table],
            Self::Workflow(workflow) => workflow.decisions().map(|(_, _, decision)| &*decision.table).collect(),
        }
    }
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
