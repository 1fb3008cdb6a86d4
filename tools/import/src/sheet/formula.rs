//! Cells that calculate with other columns: `Net * 1.2`, `> Limit`, `[Floor..Cap]`.

use spine_core::feel::parse;
use spine_core::feel::syntax::Syntax;

use super::bounds::{signed, without_prefix};
use super::heading::{Heading, Kind};
use super::names::Names;
use spine_project::notation::{DecimalMark, Numeral};

/// These mean the same in FEEL as in a spreadsheet.
const FUNCTIONS: [&str; 3] = ["min", "max", "abs"];
const LONGEST: usize = 1000;

pub struct Formula<'a> {
    pieces: Vec<Piece<'a>>,
    /// What it gives, if the columns that it names tell.
    pub kind: Option<Kind>,
}

enum Piece<'a> {
    Column(&'a Heading),
    Number(Numeral),
    Sign(&'static str),
}

impl<'a> Formula<'a> {
    /// A comparison with other columns, or a range between them.
    pub fn condition(text: &str, names: &Names<'a>) -> Option<Self> {
        let (sign, mut formula) = match signed(text) {
            Some((sign, rest)) => (sign, Self::read(rest, names)?),
            None if text.contains("..") => return Self::range(text, names),
            None => ("=", Self::result(text, names)?),
        };
        if !matches!(sign, "=" | "!=") && formula.is_a_word() {
            return None;
        }
        formula.pieces.splice(..0, [Piece::Sign(sign), Piece::Sign(" ")]);
        Some(formula).filter(Self::names_a_column)
    }

    pub fn result(text: &str, names: &Names<'a>) -> Option<Self> {
        if let Some(rest) = text.strip_prefix('=') {
            return Self::read(rest, names).filter(Self::names_a_column);
        }
        // With no sign before them, these may be words: `Level-1`, or the name of a column of words.
        let may_be_a_label = text.contains('-') && !text.contains([' ', '(', '*', '+']);
        Self::read(text, names).filter(|formula| formula.names_a_column() && !may_be_a_label && !formula.is_a_word())
    }

    fn range(text: &str, names: &Names<'a>) -> Option<Self> {
        let open = ["[", "("].into_iter().find(|open| text.starts_with(open))?;
        let close = ["]", ")"].into_iter().find(|close| text.ends_with(close))?;
        let (low, high) = text[1..text.len() - 1].split_once("..")?;
        let low = Self::read(low, names)?;
        let high = Self::read(high, names)?;
        let mut pieces = vec![Piece::Sign(open)];
        pieces.extend(low.pieces);
        pieces.push(Piece::Sign(".."));
        pieces.extend(high.pieces);
        pieces.push(Piece::Sign(close));
        Some(Self { pieces, kind: low.kind.or(high.kind) }).filter(Self::names_a_column)
    }

    /// `None` unless the text is all columns and numbers, with arithmetic between them.
    fn read(text: &str, names: &Names<'a>) -> Option<Self> {
        let mut rest = Some(text.trim()).filter(|text| text.len() <= LONGEST)?;
        let mut formula = Self { pieces: Vec::new(), kind: None };
        let mut depth = 0usize;
        loop {
            while let Some((sign, after)) = opening(rest) {
                formula.pieces.extend([Piece::Sign(sign), Piece::Sign("(")]);
                depth += 1;
                rest = after;
            }
            rest = formula.operand(rest, names)?.trim_start();
            while let Some(after) = rest.strip_prefix(')') {
                formula.pieces.push(Piece::Sign(")"));
                depth = depth.checked_sub(1)?;
                rest = after.trim_start();
            }
            let Some(sign) = rest.chars().next() else { break };
            formula.pieces.push(Piece::Sign(match sign {
                '+' => " + ",
                '-' | '−' | '–' => " - ",
                '*' | '×' | '·' => " * ",
                '/' | '÷' => " / ",
                ',' | ';' if depth > 0 => ", ",
                _ => return None,
            }));
            rest = rest[sign.len_utf8()..].trim_start();
        }
        (depth == 0 && !formula.is_ambiguous()).then_some(formula)
    }

    /// Gives what follows it.
    fn operand<'t>(&mut self, text: &'t str, names: &Names<'a>) -> Option<&'t str> {
        if let Some((name, rest)) = names.at_start(text) {
            self.pieces.push(Piece::Column(name.heading));
            self.kind = self.kind.or(name.kind);
            return Some(rest);
        }
        let start = usize::from(text.starts_with('-'));
        let length = text[start..].find(|c: char| !c.is_ascii_digit() && !".,%".contains(c));
        let number = text[..length.map_or(text.len(), |length| start + length)].trim_end_matches(',');
        self.pieces.push(Piece::Number(Numeral::parse(number)?));
        Some(&text[number.len()..])
    }

    /// `Net + 10%` may add a tenth of `Net`, and `max(Net,1,5)` may have two arguments or three.
    fn is_ambiguous(&self) -> bool {
        let is_times = |at: usize| matches!(self.pieces.get(at), Some(Piece::Sign(" * ")));
        let has_call = self.pieces.iter().any(|piece| matches!(piece, Piece::Sign(sign) if FUNCTIONS.contains(sign)));
        self.pieces.iter().enumerate().any(|(at, piece)| match piece {
            Piece::Number(number) if number.is_percentage => !is_times(at + 1) && !is_times(at.wrapping_sub(1)),
            Piece::Number(number) => has_call && number.has(DecimalMark::Comma),
            _ => false,
        })
    }

    fn is_a_word(&self) -> bool {
        matches!(self.kind, Some(Kind::Text | Kind::Boolean))
    }

    fn names_a_column(&self) -> bool {
        self.columns().next().is_some()
    }

    pub fn columns(&self) -> impl Iterator<Item = &'a Heading> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Column(heading) => Some(*heading),
            _ => None,
        })
    }

    pub fn numerals(&self) -> impl Iterator<Item = &Numeral> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Number(numeral) => Some(numeral),
            _ => None,
        })
    }

    pub fn to_feel(&self, mark: Option<DecimalMark>) -> Result<String, String> {
        let spelt = |piece: &Piece<'_>| match piece {
            Piece::Column(heading) if heading.is_output() => Err(format!(
                "`{}` is an output, and a cell can read only inputs: write it out in terms of the inputs, \
                or put the text in double quotes",
                heading.name
            )),
            Piece::Column(heading) => Ok(feel_name(&heading.name)),
            Piece::Number(numeral) => numeral.value(mark).map(|number| number.to_string()),
            Piece::Sign(sign) => Ok((*sign).to_owned()),
        };
        self.pieces.iter().map(spelt).collect()
    }
}

/// The function, which is empty for a plain bracket, and the text after its bracket.
fn opening(text: &str) -> Option<(&'static str, &str)> {
    let mut functions = FUNCTIONS.into_iter().chain([""]);
    functions.find_map(|name| Some((name, without_prefix(text, name)?.strip_prefix('(')?.trim_start())))
}

fn feel_name(name: &str) -> String {
    let is_plain = parse::expression(name).is_ok_and(|ast| matches!(ast.syntax, Syntax::Path(_)));
    if is_plain { name.to_owned() } else { format!("`{name}`") }
}
