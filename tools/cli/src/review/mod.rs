//! `spine review`.

mod edit;

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::limits;
use spine_core::table::Table;
use spine_core::text::{self, printable};
use spine_project::{Faulty, Loader};
use spine_runtime::{Timestamp, files};

use crate::exit::{self, Exit, Failure, Outcome};

const REVIEW_KEYS: [&str; 3] = ["reviewed_by", "reviewed_at", "reviewed_sha256"];

#[derive(Args)]
pub struct Review {
    /// The table, which is rewritten in place
    table: PathBuf,
    /// The person who has read it
    #[arg(long, value_name = "NAME")]
    by: String,
}

impl Review {
    pub fn run(self) -> Outcome {
        let (name, path) = (self.by.trim(), self.table.display());
        if !name.chars().any(char::is_alphanumeric) {
            return Err(Exit::Invalid.because("`--by` must name the person who reviewed the table"));
        }
        let original = self.read().map_err(|error| Failure::unreadable(&self.table, &error))?;
        let (document, table) = self.load(&original)?;
        if table.provenance.is_author(name) {
            return Err(Exit::Invalid.because(format_args!(
                "`{name}` names the model that generated {path}, which cannot review its own work: `--by` must name a person"
            )));
        }
        let Some((bytes, digest)) = self.reviewed(&original, &document, name) else {
            return Err(Exit::Invalid.because(format_args!(
                "cannot add a review to {path} without changing something else in it: \
                 write `provenance` out in full, with no anchors or aliases"
            )));
        };
        files::rewrite(&self.table, &bytes)
            .map_err(|error| Exit::Failed.because(format_args!("cannot write {path}: {error}")))?;
        let done = format!("`{}` version {} reviewed by {name}: sha256 {digest}", table.id, table.version);
        exit::print(&format!("{}\n", printable(&done)))
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let metadata = self.table.metadata()?;
        if !metadata.is_file() {
            let kind = if metadata.is_dir() { io::ErrorKind::IsADirectory } else { io::ErrorKind::InvalidInput };
            return Err(io::Error::new(kind, "it is not a plain file"));
        }
        let mut bytes = Vec::new();
        File::open(&self.table)?.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The new file, in UTF-8, and its digest, if it loads as the same table with this review.
    fn reviewed(&self, original: &[u8], document: &Node, name: &str) -> Option<(Vec<u8>, String)> {
        let (text, now) = (text::decode(original).ok()?, format!("{:.0}", Timestamp::now()));
        let with = |digest: &str| {
            let review: Vec<_> = REVIEW_KEYS.into_iter().zip([name, &now, digest]).collect();
            edit::set_provenance(&text, document, &review).map(String::into_bytes)
        };
        // Only a table with a `provenance` block has a digest, so the block goes in first.
        let digest = self.load(&with("")?).ok()?.1.provenance.logic_sha256.clone()?;
        let bytes = with(&digest)?;
        let (edited, table) = self.load(&bytes).ok()?;
        let holds = |entry| table.provenance.entries().any(|found| found == entry);
        let is_reviewed =
            holds(("reviewed_by", name)) && holds(("reviewed_sha256", &digest)) && table.unreviewed().is_none();
        (is_reviewed && all_but_review(&edited) == all_but_review(document)).then_some((bytes, digest))
    }

    /// Loads bytes in the table's place, so that its schemas and its workflow are found.
    fn load(&self, bytes: &[u8]) -> Result<(Node, Arc<Table>), Faulty> {
        let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
        let document = loader.substitute(&self.table, bytes, &mut report);
        let table = document.as_ref().and_then(|document| loader.table(document, &mut report));
        document.zip(table).filter(|_| !report.has_errors()).ok_or((loader.sources, report.0))
    }
}

/// Every other key of the table and of its provenance, with its value.
fn all_but_review(document: &Node) -> Vec<(&str, String)> {
    let provenance = document.get("provenance").and_then(|block| block.entries().ok()).unwrap_or_default();
    let entries = document.entries().unwrap_or_default().iter().chain(provenance);
    let others = entries.filter(|entry| &*entry.key != "provenance" && !REVIEW_KEYS.contains(&&*entry.key));
    others.map(|entry| (&*entry.key, entry.value.to_json())).collect()
}
