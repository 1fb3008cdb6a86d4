//! What a case must have in a table's columns, to be at a corner of a rule or in a period.

use spine_core::domain::{Cut, Interval, Set};
use spine_core::index::ClassSet;
use spine_core::index::cover::Region;
use spine_core::table::Table;
use spine_core::value::Value;
use spine_core::{Date, date};

use crate::grid::Grid;

/// The latest ones of a table each get a case for every rule.
const MOST_PERIODS: usize = 12;

/// For some columns, the values that each must have.
pub type Demands = Vec<(usize, Set)>;

/// The empty set stands for null.
pub fn member(set: &Set) -> Value {
    match set {
        Set::Ordered(ordered) => ordered.sample(Interval::ALL).into(),
        _ => set.members().and_then(|members| members.into_iter().next()).into(),
    }
}

/// The lowest value of each column that the region narrows, or the highest.
pub fn corner(grid: &Grid, region: &Region, is_high: bool) -> Demands {
    let mut demands = Demands::new();
    for (dimension, classes) in grid.index.dimensions.iter().zip(region) {
        let column = &grid.table.columns[dimension.columns[0]];
        let is_tested = dimension.classes.count() > 1
            && (*classes != dimension.classes.all() || column.formula.expr.as_path().is_some());
        if !is_tested || column.is_hidden {
            continue;
        }
        let class = if is_high { classes.hull().end - 1 } else { classes.hull().start };
        let top = dimension
            .classes
            .members(&ClassSet::only(class))
            .filter(|_| is_high)
            .and_then(|members| members.sample_from_top());
        let value = top.unwrap_or_else(|| dimension.classes.samples[class as usize].clone());
        let is_any_other = column.formula.set == Set::Open && class + 1 == dimension.classes.definite().len() as u32;
        if !is_any_other {
            demands.push((
                dimension.columns[0],
                Set::Listed(Some(value).filter(|value| !value.is_null()).into_iter().collect()),
            ));
        }
    }
    demands
}

/// Each but the first, in words and as a demand of the table's date.
pub fn periods(table: &Table) -> Vec<(String, Demands)> {
    let column = table.columns.iter().position(|column| column.is_date);
    let Some((column, dated)) = column.zip(table.dated.as_ref()) else { return Vec::new() };
    let Set::Ordered(days) = &table.columns[column].formula.set else { return Vec::new() };
    let cut = |day: &Date| Cut::before(date::to_days(*day).into());
    let cuts: Vec<Cut> =
        [Interval::ALL.low].into_iter().chain(dated.changes().iter().map(cut)).chain([Interval::ALL.high]).collect();
    let periods = cuts.windows(2).map(|ends| days.restrict([Interval { low: ends[0], high: ends[1] }]));
    let periods: Vec<_> = periods
        .filter_map(|period| Some((days.describe(period.hull()?), vec![(column, Set::Ordered(period))])))
        .skip(1)
        .collect();
    periods[periods.len().saturating_sub(MOST_PERIODS)..].to_vec()
}
