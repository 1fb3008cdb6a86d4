//! The rules that changed cases went between, each by its conditions.

use maud::{Markup, html};
use spine_core::json::Json;
use spine_project::backtest::{Count, Example, Move, Told};

use super::figures::Counts;
use super::{arrow, facts};
use crate::{Bars, Text, value, with_parsed, words};

/// So many of the largest are shown at once, and so many more when asked for.
const OPEN: usize = 8;
const FOLDED: usize = 200;

pub fn of(moves: &[Told<'_>], counts: Counts) -> Markup {
    let chart = |moves: &[Told<'_>], title: &str| Bars {
        caption: html! { b { (title) } },
        unit: counts.unit(),
        rows: moves.iter().map(|moved| counts.bar(label(moved), &moved.count, "plain")).collect(),
    };
    let (largest, rest) = moves.split_at(moves.len().min(OPEN));
    let (folded, left_out) = rest.split_at(rest.len().min(FOLDED));
    html! {
        div.moves {
            (chart(largest, "What decides the changed cases"))
            @if !folded.is_empty() { details { summary { (rest.len()) " smaller" } (chart(folded, "Smaller moves, on their own scale")) } }
            @if !left_out.is_empty() {
                p.quiet {
                    code { "spine backtest --format json" } " has " (left_out.len()) " more, of "
                    (counts.words(&Count::sum(left_out.iter().map(|moved| &moved.count)))) "."
                }
            }
        }
    }
}

fn label(Told { first: moved, lines, .. }: &Told<'_>) -> Markup {
    html! {
        b { bdi { (Text(&moved.node)) } }
        dl.values { @for (label, rule) in lines { dt { (label) } dd { bdi { (words::phrase(rule)) } } } }
        @if !moved.examples.is_empty() {
            details {
                summary { "Examples" }
                @for example in &moved.examples {
                    div.example {
                        (facts(html! { bdi { (Text(&example.source.case)) } }, &example.source.facts()))
                        (outputs(moved, example))
                    }
                }
            }
        }
    }
}

/// Those that differ or, if a side has no verdict, both sides whole.
fn outputs(moved: &Move, example: &Example) -> Markup {
    if let (Some(old), Some(new)) = (&example.old, &example.new) {
        return with_parsed(old, |old| with_parsed(new, |new| differences(old, new)));
    }
    html! {
        dl.values {
            @for (label, outputs, by) in [("before", &example.old, &moved.from), ("after", &example.new, &moved.to)] {
                dt { (label) }
                dd { @if let Some(outputs) = outputs { (with_parsed(outputs, value)) } @else { (Text(by.to_string())) } }
            }
        }
    }
}

fn differences(old: Json<'_>, new: Json<'_>) -> Markup {
    let added = new.members().filter(|(name, _)| old.get(&name.string()).is_none());
    html! {
        dl.values {
            @for name in old.members().chain(added).map(|(name, _)| name.string()) {
                @let [from, to] = [old.get(&name), new.get(&name)].map(|value| value.map_or("null", Json::source));
                @if from != to { dt { (Text(&name)) } dd { (arrow(from, to)) } }
            }
        }
    }
}
