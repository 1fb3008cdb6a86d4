//! A table as a workbook or as DMN XML.
//!
//! Invariant: what an export cannot carry is refused, or named in its notes.

mod declarations;
mod dmn;
mod xlsx;

use std::sync::Arc;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::Node;
use spine_core::table::Table;
use spine_project::Loader;

use crate::Error;
use declarations::Declarations;

/// A table as it is checked, and as it is written.
pub struct Source {
    table: Arc<Table>,
    document: Node,
    /// Only a workbook needs them.
    declarations: Result<Declarations, Error>,
}

/// What an export made. Nothing has been written yet.
pub struct Exported {
    pub bytes: Vec<u8>,
    /// What was left out, or will behave otherwise, a sentence each.
    pub notes: Vec<String>,
}

impl Source {
    pub fn load(loader: &mut Loader, document: &Node, report: &mut Diagnostics) -> Option<Self> {
        let table = loader.table(document, report).filter(|_| !report.has_errors())?;
        let document = table.written_out(document);
        let declarations = Declarations::read(loader, &document, &table);
        Some(Self { table, document, declarations })
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn to_xlsx(&self) -> Result<Exported, Error> {
        xlsx::write(self)
    }

    pub fn to_dmn(&self) -> Result<Exported, Error> {
        dmn::write(self)
    }
}
