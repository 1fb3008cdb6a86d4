//! pyDMNrules' FEEL as tokens. A variable may have any name, and any other bare word is a string.

use spine_core::{number, text};

use super::glossary::{Glossary, Variable, first_word};
use crate::sheet::constant::Constant;
use crate::sheet::words::quoted_start;

const KEYWORDS: [&str; 15] = [
    "in",
    "not",
    "and",
    "or",
    "if",
    "then",
    "else",
    "between",
    "for",
    "return",
    "some",
    "every",
    "satisfies",
    "instance",
    "of",
];
/// After one of these a cell has names of its own, so its bare words are no strings.
const BINDERS: [&str; 6] = ["for", "some", "every", "instance", "function(", "{"];
/// Those of two characters come first.
const SIGNS: [&str; 21] =
    ["..", "<=", ">=", "!=", "**", "<", ">", "=", "+", "-", "*", "/", "(", ")", "[", "]", "{", "}", ",", ":", "."];
const TEMPORAL_FUNCTIONS: [&str; 4] = ["date(", "time(", "date and time(", "duration("];
/// As in `years and months duration`.
const MOST_WORDS_IN_A_FUNCTION: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Variable(Variable),
    /// The value that a cell tests.
    Subject,
    Constant(Constant),
    /// A string that was written without quotes.
    Word(String),
    /// A sign, a keyword, a name, or a function with its opening bracket.
    Feel(String),
}

impl Token {
    pub fn feel(text: &str) -> Self {
        Self::Feel(text.to_owned())
    }

    /// Empty unless it is [`Self::Feel`].
    pub fn as_feel(&self) -> &str {
        if let Self::Feel(text) = self { text } else { "" }
    }

    pub fn constant(&self) -> Option<Constant> {
        match self {
            Self::Constant(constant) => Some(constant.clone()),
            Self::Word(word) => Some(Constant::Text(word.clone())),
            _ => None,
        }
    }
}

pub fn variables(tokens: &[Token]) -> impl Iterator<Item = Variable> {
    tokens.iter().filter_map(|token| if let Token::Variable(variable) = token { Some(*variable) } else { None })
}

pub fn scan(text: &str, glossary: &Glossary) -> Result<Vec<Token>, String> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut has_own_names = false;
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
            continue;
        }
        let (token, after) = next(rest, tokens.last(), glossary).ok_or_else(|| {
            let help = "write it in FEEL or, if it is text, put it in double quotes";
            format!("`{}` cannot be read from `{}` on: {help}", text::clip(text), text::clip(rest))
        })?;
        has_own_names |= BINDERS.contains(&token.as_feel()) || (token.as_feel() == "[" && ends_a_value(tokens.last()));
        rest = after.trim_start();
        tokens.push(match token {
            Token::Word(word) if has_own_names || rest.starts_with(':') => Token::Feel(word),
            token => token,
        });
        fold_temporal(&mut tokens);
    }
    Ok(tokens)
}

fn ends_a_value(token: Option<&Token>) -> bool {
    token.is_some_and(|token| matches!(token.as_feel(), ")" | "]") || matches!(token, Token::Variable(_)))
}

/// `date("2027-01-31")` is one constant.
fn fold_temporal(tokens: &mut Vec<Token>) {
    if let [.., function, Token::Constant(Constant::Text(iso)), close] = &tokens[..]
        && TEMPORAL_FUNCTIONS.contains(&function.as_feel())
        && close.as_feel() == ")"
        && let Some(constant) = Constant::temporal(iso)
        && constant.to_feel().starts_with(function.as_feel())
    {
        tokens.truncate(tokens.len() - 3);
        tokens.push(Token::Constant(constant));
    }
}

fn next<'t>(text: &'t str, before: Option<&Token>, glossary: &Glossary) -> Option<(Token, &'t str)> {
    let taken = |length: usize, token: Token| Some((token, &text[length..]));
    if text.starts_with('"') {
        return quoted_start(text).map(|(value, rest)| (Token::Constant(Constant::Text(value)), rest));
    }
    if let Some((iso, rest)) = text.strip_prefix('@').and_then(quoted_start) {
        return Some((Token::Constant(Constant::temporal(&iso)?), rest));
    }
    let word = first_word(text);
    if before.is_some_and(|before| before.as_feel() == ".") && !word.is_empty() {
        return taken(word.len(), Token::feel(word));
    }
    if let Some(length) = function_length(text) {
        return taken(length, Token::feel(&text[..length]));
    }
    if let Some((variable, rest)) = glossary.at_start(text) {
        return Some((Token::Variable(variable), rest));
    }
    let is_signed = text.starts_with('-') && before.is_none_or(|before| !matches!(before.as_feel(), "" | ")" | "]"));
    if let Some((length, constant)) = temporal(text).or_else(|| numeral(text, is_signed)) {
        return taken(length, Token::Constant(constant));
    }
    let token = match word {
        "" => {
            return SIGNS
                .iter()
                .find(|sign| text.starts_with(**sign))
                .and_then(|sign| taken(sign.len(), Token::feel(sign)));
        }
        "null" => Token::Constant(Constant::Null),
        "true" | "false" => Token::Constant(Constant::Boolean(word == "true")),
        _ if KEYWORDS.contains(&word) => Token::feel(word),
        _ => Token::Word(word.to_owned()),
    };
    taken(word.len(), token)
}

