//! The rules that decided a case, each as sentences with the case's own values.

use maud::{Markup, html};
use spine_core::feel::cell::Cell;
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::table::{HitPolicy, Rule, Then};
use spine_core::text::counted;
use spine_core::value::Value;
use spine_project::wording::Condition;

use super::step::{Ruling, Step};
use crate::Text;
use crate::values::{inline, literal, pair};
use crate::words;

/// A table that collects may match any number of rules. The grid marks them all.
const MOST_RULES: usize = 50;

impl<'a> Step<'a> {
    /// Counted from 1.
    pub fn rule(&self, number: usize) -> Option<&'a Rule> {
        self.table.rules.get(number.checked_sub(1)?)
    }

    pub fn why(&self, ruling: &Ruling<'_>) -> Markup {
        let mut rules = ruling.rules.clone();
        if self.table.hit_policy == HitPolicy::OutputOrder {
            let ranked = self.table.precedence().into_iter().map(|place| place as usize + 1);
            rules = ranked.filter(|number| ruling.rules.binary_search(number).is_ok()).collect();
        }
        let (told, untold) = rules.split_at(rules.len().min(MOST_RULES));
        html! {
            @if !rules.is_empty() { (self.combination()) }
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
            (self.precedence(ruling))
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
            let is_fallback = self.table.hit_policy == HitPolicy::Priority;
            return html! { p.quiet { "It matches every case." } @if is_fallback { p { (self.tested(ruling)) } } };
        }
        let value_of = |name: &str| self.value_of(ruling, name);
        html! {
            ul {
                @for (place, column, cell) in cells {
                    @let format = self.format.column(place);
                    @let asked = words::phrase_for_case(&Condition::of(self.table, column, cell).words(), &format, value_of);
                    li {
                        bdi.name { (Text(&column.name)) } " "
                        @match ruling.column(&column.name) {
                            Some(value) => {
                                @if value.is_null() { "has " } @else { "is " }
                                b { (inline(value, &format)) }
                                @if !names_just(cell, value.is_null()) { ", which " (asked) }
                            }
                            None => (asked),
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

/// Whether the case's own value says all that the cell does: it is the cell's one value, or a null that the cell lists.
fn names_just(cell: &Cell, is_null: bool) -> bool {
    let is_one_value = matches!(cell.tests[..], [Test::Compare(Comparison::Equal, _)]);
    let lists_null = cell.tests.contains(&Test::Compare(Comparison::Equal, Value::Null));
    !cell.negated && (is_one_value || is_null && lists_null)
}
