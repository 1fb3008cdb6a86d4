//! What can go wrong when facts are read or a table is evaluated.
//!
//! Generated code and the interpreter build their errors here, so they word them alike.

use std::fmt;

use crate::feel::ops::Failure;
use crate::record::Record;
use crate::text;
use crate::value::{Value, describe};

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The facts are not JSON, do not fit their types or schemas, or put a column outside its domain.
    InvalidFacts,
    /// No rule matches, and the table has no default.
    NoMatch,
    /// Two rules of a `UNIQUE` table match, or two of an `ANY` table disagree.
    MultipleMatch,
    /// Division by zero, overflow, underflow to zero, or a date that does not exist.
    Arithmetic,
    /// A computed output is outside its declared domain.
    InvalidOutput,
    /// A verdict would break an invariant: one marked `check: run_time`, or any in a policy that was loaded.
    BrokenInvariant,
    /// An agent's answer is not JSON, or does not fit its gate.
    GateRejected,
    /// An agent could not be reached.
    AgentUnreachable,
    /// A person's decision is incomplete, or is not one that the node permits.
    InvalidDecision,
    /// The person who was asked made no determination.
    NoDetermination,
    /// A record is damaged, or does not replay.
    DamagedRecord,
    /// The run was stopped from outside, while it waited for an agent or a review.
    Cancelled,
    /// The case takes more steps than one evaluation may, or would make too large a record.
    TooCostly,
}

impl ErrorKind {
    /// The name that the command line prints, such as `no-match`.
    #[must_use]
    pub const fn code(self) -> &'static str {
        match self {
            Self::InvalidFacts => "invalid-facts",
            Self::NoMatch => "no-match",
            Self::MultipleMatch => "multiple-match",
            Self::Arithmetic => "arithmetic",
            Self::InvalidOutput => "invalid-output",
            Self::BrokenInvariant => "broken-invariant",
            Self::GateRejected => "gate-rejected",
            Self::AgentUnreachable => "agent-unreachable",
            Self::InvalidDecision => "invalid-decision",
            Self::NoDetermination => "no-determination",
            Self::DamagedRecord => "damaged-record",
            Self::Cancelled => "cancelled",
            Self::TooCostly => "too-costly",
        }
    }
}

/// One reason why a JSON value was rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The JSON pointer of the value at fault. It is empty for the whole value.
    pub pointer: String,
    /// What is wrong with it.
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => f.write_str(&self.message),
            pointer => write!(f, "{}: {}", text::clip(pointer), self.message),
        }
    }
}

/// Why there is no verdict.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    faults: Vec<Fault>,
    node: Option<String>,
    record: Option<Record>,
}

impl Error {
    /// What kind of failure this is.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the kind, such as `no-match`.
    #[must_use]
    pub fn code(&self) -> &'static str {
        self.0.kind.code()
    }

    /// Each fault in rejected JSON or a refused decision. Other errors have none.
    #[must_use]
    pub fn faults(&self) -> &[Fault] {
        &self.0.faults
    }

    /// The node of a workflow at which it happened.
    #[must_use]
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }

    /// The record of the run that this error ended.
    #[must_use]
    pub fn record(&self) -> Option<&Record> {
        self.0.record.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// `main` and `unwrap` print this form, so it reads as a message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.code())
    }
}

impl std::error::Error for Error {}

#[cold]
pub fn new(kind: ErrorKind, message: &str) -> Error {
    Error(Box::new(Details {
        kind,
        message: text::printable(message).into_owned(),
        faults: Vec::new(),
        node: None,
        record: None,
    }))
}

pub fn fault(pointer: impl Into<String>, message: impl Into<String>) -> Fault {
    Fault { pointer: pointer.into(), message: message.into() }
}

/// The message is the fault's, without its pointer.
#[cold]
pub fn of_fault(kind: ErrorKind, fault: Fault) -> Error {
    let mut error = new(kind, &fault.message);
    error.0.faults.push(fault);
    error
}

#[cold]
pub fn rejected(faults: Vec<Fault>) -> Error {
    let listed: Vec<String> = faults.iter().map(Fault::to_string).collect();
    let mut error = new(ErrorKind::InvalidFacts, &listed.join("; "));
    error.0.faults = faults;
    error
}

