//! The rows of a grid. Each cell carries its column's name, for where the cells are stacked.

use std::ops::Range;

use maud::{Markup, Render, html};
use spine_core::table::{Column, Standing, Then};

use super::{Grid, width};
use crate::values::{inline, literal};
use crate::{Text, words};

impl<'a> Grid<'a> {
    fn inputs(&self) -> impl Iterator<Item = (usize, &'a Column)> {
        self.table.columns.iter().enumerate().filter(|(_, column)| column.is_in_grid())
    }

    fn has_notes(&self) -> bool {
        self.table.rules.iter().any(|rule| rule.annotation.is_some())
    }

    fn is_drawn(&self, number: usize) -> bool {
        self.table.rules.len() <= self.most_rules || self.matched.rules.range(number - 1..=number + 1).next().is_some()
    }

    fn head(&self, has_notes: bool) -> Markup {
        html! {
            tr {
                th scope="col" { "Rule" }
                @for (_, column) in self.inputs() {
                    th scope="col" {
                        small { "when" } (Text(&column.name))
                        @if column.formula.text != column.name && !column.is_step {
                            code { (words::formula(&column.formula.text)) }
                        }
                    }
                }
                @for output in &self.table.outputs {
                    th.output scope="col" { small { "then" } (Text(&output.name)) }
                }
                @if has_notes { th scope="col" { "Note" } }
            }
            @if let Some(columns) = self.columns.filter(|_| self.inputs().next().is_some()) {
                tr.case {
                    th scope="row" { "This case" }
                    @for (place, column) in self.inputs() {
                        td data-label=(Text(&column.name)) {
                            @if let Some(found) = columns.get(&column.name) {
                                (inline(found, &self.format.column(place)))
                            }
                        }
                    }
                    td colspan=(self.table.outputs.len() + usize::from(has_notes)) {}
                }
            }
        }
    }

    fn rule(&self, number: usize, has_notes: bool) -> Markup {
        let (rule, is_matched) = (&self.table.rules[number - 1], self.matched.rules.contains(&number));
        let standing = self.standings.get(number - 1).copied();
        html! {
            tr class=[is_matched.then_some("matched")] {
                (self.row_heading(number, number, is_matched))
                @for (place, column) in self.inputs() {
                    @if let Some(cell) = self.table.cell(rule, place) {
                        @let rules_out = standing == Some(Standing::RuledOut(place));
                        td class=[rules_out.then_some("ruled-out")] data-label=(Text(&column.name)) {
                            @if rules_out { span role="img" aria-label="ruled out by" { "✗\u{A0}" } }
                            (words::cell(cell))
                        }
                    } @else {
                        td.any { "-" }
                    }
                }
                (self.outputs(&rule.then))
                @if has_notes { td.note { (Text(rule.annotation.as_deref().unwrap_or_default())) } }
            }
        }
    }

    fn row_heading(&self, name: impl Render, number: usize, is_matched: bool) -> Markup {
        html! {
            th scope="row" {
                (name)
                @if is_matched { " " span.mark.verdict { "matched" } }
                @if self.standings.get(number - 1) == Some(&Standing::AlsoMatches) { " " span.mark { "also matches" } }
                @for flag in self.flags.get(&number).into_iter().flatten() { " " span.mark.flag { (flag) } }
            }
        }
    }

    pub(super) fn part(&self, numbers: Range<usize>) -> Markup {
        let (table, has_notes, inputs) = (self.table, self.has_notes(), self.inputs().count());
        let (is_last, numbers) = (numbers.end > table.rules.len(), Vec::from_iter(numbers));
        let drawn = numbers.iter().filter(|number| self.is_drawn(**number)).map(|number| &table.rules[number - 1]);
        html! {
            div class={ "rules " (width::class(table, &Vec::from_iter(drawn), has_notes)) } {
                table.grid {
                    caption {
                        b { (Text(table.name.as_ref().unwrap_or(&table.id))) } " "
                        span.quiet { "version " (Text(&table.version)) ", " (table.hit_policy.name()) }
                    }
                    thead { (self.head(has_notes)) }
                    tbody {
                        @for run in numbers.chunk_by(|&a, &b| !self.is_drawn(a) && !self.is_drawn(b)) {
                            @if let [number] = run {
                                (self.rule(*number, has_notes))
                            } @else {
                                tr.left-out {
                                    td colspan=(1 + inputs + table.outputs.len() + usize::from(has_notes)) {
                                        "Rules " (run[0]) " to " (run[run.len() - 1]) " are not shown"
                                    }
                                }
                            }
                        }
                        @if let Some(default) = table.default.as_ref().filter(|_| is_last) {
                            tr class=[self.matched.is_default.then_some("matched")] {
                                (self.row_heading("Default", table.rules.len() + 1, self.matched.is_default))
                                @if inputs > 0 { td.otherwise colspan=(inputs) { "no rule matches" } }
                                (self.outputs(default))
                                @if has_notes { td {} }
                            }
                        }
                    }
                }
            }
        }
    }

    fn outputs(&self, row: &[Then]) -> Markup {
        html! {
            @for (output, then) in self.table.outputs.iter().zip(row) {
                td.output data-label=(Text(&output.name)) {
                    @match then {
                        Then::Literal(value) => (literal(value, &self.format.outputs.field(&output.name))),
                        Then::Computed(formula) => { i { "=\u{A0}" (words::formula(&formula.text)) } }
                    }
                }
            }
        }
    }
}
