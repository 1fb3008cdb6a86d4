//! A table as a DMN 1.3 model: one decision, and an input for each fact.

mod cells;
mod defaults;
mod feel;
mod names;
mod notes;
mod types;
mod xml;

use cells::Entries;
pub use cells::domain;
use feel::{Level, Printed, Printer, literal};
use spine_core::date;
use spine_core::domain::{Cut, Interval, Set};
use spine_core::table::{Aggregation, Column, Output, Rule, Table, Then};
use xml::Element;

use super::{Exported, Source};
use crate::Error;

const MODEL: &str = "https://www.omg.org/spec/DMN/20191111/MODEL/";
const SPINE: &str = "urn:spine:dmn:1";

pub fn write(source: &Source) -> Result<Exported, Error> {
    let table = &*source.table;
    let mut writer = Writer { table, entries: Entries::new(table), printer: Printer::new(table) };
    let xml = writer.definitions()?.to_document().map_err(Error::in_file)?;
    Ok(Exported { bytes: xml.into_bytes(), notes: notes::of(source, &writer.printer) })
}

/// Other engines give null for a total of no hits, so its 0 is written as a default, if the output allows that value.
fn has_implied_zero(table: &Table) -> bool {
    let is_total = matches!(
        table.hit_policy.aggregation(),
        Some(Aggregation::Sum | Aggregation::Count | Aggregation::CountDistinct)
    );
    let is_any_number = |output: &Output| {
        let is_open = |(scalar, set)| types::type_ref(scalar) == "number" && domain(set).is_none();
        output.values.is_none() && output.shape.as_scalar().is_some_and(is_open)
    };
    is_total && table.default.is_none() && table.outputs.iter().all(is_any_number)
}

struct Writer<'a> {
    table: &'a Table,
    entries: Entries<'a>,
    printer: Printer<'a>,
}

impl<'a> Writer<'a> {
    fn definitions(&mut self) -> Result<Element, Error> {
        let table = self.table;
        let (mut definitions, mut inputs, mut requirements) = (Vec::new(), Vec::new(), Vec::new());
        let mut decision = names::legal(&table.id);
        for (number, fact) in (1..).zip(&table.facts.fields) {
            let failed = |why| Error::new(format_args!("the fact `{}`", fact.name), why);
            let name = self.printer.names.of(&fact.name).map_err(failed)?;
            let (id, ty) = (format!("fact_{number}"), format!("t_{name}"));
            let definition = Element::new("itemDefinition").with("name", &ty);
            definitions.push(types::define(definition, &fact.shape, &mut self.printer.names).map_err(failed)?);
            let variable = Element::new("variable").with("name", &name).with("typeRef", ty);
            inputs.push(Element::new("inputData").with("id", &id).with("name", &name).holding([variable]));
            let required = Element::new("requiredInput").with("href", format!("#{id}"));
            requirements.push(Element::new("informationRequirement").holding([required]));
            if name == decision {
                decision += " decision";
            }
        }
        let source = table.source.as_ref().map(|source| format!(". Source: {source}")).unwrap_or_default();
        let id = Some(decision.replace(' ', "_")).filter(|id| id.is_ascii() && !id.starts_with("fact_"));
        let decision = Element::new("decision")
            .with("id", id.unwrap_or_else(|| "decision".to_owned()))
            .with("name", &decision)
            .with_some("label", table.name.as_ref())
            .holding([Element::of_text("description", format!("Version {}{source}", table.version))])
            .holding([Element::new("variable").with("name", &decision)])
            .holding(requirements)
            .holding([self.decision_table()?]);
        let namespace = table.id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        Ok(Element::new("definitions")
            .with("xmlns", MODEL)
            .with("xmlns:spine", SPINE)
            .with("name", &table.id)
            .with("namespace", format!("urn:spine:table:{namespace}"))
            .with("exporter", "Spine")
            .holding(definitions)
            .holding(inputs)
            .holding([decision]))
    }

