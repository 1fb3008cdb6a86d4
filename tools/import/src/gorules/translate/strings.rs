//! Templates, and the functions that take a pattern.

use super::{Fault, Translated, Translator, dates, refused};
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Kind, Op, Term, Type};

/// What has a meaning in a pattern of FEEL's, and so may follow a backslash.
const SPECIAL: &str = "\\|.?*+(){}-[]^$";
/// A longer template is a list, since each `+` nests one level.
const MOST_ADDED: usize = 8;

impl Translator<'_> {
    pub(super) fn template(&mut self, asts: &[Ast]) -> Translated {
        let parts = asts.iter().map(|ast| self.string(ast)).collect::<Translated<Vec<_>>>()?;
        if parts.len() > MOST_ADDED {
            return Ok(Term::call("string join", [Term::list(parts)], Kind::Text));
        }
        Ok(parts.into_iter().reduce(|text, part| text.apply("+", part)).unwrap_or(Term::text("")))
    }

    pub(super) fn string(&mut self, ast: &Ast) -> Translated {
        let Some(value) = self.known(ast, &Kind::Text)? else { return Ok(Term::unknown()) };
        if let Some(number) = value.as_number() {
            return Ok(Term::text(&number.to_string()));
        }
        if matches!(value.ty.kind, Kind::Number) && !is_whole(&value) {
            self.differs("Spine writes a number with no zeros at its end, where ZEN may keep them: `3` for its `3.0`");
        }
        let text = match &value.ty.kind {
            Kind::Null | Kind::Text => value.clone(),
            Kind::Date => dates::as_text(value.clone()),
            Kind::Number | Kind::Boolean => Term::call("string", [value.clone()], Kind::Text),
            kind => return Err(Fault::Fails(format!("ZEN cannot write {kind} as a string"))),
        };
        Ok(Term::choose(value.is_present(), text.present(), Term::text("null")))
    }

    pub(super) fn matches(&mut self, text: &Ast, pattern: &Ast) -> Translated {
        let text = self.text(text)?;
        let pattern = self.text(pattern)?;
        let pattern = pattern.as_text().ok_or_else(|| refused("a computed pattern", "write the pattern out"))?;
        let arguments = match pattern.strip_prefix("(?i)") {
            Some(pattern) => vec![text, Term::text(&as_feel_pattern(pattern)), Term::text("i")],
            None => vec![text, Term::text(&as_feel_pattern(pattern))],
        };
        Ok(Term::call("matches", arguments, Kind::Boolean))
    }

    pub(super) fn split(&mut self, text: &Ast, separator: &Ast) -> Translated {
        let text = self.text(text)?;
        let separator = self.text(separator)?;
        let separator = separator.as_text().filter(|separator| !separator.is_empty());
        let separator =
            separator.ok_or_else(|| refused("an empty or a computed separator", "write the separator out"))?;
        let pattern = Term::text(&separator.chars().map(literally).collect::<String>());
        Ok(Term::call("split", [text, pattern], Kind::list(Type::of(Kind::Text))))
    }
}

/// Whether ZEN holds it with no decimal places.
fn is_whole(number: &Term) -> bool {
    match (number.op(), number.parts()) {
        (Op::Call("round half up" | "round down"), [_, places]) => {
            places.as_number().is_some_and(|places| places.is_zero())
        }
        (op, _) => matches!(op, Op::Call("count" | "byte_length" | "floor" | "ceiling")),
    }
}

/// ZEN has Rust's patterns, whose classes are wider than XPath's. The compiler refuses what else XPath lacks.
fn as_feel_pattern(pattern: &str) -> String {
    const WORD: &str = r"\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}";
    const SPACE: &str = "\\s\\p{Z}\u{B}\u{C}\u{85}";
    let mut converted = String::new();
    let mut is_in_class = false;
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        converted += &match (letter, escaped) {
            (_, Some('w')) if is_in_class => WORD.to_owned(),
            (_, Some('s')) if is_in_class => SPACE.to_owned(),
            (_, Some('w')) => format!("[{WORD}]"),
            (_, Some('s')) => format!("[{SPACE}]"),
            (_, Some('W')) if !is_in_class => format!("[^{WORD}]"),
            (_, Some('S')) if !is_in_class => format!("[^{SPACE}]"),
            (_, Some(other)) if other.is_alphanumeric() || matches!(other, '<' | '>') => format!("\\{other}"),
            (_, Some(other)) => literally(other),
            ('.', _) if !is_in_class => r"[^\n]".to_owned(),
            _ => {
                is_in_class = letter == '[' || is_in_class && letter != ']';
                letter.to_string()
            }
        };
    }
    converted
}

fn literally(letter: char) -> String {
    if SPECIAL.contains(letter) { format!("\\{letter}") } else { letter.to_string() }
}
