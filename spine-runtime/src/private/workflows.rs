//! What the generated module of a workflow calls.

pub use spine_core::language::Language;
pub use spine_core::policy::outline::{AgentOutline, DatedOutline, NodeOutline, Outline, TableOutline};
pub use spine_core::table::Cost as TableCost;

pub use crate::Timestamp;
pub use crate::workflow::pass::{Halted, Pass, evaluated};
pub use crate::workflow::plan::Plan;
pub use crate::workflow::replay::resume_compiled as resume;
pub use crate::workflow::ruling::Values;
pub use crate::workflow::run::start;
pub use crate::workflow::trace::{Trace, text_length};
pub use crate::workflow::{Determination, Graph, Outcome, Recommendation, Resumed, Step};
use crate::{Decimal, Error, ErrorKind, FromJson, ToJson};

/// The reader of a review's result. `threshold` is the confidence that resolves it, if it has reviews.
pub fn reviewed<T: FromJson>(threshold: Option<Decimal>) -> impl super::Reader<T> {
    move |json: super::Json<'_>, faults: &mut super::Faults| {
        let result = T::read(json, faults);
        spine_core::policy::check_review(threshold, json, faults).and(result)
    }
}

pub fn revalidated<T: ToJson, U: FromJson>(value: T) -> Result<U, Error> {
    crate::from_json(crate::to_json(&value))
}

/// The answer that `evaluate` goes on with, for an edge node that has an `only_if`.
#[inline]
pub fn answer_if<'a, T>(
    node: &NodeOutline,
    is_called: Result<bool, Error>,
    answer: Option<&'a T>,
) -> Result<Option<&'a T>, Error> {
    if is_called.map_err(|error| node.locate(error))? { answered(node, answer).map(Some) } else { Ok(None) }
}

#[inline]
pub fn answered<'a, T>(node: &NodeOutline, answer: Option<&'a T>) -> Result<&'a T, Error> {
    let why = "there is no answer, and the node is not skipped";
    answer.ok_or_else(|| node.locate(spine_core::error::new(ErrorKind::GateRejected, why)))
}

#[inline]
pub fn decided<Verdicts, Waiting>(outcome: Outcome<Verdicts, Waiting>) -> Result<Verdicts, Halted> {
    if let Outcome::Decided(verdicts) = outcome { Ok(verdicts) } else { Err(Halted) }
}

/// A block in which `?` stops at a node that has no verdict.
#[inline]
pub fn attempt<T>(block: impl FnOnce() -> Result<T, Halted>) -> Result<T, Halted> {
    block()
}

#[inline]
pub fn reached<T>(node: &Result<T, Halted>) -> Result<&T, Halted> {
    node.as_ref().map_err(|_| Halted)
}
