//! What the text and the page both say.
//!
//! A rise is a gain in a benefit and a loss in a premium. So numbers only rise and fall.

use std::collections::HashMap;

use spine_core::text::counted;

use super::exact::Exact;
use super::impact::{Bin, Flow, Impact};
use super::result::{Backtest, Count, Example, Figures, Move, Shift};
use super::rules::By;

pub fn cases(count: u64) -> String {
    counted(count as usize, "case")
}

/// As in `12.5%`. A part that is not all or nothing never rounds to either.
pub fn percent(part: &Exact, whole: &Exact) -> Option<String> {
    let hundred = Exact::whole(100);
    let share = whole.sign().is_gt().then(|| (part * &hundred).divided(whole, 1))?;
    Some(if share.is_zero() && !part.is_zero() {
        "under 0.1%".to_owned()
    } else if share == hundred && part < whole {
        "over 99.9%".to_owned()
    } else {
        format!("{share}%")
    })
}

/// One result that changed.
pub struct Changed<'a> {
    pub name: String,
    /// If it is numeric, and some case's number moved.
    pub impact: Option<&'a Impact>,
    /// There is none if its numbers moved only because whole verdicts came or went.
    pub shift: Option<&'a Shift>,
    pub count: Count,
}

/// The moves that read alike. They differ only in rules' numbers, or in rules that match in both versions.
pub struct Told<'a> {
    /// The largest of them, which gives the examples.
    pub first: &'a Move,
    /// Labels, and the rules that they stand for.
    pub lines: Vec<(&'static str, String)>,
    pub count: Count,
}

impl Backtest {
    /// The largest first.
    pub fn told_moves(&self) -> Vec<Told<'_>> {
        let mut told = Vec::new();
        let mut places = HashMap::new();
        for first in &self.moves {
            let place = *places.entry((&first.node, first.lines())).or_insert_with_key(|(_, lines)| {
                told.push(Told { first, lines: lines.clone(), count: Count::default() });
                told.len() - 1
            });
            told[place].count = Count::sum([&told[place].count, &first.count]);
        }
        told.sort_by_key(|told| told.count.rank());
        told
    }

    pub fn summary(&self) -> String {
        let Figures { changed, unchanged, set_apart, .. } = &self.all;
        let all = cases(self.all.cases().cases);
        format!("{all}: {} changed, {} unchanged, {} set apart", changed.cases, unchanged.cases, set_apart.cases)
    }

    /// A change elsewhere is not counted, so a reader must be told.
    pub fn what_counts(&self) -> Option<String> {
        (!self.results.is_empty()).then(|| format!("Only the workflow's `results` count: {}", self.results.join(", ")))
    }

    /// They may be the very cases that lose the most, such as those that are now denied.
    pub fn what_is_left_out(&self) -> Option<String> {
        let count = self.all.set_apart.cases;
        (count > 0 && self.all.changed.cases > 0)
            .then(|| format!("The figures leave out the {} set apart, whose results may change too", cases(count)))
    }
}

impl Figures {
    /// Those that changed for the most cases first.
    pub fn changed_results(&self) -> Vec<Changed<'_>> {
        let moved = self.impacts.iter().filter(|impact| impact.changed().cases > 0);
        let numeric = |impact| Changed::numeric(impact, self.shifts.iter().find(|shift| shift.is_of(impact)));
        let mut results: Vec<Changed<'_>> = moved.clone().map(numeric).collect();
        for shift in self.shifts.iter().filter(|shift| !moved.clone().any(|impact| shift.is_of(impact))) {
            results.push(Changed { name: shift.name(), impact: None, shift: Some(shift), count: shift.count.clone() });
        }
        results.sort_by_key(|result| result.count.rank());
        results
    }

    /// These figures for a result of the whole backtest.
    pub fn impact_of(&self, whole: &Impact) -> Option<&Impact> {
        self.impacts.iter().find(|impact| impact.result == whole.result)
    }

    pub fn shift_of(&self, whole: &Shift) -> Option<&Shift> {
        self.shifts.iter().find(|shift| shift.node == whole.node && shift.output == whole.output)
    }
}

impl<'a> Changed<'a> {
    fn numeric(impact: &'a Impact, shift: Option<&'a Shift>) -> Self {
        Self { name: impact.result.name(), impact: Some(impact), shift, count: impact.changed() }
    }
}

impl Shift {
    pub fn name(&self) -> String {
        self.output.as_ref().map_or_else(|| self.node.clone(), |output| format!("{}.{output}", self.node))
    }

    fn is_of(&self, impact: &Impact) -> bool {
        self.node == impact.result.node && self.output.as_ref() == Some(&impact.result.output)
    }

    pub fn approximation(&self) -> Option<String> {
        let shortfall = self.shortfall.as_ref()?;
        Some(format!(
            "These counts are approximate: there were too many kinds of change, so each may be short by up to {shortfall}"
        ))
    }
}

impl Impact {
    /// Each way in which cases can move, with a label. The rare ones are left out if no case took them.
    pub fn flows(&self) -> Vec<(&'static str, &Flow)> {
        let rare = [("had no number", &self.appears), ("now has no number", &self.disappears)];
        let mut flows = vec![("rises", &self.rises), ("falls", &self.falls)];
        flows.extend(rare.into_iter().filter(|(_, flow)| flow.count.cases > 0));
        flows
    }

    pub fn approximation(&self) -> Option<String> {
        let error = &self.relative_error() * &Exact::whole(100);
        Some(format!("Percentiles are approximate: cut to {} digits, and so within {error}%", self.digits?))
    }
}

impl Bin {
    /// `write` gives a number with its sign.
    pub fn label(&self, write: impl Fn(&Exact) -> String) -> String {
        match &self.to {
            Some(to) if *to == self.from => write(to),
            Some(to) => format!("{} to {}", write(&self.from), write(to)),
            None => format!("{} and beyond", write(&self.from)),
        }
    }
}

impl Move {
    /// Of many rules, only those that differ are told.
    fn lines(&self) -> Vec<(&'static str, String)> {
        match (&self.from, &self.to) {
            (By::Other, _) => vec![("and", "other moves, too many to tell apart".to_owned())],
            (from, to) if from.is_alike(to) => vec![("still", to.to_string())],
            (By::Rules(old), By::Rules(new)) if old.len() > 1 || new.len() > 1 => {
                let lost = self.from.rules_beyond(&self.to).into_iter().map(|rule| ("no longer", rule.to_string()));
                let gained = self.to.rules_beyond(&self.from).into_iter().map(|rule| ("now also", rule.to_string()));
                lost.chain(gained).collect()
            }
            (from, to) => vec![("was", from.to_string()), ("now", to.to_string())],
        }
    }

    /// The old and the new outputs, or what there was instead.
    pub fn sides(&self, example: &Example) -> [String; 2] {
        [(&example.old, &self.from), (&example.new, &self.to)]
            .map(|(outputs, by)| outputs.clone().unwrap_or_else(|| by.to_string()))
    }
}
