//! A decision table as a grid.

mod rows;
mod width;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use maud::{Markup, Render, html};
use spine_core::json::{self, Json};
use spine_core::table::{Reasons, Standing, Table};
use spine_runtime::workflow::view::{EntryKind, VerdictView};

use crate::format::TableFormat;
use crate::with_parsed;
use crate::worksheet::Worksheet;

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

    /// Every rule, without the steps. Of a long table, only the first part that has a match starts open.
    pub fn in_parts(&self) -> Markup {
        let count = self.table.rules.len();
        if count <= PART {
            return self.rules();
        }
        let also_matches = (1..).zip(self.standings).find(|(_, standing)| **standing == Standing::AlsoMatches);
        let first = self.matched.rules.first().copied().or(also_matches.map(|(number, _)| number));
        self.parts(first.or(self.matched.is_default.then_some(count)))
    }

    /// The same, with every part closed.
    pub fn folded(&self) -> Markup {
        let count = self.table.rules.len();
        html! {
            details {
                summary { "Its " (count) " rules" (self.marks(1..count + 2)) }
                @if count <= PART { (self.rules()) } @else { (self.parts(None)) }
            }
        }
    }

    fn parts(&self, open_at: Option<usize>) -> Markup {
        let count = self.table.rules.len();
        html! {
            @for start in (1..=count).step_by(PART) {
                @let part = start..(start + PART).min(count + 1);
                details.part open[open_at.is_some_and(|number| part.contains(&number))] {
                    summary { "Rules " (part.start) " to " (part.end - 1) (self.marks(part.clone())) }
                    (self.part(part))
                }
            }
        }
    }

    /// What some rules that are folded away are marked with.
    fn marks(&self, numbers: Range<usize>) -> Markup {
        let flags: BTreeSet<_> = self.flags.range(numbers.clone()).flat_map(|(_, flags)| flags).collect();
        html! {
            @if self.matched.rules.range(numbers).next().is_some() { " " span.mark.verdict { "matched" } }
            @for flag in flags { " " span.mark.flag { (flag) } }
        }
    }

    /// The rules, without the steps above them.
    pub fn rules(&self) -> Markup {
        html! { @if !self.table.is_calculation { (self.part(1..self.table.rules.len() + 1)) } }
    }

    pub fn steps(&self) -> Markup {
        Worksheet { table: self.table, format: &self.format, columns: self.columns, has_outputs: true }.render()
    }
}

impl Render for Grid<'_> {
    fn render(&self) -> Markup {
        html! { (self.steps()) (self.rules()) }
    }
}
