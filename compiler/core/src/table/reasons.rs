//! Why each rule did or did not decide a case. It is found by the row scan.

use std::borrow::Cow;

use super::{Outcome, Rule, Table};
use crate::budget::Budget;
use crate::error::Error;
use crate::feel::eval::Scope;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It won or, in a table that collects, is one of the hits.
    Counts,
    /// Its cells accept the case, but another rule wins or the table fails.
    AlsoMatches,
    /// By its cell in this column, which is the first to refuse the case and is never hidden.
    RuledOut(usize),
}

#[derive(Debug)]
pub struct Reasons {
    /// A value for each column.
    pub columns: Vec<Value>,
    /// One for each rule.
    pub standings: Vec<Standing>,
    pub outcome: Result<Outcome, Error>,
}

impl Table {
    /// It fails if a column does, since no rule is then tried.
    pub fn reasons(&self, facts: &[Value], budget: &Budget) -> Result<Reasons, Error> {
        let columns = self.columns_within(facts, budget)?;
        let outcome = self.scan_checked(Scope::new(facts, &columns).within(budget));
        let columns = self.in_full(facts, columns);
        let mut standings: Vec<Standing> = (self.rules.iter())
            .map(|rule| self.refusal(rule, &columns).map_or(Standing::AlsoMatches, Standing::RuledOut))
            .collect();
        for rule in outcome.iter().flat_map(|outcome| outcome.matched.iter().flatten().chain(&outcome.rule)) {
            standings[*rule as usize - 1] = Standing::Counts;
        }
        Ok(Reasons { columns: columns.into_iter().map(Cow::into_owned).collect(), standings, outcome })
    }

    fn refusal(&self, rule: &Rule, columns: &[Cow<'_, Value>]) -> Option<usize> {
        let refuses = |&column: &usize| self.cell(rule, column).is_some_and(|cell| !cell.accepts(&columns[column]));
        (0..columns.len()).filter(refuses).map(|column| self.as_written(rule, column)).min()
    }

    /// The column in which a cell was written. A hidden column's cell has that one's text, and
    /// its name starts with that one's name.
    fn as_written(&self, rule: &Rule, column: usize) -> usize {
        let text = |column: usize| self.cell(rule, column).map(|cell| &cell.text);
        let (name, written) = (&self.columns[column].name, self.columns.iter().enumerate());
        let alike = written.filter(|(place, written)| !written.is_hidden && text(*place) == text(column));
        let shared = |written: &str| if name.starts_with(written) { written.len() } else { 0 };
        alike.max_by_key(|(_, written)| shared(&written.name)).map_or(column, |(place, _)| place)
    }
}
