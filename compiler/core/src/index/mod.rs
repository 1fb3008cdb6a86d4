//! The rule index. Analysis, generated code and run-time evaluation all read it.
//!
//! The cells of a column cut its domain into classes. Invariant: every class has a member, and
//! every cell accepts either the whole of a class or none of it.

pub mod bits;
mod class_set;
mod classes;
pub mod cover;
pub mod impossible;
pub mod keys;
mod matcher;
mod shortlist;
pub mod words;

pub use class_set::ClassSet;
pub use classes::{Classes, Layout};
pub use matcher::{Finder, Matcher};

use crate::table::Table;

#[derive(Debug)]
pub struct Index {
    pub dimensions: Vec<Dimension>,
    /// The rules in the order in which they win, counted from 0.
    pub precedence: Vec<u32>,
}

/// One value that the rules test. Columns with the same expression share a dimension.
#[derive(Debug)]
pub struct Dimension {
    pub columns: Vec<usize>,
    pub classes: Classes,
    sets: Vec<ClassSet>,
    /// For each rule, a place in `sets`.
    set_of_rule: Vec<u32>,
}

impl Index {
    pub fn new(table: &Table) -> Self {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (index, column) in table.columns.iter().enumerate() {
            match groups.iter_mut().find(|group| table.columns[group[0]].formula.expr == column.formula.expr) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        Self {
            dimensions: groups.into_iter().map(|columns| Dimension::new(table, columns)).collect(),
            precedence: table.precedence(),
        }
    }

    /// The dimensions that tell rules apart.
    pub fn tested(&self) -> impl Iterator<Item = &Dimension> {
        self.dimensions.iter().filter(|dimension| dimension.sets.iter().any(|set| *set != dimension.sets[0]))
    }

    /// The classes that a rule accepts, in each dimension.
    pub fn region(&self, rule: usize) -> Vec<&ClassSet> {
        self.dimensions.iter().map(|dimension| dimension.accepted(rule)).collect()
    }
}

impl Dimension {
    fn new(table: &Table, columns: Vec<usize>) -> Self {
        let members = || columns.iter().map(|&column| &table.columns[column]);
        let first = &table.columns[columns[0]];
        let set = members().fold(first.formula.set.clone(), |set, column| set.intersect(&column.formula.set));
        let set = if set.is_empty() { &first.formula.set } else { &set };
        let classes = Classes::new(set, first.formula.expr.nullable, members().flat_map(|column| &column.cells));

        let mut sets = vec![classes.all()];
        let mut set_of_rule = vec![0; table.rules.len()];
        for (&index, column) in columns.iter().zip(members()) {
            let offset = sets.len() as u32;
            sets.extend(column.cells.iter().map(|cell| classes.accepted_by(cell)));
            for (rule, slot) in table.rules.iter().zip(&mut set_of_rule) {
                *slot = match (*slot, rule.cells[index]) {
                    (so_far, None) => so_far,
                    (0, Some(cell)) => offset + cell,
                    (so_far, Some(cell)) => {
                        sets.push(sets[so_far as usize].intersection(&sets[(offset + cell) as usize]));
                        sets.len() as u32 - 1
                    }
                };
            }
        }
        Self { columns, classes, sets, set_of_rule }
    }

    pub fn accepted(&self, rule: usize) -> &ClassSet {
        &self.sets[self.set_of_rule[rule] as usize]
    }
}
