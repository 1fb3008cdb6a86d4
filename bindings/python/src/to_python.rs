//! The JSON that project answers with, as Python's values. Shapes say which strings are dates and times.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDate, PyDateTime, PyDelta, PyDict, PyInt, PyList, PyString, PyTime, PyTzInfo};
use spine_core::json::{Json, Kind};
use spine_core::policy::Policy;
use spine_core::shape::{Field, Form, Object, Scalar, Shape};
use spine_core::table::Table;
use spine_core::temporal::{DAY, Temporal, Unit};
use spine_core::{Decimal, date, number};
use spine_runtime::workflow::view;

use crate::failure::Outcome;

pub type Converted<'py> = PyResult<Bound<'py, PyAny>>;

const MICROSECONDS_A_SECOND: i64 = 1_000_000;

pub fn decimal_class(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static DECIMAL: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    DECIMAL.import(py, "decimal", "Decimal")
}

pub fn parsed<'py>(text: &str, convert: impl FnOnce(Json<'_>) -> Converted<'py>) -> Outcome<Bound<'py, PyAny>> {
    Ok(convert(view::parse(text)?.root())?)
}

/// A line of `spine eval` or `spine whatif`, or any part of one. `table` is that of the node which the part is about.
pub fn answer<'py>(py: Python<'py>, policy: &Policy, table: Option<&Table>, json: Json<'_>) -> Converted<'py> {
    let table = json.get("node").and_then(|id| table_of(policy, &id.as_str()?)).or(table);
    match json.kind() {
        Kind::Array => list(py, json, |item| answer(py, policy, table, item)),
        Kind::Object => dict(py, json, |key, member| match (key, member.kind()) {
            ("verdicts", _) => dict(py, member, |id, verdict| answer(py, policy, table_of(policy, id), verdict)),
            ("items", _) => answer(py, policy, table, member),
            ("possible", Kind::Object) => dict(py, member, |id, possible| outputs(py, table_of(policy, id), possible)),
            ("outputs" | "recommendation" | "possible", _) => outputs(py, table, member),
            ("facts", _) => fields(py, &policy.facts, member),
            _ => value(py, None, member),
        }),
        _ => value(py, None, json),
    }
}

/// What [`spine_project::hosting::question`] writes.
pub fn question<'py>(py: Python<'py>, policy: &Policy, json: Json<'_>) -> Converted<'py> {
    let scope = policy.scope();
    let asked = json.get("node").and_then(|id| policy.nodes[policy.position(&id.as_str()?)?].decision());
    let named = |known: Option<&Object>, typed: &str, entry: Json<'_>| {
        let shape = entry.get("name").and_then(|name| field_of(known?, &name.as_str()?)).map(|field| &field.shape);
        dict(py, entry, |key, member| value(py, shape.filter(|_| key == typed), member))
    };
    dict(py, json, |key, member| match key {
        "inputs" => list(py, member, |input| named(Some(&scope), "value", input)),
        "outputs" => list(py, member, |output| named(asked.map(|node| &*node.outputs), "recommended", output)),
        _ => value(py, None, member),
    })
}

fn table_of<'a>(policy: &'a Policy, id: &str) -> Option<&'a Table> {
    Some(&policy.nodes[policy.position(id)?].decision()?.table)
}

/// Of one verdict, or of each in a list.
pub fn outputs<'py>(py: Python<'py>, table: Option<&Table>, json: Json<'_>) -> Converted<'py> {
    let shape = |name: &str| Some(&table?.verdict.iter().find(|output| output.name == name)?.shape);
    match json.kind() {
        Kind::Array => list(py, json, |item| outputs(py, table, item)),
        Kind::Object => dict(py, json, |name, output| value(py, shape(name), output)),
        _ => value(py, None, json),
    }
}

pub fn field_of<'a>(object: &'a Object, name: &str) -> Option<&'a Field> {
    Some(&object.fields[object.position(name)?])
}

fn fields<'py>(py: Python<'py>, object: &Object, json: Json<'_>) -> Converted<'py> {
    dict(py, json, |name, member| value(py, field_of(object, name).map(|field| &field.shape), member))
}

