//! What a loaded table works out once, so that the usual call computes and allocates nothing.

use std::sync::OnceLock;

use super::{Column, Outcome, Table, Then};
use crate::domain::Set;
use crate::value::Value;

/// The outcome of a rule whose outputs are all literals.
#[derive(Debug)]
pub(super) struct Fixed {
    pub outcome: Outcome,
    /// As a verdict is written, from the first time that it is.
    pub json: OnceLock<String>,
}

/// For the default, and then each rule. It is empty if no outcome is ever fixed.
pub(super) fn outcomes(table: &Table) -> Vec<Option<Fixed>> {
    if !table.is_decided_by_one_row() {
        return Vec::new();
    }
    let fixed = |rule: Option<u32>, then: &[Then]| {
        let outputs = Then::literals(then)?;
        let outcome = Outcome { rule, matched: None, is_default: rule.is_none(), outputs };
        Some(Fixed { outcome, json: OnceLock::new() })
    };
    let default = table.default.as_ref().and_then(|then| fixed(None, then));
    let rules = (1..).zip(&table.rules).map(|(number, rule)| fixed(Some(number), &rule.then));
    let all: Vec<_> = std::iter::once(default).chain(rules).collect();
    if all.iter().any(Option::is_some) { all } else { Vec::new() }
}

/// The columns of a table in which each is just a fact, and so can be read where it lies.
#[derive(Debug)]
pub(super) struct PlainColumns {
    /// For each column, its fact's position and then its field's in each object below.
    places: Vec<(usize, Box<[usize]>)>,
    /// The columns that have a narrower domain than their facts.
    checks: Vec<(usize, Set)>,
}

impl PlainColumns {
    pub fn of(table: &Table) -> Option<Self> {
        let place = |column: &Column| {
            let expr = &column.formula.expr;
            let path = expr.as_path().filter(|_| expr.ty.is_scalar() && !expr.is_narrowed())?;
            let is_through_objects = path.steps[..path.steps.len() - 1]
                .iter()
                .all(|step| matches!(step.shape.inner(), crate::shape::Form::Object(_)));
            let mut slots = path.steps.iter().map(|step| step.slots[0].filter(|_| is_through_objects));
            Some((slots.next()??, slots.collect::<Option<_>>()?))
        };
        let check = |(at, column): (usize, &Column)| Some((at, column.formula.check.clone()?));
        Some(Self {
            places: table.columns.iter().map(place).collect::<Option<_>>()?,
            checks: table.columns.iter().enumerate().filter_map(check).collect(),
        })
    }

    #[inline]
    pub fn value<'a>(&self, column: usize, facts: &'a [Value]) -> &'a Value {
        let (fact, fields) = &self.places[column];
        let field = |parent: &'a Value, &slot: &usize| match parent {
            Value::Object(fields) => &fields[slot],
            _ => &Value::Null,
        };
        fields.iter().fold(facts.get(*fact).unwrap_or(&Value::Null), field)
    }

    /// For each column, the fact that it is and any narrower domain that it has. `None` if one is a field of a fact.
    pub fn whole_facts(&self) -> Option<Vec<(usize, Option<&Set>)>> {
        let domain = |column: usize| self.checks.iter().find(|(at, _)| *at == column).map(|(_, set)| set);
        let whole = |(column, (fact, fields)): (usize, &(usize, Box<[usize]>))| {
            fields.is_empty().then(|| (*fact, domain(column)))
        };
        self.places.iter().enumerate().map(whole).collect()
    }

    #[inline]
    pub fn are_in_domain(&self, facts: &[Value]) -> bool {
        self.checks.iter().all(|(column, set)| {
            let value = self.value(*column, facts);
            value.is_null() || set.contains(value)
        })
    }
}
