//! Decision tables.

use super::scope::{Binding, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Binder, Expr, Op, SUBJECT, Var};
use crate::dmn::model::{Column, Output, Policy, Rule, Table};
use crate::dmn::types::{Scalar, Type};

impl<'m> Planner<'m> {
    /// `wanted` is the type that is declared for the result.
    pub(super) fn table(&mut self, table: &'m Table, wanted: &Type, scope: &Scope<'m>) -> Planned {
        let rules = table.rules.iter().map(|rule| Rule {
            cells: Vec::new(),
            then: Vec::new(),
            annotation: rule.annotation.clone(),
            place: rule.place.clone(),
        });
        let mut planned = Table {
            policy: table.policy,
            inputs: Vec::new(),
            outputs: Vec::new(),
            rules: rules.collect(),
            default: table.default.as_ref().map(|_| Vec::new()),
            place: table.place.clone(),
        };
        let mut subjects = Vec::new();
        for (index, column) in table.inputs.iter().enumerate() {
            subjects.push(self.at(&column.place, |planner| planner.column(table, index, &mut planned, scope))?);
        }
        let mut fields = Vec::new();
        for (index, output) in table.outputs.iter().enumerate() {
            let ty = self.at(&output.place, |planner| planner.output(table, index, wanted, &mut planned, scope))?;
            fields.push((output.name.clone(), ty));
        }
        let row = if fields.len() == 1 { fields.remove(0).1 } else { Type::object(fields) };
        let ty = match table.policy {
            Policy::Aggregate("sum" | "count" | "count distinct") => Scalar::Number.into(),
            policy if policy.gives_list() => Type::list_of(row),
            _ => row,
        };
        let expr = self.at(&table.place, |planner| {
            planner.note_ambiguities(&planned);
            if planner.is_certain { planner.table_node(planned, &subjects) } else { planner.inline(planned, subjects) }
        })?;
        Ok(Value { expr, ty })
    }

    /// Adds a column with its cells, in which `?` is the local that this gives.
    fn column(
        &mut self,
        table: &'m Table,
        index: usize,
        planned: &mut Table,
        scope: &Scope<'m>,
    ) -> Planned<(Binder, Type)> {
        let column = &table.inputs[index];
        let value = self.walk(&column.value, scope)?;
        let constants: Vec<_> = table.cells(index).flat_map(constants).collect();
        let tested = Type::join(constants.iter()).unconstrained();
        let mut ty = if self.is_overruled(&column.ty, &tested) { tested.clone() } else { column.ty.clone() };
        // With no string in any cell, `string` may be only what the modeller began with.
        let is_sure = ty.scalar() != Some(Scalar::String) || !tested.is_any() || !self.model.is_loosely_typed;
        let hint = if is_sure { ty.unconstrained() } else { Type::default() };
        self.expect(&value.expr, Type { nullable: ty.nullable, ..hint });
        if value.ty.conflicts_with(&ty) && !value.ty.conflicts_with(&tested) {
            self.note_type(&ty, &value.ty);
            ty = Type::default();
        }
        let local = self.local(&column.name, &value.expr, false);
        let subject = Value { expr: local.read(), ty: value.ty.clone().or(ty.clone()) };
        let inner = scope.with(SUBJECT, Binding::Value(subject.clone()));
        for (rule, planned) in table.rules.iter().zip(&mut planned.rules) {
            let cell = rule.cells[index].as_ref().map(|cell| {
                let place = if let Op::At(place) = &cell.op { place } else { &rule.place };
                let plan = |planner: &mut Self| planner.tests(&subject, &cell.bare().args, &inner);
                self.at(place, |planner| planner.uncertain(plan)).map(|tests| cell.bare().op.clone().of(tests))
            });
            planned.cells.push(cell.transpose()?);
        }
        if !self.has_learnt {
            let is_ordering = |test: &Expr| matches!(test.op, Op::Range(_) | Op::Compare("<" | "<=" | ">" | ">="));
            let is_ordered = table.cells(index).any(|cell| cell.bare().args.iter().any(is_ordering));
            self.guess(&value, if is_ordered { Scalar::Number } else { Scalar::String });
        }
        planned.inputs.push(Column { name: column.name.clone(), value: value.expr, ty, place: column.place.clone() });
        Ok((local, value.ty))
    }

