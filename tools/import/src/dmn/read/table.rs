//! Decision tables.

use spine_core::table::{Aggregation, HitPolicy};

use super::Reader;
use super::item_definitions::constrained;
use crate::Error;
use crate::dmn::engine::Engine;
use crate::dmn::feel::{self, CELL_INPUT, Expr, Op, Var};
use crate::dmn::model::{Column, Output, Rule, Table};
use crate::dmn::types::Scalar;
use crate::dmn::xml::{Element, collapse};
use crate::draft::Literal;

impl<'a> Reader<'a> {
    pub fn table(&mut self, element: Element<'a>) -> Result<Table, Error> {
        let policy = policy(element)?;
        if let Some(aggregation) = element.attribute("aggregation").filter(|_| policy.aggregation().is_none()) {
            self.note(
                element,
                format_args!("`aggregation=\"{aggregation}\"` is passed over, since only COLLECT has one"),
            );
        }
        let inputs = element.children("input").map(|input| self.column(input)).collect::<Result<Vec<_>, _>>()?;
        let clauses: Vec<_> = element.children("output").collect();
        let outputs = clauses.iter().map(|&one| self.output(one, clauses.len())).collect::<Result<Vec<_>, _>>()?;
        match policy {
            _ if outputs.is_empty() => return Err(element.error("it has no <output>")),
            HitPolicy::Aggregate(_) if outputs.len() > 1 => {
                return Err(element.error("a table with an `aggregation` can have only one <output>"));
            }
            _ => {}
        }
        let subject = |input: Element<'a>| input.foreign_attribute("inputVariable").unwrap_or(CELL_INPUT);
        let subjects: Vec<_> = element.children("input").map(subject).collect();
        let rules = element.children("rule").map(|rule| self.rule(rule, &subjects, outputs.len()));
        let rules = rules.collect::<Result<_, _>>()?;
        // `spine export` marks a default that only spells out what the hit policy gives in Spine.
        let is_written = |default: &Element<'a>| default.foreign_attribute("implied") != Some("true");
        let defaults = clauses.iter().map(|one| one.child("defaultOutputEntry").filter(is_written));
        let defaults = defaults.map(|default| default.map_or(Ok(None), |default| self.entry(default)));
        let defaults = defaults.collect::<Result<Vec<_>, _>>()?;
        let default = defaults.iter().any(Option::is_some).then(|| defaults.into_iter().map(or_null).collect());
        let mut table = Table { policy, inputs, outputs, rules, default, place: element.place() };
        match policy {
            HitPolicy::Aggregate(Aggregation::Count) => self.count_as_engine(&mut table, element)?,
            HitPolicy::Aggregate(_) => {}
            _ if self.engine == Engine::Camunda7 => convert_to_text(&mut table),
            _ => {}
        }
        Ok(table)
    }

    /// Spine's COUNT passes over nulls. Camunda 8 counts every rule that matches, Camunda 7 those
    /// whose output is not left empty, and Drools the distinct outputs.
    fn count_as_engine(&self, table: &mut Table, element: Element<'a>) -> Result<(), Error> {
        if self.engine == Engine::Drools {
            if let Some(rule) = table.rules.iter().find(|rule| rule.then[0].is_null()) {
                return Err(rule.place.error("Drools counts a null output as a value: give the rule an output"));
            }
            table.policy = HitPolicy::Aggregate(Aggregation::CountDistinct);
        }
        let has_value = |rule: &Rule| rule.then[0].literal().is_some() && !rule.then[0].is_null();
        if !self.engine.is_camunda() || table.rules.iter().all(has_value) {
            return Ok(());
        }
        table.outputs[0].ty = Scalar::Number.into();
        for (rule, element) in table.rules.iter_mut().zip(element.children("rule")) {
            let is_empty = self.text(element.required_child("outputEntry")?)?.trim().is_empty();
            if self.engine == Engine::Camunda8 || !is_empty {
                rule.then[0] = Expr::number(1);
            }
        }
        Ok(())
    }

    fn column(&mut self, input: Element<'a>) -> Result<Column, Error> {
        let element = input.required_child("inputExpression")?;
        // With no expression to set it, Camunda 7 leaves the column's variable as the caller gave it.
        let variable = input.foreign_attribute("inputVariable").filter(|name| *name != CELL_INPUT);
        let variable = || variable.map(|name| located(Var::Free(collapse(name)).into(), element));
        let value = self.entry(element)?.or_else(variable).ok_or_else(|| element.error("the expression is empty"))?;
        let name = path_name(value.bare()).or(input.attribute("label").map(collapse));
        Ok(Column {
            name: name.unwrap_or_else(|| "input".to_owned()),
            value,
            ty: constrained(self.types.of(element)?, input.child("inputValues"))?,
            place: element.place(),
        })
    }