/// A node that gives several verdicts is written with a list for each output, so lists may be where its shape has none.
pub fn value<'py>(py: Python<'py>, shape: Option<&Shape>, json: Json<'_>) -> Converted<'py> {
    match (json.kind(), shape.map(Shape::inner)) {
        (Kind::Array, Some(Form::List(of))) => list(py, json, |item| value(py, Some(&of.item), item)),
        (Kind::Array, _) => list(py, json, |item| value(py, shape, item)),
        (_, Some(Form::List(of))) => value(py, Some(&of.item), json),
        (Kind::Object, Some(Form::Object(object))) => fields(py, object, json),
        (Kind::Object, Some(Form::Union(union))) => {
            dict(py, json, |name, field| value(py, union.field(name).as_ref(), field))
        }
        (Kind::Object, _) => dict(py, json, |_, field| value(py, None, field)),
        (_, Some(Form::Scalar(ty, _))) => scalar(py, Some(ty), json),
        _ => scalar(py, None, json),
    }
}

pub fn scalar<'py>(py: Python<'py>, ty: Option<&Scalar>, json: Json<'_>) -> Converted<'py> {
    let text = json.source();
    match (json.kind(), ty) {
        (Kind::Boolean, _) => (text == "true").into_bound_py_any(py),
        (Kind::Number, None | Some(Scalar::Integer)) if !text.contains(['.', 'e', 'E']) => match text.parse::<i64>() {
            Ok(integer) => integer.into_bound_py_any(py),
            Err(_) => py.get_type::<PyInt>().call1((text,)),
        },
        (Kind::Number, _) => decimal_class(py)?.call1((text,)),
        (Kind::String, _) => {
            let text = json.string();
            let typed = match ty {
                Some(Scalar::Date) => day(py, &text),
                Some(Scalar::Temporal(unit)) => unit.parse(&text).and_then(|parsed| temporal(py, parsed)),
                _ => None,
            };
            Ok(typed.unwrap_or_else(|| PyString::new(py, &text).into_any()))
        }
        _ => Ok(py.None().into_bound(py)),
    }
}

/// `None` for the year 0, which Python lacks.
fn day<'py>(py: Python<'py>, text: &str) -> Option<Bound<'py, PyAny>> {
    let day = date::parse(text)?;
    PyDate::new(py, day.year().into(), day.month() as u8, day.day() as u8).ok().map(Bound::into_any)
}

/// `None` if Python has no type that holds it exactly.
fn temporal(py: Python<'_>, value: Temporal) -> Option<Bound<'_, PyAny>> {
    let (days, seconds) = value.local();
    let microseconds = number::to_integer(seconds.checked_mul(Decimal::from(MICROSECONDS_A_SECOND))?)?;
    let (seconds, micro) = (microseconds / MICROSECONDS_A_SECOND, (microseconds % MICROSECONDS_A_SECOND) as u32);
    let (hour, minute, second) = ((seconds % DAY / 3600) as u8, (seconds / 60 % 60) as u8, (seconds % 60) as u8);
    let zone = value.offset.map(|offset| PyTzInfo::fixed_offset(py, PyDelta::new(py, 0, offset, 0, true)?));
    let zone = zone.transpose().ok()?;
    let converted = match value.unit {
        Unit::Months => return None,
        Unit::Duration => {
            PyDelta::new(py, days.try_into().ok()?, seconds as i32, micro as i32, true).map(Bound::into_any)
        }
        Unit::Time => PyTime::new(py, hour, minute, second, micro, zone.as_ref()).map(Bound::into_any),
        Unit::DateTime => {
            let day = value.date()?;
            let (year, month, day) = (day.year().into(), day.month() as u8, day.day() as u8);
            PyDateTime::new(py, year, month, day, hour, minute, second, micro, zone.as_ref()).map(Bound::into_any)
        }
    };
    converted.ok()
}

fn list<'py>(py: Python<'py>, json: Json<'_>, convert: impl Fn(Json<'_>) -> Converted<'py>) -> Converted<'py> {
    let list = PyList::empty(py);
    for item in json.items() {
        list.append(convert(item)?)?;
    }
    Ok(list.into_any())
}

fn dict<'py>(py: Python<'py>, json: Json<'_>, convert: impl Fn(&str, Json<'_>) -> Converted<'py>) -> Converted<'py> {
    let dict = PyDict::new(py);
    for (key, member) in json.members() {
        let key = key.string();
        dict.set_item(&*key, convert(&key, member)?)?;
    }
    Ok(dict.into_any())
}
