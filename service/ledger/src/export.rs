//! Writing an export, a piece at a time.

use std::collections::HashSet;

use spine_core::digest::sha256;
use spine_core::json::{self, ObjectWriter};
use spine_runtime::Timestamp;

use crate::{Checkpoint, FORMAT, FORMAT_WITH_ERASURES, Head, SigningKey, line};

/// Give it each checkpoint and then those of its entries that are wanted, in order, and seal it.
#[derive(Debug)]
pub struct Export {
    text: String,
    snapshots: HashSet<String>,
    /// The first and last of each run of entries.
    holds: Vec<[u64; 2]>,
    checkpoints_sha256: String,
    /// Folds in the number of each erased entry. There is none while the format has no place for it.
    erased_sha256: Option<String>,
}

/// Folds an item into a hash by which a seal knows what it was made with.
pub(crate) fn fold(hash: &mut String, item: &str) {
    *hash = sha256([hash, item].concat());
}

fn format_line(format: &str) -> String {
    format!("{{\"format\":\"{format}\"}}\n")
}

impl Default for Export {
    fn default() -> Self {
        Self {
            text: format_line(FORMAT),
            snapshots: HashSet::new(),
            holds: Vec::new(),
            checkpoints_sha256: String::new(),
            erased_sha256: None,
        }
    }
}

impl Export {
    /// For a ledger in which something has been erased.
    pub fn with_erasures() -> Self {
        Self { text: format_line(FORMAT_WITH_ERASURES), erased_sha256: Some(String::new()), ..Self::default() }
    }

    pub fn checkpoint(&mut self, checkpoint: &Checkpoint) {
        fold(&mut self.checkpoints_sha256, &checkpoint.head.link);
        self.text.extend([&checkpoint.line, "\n"]);
    }

    pub fn has_snapshot(&self, sha256: &str) -> bool {
        self.snapshots.contains(sha256)
    }

    /// It must come before the first entry that needs it. It is written only once.
    pub fn snapshot(&mut self, sha256: &str, snapshot: &str) {
        if self.snapshots.insert(sha256.to_owned()) {
            self.text.extend([r#"{"sha256":"#, &json::quoted(sha256), r#","snapshot":"#, snapshot, "}\n"]);
        }
    }

    /// `body` is the record without its snapshot.
    pub fn entry(&mut self, number: u64, case: &str, outcome: &str, body: &str) {
        self.hold(number);
        let mut line = ObjectWriter::new(&mut self.text);
        line.string("case", case);
        line.raw("entry", &number.to_string());
        line.string("outcome", outcome);
        line.raw("record", body);
        line.end();
        self.text.push('\n');
    }

    /// `erasure` is what [`Erasure::sign`](crate::Erasure::sign) gave.
    pub fn erased_entry(&mut self, number: u64, case: &str, outcome: &str, erasure: &str) {
        // A ledger's first erasure may come while it is being exported.
        if self.erased_sha256.is_none() {
            self.text += &format_line(FORMAT_WITH_ERASURES);
        }
        fold(self.erased_sha256.get_or_insert_default(), &number.to_string());
        self.hold(number);
        let mut line = ObjectWriter::new(&mut self.text);
        line.string("case", case);
        line.raw("entry", &number.to_string());
        line.raw("erased", erasure);
        line.string("outcome", outcome);
        line.end();
        self.text.push('\n');
    }

    fn hold(&mut self, number: u64) {
        match self.holds.last_mut() {
            Some([_, last]) if *last + 1 == number => *last = number,
            _ => self.holds.push([number, number]),
        }
    }

    /// The length of what [`take`](Self::take) would give.
    pub fn pending_bytes(&self) -> usize {
        self.text.len()
    }

    /// What has been written since it was last taken.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// The rest of the export. With no `filter`, the seal says that it holds every entry up to `head`.
    pub fn seal(self, filter: &[(&str, &str)], head: &Head, at: Timestamp, key: &SigningKey) -> String {
        // What was written is not taken on trust, so an entry that the store has lost shows as removed.
        let holds = if filter.is_empty() && head.entry > 0 { vec![[1, head.entry]] } else { self.holds };
        let statement = json::written(|out| {
            let mut seal = ObjectWriter::new(out);
            seal.string("at", &format!("{at:.3}"));
            seal.string("checkpoints_sha256", &self.checkpoints_sha256);
            if let Some(erased_sha256) = &self.erased_sha256 {
                seal.string("erased_sha256", erased_sha256);
            }
            json::write_sorted(filter.iter().copied(), seal.key("filter"), json::write_string);
            seal.raw("head", &head.entry.to_string());
            json::write_array(holds, seal.key("holds"), |[first, last], out| {
                out.push_str(&format!("[{first},{last}]"));
            });
            seal.string("link", &head.link);
            seal.end();
        });
        self.text + &line::sign("seal", &statement, key) + "\n"
    }
}
