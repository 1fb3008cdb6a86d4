//! What a table works out apart from its rules: its date, its steps, and the outputs of a calculation.

use maud::{Markup, Render, html};
use spine_core::json::Json;
use spine_core::table::{Column, Table, Then};

use crate::format::TableFormat;
use crate::values::{absent, inline, literal};
use crate::{Text, words};

pub struct Worksheet<'a> {
    pub table: &'a Table,
    pub format: &'a TableFormat<'a>,
    /// The case's value for each column, by name.
    pub columns: Option<Json<'a>>,
    /// Whether the outputs of a calculation are among its lines.
    pub has_outputs: bool,
}

struct Line<'a> {
    /// The word before its name, unless it is a step.
    kind: Option<&'static str>,
    name: &'a str,
    formula: Markup,
    value: Option<Markup>,
    /// Why it has no value, where other lines have one.
    instead: &'static str,
}

impl<'a> Worksheet<'a> {
    fn lines(&self) -> Vec<Line<'a>> {
        let table = self.table;
        let is_listed = |column: &Column| column.is_date || column.is_step || table.is_calculation;
        let mut columns: Vec<_> = table.columns.iter().enumerate().collect();
        columns.retain(|(_, column)| !column.is_hidden && is_listed(column));
        columns.sort_by_key(|(_, column)| !column.is_date);

        let mut lines = Vec::new();
        for (place, column) in columns {
            let value = self.columns.and_then(|columns| columns.get(&column.name));
            lines.push(Line {
                kind: column.is_date.then_some("date"),
                name: &column.name,
                formula: words::formula_of(column),
                value: value.map(|value| inline(value, &self.format.column(place))),
                instead: if column.is_shown() { "for each item" } else { "not recorded" },
            });
        }
        if table.is_calculation && self.has_outputs {
            for (output, then) in table.outputs.iter().zip(table.results().flatten()) {
                let formula = match then {
                    Then::Literal(value) => literal(value, &self.format.outputs.field(&output.name)),
                    Then::Computed(formula) => words::formula(&formula.text),
                };
                lines.push(Line { kind: Some("output"), name: &output.name, formula, value: None, instead: "" });
            }
        }
        lines
    }
}

impl Render for Worksheet<'_> {
    fn render(&self) -> Markup {
        let lines = self.lines();
        let has_values = lines.iter().any(|line| line.value.is_some());
        html! {
            @if !lines.is_empty() {
                div.sheet {
                    table.worksheet aria-label={ "The steps of " (Text(&self.table.id)) } {
                        thead { tr {
                            th scope="col" { "Step" }
                            @if has_values { th scope="col" { "This case" } }
                            th scope="col" { "Formula" }
                        } }
                        tbody {
                            @for line in lines {
                                tr {
                                    th scope="row" {
                                        @if let Some(kind) = line.kind { small.quiet { (kind) } " " }
                                        (Text(line.name))
                                    }
                                    @if has_values { td.figure { (line.value.unwrap_or_else(|| absent(line.instead))) } }
                                    td.long { code.formula { (line.formula) } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
