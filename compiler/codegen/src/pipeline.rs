//! The whole compiler: load, analyse, emit. The macro, build.rs and the command line all call it.

#![allow(missing_docs)]

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use proc_macro2::TokenStream;
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::{Node, report_duplicates};
use spine_core::index::Index;
use spine_core::schema::SchemaFile;
use spine_core::table::Table;
use spine_core::workflow::{self, Workflow};

use crate::analyse::{Claims, Status};
use crate::load::{Kind, Loader, is_workflow};
use crate::{analyse, emit};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Files, or folders to search.
    pub paths: Vec<PathBuf>,
    /// The folder that relative paths start from, if not the current one.
    pub base: PathBuf,
    pub allow: Vec<Code>,
}

/// Everything that loaded, even if some of it has faults.
#[derive(Default)]
pub struct Policy {
    pub schemas: Vec<Arc<SchemaFile>>,
    pub workflows: Vec<ProvedWorkflow>,
    pub tables: Vec<Proved>,
}

pub struct ProvedWorkflow {
    pub workflow: Arc<Workflow>,
    /// One for each of its `decisions`.
    pub tables: Vec<Proved>,
    /// One for each of its own invariants.
    pub invariants: Vec<Status>,
}

impl ProvedWorkflow {
    /// The table of the node at this place, unless it is an edge.
    pub fn table_at(&self, place: usize) -> Option<&Proved> {
        self.tables.get(place.checked_sub(self.workflow.edges().count())?)
    }
}

/// A table that has been through the analysis.
pub struct Proved {
    pub table: Arc<Table>,
    pub index: Index,
    pub claims: Claims,
    /// Those about this use of the table.
    pub findings: Vec<Diagnostic>,
    /// The table as written. One in a workflow has none of its own.
    pub snapshot: Option<String>,
}

impl Proved {
    /// Whether the first match is proved to be the only one or, in an ANY table, to agree with the rest.
    pub fn is_disjoint(&self) -> bool {
        self.table.hit_policy.may_clash() && self.claims.unambiguous == Status::Proved
    }
}

pub struct Compilation {
    pub loader: Loader,
    pub policy: Policy,
    /// In the order of their files and lines.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compilation {
    /// A workflow's table that is named on its own is checked as that workflow uses it.
    pub fn new(settings: &Settings) -> Self {
        Self::with(settings, Loader::as_used)
    }

    /// `typed_elsewhere` is tried for a table that cannot be typed on its own.
    fn with(settings: &Settings, typed_elsewhere: fn(&mut Loader, &Node) -> Option<Arc<Table>>) -> Self {
        let (mut loader, mut report) = (Loader::new(&settings.base), Diagnostics::default());
        let files = loader.find(&settings.paths, Kind::Policy, &mut report);
        let documents = files.iter().filter_map(|path| loader.document(path, None, &mut report));
        let (workflows, tables): (Vec<Node>, Vec<Node>) = documents.partition(is_workflow);

        let mut policy = Policy::default();
        let mut used = HashSet::new();
        for document in &workflows {
            used.extend(loader.tables_of(document, &mut report));
            let workflow = workflow::check(document, &mut loader, &mut report);
            for node in workflow.iter().flat_map(|workflow| &workflow.nodes) {
                loader.agent_of(node, &mut report);
                loader.reviewers_of(node, &mut report);
            }
            policy.workflows.extend(
                workflow.map(|workflow| analyse::prove_workflow(Arc::new(workflow), &settings.allow, &mut report)),
            );
        }
        // A table that a workflow uses has its types from there, unless it declares its own.
        for document in
            tables.iter().filter(|table| !used.contains(&table.span.file) || table.get("input_data").is_some())
        {
            let mut own = Diagnostics::default();
            let alone = workflow::table_with_snapshot(document, &mut loader, &mut own);
            let is_untyped = own.has_errors() && document.get("input_data").is_none();
            if let Some(table) = is_untyped.then(|| typed_elsewhere(&mut loader, document)).flatten() {
                policy.tables.push(analyse::prove(table, &settings.allow, &mut report));
                continue;
            }
            report.0.extend(own.0);
            if let Some((table, snapshot)) = alone {
                let proved = analyse::prove(Arc::new(table), &settings.allow, &mut report);
                policy.tables.push(Proved { snapshot: Some(snapshot), ..proved });
            }
        }
        policy.schemas = loader.schema_files();
        let edges = policy.workflows.iter().flat_map(|proved| proved.workflow.edges());
        policy
            .schemas
            .extend(edges.filter(|(_, edge)| edge.work_unit.is_some()).map(|(_, edge)| edge.gate.clone()).take(1));
        Self { policy, loader, diagnostics: sorted(report) }
    }

    /// For one namespace of generated code, in which two tables cannot share an id.
    pub fn of_one_module(settings: &Settings) -> Self {
        let mut compilation = Self::with(settings, |_, _| None);
        let mut report = Diagnostics(std::mem::take(&mut compilation.diagnostics));
        let ids = compilation.policy.tables.iter().map(|proved| (proved.table.id.as_str(), proved.table.id_span));
        let names = compilation
            .policy
            .workflows
            .iter()
            .map(|proved| (proved.workflow.name.as_str(), proved.workflow.name_span));
        report_duplicates("table id or workflow name", names.chain(ids), &mut report);
        Self { diagnostics: sorted(report), ..compilation }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.code.is_error())
    }

    /// Where there are errors this is still emitted, so that they cause no errors in its users.
    pub fn tokens(&self, runtime: &emit::Runtime) -> TokenStream {
        emit::policy(&self.policy, runtime)
    }

    pub fn formatted(&self, runtime: &emit::Runtime) -> String {
        emit::format(self.tokens(runtime))
    }
}

/// What a build would say of a workflow that has no files, such as the one in a record.
pub fn findings_of(workflow: &Arc<Workflow>) -> (ProvedWorkflow, Vec<Diagnostic>) {
    let mut report = Diagnostics::default();
    let proved = analyse::prove_workflow(workflow.clone(), &[], &mut report);
    (proved, sorted(report))
}

pub(crate) fn sorted(Diagnostics(mut diagnostics): Diagnostics) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    // An anchor or a table that is used several times would otherwise repeat its faults.
    let mut seen = HashSet::new();
    diagnostics
        .retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone(), diagnostic.label.clone())));
    diagnostics
}
