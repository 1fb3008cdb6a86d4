//! A set of generated files, written all or nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use spine_project::Loader;

/// Files by their paths, which are relative and use `/`.
#[derive(Clone, Debug, Default)]
pub struct Folder(BTreeMap<String, String>);

#[derive(Debug)]
pub enum WriteError {
    /// This file is in the way.
    Exists(PathBuf),
    Io(PathBuf, io::Error),
}

impl Folder {
    pub fn add(&mut self, path: impl Into<String>, text: String) {
        self.0.insert(path.into(), text);
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// It reads a copy of these files, and nothing on disk.
    pub fn loader(&self) -> Loader {
        Loader::in_memory(self.files().map(|(path, text)| (path.into(), text.into())))
    }

    /// Other files in `target` are left alone. After a failure, `target` is as it was.
    pub fn write(&self, target: &Path, may_overwrite: bool) -> Result<(), WriteError> {
        for path in self.0.keys().map(|path| target.join(path)) {
            match path.symlink_metadata() {
                Ok(found) if found.is_dir() => return Err(WriteError::Io(path, io::ErrorKind::IsADirectory.into())),
                Ok(_) if !may_overwrite => return Err(WriteError::Exists(path)),
                _ => {}
            }
        }
        let failed = |error| WriteError::Io(target.to_owned(), error);
        let target = std::path::absolute(target).map_err(failed)?;
        // On the target's file system, so that each file arrives by a rename.
        let nearest = target.ancestors().find(|folder| folder.exists()).unwrap_or(&target);
        let staging = tempfile::Builder::new().prefix(".spine-import-").tempdir_in(nearest).map_err(failed)?;
        let (new, old) = (staging.path().join("new"), staging.path().join("old"));
        self.fill(&new).and_then(|()| fs::create_dir(&old)).map_err(failed)?;

        let mut changes = Changes::default();
        let moved = self.0.keys().enumerate().try_for_each(|(index, path)| {
            let file = target.join(path);
            changes.create_folders(file.parent().unwrap_or(&target))?;
            if may_overwrite && file.symlink_metadata().is_ok() {
                changes.rename(file.clone(), old.join(index.to_string()))?;
            }
            changes.rename(new.join(path), file)
        });
        moved.inspect_err(|_| changes.undo()).map_err(failed)
    }

    fn fill(&self, root: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|(path, text)| {
            let file = root.join(path);
            fs::create_dir_all(file.parent().unwrap_or(root))?;
            fs::write(file, text)
        })
    }
}

#[derive(Default)]
struct Changes {
    created_folders: Vec<PathBuf>,
    renames: Vec<(PathBuf, PathBuf)>,
}

impl Changes {
    fn create_folders(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.created_folders.push(folder.to_owned());
        }
        Ok(())
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> io::Result<()> {
        fs::rename(&from, &to)?;
        self.renames.push((from, to));
        Ok(())
    }

    /// Goes on past failures, since the first error is the one to report.
    fn undo(&self) {
        self.renames.iter().rev().for_each(|(from, to)| _ = fs::rename(to, from));
        self.created_folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exists(path) => write!(formatter, "{} exists; add --force to overwrite it", path.display()),
            Self::Io(path, error) => write!(formatter, "cannot write {}: {error}", path.display()),
        }
    }
}

impl std::error::Error for WriteError {}
