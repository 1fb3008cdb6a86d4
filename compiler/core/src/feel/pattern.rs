//! The regular expressions of `matches`, `replace` and `split`, which FEEL takes from XPath.
//!
//! Whatever needs backtracking is refused, so a search always ends with an answer. So is whatever
//! DMN's engines disagree on.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use fancy_regex::Regex;

use super::ops::Failure;
use crate::automaton::Automaton;
use crate::budget::Budget;

/// Patterns are literals, so only a process that keeps loading new policies has more.
const MOST_KEPT: usize = 10_000;
const MOST_BYTES: usize = 10_000;

/// A text up to this many bytes pays a flat price, since no search of it can take long.
const SHORT: usize = 128;
const STEPS_FOR_A_SHORT_BYTE: u64 = 4;
/// For a pattern that is too large to have an automaton.
const STEPS_FOR_AN_UNCOUNTED_BYTE: u64 = 1_000;
/// Finding the groups of a match, or holding the piece before it.
const STEPS_FOR_A_MATCH: u64 = 64;

pub struct Pattern {
    pub regex: Regex,
    /// It is built for the first long text.
    automaton: OnceLock<Option<Automaton>>,
}

/// Pays for a search before the library runs it. Each search for a further match may read all the rest
/// of the text, so the price is found by making the same searches in counted steps.
#[inline]
pub fn charge(budget: &Budget, text: &str, pattern: &str, flags: &str, finds_all: bool) -> Result<(), Failure> {
    if text.len() > SHORT {
        return charge_long(budget, text, pattern, flags, finds_all);
    }
    let for_a_byte = if finds_all { STEPS_FOR_A_MATCH / 2 } else { STEPS_FOR_A_SHORT_BYTE };
    budget.spend(STEPS_FOR_A_MATCH + for_a_byte * text.len() as u64)
}

fn charge_long(budget: &Budget, text: &str, pattern: &str, flags: &str, finds_all: bool) -> Result<(), Failure> {
    let bytes = text.len() as u64;
    let pattern = compiled(pattern, flags).map_err(|_| Failure::Mistyped)?;
    match pattern.automaton.get_or_init(|| Automaton::new(pattern.regex.as_str())) {
        Some(automaton) if finds_all => budget.spend(STEPS_FOR_A_MATCH * automaton.count(text, budget)?),
        Some(automaton) => automaton.is_match(text, budget).map(drop),
        None => budget.spend(STEPS_FOR_AN_UNCOUNTED_BYTE * bytes),
    }
}

/// By their flags, and then by their text.
type Kept = BTreeMap<String, BTreeMap<String, Arc<Pattern>>>;

/// Allocates only the first time that it is given a pattern.
pub fn compiled(pattern: &str, flags: &str) -> Result<Arc<Pattern>, String> {
    static KEPT: RwLock<Kept> = RwLock::new(Kept::new());
    let kept = KEPT.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(regex) = kept.get(flags).and_then(|patterns| patterns.get(pattern)) {
        return Ok(regex.clone());
    }
    drop(kept);
    let regex = Regex::new(&translated(pattern, flags)?).map_err(|error| reason(&error))?;
    let regex = Arc::new(Pattern { regex, automaton: OnceLock::new() });
    let mut kept = KEPT.write().unwrap_or_else(PoisonError::into_inner);
    if kept.values().map(BTreeMap::len).sum::<usize>() >= MOST_KEPT {
        kept.clear();
    }
    kept.entry(flags.to_owned()).or_default().insert(pattern.to_owned(), regex.clone());
    Ok(regex)
}

/// Without the library's position, which is in the translation.
fn reason(error: &fancy_regex::Error) -> String {
    match error {
        fancy_regex::Error::ParseError(_, why) => why.to_string().to_lowercase(),
        _ => "it is too large, or has a class that is not valid".to_owned(),
    }
}

