//! What one cell seems to be, before the rest of its column has a say.

use super::bounds::{Bounds, End, signed};
use super::formula::Formula;
use super::grid::Content;
use super::heading::{Heading, Kind};
use super::layout::feel_of;
use super::names::{Names, without_subject};
use super::units::Measured;
use super::{marks, words};

const NULLS: &[&str] = &["null", "is null", "= null", "== null"];
const NOT_NULLS: &[&str] = &["not(null)", "not (null)", "not null", "is not null", "!= null", "<> null", "≠ null"];
/// FEEL's tests of a string, up to their second argument.
const STRING_TESTS: [&str; 4] = ["starts with(?,", "ends with(?,", "contains(?,", "matches(?,"];

pub enum Reading<'a> {
    Ordered(Bounds),
    Boolean(bool),
    Text,
    Feel(&'a str),
    Formula(Formula<'a>),
}

pub fn is_dash(text: &str) -> bool {
    matches!(text, "-" | "–" | "—" | "−" | "--" | "－" | "‐" | "‑" | "‒" | "―" | "ー")
}

pub fn means_anything(text: &str) -> bool {
    is_dash(text) || matches!(text, "*" | "＊") || text.eq_ignore_ascii_case("any")
}

pub fn means_null(text: &str) -> bool {
    is_dash(text) || text.eq_ignore_ascii_case("null")
}

pub fn is_string_test(feel: &str) -> bool {
    STRING_TESTS.iter().any(|start| feel.strip_prefix("not(").unwrap_or(feel).starts_with(start))
}

impl<'a> Reading<'a> {
    pub fn of(content: &'a Content, heading: &Heading, names: &Names<'a>) -> Self {
        let reading = Self::without_names(content, heading);
        if !matches!(reading, Self::Text) || heading.is_text() {
            return reading;
        }
        let text = plain(content, heading);
        let formula = if heading.is_input() { Formula::condition(&text, names) } else { Formula::result(&text, names) };
        let is_own = |column: &Heading| column.column == heading.column;
        formula.filter(|formula| !formula.columns().any(is_own)).map_or(Self::Text, Self::Formula)
    }

    /// `None` if it says nothing of its column's type, as `> Due` does.
    pub fn evident_kind(content: &'a Content, heading: &Heading) -> Option<Kind> {
        let text = plain(content, heading);
        let kind = Self::without_names(content, heading).kind()?;
        (kind != Kind::Text || (!means_anything(&text) && signed(&text).is_none())).then_some(kind)
    }

    fn without_names(content: &'a Content, heading: &Heading) -> Self {
        let ordered = |end| Self::Ordered(Bounds::only(end));
        match content {
            Content::Number(number) => return ordered(End::Number(*number)),
            Content::Percentage(number) => return ordered(End::Percentage(*number)),
            Content::Date(date) => return ordered(End::Date(*date)),
            Content::Boolean(value) => return Self::Boolean(*value),
            Content::Text(_) | Content::Unusable(_) => {}
        }
        let typed = content.text().unwrap_or_default();
        if let Some(feel) = feel_of(typed) {
            return Self::Feel(feel);
        }
        let text = plain(content, heading);
        if let Some(value) = words::boolean(&text) {
            return Self::Boolean(value);
        }
        if !heading.is_input() {
            // Unless its column says so, `1:30` is as likely a duration or a ratio.
            let end = End::parse(&text).filter(|end| end.kind() != Kind::Time || heading.kind == Some(Kind::Time));
            return end.map_or(Self::Text, ordered);
        }
        match &*text.to_lowercase() {
            lower if NULLS.contains(&lower) => Self::Feel("null"),
            lower if NOT_NULLS.contains(&lower) => Self::Feel("not(null)"),
            "= true" | "== true" => Self::Boolean(true),
            "= false" | "== false" => Self::Boolean(false),
            _ if is_string_test(typed) => Self::Feel(typed),
            _ => {
                let measured = || Measured::parse(&text).filter(|_| !heading.is_text()).map(|typed| typed.bounds);
                Bounds::parse(&text).or_else(measured).map_or(Self::Text, Self::Ordered)
            }
        }
    }

    /// `None` for an expression, which goes with any.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Ordered(bounds) => Some(bounds.kind().unwrap_or(Kind::Text)),
            Self::Boolean(_) => Some(Kind::Boolean),
            Self::Text => Some(Kind::Text),
            Self::Feel(_) | Self::Formula(_) => None,
        }
    }
}

/// The text in plain characters, and without the name of its own column.
pub fn plain(content: &Content, heading: &Heading) -> String {
    let text = marks::plain(content.text().unwrap_or_default());
    if heading.is_input() { without_subject(&text, heading).unwrap_or(text) } else { text }
}
