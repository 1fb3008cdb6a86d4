//! Values, and where they came from.

use maud::{Markup, html};
use spine_core::json::{self, Json, Kind};
use spine_core::limits;
use spine_runtime::workflow::Origin;

use crate::Text;

fn class_and_words(origin: Origin) -> (&'static str, &'static str) {
    match origin {
        Origin::Fact => ("fact", "fact"),
        Origin::Review => ("model", "review of a model's answer"),
        Origin::Verdict => ("verdict", "verdict"),
        Origin::VerdictFromModel => ("verdict mixed", "verdict, from model-derived inputs"),
        _ => ("model", "model-derived"),
    }
}

/// A label in words, since colour alone does not print and is not seen by everyone.
pub fn mark(origin: Origin) -> Markup {
    let (class, words) = class_and_words(origin);
    html! { span class={ "mark " (class) } { (words) } }
}

/// A named fact, answer or verdict.
pub fn panel(name: &str, origin: Origin, content: Markup) -> Markup {
    html! {
        section class={ "panel " (class_and_words(origin).0) } {
            h3 { bdi { (Text(name)) } " " (mark(origin)) }
            (content)
        }
    }
}

/// Renders JSON text, or shows it as it is if it is not JSON.
pub fn with_parsed(text: &str, render: impl FnOnce(Json<'_>) -> Markup) -> Markup {
    // A record wraps values that may each be nested as deeply as the limit allows.
    match json::parse_to_depth(text, limits::DEPTH + 8) {
        Ok(tape) => render(tape.root()),
        Err(_) => html! { code { (Text(text)) } },
    }
}

/// One value. A string has no quotes, so everything else is set apart as code. Digits are never rounded.
pub fn value(value: Json<'_>) -> Markup {
    html! {
        @if value.kind() == Kind::String && !value.string().trim().is_empty() {
            bdi.string { (Text(value.string())) }
        } @else {
            code { (Text(value.source())) }
        }
    }
}

/// A line for each value inside another, with its path. Items count from 1.
pub fn values(root: Json<'_>) -> Markup {
    let mut leaves = Vec::new();
    gather(String::new(), root, &mut leaves);
    html! {
        @if is_leaf(root) {
            p { (value(root)) }
        } @else {
            dl.values {
                @for (path, leaf) in leaves { dt { (Text(path)) } dd { (value(leaf)) } }
            }
        }
    }
}

fn is_leaf(value: Json<'_>) -> bool {
    value.members().next().is_none() && value.items().next().is_none()
}

fn gather<'a>(path: String, value: Json<'a>, leaves: &mut Vec<(String, Json<'a>)>) {
    if is_leaf(value) {
        return leaves.push((path, value));
    }
    let dot = if path.is_empty() { "" } else { "." };
    for (key, member) in value.members() {
        gather(format!("{path}{dot}{}", key.string()), member, leaves);
    }
    for (number, item) in (1..).zip(value.items()) {
        gather(format!("{path}[{number}]"), item, leaves);
    }
}
