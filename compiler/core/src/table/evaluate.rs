//! Evaluating a table by the row scan, which defines its meaning.

use std::borrow::{Borrow, Cow};

use super::{Column, Formula, HitPolicy, Output, Table, Then, Total};
use crate::budget::Budget;
use crate::error::{self, Error, ErrorKind};
use crate::feel::eval::{Scope, as_typed};
use crate::language::Meaning;
use crate::shape::Scalar;
use crate::value::Value;

/// Which rule wins. Rules count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Rule(u32),
    Nothing,
    /// The first two rules of a UNIQUE table that match, or of an ANY table that disagree.
    Clash(u32, u32),
}

impl Hit {
    /// For ANY: the first of the rules, if they all give the same outputs.
    pub fn agreed<O: PartialEq>(
        mut rules: impl Iterator<Item = u32>,
        outputs: impl Fn(u32) -> Result<O, Error>,
    ) -> Result<Self, Error> {
        let Some(first) = rules.next() else { return Ok(Self::Nothing) };
        // Code that is proved to have no overlaps never comes here, and must spend the same steps.
        let mut rules = rules.peekable();
        if rules.peek().is_none() {
            return Ok(Self::Rule(first));
        }
        let expected = outputs(first)?;
        for rule in rules {
            if outputs(rule)? != expected {
                return Ok(Self::Clash(first, rule));
            }
        }
        Ok(Self::Rule(first))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Counted from 1; `None` for the default, and in a table that collects.
    pub rule: Option<u32>,
    /// In a table that collects, the rules that match, in order of precedence.
    pub matched: Option<Vec<u32>>,
    pub is_default: bool,
    /// A value for each of the table's `verdict` outputs.
    pub outputs: Vec<Value>,
}

impl Outcome {
    /// How many rules match, in a table that collects.
    pub fn hits(&self) -> usize {
        self.matched.as_ref().map_or(0, Vec::len)
    }
}

/// Computes the outputs of a rule, or of the default for 0.
pub(super) trait Row: Fn(u32) -> Result<Vec<Value>, Error> {}

impl<F: Fn(u32) -> Result<Vec<Value>, Error>> Row for F {}

impl Formula {
    /// For a path: whether reading it can neither fail nor cost anything.
    #[inline]
    fn is_just_read(&self) -> bool {
        self.check.is_none() && self.plan.is_none() && self.expr.ty.is_scalar()
    }
}

impl Table {
    /// For one evaluation of the table on its own.
    #[inline]
    pub fn budget(&self) -> Budget {
        Budget::in_language(self.language)
    }

    /// Reads the table's facts from JSON.
    pub fn read_facts(&self, json: &[u8]) -> Result<Vec<Value>, Error> {
        crate::read::from_bytes(json, |json, faults| self.facts.read(json, faults))
    }

    /// Every column's value, to show or to reason about. An error in any of them stops the evaluation.
    pub fn column_values<'a>(&'a self, facts: &'a [Value]) -> Result<Vec<Cow<'a, Value>>, Error> {
        Ok(self.in_full(facts, self.columns_within(facts, &self.budget())?))
    }

    /// With a copy of each column that is read in place.
    pub(super) fn in_full(&self, facts: &[Value], columns: Vec<Cow<'_, Value>>) -> Vec<Cow<'static, Value>> {
        let value = |(column, value): (&Column, Cow<'_, Value>)| match column.formula.expr.as_path() {
            Some(path) if column.is_read_in_place() => path.named(&path.get(facts)),
            _ => value.into_owned(),
        };
        self.columns.iter().zip(columns).map(value).map(Cow::Owned).collect()
    }

    /// The same for an evaluation, in which a column that is read in place only tells whether it is null.
    pub fn columns_within<'a>(&'a self, facts: &'a [Value], budget: &'a Budget) -> Result<Vec<Cow<'a, Value>>, Error> {
        let mut values = Vec::with_capacity(self.columns.len());
        for column in 0..self.columns.len() {
            let formula = &self.columns[column].formula;
            let value = match formula.stepwise {
                None => self.column_value(column, Scope::of_facts(facts).within(budget))?,
                Some(_) => {
                    let scope = Scope::new(facts, &values).within(budget);
                    Cow::Owned(self.column_value(column, scope)?.into_owned())
                }
            };
            values.push(value);
        }
        Ok(values)
    }

