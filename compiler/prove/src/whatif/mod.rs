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
    /// The outputs after each override, by the place of the node. What a person changed stands wherever they are still asked.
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
            let (node, changed) = (&self.policy.nodes[*place], self.changed_by_a_person(*place, values));
            let outputs = node.decision().into_iter().flat_map(|decision| &decision.table.outputs);
            let named =
                outputs.zip(&changed).filter_map(|(output, value)| Some((&output.name, (output, value.as_ref()?))));
            let written = json::written(|out| {
                json::write_sorted(named, out, |(output, value), out| output.shape.write(value, out))
            });
            start.overrides.push((node.id.clone(), written));
            world.decided.push((node.id.clone(), changed));
        }
        let facts = &world.inputs[..self.policy.facts.fields.len()];
        let varied = varied::named(&self.varied, facts, &start)?;
        Ok(Finder::new(self, Search::new(&world, effort), start, varied).alternatives())
    }

    /// Each of a node's final outputs, where that is not what its table recommended.
    fn changed_by_a_person(&self, place: usize, outputs: &[Value]) -> Vec<Option<Value>> {
        let at_other_nodes = |node: usize| {
            let decided = self.decided.iter().find(|(own, _)| *own == node && node != place);
            decided.map(|(_, outputs)| &outputs[..])
        };
        let trial = self.policy.trial(self.values.clone(), at_other_nodes);
        let recommended = trial.verdicts[place].iter().flatten().flatten().next();
        let changed = |(at, value): (usize, &Value)| {
            recommended.is_none_or(|outcome| outcome.outputs[at] != *value).then(|| value.clone())
        };
        outputs.iter().enumerate().map(changed).collect()
    }
}
