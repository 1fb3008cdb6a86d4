//! `spine eval --explain`: a line for each rule, with the cell that ruled it out.

use spine_core::error::Error;
use spine_core::json;
use spine_core::table::{Reasons, Standing, Table};
use spine_core::text::{clip, printable};
use spine_core::value::{self, Value};

/// The reasons, and then the verdict as it is always printed. The reasons stay if the table fails.
pub fn write(table: &Table, facts: &[Value], out: &mut String) -> Result<(), Error> {
    let reasons = table.reasons(facts, &table.budget())?;
    for line in lines(table, &reasons) {
        out.push_str(&printable(&line));
        out.push('\n');
    }
    reasons.outcome.map(|outcome| table.write_verdict(&outcome, out))
}

fn lines<'a>(table: &'a Table, reasons: &'a Reasons) -> impl Iterator<Item = String> {
    let case = value::describe(table.shown(&reasons.columns));
    let rules = (1..).zip(table.rules.iter().zip(&reasons.standings)).map(|(number, (rule, standing))| {
        let why = match *standing {
            Standing::Counts => "matched".to_owned(),
            Standing::AlsoMatches => "matches, but does not decide".to_owned(),
            Standing::RuledOut(place) => {
                let (column, cell) = (&table.columns[place], table.cell(rule, place).map_or("-", |cell| &cell.text));
                let found = json::written(|out| reasons.columns[place].write_json(out));
                let found = if column.is_shown() { format!(" = {}", clip(&found)) } else { String::new() };
                format!("ruled out: {}{found} does not pass `{cell}`", column.name)
            }
        };
        let note = rule.annotation.as_ref().map(|note| format!(" ({})", note.trim())).unwrap_or_default();
        format!("  rule {number}{note}: {why}")
    });
    let is_default = reasons.outcome.as_ref().is_ok_and(|outcome| outcome.is_default);
    let heading = format!("{} ({}): {case}", table.id, table.hit_policy.name());
    [heading].into_iter().chain(rules).chain(is_default.then(|| "  the default applies".to_owned()))
}
