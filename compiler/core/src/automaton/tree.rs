//! From the library's syntax tree to the few forms that an automaton is built of.

use fancy_regex::{Assertion, Expr, LookAround};
use regex_syntax::hir::{self, Hir, HirKind};

use super::{Class, Direction, Look};

pub(super) enum Tree {
    Character(Class),
    Look(Look),
    Sequence(Vec<Tree>),
    Choice(Vec<Tree>),
    Repeat { part: Box<Tree>, least: usize, most: Option<usize>, is_greedy: bool },
}

pub(super) struct Parsed {
    pub whole: Tree,
    pub arounds: Vec<(Tree, Direction)>,
}

pub(super) fn parse(pattern: &str) -> Option<Parsed> {
    let parsed = Expr::parse_tree(pattern).ok()?;
    let mut reader = Reader::default();
    let whole = reader.tree(&parsed.expr)?;
    let arounds = reader.arounds.into_iter().map(|(_, tree, direction)| (tree, direction)).collect();
    Some(Parsed { whole, arounds })
}

#[derive(Default)]
struct Reader<'a> {
    arounds: Vec<(&'a Expr, Tree, Direction)>,
}

impl<'a> Reader<'a> {
    fn tree(&mut self, expr: &'a Expr) -> Option<Tree> {
        Some(match expr {
            Expr::Empty => Tree::Sequence(Vec::new()),
            Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => {
                let mut text = String::new();
                expr.to_str(&mut text, 0);
                characters(&regex_syntax::parse(&text).ok()?)?
            }
            Expr::Assertion(Assertion::StartText) => Tree::Look(Look::Start),
            Expr::Assertion(Assertion::EndText) => Tree::Look(Look::End),
            Expr::Concat(parts) => Tree::Sequence(self.all(parts)?),
            Expr::Alt(parts) => Tree::Choice(self.all(parts)?),
            Expr::Group(part) => self.tree(part)?,
            Expr::Repeat { child, lo, hi, greedy } => {
                let most = if *hi == usize::MAX { None } else { Some(*hi) };
                Tree::Repeat { part: self.tree(child)?.into(), least: *lo, most, is_greedy: *greedy }
            }
            Expr::LookAround(body, kind) => Tree::Look(self.around(body, *kind)?),
            _ => return None,
        })
    }

    fn all(&mut self, parts: &'a [Expr]) -> Option<Vec<Tree>> {
        parts.iter().map(|part| self.tree(part)).collect()
    }

    /// Those with one body share a pass, as the eight in a pair of `\b` do.
    fn around(&mut self, body: &'a Expr, kind: LookAround) -> Option<Look> {
        let (direction, must_match) = match kind {
            LookAround::LookAhead => (Direction::Backwards, true),
            LookAround::LookAheadNeg => (Direction::Backwards, false),
            LookAround::LookBehind => (Direction::Forwards, true),
            LookAround::LookBehindNeg => (Direction::Forwards, false),
        };
        if let Some(place) = self.arounds.iter().position(|known| known.0 == body && known.2 == direction) {
            return Some(Look::Around(place, must_match));
        }
        let tree = self.tree(body)?;
        self.arounds.push((body, tree, direction));
        Some(Look::Around(self.arounds.len() - 1, must_match))
    }
}

/// A class, or some letters.
fn characters(hir: &Hir) -> Option<Tree> {
    Some(match hir.kind() {
        HirKind::Literal(hir::Literal(bytes)) => {
            let letters = str::from_utf8(bytes).ok()?.chars();
            Tree::Sequence(letters.map(|letter| Tree::Character([(letter, letter)].into())).collect())
        }
        HirKind::Class(hir::Class::Unicode(class)) => {
            Tree::Character(class.ranges().iter().map(|range| (range.start(), range.end())).collect())
        }
        HirKind::Class(class) if class.is_empty() => Tree::Character([].into()),
        HirKind::Concat(parts) => Tree::Sequence(parts.iter().map(characters).collect::<Option<_>>()?),
        _ => return None,
    })
}
