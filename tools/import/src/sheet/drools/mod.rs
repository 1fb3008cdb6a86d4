//! A Drools rule sheet whose code only compares fields and sets others.
//!
//! Below `RuleTable`, four rows head each column: its kind, a pattern, a snippet of code and a label.
//! Drools fires every rule that matches, in an order of its own. So the table is ANY: rules that
//! disagree are an overlap, and nothing rests on their order.

mod snippet;

use spine_core::table::HitPolicy;
use spine_core::text::{self, fold};
use spine_project::notation::ROWS_SEARCHED;

use snippet::{Comparison, Operand};

use super::constant::Constant;
use super::grid::{Grid, Place, Row};
use super::notes::Notes;
use super::table::Drafted;
use super::traced::Trace;
use super::{Options, refuse_options};
use crate::Error;
use crate::draft::{self, Literal, Then};

const KEYWORD: &str = "ruletable";
/// These say when the rules run, and not what they decide, so long as all rules have the same.
const GROUPINGS: [&str; 4] = ["ruleflowgroup", "agendagroup", "noloop", "lockonactive"];

fn starts(row: &Row) -> Option<Place> {
    let is_keyword = |text: &str| text.get(..KEYWORD.len()).is_some_and(|start| start.eq_ignore_ascii_case(KEYWORD));
    row.typed().find(|(_, content)| content.text().is_some_and(is_keyword)).map(|(column, _)| (row.number, column))
}

fn start(grid: &Grid) -> Option<Place> {
    let (row, column) = grid.rows.values().take(ROWS_SEARCHED).find_map(starts)?;
    let mut kinds = grid.rows.get(&(row + 1))?.typed().filter_map(|(_, content)| content.text());
    kinds.any(|kind| matches!(&*fold(kind), "condition" | "action")).then_some((row, column))
}

pub fn is_meant(grid: &Grid) -> bool {
    start(grid).is_some()
}

/// The fields that the rules name, in the order of the table's columns.
#[derive(Default)]
struct Fields {
    columns: Vec<draft::Column>,
    /// The name of each, and the column of the sheet that names it first.
    places: Vec<(String, u32)>,
}

impl Fields {
    fn place_of(&mut self, name: &str, value: Option<&Constant>, column: u32) -> Result<usize, String> {
        let place = self.columns.iter().position(|known| known.name == name).unwrap_or(self.columns.len());
        if place == self.columns.len() {
            self.columns.push(draft::Column { name: name.to_owned(), ..draft::Column::default() });
            self.places.push((name.to_owned(), column));
        }
        let known = &mut self.columns[place];
        known.optional |= value == Some(&Constant::Null);
        if let Some(own) = value.and_then(Constant::kind).map(|kind| kind.name()) {
            let first = known.ty.get_or_insert_with(|| own.to_owned());
            if first != own {
                return Err(format!("`{name}` is a {own} here, and a {first} above: give it one type"));
            }
        }
        Ok(place)
    }
}

/// What one row tests and sets, by the places of its fields.
#[derive(Default)]
struct Rule {
    tests: Vec<(usize, Comparison)>,
    settings: Vec<(usize, Constant)>,
    annotation: Option<String>,
}

struct Reader<'a> {
    grid: &'a Grid,
    kinds: &'a Row,
    inputs: Fields,
    outputs: Fields,
}

pub fn draft<'a>(grid: &'a Grid, id: &str, options: &Options, notes: &mut Notes) -> Result<Drafted<'a>, Vec<Error>> {
    refuse_options(options, "a Drools sheet")?;
    let (top, left) = start(grid).ok_or_else(|| grid.sheet_fault("the sheet has no `RuleTable`"))?;
    if let Some(second) = grid.rows.range(top + 1..).find_map(|(_, row)| starts(row)) {
        let message = "Drools runs this table and the one above on the same objects, in an order of its own: \
            give each a file, and link them in a workflow";
        return Err(grid.fault_at(second, message).into());
    }
    let mut reader =
        Reader { grid, kinds: &grid.rows[&(top + 1)], inputs: Fields::default(), outputs: Fields::default() };
    // An empty row ends the table.
    let all: Vec<&Row> = (top + 5..).map_while(|row| grid.rows.get(&row)).collect();
    if let Some((number, _)) = grid.rows.range(top + 5 + all.len() as u32..).next() {
        notes.add(format!("Drools stops at an empty row, so row {number} and any below it were left out"));
    }
    let (mut rows, mut rules) = (Vec::new(), Vec::new());
    for &row in &all {
        let rule = reader.rule(row, all[0])?;
        if rule.settings.is_empty() {
            notes.reading("a rule that sets nothing was left out", grid.row_name(row.number));
        } else {
            rows.push(row);
            rules.push(rule);
        }
    }
    let Reader { mut inputs, mut outputs, .. } = reader;
    if rules.is_empty() {
        return Err(grid.fault(top, left, "no rule of this table sets a field").into());
    }
    if let Some((name, column)) = outputs.places.iter().find(|(name, _)| inputs.places.iter().any(|own| own.0 == *name))
    {
        let message = format!("the rules test `{name}` and set it, so one may fire another: set another field");
        return Err(grid.fault(top + 3, *column, message).into());
    }
    type_names(&mut inputs, &rules, notes);
    outputs.columns.iter_mut().for_each(|output| output.optional = true);
    notes.add("the Drools rules were read for one object of each pattern; an output that no rule sets is null");
    let table = draft::Table {
        id: id.to_owned(),
        version: "1".to_owned(),
        hit_policy: HitPolicy::Any.name().to_owned(),
        rules: rules.into_iter().map(|rule| rule.drafted(inputs.columns.len(), outputs.columns.len())).collect(),
        default: Some(vec![Then::Literal(Literal::Null); outputs.columns.len()]),
        inputs: inputs.columns,
        outputs: outputs.columns,
        ..draft::Table::default()
    };
    let (inputs, outputs) = (inputs.places, outputs.places);
    let trace = Trace { grid, header: top + 3, rules: rows, default: None, inputs, outputs, declarations: None };
    Ok(Drafted { table, trace })
}

