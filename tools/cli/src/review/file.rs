//! Replacing a file whole, in the encoding and with the permissions that it had.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use spine_core::{limits, text};

pub(super) struct Original {
    pub bytes: Vec<u8>,
    /// With links resolved, so that a link stays one.
    path: PathBuf,
    metadata: Metadata,
}

impl Original {
    pub fn read(path: &Path) -> io::Result<Self> {
        let (metadata, path) = (path.metadata()?, path.canonicalize()?);
        if !metadata.is_file() {
            let kind = if metadata.is_dir() { io::ErrorKind::IsADirectory } else { io::ErrorKind::InvalidInput };
            return Err(io::Error::new(kind, "it is not a plain file"));
        }
        let mut bytes = Vec::new();
        File::open(&path)?.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Self { bytes, path, metadata })
    }

    pub fn text(&self) -> Option<Cow<'_, str>> {
        text::decode(&self.bytes).ok()
    }

    /// The reverse of [`text`](Self::text).
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let has_mark = matches!(self.bytes[..], [0xEF, 0xBB, 0xBF, ..] | [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let text = if has_mark { format!("\u{FEFF}{text}") } else { text.to_owned() };
        match self.bytes[..] {
            [0xFF, 0xFE, ..] | [1..=255, 0, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            [0xFE, 0xFF, ..] | [0, 1..=255, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }

    /// After a crash the file is either as it was or wholly replaced.
    pub fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
        draft.write_all(bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, but anyone can keep a group that they are in.
            _ = fchown(draft.as_file(), Some(self.metadata.uid()), Some(self.metadata.gid()))
                .or_else(|_| fchown(draft.as_file(), None, Some(self.metadata.gid())));
        }
        draft.as_file().set_permissions(self.metadata.permissions())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path).map(drop).map_err(|failed| failed.error)
    }
}
