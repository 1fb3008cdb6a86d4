//! Values, in words and never as JSON.
//!
//! A string has no quotes. So numbers and booleans are set apart as code, and the words for what is absent or empty
//! are in italics. Digits are never rounded.

use std::borrow::Cow;

use maud::{Markup, html};
use spine_core::json::{self, Json, Kind};
use spine_core::limits;
use spine_core::text::counted;
use spine_core::value::Value;
use spine_project::wording::unit_of_days;
use spine_runtime::Timestamp;

use crate::Text;
use crate::format::Format;

/// The rest of a longer list of objects is folded.
const OPEN_ITEMS: usize = 20;
/// A list with a longer string has a line for each item.
const SHORT_TEXT: usize = 30;

/// Renders JSON text, or shows it as it is if it is not JSON.
pub fn with_parsed(text: &str, render: impl FnOnce(Json<'_>) -> Markup) -> Markup {
    // A record wraps values that may each be nested as deeply as the limit allows.
    match json::parse_to_depth(text, limits::DEPTH + 8) {
        Ok(tape) => render(tape.root()),
        Err(_) => html! { code { (Text(text)) } },
    }
}

/// One value, to stand in a line of text.
pub fn value(value: Json<'_>) -> Markup {
    inline(value, &Format::Plain)
}

/// A value with a line for each of its fields, and its items numbered.
pub fn values(root: Json<'_>) -> Markup {
    block(root, &Format::Plain)
}

/// As in "1 Jan 2027, 06:04 UTC".
pub fn moment(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (at.strftime("%-d %b %Y, %H:%M UTC")) } }
}

/// Words that stand where a value would.
pub fn absent(words: &str) -> Markup {
    html! { i.absent { (words) } }
}

pub fn no_value() -> Markup {
    absent("no value")
}

/// A value that a policy holds.
pub fn literal(value: &Value, format: &Format<'_>) -> Markup {
    with_parsed(&json::written(|out| value.write_json(out)), |value| inline(value, format))
}

pub fn inline(value: Json<'_>, format: &Format<'_>) -> Markup {
    match value.kind() {
        Kind::Null => no_value(),
        Kind::Number if matches!(format, Format::Days) => {
            html! { code { (value.source()) } " " (unit_of_days(value.source())) }
        }
        Kind::Boolean | Kind::Number => html! { code { (format.pad(value.source())) } },
        Kind::String => match &*value.string() {
            "" => absent("empty text"),
            text if text.trim().is_empty() => absent("blank text"),
            // A schema may let an amount be given as a string.
            text if matches!(format, Format::Places(_)) => html! { bdi.string { (Text(format.pad(text))) } },
            text => html! { bdi.string { (Text(text)) } },
        },
        Kind::Array if value.items().next().is_none() => absent("no items"),
        Kind::Array if value.items().all(is_short) => html! {
            @for (place, item) in value.items().enumerate() { @if place > 0 { ", " } (inline(item, format)) }
        },
        Kind::Array => html! {
            span.lines role="list" { @for item in value.items() { span role="listitem" { (inline(item, format)) } " " } }
        },
        Kind::Object if value.members().next().is_none() => absent("no fields"),
        Kind::Object => html! {
            span.pairs {
                @for (name, member) in in_order(value, format) { (pair(&name, inline(member, &format.field(&name)))) }
            }
        },
    }
}

/// One of several named values that share a line, inside an element of the class `pairs`.
pub fn pair(name: &str, value: Markup) -> Markup {
    html! { span { bdi.quiet { (Text(name)) } " " (value) } " " }
}

pub fn block(value: Json<'_>, format: &Format<'_>) -> Markup {
    html! {
        @if !needs_block(value) {
            p { (inline(value, format)) }
        } @else if value.kind() == Kind::Object {
            dl.values {
                @for (name, member) in in_order(value, format) { (field(&name, member, &format.field(&name), html! {})) }
            }
        } @else {
            @let rest = value.items().skip(OPEN_ITEMS);
            ol.items { @for item in value.items().take(OPEN_ITEMS) { li { (block(item, format)) } } }
            @if rest.clone().next().is_some() {
                details {
                    summary { (counted(rest.clone().count(), "more item")) }
                    ol.items start=(OPEN_ITEMS + 1) { @for item in rest { li { (block(item, format)) } } }
                }
            }
        }
    }
}

/// A name and its value, inside a `dl` of the class `values`.
pub fn field(name: &str, value: Json<'_>, format: &Format<'_>, remark: Markup) -> Markup {
    html! {
        dt { (Text(name)) }
        @if needs_block(value) { dd.nested { (block(value, format)) (remark) } }
        @else { dd { (inline(value, format)) (remark) } }
    }
}

fn in_order<'j>(object: Json<'j>, format: &Format<'_>) -> Vec<(Cow<'j, str>, Json<'j>)> {
    let mut members: Vec<_> = object.members().map(|(name, member)| (name.string(), member)).collect();
    members.sort_by_cached_key(|(name, _)| format.rank(name));
    members
}

fn needs_block(value: Json<'_>) -> bool {
    value.members().next().is_some() || value.items().any(|item| item.members().next().is_some())
}

/// Whether commas are enough to tell it from the items beside it.
fn is_short(item: Json<'_>) -> bool {
    match item.kind() {
        Kind::String => item.string().len() <= SHORT_TEXT && !item.string().contains([',', '\n']),
        kind => !matches!(kind, Kind::Array | Kind::Object),
    }
}
