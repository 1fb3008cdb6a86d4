//! Workbooks for pyDMNrules: tables in DMN's notation, and perhaps the sheets `Glossary`, `Decision` and `Test`.
//!
//! The stages are [`block`] (where the tables are), [`book`] (what their cells say), [`types`] and
//! [`plan`] (the nodes that have the same effect).

mod block;
mod book;
mod cases;
mod cells;
mod glossary;
mod node;
mod overlaps;
mod plan;
mod state;
mod tokens;
mod types;

use std::collections::{BTreeSet, HashMap};

use spine_core::{limits, text};

use block::{ALLOWED_VALUES, Area, Block, HEADER, Orientation};
use book::{CellReader, EXECUTE, Step, Table};
use cases::Cases;
use glossary::{Glossary, Variable};
use plan::Plan;
use types::Types;

use super::grid::Grid;
use super::notes::Notes;
use super::table::Rules;
use super::{Options, identifier, refuse_options};
use crate::{Error, Imported};

/// The sheets with a meaning of their own, and the tables on the others.
struct Sheets<'a> {
    glossary: Option<Area<'a>>,
    decision: Option<Area<'a>>,
    test: Option<&'a Grid>,
    tables: Vec<(Area<'a>, Orientation)>,
    without_tables: Vec<&'a str>,
}

impl<'a> Sheets<'a> {
    fn of(grids: &'a [Grid]) -> Self {
        let mut sheets =
            Self { glossary: None, decision: None, test: None, tables: Vec::new(), without_tables: Vec::new() };
        for grid in grids {
            let name = grid.name.as_deref().unwrap_or_default();
            // The sheet's table, if its title starts with `title` and its header has `heading`.
            let titled = |title: &str, heading: &str| {
                let mut cells = grid.rows.values().flat_map(|row| row.typed().map(|(column, _)| (row.number, column)));
                let area =
                    Area::below(grid, cells.find(|&at| grid.text(at).is_some_and(|text| text.starts_with(title)))?)?;
                (0..area.width)
                    .any(|column| heading.is_empty() || grid.text(area.place(0, column)) == Some(heading))
                    .then_some(area)
            };
            match name {
                "Glossary" if titled(name, glossary::CONCEPT).is_some() => sheets.glossary = titled(name, ""),
                "Decision" if titled(name, book::TABLES_TO_RUN).is_some() => sheets.decision = titled(name, ""),
                "Test" if titled(cases::TITLE, "").is_some() => sheets.test = Some(grid),
                _ => match block::find(grid) {
                    found if found.is_empty() && !grid.rows.is_empty() => sheets.without_tables.push(name),
                    found => sheets.tables.extend(found),
                },
            }
        }
        sheets
    }
}

/// Without one of pyDMNrules' own sheets, what can be read as an ordinary sheet is read as that, since
/// its cells may be in people's words.
pub fn is_meant(grids: &[Grid], options: &Options) -> bool {
    let sheets = Sheets::of(grids);
    if sheets.glossary.is_some() || sheets.decision.is_some() || sheets.test.is_some() {
        return true;
    }
    let is_beyond_a_sheet = |area: &Area<'_>, orientation| {
        let Ok(block) = Block::read(area, orientation) else { return false };
        let executes = block.outputs.clone().any(|column| block.grid.text((HEADER, column)) == Some(EXECUTE));
        let is_refused = || Rules::find(area.sheet, options, &mut Notes::default()).is_err();
        match orientation {
            Orientation::Rows => executes || block.grid.rows.contains_key(&ALLOWED_VALUES) || is_refused(),
            Orientation::Columns => true,
            Orientation::Cross => executes,
        }
    };
    *options == Options::default()
        && match &sheets.tables[..] {
            [(area, orientation)] => is_beyond_a_sheet(area, *orientation),
            tables => tables.iter().any(|(_, orientation)| *orientation != Orientation::Cross),
        }
}

