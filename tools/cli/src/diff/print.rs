//! A diff as text and as Markdown.

use spine_core::text::printable;
use spine_project::Example;
use spine_project::diff::{Change, Diff};

/// A comment on a pull request has a limit on its length, and its reader has one too.
const MOST_ROWS: usize = 50;

pub fn text(diff: &Diff) -> String {
    let one = |change: &Change| {
        let node = change.node.as_ref().map(|node| format!("at `{node}`, ")).unwrap_or_default();
        let heading = if change.example.is_some() { "changed" } else { "unproven" };
        let mut lines = vec![format!("{heading}: {node}{}", change.place())];
        lines.extend(change.edits.iter().map(|edit| format!("  edit: {edit}")));
        lines.extend([("old", &change.old), ("new", &change.new)].map(|(name, side)| format!("  {name}: {side}")));
        lines.extend(change.results.iter().map(|moved| format!("  result: {moved}")));
        lines.extend(change.doubt.iter().map(|doubt| format!("  why: {doubt}")));
        if let Some(example) = &change.example {
            lines.push(format!("  facts: {}", example.facts));
            lines.extend(example.more().into_iter().map(|(key, json)| format!("  {key}: {json}")));
        }
        lines.iter().map(|line| format!("{}\n", printable(line))).collect::<String>() + "\n"
    };
    diff.changes.iter().map(one).collect::<String>() + &remarks(diff)
}

/// Everything but the regions.
pub fn remarks(diff: &Diff) -> String {
    diff.remarks().map(|(kind, remark)| format!("{kind}: {}\n", printable(remark))).collect::<String>()
        + &diff.summary()
        + "\n"
}

pub fn markdown(diff: &Diff) -> String {
    let mut out = format!("**Policy diff: {}**\n", diff.summary());
    if diff.remarks().next().is_some() {
        out.push('\n');
        out.extend(diff.remarks().map(|(kind, remark)| format!("- {kind}: {}\n", prose(remark))));
    }
    let has_nodes = diff.changes.iter().any(|change| change.node.is_some());
    if !diff.changes.is_empty() {
        let (node, rule) = if has_nodes { ("| Node ", "|---") } else { ("", "") };
        out += &format!("\n{node}| Where | Before | After | Example |\n{rule}|---|---|---|---|\n");
    }
    out.extend(diff.changes.iter().take(MOST_ROWS).map(row));
    if diff.changes.len() > MOST_ROWS {
        out += &format!("\n`spine diff` lists {} more.\n", diff.changes.len() - MOST_ROWS);
    }
    out
}

fn row(change: &Change) -> String {
    let labelled = |label: &str, text: &str| format!("<br>{label}: {}", code(text));
    let mut place = code(&change.place());
    place.extend(change.edits.iter().map(|edit| labelled("edit", edit)));

    let mut example = change.example.as_ref().map_or("unproven".to_owned(), |example| code(&example.facts));
    example.extend(change.example.iter().flat_map(Example::more).map(|(key, json)| labelled(key, &json)));
    example.extend(change.results.iter().map(|moved| labelled("result", &moved.to_string())));
    example.extend(change.doubt.iter().map(|doubt| labelled("why", doubt)));

    let mut cells: Vec<String> = change.node.iter().map(|node| code(node)).collect();
    cells.extend([place, code(&change.old.to_string()), code(&change.new.to_string()), example]);
    format!("| {} |\n", cells.join(" | "))
}

/// A code span in a table's cell, which nothing in the text can end.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    // A backslash of the text's own would undo the one that escapes a bar.
    format!("{fence}{pad}{}{pad}{fence}", printable(text).replace("\\|", "\\ |").replace('|', "\\|"))
}

/// A sentence that holds names between backticks. If a name has backticks too, none is trusted.
fn prose(text: &str) -> String {
    let is_plain = |part: &str| part.chars().all(|c| c.is_alphanumeric() || " ,.'".contains(c));
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len() % 2 == 1 && parts.iter().step_by(2).all(|part| is_plain(part)) && !text.contains("``") {
        printable(text).into_owned()
    } else {
        code(text)
    }
}
