//! The plain JUEL that users of Camunda 7 write, as FEEL: paths, literals, arithmetic and conditions.

use spine_core::json;

const SIGNS: &[(&str, &str)] = &[
    ("==", "="),
    ("!=", "!="),
    ("<=", "<="),
    (">=", ">="),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("<", "<"),
    (">", ">"),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("(", "("),
    (")", ")"),
];

const WORDS: &[(&str, &str)] =
    &[("eq", "="), ("ne", "!="), ("lt", "<"), ("gt", ">"), ("le", "<="), ("ge", ">="), ("div", "/")];

/// `None` if it has anything else, such as a method or an index.
pub fn as_feel(text: &str) -> Option<String> {
    let text = text.trim();
    let inner = text.strip_prefix(['$', '#']).and_then(|rest| rest.strip_prefix('{')?.strip_suffix('}'));
    let tokens = tokens(inner.unwrap_or(text))?;
    let is_value = |token: &str| {
        token.starts_with(|first| first == '"' || is_path_part(first)) && !["and", "or", "not"].contains(&token)
    };
    let mut feel = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let previous = at.checked_sub(1).map_or("", |before| &tokens[before]);
        // A call, or an operator such as `mod` or `empty`.
        if is_value(previous) && (token == "(" || is_value(token)) {
            return None;
        }
        feel.push(match previous {
            "not" if is_value(token) => format!("({token})"),
            "not" if token != "(" => return None,
            _ => token.clone(),
        });
    }
    Some(feel.join(" ").replace("not (", "not(")).filter(|_| !tokens.iter().any(|token| token.contains("not (")))
}

/// Whether it has nothing of JUEL's own, so that what FEEL refuses in it stays refused.
pub fn is_as_in_feel(text: &str) -> bool {
    let dense = |text: &str| text.split_whitespace().collect::<String>();
    as_feel(text).is_some_and(|feel| dense(&feel) == dense(text))
}

fn is_path_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

fn tokens(text: &str) -> Option<Vec<String>> {
    let (mut rest, mut tokens) = (text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let (length, token) = if matches!(first, '"' | '\'') {
            let (inner, _) = rest[1..].split_once(first).filter(|(inner, _)| !inner.contains('\\'))?;
            (inner.len() + 2, json::quoted(inner))
        } else if is_path_part(first) {
            let word = &rest[..rest.find(|letter| !is_path_part(letter)).unwrap_or(rest.len())];
            (word.len(), WORDS.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1).to_owned())
        } else {
            let (sign, feel) = SIGNS.iter().find(|pair| rest.starts_with(pair.0))?;
            (sign.len(), (*feel).to_owned())
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Some(tokens)
}
