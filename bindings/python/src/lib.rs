//! The native half of the package `spine_dmn`. It turns Python's values into arguments for `spine_project` and the
//! step function, and their answers into Python's values. The classes that users see are written in Python.
//!
//! Invariant: every function that Python calls does its work inside `failure::guarded`.

mod agents;
mod dicts;
mod durable;
mod failure;
mod floats;
mod frame;
mod from_python;
mod policy;
mod questions;
mod single;
mod source;
mod steps;
mod table;
mod to_python;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::agents::Agent;
    #[pymodule_export]
    use crate::durable::{
        Workflows, begin_case, cancel_case, check_decision, deploy, take_decision, take_failure, take_reply,
    };
    #[pymodule_export]
    use crate::frame::Frame;
    #[pymodule_export]
    use crate::from_python::to_json;
    #[pymodule_export]
    use crate::policy::Policy;
    #[pymodule_export]
    use crate::questions::{backtest_records, backtest_rows, check, diff};
    #[pymodule_export]
    use crate::steps::{answer, decide, replay, resume, save, skip_draft, stop};
}
