//! Spine's own agents.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use spine_core::diagnostic::Diagnostics;
use spine_project::{Loader, Refusal};

use crate::failure::{Failure, guarded};

#[pyclass(frozen, module = "spine_dmn._native")]
pub struct Agent(pub spine_agents::Agent);

#[pymethods]
impl Agent {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        guarded(py, || {
            let (mut loader, mut report) = (Loader::default(), Diagnostics::default());
            let file = spine_agents::file::read(&mut loader, &path, None, &mut report);
            let file = file.ok_or_else(|| Refusal::Faulty((loader.sources, report.sorted())))?;
            Ok(Self(spine_agents::Agent::from_file(file)))
        })
    }

    fn ready(&self, py: Python<'_>) -> PyResult<()> {
        guarded(py, || self.0.ready().map_err(Failure::Agent))
    }

    /// The text, the model and the digest of the prompt. With a limit in `seconds`, retries are the caller's.
    fn ask(
        &self,
        py: Python<'_>,
        facts: &str,
        schema: &str,
        seconds: Option<u64>,
    ) -> PyResult<(String, String, String)> {
        let ask = || match seconds {
            Some(seconds) => self.0.attempt(facts, schema, Duration::from_secs(seconds)),
            None => self.0.ask(facts, schema),
        };
        guarded(py, || {
            let reply = py.detach(ask).map_err(Failure::Agent)?;
            Ok((reply.text, reply.model, reply.prompt_sha256))
        })
    }
}
