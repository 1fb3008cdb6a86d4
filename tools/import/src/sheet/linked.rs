//! A workbook in which the outputs of some sheets are the inputs of others, as a workflow.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spine_core::limits;
use spine_core::text;

use super::grid::{Grid, Row};
use super::notes::Notes;
use super::table::Drafted;
use super::workflow::{Fact, Ids, Node, Workflow, feel_name};
use super::{Options, cross_table, draft, exported, identifier, units};
use crate::{Error, Imported};

/// An input of one table that is the output of another. All are places in their lists.
struct Link {
    reader: usize,
    input: usize,
    giver: usize,
    output: usize,
}

pub fn import(grids: &[&Grid], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let names = text::list(grids.iter().map(|grid| format!("`{}`", sheet_name(grid))));
    let choose = |why: &str| {
        Error::in_file(format!("the sheets {names} may each hold a table, {why}: choose one with `--sheet`"))
    };
    if grids.len() > limits::NODES {
        return Err(choose(&format!("and a workflow has at most {}", limits::NODES)).into());
    }
    if grids.iter().any(|grid| exported::is_exported(grid)) {
        return Err(choose("and one was exported on its own").into());
    }
    if *options != (Options { hit_policy: options.hit_policy, notation: options.notation, ..Options::default() }) {
        return Err(choose("and the options speak of only one").into());
    }
    let unreadable = |mut errors: Vec<Error>| {
        errors.push(choose("and not all can be read as one"));
        errors
    };
    let crosses: Result<Vec<_>, _> = grids.iter().map(|grid| cross_table(grid, options)).collect();
    let crosses = crosses.map_err(|error| unreadable(error.into()))?;
    let (mut tables, mut remarks) = (Vec::new(), Vec::new());
    for (grid, cross) in grids.iter().zip(&crosses) {
        let mut notes = Notes::default();
        tables.push(draft(grid, cross.as_ref(), "", options, &mut notes).map_err(unreadable)?);
        remarks.push(notes);
    }
    let links = links(&tables)?;
    if links.is_empty() {
        return Err(choose("and none reads another's output").into());
    }

    let mut notes = Notes::default();
    let is_linked = |table: usize| links.iter().any(|link| link.reader == table || link.giver == table);
    refuse_second_unit((0..tables.len()).filter(|table| is_linked(*table)).map(|table| &tables[table]))?;
    for (table, (grid, remarks)) in grids.iter().zip(remarks).enumerate() {
        let sheet = format!("sheet `{}`", sheet_name(grid));
        if !is_linked(table) {
            notes.add(format!("{sheet} is linked to no other, and was left out; import it with `--sheet`"));
            continue;
        }
        for remark in remarks.into_sentences() {
            notes.add(if remark.starts_with(&sheet) { remark } else { format!("{sheet}: {remark}") });
        }
    }
    let mut inputs = connect(&mut tables, &links, &mut notes);
    let mut facts = BTreeMap::new();
    let mut workflow = Workflow { name: Some(identifier(name)), ..Workflow::default() };
    for (place, drafted) in tables.into_iter().enumerate().filter(|(place, _)| is_linked(*place)) {
        let mut inputs = std::mem::take(&mut inputs[place]);
        add_facts(&drafted, &mut facts, &mut inputs)?;
        workflow.nodes.push(Node { drafted, inputs, only_if: None });
    }
    workflow.facts = facts.into_values().collect();
    workflow.finish(notes)
}

fn sheet_name(grid: &Grid) -> &str {
    grid.name.as_deref().unwrap_or_default()
}

fn input_fault(drafted: &Drafted<'_>, input: usize, message: String) -> Error {
    let trace = &drafted.trace;
    trace.grid.fault(trace.header, trace.inputs[input].1, message)
}

