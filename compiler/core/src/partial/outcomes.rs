//! What a table may come to, as far as the known facts tell.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::invariants::SoFar;
use super::{Answer, Interview, Known, Possible};
use crate::error::{Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::feel::expr::Expr;
use crate::feel::survey::{few_members, survey_closely};
use crate::table::{HitPolicy, Output, Rule, Table, Then};
use crate::value::Value;

/// Up to this many outcomes are simply compared.
const FEW: usize = 24;

pub(super) struct Outcomes<'a> {
    interview: &'a Interview,
    known: &'a Known,
    scope: Scope<'a>,
    pub possible: Vec<Possible>,
    /// The places of those past the first few. Equal ones may still differ in their offsets.
    places: HashMap<Possible, Vec<usize>>,
    first_error: Option<Error>,
    combinations: usize,
    pub missing: Vec<usize>,
    /// What the searches for them have taken.
    pub steps: usize,
}

/// `None` unless every verdict is some row as it stands, so that no other outputs can be equal to one.
pub(super) fn literal_rows(table: &Table) -> Option<Vec<Arc<[Value]>>> {
    if !table.is_decided_by_one_row() {
        return None;
    }
    let mut known: HashSet<Arc<[Value]>> = HashSet::new();
    let shared = |row: &[Then]| {
        let row: Arc<[Value]> = Then::literals(row)?.into();
        known.insert(row.clone());
        known.get(&row).filter(|known| are_identical(known, &row)).cloned().or(Some(row))
    };
    table.results().map(shared).collect()
}

pub(super) fn are_identical(one: &[Value], other: &[Value]) -> bool {
    one.iter().zip(other).all(|(a, b)| a.is_identical(b))
}

