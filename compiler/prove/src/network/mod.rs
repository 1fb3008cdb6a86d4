//! Several tables over one set of dimensions, for questions that span them.
//!
//! Every value that something tests is a dimension, outputs included. A table is a choice of
//! cases, each of which narrows the region and excludes the rules that would hide it. `cover`
//! then says whether anything is left.
//!
//! Invariant: a network may allow what cannot happen, and never the reverse. So "no" is a proof,
//! and "yes" is said only of an example that has been run.

mod bends;
mod example;
mod reading;
mod requirement;
mod rule_order;
mod search;
mod stage;
mod subject;
mod wander;

use std::borrow::Cow;

pub use example::{CORNERS, Example, Run};
pub use reading::Reading;
pub use requirement::{Required, Ways, narrowed};
pub use rule_order::{is_order_free, may_round};
pub use search::{Choice, Found, Question, Search, State, Tried};
use spine_core::domain::Set;
use spine_core::feel::cell::Cell;
use spine_core::feel::clocks;
use spine_core::feel::conditions::Requirement;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::survey::survey;
use spine_core::feel::syntax::Test;
use spine_core::index::cover::Region;
use spine_core::index::{ClassSet, Classes, impossible};
use spine_core::policy::{Node, OnlyIf, WorkUnit};
use spine_core::shape::Object;
use spine_core::temporal::Clock;
pub use stage::{Case, Duty, Ending, Need, Stage};
pub use subject::{Part, SECOND, Subject};
pub use wander::wander;

pub struct Network<'a> {
    /// What every expression reads: the facts, the edges' answers, and then what tables give.
    pub world: Object,
    /// How many of its fields are facts, and how many are facts or edges.
    pub inputs: (usize, usize),
    pub dimensions: Vec<Dimension>,
    pub stages: Vec<Stage<'a>>,
    /// Combinations that cannot occur.
    pub impossible: Vec<Region>,
    /// Whether to make only a quick search for examples of large formulas.
    pub is_brief: bool,
}

pub struct Dimension {
    pub expr: Expr,
    pub name: String,
    pub classes: Classes,
    /// The clock of the times in the cells that were written for it, if they share one.
    pub clock: Option<Clock>,
    /// Whether it can be without a value, other than by being too large. It is in some class even then.
    pub may_fail: bool,
}

/// Gathers every cell first, since together they cut the dimensions into classes.
pub struct Builder<'a> {
    pub world: Object,
    inputs: (usize, usize),
    tested: Vec<(Expr, String, Vec<Cow<'a, Cell>>)>,
    stages: Vec<Stage<'a>>,
    /// Lists of requirements that nothing meets all of.
    impossible: Vec<Vec<Required>>,
}

impl<'a> Builder<'a> {
    pub fn new(world: Object, inputs: (usize, usize)) -> Self {
        Self { world, inputs, tested: Vec::new(), stages: Vec::new(), impossible: Vec::new() }
    }

    /// The dimension of an expression, which these cells will test.
    pub fn test(&mut self, expr: &Expr, name: &str, cells: impl IntoIterator<Item = Cow<'a, Cell>>) -> usize {
        let place = self.tested.iter().position(|(known, ..)| known.op == expr.op).unwrap_or(self.tested.len());
        if place == self.tested.len() {
            self.tested.push((expr.clone(), name.to_owned(), Vec::new()));
        }
        self.tested[place].0.nullable |= expr.nullable;
        self.tested[place].2.extend(cells);
        place
    }

    /// Rules out what the review at this node cannot give.
    pub fn review(&mut self, node: &str, unit: &WorkUnit) {
        for tests in unit.impossible() {
            let cells = tests.into_iter().map(|(field, comparison, value)| {
                let (expr, cell) =
                    (Expr::at(&self.world, [node, field])?, Cell::of(vec![Test::Compare(comparison, value)]));
                Some(self.require(Requirement { expr, cell, passes: true }, node))
            });
            let cells: Option<Vec<_>> = cells.collect();
            self.impossible.extend(cells);
        }
    }

    /// Rules out the values of an expression that no run gets past.
    pub fn within(&mut self, expr: &Expr, name: &str, set: &Set) {
        let outside =
            self.require(Requirement { expr: expr.clone(), cell: stage::cutting_at(set), passes: false }, name);
        self.impossible.push(vec![outside]);
    }

