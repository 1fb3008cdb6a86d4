//! Whether every entry fits the filter that the seal names. The seal comes last, and entries are not kept.

use std::collections::{HashMap, HashSet};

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

/// The terms that an entry fits.
pub fn of(
    outcome: &str,
    workflow: Option<String>,
    version: Option<String>,
    people: impl IntoIterator<Item = String>,
) -> HashSet<Term> {
    let mut terms = HashSet::from([("outcome", outcome.to_owned())]);
    terms.extend(workflow.map(|name| ("workflow", name)));
    terms.extend(version.map(|version| ("version", version)));
    terms.extend(people.into_iter().map(|person| ("person", person)));
    terms
}

impl Terms {
    pub fn see(&mut self, named: &Named, terms: HashSet<Term>) {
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
