//! A case's `expect` and `rule`, as a list of things to compare.

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::{Entry, Keys, Node};
use spine_core::policy::Policy;
use spine_core::table::Table;
use spine_core::text;

use super::case::node_named;

pub(super) struct Expectation {
    /// `None` in a table's test.
    pub node: Option<String>,
    pub aspect: Aspect,
    pub expected: Node,
}

pub(super) enum Aspect {
    /// At a `for_each` node, the list of this output for every item.
    Output(String),
    /// Some outputs of each item of a `for_each` node.
    Items,
    Rule,
    /// The node's `only_if` does not hold.
    Skipped,
}

pub(super) fn read(keys: &Keys<'_>, policy: &Policy, report: &mut Diagnostics) -> Vec<Expectation> {
    let mut found = Vec::new();
    let mut add = |node: Option<&String>, aspects: Vec<(Aspect, Node)>| {
        found.extend(aspects.into_iter().map(|(aspect, expected)| Expectation {
            node: node.cloned(),
            aspect,
            expected,
        }))
    };
    for key in ["expect", "rule"] {
        let read = |value, table, is_each, report: &mut Diagnostics| match key {
            "rule" => rule(value, table, report),
            _ => outputs(value, table, is_each, report),
        };
        match policy.lone_table() {
            Some(table) => {
                add(None, keys.get(key).map(|value| read(value, table, false, report)).unwrap_or_default());
            }
            None => {
                for entry in keys.entries(key, report) {
                    let node =
                        report.keep(node_named(entry, policy, "gives a verdict", |node| node.decision().is_some()));
                    let Some((node, decision)) = node.and_then(|node| Some((node, node.decision()?))) else { continue };
                    if entry.value.is_null() && decision.only_if.is_some() {
                        add(Some(&node.id), vec![(Aspect::Skipped, entry.value.clone())]);
                    } else {
                        add(Some(&node.id), read(&entry.value, &decision.table, decision.for_each.is_some(), report));
                    }
                }
            }
        }
    }
    found
}

fn outputs(value: &Node, table: &Table, is_each: bool, report: &mut Diagnostics) -> Vec<(Aspect, Node)> {
    if let (true, Ok(items)) = (is_each, value.items()) {
        items.iter().for_each(|item| drop(outputs(item, table, false, report)));
        return vec![(Aspect::Items, value.clone())];
    }
    let entries = report.keep(value.entries()).unwrap_or_default();
    let output = |entry: &Entry| {
        known_output(entry, table)?;
        if is_each && entry.value.items().is_err() {
            return Err(entry.value.expected("a list", "this node has `for_each`, so give one value for each item"));
        }
        Ok((Aspect::Output(entry.key.to_string()), entry.value.clone()))
    };
    entries.iter().filter_map(|entry| report.keep(output(entry))).collect()
}

pub(super) fn known_output(entry: &Entry, table: &Table) -> Result<(), Diagnostic> {
    let names = table.outputs.iter().map(|output| output.name.as_str());
    if names.clone().any(|name| name == &*entry.key) {
        return Ok(());
    }
    let message = format!("`{}` has no output `{}`", table.id, entry.key);
    Err(Diagnostic::new(Code::UnknownName, entry.key_span, message, text::suggest(&entry.key, names)))
}

fn rule(value: &Node, table: &Table, report: &mut Diagnostics) -> Vec<(Aspect, Node)> {
    report.keep(check_rule(value, table));
    vec![(Aspect::Rule, value.clone())]
}

fn check_rule(value: &Node, table: &Table) -> Result<(), Diagnostic> {
    if let Ok(items) = value.items() {
        return items.iter().try_for_each(|item| check_rule(item, table));
    }
    let (text, count) = (value.text().unwrap_or_default(), table.rules.len());
    if text == "default" || text.parse().is_ok_and(|number| (1..=count).contains(&number)) {
        return Ok(());
    }
    Err(value
        .expected(&format!("a rule of `{}`", table.id), &format!("write a number from 1 to {count}, or `default`")))
}
