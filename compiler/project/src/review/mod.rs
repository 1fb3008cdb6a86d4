//! Adding a person's review to the text of a table.

mod edit;

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::table::Table;
use spine_core::text;
use spine_runtime::Timestamp;
use spine_source::{Faulty, Loader};

use crate::{Refusal, files};

const REVIEW_KEYS: [&str; 3] = ["reviewed_by", "reviewed_at", "reviewed_sha256"];

pub struct Reviewed {
    pub table: Arc<Table>,
    /// What the file should now hold.
    pub text: String,
    /// Of the table's logic.
    pub sha256: String,
}

impl Reviewed {
    pub fn new(path: &Path, name: &str, now: Timestamp) -> Result<Self, Refusal> {
        if !name.chars().any(char::is_alphanumeric) {
            return Err(Refusal::invalid("`--by` must name the person who reviewed the table"));
        }
        let original = read(path).map_err(Refusal::unreadable(path))?;
        let (document, table) = load(path, &original)?;
        if table.provenance.is_author(name) {
            return Err(Refusal::Invalid(format!(
                "`{name}` names the model that generated {}, which cannot review its own work: `--by` must name a person",
                path.display()
            )));
        }
        Self::spliced(path, &original, &document, name, now).ok_or_else(|| {
            Refusal::Invalid(format!(
                "cannot add a review to {} without changing something else in it: \
                 write `provenance` out in full, with no anchors or aliases",
                path.display()
            ))
        })
    }

    /// `None` unless the new text loads as the same table with this review.
    fn spliced(path: &Path, original: &[u8], document: &Node, name: &str, now: Timestamp) -> Option<Self> {
        let original = text::decode(original).ok()?;
        let now = format!("{now:.0}");
        let with = |sha256: &str| {
            let review: Vec<_> = REVIEW_KEYS.into_iter().zip([name, &now, sha256]).collect();
            edit::set_provenance(&original, document, &review)
        };
        // Only a table with a `provenance` block has a digest, so the block goes in first.
        let sha256 = load(path, with("")?.as_bytes()).ok()?.1.provenance.logic_sha256.clone()?;
        let text = with(&sha256)?;
        let (edited, table) = load(path, text.as_bytes()).ok()?;
        let holds = |entry| table.provenance.entries().any(|found| found == entry);
        let is_reviewed =
            holds(("reviewed_by", name)) && holds(("reviewed_sha256", &sha256)) && table.unreviewed().is_none();
        (is_reviewed && all_but_review(&edited) == all_but_review(document)).then_some(Self { table, text, sha256 })
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { io::ErrorKind::IsADirectory } else { io::ErrorKind::InvalidInput };
        return Err(io::Error::new(kind, "it is not a plain file"));
    }
    files::whole(File::open(path)?)
}

/// Loads bytes in the table's place, so that its schemas and its workflow are found.
fn load(path: &Path, bytes: &[u8]) -> Result<(Node, Arc<Table>), Faulty> {
    let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
    let document = loader.substitute(path, bytes, &mut report);
    let table = document.as_ref().and_then(|document| loader.table(document, &mut report));
    document.zip(table).filter(|_| !report.has_errors()).ok_or((loader.sources, report.0))
}

/// Every other key of the table and of its provenance, with its value.
fn all_but_review(document: &Node) -> Vec<(&str, String)> {
    let provenance = document.get("provenance").and_then(|block| block.entries().ok()).unwrap_or_default();
    let entries = document.entries().unwrap_or_default().iter().chain(provenance);
    let others = entries.filter(|entry| &*entry.key != "provenance" && !REVIEW_KEYS.contains(&&*entry.key));
    others.map(|entry| (&*entry.key, entry.value.to_json())).collect()
}
