//! What a table or a workflow promises of all its verdicts. The compiler proves it.

mod names;
mod read;

pub use names::{Names, OUTPUTS};
pub(crate) use read::read;

use crate::diagnostic::Span;
use crate::error::{self, Error};
use crate::feel::cell::Cell;
use crate::feel::eval::Scope;
use crate::feel::expr::Expr;
use crate::value::Value;

/// The keys of an invariant. A test holds the published JSON Schemas to them.
pub mod keys {
    pub const INVARIANT: &[&str] = &["name", "given", "expect", "monotonic", "check"];
    pub const MONOTONIC: &[&str] = &["input", "output", "never"];
}

#[derive(Debug)]
pub struct Invariant {
    pub name: String,
    pub span: Span,
    pub given: Vec<Condition>,
    pub claim: Claim,
    /// Whether every evaluation checks it, so that it need not be proved.
    pub is_checked_at_run_time: bool,
}

#[derive(Debug)]
pub enum Claim {
    Expect(Vec<Condition>),
    Monotonic(Box<Monotonic>),
}

#[derive(Debug)]
pub struct Monotonic {
    pub input: Term,
    pub output: Term,
    /// Whether the output may only rise with the input, rather than only fall.
    pub never_falls: bool,
}

#[derive(Debug)]
pub struct Condition {
    pub term: Term,
    pub cell: Cell,
}

/// A single value that an invariant names.
#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    pub span: Span,
    /// In a table it reads the facts, the columns and [`OUTPUTS`]. In a workflow, its `scope`.
    pub expr: Expr,
    /// A closed set of strings, in the order in which it is written.
    pub words: Option<Vec<Value>>,
}

impl Term {
    /// A value's place in the order of this term. Null has none, and nor has an open string.
    pub fn rank(&self, value: &Value) -> Option<crate::Decimal> {
        match value {
            Value::Boolean(value) => Some(u8::from(*value).into()),
            Value::String(_) => self.words.as_ref()?.iter().position(|word| word == value).map(Into::into),
            _ => value.ordinal(),
        }
    }
}

impl Invariant {
    /// What must hold wherever `given` does. A monotonic claim is about two cases, and has none.
    pub fn expected(&self) -> &[Condition] {
        if let Claim::Expect(conditions) = &self.claim { conditions } else { &[] }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> + Clone {
        self.given.iter().chain(self.expected())
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> + Clone {
        let compared =
            if let Claim::Monotonic(claim) = &self.claim { vec![&claim.input, &claim.output] } else { Vec::new() };
        self.conditions().map(|condition| &condition.term).chain(compared)
    }

    pub fn is_given(&self, value: impl Fn(&Term) -> Option<Value>) -> bool {
        self.given.iter().all(|given| value(&given.term).is_some_and(|value| given.cell.accepts(&value)))
    }

    /// The first expectation that a case breaks, with its value. `value` is `None` where a term has none.
    pub fn broken_by(&self, value: impl Fn(&Term) -> Option<Value>) -> Option<(&Condition, Value)> {
        let is_given = self.is_given(&value);
        let mut found = self.expected().iter().filter(|_| is_given).filter_map(|one| Some((one, value(&one.term)?)));
        found.find(|(one, value)| !one.cell.accepts(value))
    }

    pub fn check(&self, value: impl Fn(&Term) -> Option<Value>) -> Result<(), Error> {
        self.broken_by(value).map_or(Ok(()), |(Condition { term, cell }, value)| {
            Err(error::broken_invariant(&self.name, &term.name, &value, &cell.text))
        })
    }
}

impl crate::table::Table {
    /// The facts, and then the outputs of the verdict: what the paths of its invariants start from.
    pub fn scope_values(&self, facts: &[Value], outputs: &[Value]) -> Vec<Value> {
        facts.iter().cloned().chain([Value::Object(outputs.to_vec())]).collect()
    }

    /// Holds outputs to the invariants that `applies` chooses.
    pub fn check_invariants(
        &self,
        Scope { facts, columns, .. }: Scope<'_>,
        outputs: &[Value],
        applies: fn(&Invariant) -> bool,
    ) -> Result<(), Error> {
        self.invariants.iter().filter(|invariant| applies(invariant)).try_for_each(|invariant| {
            let values = self.scope_values(facts, outputs);
            invariant.check(|term| Scope::new(&values, columns).value(&term.expr))
        })
    }
}
