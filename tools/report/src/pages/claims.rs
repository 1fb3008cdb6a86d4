//! What a policy claims, each with the status that the analysis gave it.

use maud::{Markup, html};
use spine_core::invariant::{Claim, Condition, Invariant};
use spine_project::Status;

use crate::Text;

/// Whether there are gaps, or overlaps, given the status of the claim that there are none.
pub fn faults(status: Status) -> &'static str {
    match status {
        Status::Proved => "none",
        Status::False => "found",
        Status::Allowed => "allowed",
        Status::NotAnalysed | Status::Unproven | Status::NeverApplies | Status::CheckedAtRunTime => "not ruled out",
    }
}

pub fn invariants(invariants: &[Invariant], statuses: &[Status]) -> Markup {
    html! {
        @if !invariants.is_empty() {
            div.scroll {
                table.invariants {
                    thead { tr { th scope="col" { "Invariant" } th scope="col" { "Says" } th scope="col" { "Is" } } }
                    tbody {
                        @for (invariant, status) in invariants.iter().zip(statuses) {
                            tr {
                                th scope="row" { (Text(&invariant.name)) }
                                td { (claim(invariant)) }
                                td { (mark(*status)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn mark(status: Status) -> Markup {
    let (class, words) = match status {
        Status::Proved => ("verdict", "proved"),
        Status::False => ("bad", "false"),
        Status::Unproven | Status::NotAnalysed | Status::Allowed => ("bad", "not proved"),
        Status::NeverApplies => ("", "never applies"),
        Status::CheckedAtRunTime => ("fact", "checked on every case"),
    };
    html! {
        span class={ "mark " (class) } { (words) }
        @if status == Status::NotAnalysed { " " span.quiet { "An error kept it from being tried." } }
    }
}

fn claim(invariant: &Invariant) -> Markup {
    let all = |conditions: &[Condition]| {
        html! {
            @for (place, Condition { term, cell }) in conditions.iter().enumerate() {
                @if place > 0 { " and " }
                @if term.computed.is_some() { code { (Text(&term.name)) } }
                @else { (Text(&term.name)) " is " code { (Text(&cell.text)) } }
            }
        }
    };
    html! {
        @if !invariant.given.is_empty() { b { "If " } (all(&invariant.given)) b { ", then " } }
        @match &invariant.claim {
            Claim::Expect(expected) => (all(expected)),
            Claim::Monotonic(claim) => {
                (Text(&claim.output.name)) @if claim.never_falls { " never falls as " } @else { " never rises as " }
                (Text(&claim.input.name)) " rises"
            }
        }
    }
}
