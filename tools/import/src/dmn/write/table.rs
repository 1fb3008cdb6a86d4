//! A planned node as a table's file.

use std::collections::{BTreeMap, BTreeSet};

use spine_core::feel::expr::{self, Type as Checked};
use spine_core::table::{self as checked, Then as CheckedThen};

use super::{LIBRARY, Layout};
use crate::dmn::feel::{Binder, Expr, Op, Printer, Var};
use crate::dmn::names;
use crate::dmn::types::{Scalar, Type};
use crate::draft::{self, Then};

impl Layout<'_> {
    /// Where a node computes a context, each entry is a step under `let`.
    pub fn draft_in_steps(&self, index: usize) -> draft::Table {
        let (mut draft, table) = (self.draft(index), &self.plan.nodes[index].table);
        let ([], [rule], [output], None) = (&table.inputs[..], &table.rules[..], &table.outputs[..], &table.default)
        else {
            return draft;
        };
        let Expr { op: Op::Context(keys), args } = &rule.then[0] else { return draft };
        let mut names = self.names_in(index);
        for (key, value) in keys.iter().zip(args) {
            let is_taken = |name: &str| name == output.name || names.values().any(|other| other == name);
            let name = names::unique(&names::plain(&key.name), is_taken);
            draft.steps.push((name.clone(), Printer::new(names.clone(), &self.fields).print(value)));
            names.insert(Var::Local(key.local), name);
        }
        // The keys are new locals, which the printer renames if one would hide a step.
        let entries = keys.iter().map(|key| Binder { name: key.name.clone(), local: usize::MAX - key.local });
        let whole = Op::Context(entries.collect()).of(keys.iter().map(Binder::read));
        let result = Printer::new(names, &self.fields).print(args.get(keys.len()).unwrap_or(&whole));
        draft.rules[0].then = vec![Then::Computed(result)];
        draft
    }

    fn names_in(&self, node: usize) -> BTreeMap<Var, String> {
        self.inputs[node].iter().map(|var| (var.clone(), self.name(var).to_owned())).collect()
    }

    pub fn draft(&self, index: usize) -> draft::Table {
        let (node, table) = (&self.plan.nodes[index], &self.plan.nodes[index].table);
        let mut printer = Printer::new(self.names_in(index), &self.fields);
        let mut inputs: Vec<draft::Column> = Vec::new();
        for (at, input) in table.inputs.iter().enumerate() {
            let name = self.column_name(index, at, &inputs);
            let is_named = matches!(&input.value.op, Op::Var(var) if self.name(var) == name && !name.contains('.'));
            let expression = (!is_named).then(|| printer.print(&input.value));
            inputs.push(draft::Column { expression, ..column(name, &input.ty, &mut printer) });
        }
        let outputs = table.outputs.iter().enumerate().map(|(at, output)| draft::Column {
            optional: table.results(at).any(Expr::is_null),
            ..column(output.name.clone(), &output.ty, &mut printer)
        });
        let outputs = outputs.collect();
        let row = |row: &[Expr], printer: &mut Printer<'_>| -> Vec<Then> {
            let then = |expr: &Expr| {
                expr.literal().cloned().map_or_else(|| Then::Computed(printer.print(expr)), Then::Literal)
            };
            row.iter().map(then).collect()
        };
        let rules = table.rules.iter().map(|rule| draft::Rule {
            cells: rule.cells.iter().map(|cell| Some(printer.print(cell.as_ref()?))).collect(),
            then: row(&rule.then, &mut printer),
            annotation: rule.annotation.clone(),
        });
        draft::Table {
            comment: node.description.as_ref().map(|text| text.trim().to_owned()),
            id: self.ids[index].clone(),
            name: Some(node.title.clone()),
            version: super::VERSION.to_owned(),
            hit_policy: table.policy.name().to_owned(),
            uses: if self.calls(index).is_empty() { Vec::new() } else { vec![format!("../{LIBRARY}")] },
            rules: rules.collect(),
            default: table.default.as_ref().map(|default| row(default, &mut printer)),
            inputs,
            outputs,
            ..draft::Table::default()
        }
    }

    /// A column would hide a fact or a node of the same name.
    fn column_name(&self, node: usize, column: usize, earlier: &[draft::Column]) -> String {
        let input = &self.plan.nodes[node].table.inputs[column];
        let mut taken: BTreeSet<String> = earlier.iter().map(|column| column.name.clone()).collect();
        let others = self.inputs[node].iter().filter(|var| input.value.op != Op::Var(Var::clone(var)));
        taken.extend(others.map(|var| self.name(var).to_owned()));
        let name = input.name.replace(['.', '`'], " ");
        let name = if taken.contains(&name) { format!("{name} value") } else { name };
        names::unique(&name, |name| taken.contains(name))
    }
}

fn column(name: String, ty: &Type, printer: &mut Printer<'_>) -> draft::Column {
    let values = ty.values().unwrap_or_default();
    let has_range = values.is_empty() && !ty.allowed.is_empty();
    draft::Column {
        name,
        ty: ty.scalar().map(|scalar| scalar.name().to_owned()),
        range: has_range.then(|| printer.print(&Op::Cell(false).of(ty.allowed.iter().cloned()))),
        values,
        ..draft::Column::default()
    }
}

/// The table with everything left open that the compiler can work out.
pub fn loosened(table: &draft::Table) -> draft::Table {
    let mut loose = draft::Table { fails_on_null: true, ..table.clone() };
    for (at, output) in loose.outputs.iter_mut().enumerate() {
        let mut rows = table.rules.iter().map(|rule| &rule.then).chain(&table.default);
        if rows.any(|row| matches!(row[at], Then::Computed(_))) {
            output.ty = None;
        }
    }
    for column in loose.inputs.iter_mut().chain(&mut loose.outputs).filter(|column| column.ty.is_none()) {
        (column.range, column.values) = (None, Vec::new());
    }
    loose
}

/// Writes down what the compiler made of the `loosened` table.
pub fn settle(table: &mut draft::Table, checked: &checked::Table) {
    let state = |column: &mut draft::Column, ty: &Checked, is_nullable: bool| {
        column.ty = column.ty.take().or_else(|| scalar(ty).map(|scalar| scalar.name().to_owned()));
        column.optional = is_nullable;
    };
    for (input, checked) in table.inputs.iter_mut().zip(&checked.columns[table.steps.len()..]) {
        state(input, &checked.ty, checked.formula.expr.nullable);
    }
    for (output, checked) in table.outputs.iter_mut().zip(&checked.outputs) {
        state(output, &Checked::of_shape(&checked.shape), checked.shape.nullable);
    }
    let computed = checked.results().flatten().filter_map(CheckedThen::formula);
    let mut formulas = checked.columns.iter().map(|column| &column.formula).chain(computed);
    table.fails_on_null = formulas.any(|formula| needs_a_value(&formula.expr));
}

fn needs_a_value(expr: &expr::Expr) -> bool {
    matches!(expr.op, expr::Op::Required(_)) || expr.children().into_iter().any(needs_a_value)
}

fn scalar(ty: &Checked) -> Option<Scalar> {
    Some(match ty {
        Checked::Boolean => Scalar::Boolean,
        Checked::Number => Scalar::Number,
        Checked::String => Scalar::String,
        Checked::Date => Scalar::Date,
        Checked::Time => Scalar::Time,
        Checked::DateTime => Scalar::DateTime,
        Checked::Days | Checked::Duration => Scalar::Duration,
        Checked::Months => Scalar::Months,
        _ => return None,
    })
}
