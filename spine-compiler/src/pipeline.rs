//! The whole compiler: load, analyse, emit. The macro, build.rs and the command line all call it.

#![allow(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use proc_macro2::TokenStream;
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::report_duplicates;
use spine_core::index::Index;
use spine_core::schema::SchemaFile;
use spine_core::table::Table;

use crate::load::{Loader, Sources};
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
    pub tables: Vec<Proved>,
}

/// A table that has been through the analysis.
pub struct Proved {
    pub table: Arc<Table>,
    pub index: Index,
    /// Whether no two rules match one input, so that the first match is the only one.
    pub is_disjoint: bool,
}

pub struct Compilation {
    pub sources: Sources,
    pub policy: Policy,
    /// In the order of their files and lines.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compilation {
    pub fn new(settings: &Settings) -> Self {
        let (mut loader, mut report) = (Loader::new(&settings.base), Diagnostics::default());
        let files = loader.find(&settings.paths, &mut report);
        let tables: Vec<_> = files.iter().filter_map(|path| loader.table(path, &mut report)).collect();
        let tables = tables.into_iter().map(|table| analyse::prove(table, &settings.allow, &mut report)).collect();
        Self {
            policy: Policy { schemas: loader.schema_files(), tables },
            sources: loader.sources,
            diagnostics: sorted(report),
        }
    }

    /// For one namespace of generated code, in which two tables cannot share an id.
    pub fn of_one_module(settings: &Settings) -> Self {
        let mut compilation = Self::new(settings);
        let mut report = Diagnostics(std::mem::take(&mut compilation.diagnostics));
        let ids = compilation.policy.tables.iter().map(|proved| (proved.table.id.as_str(), proved.table.id_span));
        report_duplicates("table id", ids, &mut report);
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

impl Loader {
    /// Loads one table to evaluate it. It is type-checked and must be reviewed, but is not proved.
    pub fn runnable_table(path: &Path) -> Result<Arc<Table>, (Sources, Vec<Diagnostic>)> {
        let (mut loader, mut report) = (Self::new(Path::new("")), Diagnostics::default());
        let table = loader.table(path, &mut report);
        report.0.extend(table.as_ref().and_then(|table| table.unreviewed()));
        table.filter(|_| !report.has_errors()).ok_or_else(|| (loader.sources, sorted(report)))
    }
}

fn sorted(Diagnostics(mut diagnostics): Diagnostics) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    // An anchor that is used many times would otherwise repeat its faults.
    diagnostics.dedup();
    diagnostics
}
