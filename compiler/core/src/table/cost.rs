//! Planning a table's formulas, and what one evaluation costs whatever its facts are.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Formula, HitPolicy, Output, Table, Then};
use crate::budget::{Budget, Charge, VALUE};
use crate::error::{self, Error};
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::plan::{Mark, Planner, weight};
use crate::json::MOST_ESCAPED;
use crate::language::Meaning;
use crate::library::Dated;

/// Starting an evaluation, and holding its verdict.
const VERDICT: u64 = 4 * VALUE;
/// The index tests this many cells in a step.
const CELLS_IN_A_STEP: u64 = 512;
/// The keys and punctuation of an entry in a record, with the number of its rule.
const ENTRY_BYTES: u64 = 512;
/// A number, a date or a time as JSON, with the punctuation around it and its name.
const SCALAR_BYTES: u64 = 64;

/// A table alone is evaluated once, so only a workflow, which may do it for each item, counts this.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub steps: u64,
    /// In a table that collects.
    pub steps_for_a_hit: u64,
    /// No fewer than its entry in a record has, apart from the strings in columns and what outputs compute.
    pub bytes: u64,
    pub bytes_for_a_hit: u64,
}

impl Table {
    /// `item` is the fact that differs between the evaluations of a `for_each`.
    pub(crate) fn plan(&mut self, item: Option<&str>) {
        let reads_item = |expr: &Expr| expr.paths().iter().any(|path| Some(path.steps[0].name.as_str()) == item);
        let varying: Vec<bool> = self.columns.iter().map(|column| reads_item(&column.formula.expr)).collect();
        let varies = |leaf: &Expr| if let Op::Column(column) = leaf.op { varying[column] } else { reads_item(leaf) };
        let mut planner = match item {
            Some(_) => Planner::for_each(self.language, &varies),
            None => Planner::new(self.language),
        };

        let shares_columns = item.is_some() && self.language.has(Meaning::SharedColumns);
        for (column, is_varying) in self.columns.iter_mut().zip(&varying) {
            column.is_shared = shares_columns && !is_varying;
            if !column.is_read_in_place() {
                let formula = &mut column.formula;
                formula.set_plan(planner.plan(formula.stepwise.as_ref().unwrap_or(&formula.expr)));
            }
        }

        // Rules share a formula that they spell alike. The old one is held so that its address is not used again.
        let mut planned: HashMap<*const Formula, [Arc<Formula>; 2]> = HashMap::new();
        let rows = self.rules.iter_mut().map(|rule| &mut rule.then).chain(&mut self.default);
        for (then, output) in rows.flat_map(|row| row.iter_mut().zip(&self.outputs)) {
            let Then::Computed(formula) = then else { continue };
            let plan = || [formula.clone(), Arc::new(as_output(formula, output, &mut planner))];
            let [_, new] = planned.entry(Arc::as_ptr(formula)).or_insert_with(plan);
            *formula = new.clone();
        }
        self.cost = self.fixed_cost();
    }

    fn fixed_cost(&self) -> Cost {
        let rules = self.rules.len() as u64;
        let outputs = self.outputs.len() as u64;
        let computing = self.columns.iter().filter(|column| !column.is_read_in_place());
        let columns: u64 = computing.map(|column| 2 + weight(column.formula.planned())).sum();
        let matching = rules * self.columns.len().max(1) as u64 / CELLS_IN_A_STEP;
        let row = self.results().map(row_steps).max().unwrap_or(0);
        let rows = match self.hit_policy {
            // Nothing tells how many rules agreed, so it is taken that all did.
            HitPolicy::Any => row + self.results().map(row_steps).sum::<u64>(),
            // A verdict has a bit for each rule.
            _ if self.hit_policy.is_collecting() => row + rules / 8,
            _ => row,
        };
        let held_for_a_hit = if self.hit_policy.is_listing() { VALUE * (2 + 3 * outputs) } else { 4 };

        let names = self.columns.iter().map(|column| &column.name).chain(self.outputs.iter().map(|one| &one.name));
        let named: u64 = names.map(|name| text_bytes(name)).sum();
        let annotations = self.rules.iter().filter_map(|rule| rule.annotation.as_deref());
        let annotation = annotations.map(text_bytes).max().unwrap_or(0);
        let row_bytes = self.results().map(row_bytes).max().unwrap_or(0);
        // Defaults can make an output far larger than what was computed for it, so it must be measured.
        let schemas = self.outputs.iter().filter_map(|output| output.schema.as_ref());
        let has_defaults = schemas.into_iter().any(|(file, _)| file.text.contains(r#""default""#));
        let unknown = if has_defaults { crate::limits::BYTES as u64 } else { 0 };
        let in_force = self.dated.as_ref().map_or(0, Dated::most_bytes);
        Cost {
            steps: VERDICT + VALUE * outputs + columns + matching + rows,
            steps_for_a_hit: row + held_for_a_hit,
            bytes: ENTRY_BYTES + named + annotation + row_bytes + unknown + in_force,
            bytes_for_a_hit: SCALAR_BYTES + row_bytes,
        }
    }
}

impl Cost {
    /// From its fields, in order.
    pub const fn of([steps, steps_for_a_hit, bytes, bytes_for_a_hit]: [u64; 4]) -> Self {
        Self { steps, steps_for_a_hit, bytes, bytes_for_a_hit }
    }

    /// Pays for one evaluation of a table in a workflow. `hits` are the rules that matched, in one that collects.
    #[inline]
    pub fn pay(&self, table: &str, hits: usize, budget: &Budget) -> Result<(), Error> {
        budget.spend(self.steps + self.steps_for_a_hit * hits as u64).map_err(|_| error::out_of_steps(table))
    }
}

fn as_output(formula: &Formula, output: &Output, planner: &mut Planner<'_>) -> Formula {
    let mut plan = planner.plan(&formula.expr);
    if plan.ty == Type::String || output.is_conformed() {
        plan = plan.marked(Mark::Charge(Charge::Output));
    }
    let mut formula = formula.clone();
    formula.set_plan(plan);
    formula
}

fn row_steps(row: &[Then]) -> u64 {
    row.iter().map(|then| then.formula().map_or(1, |formula| 4 + weight(formula.planned()))).sum()
}

fn row_bytes(row: &[Then]) -> u64 {
    let bytes = |then: &Then| match then {
        Then::Literal(value) => MOST_ESCAPED * Charge::Whole.of(value),
        Then::Computed(_) => SCALAR_BYTES,
    };
    row.iter().map(bytes).sum()
}

fn text_bytes(text: &str) -> u64 {
    SCALAR_BYTES + MOST_ESCAPED * text.len() as u64
}
