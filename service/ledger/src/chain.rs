//! The hash chain, and the checkpoints that sign it.

use spine_core::digest::sha256;
use spine_core::json::{self, ObjectWriter};
use spine_runtime::Timestamp;

use crate::{SigningKey, line};

/// The end of a chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// How many entries there are, which is the number of the last.
    pub entry: u64,
    /// The hash that covers them all, in order.
    pub link: String,
}

/// A finished case, as the chain holds it.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub case: &'a str,
    pub outcome: &'a str,
    pub record_sha256: &'a str,
}

/// A signed batch of entries. It lists each one's hash, so that a fault can be pinned on one record.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// As an export holds it.
    pub line: String,
    pub head: Head,
}

impl Default for Head {
    fn default() -> Self {
        Self { entry: 0, link: "0".repeat(64) }
    }
}

impl Head {
    pub(crate) fn push(&mut self, entry_sha256: &str) {
        self.entry += 1;
        self.link = sha256([&self.link, entry_sha256].concat());
    }
}

impl Entry<'_> {
    pub(crate) fn sha256(&self, number: u64) -> String {
        sha256(json::written(|out| {
            let mut entry = ObjectWriter::new(out);
            entry.string("case", self.case);
            entry.raw("entry", &number.to_string());
            entry.string("outcome", self.outcome);
            entry.string("record_sha256", self.record_sha256);
            entry.end();
        }))
    }
}

impl Checkpoint {
    /// Appends entries to the chain that ends at `previous`.
    pub fn sign(previous: &Head, entries: &[Entry<'_>], at: Timestamp, key: &SigningKey) -> Self {
        let mut head = previous.clone();
        let statement = json::written(|out| {
            let mut statement = ObjectWriter::new(out);
            statement.string("at", &format!("{at:.3}"));
            json::write_array(entries, statement.key("entries"), |entry, out| {
                let sha256 = entry.sha256(head.entry + 1);
                head.push(&sha256);
                json::write_object([("case", entry.case), ("sha256", &sha256)], out, json::write_string);
            });
            statement.raw("first", &(previous.entry + 1).to_string());
            statement.string("link", &head.link);
            statement.string("previous", &previous.link);
            statement.end();
        });
        Self { line: line::sign("checkpoint", &statement, key), head }
    }
}
