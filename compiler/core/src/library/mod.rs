//! Libraries: the constants and functions that tables and workflows share through `uses`.
//!
//! Nothing after the checker knows of them. A constant becomes a literal, a dated one a choice
//! between literals, and a function its body.

mod constant;
mod dated;
mod definitions;
mod function;
mod read;
mod shelf;
mod value;

use std::sync::Arc;

pub use constant::{Constant, Period};
pub use dated::{AsOf, Dated, Day};
pub use definitions::Definitions;
pub use function::{Function, Parameter, Takes};
pub use shelf::{Shelf, check};
pub use value::{value_from_json, write as write_value};

use crate::diagnostic::{Diagnostic, Span};
use crate::document::Node;
use crate::provenance::Provenance;
use crate::zone::Zones;

/// The keys of each map in a library's file. A test holds the published JSON Schemas to them.
pub mod keys {
    pub const LIBRARY: &[&str] = &["source", "uses", "constants", "functions", "provenance"];
    pub const CONSTANT: &[&str] = &["source", "value", "from"];
    pub const PERIOD: &[&str] = &["source", "value"];
    pub const FUNCTION: &[&str] = &["source", "parameters", "expression"];
    pub const PARAMETER: &[&str] = &["type", "items", "optional"];
    pub const AS_OF: &[&str] = &["expression", "range"];
}

#[derive(Debug)]
pub struct Library {
    /// The name of its file.
    pub name: String,
    pub span: Span,
    pub source: Option<String>,
    /// The paths that it names.
    pub uses: Vec<Node>,
    /// Those, and the ones that they use.
    pub used: Vec<Arc<Library>>,
    /// As they are written, whatever a workflow replaces them with.
    pub constants: Vec<Arc<Constant>>,
    pub functions: Vec<Arc<Function>>,
    pub provenance: Provenance,
    /// Of what it defines, and of what the libraries that it uses do.
    pub logic_sha256: String,
    /// The time zones that it names.
    zones: Zones,
    /// As a snapshot holds it.
    written: String,
}

impl Library {
    /// Why nothing that uses it may decide yet, if that is so.
    pub fn unreviewed(&self) -> Option<Diagnostic> {
        self.provenance.unreviewed(&self.name, "library")
    }
}
