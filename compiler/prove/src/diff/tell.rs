//! A change in the policy's words.

use spine_core::index::ClassSet;
use spine_core::index::cover::Region;
use spine_core::library::Constant;
use spine_core::policy::{Counted, Policy};
use spine_core::table::{Outcome, Table, Then};
use spine_core::value::Value;
use spine_core::{json, text};

use super::piece::{Ending, Piece};
use super::question::{Shown, written};
use super::space::Space;
use super::{Change, Moved, Side, verdicts_json};
use crate::example::Run;
use crate::search::Doubt;

/// More edits than this at one node are only counted.
const MOST_EDITS: usize = 8;
const MOST_OUTPUTS: usize = 3;

pub fn change(space: &Space<'_>, shown: &Shown<'_>) -> Change {
    let endings = space.endings(&shown.scans);
    let words = [0, 1].map(|side| in_words(space.tables[side], endings[side]));
    let side = |side: usize| {
        let scanned = shown.scans[side].as_ref().ok();
        let outcome = scanned.and_then(|scanned| scanned.outcome.as_ref().ok());
        let outputs = scanned.and_then(|scanned| written(space.tables[side], scanned).ok()).unwrap_or_default();
        let outputs = text::list(outputs.iter().map(|(name, json)| format!("{name} = {json}")));
        Side {
            // Where a step or a constant has changed, the rules read the same.
            result: words[side].clone().filter(|_| words[0] != words[1]).unwrap_or(outputs),
            rules: outcome
                .iter()
                .flat_map(|outcome| outcome.matched.iter().flatten().chain(&outcome.rule))
                .copied()
                .collect(),
            json: verdicts_json(&shown.runs[side]),
        }
    };
    let mut columns: Vec<(String, Value)> = Vec::new();
    for (scanned, table) in shown.scans.iter().zip(space.tables).rev() {
        for (name, value) in scanned.iter().flat_map(|scanned| scanned.shown(table)) {
            if columns.iter().all(|(known, _)| *known != name) {
                columns.push((name, value));
            }
        }
    }
    let run = shown.runs.iter().flatten().next();
    let workflow = run.map(|run| run.policy).filter(|policy| policy.lone_table().is_none());
    let node = shown
        .runs
        .iter()
        .zip(space.places)
        .find_map(|(run, place)| Some(run.as_ref().ok()?.policy.nodes[place].id.clone()));
    let has_formula = words[0] != words[1] && (0..2).any(|side| computes(space.tables[side], endings[side]));
    Change {
        node: node.filter(|_| workflow.is_some()),
        region: Vec::new(),
        is_partial: false,
        edits: edits(space.tables),
        old: side(0),
        new: side(1),
        results: if workflow.is_some() || has_formula { results(space, shown) } else { Vec::new() },
        columns,
        example: Some(shown.example.clone()),
        doubt: None,
    }
}

/// `guess` is a case in the piece, on which the versions agree.
pub fn doubtful(space: &Space<'_>, guess: &Shown<'_>, doubt: &Doubt) -> Change {
    let mut change = change(space, guess);
    for ((side, table), ending) in
        [&mut change.old, &mut change.new].into_iter().zip(space.tables).zip(space.endings(&guess.scans))
    {
        side.result = in_words(table, ending).unwrap_or("a computed total".to_owned());
        side.json = "null".to_owned();
    }
    Change {
        example: None,
        results: Vec::new(),
        doubt: Some(format!("{}. To find out, {}", doubt.cause(), doubt.help())),
        ..change
    }
}

fn computes(table: &Table, ending: Ending) -> bool {
    matches!(ending, Ending::Row(row) if table.results().nth(row).into_iter().flatten().any(|then| then.formula().is_some()))
}

/// `None` for a table that collects, whose result is taken from the example.
fn in_words(table: &Table, ending: Ending) -> Option<String> {
    let row = match ending {
        Ending::Row(row) => table.results().nth(row)?,
        Ending::Collected => return None,
        Ending::Error(error) => return Some(format!("the error `{}`", error.code())),
    };
    Some(text::list(table.outputs.iter().zip(row).map(|(output, then)| match then {
        Then::Literal(value) => format!("{} = {value}", output.name),
        Then::Computed(formula) => format!("{} = {}", output.name, formula.text),
    })))
}

pub fn has_other_results(shown: &Shown<'_>) -> bool {
    shown.runs.iter().all(|run| run.as_ref().is_ok_and(Run::is_complete)) && !moved(shown, &Policy::results).is_empty()
}

/// Where no result moves, the last few outputs that do show how far the change gets.
fn results(space: &Space<'_>, shown: &Shown<'_>) -> Vec<Moved> {
    let results = moved(shown, &Policy::results);
    let Some(new) = shown.runs[1].as_ref().ok().filter(|_| results.is_empty()) else { return results };
    let own = &new.policy.nodes[space.places[1]].id;
    let of_other_nodes = |policy: &Policy| {
        let outputs = policy.named_outputs().into_iter().map(|(_, output)| output);
        outputs.filter(|output| policy.lone_table().is_none() && policy.nodes[output.node].id != *own).collect()
    };
    let mut outputs = moved(shown, &of_other_nodes);
    outputs.split_off(outputs.len().saturating_sub(MOST_OUTPUTS))
}

