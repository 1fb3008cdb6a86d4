//! The tables of a workbook with their cells read, and the order in which they run.

use std::collections::{BTreeSet, HashMap};

use spine_core::text;

use super::block::{ALLOWED_VALUES, Area, Block, HEADER};
use super::cells::{Reader, Test};
use super::glossary::{Glossary, Variable};
use super::tokens::{self, Token};
use crate::Error;
use crate::sheet::grid::{Content, Grid, Place, Row};
use crate::sheet::notes::Notes;
use crate::sheet::words::unquoted;

pub const EXECUTE: &str = "Execute";
pub const DECISIONS: &str = "Decisions";
pub const TABLES_TO_RUN: &str = "Execute Decision Tables";

pub struct Table<'a> {
    pub area: Area<'a>,
    pub block: &'a Block,
    pub inputs: Vec<Field>,
    /// `None` is a column headed `Execute`.
    pub outputs: Vec<Option<Field>>,
    pub rules: Vec<Rule<'a>>,
}

pub struct Field {
    pub variable: Variable,
    pub allowed: Option<Test>,
}

pub struct Rule<'a> {
    pub row: &'a Row,
    pub tests: Vec<Option<Test>>,
    pub actions: Vec<Action>,
}

pub enum Action {
    Assign(Vec<Token>),
    /// The title of a table, if the cell has one.
    Execute(Option<String>),
}

/// A table that runs if the tests hold.
pub struct Step<'a> {
    pub title: String,
    pub tests: Vec<(Variable, Test, Place)>,
    pub sheet: &'a Grid,
    pub place: Place,
}

pub struct CellReader<'a> {
    pub glossary: &'a Glossary,
    pub notes: &'a mut Notes,
}

impl CellReader<'_> {
    /// `None` if the cell is empty.
    fn read<T>(
        &mut self,
        grid: &Grid,
        place: Place,
        read: impl FnOnce(&mut Reader<'_>, &Content) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        let Some(content) = grid.content_at(place)? else { return Ok(None) };
        let mut reader = Reader { glossary: self.glossary, unquoted: None };
        let value = read(&mut reader, content).map_err(|why| grid.fault_at(place, why))?;
        if let Some(text) = reader.unquoted {
            let example = format!("`{}` in {}", text::clip(&text), grid.cell_place(place.0, place.1));
            self.notes.reading(
                "a phrase with no quotes is one string here, where pyDMNrules garbles it and may answer otherwise",
                example,
            );
        }
        Ok(Some(value))
    }

    fn test(&mut self, grid: &Grid, place: Place, subject: Variable) -> Result<Option<Test>, Error> {
        Ok(self.read(grid, place, |reader, content| reader.test(content, subject))?.flatten())
    }

    pub fn table<'b>(&mut self, area: Area<'b>, block: &'b Block) -> Result<Table<'b>, Error> {
        let grid = &block.grid;
        let mut field = |column: u32| {
            let variable =
                self.glossary.named(&block.heading(column)?).map_err(|why| grid.fault(HEADER, column, why))?;
            Ok::<_, Error>(Field { variable, allowed: self.test(grid, (ALLOWED_VALUES, column), variable)? })
        };
        let inputs = block.inputs.clone().map(&mut field).collect::<Result<Vec<_>, _>>()?;
        let output = |column| if block.heading(column)? == EXECUTE { Ok(None) } else { field(column).map(Some) };
        let outputs = block.outputs.clone().map(output).collect::<Result<Vec<_>, _>>()?;
        let mut rules = Vec::new();
        for row in block.rules() {
            // A line through its label withdraws a rule.
            grid.content(row, 0)?;
            let tests = block.inputs.clone().zip(&inputs);
            let tests = tests.map(|(column, input)| self.test(grid, (row.number, column), input.variable));
            let tests = tests.collect::<Result<_, _>>()?;
            let actions = block.outputs.clone().zip(&outputs);
            let actions = actions.map(|(column, output)| self.action(grid, (row.number, column), output.is_some()));
            rules.push(Rule { row, tests, actions: actions.collect::<Result<_, _>>()? });
        }
        Ok(Table { area, block, inputs, outputs, rules })
    }

    fn action(&mut self, grid: &Grid, place: Place, assigns: bool) -> Result<Action, Error> {
        if assigns {
            let tokens = self.read(grid, place, |reader, content| reader.result(content))?;
            return tokens
                .map(Action::Assign)
                .ok_or_else(|| grid.fault_at(place, "this output is empty: write `null`"));
        }
        let Some(written) = grid.content_at(place)?.map(ToString::to_string) else { return Ok(Action::Execute(None)) };
        if self.glossary.named(&written).is_ok() {
            let help = "give each table a rule of its own, with its title in double quotes";
            let message = format!("`{written}` is a variable, so the table to run is not known beforehand: {help}");
            return Err(grid.fault_at(place, message));
        }
        Ok(Action::Execute(Some(unquoted(&written).unwrap_or(written))))
    }

    /// The rows of the sheet `Decision`.
    pub fn steps<'b>(&mut self, area: &Area<'b>) -> Result<Vec<Step<'b>>, Error> {
        let sheet = area.sheet;
        let inputs = step_inputs(area)?;
        let mut steps = Vec::new();
        for row in 1..area.height {
            let mut tests = Vec::new();
            for (column, name) in (0..).zip(&inputs) {
                let variable = self.glossary.named(name).map_err(|why| sheet.fault_at(area.place(0, column), why))?;
                let place = area.place(row, column);
                tests.extend(self.test(sheet, place, variable)?.map(|test| (variable, test, place)));
            }
            let place = area.place(row, inputs.len() as u32 + 1);
            let title = sheet.content_at(place)?.map(ToString::to_string).unwrap_or_default();
            steps.push(Step { title, tests, sheet, place });
        }
        if steps.is_empty() { Err(area.fault("no table is listed to run: add a row for each")) } else { Ok(steps) }
    }
}

