//! One numeric result of a backtest, as text. Totals have every digit, and means are rounded.

use spine_core::text::clip;
use spine_project::backtest::{Backtest, Bin, Exact, Extreme, Flow, Group, Impact, Spread};

use super::layout::{Counts, columns};

const PERCENTILES: [u8; 5] = [5, 25, 50, 75, 95];
const LONGEST_BAR: usize = 30;

pub fn of(impact: &Impact, counts: Counts) -> Vec<String> {
    let all = impact.compared();
    let of_items = if impact.result.is_sum { ", with each case's items summed" } else { "" };
    let mut lines = vec![format!("total: {} -> {}{of_items}", impact.old_total, impact.new_total)];
    for (label, flow) in impact.flows() {
        lines.push(format!("{label}: {}{}", counts.with_share(&flow.count, &all), sizes(flow)));
    }
    lines.push(format!("stays the same: {}", counts.with_share(&impact.same, &all)));
    if impact.without.cases > 0 {
        lines.push(format!("no number in either version: {}", counts.with_share(&impact.without, &all)));
    }
    if !impact.histogram.is_empty() {
        lines.extend(percentiles(impact));
        lines.extend(impact.approximation());
        lines.extend(histogram(&impact.histogram, counts));
    }
    lines
}

fn rounded(change: &Exact) -> String {
    format!("{:+}", change.rounded())
}

fn sizes(flow: &Flow) -> String {
    let Some(Extreme { change, old, new, source }) = &flow.largest else { return String::new() };
    let [old, new] = [old, new].map(|number| number.as_ref().map_or("none".to_owned(), Exact::to_string));
    let mean = flow.mean().map(|mean| format!(", mean {}", rounded(&mean))).unwrap_or_default();
    format!(", {:+} in all{mean}, largest {change:+} ({}: {old} -> {new})", flow.total, source.case)
}

fn percentiles(impact: &Impact) -> Vec<String> {
    let row = |(name, spread): (&str, &Option<Spread>)| {
        let spread = spread.as_ref()?;
        let shown = spread.percentiles.iter().filter(|(rank, _)| PERCENTILES.contains(rank));
        Some(
            [name.to_owned(), rounded(&spread.mean)]
                .into_iter()
                .chain(shown.map(|(_, change)| rounded(change)))
                .collect(),
        )
    };
    let spreads = [("cases that change", &impact.of_changed), ("all with a number", &impact.of_all)];
    columns(&["", "mean", "5%", "25%", "median", "75%", "95%"], spreads.into_iter().filter_map(row))
}

fn histogram(bins: &[Bin], counts: Counts) -> Vec<String> {
    let most = bins.iter().map(|bin| bin.count.weight.clone()).max().unwrap_or_default();
    let bar = |bin: &Bin| {
        let length = &bin.count.weight * &Exact::whole(LONGEST_BAR as i128);
        let marks = (0..LONGEST_BAR).take_while(|&mark| &most * &Exact::whole(mark as i128) < length).count();
        format!("{:<LONGEST_BAR$}", "#".repeat(marks))
    };
    let row = |bin: &Bin| vec![bin.label(|edge| format!("{edge:+}")), counts.figure(&bin.count), bar(bin)];
    columns(&["change", counts.unit(), ""], bins.iter().map(row))
}

pub fn by_group(backtest: &Backtest, whole: &Impact, counts: Counts) -> Vec<String> {
    let Some(by) = &backtest.by else { return Vec::new() };
    let row = |group: &Group| {
        let impact = group.figures.impact_of(whole)?;
        Some(vec![
            clip(&group.label).into_owned(),
            counts.figure(&impact.compared()),
            counts.figure(&impact.rises.count),
            format!("{:+}", impact.rises.total),
            counts.figure(&impact.falls.count),
            format!("{:+}", impact.falls.total),
            format!("{:+}", impact.net()),
            impact.of_all.as_ref().map(|spread| rounded(&spread.mean)).unwrap_or_default(),
        ])
    };
    let headings = [by, counts.unit(), "rises", "in all", "falls", "in all", "net", "mean"];
    columns(&headings, backtest.groups.iter().filter_map(row))
}
