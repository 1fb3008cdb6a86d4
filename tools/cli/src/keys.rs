//! `spine keygen`, and reading the keys that it makes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::text::printable;
use spine_ledger::{KeyError, SigningKey};

use crate::exit::{self, Exit, Failure, Outcome};

/// A key or a signature is a few hundred bytes.
const MOST_BYTES: u64 = 1 << 16;

#[derive(Args)]
pub struct Keygen {
    /// Where to write the private key. The public key goes beside it, in FILE.pub
    file: PathBuf,
}

impl Keygen {
    pub fn run(self) -> Outcome {
        let (key, public) = (SigningKey::generate()?, with_suffix(&self.file, ".pub"));
        create(&self.file, &key.to_pem(), 0o600)?;
        create(&public, &key.public().to_pem(), 0o644).inspect_err(|_| _ = fs::remove_file(&self.file))?;
        let [private, public] = [&self.file, &public].map(|path| printable(&path.display().to_string()).into_owned());
        exit::tell(&format!("private key: {private} (keep it secret)\npublic key: {public}\n"));
        Ok(())
    }
}

fn create(path: &Path, pem: &str, #[cfg_attr(not(unix), expect(unused))] mode: u32) -> Outcome {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| file.write_all(pem.as_bytes()).and_then(|()| file.sync_all())).map_err(|error| match error
        .kind()
    {
        io::ErrorKind::AlreadyExists => Exit::Invalid
            .because(format_args!("{} exists, and a key is never overwritten: choose another name", path.display())),
        _ => Exit::Failed.because(format_args!("cannot write {}: {error}", path.display())),
    })
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

pub fn read<K>(path: &Path, from_pem: fn(&[u8]) -> Result<K, KeyError>) -> Outcome<K> {
    let pem = read_small(path).map_err(|error| Failure::unreadable(path, &error))?;
    from_pem(&pem).map_err(|why| Exit::Invalid.because(format_args!("cannot use {}: {why}", path.display())))
}
