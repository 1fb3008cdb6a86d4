//! A policy that is being written: its faults at once, its proofs later, and what its names mean.
//!
//! Names are read from the documents and only described by the checked model, so a half-typed file still has them.

mod fixes;
mod members;
mod name;
mod scope;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use fixes::Edit;
pub use name::{Kind, Name};
use spine_core::diagnostic::{Diagnostic, Diagnostics};
use spine_core::document::Node;
use spine_core::policy::Policy;
use spine_prove::{Effort, prove};
use spine_source::{Loader, Untyped, is_workflow};

/// A workflow, a table or a library with all that it names. Its types are checked, and nothing is proved.
pub struct Draft {
    pub loader: Loader,
    pub policies: Vec<Arc<Policy>>,
    pub faults: Diagnostics,
    /// Unless it is not even YAML.
    pub root: Option<Node>,
}

impl Draft {
    pub fn load(mut loader: Loader, file: &Path) -> Self {
        let root = loader.document(file, None, &mut Diagnostics::default());
        let mut paths = vec![file.to_owned()];
        // A check of their folder would also try its tables on their own, if they declare their facts.
        if let Some(workflow) = root.as_ref().filter(|root| is_workflow(root)) {
            let tables = loader.tables_of(workflow).into_iter().map(|(_, table)| table);
            let typed = tables.filter(|table| table.get("input_data").is_some());
            paths.extend(typed.map(|table| PathBuf::from(&loader.sources.file(table.span).name)));
        }
        let mut faults = Diagnostics::default();
        let policies = loader.gather(&paths, Untyped::AsUsedNearby, &mut faults).policies;
        Self { loader, policies, faults, root }
    }

    /// What `spine check` finds beyond its faults.
    pub fn findings(&self, effort: Effort<'_>) -> Vec<Diagnostic> {
        let mut report = Diagnostics::default();
        for policy in &self.policies {
            prove(policy.clone(), &[], effort, &mut report);
        }
        report.sorted()
    }
}
