//! Conditions in words, on a page.

use maud::{Markup, html};
use spine_project::wording::{Phrase, Piece};

use super::formula;
use crate::format::Format;
use crate::values::inline;
use crate::{Text, with_parsed};

/// As the text of a backtest has it, where quotes keep a string apart from the words around it.
pub fn phrase(phrase: &Phrase) -> Markup {
    html! {
        @for piece in &phrase.0 {
            @match piece {
                Piece::Formula(text) => code { (formula(text)) },
                other => (Text(other.to_string())),
            }
        }
    }
}

/// For one case. `value_of` gives its value for a name, if that is known.
pub fn phrase_for_case(phrase: &Phrase, format: &Format<'_>, value_of: impl Fn(&str) -> Option<Markup>) -> Markup {
    html! {
        @for piece in &phrase.0 {
            @match piece {
                Piece::Words(_) | Piece::Days(_) => (Text(piece.to_string())),
                Piece::Value(json) => (with_parsed(json, |value| inline(value, format))),
                Piece::Name(name) => { bdi { (Text(name)) } @if let Some(value) = value_of(name) { " (" (value) ")" } },
                Piece::Formula(text) => code { (formula(text)) },
            }
        }
    }
}
