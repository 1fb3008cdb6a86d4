//! What the text and the page both say.
//!
//! A rise is a gain in a benefit and a loss in a premium. So numbers only rise and fall.

use std::collections::HashMap;

use spine_core::text::counted;

use super::exact::Exact;
use super::impact::{Bin, Flow, Impact};
use super::result::{Backtest, Count, Example, Figures, Move, Pair, Shift};
use super::rule::{Differences, Rule};
use super::rules::By;
use crate::wording::Phrase;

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
    pub lines: Vec<(&'static str, Phrase)>,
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
        let real = self.apart.iter().filter(|apart| apart.reason.is_a_case()).map(|apart| apart.count.cases).sum();
        let caution = match real {
            0 => String::new(),
            _ if real == count => ", whose results may change too".to_owned(),
            _ => format!(", and the results of {real} of them may change too"),
        };
        (count > 0 && self.all.changed.cases > 0)
            .then(|| format!("The figures leave out the {} set apart{caution}", cases(count)))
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

    /// The pair that is certain to be more frequent than any other, or else why there is none.
    pub fn most_frequent(&self) -> Result<&Pair, &'static str> {
        let why_not = if self.shortfall.is_some() { "too varied to tell" } else { "a tie" };
        self.pairs.first().filter(|_| self.has_leader).ok_or(why_not)
    }

    pub fn approximation(&self) -> Option<String> {
        let shortfall = self.shortfall.as_ref()?;
        Some(format!(
            "This list is approximate: there were too many kinds of change, so any count may be short by up to {shortfall}"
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
    fn lines(&self) -> Vec<(&'static str, Phrase)> {
        let Self { from, to, .. } = self;
        if *from == By::Other {
            return vec![("and", Phrase::of("other moves, too many to tell apart"))];
        }
        if let (By::Rules(old), By::Rules(new)) = (from, to)
            && (old.len() > 1 || new.len() > 1)
        {
            let Differences { lost, gained, edited } = Differences::between(old, new);
            let mut lines = Vec::new();
            for (label, rules) in [("no longer", lost), ("now also", gained), ("outputs edited", edited)] {
                lines.extend(rules.into_iter().map(Rule::words).map(|words| (label, words)));
            }
            if !lines.is_empty() {
                return lines;
            }
        }
        if from.is_alike(to) { vec![("still", to.words())] } else { vec![("was", from.words()), ("now", to.words())] }
    }

    /// The old and the new outputs, or what there was instead.
    pub fn sides(&self, example: &Example) -> [String; 2] {
        [(&example.old, &self.from), (&example.new, &self.to)]
            .map(|(outputs, by)| outputs.clone().unwrap_or_else(|| by.to_string()))
    }
}
