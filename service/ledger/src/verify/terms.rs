//! Whether every entry fits the filter that the seal names. The seal comes last, and entries are not kept.

use std::collections::{HashMap, HashSet};

use spine_core::json::Json;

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
    pub fn see(&mut self, named: &Named, outcome: &str, record: Json<'_>) {
        let of_workflow = |key| record.get("workflow")?.get(key);
        let nodes = record.get("nodes").into_iter().flat_map(Json::items);
        let people = nodes.map(|node| ("person", node.get("decision").and_then(|made| made.get("decided_by"))));
        let terms = [("workflow", of_workflow("name")), ("version", of_workflow("version"))].into_iter().chain(people);
        let terms = terms.filter_map(|(name, value)| Some((name, value?.as_str()?.into_owned())));
        let terms: HashSet<Term> = terms.chain([("outcome", outcome.to_owned())]).collect();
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
