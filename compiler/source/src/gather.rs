//! Every policy under some paths.

use std::collections::HashSet;
use std::iter::successors;
use std::path::PathBuf;
use std::sync::Arc;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::files::{FileKind, Files};
use spine_core::library::Library;
use spine_core::limits;
use spine_core::policy::{self, Policy};
use spine_core::schema::SchemaFile;
use spine_core::table::Table;

use crate::{Kind, Loader, is_library, is_workflow};

/// Everything that loaded, even if some of it has faults.
pub struct Gathered {
    pub schemas: Vec<Arc<SchemaFile>>,
    /// The workflows, and then the tables that stand alone.
    pub policies: Vec<Arc<Policy>>,
    /// Those among the paths, whether or not a policy uses them.
    pub libraries: Vec<Arc<Library>>,
}

/// What becomes of a table that cannot be typed on its own, if no workflow under the paths uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untyped {
    Refused,
    /// A workflow beside or above it may give it its types.
    AsUsedNearby,
}

impl Loader {
    pub fn gather(&mut self, paths: &[PathBuf], untyped: Untyped, report: &mut Diagnostics) -> Gathered {
        self.settling(report, |loader, report| loader.gather_once(paths, untyped, report))
    }

    fn gather_once(&mut self, paths: &[PathBuf], untyped: Untyped, report: &mut Diagnostics) -> Gathered {
        let files = self.find(paths, Kind::Policy, report);
        let documents = files.iter().filter_map(|path| self.document(path, None, report));
        let (workflows, others): (Vec<Node>, Vec<Node>) = documents.partition(is_workflow);
        let (libraries, tables): (Vec<Node>, Vec<Node>) = others.into_iter().partition(is_library);

        let mut policies = Vec::new();
        let mut used = HashSet::new();
        for document in &workflows {
            used.extend(self.tables_of(document).iter().map(|(_, table)| table.span.file));
            policies.extend(self.workflow(document, report));
        }
        for document in &tables {
            // A table that a workflow uses has its types from there, unless it declares its own.
            let mut in_use = policies.iter().flat_map(|policy| policy.tables());
            let rests_on_it = document.get("input_data").is_none()
                || in_use.any(|table| table.id_span.file == document.span.file && rests_on_workflow(document, table));
            drop(in_use);
            if !used.contains(&document.span.file) || !rests_on_it {
                policies.extend(self.lone_table(document, untyped, report).map(Arc::new));
            }
        }

        let libraries: Vec<_> = libraries.iter().filter_map(|document| self.library(document, report)).collect();
        report.0.extend(libraries.iter().filter_map(|library| library.unreviewed()));

        let mut schemas = self.schema_files();
        let mut edges = policies.iter().flat_map(|policy| policy.edges());
        // Every review has the same gate, which is in no file.
        if let Some((_, review)) = edges.find(|(_, edge)| edge.work_unit.is_some()) {
            schemas.push(review.gate.clone());
        }
        drop(edges);
        Gathered { schemas, policies, libraries }
    }

    fn lone_table(&mut self, document: &Node, untyped: Untyped, report: &mut Diagnostics) -> Option<Policy> {
        let mut own = Diagnostics::default();
        let alone = policy::table_with_snapshot(document, self, &mut own);
        if own.has_errors()
            && untyped == Untyped::AsUsedNearby
            && let Some(table) = self.as_used(document)
        {
            return Some(Policy::of_table(table));
        }
        report.0.extend(own.0);
        let (table, snapshot) = alone?;
        let mut policy = Policy::of_table(Arc::new(table));
        policy.snapshot = snapshot;
        Some(policy)
    }

    /// Each node of a workflow and of those that it extends, with the table that it names, even if it has faults.
    pub fn tables_of(&mut self, workflow: &Node) -> Vec<(Node, Node)> {
        let mut named = |kind, path: &Node| self.file(kind, path.text().ok()?, path, &mut Diagnostics::default());
        let extended = |layer: &Node| named(FileKind::Extended, layer.get("extends")?);
        let layers: Vec<Node> = successors(Some(workflow.clone()), extended).take(limits::DEPTH + 1).collect();
        let nodes = layers.iter().filter_map(|layer| layer.get("nodes")?.items().ok()).flatten();
        nodes.filter_map(|node| Some((node.clone(), named(FileKind::Table, node.get("decision")?)?))).collect()
    }
}

/// Whether a table, as a workflow has checked it, says nothing itself of its facts' types or of the date that it needs.
pub(crate) fn rests_on_workflow(document: &Node, used: &Table) -> bool {
    document.get("input_data").is_none() || document.get("as_of").is_none() && used.dated.is_some()
}
