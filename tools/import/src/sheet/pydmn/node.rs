//! Some of a table's outputs as one node of the workflow.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use spine_core::table::HitPolicy;
use spine_core::{limits, text};

use super::block::{ALLOWED_VALUES, HEADER};
use super::book::{Action, EXECUTE, Field, Rule, Table};
use super::cells::Test;
use super::glossary::{Glossary, Variable};
use super::state::{Condition, State};
use super::tokens::{self, Token};
use super::types::Types;
use crate::Error;
use crate::draft::{self, Literal, Then};
use crate::sheet::constant::{Constant, Kind};
use crate::sheet::table::Drafted;
use crate::sheet::traced::Trace;
use crate::sheet::workflow::{Node, feel_name};

/// The output that tells the nodes for a table's later outputs which rule won.
const RULE: &str = "Matched rule";

/// Whether the outputs become lists.
pub fn collects(policy: HitPolicy) -> bool {
    matches!(policy, HitPolicy::Collect | HitPolicy::RuleOrder | HitPolicy::OutputOrder)
}

/// The name of the output that holds the table to run, for the output at this place.
pub fn execute_output(table: &Table<'_>, output: usize) -> String {
    match table.outputs[..output].iter().filter(|output| output.is_none()).count() {
        0 => EXECUTE.to_owned(),
        before => format!("{EXECUTE} {}", before + 1),
    }
}

pub struct Part<'a, 'b> {
    pub glossary: &'a Glossary,
    pub types: &'a Types<'a>,
    pub table: &'a Table<'b>,
    pub id: String,
    pub outputs: Range<usize>,
    /// The node that chose the rule, unless this one does.
    pub chooser: Option<&'a str>,
    pub guard: &'a [Condition],
}

