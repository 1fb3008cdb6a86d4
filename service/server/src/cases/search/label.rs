//! What a case is called, and the words that find it.

use std::collections::BTreeSet;

use spine_core::policy::lifecycle::Identity;
use spine_core::{digest, text};

use super::words::words;
use super::{Edits, Term};
use crate::problem::Result;
use crate::store::{Tx, params};

/// Of each value in a label or a key, in characters. The rest is neither shown nor searched.
const LONGEST_PART: usize = 200;

/// An expression in SQL: the id of the case that supersedes the case `c`.
///
/// That is the one which replaced it. If it has not been emitted, it is the later one that stands.
pub const SUPERSEDED_BY: &str = "COALESCE(
    (SELECT later.id FROM cases later WHERE later.supersedes = c.id),
    (SELECT s.case_id FROM case_labels own JOIN standing s ON s.workflow = c.workflow AND s.key_sha256 = own.key_sha256
     WHERE own.case_seq = c.seq AND s.case_seq > c.seq AND COALESCE(c.outcome, '') NOT IN ('emit', 'supersede')))";

pub struct Naming {
    workflow: String,
    label: Option<String>,
    key_sha256: Option<String>,
    of_request: BTreeSet<String>,
    /// These are forgotten with the facts.
    of_facts: BTreeSet<String>,
}

impl Naming {
    pub fn new(workflow: &str, idempotency_key: &str, identity: &Identity) -> Self {
        let label: Vec<String> = identity.label.iter().map(|part| one_line(part)).collect();
        let key: Vec<String> = identity.key_parts.iter().map(|part| one_line(part)).collect();
        let of_request = words(idempotency_key);
        let of_facts = label.iter().chain(&key).flat_map(|part| words(part)).filter(|word| !of_request.contains(word));
        let shown = if label.is_empty() { key.join(" · ") } else { label.join(" · ") };
        Self {
            workflow: workflow.to_owned(),
            label: (!shown.is_empty()).then(|| text::printable(&shown).into_owned()),
            key_sha256: identity.key.as_ref().map(digest::sha256),
            of_facts: of_facts.collect(),
            of_request,
        }
    }

    pub fn store(&self, tx: &mut Tx<'_>, seq: i64, edits: &mut Edits) -> Result<()> {
        edits.add(seq, [Term::Workflow(&self.workflow)]);
        edits.add(seq, self.of_request.iter().chain(&self.of_facts).map(|word| Term::Word(word)));
        if self.label.is_some() || self.key_sha256.is_some() {
            let words = Vec::from_iter(self.of_facts.iter().map(String::as_str)).join(" ");
            let sql = "INSERT INTO case_labels (case_seq, label, words, key_sha256) VALUES ($1, $2, $3, $4)";
            tx.execute(sql, params![seq, self.label, words, self.key_sha256])?;
        }
        Ok(())
    }
}

fn one_line(part: &str) -> String {
    let clipped: String = part.chars().take(LONGEST_PART).collect();
    Vec::from_iter(clipped.split_whitespace()).join(" ")
}

/// Removes a case's label, and the words that came from its facts. Its idempotency key still finds it.
pub fn forget(tx: &mut Tx<'_>, seq: i64) -> Result<()> {
    let Some(row) = tx.optional("SELECT words FROM case_labels WHERE case_seq = $1", params![seq])? else {
        return Ok(());
    };
    tx.execute("UPDATE case_labels SET label = NULL, words = '' WHERE case_seq = $1", params![seq])?;
    let mut edits = Edits::default();
    edits.remove(seq, row.get::<String>(0)?.split_whitespace().map(Term::Word));
    edits.store(tx)
}
