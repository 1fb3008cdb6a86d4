//! Whether a policy may decide: the reviews of its tables, of its libraries and of the workflow itself.

use std::sync::Arc;

use super::Policy;
use super::extends::Layers;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::json::{self, ObjectWriter};
use crate::library::{Definitions, Library, Shelf};

impl Policy {
    /// An error for each file that needs a review before it may run.
    pub fn unreviewed(&self) -> impl Iterator<Item = Diagnostic> {
        self.tables().flat_map(|table| table.unreviewed()).chain(self.own_unreviewed())
    }

    /// Those of them that are not about a table, or a library that a table uses.
    pub fn own_unreviewed(&self) -> impl Iterator<Item = Diagnostic> {
        let own = self.provenance.unreviewed(&self.name, "workflow").or_else(|| {
            let (span, why) = self.changes_reviewed.as_ref().filter(|_| !self.provenance.has_reviewer())?;
            let help = "have a person read this workflow, and then run `spine review WORKFLOW --by NAME`";
            Some(Diagnostic::new(Code::Unreviewed, *span, format!("{why}, and nobody has reviewed the change"), help))
        });
        own.into_iter().chain(self.libraries.iter().filter_map(|library| library.unreviewed()))
    }
}

/// A review is of what its person read. This is where a workflow makes that mean something else, and how.
pub(super) fn change(workflow: &Policy, layers: &Layers, shelf: &Shelf) -> Option<(Span, String)> {
    if let Some(span) = layers.of_reviewed {
        return Some((span, "this extends a workflow that has a review, or needs one".to_owned()));
    }
    for constant in shelf.replacements() {
        let defines = |library: &Arc<Library>| library.constants.iter().any(|own| own.name == constant.name);
        let mut libraries = workflow.tables().flat_map(|table| &table.libraries).chain(&workflow.libraries);
        let library = libraries.find(|library| {
            library.provenance.calls_for_review() && (defines(library) || library.used.iter().any(defines))
        });
        let mut tables = workflow.tables().filter(|table| table.provenance.calls_for_review());
        let table = tables.find(|table| table.constants.iter().any(|read| read.name == constant.name));
        if let Some(reviewed) = library.map(|library| &library.name).or(table.map(|table| &table.id)) {
            return Some((constant.span, format!("the review of `{reviewed}` rests on another `{}`", constant.name)));
        }
    }
    None
}

/// What a review of a workflow is bound to: its nodes, and the logic of all that it extends and uses.
pub(super) fn logic(workflow: &Policy, layers: &Layers, shelf: &Shelf, definitions: &Definitions) -> String {
    json::written(|out| {
        let mut logic = ObjectWriter::new(out);
        shelf.write_replacements(logic.key("constants"));
        let tables = workflow.tables().map(|table| table.provenance.logic_sha256.as_deref());
        json::write_array(tables, logic.key("tables"), json::write_optional);
        definitions.write_digests(logic.key("uses"));
        let labels = ["name", "provenance", "source", "version"].map(|key| (key, "null".to_owned()));
        layers.merged.write_with(labels.into(), logic.key("workflow"));
        logic.end();
    })
}
