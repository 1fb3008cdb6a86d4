//! From DMN XML to tables, schemas and a workflow.

use crate::{Error, Imported};

pub fn import(_model: &[u8]) -> Result<Imported, Vec<Error>> {
    Err(Error::in_file("this version cannot read DMN XML").into())
}
