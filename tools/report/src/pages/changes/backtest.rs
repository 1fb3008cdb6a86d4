//! The page of a backtest. It opens with a sentence for each result that changed.

use maud::{Markup, html};
use spine_project::backtest::{Apart, Backtest, Changed, Count, Impact, Shift};

use super::figures::{self, Amounts, Counts};
use super::{arrow, groups, impact, moves};
use crate::pages::{Page, section};
use crate::{Bars, Text, words};

/// So many results start open. The rest are folded.
const OPEN_RESULTS: usize = 3;
/// A chart of pairs has this many bars.
const PAIRS: usize = 12;

pub fn of_backtest(backtest: &Backtest) -> Page {
    let counts = Counts { is_weighted: backtest.weight.is_some() };
    let results = backtest.all.changed_results();
    let body = html! {
        (answer(backtest, &results, counts))
        @if !backtest.groups.is_empty() && results.is_empty() { (groups::overview(backtest, counts)) }
        @for (place, result) in results.iter().enumerate() {
            (section(&anchor(place), &result.name, html! {
                @if place < OPEN_RESULTS {
                    (one_result(backtest, result, counts))
                } @else {
                    details { summary { "Changes for " (counts.words(&result.count)) } (one_result(backtest, result, counts)) }
                }
            }))
        }
        @if !results.is_empty() {
            @if !backtest.groups.is_empty() { (groups::overview(backtest, counts)) }
            (section("rules", "By rule", moves::of(&backtest.told_moves(), counts)))
        }
        @for apart in &backtest.apart { (set_apart(apart, counts)) }
        footer.quiet {
            @if let Some((words, names)) = backtest.what_counts().as_ref().and_then(|counted| counted.split_once(": ")) {
                p { (words::message(words)) ": " (Text(names)) "." }
            }
            p { "Totals and means are rounded here. " code { "spine backtest --format json" } " has every digit." }
        }
    };
    let summary = html! {
        (backtest.summary())
        @if let Some(weight) = &backtest.weight { " · shares, totals and charts are weighted by " code { (Text(weight)) } }
    };
    Page { title: backtest.names.to_string(), summary, body }
}

fn anchor(place: usize) -> String {
    format!("result-{}", place + 1)
}

fn answer(backtest: &Backtest, results: &[Changed<'_>], counts: Counts) -> Markup {
    let all = &backtest.all;
    html! {
        section.panel.answer {
            h2 {
                @if all.compared().cases == 0 {
                    "No case could be compared"
                } @else if all.changed.cases == 0 {
                    "No result changes in the " (figures::cases(all.compared().cases)) " compared"
                } @else {
                    "The results change for " (counts.with_share(&all.changed, &all.cases()))
                }
            }
            @if !results.is_empty() {
                ul {
                    @for (place, result) in results.iter().enumerate() {
                        li { a href={ "#" (anchor(place)) } { bdi { (Text(&result.name)) } } " " (sentence(result, counts)) }
                    }
                }
            }
            @for apart in &backtest.apart {
                p.notice.bad[!apart.reason.is_a_case()] {
                    a href={ "#" (apart.reason.code()) } { (apart.reason.title()) } ": " (figures::cases(apart.count.cases))
                    ", set apart and not in these figures."
                    @if apart.reason.is_a_case() { " Their results may change too." }
                }
            }
        }
    }
}

fn sentence(result: &Changed<'_>, counts: Counts) -> Markup {
    if let Some(impact) = result.impact {
        return sentence_of_numbers(impact, counts);
    }
    let most = result.shift.and_then(|shift| shift.most_frequent().ok());
    html! {
        "changes for " (counts.words(&result.count))
        @if let Some(pair) = most {
            @if pair.count.cases == result.count.cases { ": " } @else { ", most often " }
            (arrow(&pair.from, &pair.to))
        } @else {
            "."
        }
    }
}

fn sentence_of_numbers(impact: &Impact, counts: Counts) -> Markup {
    let amounts = Amounts::of(impact, counts.is_weighted);
    let flows = [
        ("rises", &impact.rises),
        ("falls", &impact.falls),
        ("gets a number that it lacked", &impact.appears),
        ("loses its number", &impact.disappears),
    ];
    let flows: Vec<_> = flows.into_iter().filter(|(_, flow)| flow.count.cases > 0).collect();
    html! {
        @for (place, (verb, flow)) in flows.iter().enumerate() {
            @if place > 0 { @if place + 1 == flows.len() { ", and " } @else { ", " } }
            (verb) " for " b { (counts.words(&flow.count)) } " (" (amounts.change(&flow.total)) " in all)"
        }
        "."
        @if flows.len() > 1 { " Net " b { (amounts.change(&impact.net())) } "." }
    }
}

fn one_result(backtest: &Backtest, result: &Changed<'_>, counts: Counts) -> Markup {
    html! {
        @if let Some(numbers) = result.impact {
            (impact::of(numbers, counts))
            (groups::of_numbers(backtest, numbers, counts))
            @if let Some(shift) = result.shift { details { summary { "Old and new values" } (pairs(shift, counts)) } }
        } @else if let Some(shift) = result.shift {
            (pairs(shift, counts))
            (groups::of_values(backtest, shift, counts))
        }
    }
}

fn pairs(shift: &Shift, counts: Counts) -> Markup {
    let shown = &shift.pairs[..shift.pairs.len().min(PAIRS)];
    let rest = shift.count.less(&Count::sum(shown.iter().map(|pair| &pair.count)));
    let rows = shown.iter().map(|pair| counts.bar(arrow(&pair.from, &pair.to), &pair.count, "plain")).collect();
    html! {
        @if !shown.is_empty() { (Bars { caption: html! { b { "The most frequent changes" } }, unit: counts.unit(), rows }) }
        @if rest.cases > 0 { p.quiet { "Other changes: " (counts.words(&rest)) "." } }
        @if let Some(approximation) = shift.approximation() { p.quiet { (approximation) "." } }
    }
}

fn set_apart(apart: &Apart, counts: Counts) -> Markup {
    let count = if apart.reason.is_a_case() { counts.words(&apart.count) } else { figures::cases(apart.count.cases) };
    let listed = html! {
        details open[apart.listed.len() <= 5] {
            summary { "Which, and why" }
            dl.values { @for (case, why) in &apart.listed { dt { (Text(case)) } dd { (words::message(why)) } } }
            @if apart.count.cases > apart.listed.len() as u64 { p.quiet { "Raise " code { "--list" } " to see the rest." } }
        }
    };
    section(apart.reason.code(), &format!("{}: {count}", apart.reason.title()), listed)
}
