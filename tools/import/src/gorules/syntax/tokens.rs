//! Splitting an expression into tokens.

use spine_core::Decimal;

use super::SyntaxError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Number(Decimal),
    /// ZEN's strings have no escapes.
    Text(&'a str),
    /// An operator or a bracket. A template is its parts between two backticks.
    Sign(&'static str),
}

/// Longer ones first.
const SIGNS: &[&str] = &[
    "..", "??", "==", "!=", "<=", ">=", "(", ")", "[", "]", "{", "}", "<", ">", "!", ",", ":", "+", "-", "/", "*", "^",
    "%", "?", "=", ".", ";",
];

pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let mut lexer = Lexer { rest: text, tokens: Vec::new() };
    while !lexer.rest.is_empty() {
        if lexer.eat("`") {
            lexer.template()?;
        } else {
            lexer.token()?;
        }
    }
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    rest: &'a str,
    tokens: Vec<Token<'a>>,
}

impl<'a> Lexer<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn token(&mut self) -> Result<(), SyntaxError> {
        let Some(first) = self.rest.chars().next() else { return Ok(()) };
        let token = match first {
            ' ' | '\n' | '\t' => {
                self.take(1);
                return Ok(());
            }
            '\'' | '"' => {
                let unclosed = || SyntaxError::Invalid("a string is not closed".to_owned());
                let (text, rest) = self.rest[1..].split_once(first).ok_or_else(unclosed)?;
                self.rest = rest;
                Token::Text(text)
            }
            '0'..='9' => self.number()?,
            _ if is_word_part(first) => self.word(),
            _ => {
                let unknown = || SyntaxError::Invalid(format!("`{}` is no part of the language", first.escape_debug()));
                Token::Sign(SIGNS.iter().copied().find(|sign| self.eat(sign)).ok_or_else(unknown)?)
            }
        };
        self.tokens.push(token);
        Ok(())
    }

    fn word(&mut self) -> Token<'a> {
        match self.take(self.rest.find(|letter| !is_word_part(letter)).unwrap_or(self.rest.len())) {
            "and" => Token::Sign("and"),
            "or" => Token::Sign("or"),
            "in" => Token::Sign("in"),
            "not" if self.eat(" in ") => Token::Sign("not in"),
            "not" => Token::Sign("not"),
            word => Token::Word(word),
        }
    }

    fn number(&mut self) -> Result<Token<'a>, SyntaxError> {
        let bytes = self.rest.as_bytes();
        let is_digit = |byte: &&u8| byte.is_ascii_digit() || **byte == b'_';
        let digits_end = |from: usize| from + bytes[from..].iter().take_while(is_digit).count();
        let mut end = digits_end(0);
        if bytes.get(end) == Some(&b'.') && bytes.get(end + 1) != Some(&b'.') {
            end = digits_end(end + 1);
        }
        if let [b'e', b'0'..=b'9', ..] | [b'e', b'+' | b'-', b'0'..=b'9', ..] = &bytes[end..] {
            end = digits_end(end + 2);
        }
        let text = self.take(end);
        let number = Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text));
        number.map(Token::Number).map_err(|_| SyntaxError::Invalid("a number is too large or too small".to_owned()))
    }

    /// The end of the expression closes a template, as a backtick does.
    fn template(&mut self) -> Result<(), SyntaxError> {
        self.tokens.push(Token::Sign("`"));
        while !self.rest.is_empty() && !self.eat("`") {
            if self.eat("${") {
                self.tokens.push(Token::Sign("${"));
                while !self.rest.is_empty() && !self.rest.starts_with('}') {
                    self.token()?;
                }
                self.token()?;
            } else {
                let ends = |(at, letter): &(usize, char)| *letter == '`' || self.rest[*at..].starts_with("${");
                let length = self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at);
                let text = self.take(length);
                self.tokens.push(Token::Text(text));
            }
        }
        self.tokens.push(Token::Sign("`"));
        Ok(())
    }
}

fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '$' | '_' | '#')
}
