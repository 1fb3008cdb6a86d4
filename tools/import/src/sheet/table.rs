//! From a sheet as an analyst keeps it to a table.

use std::collections::HashMap;

use spine_core::table::HitPolicy;
use spine_core::text;

use super::body::Body;
use super::column::Column;
use super::grid::{Grid, Row};
use super::header::Header;
use super::heading::{self, Heading, Kind, Role};
use super::names::Names;
use super::notes::Notes;
use super::roles::Roles;
use super::traced::Trace;
use super::{Options, policy, trial};
use crate::Error;
use crate::draft::{self, Literal, Then};

/// A table with a row for each rule, whose cells have yet to be read.
pub struct Rules<'a> {
    pub grid: &'a Grid,
    pub title: Option<String>,
    /// The number of the row that names the columns.
    pub header: u32,
    pub headings: Vec<Heading>,
    pub body: Body<'a>,
    pub policy: HitPolicy,
}

/// A table that is ready to be checked.
pub struct Drafted<'a> {
    pub table: draft::Table,
    pub trace: Trace<'a>,
}

impl<'a> Rules<'a> {
    /// Finds the header, and the role of each column and row.
    pub fn find(grid: &'a Grid, options: &Options, notes: &mut Notes) -> Result<Self, Vec<Error>> {
        let header = Header::find(grid, options.header_row)?;
        let headings = heading::read(grid, &header)?;
        let headings = Roles { grid, header: &header, headings }.settle(&options.outputs, notes)?;
        let body = Body::read(grid, &header, &headings)?;
        let policy = hit_policy(grid, &header, &headings, &body, options, notes)?;
        Ok(Self { grid, title: title(&header.above), header: header.row.number, headings, body, policy })
    }
}

pub fn draft<'a>(rules: Rules<'a>, id: &str, options: &Options, notes: &mut Notes) -> Result<Drafted<'a>, Vec<Error>> {
    let Rules { grid, title, header, headings, body, policy } = rules;
    let mut table = draft::Table {
        id: id.to_owned(),
        name: title,
        version: "1".to_owned(),
        hit_policy: policy.name().to_owned(),
        rules: body.rules.iter().map(|row| annotated(row, &headings)).collect(),
        default: body.default.map(|_| Vec::new()),
        ..draft::Table::default()
    };
    let names = Names::of(&headings, &body.rules);
    let mut errors = Vec::new();
    let mut columns = Vec::new();
    for heading in headings.iter().filter(|heading| heading.is_input() || heading.is_output()) {
        let default = body.default.filter(|_| heading.is_output());
        let rows: Vec<&Row> = body.rules.iter().copied().chain(default).collect();
        match Column::read(grid, heading, &names, &rows, options, notes) {
            Ok(column) => columns.push(column),
            Err(error) => errors.push(error),
        }
    }
    // A column that no rule tests takes its type from one that calculates with it.
    let borrowed: HashMap<u32, Kind> =
        columns.iter().flat_map(|column| column.named_columns().map(|named| (named.column, column.kind))).collect();
    let mut in_feel = Vec::new();
    for mut column in columns {
        let heading = column.heading;
        if heading.is_input() && heading.kind.is_none() && column.is_empty() {
            let Some(kind) = borrowed.get(&heading.column) else {
                notes.add(format!("no rule tests `{}`, so it has no type and was left out", heading.name));
                continue;
            };
            column.kind = if *kind == Kind::Integer { Kind::Number } else { *kind };
        }
        if heading.is_input() && column.holds_only_feel() {
            in_feel.push(table.inputs.len());
        }
        let add = if heading.is_input() { add_input } else { add_output };
        errors.extend(add(&mut table, heading, &column, notes).err().unwrap_or_default());
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    for input in in_feel {
        trial::settle_type(&mut table, input, notes);
    }
    rank(&mut table, policy, &options.priority).map_err(|why| grid.sheet_fault(why))?;
    describe(grid, header, &body, &table, notes);

    let placed = |columns: &[draft::Column]| {
        let kept = headings.iter().filter(|heading| columns.iter().any(|column| column.name == heading.name));
        kept.map(|heading| (heading.name.clone(), heading.column)).collect()
    };
    let (inputs, outputs) = (placed(&table.inputs), placed(&table.outputs));
    let trace = Trace { grid, header, rules: body.rules, default: body.default, inputs, outputs, declarations: None };
    Ok(Drafted { table, trace })
}

/// From the rows above a table.
pub fn title(above: &[&Row]) -> Option<String> {
    let row = above.first().filter(|row| row.typed().count() == 1)?;
    let title = row.text(row.first_column())?;
    (!title.starts_with("sep=") && !text::fold(title).starts_with("hitpolicy")).then(|| title.to_owned())
}

