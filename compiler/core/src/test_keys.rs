//! The keys of each map in a test file. A test holds the published JSON Schema to them.

use crate::error::ErrorKind;

pub const FILE: &[&str] = &["table", "workflow", "tolerance", "cases"];
pub const TABLE_CASE: &[&str] = &["name", "input", "expect", "rule", "error"];
pub const WORKFLOW_CASE: &[&str] = &["name", "input", "edges", "answers", "expect", "rule", "error"];
pub const ANSWER: &[&str] = &["decided_by", "accept", "outputs", "reason", "confirm"];

/// What `error` can name.
pub const ERRORS: &[ErrorKind] = &[
    ErrorKind::InvalidFacts,
    ErrorKind::NoMatch,
    ErrorKind::MultipleMatch,
    ErrorKind::Arithmetic,
    ErrorKind::TooCostly,
    ErrorKind::InvalidOutput,
    ErrorKind::BrokenInvariant,
    ErrorKind::GateRejected,
    ErrorKind::InvalidDecision,
    ErrorKind::NoDetermination,
];
