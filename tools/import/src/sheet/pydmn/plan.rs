//! A run of pyDMNrules as a workflow: a node for each time that a table may run, and one for the outcome.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spine_core::table::HitPolicy;
use spine_core::{json, limits, text};

use super::block::{ALLOWED_VALUES, HEADER};
use super::book::{Action, Step, Table};
use super::glossary::{Glossary, Variable};
use super::node::{Part, collects, execute_output};
use super::state::{Condition, State};
use super::types::Types;
use crate::Error;
use crate::draft;
use crate::sheet::constant::Constant;
use crate::sheet::grid::{Grid, Place};
use crate::sheet::notes::Notes;
use crate::sheet::table::Drafted;
use crate::sheet::traced::Trace;
use crate::sheet::workflow::{Fact, Ids, Node, Workflow, feel_name};

pub struct Plan<'a, 'b> {
    glossary: &'a Glossary,
    types: &'a Types<'a>,
    tables: HashMap<&'b str, &'a Table<'b>>,
    state: State<'a>,
    ids: Ids,
    nodes: Vec<Node<'b>>,
    /// The titles of the tables that are running, outermost first.
    running: Vec<&'b str>,
    /// The facts that pyDMNrules refuses every case without.
    required: BTreeSet<Variable>,
}

fn missing_table(sheet: &Grid, place: Place, title: &str) -> Error {
    let help = "check its spelling, and that its hit policy and its double lines are in place";
    sheet.fault_at(place, format!("no table is titled `{}`: {help}", text::clip(title)))
}

/// pyDMNrules stops at the first rule that matches under each of these.
fn takes_first(policy: HitPolicy) -> bool {
    matches!(policy, HitPolicy::Unique | HitPolicy::Any | HitPolicy::First)
}

