//! What the row scan makes of an example.

use std::borrow::Cow;

use spine_core::budget::Budget;
use spine_core::error::{Error, ErrorKind};
use spine_core::feel::eval::Scope;
use spine_core::invariant::Term;
use spine_core::policy::{Policy, Trial};
use spine_core::table::{Column, Outcome, Table};
use spine_core::text;
use spine_core::value::Value;

use super::Example;
use crate::lower::reads_only_facts;
use crate::world::{in_scope, nodes_of};

pub struct Run<'a> {
    pub policy: &'a Policy,
    trial: Trial,
}

/// One evaluation of a table.
pub struct Scanned {
    facts: Vec<Value>,
    /// `None` where one cannot be computed. One that is outside its domain has its value.
    pub columns: Vec<Option<Value>>,
    /// The rules that match, from 0. It is `None` if a column stops the evaluation.
    pub matching: Option<Vec<usize>>,
    pub outcome: Result<Outcome, Error>,
}

impl Scanned {
    fn of(table: &Table, facts: &[Value], outcome: Result<Outcome, Error>) -> Self {
        let alone = |column: &Column| Scope::of_facts(facts).value(&column.formula.expr);
        match table.column_values(facts) {
            Ok(columns) => Self {
                facts: facts.to_vec(),
                matching: Some(table.matching(&columns).map(|rule| rule as usize - 1).collect()),
                columns: columns.into_iter().map(|value| Some(Cow::into_owned(value))).collect(),
                outcome,
            },
            Err(_) => Self {
                facts: facts.to_vec(),
                columns: table.columns.iter().map(alone).collect(),
                matching: None,
                outcome,
            },
        }
    }

    /// The place in the table's `results` of each row that gives the verdict, or that would but for its outputs.
    pub fn winners(&self, table: &Table, precedence: &[u32]) -> Vec<usize> {
        match self.matching.as_deref() {
            None => Vec::new(),
            Some([]) => table.default.iter().map(|_| table.rules.len()).collect(),
            Some(all) if table.hit_policy.is_collecting() || table.hit_policy.may_clash() => all.to_vec(),
            Some(all) => precedence
                .iter()
                .map(|&rule| rule as usize)
                .filter(|rule| all.binary_search(rule).is_ok())
                .take(1)
                .collect(),
        }
    }

    /// Whether the outputs of a rule that matches can be computed, whatever else goes wrong.
    pub fn computes(&self, table: &Table, rule: usize) -> bool {
        let columns: Vec<Cow<'_, Value>> = self.columns.iter().flatten().map(Cow::Borrowed).collect();
        self.outcome.is_ok() || table.outcome_of_all(vec![rule as u32 + 1], Scope::new(&self.facts, &columns)).is_ok()
    }

    /// The columns that a reader knows by name, with their values.
    pub fn shown(&self, table: &Table) -> Vec<(String, Value)> {
        let shown = table.columns.iter().zip(&self.columns).filter(|(column, _)| column.is_shown());
        shown.filter_map(|(column, value)| Some((column.name.clone(), value.clone()?))).collect()
    }
}

impl<'a> Run<'a> {
    /// It fails if the facts or an edge's answer are refused.
    pub fn new(policy: &'a Policy, example: &Example) -> Result<Self, Error> {
        Ok(Self { policy, trial: example.trial(policy)? })
    }

    /// The facts, the edges' answers and what each table gave.
    pub fn values(&self) -> &[Value] {
        &self.trial.values
    }

    /// The value of an invariant's term, if it has one.
    pub fn value(&self, term: &Term) -> Option<Value> {
        if self.policy.lone_table().is_none() {
            return self.policy.value_in(&self.trial, term);
        }
        if nodes_of(self.policy, term).into_iter().any(|place| self.outcomes(place).is_none()) {
            return None;
        }
        term.or_failed(Scope::of_facts(&self.trial.values).value(&in_scope(self.policy, term)))
    }

    /// Whether every node has a verdict.
    pub fn is_complete(&self) -> bool {
        self.policy.decisions().all(|(place, ..)| self.outcomes(place).is_some())
    }

