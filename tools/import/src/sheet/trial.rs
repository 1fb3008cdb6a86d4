//! The type of an input whose cells are all FEEL, found by asking the compiler which they fit.

use spine_core::diagnostic::Code;
use spine_core::table::HitPolicy;
use spine_project::notation::ROWS_SEARCHED;

use super::notes::Notes;
use crate::Folder;
use crate::draft::{self, Literal, Then};

/// Each `type`, with the `items` of a list. Of those that fit, the first is taken.
const TYPES: [(&str, Option<&str>); 12] = [
    ("number", None),
    ("string", None),
    ("boolean", None),
    ("date", None),
    ("time", None),
    ("date-time", None),
    ("days", None),
    ("duration", None),
    ("months", None),
    ("list", Some("string")),
    ("list", Some("number")),
    ("list", Some("boolean")),
];

/// If none fits, the type stays as it was, and the check of the whole table names the cell.
pub fn settle_type(table: &mut draft::Table, input: usize, notes: &mut Notes) {
    let rule = |rule: &draft::Rule| {
        let mut cells = vec![None; input];
        cells.push(Some(rule.cells[input].clone()?));
        Some(draft::Rule { cells, then: vec![Then::Literal(Literal::Boolean(true))], annotation: None })
    };
    let mut trial = draft::Table {
        id: "trial".to_owned(),
        version: "1".to_owned(),
        hit_policy: HitPolicy::Collect.name().to_owned(),
        inputs: table.inputs.clone(),
        outputs: vec![draft::Column { name: "fits the type".to_owned(), ..draft::Column::default() }],
        rules: table.rules.iter().filter_map(rule).take(ROWS_SEARCHED).collect(),
        ..draft::Table::default()
    };
    let mut fitting = TYPES.into_iter().filter(|(ty, items)| {
        trial.inputs[input].ty = Some((*ty).to_owned());
        trial.inputs[input].items = items.map(str::to_owned);
        compiles(&trial)
    });
    let Some((ty, items)) = fitting.next() else { return };
    let column = &mut table.inputs[input];
    if ty == "number" && fitting.next().is_some_and(|(other, _)| other == "string") {
        let name = &column.name;
        notes.add(format!("no cell shows the type of `{name}`, so it is a number; head it `{name} (text)` if not"));
    }
    column.ty = Some(ty.to_owned());
    column.items = items.map(str::to_owned);
}

fn compiles(table: &draft::Table) -> bool {
    const FILE: &str = "trial.dmn.yaml";
    let mut folder = Folder::default();
    folder.add(FILE, table.to_yaml());
    let checked = spine_project::check(folder.loader(), &[FILE.into()], &[]);
    checked.diagnostics.iter().all(|found| Code::LINTS.contains(&found.code))
}
