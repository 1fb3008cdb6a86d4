//! The values that start with a bracket: a group, a list, or a range.

use super::{Parsed, Parser};
use crate::feel::syntax::{Ast, Comparison, Syntax, Test};

impl Parser<'_> {
    /// `None` if no bracket is next.
    pub(super) fn bracketed(&mut self, start: usize) -> Parsed<Option<Ast>> {
        let Some(open) = self.opening_bracket() else { return Ok(None) };
        if let Some(value) = self.without_operand(start, open)? {
            return Ok(Some(value));
        }
        let first = self.expression()?;
        self.after_first(start, open, first).map(Some)
    }

    /// An empty list, or a range with one end.
    fn without_operand(&mut self, start: usize, open: &str) -> Parsed<Option<Ast>> {
        if open == "[" && self.scan.eat("]") && !self.reopens_range() {
            return self.node(start, Syntax::List(Vec::new())).map(Some);
        }
        // `[]1..2]]` starts like an empty list.
        self.scan.at = start + open.len();
        if open == "("
            && let Some(comparison) = self.comparison_sign()?
        {
            let end = self.nested(Self::sum)?;
            self.scan.expect(")")?;
            return self.node(start, Syntax::Range(Test::Compare(comparison, end).into())).map(Some);
        }
        Ok(None)
    }

    fn after_first(&mut self, start: usize, open: &str, first: Ast) -> Parsed {
        if self.scan.eat("..") {
            let range = self.nested(|parser| parser.rest_of_range(open, first))?;
            return self.node(start, Syntax::Range(range.into()));
        }
        if open == "(" {
            self.scan.expect(")")?;
            return Ok(Ast { at: start..self.scan.at, ..first });
        }
        let mut items = vec![first];
        while !self.scan.eat("]") {
            if !self.scan.eat(",") {
                return Err(self.scan.unexpected("`,` or `]`"));
            }
            items.push(self.expression()?);
        }
        self.node(start, Syntax::List(items))
    }

    fn opening_bracket(&mut self) -> Option<&'static str> {
        let may_open = |open: &&str| self.scan.rest().starts_with(open) && (*open != "]" || self.scan.is_at_range());
        let open = ["(", "[", "]"].into_iter().find(may_open)?;
        self.scan.advance(open.len());
        Some(open)
    }

    /// Whether the `]` just read is followed by the start of a range, and not by what can follow a list.
    fn reopens_range(&self) -> bool {
        self.scan.rest().starts_with(|next: char| next.is_ascii_digit() || matches!(next, '"' | '@'))
    }

    /// What follows the `..`.
    pub(super) fn rest_of_range(&mut self, open: &str, low: Ast) -> Parsed<Test<Ast>> {
        let high = self.sum()?;
        let close = ["]", ")", "["].into_iter().find(|close| self.scan.eat(close));
        let close = close.ok_or_else(|| self.scan.unexpected("`]` or `)` to end the range"))?;
        let above = if open == "[" { Comparison::AtLeast } else { Comparison::Greater };
        let below = if close == "]" { Comparison::AtMost } else { Comparison::Less };
        Ok(Test::Range([(above, low), (below, high)]))
    }

    /// In `[1..5[` the last bracket ends the range.
    pub(super) fn opens_filter(&self, value: &Ast) -> bool {
        let mut ahead = self.scan;
        if !ahead.eat("[") {
            return false;
        }
        let starts_no_value = match ahead.rest().as_bytes() {
            [b'.', b'0'..=b'9', ..] => false,
            [] | [b',' | b')' | b']' | b'}' | b'=' | b'!' | b'.', ..] => true,
            _ => false,
        };
        if starts_no_value {
            false
        } else if self.scan.is_standard {
            !["then", "else", "and", "or", "instance", "return", "satisfies"].contains(&ahead.peek_word())
        } else {
            !matches!(value.syntax, Syntax::Literal(_))
        }
    }
}
