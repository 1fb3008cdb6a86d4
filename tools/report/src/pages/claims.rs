//! What a policy claims, each with the status that the analysis gave it.

use maud::{Markup, html};
use spine_core::invariant::{Claim, Condition, Invariant};
use spine_core::text::counted;
use spine_project::{Proved, ProvedPolicy, Status};

use crate::{Text, words};

/// Whether there are gaps, or overlaps, given the status of the claim that there are none.
pub fn faults(status: Status) -> &'static str {
    match status {
        Status::Proved => "none",
        Status::False => "found",
        Status::Allowed => "allowed",
        Status::NotAnalysed | Status::Unproven | Status::NeverApplies | Status::CheckedAtRunTime => "not ruled out",
    }
}

/// Those of a workflow and of all its tables. Any that is not known to hold comes first.
pub struct Invariants<'a>(Vec<Listed<'a>>);

struct Listed<'a> {
    invariant: &'a Invariant,
    status: Status,
    /// If it is a table's, the id of the node and that of the element which shows it.
    node: Option<(&'a str, String)>,
}

impl<'a> Invariants<'a> {
    pub fn of_workflow(proved: &'a ProvedPolicy, anchor: &dyn Fn(usize) -> String) -> Self {
        let own = proved.policy.invariants.iter().zip(&proved.invariants);
        let mut all: Vec<_> = own.map(|(invariant, &status)| Listed { invariant, status, node: None }).collect();
        for ((place, node, _), table) in proved.policy.decisions().zip(&proved.tables) {
            let of_table = Self::of_table(table).0.into_iter();
            all.extend(of_table.map(|listed| Listed { node: Some((&node.id, anchor(place))), ..listed }));
        }
        Self::sorted(all)
    }

    pub fn of_table(proved: &'a Proved) -> Self {
        let own = proved.table.invariants.iter().zip(&proved.claims.invariants);
        Self::sorted(own.map(|(invariant, &status)| Listed { invariant, status, node: None }).collect())
    }

    fn sorted(mut all: Vec<Listed<'a>>) -> Self {
        all.sort_by_key(|listed| rank(listed.status));
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Such as "3 invariants: 1 false, 2 proved".
    pub fn summary(&self) -> String {
        if self.is_empty() {
            return "no invariants".to_owned();
        }
        let groups = self.0.chunk_by(|a, b| rank(a.status) == rank(b.status));
        let counts = groups.map(|group| format!("{} {}", group.len(), class_and_words(group[0].status).1));
        format!("{}: {}", counted(self.0.len(), "invariant"), counts.collect::<Vec<_>>().join(", "))
    }

    pub fn list(&self) -> Markup {
        if self.is_empty() {
            return html! { p.quiet { "The policy states none." } };
        }
        html! {
            div.sheet {
                table.invariants {
                    thead { tr { th scope="col" { "Invariant" } th scope="col" { "Says" } th scope="col" { "Is" } } }
                    tbody {
                        @for Listed { invariant, status, node } in &self.0 {
                            tr {
                                th scope="row" {
                                    (Text(&invariant.name))
                                    @if let Some((id, anchor)) = node {
                                        " " small.quiet { "at " a href={ "#" (anchor) } { (Text(id)) } }
                                    }
                                }
                                td.long { (claim(invariant)) }
                                td { (mark(*status)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn rank(status: Status) -> u8 {
    match status {
        Status::False => 0,
        Status::Unproven | Status::NotAnalysed | Status::Allowed => 1,
        Status::NeverApplies => 2,
        Status::CheckedAtRunTime => 3,
        Status::Proved => 4,
    }
}

fn class_and_words(status: Status) -> (&'static str, &'static str) {
    match status {
        Status::Proved => ("verdict", "proved"),
        Status::False => ("bad", "false"),
        Status::Unproven | Status::NotAnalysed | Status::Allowed => ("bad", "not proved"),
        Status::NeverApplies => ("", "never applies"),
        Status::CheckedAtRunTime => ("fact", "checked on every case"),
    }
}

fn mark(status: Status) -> Markup {
    let (class, words) = class_and_words(status);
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
                @if term.computed.is_some() { code { (words::formula(&term.name)) } }
                @else { (Text(&term.name)) " is " code { (words::cell(cell)) } }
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
