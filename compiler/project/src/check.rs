//! Everything that a build would say of some policies.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::library::Library;
use spine_core::policy::{self, Policy};
use spine_prove::{Effort, Proved, ProvedPolicy, prove};
use spine_source::{Loader, Style, Untyped};

pub struct Checked {
    pub loader: Loader,
    /// Everything that loaded, even with faults: the workflows, and then the tables that stand alone.
    pub policies: Vec<ProvedPolicy>,
    /// Those among the paths.
    pub libraries: Vec<Arc<Library>>,
    /// In the order of their files and lines.
    pub diagnostics: Vec<Diagnostic>,
}

/// `paths` are files, or folders to search. A workflow's table that is named on its own is checked
/// as that workflow uses it.
pub fn check(loader: Loader, paths: &[PathBuf], allow: &[Code]) -> Checked {
    check_with(loader, paths, allow, Effort::default())
}

/// The same, with a budget of the user's or someone to tell of its progress.
pub fn check_with(mut loader: Loader, paths: &[PathBuf], allow: &[Code], effort: Effort<'_>) -> Checked {
    let mut report = Diagnostics::default();
    let gathered = loader.gather(paths, Untyped::AsUsedNearby, &mut report);
    let policies = gathered.policies.into_iter().map(|policy| prove(policy, allow, effort, &mut report)).collect();
    Checked { loader, policies, libraries: gathered.libraries, diagnostics: report.sorted() }
}

/// The same for paths on disk, which may be schemas too. Gives how many are.
pub fn check_paths(paths: &[PathBuf], allow: &[Code], effort: Effort<'_>) -> (Checked, usize) {
    let mut policies = Vec::new();
    let mut schemas = Vec::new();
    for path in paths {
        match Loader::lone_schemas(path) {
            found if found.is_empty() => policies.push(path.clone()),
            found => schemas.extend(found),
        }
    }
    let mut checked = check_with(Loader::default(), &policies, allow, effort);
    let mut report = Diagnostics(mem::take(&mut checked.diagnostics));
    schemas.iter().for_each(|path| checked.loader.check_schema(path, &mut report));
    checked.diagnostics = report.sorted();
    (checked, schemas.len())
}

/// The same for a workflow that has no files, such as the one in a record.
pub fn check_snapshot(workflow: Arc<Policy>, effort: Effort<'_>) -> (ProvedPolicy, Vec<Diagnostic>) {
    let mut report = Diagnostics::default();
    policy::check_model_verdicts(&workflow, &mut report);
    let proved = prove(workflow, &[], effort, &mut report);
    (proved, report.sorted())
}

impl Checked {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.code.is_error())
    }

    pub fn render(&self, style: Style) -> String {
        self.loader.sources.render(&self.diagnostics, style)
    }

    pub fn workflows(&self) -> impl Iterator<Item = &ProvedPolicy> + Clone {
        self.policies.iter().filter(|proved| proved.lone_table().is_none())
    }

    pub fn lone_tables(&self) -> impl Iterator<Item = &Proved> + Clone {
        self.policies.iter().filter_map(ProvedPolicy::lone_table)
    }

    /// Lets a front end read more for each policy, such as its agents' files, and keeps what that reports.
    pub fn read_more<T>(&mut self, mut read: impl FnMut(&mut Loader, &Policy, &mut Diagnostics) -> T) -> Vec<T> {
        let mut report = Diagnostics(mem::take(&mut self.diagnostics));
        let read = self.policies.iter().map(|proved| read(&mut self.loader, &proved.policy, &mut report)).collect();
        self.diagnostics = report.sorted();
        read
    }
}
