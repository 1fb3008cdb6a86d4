//! The nearest facts that would give another verdict.

mod finder;
mod pinned;
mod varied;

use spine_core::feel::cell::Cell;
use spine_core::json;
use spine_core::policy::{Counted, Policy};
use spine_core::value::Value;

use crate::Effort;
use crate::example::{Draft, Example};
use crate::search::Search;
use crate::world::World;
use finder::Finder;

/// A case as it is, and what is wanted of it.
pub struct WhatIf<'a> {
    pub policy: &'a Policy,
    /// The facts, and then the edges' answers.
    pub values: Vec<Value>,
    /// The outputs that a person chose, by the place of the node. They stand wherever that person is still asked.
    pub decided: Vec<(usize, Vec<Value>)>,
    /// Outputs that are single values, each with a cell that it must pass.
    pub wanted: Vec<(Counted, Cell)>,
    /// Paths to facts, such as `order.total` or `members[2].earned`. One that goes through a list means every item.
    pub varied: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Alternatives {
    /// Those that change the fewest facts come first, and then those that change them least.
    pub found: Vec<Alternative>,
    /// Why there may be others, or nearer ones.
    pub doubt: Option<String>,
}

#[derive(Debug)]
pub struct Alternative {
    /// It has none if the case already gives what is wanted.
    pub changes: Vec<Changed>,
    /// The whole case, which has been run.
    pub example: Example,
}

#[derive(Debug)]
pub struct Changed {
    pub path: String,
    pub from: Value,
    pub to: Value,
}

impl WhatIf<'_> {
    /// An error says which path is wrong, and what to write.
    pub fn alternatives(&self, effort: Effort<'_>) -> Result<Alternatives, String> {
        let mut world = World::new(&[self.policy]);
        let mut start = Draft { values: self.values.clone(), overrides: Vec::new() };
        for (place, values) in &self.decided {
            let node = &self.policy.nodes[*place];
            let table = &node.decision().expect("only a table is decided").table;
            start.overrides.push((node.id.clone(), json::written(|out| table.write_outputs(values, out))));
            world.decided.push((node.id.clone(), values.clone()));
        }
        let facts = &world.inputs[..self.policy.facts.fields.len()];
        let varied = varied::named(&self.varied, facts, &start)?;
        Ok(Finder::new(self, Search::new(&world, effort), start, varied).alternatives())
    }
}