/// A name that a field is compared with is a fact of the field's type.
fn type_names(inputs: &mut Fields, rules: &[Rule], notes: &mut Notes) {
    for (field, comparison) in rules.iter().flat_map(|rule| &rule.tests) {
        let Operand::Name(name) = &comparison.operand else { continue };
        let ty = inputs.columns[*field].ty.get_or_insert_with(|| "number".to_owned()).clone();
        if let Some(named) = inputs.columns.iter_mut().find(|column| column.name == *name && column.ty.is_none()) {
            notes.add(format!("`{name}` was taken to be a fact of its own, of type {ty}"));
            named.ty = Some(ty);
        }
    }
}

impl Reader<'_> {
    fn rule(&mut self, row: &Row, first: &Row) -> Result<Rule, Error> {
        let (grid, top) = (self.grid, self.kinds.number);
        let mut rule = Rule::default();
        for (&column, kind) in &self.kinds.cells {
            let cell = grid.content(row, column)?.map(ToString::to_string);
            let fault = |why: String| grid.fault(row.number, column, why);
            let pattern = grid.text((top + 1, column));
            let code = grid.text((top + 2, column)).unwrap_or_default();
            match (&*fold(&kind.content.to_string()), cell) {
                (grouping, cell) if GROUPINGS.contains(&grouping) => {
                    if cell != first.cells.get(&column).map(|cell| cell.content.to_string()) {
                        return Err(fault("this rule runs at another time than the first: give it a file".to_owned()));
                    }
                }
                (_, None) => {}
                ("name" | "description", cell) => rule.annotation = rule.annotation.or(cell),
                ("condition", Some(cell)) => {
                    let object = pattern.ok_or_else(|| snippet::untranslatable(code)).and_then(snippet::object);
                    let object =
                        object.map_err(|why| grid.fault(top + 1 + u32::from(pattern.is_none()), column, why))?;
                    for comparison in snippet::comparisons(&object, code, &cell).map_err(fault)? {
                        rule.tests.push((self.tested(&comparison, column).map_err(fault)?, comparison));
                    }
                }
                ("action", Some(cell)) => {
                    for (field, value) in snippet::settings(pattern, code, &cell).map_err(fault)? {
                        rule.settings
                            .push((self.outputs.place_of(&field, Some(&value), column).map_err(fault)?, value));
                    }
                }
                _ => {
                    let kind = text::clip(&kind.content.to_string()).into_owned();
                    return Err(fault(format!(
                        "`{kind}` steers Drools' agenda, which a table lacks: delete the column"
                    )));
                }
            }
        }
        Ok(rule)
    }

    fn tested(&mut self, comparison: &Comparison, column: u32) -> Result<usize, String> {
        match &comparison.operand {
            Operand::Constant(value) => self.inputs.place_of(&comparison.field, Some(value), column),
            Operand::Name(name) => {
                let field = self.inputs.place_of(&comparison.field, None, column)?;
                self.inputs.place_of(name, None, column).map(|_| field)
            }
        }
    }
}

impl Rule {
    fn drafted(self, inputs: usize, outputs: usize) -> draft::Rule {
        let tests = |input| self.tests.iter().filter(move |(own, _)| *own == input).map(|(_, test)| test);
        let cells = (0..inputs).map(|input| cell(&tests(input).collect::<Vec<_>>())).collect();
        let mut then = vec![Then::Literal(Literal::Null); outputs];
        for (output, value) in &self.settings {
            then[*output] = value.to_then();
        }
        draft::Rule { cells, then, annotation: self.annotation }
    }
}

/// All of the comparisons of one field, as a cell.
fn cell(tests: &[&Comparison]) -> Option<String> {
    let operand = |test: &Comparison| match &test.operand {
        Operand::Constant(value) => value.to_feel(),
        Operand::Name(name) => name.clone(),
    };
    Some(match tests {
        [] => return None,
        [only] if only.sign == "=" && matches!(only.operand, Operand::Constant(_)) => operand(only),
        [only] => format!("{} {}", only.sign, operand(only)),
        [low, high] if low.sign.starts_with('>') && high.sign.starts_with('<') => {
            let open = if low.sign == ">" { '(' } else { '[' };
            let close = if high.sign == "<" { ')' } else { ']' };
            format!("{open}{}..{}{close}", operand(low), operand(high))
        }
        _ => tests.iter().map(|test| format!("? {} {}", test.sign, operand(test))).collect::<Vec<_>>().join(" and "),
    })
}
