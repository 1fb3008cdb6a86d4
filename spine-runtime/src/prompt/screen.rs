//! What the person sees. Every line goes through [`wrapped`], so no value can move the cursor or
//! reach the left margin, where the headings are.

use std::io::{self, Write};

use spine_core::json::{self, Json, Kind};
use spine_core::limits;
use spine_core::text::printable;
use unicode_width::UnicodeWidthChar;

use crate::workflow::{AskPerson, Choice, Graph, Origin};

const INDENT: &str = "    ";
/// Marks each line that a model wrote.
const MODEL_MARGIN: &str = "  | ";

/// The recommendation comes last, so that a long value cannot scroll it away.
pub fn show_case<G: Graph>(ask: &AskPerson<G>) {
    let role = ask.role().map(|role| format!(" from: {role}")).unwrap_or_default();
    heading(&format!("`{}` needs a decision{role}", ask.node()));
    for input in ask.inputs() {
        let (mark, margin) = match input.origin {
            Origin::Fact => ("fact", INDENT),
            Origin::Model => ("model-derived", MODEL_MARGIN),
            Origin::Review => ("review of a model's answer", MODEL_MARGIN),
            Origin::Verdict => ("verdict", INDENT),
            Origin::VerdictFromModel => ("verdict, from model-derived inputs", INDENT),
        };
        heading(&format!("{} [{mark}]", input.name));
        with_parsed(&input.json, |value| show_values("", value, margin));
    }
    if let Some(draft) = ask.draft() {
        heading("Draft [advisory: a model wrote it, and it decides nothing]");
        with_parsed(draft, show_draft);
    }
    let rule = ask.matched_rule_index().map_or_else(|| "the default".to_owned(), |rule| format!("rule {rule}"));
    let annotation = ask.matched_rule_annotation().map(|annotation| format!(": {annotation}")).unwrap_or_default();
    heading(&format!("Recommendation, by {rule}{annotation}"));
    ask.outputs().iter().for_each(show_recommended);
    say("");
}

fn show_recommended(output: &Choice) {
    let from_model = if output.from_model { " [model-derived]" } else { "" };
    let fixed = if output.may_override { "" } else { " [cannot be overridden]" };
    indented(&format!("{} = {}{from_model}{fixed}", output.name, output.recommended));
}

fn with_parsed(text: &str, show: impl FnOnce(Json<'_>)) {
    // The items of a `for_each` node are one level deeper than any input.
    match json::parse_to_depth(text, limits::DEPTH + 2) {
        Ok(tape) => show(tape.root()),
        Err(_) => line(MODEL_MARGIN, text),
    }
}

/// One line for each value, with its path.
fn show_values(path: &str, value: Json<'_>, margin: &str) {
    if value.members().next().is_none() && value.items().next().is_none() {
        let equals = if path.is_empty() { "" } else { " = " };
        return line(margin, &format!("{path}{equals}{}", value.source()));
    }
    for (key, member) in value.members() {
        let dot = if path.is_empty() { "" } else { "." };
        show_values(&format!("{path}{dot}{}", key.string()), member, margin);
    }
    for (number, item) in (1..).zip(value.items()) {
        show_values(&format!("{path}[{number}]"), item, margin);
    }
}

/// A draft is prose, so it keeps its paragraphs.
fn show_draft(draft: Json<'_>) {
    for (name, value) in draft.members() {
        match value.kind() {
            Kind::String => {
                format!("{}: {}", name.string(), value.string()).lines().for_each(|text| line(MODEL_MARGIN, text));
            }
            _ => show_values(&name.string(), value, MODEL_MARGIN),
        }
    }
}

fn heading(text: &str) {
    say("");
    say(text);
}

pub fn say(text: &str) {
    line("", text);
}

pub fn indented(text: &str) {
    line(INDENT, text);
}

pub fn question(text: &str) {
    write(&(wrapped("", text, columns()) + " "));
}

fn line(margin: &str, text: &str) {
    write(&(wrapped(margin, text, columns()) + "\n"));
}

fn write(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

fn columns() -> usize {
    #[cfg(any(unix, windows))]
    if let Some((width, _)) = terminal_size::terminal_size_of(io::stderr()) {
        return width.0.into();
    }
    80
}

/// Breaks after a space where there is one. Nothing is left out, and later lines are indented further.
fn wrapped(margin: &str, text: &str, columns: usize) -> String {
    // Terminals disagree on the width of some characters, so the doubtful ones count as wide.
    let width = |c: char| if c == '\u{FE0F}' { 1 } else { c.width_cjk().unwrap_or(1) };
    let text = printable(text);
    let (mut rest, mut out, mut hanging) = (&*text, String::new(), "");
    loop {
        let (room, mut used) = (columns.saturating_sub(margin.len() + hanging.len() + 1).max(2), 0);
        let overflow = rest.char_indices().find(|&(_, c)| {
            used += width(c);
            used > room
        });
        let Some((overflow, _)) = overflow.filter(|&(at, _)| at > 0) else { return out + margin + hanging + rest };
        let (fits, next) = rest.split_at(rest[..overflow].rfind(' ').map_or(overflow, |space| space + 1));
        out.extend([margin, hanging, fits, "\n"]);
        (rest, hanging) = (next, "  ");
    }
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn lines_break_at_spaces_and_then_anywhere() {
        assert_eq!(wrapped("| ", "one two abcdefghijk", 12), "| one two \n|   abcdefg\n|   hijk");
    }

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(wrapped("", "日本語の文章", 9), "日本語の\n  文章");
    }

    #[test]
    fn a_terminal_with_no_room_still_shows_everything() {
        assert_eq!(wrapped("| ", "abc", 0), "| ab\n|   c");
    }
}