/// Of small words and the bracket after them, as in `starts with(`.
fn function_length(text: &str) -> Option<usize> {
    let length = text.bytes().take(40).position(|byte| !byte.is_ascii_lowercase() && byte != b' ')?;
    let words: Vec<&str> = text[..length].split(' ').collect();
    let is_named = |word: &&str| !word.is_empty() && (!KEYWORDS.contains(word) || matches!(*word, "and" | "of"));
    let is_joined = words.contains(&"and") && !matches!(&text[..length], "date and time" | "years and months duration");
    let is_call = words.len() <= MOST_WORDS_IN_A_FUNCTION && words.iter().all(is_named) && !is_joined;
    (text[length..].starts_with('(') && (is_call || words == ["not"])).then_some(length + 1)
}

/// A date, a time or a duration with no quotes.
fn temporal(text: &str) -> Option<(usize, Constant)> {
    let length =
        text.bytes().take(64).take_while(|byte| byte.is_ascii_alphanumeric() || b"-+:.".contains(byte)).count();
    let iso = text[..length].split("..").next()?;
    Constant::temporal(iso).map(|constant| (iso.len(), constant))
}

fn numeral(text: &str, is_signed: bool) -> Option<(usize, Constant)> {
    let start = usize::from(is_signed);
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut length = digits(start);
    if text[length..].starts_with('.') && digits(length + 1) > length + 1 {
        length = digits(length + 1);
    }
    let number = number::parse(&text[..length]).ok().filter(|_| first_word(&text[length..]).is_empty())?;
    Some((length, Constant::Number(number)))
}

/// `subject` and `name` give the FEEL of the value that is tested, and of a variable.
pub fn to_feel(tokens: &[Token], subject: &str, name: &mut dyn FnMut(Variable) -> String) -> String {
    let mut feel = String::new();
    let mut is_tight = true;
    for token in tokens {
        if !is_tight && !matches!(token.as_feel(), ")" | "]" | "," | "." | ".." | ":") {
            feel.push(' ');
        }
        feel += &match token {
            Token::Variable(variable) => name(*variable),
            Token::Subject => subject.to_owned(),
            Token::Constant(constant) => constant.to_feel(),
            Token::Word(word) => spine_core::json::quoted(word),
            Token::Feel(text) => text.clone(),
        };
        is_tight = token.as_feel().ends_with(['(', '[', '.']);
    }
    feel
}

/// How many brackets are open after each token. A range may turn its own outward, as in `]1..5[`.
fn depths(tokens: &[Token]) -> impl Iterator<Item = i32> {
    (0..tokens.len()).scan(0, |depth, at| {
        let before = at.checked_sub(1).map_or(",", |before| tokens[before].as_feel());
        let after = tokens.get(at + 1).map_or(",", Token::as_feel);
        *depth += match tokens[at].as_feel() {
            "]" if before.ends_with([',', '(']) || before == "in" => 1,
            "[" if matches!(after, "," | ")") => -1,
            ")" | "]" | "}" => -1,
            sign => i32::from(sign.ends_with(['(', '[', '{'])),
        };
        Some(*depth)
    })
}

/// The parts between those commas that stand in no brackets.
pub fn split_at_commas(tokens: &[Token]) -> Vec<&[Token]> {
    let mut depths = depths(tokens);
    tokens.split(|token| depths.next() == Some(0) && token.as_feel() == ",").collect()
}

/// What stands between a first token `open` and its own last one, `close`.
pub fn inside<'t>(tokens: &'t [Token], open: &str, close: &str) -> Option<&'t [Token]> {
    let [first, inner @ .., last] = tokens else { return None };
    (first.as_feel() == open && last.as_feel() == close && depths(inner).all(|depth| depth >= 0)).then_some(inner)
}
