//! The groups of `--by`, side by side.

use maud::{Markup, html};
use spine_project::backtest::{Backtest, Count, Exact, Group, Impact, Shift, percent};

use super::arrow;
use super::figures::{Amounts, Counts};
use crate::Text;
use crate::bars::length;
use crate::pages::section;
use crate::values::absent;

/// With more groups than this, their table starts folded.
const OPEN_GROUPS: usize = 25;

/// A table with a row for each group. On a phone, each cell has its heading before it.
fn table(backtest: &Backtest, headings: &[&str], cells: impl Fn(&Group) -> Vec<Markup>) -> Markup {
    let Some(by) = &backtest.by else { return html! {} };
    let table = html! {
        div.scroll {
            table.numbers.groups {
                caption { b { "By " bdi { (Text(by)) } } }
                thead { tr { td {} @for heading in headings { th scope="col" { (heading) } } } }
                tbody {
                    @for group in &backtest.groups {
                        tr {
                            th scope="row" { bdi { (Text(&group.label)) } }
                            @for (heading, cell) in headings.iter().zip(cells(group)) { td data-label=(heading) { (cell) } }
                        }
                    }
                }
            }
        }
    };
    if backtest.groups.len() <= OPEN_GROUPS {
        return table;
    }
    html! { details { summary { "By " bdi { (Text(by)) } ": " (backtest.groups.len()) " groups" } (table) } }
}

fn share(part: &Count, all: &Count, counts: Counts) -> Markup {
    let share = percent(&part.weight, &all.weight).filter(|_| part.cases > 0);
    html! { (counts.figure(part)) @if let Some(share) = share { " " span.quiet { "(" (share) ")" } } }
}

pub fn overview(backtest: &Backtest, counts: Counts) -> Markup {
    let row = |group: &Group| {
        let (figures, all) = (&group.figures, group.figures.cases());
        let parts = [&figures.changed, &figures.unchanged, &figures.set_apart].map(|part| share(part, &all, counts));
        [html! { (counts.figure(&all)) }].into_iter().chain(parts).collect()
    };
    section(
        "groups",
        "Changed cases in each group",
        table(backtest, &[counts.unit(), "Changed", "Unchanged", "Set apart"], row),
    )
}

pub fn of_numbers(backtest: &Backtest, whole: &Impact, counts: Counts) -> Markup {
    let amounts = Amounts::of(whole, counts.is_weighted);
    let change = |change: Option<&Exact>| html! { @if let Some(change) = change { (amounts.change(change)) } };
    let row = |group: &Group| {
        let Some(impact) = group.figures.impact_of(whole) else { return Vec::new() };
        let all = impact.compared();
        vec![
            html! { (counts.figure(&all)) },
            share(&impact.rises.count, &all, counts),
            change(Some(&impact.rises.total)),
            share(&impact.falls.count, &all, counts),
            change(Some(&impact.falls.total)),
            change(Some(&impact.net())),
            change(impact.of_all.as_ref().map(|spread| &spread.mean)),
            shares(impact),
        ]
    };
    let headings = [counts.unit(), "Rises", "Rises in all", "Falls", "Falls in all", "Net", "Mean", "Falls and rises"];
    table(backtest, &headings, row)
}

/// The share that falls from the left, and the share that rises from the right.
fn shares(impact: &Impact) -> Markup {
    let all = impact.compared().weight;
    let [falls, rises] = [&impact.falls, &impact.rises].map(|flow| length(&flow.count.weight, &all));
    html! {
        svg.shares viewBox="0 0 200 1" preserveAspectRatio="none" aria-hidden="true" {
            rect.fall width=(falls) height="1" {}
            rect.rise x=(&Exact::whole(200) - &rises) width=(rises) height="1" {}
        }
    }
}

pub fn of_values(backtest: &Backtest, whole: &Shift, counts: Counts) -> Markup {
    let row = |group: &Group| {
        let all = group.figures.compared();
        let shift = group.figures.shift_of(whole);
        vec![
            html! { (counts.figure(&all)) },
            share(&shift.map(|shift| shift.count.clone()).unwrap_or_default(), &all, counts),
            match shift.map(Shift::most_frequent) {
                Some(Ok(pair)) => arrow(&pair.from, &pair.to),
                Some(Err(why_not)) => absent(why_not),
                None => html! {},
            },
        ]
    };
    table(backtest, &[counts.unit(), "Changed", "Most often"], row)
}
