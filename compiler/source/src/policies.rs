//! From one file to its checked policy. Types are checked, but nothing is proved.

use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::Node;
use spine_core::library::{self, Library};
use spine_core::policy::{self, Policy};
use spine_core::table::{self, Table};

use crate::gather::rests_on_workflow;
use crate::{Loader, Sources};

/// Diagnostics, with the files that they point into.
pub type Faulty = (Sources, Vec<Diagnostic>);

pub fn is_workflow(document: &Node) -> bool {
    document.get("nodes").or(document.get("extends")).is_some() && !is_table(document)
}

fn is_table(document: &Node) -> bool {
    document.get("rules").or(document.get("outputs")).is_some()
}

pub fn is_library(document: &Node) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| document.get(key).is_some());
    has(&["constants", "functions", "uses"]) && !has(&["id", "name", "nodes", "extends"]) && !is_table(document)
}

impl Loader {
    pub fn runnable_table(path: &Path) -> Result<Arc<Table>, Faulty> {
        Self::default().one(path, |loader, document, report| {
            let table = loader.table(document, report)?;
            report.0.extend(table.unreviewed());
            Some(table)
        })
    }

    pub fn runnable_workflow(path: &Path) -> Result<Arc<Policy>, Faulty> {
        Self::default().one(path, Self::reviewed_workflow)
    }

    /// Reads `bytes` as another version of the file at `path`, whose neighbours it shares.
    pub fn policy_in_place_of(path: &Path, bytes: &[u8]) -> Result<Arc<Policy>, Faulty> {
        let (mut loader, mut report) = (Self::default(), Diagnostics::default());
        loader.substitute(path, bytes, &mut report);
        loader.finish(path, report, Self::policy)
    }

    /// Reads one file and what it names, and fails if an error is reported.
    pub fn one<T>(
        self,
        path: &Path,
        read: impl FnOnce(&mut Self, &Node, &mut Diagnostics) -> Option<T>,
    ) -> Result<T, Faulty> {
        self.finish(path, Diagnostics::default(), read)
    }

    fn finish<T>(
        mut self,
        path: &Path,
        mut report: Diagnostics,
        read: impl FnOnce(&mut Self, &Node, &mut Diagnostics) -> Option<T>,
    ) -> Result<T, Faulty> {
        let document = self.document(path, None, &mut report);
        match document.and_then(|document| read(&mut self, &document, &mut report)) {
            Some(loaded) if !report.has_errors() => Ok(loaded),
            _ => Err((self.sources, report.sorted())),
        }
    }

    /// A table or a workflow, which may be unreviewed.
    pub fn policy(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Policy>> {
        if is_workflow(document) {
            return self.workflow(document, report);
        }
        self.table(document, report).map(|table| Arc::new(Policy::of_table(table)))
    }

    /// It may be unreviewed. If it cannot be typed on its own, a workflow beside or above it that
    /// uses it gives it its types.
    pub fn table(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Table>> {
        if is_workflow(document) {
            report.add(
                Code::InvalidValue,
                document.span,
                "this is a workflow, not a table",
                "name one of its tables, or load it as a workflow",
            );
            return None;
        }
        if is_library(document) {
            let help = "name a table or a workflow that has it in `uses`";
            report.add(Code::InvalidValue, document.span, "this is a library, which decides nothing itself", help);
            return None;
        }
        self.settling(report, |loader, report| loader.typed_table(document, report))
    }

    fn typed_table(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Table>> {
        let mut own = Diagnostics::default();
        let alone = table::check(document, self, &mut own).map(Arc::new);
        let in_workflow = own.has_errors().then(|| self.as_used(document)).flatten();
        report.0.extend(own.0.into_iter().filter(|_| in_workflow.is_none()));
        in_workflow.or(alone)
    }

    /// It may be unreviewed.
    pub fn library(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Library>> {
        let name = Path::new(&self.sources.file(document.span).name).file_name()?.to_string_lossy().into_owned();
        library::check(&name, document, self, report)
    }

    pub(crate) fn as_used(&mut self, table: &Node) -> Option<Arc<Table>> {
        let mut report = Diagnostics::default();
        let path = ["workflow.yaml", "../workflow.yaml", "../../workflow.yaml"]
            .map(|name| self.beside(table.span, name))
            .into_iter()
            .find(|path| self.store.is_file(path))?;
        let document = self.document(&path, None, &mut report)?;
        let workflow = policy::check(&document, self, &mut report).filter(|_| !report.has_errors())?;
        let mut tables = workflow.decisions().map(|(_, _, decision)| &decision.table);
        tables.find(|used| used.id_span.file == table.span.file && rests_on_workflow(table, used)).cloned()
    }

    /// Its tables may be unreviewed.
    pub fn workflow(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Policy>> {
        if is_table(document) {
            report.add(
                Code::InvalidValue,
                document.span,
                "this is a table, not a workflow",
                "evaluate a table with `spine eval`",
            );
            return None;
        }
        let workflow = self.settling(report, |loader, report| policy::check(document, loader, report))?;
        policy::check_model_verdicts(&workflow, report);
        Some(Arc::new(workflow))
    }

    pub fn reviewed_workflow(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Policy>> {
        let workflow = self.workflow(document, report)?;
        report.0.extend(workflow.unreviewed());
        Some(workflow)
    }
}
