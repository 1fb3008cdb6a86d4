//! FEEL conditions in a network: an `only_if`, and those of invariants.

use std::borrow::Cow;

use spine_core::feel::cell::Cell;
use spine_core::feel::conditions::Requirement;
use spine_core::feel::expr::Expr;
use spine_core::feel::survey::survey;
use spine_core::index::cover::Region;

use super::{Builder, Dimension};

/// A dimension whose value must pass a cell or, if not `passes`, fail it.
#[derive(Clone)]
pub struct Required {
    dimension: usize,
    cell: Cell,
    passes: bool,
}

/// Each way is a list of what must all hold.
pub struct Ways {
    /// What holds wherever the condition is true.
    pub if_true: Vec<Required>,
    /// Wherever it is not, one of these does.
    pub if_not: Vec<Vec<Required>>,
}

impl Builder<'_> {
    /// `name` is for a value that is no fact.
    pub fn require(&mut self, Requirement { expr, cell, passes }: Requirement, name: &str) -> Required {
        let name = expr.as_path().map_or_else(|| name.to_owned(), |path| path.text());
        let dimension = self.test(&unguarded(expr), &name, [Cow::Owned(cell.clone())]);
        Required { dimension, cell, passes }
    }

    /// A value that an invariant tests with a cell.
    pub fn cell(&mut self, expr: &Expr, name: &str, cell: &Cell) -> Ways {
        let dimension = self.test(expr, name, [Cow::Owned(cell.clone())]);
        let [if_true, if_not] = [true, false].map(|passes| vec![Required { dimension, cell: cell.clone(), passes }]);
        Ways { if_true, if_not: vec![if_not] }
    }

    /// Ties a condition to the values that it tests, so that it shares their dimensions with the cells of tables.
    pub fn condition(&mut self, condition: &Expr, name: &str) -> Ways {
        let mut ways = |is_true: bool| -> Vec<Vec<Required>> {
            let whole = Requirement::equal(condition, true.into(), is_true);
            let way = |parts: Vec<Requirement>| {
                parts.into_iter().chain([whole.clone()]).map(|one| self.require(one, name)).collect()
            };
            condition.ways(is_true).into_iter().map(way).collect()
        };
        let (if_true, if_not) = (ways(true), ways(false));
        // Each way settles the condition. One that cannot be computed is in some class all the same.
        if survey(condition, &[]).fault.is_none() {
            for mut way in if_true.iter().chain(&if_not).cloned() {
                way.last_mut().into_iter().for_each(|whole| whole.passes = !whole.passes);
                self.impossible.push(way);
            }
        }
        let if_true = match <[_; 1]>::try_from(if_true) {
            Ok([only]) => only,
            Err(several) => several.first().and_then(|way| way.last()).cloned().into_iter().collect(),
        };
        Ways { if_true, if_not }
    }
}

/// A value has a class in every case, even one in which a guard keeps it from being computed. What
/// that guard showed to be there may then be null, and so may the value.
pub fn unguarded(expr: Expr) -> Expr {
    let reads_optional = expr.paths().iter().any(|path| path.nullable_prefix().is_some());
    Expr { nullable: expr.nullable || reads_optional, ..expr }
}

/// The part of an area in which all of these hold.
pub fn narrowed(mut area: Region, required: &[Required], dimensions: &[Dimension]) -> Region {
    for Required { dimension, cell, passes } in required {
        let accepted = dimensions[*dimension].classes.accepted_by(cell);
        let classes = &area[*dimension];
        area[*dimension] = if *passes { classes.intersection(&accepted) } else { classes.difference(&accepted) };
    }
    area
}
