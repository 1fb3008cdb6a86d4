//! One numeric result: for whom it rises and falls, and by how much.

use maud::{Markup, html};
use spine_project::backtest::{Bin, Exact, Extreme, Flow, Impact, Spread, percent};

use super::facts;
use super::figures::{Amounts, Counts};
use crate::values::no_value;
use crate::{Bars, Text};

pub fn of(impact: &Impact, counts: Counts) -> Markup {
    let amounts = Amounts::of(impact, counts.is_weighted);
    let bar = |bin: &Bin| {
        let label = html! { (bin.label(|edge| Amounts::PLAIN.exact_change(edge))) };
        counts.bar(label, &bin.count, if bin.is_rise() { "rise" } else { "fall" })
    };
    let caption = html! { b { "Size of the change" } " " span.quiet { "new less old, where they differ" } };
    html! {
        @if impact.result.is_sum { p.quiet { "This is a list. A case's number is the sum of its items." } }
        div.tiles {
            @for (label, flow) in impact.flows() { (flow_tile(label, flow, impact, counts)) }
            div.tile {
                h3 { "stays the same" }
                p.figure { (counts.with_share(&impact.same, &impact.compared())) }
                @if impact.without.cases > 0 { p.quiet { "Another " (counts.words(&impact.without)) " had no number in either version, as when a case waits for a person or a step is skipped." } }
            }
            (total_tile(impact, amounts))
        }
        @if !impact.histogram.is_empty() {
            div.spread {
                (Bars { caption, unit: counts.unit(), rows: impact.histogram.iter().map(bar).collect() })
                (percentiles(impact, amounts))
            }
        }
    }
}

fn flow_tile(label: &str, flow: &Flow, impact: &Impact, counts: Counts) -> Markup {
    let amounts = Amounts::of(impact, counts.is_weighted);
    html! {
        div.tile.rise[label == "rises"].fall[label == "falls"] {
            h3 { (label) }
            p.figure { (counts.with_share(&flow.count, &impact.compared())) }
            @if let Some(largest) = &flow.largest {
                dl.values {
                    dt { "In all" } dd { (amounts.change(&flow.total)) }
                    @if let Some(mean) = flow.mean() { dt { "Mean" } dd { (amounts.change(&mean)) } }
                    dt { "Largest" } dd { (amounts.exact_change(&largest.change)) }
                }
                (extreme(largest, amounts))
            }
        }
    }
}

fn extreme(Extreme { old, new, source, .. }: &Extreme, amounts: Amounts) -> Markup {
    let side =
        |number: &Option<Exact>| number.as_ref().map_or_else(no_value, |number| html! { (amounts.exact(number)) });
    facts(html! { bdi { (Text(&source.case)) } ": " (side(old)) " → " (side(new)) }, &source.facts())
}

fn total_tile(impact: &Impact, amounts: Amounts) -> Markup {
    let net = impact.net();
    html! {
        div.tile {
            h3 { "net change" }
            p.figure {
                (amounts.change(&net))
                @if let Some(share) = signed_share(&net, &impact.old_total) { " (" (share) ")" }
            }
            dl.values {
                dt { "Old total" } dd { (amounts.rounded(&impact.old_total)) }
                dt { "New total" } dd { (amounts.rounded(&impact.new_total)) }
            }
        }
    }
}

fn signed_share(change: &Exact, whole: &Exact) -> Option<String> {
    let share = percent(&change.abs(), whole).filter(|_| !change.is_zero())?;
    let [sign, word] = if change.sign().is_lt() { ["−", "a fall of "] } else { ["+", "a rise of "] };
    let is_figure = share.starts_with(|letter: char| letter.is_ascii_digit());
    Some([if is_figure { sign } else { word }, &share].concat())
}

fn percentiles(impact: &Impact, amounts: Amounts) -> Markup {
    let named = [("Cases that change", &impact.of_changed), ("All with a number", &impact.of_all)];
    let spreads: Vec<(&str, &Spread)> =
        named.into_iter().filter_map(|(name, spread)| Some((name, spread.as_ref()?))).collect();
    let Some((_, first)) = spreads.first() else { return html! {} };
    let about = |change: &Exact| if impact.digits.is_some() && !change.is_zero() { "≈\u{A0}" } else { "" };
    html! {
        div.scroll {
            table.numbers {
                caption {
                    b { "Percentiles of the change" }
                    @if let Some(approximation) = impact.approximation() { br; span.quiet { (approximation) "." } }
                }
                thead { tr { td {} @for (name, _) in &spreads { th scope="col" { (name) } } } }
                tbody {
                    tr { th scope="row" { "Mean" } @for (_, spread) in &spreads { td { (amounts.change(&spread.mean)) } } }
                    @for (place, (rank, _)) in first.percentiles.iter().enumerate() {
                        tr {
                            th scope="row" { @if *rank == 50 { "Median" } @else { (rank) "%" } }
                            @for (_, spread) in &spreads {
                                @let change = &spread.percentiles[place].1;
                                td { (about(change)) (amounts.change(change)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
