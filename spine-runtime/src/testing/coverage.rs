//! Which rules the cases reached.

use std::fmt;
use std::path::{Path, PathBuf};

use spine_core::policy::Policy;
use spine_core::table::Table;
use spine_core::text::printable;
use spine_source::Sources;

use super::suite::position;
use crate::workflow::view::VerdictView;

/// Of the rules of one table that no case reached.
const MOST_LISTED: usize = 20;

/// The rules that decided some case. It displays as those that did not, and a count.
#[derive(Clone, Debug, Default)]
pub struct Coverage(Vec<TableCoverage>);

#[derive(Clone, Debug)]
struct TableCoverage {
    /// Two tables may share an id, and one may be named by several paths.
    file: PathBuf,
    /// The table's rules, and then its default.
    rules: Vec<RuleCoverage>,
    has_default: bool,
}

#[derive(Clone, Debug)]
struct RuleCoverage {
    if_unreached: String,
    is_reached: bool,
}

impl Coverage {
    /// It has one entry for each table, in order, until it is merged.
    pub(super) fn of(policy: &Policy, sources: &Sources) -> Self {
        Self(policy.tables().map(|table| TableCoverage::of(table, sources)).collect())
    }

    pub(super) fn reach(&mut self, table: usize, verdict: VerdictView<'_>) {
        let TableCoverage { rules, has_default, .. } = &mut self.0[table];
        let numbers: Vec<usize> = match verdict.is_default() {
            true => has_default.then_some(rules.len()).into_iter().collect(),
            false => verdict.rules().map(|rule| rule as usize).collect(),
        };
        for number in numbers {
            if let Some(rule) = rules.get_mut(number.wrapping_sub(1)) {
                rule.is_reached = true;
            }
        }
    }

    /// Adds what another test file reached.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        for table in other.0 {
            match self.0.iter_mut().find(|known| known.file == table.file) {
                Some(known) => {
                    known.rules.iter_mut().zip(table.rules).for_each(|(own, other)| own.is_reached |= other.is_reached);
                }
                None => self.0.push(table),
            }
        }
        self
    }

    /// Asserts that every rule, and every default, decided some case.
    ///
    /// # Panics
    ///
    /// With the position of each one that did not.
    #[track_caller]
    pub fn assert_complete(&self) {
        assert!(self.rules().all(|rule| rule.is_reached), "\n{self}");
    }

    fn rules(&self) -> impl Iterator<Item = &RuleCoverage> {
        self.0.iter().flat_map(|table| &table.rules)
    }
}

/// For each rule of the table in this file and then its default, if any test tries the table.
pub fn reached(coverage: &Coverage, file: &Path) -> Option<Vec<bool>> {
    let file = file.canonicalize().ok()?;
    let table = coverage.0.iter().find(|table| table.file == file)?;
    Some(table.rules.iter().map(|rule| rule.is_reached).collect())
}

impl TableCoverage {
    fn of(table: &Table, sources: &Sources) -> Self {
        let unreached = |span, what: &str, annotation: Option<&str>| {
            let annotation = annotation.map(|text| format!(" ({})", text.trim())).unwrap_or_default();
            let line = format!("{}: no case reached {what} of `{}`{annotation}", position(sources, span), table.id);
            RuleCoverage { if_unreached: printable(&line).into_owned(), is_reached: false }
        };
        let rules = (1..).zip(&table.rules);
        let rules =
            rules.map(|(number, rule)| unreached(rule.span, &format!("rule {number}"), rule.annotation.as_deref()));
        let default = table.default.as_ref().map(|_| unreached(table.rules_span, "the default", None));
        let path = Path::new(&sources.file(table.id_span).name);
        Self {
            file: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            has_default: default.is_some(),
            rules: rules.chain(default).collect(),
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in &self.0 {
            let mut unreached = table.rules.iter().filter(|rule| !rule.is_reached);
            unreached.by_ref().take(MOST_LISTED).try_for_each(|rule| writeln!(f, "{}", rule.if_unreached))?;
            match unreached.count() {
                0 => {}
                more => writeln!(f, "and {more} more of that table")?,
            }
        }
        write!(f, "reached {} of {} rules", self.rules().filter(|rule| rule.is_reached).count(), self.rules().count())
    }
}