pub fn import(grids: &[Grid], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    refuse_options(options, "without `--sheet`, a workbook in DMN's notation")?;
    let sheets = Sheets::of(grids);
    if sheets.tables.is_empty() || sheets.tables.len() > limits::NODES {
        let form = "a title over a hit policy's letter and a header, with a double line before the outputs";
        return Err(
            Error::in_file(format!("the workbook must have from 1 to {} tables, each {form}", limits::NODES)).into()
        );
    }
    let mut notes = Notes::default();
    notes.add(
        "the workbook was read as pyDMNrules does, but a calculation with null is an error and does not give null",
    );
    for sheet in &sheets.without_tables {
        notes.add(format!("sheet `{sheet}` holds no table in DMN's notation, and was left out"));
    }
    let blocks: Vec<_> = sheets.tables.iter().map(|(area, orientation)| Block::read(area, *orientation)).collect();
    let glossary = glossary_of(&sheets, &blocks)?;
    let (tables, steps) = read(&sheets, &blocks, &mut CellReader { glossary: &glossary, notes: &mut notes })?;
    let cases = sheets.test.map(|sheet| Cases::read(sheet, &glossary)).transpose()?;
    let mut types = Types::of(&glossary, &tables, &steps)?;
    cases.iter().try_for_each(|cases| cases.add_types(&mut types))?;

    let mut plan = Plan::new(&glossary, &types, &tables);
    steps.iter().try_for_each(|step| plan.add(step, &mut notes))?;
    let (mut workflow, facts) = plan.finish(identifier(name), &cases.as_ref().map(Cases::expected).unwrap_or_default());
    workflow.cases = cases.and_then(|cases| cases.to_yaml(&workflow, &facts, &types, &mut notes));
    note_assumptions(&glossary, &types, &facts, &tables, &mut notes);
    if workflow.name.is_some() && !facts.is_empty() {
        let names = text::list(facts.iter().map(|fact| format!("`{}`", glossary.name(*fact))));
        notes.add(format!("a case gives each of these facts, as null if it has none: {names}"));
    }
    let findings = overlaps::settle(&mut workflow, &mut notes)?;
    Ok(workflow.allowing(findings, notes))
}

fn glossary_of(sheets: &Sheets<'_>, blocks: &[Result<Block, Error>]) -> Result<Glossary, Error> {
    if let Some(area) = &sheets.glossary {
        return Glossary::read(area);
    }
    let mut glossary = Glossary::default();
    if let Some(area) = &sheets.decision {
        for (column, name) in (0..).zip(book::step_inputs(area)?) {
            glossary.declare(&name).map_err(|why| area.sheet.fault_at(area.place(0, column), why))?;
        }
    }
    for block in blocks.iter().flatten() {
        for column in block.inputs.start..block.outputs.end {
            let name = block.heading(column)?;
            if name != EXECUTE {
                glossary.declare(&name).map_err(|why| block.grid.fault(HEADER, column, why))?;
            }
        }
    }
    Ok(glossary)
}

/// The tables that may run, and the steps that start them. A fault in any other table does not matter.
fn read<'a>(
    sheets: &Sheets<'a>,
    blocks: &'a [Result<Block, Error>],
    reader: &mut CellReader<'_>,
) -> Result<(Vec<Table<'a>>, Vec<Step<'a>>), Error> {
    let mut unread = HashMap::new();
    for ((area, _), block) in sheets.tables.iter().zip(blocks) {
        if unread.insert(area.title, (*area, block)).is_some() {
            return Err(area.fault(format!("two tables are titled `{}`: rename one", text::clip(area.title))));
        }
    }
    let steps = sheets.decision.as_ref().map(|area| reader.steps(area)).transpose()?;
    let mut pending: Vec<String> = match &steps {
        Some(steps) => steps.iter().rev().map(|step| step.title.clone()).collect(),
        None => sheets.tables.iter().rev().map(|(area, _)| area.title.to_owned()).collect(),
    };
    let mut tables = Vec::new();
    while let Some(title) = pending.pop() {
        let Some((area, block)) = unread.remove(title.as_str()) else { continue };
        let table = reader.table(area, block.as_ref().map_err(Error::clone)?)?;
        pending.extend(table.executed().map(|(title, _)| title.to_owned()));
        tables.push(table);
    }
    for (area, _) in sheets.tables.iter().filter(|(area, _)| unread.contains_key(area.title)) {
        reader.notes.add(format!("nothing runs the table `{}`, so it was left out", area.title));
    }
    let steps = steps.map_or_else(|| book::derived_steps(&tables), Ok)?;
    Ok((tables, steps))
}

fn note_assumptions(
    glossary: &Glossary,
    types: &Types<'_>,
    facts: &BTreeSet<Variable>,
    tables: &[Table<'_>],
    notes: &mut Notes,
) {
    let typed = |fact: &Variable| format!("`{}` ({})", glossary.name(*fact), types.kind(*fact).name());
    let assumed: Vec<String> = facts.iter().filter(|fact| !types.is_sure(**fact)).map(typed).collect();
    if !assumed.is_empty() {
        notes.add(format!("no value shows the type of {}, so that follows from its use", text::list(assumed)));
    }
    if tables.iter().flat_map(|table| &table.inputs).any(|input| input.allowed.is_some()) {
        notes.add("an input's allowed values hold whenever its table runs, and not only where a rule tests it; null passes them");
    }
}
