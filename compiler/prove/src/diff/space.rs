//! The rules of two versions of a table, as areas over the columns of both.

use std::collections::HashMap;

use spine_core::domain::{Interval, Set};
use spine_core::feel::cell::Cell;
use spine_core::feel::clocks;
use spine_core::feel::expr::{Expr, Type};
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::index::cover::Region;
use spine_core::index::{ClassSet, Classes};
use spine_core::policy::{Decision, Policy};
use spine_core::table::{Column, Table, Then};
use spine_core::temporal::Clock;
use spine_core::value::Value;

use crate::world::meaning;

/// With more periods than this, a change is not cut at their dates.
const MOST_PERIODS: usize = 8;

pub struct Space<'a> {
    /// The old version's node, and the new one's. So it is with every pair here.
    pub places: [usize; 2],
    pub tables: [&'a Table; 2],
    pub dimensions: Vec<Dimension>,
    /// One for each rule.
    pub areas: [Vec<Region>; 2],
    pub precedence: [Vec<u32>; 2],
    /// For each rule, and then the default: a number that it shares with those that are written to mean the same.
    pub ids: [Vec<usize>; 2],
    /// Whether they compute the same columns, in the same order and with the same domains.
    pub has_same_columns: bool,
    /// Whether every column is a fact and every output a literal, so that an area has one result.
    pub is_plain: bool,
    /// The dimension of the date, if the versions have other values for some constant.
    pub periods: Option<usize>,
}

pub struct Dimension {
    pub name: String,
    pub classes: Classes,
    /// The clock of the times in its cells, if they share one.
    pub clock: Option<Clock>,
    /// A column with this value, in each version that has one.
    pub columns: [Option<usize>; 2],
}

/// The columns, of either version, that are computed alike.
struct Group<'a> {
    meaning: Expr,
    members: Vec<(usize, usize, &'a Column)>,
}

impl<'a> Space<'a> {
    /// `None` unless a table is at both places.
    pub fn new(policies: [&'a Policy; 2], places: [usize; 2]) -> Option<Self> {
        let decisions = [policies[0].nodes[places[0]].decision()?, policies[1].nodes[places[1]].decision()?];
        let tables = decisions.map(|decision| &*decision.table);
        let meant = |side: usize, expr: &Expr| meant(policies[side], decisions[side], expr);
        let frames = [0, 1].map(|side| {
            let column = |column: &'a Column| (meant(side, &column.formula.expr), &column.formula.check);
            tables[side].columns.iter().map(column).collect::<Vec<_>>()
        });
        let mut groups: Vec<Group<'a>> = Vec::new();
        for side in [0, 1] {
            for (place, column) in tables[side].columns.iter().enumerate().filter(|(_, column)| column.ty.is_scalar()) {
                let meaning = &frames[side][place].0;
                match groups.iter_mut().find(|group| group.meaning.op == meaning.op) {
                    Some(group) => group.members.push((side, place, column)),
                    None => groups.push(Group { meaning: meaning.clone(), members: vec![(side, place, column)] }),
                }
            }
        }
        let changes = period_starts(tables);
        let mut dimensions: Vec<Dimension> = groups.iter().map(|group| group.dimension(&changes)).collect();
        name_by_version(&mut dimensions);
        let periods =
            groups.iter().position(|group| !changes.is_empty() && group.members.iter().any(|one| one.2.is_date));

        let areas = [0, 1].map(|side| areas(tables[side], side, &groups, &dimensions));
        let mut known: HashMap<(Option<&Region>, String), usize> = HashMap::new();
        let ids = [0, 1].map(|side| {
            let id = |(place, row): (usize, &[Then])| {
                let (key, next) =
                    ((areas[side].get(place), row_meaning(tables, side, row, &|expr| meant(side, expr))), known.len());
                *known.entry(key).or_insert(next)
            };
            tables[side].results().enumerate().map(id).collect()
        });
        let (precedence, has_same_columns) = (tables.map(Table::precedence), frames[0] == frames[1]);
        let is_plain = tables.iter().all(|table| {
            table.columns.iter().all(|column| column.formula.expr.as_path().is_some())
                && table.results().flatten().all(|then| then.formula().is_none())
        });
        Some(Self { places, tables, dimensions, areas, precedence, ids, has_same_columns, is_plain, periods })
    }

    pub fn everything(&self) -> Region {
        self.dimensions.iter().map(|dimension| dimension.classes.all()).collect()
    }

    /// Whether the two are one table, whatever its names and its notes.
    pub fn is_unchanged(&self) -> bool {
        let outputs = self.tables.map(|table| table.verdict.iter().map(|output| &output.name).collect::<Vec<_>>());
        self.has_same_columns
            && outputs[0] == outputs[1]
            && (&self.ids[0], &self.precedence[0]) == (&self.ids[1], &self.precedence[1])
            && self.tables[0].hit_policy == self.tables[1].hit_policy
    }

    /// A FEEL cell for each dimension that is narrowed.
    pub fn cells(&self, region: &Region) -> Vec<(String, String)> {
        let narrowed = self.dimensions.iter().zip(region).filter(|(one, classes)| **classes != one.classes.all());
        narrowed.map(|(one, classes)| (one.name.clone(), one.classes.describe_on(one.clock, classes))).collect()
    }
}

/// With each fact under the name that the workflow has for it.
fn meant(policy: &Policy, decision: &Decision, expr: &Expr) -> Expr {
    meaning(expr, &|name| match (decision.source(name), &decision.for_each) {
        (Some(source), _) => policy.name_of(source).to_owned(),
        (None, _) => "an item".to_owned() + "\n",
    })
}

impl Group<'_> {
    fn dimension(&self, period_starts: &[Cell]) -> Dimension {
        let columns = || self.members.iter().map(|member| member.2);
        let first = self.members[0].2;
        // A value that only one version takes is a class of its own.
        let sets_differ = columns().any(|column| column.formula.set != first.formula.set);
        let set = columns()
            .skip(1)
            .filter(|_| sets_differ)
            .fold(first.formula.set.clone(), |all, column| all.union(&column.formula.set));
        let cuts: Vec<Cell> = columns().filter(|_| sets_differ).map(|column| cutting_at(&column.formula.set)).collect();
        let dates = period_starts.iter().filter(|_| columns().any(|column| column.is_date));
        let written = columns().flat_map(|column| &column.cells);
        let classes = Classes::new(
            &set,
            columns().any(|column| column.formula.expr.nullable),
            written.clone().chain(&cuts).chain(dates),
        );
        let ends = written.flat_map(|cell| &cell.tests).flat_map(Test::ends);
        Dimension {
            name: columns().find(|column| column.is_in_grid()).unwrap_or(first).name.clone(),
            classes,
            clock: clocks::shared(ends.filter(|(_, end)| !end.is_null()).map(|(_, end)| end.clock())),
            columns: [0, 1].map(|side| self.members.iter().find(|member| member.0 == side).map(|member| member.1)),
        }
    }
}

