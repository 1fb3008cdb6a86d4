//! What a table may leave unsaid. It is written out before the table is checked, and a snapshot holds the result.
//!
//! - An input or an output may be just its name.
//! - An output that has the name of a step is that step.
//! - `values` or a `range` shows the type.
//! - A rule may test a declared fact, or a path in one or in a step, with no input for it.

use std::collections::BTreeMap;

use super::keys;
use super::outputs::type_of_plain;
use super::rules::cell_text;
use crate::date;
use crate::diagnostic::{Diagnostics, Span};
use crate::document::{Content, Entry, Node};
use crate::feel::expr::Type;

/// `is_fact` says which names are declared facts. Whatever is faulty is left as it is, to be reported.
pub fn written_out(table: &Node, is_fact: &dyn Fn(&str) -> bool) -> Node {
    let steps = table.get("let").map(|steps| steps.entries_in_order(&mut Diagnostics::default())).unwrap_or_default();
    let is_step = |name: &str| steps.iter().any(|step| &*step.key == name);
    let declared = |key| -> Option<Vec<Node>> {
        Some(table.get(key)?.items().ok()?.iter().map(|node| typed(&named(node))).collect())
    };

    let mut whole = table.clone();
    if let Some(outputs) = declared("outputs") {
        let of_step = |output: Node| {
            let name = output.get("name").and_then(|name| name.text().ok());
            match steps.iter().find(|step| Some(&*step.key) == name) {
                Some(step) => as_step(output, &typed(&step.value)),
                None => output,
            }
        };
        whole = with_list(&whole, "outputs", outputs.into_iter().map(of_step).collect());
    }
    if let Some(mut inputs) = declared("inputs").or_else(|| lacks(table, "inputs").then(Vec::new)) {
        let is_input =
            |name: &str| inputs.iter().any(|input| input.get("name").and_then(|it| it.text().ok()) == Some(name));
        let mut tested = tested(table);
        tested.retain(|name, _| {
            let root = name.split('.').next().unwrap_or(name);
            (is_fact(root) || is_step(root)) && !is_step(name) && !is_input(name)
        });
        inputs.extend(tested.into_iter().map(|(name, span)| named(&text(name, span))));
        if !inputs.is_empty() {
            whole = with_list(&whole, "inputs", inputs);
        }
    }
    if let Some(written @ Node { content: Content::Map(steps), .. }) = table.get("let") {
        let steps = steps.iter().map(|step| Entry { value: typed(&step.value), ..step.clone() }).collect();
        whole = with(&whole, "let", Node { span: written.span, content: Content::Map(steps) });
    }
    whole
}

/// The keys of every `when`, each where it first stands. They are in order of name, since that of keys is only layout.
fn tested(table: &Node) -> BTreeMap<&str, Span> {
    let rules = table.get("rules").and_then(|rules| rules.items().ok()).unwrap_or_default();
    let mut tested = BTreeMap::new();
    for cell in rules.iter().filter_map(|rule| rule.get("when")?.entries().ok()).flatten() {
        tested.entry(&*cell.key).or_insert(cell.key_span);
    }
    tested
}

/// An output has the value of its step and, unless it has another, the domain. That binds a person's override too.
fn as_step(mut output: Node, step: &Node) -> Node {
    if let Some(name) = output.get("name").filter(|_| lacks(&output, "expression")) {
        output = with(&output, "expression", name.clone());
    }
    let domain = step.entries().unwrap_or_default().iter().filter(|entry| keys::STEP.contains(&&*entry.key));
    for Entry { key, value, .. } in domain {
        if lacks(&output, key) && lacks(&output, "schema") {
            output = with(&output, key, value.clone());
        }
    }
    output
}

fn named(declared: &Node) -> Node {
    match declared.content {
        Content::Scalar { .. } if !declared.is_null() => {
            let name = Entry { key: "name".into(), key_span: declared.span, value: declared.clone() };
            Node { span: declared.span, content: Content::Map([name].into()) }
        }
        _ => declared.clone(),
    }
}

fn typed(declared: &Node) -> Node {
    let is_untyped = ["type", "schema", "decimals"].iter().all(|key| lacks(declared, key));
    let shown = |key, type_of: fn(&Node) -> Option<&'static str>| {
        let node = declared.get(key).filter(|node| is_untyped && !node.is_null())?;
        Some(text(type_of(node)?, node.span))
    };
    match shown("values", type_of_values).or_else(|| shown("range", type_of_range)) {
        Some(ty) => with(declared, "type", ty),
        None => declared.clone(),
    }
}

fn type_of_values(values: &Node) -> Option<&'static str> {
    let items = values.items().unwrap_or_default();
    let all_are =
        |ty: Type| !items.is_empty() && items.iter().all(|item| item.plain().map(type_of_plain) == Some(ty.clone()));
    let types = [(Type::Number, "number"), (Type::Boolean, "boolean"), (Type::Date, "date")];
    Some(types.into_iter().find(|(ty, _)| all_are(ty.clone())).map_or("string", |(_, name)| name))
}

/// A time or a duration has several types that it could be, and must say which.
fn type_of_range(range: &Node) -> Option<&'static str> {
    let cell = cell_text(range, false).ok()?;
    match cell.as_bytes().windows(10).any(date::is_iso) {
        true if !cell.contains(':') => Some("date"),
        false if !cell.contains('"') => Some("number"),
        _ => None,
    }
}

fn lacks(map: &Node, key: &str) -> bool {
    map.get(key).is_none_or(Node::is_null)
}

fn text(text: &str, span: Span) -> Node {
    Node { span, content: Content::Scalar { text: text.into(), quoted: false, verbatim_at: None } }
}

fn with(map: &Node, key: &str, value: Node) -> Node {
    let Ok(mut entries) = map.entries().map(<[Entry]>::to_vec) else { return map.clone() };
    match entries.iter_mut().find(|entry| &*entry.key == key) {
        Some(entry) => entry.value = value,
        None => entries.push(Entry { key: key.into(), key_span: value.span, value }),
    }
    Node { span: map.span, content: Content::Map(entries.into()) }
}

fn with_list(map: &Node, key: &str, items: Vec<Node>) -> Node {
    let span = map.get(key).or(items.first()).map_or(map.span, |node| node.span);
    with(map, key, Node { span, content: Content::List(items.into()) })
}
