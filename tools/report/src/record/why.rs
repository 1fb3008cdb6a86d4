//! The rules that decided a case, each as sentences with the case's own values.

use maud::{Markup, html};
use spine_core::table::{HitPolicy, Rule, Then};
use spine_core::text::counted;

use super::step::{Ruling, Step};
use crate::Text;
use crate::values::{inline, literal, pair};
use crate::words::{self, Condition};

/// A table that collects may match any number of rules. The grid marks them all.
const MOST_RULES: usize = 50;

impl<'a> Step<'a> {
    /// Counted from 1.
    pub fn rule(&self, number: usize) -> Option<&'a Rule> {
        self.table.rules.get(number.checked_sub(1)?)
    }

    pub fn why(&self, ruling: &Ruling<'_>) -> Markup {
        let (told, untold) = ruling.rules.split_at(ruling.rules.len().min(MOST_RULES));
        html! {
            @for (number, rule) in told.iter().filter_map(|number| Some((number, self.rule(*number)?))) {
                div.why {
                    p {
                        span.mark.verdict { "Rule " (number) }
                        @if let Some(note) = &rule.annotation { " " bdi { (Text(note)) } }
                    }
                    (self.conditions(rule, ruling))
                    @if self.table.hit_policy.is_collecting() { (self.contribution(rule)) }
                }
            }
            @if !untold.is_empty() { p.quiet { (counted(untold.len(), "more rule")) " matched." } }
            @if ruling.rules.is_empty() {
                div.why {
                    @if ruling.is_default { p { span.mark.verdict { "Default" } " No rule matched." } }
                    @else { p { "No rule matched." } }
                    p { (self.tested(ruling)) }
                }
            }
        }
    }

    fn value_of(&self, ruling: &Ruling<'_>, name: &str) -> Option<Markup> {
        Some(inline(ruling.column(name)?, &self.column_format(name)?))
    }

    fn conditions(&self, rule: &Rule, ruling: &Ruling<'_>) -> Markup {
        let columns = self.table.columns.iter().enumerate().filter(|(_, column)| column.is_in_grid());
        let cells: Vec<_> =
            columns.filter_map(|(place, column)| Some((place, column, self.table.cell(rule, place)?))).collect();
        if cells.is_empty() {
            if self.table.hit_policy == HitPolicy::First && self.table.rules.len() > 1 {
                return html! { p { "No earlier rule matched." } p { (self.tested(ruling)) } };
            }
            return html! { p.quiet { "It matches every case." } };
        }
        let value_of = |name: &str| self.value_of(ruling, name);
        html! {
            ul {
                @for (place, column, cell) in cells {
                    @let format = self.format.column(place);
                    @let condition = Condition { column, cell, format: &format, value_of: &value_of };
                    li {
                        bdi.name { (Text(&column.name)) } " "
                        @match ruling.column(&column.name) {
                            Some(value) => {
                                @if value.is_null() { "has " } @else { "is " }
                                b { (inline(value, &format)) }
                                @if !condition.is_one_value() { ", which " (condition.words()) }
                            }
                            None => (condition.words()),
                        }
                        @if !column.is_step && column.formula.text != column.name { (words::source(&column.formula.text)) }
                    }
                }
            }
        }
    }

    /// What one rule adds to a table that collects.
    fn contribution(&self, rule: &Rule) -> Markup {
        html! {
            p.pairs {
                span.quiet role="img" aria-label="gives" { "→" } " "
                @for (output, then) in self.table.outputs.iter().zip(&rule.then) {
                    (pair(&output.name, match then {
                        Then::Literal(value) => literal(value, &self.format.outputs.field(&output.name)),
                        Then::Computed(formula) => html! { code.formula { "=\u{A0}" (words::formula(&formula.text)) } },
                    }))
                }
            }
        }
    }

    /// The values that the rules were tried on.
    fn tested(&self, ruling: &Ruling<'_>) -> Markup {
        html! {
            span.pairs {
                @for column in self.table.columns.iter().filter(|column| column.is_in_grid()) {
                    @if let Some(value) = self.value_of(ruling, &column.name) { (pair(&column.name, value)) }
                }
            }
        }
    }
}
