//! Decision tables.

use spine_core::table::{Aggregation, HitPolicy};

use super::scope::{Binding, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{Binder, Expr, Op, SUBJECT, Var};
use crate::dmn::model::{Column, Output, Rule, Table};
use crate::dmn::types::{Scalar, Type};

impl<'m> Planner<'m> {
    /// `wanted` is the type that is declared for the result.
    pub(super) fn table(&mut self, table: &'m Table, wanted: &Type, scope: &Scope) -> Planned {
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
            let known_facts = self.plan.facts.len();
            let ty = self.at(&output.place, |planner| planner.output(table, index, wanted, &mut planned, scope))?;
            self.refuse_outputs_as_facts(table, known_facts)?;
            fields.push((output.name.clone(), ty));
        }
        let row = if fields.len() == 1 { fields.remove(0).1 } else { Type::object(fields) };
        let ty = match table.policy {
            HitPolicy::Aggregate(Aggregation::Sum | Aggregation::Count | Aggregation::CountDistinct) => {
                Scalar::Number.into()
            }
            policy if policy.is_listing() => Type::list_of(row),
            _ => row,
        };
        let expr = self.at(&table.place, |planner| {
            planner.check_policy(&planned)?;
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
        scope: &Scope,
    ) -> Planned<(Binder, Type)> {
        let column = &table.inputs[index];
        let value = self.walk(&column.value, scope)?;
        let constants: Vec<_> = table.cells(index).flat_map(constants).collect();
        let tested = Type::join(constants.iter()).unconstrained();
        let mut ty = if self.is_overruled(&column.ty, &tested) { tested.clone() } else { column.ty.clone() };
        self.widen(&mut ty, &Type::join(constants.iter()));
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
                let plan = |planner: &mut Self| planner.cell(&subject, cell.bare(), &inner);
                self.at(place, |planner| planner.uncertain(plan))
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
        scope: &Scope,
    ) -> Planned<Type> {
        let output = &table.outputs[index];
        let values = table.results(index).map(|result| self.uncertain(|planner| planner.walk(result, scope)));
        let mut values = values.collect::<Planned<Vec<_>>>()?;
        let found = Type::join(values.iter().map(|value| &value.ty));
        if self.model.engine == Engine::Camunda7 && !matches!(table.policy, HitPolicy::Aggregate(_)) {
            self.refuse_conversion_to_text(output, &values)?;
        }
        let row = wanted.item().filter(|_| table.policy.is_listing()).unwrap_or(wanted);
        let wanted = if table.outputs.len() == 1 { row.clone() } else { row.field(&output.name) };
        let mut ty = match output.ty.item() {
            Some(item) if table.policy.is_listing() && found.item().is_none() => item.clone(),
            _ if self.is_overruled(&output.ty, &found) => Type::default(),
            _ => output.ty.clone(),
        };
        if !table.policy.is_ranked() {
            self.widen(&mut ty, &found);
        }
        if !matches!(table.policy, HitPolicy::Aggregate(_)) && !wanted.conflicts_with(&found) {
            ty.kind = ty.clone().or(wanted.unconstrained()).kind;
            if table.policy.is_ranked() && ty.allowed.is_empty() {
                ty.allowed = wanted.allowed;
            }
        }
        if ty.is(Scalar::DateTime) {
            let dates = values.iter_mut().filter(|value| value.ty.is(Scalar::Date));
            dates.for_each(|value| *value = self.at_midnight(value.clone()));
        }
        // A node enforces the constraints on a single value itself.
        if self.is_certain && (ty.scalar().is_some() || ty.is_any()) {
            values.iter().for_each(|value| self.expect(&value.expr, ty.unconstrained()));
        } else {
            values = values.into_iter().map(|value| self.coerce(value, &ty)).collect::<Planned<_>>()?;
        }
        let found = Type::join(values.iter().map(|value| &value.ty));
        let rows = planned.rules.iter_mut().map(|rule| &mut rule.then).chain(&mut planned.default);
        let is_row = !self.is_certain && (table.outputs.len() > 1 || table.policy.is_listing());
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

    /// Camunda's modeller offers a column's values as choices, and its engine holds nothing to them.
    fn widen(&mut self, declared: &mut Type, used: &Type) {
        let lists_values = declared.values().is_some() && used.values().is_some() && !declared.conflicts_with(used);
        if self.model.engine.is_camunda() && lists_values && !used.is_within(declared) {
            self.note("the rules have values that it does not list, and Camunda does not enforce the list, so that is left out");
            declared.allowed = [].into();
        }
    }

    /// In DMN, the outputs of a rule do not see each other. One that reads its own name does read a fact.
    fn refuse_outputs_as_facts(&self, table: &Table, known_facts: usize) -> Planned<()> {
        for fact in &self.plan.facts[known_facts..] {
            let name = &fact.name;
            let Some(output) = table.outputs.iter().position(|output| output.name == *name) else { continue };
            if !table.results(output).any(|result| result.mentions(name)) {
                return Err(fact.place.error(format!(
                    "`{name}` is another output of this table, which an output cannot read: repeat its \
                     expression, or for a fact add an <inputData> of that name"
                )));
            }
        }
        Ok(())
    }

    fn refuse_conversion_to_text(&self, output: &Output, values: &[Value]) -> Planned<()> {
        let is_text = output.ty.scalar() == Some(Scalar::String);
        let Some(value) = values.iter().find(|value| is_text && output.ty.conflicts_with(&value.ty)) else {
            return Ok(());
        };
        Err(self.place.error(format!(
            "it is declared as string but gives a {}, which Camunda 7 turns into text: correct its type, or give text",
            value.ty.describe()
        )))
    }

    fn check_policy(&mut self, table: &Table) -> Planned<()> {
        if table.policy == HitPolicy::Aggregate(Aggregation::Count) && self.model.engine == Engine::Other {
            self.note(
                "COUNT counts the rules that match and give an output; \
                 for an engine that counts distinct outputs, write COLLECT COUNT DISTINCT",
            );
        }
        if !table.policy.is_ranked() {
            return Ok(());
        }
        let ranks_by_tests = |output: &&Output| output.ty.allowed.len() > 1 && output.ty.values().is_none();
        if let Some(output) = table.outputs.iter().find(ranks_by_tests) {
            let message = "its allowed values rank the rules, so they must be plain numbers, strings or booleans";
            return Err(output.place.error(message));
        }
        if table.outputs.iter().all(|output| output.ty.values().is_none()) {
            self.note("no output lists its values, so the rules rank in their own order");
        }
        Ok(())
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
        self.node_with_no_hits(table)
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
