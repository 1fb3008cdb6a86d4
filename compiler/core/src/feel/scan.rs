//! FEEL's words, literals and punctuation, read on demand.
//!
//! There is no token list because what a word means depends on where it stands: `n/a` is a
//! division in an expression, and one value in a column whose closed set has it.

use super::Problem;
use super::syntax::Name;
use crate::diagnostic::Code;
use crate::value::Value;
use crate::{date, json, number};

/// Words that end a name of several words.
const KEYWORDS: [&str; 11] =
    ["and", "or", "in", "between", "then", "else", "if", "instance", "satisfies", "return", "not"];

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Whether the text is the standard's FEEL, rather than Spine's.
    pub is_standard: bool,
}

pub fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '\u{300}'..='\u{36F}' | '\u{900}'..='\u{EFF}')
}

/// It is empty if the text starts with no word.
pub fn first_word(text: &str) -> &str {
    &text[..text.find(|letter| !is_word_part(letter)).unwrap_or(text.len())]
}

fn after_comment(text: &str) -> Option<&str> {
    if let Some(line) = text.strip_prefix("//") {
        return Some(line.split_once('\n').map_or("", |(_, after)| after));
    }
    text.strip_prefix("/*")?.split_once("*/").map(|(_, after)| after)
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, is_standard: false }
    }

    pub fn standard(text: &'a str) -> Self {
        Self { text, at: 0, is_standard: true }
    }

    /// The text from the next character that is not white space or in a comment.
    pub fn rest(&self) -> &'a str {
        let mut rest = self.text[self.at..].trim_start();
        while let Some(after) = after_comment(rest).filter(|_| self.may_be_comment(rest)) {
            rest = after.trim_start();
        }
        rest
    }

    /// In Spine's FEEL, `//` must start its line. YAML joins most lines, so one that followed a
    /// value would swallow the rest of the expression; and `a // 2` may be meant as a division.
    fn may_be_comment(&self, rest: &str) -> bool {
        let before = self.text[..self.text.len() - rest.len()].trim_end_matches([' ', '\t']);
        self.is_standard || !rest.starts_with("//") || before.is_empty() || before.ends_with('\n')
    }

    pub fn next_at(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub fn advance(&mut self, length: usize) {
        self.at = self.next_at() + length;
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        if found {
            self.advance(symbol.len());
        }
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Result<(), Problem> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        if rest.starts_with(|first: char| first.is_alphabetic() || first == '_') { first_word(rest) } else { "" }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub fn expect_word(&mut self, word: &str) -> Result<(), Problem> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    /// One or more words, or any text in backticks.
    pub fn name(&mut self) -> Result<Name, Problem> {
        let start = self.next_at();
        if self.eat("`") {
            let (text, _) =
                self.text[self.at..].split_once('`').ok_or_else(|| self.unexpected("a closing backtick"))?;
            self.at += text.len() + 1;
            return Ok(Name { text: text.to_owned(), at: start..self.at });
        }
        let is_called =
            |name: &&str| self.rest().strip_prefix(name).is_some_and(|after| after.trim_start().starts_with('('));
        if let Some(text) = ["date and time", "years and months duration", "get or else"].into_iter().find(is_called) {
            self.advance(text.len());
            return Ok(Name { text: text.to_owned(), at: start..self.at });
        }
        let mut words = Vec::new();
        loop {
            let word = self.peek_word();
            if word.is_empty() || (!words.is_empty() && KEYWORDS.contains(&word)) {
                break;
            }
            self.advance(word.len());
            words.push(word);
        }
        if words.is_empty() {
            Err(self.unexpected("a value"))
        } else {
            Ok(Name { text: words.join(" "), at: start..self.at })
        }
    }

    /// A string, a number or a bare date, if one is next.
    pub fn literal(&mut self) -> Result<Option<Value>, Problem> {
        let rest = self.rest().as_bytes();
        match rest {
            [b'"', ..] => self.string().map(|text| Some(text.as_str().into())),
            [b'0'..=b'9', ..] if rest.get(..10).is_some_and(date::is_iso) => {
                let (start, text) = (self.next_at(), &self.rest()[..10]);
                self.advance(10);
                date_literal(text, &(start..self.at)).map(Some)
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number().map(Some),
            _ => Ok(None),
        }
    }

    /// What is between the quotes of the string that is next, with its escapes as they are written.
    pub fn quoted(&mut self) -> Result<&'a str, Problem> {
        let (start, rest) = (self.next_at(), self.rest());
        let mut escaped = false;
        let closes = |byte: u8| {
            let closes = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        };
        let Some(length) = rest.bytes().skip(1).position(closes) else {
            return Err(Problem::new(
                Code::FeelSyntax,
                &(start..self.text.len()),
                "this string never ends",
                "add the closing `\"`",
            ));
        };
        self.advance(length + 2);
        Ok(&rest[1..=length])
    }

    pub(super) fn string(&mut self) -> Result<String, Problem> {
        let start = self.next_at();
        let inner = self.quoted()?;
        json::unescape(inner).or_else(|| json::unescape(&inner.replace("\\'", "'"))).ok_or_else(|| {
            Problem::new(
                Code::FeelSyntax,
                &(start..self.at),
                "this string has an unknown escape",
                "write a backslash as `\\\\`",
            )
        })
    }

    pub fn number(&mut self) -> Result<Value, Problem> {
        let (start, rest) = (self.next_at(), self.rest());
        let digits_end = |from: usize| from + rest.bytes().skip(from).take_while(u8::is_ascii_digit).count();
        let mut end = digits_end(0);
        if let [b'.', b'0'..=b'9', ..] = &rest.as_bytes()[end..] {
            end = digits_end(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = &rest.as_bytes()[end..] {
            end = digits_end(end + 2);
        }
        self.advance(end);
        let does_not_fit =
            |_| Problem::new(Code::InvalidValue, &(start..self.at), "this number does not fit", number::FITS);
        number::parse(&rest[..end]).map(Value::Number).map_err(does_not_fit)
    }

    /// Whether a bracket is next whose first item ends at `..`.
    pub fn is_at_range(mut self) -> bool {
        let mut depth = usize::from(["[", "(", "]"].into_iter().any(|open| self.eat(open)));
        // The dots in `(for i in 1..3 return i)` are the loop's.
        if self.peek_word() == "for" {
            return false;
        }
        while let Some(letter) = self.rest().chars().next().filter(|_| depth > 0) {
            match letter {
                ',' if depth == 1 => return false,
                '.' if depth == 1 && self.eat("..") => return true,
                '"' if self.quoted().is_ok() => continue,
                '"' => return false,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            self.advance(letter.len_utf8());
        }
        false
    }

    /// The fault of what is next, which is so long.
    pub fn unsupported(&self, what: &str, length: usize) -> Problem {
        let start = self.next_at();
        let help = "compute the value before the table, and pass it in as a fact";
        Problem::new(Code::Unsupported, &(start..start + length), format!("Spine's FEEL does not have {what}"), help)
    }

    pub fn unexpected(&self, expected: &str) -> Problem {
        let (start, rest) = (self.next_at(), self.rest());
        let symbol =
            ["//", "/*", "==", "&&", "||", "<>", "=>", "=<"].into_iter().find(|symbol| rest.starts_with(symbol));
        let character = &rest[..rest.chars().next().map_or(0, char::len_utf8)];
        let found = symbol.or(Some(self.peek_word()).filter(|word| !word.is_empty())).unwrap_or(character);
        let help = match found {
            "//" => "a `//` comment needs a line of its own, in a `|` block; or write `/* ... */`",
            "/*" => "end the comment with `*/`",
            "" if self.text.trim_start().starts_with("//") => {
                "a `//` comment runs to the end of its line: start the expression with `|`, which keeps its lines apart"
            }
            "==" => "write `=`",
            "&&" => "write `and`",
            "||" => "write `or`",
            "<>" | "≠" => "write `!=`",
            "=>" | "≥" => "write `>=`",
            "=<" | "≤" => "write `<=`",
            "'" | "“" | "”" | "‘" | "’" => "strings take plain double quotes, as in \"home\"",
            "%" => "write a percentage as a plain number, such as 0.05",
            "–" | "—" | "−" => "write a plain `-`",
            "and" | "or" => "in a cell, write a range such as `[1..5]`, or alternatives with commas",
            _ => "a cell is like `< 5`, `[1..5)` or `\"a\", \"b\"`; an expression is like `if a > 0 then b / a else 0`",
        };
        let message = match found {
            "" => format!("expected {expected}, but the text ends"),
            _ => format!("expected {expected}, found `{found}`"),
        };
        Problem::new(Code::FeelSyntax, &(start..start + found.len()), message, help)
    }
}

pub(super) fn date_literal(text: &str, at: &std::ops::Range<usize>) -> Result<Value, Problem> {
    let refused = || Problem::new(Code::InvalidValue, at, date::refusal(text), "write a real day, such as 2027-03-31");
    date::parse(text).map(Value::Date).ok_or_else(refused)
}