fn hit_policy(
    grid: &Grid,
    header: &Header<'_>,
    headings: &[Heading],
    body: &Body<'_>,
    options: &Options,
    notes: &mut Notes,
) -> Result<HitPolicy, Error> {
    let numbers = headings.iter().find(|heading| heading.role == Some(Role::RuleNumber));
    let letter = header.corner().or(numbers.map(|heading| &*heading.name)).and_then(policy::in_corner);
    let stated = match options.hit_policy {
        Some(policy) => Some(policy),
        None => policy::stated(grid, header.above.iter().chain(&body.remarks).copied())?.or(letter),
    };
    let policy = policy::or_unique(stated, notes);
    numbers.map_or(Ok(()), |numbers| policy::refuse_if_shuffled(policy, grid, &body.rules, numbers.column))?;
    Ok(policy)
}

/// A rule with only its annotation so far. A label that is more than a number goes there too.
fn annotated(row: &Row, headings: &[Heading]) -> draft::Rule {
    let remarks = headings.iter().filter_map(|heading| {
        let text = row.cells.get(&heading.column)?.content.to_string();
        let is_label = heading.role == Some(Role::RuleNumber) && text.contains(char::is_alphabetic);
        (is_label || heading.role == Some(Role::Annotation)).then_some(text)
    });
    draft::Rule { annotation: remarks.reduce(|all, next| format!("{all}; {next}")), ..draft::Rule::default() }
}

fn declared(heading: &Heading, column: &Column<'_>) -> draft::Column {
    draft::Column { name: heading.name.clone(), ty: Some(column.kind.name().to_owned()), ..draft::Column::default() }
}

fn add_input(
    table: &mut draft::Table,
    heading: &Heading,
    column: &Column<'_>,
    notes: &mut Notes,
) -> Result<(), Vec<Error>> {
    table.rules.iter_mut().zip(column.conditions(notes)?).for_each(|(rule, cell)| rule.cells.push(cell));
    table.inputs.push(draft::Column { optional: column.tests_for_null(), ..declared(heading, column) });
    Ok(())
}

fn add_output(
    table: &mut draft::Table,
    heading: &Heading,
    column: &Column<'_>,
    notes: &mut Notes,
) -> Result<(), Vec<Error>> {
    let results = column.results(notes)?;
    let optional = results.iter().any(Option::is_none);
    if optional {
        notes.add(format!("`{}` is null where its cell is empty, `-` or `null`", heading.name));
    }
    let lists = table.rules.iter_mut().map(|rule| &mut rule.then).chain(&mut table.default);
    lists.zip(results).for_each(|(list, then)| list.push(then.unwrap_or(Then::Literal(Literal::Null))));
    let mut output = draft::Column { optional, ..declared(heading, column) };
    if column.holds_only_feel() {
        // The compiler works it out from the expressions.
        output.ty = None;
    }
    table.outputs.push(output);
    Ok(())
}

/// Without an order of values, PRIORITY would quietly act as FIRST.
fn rank(table: &mut draft::Table, policy: HitPolicy, priority: &[String]) -> Result<(), String> {
    let name = policy.name();
    match (policy.is_ranked(), priority) {
        (false, []) => return Ok(()),
        (false, _) => {
            return Err(format!("`--priority` has no effect on a {name} table: pass `--hit-policy priority`"));
        }
        (true, []) => {
            return Err(format!("{name} needs an order: pass `--priority` and an output's values, highest first"));
        }
        (true, _) => {}
    }
    let values: Vec<Literal> = priority.iter().map(|value| Literal::Text(value.trim().to_owned())).collect();
    let gives_one = |output: &usize| {
        table.rules.iter().any(|rule| matches!(&rule.then[*output], Then::Literal(value) if values.contains(value)))
    };
    let only = (table.outputs.len() == 1).then_some(0);
    let output = (0..table.outputs.len()).find(gives_one).or(only).ok_or("no output has the values of `--priority`")?;
    table.outputs[output].values = values;
    Ok(())
}

fn describe(grid: &Grid, header: u32, body: &Body<'_>, table: &draft::Table, notes: &mut Notes) {
    let typed = |columns: &[draft::Column]| {
        text::list(
            columns.iter().map(|column| format!("`{}` ({})", column.name, column.ty.as_deref().unwrap_or("computed"))),
        )
    };
    let (place, rules) = (grid.place(grid.row_name(header)), table.rules.len());
    notes.add(format!(
        "{place} heads {rules} {} rules from {} to {}",
        table.hit_policy,
        typed(&table.inputs),
        typed(&table.outputs)
    ));
    if let Some(row) = body.default {
        notes.add(format!("row {} is the default, which applies where no rule matches", row.number));
    }
    body.remarks.iter().for_each(|row| notes.remark(grid, row));
}
