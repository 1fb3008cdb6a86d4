//! Adding a person's review to the text of a table, a library or a workflow.

mod edit;

use std::fs::File;
use std::io;
use std::path::Path;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::provenance::Provenance;
use spine_core::text;
use spine_runtime::Timestamp;
use spine_source::{Faulty, Loader, is_library};

use crate::{Refusal, files};

const REVIEW_KEYS: [&str; 3] = ["reviewed_by", "reviewed_at", "reviewed_sha256"];

pub struct Reviewed {
    /// What was reviewed, in words.
    pub title: String,
    /// What the file should now hold.
    pub text: String,
    /// Of its logic.
    pub sha256: String,
}

struct Loaded {
    document: Node,
    title: String,
    provenance: Provenance,
}

impl Reviewed {
    pub fn new(path: &Path, name: &str, now: Timestamp) -> Result<Self, Refusal> {
        if !name.chars().any(char::is_alphanumeric) {
            return Err(Refusal::invalid("`--by` must name the person who reviewed it"));
        }
        let original = read(path).map_err(Refusal::unreadable(path))?;
        let Loaded { document, provenance, .. } = load(path, &original)?;
        if provenance.is_author(name) {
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

    /// `None` unless the new text loads as the same with this review.
    fn spliced(path: &Path, original: &[u8], document: &Node, name: &str, now: Timestamp) -> Option<Self> {
        let original = text::decode(original).ok()?;
        let now = format!("{now:.0}");
        let with = |sha256: &str| {
            let review: Vec<_> = REVIEW_KEYS.into_iter().zip([name, &now, sha256]).collect();
            edit::set_provenance(&original, document, &review)
        };
        // Only a file with a `provenance` block has a digest, so the block goes in first.
        let sha256 = load(path, with("")?.as_bytes()).ok()?.provenance.logic_sha256?;
        let text = with(&sha256)?;
        let Loaded { document: edited, title, provenance } = load(path, text.as_bytes()).ok()?;
        let holds = |entry| provenance.entries().any(|found| found == entry);
        let is_bound = holds(("reviewed_sha256", &sha256)) && provenance.logic_sha256.as_ref() == Some(&sha256);
        let is_reviewed = holds(("reviewed_by", name)) && is_bound && provenance.has_reviewer();
        (is_reviewed && all_but_review(&edited) == all_but_review(document)).then_some(Self { title, text, sha256 })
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

/// Loads bytes in the file's place, so that what it names is found, and a table's workflow too.
fn load(path: &Path, bytes: &[u8]) -> Result<Loaded, Faulty> {
    let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
    let loaded = loader.substitute(path, bytes, &mut report).and_then(|document| {
        let (title, provenance) = if is_library(&document) {
            let library = loader.library(&document, &mut report)?;
            (format!("`{}`", library.name), library.provenance.clone())
        } else {
            let policy = loader.policy(&document, &mut report)?;
            let provenance = policy.lone_table().map_or(&policy.provenance, |table| &table.provenance);
            (format!("`{}` version {}", policy.name, policy.version), provenance.clone())
        };
        Some(Loaded { document, title, provenance })
    });
    loaded.filter(|_| !report.has_errors()).ok_or((loader.sources, report.0))
}

/// Every other key of the file and of its provenance, with its value.
fn all_but_review(document: &Node) -> Vec<(&str, String)> {
    let provenance = document.get("provenance").and_then(|block| block.entries().ok()).unwrap_or_default();
    let entries = document.entries().unwrap_or_default().iter().chain(provenance);
    let others = entries.filter(|entry| &*entry.key != "provenance" && !REVIEW_KEYS.contains(&&*entry.key));
    others.map(|entry| (&*entry.key, entry.value.to_json())).collect()
}
