//! The items of a `for_each`, each with its own values.

use maud::{Markup, html};
use spine_core::json::Json;
use spine_core::policy::Source;
use spine_core::table::Column;
use spine_core::text::counted;
use spine_runtime::workflow::view::{EntryKind, ItemsView, RecordView};

use super::step::{Ruling, Step};
use crate::Text;
use crate::values::{inline, pair};

/// The rest are folded, in parts.
const OPEN: usize = 10;
const PART: usize = 100;
/// No more are shown.
pub const MOST_ITEMS: usize = 500;

/// One item, and what the table gave for it.
pub struct Item<'a> {
    pub value: Option<Json<'a>>,
    pub ruling: Ruling<'a>,
}

impl Step<'_> {
    pub fn of_items(&self, verdicts: ItemsView<'_>, record: RecordView<'_>) -> Markup {
        let count = verdicts.iter().count();
        let values = self.item_values(record).filter(|values| values.len() == count);
        let cards = verdicts.iter().take(MOST_ITEMS).enumerate().map(|(place, verdict)| {
            let ruling = Ruling { shared_columns: verdicts.shared_columns, ..Ruling::of(verdict) };
            self.card(place + 1, &Item { value: values.as_ref().map(|values| values[place]), ruling })
        });
        html! {
            (self.cards(&cards.collect::<Vec<_>>(), count, count))
            (self.steps(verdicts.shared_columns))
        }
    }

    /// The list has `count` items, of which the first `decided` have a verdict, and the first of those a card.
    pub fn cards(&self, cards: &[Markup], decided: usize, count: usize) -> Markup {
        let list = self.decision.for_each.as_ref().map(|each| each.path.text()).unwrap_or_default();
        let (open, folded) = cards.split_at(cards.len().min(OPEN));
        html! {
            p.quiet {
                code { (Text(list)) } " has " (counted(count, "item")) "."
                @if decided < count { " The table got through " (decided) "." }
            }
            div.cards { @for card in open { (card) } }
            @for (first, part) in (OPEN + 1..).step_by(PART).zip(folded.chunks(PART)) {
                details {
                    summary { "Items " (first) " to " (first + part.len() - 1) }
                    div.cards { @for card in part { (card) } }
                }
            }
            @if cards.len() < decided {
                p.quiet { "This page leaves out the last " (counted(decided - cards.len(), "item")) "." }
            }
        }
    }

    pub fn item(&self, value: Json<'_>) -> Markup {
        inline(value, &self.format.item)
    }

    pub fn card(&self, number: usize, Item { value, ruling }: &Item<'_>) -> Markup {
        let name = self.decision.for_each.as_ref().map_or("item", |each| &each.name);
        // One that only repeats a field of the item, or that is given as an output, would be there twice.
        let is_field = |column: &Column| match column.formula.text.split_once('.') {
            Some((root, field)) => root == name && (column.name == field || column.name == column.formula.text),
            None => column.formula.text == name && column.name == name,
        };
        let is_output = |column: &Column| {
            let output = ruling.outputs.and_then(|outputs| outputs.get(&column.name));
            output.zip(ruling.column(&column.name)).is_some_and(|(output, own)| output.source() == own.source())
        };
        let columns = self.table.columns.iter().enumerate();
        let columns = columns.filter(|(_, column)| !(is_output(column) || value.is_some() && is_field(column)));
        let own: Vec<_> =
            columns.filter_map(|(place, column)| Some((place, column, ruling.columns?.get(&column.name)?))).collect();
        html! {
            section.card {
                h4 { bdi { (Text(name)) } " " (number) }
                @if let Some(value) = value { p { (self.item(*value)) } }
                @if !own.is_empty() {
                    p.pairs {
                        @for (place, column, value) in own {
                            (pair(&column.name, inline(value, &self.format.column(place))))
                        }
                    }
                }
                (self.beside_its_reasons("Gives", self.outputs(ruling), ruling))
            }
        }
    }

    /// The list that the node went through, as the record has it among its facts or its earlier entries.
    fn item_values<'r>(&self, record: RecordView<'r>) -> Option<Vec<Json<'r>>> {
        let path = &self.decision.for_each.as_ref()?.path;
        let source = self.decision.source(&path.steps[0].name)?;
        let name = self.policy.name_of(source);
        let below = |root: Json<'r>| path.names().skip(1).try_fold(root, Json::get);
        let root = match source {
            Source::Fact(_) => record.facts().ok()?.get(name)?,
            Source::Node(place) => match record.entry(name)?.kind {
                // The record has a list for each output of such a table, and the nodes above see an item for each hit.
                _ if path.steps.len() == 1
                    && self.policy.nodes[place].decision().is_some_and(|below| below.table.hit_policy.is_listing()) =>
                {
                    return None;
                }
                EntryKind::ForEach(items) => return items.iter().map(|item| below(item.outputs()?)).collect(),
                EntryKind::Edge(answer) | EntryKind::Review(answer) => answer.value,
                kind => kind.verdict()?.outputs()?,
            },
        };
        Some(below(root)?.items().collect())
    }
}
