//! Writing a file so that it is either as it was or wholly new, even after a crash.

use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

const OWN_FOLDER: &str = ".spine";

/// Who may use a file, on Unix.
enum Access {
    /// Whoever the umask allows.
    Usual,
    Owner,
    /// Whoever could use this file.
    Like(Metadata),
}

/// Writes a file with the usual permissions, and makes its folder.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    make_folder(folder_of(path))?;
    replace(&plain_file(path)?, bytes, &Access::Usual)
}

/// Writes a file that holds facts or a key. On Unix, only its owner can read it, from its first
/// byte, and it is on disk when this returns.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    make_folder(folder_of(path))?;
    let path = plain_file(path)?;
    replace(&path, bytes, &Access::Owner)?;
    if cfg!(unix) { File::open(folder_of(&path))?.sync_all() } else { Ok(()) }
}

/// Replaces what a file holds, and keeps its owner and permissions.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(&plain_file(path)?, bytes, &Access::Like(path.metadata()?))
}

/// Renaming over a link or a device such as /dev/stdout would replace it.
fn plain_file(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    Ok(path)
}

fn replace(path: &Path, bytes: &[u8], access: &Access) -> io::Result<()> {
    let draft = folder_of(path).join(format!(".spine-{:016x}.tmp", RandomState::new().hash_one(path)));
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(if matches!(access, Access::Usual) { 0o666 } else { 0o600 });
    let file = options.write(true).create_new(true).open(&draft)?;
    let written = fill(file, bytes, access).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| _ = fs::remove_file(&draft))
}

fn fill(mut file: File, bytes: &[u8], access: &Access) -> io::Result<()> {
    file.write_all(bytes)?;
    if let Access::Like(old) = access {
        // Only root can give a file away, but anyone can keep a group that they are in.
        #[cfg(unix)]
        if fchown(&file, Some(old.uid()), Some(old.gid())).is_err() {
            _ = fchown(&file, None, Some(old.gid()));
        }
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a folder and its parents. A `.spine` among them is made private, and hidden from git.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    let Some(own) = folder.ancestors().find(|ancestor| ancestor.ends_with(OWN_FOLDER)) else {
        return fs::create_dir_all(folder);
    };
    fs::create_dir_all(folder_of(own))?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(folder)?;
    match hide(own) {
        // It has been hidden before, or it is another user's to hide.
        Err(error) if matches!(error.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::PermissionDenied) => Ok(()),
        hidden => hidden,
    }
}

fn hide(own: &Path) -> io::Result<()> {
    File::create_new(own.join(".gitignore"))?.write_all(b"# Records hold facts.\n*\n")?;
    // A folder that was there already may hold records that anyone can read.
    #[cfg(unix)]
    fs::set_permissions(own, fs::Permissions::from_mode(0o700))?;
    Ok(())
}
