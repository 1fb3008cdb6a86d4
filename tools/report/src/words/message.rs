//! Spine's own messages. They write values as FEEL does, and names and formulas between backticks.

use maud::{Markup, html};
use spine_core::json;

use super::{in_words, unquoted};
use crate::Text;
use crate::format::Format;
use crate::values::inline;

/// A message clips the values that it quotes, so the end of one is sought no further than this.
const LONGEST_VALUE: usize = 1000;

pub fn message(text: &str) -> Markup {
    message_with(text, &|_| Format::Plain)
}

/// `format` gives that of a name which stands before ` = ` and its value.
pub fn message_with<'a>(text: &str, format: &dyn Fn(&str) -> Format<'a>) -> Markup {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, _) in text.char_indices() {
        if at < start {
            continue;
        }
        if let Some((length, quoted)) = quoted(&text[start..at], &text[at..], format) {
            parts.push(html! { (in_words(&text[start..at])) (quoted) });
            start = at + length;
        }
    }
    html! { @for part in parts { (part) } (in_words(&text[start..])) }
}

/// The formula or value that `rest` starts with, and its length.
fn quoted<'a>(before: &str, rest: &str, format: &dyn Fn(&str) -> Format<'a>) -> Option<(usize, Markup)> {
    let name = before.strip_suffix(" = ").and_then(|before| before.rsplit(' ').next());
    let length = match rest.chars().next()? {
        '`' => {
            let (inner, _) = rest[1..].split_once('`')?;
            return Some((inner.len() + 2, html! { code { (in_words(inner)) } }));
        }
        // It keeps its quotes, and nothing inside them is read.
        '"' if !rest.starts_with("\"\"") => {
            let length = unquoted(rest).next().map_or(rest.len(), |(after, _)| after);
            return Some((length, html! { (Text(&rest[..length])) }));
        }
        '"' => 2,
        '[' | '{' if before.ends_with(' ') => closing(rest)?,
        '-' | '0'..='9' if name.is_some() => rest.split([' ', ',', ';', ':']).next()?.len(),
        _ => return None,
    };
    let tape = json::parse(&rest[..length]).ok()?;
    Some((length, inline(tape.root(), &name.map(format).unwrap_or_default())))
}

/// The length of the text up to the bracket that closes its first.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, letter) in unquoted(text).take(LONGEST_VALUE) {
        match letter {
            '[' | '{' => depth += 1,
            ']' | '}' if depth <= 1 => return Some(at + 1),
            ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    None
}
