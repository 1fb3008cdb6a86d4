//! Stops an agent from saving to a part of a document that does not apply.
//!
//! A document is a set of modules, and a module may have a condition on the others' saved data.
//! [`evaluate_flow_condition`] tells the agent whether one holds. [`WriteGuard`] enforces it.
//!
//! ```
//! use spine_runtime::guard::{Applicable, evaluate_flow_condition};
//!
//! let saved = r#"{"data_pool": {"data": {}, "interviewStatus": "in_progress"}}"#;
//! let flow = evaluate_flow_condition("data_pool.data.has_minor_children = TRUE()", saved);
//! assert_eq!(flow.applicable, Applicable::Unknown);
//! assert_eq!(flow.missing_prereqs, ["data_pool.data.has_minor_children"]);
//! ```

mod condition;
mod evaluate;
mod write;

use spine_core::json::{self, ObjectWriter};

use crate::ToJson;
use condition::Condition;
pub use write::{Blocked, Change, InvalidModule, Store, WriteGuard, WriteResult};

/// Whether a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Applicable {
    /// It holds.
    Yes,
    /// It does not hold.
    No,
    /// Data is missing, or the condition or the data cannot be understood.
    Unknown,
}

/// What a condition comes to. As JSON it is `{"applicable", "missingPrereqs"}`, and any `problem`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Applicability {
    /// In JSON: `true`, `false` or `"unknown"`.
    pub applicable: Applicable,
    /// Each path that has no usable value, once, in the order of the condition.
    pub missing_prereqs: Vec<String>,
    /// What is wrong, if more is wrong than that a question is unanswered.
    pub problem: Option<String>,
}

/// Evaluates a module's condition against the JSON of a document's saved data.
///
/// The envelope is `{MODULE: {"data": {...}, "interviewStatus": ...}}`. The answer is
/// [`Applicable::Unknown`] unless the whole condition is well formed and every path in it has a
/// value of the right type, even where the rest of an `or` would settle it.
#[must_use]
pub fn evaluate_flow_condition(condition: &str, envelope: impl AsRef<[u8]>) -> Applicability {
    match Condition::parse(condition) {
        Ok(condition) => condition.evaluate(envelope.as_ref()),
        Err(problem) => Applicability::broken(problem),
    }
}

impl Applicability {
    fn known(holds: bool) -> Self {
        let applicable = if holds { Applicable::Yes } else { Applicable::No };
        Self { applicable, missing_prereqs: Vec::new(), problem: None }
    }

    fn broken(problem: String) -> Self {
        Self { applicable: Applicable::Unknown, missing_prereqs: Vec::new(), problem: Some(problem) }
    }

    fn write_members(&self, object: &mut ObjectWriter<'_>) {
        let applicable = match self.applicable {
            Applicable::Yes => "true",
            Applicable::No => "false",
            Applicable::Unknown => r#""unknown""#,
        };
        object.raw("applicable", applicable);
        json::write_array(&self.missing_prereqs, object.key("missingPrereqs"), String::write);
        if let Some(problem) = &self.problem {
            object.string("problem", problem);
        }
    }
}

impl ToJson for Applicability {
    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        self.write_members(&mut object);
        object.end();
    }
}
