//! Where the checker finds the files that a policy names: on disk, or in a snapshot.

use std::sync::Arc;

use crate::Date;
use crate::diagnostic::Diagnostics;
use crate::document::Node;
use crate::language::Language;
use crate::schema::SchemaFile;
use crate::zone::Zones;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Table,
    Library,
    /// A workflow that another extends.
    Extended,
}

/// Each `path` is relative to the file that holds `at`. A failure has been reported.
pub trait Files {
    /// What the files are written in.
    fn language(&self) -> Language {
        Language::CURRENT
    }

    /// The date whose values every dated constant takes, in place of each case's own.
    fn as_of(&self) -> Option<Date> {
        None
    }

    /// The rules that the names of time zones stand for, if not those of the bundled database.
    fn zones(&self) -> Option<Zones> {
        None
    }

    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>>;

    /// One file has the same number in its spans each time that it is read.
    fn file(&mut self, kind: FileKind, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Node>;

    /// Is told how a snapshot holds the file that `path` names.
    fn keep(&mut self, _kind: FileKind, _path: &Node, _json: &str) {}
}

/// The key of `path`, as written in the file whose key is `from`. Keys are paths from one folder.
pub fn key(from: &str, path: &str) -> String {
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
