//! Python's values as JSON, which is then read like any other.

use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use spine_core::error::{self, Error};
use spine_core::json::{self, ObjectWriter};
use spine_core::shape::Object;
use spine_core::{limits, number};
use spine_project::Given;

use crate::failure::{Failure, Outcome, guarded};
use crate::floats;
use crate::to_python::decimal_class;

/// Room for most cases.
const USUAL_BYTES: usize = 512;

enum Refused {
    /// The pointer grows from its end, on the way out.
    Value {
        pointer: String,
        why: String,
    },
    Raised(PyErr),
}

type Written = Result<(), Refused>;

fn refuse(why: impl Into<String>) -> Refused {
    Refused::Value { pointer: String::new(), why: why.into() }
}

impl Refused {
    fn inside(self, key: &str) -> Self {
        match self {
            Self::Value { pointer, why } => Self::Value { pointer: json::pointer_step(key) + &pointer, why },
            raised => raised,
        }
    }
}

/// Ctrl-C is no fault of the value's.
impl From<PyErr> for Refused {
    fn from(error: PyErr) -> Self {
        Python::attach(|py| match error.is_instance_of::<PyException>(py) {
            true => refuse(error.value(py).to_string()),
            false => Self::Raised(error),
        })
    }
}

impl From<Refused> for Failure {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::Value { pointer, why } => error::rejected(vec![error::fault(pointer, why)]).into(),
            Refused::Raised(error) => error.into(),
        }
    }
}

#[pyfunction]
pub fn to_json(value: &Bound<'_, PyAny>) -> PyResult<String> {
    guarded(value.py(), || json_of(value))
}

pub fn json_of(value: &Bound<'_, PyAny>) -> Outcome<String> {
    let mut out = String::new();
    write(value, 0, &mut out)?;
    Ok(out)
}

/// A key that names no fact may hold anything. It is kept only so that a misspelt one is noticed.
pub fn json_of_facts(facts: &Bound<'_, PyAny>, declared: &Object) -> Outcome<String> {
    json_of_keys(facts, |key| declared.position(key).is_some())
}

pub fn json_of_keys(facts: &Bound<'_, PyAny>, is_read: impl Fn(&str) -> bool) -> Outcome<String> {
    let Ok(facts) = facts.cast::<PyDict>() else { return json_of(facts) };
    let mut out = String::with_capacity(USUAL_BYTES);
    write_dict(facts, is_read, 0, &mut out)?;
    Ok(out)
}

/// What a method is given of one case.
#[derive(FromPyObject)]
pub struct CaseArguments<'py>(Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Option<Bound<'py, PyAny>>);

impl CaseArguments<'_> {
    pub fn to_json(&self, declared: &Object) -> Outcome<(String, Given)> {
        let Self(facts, edges, answers) = self;
        let facts = json_of_facts(facts, declared)?;
        if edges.is_none() && answers.is_none() {
            return Ok((facts, Given::Facts));
        }
        let mut out = String::new();
        let mut case = ObjectWriter::new(&mut out);
        case.raw("input", &facts);
        for (key, value) in [("edges", edges), ("answers", answers)] {
            if let Some(value) = value {
                write(value, 1, case.key(key)).map_err(|refused| refused.inside(key))?;
            }
        }
        case.end();
        Ok((out, Given::Cases))
    }
}

/// The caller never wrote the `input` that the facts of a case are put under.
pub fn as_given(error: Error, given: Given) -> Error {
    if given == Given::Facts || error.node().is_some() || error.faults().is_empty() {
        return error;
    }
    let in_facts = |fault: &error::Fault| {
        let inner = fault.pointer.strip_prefix("/input").filter(|inner| inner.is_empty() || inner.starts_with('/'));
        error::fault(inner.unwrap_or(&fault.pointer), &fault.message)
    };
    error::rejected(error.faults().iter().map(in_facts).collect())
}

fn write(value: &Bound<'_, PyAny>, depth: usize, out: &mut String) -> Written {
    if depth > limits::DEPTH {
        return Err(refuse(format!("it is nested more than {} levels deep, or holds itself", limits::DEPTH)));
    }
    if out.len() > limits::BYTES {
        return Err(refuse(format!("the value is larger than {} MiB as JSON", limits::BYTES >> 20)));
    }
    if let Ok(float) = value.cast_exact::<PyFloat>() {
        match floats::short(float.value()) {
            Some(decimal) => number::write(decimal, out),
            None => out.push_str(&floats::digits(float.value()).map_err(refuse)?),
        }
    } else if let Ok(text) = value.cast_exact::<PyString>() {
        json::write_string(text.to_str()?, out);
    } else if let Ok(integer) = value.cast_exact::<PyInt>() {
        match integer.extract() {
            Ok(integer) => number::write_integer(integer, out),
            Err(_) => out.push_str(integer.str()?.to_str()?),
        }
    } else if let Ok(boolean) = value.cast_exact::<PyBool>() {
        out.push_str(if boolean.is_true() { "true" } else { "false" });
    } else if value.is_none() {
        out.push_str("null");
    } else if let Ok(dict) = value.cast_exact::<PyDict>() {
        write_dict(dict, |_| true, depth, out)?;
    } else if let Ok(list) = value.cast_exact::<PyList>() {
        write_items(list.iter(), depth, out)?;
    } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
        write_items(tuple.iter(), depth, out)?;
    } else if value.is_exact_instance(decimal_class(value.py())?) {
        let text = value.str()?;
        let text = text.to_str()?;
        if !number::is_json(text) {
            return Err(refuse(floats::not_finite(text)));
        }
        out.push_str(text);
    } else {
        write(&plain(value)?, depth + 1, out)?;
    }
    Ok(())
}

/// Dates, dataclasses, NumPy's scalars and the like are Python's to take apart.
fn plain<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static PLAIN: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
    PLAIN.import(value.py(), "spine_dmn._values", "plain")?.call1((value,))
}

fn write_items<'py>(items: impl Iterator<Item = Bound<'py, PyAny>>, depth: usize, out: &mut String) -> Written {
    out.push('[');
    for (place, item) in items.enumerate() {
        if place > 0 {
            out.push(',');
        }
        write(&item, depth + 1, out).map_err(|refused| refused.inside(&place.to_string()))?;
    }
    out.push(']');
    Ok(())
}

fn write_dict(dict: &Bound<'_, PyDict>, is_read: impl Fn(&str) -> bool, depth: usize, out: &mut String) -> Written {
    let mut object = ObjectWriter::new(out);
    for (key, value) in dict {
        let key = match key.cast_into_exact::<PyString>() {
            Ok(text) => text,
            Err(other) => key_of(&other.into_inner())?,
        };
        let key = key.to_str()?;
        if is_read(key) {
            write(&value, depth + 1, object.key(key)).map_err(|refused| refused.inside(key))?;
        } else {
            object.raw(key, "null");
        }
    }
    object.end();
    Ok(())
}

fn key_of<'py>(key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
    key.py().import("spine_dmn._values")?.call_method1(intern!(key.py(), "key"), (key,))?.str()
}
