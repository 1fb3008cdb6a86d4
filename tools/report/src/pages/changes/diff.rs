//! The page of a diff: where two versions decide differently, over all inputs.

use maud::{Markup, html};
use spine_core::date;
use spine_core::policy::Policy;
use spine_core::table::Output;
use spine_core::text::counted;
use spine_project::Versions;
use spine_project::backtest::Rule;
use spine_project::diff::{Change, Diff, Side};

use super::{arrow, facts};
use crate::format::Format;
use crate::pages::{Page, section};
use crate::values::{literal, pair};
use crate::{Text, words};

/// So many regions of a node start open.
const OPEN_REGIONS: usize = 10;
/// An example with more columns than this has them folded.
const OPEN_COLUMNS: usize = 8;

pub fn of_diff(diff: &Diff, versions: &Versions) -> Page {
    let nodes: Vec<&[Change]> = diff.changes.chunk_by(|one, next| one.node == next.node).collect();
    let body = html! {
        @if diff.is_equivalent() { p.notice.good { "Both versions decide every case alike." } }
        @if diff.changes.iter().any(|change| change.node.is_some()) {
            nav.panel.answer aria-label="Nodes" {
                h2 { "Where the versions differ" }
                ul {
                    @for (place, changes) in nodes.iter().enumerate() {
                        li {
                            a href={ "#node-" (place + 1) } { bdi { (Text(changes[0].node.as_deref().unwrap_or_default())) } }
                            " " (extent(changes))
                        }
                    }
                }
            }
        }
        @for (kind, remark) in diff.remarks() { p.notice.bad[kind != "note"] { b { (kind) ": " } (words::message(remark)) } }
        @for (place, changes) in nodes.iter().enumerate() { (node(place, changes, versions)) }
        @if !nodes.is_empty() { footer.quiet { p { "A region is a set of possible cases. A backtest counts real ones." } } }
    };
    Page { title: versions.names.to_string(), summary: html! { (diff.summary()) }, body }
}

fn extent(changes: &[Change]) -> String {
    let shown = changes.iter().filter(|change| change.example.is_some()).count();
    match changes.len() - shown {
        0 => format!("differs in {}", counted(shown, "region")),
        unproven if shown == 0 => format!("may differ in {}, which is unproven", counted(unproven, "region")),
        unproven => format!("differs in {}, and may in {unproven} more", counted(shown, "region")),
    }
}

fn node(place: usize, changes: &[Change], versions: &Versions) -> Markup {
    let heading = changes[0].node.as_deref().unwrap_or("Where the verdict changes");
    // An edit that bears on every region is told once.
    let is_shared = |edit: &&String| changes.iter().all(|change| change.edits.contains(edit));
    let shared: Vec<&String> = changes[0].edits.iter().filter(is_shared).collect();
    let (open, folded) = changes.split_at(changes.len().min(OPEN_REGIONS));
    let regions = |changes: &[Change]| html! { @for change in changes { (region(change, &shared, versions)) } };
    section(
        &format!("node-{}", place + 1),
        heading,
        html! {
            (edits(&shared))
            (regions(open))
            @if !folded.is_empty() { details { summary { (folded.len()) " more" } (regions(folded)) } }
        },
    )
}

fn edits(edits: &[&String]) -> Markup {
    let edit = |edit: &str| {
        let (name, rest) = edit.split_at(edit.find(" was ").unwrap_or(0));
        html! { li { (Text(name)) (words::message(rest)) } }
    };
    html! { @if !edits.is_empty() { ul.edits { @for text in edits { (edit(text)) } } } }
}

fn region(change: &Change, told: &[&String], versions: &Versions) -> Markup {
    let own: Vec<&String> = change.edits.iter().filter(|edit| !told.contains(edit)).collect();
    html! {
        article.panel.region {
            h3 { "For " bdi { (place(change)) } }
            (edits(&own))
            div.sides {
                div { h4 { "Before" } (side(&change.old, change, &versions.old)) }
                div { h4 { "After" } (side(&change.new, change, &versions.new)) }
                div { h4 { "For example" } (example(change)) }
            }
        }
    }
}

fn place(change: &Change) -> Markup {
    html! {
        @if change.region.is_empty() { "any input" }
        @for (place, (name, cell)) in change.region.iter().enumerate() {
            @if place > 0 { "; " }
            (Text(name)) " " (words::cell_text(&with_plain_dates(cell)))
        }
        @if change.is_partial { ", where no other rule wins" }
    }
}

/// `date("2027-01-31")` as `2027-01-31`.
fn with_plain_dates(text: &str) -> String {
    const OPENING: &str = "date(\"";
    let mut parts = text.split(OPENING);
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once("\")").filter(|(day, _)| date::parse(day).is_some()) {
            Some((day, rest)) => plain.extend([day, rest]),
            None => plain.extend([OPENING, part]),
        }
    }
    plain
}

fn side(side: &Side, change: &Change, policy: &Policy) -> Markup {
    let place = change.node.as_ref().map_or(Some(0), |node| policy.position(node));
    let table = place.and_then(|place| policy.nodes[place].decision()).map(|decision| &decision.table);
    html! {
        p { bdi { (result(&side.result, table.map_or(&[], |table| &table.verdict))) } }
        @if let Some(table) = table.filter(|table| !table.is_calculation) {
            @for &number in &side.rules { p.quiet { "Rule: " bdi { (words::phrase(&Rule::of(table, number).words())) } } }
        }
    }
}

/// `a = 1, b = null`, with the outputs' names left as they are.
fn result(mut text: &str, outputs: &[Output]) -> Markup {
    let mut parts = Vec::new();
    for Output { name, .. } in outputs {
        let label = if parts.is_empty() { format!("{name} = ") } else { format!(", {name} = ") };
        let Some(at) = text.find(&label) else { break };
        let end = at + label.len() - " = ".len();
        parts.push(html! { (words::message(&text[..at])) (Text(&text[at..end])) });
        text = &text[end..];
    }
    html! { @for part in parts { (part) } (words::message(text)) }
}

fn example(change: &Change) -> Markup {
    let Some(example) = &change.example else {
        return html! { p { span.mark.bad { "unproven" } @if let Some(doubt) = &change.doubt { " " (words::message(doubt)) } } };
    };
    let columns =
        html! { p.pairs { @for (name, value) in &change.columns { (pair(name, literal(value, &Format::Plain))) } } };
    html! {
        @for moved in &change.results { p { b { bdi { (Text(&moved.name)) } } " " (arrow(&moved.old, &moved.new)) } }
        @if change.columns.len() <= OPEN_COLUMNS { (columns) } @else { details.facts { summary { "Its columns and steps" } (columns) } }
        (facts(html! { "Its facts" }, &example.facts))
        @for (key, json) in example.more() { (facts(html! { "Its " (key) }, &json)) }
    }
}
