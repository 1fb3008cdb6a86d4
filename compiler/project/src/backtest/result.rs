//! What a backtest found, as plain data. Values are JSON text.

use spine_core::Decimal;
use spine_core::text::counted;

/// `cases` is `unchanged`, plus `changed`, plus those that are set apart.
#[derive(Debug, Default)]
pub struct Backtest {
    /// What the cases were first decided by: a policy's name and version, or the folder of records.
    pub old: String,
    pub new: String,
    /// The outputs of a workflow that are compared, as `NODE.OUTPUT`.
    pub results: Vec<String>,
    pub cases: u64,
    pub unchanged: u64,
    pub changed: u64,
    /// By result, the most cases first.
    pub shifts: Vec<Shift>,
    /// By rule, the most cases first.
    pub moves: Vec<Move>,
    pub apart: Vec<Apart>,
}

/// How one output changed.
#[derive(Debug)]
pub struct Shift {
    /// A node's id, or the id of a table on its own.
    pub node: String,
    /// `None` for the cases that have a verdict on one side at most. Their pairs say what there was instead.
    pub output: Option<String>,
    pub cases: u64,
    /// The most cases first. Only the first few distinct pairs are counted, so they may add up to less than `cases`.
    pub pairs: Vec<Pair>,
    /// New less old, summed over the cases, if every value is a number.
    pub net: Option<Decimal>,
}

#[derive(Debug)]
pub struct Pair {
    pub from: String,
    pub to: String,
    pub cases: u64,
}

/// The changed cases that went from one rule to another, or that stayed with a rule which changed.
#[derive(Debug)]
pub struct Move {
    pub node: String,
    pub from: By,
    pub to: By,
    pub cases: u64,
    pub examples: Vec<Example>,
}

/// What decided a node, or why nothing did.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum By {
    /// From 1. There is one, unless the table collects or runs for each item.
    Rules(Vec<u32>),
    Default,
    /// A person overrode the recommendation.
    Override,
    /// A person was asked, and has not decided.
    Waiting,
    /// The error's code, such as `no-match`.
    Error(String),
    /// Its `only_if` did not hold.
    Skipped,
    /// The workflow has no such node.
    Absent,
    /// The run stopped before it.
    Unreached,
    /// Stands for all the moves past the most that are told apart.
    Other,
}

#[derive(Debug)]
pub struct Example {
    /// `line 7`, or the path of a record.
    pub case: String,
    pub facts: String,
    /// The outputs, if there was a verdict.
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Cases that could not be decided again, all for one reason.
#[derive(Debug)]
pub struct Apart {
    pub reason: Reason,
    pub cases: u64,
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

pub fn cases(count: u64) -> String {
    counted(count as usize, "case")
}

impl Backtest {
    pub fn summary(&self) -> String {
        let apart = self.cases - self.unchanged - self.changed;
        format!("{}: {} changed, {} unchanged, {apart} set apart", cases(self.cases), self.changed, self.unchanged)
    }

    /// A change elsewhere is not counted, so a reader must be told.
    pub fn what_counts(&self) -> Option<String> {
        (!self.results.is_empty()).then(|| format!("Only the workflow's `results` count: {}", self.results.join(", ")))
    }

    pub fn set_apart(&self, reason: Reason) -> u64 {
        self.apart.iter().find(|apart| apart.reason == reason).map_or(0, |apart| apart.cases)
    }
}

impl Shift {
    pub fn name(&self) -> String {
        self.output.as_ref().map_or_else(|| self.node.clone(), |output| format!("{}.{output}", self.node))
    }

    /// How many cases, and what they add up to.
    pub fn size(&self) -> String {
        let net = |net: Decimal| format!(", net {}{}", if net > Decimal::ZERO { "+" } else { "" }, net.normalize());
        cases(self.cases) + &self.net.map(net).unwrap_or_default()
    }
}

impl Move {
    /// The old and the new outputs, or what there was instead.
    pub fn sides(&self, example: &Example) -> [String; 2] {
        [(&example.old, &self.from), (&example.new, &self.to)]
            .map(|(outputs, by)| outputs.clone().unwrap_or_else(|| by.to_string()))
    }
}

impl Reason {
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

impl By {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Rules(_) => "rules",
            Self::Default => "default",
            Self::Override => "override",
            Self::Waiting => "waiting",
            Self::Error(_) => "error",
            Self::Skipped => "skipped",
            Self::Absent => "absent",
            Self::Unreached => "unreached",
            Self::Other => "other",
        }
    }
}

impl std::fmt::Display for By {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Rules(rules) => match &rules[..] {
                [] => f.write_str("no rule"),
                [rule] => write!(f, "rule {rule}"),
                _ => write!(f, "rules {}", spine_core::text::list(rules)),
            },
            Self::Default => f.write_str("the default"),
            Self::Override => f.write_str("a person's override"),
            Self::Waiting => f.write_str("undecided"),
            Self::Error(code) => write!(f, "error {code}"),
            Self::Skipped => f.write_str("skipped"),
            Self::Absent => f.write_str("no such node"),
            Self::Unreached => f.write_str("not reached"),
            Self::Other => f.write_str("other rules"),
        }
    }
}
