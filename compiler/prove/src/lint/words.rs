//! Putting a region into words, and giving a finding its example.

use spine_core::diagnostic::Diagnostic;
use spine_core::index::Dimension;
use spine_core::index::cover::Region;
use spine_core::table::Column;

use super::{Lint, Shown};

impl Lint<'_, '_> {
    /// The cells of a rule that would match just this region.
    pub(super) fn cells(&self, region: &Region) -> Vec<(&str, String)> {
        let narrowed = self
            .grid
            .index
            .dimensions
            .iter()
            .zip(region)
            .filter(|(dimension, classes)| **classes != dimension.classes.all());
        narrowed
            .map(|(dimension, classes)| (self.column_of(dimension).name.as_str(), dimension.classes.describe(classes)))
            .collect()
    }

    /// The one that rules test, where a step has the same value.
    fn column_of(&self, dimension: &Dimension) -> &Column {
        let columns = dimension.columns.iter().map(|&column| &self.table.columns[column]);
        columns.clone().find(|column| column.is_in_grid()).unwrap_or(&self.table.columns[dimension.columns[0]])
    }

    pub(super) fn describe(&self, region: &Region) -> String {
        let cells: Vec<String> = self.cells(region).into_iter().map(|(name, cell)| format!("{name} {cell}")).collect();
        if cells.is_empty() { "any input".to_owned() } else { cells.join(", ") }
    }

    pub(super) fn with_example(&self, mut finding: Diagnostic, (example, scanned): Shown) -> Diagnostic {
        let columns = self.table.columns.iter().zip(scanned.columns).filter(|(column, _)| column.is_in_grid());
        finding.example = columns.filter_map(|(column, value)| Some((column.name.clone(), value?))).collect();
        finding.more = example.more();
        finding.facts = Some(example.facts);
        finding
    }
}
