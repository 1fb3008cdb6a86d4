//! What decided a node.

use std::fmt;
use std::sync::{Arc, OnceLock};

use spine_core::policy::Policy;

use super::rule::Rule;
use crate::wording::Phrase;

/// What decided a node, or why nothing did. Rules are numbers until a case is known to have changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum By<R = Arc<Rule>> {
    /// There is one, unless the table collects or runs for each item.
    Rules(Vec<R>),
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

/// A policy's rules, each put into words once, when it is first needed.
pub struct RuleBook<'a> {
    pub policy: &'a Policy,
    by_node: Vec<Vec<OnceLock<Arc<Rule>>>>,
}

impl<'a> RuleBook<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let counts = policy.nodes.iter().map(|node| node.decision().map_or(0, |decision| decision.table.rules.len()));
        Self { policy, by_node: counts.map(|count| vec![OnceLock::new(); count]).collect() }
    }

    /// `place` is the node's, if this policy has it.
    pub fn describe(&self, place: Option<usize>, by: &By<u32>) -> By {
        match by {
            By::Rules(numbers) => By::Rules(numbers.iter().filter_map(|&number| self.rule(place?, number)).collect()),
            By::Default => By::Default,
            By::Override => By::Override,
            By::Waiting => By::Waiting,
            By::Error(code) => By::Error(code.clone()),
            By::Skipped => By::Skipped,
            By::Absent => By::Absent,
            By::Unreached => By::Unreached,
            By::Other => By::Other,
        }
    }

    fn rule(&self, place: usize, number: u32) -> Option<Arc<Rule>> {
        let table = &self.policy.nodes[place].decision()?.table;
        let described = self.by_node[place].get(number as usize - 1)?;
        Some(described.get_or_init(|| Arc::new(Rule::of(table, number))).clone())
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

    pub fn rules(&self) -> &[Arc<Rule>] {
        if let Self::Rules(rules) = self { rules } else { &[] }
    }

    /// Whether the rules have the same conditions, wherever they stand in their tables.
    pub fn is_alike(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rules(_), Self::Rules(_)) => self.keys() == other.keys(),
            _ => self == other,
        }
    }

    fn keys(&self) -> Vec<&str> {
        let mut keys: Vec<&str> = self.rules().iter().map(|rule| rule.key.as_str()).collect();
        keys.sort_unstable();
        keys
    }

    pub fn words(&self) -> Phrase {
        Phrase::of(match self {
            Self::Rules(rules) if rules.is_empty() => "no rule",
            Self::Rules(rules) => return Phrase::joined(rules.iter().map(|rule| rule.words()), "; "),
            Self::Default => "the default",
            Self::Override => "a person's override",
            Self::Waiting => "undecided",
            Self::Error(code) => return Phrase::of("error ").words(code),
            Self::Skipped => "skipped",
            Self::Absent => "no such node",
            Self::Unreached => "not reached",
            Self::Other => "other rules",
        })
    }
}

impl fmt::Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words().fmt(f)
    }
}