    /// Adds an output with what each rule gives for it, and gives the type of those values.
    fn output(
        &mut self,
        table: &'m Table,
        index: usize,
        wanted: &Type,
        planned: &mut Table,
        scope: &Scope<'m>,
    ) -> Planned<Type> {
        let output = &table.outputs[index];
        let values = table.results(index).map(|result| self.uncertain(|planner| planner.walk(result, scope)));
        let mut values = values.collect::<Planned<Vec<_>>>()?;
        let found = Type::join(values.iter().map(|value| &value.ty));
        let row = wanted.item().filter(|_| table.policy.gives_list()).unwrap_or(wanted);
        let wanted = if table.outputs.len() == 1 { row.clone() } else { row.field(&output.name) };
        let mut ty = match output.ty.item() {
            Some(item) if table.policy.gives_list() && found.item().is_none() => item.clone(),
            _ if self.is_overruled(&output.ty, &found) => Type::default(),
            _ => output.ty.clone(),
        };
        if !matches!(table.policy, Policy::Aggregate(_)) && !wanted.conflicts_with(&found) {
            ty.kind = ty.clone().or(wanted.unconstrained()).kind;
            if table.policy.is_ranked() && ty.allowed.is_empty() {
                ty.allowed = wanted.allowed;
            }
        }
        // A node enforces the constraints on a single value itself.
        if self.is_certain && (ty.scalar().is_some() || ty.is_any()) {
            values.iter().for_each(|value| self.expect(&value.expr, ty.unconstrained()));
        } else {
            values = values.into_iter().map(|value| self.coerce(value, &ty)).collect::<Planned<_>>()?;
        }
        let found = Type::join(values.iter().map(|value| &value.ty));
        let rows = planned.rules.iter_mut().map(|rule| &mut rule.then).chain(&mut planned.default);
        let is_row = !self.is_certain && (table.outputs.len() > 1 || table.policy.gives_list());
        for (row, value) in rows.zip(values) {
            row.push(if is_row { super::expressions::stored(value) } else { value.expr });
        }
        let result = if found.is_any() || !found.is_within(&ty) { ty.clone() } else { found.clone() };
        let literal = |row: &Vec<Expr>| row[index].literal().is_some();
        if ty.is_any() && planned.rules.iter().map(|rule| &rule.then).chain(&planned.default).all(literal) {
            ty.kind = found.kind;
        }
        planned.outputs.push(Output { name: output.name.clone(), ty, place: output.place.clone() });
        Ok(result)
    }

    fn note_ambiguities(&mut self, table: &Table) {
        if table.policy.is_ranked() && table.outputs.iter().all(|output| output.ty.values().is_none()) {
            self.note("no output lists its values, so the rules rank in their own order");
        }
        if table.policy == Policy::Aggregate("count") {
            self.note("COUNT counts the rules that match and give an output; for an engine that counts distinct outputs, write COLLECT COUNT DISTINCT");
        }
    }

    fn table_node(&mut self, mut table: Table, subjects: &[(Binder, Type)]) -> Planned<Expr> {
        let subject = Expr::from(Var::Free(SUBJECT.to_owned()));
        for rule in &mut table.rules {
            for (cell, (local, _)) in rule.cells.iter_mut().zip(subjects) {
                for test in cell.iter_mut().flat_map(|cell| &mut cell.args) {
                    test.replace(&local.read().op, &subject);
                    // Spine tells a condition from a value by its `?`.
                    if test.op == Op::Holds && !test.any(&|part| *part == subject) {
                        let always = Op::Binary("=").of([subject.clone(), subject.clone()]);
                        test.args = vec![Expr::all([test.args.remove(0), always])];
                    }
                }
            }
        }
        let (policy, always_hits) =
            (table.policy, table.rules.iter().any(|rule| rule.cells.iter().all(Option::is_none)));
        let empty = match policy {
            _ if always_hits || table.default.is_some() => return self.node(table),
            Policy::Aggregate("sum") => "0",
            _ if policy.gives_list() => "an empty list",
            _ => return self.node(table),
        };
        if !self.hints.keeps_null && !self.hints.null_decisions.contains(&self.decisions.len()) {
            self.note(format_args!(
                "if no rule matches, Spine gives {empty} where DMN gives null; --null-on-no-match keeps null"
            ));
            return self.node(table);
        }
        table.policy = if policy.gives_list() { policy } else { Policy::Collect };
        let hits = self.node(table)?;
        let result = if policy.gives_list() { hits.clone() } else { Expr::call("sum", [hits.clone()]) };
        Ok(Op::If.of([hits.has_count(0), Expr::null(), result]))
    }
}

/// The types of the constants that a cell compares with.
fn constants(test: &Expr) -> Vec<Type> {
    match &test.op {
        Op::At(_) | Op::Cell(_) | Op::Compare(_) | Op::Range(_) | Op::List => {
            test.args.iter().flat_map(constants).collect()
        }
        _ => Some(Type::of_constant(test)).filter(|ty| !ty.is_any()).into_iter().collect(),
    }
}
