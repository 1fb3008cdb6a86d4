//! Spine's subset of FEEL: text -> [`syntax`] -> [`check`] -> a typed [`expr::Expr`].
//!
//! What an operator does is defined once, in [`ops`]. The interpreter and generated code call it.

mod arguments;
pub mod cell;
pub mod check;
pub mod clocks;
mod conditions;
pub mod dialect;
pub mod eval;
pub mod expr;
pub mod functions;
pub mod infer;
pub mod lists;
pub mod ops;
pub mod parse;
pub mod path;
pub mod pattern;
pub mod plan;
pub mod prepared;
mod rewrite;
pub mod scan;
pub mod shortcuts;
pub mod survey;
pub mod syntax;
mod types;

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic, Fix, Span};
use crate::document::{self, Content, Node};
use crate::json;

/// A fault at a place in a FEEL text.
#[derive(Clone, Debug)]
pub struct Problem {
    pub code: Code,
    pub at: Range<usize>,
    pub message: String,
    pub help: String,
    /// Other places that have a part in it, such as the body of a function.
    pub related: Vec<(Span, String)>,
    /// Whether it is a word that would do as a string.
    pub lacks_quotes: bool,
}

impl Problem {
    pub fn new(code: Code, at: &Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            code,
            at: at.clone(),
            message: message.into(),
            help: help.into(),
            related: Vec::new(),
            lacks_quotes: false,
        }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Places the fault in the scalar that holds the text.
    pub fn within(self, node: &Node) -> Diagnostic {
        let fix = self.quoted_in(node);
        let mut diagnostic = Diagnostic::new(self.code, node.span_of(self.at), self.message, self.help);
        diagnostic.related = self.related;
        diagnostic.fix = fix;
        diagnostic
    }

    /// Only a scalar that stands on its line as it reads is written again.
    fn quoted_in(&self, node: &Node) -> Option<Fix> {
        let Content::Scalar { text, verbatim_at: Some(_), .. } = &node.content else { return None };
        let word = text.get(self.at.clone()).filter(|_| self.lacks_quotes && !text.contains('\n'))?;
        let cell = [&text[..self.at.start], &json::quoted(word.trim()), &text[self.at.end..]].concat();
        Some(Fix::Quote(node.span, document::quoted(&cell)))
    }
}
