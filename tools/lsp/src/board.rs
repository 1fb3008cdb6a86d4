//! The findings of each policy that is open, and what the editor has been told of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lsp_types::{PublishDiagnosticsParams, Uri};

use crate::findings::Finding;
use crate::places::uri_of;
use crate::proving::{Proved, Ticket};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Board {
    /// By the root of each unit.
    checks: BTreeMap<PathBuf, Check>,
    /// By file, with the URI and the version of the buffer that they were for.
    published: BTreeMap<PathBuf, PublishDiagnosticsParams>,
}

struct Check {
    faults: Vec<Finding>,
    proved: Vec<Finding>,
    ticket: Ticket,
}

impl Board {
    pub fn has(&self, root: &Path) -> bool {
        self.checks.contains_key(root)
    }

    pub fn keep_only(&mut self, roots: &BTreeSet<PathBuf>) {
        self.checks.retain(|root, _| roots.contains(root));
    }

    /// The last proofs stay until the next come, so that they do not flicker, unless their own file has changed.
    pub fn set_faults(&mut self, root: &Path, faults: Vec<Finding>, ticket: Ticket, changed: &BTreeSet<PathBuf>) {
        let mut proved = self.checks.remove(root).map(|check| check.proved).unwrap_or_default();
        proved.retain(|finding| !changed.contains(&finding.file));
        self.checks.insert(root.to_owned(), Check { faults, proved, ticket });
    }

    pub fn set_proved(&mut self, proved: Proved) {
        if let Some(check) = self.checks.get_mut(&proved.root).filter(|check| proved.is_for(&check.ticket)) {
            check.proved = proved.findings;
        }
    }

    fn all(&self) -> impl Iterator<Item = &Finding> {
        self.checks.values().flat_map(|check| check.faults.iter().chain(&check.proved))
    }

    /// A file that several policies share has each finding once.
    pub fn of_file(&self, file: &Path) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = self.all().filter(|finding| finding.file == file).collect();
        findings.sort_by_key(|finding| (finding.shown.range.start, &finding.shown.message));
        findings.dedup_by_key(|finding| (finding.shown.range, &finding.shown.message));
        findings
    }

    /// What the editor has yet to be told. Each version of a buffer gets an answer, even if that is the same.
    pub fn news(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let files =
            self.all().map(|finding| &finding.file).chain(self.published.keys()).chain(workspace.buffers.keys());
        let files: BTreeSet<PathBuf> = files.cloned().collect();
        let mut news = Vec::new();
        for file in files {
            let (buffer, before) = (workspace.buffers.get(&file), self.published.remove(&file));
            let known: Option<&Uri> = buffer.map(|buffer| &buffer.uri).or(before.as_ref().map(|before| &before.uri));
            let Some(uri) = known.cloned().or_else(|| uri_of(&file)) else { continue };
            let diagnostics = self.of_file(&file).into_iter().map(|finding| finding.shown.clone()).collect();
            let now = PublishDiagnosticsParams::new(uri, diagnostics, buffer.map(|buffer| buffer.version));
            if before.as_ref() != Some(&now) {
                news.push(now.clone());
            }
            if buffer.is_some() || !now.diagnostics.is_empty() {
                self.published.insert(file, now);
            }
        }
        news
    }
}
