//! A table that is loaded: its index finds the rules, and its formulas are prepared.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::computation::Computation;
use super::fixed::{self, Fixed, PlainColumns};
use super::{Column, Formula, Hit, Outcome, Output, Table, Then};
use crate::budget::{Budget, Charge};
use crate::domain::Set;
use crate::error::{Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::feel::expr::Type;
use crate::index::{Finder, Index, Matcher};
use crate::json;
use crate::schema::MOST_STEPS;
use crate::value::Value;

#[derive(Debug)]
pub struct Evaluator {
    pub table: Arc<Table>,
    matcher: Matcher,
    plain: Option<PlainColumns>,
    fixed: Vec<Option<Fixed>>,
    /// It is `None` for a column that is read in place.
    columns: Vec<Option<Computation>>,
    /// For the default, and then each rule: one for each output, or none if all are literals.
    rows: Vec<Box<[Option<Arc<Computation>>]>>,
    /// The places of the columns that are shown, and may hold a string.
    shown_texts: Vec<usize>,
}

pub struct FlatColumn<'a> {
    pub fact: usize,
    /// If it is narrower than its fact's.
    pub domain: Option<&'a Set>,
    /// There is none if no rule tests it.
    pub finder: Option<&'a Finder>,
}

/// The verdict of a table that lists its hits, as the nodes above it read it.
pub struct Listing {
    pub matched: Vec<u32>,
    pub is_default: bool,
    /// An object for each rule that matches, or for the default.
    pub hits: Vec<Value>,
}

impl Listing {
    /// A list for each output, as in an [`Outcome`].
    pub fn outputs(&self, table: &Table) -> Vec<Value> {
        table.by_output(self.hits.iter().filter_map(|hit| if let Value::Object(row) = hit { Some(row) } else { None }))
    }
}

/// They are on the stack unless there are many.
type Columns<'a> = SmallVec<[Cow<'a, Value>; 32]>;

impl Evaluator {
    pub fn new(table: Arc<Table>) -> Self {
        let matcher = Matcher::new(&table, &Index::new(&table));
        // Invariants read the columns, which the short way never gathers.
        let is_checked = table.invariants.iter().any(|invariant| invariant.is_checked_without_proof);
        let plain = if is_checked { None } else { PlainColumns::of(&table) };
        let columns = table.columns.iter().enumerate().map(|(place, column)| {
            (!column.is_read_in_place()).then(|| Computation::new(&table, place, &column.formula, None))
        });

        let mut known: HashMap<*const Formula, Arc<Computation>> = HashMap::new();
        let row = |row: &[Then]| {
            let computes = row.iter().any(|then| then.formula().is_some());
            let computation = |(then, output): (&Then, &Output)| {
                let formula = then.formula()?;
                let prepare = || Arc::new(Computation::new(&table, table.columns.len(), formula, Some(output)));
                Some(known.entry(formula).or_insert_with(prepare).clone())
            };
            row.iter().zip(&table.outputs).filter(|_| computes).map(computation).collect()
        };
        let rules = table.rules.iter().map(|rule| &rule.then[..]);
        let rows = [table.default.as_deref().unwrap_or_default()].into_iter().chain(rules).map(row).collect();
        let is_shown_text =
            |place: &usize| table.columns[*place].is_shown() && table.columns[*place].ty == Type::String;
        Self {
            matcher,
            plain,
            fixed: fixed::outcomes(&table),
            columns: columns.collect(),
            rows,
            shown_texts: (0..table.columns.len()).filter(is_shown_text).collect(),
            table,
        }
    }

    pub fn evaluate(&self, facts: &[Value]) -> Result<Outcome, Error> {
        self.outcome(facts).map(Cow::into_owned)
    }