fn translated(pattern: &str, flags: &str) -> Result<String, String> {
    if let Some(flag) = flags.chars().find(|flag| !"isx".contains(*flag)) {
        return Err(format!("the flag `{flag}` is not one of `i`, `s` and `x`"));
    }
    if pattern.len() > MOST_BYTES {
        return Err("it is longer than 10,000 bytes".to_owned());
    }
    let ignores_case = flags.contains('i');
    let (mut out, mut rest) = (if ignores_case { "(?i)" } else { "" }.to_owned(), pattern);
    let (mut in_class, mut is_repeated) = (false, false);
    // Where the class starts in `out`, and how many classes it is taken away from.
    let (mut class_start, mut subtractions) = (0, 0);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            ' ' | '\t' | '\n' | '\r' if !in_class && flags.contains('x') => continue,
            '\\' => out.push_str(&escape(&mut rest, ignores_case)?),
            '-' if in_class && rest.starts_with('[') => {
                out.insert(class_start, '[');
                out.push_str("]--");
                in_class = false;
                subtractions += 1;
            }
            ']' if in_class && subtractions > 0 => {
                let ends = "]".repeat(std::mem::take(&mut subtractions));
                rest = rest.strip_prefix(&ends).ok_or("a class that is taken away must come last in its own")?;
                out.extend(["]", &ends]);
                in_class = false;
            }
            '[' if in_class => return Err("it has a class inside another".to_owned()),
            '[' if rest.starts_with(']') || rest.starts_with("^]") => return Err("it has an empty class".to_owned()),
            '&' | '-' if in_class && rest.starts_with(c) => return Err(format!("it has `{c}{c}` in a class")),
            '~' if in_class => out.push_str(r"\~"),
            '?' if !in_class && out.ends_with('(') && !rest.starts_with(':') => {
                return Err("it has a group that starts with `(?`, other than `(?:`".to_owned());
            }
            '+' if is_repeated => return Err("it has a possessive repeat".to_owned()),
            '.' if !in_class => out.push_str(if flags.contains('s') { "(?s:.)" } else { r"[^\n\r]" }),
            _ => {
                if c == '[' {
                    class_start = out.len();
                }
                in_class = c == '[' || (in_class && c != ']');
                out.push(c);
            }
        }
        is_repeated = !in_class && matches!(c, '*' | '+' | '?' | '}');
    }
    Ok(out)
}

fn escape(rest: &mut &str, ignores_case: bool) -> Result<String, String> {
    let c = rest.chars().next().ok_or("it ends with a backslash")?;
    *rest = &rest[c.len_utf8()..];
    Ok(match c {
        't' | 'n' | 'r' | 'd' | 'D' => format!("\\{c}"),
        's' => r"[\t\n\r\x20]".to_owned(),
        'S' => r"[^\t\n\r\x20]".to_owned(),
        'w' | 'W' => return Err(format!("engines disagree on `\\{c}`, so write a class such as `[A-Za-z0-9_]`")),
        'p' | 'P' => {
            let braced = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (category, after) = braced
                .filter(|(name, _)| name.len() <= 2)
                .ok_or_else(|| format!("`\\{c}` takes a Unicode category, as in `\\{c}{{Lu}}`"))?;
            if ignores_case && ["Lu", "Ll", "Lt"].contains(&category) {
                return Err(format!("engines disagree on `\\{c}{{{category}}}` with the flag `i`"));
            }
            *rest = after;
            format!("\\{c}{{{category}}}")
        }
        _ if c.is_ascii_alphanumeric() => return Err(format!("it has `\\{c}`")),
        _ => format!("\\x{{{:X}}}", u32::from(c)),
    })
}

pub enum Piece {
    Letter(char),
    Group(usize),
}

/// The parts of a replacement. `groups` counts the whole match too, which is `$0`.
pub fn pieces(replacement: &str, groups: usize) -> Result<Vec<Piece>, String> {
    let (mut letters, mut pieces) = (replacement.chars().peekable(), Vec::new());
    let digit = |letter: &char| letter.to_digit(10).map(|digit| digit as usize);
    while let Some(letter) = letters.next() {
        pieces.push(match letter {
            '\\' => Piece::Letter(
                letters
                    .next_if(|next| matches!(next, '\\' | '$'))
                    .ok_or("a backslash may only precede `$` or another")?,
            ),
            '$' => {
                let mut group = letters.next().as_ref().and_then(digit).ok_or("a `$` needs the number of a group")?;
                while let Some(longer) =
                    letters.peek().and_then(digit).map(|last| group * 10 + last).filter(|longer| *longer < groups)
                {
                    (group, _) = (longer, letters.next());
                }
                if group < groups { Piece::Group(group) } else { return Err(format!("there is no group {group}")) }
            }
            _ => Piece::Letter(letter),
        });
    }
    Ok(pieces)
}
