//! Saying where a value came from.

use maud::{Markup, html};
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
