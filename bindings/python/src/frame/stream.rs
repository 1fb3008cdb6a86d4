//! Taking a stream of batches from Python, and giving one back.

use std::ffi::CStr;
use std::io;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::SchemaRef;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::failure::{Failure, Outcome, guarded};

const CAPSULE_NAME: &CStr = c"arrow_array_stream";

pub type Batches = RecordBatchStreamReader;

pub fn is_stream(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyCapsule>()
}

/// `capsule` is what some frame's `__arrow_c_stream__` gave.
pub fn import(capsule: &Bound<'_, PyAny>) -> Outcome<Batches> {
    let pointer = capsule.cast::<PyCapsule>().map_err(PyErr::from)?.pointer_checked(Some(CAPSULE_NAME))?;
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name points at a valid `ArrowArrayStream` for as long
    // as it lives. `from_raw` moves that out, and leaves a released one for the capsule's destructor.
    #[allow(unsafe_code)]
    let batches = unsafe { Batches::from_raw(pointer.cast().as_ptr()) };
    batches.map_err(|why| Failure::usage(format!("the frame cannot be read: {why}")))
}

/// The stream in pieces of at most so many rows, each with the place of its first row. Nothing is copied.
pub fn slices(batches: Batches, most_rows: usize) -> impl Iterator<Item = io::Result<(usize, RecordBatch)>> {
    let mut rows_before = 0;
    batches.flat_map(move |batch| {
        let batch = match batch {
            Ok(batch) => batch,
            Err(why) => return vec![Err(io::Error::other(format!("the frame cannot be read: {why}")))],
        };
        let (first, rows) = (rows_before, batch.num_rows());
        rows_before += rows;
        let slice = |start: usize| Ok((first + start, batch.slice(start, most_rows.min(rows - start))));
        (0..rows).step_by(most_rows).map(slice).collect()
    })
}

/// Results that any library of frames can read, as often as it likes.
#[pyclass(frozen, module = "spine_dmn._native")]
pub struct Frame {
    pub(super) schema: SchemaRef,
    pub(super) batches: Vec<RecordBatch>,
}

#[pymethods]
impl Frame {
    /// The interface lets a producer pass over the schema that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        guarded(py, || {
            let batches = RecordBatchIterator::new(self.batches.clone().into_iter().map(Ok), self.schema.clone());
            Ok(PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), CAPSULE_NAME)?)
        })
    }
}
