//! The text of a cell, which may be made of runs that each have a font.

use std::rc::Rc;

use roxmltree::Node;

use super::archive::{child, children};
use super::font::{Font, Script};
use super::styles::Style;
use crate::sheet::marks;

/// A run of at most this share of the largest size looks like a mark.
const SMALL: f32 = 0.75;

#[derive(Clone)]
pub struct Text {
    pub text: Rc<str>,
    /// Those that are not blank.
    runs: Rc<[Run]>,
}

struct Run {
    text: String,
    /// `None` if it has the font of its cell.
    font: Option<Font>,
}

impl Text {
    pub fn read(node: Node<'_, '_>) -> Self {
        let mut text = piece(node);
        let mut runs = vec![Run { text: text.clone(), font: None }];
        for run in children(node, "r") {
            let piece = piece(run);
            let mut font = child(run, "rPr").map(Font::read);
            if let Some(font) = &mut font {
                if is_spelling(&text, piece.trim(), font.script) {
                    font.script = Script::Level;
                }
                // An annotation keeps the mark apart from the digits before it.
                if font.script != Script::Level {
                    text.push('^');
                }
            }
            text += &piece;
            runs.push(Run { text: piece, font });
        }
        runs.retain(|run| !run.text.trim().is_empty());
        Self { text: text.into(), runs: runs.into() }
    }

    pub fn plain(text: String) -> Self {
        Self { text: text.as_str().into(), runs: [Run { text, font: None }].into() }
    }

    /// Why it may not mean what it holds, in a cell of this style.
    pub fn doubt(&self, style: &Style) -> Option<&'static str> {
        let font_of = |run: &Run| run.font.unwrap_or(style.font);
        let largest = self.runs.iter().filter_map(|run| font_of(run).size).fold(0.0, f32::max);
        self.runs.iter().find_map(|run| {
            let font = font_of(run);
            if font.is_underlined && holds_a_strict_sign(&run.text) {
                return Some("an underlined `<` or `>` may mean `<=` or `>=`: type that, or remove the line");
            }
            if font.size.is_some_and(|size| size <= largest * SMALL) && may_be_a_mark(run.text.trim()) {
                return Some("small text in the cell may be a footnote mark: move it to a column headed `Note`");
            }
            font.doubt().or(font.doubt_on(style.background))
        })
    }
}

fn holds_a_strict_sign(text: &str) -> bool {
    let plain = marks::plain(text);
    ["<=", ">=", "<>", "->", "=>"].iter().fold(plain, |rest, sign| rest.replace(sign, "")).contains(['<', '>'])
}

fn may_be_a_mark(text: &str) -> bool {
    let is_letter = text.len() == 1 && text.starts_with(char::is_alphabetic);
    is_letter || (text.starts_with(char::is_numeric) && !text.contains(char::is_alphabetic))
}

fn piece(node: Node<'_, '_>) -> String {
    children(node, "t").filter_map(|piece| piece.text()).map(unescape).collect()
}

/// Whether a raised or lowered piece is part of a word, as in m², 1ˢᵗ and CO₂.
fn is_spelling(before: &str, piece: &str, script: Script) -> bool {
    match (script, piece) {
        (Script::Level, _) | (_, "" | "®" | "™") => true,
        (Script::Raised, "2" | "3") => marks::ends_in_a_length(before),
        (Script::Raised, "st" | "nd" | "rd" | "th") => before.ends_with(|c: char| c.is_ascii_digit()),
        (Script::Raised, _) => false,
        (Script::Lowered, _) => before.ends_with(char::is_uppercase),
    }
}

/// Reads `_x000D_`, which stands for a character that XML cannot hold.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(at) = rest.find("_x") {
        let digits = rest.get(at + 2..at + 7).and_then(|code| code.strip_suffix('_'));
        let meant = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).and_then(char::from_u32);
        plain.push_str(&rest[..at]);
        plain.push(meant.unwrap_or('_'));
        rest = &rest[at + if meant.is_some() { 7 } else { 1 }..];
    }
    plain + rest
}
