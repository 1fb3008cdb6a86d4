//! The one unit that the numbers of a column are in. Nothing is converted.

use super::Column;
use crate::Error;
use crate::sheet::grid::Row;
use crate::sheet::heading::Kind;
use crate::sheet::notes::Notes;
use crate::sheet::reading;
use crate::sheet::units::{self, Measured};

impl Column<'_> {
    pub(super) fn settle_unit(&self, rows: &[&Row], notes: &mut Notes) -> Result<(), Error> {
        let (column, name) = (self.heading.column, &self.heading.name);
        let mut all = Vec::new();
        let mut first_typed = None;
        for (row, entry) in rows.iter().zip(&self.cells) {
            let formatted = row.cells.get(&column).and_then(|cell| cell.unit.as_ref());
            all.extend(formatted.map(|unit| (row.number, unit.to_string())));
            let Some(entry) = entry.as_ref().filter(|_| self.kind != Kind::Text) else { continue };
            if let Some(measured) = Measured::parse(&reading::plain(entry.content, self.heading)) {
                first_typed.get_or_insert(entry);
                all.extend(measured.units.into_iter().map(|unit| (row.number, unit)));
            }
        }
        let Some((_, unit)) = all.first() else { return Ok(()) };
        let mixes = |other: &str| format!("the cells of `{name}` mix {unit} and {other}: give them all the same unit");
        if let Some((row, other)) = all.iter().find(|(_, other)| other != unit) {
            return Err(self.grid.fault(*row, column, mixes(other)));
        }
        let Some(entry) = first_typed else { return Ok(()) };
        let values = &self.convention.values;
        if let Some(other) = values.currency.or(values.has_percentages.then_some("%")) {
            return Err(self.fault(entry, mixes(other)));
        }
        if let Some(stated) = units::of_heading(name).filter(|stated| stated != unit) {
            let message = format!("the unit is {unit} here, and {stated} in the heading `{name}`: use one in both");
            return Err(self.fault(entry, message));
        }
        notes.add(format!("`{name}` is a number whose unit is {unit}: give the fact in that unit"));
        Ok(())
    }
}
