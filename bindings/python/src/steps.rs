//! The step function. A step crosses into Python as its parked record, so Python holds no state that can be used up.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use spine_project::hosting;
use spine_runtime::workflow::{AskAgent, AskPerson, Replayed, Reply, Request};
use spine_runtime::{Decision, Step, Timestamp};

use crate::failure::{Failure, Outcome, guarded};
use crate::from_python::json_of;
use crate::to_python::{self, Converted};

pub fn time(text: &str) -> Outcome<Timestamp> {
    let refusal = |_| Failure::usage(format!("`now` must be an instant, with a time zone, and is {text}"));
    text.parse().map_err(refusal)
}

pub fn at_agent(parked: &str) -> Outcome<AskAgent> {
    match spine_runtime::resume(parked)? {
        Step::Agent(ask) => Ok(ask),
        _ => Err(Failure::usage("the run is not waiting for an agent")),
    }
}

pub fn at_person(parked: &str) -> Outcome<AskPerson> {
    match spine_runtime::resume(parked)? {
        Step::Person(ask) => Ok(ask),
        _ => Err(Failure::usage("the run is not waiting for a person")),
    }
}

#[derive(Clone, IntoPyObject)]
pub struct OpenRequest {
    node: String,
    agent: String,
    facts: String,
    schema: String,
    is_draft: bool,
    is_review: bool,
}

pub fn requests(ask: &AskAgent) -> Vec<OpenRequest> {
    let open = |Request { node, agent, facts, schema, is_draft, work_unit, .. }| OpenRequest {
        node,
        agent,
        facts,
        schema,
        is_draft,
        is_review: work_unit.is_some(),
    };
    ask.requests().into_iter().map(open).collect()
}

enum Reached {
    Agent(String, Vec<OpenRequest>),
    Person(String, String, AskPerson),
    Done(Replayed),
}

/// Takes a step, and gives its kind, its record, and its requests, its question or its verdicts.
pub fn take(py: Python<'_>, step: impl FnOnce() -> Outcome<Step> + Send) -> Outcome<Bound<'_, PyAny>> {
    let reached = py.detach(|| {
        Outcome::Ok(match step()? {
            Step::Agent(ask) => Reached::Agent(ask.park().as_json().to_owned(), requests(&ask)),
            Step::Person(ask) => Reached::Person(ask.park().as_json().to_owned(), hosting::question(&ask), ask),
            // Nothing is given as a verdict until its record replays.
            Step::Done(done) => Reached::Done(spine_runtime::replay(done.into_record())?),
        })
    })?;
    Ok(match reached {
        Reached::Agent(record, requests) => ("agent", record, requests).into_bound_py_any(py)?,
        Reached::Person(record, question, ask) => {
            let question = to_python::parsed(&question, |json| to_python::question(py, ask.policy(), json))?;
            ("person", record, question).into_bound_py_any(py)?
        }
        Reached::Done(replayed) => {
            ("done", replayed.record().as_json(), verdicts(py, &replayed)?).into_bound_py_any(py)?
        }
    })
}

fn verdicts<'py>(py: Python<'py>, replayed: &Replayed) -> Outcome<Bound<'py, PyAny>> {
    let answer = format!(r#"{{"verdicts":{}}}"#, replayed.verdicts_json());
    Ok(to_python::parsed(&answer, |json| to_python::answer(py, replayed.policy(), None, json))?.get_item("verdicts")?)
}

#[pyfunction]
pub fn resume<'py>(py: Python<'py>, parked: &[u8]) -> Converted<'py> {
    guarded(py, || take(py, || Ok(spine_runtime::resume(parked)?)))
}

/// `origin` is the model that answered and the digest of its prompt. With none, the answer is recorded as supplied.
#[pyfunction]
pub fn answer<'py>(
    py: Python<'py>,
    parked: &str,
    node: &str,
    text: &str,
    origin: Option<(String, String)>,
    now: &str,
) -> Converted<'py> {
    let reply = match &origin {
        Some((model, prompt_sha256)) => Reply::from_model(text, model, prompt_sha256),
        None => Reply::supplied(text),
    };
    guarded(py, || take(py, || Ok(at_agent(parked)?.answer_node(node, reply, time(now)?)?)))
}

#[pyfunction]
pub fn skip_draft<'py>(py: Python<'py>, parked: &str) -> Converted<'py> {
    guarded(py, || take(py, || Ok(at_agent(parked)?.skip_draft()?)))
}

#[pyfunction]
pub fn decide<'py>(parked: &str, decision: &Bound<'py, PyAny>, now: &str) -> Converted<'py> {
    let py = decision.py();
    guarded(py, || {
        let decision = json_of(decision)?;
        take(py, || {
            let ask = at_person(parked)?;
            let decision = read_decision(&ask, &decision)?;
            // A slip leaves the run waiting, and so has no record of its own.
            ask.check(&decision)?;
            Ok(ask.decide(&decision, time(now)?)?)
        })
    })
}

pub fn read_decision(ask: &AskPerson, json: &str) -> Outcome<Decision> {
    let kind = spine_runtime::ErrorKind::InvalidDecision;
    Ok(spine_runtime::from_json(json).map_err(|error| spine_core::error::at_node(error, kind, ask.node(), ""))?)
}

/// Ends a waiting run from outside. The error holds the record.
pub fn stopped(parked: &str, why: &str, now: &str) -> Outcome<spine_runtime::Error> {
    match spine_runtime::resume(parked)? {
        Step::Agent(ask) => Ok(ask.cancel(why, time(now)?)),
        Step::Person(ask) => Ok(ask.abandon(why, time(now)?)),
        Step::Done(_) => Err(Failure::usage("the run has ended")),
    }
}

#[pyfunction]
pub fn stop(py: Python<'_>, parked: &str, why: &str, now: &str) -> PyResult<Option<String>> {
    guarded(py, || py.detach(|| Ok(stopped(parked, why, now)?.record().map(|record| record.as_json().to_owned()))))
}

/// The status, the digest, the record in canonical form, and the verdicts.
#[pyfunction]
pub fn replay<'py>(py: Python<'py>, record: &[u8]) -> Converted<'py> {
    guarded(py, || {
        let replayed = py.detach(|| spine_runtime::replay(record))?;
        let (status, record) = (replayed.status().as_str(), replayed.record());
        Ok((status, record.sha256(), record.as_json(), verdicts(py, &replayed)?).into_bound_py_any(py)?)
    })
}

#[pyfunction]
pub fn save(py: Python<'_>, record: &str, path: PathBuf) -> PyResult<()> {
    let write = || spine_runtime::files::write_private(&path, record.as_bytes()).map_err(PyErr::from);
    guarded(py, || Ok(py.detach(write)?))
}
