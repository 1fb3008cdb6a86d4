//! Whether every entry fits the filter that the seal names. The seal comes last, and entries are not kept.

use std::collections::{HashMap, HashSet};

use spine_runtime::workflow::view::RecordView;

use super::roll::Named;

/// What a filter can ask of an entry itself. Its time belongs to the checkpoint.
const NAMES: [&str; 4] = ["workflow", "version", "outcome", "person"];

type Term = (&'static str, String);

#[derive(Default)]
pub struct Terms {
    first: Option<Named>,
    /// Each term that the first entry fits, and the first later one that does not.
    misfits: HashMap<Term, Option<Named>>,
}

impl Terms {
    pub fn see(&mut self, named: &Named, outcome: &str, record: RecordView<'_>) {
        let mut terms: HashSet<Term> = HashSet::from([("outcome", outcome.to_owned())]);
        terms.extend(record.workflow_name().map(|name| ("workflow", name.into_owned())));
        terms.extend(record.workflow_version().map(|version| ("version", version.into_owned())));
        for entry in record.entries() {
            terms.extend(entry.decision().map(|made| ("person", made.decided_by.to_string())));
        }
        if self.first.is_none() {
            (self.first, self.misfits) = (Some(named.clone()), terms.into_iter().map(|term| (term, None)).collect());
            return;
        }
        for (_, misfit) in self.misfits.iter_mut().filter(|(term, _)| !terms.contains(term)) {
            misfit.get_or_insert_with(|| named.clone());
        }
    }

    pub fn misfit(&self, name: &str, value: &str) -> Option<&Named> {
        let name = NAMES.into_iter().find(|known| *known == name)?;
        self.misfits.get(&(name, value.to_owned())).unwrap_or(&self.first).as_ref()
    }
}
