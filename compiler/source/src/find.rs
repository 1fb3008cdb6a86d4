//! The policy files under a path, in an order that does not depend on the file system.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use spine_core::diagnostic::{Code, Diagnostics};

use super::Loader;

#[derive(Clone, Copy)]
pub enum Kind {
    /// Tables, workflows and libraries.
    Policy,
    Test,
}

impl Kind {
    /// Whether a file's name is of this kind.
    pub fn includes(self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let Some(stem) = name.strip_suffix(".yaml").or(name.strip_suffix(".yml")) else { return false };
        match self {
            Self::Policy => stem == "workflow" || [".workflow", ".dmn", ".lib"].iter().any(|kind| stem.ends_with(kind)),
            Self::Test => stem.ends_with(".test"),
        }
    }
}

impl Loader {
    /// Each path that is a file, and each file of that kind in or below a path that is a folder.
    pub fn find(&mut self, paths: &[PathBuf], kind: Kind, report: &mut Diagnostics) -> Vec<PathBuf> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for path in paths {
            let mut here = Vec::new();
            if !self.store.is_folder(path) {
                here.push(path.clone());
            } else if let Err(error) = self.search(path, kind, &mut HashSet::new(), &mut here) {
                report.add(
                    Code::Unreadable,
                    self.sources.add_absent(path),
                    format!("cannot list {}: {error}", path.display()),
                    "check its permissions",
                );
            } else if here.is_empty() {
                let (what, help) = match kind {
                    Kind::Policy => (
                        "table",
                        "check the path; a table's name ends in `.dmn.yaml`, and a workflow's in `workflow.yaml`",
                    ),
                    Kind::Test => ("test", "check the path; a test's name ends in `.test.yaml`"),
                };
                report.add(
                    Code::Unreadable,
                    self.sources.add_absent(path),
                    format!("there is no {what} in {}", path.display()),
                    help,
                );
            }
            found.extend(here.into_iter().filter(|file| seen.insert(self.store.identity(file))));
        }
        found
    }

    fn search(
        &self,
        folder: &Path,
        kind: Kind,
        visited: &mut HashSet<PathBuf>,
        found: &mut Vec<PathBuf>,
    ) -> std::io::Result<()> {
        if !visited.insert(self.store.identity(folder)) {
            return Ok(());
        }
        for name in self.store.names_in(folder)? {
            let entry = folder.join(&name);
            // Editors and macOS leave hidden copies about, and build folders mark themselves.
            if name.as_encoded_bytes().starts_with(b".") || self.store.is_file(&entry.join("CACHEDIR.TAG")) {
                continue;
            }
            if self.store.is_folder(&entry) {
                self.search(&entry, kind, visited, found)?;
            } else if kind.includes(&entry) {
                found.push(entry);
            }
        }
        Ok(())
    }
}
