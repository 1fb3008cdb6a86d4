//! One record: its signature, and parting it from its snapshot.

use spine_core::{json, text};
use spine_runtime::Record;
use spine_runtime::workflow::view::RecordView;

use crate::line::{self, Signed};
use crate::{PublicKey, SigningKey};

const FORMAT: &str = "spine-signature/1";

/// The text of a signature file. It is kept apart, so that the record stays as every tool reads it.
pub fn sign(record: &Record, key: &SigningKey) -> String {
    let members = [("format", FORMAT), ("sha256", record.sha256())];
    line::sign("record", &json::written(|out| json::write_object(members, out, json::write_string)), key) + "\n"
}

/// Checks the signature of a record that has been replayed, which shows that its hash is true.
pub fn check(record: &Record, signature: &[u8], keys: &[PublicKey]) -> Result<(), String> {
    let read = || {
        let text = text::decode(signature).map_err(|error| error.to_string())?;
        let tape = line::parse(&text)?;
        let (statement, signed) = line::open("record", tape.root(), keys)?;
        let [format, sha256] = line::members(statement, ["format", "sha256"])?;
        match line::string(format)? {
            format if format == FORMAT => Ok((line::string(sha256)?, signed)),
            other => Err(format!("its format is `{}`, and this Spine reads only `{FORMAT}`", text::clip(&other))),
        }
    };
    match read().map_err(|why: String| format!("the signature cannot be read: {why}"))? {
        (_, Signed::ByAnother(key)) => Err(format!("the record is signed by a key that was not given: {key}")),
        (_, Signed::Falsely) => Err("the signature is false: it has been altered or forged".to_owned()),
        (sha256, Signed::Truly) if sha256 == record.sha256() => Ok(()),
        (sha256, Signed::Truly) => Err(format!(
            "this is not the record that was signed: its sha256 is {}, and the signature is for {sha256}",
            record.sha256()
        )),
    }
}

/// A record's text without its snapshot, and the snapshot's.
pub fn split(record: &str) -> Option<(String, String)> {
    let tape = line::parse(record).ok()?;
    let record = RecordView::new(tape.root());
    Some((record.without_snapshot(), record.snapshot().ok()?.source().to_owned()))
}
