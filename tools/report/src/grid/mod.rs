//! A decision table as a grid.

mod width;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use maud::{Markup, Render, html};
use spine_core::json::{self, Json};
use spine_core::table::{Column, Reasons, Standing, Table, Then};
use spine_runtime::workflow::view::{EntryKind, VerdictView};

use crate::format::TableFormat;
use crate::values::{inline, literal};
use crate::worksheet::Worksheet;
use crate::{Text, with_parsed, words};

/// A browser lays out only the parts that are open, so a long table is cut into parts of this many rules.
const PART: usize = 200;

/// The rows that decided a case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Matched {
    /// Counted from 1.
    pub rules: BTreeSet<usize>,
    pub is_default: bool,
}

/// Start from [`Grid::new`], and set what is known.
pub struct Grid<'a> {
    pub table: &'a Table,
    pub format: TableFormat<'a>,
    pub matched: Matched,
    /// The case's value for each column, by name, as a record's `columns` holds them.
    pub columns: Option<Json<'a>>,
    /// Past this many rules, only the matched ones and their neighbours are drawn.
    pub most_rules: usize,
    /// One for each rule, or none.
    pub standings: &'a [Standing],
    /// Words of warning, by rule. The default comes after the last.
    pub flags: BTreeMap<usize, Vec<&'static str>>,
}

impl Matched {
    /// For a `for_each` node, those of all its items.
    pub fn of(node: &EntryKind<'_>) -> Self {
        let mut matched = Self::default();
        for verdict in node.verdicts() {
            matched.rules.extend(verdict.rules().map(|rule| rule as usize));
            matched.is_default |= verdict.is_default();
        }
        matched
    }
}

impl<'a> Grid<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (matched, flags) = (Matched::default(), BTreeMap::new());
        let format = TableFormat::default();
        Self { table, format, matched, columns: None, most_rules: usize::MAX, standings: &[], flags }
    }

    /// As a node's entry in a record says that it decided.
    pub fn of_entry(table: &'a Table, node: &EntryKind<'a>) -> Self {
        // A `for_each` has no one case to show: its own columns are only those that its items share.
        let columns = node.verdict().and_then(VerdictView::columns);
        Self { matched: Matched::of(node), columns, ..Self::new(table) }
    }

    /// Every rule, with the case above them and the cell that ruled each one out.
    pub fn explained(self, reasons: &Reasons) -> Markup {
        let shown = self.table.shown(&reasons.columns);
        let columns = json::written(|out| json::write_object(shown, out, |value, out| value.write_json(out)));
        let counting = (1..).zip(&reasons.standings).filter(|(_, standing)| **standing == Standing::Counts);
        let matched = Matched {
            rules: counting.map(|(number, _)| number).collect(),
            is_default: reasons.outcome.as_ref().is_ok_and(|outcome| outcome.is_default),
        };
        with_parsed(&columns, |columns| {
            Grid { matched, columns: Some(columns), standings: &reasons.standings, ..self }.in_parts()
        })
    }

    /// Every rule. Of a long table, only the first part that has a match starts open.
    pub fn in_parts(&self) -> Markup {
        let count = self.table.rules.len();
        if count <= PART {
            return self.render();
        }
        let first = self.matched.rules.first().copied().unwrap_or(if self.matched.is_default { count } else { 1 });
        html! {
            (self.worksheet())
            @for start in (1..=count).step_by(PART) {
                @let part = start..(start + PART).min(count + 1);
                @let flags = self.flags.range(part.clone()).flat_map(|(_, flags)| flags).collect::<BTreeSet<_>>();
                details.part open[part.contains(&first)] {
                    summary {
                        "Rules " (part.start) " to " (part.end - 1)
                        @if self.matched.rules.range(part.clone()).next().is_some() { " " span.mark.verdict { "matched" } }
                        @for flag in flags { " " span.mark.flag { (flag) } }
                    }
                    (self.part(part))
                }
            }
        }
    }

    /// The rules, without the steps above them.
    pub fn rules(&self) -> Markup {
        html! { @if !self.table.is_calculation { (self.part(1..self.table.rules.len() + 1)) } }
    }

    fn worksheet(&self) -> Worksheet<'_> {
        Worksheet { table: self.table, format: &self.format, columns: self.columns, has_outputs: true }
    }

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
                        @if column.formula.text != column.name && !column.is_step { code { (words::formula(&column.formula.text)) } }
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
                            @if let Some(found) = columns.get(&column.name) { (inline(found, &self.format.column(place))) }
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

    fn part(&self, numbers: Range<usize>) -> Markup {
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

impl Render for Grid<'_> {
    fn render(&self) -> Markup {
        html! { (self.worksheet()) (self.rules()) }
    }
}