    /// The scope has the steps that it reads.
    #[inline]
    pub(super) fn column_value<'a>(&'a self, column: usize, scope: Scope<'a>) -> Result<Cow<'a, Value>, Error> {
        let Column { name, formula, .. } = &self.columns[column];
        let read = match formula.expr.as_path() {
            Some(path) if self.columns[column].is_read_in_place() => path.outer(path.root(scope.facts)),
            Some(path) if formula.is_just_read() => path.get(scope.facts),
            _ => return self.compute(name, formula, scope, ErrorKind::InvalidFacts),
        };
        self.site(name, formula).computed(as_typed(&formula.expr, read))
    }

    /// One column, whether or not the others can be computed.
    pub(crate) fn column_alone<'a>(&'a self, column: usize, facts: &'a [Value]) -> Result<Cow<'a, Value>, Error> {
        let Column { name, formula, .. } = &self.columns[column];
        let scope = Scope::of_facts(facts).in_language(self.language);
        if formula.stepwise.is_none() {
            return self.column_value(column, scope);
        }
        let value = self.site(name, formula).computed(scope.eval(&formula.expr))?;
        self.within_domain(name, formula, value, ErrorKind::InvalidFacts)
    }

    #[inline]
    fn compute<'a>(
        &self,
        name: &str,
        formula: &'a Formula,
        scope: Scope<'a>,
        kind: ErrorKind,
    ) -> Result<Cow<'a, Value>, Error> {
        self.within_domain(
            name,
            formula,
            self.site(name, formula).computed(scope.in_language(self.language).run(formula.planned()))?,
            kind,
        )
    }

    #[inline]
    pub(crate) fn within_domain<'a>(
        &self,
        name: &str,
        formula: &Formula,
        value: Cow<'a, Value>,
        kind: ErrorKind,
    ) -> Result<Cow<'a, Value>, Error> {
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
        self.scan_within(facts, &self.budget())
    }

    pub fn scan_within(&self, facts: &[Value], budget: &Budget) -> Result<Outcome, Error> {
        let columns = self.columns_within(facts, budget)?;
        self.scan_checked(Scope::new(facts, &columns).within(budget))
    }

    pub(super) fn scan_checked(&self, scope: Scope<'_>) -> Result<Outcome, Error> {
        let outcome = self.by_scan(scope)?;
        self.check(&outcome.outputs, scope)?;
        Ok(outcome)
    }

    /// Nothing here knows whether a proof was run, so none is relied on.
    #[inline]
    pub(crate) fn check(&self, outputs: &[Value], scope: Scope<'_>) -> Result<(), Error> {
        self.check_invariants(scope, outputs, |invariant| invariant.is_checked_without_proof)
    }

    /// The same without the invariants.
    pub fn scan_unchecked(&self, facts: &[Value]) -> Result<Outcome, Error> {
        let budget = self.budget();
        self.by_scan(Scope::new(facts, &self.columns_within(facts, &budget)?).within(&budget))
    }

    pub(crate) fn by_scan(&self, scope: Scope<'_>) -> Result<Outcome, Error> {
        let mut matching: Vec<u32> = self.matching(scope.columns).collect();
        matching.sort_by_cached_key(|&rule| self.rank(&self.rules[rule as usize - 1]));
        self.outcome_of_all(matching, scope)
    }

    /// `matching` is in order of precedence.
    pub fn outcome_of_all(&self, matching: Vec<u32>, scope: Scope<'_>) -> Result<Outcome, Error> {
        self.combined(matching, scope, |rule| self.row(self.then(rule), scope))
    }

    /// What a rule gives, or the default for 0.
    #[inline]
    pub(super) fn then(&self, rule: u32) -> &[Then] {
        match rule.checked_sub(1) {
            Some(place) => &self.rules[place as usize].then,
            None => self.default.as_deref().unwrap_or_default(),
        }
    }

    pub(super) fn combined(&self, matching: Vec<u32>, scope: Scope<'_>, row: impl Row) -> Result<Outcome, Error> {
        if self.hit_policy.is_collecting() {
            return self.collected(matching, row);
        }
        // Two times agree only on one clock.
        let compared = |rule: u32| {
            let outputs = row(rule)?;
            let has_clocks = self.language.has(Meaning::SeparateClocks);
            let clocks = if has_clocks { outputs.iter().flat_map(Value::clocks).collect() } else { Vec::new() };
            Ok((outputs, clocks))
        };
        let hit = match (self.hit_policy, &matching[..]) {
            (_, []) => Hit::Nothing,
            (HitPolicy::Unique, &[first, second, ..]) => Hit::Clash(first, second),
            (HitPolicy::Any, _) => Hit::agreed(matching.into_iter(), compared)?,
            (_, &[first, ..]) => Hit::Rule(first),
        };
        self.outcome(hit, scope, row)
    }

    /// The columns that errors and records show.
    pub fn shown<'a>(&'a self, values: &'a [impl Borrow<Value>]) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.columns
            .iter()
            .zip(values)
            .filter(|(column, _)| column.is_shown())
            .map(|(column, value)| (column.name.as_str(), value.borrow()))
    }

    #[inline]
    pub(super) fn outcome(&self, hit: Hit, scope: Scope<'_>, row: impl Row) -> Result<Outcome, Error> {
        let named = || self.shown(scope.columns).map(|(name, value)| (name, value.clone())).collect::<Vec<_>>();
        let rule = match (hit, &self.default) {
            (Hit::Rule(rule), _) => Some(rule),
            (Hit::Nothing, Some(_)) => None,
            (Hit::Nothing, None) => return Err(error::no_match(&self.id, &named())),
            (Hit::Clash(first, second), _) => {
                return Err(error::multiple_match(
                    &self.id,
                    self.hit_policy == HitPolicy::Any,
                    first,
                    second,
                    &named(),
                ));
            }
        };
        Ok(Outcome { rule, matched: None, is_default: rule.is_none(), outputs: row(rule.unwrap_or(0))? })
    }

    fn row(&self, then: &[Then], scope: Scope<'_>) -> Result<Vec<Value>, Error> {
        let mut outputs = Vec::with_capacity(then.len());
        for (then, output) in then.iter().zip(&self.outputs) {
            outputs.push(self.output_value(output, then, scope)?);
        }
        Ok(outputs)
    }

    #[inline]
    pub(crate) fn output_value(&self, output: &Output, then: &Then, scope: Scope<'_>) -> Result<Value, Error> {
        let formula = match then {
            Then::Literal(value) => return Ok(value.clone()),
            Then::Computed(formula) => formula,
        };
        let value = self.compute(&output.name, formula, scope, ErrorKind::InvalidOutput)?;
        if output.is_conformed() { self.conformed(output, formula, &value, scope) } else { Ok(value.into_owned()) }
    }

    pub(crate) fn conformed(
        &self,
        output: &Output,
        formula: &Formula,
        value: &Value,
        scope: Scope<'_>,
    ) -> Result<Value, Error> {
        let own_budget = self.budget();
        let budget = scope.budget().unwrap_or(&own_budget);
        crate::read::conformed(value, self.site(&output.name, formula), budget, |json, faults| {
            output.field().read_output(json, faults)
        })
    }

    fn collected(&self, matching: Vec<u32>, row: impl Row) -> Result<Outcome, Error> {
        let is_default = self.default.is_some() && matching.is_empty();
        let rows = matching.iter().copied().chain(is_default.then_some(0)).map(row);
        let outputs = match self.hit_policy.aggregation() {
            Some(by) => {
                let (mut total, output) = (Total::new(by, self.language), &self.verdict[0]);
                let site = error::Site { table: &self.id, name: &output.name, expression: self.hit_policy.name() };
                for row in rows {
                    site.computed(total.add(row?.swap_remove(0)))?;
                }
                vec![site.computed(total.finish(matches!(output.shape.as_scalar(), Some((Scalar::Integer, _)))))?]
            }
            None => self.by_output(rows.collect::<Result<Vec<_>, _>>()?.iter()),
        };
        Ok(Outcome { rule: None, is_default, matched: Some(matching), outputs })
    }

    /// From a row for each hit to a list for each output.
    pub(super) fn by_output<'a>(&self, rows: impl Iterator<Item = &'a Vec<Value>> + Clone) -> Vec<Value> {
        let list = |output: usize| Value::List(rows.clone().map(|row| row[output].clone()).collect());
        (0..self.outputs.len()).map(list).collect()
    }

    pub fn annotation(&self, rule: Option<u32>) -> Option<&str> {
        self.rules.get(rule? as usize - 1)?.annotation.as_deref()
    }
}