    /// Whether no invariant would stop a real run.
    pub fn keeps_invariants(&self) -> bool {
        match self.policy.lone_table() {
            Some(table) => {
                table.invariants.is_empty() || table.scan(&self.trial.values[..table.facts.fields.len()]).is_ok()
            }
            None => self.policy.check_override(&self.trial).is_ok(),
        }
    }

    /// What a node gave: a verdict, one for each item, or none if it is skipped. `None` if something below it failed.
    pub fn verdict(&self, place: usize) -> Option<&Result<Vec<Outcome>, Error>> {
        self.trial.verdicts[place].as_ref()
    }

    pub fn outcomes(&self, place: usize) -> Option<&[Outcome]> {
        self.verdict(place)?.as_deref().ok()
    }

    pub fn is_skipped(&self, place: usize) -> bool {
        self.trial.is_skipped(place)
    }

    /// Each evaluation of a node's table, up to the first that fails. An override is not in its outcome.
    pub fn scans(&self, place: usize) -> Vec<Scanned> {
        let (node, budget) = (&self.policy.nodes[place], Budget::in_language(self.policy.language));
        let runs =
            self.verdict(place).is_some() && node.applies(&self.trial.values, &budget).is_ok_and(|applies| applies);
        let Some(decision) = node.decision().filter(|_| runs) else { return Vec::new() };
        let (table, mut facts) = (&*decision.table, self.policy.facts_at(decision, &self.trial.values));
        let Some(items) = facts.items() else {
            let outcome = match self.verdict(place) {
                Some(Ok(only)) if decision.human.is_none() => Ok(only[0].clone()),
                _ => table.scan_unchecked(facts.without_item()),
            };
            return vec![Scanned::of(table, facts.without_item(), outcome)];
        };
        let mut scans: Vec<Scanned> = Vec::new();
        for item in items.iter() {
            if scans.last().is_none_or(|last| last.outcome.is_ok()) {
                let facts = facts.with(item);
                scans.push(Scanned::of(table, facts, table.scan_unchecked(facts)));
            }
        }
        scans
    }

    /// Whether a node fails in a way that proofs set aside, as where a column refuses a fact.
    pub fn is_set_aside(&self, place: usize) -> bool {
        let (Some(Err(error)), Some(decision)) = (self.verdict(place), self.policy.nodes[place].decision()) else {
            return false;
        };
        let Some(scanned) = self.scans(place).pop().filter(|_| error.kind() == ErrorKind::InvalidFacts) else {
            return error.kind() == ErrorKind::TooCostly;
        };
        let is_outside = |(column, value): &(&Column, &Option<Value>)| {
            let domain = column.formula.check.as_ref().zip(value.as_ref());
            domain.is_some_and(|(domain, value)| !value.is_null() && !domain.contains(value))
        };
        let refusing = decision.table.columns.iter().zip(&scanned.columns).find(is_outside);
        refusing.is_some_and(|(column, _)| reads_only_facts(decision, &column.formula.expr))
    }

    /// What happened at a node, in a few words.
    pub fn tell(&self, place: usize) -> Option<String> {
        let fired = |outcome: &Outcome| match (outcome.rule, outcome.matched.as_deref()) {
            _ if outcome.is_default => "the default".to_owned(),
            (Some(rule), _) | (_, Some(&[rule])) => format!("rule {rule}"),
            (_, None | Some([])) => "no rule".to_owned(),
            (_, Some(rules)) => format!("rules {}", text::list(rules)),
        };
        Some(match self.verdict(place)? {
            Ok(_) if self.is_skipped(place) => "being skipped".to_owned(),
            Ok(outcomes) if outcomes.is_empty() => "no items".to_owned(),
            Ok(outcomes) => {
                let runs = outcomes.chunk_by(|a, b| fired(a) == fired(b)).map(|run| match run.len() {
                    1 => fired(&run[0]),
                    count => format!("{} for {count} items", fired(&run[0])),
                });
                runs.collect::<Vec<_>>().join(", then ")
            }
            Err(error) => format!("the error `{}`", error.code()),
        })
    }
}
