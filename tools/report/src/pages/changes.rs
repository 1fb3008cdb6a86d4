//! The pages of a change: where it alters verdicts, and whom it affects.

use std::collections::HashMap;

use maud::{Markup, html};
use spine_core::policy::Policy;
use spine_core::value;
use spine_project::backtest::{Backtest, Move, Shift, cases};
use spine_project::diff::{Change, Diff};

use super::{Page, details, section};
use crate::{Bars, Text};

/// A chart has this many bars, and one for the rest.
const BARS: usize = 15;
/// The moves between rules that get their examples shown.
const MOVES: usize = 200;

fn arrow(from: &str, to: &str) -> Markup {
    html! { bdi { (Text(from)) } " → " bdi { (Text(to)) } }
}

/// `rows` have the largest first, and `total` counts those that are not among them too.
fn chart(caption: Markup, unit: &str, rows: impl Iterator<Item = (Markup, u64)>, total: u64) -> Bars<'_> {
    let mut rows: Vec<_> = rows.take(BARS).collect();
    let rest = total - rows.iter().map(|(_, count)| count).sum::<u64>();
    rows.extend((rest > 0).then(|| (html! { span.quiet { "All others" } }, rest)));
    Bars { caption, unit, rows }
}

pub fn of_diff(diff: &Diff, versions: [&Policy; 2]) -> Page {
    let [old, new] = versions.map(|policy| format!("{} {}", policy.name, policy.version));
    let mut kinds: HashMap<_, u64> = HashMap::new();
    for change in &diff.changes {
        *kinds.entry((&change.node, &change.old.result, &change.new.result)).or_default() += 1;
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&(kind, count)| (u64::MAX - count, kind));
    let bars = kinds.into_iter().map(|((node, old, new), count)| {
        (html! { @if let Some(node) = node { b { (Text(node)) } ": " } (arrow(old, new)) }, count)
    });
    let caption = html! { b { "Kinds of change" } " " span.quiet { "A region is a set of possible cases. A backtest counts real ones." } };
    let body = html! {
        @if diff.is_equivalent() { p.notice.good { "Both versions decide every case alike." } }
        @for (kind, remark) in diff.remarks() { p.notice.bad[kind != "note"] { b { (kind) ": " } (Text(remark)) } }
        @if !diff.changes.is_empty() {
            (chart(caption, "Regions", bars, diff.changes.len() as u64))
            (section("regions", "Where the verdict changes", html! {
                div.scroll {
                    table.changes {
                        thead { tr { @for heading in ["Where", "Before", "After", "Example"] { th scope="col" { (heading) } } } }
                        tbody { @for change in &diff.changes { (region(change)) } }
                    }
                }
            }))
        }
    };
    Page { title: format!("{new} against {old}"), summary: html! { (diff.summary()) }, body }
}

fn region(change: &Change) -> Markup {
    html! {
        tr {
            td {
                @if let Some(node) = &change.node { b { (Text(node)) } ": " }
                (Text(change.place()))
                @for edit in &change.edits { br; span.quiet { (Text(edit)) } }
            }
            td { (Text(change.old.to_string())) }
            td { (Text(change.new.to_string())) }
            td {
                @match &change.example {
                    Some(example) => {
                        (Text(value::describe(change.columns.iter().map(|(name, value)| (name.as_str(), value)))))
                        @for moved in &change.results { br; b { (Text(&moved.name)) } " " (arrow(&moved.old, &moved.new)) }
                        details {
                            summary { "To run it" }
                            code { (Text(&example.facts)) }
                            @for (key, json) in example.more() { br; (key) ": " code { (Text(json)) } }
                        }
                    }
                    None => {
                        span.mark.bad { "unproven" }
                        @if let Some(doubt) = &change.doubt { " " (Text(doubt)) }
                    }
                }
            }
        }
    }
}

pub fn of_backtest(result: &Backtest) -> Page {
    let apart = result.apart.iter().map(|apart| (html! { (apart.reason.title()) }, apart.cases));
    let totals = [(html! { "Changed" }, result.changed), (html! { "Unchanged" }, result.unchanged)];
    let moves = result.moves.iter().map(|one| (moved(one), one.cases));
    let body = html! {
        (Bars { caption: html! { b { "All cases" } }, unit: "Cases", rows: totals.into_iter().chain(apart).collect() })
        @if result.changed > 0 {
            (section("outputs", "By output", html! { @for shift in &result.shifts { (shifted(shift)) } }))
            (section("rules", "By rule", html! {
                (chart(html! { b { "Moves" } }, "Cases", moves, result.moves.iter().map(|one| one.cases).sum()))
                @for (place, one) in result.moves.iter().take(MOVES).enumerate() {
                    details open[place < 3] { summary { (moved(one)) ": " (cases(one.cases)) } (examples(one)) }
                }
                @if result.moves.len() > MOVES { p.quiet { code { "spine backtest --format json" } " has examples of the rest." } }
            }))
        }
        @for apart in &result.apart {
            (section(apart.reason.code(), &format!("{}: {}", apart.reason.title(), cases(apart.cases)), html! {
                (details(apart.listed.iter().map(|(case, why)| (case.as_str(), Some(why.as_str())))))
                @if apart.cases > apart.listed.len() as u64 { p.quiet { "Raise " code { "--list" } " to see the rest." } }
            }))
        }
    };
    let summary = html! { (result.summary()) @if let Some(counted) = result.what_counts() { " · " (Text(&counted)) } };
    Page { title: format!("{} against {}", result.new, result.old), summary, body }
}

fn moved(one: &Move) -> Markup {
    html! { b { (Text(&one.node)) } ": " (arrow(&one.from.to_string(), &one.to.to_string())) }
}

fn shifted(shift: &Shift) -> Bars<'static> {
    let caption = html! { b { (Text(shift.name())) } " " span.quiet { (shift.size()) } };
    chart(caption, "Cases", shift.pairs.iter().map(|pair| (arrow(&pair.from, &pair.to), pair.cases)), shift.cases)
}

fn examples(one: &Move) -> Markup {
    html! {
        @for example in &one.examples {
            @let [old, new] = one.sides(example);
            @let rows = [("case", &example.case), ("facts", &example.facts), ("before", &old), ("after", &new)];
            div.panel { (details(rows.map(|(label, text)| (label, Some(text.as_str()))))) }
        }
    }
}