/// Headings match whatever their letter case and spaces.
fn links(tables: &[Drafted<'_>]) -> Result<Vec<Link>, Error> {
    let mut givers: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
    for (giver, drafted) in tables.iter().enumerate() {
        for (output, column) in drafted.table.outputs.iter().enumerate() {
            givers.entry(key(&column.name)).or_default().push((giver, output));
        }
    }
    let mut links = Vec::new();
    for (reader, drafted) in tables.iter().enumerate() {
        for (input, column) in drafted.table.inputs.iter().enumerate() {
            let found = givers.get(&key(&column.name)).into_iter().flatten().filter(|(giver, _)| *giver != reader);
            match found.collect::<Vec<_>>()[..] {
                [] => {}
                [&(giver, output)] => links.push(Link { reader, input, giver, output }),
                ref several => {
                    let sheet = |(giver, _): &&(usize, usize)| format!("`{}`", sheet_name(tables[*giver].trace.grid));
                    let sheets = text::list(several.iter().map(sheet));
                    let message = format!("the sheets {sheets} each give `{}`: hide all but one", column.name);
                    return Err(input_fault(drafted, input, message));
                }
            }
        }
    }
    Ok(links)
}

/// `Weight` cannot be in kg on one sheet and in g on another, since nothing is converted.
fn refuse_second_unit<'a>(tables: impl Iterator<Item = &'a Drafted<'a>>) -> Result<(), Error> {
    let mut known = HashMap::new();
    for Drafted { table, trace } in tables {
        let columns = table.inputs.iter().zip(&trace.inputs).chain(table.outputs.iter().zip(&trace.outputs));
        for (_, (name, column)) in columns.filter(|(column, _)| column.ty.as_deref() != Some("string")) {
            let unit = |row: &&Row| Some((row.number, units::of_cell(row.cells.get(column)?).pop()?));
            let Some((row, unit)) = trace.rules.iter().find_map(unit) else { continue };
            let (first, sheet) = known.entry(key(name)).or_insert_with(|| (unit.clone(), sheet_name(trace.grid)));
            if *first != unit {
                let message = format!("`{name}` is in {unit} here, and in {first} in sheet `{sheet}`: use one unit");
                return Err(trace.grid.fault(row, *column, message));
            }
        }
    }
    Ok(())
}

/// Signs are kept, since `Fee %` is not `Fee €`.
fn key(name: &str) -> String {
    name.to_lowercase().replace([' ', '_'], "")
}

/// Names the tables, and has each linked input read its output. Gives the nodes that each table reads.
fn connect(tables: &mut [Drafted<'_>], links: &[Link], notes: &mut Notes) -> Vec<BTreeSet<String>> {
    let inputs = tables.iter().flat_map(|drafted| &drafted.table.inputs);
    let mut ids = Ids(inputs.filter_map(|column| column.name.split('.').next().map(str::to_owned)).collect());
    for drafted in tables.iter_mut() {
        drafted.table.id = ids.fresh(sheet_name(drafted.trace.grid));
    }
    let mut read = vec![BTreeSet::new(); tables.len()];
    for link in links {
        let Drafted { table, trace } = &tables[link.giver];
        let (id, output) = (table.id.clone(), table.outputs[link.output].name.clone());
        let (from, to) = (sheet_name(trace.grid), sheet_name(tables[link.reader].trace.grid));
        notes.add(format!("sheet `{to}` reads `{output}` from sheet `{from}`"));
        tables[link.reader].table.inputs[link.input].expression = Some(format!("{id}.{}", feel_name(&output)));
        read[link.reader].insert(id);
    }
    read
}

/// Each input that no table gives is a fact, which must be the same in every sheet.
fn add_facts(
    drafted: &Drafted<'_>,
    facts: &mut BTreeMap<String, Fact>,
    read: &mut BTreeSet<String>,
) -> Result<(), Error> {
    let columns = drafted.table.inputs.iter().enumerate();
    for (input, column) in columns.filter(|(_, column)| column.expression.is_none()) {
        let name = &column.name;
        let is_path = name.split('.').all(|step| !step.is_empty() && step.trim() == step);
        let steps = name.splitn(if is_path { limits::DEPTH } else { 1 }, '.');
        let path: Vec<String> = steps.map(str::to_owned).collect();
        read.insert(path[0].clone());
        let known = &mut facts.entry(key(name)).or_insert_with(|| Fact { path, column: column.clone() }).column;
        let fault = |message| Err(input_fault(drafted, input, message));
        if known.name != *name {
            return fault(format!("another sheet has `{}` for `{name}`: spell them alike", known.name));
        }
        match [&known.ty, &column.ty].map(|ty| ty.as_deref().unwrap_or_default()) {
            [first, own] if first == own => {}
            ["integer", "number"] | ["number", "integer"] => known.ty = Some("integer".to_owned()),
            [first, own] => {
                let help = format!("state one type in both, as in `{name} (text)`");
                return fault(format!("`{name}` has the type {own} here, and {first} in another sheet: {help}"));
            }
        }
        known.optional |= column.optional;
    }
    Ok(())
}