impl<'a, 'b> Plan<'a, 'b> {
    pub fn new(glossary: &'a Glossary, types: &'a Types<'a>, tables: &'a [Table<'b>]) -> Self {
        Self {
            glossary,
            types,
            tables: tables.iter().map(|table| (table.area.title, table)).collect(),
            state: State::new(glossary),
            ids: Ids(glossary.names().iter().cloned().collect()),
            nodes: Vec::new(),
            running: Vec::new(),
            required: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, step: &Step<'_>, notes: &mut Notes) -> Result<(), Error> {
        let mut guard = Vec::new();
        for (variable, test, (row, column)) in &step.tests {
            let mut inputs = BTreeSet::new();
            let mut value = |variable| match self.state.read(variable, &[], &mut inputs) {
                choice if choice.starts_with("if ") => format!("({choice})"),
                value => value,
            };
            // To pyDMNrules a calculation with null is no match. A workflow's condition must say so.
            let operands: BTreeSet<Variable> = test.operands().collect();
            let mut feel: String = operands.into_iter().map(|operand| value(operand) + " != null and ").collect();
            feel += &test.to_condition(&value(*variable), &|variable| self.types.is_list(variable), &mut value);
            guard.push(Condition { feel, inputs, place: step.sheet.cell_place(*row, *column) });
        }
        self.run(&step.title, &guard, step.sheet, step.place, notes)
    }

    /// `place` is the cell of `sheet` that names the table.
    fn run(
        &mut self,
        title: &str,
        guard: &[Condition],
        sheet: &Grid,
        place: Place,
        notes: &mut Notes,
    ) -> Result<(), Error> {
        let table = *self.tables.get(title).ok_or_else(|| missing_table(sheet, place, title))?;
        if self.running.contains(&title) {
            let why = "so the facts decide how many tables run, and a workflow's nodes are fixed";
            let help = "write the repetition as one formula, such as a power or a `for`";
            return Err(sheet.fault_at(place, format!("`{}` runs itself, {why}: {help}", text::clip(title))));
        }
        if self.nodes.len() >= limits::NODES || self.running.len() >= limits::DEPTH {
            let limit = format!("{} times, or {} deep", limits::NODES, limits::DEPTH);
            return Err(sheet.fault_at(place, format!("tables run more than {limit}: split the workbook")));
        }
        self.check_policy(table, notes)?;
        self.require(table, guard);
        self.running.push(table.area.title);
        // An output that follows `Execute` sees what that table gave, so it belongs to a later node.
        let outputs = &table.outputs;
        let ends = (1..outputs.len()).filter(|&at| outputs[at - 1].is_none() && outputs[at].is_some());
        let (mut start, mut first) = (0, None);
        for end in ends.chain([outputs.len()]) {
            let (glossary, types, id) = (self.glossary, self.types, self.ids.fresh(title));
            let part =
                Part { glossary, types, table, id: id.clone(), outputs: start..end, chooser: first.as_deref(), guard };
            self.nodes.push(part.node(&mut self.state)?);
            for (at, output) in outputs.iter().enumerate().take(end).skip(start) {
                match output {
                    Some(field) => self.state.write(field.variable, &id, guard),
                    None => self.execute(table, at, &id, guard, notes)?,
                }
            }
            start = end;
            first.get_or_insert(id);
        }
        self.running.pop();
        Ok(())
    }

    /// Runs each table that the output at this place names, where `node` chose it.
    fn execute(
        &mut self,
        table: &Table<'b>,
        at: usize,
        node: &str,
        guard: &[Condition],
        notes: &mut Notes,
    ) -> Result<(), Error> {
        let (grid, column) = (&table.block.grid, table.block.outputs.start + at as u32);
        let mut rows: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        for rule in &table.rules {
            if let Action::Execute(Some(title)) = &rule.actions[at] {
                rows.entry(title).or_default().push(rule.row.number);
            }
        }
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|(_, rows)| rows[0]);
        for (title, rows) in rows {
            let mut guard = guard.to_vec();
            if rows.len() < table.rules.len() {
                let feel = format!("{node}.{} = {}", feel_name(&execute_output(table, at)), json::quoted(title));
                guard.push(Condition {
                    feel,
                    inputs: [node.to_owned()].into(),
                    place: grid.cell_place(rows[0], column),
                });
            }
            self.run(title, &guard, grid, (rows[0], column), notes)?;
        }
        Ok(())
    }

    /// Refuses the uses of several hits on which pyDMNrules parts from DMN.
    fn check_policy(&self, table: &Table<'_>, notes: &mut Notes) -> Result<(), Error> {
        let (policy, grid) = (table.block.policy, &table.block.grid);
        let fault = |row, message: &str| Err(grid.fault(row, 0, format!("under {}, {message}", policy.name())));
        if takes_first(policy) {
            return Ok(());
        }
        if !self.running.is_empty() || table.outputs.iter().any(Option::is_none) {
            return fault(HEADER, "`Execute` has the table that runs take the other's hit policy: use U or F in both");
        }
        let outputs = || table.outputs.iter().flatten();
        if policy.is_ranked() && outputs().filter(|output| output.allowed.is_some()).count() != 1 {
            return fault(ALLOWED_VALUES, "a rule ranks by its allowed values: list them for exactly one output");
        }
        let written = self.state.written();
        if collects(policy) && outputs().any(|output| written.contains(&output.variable)) {
            return fault(HEADER, "pyDMNrules adds to what an earlier table gave: give this table outputs of its own");
        }
        if policy != HitPolicy::Priority {
            let rule = "a table that collects gives its whole result to later ones, and is no error with no hit";
            notes.reading(rule, format!("`{}`", table.area.title));
        }
        Ok(())
    }

    /// pyDMNrules holds an input to its allowed values when a rule tests it, so always for the very first test.
    fn require(&mut self, table: &Table<'_>, guard: &[Condition]) {
        let first = table.inputs.iter().zip(&table.rules[0].tests).find(|(_, test)| test.is_some());
        let Some((input, _)) = first.filter(|_| guard.is_empty()) else { return };
        let lacks_null = |allowed: Vec<Constant>| !allowed.contains(&Constant::Null);
        if input.allowed.as_ref().and_then(|allowed| allowed.constants()).is_some_and(lacks_null)
            && !self.state.written().contains(&input.variable)
        {
            self.required.insert(input.variable);
        }
    }

    /// `wanted` are the variables that tests look at. Gives the facts too.
    pub fn finish(mut self, name: String, wanted: &BTreeSet<Variable>) -> (Workflow<'b>, BTreeSet<Variable>) {
        let written = self.state.written();
        let mut workflow = Workflow::default();
        if let [Node { only_if: None, drafted, .. }] = &mut self.nodes[..]
            && wanted.is_subset(&written)
        {
            drafted.table.id = name;
        } else {
            let id = self.ids.fresh("result");
            let node = self.outcome(&id, written.union(wanted).copied());
            self.nodes.push(node);
            workflow.name = Some(name);
            workflow.result = Some(id);
        }
        for &variable in &self.state.facts {
            let column = draft::Column { optional: !self.required.contains(&variable), ..self.types.column(variable) };
            let columns = self.nodes.iter_mut().flat_map(|node| &mut node.drafted.table.inputs);
            let fact = feel_name(&column.name);
            for input in columns.filter(|input| *input.expression.as_ref().unwrap_or(&input.name) == fact) {
                input.optional = column.optional;
            }
            workflow.facts.push(Fact { path: vec![column.name.clone()], column });
        }
        workflow.nodes = self.nodes;
        (workflow, self.state.facts)
    }

    fn outcome(&mut self, id: &str, variables: impl Iterator<Item = Variable>) -> Node<'b> {
        let mut inputs = BTreeSet::new();
        let mut outputs = Vec::new();
        for variable in variables {
            let name = self.glossary.name(variable).to_owned();
            let expression = Some(self.state.outcome(variable, &mut inputs));
            outputs.push(draft::Column { name, expression, optional: true, ..draft::Column::default() });
        }
        let table = draft::Table {
            comment: Some("Each variable that the tables give, as the last one to run left it.".to_owned()),
            id: id.to_owned(),
            version: "1".to_owned(),
            hit_policy: HitPolicy::Unique.name().to_owned(),
            outputs,
            rules: vec![draft::Rule::default()],
            ..draft::Table::default()
        };
        // A fault here is laid to the last table, which gave a value that does not fit the earlier ones.
        let last = &self.nodes[self.nodes.len() - 1].drafted.trace;
        let trace = Trace { rules: Vec::new(), inputs: Vec::new(), outputs: Vec::new(), ..*last };
        Node { drafted: Drafted { table, trace }, inputs, only_if: None }
    }
}
