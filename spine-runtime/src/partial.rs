//! What a table can say while some of its facts are missing.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use spine_core::json;
use spine_core::partial::{self, Answer, Given, Interview, Known};
use spine_core::shape::{Form, Object, Shape};
use spine_core::table::Output;
use spine_core::value::Value;

use crate::{Error, ErrorKind, FromJson, RawJson, ToJson};

/// Either the outputs that every way of filling in the missing facts gives, or what to ask next.
///
/// As JSON it is what `spine eval --partial` prints.
pub struct Partial<'a, O> {
    interview: &'a Interview,
    answer: Answer,
    outputs: PhantomData<fn() -> O>,
}

/// Something that a table may still come to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Possible<O> {
    /// These outputs.
    Outputs(O),
    /// Outputs that are computed from a missing fact. In this object, those are `{"expression": ...}`.
    Computed(RawJson),
    /// No verdict.
    Error(ErrorKind),
}

impl<'a, O: FromJson> Partial<'a, O> {
    pub(crate) fn new(interview: &'a Interview, known: &Known) -> Result<Self, Error> {
        Ok(Self { interview, answer: interview.answer(known)?, outputs: PhantomData })
    }

    /// The outputs, if the missing facts cannot change them.
    #[must_use]
    pub fn decided(&self) -> Option<O> {
        self.answer.decided().map(|outputs| self.typed(outputs))
    }

    /// The paths of the missing facts that can still matter. There are none once the case is decided.
    pub fn missing(&self) -> impl ExactSizeIterator<Item = &'a str> {
        self.answer.missing.iter().map(|&question| self.interview.question(question))
    }

    /// Everything that the table may come to.
    pub fn possible(&self) -> impl ExactSizeIterator<Item = Possible<O>> {
        self.answer.possible.iter().map(|possible| match possible {
            partial::Possible::Outputs(outputs) => Possible::Outputs(self.typed(outputs)),
            partial::Possible::Error(kind) => Possible::Error(*kind),
            partial::Possible::Computed(_) => {
                Possible::Computed(read_back(|out| self.interview.write_possible(possible, out)))
            }
        })
    }

    fn typed(&self, outputs: &[Value]) -> O {
        let table = &self.interview.table;
        read_back(|out| match table.seen_above(outputs.to_vec()) {
            Value::List(hits) => {
                let hit = Shape::new(Form::Object(Arc::new(Object::of_outputs(
                    table.outputs.iter().map(Output::field).collect(),
                ))));
                json::write_array(hits.iter(), out, |outputs, out| hit.write(outputs, out));
            }
            _ => table.write_outputs(outputs, out),
        })
    }
}

fn read_back<T: FromJson>(write: impl FnOnce(&mut String)) -> T {
    crate::from_json(json::written(write)).unwrap_or_else(|error| {
        unreachable!("a table's outputs do not fit their type, which is a bug in Spine: {error}")
    })
}

impl<O> ToJson for Partial<'_, O> {
    fn write(&self, out: &mut String) {
        self.interview.write(&self.answer, out);
    }
}

impl<O> serde::Serialize for Partial<'_, O> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::__private::serialize(self, serializer)
    }
}

impl<O> fmt::Debug for Partial<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::to_json(self))
    }
}

/// The snapshot of a table that generated code carries. It is read on first use.
#[doc(hidden)]
pub struct Carried {
    snapshot: &'static str,
    interview: OnceLock<Interview>,
}

impl Carried {
    pub const fn new(snapshot: &'static str) -> Self {
        Self { snapshot, interview: OnceLock::new() }
    }

    fn interview(&self) -> &Interview {
        self.interview.get_or_init(|| {
            let tape = json::parse_to_depth(self.snapshot, 2 * spine_core::limits::DEPTH).ok();
            match tape.and_then(|tape| spine_core::policy::table_from_snapshot(tape.root())) {
                Some(table) => Interview::of_proved(Arc::new(table)),
                None => unreachable!("a compiled snapshot does not load, which is a bug in Spine"),
            }
        })
    }

    pub fn partial<O: FromJson, const N: usize>(&self, given: [Option<Given>; N]) -> Result<Partial<'_, O>, Error> {
        Partial::new(self.interview(), &self.interview().take(given)?)
    }

    pub fn partial_json<O: FromJson>(&self, json: &[u8]) -> Result<Partial<'_, O>, Error> {
        Partial::new(self.interview(), &self.interview().read(json)?)
    }
}

#[doc(hidden)]
pub fn given_scalar(value: &impl crate::__private::ToValue) -> Given {
    Given::Scalar(value.to_value())
}

#[doc(hidden)]
pub fn given_json(value: &impl ToJson) -> Given {
    Given::Json(crate::to_json(value))
}