/// The same faults as another kind of error, at a node.
#[cold]
pub fn at_node(mut error: Error, kind: ErrorKind, node: &str, context: &str) -> Error {
    error.0.message = format!("node `{}`: {context}{}", text::printable(node), error.0.message);
    (error.0.kind, error.0.node) = (kind, Some(node.to_owned()));
    error
}

#[cold]
pub fn invalid_decision(node: &str, fault: Fault) -> Error {
    at_node(of_fault(ErrorKind::InvalidDecision, fault), ErrorKind::InvalidDecision, node, "")
}

pub fn with_record(mut error: Error, record: Record) -> Error {
    error.0.record = Some(record);
    error
}

#[cold]
pub fn no_match(table: &str, columns: &[(&str, Value)]) -> Error {
    new(ErrorKind::NoMatch, &format!("no rule of `{table}` matches {}", values(columns)))
}

#[cold]
pub fn multiple_match(table: &str, is_any: bool, first: u32, second: u32, columns: &[(&str, Value)]) -> Error {
    let (policy, clash) = if is_any { ("ANY", "disagree on") } else { ("UNIQUE", "both match") };
    let message = format!("rules {first} and {second} of the {policy} table `{table}` {clash} {}", values(columns));
    new(ErrorKind::MultipleMatch, &message)
}

#[cold]
pub fn broken_invariant(invariant: &str, name: &str, value: &Value, expected: &str) -> Error {
    let found = describe([(name, value)]);
    new(ErrorKind::BrokenInvariant, &format!("the invariant \"{invariant}\" forbids {found}: it expects `{expected}`"))
}

/// For a FEEL condition. `truth` is null if it cannot be computed, and `read` is what it names.
#[cold]
pub fn broken_condition(invariant: &str, condition: &str, truth: &Value, read: &[(&str, Value)]) -> Error {
    let found = if truth.is_null() { "cannot be computed" } else { "is false" };
    let case = if read.is_empty() { String::new() } else { format!(" with {}", values(read)) };
    new(
        ErrorKind::BrokenInvariant,
        &format!("the invariant \"{invariant}\" expects `{condition}`, which {found}{case}"),
    )
}

#[cold]
pub fn out_of_steps(table: &str) -> Error {
    new(ErrorKind::TooCostly, &format!("`{table}` cannot be evaluated: {}", Failure::TooCostly))
}

#[cold]
pub fn record_too_large(table: &str, limit: usize) -> Error {
    let why = format!("with the verdicts of `{table}`, the record would hold more than {} MiB of them", limit >> 20);
    new(ErrorKind::TooCostly, &format!("{why} (split the case, or keep large values out of columns and outputs)"))
}

fn values(columns: &[(&str, Value)]) -> String {
    describe(columns.iter().map(|(name, value)| (*name, value)))
}

/// A column or an output of a table, as errors name it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub table: &'a str,
    pub name: &'a str,
    /// The expression that gives its value.
    pub expression: &'a str,
}

impl Site<'_> {
    #[inline]
    pub fn computed<T>(self, result: Result<T, Failure>) -> Result<T, Error> {
        result.map_err(|failure| self.failed(failure))
    }

    /// Computes its expression.
    #[inline]
    pub fn of<T>(self, compute: impl FnOnce() -> Result<T, Failure>) -> Result<T, Error> {
        self.computed(compute())
    }

    #[cold]
    fn failed(self, failure: Failure) -> Error {
        let Self { table, name, expression } = self;
        new(failure.kind(), &format!("`{name}` of `{table}` cannot be computed as `{expression}`: {failure}"))
    }

    #[cold]
    pub fn outside(self, kind: ErrorKind, value: &Value, domain: &str) -> Error {
        let Self { table, name, expression } = self;
        let source = if name == expression { String::new() } else { format!(" (`{expression}`)") };
        let value = value.to_string();
        new(kind, &format!("`{name}`{source} of `{table}` is {}, but must be {domain}", text::clip(&value)))
    }
}
