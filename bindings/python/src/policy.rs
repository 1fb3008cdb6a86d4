//! A policy that has passed its checks, and what can be asked of it about one case.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use spine_core::diagnostic::Diagnostics;
use spine_core::json;
use spine_core::policy::Indexed;
use spine_core::shape::Scalar;
use spine_core::table::Table;
use spine_core::value::Value;
use spine_project::evaluate::{self, Answerer};
use spine_project::whatif::{self, Wish};
use spine_project::{Case, Checked, Loader, Style, test};
use spine_runtime::workflow::Workflow;

use crate::failure::{Failure, Outcome, guarded};
use crate::frame::{self, Frame};
use crate::from_python::{CaseArguments, as_given, json_of_facts};
use crate::source::{self, Source};
use crate::table::{TableCaller, Verdict};
use crate::to_python::{self, Converted};
use crate::{questions, steps};

#[pyclass(frozen, module = "spine_dmn._native")]
pub struct Policy {
    checked: Checked,
    file: PathBuf,
    indexed: Arc<Indexed>,
    caller: Option<TableCaller>,
    /// For facts alone, and for whole cases.
    interviews: [OnceLock<Answerer>; 2],
    runnable: OnceLock<Workflow>,
}

/// The changes of an alternative, and its line of `spine whatif`.
type Alternative<'py> = (Vec<(String, Bound<'py, PyAny>)>, Bound<'py, PyAny>);

impl Policy {
    fn load(source: &Source, allow: &[String], budget: i64) -> Outcome<Self> {
        let file = source.file();
        let (paths, allow) = ([file.clone()], source::lints(allow)?);
        let checked = spine_project::check_with(source.loader()?, &paths, &allow, source::effort(budget)?);
        let checked = source::without_errors(checked)?;
        let Some(proved) = checked.policies.first() else {
            // Opening it says what it is.
            source.open()?;
            return Err(Failure::usage(format!("{} is not a table or a workflow", file.display())));
        };
        spine_project::require_dated(&proved.policy, source.as_of()?)?;
        let indexed = Arc::new(proved.indexed());
        let caller = TableCaller::new(&indexed);
        Ok(Self { checked, file, indexed, caller, interviews: Default::default(), runnable: OnceLock::new() })
    }

    fn model(&self) -> &spine_core::policy::Policy {
        &self.indexed.policy
    }

    fn table(&self) -> Option<&Table> {
        self.model().lone_table().map(|table| &**table)
    }

    fn runnable(&self) -> Outcome<&Workflow> {
        if self.table().is_some() {
            return Err(Failure::usage("a table on its own has no runs: call `evaluate`, or put it in a workflow"));
        }
        if self.checked.loader.as_of.is_some() {
            return Err(Failure::usage(
                "a record holds each case's own date: load the policy without `as_of` to run it",
            ));
        }
        Ok(self.runnable.get_or_init(|| Workflow::from_checked(self.indexed.policy.clone())))
    }

    /// Tests are read from disk, so they say nothing of a policy whose files have changed since it was loaded.
    fn tests(&self) -> test::Tests {
        let mut disk = Loader::default();
        let is_unchanged = |(path, text): (&Path, &str)| {
            let document = disk.document(path, None, &mut Diagnostics::default());
            document.is_some_and(|document| disk.sources.file(document.span).text == text)
        };
        if !self.checked.loader.texts().all(is_unchanged) {
            return test::Tests::default();
        }
        test::run(&[spine_runtime::files::folder_of(&self.file).to_owned()])
    }
}

#[pymethods]
impl Policy {
    #[new]
    fn new(py: Python<'_>, source: Source, allow: Vec<String>, budget: i64) -> PyResult<Self> {
        guarded(py, || py.detach(|| Self::load(&source, &allow, budget)))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.model().name
    }

    #[getter]
    fn version(&self) -> &str {
        &self.model().version
    }

    #[getter]
    fn is_table(&self) -> bool {
        self.table().is_some()
    }

    #[getter]
    fn file(&self) -> &OsStr {
        self.file.as_os_str()
    }

    fn files(&self) -> Vec<(&OsStr, &str)> {
        self.checked.loader.texts().map(|(path, text)| (path.as_os_str(), text)).collect()
    }