/// The headings before `Decisions`.
pub fn step_inputs(area: &Area<'_>) -> Result<Vec<String>, Error> {
    let mut headings = (0..area.width).map(|column| area.heading(column)).collect::<Result<Vec<_>, _>>()?;
    let count = headings.windows(2).position(|pair| pair[0] == DECISIONS && pair[1] == TABLES_TO_RUN);
    headings.truncate(count.ok_or_else(|| area.fault(format!("`{TABLES_TO_RUN}` must follow `{DECISIONS}`")))?);
    Ok(headings)
}

impl Table<'_> {
    /// Each table that it may run, and the cell that says so.
    pub fn executed(&self) -> impl Iterator<Item = (&str, Place)> {
        let cells = self.rules.iter().flat_map(|rule| {
            self.block.outputs.clone().zip(&rule.actions).map(|(column, action)| (action, (rule.row.number, column)))
        });
        cells.filter_map(|(action, place)| match action {
            Action::Execute(title) => Some((title.as_deref()?, place)),
            Action::Assign(_) => None,
        })
    }

    fn reads(&self) -> BTreeSet<Variable> {
        let mut read: BTreeSet<Variable> = self.inputs.iter().map(|input| input.variable).collect();
        for rule in &self.rules {
            read.extend(rule.tests.iter().flatten().flat_map(Test::variables));
            for action in &rule.actions {
                if let Action::Assign(tokens) = action {
                    read.extend(tokens::variables(tokens));
                }
            }
        }
        read
    }
}

/// With no sheet `Decision`, each table that no other runs comes after those whose outputs it reads.
pub fn derived_steps<'a>(tables: &[Table<'a>]) -> Result<Vec<Step<'a>>, Error> {
    let places: HashMap<&str, usize> = tables.iter().enumerate().map(|(at, table)| (table.area.title, at)).collect();
    let children = |table: &Table<'_>| -> BTreeSet<usize> {
        table.executed().filter_map(|(title, _)| places.get(title).copied()).collect()
    };
    let children: Vec<_> = tables.iter().map(children).collect();
    let reads: Vec<_> = tables.iter().map(Table::reads).collect();
    let is_run = |table: usize| children.iter().enumerate().any(|(by, run)| by != table && run.contains(&table));
    let mut waiting = Vec::new();
    for root in (0..tables.len()).filter(|&table| !is_run(table)) {
        let (mut reached, mut pending) = (BTreeSet::from([root]), vec![root]);
        while let Some(table) = pending.pop() {
            pending.extend(children[table].iter().filter(|child| reached.insert(**child)));
        }
        let read: BTreeSet<Variable> = reached.iter().flat_map(|&table| &reads[table]).copied().collect();
        let outputs = reached.iter().flat_map(|&table| tables[table].outputs.iter().flatten());
        waiting.push((tables[root].area, read, outputs.map(|output| output.variable).collect::<BTreeSet<_>>()));
    }
    let help = "list the tables in a sheet `Decision`, in the order in which they run";
    let mut givers = HashMap::new();
    for (area, read, given) in &waiting {
        for variable in given.difference(read) {
            if let Some(other) = givers.insert(variable, area.title) {
                return Err(area.fault(format!("this table and `{other}` give the same output: {help}")));
            }
        }
    }
    let mut steps = Vec::new();
    while steps.is_empty() || !waiting.is_empty() {
        let is_ready =
            |&at: &usize| (0..waiting.len()).all(|other| other == at || waiting[at].1.is_disjoint(&waiting[other].2));
        let Some(ready) = (0..waiting.len()).find(is_ready) else {
            let area = waiting.first().map_or(tables[0].area, |(area, ..)| *area);
            return Err(area.fault(format!("this table and another each wait for the other: {help}")));
        };
        let (area, ..) = waiting.remove(ready);
        steps.push(Step { title: area.title.to_owned(), tests: Vec::new(), sheet: area.sheet, place: area.corner });
    }
    Ok(steps)
}
