//! The file that holds the ledger's private key, and the one beside it for the public key.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use spine_ledger::{PublicKey, SigningKey};
use spine_runtime::files;

use crate::StartError;

/// None if nothing is at the path.
pub fn read(path: &Path) -> Result<Option<SigningKey>, StartError> {
    let unusable = |why: String| StartError::invalid(format_args!("cannot use the key {}: {why}", path.display()));
    let pem = match fs::read(path) {
        Ok(pem) => pem,
        // A link that leads nowhere stands for a key that has not been mounted.
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        Err(error) => return Err(unusable(error.to_string())),
    };
    let key = SigningKey::from_pem(&pem).map_err(|why| unusable(why.to_string()))?;
    #[cfg(unix)]
    close_to_others(path).map_err(|why| {
        unusable(format!("it is open to every user, so run `chmod 600 {}`, or mount it so: {why}", path.display()))
    })?;
    Ok(Some(key))
}

/// A file that is open only to a group was made so on purpose.
#[cfg(unix)]
fn close_to_others(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let file = fs::metadata(path)?;
    let mode = file.permissions().mode();
    if file.is_file() && mode & 0o007 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700))?;
        let path = path.display();
        crate::log::warn(format_args!("{path} was open to every user, and is now closed: consider changing the key"));
    }
    Ok(())
}

/// Writes both files, as `spine keygen` does. The private one is whole, and on disk, when this returns.
pub fn create(path: &Path, key: &SigningKey) -> Result<(), StartError> {
    let public = with_suffix(path, ".pub");
    if fs::read(&public).is_ok_and(|pem| PublicKey::from_pem(&pem) != Ok(key.public())) {
        return Err(StartError::invalid(format_args!(
            "there is no key at {}, but {} is there: put its private key back, or move it away",
            path.display(),
            public.display()
        )));
    }
    let write = || -> io::Result<()> {
        // A folder that is missing is more likely mistyped or not mounted than wanted.
        fs::metadata(files::folder_of(path))?;
        files::write_private(path, key.to_pem().as_bytes())?;
        files::write(&public, key.public().to_pem().as_bytes())
    };
    write().map_err(|why| {
        let path = path.display();
        StartError::invalid(format_args!("cannot write the key {path}: {why}; give `--ledger-key` another path"))
    })
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