impl<'a> Outcomes<'a> {
    pub fn new(interview: &'a Interview, known: &'a Known, columns: &'a [Cow<'a, Value>]) -> Self {
        let (possible, places, missing) = (Vec::with_capacity(FEW), HashMap::new(), Vec::new());
        Self {
            interview,
            known,
            scope: Scope::new(&known.facts, columns),
            possible,
            places,
            first_error: None,
            combinations: 0,
            missing,
            steps: 0,
        }
    }

    /// Equal outcomes get one number.
    pub fn add(&mut self, outcome: Possible) -> usize {
        let next = self.possible.len();
        let are_shared = !self.interview.literal_rows.is_empty();
        let is_same = |known: &Possible| match (known, &outcome) {
            (Possible::Outputs(known), Possible::Outputs(own)) if are_shared => Arc::ptr_eq(known, own),
            (Possible::Outputs(known), Possible::Outputs(own)) => are_identical(known, own),
            (Possible::Computed(ours), Possible::Computed(theirs)) => {
                ours == theirs && ours.iter().flatten().zip(theirs.iter().flatten()).all(|(a, b)| a.is_identical(b))
            }
            _ => *known == outcome,
        };
        if let Some(place) = self.possible.iter().take(FEW).position(is_same) {
            return place;
        }
        if next >= FEW {
            let equal = self.places.entry(outcome.clone()).or_default();
            if let Some(&place) = equal.iter().find(|&&place| is_same(&self.possible[place])) {
                return place;
            }
            equal.push(next);
        }
        self.possible.push(outcome);
        next
    }

    /// The outcome if just these rules match, in order of precedence.
    pub fn of(&mut self, rules: &[u32]) -> usize {
        let outcome = self.checked(rules).unwrap_or_else(|error| {
            let kind = error.kind();
            self.first_error.get_or_insert(error);
            Possible::Error(kind)
        });
        let is_combined = matches!(outcome, Possible::Computed(_)) && outcome == self.combined();
        let number = self.add(outcome);
        // Such outcomes read alike, though they may differ.
        self.combinations += usize::from(is_combined);
        if is_combined { usize::MAX - self.combinations } else { number }
    }

    fn checked(&mut self, rules: &[u32]) -> Result<Possible, Error> {
        let outcome = self.literal(rules).map_or_else(|| self.outcome(rules), Ok)?;
        let outputs = if let Possible::Outputs(outputs) = &outcome { &outputs[..] } else { &[] };
        SoFar { interview: self.interview, known: self.known, columns: self.scope.columns }.check(outputs)?;
        Ok(outcome)
    }

    /// Everything that any choice of these rules could give.
    pub fn add_any_of(&mut self, rules: &[u32]) {
        let policy = self.interview.table.hit_policy;
        if policy.is_collecting() {
            self.add(self.combined());
            let formulas = self.interview.table.results().flatten().filter_map(Then::formula);
            let lacking: Vec<usize> = formulas.flat_map(|formula| self.lacking(&formula.expr)).collect();
            self.missing.extend(lacking);
            return;
        }
        for matching in rules.chunks(1).chain([&[][..]]) {
            self.of(matching);
        }
        if policy.may_clash() {
            self.add(Possible::Error(ErrorKind::MultipleMatch));
        }
    }

    fn combined(&self) -> Possible {
        let table = &self.interview.table;
        Possible::Computed(vec![Err(table.hit_policy.name().to_owned()); table.verdict.len()])
    }

    fn lacking(&self, expr: &Expr) -> Vec<usize> {
        self.interview.lacking(expr, self.known)
    }

    /// The usual case, in which one row wins and the table computes nothing.
    fn literal(&self, rules: &[u32]) -> Option<Possible> {
        let row = match rules {
            [] => self.interview.table.rules.len(),
            // In a UNIQUE table, several are a clash.
            [rule, ..] if rules.len() == 1 || self.interview.table.hit_policy != HitPolicy::Unique => {
                *rule as usize - 1
            }
            _ => return None,
        };
        self.interview.literal_rows.get(row).cloned().map(Possible::Outputs)
    }

    fn outcome(&mut self, rules: &[u32]) -> Result<Possible, Error> {
        let table = &*self.interview.table;
        let default = table.default.as_deref().filter(|_| rules.is_empty());
        let rows = rules.iter().map(|&rule| &table.rules[rule as usize - 1].then[..]).chain(default);
        let formulas = rows.clone().flatten().filter_map(Then::formula);
        let lacking: Vec<usize> = formulas.flat_map(|formula| self.lacking(&formula.expr)).collect();
        let is_clash = table.hit_policy == HitPolicy::Unique && rules.len() > 1;
        let outputs = match rows.clone().next() {
            Some(row) if !lacking.is_empty() && !is_clash => {
                if table.hit_policy.is_collecting() || rows.clone().any(|other| other != row) {
                    self.missing.extend(lacking);
                    return Ok(self.combined());
                }
                let rule = rules.first().map(|&rule| &table.rules[rule as usize - 1]);
                let outputs = table.outputs.iter().zip(row).map(|(output, then)| self.output(output, then, rule));
                let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
                let Ok(values) = outputs.iter().cloned().collect::<Result<Vec<_>, _>>() else {
                    return Ok(Possible::Computed(outputs));
                };
                values
            }
            _ => table.outcome_of_all(rules.to_vec(), self.scope)?.outputs,
        };
        Ok(Possible::Outputs(outputs.into()))
    }

    fn output(&mut self, output: &Output, then: &Then, rule: Option<&Rule>) -> Result<Result<Value, String>, Error> {
        let table = &*self.interview.table;
        let Some(formula) = then.formula().filter(|formula| !self.lacking(&formula.expr).is_empty()) else {
            return table.output_value(output, then, self.scope).map(Ok);
        };
        let rest = self.interview.questions.remainder(&table.without_columns(&formula.expr), self.known);
        let value = rest.as_literal().cloned().or_else(|| self.only_value(&rest, rule));
        match value.filter(|_| output.shape.as_scalar().is_some()) {
            Some(value) => {
                let value = table.within_domain(&output.name, formula, Cow::Owned(value), ErrorKind::InvalidOutput)?;
                if output.is_conformed() {
                    return table.conformed(output, formula, &value, self.scope).map(Ok);
                }
                Ok(Ok(value.into_owned()))
            }
            None => {
                self.missing.extend(self.lacking(if rest.paths().is_empty() { &formula.expr } else { &rest }));
                Ok(Err(formula.text.clone()))
            }
        }
    }

    /// What an expression gives wherever the rule matches, if its bounds leave one value.
    fn only_value(&self, expr: &Expr, rule: Option<&Rule>) -> Option<Value> {
        if expr.nullable || !expr.ty.is_scalar() {
            return None;
        }
        let table = &*self.interview.table;
        let mut ranges = self.interview.ranges(expr, self.known);
        for (place, column) in table.columns.iter().enumerate() {
            let Some(cell) = rule.and_then(|rule| table.cell(rule, place)) else { continue };
            for (_, range) in ranges.iter_mut().filter(|(part, _)| part.op == column.formula.expr.op) {
                *range = range.restrict(cell.intervals());
            }
        }
        let surveyed = survey_closely(expr, &ranges);
        if surveyed.may_go_wrong() { None } else { few_members(&surveyed.set, 1)?.pop() }
    }

    pub fn answer(mut self) -> Result<Answer, Error> {
        self.missing.sort_unstable();
        self.missing.dedup();
        match (&self.possible[..], self.first_error) {
            ([Possible::Error(_)], Some(error)) => Err(error),
            ([Possible::Outputs(_)], _) => Ok(Answer { missing: Vec::new(), possible: self.possible }),
            _ => Ok(Answer { missing: self.missing, possible: self.possible }),
        }
    }
}
