//! Rust identifiers for names that can hold any text.
//!
//! They are ASCII, because rustc warns of mixed scripts and look-alike letters, and those warnings
//! can only be allowed for a whole crate.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else", "enum",
    "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move",
    "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];
/// Keywords that cannot be raw identifiers.
const NEVER_RAW: &[&str] = &["crate", "self", "super", "Self"];
/// Type names that generated code uses as they are.
pub const PRELUDE: &[&str] = &["Option", "Result", "Some", "None", "Ok", "Err", "Vec", "String", "TryFrom", "AsRef"];

#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    Camel,
}

pub struct Scope {
    case: Case,
    taken: HashSet<String>,
}

impl Scope {
    pub fn new(case: Case, reserved: &[&str]) -> Self {
        Self { case, taken: reserved.iter().map(|&name| name.to_owned()).collect() }
    }

    pub fn one(&mut self, text: &str) -> Ident {
        let base = self.case.spell(text);
        let joint = if matches!(self.case, Case::Camel) { "" } else { "_" };
        let mut candidates = std::iter::once(base.clone()).chain((2..).map(|number| format!("{base}{joint}{number}")));
        let name = candidates.find(|name| self.taken.insert(name.clone())).unwrap_or(base);
        if KEYWORDS.contains(&name.as_str()) {
            Ident::new_raw(&name, Span::call_site())
        } else {
            Ident::new(&name, Span::call_site())
        }
    }

    /// Where texts collide, the result does not depend on their order: reordering a file must
    /// never swap two names under the code that uses them.
    pub fn all<'a>(mut self, texts: impl IntoIterator<Item = &'a str>) -> Vec<Ident> {
        let mut texts: Vec<(usize, &str)> = texts.into_iter().enumerate().collect();
        texts.sort_by_cached_key(|&(_, text)| (self.case.spell(text) != text, text));
        let mut named: Vec<(usize, Ident)> = texts.into_iter().map(|(place, text)| (place, self.one(text))).collect();
        named.sort_by_key(|(place, _)| *place);
        named.into_iter().map(|(_, ident)| ident).collect()
    }
}

impl Case {
    fn spell(self, text: &str) -> String {
        let mut words = words(text);
        if words.first().is_none_or(|first| first.starts_with(|c: char| c.is_ascii_digit())) {
            words.insert(0, if words.is_empty() { "unnamed" } else { "n" }.to_owned());
        }
        let capital = |word: &String| word[..1].to_ascii_uppercase() + &word[1..];
        let name: String = match self {
            Self::Snake => words.join("_"),
            Self::Camel => words.iter().map(capital).collect(),
        };
        match (NEVER_RAW.contains(&name.as_str()), self) {
            (true, Self::Camel) => name + "Value",
            (true, _) => name + "_",
            (false, _) => name,
        }
    }
}

/// Lower-case ASCII words. A comparison or a sign is a word, so that `A+` and `A-` differ.
fn words(text: &str) -> Vec<String> {
    let mut ascii = deunicode::deunicode(text).replace("<=", " at most ").replace(">=", " at least ");
    for (sign, word) in [('<', " below "), ('>', " above "), ('+', " plus "), ('%', " percent ")] {
        ascii = ascii.replace(sign, word);
    }
    if ascii.ends_with('-') {
        ascii.push_str("minus");
    }
    let (bytes, mut words, mut is_open) = (ascii.as_bytes(), Vec::<String>::new(), false);
    for (at, &byte) in bytes.iter().enumerate() {
        let follows_capital = at > 0 && bytes[at - 1].is_ascii_uppercase();
        let starts_word =
            byte.is_ascii_uppercase() && (!follows_capital || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        match words.last_mut() {
            _ if !byte.is_ascii_alphanumeric() => {}
            Some(word) if is_open && !starts_word => word.push(char::from(byte.to_ascii_lowercase())),
            _ => words.push(char::from(byte.to_ascii_lowercase()).to_string()),
        }
        is_open = byte.is_ascii_alphanumeric();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{Case, Scope};

    fn names(case: Case, texts: &[&str]) -> Vec<String> {
        Scope::new(case, &[]).all(texts.iter().copied()).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn any_text_becomes_an_identifier() {
        let fields = names(Case::Snake, &["type", "self", "Größe in cm", "creditScore", "HTTPCode", "2nd", "?"]);
        assert_eq!(fields, ["r#type", "self_", "grosse_in_cm", "credit_score", "http_code", "n_2nd", "unnamed"]);
        assert_eq!(
            names(Case::Camel, &["A+", "A-", "self", "<=50K", "NO"]),
            ["APlus", "AMinus", "SelfValue", "AtMost50K", "No"]
        );
    }

    #[test]
    fn colliding_names_do_not_depend_on_their_order() {
        assert_eq!(names(Case::Snake, &["a b", "a_b", "a-b"]), ["a_b_2", "a_b", "a_b_3"]);
        assert_eq!(names(Case::Snake, &["a-b", "a b", "a_b"]), ["a_b_3", "a_b_2", "a_b"]);
    }
}
