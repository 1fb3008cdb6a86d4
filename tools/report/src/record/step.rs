//! One node that has a table, and what it gave in a run.

use maud::{Markup, Render, html};
use spine_core::json::Json;
use spine_core::policy::{Decision, Policy};
use spine_core::table::{Table, Then};
use spine_runtime::workflow::view::{Entry, EntryKind, RecordView, VerdictView};

use super::given::in_force_of;
use crate::format::{Format, PolicyFormat, TableFormat};
use crate::values::field;
use crate::worksheet::Worksheet;
use crate::{Grid, words};

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub policy: &'a Policy,
    /// Among the policy's nodes.
    pub place: usize,
    pub decision: &'a Decision,
    pub table: &'a Table,
    pub format: &'a TableFormat<'a>,
}

/// What a table gave for a case, or for one item.
#[derive(Clone, Default)]
pub struct Ruling<'a> {
    /// The value of each column, by name.
    pub columns: Option<Json<'a>>,
    /// Those that an item shares with the others.
    pub shared_columns: Option<Json<'a>>,
    /// Counted from 1.
    pub rules: Vec<usize>,
    pub is_default: bool,
    pub outputs: Option<Json<'a>>,
}

impl<'a> Ruling<'a> {
    pub fn of(verdict: VerdictView<'a>) -> Self {
        let mut rules: Vec<usize> = verdict.rules().map(|rule| rule as usize).collect();
        rules.sort_unstable();
        rules.dedup();
        let is_default = verdict.is_default();
        Self { columns: verdict.columns(), shared_columns: None, rules, is_default, outputs: verdict.outputs() }
    }

    pub fn column(&self, name: &str) -> Option<Json<'a>> {
        self.columns.into_iter().chain(self.shared_columns).find_map(|columns| columns.get(name))
    }
}

impl<'a> Step<'a> {
    pub fn at(policy: &'a Policy, format: &'a PolicyFormat<'a>, place: usize) -> Option<Self> {
        let decision = policy.nodes[place].decision()?;
        Some(Self { policy, place, decision, table: &decision.table, format: format.table(place) })
    }

    pub fn named(policy: &'a Policy, format: &'a PolicyFormat<'a>, id: &str) -> Option<Self> {
        Self::at(policy, format, policy.position(id)?)
    }

    pub fn column_format(&self, name: &str) -> Option<Format<'a>> {
        self.table.columns.iter().position(|column| column.name == name).map(|place| self.format.column(place))
    }

    /// What the table gave, the rules that matched, and its steps. At a person's node that is the recommendation.
    pub fn of_entry(&self, entry: &Entry<'_>, record: RecordView<'_>) -> Markup {
        match &entry.kind {
            EntryKind::Policy(verdict) => self.of_ruling("Gives", &Ruling::of(*verdict)),
            EntryKind::Human(human) => {
                let ruling = Ruling { outputs: Some(human.recommendation), ..Ruling::of(human.verdict) };
                self.of_ruling(if human.is_asked { "Recommends" } else { "Gives" }, &ruling)
            }
            EntryKind::ForEach(items) => self.of_items(*items, record),
            EntryKind::Skipped { only_if, .. } => skipped(only_if),
            EntryKind::Edge(_) | EntryKind::Review(_) => html! {},
        }
    }

    pub fn of_ruling(&self, label: &str, ruling: &Ruling<'_>) -> Markup {
        html! {
            (self.beside_its_reasons(label, self.outputs(ruling), ruling))
            (self.steps(ruling.columns))
        }
    }

    pub fn beside_its_reasons(&self, label: &str, outcome: Markup, ruling: &Ruling<'_>) -> Markup {
        html! {
            div.ruling {
                div.gives { p.label { (label) } (outcome) }
                @if !self.table.is_calculation { div { p.label { "Why" } (self.why(ruling)) } }
            }
        }
    }

    /// Each output with its value, and the formula that gave that.
    pub fn outputs(&self, ruling: &Ruling<'_>) -> Markup {
        let Some(outputs) = ruling.outputs else { return html! {} };
        html! {
            dl.values {
                @for (place, output) in self.table.verdict.iter().enumerate() {
                    @if let Some(value) = outputs.get(&output.name) {
                        (field(&output.name, value, &self.format.verdict.field(&output.name), self.formula(ruling, place)))
                    }
                }
            }
        }
    }

    /// Nothing, unless one row decided and the formula says more than the output's name.
    pub fn formula(&self, ruling: &Ruling<'_>, output: usize) -> Markup {
        let row = match ruling.rules[..] {
            _ if self.table.hit_policy.is_collecting() => None,
            _ if self.table.is_calculation => self.table.results().next(),
            [] => self.table.default.as_deref().filter(|_| ruling.is_default),
            [number, ..] => self.rule(number).map(|rule| &rule.then[..]),
        };
        match row.map(|row| &row[output]) {
            Some(Then::Computed(formula)) if formula.text.trim() != self.table.outputs[output].name => {
                words::source(&formula.text)
            }
            _ => html! {},
        }
    }

    pub fn steps(&self, columns: Option<Json<'_>>) -> Markup {
        Worksheet { table: self.table, format: self.format, columns, has_outputs: false }.render()
    }

    pub fn grid(&self, entry: &Entry<'_>, most_rules: usize) -> Markup {
        if matches!(entry.kind, EntryKind::Skipped { .. }) {
            return html! {};
        }
        Grid { most_rules, format: self.format.clone(), ..Grid::of_entry(self.table, &entry.kind) }.rules()
    }

    pub fn in_force(&self, entry: &Entry<'_>) -> Markup {
        if matches!(entry.kind, EntryKind::Skipped { .. }) {
            return html! {};
        }
        let constants = entry.in_force();
        let date = self.table.columns.iter().find(|column| column.is_date);
        let date_of = |item: VerdictView<'_>| Some(item.columns()?.get(&date?.name)?.source().to_owned());
        let first_date = entry.kind.verdicts().next().and_then(date_of);
        html! {
            (in_force_of(&constants, &self.table.constants))
            @if !constants.is_empty() && entry.kind.verdicts().any(|item| date_of(item) != first_date) {
                p.quiet { "These were in force for the first item. The others have dates of their own." }
            }
        }
    }
}

pub fn skipped(only_if: &str) -> Markup {
    html! { p.quiet { "Skipped, because this is not true: " code { (words::formula(only_if)) } } }
}