    fn decision_table(&mut self) -> Result<Element, Error> {
        let table = self.table;
        let aggregation = table.hit_policy.aggregation();
        let function = aggregation.map(|by| match by {
            Aggregation::Sum => "SUM",
            Aggregation::Min => "MIN",
            Aggregation::Max => "MAX",
            Aggregation::Count | Aggregation::CountDistinct => "COUNT",
        });
        let mut parts = Vec::new();
        for column in self.entries.columns().map(|column| &table.columns[column]).collect::<Vec<_>>() {
            parts.push(self.input(column).map_err(|why| Error::new(format_args!("the input `{}`", column.name), why))?);
        }
        for (index, output) in table.outputs.iter().enumerate() {
            let default = table.default.as_ref().map(|default| &default[index]);
            let failed = |why| Error::new(format_args!("the output `{}`", output.name), why);
            parts.push(self.output(output, default).map_err(failed)?);
        }
        let is_annotated = table.rules.iter().any(|rule| rule.annotation.is_some());
        parts.extend(is_annotated.then(|| Element::new("annotation").with("name", "Note")));
        for (number, rule) in (1..).zip(&table.rules) {
            let annotation = Element::of_feel("annotationEntry", rule.annotation.clone().unwrap_or_default());
            let entries = self.rule(rule).map_err(|why| Error::new(format_args!("rule {number}"), why))?;
            parts.push(Element::new("rule").holding(entries).holding(is_annotated.then_some(annotation)));
        }
        Ok(Element::new("decisionTable")
            .with("hitPolicy", if aggregation.is_some() { "COLLECT" } else { table.hit_policy.name() })
            .with_some("aggregation", function)
            .with_some("spine:hitPolicy", (function == Some("COUNT")).then(|| table.hit_policy.name()))
            .holding(parts))
    }

    fn input(&mut self, column: &'a Column) -> Printed<Element> {
        let (formula, shape) = (&column.formula, column.ty.shape(&column.name));
        let expression = Element::of_feel("inputExpression", self.printer.print(&formula.expr, Level::Open)?)
            .with_some("typeRef", shape.as_scalar().map(|(scalar, _)| types::type_ref(scalar)));
        let in_force = self.days_in_force().filter(|_| column.is_date);
        let values = in_force.as_ref().or(formula.check.as_ref()).and_then(domain);
        let values = values.map(|tests| if formula.expr.nullable { tests + ", null" } else { tests });
        let values = values.map(|tests| Element::of_feel("inputValues", tests));
        Ok(Element::new("input").with("label", &column.name).holding([expression]).holding(values))
    }

    /// The dates on which every constant has a value. The formulas take that for granted.
    fn days_in_force(&self) -> Option<Set> {
        let dated = self.table.dated.as_ref()?;
        let first = dated.constants.iter().filter_map(|constant| constant.first_day()).max()?;
        let Set::Ordered(days) = &dated.day.formula()?.set else { return None };
        let low = Cut::before(date::to_days(first).into());
        Some(Set::Ordered(days.restrict([Interval { low, ..Interval::ALL }])))
    }

    fn output(&mut self, output: &Output, default: Option<&'a Then>) -> Printed<Element> {
        let scalar = output.shape.as_scalar();
        // In a ranked table, an output with any `outputValues` takes part in the ranking.
        let range = scalar.filter(|_| !self.table.hit_policy.is_ranked()).and_then(|(_, set)| domain(set));
        let listed = output.values.as_ref().map(|values| values.iter().map(literal).collect::<Vec<_>>().join(", "));
        let values = listed.or(range).map(|tests| if output.shape.nullable { tests + ", null" } else { tests });
        let default = match default {
            Some(then) => Some(self.result("defaultOutputEntry", then)?),
            None if has_implied_zero(self.table) => {
                Some(Element::of_feel("defaultOutputEntry", "0".to_owned()).with("spine:implied", "true"))
            }
            None => None,
        };
        Ok(Element::new("output")
            .with("name", self.printer.names.of(&output.name)?)
            .with_some("typeRef", scalar.map(|(scalar, _)| types::type_ref(scalar)))
            .holding(values.map(|tests| Element::of_feel("outputValues", tests)))
            .holding(default))
    }

    fn rule(&mut self, rule: &'a Rule) -> Printed<Vec<Element>> {
        let mut entries = Vec::new();
        for column in self.entries.columns() {
            entries.push(Element::of_feel("inputEntry", self.entries.entry(rule, column, &mut self.printer)?));
        }
        for then in &rule.then {
            entries.push(self.result("outputEntry", then)?);
        }
        Ok(entries)
    }

    fn result(&mut self, element: &'static str, then: &'a Then) -> Printed<Element> {
        let feel = match then {
            Then::Literal(value) => literal(value),
            Then::Computed(formula) => self.printer.print(&formula.expr, Level::Open)?,
        };
        Ok(Element::of_feel(element, feel))
    }
}
