//! What a table works out apart from its rules: its date, its steps, and the outputs of a calculation.

use maud::{Markup, Render, html};
use spine_core::json::Json;
use spine_core::table::{Table, Then};

use crate::{Text, value};

pub struct Worksheet<'a> {
    pub table: &'a Table,
    /// The case's value for each column, by name.
    pub columns: Option<Json<'a>>,
}

struct Line<'a> {
    /// The word before its name.
    kind: &'static str,
    name: &'a str,
    formula: String,
    value: Option<Json<'a>>,
}

impl<'a> Worksheet<'a> {
    fn lines(&self) -> Vec<Line<'a>> {
        let table = self.table;
        let mut lines = Vec::new();
        for column in table.columns.iter().filter(|column| !column.is_hidden) {
            if column.is_date || column.is_step || table.is_calculation {
                lines.push(Line {
                    kind: if column.is_date { "date" } else { "let" },
                    name: &column.name,
                    formula: column.formula.text.clone(),
                    value: self.columns.and_then(|columns| columns.get(&column.name)),
                });
            }
        }
        lines.sort_by_key(|line| line.kind != "date");
        if table.is_calculation {
            for (output, then) in table.outputs.iter().zip(table.results().flatten()) {
                let formula = match then {
                    Then::Literal(literal) => literal.to_string(),
                    Then::Computed(formula) => formula.text.clone(),
                };
                lines.push(Line { kind: "then", name: &output.name, formula, value: None });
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
                div.scroll tabindex="0" role="region" aria-label={ "The steps of " (Text(&self.table.id)) } {
                    table.worksheet {
                        thead { tr {
                            th scope="col" { "Step" }
                            th scope="col" { "Is" }
                            @if has_values { th scope="col" { "This case" } }
                        } }
                        tbody {
                            @for line in lines {
                                tr {
                                    th scope="row" { small.quiet { (line.kind) } " " (Text(line.name)) }
                                    td { code.string { (Text(line.formula.trim())) } }
                                    @if has_values { td { @if let Some(found) = line.value { (value(found)) } } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
