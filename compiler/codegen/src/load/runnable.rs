//! Loading one table or workflow in order to run it. Types are checked, but nothing is proved.

use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::Node;
use spine_core::table::{self, Table};
use spine_core::workflow::{self, Files, Workflow};

use super::agent::AgentFile;
use super::{Loader, Sources};
use crate::analyse::{self, Subject};
use crate::pipeline::sorted;

/// Diagnostics, with the files that they point into.
pub type Faulty = (Sources, Vec<Diagnostic>);

pub fn is_workflow(document: &Node) -> bool {
    document.get("nodes").is_some() && document.get("rules").is_none()
}

/// A table or a workflow, which may be unreviewed.
pub enum Either {
    Table(Arc<Table>),
    Workflow(Arc<Workflow>),
}

impl Either {
    pub fn subject(&self) -> Subject<'_> {
        match self {
            Self::Table(table) => Subject::Table(table),
            Self::Workflow(workflow) => Subject::Workflow(workflow),
        }
    }
}

impl Loader {
    pub fn either(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Either> {
        match is_workflow(document) {
            true => self.workflow(document, report).map(Either::Workflow),
            false => self.table(document, report).map(Either::Table),
        }
    }

    /// Reads `bytes` as another version of the file at `path`, whose neighbours it shares.
    pub fn either_in_place_of(path: &Path, bytes: &[u8]) -> Result<Either, Faulty> {
        let (mut loader, mut report) = (Self::new(Path::new("")), Diagnostics::default());
        let loaded =
            loader.substitute(path, bytes, &mut report).and_then(|document| loader.either(&document, &mut report));
        loaded.filter(|_| !report.has_errors()).ok_or_else(|| (loader.sources, sorted(report)))
    }

    pub fn runnable_table(path: &Path) -> Result<Arc<Table>, Faulty> {
        Self::one(path, |loader, document, report| {
            let table = loader.table(document, report)?;
            report.0.extend(table.unreviewed());
            Some(table)
        })
    }

    pub fn runnable_workflow(path: &Path) -> Result<Arc<Workflow>, Faulty> {
        Self::one(path, Self::reviewed_workflow)
    }

    /// Reads one file and what it names, and fails if anything is reported.
    pub fn one<T>(
        path: &Path,
        read: impl FnOnce(&mut Self, &Node, &mut Diagnostics) -> Option<T>,
    ) -> Result<T, Faulty> {
        let (mut loader, mut report) = (Self::new(Path::new("")), Diagnostics::default());
        let loaded =
            loader.document(path, None, &mut report).and_then(|document| read(&mut loader, &document, &mut report));
        loaded.filter(|_| !report.has_errors()).ok_or_else(|| (loader.sources, sorted(report)))
    }

    /// It may be unreviewed. If it cannot be typed on its own, a workflow beside or above it that
    /// uses it gives it its types.
    pub fn table(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Table>> {
        if is_workflow(document) {
            report.add(
                Code::InvalidValue,
                document.span,
                "this is a workflow, not a table",
                "run a workflow with `spine run`",
            );
            return None;
        }
        let mut own = Diagnostics::default();
        let alone = table::check(document, None, self, &mut own).map(Arc::new);
        let in_workflow =
            (own.has_errors() && document.get("input_data").is_none()).then(|| self.as_used(document)).flatten();
        report.0.extend(own.0.into_iter().filter(|_| in_workflow.is_none()));
        in_workflow.or(alone)
    }

    pub(crate) fn as_used(&mut self, table: &Node) -> Option<Arc<Table>> {
        let mut report = Diagnostics::default();
        let path = ["workflow.yaml", "../workflow.yaml", "../../workflow.yaml"]
            .map(|name| self.beside(table.span, name))
            .into_iter()
            .find(|path| self.base.join(path).is_file())?;
        let document = self.document(&path, None, &mut report)?;
        let workflow = workflow::check(&document, self, &mut report).filter(|_| !report.has_errors())?;
        let mut tables = workflow.decisions().map(|(_, _, decision)| &decision.table);
        tables.find(|used| used.id_span.file == table.span.file).cloned()
    }

    /// Its tables may be unreviewed.
    pub fn workflow(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Workflow>> {
        if document.get("rules").is_some() {
            report.add(
                Code::InvalidValue,
                document.span,
                "this is a table, not a workflow",
                "evaluate a table with `spine eval`",
            );
            return None;
        }
        let workflow = workflow::check(document, self, report)?;
        analyse::model_verdicts(&workflow, report);
        Some(Arc::new(workflow))
    }

    pub fn reviewed_workflow(&mut self, document: &Node, report: &mut Diagnostics) -> Option<Arc<Workflow>> {
        let workflow = self.workflow(document, report)?;
        report.0.extend(workflow.decisions().filter_map(|(_, _, decision)| decision.table.unreviewed()));
        Some(workflow)
    }

    /// The agent of an edge node, or the one that drafts for a human node.
    pub fn agent_of(&mut self, node: &workflow::Node, report: &mut Diagnostics) -> Option<AgentFile> {
        let agent = node.agent()?;
        self.agent(&self.beside(agent.span, &agent.path), Some(agent.span), report)
    }

    /// The agents that a `work_unit` clause names, by their paths as written.
    pub fn reviewers_of(&mut self, node: &workflow::Node, report: &mut Diagnostics) -> Vec<(String, AgentFile)> {
        let read = |agent: &workflow::AgentPath| {
            Some((agent.path.clone(), self.agent(&self.beside(agent.span, &agent.path), Some(agent.span), report)?))
        };
        node.work_unit().iter().flat_map(|unit| &unit.reviewers).filter_map(read).collect()
    }

    /// The files of the tables that a workflow names, even if its nodes have faults.
    pub(crate) fn tables_of(&mut self, workflow: &Node, report: &mut Diagnostics) -> Vec<u32> {
        let nodes = workflow.get("nodes").and_then(|nodes| nodes.items().ok()).unwrap_or_default();
        let paths = nodes.iter().filter_map(|node| node.get("decision"));
        paths.filter_map(|path| Some(self.file(path.text().ok()?, path, report)?.span.file)).collect()
    }
}
