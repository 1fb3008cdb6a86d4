//! A table as an expression: the list of its hits, and what its hit policy makes of them.

use spine_core::feel::functions::Builtin;
use spine_core::table::{Aggregation, HitPolicy};

use super::scope::Lets;
use super::{Planned, Planner, Value};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{Binder, Expr, Op};
use crate::dmn::model::{Rule, Table};
use crate::dmn::types::Type;

impl Planner<'_> {
    /// `subjects` are the locals that the cells test, with the types of their values.
    pub(super) fn inline(&mut self, mut table: Table, subjects: Vec<(Binder, Type)>) -> Planned<Expr> {
        self.note("it is evaluated under a condition or in a loop, so it is imported as an expression, which is not proved and gives null for no match or a clash");
        let (mut lets, mut guards) = (Lets::default(), Vec::new());
        for (column, (local, ty)) in table.inputs.iter().zip(&subjects) {
            lets.push(local.clone(), column.value.clone());
            if !ty.is_within(&column.ty) {
                let is_null = Op::Binary("=").of([local.read(), Expr::null()]);
                let conforms = self.conforms(&Value { expr: local.read(), ty: ty.clone() }, &column.ty);
                guards.push(Op::Binary("or").of([is_null, conforms]));
            }
        }
        let is_count = matches!(table.policy, HitPolicy::Aggregate(Aggregation::Count | Aggregation::CountDistinct));
        if is_count {
            table.rules.retain(|rule| !rule.then[0].is_null());
        }
        let counts_none = is_count && self.model.engine != Engine::Camunda8;
        let rules = std::mem::take(&mut table.rules).into_iter().map(|rule| Ok((rank(&table, &rule)?, rule)));
        let mut rules = rules.collect::<Planned<Vec<_>>>()?;
        rules.sort_by(|a, b| a.0.cmp(&b.0));
        let mut hits = Vec::new();
        for (_, Rule { cells, then, .. }) in rules {
            let cells = cells.into_iter().zip(&subjects).filter_map(|(cell, (local, _))| Some(passes(local, cell?)));
            hits.push(Op::If.of([Expr::all(cells), Op::List.of([self.row(&table, then)?]), Op::List.of([])]));
        }
        let default = table.default.clone().map(|then| self.row(&table, then)).transpose()?;
        if hits.is_empty() {
            let none = if counts_none { Expr::number(0) } else { Expr::null() };
            return Ok(lets.around(default.unwrap_or(none)));
        }
        let hits = Value { expr: Expr::call(Builtin::Concatenate, hits), ty: Type::default() };
        let hits = self.bind("hits", hits, &mut lets).expr;
        let result = match table.policy {
            HitPolicy::Unique => hits.clone().only_item(),
            HitPolicy::Any => Expr::call(Builtin::DistinctValues, [hits.clone()]).only_item(),
            HitPolicy::First | HitPolicy::Priority => Op::Filter.of([hits.clone(), Expr::number(1)]),
            HitPolicy::Aggregate(aggregation) => hits.clone().aggregated(aggregation),
            HitPolicy::RuleOrder | HitPolicy::OutputOrder | HitPolicy::Collect => hits.clone(),
        };
        let result = match default {
            None if !table.policy.is_collecting() || counts_none => result,
            Some(row) if table.policy.is_listing() => Op::If.of([hits.has_count(0), Op::List.of([row]), result]),
            _ => Op::If.of([hits.has_count(0), default.unwrap_or_else(Expr::null), result]),
        };
        Ok(lets.around(if guards.is_empty() { result } else { Op::If.of([Expr::all(guards), result, Expr::null()]) }))
    }

    fn row(&mut self, table: &Table, mut then: Vec<Expr>) -> Planned<Expr> {
        if then.len() == 1 {
            return Ok(then.remove(0));
        }
        let values = then.into_iter().map(|expr| Value { expr, ty: Type::default() });
        Ok(self.record(table.outputs.iter().map(|output| &output.name).zip(values))?.expr)
    }
}

fn rank(table: &Table, rule: &Rule) -> Planned<Vec<usize>> {
    let outputs = table.outputs.iter().zip(&rule.then).filter(|_| table.policy.is_ranked());
    let places =
        outputs.filter_map(|(output, then)| {
            let values = output.ty.values()?;
            let place = then.literal().map(|own| values.iter().position(|value| value == own).unwrap_or(values.len()));
            Some(place.ok_or_else(|| {
                rule.place.error(format!("`{}` ranks the rules, so it cannot be computed", output.name))
            }))
        });
    places.collect()
}

/// A cell as a condition. A test that may be a list needs an `in` of its own.
fn passes(subject: &Binder, cell: Expr) -> Expr {
    let is_negated = cell.op == Op::Cell(true);
    let (constants, others): (Vec<_>, Vec<_>) = cell.args.into_iter().partition(|test| test.literal().is_some());
    let is_in = |tests: Vec<Expr>| Op::In.of([subject.read()].into_iter().chain(tests));
    let others =
        others.into_iter().map(|mut test| if test.op == Op::Holds { test.args.remove(0) } else { is_in(vec![test]) });
    let any = Expr::chain("or", (!constants.is_empty()).then(|| is_in(constants)).into_iter().chain(others).collect());
    if is_negated { Expr::call(Builtin::Not, [any]) } else { any }
}
