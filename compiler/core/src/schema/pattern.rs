//! `pattern`, with the meaning that ECMA-262 gives it.
//!
//! Pydantic and zod write look-aheads, which the library matches in steps that it does not count.
//! So a pattern that has any is matched by an [`Automaton`], and a value that takes it too long is rejected.

use fancy_regex::{Regex, RegexBuilder};

use crate::automaton::Automaton;
use crate::budget::Budget;
use crate::diagnostic::{Code, Diagnostic, Span};

/// The library gives up after this many, on the few patterns that have no automaton.
const BACKTRACKS: usize = 1_000_000;
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";

#[derive(Debug)]
pub struct Pattern {
    pub source: String,
    regex: Regex,
    automaton: Option<Automaton>,
}

impl Pattern {
    pub fn new(source: &str, span: Span) -> Result<Self, Diagnostic> {
        let regex = regex(source).map_err(|why| {
            let help = "write an ECMA-262 regular expression, with each backslash doubled for JSON";
            Diagnostic::new(Code::UnsupportedKeyword, span, format!("this `pattern` cannot be enforced: {why}"), help)
        })?;
        let automaton = if may_look_around(&regex) { Automaton::new(regex.as_str()) } else { None };
        Ok(Self { source: source.to_owned(), regex, automaton: automaton.filter(Automaton::looks_around) })
    }

    /// In Rust's syntax, with each look-around made an empty match or else a plain group. So it matches more.
    pub fn loosened(&self) -> String {
        let text = self.regex.as_str().to_owned();
        ["(?=", "(?!", "(?<=", "(?<!"].iter().fold(text, |text, opening| text.replace(opening, "(?:|"))
    }

    /// Whether matching it may spend steps.
    pub fn is_counted(&self) -> bool {
        may_look_around(&self.regex)
    }

    /// Of a text of Spine's own, which needs no budget.
    pub fn matches_short(&self, text: &str) -> bool {
        self.regex.is_match(text).unwrap_or(false)
    }

    /// Whether it names digits, or takes one.
    pub fn may_be_of_numbers(&self) -> bool {
        self.source.contains(r"\d") || self.source.contains("-9") || self.matches_short("1")
    }

    /// `None` if it takes too many steps.
    pub fn matches<'a>(&self, text: &str, budget: impl Fn() -> &'a Budget) -> Option<bool> {
        match &self.automaton {
            Some(automaton) => automaton.is_match(text, budget()).ok(),
            None => self.regex.is_match(text).inspect_err(|_| _ = budget().spend(BACKTRACKS as u64)).ok(),
        }
    }
}

pub fn regex(source: &str) -> Result<Regex, String> {
    RegexBuilder::new(&translate(source)?).backtrack_limit(BACKTRACKS).build().map_err(|error| error.to_string())
}

fn may_look_around(regex: &Regex) -> bool {
    ["(?=", "(?!", "(?<"].iter().any(|start| regex.as_str().contains(start))
}

/// Rewrites whatever means something else in Rust's syntax, and refuses what ECMA-262 lacks.
fn translate(source: &str) -> Result<String, String> {
    if source.len() > 10_000 {
        return Err("it is longer than 10,000 bytes".to_owned());
    }
    let (mut out, mut in_class, mut rest) = (String::new(), false, source);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' => out.push_str(&escape(&mut rest, in_class)?),
            '[' | '&' | '~' if in_class => out.extend(['\\', c]),
            '-' if in_class && out.ends_with('-') => out.push_str(r"\-"),
            '[' if rest.starts_with(']') || rest.starts_with("^]") => return Err("it has an empty class".to_owned()),
            '(' if !in_class && rest.starts_with('?') && !rest[1..].starts_with([':', '=', '!', '<']) => {
                return Err("it has inline flags".to_owned());
            }
            '.' if !in_class => out.push_str(r"[^\n\r\x{2028}\x{2029}]"),
            _ => {
                in_class = c == '[' || (in_class && c != ']');
                out.push(c);
            }
        }
    }
    Ok(out)
}

fn escape(rest: &mut &str, in_class: bool) -> Result<String, String> {
    let c = rest.chars().next().ok_or("it ends with a backslash")?;
    *rest = &rest[c.len_utf8()..];
    let class = |members: &str| format!("[{}{members}]", if c.is_ascii_uppercase() { "^" } else { "" });
    Ok(match c {
        'd' | 'D' => class("0-9"),
        'w' | 'W' => class(WORD),
        's' | 'S' => class(SPACE),
        'b' if in_class => r"\x08".to_owned(),
        'b' => format!("(?:(?<=[{WORD}])(?![{WORD}])|(?<![{WORD}])(?=[{WORD}]))"),
        'B' => format!("(?:(?<=[{WORD}])(?=[{WORD}])|(?<![{WORD}])(?![{WORD}]))"),
        '0' if !rest.starts_with(|next: char| next.is_ascii_digit()) => r"\x00".to_owned(),
        't' | 'n' | 'r' | 'f' | 'v' | 'x' | 'u' | 'p' | 'P' => format!("\\{c}"),
        _ if c.is_ascii_alphanumeric() => return Err(format!("it has `\\{c}`")),
        _ => format!("\\x{{{:X}}}", u32::from(c)),
    })
}