impl<'b> Part<'_, 'b> {
    pub fn node(&self, state: &mut State<'_>) -> Result<Node<'b>, Error> {
        let (table, block) = (self.table, self.table.block);
        let results = table.rules.iter().map(|rule| self.results(rule)).collect::<Result<Vec<_>, _>>()?;
        let fields = if self.chooser.is_none() { &table.inputs[..] } else { &[] };
        let tests = table.rules.iter().flat_map(|rule| rule.tests[..fields.len()].iter().flatten());
        let mut read: BTreeSet<Variable> = tests.flat_map(Test::variables).collect();
        read.extend(results.iter().flat_map(BTreeMap::values).flat_map(|tokens| tokens::variables(tokens)));
        // A column that tests nothing may only be there to declare its variable.
        let is_used = |&at: &usize| table.rules.iter().any(|rule| rule.tests[at].is_some());
        let tested: Vec<usize> = (0..fields.len()).filter(is_used).collect();
        let tested_variables: Vec<Variable> = tested.iter().map(|&at| fields[at].variable).collect();
        read.retain(|variable| !tested_variables.contains(variable));

        let mut inputs: BTreeSet<String> = self.guard.iter().flat_map(|condition| condition.inputs.clone()).collect();
        let variables: Vec<Variable> = tested_variables.iter().copied().chain(read).collect();
        let values: Vec<String> =
            variables.iter().map(|&variable| state.read(variable, self.guard, &mut inputs)).collect();
        let (mut columns, mut names) = (Vec::<draft::Column>::new(), HashMap::new());
        for (at, (&variable, value)) in variables.iter().zip(values).enumerate() {
            let mut column = self.input(variable, value, &columns, &inputs);
            if let Some(&field) = tested.get(at).filter(|_| !names.contains_key(&variable)) {
                self.limit(&mut column, &fields[field]);
            }
            names.entry(variable).or_insert_with(|| feel_name(&column.name));
            columns.push(column);
        }
        let places = tested.iter().map(|&at| block.inputs.start + at as u32).chain(std::iter::repeat(0));
        let input_places = columns.iter().map(|column| column.name.clone()).zip(places).collect();

        let mut name = |variable| names[&variable].clone();
        let is_list = |variable| self.types.is_list(variable);
        let mut drafted = draft::Table {
            id: self.id.clone(),
            name: Some(table.area.title.to_owned()),
            version: "1".to_owned(),
            hit_policy: block.policy.name().to_owned(),
            fails_on_null: true,
            inputs: columns,
            ..draft::Table::default()
        };
        for rule in &table.rules {
            let cells = tested.iter().map(|&at| rule.tests[at].as_ref().map(|test| test.to_cell(&is_list, &mut name)));
            drafted.rules.push(draft::Rule {
                cells: cells.collect(),
                then: Vec::new(),
                annotation: self.annotation(rule),
            });
        }
        let mut output_places = Vec::new();
        for at in self.outputs.clone() {
            let (column, thens) = match &table.outputs[at] {
                None => self.execute(at),
                Some(_) if !results[0].contains_key(&at) => continue,
                Some(field) => self.output(field, at, results.iter().map(|result| &result[&at][..]), &mut name)?,
            };
            output_places.push((column.name.clone(), block.outputs.start + at as u32));
            drafted.outputs.push(column);
            drafted.rules.iter_mut().zip(thens).for_each(|(rule, then)| rule.then.push(then));
        }
        self.link_parts(&mut drafted, &mut inputs);
        let rules = table.rules.iter().map(|rule| rule.row).collect();
        let (grid, outputs) = (&block.grid, output_places);
        let trace =
            Trace { grid, header: HEADER, rules, default: None, inputs: input_places, outputs, declarations: None };
        let conditions: Vec<&str> = self.guard.iter().map(|condition| condition.feel.as_str()).collect();
        let only_if = self.guard.last().map(|last| (conditions.join(" and "), last.place.clone()));
        Ok(Node { drafted: Drafted { table: drafted, trace }, inputs, only_if })
    }

    /// What a rule gives, by the place of each output. One that is given twice keeps its later value.
    /// An output sees those before it, which Spine's do not, so their expressions are written into it.
    fn results(&self, rule: &Rule<'_>) -> Result<BTreeMap<usize, Vec<Token>>, Error> {
        let mut given: HashMap<Variable, (usize, Vec<Token>)> = HashMap::new();
        for at in self.outputs.clone() {
            let (Some(field), Action::Assign(written)) = (&self.table.outputs[at], &rule.actions[at]) else { continue };
            let mut tokens = Vec::new();
            for token in written {
                match tokens::variables(std::slice::from_ref(token)).find_map(|variable| given.get(&variable)) {
                    Some((_, value)) if value.len() == 1 || written.len() == 1 => tokens.extend_from_slice(value),
                    Some((_, value)) => tokens.extend([&[Token::feel("(")], &value[..], &[Token::feel(")")]].concat()),
                    None => tokens.push(token.clone()),
                }
                if tokens.len() > limits::EXPANDED {
                    let message = format!("with the outputs that it reads, this has over {} parts", limits::EXPANDED);
                    return Err(self.fault(rule.row.number, at, message + ": move some to another table"));
                }
            }
            given.insert(field.variable, (at, tokens));
        }
        Ok(given.into_values().collect())
    }

    fn fault(&self, row: u32, output: usize, message: String) -> Error {
        self.table.block.grid.fault(row, self.table.block.outputs.start + output as u32, message)
    }

    /// A column cannot have the name of a fact that it differs from, or of another column.
    fn input(
        &self,
        variable: Variable,
        value: String,
        before: &[draft::Column],
        inputs: &BTreeSet<String>,
    ) -> draft::Column {
        let own = self.glossary.name(variable);
        let is_the_fact = value == feel_name(own);
        let is_free = |name: &String| {
            let is_hidden =
                if name == own { inputs.contains(own) && !is_the_fact } else { self.glossary.named(name).is_ok() };
            !is_hidden && before.iter().all(|column| column.name != *name)
        };
        let numbered = (2..).map(|number| format!("{own} {number}"));
        let name = std::iter::once(own.to_owned()).chain(numbered).find(is_free).unwrap_or_default();
        let column = if is_the_fact { self.types.column(variable) } else { draft::Column::default() };
        draft::Column { expression: (value != name).then_some(value), name, optional: true, ..column }
    }

    /// Holds an input to its allowed values.
    fn limit(&self, column: &mut draft::Column, field: &Field) {
        let Some(allowed) = field.allowed.as_ref().filter(|_| !self.types.is_list(field.variable)) else { return };
        match (self.types.kind(field.variable), allowed.constants()) {
            (Kind::Boolean, _) => {}
            (Kind::Text, Some(values)) => column.values = literals(&values),
            _ => {
                column.range =
                    Some(allowed.to_cell(&|_| false, &mut |variable| feel_name(self.glossary.name(variable))))
            }
        }
    }

    fn execute(&self, at: usize) -> (draft::Column, Vec<Then>) {
        let title = |rule: &Rule<'_>| match &rule.actions[at] {
            Action::Execute(Some(title)) => Then::Literal(Literal::Text(title.clone())),
            _ => Then::Literal(Literal::Null),
        };
        let thens: Vec<Then> = self.table.rules.iter().map(title).collect();
        let optional = thens.contains(&Then::Literal(Literal::Null));
        let (name, ty) = (execute_output(self.table, at), Some(Kind::Text.name().to_owned()));
        (draft::Column { name, ty, optional, ..draft::Column::default() }, thens)
    }

    fn output<'t>(
        &self,
        field: &Field,
        at: usize,
        cells: impl Iterator<Item = &'t [Token]>,
        name: &mut dyn FnMut(Variable) -> String,
    ) -> Result<(draft::Column, Vec<Then>), Error> {
        let listed = |allowed: &Test| {
            let message = || "an output's allowed values must be a list of constants".to_owned();
            allowed.constants().ok_or_else(|| self.fault(ALLOWED_VALUES, at, message()))
        };
        let allowed = field.allowed.as_ref().map(listed).transpose()?;
        let mut column =
            draft::Column { name: self.glossary.name(field.variable).to_owned(), ..draft::Column::default() };
        let (mut thens, mut is_computed) = (Vec::new(), false);
        for (rule, tokens) in self.table.rules.iter().zip(cells) {
            let Some(value) = tokens.first().filter(|_| tokens.len() == 1).and_then(Token::constant) else {
                is_computed = true;
                thens.push(Then::Computed(tokens::to_feel(tokens, "?", name)));
                continue;
            };
            if allowed.as_ref().is_some_and(|allowed| !allowed.contains(&value)) {
                let message = format!("{} is not among the allowed values: add it", text::clip(&value.to_feel()));
                return Err(self.fault(rule.row.number, at, message));
            }
            column.optional |= value == Constant::Null;
            column.ty = column.ty.or(value.kind().map(|kind| kind.name().to_owned()));
            thens.push(value.to_then());
        }
        column.optional |= is_computed;
        if column.ty.is_none() && !is_computed {
            column = self.types.column(field.variable);
        }
        if is_computed || self.table.block.policy.is_ranked() {
            column.values = literals(&allowed.unwrap_or_default());
        }
        Ok((column, thens))
    }

    /// The node that chooses the rule gives its number, and those after it go by that.
    fn link_parts(&self, drafted: &mut draft::Table, inputs: &mut BTreeSet<String>) {
        if drafted.rules.len() == 1 {
            return;
        }
        let column =
            draft::Column { name: RULE.to_owned(), ty: Some("integer".to_owned()), ..draft::Column::default() };
        let rules = (1..).zip(&mut drafted.rules);
        if let Some(chooser) = self.chooser {
            inputs.insert(chooser.to_owned());
            drafted.hit_policy = HitPolicy::Unique.name().to_owned();
            drafted.inputs.insert(0, draft::Column { expression: Some(format!("{chooser}.{RULE}")), ..column });
            rules.for_each(|(number, rule): (i64, _)| rule.cells.push(Some(number.to_string())));
        } else if self.outputs.end < self.table.outputs.len() {
            drafted.outputs.push(column);
            rules.for_each(|(number, rule)| rule.then.push(Then::Literal(Literal::Number(number.into()))));
        }
    }

    /// Its remarks, after its label if that is more than a number.
    fn annotation(&self, rule: &Rule<'_>) -> Option<String> {
        let label = rule.row.text(0).filter(|label| label.contains(char::is_alphabetic)).map(str::to_owned);
        let remarks = rule.row.cells.range(self.table.block.outputs.end..).map(|(_, cell)| cell.content.to_string());
        label.into_iter().chain(remarks).reduce(|all, next| format!("{all}; {next}"))
    }
}

fn literals(values: &[Constant]) -> Vec<Literal> {
    values.iter().filter(|value| **value != Constant::Null).map(Constant::to_literal).collect()
}
