//! Reading facts straight from dicts of single values.
//!
//! Invariant: it gives the values that their JSON is read as, or it gives up. It checks no schema.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};
use spine_core::shape::{Field, Form, Object};
use spine_core::value::Value;
use spine_core::{number, short};

use crate::floats;
use crate::single::{SingleReader, when_absent};
use crate::to_python::decimal_class;

/// A longer string takes long enough to test that other threads should run meanwhile.
const MOST_BYTES: usize = 1024;

pub struct DictReader(Vec<FieldReader>);

struct FieldReader {
    name: String,
    way: Way,
    takes_null: bool,
    when_absent: Option<Value>,
}

enum Way {
    Single(SingleReader),
    Dict(DictReader),
    ByJson,
}

impl DictReader {
    pub fn new(object: &Object) -> Self {
        let reader = |field: &Field| FieldReader {
            name: field.name.clone(),
            way: match field.shape.inner() {
                Form::Scalar(scalar, _) => SingleReader::new(scalar).map_or(Way::ByJson, Way::Single),
                Form::Object(object) => Way::Dict(Self::new(object)),
                _ => Way::ByJson,
            },
            takes_null: field.takes_null && field.shape.nullable,
            when_absent: when_absent(field),
        };
        Self(object.fields.iter().map(reader).collect())
    }

    pub fn read(&self, dict: &Bound<'_, PyAny>) -> Option<Vec<Value>> {
        let dict = dict.cast_exact::<PyDict>().ok()?;
        let mut values = vec![Value::Null; self.0.len()];
        for (likely, (key, value)) in dict.iter().enumerate() {
            let key = key.cast_exact::<PyString>().ok()?.to_str().ok()?;
            let is_it = |field: &FieldReader| short::are_equal(field.name.as_str(), key);
            // A key with no field is for the schema to judge.
            let place = if self.0.get(likely).is_some_and(is_it) { likely } else { self.0.iter().position(is_it)? };
            values[place] = self.0[place].read(&value)?;
        }
        if dict.len() < values.len() {
            for (field, value) in self.0.iter().zip(&mut values) {
                if value.is_null() && !dict.contains(&field.name).ok()? {
                    *value = field.when_absent.clone()?;
                }
            }
        }
        Some(values)
    }
}

impl FieldReader {
    #[inline]
    fn read(&self, value: &Bound<'_, PyAny>) -> Option<Value> {
        match &self.way {
            _ if value.is_none() => self.takes_null.then_some(Value::Null),
            Way::Single(reader) => single(reader, value),
            Way::Dict(reader) => reader.read(value).map(Value::Object),
            Way::ByJson => None,
        }
    }
}

#[inline]
fn single(reader: &SingleReader, value: &Bound<'_, PyAny>) -> Option<Value> {
    if let Ok(float) = value.cast_exact::<PyFloat>() {
        reader.of_number(floats::short(float.value())?)
    } else if let Ok(text) = value.cast_exact::<PyString>() {
        reader.of_text(text.to_str().ok().filter(|text| text.len() <= MOST_BYTES)?)
    } else if let Ok(integer) = value.cast_exact::<PyInt>() {
        reader.of_number(number::of_integer(integer.extract().ok()?))
    } else if let Ok(boolean) = value.cast_exact::<PyBool>() {
        reader.of_boolean(boolean.is_true())
    } else if value.is_exact_instance(decimal_class(value.py()).ok()?) {
        reader.of_number(number::parse(value.str().ok()?.to_str().ok()?).ok()?)
    } else {
        None
    }
}
