//! What a table gave: in a node's entry, for one item of a list, or on its own.

use std::borrow::Cow;

use spine_core::json::{self, Json};

use super::{is_set, optional, optional_text};

#[derive(Clone, Copy)]
pub struct VerdictView<'a>(Json<'a>);

/// The verdicts of a `for_each` node.
#[derive(Clone, Copy)]
pub struct ItemsView<'a> {
    pub json: Json<'a>,
    /// The columns that are the same for each item. Language 1 has none.
    pub shared_columns: Option<Json<'a>>,
}

impl<'a> VerdictView<'a> {
    pub fn new(verdict: Json<'a>) -> Self {
        Self(verdict)
    }

    /// An item's verdict has none of its own.
    pub fn table_id(self) -> Option<Cow<'a, str>> {
        optional_text(self.0, "table_id")
    }

    /// There are none while a person has yet to decide.
    pub fn outputs(self) -> Option<Json<'a>> {
        optional(self.0, "outputs")
    }

    /// The case's value for each column, by name.
    pub fn columns(self) -> Option<Json<'a>> {
        self.0.get("columns")
    }

    /// The rule that won, counted from 1.
    pub fn rule(self) -> Option<u32> {
        self.0.get("matched_rule_index")?.source().parse().ok()
    }

    pub fn annotation(self) -> Option<Cow<'a, str>> {
        optional_text(self.0, "matched_rule_annotation")
    }

    /// The list of the rules that matched, if the table collects.
    pub fn collected(self) -> Option<Json<'a>> {
        optional(self.0, "matched_rules")
    }

    /// The rules that were collected, or that won.
    pub fn rules(self) -> impl Iterator<Item = u32> {
        let collected = self.collected().into_iter().flat_map(Json::items);
        collected.filter_map(|rule| rule.source().parse().ok()).chain(self.rule())
    }

    pub fn is_default(self) -> bool {
        is_set(self.0, "is_default")
    }
}

impl<'a> ItemsView<'a> {
    pub(super) fn read(entry: Json<'a>) -> Option<Self> {
        Some(Self { json: entry.get("items")?, shared_columns: entry.get("columns") })
    }

    pub fn iter(self) -> impl Iterator<Item = VerdictView<'a>> + Clone {
        self.json.items().map(VerdictView)
    }

    /// A list with each item's outputs.
    pub fn write_outputs(self, out: &mut String) {
        let outputs = self.iter().filter_map(VerdictView::outputs);
        json::write_array(outputs, out, |outputs, out| out.push_str(outputs.source()));
    }

    /// An object with a list for each output.
    pub fn write_outputs_by_name(self, out: &mut String) {
        let outputs = self.iter().filter_map(VerdictView::outputs);
        let first = outputs.clone().take(1).flat_map(Json::members);
        let names = first.map(|(name, _)| (name.string(), name.string()));
        json::write_object(names, out, |name, out| {
            let values = outputs.clone().filter_map(|outputs| outputs.get(&name));
            json::write_array(values, out, Json::write_canonical);
        });
    }
}
