//! A loaded table as a node of a pass.

use spine_core::feel::eval::Scope;
use spine_core::json;
use spine_core::table::{Evaluator, Listing, Outcome, Table};
use spine_core::value::Value;

use super::ruling::{Ruling, Values};
use super::trace::Trace;
use crate::Error;

pub(super) struct Interpreted<'a>(&'a Table, pub Outcome);

/// The same for a table that lists its hits.
pub(super) struct Listed<'a>(&'a Table, pub Listing);

pub(super) fn decide<'a>(
    evaluator: &'a Evaluator,
    facts: &[Value],
    trace: &mut Trace<'_>,
) -> Result<Interpreted<'a>, Error> {
    evaluator.with_columns(facts, trace.budget(), |scope| {
        show_columns(evaluator, &scope, trace);
        Ok(Interpreted(&evaluator.table, evaluator.decide(scope)?))
    })
}

pub(super) fn list<'a>(evaluator: &'a Evaluator, facts: &[Value], trace: &mut Trace<'_>) -> Result<Listed<'a>, Error> {
    evaluator.with_columns(facts, trace.budget(), |scope| {
        show_columns(evaluator, &scope, trace);
        Ok(Listed(&evaluator.table, evaluator.list(scope)?))
    })
}

#[inline]
fn show_columns(evaluator: &Evaluator, scope: &Scope<'_>, trace: &mut Trace<'_>) {
    let shown = |are_shared: bool| {
        let all = evaluator.table.columns.iter().zip(scope.columns);
        all.filter(move |(column, _)| column.is_shown() && column.is_shared == are_shared)
    };
    let write = |are_shared, out: &mut String| {
        let named = shown(are_shared).map(|(column, value)| (&column.name, value));
        json::write_sorted(named, out, |value, out| value.write_json(out));
    };
    let (own_bytes, shared_bytes) = evaluator.text_bytes(scope.columns);
    trace.columns(&[own_bytes], |out| write(false, out));
    trace.shared_columns(&[shared_bytes], |out| {
        if shown(true).next().is_some() {
            write(true, out);
        }
    });
}

impl Ruling for Interpreted<'_> {
    fn rule(&self) -> Option<u32> {
        self.1.rule
    }

    fn annotation(&self) -> Option<&str> {
        self.0.annotation(self.1.rule)
    }

    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        Some((self.1.matched.clone()?, self.1.is_default))
    }

    fn hits(&self) -> usize {
        self.1.hits()
    }

    fn write_outputs(&self, out: &mut String) {
        self.0.write_outputs(&self.1.outputs, out);
    }
}

impl Values for Interpreted<'_> {
    fn values(&self) -> Vec<Value> {
        self.1.outputs.clone()
    }
}

impl Ruling for Listed<'_> {
    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        Some((self.1.matched.clone(), self.1.is_default))
    }

    fn hits(&self) -> usize {
        self.1.matched.len()
    }

    fn write_outputs(&self, out: &mut String) {
        self.0.write_outputs(&self.1.outputs(self.0), out);
    }
}
