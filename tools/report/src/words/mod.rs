//! Formulas and cells, for someone who does not write them.

mod message;
mod phrase;

use maud::{Markup, html};
pub use message::{message, message_with};
pub use phrase::{phrase, phrase_for_case};
use spine_core::feel::cell::Cell;
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::json::{self, Kind};
use spine_core::table::{Column, Table};
use spine_core::value::Value;

use crate::Text;
use crate::format::Format;
use crate::values::{absent, literal, no_value, value};

/// As it is written, but with words for `null`. One that only spells out a list or an object is shown as that value.
pub fn formula(text: &str) -> Markup {
    spelt_out(text).unwrap_or_else(|| in_words(text.trim()))
}

/// The formula that gave a value, to follow it.
pub fn source(text: &str) -> Markup {
    html! { @if spelt_out(text).is_none() { " " small.source { "from " code { (formula(text)) } } } }
}

fn spelt_out(text: &str) -> Option<Markup> {
    let tape = json::parse(text).ok()?;
    matches!(tape.root().kind(), Kind::Array | Kind::Object).then(|| value(tape.root()))
}

/// A column with no expression has its name for one, and that may be any text.
pub fn formula_of(column: &Column) -> Markup {
    if column.formula.text == column.name {
        html! { (Text(&column.name)) }
    } else {
        formula(&column.formula.text)
    }
}

fn in_words(text: &str) -> Markup {
    with_words_at(text, nulls(text))
}

fn with_words_at(text: &str, nulls: Vec<usize>) -> Markup {
    let mut parts = Vec::new();
    let mut start = 0;
    for at in nulls {
        let before = text[start..at].trim_end();
        parts.push(match (before.strip_suffix("!="), before.strip_suffix('=')) {
            (Some(subject), _) => html! { (Text(subject.trim_end())) " " (absent("has a value")) },
            (_, Some(subject)) => html! { (Text(subject.trim_end())) " " (absent("has no value")) },
            _ => html! { (Text(&text[start..at])) (no_value()) },
        });
        start = at + "null".len();
    }
    html! { @for part in parts { (part) } (Text(&text[start..])) }
}

/// Where the word stands on its own, outside strings and quoted names.
fn nulls(text: &str) -> Vec<usize> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let is_null = |at: &usize| {
        let rest = text[*at..].strip_prefix("null");
        rest.is_some_and(|rest| !rest.starts_with(is_in_name)) && !text[..*at].ends_with(is_in_name)
    };
    unquoted(text).map(|(at, _)| at).filter(is_null).collect()
}

/// The letters outside strings and quoted names, with their places.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    let mut is_escaped = false;
    text.char_indices().filter(move |&(_, letter)| {
        match (quote, letter) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) if open == letter => quote = None,
            (Some(_), _) => {}
            (None, '"' | '`') => quote = Some(letter),
            (None, _) => return true,
        }
        false
    })
}

/// As a grid has it.
pub fn cell(cell: &Cell) -> Markup {
    let is_equality = |test: &Test<Value>| matches!(test, Test::Compare(Comparison::Equal, _));
    match &cell.tests[..] {
        [Test::Compare(Comparison::Equal, Value::Null)] if cell.negated => absent("has a value"),
        [Test::Compare(Comparison::Equal, Value::String(text))] if text.is_empty() && !cell.negated => {
            absent("empty text")
        }
        // A list of alternatives means the same without its brackets.
        tests if cell.text.starts_with('[') && !cell.negated && !tests.is_empty() && tests.iter().all(is_equality) => {
            let values = tests.iter().flat_map(Test::ends).map(|(_, value)| value.clone());
            literal(&Value::list(values.collect()), &Format::Plain)
        }
        _ => spelt_out(&cell.text).unwrap_or_else(|| cell_text(&cell.text)),
    }
}

/// In a cell, `null` may be a part of a bare word, such as `null and void`. It is then only text.
pub fn cell_text(text: &str) -> Markup {
    let text = text.trim();
    let is_formula = unquoted(text).any(|(_, letter)| letter == '?');
    let is_alone = |at: &usize| {
        let before = text[..*at].trim_end().chars().next_back();
        let after = text[at + "null".len()..].trim_start().chars().next();
        before.is_none_or(|letter| ",([=".contains(letter)) && after.is_none_or(|letter| ",)]".contains(letter))
    };
    with_words_at(text, nulls(text).into_iter().filter(|at| is_formula || is_alone(at)).collect())
}

/// The order in which a table ranks its rules, if it does.
pub fn priorities(table: &Table) -> Markup {
    let ranked = table.outputs.iter().filter_map(|output| Some((&output.name, output.values.as_ref()?)));
    html! {
        @for (place, (name, values)) in ranked.filter(|_| table.hit_policy.is_ranked()).enumerate() {
            @if place == 0 { "Priority goes by " } @else { " A tie goes by " }
            bdi { (Text(name)) } ": "
            @for (place, value) in values.iter().enumerate() {
                @if place > 0 { ", then " }
                (literal(value, &Format::Plain))
            }
            "."
        }
    }
}