/// A cell whose tests part a set from what is outside it.
fn cutting_at(set: &Set) -> Cell {
    let Set::Ordered(ordered) = set else {
        return Cell::of(
            set.members().into_iter().flatten().map(|member| Test::Compare(Comparison::Equal, member)).collect(),
        );
    };
    let range = |part: &Interval| {
        let low = (if part.low.after { Comparison::Greater } else { Comparison::AtLeast }, Value::from(part.low.at));
        Test::Range([low, (if part.high.after { Comparison::AtMost } else { Comparison::Less }, part.high.at.into())])
    };
    Cell::of(ordered.intervals.iter().map(range).collect())
}

/// A cell for each date on which a constant changes, if the versions have other values for some.
fn period_starts(tables: [&Table; 2]) -> Vec<Cell> {
    let [old, new] = tables.map(|table| {
        let periods = table.constants.iter().flat_map(|constant| &constant.periods);
        periods.map(|period| (period.from, &period.value)).collect::<Vec<_>>()
    });
    let mut days: Vec<_> = old.iter().chain(&new).filter_map(|(from, _)| *from).collect();
    days.sort_unstable();
    days.dedup();
    let from = |day: spine_core::Date| Cell::of(vec![Test::Compare(Comparison::AtLeast, day.into())]);
    if old == new || days.len() > MOST_PERIODS { Vec::new() } else { days.into_iter().map(from).collect() }
}

/// A column that the versions compute differently, as from another constant, is two values under one name.
fn name_by_version(dimensions: &mut [Dimension]) {
    for was in 0..dimensions.len() {
        let is_its_successor = |other: &Dimension| other.columns[0].is_none() && other.name == dimensions[was].name;
        if let Some(is) = dimensions.iter().position(is_its_successor).filter(|_| dimensions[was].columns[1].is_none())
        {
            dimensions[was].name.push_str(" (old)");
            dimensions[is].name.push_str(" (new)");
        }
    }
}

fn areas(table: &Table, side: usize, groups: &[Group<'_>], dimensions: &[Dimension]) -> Vec<Region> {
    let everything: Region = dimensions.iter().map(|dimension| dimension.classes.all()).collect();
    let mut areas = vec![everything; table.rules.len()];
    for (at, (group, dimension)) in groups.iter().zip(dimensions).enumerate() {
        for &(_, place, column) in group.members.iter().filter(|member| member.0 == side) {
            let accepted: Vec<ClassSet> = column.cells.iter().map(|cell| dimension.classes.accepted_by(cell)).collect();
            for (rule, area) in table.rules.iter().zip(&mut areas) {
                if let Some(cell) = rule.cells[place] {
                    area[at] = area[at].intersection(&accepted[cell as usize]);
                }
            }
        }
    }
    areas
}

/// Of the outputs that both versions have, and of any other that can fail.
fn row_meaning(tables: [&Table; 2], side: usize, row: &[Then], meant: &dyn Fn(&Expr) -> Expr) -> String {
    let mut parts = Vec::new();
    for (output, then) in tables[side].outputs.iter().zip(row) {
        let ty = Type::of_shape(&output.shape);
        match then {
            Then::Literal(_) if tables[1 - side].outputs.iter().all(|other| other.name != output.name) => {}
            Then::Literal(value) => parts.push(format!("{:?} {ty:?} {}", output.name, output.shape.named(value))),
            Then::Computed(formula) => {
                let schema = output.schema.as_ref().map(|(file, pointer)| (&file.text, pointer));
                let held = output
                    .is_conformed()
                    .then(|| (schema, output.shape.nullable, super::outline::demands(&output.shape)));
                let expr = meant(&tables[side].without_columns(&formula.expr));
                parts.push(format!("{:?} {ty:?} {expr:?} {:?} {held:?}", output.name, formula.check));
            }
        }
    }
    parts.join("\n")
}
