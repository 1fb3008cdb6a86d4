//! A table that is loaded: its index finds the rules, and its formulas are prepared.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::fixed::{self, Fixed, PlainColumns};
use super::{Formula, Hit, Outcome, Output, Table, Then};
use crate::budget::{Budget, Charge};
use crate::domain::Set;
use crate::error::{Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::feel::expr::{Expr, Type};
use crate::feel::prepared::Prepared;
use crate::index::{Index, Matcher};
use crate::json;
use crate::scaled::Number;
use crate::schema::MOST_STEPS;
use crate::shape::{Form, Scalar};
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
}

/// A formula, ready to run.
#[derive(Debug)]
struct Computation {
    code: Prepared,
    /// Values that are certain to be in its domain, if it has one to check.
    usual: Option<Usual>,
    /// For an output that is held to its type: whether any value that is not too large fits.
    always_fits: bool,
}

/// The first interval of a domain, without its ends.
#[derive(Debug)]
enum Usual {
    Numbers { low: Number, high: Option<Number>, step: Option<Number> },
    Days(std::ops::Range<i64>),
}

impl Computation {
    fn new(table: &Table, columns: usize, formula: &Formula, output: Option<&Output>) -> Self {
        let earlier: Vec<&Expr> = table.columns[..columns].iter().map(|column| column.formula.planned()).collect();
        Self {
            code: Prepared::new(formula.planned(), &earlier, table.language),
            usual: formula.check.as_ref().and_then(Usual::of),
            always_fits: output.is_some_and(|output| is_plain_list(output, &formula.expr)),
        }
    }

    #[inline]
    fn run(
        &self,
        table: &Table,
        name: &str,
        formula: &Formula,
        scope: &Scope<'_>,
        kind: ErrorKind,
    ) -> Result<Value, Error> {
        let value = table.site(name, formula).computed(self.code.owned(scope))?;
        self.check(table, name, formula, &value, kind).map(|()| value)
    }

    #[inline]
    fn check(&self, table: &Table, name: &str, formula: &Formula, value: &Value, kind: ErrorKind) -> Result<(), Error> {
        if formula.check.is_none() || self.usual.as_ref().is_some_and(|usual| usual.holds(value)) {
            return Ok(());
        }
        table.within_domain(name, formula, Cow::Borrowed(value), kind).map(drop)
    }
}

impl Usual {
    fn of(set: &Set) -> Option<Self> {
        let Set::Ordered(set) = set else { return None };
        let interval = set.intervals.first().filter(|interval| !interval.low.after && set.unit.is_none())?;
        let [low, high] = [interval.low.at, interval.high.at].map(Number::of);
        if set.is_date {
            return Some(Self::Days(low.to_integer()?..high.to_integer()?));
        }
        let high = (interval.high != crate::domain::Interval::ALL.high).then_some(high);
        Some(Self::Numbers { low, high, step: set.step.map(Number::of) })
    }

    fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Days(days), Value::Date(day)) => days.contains(&crate::date::to_days(*day)),
            (Self::Numbers { low, high, step }, Value::Number(value)) => {
                let value = Number::of(*value);
                value >= *low
                    && high.is_none_or(|high| value < high)
                    && step.is_none_or(|step| value.is_multiple_of(step))
            }
            _ => false,
        }
    }
}

/// Whether the output is a list of just the scalars that the expression gives, and asks nothing more of them.
fn is_plain_list(output: &Output, expr: &Expr) -> bool {
    let Form::List(list) = &output.shape.form else { return false };
    let is_plain = matches!(list.item.form, Form::Scalar(Scalar::Boolean | Scalar::Number | Scalar::String, _));
    is_plain && output.schema.is_none() && !expr.nullable && expr.ty == Type::of_shape(&output.shape)
}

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
        Self { matcher, plain, fixed: fixed::outcomes(&table), columns: columns.collect(), rows, table }
    }

    pub fn evaluate(&self, facts: &[Value]) -> Result<Outcome, Error> {
        self.outcome(facts).map(Cow::into_owned)
    }

    /// The same, but it borrows the outcome of a rule that computes nothing.
    #[inline]
    pub fn outcome(&self, facts: &[Value]) -> Result<Cow<'_, Outcome>, Error> {
        match self.plainly(facts) {
            Some(fixed) => Ok(Cow::Borrowed(&fixed.outcome)),
            None => self.computed(facts),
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

    fn computed(&self, facts: &[Value]) -> Result<Cow<'_, Outcome>, Error> {
        let budget = self.table.budget();
        let columns = self.columns_within(facts, &budget)?;
        let scope = Scope::new(facts, &columns).within(&budget);
        if self.fixed.is_empty() {
            return self.decide(scope).map(Cow::Owned);
        }
        let hit = self.matcher.hit(&columns);
        let outcome = match self.fixed(hit) {
            Some(fixed) => Cow::Borrowed(&fixed.outcome),
            None => Cow::Owned(self.table.outcome(hit, scope, |rule| self.row(rule, &scope))?),
        };
        self.table.check(&outcome, scope)?;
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

    /// What [`Table::columns_within`] gives.
    pub fn columns_within<'a>(&'a self, facts: &'a [Value], budget: &'a Budget) -> Result<Vec<Cow<'a, Value>>, Error> {
        let table = &*self.table;
        let mut values = Vec::with_capacity(self.columns.len());
        for (place, (column, computation)) in table.columns.iter().zip(&self.columns).enumerate() {
            let (name, formula, kind) = (&column.name, &column.formula, ErrorKind::InvalidFacts);
            let value = match computation.as_ref().map(|computation| (computation, computation.code.fact(facts))) {
                Some((computation, Some(fact))) => {
                    computation.check(table, name, formula, fact, kind)?;
                    Cow::Borrowed(fact)
                }
                Some((computation, None)) => Cow::Owned(computation.run(
                    table,
                    name,
                    formula,
                    &Scope::new(facts, &values).within(budget),
                    kind,
                )?),
                None => table.column_value(place, Scope::of_facts(facts).within(budget))?,
            };
            values.push(value);
        }
        Ok(values)
    }

    /// The outputs of a rule, or of the default for 0.
    fn row(&self, rule: u32, scope: &Scope<'_>) -> Result<Vec<Value>, Error> {
        let (table, computations) = (&*self.table, &self.rows[rule as usize]);
        let mut outputs = Vec::with_capacity(table.outputs.len());
        for (place, (then, output)) in table.then(rule).iter().zip(&table.outputs).enumerate() {
            outputs.push(match (then, computations.get(place).and_then(Option::as_ref)) {
                (Then::Computed(formula), Some(computation)) => {
                    let value = computation.run(table, &output.name, formula, scope, ErrorKind::InvalidOutput)?;
                    let fits =
                        !output.is_conformed() || (computation.always_fits && Charge::Whole.of(&value) <= MOST_STEPS);
                    if fits { value } else { table.conformed(output, formula, &value, *scope)? }
                }
                _ => table.output_value(output, then, *scope)?,
            });
        }
        Ok(outputs)
    }

    /// The scope holds the table's `columns_within` for its facts, and a budget.
    pub fn decide(&self, scope: Scope<'_>) -> Result<Outcome, Error> {
        let outcome = self.by_index(scope)?;
        self.table.check(&outcome, scope)?;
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
