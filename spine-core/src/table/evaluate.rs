//! Evaluating a table: by the row scan, which defines its meaning, or through the index.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Formula, HitPolicy, Table, Then};
use crate::error::{self, Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::index::{Index, Matcher};
use crate::json;
use crate::value::Value;

/// Which rule wins. Rules count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Rule(u32),
    Nothing,
    /// The first two rules of a UNIQUE table that match.
    Clash(u32, u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Counted from 1; `None` for the default.
    pub rule: Option<u32>,
    pub outputs: Vec<Value>,
}

impl Table {
    /// Reads the table's facts from JSON.
    pub fn read_facts(&self, json: &[u8]) -> Result<Vec<Value>, Error> {
        crate::read::from_bytes(json, |json, faults| self.facts.read(json, faults))
    }

    /// Every column's value. An error in any of them stops the evaluation.
    pub fn column_values<'a>(&'a self, facts: &'a [Value]) -> Result<Vec<Cow<'a, Value>>, Error> {
        let mut values = Vec::with_capacity(self.columns.len());
        for column in &self.columns {
            values.push(self.compute(
                &column.name,
                &column.formula,
                Scope::of_facts(facts),
                ErrorKind::InvalidFacts,
            )?);
        }
        Ok(values)
    }

    #[inline]
    fn compute<'a>(
        &self,
        name: &str,
        formula: &'a Formula,
        scope: Scope<'a>,
        kind: ErrorKind,
    ) -> Result<Cow<'a, Value>, Error> {
        let value = self.site(name, formula).computed(scope.eval(&formula.expr))?;
        match &formula.check {
            Some(set) if !value.is_null() && !set.contains(&value) => {
                Err(self.site(name, formula).outside(kind, &value, &set.to_string()))
            }
            _ => Ok(value),
        }
    }

    /// The rules whose cells all accept the values, counted from 1.
    pub fn matching<'a>(&'a self, columns: &'a [Cow<'a, Value>]) -> impl Iterator<Item = u32> {
        let accepts = |rule| {
            columns
                .iter()
                .enumerate()
                .all(|(column, value)| self.cell(rule, column).is_none_or(|cell| cell.accepts(value)))
        };
        (1..).zip(&self.rules).filter(move |(_, rule)| accepts(rule)).map(|(number, _)| number)
    }

    /// The reference: tries every rule in turn.
    pub fn scan(&self, facts: &[Value]) -> Result<Outcome, Error> {
        let columns = self.column_values(facts)?;
        let matching: Vec<u32> = self.matching(&columns).collect();
        let hit = match (self.hit_policy, &matching[..]) {
            (HitPolicy::Unique, &[first, second, ..]) => Hit::Clash(first, second),
            _ => matching
                .into_iter()
                .min_by_key(|&rule| self.rank(&self.rules[rule as usize - 1]))
                .map_or(Hit::Nothing, Hit::Rule),
        };
        self.outcome(hit, facts, &columns)
    }

    fn outcome(&self, hit: Hit, facts: &[Value], columns: &[Cow<'_, Value>]) -> Result<Outcome, Error> {
        let named = || {
            self.columns
                .iter()
                .zip(columns)
                .map(|(column, value)| (column.name.as_str(), value.clone().into_owned()))
                .collect::<Vec<_>>()
        };
        let (rule, then) = match (hit, &self.default) {
            (Hit::Rule(rule), _) => (Some(rule), &self.rules[rule as usize - 1].then),
            (Hit::Nothing, Some(default)) => (None, default),
            (Hit::Nothing, None) => return Err(error::no_match(&self.id, &named())),
            (Hit::Clash(first, second), _) => return Err(error::multiple_match(&self.id, first, second, &named())),
        };
        let mut outputs = Vec::with_capacity(then.len());
        for (then, output) in then.iter().zip(&self.outputs) {
            outputs.push(match then {
                Then::Literal(value) => value.clone(),
                Then::Computed(formula) => self
                    .compute(&output.name, formula, Scope { facts, columns }, ErrorKind::InvalidOutput)?
                    .into_owned(),
            });
        }
        Ok(Outcome { rule, outputs })
    }

    pub fn annotation(&self, rule: Option<u32>) -> Option<&str> {
        self.rules.get(rule? as usize - 1)?.annotation.as_deref()
    }

    /// Writes outputs as a JSON object with sorted keys.
    pub fn write_outputs(&self, outputs: &[Value], out: &mut String) {
        json::write_sorted(self.outputs.iter().map(|output| &output.name).zip(outputs), out, Value::write_json);
    }

    /// Writes a verdict as `spine eval` prints it.
    pub fn write_verdict(&self, outcome: &Outcome, out: &mut String) {
        let heading = crate::verdict::heading(&self.id, &self.version);
        crate::verdict::write(&heading, outcome.rule, self.annotation(outcome.rule), out, |out| {
            self.write_outputs(&outcome.outputs, out)
        });
    }
}

/// A table with its index, ready to evaluate.
#[derive(Debug)]
pub struct Evaluator {
    pub table: Arc<Table>,
    matcher: Matcher,
}

impl Evaluator {
    pub fn new(table: Arc<Table>) -> Self {
        Self { matcher: Matcher::new(&table, &Index::new(&table)), table }
    }

    pub fn evaluate(&self, facts: &[Value]) -> Result<Outcome, Error> {
        self.decide(facts, &self.table.column_values(facts)?)
    }

    /// `columns` are the table's `column_values` for these facts.
    pub fn decide(&self, facts: &[Value], columns: &[Cow<'_, Value>]) -> Result<Outcome, Error> {
        self.table.outcome(self.matcher.hit(columns), facts, columns)
    }
}
