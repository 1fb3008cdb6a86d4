//! Putting a region into words, and giving a finding its example.

use std::borrow::Cow;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::index::{ClassSet, Dimension};
use spine_core::table::Column;
use spine_core::text;
use spine_core::value::Value;

use super::network::{CORNERS, Ending, Example, Run, Search, Tried};
use super::{Analysis, witness};
use spine_core::index::cover::Region;

impl Analysis<'_> {
    /// The cells of a rule that would match just this region.
    pub(super) fn cells(&self, region: &Region) -> Vec<(&str, String)> {
        let narrowed = self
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

    /// Adds values from the region, and facts if some are found whose matching rules `shows` it.
    pub(super) fn with_example(
        &self,
        mut diagnostic: Diagnostic,
        region: &Region,
        shows: impl Fn(&[u32]) -> bool,
    ) -> Diagnostic {
        let confirm = |facts: String| {
            let read = self.table.read_facts(facts.as_bytes()).ok()?;
            let values = self.table.column_values(&read).ok()?;
            let mut parts = self.index.dimensions.iter().zip(region);
            let is_inside = parts.all(|(dimension, classes)| {
                classes.contains(dimension.classes.class_of(&values[dimension.columns[0]]))
            });
            let is_shown = is_inside && shows(&self.table.matching(&values).collect::<Vec<_>>());
            is_shown.then(|| (facts, values.into_iter().map(Cow::into_owned).collect()))
        };
        // Cells that read other values are taken as independent, which they may not be.
        let is_narrowed = |(dimension, classes): (&Dimension, &ClassSet)| {
            *classes != dimension.classes.all() && self.table.columns[dimension.columns[0]].is_hidden
        };
        let reads_others = self.index.dimensions.iter().zip(region).any(is_narrowed);
        let at_a_corner =
            CORNERS.into_iter().find_map(|at| confirm(witness::facts(self.table, &self.corner(region, at))?));
        let confirmed = at_a_corner.or_else(|| {
            let is_finding = |ending: &Ending| matches!(ending, Ending::NoMatch | Ending::Clash(..));
            reads_others.then(|| self.search(is_finding, &|example, _| confirm(example.facts.clone()))).flatten()
        });
        let (facts, values) =
            confirmed.map_or_else(|| (None, self.corner(region, 0)), |(facts, values)| (Some(facts), values));
        if facts.is_none() {
            diagnostic.message.push_str(&self.doubt());
            if reads_others {
                diagnostic.message =
                    format!("a cell that reads other values leaves this undecided: {}", diagnostic.message);
                diagnostic.code = Code::Unproven;
            }
        }
        diagnostic.example = self
            .table
            .columns
            .iter()
            .zip(values)
            .filter(|(column, _)| column.is_in_grid())
            .map(|(column, value)| (column.name.clone(), value))
            .collect();
        diagnostic.facts = facts;
        diagnostic
    }

    /// Tries facts on which the table may end in such a way, until `shows` makes something of them.
    pub(super) fn search<T>(
        &self,
        is_wanted: impl Fn(&Ending) -> bool,
        shows: &dyn Fn(&Example, &Run<'_>) -> Option<T>,
    ) -> Option<T> {
        let subject = self.subject;
        let mut builder = subject.builder();
        builder.add(&subject.parts()[0], &|expr| expr);
        let network = builder.finish();
        let mut search = Search { steps: Search::steps_for_one_rule(), ..Search::new(&network) };
        let (state, mut question) =
            (search.start(|_, case| is_wanted(&case.ending)), Tried { subject, shows, shown: None });
        search.find(state, &[0], &mut question);
        question.shown
    }

    /// A value for each column.
    fn corner(&self, region: &Region, far_sides: u64) -> Vec<Value> {
        let mut values = vec![Value::Null; self.table.columns.len()];
        for (at, (dimension, classes)) in self.index.dimensions.iter().zip(region).enumerate() {
            let class = if far_sides >> (at % 64) & 1 == 1 { classes.hull().end - 1 } else { classes.hull().start };
            for &column in &dimension.columns {
                values[column] = dimension.classes.samples[class as usize].clone();
            }
        }
        values
    }

    /// Why there may be no facts that give the example.
    fn doubt(&self) -> String {
        let column = |dimension: &Dimension| self.column_of(dimension);
        let tested = self.index.dimensions.iter().map(column).filter(|column| column.is_hidden || column.is_in_grid());
        let columns: Vec<_> = tested.map(|column| (column, column.formula.expr.paths())).collect();
        let shares_facts = |at: &usize| {
            let mut others =
                columns.iter().enumerate().filter(|(other, _)| other != at).flat_map(|(_, (_, paths))| paths);
            others.any(|other| {
                columns[*at].1.iter().any(|own| own.starts_with(&other.steps) || other.starts_with(&own.steps))
            })
        };
        let name = |at: usize| format!("`{}`", columns[at].0.name);
        let related: Vec<String> = (0..columns.len()).filter(shares_facts).map(name).collect();
        let computed: Vec<String> =
            (0..columns.len()).filter(|&at| columns[at].0.formula.expr.as_path().is_none()).map(name).collect();
        match (related.is_empty(), computed.is_empty()) {
            (false, _) => {
                format!(" (this may be unreachable: {} are computed from the same facts)", text::list(related))
            }
            (true, false) => format!(
                " (this may be unreachable: no facts were found that give {} such a value)",
                text::list(computed)
            ),
            (true, true) => String::new(),
        }
    }
}
