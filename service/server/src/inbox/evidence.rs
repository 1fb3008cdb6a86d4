//! What a person reads before deciding: all that the terminal shows, and the tables too.

use maud::{Markup, html};
use spine_core::policy::Policy;
use spine_report::record::{attribution, in_force, source};
use spine_report::{Grid, panel, values, with_parsed};
use spine_runtime::workflow::view::RecordView;
use spine_runtime::workflow::{AskPerson, Origin};

/// A longer table is cut to the rules around those that matched.
const MOST_RULES: usize = 60;

const GIVEN: [(Origin, &str); 3] = [
    (Origin::Fact, "Facts of record"),
    (Origin::Model, "What models made of them"),
    (Origin::Review, "What reviewers made of that"),
];

/// The facts, the models' answers, their reviews and the draft. `record` is the run so far.
pub fn given(ask: &AskPerson, record: RecordView<'_>) -> Markup {
    let inputs = ask.inputs();
    html! {
        @for (origin, heading) in GIVEN {
            @if inputs.iter().any(|input| input.origin == origin) {
                h2 { (heading) }
                div.panels {
                    @for input in inputs.iter().filter(|input| input.origin == origin) {
                        (panel(&input.name, origin, html! {
                            (with_parsed(&input.json, values))
                            @if let Some(entry) = record.entry(&input.name) { (source(&entry)) }
                        }))
                    }
                }
            }
        }
        @if let Some(draft) = ask.draft() {
            h2 { "Draft" }
            (panel("Advice only: it decides nothing", Origin::Model, with_parsed(draft, values)))
        }
    }
}

/// The table that recommends, and the verdicts below it.
pub fn reasoning(ask: &AskPerson, workflow: &Policy, record: RecordView<'_>) -> Markup {
    let grid = |id: &str| {
        let table = &workflow.nodes[workflow.position(id)?].decision()?.table;
        let entry = record.entry(id)?;
        Some(
            html! { (Grid { most_rules: MOST_RULES, ..Grid::of_entry(table, &entry.kind) }) (in_force(&entry.in_force())) },
        )
    };
    let mut verdicts = ask.inputs();
    verdicts.retain(|input| GIVEN.iter().all(|(origin, _)| input.origin != *origin));
    html! {
        h2 { "The table that recommends" }
        @if let Some(grid) = grid(ask.node()) { (grid) }
        @if !verdicts.is_empty() { h2 { "Earlier verdicts" } }
        @for verdict in verdicts {
            (panel(&verdict.name, verdict.origin, html! {
                (with_parsed(&verdict.json, values))
                @if let Some(entry) = record.entry(&verdict.name) { (attribution(&entry)) }
                @if let Some(grid) = grid(&verdict.name) { details { summary { "Its table" } (grid) } }
            }))
        }
    }
}
