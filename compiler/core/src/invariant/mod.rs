//! What a table or a workflow promises of all its verdicts. The compiler proves it.

mod formula;
mod names;
mod read;

pub use formula::Computed;
pub use names::{Names, OUTPUTS};
pub(crate) use read::{conditions, read};

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::error::{self, Error};
use crate::feel::cell::Cell;
use crate::feel::eval::Scope;
use crate::feel::expr::Expr;
use crate::temporal::Clock;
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
    /// Whether every evaluation checks it, in generated code too, so that it need not be proved.
    pub is_checked_at_run_time: bool,
    /// Whether a policy that is loaded checks it, since no proof has been run there.
    pub is_checked_without_proof: bool,
}

#[derive(Debug)]
pub enum Claim {
    Expect(Vec<Condition>),
    Monotonic(Box<Monotonic>),
}

#[derive(Debug)]
pub struct Monotonic {
    pub input: Term,
    /// A list of numbers, if any one of them rises. The `input` is then their sum, which rises with it.
    pub items: Option<Expr>,
    pub output: Term,
    /// Whether the output may only rise with the input, rather than only fall.
    pub never_falls: bool,
}

#[derive(Debug)]
pub struct Condition {
    pub term: Term,
    pub cell: Cell,
}

/// A single value that an invariant names, or a FEEL condition.
#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    pub span: Span,
    /// In a table it reads the facts, the columns and [`OUTPUTS`]. In a workflow, its `scope`.
    pub expr: Expr,
    /// A closed set of strings, in the order in which it is written.
    pub words: Option<Vec<Value>>,
    /// For a time, the clock that it is known to be on.
    pub clock: Option<Clock>,
    /// For a condition. Its value is true, false, or null where it cannot be computed.
    pub computed: Option<Arc<Computed>>,
}

impl Monotonic {
    /// Whether the output goes the wrong way, from the case with the lower input to that with the higher.
    pub fn is_broken_by(&self, first: &Value, second: &Value) -> bool {
        let ranks = self.output.rank(first).zip(self.output.rank(second));
        ranks.is_some_and(|(first, second)| if self.never_falls { second < first } else { second > first })
    }
}

impl Term {
    /// In a table: the place of the output that it is.
    pub fn output(&self) -> Option<usize> {
        self.expr.as_path().filter(|path| path.steps[0].name == OUTPUTS)?.steps[1].slots[0]
    }

    /// In a table: its value, if it has one.
    pub fn in_table(&self, scope: Scope<'_>, outputs: &[Value]) -> Option<Value> {
        match (&self.computed, self.output()) {
            (Some(computed), _) => computed.in_table(scope, outputs),
            (_, Some(place)) => outputs.get(place).cloned(),
            _ => scope.value(&self.expr),
        }
    }

    /// Its value, given what its expression came to. A condition that fails must not pass for met.
    pub fn or_failed(&self, value: Option<Value>) -> Option<Value> {
        value.or(self.computed.as_ref().map(|_| Value::Null))
    }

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

    /// In a workflow: whether it names a node's column, which has to be computed again.
    pub fn reads_column(&self) -> bool {
        self.conditions().any(|one| one.term.computed.is_none() && one.term.expr.as_path().is_none())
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
        let Some((Condition { term, cell }, found)) = self.broken_by(&value) else { return Ok(()) };
        Err(match &term.computed {
            Some(computed) => error::broken_condition(&self.name, &term.name, &found, &computed.values(value)),
            None => error::broken_invariant(&self.name, &term.name, &found, &cell.text),
        })
    }
}

impl crate::table::Table {
    /// Holds outputs to the invariants that `applies` chooses.
    #[inline]
    pub fn check_invariants(
        &self,
        scope: Scope<'_>,
        outputs: &[Value],
        applies: fn(&Invariant) -> bool,
    ) -> Result<(), Error> {
        let mut chosen = self.invariants.iter().filter(|invariant| applies(invariant));
        chosen.try_for_each(|invariant| invariant.check(|term| term.in_table(scope, outputs)))
    }
}
