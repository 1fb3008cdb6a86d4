//! Words that look like names, and are meant as something else.

use spine_core::value::Value;

/// Words that no name may be, unless the model declares it.
pub const RESERVED: &[&str] = &[
    "and",
    "or",
    "not",
    "in",
    "between",
    "if",
    "then",
    "else",
    "for",
    "some",
    "every",
    "return",
    "satisfies",
    "instance",
    "function",
    "true",
    "false",
    "null",
];

/// What other languages and decision tables write for a value, or for any value.
const FOREIGN_LITERALS: &[&str] = &["yes", "no", "none", "nil", "undefined", "nan", "infinity", "any", "otherwise"];

/// Words that make a run of words a condition. The other keywords are common in names, as in `Tax return`.
const OPERATORS: &[&str] = &["and", "or", "xor", "not", "in", "between", "then", "else", "true", "false", "null"];

/// Words that are operators only after the first, since a name may be `Is member`.
const INFIXES: &[&str] = &["is", "mod", "div", "contains", "equals"];

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// `true`, `false` or `null`, in any letter case.
pub fn literal(word: &str) -> Option<Value> {
    match word.to_ascii_lowercase().as_str() {
        "true" => Some(Value::Boolean(true)),
        "false" => Some(Value::Boolean(false)),
        "null" => Some(Value::Null),
        _ => None,
    }
}

/// Why a name cannot be a fact that the model leaves undeclared.
pub fn misreading(name: &str) -> Option<&'static str> {
    let name = name.trim();
    if literal(name).is_some() {
        return Some("is a literal: write it without backticks");
    }
    if name.eq_ignore_ascii_case("not") {
        return Some("is a keyword: write `not(\"a\", \"b\")` in a cell, or `not(x in (\"a\", \"b\"))` elsewhere");
    }
    if is_among(name, RESERVED) {
        return Some("is a keyword: write `-` for a cell that accepts anything, and text in double quotes");
    }
    if is_among(name, FOREIGN_LITERALS) {
        return Some("is not a value in FEEL: write `true`, `false`, `null`, `-`, or text in double quotes");
    }
    None
}

/// Refuses a run of words such as `age AND income` or `x is null`, which would be one long name.
pub fn check_undeclared(name: &str) -> Result<(), String> {
    if name.starts_with(char::is_numeric) {
        return Err(format!("`{name}` is not a number, whose digits are 0 to 9, and no name starts with a digit"));
    }
    if !name.contains(' ') {
        return Ok(());
    }
    let is_operator = |&(at, word): &(usize, &str)| is_among(word, OPERATORS) || at > 0 && is_among(word, INFIXES);
    match name.split(' ').enumerate().find(is_operator) {
        None => Ok(()),
        Some((_, word)) => Err(format!(
            "`{word}` is no operator here: write a condition such as `a and not(b = null)`, \
             or put `{name}` in backticks if it is one name"
        )),
    }
}
