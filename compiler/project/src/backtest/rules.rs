//! What decided a node. A rule is known by its conditions, since its number changes when another is inserted.

use std::fmt;
use std::sync::{Arc, OnceLock};

use spine_core::policy::Policy;
use spine_core::table::{self, Table};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule {
    /// From 1.
    pub number: u32,
    /// As in `weight < 30 and zone is home`.
    pub conditions: String,
    pub note: Option<String>,
}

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

impl Rule {
    pub fn of(table: &Table, number: u32) -> Self {
        let rule = &table.rules[number as usize - 1];
        let note = rule.annotation.as_ref().map(|note| note.trim().to_owned());
        Self { number, conditions: conditions(table, rule), note }
    }
}

fn conditions(table: &Table, rule: &table::Rule) -> String {
    let columns = table.columns.iter().enumerate().filter(|(_, column)| column.is_in_grid());
    let tests: Vec<String> = columns
        .filter_map(|(place, column)| Some(condition(&column.name, table.cell(rule, place)?.text.trim())))
        .collect();
    match tests[..] {
        [] if table.is_calculation => "the calculation".to_owned(),
        [] => "the rule with no conditions".to_owned(),
        _ => tests.join(" and "),
    }
}

fn condition(column: &str, cell: &str) -> String {
    if cell.starts_with(['<', '>', '=', '!']) {
        format!("{column} {cell}")
    } else if cell.starts_with(['[', '(', ']']) {
        format!("{column} in {cell}")
    } else if cell.contains('?') {
        format!("{column} passes {cell}")
    } else {
        format!("{column} is {cell}")
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.note {
            Some(note) => write!(f, "{} ({note})", self.conditions),
            None => f.write_str(&self.conditions),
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

    pub fn rules(&self) -> &[Arc<Rule>] {
        if let Self::Rules(rules) = self { rules } else { &[] }
    }

    /// Its rules whose conditions none of the other's has.
    pub fn rules_beyond(&self, other: &Self) -> Vec<&Rule> {
        let mut theirs: Vec<&str> = other.rules().iter().map(|rule| rule.conditions.as_str()).collect();
        theirs.sort_unstable();
        let is_ours_alone = |rule: &&Rule| theirs.binary_search(&rule.conditions.as_str()).is_err();
        self.rules().iter().map(|rule| &**rule).filter(is_ours_alone).collect()
    }

    /// Whether the rules have the same conditions, wherever they stand in their tables.
    pub fn is_alike(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rules(_), Self::Rules(_)) => {
                self.rules_beyond(other).is_empty() && other.rules_beyond(self).is_empty()
            }
            _ => self == other,
        }
    }
}

impl fmt::Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules(rules) if rules.is_empty() => f.write_str("no rule"),
            Self::Rules(rules) => f.write_str(&rules.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")),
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
