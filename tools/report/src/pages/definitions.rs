//! The constants and functions that a table or a workflow reads, each with its source.

use std::sync::Arc;

use maud::{Markup, html};
use spine_core::library::{Constant, Function, Library};
use spine_core::provenance::Provenance;

use crate::format::Format;
use crate::values::literal;
use crate::{Text, words};

pub fn definitions(libraries: &[Arc<Library>], constants: &[Arc<Constant>], functions: &[Arc<Function>]) -> Markup {
    html! {
        @if !constants.is_empty() || !functions.is_empty() {
            div.sheet {
                table.worksheet aria-label="Constants and functions" {
                    thead { tr { @for heading in ["Uses", "From", "Is", "Source"] { th scope="col" { (heading) } } } }
                    tbody {
                        @for constant in constants { (periods(constant)) }
                        @for function in functions {
                            tr {
                                th scope="row" { (Text(function.usage())) }
                                td {}
                                td.long { code { (words::formula(&function.text)) } }
                                td { (Text(function.source.as_deref().unwrap_or_default())) }
                            }
                        }
                    }
                }
            }
        }
        @for library in libraries {
            p.quiet {
                "Library " code { (Text(&library.name)) }
                @if let Some(source) = &library.source { ", from " bdi { (Text(source)) } }
                @if let Some(review) = review(&library.provenance) { ". Its review is " (review) }
            }
        }
    }
}

fn periods(constant: &Constant) -> Markup {
    let format = Format::of_constant(constant);
    html! {
        @for (place, period) in constant.periods.iter().enumerate() {
            tr {
                @if place == 0 { th scope="row" rowspan=(constant.periods.len()) { (Text(&constant.name)) } }
                td.day data-label="from" { @if let Some(from) = period.from { (from) } }
                td { (literal(&period.value, &format)) }
                td { (Text(constant.source_of(period).unwrap_or_default())) }
            }
        }
    }
}

/// The state of the review of a table, a library or a workflow, if it has or needs one.
pub fn review(provenance: &Provenance) -> Option<&'static str> {
    match provenance.is_bound() {
        _ if provenance.awaits_review() => Some("needed: nothing is decided until then"),
        Some(true) => Some("bound to this logic by its digest"),
        Some(false) => Some("not bound to the logic, so an edit would go unnoticed"),
        None => None,
    }
}
