//! What a compiled workflow's `evaluate` gives if one of its nodes may stop for a person.

use crate::__private::TableOutputs;
use crate::Verdict;

/// Either every verdict, or how far the case gets without a person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome<Verdicts, Waiting> {
    /// Nobody has to be asked.
    Decided(Verdicts),
    /// A node stops for its person. To ask them, `start` a run.
    Waiting(Waiting),
}

/// What a table recommends to a person who has not decided yet. It is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recommendation<O>(pub(crate) Verdict<O>);

impl<O: TableOutputs> Recommendation<O> {
    /// The outputs that the person would be asked to accept.
    #[must_use]
    pub fn recommended(&self) -> &O {
        &self.0.outputs
    }

    /// The rule that made it, counted from 1, or `None` for the default.
    #[must_use]
    pub fn matched_rule_index(&self) -> Option<u32> {
        self.0.matched_rule_index()
    }

    /// The annotation of that rule.
    #[must_use]
    pub fn matched_rule_annotation(&self) -> Option<&'static str> {
        self.0.matched_rule_annotation()
    }
}
