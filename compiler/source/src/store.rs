//! Where files come from. Nothing else in this crate touches the disk.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use spine_core::limits;

pub enum Store {
    Disk {
        /// Relative paths start from this folder.
        base: PathBuf,
        /// What an editor holds in place of some files, by their identities.
        unsaved: HashMap<PathBuf, Arc<str>>,
    },
    /// Each file by its path, which has no `.` or `..`.
    Memory(BTreeMap<PathBuf, Vec<u8>>),
}

impl Store {
    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        match self {
            Self::Disk { base, .. } => Some(base.join(path)),
            Self::Memory(_) => None,
        }
    }

    /// It is the same for every path to one file.
    pub fn identity(&self, path: &Path) -> PathBuf {
        match self.on_disk(path) {
            Some(on_disk) => identity(&on_disk),
            None => without_dots(path),
        }
    }

    fn unsaved(&self, path: &Path) -> Option<&str> {
        match self {
            Self::Disk { unsaved, .. } if !unsaved.is_empty() => unsaved.get(&self.identity(path)).map(|text| &**text),
            _ => None,
        }
    }

    pub fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk { base, .. } => base.join(path).is_file() || self.unsaved(path).is_some(),
            Self::Memory(files) => files.contains_key(&without_dots(path)),
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self {
            Self::Disk { base, .. } => base.join(path).is_dir(),
            Self::Memory(_) => self.names_in(path).is_ok_and(|names| !names.is_empty()),
        }
    }

    pub fn names_in(&self, folder: &Path) -> io::Result<BTreeSet<OsString>> {
        match self {
            Self::Disk { base, .. } => base.join(folder).read_dir()?.map(|entry| Ok(entry?.file_name())).collect(),
            Self::Memory(files) => {
                let folder = without_dots(folder);
                let below = files.keys().filter_map(|path| path.strip_prefix(&folder).ok()?.iter().next());
                Ok(below.map(OsString::from).collect())
            }
        }
    }

    /// A path that a policy names must be a plain file: a pipe or a device might never end.
    pub fn read(&self, path: &Path, must_be_plain: bool) -> io::Result<Vec<u8>> {
        if let Some(text) = self.unsaved(path) {
            return bounded(text.as_bytes());
        }
        match self {
            Self::Disk { base, .. } => {
                let on_disk = base.join(path);
                if must_be_plain && !on_disk.metadata()?.is_file() {
                    return Err(io::Error::other("it is not a plain file"));
                }
                bounded(std::fs::File::open(on_disk)?)
            }
            Self::Memory(files) => files.get(&without_dots(path)).cloned().ok_or(io::ErrorKind::NotFound.into()),
        }
    }
}

/// It is the same for every path to one file on disk, even one that has yet to be saved.
pub fn identity(path: &Path) -> PathBuf {
    if let Ok(canonical) = path.canonicalize() {
        return canonical;
    }
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => identity(folder).join(name),
        None => without_dots(path),
    }
}

/// It reads one byte past the limit, so that the caller can tell a file that is too large.
pub fn bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
