//! Reading the files that hold cases and records. `-` is standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use spine_core::limits;

use crate::Refusal;

/// A record holds several files and answers, each of which may be as large as the limit.
pub const MOST_RECORD_BYTES: u64 = 1 << 30;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

pub fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    open(path).and_then(whole).map_err(Refusal::unreadable(path))
}

pub fn read_record(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(MOST_RECORD_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One byte past the limit, so that the parser refuses what is too large.
pub(crate) fn whole(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A stream as UTF-8 with no byte order mark. Bad UTF-8 is passed on, so that only its own row fails.
pub fn decoded(raw: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw))
}
