//! Tables that are read from files at run time. They use the same index as generated code.
//!
//! ```no_run
//! use spine_runtime::{Decimal, Value};
//! use spine_runtime::load::Table;
//!
//! let table = Table::load("tables/shipping.dmn.yaml")?;
//! let facts = table.read_facts(r#"{"order": {"grams": 900, "zone": "home"}}"#)?;
//! let verdict = facts.evaluate()?;
//! assert_eq!(verdict.output("fee"), Some(Value::Number(Decimal::new(450, 2))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use spine_core::partial::Interview;
use spine_core::table::{self, Evaluator, Outcome};
use spine_core::value;
use spine_source::{Faulty, Loader, Style};

use crate::{Error, Partial, RawJson, ToJson, Value};

/// A table that has been type-checked and indexed.
#[derive(Debug)]
pub struct Table(Evaluator, OnceLock<Interview>);

impl Table {
    /// Reads a table and the schemas that it names.
    ///
    /// No proofs are run, so a gap, an overlap or a false `expect` is an error from
    /// [`Facts::evaluate`], in the case that meets it.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or has a fault, or if the table is unreviewed.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let table = Loader::runnable_table(path.as_ref());
        table.map(|table| Self(Evaluator::new(table), OnceLock::new())).map_err(LoadError::new)
    }

    /// The table's `id`.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.0.table.id
    }

    /// The table's `version`.
    #[must_use]
    pub fn version(&self) -> &str {
        &self.0.table.version
    }

    /// Reads this table's facts from JSON text or bytes, and enforces their schemas.
    ///
    /// # Errors
    ///
    /// As [`from_json`](crate::from_json).
    pub fn read_facts(&self, json: impl AsRef<[u8]>) -> Result<Facts<'_>, Error> {
        Ok(Facts { table: self, values: self.0.table.read_facts(json.as_ref())? })
    }

    /// Reads facts and decides them.
    ///
    /// # Errors
    ///
    /// As [`Table::read_facts`] and [`Facts::evaluate`].
    pub fn evaluate_json(&self, json: impl AsRef<[u8]>) -> Result<Verdict<'_>, Error> {
        self.read_facts(json)?.evaluate()
    }

    /// Decides facts in which an absent key is not known yet, or says which of those can still matter.
    ///
    /// # Errors
    ///
    /// If a known fact is invalid, or if the table fails whatever the others are.
    pub fn evaluate_partial_json(&self, json: impl AsRef<[u8]>) -> Result<Partial<'_, RawJson>, Error> {
        let interview = self.1.get_or_init(|| Interview::new(self.0.table.clone()));
        Partial::new(interview, &interview.read(json.as_ref())?)
    }
}

/// Valid facts, tied to the table that read them.
#[derive(Clone, Debug)]
pub struct Facts<'a> {
    table: &'a Table,
    values: Vec<value::Value>,
}

impl<'a> Facts<'a> {
    /// Finds the rule that decides the case.
    ///
    /// # Errors
    ///
    /// If no rule matches, two rules of a `UNIQUE` table do, a value cannot be computed or is
    /// outside its domain, or the verdict would break an invariant.
    #[inline]
    pub fn evaluate(&self) -> Result<Verdict<'a>, Error> {
        Ok(Verdict { table: &self.table.0.table, outcome: self.table.0.outcome(&self.values)? })
    }
}

/// The outputs of a loaded table, and the rule that gave them.
///
/// [`to_json`](crate::to_json) writes it as `spine eval` does.
#[derive(Clone)]
pub struct Verdict<'a> {
    table: &'a table::Table,
    outcome: Cow<'a, Outcome>,
}

impl Verdict<'_> {
    /// The output of this name, if the table has one.
    #[must_use]
    pub fn output(&self, name: &str) -> Option<Value<'_>> {
        self.outputs().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Every output with its name, in the table's order.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        let values = self.outcome.outputs.iter().map(Value::of);
        self.table.outputs.iter().map(|output| output.name.as_str()).zip(values)
    }

    /// The rule that won, counted from 1, or `None` for the default and in a table that collects.
    #[must_use]
    pub fn matched_rule_index(&self) -> Option<u32> {
        self.outcome.rule
    }

    /// The annotation of the rule that won.
    #[must_use]
    pub fn matched_rule_annotation(&self) -> Option<&str> {
        self.table.annotation(self.outcome.rule)
    }

    /// Whether no rule matched, so that the table's default applied.
    #[must_use]
    pub fn is_default(&self) -> bool {
        self.outcome.is_default
    }

    /// The rules that count, from 1: the one that won, or all that match in a table that collects.
    pub fn matched_rules(&self) -> impl Iterator<Item = u32> {
        self.outcome.matched.iter().flatten().copied().chain(self.outcome.rule)
    }
}

impl ToJson for Verdict<'_> {
    fn write(&self, out: &mut String) {
        self.table.write_verdict(&self.outcome, out);
    }
}

impl fmt::Debug for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::to_json(self))
    }
}

/// Why a policy did not load. It displays as the diagnostics, with their excerpts.
#[derive(Clone)]
pub struct LoadError(String);

impl LoadError {
    pub(crate) fn new((sources, faults): Faulty) -> Self {
        Self(sources.render(&faults, Style::Plain))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

// `main` and `unwrap` print this form, so it is the diagnostics too.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for LoadError {}
