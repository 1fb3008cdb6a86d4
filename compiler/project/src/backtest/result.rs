//! What a backtest found, as plain data. Values are JSON text.

use std::sync::Arc;

use spine_core::json;

use super::exact::Exact;
use super::impact::Impact;
use super::rules::By;
use crate::Names;

#[derive(Debug, Default)]
pub struct Backtest {
    /// The old side is a policy, or a folder of records.
    pub names: Names,
    /// The outputs of a workflow that are compared, as `NODE.OUTPUT`.
    pub results: Vec<String>,
    /// What the cases are grouped by, and what they are weighed by.
    pub by: Option<String>,
    pub weight: Option<String>,
    pub all: Figures,
    /// In the order of their values, with those that have none last.
    pub groups: Vec<Group>,
    /// By rule, the largest first.
    pub moves: Vec<Move>,
    pub apart: Vec<Apart>,
}

/// A number of cases, and what they weigh. Each weighs 1 unless the backtest is weighted.
#[derive(Clone, Debug, Default)]
pub struct Count {
    pub cases: u64,
    pub weight: Exact,
}

/// What became of all the cases, or of one group.
#[derive(Debug, Default)]
pub struct Figures {
    pub changed: Count,
    pub unchanged: Count,
    pub set_apart: Count,
    /// By result, the largest first.
    pub shifts: Vec<Shift>,
    /// One for each numeric result, in the policy's order.
    pub impacts: Vec<Impact>,
}

#[derive(Debug)]
pub struct Group {
    pub value: String,
    /// The value in words.
    pub label: String,
    pub figures: Figures,
}

/// How one output changed.
#[derive(Debug)]
pub struct Shift {
    /// A node's id, or the id of a table on its own.
    pub node: String,
    /// `None` for the cases that have a verdict on one side at most. Their pairs say what there was instead.
    pub output: Option<String>,
    pub count: Count,
    /// The most frequent, largest first. They may add up to less than `count`.
    pub pairs: Vec<Pair>,
    /// If there were too many pairs to count them all: the most by which the weight of any is short.
    pub shortfall: Option<Exact>,
    /// Whether the first pair is certain to outweigh every other.
    pub(super) has_leader: bool,
    /// New less old, summed over the cases with no regard to weights, if every value is a number.
    pub net: Option<Exact>,
}

#[derive(Debug)]
pub struct Pair {
    pub from: String,
    pub to: String,
    pub count: Count,
}

/// The changed cases that went from one rule to another, or that stayed with a rule whose outputs changed.
#[derive(Debug)]
pub struct Move {
    pub node: String,
    pub from: By,
    pub to: By,
    pub count: Count,
    pub examples: Vec<Example>,
}

/// Where a case came from.
#[derive(Debug)]
pub struct Source {
    /// `line 7`, or the path of a record.
    pub case: String,
    pub(super) facts: String,
}

#[derive(Debug)]
pub struct Example {
    pub source: Arc<Source>,
    /// The outputs, if there was a verdict.
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Cases that could not be decided again, all for one reason.
#[derive(Debug)]
pub struct Apart {
    pub reason: Reason,
    pub count: Count,
    /// The first of them, each with what was in the way.
    pub listed: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    NoLongerFits,
    NeedsPerson,
    NeedsAgent,
    DidNotFit,
    OtherWorkflow,
    BadRow,
    BadRecord,
}

impl Backtest {
    pub fn set_apart(&self, reason: Reason) -> u64 {
        self.apart.iter().find(|apart| apart.reason == reason).map_or(0, |apart| apart.count.cases)
    }
}

impl Count {
    pub(super) fn add_case(&mut self, weight: &Exact) {
        self.cases += 1;
        self.weight += weight;
    }

    pub fn sum<'a>(counts: impl IntoIterator<Item = &'a Self>) -> Self {
        let add =
            |sum: Self, count: &Self| Self { cases: sum.cases + count.cases, weight: &sum.weight + &count.weight };
        counts.into_iter().fold(Self::default(), add)
    }

    pub fn less(&self, part: &Self) -> Self {
        Self { cases: self.cases - part.cases, weight: &self.weight - &part.weight }
    }

    /// Sorts the largest first.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        std::cmp::Reverse((self.weight.clone(), self.cases))
    }
}

impl Figures {
    pub fn cases(&self) -> Count {
        Count::sum([&self.changed, &self.unchanged, &self.set_apart])
    }

    /// The cases that both versions decided.
    pub fn compared(&self) -> Count {
        Count::sum([&self.changed, &self.unchanged])
    }
}

impl Source {
    pub fn facts(&self) -> String {
        json::written(|out| json::write_canonical_text(&self.facts, out))
    }
}

impl Reason {
    /// Otherwise it has no facts that this policy can read, and so no group and no weight.
    pub fn is_a_case(self) -> bool {
        !matches!(self, Self::OtherWorkflow | Self::BadRow | Self::BadRecord)
    }

    pub fn code(self) -> &'static str {
        self.words().0
    }

    pub fn title(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NoLongerFits => ("no-longer-fits", "No longer fit the schemas"),
            Self::NeedsPerson => ("needs-person", "Would need a person again"),
            Self::NeedsAgent => ("needs-agent", "Would need an agent's answer"),
            Self::DidNotFit => ("did-not-fit", "Fit the new schemas, but not the old"),
            Self::OtherWorkflow => ("other-workflow", "Are runs of another workflow"),
            Self::BadRow => ("bad-row", "Fit neither policy"),
            Self::BadRecord => ("bad-record", "Are damaged, or are not records"),
        }
    }
}