    fn output(&mut self, element: Element<'a>, of: usize) -> Result<Output, Error> {
        let name = match element.name() {
            None if of > 1 => return Err(element.error("it has no `name`, which each of several outputs needs")),
            None => Table::VALUE.to_owned(),
            Some(_) => element.required_name()?,
        };
        let ty = constrained(self.types.of(element)?, element.child("outputValues"))?;
        Ok(Output { name, ty, place: element.place() })
    }

    fn entry(&mut self, element: Element<'a>) -> Result<Option<Expr>, Error> {
        Ok(self.expression(element)?.map(|expr| located(expr, element)))
    }

    fn cell(&mut self, entry: Element<'a>, subject: &str) -> Result<Option<Expr>, Error> {
        let text = self.text(entry)?;
        let is_juel = self.is_juel(entry) && !text.trim().is_empty();
        // In JUEL a cell is one condition, so `not(...)` in it is no list of tests.
        let text = if is_juel { format!("({})", self.translated(entry, &text)?) } else { text };
        let mut cell = feel::unary_tests(&text, &mut self.names, &[subject]).map_err(|why| entry.error(why))?;
        for test in cell.iter_mut().flat_map(|cell| &mut cell.args).filter(|test| is_juel && test.op != Op::Holds) {
            *test = Op::Holds.of([test.clone()]);
        }
        Ok(cell)
    }

    fn rule(&mut self, element: Element<'a>, subjects: &[&str], outputs: usize) -> Result<Rule, Error> {
        for (tag, expected) in [("inputEntry", subjects.len()), ("outputEntry", outputs)] {
            let found = element.children(tag).count();
            if found != expected {
                return Err(element.error(format!("it has {found} <{tag}>, and the table needs {expected}")));
            }
        }
        let mut cells = Vec::new();
        for (entry, subject) in element.children("inputEntry").zip(subjects) {
            cells.push(self.cell(entry, subject)?.map(|cell| located(cell, entry)));
        }
        let then = element.children("outputEntry").map(|entry| self.entry(entry).map(or_null));
        let notes = element.children("annotationEntry").filter_map(|entry| entry.child("text"));
        let notes = element.children("description").chain(notes).map(|note| note.text().trim().to_owned());
        let annotation = notes.filter(|note| !note.is_empty()).reduce(|all, note| format!("{all}; {note}"));
        Ok(Rule { cells, then: then.collect::<Result<_, _>>()?, annotation, place: element.place() })
    }
}

/// Camunda 7 turns whatever a `string` output gives into text. Java's spelling of a boolean and of a
/// whole number is certain, and planning refuses the rest.
fn convert_to_text(table: &mut Table) {
    for rule in &mut table.rules {
        for (then, output) in rule.then.iter_mut().zip(&table.outputs) {
            let text = match then.literal() {
                _ if output.ty.scalar() != Some(Scalar::String) => continue,
                Some(Literal::Boolean(value)) => value.to_string(),
                Some(Literal::Number(value)) if value.is_integer() => value.normalize().to_string(),
                _ => continue,
            };
            *then = Literal::Text(text).into();
        }
    }
}

/// Constants cannot be at fault in planning, and a large table has many.
fn located(expr: Expr, element: Element<'_>) -> Expr {
    let can_fail = expr.any(&|part| matches!(part.op, Op::Var(_) | Op::Call(..) | Op::Function(_) | Op::Temporal(_)));
    if can_fail { Op::At(element.place()).of([expr]) } else { expr }
}

fn or_null(entry: Option<Expr>) -> Expr {
    entry.unwrap_or_else(Expr::null)
}

fn path_name(expr: &Expr) -> Option<String> {
    match &expr.op {
        Op::Var(Var::Free(name)) | Op::Field(name) => Some(name.clone()),
        _ => None,
    }
}

fn policy(table: Element<'_>) -> Result<HitPolicy, Error> {
    let (name, aggregation) = (table.attribute("hitPolicy").unwrap_or("UNIQUE"), table.attribute("aggregation"));
    // Editors leave it behind when the policy is changed.
    let aggregation = aggregation.filter(|_| name.eq_ignore_ascii_case("COLLECT"));
    let written = aggregation.map_or(name.to_owned(), |aggregation| format!("{name} {aggregation}"));
    // `spine export` marks the kind of COUNT that DMN has no name for.
    if aggregation == Some("COUNT") && table.foreign_attribute("hitPolicy") == Some("COLLECT COUNT DISTINCT") {
        return Ok(HitPolicy::Aggregate(Aggregation::CountDistinct));
    }
    let found = HitPolicy::named(&written).filter(|policy| policy.aggregation() != Some(Aggregation::CountDistinct));
    found.ok_or_else(|| table.error(format!("DMN has no hit policy `{written}`")))
}