/// Of some outputs, those that both versions give the example, and that differ.
fn moved(shown: &Shown<'_>, outputs: &dyn Fn(&Policy) -> Vec<Counted>) -> Vec<Moved> {
    let [Ok(old), Ok(new)] = &shown.runs else { return Vec::new() };
    let value = |run: &Run<'_>, Counted { node, output }: Counted| {
        let decision = run.policy.nodes[node].decision()?;
        let write = |outcome: &Outcome, out: &mut String| {
            decision.table.verdict[output].shape.write(&outcome.outputs[output], out)
        };
        let outcomes = run.outcomes(node)?;
        Some(json::written(|out| match outcomes {
            _ if run.is_skipped(node) => out.push_str("null"),
            [only] if decision.for_each.is_none() => write(only, out),
            all => json::write_array(all, out, write),
        }))
    };
    let is_alone = new.policy.lone_table().is_some();
    let name = |run: &Run<'_>, result: Counted| match run.policy.names_of(result) {
        (_, output) if is_alone => output.to_owned(),
        (node, output) => format!("{node}.{output}"),
    };
    let before: Vec<_> =
        outputs(old.policy).into_iter().map(|result| (name(old, result), value(old, result))).collect();
    let moved = |result: Counted| {
        let (name, after) = (name(new, result), value(new, result)?);
        let before = before.iter().find(|(own, _)| *own == name)?.1.clone()?;
        (before != after).then_some(Moved { name, old: before, new: after })
    };
    outputs(new.policy).into_iter().filter_map(moved).collect()
}

/// What is written otherwise, outside the rules: steps, columns, constants and functions.
fn edits([old, new]: [&Table; 2]) -> Vec<String> {
    let plain = |written: &str| written.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut texts: Vec<(&str, String, String)> = Vec::new();
    for column in new.columns.iter().filter(|column| !column.is_hidden) {
        let before = old.columns.iter().find(|other| other.name == column.name);
        texts.extend(before.map(|before| (&*column.name, plain(&before.formula.text), plain(&column.formula.text))));
    }
    for function in &new.functions {
        let before = old.functions.iter().find(|other| other.name == function.name);
        texts.extend(before.map(|before| (&*function.name, plain(&before.text), plain(&function.text))));
    }
    let rewritten = texts.into_iter().filter(|(_, was, is)| was != is);
    let mut edits: Vec<String> =
        rewritten.map(|(name, was, is)| format!("{name} was `{was}`, and is `{is}`")).collect();
    for constant in &new.constants {
        let before = old.constants.iter().filter(|other| other.name == constant.name);
        edits.extend(before.flat_map(|before| edits_of_constant(before, constant)));
    }
    if edits.len() > MOST_EDITS {
        let more = edits.split_off(MOST_EDITS - 1).len();
        edits.push(format!("and {more} more"));
    }
    edits
}

fn edits_of_constant(old: &Constant, new: &Constant) -> Vec<String> {
    let mut days: Vec<_> = old.periods.iter().chain(&new.periods).map(|period| period.from).collect();
    days.sort_unstable();
    days.dedup();
    let edit = |day| {
        let [was, is] = [old, new]
            .map(|constant| constant.periods.iter().rfind(|period| period.from <= day).map(|period| &period.value));
        let words = |value: Option<&Value>| {
            value.map_or("nothing".to_owned(), |value| text::clip(&value.to_string()).into_owned())
        };
        let from = day.map(|day| format!(" from {day}")).unwrap_or_default();
        (was != is).then(|| format!("{}{from} was {}, and is {}", new.name, words(was), words(is)))
    };
    days.into_iter().filter_map(edit).collect()
}

/// Joins pieces that have the same two results and differ in one dimension only, and gives each change its region.
pub fn merged(space: &Space<'_>, found: impl Iterator<Item = (Piece, Change)>) -> Vec<Change> {
    let mut kept: Vec<(Region, Change)> = Vec::new();
    for (Piece { mut region, .. }, mut change) in found {
        let is_alike = |a: &Change, b: &Change| {
            (&a.old.result, &a.new.result, &a.region, a.is_partial, &a.doubt)
                == (&b.old.result, &b.new.result, &b.region, b.is_partial, &b.doubt)
        };
        let joins = |a: &Region, b: &Region| a.iter().zip(b).filter(|(a, b)| a != b).count() <= 1;
        while let Some(place) = kept.iter().position(|(other, known)| is_alike(known, &change) && joins(other, &region))
        {
            let (other, earlier) = kept.remove(place);
            let (mut first, second) =
                if start(&other) <= start(&region) { (earlier, change) } else { (change, earlier) };
            region = region.iter().zip(&other).map(|(a, b)| ClassSet::union([a, b])).collect();
            for (side, more) in [(&mut first.old, second.old), (&mut first.new, second.new)] {
                side.rules.extend(more.rules);
                side.rules.sort_unstable();
                side.rules.dedup();
            }
            change = first;
        }
        kept.push((region, change));
    }
    kept.sort_by_cached_key(|(region, _)| start(region));
    kept.into_iter()
        .map(|(region, change)| Change { region: [space.cells(&region), change.region].concat(), ..change })
        .collect()
}

fn start(region: &Region) -> Vec<u32> {
    region.iter().map(|classes| classes.hull().start).collect()
}
