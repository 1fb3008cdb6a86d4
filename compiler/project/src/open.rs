//! From a path to a checked policy, or to two versions of one. Nothing is proved here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spine_core::Date;
use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::policy::Policy;
use spine_prove::Effort;
use spine_prove::diff::Diff;
use spine_source::Loader;

use crate::{Names, Refusal, files};

/// A folder stands for its workflow.
pub fn workflow_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("workflow.yaml") } else { path.to_owned() }
}

/// A table or a workflow. It may be unreviewed, since its reviewer needs to try it.
pub fn open(path: &Path) -> Result<Arc<Policy>, Refusal> {
    open_as_of(path, None)
}

/// The same with the values that dated constants have on one day, in place of each case's own.
pub fn open_as_of(path: &Path, as_of: Option<Date>) -> Result<Arc<Policy>, Refusal> {
    open_with(Loader::default(), &workflow_in(path), as_of)
}

/// The same for one of the files that a loader has.
pub fn open_with(loader: Loader, file: &Path, as_of: Option<Date>) -> Result<Arc<Policy>, Refusal> {
    read_as_of(loader, file, as_of, Loader::policy)
}

/// One that may decide real cases.
pub fn open_reviewed(path: &Path, as_of: Option<Date>) -> Result<Arc<Policy>, Refusal> {
    read_as_of(Loader::default(), &workflow_in(path), as_of, |loader, document, report| {
        let policy = loader.policy(document, report)?;
        report.0.extend(policy.unreviewed());
        Some(policy)
    })
}

fn read_as_of(
    mut loader: Loader,
    file: &Path,
    as_of: Option<Date>,
    read: impl FnOnce(&mut Loader, &Node, &mut Diagnostics) -> Option<Arc<Policy>>,
) -> Result<Arc<Policy>, Refusal> {
    loader.as_of = as_of;
    let policy = loader.one(file, read)?;
    require_dated(&policy, as_of)?;
    Ok(policy)
}

/// Otherwise the answer would pass for that of another date.
pub fn require_dated(policy: &Policy, as_of: Option<Date>) -> Result<(), Refusal> {
    if as_of.is_some() && !policy.is_dated() {
        return Err(Refusal::Invalid(format!(
            "`--as-of` picks the values of dated constants, and `{}` reads none: give one its values under `from`",
            policy.name
        )));
    }
    Ok(())
}

/// Two tables, or two workflows.
pub struct Versions {
    pub old: Arc<Policy>,
    pub new: Arc<Policy>,
    pub names: Names,
}

impl Versions {
    /// One from a pipe finds its schemas and tables beside the other. `note` is told what follows from that.
    pub fn open(old: &Path, new: &Path, mut note: impl FnMut(&str)) -> Result<Self, Refusal> {
        if files::is_stdin(old) && files::is_stdin(new) {
            return Err(Refusal::invalid("the two versions cannot both come from standard input"));
        }
        let mut one = |path: &Path, other: &Path| {
            if !is_piped(path) || is_piped(other) {
                return open(path);
            }
            let policy = Loader::policy_in_place_of(&workflow_in(other), &files::read(path)?)
                .inspect_err(|_| note("the piped version has faults, shown under the other's name"))?;
            if policy.lone_table().is_none() {
                note(
                    "the piped workflow reads the tables and schemas that are on disk, so changes to those are not seen",
                );
            }
            Ok(policy)
        };
        Self::of([one(old, new)?, one(new, old)?], [old, new])
    }

    /// The old and the new, and where each was read.
    pub fn of([old, new]: [Arc<Policy>; 2], paths: [&Path; 2]) -> Result<Self, Refusal> {
        if old.lone_table().is_some() != new.lone_table().is_some() {
            return Err(Refusal::invalid("one is a table and the other a workflow: give two of the same kind"));
        }
        Ok(Self { names: Names::of([&old, &new], paths), old, new })
    }

    /// Where they behave differently, over all inputs.
    pub fn diff(&self, effort: Effort<'_>) -> Diff {
        Diff::new(&self.old, &self.new, effort)
    }
}

fn is_piped(path: &Path) -> bool {
    files::is_stdin(path) || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}
