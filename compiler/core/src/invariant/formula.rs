//! A `given` or an `expect` that is a FEEL condition.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Names, OUTPUTS, Term};
use crate::budget::Budget;
use crate::diagnostic::Span;
use crate::feel::check::{self, Context};
use crate::feel::eval::Scope;
use crate::feel::expr::{Expr, Op};
use crate::feel::prepared::Prepared;
use crate::feel::syntax::Ast;
use crate::feel::{Problem, plan};
use crate::library::Definitions;
use crate::shape::Shape;
use crate::value::Value;

/// An error shows this many of the values that a condition names.
const MOST_SHOWN: usize = 8;

#[derive(Debug)]
pub struct Computed {
    /// In a table, it reads each output as one more column, after the table's own.
    pub plan: Expr,
    pub code: Prepared,
    /// In a table: for each output, its shape if it is read.
    pub outputs: Vec<Option<Shape>>,
    /// The single values that it names.
    pub shown: Vec<Term>,
}

impl Names<'_> {
    pub(super) fn condition(
        &self,
        text: &str,
        ast: &Ast,
        span: Span,
        definitions: &Definitions,
    ) -> Result<Term, Problem> {
        let context = Context::of_facts(&self.facts, definitions.language).with(definitions);
        let context = Context { columns: &self.named, ambiguous: &self.ambiguous, present: self.present, ..context };
        let written = check::condition(text, ast, context)?;

        let first_output = self.named.len() - self.verdict.len();
        let output = |part: &Expr| match part.op {
            Op::Column(column) => column.checked_sub(first_output),
            _ => None,
        };
        let is_read = |place: usize| written.leaves().into_iter().any(|leaf| output(leaf) == Some(place));
        let outputs = self.verdict.iter().enumerate().map(|(place, own)| is_read(place).then(|| own.shape.clone()));
        let expr = written.replaced(&mut |part| Expr::at(&self.scope, [OUTPUTS, &self.verdict[output(part)?].name]));

        let mut shown: Vec<Term> = Vec::new();
        let free = ast.names_outside_filters();
        for path in ast.paths().into_iter().filter(|path| free.iter().any(|name| name.at == path[0].at)) {
            let name = path.iter().map(|step| step.text.as_str()).collect::<Vec<_>>().join(".");
            if shown.len() < MOST_SHOWN && shown.iter().all(|term| term.name != name) {
                shown.extend(self.find(&name, span, true).ok());
            }
        }
        let plan = plan::of(&written, definitions.language);
        let code = Prepared::new(&plan, &[], definitions.language);
        let computed = Computed { plan, code, outputs: outputs.collect(), shown };
        let name = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Term { name, span, expr, words: None, clock: None, computed: Some(Arc::new(computed)) })
    }
}

impl Computed {
    /// `None` if it reads an output that is not among these.
    pub(super) fn in_table(&self, scope: Scope<'_>, outputs: &[Value]) -> Option<Value> {
        let mut columns: Vec<Cow<'_, Value>> = scope.columns.iter().map(|column| Cow::Borrowed(&**column)).collect();
        for (place, shape) in self.outputs.iter().enumerate() {
            let value = match shape {
                Some(shape) => shape.named(outputs.get(place)?),
                None => Value::Null,
            };
            columns.push(Cow::Owned(value));
        }
        let run = |budget: &Budget| self.code.owned(&Scope::new(scope.facts, &columns).within(budget)).ok();
        let truth = match scope.budget() {
            Some(budget) => budget.for_invariant(run),
            None => run(&Budget::full()),
        };
        Some(truth.unwrap_or(Value::Null))
    }

    /// Those that it names and that have a value, for an error to show.
    pub fn values(&self, value: impl Fn(&Term) -> Option<Value>) -> Vec<(&str, Value)> {
        self.shown.iter().filter_map(|term| Some((term.name.as_str(), value(term)?))).collect()
    }
}
