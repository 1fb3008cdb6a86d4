//! Words, literals and names. A name is the longest one in scope that the text spells.

use std::collections::BTreeSet;

use spine_core::{number, text};

use super::builtins;
use crate::draft::Literal;

/// Words that end a name that the model does not declare.
const KEYWORDS: &[&str] = &["and", "or", "in", "between", "then", "else", "instance", "satisfies", "return"];

/// The names that an expression can use.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub variables: Vec<String>,
    /// Of every structure in the model, since it is not yet known which one a path leads to.
    pub fields: BTreeSet<String>,
    /// Names that are read only in backticks.
    pub quoted: Vec<String>,
    /// The literals that have been met with capitals.
    pub recased: BTreeSet<String>,
}

pub struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
}

pub fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '\u{300}'..='\u{36F}' | '\u{900}'..='\u{EFF}')
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|letter| !is_word_part(letter)).unwrap_or(text.len())]
}

/// How much of the text spells the name. White space may differ, but not split or join words.
fn spelling(text: &str, name: &str) -> Option<usize> {
    let (mut rest, mut name) = (text, name);
    while let Some(first) = name.chars().next() {
        rest = rest.trim_start();
        let part = if is_word_part(first) { first_word(name) } else { &name[..first.len_utf8()] };
        if is_word_part(first) && first_word(rest) != part {
            return None;
        }
        (rest, name) = (rest.strip_prefix(part)?, name[part.len()..].trim_start());
    }
    Some(text.len() - rest.len())
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The text after any white space and comments.
    pub fn rest(&self) -> &'a str {
        let mut rest = self.text[self.at..].trim_start();
        loop {
            let after = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.split_once('\n').map_or("", |(_, after)| after),
                [b'/', b'*', ..] if rest[2..].contains("*/") => {
                    rest[2..].split_once("*/").map_or("", |(_, after)| after)
                }
                _ => return rest,
            };
            rest = after.trim_start();
        }
    }

    pub fn advance(&mut self, length: usize) {
        self.at = self.text.len() - self.rest().len() + length;
    }

    pub fn word(&self) -> &'a str {
        first_word(self.rest())
    }

    /// A symbol, or a whole word.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = if token.starts_with(is_word_part) { self.word() == token } else { self.rest().starts_with(token) };
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn unexpected(&self, expected: &str) -> String {
        match self.rest() {
            "" => format!("expected {expected}, but the text ends"),
            rest if rest.starts_with("${") || rest.starts_with("#{") => "it is JUEL, and only FEEL is read".to_owned(),
            rest => {
                format!("expected {expected}, found `{}`", text::clip(rest.split_whitespace().next().unwrap_or(rest)))
            }
        }
    }

    /// The longest of the names that comes next, with its length in the text.
    pub fn known<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Option<(usize, String)> {
        let rest = self.rest();
        let spelt = names.into_iter().filter_map(|name| Some((spelling(rest, name)?, name)));
        spelt.max().map(|(length, name)| (length, name.clone()))
    }

    /// Whether exactly this name comes next, with no other spaces in it.
    pub fn is_at(&self, name: &str) -> bool {
        self.rest().strip_prefix(name).is_some_and(|after| !after.starts_with(is_word_part))
    }

    /// A known name or function, unless the words run on past it.
    pub fn name(&mut self, known: Option<(usize, String)>) -> Result<String, String> {
        let rest = self.rest();
        if let Some((name, _)) = rest.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
            self.advance(name.len() + 2);
            return Ok(name.to_owned());
        }
        let function = builtins::all().filter_map(|function| {
            let length = spelling(rest, function.name).filter(|&end| rest[end..].trim_start().starts_with('('))?;
            Some((length, function.name.to_owned()))
        });
        let longest = function.chain(self.words()).chain(known).max_by_key(|(length, _)| *length);
        let (length, name) = longest.ok_or_else(|| self.unexpected("a value"))?;
        self.advance(length);
        Ok(name)
    }

    fn words(&self) -> Option<(usize, String)> {
        let (start, mut words) = (self.rest(), Vec::new());
        let mut rest = start;
        loop {
            let word = first_word(rest.trim_start());
            if word.is_empty() || KEYWORDS.contains(&word) {
                return (!words.is_empty()).then(|| (start.len() - rest.len(), words.join(" ")));
            }
            words.push(word);
            rest = &rest.trim_start()[word.len()..];
        }
    }

    /// A name that is being introduced and ends at a colon, if one is next.
    pub fn key(&mut self) -> Option<String> {
        let rest = self.rest();
        let end =
            rest.find(|letter: char| !is_word_part(letter) && !letter.is_whitespace() && !"./-'’+*?".contains(letter))?;
        let is_key =
            rest[end..].starts_with(':') && rest.starts_with(|first: char| first.is_alphabetic() || first == '_');
        is_key.then(|| {
            self.advance(end + 1);
            crate::dmn::xml::collapse(&rest[..end])
        })
    }

    pub fn number(&mut self) -> Result<Literal, String> {
        let rest = self.rest();
        let digits_end = |from: usize| from + rest.bytes().skip(from).take_while(u8::is_ascii_digit).count();
        let mut end = digits_end(0);
        if let [b'.', b'0'..=b'9', ..] = &rest.as_bytes()[end..] {
            end = digits_end(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = &rest.as_bytes()[end..] {
            end = digits_end(end + 2);
        }
        self.advance(end);
        number::parse(&rest[..end]).map(Literal::Number).map_err(|_| format!("a number does not fit: {}", number::FITS))
    }

    pub fn string(&mut self) -> Result<String, String> {
        self.expect("\"")?;
        let mut units = Vec::new();
        let mut letters = self.text[self.at..].chars();
        loop {
            let letter = match letters.next().ok_or("a string never ends")? {
                '"' => break,
                '\\' => match letters.next().ok_or("a string never ends")? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    same @ ('"' | '\'' | '\\') => same,
                    'u' => {
                        units.push(code_point(&mut letters, 4)? as u16);
                        continue;
                    }
                    'U' => char::from_u32(code_point(&mut letters, 6)?).ok_or(BAD_ESCAPE)?,
                    other => {
                        units.push(u16::from(b'\\'));
                        other
                    }
                },
                letter => letter,
            };
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
        }
        self.at = self.text.len() - letters.as_str().len();
        String::from_utf16(&units).map_err(|_| BAD_ESCAPE.to_owned())
    }
}

const BAD_ESCAPE: &str = "a string has an escape that is not a character";

fn code_point(letters: &mut std::str::Chars<'_>, digits: usize) -> Result<u32, &'static str> {
    (0..digits).try_fold(0, |code, _| Some(code * 16 + letters.next()?.to_digit(16)?)).ok_or(BAD_ESCAPE)
}
