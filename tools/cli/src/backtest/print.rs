//! A backtest as text.

use spine_core::text::{clip, printable};
use spine_project::backtest::{Apart, Backtest, Changed, Count, Group, Shift, Told, cases};

use super::layout::{Counts, columns, indented};
use super::numbers;

/// Text is for reading, so it stops at this many pairs of an output, and this many moves.
const PAIRS: usize = 10;
const PAIRS_OF_NUMBERS: usize = 3;
const MOVES: usize = 50;

pub fn text(backtest: &Backtest) -> String {
    let counts = Counts { is_weighted: backtest.weight.is_some() };
    let all = &backtest.all;
    let mut lines = vec![backtest.names.to_string(), backtest.summary()];
    if let Some(weight) = &backtest.weight {
        lines.push(format!(
            "Weighted by {weight}: {} in all, {} changed, {} unchanged, {} set apart",
            all.cases().weight,
            all.changed.weight,
            all.unchanged.weight,
            all.set_apart.weight
        ));
    }
    lines.extend(backtest.what_counts());
    lines.extend(backtest.what_is_left_out());
    let mut add_section = |title: String, section: Vec<String>| {
        if !section.is_empty() {
            lines.extend([String::new(), title]);
            lines.extend(indented(section));
        }
    };
    let results = all.changed_results();
    add_section(
        "By output".to_owned(),
        results.iter().flat_map(|result| of_result(backtest, result, counts)).collect(),
    );
    if let Some(by) = &backtest.by {
        add_section(format!("By {by}"), of_groups(backtest, counts));
    }
    add_section("By rule".to_owned(), of_moves(&backtest.told_moves(), counts));
    for apart in &backtest.apart {
        add_section(format!("{}: {}", apart.reason.title(), cases(apart.count.cases)), of_apart(apart));
    }
    lines.iter().map(|line| printable(line).into_owned() + "\n").collect()
}

fn of_result(backtest: &Backtest, result: &Changed<'_>, counts: Counts) -> Vec<String> {
    let mut heading = format!("{}: {}", result.name, counts.words(&result.count));
    let mut lines = Vec::new();
    if let Some(impact) = result.impact {
        heading += &format!(", net {:+}", impact.net());
        lines.extend(numbers::of(impact, counts));
        // Of many changes that each occur once, the first few say nothing.
        let is_telling = |shift: &&Shift| {
            shift.count.cases <= PAIRS_OF_NUMBERS as u64 || shift.pairs.iter().any(|pair| pair.count.cases > 1)
        };
        if let Some(shift) = result.shift.filter(is_telling) {
            lines.push("most frequent".to_owned());
            lines.extend(indented(of_pairs(shift, PAIRS_OF_NUMBERS, counts)));
        }
        lines.extend(numbers::by_group(backtest, impact, counts));
    } else if let Some(shift) = result.shift {
        lines.extend(of_pairs(shift, PAIRS, counts));
        lines.extend(pairs_by_group(backtest, shift, counts));
    }
    [heading].into_iter().chain(indented(lines)).collect()
}

fn of_pairs(shift: &Shift, most: usize, counts: Counts) -> Vec<String> {
    let shown = &shift.pairs[..shift.pairs.len().min(most)];
    let mut lines = Vec::new();
    for pair in shown {
        lines.push(format!("{} -> {}: {}", clip(&pair.from), clip(&pair.to), counts.figure(&pair.count)));
    }
    let rest = shift.count.less(&Count::sum(shown.iter().map(|pair| &pair.count)));
    if rest.cases > 0 {
        lines.push(format!("other values: {}", counts.figure(&rest)));
    }
    lines.extend(shift.approximation());
    lines
}

fn pairs_by_group(backtest: &Backtest, whole: &Shift, counts: Counts) -> Vec<String> {
    let Some(by) = &backtest.by else { return Vec::new() };
    let row = |group: &Group| {
        let shift = group.figures.shift_of(whole);
        let most = shift.map(|shift| match shift.most_frequent() {
            Ok(pair) => format!("{} -> {}", clip(&pair.from), clip(&pair.to)),
            Err(why_not) => format!("({why_not})"),
        });
        vec![
            clip(&group.label).into_owned(),
            counts.figure(&group.figures.compared()),
            shift.map_or("0".to_owned(), |shift| counts.figure(&shift.count)),
            most.unwrap_or_default(),
        ]
    };
    columns(&[by, counts.unit(), "changed", "most often"], backtest.groups.iter().map(row))
}

fn of_groups(backtest: &Backtest, counts: Counts) -> Vec<String> {
    let row = |Group { label, figures, .. }: &Group| {
        let parts = [&figures.cases(), &figures.changed, &figures.unchanged, &figures.set_apart]
            .map(|part| counts.figure(part));
        [clip(label).into_owned()].into_iter().chain(parts).collect()
    };
    columns(&["", counts.unit(), "changed", "unchanged", "set apart"], backtest.groups.iter().map(row))
}

fn of_moves(moves: &[Told<'_>], counts: Counts) -> Vec<String> {
    let mut lines = Vec::new();
    for Told { first: moved, lines: rules, count } in moves.iter().take(MOVES) {
        lines.push(format!("{}: {}", moved.node, counts.words(count)));
        lines.extend(rules.iter().map(|(label, rule)| format!("  {label}: {rule}")));
        for example in &moved.examples {
            lines.push(format!("  {}: {}", example.source.case, clip(&example.source.facts())));
            lines.push(format!("    {}", moved.sides(example).join(" -> ")));
        }
    }
    if moves.len() > MOVES {
        lines.push(format!("and {} more, which `--format json` lists", moves.len() - MOVES));
    }
    lines
}

fn of_apart(apart: &Apart) -> Vec<String> {
    let mut lines: Vec<String> = apart.listed.iter().map(|(case, why)| format!("{case}: {why}")).collect();
    let more = apart.count.cases - apart.listed.len() as u64;
    if more > 0 {
        lines.push(format!("and {more} more: raise `--list` to see them"));
    }
    lines
}
