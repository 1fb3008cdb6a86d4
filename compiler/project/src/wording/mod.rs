//! Conditions in words. A backtest's text and every page take them from here, and differ only in how they draw them.

mod condition;

use std::fmt;

pub use condition::Condition;

/// A part of a sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Phrase(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    /// Spine's words, or an author's. They are shown as they are.
    Words(String),
    /// As JSON.
    Value(String),
    /// A number of them.
    Days(String),
    /// Of a column, a fact or a constant that a cell compares with.
    Name(String),
    Formula(String),
}

impl Phrase {
    pub fn of(words: &str) -> Self {
        Self::default().words(words)
    }

    pub fn words(self, words: &str) -> Self {
        self.piece(Piece::Words(words.to_owned()))
    }

    pub fn piece(mut self, piece: Piece) -> Self {
        self.0.push(piece);
        self
    }

    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    pub fn joined(phrases: impl IntoIterator<Item = Self>, between: &str) -> Self {
        phrases.into_iter().reduce(|so_far, next| so_far.words(between).then(next)).unwrap_or_default()
    }

    pub fn bracketed_if(self, is_needed: bool) -> Self {
        if is_needed { Self::of("(").then(self).words(")") } else { self }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| piece.fmt(f))
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(text) | Self::Name(text) => f.write_str(text),
            Self::Value(value) => f.write_str(as_one_word(value).unwrap_or(value)),
            Self::Days(count) => write!(f, "{count} {}", unit_of_days(count)),
            Self::Formula(text) => write!(f, "`{text}`"),
        }
    }
}

pub fn unit_of_days(count: &str) -> &'static str {
    if count.trim_start_matches('-') == "1" { "day" } else { "days" }
}

/// A string needs no quotes if it cannot be taken for a part of the sentence around it.
fn as_one_word(value: &str) -> Option<&str> {
    let word = value.strip_prefix('"')?.strip_suffix('"')?;
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "_-:+.".contains(letter));
    let is_ours = matches!(word, "" | "and" | "or" | "nor" | "not" | "neither" | "given" | "null");
    (is_plain && !is_ours).then_some(word)
}

/// The same for two formulas that differ only in their spacing.
pub(crate) fn without_spacing(formula: &str) -> String {
    let mut kept = String::new();
    let mut quote = None;
    let mut letters = formula.chars();
    while let Some(letter) = letters.next() {
        if quote.is_some() || !letter.is_whitespace() {
            kept.push(letter);
        }
        match (quote, letter) {
            (Some('"'), '\\') => kept.extend(letters.next()),
            (Some(open), _) if open == letter => quote = None,
            (None, '"' | '`') => quote = Some(letter),
            _ => {}
        }
    }
    kept
}
