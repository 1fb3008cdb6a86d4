//! Whatever goes wrong, as one of the exceptions in `spine_dmn.errors`.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use pyo3::prelude::*;
use spine_agents::AgentError;
use spine_core::error::Error;
use spine_project::{Refusal, Style};

pub enum Failure {
    Refused(Refusal),
    /// A row of a frame, counted from 0.
    AtRow(usize, Error),
    Agent(AgentError),
    Raised(PyErr),
    Panic(Box<dyn Any + Send>),
}

pub type Outcome<T> = Result<T, Failure>;

pub fn guarded<T>(py: Python<'_>, work: impl FnOnce() -> Outcome<T>) -> PyResult<T> {
    // Nothing that the work shares can be changed by it, so a panic leaves nothing half done.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| Err(Failure::Panic(cause)));
    outcome.map_err(|failure| failure.exception(py).map_or_else(|error| error, PyErr::from_value))
}

impl Failure {
    pub fn usage(why: impl Into<String>) -> Self {
        Self::Refused(Refusal::Invalid(why.into()))
    }

    fn exception(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let errors = py.import("spine_dmn.errors")?;
        let of_case = |error: &Error, row: Option<usize>| {
            let faults: Vec<_> = error.faults().iter().map(|fault| (&fault.pointer, &fault.message)).collect();
            let record = error.record().map(|record| record.as_json());
            errors.call_method1("of_case", (error.code(), error.to_string(), error.node(), faults, record, row))
        };
        match self {
            Self::Refused(Refusal::Faulty((sources, diagnostics))) => {
                let rendered = [Style::Plain, Style::Json].map(|style| sources.render(&diagnostics, style));
                errors.call_method1("of_policy", (&rendered[0], &rendered[1]))
            }
            Self::Refused(Refusal::Invalid(why)) => errors.call_method1("UsageError", (why,)),
            Self::Refused(Refusal::Unreadable(path, error)) => {
                errors.call_method1("Unreadable", (format!("cannot read {}: {error}", path.display()),))
            }
            Self::Refused(Refusal::Interrupted(error)) => errors.call_method1("Unreadable", (error.to_string(),)),
            Self::Refused(Refusal::Case(error)) => of_case(&error, None),
            Self::AtRow(row, error) => of_case(&error, Some(row)),
            Self::Agent(error) => {
                let retry_after = error.retry_after().map(|wait| wait.as_secs_f64());
                errors.call_method1("of_agent", (error.kind().reason(), error.to_string(), retry_after))
            }
            Self::Raised(error) => Err(error),
            Self::Panic(cause) => {
                let said = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
                errors.call_method1("InternalError", (format!("a bug in Spine: {}", said.unwrap_or("it panicked")),))
            }
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(Refusal::Case(error))
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Raised(error)
    }
}
