//! What the step function needs from a workflow, compiled or loaded.

use spine_core::budget::Budget;
use spine_core::json::Json;
use spine_core::policy::Trial;
use spine_core::read::Faults;
use spine_core::value::Value;

use super::pass::{Halted, Pass};
use super::plan::Plan;
use crate::{Date, Error};

/// A workflow that can be run: a generated `Graph`, or a [`Workflow`](super::Workflow).
///
/// Generated code implements it; nothing else should.
pub trait Graph: Clone {
    /// The facts of record.
    type Facts;
    /// The verdict of each node.
    type Verdicts;
    /// The answers that have crossed their gates so far.
    #[doc(hidden)]
    type Answers: Default;

    /// If not, agents are asked and answered without the policy as it is written.
    #[doc(hidden)]
    const HAS_DRAFTS_OR_REVIEWS: bool = true;

    #[doc(hidden)]
    fn plan(&self) -> &Plan;

    #[doc(hidden)]
    fn read_facts(&self, json: Json<'_>, faults: &mut Faults) -> Option<Self::Facts>;

    /// Writes the facts as canonical JSON.
    #[doc(hidden)]
    fn write_facts(&self, facts: &Self::Facts, out: &mut String);

    /// Keeps an answer if it fits the node's gate, and otherwise adds its faults.
    #[doc(hidden)]
    fn gate(&self, node: usize, json: Json<'_>, answers: &mut Self::Answers, faults: &mut Faults);

    /// The date of a case, if the workflow's own conditions or invariants read dated constants.
    #[doc(hidden)]
    fn day(&self, _facts: &Self::Facts) -> Option<Date> {
        None
    }

    /// Refuses such a date that is out of range.
    #[doc(hidden)]
    #[inline]
    fn check_date(&self, _facts: &Self::Facts) -> Result<(), Error> {
        Ok(())
    }

    /// Whether an edge node's `only_if` is true, if it has one.
    #[doc(hidden)]
    fn is_called(&self, _node: usize, _facts: &Self::Facts, _budget: &Budget) -> Result<bool, Error> {
        Ok(true)
    }

    /// The trial of an override, from facts that are the interpreter's values already. It is `None` if compiled.
    #[doc(hidden)]
    fn loaded_trial<'a>(
        &self,
        _facts: &Self::Facts,
        _answers: &Self::Answers,
        _decided: impl Fn(usize) -> Option<&'a [Value]>,
    ) -> Option<Trial> {
        None
    }

    /// Evaluates every table in order, and checks what invariants it must. It is pure, so it is simply called again after each decision.
    #[doc(hidden)]
    fn evaluate(
        &self,
        facts: &Self::Facts,
        answers: &Self::Answers,
        pass: &mut Pass<'_>,
    ) -> Result<Self::Verdicts, Halted>;
}
