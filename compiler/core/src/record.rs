//! The record of one run, as text. The runtime writes and replays it.

use std::fmt;

/// One run of a workflow: its facts, answers, verdicts and policy, as canonical JSON.
#[derive(Clone, PartialEq, Eq)]
pub struct Record {
    json: String,
    sha256: String,
}

pub fn new(json: String, sha256: String) -> Record {
    Record { json, sha256 }
}

impl Record {
    /// The whole record. Store it as it is.
    #[must_use]
    pub fn as_json(&self) -> &str {
        &self.json
    }

    /// The hash that covers every field, in hex. It shows damage, not authorship.
    #[must_use]
    pub fn sha256(&self) -> &str {
        &self.sha256
    }
}

impl AsRef<[u8]> for Record {
    fn as_ref(&self) -> &[u8] {
        self.json.as_bytes()
    }
}

impl From<Record> for String {
    fn from(record: Record) -> Self {
        record.json
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.json)
    }
}

// A record holds personal data, which should not reach a log by accident.
impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record").field("sha256", &self.sha256).finish_non_exhaustive()
    }
}
