//! A `pattern` in the plain form that every constrained decoder reads alike.
//!
//! llama.cpp answers `\d`, `\-` or a long repetition with a 500. Its grammar also runs over the JSON text,
//! where `.` or `[^a]` would match the closing quote.

use std::iter::Peekable;
use std::str::Chars;

/// llama.cpp writes a grammar rule per repetition.
pub const MOST_REPETITIONS: u32 = 1000;

/// The same pattern with classes in place of escapes, or `None` if it has no such form.
pub fn portable(pattern: &str) -> Option<String> {
    let mut rest = pattern.strip_prefix('^')?.strip_suffix('$')?.chars().peekable();
    let mut out = String::from("^");
    while let Some(c) = rest.next() {
        match c {
            '\\' => out += &format!("[{}]", escaped(rest.next()?)?),
            '[' => out += &format!("[{}]", class(&mut rest)?),
            '{' => {
                let counts: String = rest.by_ref().take_while(|&c| c != '}').collect();
                let (least, most) = counts.split_once(',').unwrap_or((&counts, ""));
                let is_small = |count: &str| count.parse().is_ok_and(|count: u32| count <= MOST_REPETITIONS);
                (is_small(least) && (most.is_empty() || is_small(most))).then_some(())?;
                out += &format!("{{{counts}}}");
            }
            // Of the groups that start `(?`, only `(?:` is not a lookaround or a name.
            '(' if rest.next_if_eq(&'?').is_some() => out.push(rest.next_if_eq(&':').map(|_| '(')?),
            '.' | '^' | '$' | '"' => return None,
            _ => out.push(c),
        }
    }
    Some(out + "$")
}

/// What an escape stands for, inside a class.
fn escaped(c: char) -> Option<String> {
    match c {
        'd' => Some("0-9".to_owned()),
        'w' => Some("A-Za-z0-9_".to_owned()),
        _ => (c.is_ascii_punctuation() && !r#""\[]^"#.contains(c)).then(|| c.to_string()),
    }
}

/// The members of a class, with any literal hyphen last, where it needs no escape.
fn class(rest: &mut Peekable<Chars<'_>>) -> Option<String> {
    let (mut members, mut hyphen) = (String::new(), "");
    let mut previous: Option<char> = None;
    loop {
        let c = rest.next()?;
        match c {
            ']' => return previous.map(|_| members + hyphen),
            '^' | '[' | '"' => return None,
            '\\' if rest.next_if_eq(&'-').is_some() => hyphen = "-",
            '\\' => members += &escaped(rest.next()?)?,
            '-' if previous.is_none() || rest.peek() == Some(&']') => hyphen = "-",
            '-' if previous?.is_alphanumeric() && rest.peek()?.is_alphanumeric() => members.push(c),
            '-' => return None,
            _ => members.push(c),
        }
        previous = Some(c);
    }
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn escapes_become_classes() {
        for (written, sent) in [
            (r"^[A-Z]{2}\d{3,}$", "^[A-Z]{2}[0-9]{3,}$"),
            (r"^\+?\d+(?:\.\d{1,2})?$", "^[+]?[0-9]+([.][0-9]{1,2})?$"),
            (r"^[\w\-\.]+\-[-a-c]$", "^[A-Za-z0-9_.-]+[-][a-c-]$"),
        ] {
            assert_eq!(portable(written).as_deref(), Some(sent));
        }
    }

    #[test]
    fn the_rest_have_no_portable_form() {
        for inner in
            [".+", "[^a]", r"\s", r"(a)\1", "(?!a)b", "a{1,3000}", "a$|^b", "[ -~]", r"[\d-z]", "[a", "[]", r"a\"]
        {
            assert_eq!(portable(&format!("^{inner}$")), None, "{inner}");
        }
        assert_eq!(portable("a+"), None);
    }
}
