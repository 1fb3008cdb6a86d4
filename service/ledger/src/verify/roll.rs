//! Matches the records in an export to the entries that its checkpoints list and its seal promises.

use std::collections::BTreeMap;
use std::fmt;

use spine_core::text::clip;

use super::Fault;

#[derive(Clone)]
pub struct Named {
    pub number: u64,
    pub case: String,
}

pub struct Held {
    pub named: Named,
    pub sha256: String,
    pub holding: Holding,
    pub line: u64,
}

pub enum Holding {
    /// `failure` is why it does not replay.
    Record { failure: Option<String> },
    /// `objection` is why it does not count as one.
    Erasure { objection: Option<String> },
}

/// An entry that has been matched is kept only as its number.
#[derive(Default)]
pub struct Roll {
    /// Listed by a checkpoint and not yet seen, with their hashes.
    awaited: BTreeMap<u64, (Named, String)>,
    /// Seen when no checkpoint was waiting for them.
    unlisted: Vec<Held>,
    present: Vec<u64>,
    latest: Option<Named>,
}

pub fn span(first: u64, last: u64) -> String {
    if first == last { format!("entry {first}") } else { format!("entries {first} to {last}") }
}

impl Named {
    fn fault(&self, code: &'static str, line: Option<u64>, what: impl fmt::Display) -> Fault {
        let (entry, case) = (Some(self.number), Some(self.case.clone()));
        Fault { code, message: format!("{self} {what}"), line, entry, case }
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entry {} (case {})", self.number, clip(&self.case))
    }
}

impl Roll {
    pub fn list(&mut self, named: Named, sha256: String) {
        self.awaited.insert(named.number, (named, sha256));
    }

    pub fn hold(&mut self, held: Held, faults: &mut Vec<Fault>) {
        let (named, line) = (&held.named, held.line);
        if let Some(latest) = self.latest.replace(named.clone()).filter(|latest| latest.number > named.number) {
            faults.push(named.fault("reordered", Some(line), format_args!("is out of order: it comes after {latest}")));
        }

        if !self.matches(&held, faults) {
            self.unlisted.push(held);
        }
    }

    /// Whether a checkpoint was waiting for an entry of this number.
    fn matches(&mut self, held: &Held, faults: &mut Vec<Fault>) -> bool {
        let Some((listed, signed)) = self.awaited.remove(&held.named.number) else { return false };
        self.present.push(listed.number);
        let is_as_signed = held.sha256 == signed;
        let (code, what) = match &held.holding {
            Holding::Record { failure: None } | Holding::Erasure { objection: None } if is_as_signed => return true,
            // It may only need a later Spine, so nobody is accused.
            Holding::Record { failure: Some(why) } if is_as_signed => {
                ("unreplayable", format!("is as it was signed, but does not replay: {why}"))
            }
            _ if held.named.case != listed.case => {
                ("altered", format!("was replaced by case {}", clip(&held.named.case)))
            }
            Holding::Record { failure: None } => {
                ("altered", "was altered: it replays, but it is not what its checkpoint signed".to_owned())
            }
            Holding::Record { failure: Some(why) } => ("altered", format!("was altered, and does not replay: {why}")),
            Holding::Erasure { objection: Some(why) } => ("removed", format!("was removed, not erased: {why}")),
            Holding::Erasure { objection: None } => {
                ("altered", "was altered: what was erased is not what its checkpoint signed".to_owned())
            }
        };
        faults.push(listed.fault(code, Some(held.line), what));
        true
    }

    /// Reports whatever is missing or should not be there, and counts the entries.
    pub fn call(mut self, promised: Option<&[[u64; 2]]>, faults: &mut Vec<Fault>) -> u64 {
        let mut strays = Vec::new();
        for held in std::mem::take(&mut self.unlisted) {
            match self.matches(&held, faults) {
                true => faults.push(held.named.fault("reordered", Some(held.line), "comes before its checkpoint")),
                false => strays.push(held),
            }
        }
        self.present.sort_unstable();
        faults.extend(strays.iter().map(|Held { named, line, .. }| match self.present.binary_search(&named.number) {
            Ok(_) => named.fault("added", Some(*line), "has the number of another entry"),
            Err(_) => named.fault("unsigned", Some(*line), "is signed by no checkpoint"),
        }));
        let Some(promised) = promised else { return 0 };
        for &entry in &self.present {
            let run = promised.get(promised.partition_point(|&[_, last]| last < entry));
            if run.is_none_or(|&[first, _]| entry < first) {
                let message = format!("entry {entry} was not in the export when it was sealed");
                faults.push(Fault { entry: Some(entry), ..Fault::new("added", message) });
            }
        }
        let entries = self.present.len() as u64;
        self.present.extend(strays.iter().map(|held| held.named.number));
        self.present.sort_unstable();
        for &[first, last] in promised {
            let within = self.present[self.present.partition_point(|&entry| entry < first)..].iter().copied();
            for [first, last] in gaps(first, last, within.take_while(|&entry| entry <= last)) {
                self.report_removed(first, last, faults);
            }
        }
        entries
    }

    /// An entry's case is known only while its checkpoint is there.
    fn report_removed(&self, first: u64, last: u64, faults: &mut Vec<Fault>) {
        let listed = self.awaited.range(first..=last);
        faults.extend(listed.clone().map(|(_, (named, _))| named.fault("removed", None, "was removed")));
        for [first, last] in gaps(first, last, listed.map(|(&number, _)| number)) {
            let verb = if first == last { "was" } else { "were" };
            let message = format!("{} {verb} removed, checkpoint and all", span(first, last));
            faults.push(Fault { entry: Some(first), ..Fault::new("removed", message) });
        }
    }
}

/// The runs from `first` to `last` that some ascending numbers leave out.
fn gaps(first: u64, last: u64, numbers: impl Iterator<Item = u64>) -> impl Iterator<Item = [u64; 2]> {
    let mut next = first;
    numbers.chain([last + 1]).filter_map(move |number| {
        let start = std::mem::replace(&mut next, number + 1);
        (start < number).then(|| [start, number - 1])
    })
}