    /// The same, but it borrows the outcome of a rule that computes nothing.
    #[inline]
    pub fn outcome(&self, facts: &[Value]) -> Result<Cow<'_, Outcome>, Error> {
        match self.plainly(facts) {
            Some(fixed) => Ok(Cow::Borrowed(&fixed.outcome)),
            None => self.with_columns(facts, &self.table.budget(), |scope| self.computed(scope)),
        }
    }

    /// Decides, and writes the verdict as `spine eval` prints it.
    pub fn write_verdict(&self, facts: &[Value], out: &mut String) -> Result<(), Error> {
        self.write_outcome(&*self.outcome(facts)?, out);
        Ok(())
    }

    /// The outcome must be one that the table gave, and no person's override.
    #[inline]
    pub fn write_outcome(&self, outcome: &Outcome, out: &mut String) {
        let write = |out: &mut String| self.table.write_verdict(outcome, out);
        match self.fixed(outcome.rule.map_or(Hit::Nothing, Hit::Rule)) {
            Some(fixed) => out.push_str(fixed.json.get_or_init(|| json::written(write))),
            None => write(out),
        }
    }

    /// The short way, for where no column or output is computed and nothing fails.
    fn plainly(&self, facts: &[Value]) -> Option<&Fixed> {
        let plain = self.plain.as_ref().filter(|plain| !self.fixed.is_empty() && plain.are_in_domain(facts))?;
        self.fixed(self.matcher.hit_by(|column| plain.value(column, facts)))
    }

    /// If each column is just a fact, as in a rate card. Many cases can then be taken a column at a time.
    pub fn flat_columns(&self) -> Option<Vec<FlatColumn<'_>>> {
        let facts = self.plain.as_ref().filter(|_| !self.fixed.is_empty())?.whole_facts()?;
        let flat = |(column, (fact, domain))| FlatColumn { fact, domain, finder: self.matcher.finder_of(column) };
        Some(facts.into_iter().enumerate().map(flat).collect())
    }

    /// For flat columns that are in their domains. `None` where something is computed, or fails.
    #[inline]
    pub fn outcome_by_class(&self, class: impl Fn(usize) -> usize) -> Option<&Outcome> {
        Some(&self.fixed(self.matcher.hit_by_class(class))?.outcome)
    }

    fn computed(&self, scope: Scope<'_>) -> Result<Cow<'_, Outcome>, Error> {
        if self.fixed.is_empty() {
            return self.decide(scope).map(Cow::Owned);
        }
        let hit = self.matcher.hit(scope.columns);
        let outcome = match self.fixed(hit) {
            Some(fixed) => Cow::Borrowed(&fixed.outcome),
            None => Cow::Owned(self.table.outcome(hit, scope, |rule| self.row(rule, &scope))?),
        };
        self.table.check(&outcome.outputs, scope)?;
        Ok(outcome)
    }

    #[inline]
    fn fixed(&self, hit: Hit) -> Option<&Fixed> {
        let place = match hit {
            Hit::Rule(rule) => rule as usize,
            Hit::Nothing => 0,
            Hit::Clash(..) => return None,
        };
        self.fixed.get(place)?.as_ref()
    }

    /// Calls `then` with a scope that holds the facts, the budget, and what [`Table::columns_within`] gives.
    #[inline]
    pub fn with_columns<T>(
        &self,
        facts: &[Value],
        budget: &Budget,
        then: impl FnOnce(Scope<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut columns = Columns::new();
        self.compute_columns(facts, budget, &mut columns)?;
        then(Scope::new(facts, &columns).within(budget))
    }

    fn compute_columns<'a>(
        &'a self,
        facts: &'a [Value],
        budget: &'a Budget,
        values: &mut Columns<'a>,
    ) -> Result<(), Error> {
        let table = &*self.table;
        for (place, (Column { name, formula, .. }, computation)) in table.columns.iter().zip(&self.columns).enumerate()
        {
            let Some(computation) = computation else {
                values.push(table.column_value(place, Scope::of_facts(facts).within(budget))?);
                continue;
            };
            let value = match computation.code.fact(facts) {
                Some(fact) => Cow::Borrowed(fact),
                None => match computation.code.owned(&Scope::new(facts, values).within(budget)) {
                    Ok(value) => Cow::Owned(value),
                    Err(failure) => return table.site(name, formula).computed(Err(failure)),
                },
            };
            values.push(value);
            if !computation.is_surely_in_domain(formula, &values[place]) {
                table.within_domain(name, formula, Cow::Borrowed(&values[place]), ErrorKind::InvalidFacts)?;
            }
        }
        Ok(())
    }

    /// The outputs of a rule, or of the default for 0.
    fn row(&self, rule: u32, scope: &Scope<'_>) -> Result<Vec<Value>, Error> {
        let (table, computations) = (&*self.table, &self.rows[rule as usize]);
        let mut outputs = Vec::with_capacity(table.outputs.len());
        for (place, (then, output)) in table.then(rule).iter().zip(&table.outputs).enumerate() {
            let (Then::Computed(formula), Some(Some(computation))) = (then, computations.get(place)) else {
                outputs.push(match then {
                    Then::Literal(value) => value.clone(),
                    Then::Computed(_) => table.output_value(output, then, *scope)?,
                });
                continue;
            };
            match computation.code.owned(scope) {
                Ok(value) => outputs.push(value),
                Err(failure) => return table.site(&output.name, formula).computed(Err(failure)),
            }
            let value = &mut outputs[place];
            if !computation.is_surely_in_domain(formula, value) {
                table.within_domain(&output.name, formula, Cow::Borrowed(value), ErrorKind::InvalidOutput)?;
            }
            if output.is_conformed() && !(computation.always_fits && Charge::Whole.of(value) <= MOST_STEPS) {
                *value = table.conformed(output, formula, value, *scope)?;
            }
        }
        Ok(outputs)
    }

    /// The bytes of the strings in the shown columns: those of an item's own, and those that items share.
    #[inline]
    pub fn text_bytes(&self, columns: &[Cow<'_, Value>]) -> (usize, usize) {
        let (mut own, mut shared) = (0, 0);
        for &place in &self.shown_texts {
            let bytes = columns[place].as_str().map_or(0, str::len);
            *if self.table.columns[place].is_shared { &mut shared } else { &mut own } += bytes;
        }
        (own, shared)
    }

    /// What [`decide`](Self::decide) gives for a table that lists its hits, by hit and not by output.
    pub fn list(&self, scope: Scope<'_>) -> Result<Listing, Error> {
        let table = &*self.table;
        let matched = self.matcher.all(scope.columns);
        let is_default = table.default.is_some() && matched.is_empty();
        let mut hits = Vec::with_capacity(matched.len());
        for &rule in if is_default { &[0] } else { &matched[..] } {
            hits.push(Value::Object(self.row(rule, &scope)?));
        }
        let listing = Listing { matched, is_default, hits };
        if !table.invariants.is_empty() {
            table.check(&listing.outputs(table), scope)?;
        }
        Ok(listing)
    }

    /// The scope is from [`with_columns`](Self::with_columns).
    pub fn decide(&self, scope: Scope<'_>) -> Result<Outcome, Error> {
        let outcome = self.by_index(scope)?;
        self.table.check(&outcome.outputs, scope)?;
        Ok(outcome)
    }

    pub(crate) fn by_index(&self, scope: Scope<'_>) -> Result<Outcome, Error> {
        let (table, row) = (&self.table, |rule| self.row(rule, &scope));
        if !table.is_decided_by_one_row() {
            return table.combined(self.matcher.all(scope.columns), scope, row);
        }
        table.outcome(self.matcher.hit(scope.columns), scope, row)
    }
}