    fn findings(&self, py: Python<'_>) -> PyResult<String> {
        guarded(py, || Ok(self.checked.render(Style::Json)))
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        let page = || spine_report::pages::of_policies(self.name(), &self.checked, self.tests()).into_html();
        guarded(py, || Ok(py.detach(page)))
    }

    /// Each as its node and its output.
    #[getter]
    fn results(&self) -> Vec<(&str, &str)> {
        self.model().results().into_iter().map(|result| self.model().names_of(result)).collect()
    }

    fn verdict<'py>(&self, facts: &Bound<'py, PyAny>) -> PyResult<Verdict<'_, 'py>> {
        guarded(facts.py(), || match &self.caller {
            Some(caller) => caller.call(facts),
            None => Err(Failure::usage("a workflow has a verdict for each node")),
        })
    }

    fn evaluate<'py>(&self, py: Python<'py>, case: CaseArguments<'py>, is_partial: bool) -> Converted<'py> {
        guarded(py, || {
            let (json, given) = case.to_json(&self.model().facts)?;
            let mut out = String::new();
            let written = py.detach(|| {
                if !is_partial {
                    let case = Case::read(self.model(), json.as_bytes(), given)?;
                    return evaluate::decide(&self.indexed, case).write(&mut out);
                }
                let interview = || Answerer::partial(self.indexed.clone(), given);
                self.interviews[given as usize].get_or_init(interview).write(json.as_bytes(), &mut out)
            });
            written.map_err(|error| as_given(error, given))?;
            to_python::parsed(&out, |json| to_python::answer(py, self.model(), self.table(), json))
        })
    }

    /// With why there may be others, unless it is proved that there are none.
    fn whatif<'py>(
        &self,
        py: Python<'py>,
        case: CaseArguments<'py>,
        wanted: Vec<String>,
        varied: Vec<String>,
        budget: i64,
    ) -> PyResult<(Vec<Alternative<'py>>, Option<String>)> {
        guarded(py, || {
            let (json, given) = case.to_json(&self.model().facts)?;
            let alternatives = py.detach(|| -> Outcome<_> {
                let case = Case::read(self.model(), json.as_bytes(), given).map_err(|error| as_given(error, given))?;
                Ok(Wish { wanted: &wanted, varied: &varied }.of_case(&self.indexed, case, source::effort(budget)?)?)
            })?;
            let convert = |alternative: &whatif::Alternative| {
                let mut line = String::new();
                whatif::write(self.model(), alternative, &mut line)?;
                let line = to_python::parsed(&line, |json| to_python::answer(py, self.model(), None, json))?;
                let changes = alternative.changes.iter().map(|one| Ok((one.path.clone(), single(py, &one.to)?)));
                Ok((changes.collect::<Outcome<_>>()?, line))
            };
            Ok((alternatives.found.iter().map(convert).collect::<Outcome<_>>()?, alternatives.doubt.clone()))
        })
    }

    /// The places of those among a frame's columns that it reads.
    fn columns_read(&self, py: Python<'_>, names: Vec<String>, is_cases: bool) -> PyResult<Vec<usize>> {
        guarded(py, || frame::columns_read(self.model(), &names, questions::given(is_cases)))
    }

    fn evaluate_frame(&self, stream: &Bound<'_, PyAny>, options: frame::Options) -> PyResult<Frame> {
        let py = stream.py();
        guarded(py, || {
            let batches = frame::import(stream)?;
            py.detach(|| frame::evaluate(&self.indexed, batches, &options))
        })
    }

    fn start<'py>(&self, facts: &Bound<'py, PyAny>, now: &str) -> Converted<'py> {
        let py = facts.py();
        guarded(py, || {
            let facts = json_of_facts(facts, &self.model().facts)?;
            steps::take(py, || {
                let workflow = self.runnable()?;
                Ok(workflow.start(workflow.read_facts(&facts)?, steps::time(now)?)?)
            })
        })
    }
}

fn single<'py>(py: Python<'py>, value: &Value) -> Outcome<Bound<'py, PyAny>> {
    let ty = match value {
        Value::Date(_) => Scalar::Date,
        Value::Temporal(temporal) => Scalar::Temporal(temporal.unit),
        _ => Scalar::Number,
    };
    to_python::parsed(&json::written(|out| value.write_json(out)), |json| to_python::scalar(py, Some(&ty), json))
}
