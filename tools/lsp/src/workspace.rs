//! The editor's buffers, and which policies each file is a part of.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;
use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_project::editing::Draft;
use spine_project::{FileKind, Loader, identity, is_workflow};

use crate::surviving;

/// A file's workflow is sought in its own folder and so many above, whatever folders the editor has open.
const FOLDERS_ABOVE: usize = 2;

/// Every path is a file's identity.
#[derive(Default)]
pub struct Workspace {
    pub buffers: HashMap<PathBuf, Buffer>,
    /// By the workflow, table or library that names the rest.
    pub units: BTreeMap<PathBuf, Unit>,
}

pub struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub text: Arc<str>,
}

/// Files that are checked together.
#[derive(Default)]
pub struct Unit {
    pub files: BTreeSet<PathBuf>,
    is_workflow: bool,
}

impl Unit {
    /// One with faults may name less than it means to, so it keeps the files that it had.
    pub fn update(&mut self, root: &Path, draft: &Draft) {
        if !draft.faults.has_errors() {
            self.files.clear();
        }
        self.files.extend(draft.loader.files_asked_for());
        self.is_workflow = is_named_a_workflow(root) || draft.root.as_ref().map_or(self.is_workflow, is_workflow);
    }
}

impl Workspace {
    pub fn texts(&self) -> HashMap<PathBuf, Arc<str>> {
        self.buffers.iter().map(|(path, buffer)| (path.clone(), buffer.text.clone())).collect()
    }

    pub fn load(&mut self, root: &Path) -> Draft {
        let draft = load(Loader::with_unsaved(self.texts()), root);
        self.units.entry(root.to_owned()).or_default().update(root, &draft);
        draft
    }

    /// Learns of a file, and of the workflows near it.
    pub fn meet(&mut self, file: &Path) {
        let folders = file.ancestors().skip(1).take(1 + FOLDERS_ABOVE);
        let nearby = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
        for workflow in nearby.filter(|path| is_named_a_workflow(path)).map(|path| identity(&path)) {
            if !self.units.contains_key(&workflow) && workflow != file {
                self.load(&workflow);
            }
        }
        if FileKind::Policy.includes(file) {
            let unit = self.units.entry(file.to_owned()).or_default();
            unit.files.insert(file.to_owned());
            unit.is_workflow |= is_named_a_workflow(file);
        }
    }

    /// The roots of the units that a file is checked in, workflows first.
    pub fn roots_of(&self, file: &Path) -> Vec<&Path> {
        let is_in_a_workflow =
            |root: &Path| self.units.values().any(|unit| unit.is_workflow && unit.files.contains(root));
        let users = self.units.iter().filter(|(_, unit)| unit.files.contains(file));
        // A workflow's table has its types from there. A library must be sound by itself too.
        let mut users: Vec<_> = users
            .filter(|(root, unit)| unit.is_workflow || has_stem(root, ".lib") || !is_in_a_workflow(root))
            .collect();
        users.sort_by_key(|(root, unit)| {
            (!unit.is_workflow, *root != file, root.components().count(), !has_stem(root, "/workflow"))
        });
        users.into_iter().map(|(root, _)| &**root).collect()
    }

    /// The roots of the units that some buffer is a part of.
    pub fn open_roots(&self) -> BTreeSet<PathBuf> {
        self.buffers.keys().flat_map(|file| self.roots_of(file)).map(Path::to_owned).collect()
    }
}

fn has_stem(path: &Path, end: &str) -> bool {
    path.with_extension("").to_string_lossy().to_lowercase().replace('\\', "/").ends_with(end)
}

fn is_named_a_workflow(path: &Path) -> bool {
    FileKind::Policy.includes(path) && has_stem(path, "workflow")
}

/// With its agents' files, as `spine check` reads it.
pub fn load(loader: Loader, root: &Path) -> Draft {
    let mut draft = Draft::load(loader, root);
    // Other tools have files of that name too.
    let is_ours = |document: &Node| ["nodes", "extends", "input_data"].iter().any(|key| document.get(key).is_some());
    if is_named_a_workflow(root) && !draft.root.as_ref().is_none_or(is_ours) {
        draft.faults = Diagnostics::default();
    }
    for policy in &draft.policies {
        spine_agents::file::of_policy(&mut draft.loader, policy, &mut draft.faults);
    }
    draft
}

/// Every unit in some folders, as it is on disk.
pub fn search(folders: &[PathBuf]) -> Vec<(PathBuf, Unit)> {
    let mut found = Vec::<(PathBuf, Unit)>::new();
    let mut roots = Loader::default().find(folders, FileKind::Policy, &mut Diagnostics::default());
    roots.sort_by_key(|root| !is_named_a_workflow(root));
    let mut in_workflows = BTreeSet::new();
    for root in roots.iter().map(|root| identity(root)) {
        if in_workflows.contains(&root) && !is_named_a_workflow(&root) {
            continue;
        }
        let mut unit = Unit::default();
        surviving(|| unit.update(&root, &load(Loader::default(), &root)));
        if unit.is_workflow {
            in_workflows.extend(unit.files.iter().cloned());
        }
        found.push((root, unit));
    }
    found
}
