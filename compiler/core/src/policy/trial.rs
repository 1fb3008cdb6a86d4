//! Trying a case on every node that can be reached, whoever is asked and whatever fails beside it.
//!
//! Examples are confirmed on a trial, and invariants are held to one.

use std::convert::Infallible;

use super::{Indexed, Policy, Source};
use crate::budget::Budget;
use crate::error::Error;
use crate::feel::eval::Scope;
use crate::table::{Outcome, Table};
use crate::value::Value;

pub struct Trial {
    /// One for each field of the policy's `scope`. It is null where a node has no verdict.
    pub values: Vec<Value>,
    /// For each node, a verdict, one for each item, or none if it is skipped. `None` for an edge, and above a
    /// node that failed.
    pub verdicts: Vec<Option<Result<Vec<Outcome>, Error>>>,
}

impl Trial {
    /// Whether the table node at this place was reached, and its `only_if` was not true.
    pub fn is_skipped(&self, place: usize) -> bool {
        let slot = self.values.len() - self.verdicts.len() + place;
        matches!(self.verdicts[place], Some(Ok(_))) && self.values[slot].is_null()
    }
}

impl Policy {
    /// By the row scan. `values` are the facts and then the edges' answers. Where `decided` gives a
    /// human node no outputs, its person is taken to accept. No invariant is checked.
    pub fn trial<'a>(&self, values: Vec<Value>, decided: impl Fn(usize) -> Option<&'a [Value]>) -> Trial {
        self.trial_by(values, decided, None, |_, _, _, _| {})
    }

    /// The same, through the index if there is one. `watch` sees each verdict of the table at a place.
    ///
    /// It spends just what a run spends on the same nodes. So if it leaves a node without a verdict
    /// for want of steps, and an invariant goes unchecked, no such run completes.
    pub(super) fn trial_by<'a>(
        &self,
        values: Vec<Value>,
        decided: impl Fn(usize) -> Option<&'a [Value]>,
        indexed: Option<&Indexed>,
        mut watch: impl FnMut(usize, &Table, &Outcome, Scope<'_>),
    ) -> Trial {
        let mut verdicts: Vec<Option<Result<Vec<Outcome>, Error>>> = Vec::with_capacity(self.nodes.len());
        verdicts.extend(self.edges().map(|_| None));
        let budget = Budget::in_language(self.language);
        let Ok(values) = self.walk(values, |place, decision, visit| {
            let table = &*decision.table;
            let is_ready = |source| match source {
                Source::Node(below) => matches!(verdicts[below], Some(Ok(_))) || self.is_edge(source),
                Source::Fact(_) => true,
            };
            let mut once = |facts: &[Value]| {
                let evaluator = indexed.map(|indexed| indexed.evaluator(place));
                let mut decide = |scope: Scope<'_>| {
                    let outcome =
                        evaluator.map_or_else(|| table.by_scan(scope), |evaluator| evaluator.by_index(scope))?;
                    watch(place, table, &outcome, scope);
                    Ok(outcome)
                };
                let outcome = match evaluator {
                    Some(evaluator) => evaluator.with_columns(facts, &budget, decide)?,
                    None => decide(Scope::new(facts, &table.columns_within(facts, &budget)?).within(&budget))?,
                };
                if !self.is_lone_table {
                    table.cost.pay(&table.id, outcome.hits(), &budget)?;
                }
                Ok(outcome)
            };
            let applies = decision.reads().all(is_ready).then(|| visit.applies(&budget));
            if let Some(Ok(false)) = applies {
                verdicts.push(Some(Ok(Vec::new())));
                return Ok(Value::Null);
            }
            let facts = visit.facts();
            let mut verdict: Option<Result<Vec<Outcome>, Error>> = applies.map(|applies| {
                applies.and_then(|_| match facts.items() {
                    Some(items) => items.iter().map(|item| once(facts.with(item))).collect(),
                    None => once(facts.without_item()).map(|outcome| vec![outcome]),
                })
            });
            budget.shared.clear();

            let value = match &mut verdict {
                Some(Ok(outcomes)) if self.is_lone_table => Value::Object(outcomes[0].outputs.clone()),
                Some(Ok(outcomes)) => {
                    if let ([outcome], Some(outputs)) = (&mut outcomes[..], decided(place))
                        && decision.stops_for(&outcome.outputs)
                    {
                        outcome.outputs = outputs.to_vec();
                    }
                    decision.seen_above(outcomes.iter().map(|outcome| outcome.outputs.clone()))
                }
                _ => Value::Null,
            };
            verdicts.push(verdict);
            Ok::<_, Infallible>(value)
        });
        Trial { values, verdicts }
    }
}