    /// The edge node is null where its condition is not true and, unless its gate lets a null through, only there.
    pub fn conditional_edge(&mut self, node: &Node, only_if: &OnlyIf) {
        let Some(answer) = Expr::at(&self.world, [node.id.as_str()]) else { return };
        let condition = only_if.in_scope.rebased(&self.world, &|_| None);
        // A run whose condition fails has no answer, and a network no case for that.
        if survey(&condition, &[]).fault.is_some() {
            return;
        }
        self.condition(&condition, "only_if");
        let is_called = [false].into_iter().chain((!node.shape_if_run().may_be_null()).then_some(true));
        for is_called in is_called {
            let both = [Requirement::equal(&condition, true.into(), is_called), Requirement::null(&answer, is_called)];
            let both = both.map(|one| self.require(one, &format!("{} = null", node.id)));
            self.impossible.push(both.into());
        }
    }

    /// Adds a table, with `rewrite` applied to each of its expressions.
    pub fn add(&mut self, part: &Part<'a>, rewrite: &dyn Fn(Expr) -> Expr) -> usize {
        let stage = Stage::new(part.clone(), rewrite, self);
        self.stages.push(stage);
        self.stages.len() - 1
    }

    /// Gives two dimensions the same cells, and so the same classes if they have the same values.
    pub fn align(&mut self, a: usize, b: usize) {
        let cells = [&self.tested[a].2[..], &self.tested[b].2].concat();
        (self.tested[a].2, self.tested[b].2) = (cells.clone(), cells);
    }

    pub fn finish(self) -> Network<'a> {
        let dimension = |(expr, name, cells): (Expr, String, Vec<Cow<'_, Cell>>)| {
            let any = || expr.ty.shape("").as_scalar().map_or(Set::Open, |(_, set)| set.clone());
            let surveyed = survey(&expr, &[]);
            let set = Some(surveyed.set).filter(|set| !set.is_empty()).unwrap_or_else(any);
            let classes = Classes::new(&set, expr.nullable, cells.iter().map(|cell| &**cell));
            let written = cells.iter().filter(|cell| !cell.text.is_empty());
            let ends = written.flat_map(|cell| &cell.tests).flat_map(Test::ends);
            let clock = clocks::shared(ends.filter(|(_, end)| !end.is_null()).map(|(_, end)| end.clock()));
            Dimension { expr, name, classes, clock, may_fail: surveyed.fault.is_some() }
        };
        let dimensions: Vec<Dimension> = self.tested.into_iter().map(dimension).collect();
        let mut impossible =
            impossible::regions(&dimensions.iter().map(|one| (&one.expr, &one.classes)).collect::<Vec<_>>());
        impossible.extend(self.impossible.iter().map(|all| narrowed(everything(&dimensions), all, &dimensions)));
        impossible.extend(null_together(&dimensions));
        let stages = self.stages.into_iter().map(|stage| stage.with_cases(&dimensions)).collect();
        Network { world: self.world, inputs: self.inputs, dimensions, stages, impossible, is_brief: false }
    }
}

/// What is ruled out between a test of an object or a list for null, and the values inside that.
fn null_together(dimensions: &[Dimension]) -> Vec<Region> {
    let mut regions = Vec::new();
    for (test, tester) in dimensions.iter().enumerate() {
        let Op::IsNull(tested) = &tester.expr.op else { continue };
        let Some(outer) = tested.as_path() else { continue };
        for (place, Dimension { expr, classes, .. }) in dimensions.iter().enumerate() {
            let Some((inner, null)) =
                expr.as_path().filter(|inner| inner.starts_with(&outer.steps)).zip(classes.null())
            else {
                continue;
            };
            let mut rule_out = |is_null: bool, inside: ClassSet| {
                let Some(class) = tester.classes.find(&is_null.into()) else { return };
                let mut region = everything(dimensions);
                (region[test], region[place]) = (ClassSet::only(class), inside);
                regions.push(region);
            };
            rule_out(true, classes.all().difference(&ClassSet::only(null)));
            if inner.nullable_prefix().is_some_and(|prefix| outer.starts_with(prefix)) {
                rule_out(false, ClassSet::only(null));
            }
        }
    }
    regions
}

pub fn everything(dimensions: &[Dimension]) -> Region {
    dimensions.iter().map(|dimension| dimension.classes.all()).collect()
}

pub fn intersects(a: &[ClassSet], b: &[ClassSet]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.intersects(b))
}

pub fn intersection(a: &[ClassSet], b: &[ClassSet]) -> Region {
    a.iter().zip(b).map(|(a, b)| a.intersection(b)).collect()
}

impl Network<'_> {
    /// Whether an expression reads nothing but facts of record.
    pub fn reads_only_facts(&self, expr: &Expr) -> bool {
        expr.paths().iter().all(|path| path.steps[0].slots[0] < Some(self.inputs.0))
    }
}
