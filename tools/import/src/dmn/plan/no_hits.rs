//! Tables that give 0 or an empty list in Spine where no rule matches, and null in DMN.
//!
//! Null needs a second node. It is kept where the user asks for it, and where it can arise and would
//! bear on another decision.

use spine_core::table::{Aggregation, HitPolicy};

use super::{Planned, Planner};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{Expr, Op, Var};
use crate::dmn::model::Table;

impl Planner<'_> {
    /// Gives the expression by which others read the table.
    pub(super) fn node_with_no_hits(&mut self, mut table: Table) -> Planned<Expr> {
        let policy = table.policy;
        let always_hits = table.rules.iter().any(|rule| rule.cells.iter().all(Option::is_none));
        if always_hits || table.default.is_some() {
            return self.node(table);
        }
        let empty = match policy {
            HitPolicy::Aggregate(Aggregation::Sum) => "0 where DMN",
            HitPolicy::Aggregate(Aggregation::Count) if self.model.engine == Engine::Camunda8 => "0 where Camunda 8",
            _ if policy.is_listing() => "an empty list where DMN",
            _ => return self.node(table),
        };
        let decision = self.decisions.len();
        if !self.hints.keeps_null && !self.hints.null_decisions.contains(&decision) {
            self.note(format_args!(
                "if no rule matches, Spine gives {empty} gives null; --null-on-no-match keeps null"
            ));
            let reading = self.node(table)?;
            self.never_null.insert(self.plan.nodes.len() - 1, decision);
            return Ok(reading);
        }
        if !policy.is_listing() {
            table.policy = HitPolicy::Collect;
        }
        let hits = self.node(table)?;
        let result = match policy {
            HitPolicy::Aggregate(aggregation) => hits.clone().aggregated(aggregation),
            _ => hits.clone(),
        };
        Ok(Op::If.of([hits.has_count(0), Expr::null(), result]))
    }

    /// Records that the model tells null from what the node gives in its place.
    pub(super) fn expect_null(&mut self, node: usize) {
        if let Some(&decision) = self.never_null.get(&node) {
            self.plan.null_matters.insert(node, decision);
        }
    }

    /// 0 passes tests that null fails, such as `< 10`, so null matters in any total that another table reads.
    pub(super) fn expect_null_in_totals(&mut self) {
        let reads: Vec<Var> = (0..self.plan.nodes.len()).flat_map(|node| self.plan.inputs(node)).collect();
        for var in reads {
            if let Var::Node(node) = var
                && !self.plan.nodes[node].table.policy.is_listing()
            {
                self.expect_null(node);
            }
        }
    }
}
